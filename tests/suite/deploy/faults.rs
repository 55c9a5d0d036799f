//! Each kind of action in each game, with a fault injected at each file operation.

use std::time::Instant;

use pakstack::Progress;
use pakstack::manager::{Action, OpenGame};

use super::fault_injection::Fault;
use crate::support::game_fixture::{GameFixture, ObservableState, build_action_sequence, find_top_conflict};
use crate::support::{commit_action, open_game, read_file_tree};

fn commit_with_fault(
    game: &mut OpenGame,
    action: &Action,
    fault: Fault,
    fault_index: usize,
    rng: &mut fastrand::Rng,
) -> (bool, usize) {
    fault.inject_fault(fault_index, rng, |disk| {
        game.disk = disk;
        game.commit_action(action.clone(), &Progress::default()).is_ok()
    })
}

/// Verifies a random sample of about one in `sampling_interval` fault points, and returns the sample size.
fn verify_fault_points(base: &GameFixture, sampling_interval: usize) -> usize {
    let mut rng = fastrand::Rng::with_seed(9);
    let restore_and_read_files = |fixture: &GameFixture| {
        commit_action(&mut open_game(&fixture.config), Action::Restore);
        read_file_tree(&fixture.get_game_directory())
    };
    let original = restore_and_read_files(&base.create_copy());
    let mut before = base.create_copy();
    let mut tested_count = 0;
    for (name, action) in build_action_sequence(base) {
        let after = before.create_copy();
        let (succeeded, operation_count) =
            commit_with_fault(&mut open_game(&after.config), &action, Fault::Error, usize::MAX, &mut rng);
        assert!(
            succeeded,
            "{}: {name}: {:?}",
            base.config.name,
            open_game(&after.config).commit_action(action, &Progress::default())
        );
        let old_state = before.read_observable_state();
        let new_state = after.read_observable_state();

        for (fault, fault_index) in Fault::iter_fault_points(operation_count) {
            if rng.usize(..sampling_interval) != 0 {
                continue;
            }
            let context = format!(
                "{}: {name}: {fault:?} at operation {fault_index} of {operation_count}",
                base.config.name
            );
            let trial = before.create_copy();
            let (succeeded, _) =
                commit_with_fault(&mut open_game(&trial.config), &action, fault, fault_index, &mut rng);
            if fault == Fault::Error && !succeeded {
                assert!(
                    trial.read_observable_state() == old_state,
                    "{context}: the failed commit changed the state"
                );
            } else {
                let recovery_fault_index = rng.usize(..operation_count / 2 + 1);
                commit_with_fault(
                    &mut open_game(&trial.config),
                    &Action::Sync,
                    fault,
                    recovery_fault_index,
                    &mut rng,
                );
                let recovery = open_game(&trial.config).commit_action(Action::Sync, &Progress::default());
                assert!(recovery.is_ok(), "{context}: {recovery:?}");
                let actual_state: ObservableState = trial.read_observable_state();
                assert!(
                    actual_state == new_state || (actual_state == old_state && !succeeded),
                    "{context}: the state is neither the old nor the new one"
                );
            }
            assert!(restore_and_read_files(&trial) == original, "{context}: restore was not exact");
            tested_count += 1;
        }
        before = after;
    }
    tested_count
}

#[test]
fn commit_is_atomic_at_sampled_fault_points() {
    for fixture in GameFixture::create_for_each_game() {
        assert!(verify_fault_points(&fixture, 100) > 0);
    }
}

#[test]
#[ignore = "takes minutes"]
fn commit_is_atomic_at_every_fault_point() {
    let fixtures: Vec<GameFixture> = GameFixture::create_for_each_game().collect();
    std::thread::scope(|scope| {
        for fixture in &fixtures {
            scope.spawn(move || {
                println!("{}: {} fault points", fixture.config.name, verify_fault_points(fixture, 1))
            });
        }
    });
}

#[test]
#[ignore = "takes a minute"]
fn commit_is_atomic_when_process_is_killed() {
    let mut rng = fastrand::Rng::with_seed(3);
    for base in GameFixture::create_for_each_game() {
        let (winner, key, loser) = find_top_conflict(&open_game(&base.config).snapshot);
        for args in [
            vec!["disable".into(), winner.clone()],
            vec!["pin".into(), key, loser],
            vec!["remove".into(), winner],
        ] {
            let after = base.create_copy();
            let mut command = after.build_command(&args);
            let start = Instant::now();
            assert!(command.output().unwrap().status.success());
            let run_duration = start.elapsed();
            let old_state = base.read_observable_state();
            let new_state = after.read_observable_state();
            for _ in 0..15 {
                let trial = base.create_copy();
                let mut child =
                    trial.build_command(&args).stdout(std::process::Stdio::null()).spawn().unwrap();
                std::thread::sleep(run_duration.mul_f64(rng.f64()));
                child.kill().unwrap();
                child.wait().unwrap();
                assert!(trial.build_command(&["sync".into()]).output().unwrap().status.success());
                assert!(
                    [&old_state, &new_state].contains(&&trial.read_observable_state()),
                    "{}: {args:?}",
                    base.config.name
                );
            }
        }
    }
}
