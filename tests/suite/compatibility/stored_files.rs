//! Stored files as version 0.1.0 wrote them. Never edit or regenerate the samples to make a test pass.

use std::collections::BTreeSet;
use std::fs;

use super::read_sample;
use crate::support::Sandbox;

const STATE_PATH: &str = "user/.pakstack/state.ron";

/// Creates the game that `state.ron` and `profile.ron` were written for.
fn create_game() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["a", "b", "c", "d", "e"] {
        sandbox.write_zip(format!("user/{name}.pak"), &[("pinned", name), ("replaced", name)]);
    }
    sandbox.expect_success(&["games", "add", "openspades", "--root", "user=user"]);
    sandbox
}

/// Returns the field and variant names in `ron_text`.
fn collect_identifiers(ron_text: &str) -> BTreeSet<&str> {
    let outside_strings = ron_text.split('"').step_by(2);
    let words = outside_strings.flat_map(|code| code.split(|c: char| !(c.is_ascii_alphabetic() || c == '_')));
    words.filter(|word| !["", "None", "Some", "true", "false"].contains(word)).collect()
}

#[test]
fn sync_migrates_version_1_state_without_loss_when_it_has_every_variant() {
    let sample = read_sample("state.ron");
    let identifiers = collect_identifiers(&sample);
    let variants = "Switch Order Pin Replace Profile Activate Relocate Top Above Bottom Path Raw Good Bad";
    for variant in variants.split(' ') {
        assert!(identifiers.contains(variant), "state.ron lacks the variant {variant}");
    }
    let sandbox = create_game();
    sandbox.expect_success(&["disable", "b.pak", "c.pak", "e.pak"]);
    sandbox.write_file(format!("user/.pakstack/{}", read_sample("replacement-path.txt").trim()), "mine");
    // Only a save removes the comment.
    sandbox.write_file(STATE_PATH, format!("// unsaved\n{sample}"));
    assert_eq!(sandbox.run_json_command(&["bisect", "status"])["state"], "trying");
    let output = sandbox.run_command(&["sync"]);
    assert!(output.status.success(), "{output:?}");
    let expected = sample.replacen("version: 1,", "version: 2,", 1);
    assert_eq!(fs::read_to_string(sandbox.resolve_path(STATE_PATH)).unwrap(), expected);
    let backup = fs::read_to_string(sandbox.resolve_path(format!("{STATE_PATH}.previous"))).unwrap();
    assert!(backup.ends_with(&sample));
}

#[test]
fn settings_are_rewritten_identically_when_a_change_is_reverted() {
    let sample = read_sample("settings.ron");
    let sandbox = Sandbox::new();
    let path = sandbox.write_file("settings/settings.ron", &sample);
    sandbox.write_zip("user/a.pak", &[("key", "a")]);
    sandbox.expect_success(&["games", "add", "openspades", "--name", "Temporary", "--root", "user=user"]);
    sandbox.expect_success(&["games", "remove", "Temporary"]);
    assert_eq!(fs::read_to_string(path).unwrap(), sample);
}

#[test]
fn profile_export_reproduces_the_imported_sample() {
    let sample = read_sample("profile.ron");
    let sandbox = create_game();
    sandbox.write_zip("user/pak000-Nonfree.pak", &[("stock", "stock")]);
    sandbox.write_file("mine.txt", "mine");
    sandbox.expect_success(&["replace", "replaced", "mine.txt"]);
    sandbox.write_file("profile.ron", &sample);
    sandbox.expect_success(&["profile", "import", "profile.ron", "--switch"]);
    assert_eq!(sandbox.expect_success(&["profile", "export"]), sample);
}

#[test]
fn manifests_keep_every_stored_field_name() {
    let sandbox = Sandbox::new();
    sandbox.expect_success(&["--demo", "games"]);
    sandbox.expect_success(&[
        "--game",
        "Shadowrun: Hong Kong",
        "install",
        "settings/Things to try/Lounge music.zip",
    ]);
    sandbox.expect_success(&["--game", "OpenSpades", "move", "TacticalSMG.pak", "--bottom"]);
    sandbox.expect_success(&["--game", "Yuuki", "sync"]);
    let entries = walkdir::WalkDir::new(sandbox.resolve_path("settings/Games"));
    let paths: Vec<_> = entries.into_iter().map(|entry| entry.unwrap().into_path()).collect();
    for name in ["flattened.ron", "pack.ron", "patches.ron", "soundtrack.ron", "written.ron"] {
        let matching_paths = paths.iter().filter(|path| path.ends_with(name));
        let current: String = matching_paths.map(|path| fs::read_to_string(path).unwrap()).collect();
        let sample = read_sample(&format!("manifests/{name}"));
        let missing = &collect_identifiers(&sample) - &collect_identifiers(&current);
        assert!(missing.is_empty(), "{name} no longer has {missing:?}");
    }
}
