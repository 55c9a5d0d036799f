//! Profile export, import and the plain-text listing.

use std::fs;

use crate::support::order_fixture::{
    KEY, create_three_mod_game, list_layer_names, read_deployed_text, write_pak,
};
use crate::support::{Sandbox, open_game, read_file_tree};

/// Exports a profile with the order b (disabled), a, pak0, c and a pin to c. Returns the exported text too.
fn create_exported_profile() -> (Sandbox, String) {
    let (sandbox, _) = create_three_mod_game();
    for command in ["move c --bottom", "disable b", "pin gfx/a.tga c", "profile rename Default Duel"] {
        sandbox.expect_success(&command.split(' ').collect::<Vec<_>>());
    }
    let text = sandbox.expect_success(&["profile", "export"]);
    (sandbox, text)
}

/// Imports `content` with `--switch`, and returns the notes.
fn import_profile(sandbox: &Sandbox, content: impl AsRef<[u8]>) -> Vec<String> {
    sandbox.write_file("shared.ron", content);
    let report = sandbox.run_json_command(&["profile", "import", "shared.ron", "--switch"]);
    serde_json::from_value(report["notes"].clone()).unwrap()
}

#[test]
fn import_reproduces_exported_game_files() {
    let (sender, text) = create_exported_profile();
    let (sandbox, config) = create_three_mod_game();
    assert!(text.contains(r#"(id: "home/baseq3/a.pk3", on: true, hash: ""#), "{text}");
    assert_eq!(import_profile(&sandbox, &text), [""; 0]);
    assert_eq!(read_file_tree(&sandbox.resolve_path("game")), read_file_tree(&sender.resolve_path("game")));
    assert_eq!(sandbox.expect_success(&["profile", "export"]), text);
    import_profile(&sandbox, &text);
    assert_eq!(open_game(&config).snapshot.profiles.name, "Duel 2");
    sandbox.expect_success(&["undo"]);
    assert_eq!(open_game(&config).snapshot.profiles.others.keys().collect::<Vec<_>>(), ["Default"]);
}

#[test]
fn import_reports_missing_different_and_extra_mods() {
    let (_sender, text) = create_exported_profile();
    let (sandbox, config) = create_three_mod_game();
    fs::remove_file(sandbox.resolve_path("game/home/baseq3/c.pk3")).unwrap();
    fs::remove_file(sandbox.resolve_path("game/home/baseq3/b.pk3")).unwrap();
    sandbox.write_zip("game/home/baseq3/a.pk3", &[(KEY, "version two")]);
    write_pak(&sandbox, "home/baseq3/extra.pk3", &[KEY]);
    let expected = [
        "Missing: c.pk3. Each takes its position and pins when you install it.",
        "Different here, perhaps another version: a.pk3.",
        "Not in the profile, so off in it: extra.pk3.",
    ];
    assert_eq!(import_profile(&sandbox, text), expected);
    assert_eq!(read_deployed_text(&open_game(&config), KEY), "version two");
}

#[test]
fn import_matches_mod_by_hash_when_renamed_and_repacked() {
    let (_sender, text) = create_exported_profile();
    let (sandbox, config) = create_three_mod_game();
    fs::remove_file(sandbox.resolve_path("game/home/baseq3/c.pk3")).unwrap();
    let entries = ["ONLY/c.tga", KEY].map(|key| pakstack::demo::make_file(key, "c.pk3"));
    pakstack::demo::write_zip(&sandbox.resolve_path("game/base/baseq3/zz (1).pk3"), entries).unwrap();
    let notes = import_profile(&sandbox, text);
    assert_eq!(notes.len(), 2, "{notes:?}");
    assert_eq!(notes[0], "Found under another name: home/baseq3/c.pk3 is base/baseq3/zz (1).pk3.");
    assert!(notes[1].contains("patch pak"), "{notes:?}");
    let game = open_game(&config);
    assert_eq!(list_layer_names(&game.snapshot), ["b.pk3", "a.pk3", "pak0.pk3", "zz (1).pk3"]);
    assert_eq!(read_deployed_text(&game, KEY), "c.pk3");
}

#[test]
fn import_reports_missing_replacements_and_reuses_existing_ones() {
    let (sender, config) = create_three_mod_game();
    let (sandbox, _) = create_three_mod_game();
    sender.write_file("mine.tga", "mine");
    sender.expect_success(&["replace", KEY, "mine.tga"]);
    let text = sender.expect_success(&["profile", "export"]);
    assert!(import_profile(&sandbox, &text)[0].contains("does not carry: gfx/a.tga (mine.tga)"));
    assert_eq!(
        (import_profile(&sender, &text), read_deployed_text(&open_game(&config), KEY)),
        (vec![], "mine".into())
    );
}

#[test]
fn import_accepts_profile_without_hashes_directories_or_stock() {
    let (sandbox, config) = create_three_mod_game();
    let mods = r#"(id: "A.PK3", on: true), (id: "home\\baseq3\\c.pk3", on: true), (id: "b.pk3", on: true)"#;
    import_profile(&sandbox, format!(r#"(version: 1, game: "Quake3", name: "", mods: [{mods}])"#));
    assert_eq!(list_layer_names(&open_game(&config).snapshot), ["a.pk3", "c.pk3", "b.pk3", "pak0.pk3"]);
}

#[test]
fn import_accepts_any_line_ending_and_byte_order_mark() {
    let (_sender, text) = create_exported_profile();
    let crlf_text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for bytes in [
        crlf_text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        crlf_text.into_bytes(),
        text.replace('\n', "\r").into(),
    ] {
        let (sandbox, _) = create_three_mod_game();
        import_profile(&sandbox, bytes);
        assert_eq!(sandbox.expect_success(&["profile", "export"]), text);
    }
}

#[test]
fn import_reports_cause_when_file_is_invalid() {
    let (sandbox, text) = create_exported_profile();
    let before = sandbox.expect_success(&["profile"]);
    for (content, expected_message) in [
        (text.replace("quake3", "openspades"), "is for `openspades`"),
        (text.replace("version: 1", "version: 3, novelty: ()"), "a newer Pakstack"),
        (text.replace("version: 1", r#"version: 1, command: "rm""#), "`command`"),
        (text.replace("b.pk3", "a.pk3"), "twice"),
        (text[..text.len() / 2].into(), "line "),
        (String::new(), "does not start like a profile"),
        (" ".repeat(17 << 20), "too large"),
    ] {
        sandbox.write_file("bad.ron", content);
        let message = sandbox.expect_failure(&["profile", "import", "bad.ron"]);
        assert!(message.contains(expected_message) && message.contains("bad.ron"), "{message}");
    }
    assert_eq!(sandbox.expect_success(&["profile"]), before);
}

#[test]
fn export_overwrites_only_previous_export() {
    let (sandbox, text) = create_exported_profile();
    sandbox.expect_success(&["--dry-run", "profile", "export", "--to", "out.ron"]);
    assert!(!sandbox.resolve_path("out.ron").exists());
    sandbox.expect_success(&["profile", "create", "Plain"]);
    sandbox.expect_success(&["profile", "export", "Plain", "--to", "out.ron"]);
    assert!(fs::read_to_string(sandbox.resolve_path("out.ron")).unwrap().contains(r#"a.pk3", on: false"#));
    sandbox.expect_success(&["profile", "export", "--to", "out.ron"]);
    assert_eq!(fs::read_to_string(sandbox.resolve_path("out.ron")).unwrap(), text);
    let unrelated_file = sandbox.write_file("diary.txt", "mine");
    assert!(sandbox.expect_failure(&["profile", "export", "--to", "diary.txt"]).contains("already exists"));
    assert_eq!(fs::read_to_string(unrelated_file).unwrap(), "mine");
}

#[test]
fn show_lists_enabled_mods_in_order() {
    let expected = "Game, profile Duel: 2 mods on, highest first\n1. a.pk3\n   (pak0.pk3)\n2. c.pk3\n\
                    Pinned: gfx/a.tga from c.pk3\n";
    assert_eq!(create_exported_profile().0.expect_success(&["profile", "show"]), expected);
}
