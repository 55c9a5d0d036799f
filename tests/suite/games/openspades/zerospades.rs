//! ZeroSpades' `Mods` directory and `EnabledMods.txt`.

use std::fs;

use pakstack::model::{OperatingSystem, Severity};

use crate::games::hosts::assert_detects;
use crate::support::health_fixture::HealthFixture;
use crate::support::read_file_tree;

const KEY: &str = "Gfx/Sight.tga";

/// Creates ZeroSpades with an ordinary pak, a loose file and three mods, which all have [`KEY`].
fn create_zerospades(list: Option<&str>) -> HealthFixture {
    let fixture = HealthFixture::create_openspades();
    fixture.write_file("zerospades", "");
    fixture.write_zip("user/ordinary.pak", &[(KEY, "ordinary")]);
    fixture.write_file(&format!("user/{KEY}"), "loose");
    fixture.write_zip("user/Mods/A.pak", &[(KEY, "a")]);
    fixture.write_zip("user/Mods/B.ZIP", &[(KEY, "b")]);
    fixture.write_zip("user/Mods/Set/pak9.pak", &[(KEY, "set")]);
    fixture.write_zip("user/Mods/Set/pak10.pak", &[(KEY, "set 10"), ("Gfx/Other.tga", "other")]);
    for ignored_path in [".hidden.pak", "C.pak.disabled", "Unpacked/Gfx/Sight.tga"] {
        fixture.write_zip(&format!("user/Mods/{ignored_path}"), &[(KEY, "ignored")]);
    }
    if let Some(list) = list {
        fixture.write_file("user/EnabledMods.txt", list);
    }
    fixture
}

fn read_list(fixture: &HealthFixture) -> String {
    fs::read_to_string(fixture.sandbox.resolve_path("game/user/EnabledMods.txt")).unwrap()
}

fn read_key(fixture: &HealthFixture, key: &str) -> String {
    fixture.sandbox.expect_success(&["cat", key])
}

#[test]
fn scan_ranks_last_line_first_above_loose_files() {
    for (list, expected) in [
        ("", "loose"),
        ("A.pak\nB.ZIP\n", "b"),
        ("B.ZIP\r\n\r\nA.pak\r\nGone.pak", "a"),
        ("A.pak\nB.ZIP\nA.pak\n", "a"),
        ("A.pak\nSet\n", "set"),
        ("a.pak\n.hidden.pak\nC.pak\nC.pak.disabled\nUnpacked\n", "loose"),
    ] {
        assert_eq!(read_key(&create_zerospades(Some(list)), KEY), expected, "{list}");
    }
    assert_eq!(read_key(&create_zerospades(Some("Set")), "Gfx/Other.tga"), "other");
}

#[test]
fn scan_ignores_mods_when_executable_is_openspades() {
    let fixture = create_zerospades(Some("A.pak\n"));
    fs::remove_file(fixture.sandbox.resolve_path("game/zerospades")).unwrap();
    fixture.write_file("openspades", "");
    assert_eq!(read_key(&fixture, KEY), "loose");
    fixture.write_file("openspades", "EnabledMods.txt");
    assert_eq!(read_key(&fixture, KEY), "a");
}

#[test]
fn toggle_and_move_write_only_the_list_and_undo_restores_it() {
    let original_list = "B.ZIP\r\nGone.pak\r\nA.pak\r\n";
    let fixture = create_zerospades(Some(original_list));
    let original_mods = fixture.sandbox.list_file_names("game/user/Mods");
    let steps: [(&[&str], &str); 3] = [
        (&["enable", "Set"], "B.ZIP\nGone.pak\nA.pak\nSet\n"),
        (&["move", "B.ZIP", "--top"], "A.pak\nGone.pak\nSet\nB.ZIP\n"),
        (&["disable", "A.pak"], "Set\nGone.pak\nB.ZIP\n"),
    ];
    for (arguments, expected) in steps {
        fixture.sandbox.expect_success(arguments);
        assert_eq!(read_list(&fixture), expected);
        assert_eq!(fixture.sandbox.list_file_names("game/user/Mods"), original_mods);
    }
    for expected in [steps[1].1, steps[0].1, original_list] {
        fixture.sandbox.expect_success(&["undo"]);
        assert_eq!(read_list(&fixture), expected);
    }
}

#[test]
fn sync_follows_list_when_game_has_changed_it() {
    let fixture = create_zerospades(Some("A.pak\nB.ZIP\n"));
    fixture.sandbox.expect_success(&["move", "A.pak", "--top"]);
    fixture.write_file("user/EnabledMods.txt", "A.pak\nSet\nB.ZIP\n");
    fixture.sandbox.expect_success(&["sync"]);
    assert_eq!(read_list(&fixture), "A.pak\nSet\nB.ZIP\n");
    assert_eq!(read_key(&fixture, KEY), "b");
}

#[test]
fn pin_lists_patch_last_and_restore_removes_it() {
    for list in [Some("Set\r\nA.pak"), None] {
        let fixture = create_zerospades(list);
        let original_files = read_file_tree(&fixture.sandbox.resolve_path("game"));
        fixture.sandbox.expect_success(&["enable", "B.ZIP"]);
        for (arguments, expected) in
            [(["pin", KEY, "ordinary.pak"], "ordinary"), (["pin", KEY, "pak002-Base"], "stock sight")]
        {
            fixture.sandbox.expect_success(&arguments);
            let list = read_list(&fixture);
            assert_eq!(list.matches("pakstack-").count(), 1, "{list}");
            let patch =
                fs::read(fixture.sandbox.resolve_path("game/user/Mods").join(list.lines().last().unwrap()));
            assert_eq!(patch.map(|patch| patch.starts_with(b"PK")).ok(), Some(true), "{list}");
            assert_eq!(read_key(&fixture, KEY), expected);
        }
        fixture.sandbox.expect_success(&["restore"]);
        assert_eq!(read_file_tree(&fixture.sandbox.resolve_path("game")), original_files);
    }
}

#[test]
fn check_reports_line_that_byte_order_mark_spoils() {
    let fixture = create_zerospades(Some("\u{feff}A.pak\n"));
    let finding = fixture.expect_finding("misspelled-mod", Severity::Warning, &["A.pak is off"]);
    fixture.assert_fix_is_reversible(&finding, |_| assert_eq!(read_key(&fixture, KEY), "a"));
}

#[test]
fn detect_finds_both_games_when_they_share_user_directory() {
    let user = "user=home/.local/share/openspades/Resources";
    assert_detects(
        OperatingSystem::Linux,
        &[
            "usr/share/games/openspades/Resources/pak002-Base.pak",
            "usr/share/games/zerospades/Resources/pak002-Base.pak",
        ],
        &[
            &format!("OpenSpades: global=usr/share/games/openspades/Resources, {user}"),
            &format!("ZeroSpades: global=usr/share/games/zerospades/Resources, {user}"),
        ],
    );
}
