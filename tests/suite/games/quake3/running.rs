//! Which processes count as the game, and waiting for a game that Steam starts.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::{Child, Command, Stdio};

use pakstack::manager::running::is_running;

use crate::games::hosts::create_script;
use crate::support::pak_games::{CONFLICTING_PAKS, create_quake3_game};
use crate::support::{Sandbox, open_game};

/// Starts a process called `name` in the base path. It exits when its standard input is closed.
fn spawn_named_process(sandbox: &Sandbox, name: &str) -> Child {
    symlink("/bin/sh", sandbox.resolve_path(name)).unwrap();
    let mut command = Command::new(sandbox.resolve_path(name));
    command.args(["-c", "echo; read line"]).current_dir(sandbox.resolve_path("base"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    child
}

#[test]
fn is_running_matches_only_engines_and_custom_command() {
    let (sandbox, config) = create_quake3_game(CONFLICTING_PAKS);
    let snapshot =
        open_game(&config.with_setting("command", "env /opt/my-own-long-engine-name +set a b")).snapshot;
    for (name, expected) in
        [("quake3-mapper", false), ("env", false), ("quake3e.x64", true), ("my-own-long-engine-name", true)]
    {
        let mut child = spawn_named_process(&sandbox, name);
        assert_eq!(is_running(&snapshot), expected, "{name}");
        child.wait().unwrap();
    }
}

#[cfg(feature = "window")]
#[test]
fn window_shows_running_when_game_was_started_earlier() {
    use egui_kittest::kittest::Queryable;

    let (sandbox, _) = create_quake3_game(CONFLICTING_PAKS);
    let mut child = spawn_named_process(&sandbox, "ioquake3");
    let mut window = crate::support::window::WindowHarness::open(sandbox.open_library());
    window.wait_for_text("● Running");
    child.wait().unwrap();
    window.wait_until("Play", |harness| harness.query_by_label("Play").is_some());
    assert!(!window.has_text("● Running"));
}

/// Creates Steam's Quake 3, and a `steam` that runs `commands`.
fn create_steam_game(commands: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["pak0", "a", "b"] {
        sandbox.write_zip(format!("steamapps/common/Quake3/baseq3/{name}.pk3"), &[("a.cfg", name)]);
    }
    sandbox.expect_success(&["games", "add", "quake3", "steamapps/common/Quake3"]);
    create_script(&sandbox, "bin/steam", commands);
    create_script(&sandbox, "quake3.exe", "/bin/sleep 0.7; echo > closed");
    sandbox
}

const START_GAME: &str = "(/bin/sleep 0.2; ../../../quake3.exe) > /dev/null 2>&1 &";

fn run_with_steam(sandbox: &Sandbox, args: &[&str]) -> (Option<i32>, String) {
    let output = sandbox.build_command(args).env("PATH", sandbox.resolve_path("bin")).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into())
}

#[test]
fn launch_waits_and_reports_unknown_result_when_steam_starts_game() {
    let sandbox = create_steam_game(START_GAME);
    assert_eq!(run_with_steam(&sandbox, &["launch", "--wait"]).0, Some(125));
    assert!(sandbox.resolve_path("steamapps/common/Quake3/closed").exists());
}

#[test]
fn launch_fails_when_steam_fails() {
    let (code, message) = run_with_steam(&create_steam_game("exit 3"), &["launch", "--wait"]);
    assert!(code == Some(1) && message.contains("Steam did not start the game"), "{message}");
}

#[test]
fn bisect_run_stops_when_result_is_unknown() {
    let sandbox = create_steam_game(START_GAME);
    let launch = [env!("CARGO_BIN_EXE_pakstack"), "--data-dir", "settings", "launch", "--wait"];
    for command in [&launch[..], &["steam", "-applaunch", "2200"]] {
        let (code, message) = run_with_steam(&sandbox, &[&["bisect", "run", "--"], command].concat());
        assert!(code == Some(1) && message.contains("cannot tell"), "{message}");
        assert_eq!(sandbox.list_file_names("steamapps/common/Quake3/baseq3"), ["a.pk3", "b.pk3", "pak0.pk3"]);
    }
}
