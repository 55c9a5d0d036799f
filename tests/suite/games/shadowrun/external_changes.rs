//! Steam and other patchers, before and after Pakstack.

use std::fs;

use pakstack::games::shadowrun::{RestoreOriginalMusic, Shadowrun};
use pakstack::intents::RemoveMods;
use pakstack::manager::Action;
use pakstack::resolver::ModId;

use super::fixture::{SONGS, STOCK, ShadowrunFixture, build_enable_action, get_songs};
use crate::support::find_winner_name;

const FOUND: &str = "Patched before Pakstack";

fn create_modified_game() -> ShadowrunFixture {
    let game = ShadowrunFixture::new();
    game.commit_action(game.build_replace_action(1, 8));
    game
}

/// Modifies the game as Shadow-Tune's `-swap` does.
fn simulate_shadow_tune_swap(game: &ShadowrunFixture, backup: &str, numbers: [usize; 3]) {
    fs::copy(&game.ress, game.ress.with_added_extension(backup)).unwrap();
    game.write_files(64, numbers);
}

#[test]
fn sync_and_restore_follow_new_files_after_external_change() {
    type ExternalChange = fn(&ShadowrunFixture);
    let changes: [(&str, ExternalChange, [usize; 3], u32); 6] = [
        ("verified", |game| game.write_files(64, STOCK), STOCK, 64),
        ("updated, and longer", |game| game.write_files(640, [7, 6, 5]), [7, 6, 5], 640),
        ("updated, and shorter", |game| game.write_files(64, [0, 0, 0]), [0, 0, 0], 64),
        ("only the resS reset", |game| fs::write(&game.ress, get_songs(STOCK).concat()).unwrap(), STOCK, 64),
        (
            "only the resS swapped",
            |game| fs::write(&game.ress, get_songs([5, 4, 3]).concat()).unwrap(),
            [5, 4, 3],
            64,
        ),
        (
            "only the assets updated",
            |game| {
                let ress = fs::read(&game.ress).unwrap();
                game.write_files(640, STOCK);
                fs::write(&game.ress, ress).unwrap();
            },
            STOCK,
            640,
        ),
    ];
    for (description, change, new_stock, filler) in changes {
        let clean = ShadowrunFixture::new();
        clean.write_files(filler, new_stock);
        for applies_again in [true, false] {
            let game = create_modified_game();
            change(&game);
            assert!(game.open_game().snapshot.game.find_external_change().is_some(), "{description}");
            assert!(game.list_check_ids().contains(&"out-of-date"), "{description}");
            if applies_again {
                game.commit_action(Action::Sync);
                assert_eq!(
                    (game.list_played_indices(), game.list_check_ids()),
                    ([new_stock[0], 8, new_stock[2]], vec![]),
                    "{description}"
                );
            }
            game.commit_action(Action::Restore);
            assert!(game.read_files() == clean.read_files(), "{description}");
            assert!(game.open_game().snapshot.game.find_external_change().is_none(), "{description}");
        }
    }
}

#[test]
fn restore_keeps_bytes_that_another_program_wrote() {
    let add: fn(&mut Vec<u8>) = |ress| ress.extend(&SONGS[7]);
    let change: fn(&mut Vec<u8>) = |ress| *ress.iter_mut().nth_back(1000).unwrap() ^= 1;
    for edit in [add, change] {
        let game = create_modified_game();
        let mut ress = fs::read(&game.ress).unwrap();
        edit(&mut ress);
        fs::write(&game.ress, &ress).unwrap();
        game.commit_action(Action::Restore);
        assert_eq!((game.list_played_indices(), game.list_check_ids()), (STOCK, vec!["unknown-bytes"]));
        game.commit_action(game.build_replace_action(1, 8));
        assert_eq!(game.list_played_indices(), [0, 8, 2]);
        game.commit_action(Action::Restore);
        assert!(game.read_files()[1] == ress);
    }
}

#[test]
fn sync_refuses_to_append_when_ress_is_truncated() {
    let game = ShadowrunFixture::new();
    fs::write(&game.ress, &SONGS[0]).unwrap();
    assert_eq!(game.list_check_ids(), ["silent-track"; 2]);
    assert!(game.get_refusal_message(game.build_replace_action(0, 3)).contains("too short"));
}

#[test]
fn health_names_exact_repair_when_shadow_tune_restore_stops_halfway() {
    let stock = ShadowrunFixture::new().read_files();
    for repair in [Action::Restore, Action::from_intent(RestoreOriginalMusic)] {
        let game = create_modified_game();
        simulate_shadow_tune_swap(&game, "bak", [5, 4, 3]);
        // `-restore` overwrites the resS, and then stops because the backup has too many streams.
        fs::copy(game.ress.with_added_extension("bak"), &game.ress).unwrap();
        game.sandbox.add_game(&game.config);
        let report = String::from_utf8(game.sandbox.run_command(&["check"]).stdout).unwrap();
        assert!(report.contains("Shadow-Tune's -restore") && report.contains("pakstack restore"), "{report}");
        game.commit_action(repair);
        assert!(game.read_files() == stock);
    }
}

#[test]
fn scan_uses_differing_backup_as_original() {
    for backup in ["bak", "original"] {
        let game = ShadowrunFixture::new();
        simulate_shadow_tune_swap(&game, backup, [3, 1, 4]);
        let (actual, snapshot) = (game.read_files(), game.open_game().snapshot);
        assert_eq!(find_winner_name(&snapshot, "music/HongKong-Sewer").unwrap(), FOUND);
        assert_eq!(find_winner_name(&snapshot, "music/HongKong-Combat-Int1").unwrap(), "Original");
        assert!(game.commit_action(Action::Sync).operations.is_empty());

        assert!(
            game.get_refusal_message(Action::from_intent(RemoveMods(vec![ModId::new(FOUND)])))
                .contains("Turn it off instead")
        );
        game.commit_action(build_enable_action(FOUND, false));
        assert_eq!(game.list_played_indices(), STOCK);
        game.commit_action(Action::Restore);
        assert!(game.read_files() == actual);
        game.commit_intent(RestoreOriginalMusic);
        assert_eq!(game.list_played_indices(), STOCK);
        assert!(game.read_files()[1].starts_with(&actual[1]));
        assert!(fs::read(game.ress.with_added_extension(backup)).unwrap() == get_songs(STOCK).concat());
    }
}

#[test]
fn scan_ignores_identical_backup_and_reports_corrupt_one() {
    let game = ShadowrunFixture::new();
    simulate_shadow_tune_swap(&game, "bak", STOCK);
    assert_eq!((game.open_game().snapshot.game.layers().len(), game.list_check_ids()), (1, vec![]));
    game.sandbox.write_file(game.ress.with_added_extension("bak"), &SONGS[0][..99]);
    assert_eq!(game.list_check_ids(), ["unusable-backup"]);
}

#[test]
fn restore_loses_nothing_after_shadow_tune_swap() {
    let game = create_modified_game();
    simulate_shadow_tune_swap(&game, "bak", [3, 4, 5]);
    let swapped = game.read_files();
    game.commit_action(Action::Sync);
    assert_eq!(game.list_played_indices(), [3, 8, 5]);
    game.commit_intent(RestoreOriginalMusic);
    assert_eq!(game.list_played_indices(), STOCK);
    game.commit_action(Action::Restore);
    assert!(game.read_files() == swapped);
}

#[test]
fn scan_finds_originals_when_store_is_lost() {
    let game = create_modified_game();
    fs::remove_dir_all(game.data.join(".pakstack")).unwrap();
    let snapshot = game.open_game().snapshot;
    assert_eq!(
        Shadowrun::from_snapshot(&snapshot).unwrap().get_original_song(1).get_size(),
        SONGS[1].len() as u64
    );
    game.commit_intent(RestoreOriginalMusic);
    assert!(game.read_files()[0] == ShadowrunFixture::new().read_files()[0]);
}
