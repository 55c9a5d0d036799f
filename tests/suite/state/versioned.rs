//! Reading settings and state files that are corrupt, re-encoded or from another version.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use pakstack::games::quake3;
use pakstack::model::GameConfig;

use crate::support::game_fixture::{GameFixture, build_action_sequence};
use crate::support::{Sandbox, commit_action, open_game, read_file_tree};

const STATE_PATH: &str = "user/.pakstack/state.ron";
const SETTINGS_PATH: &str = "settings/settings.ron";

fn create_game_with_history() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["a", "b"] {
        sandbox.write_zip(format!("user/{name}.pak"), &[("key", name)]);
    }
    sandbox.expect_success(&["games", "add", "openspades", "--root", "user=user"]);
    sandbox.expect_success(&["games", "set", "platform=macos"]);
    sandbox.expect_success(&["disable", "a.pak"]);
    sandbox.expect_success(&["disable", "b.pak"]);
    sandbox
}

#[test]
fn load_uses_backup_and_quarantines_file_when_corrupt() {
    for (file, write_command) in
        [(SETTINGS_PATH, &["games", "set", "platform=windows"][..]), (STATE_PATH, &["undo"])]
    {
        for corrupt_content in [&b""[..], &[0; 300], b"(version: 1, content: (games: [(name:"] {
            let sandbox = create_game_with_history();
            sandbox.write_file(file, corrupt_content);
            let status = sandbox.run_command(&["status"]);
            assert!(
                status.status.success()
                    && String::from_utf8_lossy(&status.stderr).contains("The previous copy is in use")
            );
            sandbox.expect_success(write_command);
            assert_eq!(fs::read(sandbox.resolve_path(format!("{file}.damaged-1"))).unwrap(), corrupt_content);
            assert!(sandbox.run_command(&["status"]).stderr.is_empty());
        }
    }
}

#[test]
fn save_fails_when_file_has_newer_version() {
    for (file, write_command) in
        [(SETTINGS_PATH, &["games", "set", "platform=windows"][..]), (STATE_PATH, &["enable", "a.pak"])]
    {
        for newer_content in
            ["(version: 99, content: ())", "(version: 99, content: Shape([1, 2]), more: true)"]
        {
            let sandbox = create_game_with_history();
            sandbox.write_file(file, newer_content);
            assert!(sandbox.expect_failure(write_command).contains("a newer Pakstack"));
            assert_eq!(fs::read_to_string(sandbox.resolve_path(file)).unwrap(), newer_content);
        }
    }
}

#[test]
fn load_accepts_settings_with_bom_crlf_or_utf16() {
    let sandbox = create_game_with_history();
    let games = sandbox.expect_success(&["games"]);
    let text = fs::read_to_string(sandbox.resolve_path(SETTINGS_PATH)).unwrap();
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        sandbox.write_file(SETTINGS_PATH, bytes);
        assert_eq!(sandbox.expect_success(&["games"]), games);
    }
}

#[test]
fn restore_removes_patch_when_manifest_is_corrupt() {
    let sandbox = create_game_with_history();
    sandbox.expect_success(&["enable", "a.pak", "b.pak"]);
    sandbox.expect_success(&["move", "a.pak", "--top"]);
    sandbox.write_file("user/.pakstack/patches.ron", "junk");
    assert_eq!(sandbox.run_json_command(&["status"])["mods"], 2);
    sandbox.expect_success(&["restore"]);
    assert_eq!(sandbox.list_file_names("user"), ["a.pak", "b.pak"]);
}

/// Returns the field and variant names in the RON `text`.
fn collect_identifiers(text: &str) -> BTreeSet<&str> {
    let outside_strings = text.split('"').step_by(2);
    outside_strings.flat_map(|code| code.split(|c: char| !(c.is_ascii_alphabetic() || c == '_'))).collect()
}

/// Deserialization ignores an unknown field, so each field of a sample must still be written.
#[test]
fn load_preserves_every_field_of_version_1_samples() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/stored-1");
    for fixture in GameFixture::create_for_each_game() {
        let mut game = open_game(&fixture.config);
        for (_, action) in build_action_sequence(&fixture) {
            commit_action(&mut game, action);
        }
        let store = game.snapshot.store.directory();
        let stored = read_file_tree(&samples.join(&fixture.config.kind));
        assert!(stored.contains_key(Path::new("state.ron")));
        for (name, sample) in &stored {
            let current = fs::read_to_string(store.join(name)).unwrap();
            let sample = str::from_utf8(sample).unwrap();
            let missing_identifiers: Vec<_> =
                collect_identifiers(sample).difference(&collect_identifiers(&current)).copied().collect();
            assert!(
                missing_identifiers.is_empty(),
                "{}: {name:?} has lost {missing_identifiers:?}",
                fixture.config.kind
            );
            fs::write(store.join(name), sample).unwrap();
        }
        let game = open_game(&fixture.config);
        assert!(game.notices.is_empty() && game.snapshot.profiles.get_profile("Other").is_some());
    }

    let sandbox = Sandbox::new();
    sandbox.write_file(SETTINGS_PATH, fs::read(samples.join("settings.ron")).unwrap());
    let expected = GameConfig::new(&quake3::KIND, "OpenArena").with_root("base", "/games/openarena");
    assert_eq!(sandbox.open_library().games, [expected.with_setting("basegame", "baseoa")]);
}
