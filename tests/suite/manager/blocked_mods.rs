//! One mod that is read-only, damaged or downloaded again never blocks a change to the others.

use std::fs;

use crate::games::yuuki::fixture::{PackBuilder, YuukiFixture, read_flattened_pack};
use crate::support::accidents::set_read_only;
use crate::support::pak_games::create_openarena_game;
use crate::support::{Sandbox, build_zip, read_file_tree};

fn write_pak(sandbox: &Sandbox, path: &str, content: &str) {
    sandbox.write_zip(path, &[("key", content)]);
}

/// Switches to a new profile and back, imports an export, and starts and stops a bisect.
fn run_bulk_changes(sandbox: &Sandbox) {
    for command in [
        &["profile", "export", "--to", "export.ron"][..],
        &["profile", "create", "Empty"],
        &["profile", "switch", "Empty"],
        &["profile", "switch", "Default"],
        &["bisect", "start"],
        &["bisect", "stop"],
        &["profile", "import", "export.ron"],
    ] {
        sandbox.expect_success(command);
    }
}

#[test]
fn bulk_changes_leave_mod_locked_when_its_directory_is_read_only() {
    let (sandbox, _) = create_openarena_game();
    write_pak(&sandbox, "base/baseoa/system.pk3", "system");
    write_pak(&sandbox, "base/baseoa/unused.pk3.disabled", "unused");
    write_pak(&sandbox, "home/baseoa/own.pk3", "own");
    set_read_only(&sandbox.resolve_path("base/baseoa"), true);
    run_bulk_changes(&sandbox);
    let mods = sandbox.run_json_command(&["mods"]);
    for (name, command) in [("system.pk3", "disable"), ("unused.pk3", "enable")] {
        assert_eq!(mods.as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()["locked"], true);
        assert!(sandbox.expect_failure(&[command, name]).contains("its folder is read-only"));
    }
    assert_eq!(sandbox.list_file_names("base/baseoa"), ["pak0.pk3", "system.pk3", "unused.pk3.disabled"]);
    set_read_only(&sandbox.resolve_path("base/baseoa"), false);
}

#[test]
fn bulk_changes_keep_both_copies_when_disabled_pak_is_downloaded_in_another_version() {
    let (sandbox, _) = create_openarena_game();
    write_pak(&sandbox, "home/baseoa/a.pk3", "first");
    sandbox.expect_success(&["disable", "a.pk3"]);
    write_pak(&sandbox, "home/baseoa/a.pk3", "second");
    let before = read_file_tree(&sandbox.resolve_path("home"));
    run_bulk_changes(&sandbox);
    assert!(read_file_tree(&sandbox.resolve_path("home")) == before);
}

#[test]
fn disable_succeeds_when_downloaded_again_pak_was_updated() {
    let (sandbox, _) = create_openarena_game();
    write_pak(&sandbox, "home/baseoa/a.pk3", "first");
    sandbox.expect_success(&["disable", "a.pk3"]);
    write_pak(&sandbox, "home/baseoa/a.pk3", "first");
    write_pak(&sandbox, "a.pk3", "newer");
    sandbox.expect_success(&["install", "a.pk3"]);
    sandbox.expect_success(&["disable", "a.pk3"]);
    assert_eq!(sandbox.list_file_names("home/baseoa"), ["a.pk3.2.disabled", "a.pk3.disabled"]);

    // The latest copy is enabled first, even if a lower number has become free.
    fs::remove_file(sandbox.resolve_path("home/baseoa/a.pk3.disabled")).unwrap();
    write_pak(&sandbox, "home/baseoa/a.pk3", "latest");
    sandbox.expect_success(&["disable", "a.pk3"]);
    sandbox.expect_success(&["enable", "a.pk3"]);
    assert_eq!(sandbox.expect_success(&["cat", "key"]), "latest");
}

#[test]
fn undo_continues_with_note_when_removed_pak_was_downloaded_again() {
    let (sandbox, _) = create_openarena_game();
    write_pak(&sandbox, "home/baseoa/a.pk3", "a");
    write_pak(&sandbox, "home/baseoa/b.pk3", "first");
    sandbox.expect_success(&["disable", "a.pk3"]);
    sandbox.expect_success(&["remove", "b.pk3"]);
    write_pak(&sandbox, "home/baseoa/b.pk3", "second");
    let report = sandbox.run_json_command(&["undo"]);
    assert_eq!(report["done"][0], "Undid in part: Removed b.pk3");
    assert!(report["notes"][0].as_str().unwrap().contains("b.pk3 is taken"));
    sandbox.expect_success(&["undo"]);
    assert_eq!(sandbox.list_file_names("home/baseoa"), ["a.pk3", "b.pk3"]);
    assert_eq!(sandbox.expect_success(&["cat", "key"]), "second");

    sandbox.expect_success(&["redo"]);
    sandbox.expect_success(&["redo"]);
    assert_eq!(sandbox.list_file_names("home/.pakstack/kept").len(), 2);
}

#[test]
fn disable_leaves_out_damaged_file_when_it_unmasks_one() {
    use pakstack::games::yuuki::kind::DefinitionKind::{Image, Sound};

    let upper_pack =
        PackBuilder::default().with_media(Image, "ART", "upper").with_media(Image, "NEW", "upper");
    let fixture = YuukiFixture::new(&[("upper.zip", upper_pack)]);
    let pack =
        PackBuilder::default().with_media(Image, "ART", "pristine").with_media(Image, "NEW", "pristine");
    let pack = pack.with_media(Sound, "HIT", "lower");
    let zip = build_zip(&pack.0.iter().map(|(name, bytes)| (name.as_str(), bytes)).collect::<Vec<_>>());
    fixture
        .sandbox
        .write_file("game/mods/lower.zip", bstr::ByteSlice::replace(&zip[..], "pristine", "tampered"));
    fixture.sandbox.expect_success(&["enable", "lower.zip", "upper.zip"]);

    let report = fixture.sandbox.run_json_command(&["disable", "upper.zip"]);
    assert!(
        report["notes"][0].as_str().unwrap().contains("images/ART.bin in lower.zip is damaged"),
        "{report}"
    );
    let contents = read_flattened_pack(&fixture.get_output_directory());
    assert_eq!(contents["images/ART"], b"base art");
    assert_eq!(contents["sounds/HIT"], b"lower");
    assert!(!contents.contains_key("images/NEW"));
    assert!(fixture.list_check_ids().contains(&"left-out"));
    assert_eq!(fixture.sandbox.expect_success(&["sync"]), "Nothing to do.\n");
    fixture.sandbox.expect_success(&["bisect", "start"]);
    fixture.sandbox.expect_success(&["bisect", "stop"]);
}

#[test]
fn scan_lists_pak_once_when_game_directory_is_link_to_another() {
    let (sandbox, _) = create_openarena_game();
    write_pak(&sandbox, "home/baseoa/a.pk3", "a");
    for link_name in ["a-link", "baseq3"] {
        std::os::unix::fs::symlink("baseoa", sandbox.resolve_path("home").join(link_name)).unwrap();
    }
    let mods = sandbox.run_json_command(&["mods"]);
    let rows = mods.as_array().unwrap().iter().filter(|row| row["name"] == "a.pk3");
    assert_eq!(rows.map(|row| &row["id"]).collect::<Vec<_>>(), ["home/baseoa/a.pk3"]);
    run_bulk_changes(&sandbox);
}

#[test]
fn bulk_changes_leave_pak_alone_when_its_disabled_name_would_be_too_long() {
    let (sandbox, _) = create_openarena_game();
    let long_name = format!("{}.pk3", "x".repeat(246));
    write_pak(&sandbox, &format!("home/baseoa/{long_name}"), "long");
    write_pak(&sandbox, "home/baseoa/a.pk3", "a");
    run_bulk_changes(&sandbox);
    assert!(sandbox.expect_failure(&["disable", &long_name]).contains("too long"));
    assert_eq!(sandbox.list_file_names("home/baseoa"), ["a.pk3", &long_name]);
}
