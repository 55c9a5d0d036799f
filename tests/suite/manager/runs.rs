//! Reading failed runs, going back, playing without mods, stopping the game, and the history list.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::engine::OPENARENA_DIRECTORY;
use crate::support::order_fixture::{KEY, create_three_mod_game, read_deployed_text, write_pak};
use crate::support::pak_games::create_openspades_game;
use crate::support::{Sandbox, open_game, read_file_tree};

/// Makes the shell `script` the game's program. It runs in the directory of `sandbox`.
pub fn set_game_script(sandbox: &Sandbox, script: &str) {
    let path = sandbox.write_file("game.sh", format!("cd \"$(dirname \"$0\")\"\n{script}\n"));
    sandbox.expect_success(&["games", "set", &format!("command=sh '{}'", path.display())]);
}

/// A game that drops to its menu, with exit status 0, while `bad.pk3` is enabled.
pub const FAILING_MAP_SCRIPT: &str = "test -e game/home/baseq3/bad.pk3 || exit 0\n\
    printf 'Server: bad\\n********************\\nERROR: CMod_LoadShaders: funny lump size\\n'";

fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !condition() {
        assert!(Instant::now() < deadline, "timeout");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Runs a bisect whose test is the game itself, and returns its final status.
fn run_bisect_with_game(sandbox: &Sandbox) -> Value {
    let settings = sandbox.resolve_path("settings");
    let program = env!("CARGO_BIN_EXE_pakstack");
    sandbox.run_json_command(&[
        "bisect",
        "run",
        program,
        "--data-dir",
        settings.to_str().unwrap(),
        "launch",
        "--wait",
    ])
}

#[test]
fn go_back_restores_versions_and_choices_when_run_fails_after_changes() {
    let (sandbox, _) = create_three_mod_game();
    set_game_script(&sandbox, FAILING_MAP_SCRIPT);
    sandbox.expect_success(&["launch", "--wait"]);
    let mut expected_files = read_file_tree(&sandbox.resolve_path("game/home"));
    sandbox.write_zip("a.pk3", &[(KEY, "version two")]);
    for command in [&["install", "a.pk3"][..], &["remove", "b"], &["pin", KEY, "a"]] {
        sandbox.expect_success(command);
    }
    let downloaded_path = write_pak(&sandbox, "home/baseq3/bad.pk3", &["maps/bad.bsp"]);
    expected_files.insert("baseq3/bad.pk3.disabled".into(), fs::read(downloaded_path).unwrap());

    assert!(
        sandbox
            .expect_failure(&["launch", "--wait"])
            .contains("points to bad.pk3, which provides maps/bad.bsp")
    );
    let report = sandbox.run_json_command(&["runs", "show"]);
    assert_eq!(report["error"], "CMod_LoadShaders: funny lump size");
    let expected_changes = [
        "a.pk3 was updated",
        "b.pk3 was removed or turned off",
        "bad.pk3 was added or turned on",
        "gfx/a.tga was pinned to a.pk3",
    ];
    assert_eq!(report["changes"], json!(expected_changes));
    let failed_files = read_file_tree(&sandbox.resolve_path("game/home"));
    sandbox.expect_success(&["runs", "go-back"]);
    assert_eq!(read_file_tree(&sandbox.resolve_path("game/home")), expected_files);
    sandbox.expect_success(&["launch", "--wait"]);
    sandbox.expect_success(&["undo"]);
    assert_eq!(read_file_tree(&sandbox.resolve_path("game/home")), failed_files);
}

#[test]
fn bisect_takes_two_launches_when_log_points_to_one_of_several_new_mods() {
    let (sandbox, _) = create_three_mod_game();
    set_game_script(&sandbox, FAILING_MAP_SCRIPT);
    sandbox.expect_success(&["launch", "--wait"]);
    for name in ["bad", "new1", "new2"] {
        write_pak(&sandbox, &format!("home/baseq3/{name}.pk3"), &[&format!("maps/{name}.bsp")]);
    }
    sandbox.expect_failure(&["launch", "--wait"]);
    let status = run_bisect_with_game(&sandbox);
    assert_eq!((&status["culprits"], &status["tries"]), (&json!(["home/baseq3/bad.pk3"]), &json!(2)));
}

#[test]
fn bisect_takes_two_launches_when_replacement_or_group_pin_is_only_change() {
    for (command, expected_id) in
        [(["replace", "default.cfg", "mine.cfg"], "My changes"), (["pin", "gfx/", "a"], "home/baseq3/a.pk3")]
    {
        let (sandbox, config) = create_three_mod_game();
        sandbox.write_file("mine.cfg", "mine");
        sandbox.expect_success(&["disable", "a"]);
        set_game_script(&sandbox, "! ls game/home/baseq3/*pakstack-*");
        sandbox.expect_success(&["launch", "--wait"]);
        sandbox.expect_success(&command);
        let expected =
            (read_deployed_text(&open_game(&config), KEY), sandbox.list_file_names("game/home/baseq3"));
        let status = run_bisect_with_game(&sandbox);
        assert_eq!((&status["culprits"], &status["tries"]), (&json!([expected_id]), &json!(2)));
        assert_eq!(
            (read_deployed_text(&open_game(&config), KEY), sandbox.list_file_names("game/home/baseq3")),
            expected
        );
    }
}

#[test]
fn runs_reads_own_log_only_when_game_wrote_it_during_run() {
    let (sandbox, _) = create_openspades_game();
    sandbox.write_zip("user/rifle.pak", &[("Scripts/Skin/Rifle/View.as", "}")]);
    let log = "1 [ScriptManager.cpp:47] /Skin/Rifle/View.as (1, 1) : ERR  : Unexpected token\r\n\
               2 [Main.cpp:637] [!] Terminating due to the fatal error: Failed to build at least one of the scripts.\r\n";
    sandbox.write_file("prepared.txt", log);
    set_game_script(&sandbox, "cat prepared.txt > user/SystemMessages.log");
    sandbox.expect_failure(&["launch", "--wait"]);
    let report = sandbox.run_json_command(&["runs", "show"]);
    assert_eq!(report["suspects"][0]["name"], "rifle.pak");
    let kept_path = std::path::Path::new(report["directory"].as_str().unwrap()).join("SystemMessages.log");
    assert_eq!(fs::read_to_string(kept_path).unwrap(), log);

    set_game_script(&sandbox, "true");
    sandbox.expect_success(&["launch", "--wait"]);
    set_game_script(&sandbox, "false");
    for _ in 0..11 {
        sandbox.expect_failure(&["launch", "--wait"]);
    }
    let runs = sandbox.run_json_command(&["runs"]);
    assert_eq!((runs.as_array().unwrap().len(), &runs[10]["outcome"]), (11, &json!("good")));
}

#[test]
fn vanilla_launch_restores_mods_when_game_crashes() {
    let (sandbox, _) = create_three_mod_game();
    sandbox.expect_success(&["pin", KEY, "a"]);
    sandbox.expect_success(&["profile", "set", "fs_game=osp", "--arguments", "+set name 'A B'"]);
    set_game_script(&sandbox, "echo \"$@\"; ls game/home/baseq3 | tr '\\n' ' '; kill -SEGV $$");
    let output = sandbox.expect_failure(&["launch", "--wait"]);
    assert!(output.contains("fs_game osp") && output.contains("+set name A B"), "{output}");
    let read_state =
        || (read_file_tree(&sandbox.resolve_path("game")), sandbox.run_json_command(&["history"]));
    let expected = read_state();

    assert!(!sandbox.expect_success(&["--dry-run", "launch", "--vanilla"]).contains("osp"));
    let output = sandbox.expect_failure(&["launch", "--vanilla"]);
    assert!(
        output.contains("\na.pk3.disabled b.pk3.disabled c.pk3.disabled pakstack:")
            && !output.contains("osp"),
        "{output}"
    );
    assert_eq!(read_state(), expected);
    assert_eq!(sandbox.run_json_command(&["profile"]).as_array().unwrap().len(), 1);
}

#[test]
fn sync_restores_mods_when_pakstack_was_killed_during_vanilla_run() {
    let (sandbox, _) = create_three_mod_game();
    let expected_files = read_file_tree(&sandbox.resolve_path("game"));
    set_game_script(&sandbox, "sleep 60");
    let mut launcher =
        sandbox.build_command(&["launch", "--vanilla"]).stdout(std::process::Stdio::null()).spawn().unwrap();
    wait_until(|| sandbox.run_json_command(&["runs"])[0]["running"] == true);
    launcher.kill().unwrap();
    launcher.wait().unwrap();
    assert!(sandbox.expect_failure(&["enable", "a"]).contains("without mods"));
    sandbox.expect_success(&["launch", "--stop"]);
    sandbox.expect_success(&["sync"]);
    assert_eq!(read_file_tree(&sandbox.resolve_path("game")), expected_files);
}

#[test]
fn stop_ends_wrapper_and_game_when_pakstack_started_them() {
    let (sandbox, _) = create_three_mod_game();
    assert!(sandbox.expect_failure(&["launch", "--stop"]).contains("has started no"));
    set_game_script(
        &sandbox,
        "sh -c 'trap \"touch ended; exit\" TERM; touch started; sleep 60 & wait'; true",
    );
    sandbox.expect_success(&["launch"]);
    wait_until(|| sandbox.resolve_path("started").exists());
    sandbox.expect_success(&["--dry-run", "launch", "--stop"]);
    assert_eq!(sandbox.run_json_command(&["runs", "show"])["running"], true);
    sandbox.expect_success(&["launch", "--stop"]);
    assert!(sandbox.resolve_path("ended").exists());
    assert_eq!(sandbox.run_json_command(&["runs", "show"])["outcome"], "stopped");
}

#[test]
fn history_goes_back_and_forward_when_step_is_given() {
    let (sandbox, config) = create_three_mod_game();
    for name in ["c", "b", "a"] {
        sandbox.expect_success(&["disable", name]);
    }
    sandbox.expect_success(&["history", "--go-to", "1"]);
    assert_eq!(read_deployed_text(&open_game(&config), KEY), "b.pk3");
    let history = sandbox.run_json_command(&["history"]);
    let statuses: Vec<&Value> = history.as_array().unwrap().iter().map(|entry| &entry["status"]).collect();
    assert_eq!(statuses, ["undone", "undone", "current", "done"]);
    assert_eq!(history[2]["label"], "Turned off c.pk3");
    assert!(history[2]["time"].as_u64().unwrap() > 1_700_000_000);
    sandbox.expect_success(&["history", "--go-to", "3"]);
    assert_eq!(read_deployed_text(&open_game(&config), KEY), "pak0.pk3");
    assert!(sandbox.expect_failure(&["history", "--go-to", "4"]).contains("0 to 3"));
}

#[test]
#[ignore = "needs the openarena-server package"]
fn runs_traces_failure_to_mod_when_real_server_fails() {
    let sandbox = Sandbox::new();
    let config = pakstack::model::GameConfig::new(&pakstack::games::quake3::KIND, "OpenArena")
        .with_root("home", sandbox.resolve_path("home"))
        .with_root("base", OPENARENA_DIRECTORY)
        .with_setting("basegame", "baseoa")
        .with_setting("command", "/usr/lib/ioquake3/ioq3ded +set dedicated 1 +set net_enabled 0");
    sandbox.add_game(&config);
    let snapshot = open_game(&config).snapshot;
    let map = snapshot.read_entry(snapshot.lookup_key("maps/oa_dm1.bsp")[0].entry, 1 << 28).unwrap();
    let patch_map = |offset: usize, byte: u8| [&map[..offset], &[byte], &map[offset + 1..]].concat();
    let worldspawn_offset = map.windows(10).position(|window| window == b"worldspawn").unwrap();
    // A header, followed by three instructions with an undefined opcode.
    let qvm = [0x1272_1444, 3, 32, 12, 44, 4, 0, 65536, 99, 99, 99, 0].map(u32::to_le_bytes).concat();
    let launch_arguments = ["launch", "--wait", "--", "+map", "oa_dm1", "+quit"];

    for (name, key, content, expected_error) in [
        ("version", "maps/oa_dm1.bsp", patch_map(4, 47), "wrong version number"),
        ("lump", "maps/oa_dm1.bsp", patch_map(20, 7), "funny lump size"),
        ("entities", "maps/oa_dm1.bsp", patch_map(worldspawn_offset, b'x'), "isn't 'worldspawn'"),
        ("code", "vm/qagame.qvm", qvm, "VM_"),
    ] {
        sandbox.expect_success(&launch_arguments);
        sandbox.write_zip(format!("home/baseoa/z-{name}.pk3"), &[(key, content)]);
        sandbox.write_zip(format!("home/baseoa/zz-harmless-{name}.pk3"), &[("maps/other.bsp", name)]);
        sandbox.expect_failure(&launch_arguments);
        let report = sandbox.run_json_command(&["runs", "show"]);
        assert!(report["error"].as_str().unwrap().contains(expected_error), "{report}");
        let name = format!("z-{name}.pk3");
        assert_eq!(
            report["suspects"],
            json!([{"id": format!("home/baseoa/{name}"), "name": name, "key": key}])
        );
        assert_eq!(report["changes"].as_array().unwrap().len(), 2, "{report}");
        sandbox.expect_success(&["runs", "go-back"]);
    }
    sandbox.expect_success(&launch_arguments);
}
