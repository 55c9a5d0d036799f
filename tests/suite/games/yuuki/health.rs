//! What Health finds, and its fixes.

use pakstack::games::yuuki::kind::DefinitionKind;
use pakstack::model::Severity;

use super::fixture::{CAVE, PackBuilder, YuukiFixture, format_entity, read_flattened_pack};
use crate::support::{build_zip, read_file_tree};

/// A land whose name does not displace Home as the start.
fn build_arena_pack(text: &str) -> PackBuilder {
    PackBuilder::default().with_land("a.lnd", &text.replace("name=Cave", "name=Arena"))
}

/// The one finding for a game with only `pack` on.
#[track_caller]
fn get_single_finding(pack: PackBuilder) -> (Severity, String, Option<usize>) {
    let setup = YuukiFixture::new(&[("pack", pack)]);
    setup.sandbox.expect_success(&["enable", "pack"]);
    let findings = setup.list_findings();
    let messages: Vec<_> = findings.iter().map(|finding| finding.message.clone()).collect();
    assert_eq!(messages.len(), 1, "{messages:#?}");
    (findings[0].severity, messages.concat(), findings[0].line)
}

#[test]
fn check_finds_nothing_in_valid_game() {
    let setup = YuukiFixture::new(&[("arena.zip", build_arena_pack(CAVE))]);
    setup.sandbox.expect_success(&["enable", "arena"]);
    assert_eq!(setup.sandbox.expect_success(&["check"]), "No problems found.\n");
}

#[test]
fn check_resolves_every_reference_kind() {
    let defs = |kind, lines: &str| PackBuilder::default().with_definitions(kind, lines);
    let cases = [
        (defs(DefinitionKind::Entity, &format_entity("Bat", "1:9", 1)), "actions/9", 1),
        (defs(DefinitionKind::Item, "\"2\",\"Pie\",\"1\",\"ART\",\"1\",\"1\",\"9\",\"1\"\n"), "actions/9", 1),
        (defs(DefinitionKind::Portal, "# doors\n\"gate\",\"art\"\n"), "images/art", 2),
        (build_arena_pack(&CAVE.replace("#...#", "#.?.#")), "tiles/?", 3),
        (build_arena_pack(&CAVE.replace("door", "Gate")), "portals/gate", 6),
        (build_arena_pack(&CAVE.replace("Home", "home")), "lands/home", 6),
        (build_arena_pack(&CAVE.replace("2,1;1", "2,1;7")), "items/7", 7),
        (build_arena_pack(&CAVE.replace("rat", "Bat")), "entities/bat", 8),
    ];
    for (pack, key, expected_line) in cases {
        let (_, message, line) = get_single_finding(pack);
        assert!(message.contains(&format!("needs {key}, which no mod has")), "{message}");
        assert_eq!(line, Some(expected_line), "{message}");
    }
}

#[test]
fn check_names_both_mods_when_dependency_is_disabled() {
    let bats = PackBuilder::default().with_definitions(DefinitionKind::Entity, &format_entity("Bat", "1", 1));
    let setup =
        YuukiFixture::new(&[("bats", bats), ("arena", build_arena_pack(&CAVE.replace("rat", "bat")))]);
    setup.sandbox.expect_success(&["enable", "bats", "arena"]);
    setup.sandbox.expect_success(&["check"]);
    setup.sandbox.expect_success(&["disable", "bats"]);

    let output = setup.sandbox.run_command(&["check"]);
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(
        text.contains("lands/Arena of arena needs entities/bat, which is in bats, and that is off"),
        "{text}"
    );
    assert_eq!(output.status.code(), Some(1));
    setup.sandbox.expect_success(&["check", "--fix"]);
    assert!(read_flattened_pack(&setup.get_output_directory()).contains_key("entities/bat"));
}

#[test]
fn check_names_mod_that_changes_starting_land() {
    let (severity, message, _) =
        get_single_finding(PackBuilder::default().with_land("a.lnd", &CAVE.replace("Cave", "P")));
    assert!(message.starts_with("pack moves the starting land from Home to P."), "{message}");
    assert_eq!(severity, Severity::Warning);
}

#[test]
fn check_reports_crash_as_error() {
    let action = |line: &str| PackBuilder::default().with_definitions(DefinitionKind::Action, line);
    let home = CAVE.replace("name=Cave", "name=Home");
    let cases = [
        (action("\"1\",\"Nonsense\",\"\""), Severity::Error, "has the type \"Nonsense\""),
        (action("\"2\",\"Heal\",\"5\""), Severity::Error, "an amount and a cost"),
        (action("\"9\",\"BasicDefense\",\"1.5\""), Severity::Warning, "a whole number"),
        (build_arena_pack(&CAVE.replace("1,1;Home", "9,1;Home")), Severity::Error, "leads to 9,1 in Home"),
        (
            PackBuilder::default().with_land("a.lnd", &home.replace("start=1,1", "start=5,1")),
            Severity::Error,
            "New Game fails",
        ),
    ];
    for (pack, expected, words) in cases {
        let (severity, message, _) = get_single_finding(pack);
        assert!(severity == expected && message.contains(words), "{severity:?}: {message}");
    }
}

#[test]
fn check_reports_file_and_line_when_mod_is_disabled() {
    let setup = YuukiFixture::new(&[(
        "pack",
        PackBuilder::default().with_definitions(DefinitionKind::Image, "# art\n\"A\",\"gone.png\"\n"),
    )]);
    let finding = &setup.sandbox.run_json_command(&["check"])[0];
    assert_eq!((&finding["severity"], &finding["line"]), (&"note".into(), &2.into()));
    assert_eq!(
        finding["file"],
        setup.sandbox.resolve_path("game/mods/pack").join("images.def").to_str().unwrap()
    );
}

#[test]
fn fix_relocates_incompatible_pack_reversibly() {
    let bat =
        |name| PackBuilder::default().with_definitions(DefinitionKind::Entity, &format_entity(name, "1", 1));
    let setup = YuukiFixture::new(&[
        ("hangs", bat("A").with_file("content.def", "\n")),
        ("stops", bat("B").with_file("entities.def", "\r\n")),
        ("wrapped.zip", bat("C").with_file_names(|name| format!("inner/{name}"))),
        ("trailing", build_arena_pack(&format!("{CAVE}\n"))),
        ("fine", bat("D")),
        ("no-manifest", PackBuilder::default().with_file("note.txt", "hello")),
    ]);
    setup.sandbox.write_file("game/mods/readme.txt", "hello");
    setup.sandbox.expect_success(&["enable", "hangs", "stops", "wrapped", "trailing"]);
    let (before, flattened) = (
        read_file_tree(&setup.sandbox.resolve_path("game")),
        read_flattened_pack(&setup.get_output_directory()),
    );
    let findings = setup.list_findings();
    assert_eq!(findings.len(), 6);
    assert_eq!(
        findings[0].message,
        "While hangs lies in mods/, the game never finishes starting (content.def line 2: a blank line)."
    );

    setup.sandbox.expect_success(&["check", "--fix"]);
    assert_eq!(setup.sandbox.list_file_names("game/mods"), ["__BUILT-IN", "fine"]);
    assert_eq!(
        (setup.list_check_ids(), read_flattened_pack(&setup.get_output_directory())),
        (vec![], flattened)
    );
    setup.sandbox.expect_success(&["restore"]);
    assert_eq!(setup.sandbox.list_file_names("game/mods").len(), 7);
    setup.sandbox.expect_success(&["undo"]);
    setup.sandbox.expect_success(&["undo"]);
    assert_eq!(read_file_tree(&setup.sandbox.resolve_path("game")), before);
}

#[test]
fn check_reports_damaged_zip_and_sync_skips_it() {
    let pack = PackBuilder::default().with_media(DefinitionKind::Image, "ART", "pristine");
    let mut zip = build_zip(&pack.0.iter().map(|(name, bytes)| (name.as_str(), bytes)).collect::<Vec<_>>());
    let index = zip.windows(8).position(|bytes| bytes == b"pristine").unwrap();
    zip[index] = b'X';
    let setup = YuukiFixture::new(&[]);
    setup.sandbox.write_file("game/mods/art.zip", zip);
    assert_eq!(setup.list_check_ids(), ["damaged-file"]);
    let notes = setup.sandbox.run_json_command(&["enable", "art.zip"])["notes"].to_string();
    assert!(notes.contains("images/ART.bin in art.zip is damaged, so it was left out"), "{notes}");
}
