//! The size of the store and the number of operations stay proportional to what changes.

use std::fs;

use pakstack::intents::profile::ChangeProfiles;
use pakstack::intents::{InstallMods, MoveTarget, SetEnabled};
use pakstack::manager::Action;
use pakstack::resolver::ModId;

use crate::games::asobo::game::{FuelFixture, VEH, build_stock_file};
use crate::games::asobo::reference_format::build_text;
use crate::support::order_fixture::{
    KEY, build_move_intent, create_three_mod_game, list_patch_paths, write_pak,
};
use crate::support::{build_zip, commit_action, commit_intent, open_game, read_file_tree};

#[test]
fn history_stores_differences_when_other_profiles_are_large() {
    let (sandbox, config) = create_three_mod_game();
    for index in 0..300 {
        write_pak(&sandbox, &format!("home/baseq3/map{index}.pk3"), &[&format!("maps/{index}.txt")]);
    }
    let mut game = open_game(&config);
    for name in ["First", "Second", "Third"] {
        commit_intent(&mut game, ChangeProfiles::Create(name.into()));
    }
    let initial_profiles = game.snapshot.profiles.clone();
    let measure_state = || sandbox.resolve_path("game/home/.pakstack/state.ron").metadata().unwrap().len();
    let initial_size = measure_state();
    for index in 0..5 {
        commit_intent(
            &mut game,
            InstallMods::new([sandbox.write_zip(
                format!("{}.pk3", ["v", "w", "x", "y", "z"][index]),
                &[(&*format!("gfx/{index}.tga"), "")],
            )]),
        );
    }
    assert!(measure_state() - initial_size < 5 * 2000, "{initial_size} bytes became {}", measure_state());
    for _ in 0..5 {
        commit_action(&mut game, Action::Undo);
    }
    assert_eq!(game.snapshot.profiles, initial_profiles);
}

#[test]
fn undo_and_redo_are_exact_when_long_order_is_stored_as_differences() {
    let (sandbox, config) = create_three_mod_game();
    let names: Vec<String> = (0..40).map(|index| format!("map{index}.pk3")).collect();
    for name in &names {
        write_pak(&sandbox, &format!("home/baseq3/{name}"), &[name]);
    }
    let mut game = open_game(&config);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut profiles = vec![game.snapshot.get_profile().clone()];
    for name in names.iter().chain(&names[5..15]) {
        let target = rng.choice([MoveTarget::Top, MoveTarget::Bottom]).unwrap();
        if !commit_intent(&mut game, build_move_intent(name, target)).summaries.is_empty() {
            profiles.push(game.snapshot.get_profile().clone());
        }
    }
    let state = fs::read_to_string(sandbox.resolve_path("game/home/.pakstack/state.ron")).unwrap();
    assert!(state.matches("Reorder(").count() > 10);
    for expected_profile in profiles.iter().rev().skip(1) {
        commit_action(&mut game, Action::Undo);
        assert_eq!(game.snapshot.get_profile(), expected_profile);
    }
    game.commit_actions(&vec![Action::Redo; profiles.len() - 1], &Default::default()).unwrap();
    assert_eq!(Some(game.snapshot.get_profile()), profiles.last());
}

#[test]
fn install_writes_each_file_once_when_batch_has_many_mods() {
    let mut fixture = FuelFixture::new();
    let downloads = (0..8).map(|index| {
        let bigfile = build_stock_file().with_object(build_text(&format!("object{index}"), "text"));
        fixture.sandbox.write_zip(format!("mod{index}.zip"), &[(VEH, bigfile.to_bytes())])
    });
    let intent = InstallMods::new(downloads);
    let report = commit_intent(&mut fixture.game, intent);
    assert_eq!(
        report
            .operations
            .iter()
            .filter(|operation| operation.starts_with("write") && operation.ends_with(VEH))
            .count(),
        1
    );
}

#[test]
fn disable_prunes_each_directory_once_when_mod_has_many() {
    let mut fixture = FuelFixture::new();
    let files: Vec<String> = (0..50).map(|index| format!("GameTsc/{index}/file.tsc")).collect();
    for path in &files {
        fixture.sandbox.write_file(format!("FUEL/{path}"), "stock");
    }
    let original_files = read_file_tree(&fixture.get_path(""));
    let download = fixture
        .sandbox
        .write_zip("many.zip", &files.iter().map(|path| (path.as_str(), "mod")).collect::<Vec<_>>());
    commit_intent(&mut fixture.game, InstallMods::new([download]));
    let report = commit_intent(&mut fixture.game, SetEnabled::from_mod(&ModId::new("many"), false));
    assert_eq!(
        report.operations.iter().filter(|operation| operation.ends_with("if it is empty")).count(),
        files.len() + 2
    );
    assert!(read_file_tree(&fixture.get_path("")) == original_files);
    assert!(!fixture.get_path(".pakstack/originals").exists());
}

#[test]
fn rebuild_keeps_no_old_patch_when_source_entry_has_wrong_crc() {
    let (sandbox, _) = create_three_mod_game();
    let zip = build_zip(&[(KEY, "pristine"), ("only/c.tga", "other")]);
    sandbox.write_file("game/home/baseq3/a.pk3", bstr::ByteSlice::replace(&zip[..], "pristine", "tampered"));
    sandbox.expect_success(&["move", "a.pk3", "--top"]);
    let first_patches = list_patch_paths(&sandbox);
    sandbox.expect_success(&["disable", "c.pk3"]);
    assert_ne!(list_patch_paths(&sandbox), first_patches);
    assert!(!sandbox.resolve_path("game/home/.pakstack/kept").exists());
}
