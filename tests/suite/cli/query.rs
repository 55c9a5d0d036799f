//! The read-only commands.

use std::fs;

use serde_json::json;

use crate::support::pak_games::build_openarena_config;
use crate::support::{Sandbox, open_game, read_file_tree};

fn create_game() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_zip(
        "base/baseoa/pak0.pk3",
        &[("gfx/a.tga", "stock"), ("gfx/same.tga", "same"), ("README.txt", "1"), ("scripts/bots.txt", "1")],
    );
    sandbox.write_zip(
        "home/baseoa/map.pk3",
        &[("GFX/A.tga", "map"), ("gfx/same.tga", "same"), ("readme.TXT", "2"), ("scripts/bots.txt", "2")],
    );
    sandbox.write_zip("home/baseoa/off.pk3.disabled", &[("gfx/a.tga", "off")]);
    sandbox.add_game(&build_openarena_config(&sandbox));
    sandbox
}

fn collect_column(rows: &serde_json::Value, name: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[name].as_str().unwrap().into()).collect()
}

#[test]
fn conflicts_omits_identical_copies_and_readmes_but_lists_loaded_text() {
    let sandbox = create_game();
    assert_eq!(
        collect_column(&sandbox.run_json_command(&["conflicts"]), "key"),
        ["GFX/A.tga", "scripts/bots.txt"]
    );
    let status = sandbox.run_json_command(&["status"]);
    assert_eq!(
        json!([status["mods"], status["enabled"], status["keys"], status["conflicts"], status["identical"]]),
        json!([2, 1, 4, 2, 1])
    );
}

#[test]
fn scan_hashes_loose_file_only_when_another_candidate_has_equal_size() {
    let sandbox = create_game();
    for (path, content) in
        [("gfx/same.tga", "same"), ("scripts/bots.txt", "3"), ("gfx/a.tga", "another size"), ("alone", "")]
    {
        sandbox.write_file(format!("home/baseoa/{path}"), content);
    }
    let snapshot = open_game(&build_openarena_config(&sandbox)).snapshot;
    let loose_layer = snapshot.content.get_layer(snapshot.find_layer("home/baseoa").unwrap());
    let hashed_keys: Vec<String> = loose_layer
        .entries
        .iter()
        .filter(|entry| entry.get_crc().is_some())
        .map(|entry| entry.get_key().to_string())
        .collect();
    assert_eq!(hashed_keys, ["gfx/same.tga", "scripts/bots.txt"]);
    assert_eq!((snapshot.content.counts().identical_count, snapshot.content.counts().conflict_count), (1, 2));
}

#[test]
fn which_lists_candidates_with_reasons_and_fails_when_key_is_missing() {
    let sandbox = create_game();
    let lookup = &sandbox.run_json_command(&["which", "gfx/a.tga"])[0];
    assert_eq!(
        (&lookup["winner"]["mod"], &lookup["winner"]["reason"]["rule"]),
        (&json!("map.pk3"), &json!("root"))
    );
    assert_eq!(collect_column(&lookup["others"], "fate"), ["masked", "off"]);
    assert_eq!(sandbox.run_command(&["which", "gfx/a.tga", "nothing"]).status.code(), Some(1));
    assert_eq!(sandbox.expect_success(&["cat", "gfx/a.tga", "--from", "off.pk3"]), "off");
}

#[test]
fn list_matches_glob_or_directory_case_insensitively() {
    let sandbox = create_game();
    for glob in ["*.TGA", "gfx", "Gfx/", "gfx/**"] {
        assert_eq!(
            collect_column(&sandbox.run_json_command(&["list", glob]), "key"),
            ["GFX/A.tga", "gfx/same.tga"],
            "{glob}"
        );
    }
    assert!(sandbox.expect_failure(&["list", "*.wav"]).contains("Nothing matches"));
}

#[test]
fn extract_writes_winners_inside_output_directory_without_overwriting() {
    let sandbox = create_game();
    let openspades_sandbox = Sandbox::new();
    openspades_sandbox.write_zip(
        "user/evil.pak",
        &[
            ("../up", ""),
            ("/root", ""),
            ("C:\\x", ""),
            ("a/NUL.txt", ""),
            ("fine\\a", "new"),
            ("mine", "new"),
        ],
    );
    openspades_sandbox.write_file("out/mine", "old");
    openspades_sandbox.expect_success(&["games", "add", "openspades", "--root", "user=user"]);
    assert_eq!(openspades_sandbox.expect_failure(&["extract", "--to", "out"]).lines().count(), 5);
    assert_eq!(
        read_file_tree(&openspades_sandbox.resolve_path("out")),
        [("fine/a".into(), b"new".into()), ("mine".into(), b"old".into())].into()
    );
    assert_eq!(openspades_sandbox.list_file_names(""), ["out", "settings", "user"]);

    sandbox.expect_success(&["extract", "--to", "none", "--dry-run"]);
    assert!(!sandbox.resolve_path("none").exists());
    sandbox.expect_success(&["extract", "*a.tga", "--to", "out", "--from", "pak0.pk3"]);
    assert_eq!(read_file_tree(&sandbox.resolve_path("out")), [("gfx/a.tga".into(), b"stock".into())].into());
}

#[test]
fn cat_fails_when_entry_is_corrupt() {
    let sandbox = create_game();
    let pak = sandbox.resolve_path("home/baseoa/map.pk3");
    fs::write(&pak, bstr::ByteSlice::replace(&fs::read(&pak).unwrap()[..], "map", "MAP")).unwrap();
    assert!(sandbox.expect_failure(&["cat", "gfx/a.tga"]).contains("map.pk3"));
}

#[test]
fn command_exits_with_2_on_usage_error_and_prints_hint_on_refusal() {
    let sandbox = create_game();
    for args in [&["frobnicate"][..], &["enable"], &["games", "add", "doom"], &["games", "set", "fs_game"]] {
        assert_eq!(sandbox.run_command(args).status.code(), Some(2), "{args:?}");
    }
    assert!(sandbox.expect_failure(&["enable", "nothing.pk3"]).contains("pakstack mods"));
    assert!(sandbox.expect_failure(&["games", "set", "fs_game=../x"]).contains("not a path"));
    assert!(sandbox.expect_failure(&["games", "set", "colour=red"]).contains("fs_game"));
    sandbox.expect_success(&["games", "add", "quake3", "base", "--name", "Second"]);
    assert!(sandbox.expect_failure(&["status"]).contains("--game: OpenArena, Second"));
    assert_eq!(sandbox.run_json_command(&["status", "--game", "second"])["mods"], 0);
    sandbox.expect_success(&["games", "remove", "Second"]);
    assert_eq!(collect_column(&sandbox.run_json_command(&["games"]), "name"), ["OpenArena"]);
}

#[test]
fn which_warns_when_patch_is_stale() {
    let sandbox = create_game();
    sandbox.expect_success(&["pin", "gfx/a.tga", "pak0.pk3"]);
    assert!(sandbox.run_command(&["which", "gfx/a.tga"]).stderr.is_empty());
    sandbox.write_zip("base/baseoa/pak0.pk3", &[("gfx/a.tga", "updated")]);
    assert!(
        String::from_utf8_lossy(&sandbox.run_command(&["which", "gfx/a.tga"]).stderr)
            .contains("pakstack sync")
    );
}

#[cfg(unix)]
#[test]
fn mods_lists_stock_pak_once_when_game_directory_is_symlinked_into_home() {
    let sandbox = create_game();
    fs::remove_dir_all(sandbox.resolve_path("home/baseoa")).unwrap();
    std::os::unix::fs::symlink("../base/baseoa", sandbox.resolve_path("home/baseoa")).unwrap();
    assert_eq!(collect_column(&sandbox.run_json_command(&["mods"]), "origin"), ["stock"]);
}
