//! The bisect algorithm, with a predicate that simulates the game.

use pakstack::resolver::ModId;
use pakstack::state::bisect::{BisectStage, BisectState, BisectTrial, BisectVerdict};

/// Returns the final stage and the trial count. `is_bad` receives each trial and its 1-based number.
fn simulate_bisect(
    candidate_count: usize,
    is_bad: impl Fn(&BisectTrial, usize) -> bool,
) -> (BisectStage, usize) {
    let mut state =
        BisectState { candidates: vec![ModId::new("mod"); candidate_count], ..BisectState::default() };
    loop {
        let trial_count = state.verdicts.len();
        match state.compute_stage() {
            BisectStage::Pending(trial) => {
                state.verdicts.push(if is_bad(&trial, trial_count + 1) {
                    BisectVerdict::Bad
                } else {
                    BisectVerdict::Good
                });
            }
            final_stage => return (final_stage, trial_count),
        }
    }
}

#[test]
fn bisect_finds_single_faulty_mod_of_1000_within_12_trials() {
    for faulty_index in 0..1000 {
        let (final_stage, trial_count) = simulate_bisect(1000, |trial, trial_number| {
            assert!(trial_number - 1 + trial.remaining_trials as usize <= 12);
            trial.is_enabled(faulty_index)
        });
        assert_eq!(final_stage, BisectStage::Found(vec![faulty_index]));
        assert!(trial_count <= 12, "{faulty_index} took {trial_count}");
    }
}

#[test]
fn bisect_finds_every_set_of_mods_that_fails_only_together() {
    for candidate_count in 1..=7 {
        for bits in 1..1 << candidate_count {
            let faulty_indices: Vec<usize> =
                (0..candidate_count).filter(|index| bits >> index & 1 == 1).collect();
            assert_eq!(
                simulate_bisect(candidate_count, |trial, _| faulty_indices
                    .iter()
                    .all(|&index| trial.is_enabled(index)))
                .0,
                BisectStage::Found(faulty_indices)
            );
        }
    }
    let (final_stage, trial_count) =
        simulate_bisect(1000, |trial, _| trial.is_enabled(700) && trial.is_enabled(999));
    assert_eq!(final_stage, BisectStage::Found(vec![700, 999]));
    assert!(trial_count <= 26, "{trial_count}");
}

#[test]
fn bisect_finds_one_mod_when_two_fail_independently() {
    assert_eq!(
        simulate_bisect(50, |trial, _| trial.is_enabled(9) || trial.is_enabled(30)).0,
        BisectStage::Found(vec![9])
    );
}

#[test]
fn bisect_finds_unmasked_fault_when_higher_mod_masks_another() {
    assert_eq!(
        simulate_bisect(50, |trial, _| trial.is_enabled(40) || trial.is_enabled(20) && !trial.is_enabled(3))
            .0,
        BisectStage::Found(vec![40])
    );
}

#[test]
fn bisect_reports_no_mod_when_verdict_is_constant() {
    assert_eq!(simulate_bisect(20, |_, _| true), (BisectStage::BadWithoutMods, 1));
    for candidate_count in [1, 2, 20] {
        assert_eq!(simulate_bisect(candidate_count, |_, _| false).0, BisectStage::GoodWithAllMods);
    }
}

#[test]
fn bisect_never_reports_wrong_mod_when_one_verdict_is_wrong() {
    let mut contradiction_count = 0;
    for faulty_index in 0..40 {
        for wrong_trial in 2..=8 {
            match simulate_bisect(40, |trial, trial_number| {
                trial.is_enabled(faulty_index) != (trial_number == wrong_trial)
            })
            .0
            {
                BisectStage::Found(found_indices) => {
                    assert_eq!(found_indices, [faulty_index], "wrong verdict in trial {wrong_trial}")
                }
                BisectStage::Contradiction { .. } => {
                    contradiction_count += 1;
                }
                final_stage => {
                    panic!("{final_stage:?} for {faulty_index} with a wrong verdict in trial {wrong_trial}")
                }
            }
        }
    }
    assert!(contradiction_count > 200, "{contradiction_count}");
}
