//! The file watcher of a session.

use pakstack::cache::Cache;
use pakstack::manager::{GameSession, SessionMessage};
use pakstack::model::GameSnapshot;

use crate::support::Sandbox;
use crate::support::pak_games::build_openarena_config;

/// Polls `session` until its game has at least `entry_count` entries in all layers together. Returns the messages.
#[track_caller]
fn wait_for_entry_count(session: &mut GameSession, entry_count: usize) -> Vec<SessionMessage> {
    let mut messages = Vec::new();
    let start = std::time::Instant::now();
    let count_entries = |snapshot: &GameSnapshot| {
        snapshot.game.layers().iter().map(|layer| layer.entries.iter().count()).sum::<usize>()
    };
    while session.snapshot.as_deref().map_or(0, count_entries) < entry_count {
        assert!(start.elapsed().as_secs() < 30, "entry {entry_count} never appeared");
        std::thread::sleep(std::time::Duration::from_millis(10));
        messages.extend(session.poll_events());
    }
    messages
}

#[cfg(unix)]
#[test]
fn session_watches_directory_when_it_is_linked_in_later() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("home/baseoa/first.pk3", &[("a.cfg", "")]);
    sandbox.write_file("work/0.cfg", "");
    let mut session = GameSession::open(build_openarena_config(&sandbox), Cache::default(), || {});
    wait_for_entry_count(&mut session, 1);
    sandbox.write_zip("home/baseoa/second.pk3", &[("a.cfg", "")]);
    wait_for_entry_count(&mut session, 2);
    std::os::unix::fs::symlink(sandbox.resolve_path("work"), sandbox.resolve_path("home/baseoa/work.pk3dir"))
        .unwrap();
    for entry_count in 3..=6 {
        wait_for_entry_count(&mut session, entry_count);
        sandbox.write_file(format!("work/{entry_count}.cfg"), "");
    }
}

/// Runs itself again in a user namespace, whose own watch limit it lowers.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs user namespaces"]
fn session_reports_once_and_keeps_scanning_when_watch_limit_is_reached() {
    if std::env::var_os("PAKSTACK_TEST_WATCH_LIMIT").is_none() {
        let script = r#"echo 1 > /proc/sys/user/max_inotify_watches && exec "$@""#;
        let mut command = std::process::Command::new("unshare");
        command
            .args(["--user", "--map-root-user", "sh", "-c", script, "sh"])
            .arg(std::env::current_exe().unwrap());
        let output = command
            .args(["--ignored", "when_watch_limit_is_reached"])
            .env("PAKSTACK_TEST_WATCH_LIMIT", "1")
            .output();
        assert!(String::from_utf8_lossy(&output.as_ref().unwrap().stdout).contains("1 passed"), "{output:?}");
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write_zip("home/baseoa/0.pk3", &[("a.cfg", "")]);
    let mut session = GameSession::open(build_openarena_config(&sandbox), Cache::default(), || {});
    let mut messages = Vec::new();
    for entry_count in 1..=3 {
        messages.extend(wait_for_entry_count(&mut session, entry_count));
        sandbox.write_zip(format!("home/baseoa/{entry_count}.pk3"), &[("a.cfg", "")]);
    }
    assert_eq!(format!("{messages:?}").matches("cannot be watched").count(), 1, "{messages:?}");
}

#[test]
fn session_watches_outer_root_when_nested_root_is_missing() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("home/baseoa/first.pk3", &[("a.cfg", "")]);
    let config = build_openarena_config(&sandbox).with_root("base", sandbox.resolve_path("home/missing"));
    let mut session = GameSession::open(config, Cache::default(), || {});
    // The scan after opening may find the second pak, so only the third proves that the watcher works.
    for count in 1..=3 {
        wait_for_entry_count(&mut session, count);
        sandbox.write_zip(format!("home/baseoa/{count}.pk3"), &[("a.cfg", "")]);
    }
}
