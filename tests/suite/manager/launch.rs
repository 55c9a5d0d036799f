//! Launching games, with shell scripts as stub executables.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use pakstack::games::openspades;
use pakstack::manager::launch::ArgumentList;
use pakstack::model::GameConfig;
use proptest::prelude::*;

use crate::support::archives::build_7z;
use crate::support::pak_games::{create_openarena_game, create_openspades_game};
use crate::support::{Sandbox, open_game};

/// Creates an executable at `path` that prints its working directory and arguments, one per line.
fn create_stub_program(sandbox: &Sandbox, path: &str) {
    let script = sandbox.write_file(format!("{path}.text"), "#!/bin/sh\npwd\nprintf '%s\\n' \"$@\"\n");
    // `install` writes the executable in a child process. A write descriptor of this process could leak
    // into another test's fork and make execution fail with `ETXTBSY`.
    let status = Command::new("install").arg("-m755").arg(script).arg(sandbox.resolve_path(path)).status();
    assert!(status.unwrap().success());
}

/// Runs `launch --wait` and returns the program's output lines, joined by `|`, without the sandbox path.
#[track_caller]
fn launch_and_capture_output(sandbox: &Sandbox, extra_arguments: &[&str]) -> String {
    let mut command = sandbox.build_command(&[&["launch", "--wait"], extra_arguments].concat());
    let output = command.env("PATH", sandbox.resolve_path("bin")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let root = sandbox.resolve_path("");
    let text = String::from_utf8(output.stderr).unwrap();
    let text = text.replace(&format!("{}/", root.canonicalize().unwrap().display()), "");
    let lines = text.lines().filter(|line| !line.starts_with("pakstack:"));
    lines.collect::<Vec<_>>().join("|").replace(root.to_str().unwrap(), "")
}

#[test]
fn launch_passes_paths_fs_game_and_pure_mode_to_quake_engine() {
    let (sandbox, _) = create_openarena_game();
    create_stub_program(&sandbox, "base/openarena");
    let paths = "base|+set|fs_basepath|base|+set|fs_homepath|home|+set|com_basegame|baseoa";
    assert_eq!(launch_and_capture_output(&sandbox, &[]), paths);
    sandbox.expect_success(&["games", "set", "fs_game=x", "pure=1"]);
    assert_eq!(
        launch_and_capture_output(&sandbox, &["--", "+map", "dm1"]),
        format!("{paths}|+set|fs_game|x|+set|sv_pure|1|+map|dm1")
    );
}

#[test]
fn launch_runs_custom_command_without_shell_expansion() {
    let (sandbox, _) = create_openspades_game();
    create_stub_program(&sandbox, "my games/run");
    let path = sandbox.resolve_path("my games/run");
    sandbox.expect_success(&[
        "games",
        "set",
        &format!("command='{}' \"a b\" $HOME ;x C:\\d >out", path.display()),
    ]);
    assert_eq!(launch_and_capture_output(&sandbox, &[]), "user|a b|$HOME|;x|C:\\d|>out");
    sandbox.expect_success(&["games", "set", &format!("command={}", path.display())]);
    assert_eq!(launch_and_capture_output(&sandbox, &["--", "v=0.75"]), "user|v=0.75");

    for (command, reason) in
        [("'open", "never closed"), ("no-such-program", "not a program"), ("", "not found")]
    {
        sandbox.expect_success(&["games", "set", &format!("command={command}")]);
        assert!(sandbox.expect_failure(&["launch"]).contains(reason));
    }
}

#[test]
fn launch_runs_flatpak_by_application_id() {
    let sandbox = Sandbox::new();
    let user = ".var/app/jp.yvt.OpenSpades/.local/share/openspades/Resources";
    sandbox.write_file(format!("{user}/a.txt"), "");
    sandbox.add_game(
        &GameConfig::new(&openspades::KIND, "Spades").with_root("user", sandbox.resolve_path(user)),
    );
    create_stub_program(&sandbox, "bin/flatpak");
    assert_eq!(launch_and_capture_output(&sandbox, &[]), format!("{user}|run|jp.yvt.OpenSpades"));
}

#[test]
fn launch_uses_steam_when_game_is_in_steam_library() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("steamapps/common/Quake 3 Arena/baseq3/pak0.pk3", &[("default.cfg", "")]);
    sandbox.expect_success(&["games", "add", "quake3", "steamapps/common/Quake 3 Arena"]);
    create_stub_program(&sandbox, "bin/steam");
    let mut command = sandbox.build_command(&["--dry-run", "launch"]);
    let text =
        String::from_utf8(command.env("PATH", sandbox.resolve_path("bin")).output().unwrap().stdout).unwrap();
    assert!(text.contains("bin/steam -applaunch 2200 +set fs_basepath \""), "{text}");
}

#[test]
fn commit_waits_until_launched_game_exits() {
    let (sandbox, _) = create_openspades_game();
    sandbox.write_zip("user/a.pak", &[("Gfx/Sight.tga", "a")]);
    let sentinel_file = sandbox.write_file("stay", "");
    let command_setting =
        format!("command=sh -c 'while test -e \"$0\"; do sleep 0.05; done' '{}'", sentinel_file.display());
    sandbox.expect_success(&["games", "set", &command_setting]);
    sandbox.expect_success(&["launch"]);
    assert!(sandbox.expect_failure(&["launch"]).contains("running already"));
    sandbox.expect_success(&["sync"]);

    let mut change = sandbox.build_command(&["disable", "a.pak"]);
    let mut change = change.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let message = BufReader::new(change.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(message.contains("changes wait until it closes"), "{message}");
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert_eq!(sandbox.list_file_names("user"), ["a.pak"]);
    fs::remove_file(sentinel_file).unwrap();
    assert!(change.wait().unwrap().success());
    assert_eq!(sandbox.list_file_names("user"), ["a.pak.disabled"]);
}

#[cfg(target_os = "linux")]
#[test]
fn is_running_matches_external_process_only_for_its_installation() {
    use std::os::unix::fs::symlink;

    use pakstack::manager::running::is_running;

    use open_game;

    let (sandbox, config) = create_openspades_game();
    let (_other_sandbox, other_config) = create_openspades_game();
    symlink("/bin/sh", sandbox.resolve_path("openspades")).unwrap();
    assert!(!is_running(&open_game(&config).snapshot));
    // Only the open pak associates the process with this installation.
    let mut game = Command::new(sandbox.resolve_path("openspades"));
    let game = game
        .args(["-c", "exec 3<global/pak002-Base.pak; echo; read line"])
        .current_dir(sandbox.resolve_path(""));
    let mut game = game.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(game.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(is_running(&open_game(&config).snapshot));
    assert!(!is_running(&open_game(&other_config).snapshot));
    game.wait().unwrap();
    assert!(!is_running(&open_game(&config).snapshot));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn argument_list_round_trips_through_display_and_parse(arguments in proptest::collection::vec("[a\\\\ \"'é]{0,6}", 0..4)) {
        let arguments = ArgumentList(arguments.into_iter().map(Into::into).collect());
        prop_assert_eq!(ArgumentList::parse(&arguments.to_string()).unwrap(), arguments);
    }
}

#[test]
#[ignore = "needs ioquake3-server"]
fn launch_loads_repacked_download_in_ioquake3_with_default_sv_pure() {
    let (sandbox, _) = create_openarena_game();
    sandbox.write_file("walls.7z", build_7z(&[("Wrapper/textures/mine.cfg", b"echo it-was-read\n")]));
    let command_setting = "command=/usr/lib/ioquake3/ioq3ded +set dedicated 1 +set net_enabled 0";
    sandbox.expect_success(&["games", "set", "fs_game=mod", command_setting]);
    sandbox.expect_success(&["install", "walls.7z"]);
    let log = launch_and_capture_output(&sandbox, &["--", "+exec", "textures/mine.cfg", "+sv_pure", "+quit"]);
    assert!(log.contains("home/mod/walls.pk3 (1 files)") && log.contains("|it-was-read|"), "{log}");
    assert!(log.contains("\"sv_pure\" is:\"1"), "{log}");
}
