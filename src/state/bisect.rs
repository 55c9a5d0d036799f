//! The bisection that finds the mods which cause a failure. It does no I/O.
//!
//! Candidates are indexed from the top of the order. Bisection finds the shortest failing prefix, whose last
//! mod is required for the failure. If the required mods do not fail alone, it continues above that mod.
//! Using prefixes ensures that no trial unmasks an entry which the full list masks.
//!
//! Suspect groups narrow the search. If the game works without a group, only that group is bisected, and
//! every other candidate stays enabled.
//!
//! Only the verdicts are stored. The current stage is computed by replaying them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::resolver::ModId;

/// The user's result for one trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BisectVerdict {
    /// The game worked.
    Good,
    /// The game failed.
    Bad,
}

/// What a trial tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TrialPurpose {
    /// Whether the game fails with every candidate disabled.
    NoMods,
    /// Whether the game fails with a suspect group disabled.
    WithoutSuspects,
    /// Whether a prefix of the candidates fails.
    #[serde(rename = "halving")]
    Bisecting,
    /// Whether the required mods fail alone.
    Confirming,
    /// Whether an earlier verdict was right. A wrong one would look like mods that fail only together.
    #[serde(rename = "double-checking")]
    Verifying,
}

/// The set of candidates that is enabled for one trial.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BisectTrial {
    /// What the trial tests.
    pub(crate) purpose: TrialPurpose,
    /// The number of trials left, including this one, if one more mod is required for the failure.
    pub remaining_trials: u32,
    /// The candidates that are known to be required for the failure.
    pub(crate) required_indices: Vec<usize>,
    /// One element for each candidate.
    enabled_flags: Vec<bool>,
}

impl BisectTrial {
    /// Returns whether the trial enables the candidate at `candidate_index`.
    pub fn is_enabled(&self, candidate_index: usize) -> bool {
        self.enabled_flags.get(candidate_index) == Some(&true)
    }

    fn is_superset_of(&self, other: &Self) -> bool {
        self.enabled_flags
            .iter()
            .zip(&other.enabled_flags)
            .all(|(enabled, other_enabled)| enabled >= other_enabled)
    }
}

/// The result of replaying the verdicts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BisectStage {
    /// This trial needs a verdict.
    Pending(BisectTrial),
    /// The indices of a minimal set of candidates that fail together.
    Found(Vec<usize>),
    /// The game fails with every candidate disabled.
    BadWithoutMods,
    /// The game works with every candidate enabled.
    GoodWithAllMods,
    /// A good trial enabled every mod of a bad trial.
    Contradiction {
        /// The number of the good trial, counted from 1.
        good: usize,
        /// The number of the bad trial, counted from 1.
        bad: usize,
    },
}

/// The stored inputs of a bisection.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BisectState {
    /// The initially enabled mods that trials may disable, highest first. Together they are assumed to fail.
    #[serde(rename = "suspects")]
    pub candidates: Vec<ModId>,
    /// The mods that every trial enables.
    #[serde(rename = "kept")]
    pub always_enabled: Vec<ModId>,
    /// The verdict of each completed trial.
    #[serde(rename = "answers")]
    pub verdicts: Vec<BisectVerdict>,
    /// The sets of candidate indices to try first, each in ascending order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspect_groups: Vec<Vec<usize>>,
    /// The group pins to candidates. They apply to a disabled mod too, so a trial without it removes them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub group_pins: BTreeMap<String, ModId>,
    /// The candidates that are disabled, and that the game loads only through `group_pins`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pinned_only: Vec<ModId>,
}

impl BisectState {
    /// Replays the verdicts and returns the resulting stage.
    pub fn compute_stage(&self) -> BisectStage {
        let mut replay = BisectReplay {
            verdicts: &self.verdicts,
            candidate_count: self.candidates.len(),
            scope: Vec::new(),
            completed_trials: Vec::new(),
        };
        replay
            .select_scope(&self.suspect_groups)
            .and_then(|()| replay.find_failing_set())
            .map_or_else(|stage| stage, BisectStage::Found)
    }

    /// Returns whether a trial is pending. Otherwise the bisection has ended and the mods are restored.
    pub fn is_in_progress(&self) -> bool {
        matches!(self.compute_stage(), BisectStage::Pending(_))
    }
}

struct BisectReplay<'a> {
    verdicts: &'a [BisectVerdict],
    candidate_count: usize,
    /// The indices of the candidates that are bisected. Prefixes and required indices refer to this list.
    scope: Vec<usize>,
    completed_trials: Vec<BisectTrial>,
}

impl BisectReplay<'_> {
    /// Sets the scope to the first of `suspect_groups` without which the game works, or else to all candidates.
    fn select_scope(&mut self, suspect_groups: &[Vec<usize>]) -> Result<(), BisectStage> {
        let all_indices = (0..self.candidate_count).collect();
        let groups = suspect_groups.iter().map(|group| (TrialPurpose::WithoutSuspects, group));
        for (purpose, group) in groups.chain([(TrialPurpose::NoMods, &all_indices)]) {
            self.scope = group.iter().copied().filter(|&index| index < self.candidate_count).collect();
            if !self.scope.is_empty()
                && !self.replay_trial(purpose, 0, &[], estimate_total_trials(group.len()))?
            {
                return Ok(());
            }
        }
        Err(BisectStage::BadWithoutMods)
    }

    /// Runs the bisection on the stored verdicts. Returns `Err` with the current stage if the verdicts run
    /// out or are inconclusive.
    fn find_failing_set(&mut self) -> Result<Vec<usize>, BisectStage> {
        let mut required_indices = Vec::new();
        let mut bad_length = self.scope.len();
        loop {
            let mut good_length = 0;
            while bad_length - good_length > 1 {
                let prefix_length = good_length.midpoint(bad_length);
                let remaining_trials = count_bisect_trials(bad_length - good_length);
                if self.replay_trial(
                    TrialPurpose::Bisecting,
                    prefix_length,
                    &required_indices,
                    remaining_trials,
                )? {
                    bad_length = prefix_length;
                } else {
                    good_length = prefix_length;
                }
            }
            bad_length = good_length;
            required_indices.push(good_length);
            if self.replay_trial(TrialPurpose::Confirming, 0, &required_indices, 1)? {
                break;
            }
            // This set is known to be bad, so `replay_trial` returns `Err` for a good verdict.
            let remaining_trials = count_bisect_trials(bad_length) + 1;
            self.replay_trial(TrialPurpose::Verifying, bad_length, &required_indices, remaining_trials)?;
        }
        if required_indices.len() > 1 {
            // Each of these subsets is known to be good, so `replay_trial` returns `Err` for a bad verdict.
            for omitted_index in 0..required_indices.len() {
                let mut subset = required_indices.clone();
                subset.remove(omitted_index);
                let remaining_trials = (required_indices.len() - omitted_index) as u32;
                self.replay_trial(TrialPurpose::Verifying, 0, &subset, remaining_trials)?;
            }
        }
        Ok(required_indices.iter().rev().map(|&index| self.scope[index]).collect())
    }

    /// Consumes the next verdict, and returns whether it is bad.
    fn replay_trial(
        &mut self,
        purpose: TrialPurpose,
        prefix_length: usize,
        required_indices: &[usize],
        remaining_trials: u32,
    ) -> Result<bool, BisectStage> {
        let required_indices: Vec<usize> = required_indices.iter().map(|&index| self.scope[index]).collect();
        let mut enabled_flags = vec![true; self.candidate_count];
        for &index in &self.scope[prefix_length..] {
            enabled_flags[index] = required_indices.contains(&index);
        }
        let trial = BisectTrial { purpose, remaining_trials, required_indices, enabled_flags };
        let trial_number = self.completed_trials.len() + 1;
        let Some(&verdict) = self.verdicts.get(trial_number - 1) else {
            return Err(BisectStage::Pending(trial));
        };
        for (index, (previous_trial, previous_verdict)) in
            self.completed_trials.iter().zip(self.verdicts).enumerate()
        {
            match (previous_verdict, verdict) {
                (BisectVerdict::Good, BisectVerdict::Bad) if previous_trial.is_superset_of(&trial) => {
                    return Err(BisectStage::Contradiction { good: index + 1, bad: trial_number });
                }
                (BisectVerdict::Bad, BisectVerdict::Good) if trial.is_superset_of(previous_trial) => {
                    return Err(BisectStage::Contradiction { good: trial_number, bad: index + 1 });
                }
                _ => {}
            }
        }
        if verdict == BisectVerdict::Good
            && (0..self.candidate_count).all(|candidate_index| trial.is_enabled(candidate_index))
        {
            return Err(BisectStage::GoodWithAllMods);
        }
        self.completed_trials.push(trial);
        Ok(verdict == BisectVerdict::Bad)
    }
}

/// Returns the maximum number of trials that finds one failing mod among `candidate_count`.
pub(crate) fn estimate_total_trials(candidate_count: usize) -> u32 {
    count_bisect_trials(candidate_count) + 1
}

/// Returns the number of trials that bisect `candidate_count` mods down to one and confirm it.
fn count_bisect_trials(candidate_count: usize) -> u32 {
    candidate_count.next_power_of_two().ilog2() + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Bisects `candidate_count` mods in a game that fails when all of `failing_indices` are enabled.
    fn run_bisection(candidate_count: usize, failing_indices: &[usize]) -> (BisectStage, usize) {
        let candidates = (0..candidate_count).map(|index| ModId::new(index.to_string())).collect();
        let mut state = BisectState { candidates, ..BisectState::default() };
        while let BisectStage::Pending(trial) = state.compute_stage() {
            let is_failing = failing_indices.iter().all(|&index| trial.is_enabled(index));
            state.verdicts.push(if is_failing { BisectVerdict::Bad } else { BisectVerdict::Good });
        }
        (state.compute_stage(), state.verdicts.len())
    }

    #[test]
    fn bisection_finds_mod_within_estimate_when_one_mod_fails() {
        for failing_index in 0..11 {
            let (stage, trial_count) = run_bisection(11, &[failing_index]);
            assert_eq!(stage, BisectStage::Found(vec![failing_index]));
            assert!(trial_count <= estimate_total_trials(11) as usize);
        }
    }

    #[test]
    fn bisection_finds_both_mods_when_they_fail_only_together() {
        assert_eq!(run_bisection(8, &[2, 6]).0, BisectStage::Found(vec![2, 6]));
    }

    #[test]
    fn bisection_stops_after_one_trial_when_game_fails_without_mods() {
        assert_eq!(run_bisection(8, &[]), (BisectStage::BadWithoutMods, 1));
    }
}
