//! Enabling and disabling paks by renaming them, with undo, redo and restore.

use std::fs;
use std::io::ErrorKind;

use pakstack::Progress;
use pakstack::deploy::{Disk, DiskOperation, StoreLock};
use pakstack::intents::SetEnabled;
use pakstack::manager::Action;
use pakstack::resolver::ModId;

use crate::support::pak_games::{build_openarena_config, build_openspades_config};
use crate::support::{Sandbox, find_winner_name, open_game, read_file_tree};

fn create_game() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_zip("global/pak002-Base.pak", &[("a", "stock")]);
    sandbox.write_zip("user/one.pak", &[("a", "one")]);
    sandbox.write_zip("user/two.pak", &[("a", "two")]);
    sandbox.write_zip("user/zed.pak.disabled", &[("a", "zed")]);
    sandbox.add_game(&build_openspades_config(&sandbox));
    sandbox
}

#[test]
fn disable_unmasks_lower_pak_and_enable_restores_its_rank() {
    let sandbox = create_game();
    let read_winner = || sandbox.expect_success(&["cat", "a"]);
    sandbox.expect_success(&["disable", "two.pak", "one.pak"]);
    assert_eq!(read_winner(), "stock");
    sandbox.expect_success(&["enable", "two.pak"]);
    sandbox.expect_success(&["enable", "ONE"]);
    assert_eq!(read_winner(), "two");
    assert_eq!(sandbox.list_file_names("user"), ["one.pak", "two.pak", "zed.pak.disabled"]);
}

#[test]
fn undo_and_redo_traverse_history_across_processes() {
    let sandbox = create_game();
    let mut states = vec![sandbox.list_file_names("user")];
    for change in [["disable", "two.pak"], ["enable", "zed.pak"]] {
        sandbox.expect_success(&change);
        states.push(sandbox.list_file_names("user"));
    }
    for (command, state) in [("undo", 1), ("undo", 0), ("redo", 1), ("redo", 2)] {
        sandbox.expect_success(&[command]);
        assert_eq!(sandbox.list_file_names("user"), states[state]);
    }
    assert!(sandbox.expect_failure(&["redo"]).contains("nothing to redo"));
}

#[test]
fn restore_reverts_only_recorded_renames_when_settings_were_deleted() {
    let sandbox = create_game();
    sandbox.expect_success(&["disable", "two.pak"]);
    sandbox.expect_success(&["enable", "zed.pak"]);
    fs::rename(sandbox.resolve_path("user/one.pak"), sandbox.resolve_path("user/one.pak.disabled")).unwrap();
    fs::remove_dir_all(sandbox.resolve_path("settings")).unwrap();
    sandbox.add_game(&build_openspades_config(&sandbox));

    sandbox.expect_success(&["restore"]);
    assert_eq!(sandbox.list_file_names("user"), ["one.pak.disabled", "two.pak", "zed.pak.disabled"]);
    assert_eq!(sandbox.expect_success(&["restore"]), "Nothing to do.\n");
    sandbox.expect_success(&["undo"]);
    assert_eq!(sandbox.list_file_names("user"), ["one.pak.disabled", "two.pak.disabled", "zed.pak"]);
}

#[test]
fn restore_reverts_rename_when_mod_directory_is_inactive() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("base/baseoa/pak0.pk3", &[("default.cfg", "")]);
    sandbox.write_file("home/ctf/work.pk3dir/a.tga", "mod");
    sandbox.add_game(&build_openarena_config(&sandbox).with_setting("fs_game", "ctf"));
    sandbox.expect_success(&["disable", "work.pk3dir"]);
    assert_eq!(sandbox.list_file_names("home/ctf"), ["work.pk3dir.disabled"]);
    sandbox.expect_success(&["games", "set", "fs_game="]);
    sandbox.expect_success(&["restore"]);
    assert_eq!(sandbox.list_file_names("home/ctf"), ["work.pk3dir"]);
}

#[test]
fn queries_dry_runs_and_no_op_commands_create_no_store() {
    let sandbox = create_game();
    assert!(sandbox.expect_success(&["disable", "two.pak", "--dry-run"]).contains("two.pak.disabled"));
    for command in ["status", "mods", "list", "conflicts", "sync", "restore"] {
        sandbox.expect_success(&[command]);
    }
    assert_eq!(sandbox.list_file_names("user"), ["one.pak", "two.pak", "zed.pak.disabled"]);
    assert!(!sandbox.resolve_path("user/.pakstack").exists());
}

#[test]
fn disable_fails_without_changes_when_pak_is_stock() {
    let sandbox = create_game();
    assert!(sandbox.expect_failure(&["disable", "one.pak", "pak002-Base.pak"]).contains("part of the game"));
    assert_eq!(sandbox.list_file_names("user"), ["one.pak", "two.pak", "zed.pak.disabled"]);
}

#[test]
fn undo_disables_stock_pak_after_enable_or_profile_import() {
    let sandbox = create_game();
    fs::rename(
        sandbox.resolve_path("global/pak002-Base.pak"),
        sandbox.resolve_path("global/pak002-Base.pak.disabled"),
    )
    .unwrap();
    sandbox.expect_success(&["enable", "pak002-Base.pak"]);
    for (command, name) in [
        ("undo", "pak002-Base.pak.disabled"),
        ("redo", "pak002-Base.pak"),
        ("undo", "pak002-Base.pak.disabled"),
    ] {
        assert_eq!(String::from_utf8_lossy(&sandbox.run_command(&[command]).stderr), "");
        assert_eq!(sandbox.list_file_names("global"), [name]);
    }

    let profile_text =
        r#"Profile(version: 1, game: "openspades", name: "On", mods: [(id: "pak002-Base.pak", on: true)])"#;
    sandbox.write_file("on.ron", profile_text);
    sandbox.expect_success(&["profile", "import", "on.ron", "--switch"]);
    assert_eq!(sandbox.list_file_names("global"), ["pak002-Base.pak"]);
    sandbox.expect_success(&["undo"]);
    assert_eq!(sandbox.list_file_names("global"), ["pak002-Base.pak.disabled"]);
}

#[test]
fn disable_mounts_same_named_pak_of_another_root() {
    let sandbox = create_game();
    sandbox.write_zip("global/two.pak", &[("a", "global two")]);
    assert_eq!(sandbox.expect_success(&["cat", "a"]), "global two");
    assert!(sandbox.expect_failure(&["disable", "two.pak"]).contains("global/two.pak, user/two.pak"));
    sandbox.expect_success(&["disable", "global/two.pak"]);
    assert_eq!(sandbox.expect_success(&["cat", "a"]), "two");
}

#[test]
fn scan_lists_one_mod_when_enabled_and_disabled_copies_exist() {
    let sandbox = create_game();
    fs::copy(sandbox.resolve_path("user/zed.pak.disabled"), sandbox.resolve_path("user/zed.pak")).unwrap();
    let before = read_file_tree(&sandbox.resolve_path("user"));
    let list_zed_states = || {
        let mods = sandbox.run_json_command(&["mods"]);
        mods.as_array()
            .unwrap()
            .iter()
            .filter(|row| row["name"] == "zed.pak")
            .map(|row| row["enabled"] == true)
            .collect::<Vec<_>>()
    };
    assert_eq!(list_zed_states(), [true]);
    sandbox.expect_success(&["disable", "zed.pak"]);
    assert_eq!((list_zed_states(), sandbox.expect_success(&["cat", "a"])), (vec![false], "two".into()));
    sandbox.expect_success(&["remove", "zed.pak"]);
    assert_eq!(sandbox.list_file_names("user"), ["one.pak", "two.pak"]);
    sandbox.expect_success(&["restore"]);
    assert_eq!(read_file_tree(&sandbox.resolve_path("user")), before);
}

#[cfg(unix)]
#[test]
fn disable_fails_without_changes_when_target_name_is_dangling_link() {
    let sandbox = create_game();
    std::os::unix::fs::symlink("missing", sandbox.resolve_path("user/two.pak.disabled")).unwrap();
    let before = read_file_tree(&sandbox.resolve_path("user"));
    assert!(
        sandbox
            .expect_failure(&["disable", "one.pak", "two.pak"])
            .contains("two.pak.disabled already exists")
    );
    assert_eq!(read_file_tree(&sandbox.resolve_path("user")), before);
}

#[test]
fn store_lock_rejects_second_writer_and_allows_readers() {
    let sandbox = create_game();
    let lock = StoreLock::acquire(&sandbox.resolve_path("user/.pakstack"), &Disk::default()).unwrap();
    assert!(sandbox.expect_failure(&["disable", "two.pak"]).contains("Another Pakstack is writing"));
    assert_eq!(sandbox.expect_success(&["cat", "a"]), "two");
    drop(lock);
    sandbox.expect_success(&["disable", "two.pak"]);
}

#[test]
fn commit_fails_without_changes_when_directory_is_read_only_or_disk_is_full() {
    type FailurePredicate = fn(DiskOperation<'_>) -> bool;
    let is_global_rename: FailurePredicate =
        |operation| matches!(operation, DiskOperation::Rename { from, .. } if from.ends_with("global/a.pak"));
    let is_state_write: FailurePredicate = |operation| matches!(operation, DiskOperation::Write(path) if path.extension().is_some_and(|extension| extension == "new"));
    for (kind, should_fail, expected_hint) in [
        (ErrorKind::PermissionDenied, is_global_rename, "access"),
        (ErrorKind::StorageFull, is_state_write, "Free some space"),
    ] {
        let sandbox = create_game();
        sandbox.write_zip("global/a.pak", &[("a", "a")]);
        let before = read_file_tree(&sandbox.resolve_path(""));
        let mut game = open_game(&build_openspades_config(&sandbox));
        game.disk =
            Disk::with_hook(move |operation| if should_fail(operation) { Err(kind.into()) } else { Ok(()) });
        let mods = ["two.pak", "one.pak", "a.pak"].map(ModId::new).into();
        let error = game
            .commit_action(Action::from_intent(SetEnabled { mods, enabled: false }), &Progress::default())
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected_hint), "{error}");
        assert_eq!(read_file_tree(&sandbox.resolve_path("")), before);
        assert_eq!(find_winner_name(&game.snapshot, "a").unwrap(), "two.pak");
    }
}

#[test]
fn mods_reports_fault_and_disable_succeeds_when_pak_is_corrupt() {
    let sandbox = create_game();
    let valid_pak = fs::read(sandbox.resolve_path("user/two.pak")).unwrap();
    let corrupt_paks: [(&str, &[u8], &str); 5] = [
        ("cut.pak", &valid_pak[..valid_pak.len() - 10], "cut short"),
        ("empty.pak", b"", "an empty file"),
        ("page.pak", b"<html>404</html>", "not a zip"),
        ("pak005-Models.pak", b"Rar!\x1a\x07\0", "a rar file"),
        ("seven.pak", b"7z\xbc\xaf\x27\x1c\0\0", "a 7z file"),
    ];
    for (name, content, fault) in corrupt_paks {
        sandbox.write_file(format!("user/{name}"), content);
        assert!(
            sandbox.expect_success(&["mods"]).lines().any(|row| row.contains(name) && row.contains(fault)),
            "{name}"
        );
        assert_eq!(sandbox.expect_success(&["cat", "a"]), "two");
        sandbox.expect_success(&["disable", name]);
        assert_eq!(fs::read(sandbox.resolve_path(format!("user/{name}.disabled"))).unwrap(), content);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn list_disable_and_undo_succeed_with_non_utf8_names_symlink_loops_and_sockets() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let sandbox = create_game();
    for name in [&b"user/\xff.pak"[..], b"user/\xfe.pak"] {
        sandbox.write_zip(OsStr::from_bytes(name), &[("a", "raw"), ("\x1b[2J\nforged", "")]);
    }
    symlink(sandbox.resolve_path("user"), sandbox.resolve_path("user/loop")).unwrap();
    symlink("nowhere", sandbox.resolve_path("user/dangling.pak")).unwrap();
    let _socket = std::os::unix::net::UnixListener::bind(sandbox.resolve_path("user/socket.pak")).unwrap();
    let before = sandbox.list_file_names("user");

    assert!(sandbox.expect_success(&["list"]).contains("\\u{1b}[2J\\nforged"));
    sandbox.expect_success(&["disable", "user/\\xFF.pak", "user/\\xFE.pak"]);
    assert_eq!(sandbox.expect_success(&["cat", "a"]), "two");
    sandbox.expect_success(&["undo"]);
    assert_eq!(sandbox.list_file_names("user"), before);
}

#[test]
fn replace_converts_wav_when_key_is_opus() {
    let sandbox = create_game();
    sandbox.write_zip("user/shots.pak", &[("Sounds/Fire.opus", "old")]);
    sandbox.write_file("mine.wav", pakstack::demo::sample_media::generate_sound(440.0, 0.1, 0.0));
    sandbox.expect_success(&["replace", "Sounds/Fire.opus", "mine.wav"]);
    assert_eq!(&sandbox.run_command(&["cat", "Sounds/Fire.opus"]).stdout[28..36], b"OpusHead");
}
