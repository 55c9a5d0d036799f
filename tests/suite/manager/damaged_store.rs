//! A missing or stale file in the store never causes a deletion or a false success.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use pakstack::Progress;
use pakstack::intents::InstallMods;
use pakstack::manager::Action;

use crate::games::asobo::game::{FuelFixture, VEH, build_stock_file};
use crate::games::asobo::reference_format::build_text;
use crate::support::accidents::{copy_directory, create_crashing_disk, revert_directory};
use crate::support::game_fixture::{GameFixture, build_action_sequence};
use crate::support::order_fixture::{KEY, create_three_mod_game, list_patch_paths};
use crate::support::{commit_action, open_game, read_file_tree};

/// Commits the actions of [`build_action_sequence`] that have one of `names`.
fn commit_named_actions(fixture: &GameFixture, names: &[&str]) {
    for (_, action) in build_action_sequence(fixture).into_iter().filter(|(name, _)| names.contains(name)) {
        commit_action(&mut open_game(&fixture.config), action);
    }
}

#[test]
fn restore_is_exact_when_manifest_is_deleted() {
    for fixture in GameFixture::create_for_each_game() {
        let reference = fixture.create_copy();
        commit_action(&mut open_game(&reference.config), Action::Restore);
        commit_named_actions(&fixture, &["pin", "replace"]);
        let store_directory = open_game(&fixture.config).snapshot.store.directory().to_path_buf();
        let names = ["patches.ron", "written.ron", "soundtrack.ron", "flattened.ron"];
        let deleted_count =
            names.iter().filter(|name| fs::remove_file(store_directory.join(name)).is_ok()).count();
        let report = commit_action(&mut open_game(&fixture.config), Action::Restore);
        assert!(!report.is_incomplete, "{report:?}");
        let files = read_file_tree(&fixture.get_game_directory());
        assert!(
            files == read_file_tree(&reference.get_game_directory()),
            "{}: {:?}",
            fixture.config.name,
            files.keys()
        );
        assert_eq!(deleted_count, 1, "{}", fixture.config.name);
    }
}

#[test]
fn restore_removes_patch_and_keeps_downloaded_patch_when_only_manifest_is_deleted() {
    let (server, _) = create_three_mod_game();
    server.expect_success(&["pin", KEY, "b.pk3"]);
    let downloaded_path = list_patch_paths(&server).remove(0);
    let (sandbox, _) = create_three_mod_game();
    sandbox.expect_success(&["pin", KEY, "a.pk3"]);
    sandbox.write_file(
        format!("game/{downloaded_path}"),
        fs::read(server.resolve_path("game").join(&downloaded_path)).unwrap(),
    );
    fs::remove_file(sandbox.resolve_path("game/home/.pakstack/patches.ron")).unwrap();
    sandbox.expect_success(&["restore"]);
    assert_eq!(list_patch_paths(&sandbox), [downloaded_path]);
}

fn write_asobo_mod(fixture: &FuelFixture, name: &str, other_files: &[&str]) -> String {
    let mut files = vec![(VEH, build_stock_file().with_object(build_text("tune", name)).to_bytes())];
    files.extend(other_files.iter().map(|&path| (path, name.into())));
    fixture.sandbox.write_zip(format!("{name}.zip"), &files).to_str().unwrap().into()
}

#[test]
fn restore_recognizes_own_output_when_store_is_reverted() {
    for (other_file, is_restorable) in [("GameTsc/Added.tsc", true), ("GameTsc/Weather.tsc", false)] {
        let fixture = FuelFixture::new();
        let original_files = read_file_tree(&fixture.get_path(""));
        fixture.sandbox.expect_success(&["install", &write_asobo_mod(&fixture, "a", &[])]);
        let store_copy = copy_directory(&fixture.get_path(".pakstack"));
        fixture.sandbox.expect_success(&["install", &write_asobo_mod(&fixture, "b", &[other_file])]);
        revert_directory(&fixture.get_path(".pakstack"), &store_copy);

        // The copy lacks the original of a stock file that only the second mod replaced.
        assert_eq!(fixture.sandbox.run_command(&["restore"]).status.success(), is_restorable);
        let files = read_file_tree(&fixture.get_path(""));
        assert!(files[Path::new(VEH)] == original_files[Path::new(VEH)]);
        assert!(files.keys().eq(original_files.keys()));
        let findings = fixture.sandbox.expect_success(&["check"]);
        assert!(!findings.contains("delete") && !findings.contains("older originals"), "{findings}");
    }
}

#[test]
fn sync_keeps_game_update_when_first_install_was_interrupted() {
    let update = build_stock_file().with_object(build_text("shared", "updated")).to_bytes();
    for operation_index in 0.. {
        let mut fixture = FuelFixture::new();
        let download = write_asobo_mod(&fixture, "a", &[]);
        fixture.game.disk = create_crashing_disk(operation_index);
        if fixture
            .game
            .commit_action(Action::from_intent(InstallMods::new([download.into()])), &Progress::default())
            .is_ok()
        {
            assert!(operation_index > 20);
            return;
        }
        fs::write(fixture.get_path(VEH), &update).unwrap();
        commit_action(&mut open_game(&fixture.game.config), Action::Sync);
        assert!(fs::read(fixture.get_path(VEH)).unwrap() == update, "crash at operation {operation_index}");
    }
}

#[test]
fn replacement_is_dormant_with_finding_when_its_file_is_deleted() {
    for fixture in GameFixture::create_for_each_game() {
        commit_action(&mut open_game(&fixture.config), Action::Sync);
        let expected_files = read_file_tree(&fixture.get_game_directory());
        let actions: HashMap<&str, Action> = build_action_sequence(&fixture).into_iter().collect();
        let mut game = open_game(&fixture.config);
        commit_action(&mut game, actions["replace"].clone());
        fs::remove_dir_all(game.snapshot.store.directory().join("kept")).unwrap();
        commit_action(&mut game, Action::Sync);
        let output = fixture.build_command(&["check".into()]).output().unwrap();
        assert!(
            String::from_utf8_lossy(&output.stdout).contains("is missing, so it has no effect"),
            "{output:?}"
        );
        let files = read_file_tree(&fixture.get_game_directory());
        assert!(files.keys().eq(expected_files.keys()), "{}", fixture.config.name);
        assert_eq!(commit_action(&mut game, actions["disable"].clone()).summaries.len(), 1);
    }
}
