//! Bisects the enabled mods to find a faulty one: toggles them for each trial of a [`BisectState`], and
//! describes the progress.
//!
//! One transaction saves the state and toggles the mods, so the two are consistent after a crash.

use serde::{Deserialize, Serialize};

use super::{Action, runs};
use crate::error::Hint;
use crate::model::{GameSnapshot, KeyGroup};
use crate::resolver::{Layer, LayerOrigin, ModId};
use crate::state::bisect::{BisectStage, BisectState, BisectVerdict, TrialPurpose};
use crate::state::{ChangeBuilder, Edit};
use crate::text::CountNoun;
use crate::{Error, Result};

/// One step of a bisect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum BisectAction {
    /// Starts a bisect of the enabled mods.
    Start {
        /// The mods that stay enabled in every trial.
        kept_mods: Vec<ModId>,
    },
    /// Records the verdict of the current trial.
    Answer(BisectVerdict),
    /// Removes the last verdict.
    Back,
    /// Returns to the earlier of two contradictory trials.
    Retry,
    /// Enables every candidate again and discards the state.
    Stop,
}

impl BisectAction {
    /// Updates `saved_state`, records the toggles for the next trial in `change`, and returns the summary.
    pub(super) fn build_change(
        &self,
        snapshot: &GameSnapshot,
        saved_state: &mut Option<BisectState>,
        change: &mut ChangeBuilder,
    ) -> Result<Option<String>> {
        let was_in_progress = saved_state.as_ref().is_some_and(BisectState::is_in_progress);
        let bisect_state = match (self, saved_state.as_mut()) {
            (Self::Start { .. }, Some(_)) if was_in_progress => return Err(create_in_progress_error()),
            (Self::Start { kept_mods }, _) => saved_state.insert(create_bisect_state(snapshot, kept_mods)?),
            (Self::Stop, None) => return Ok(None),
            (_, None) => {
                return Err(Error::new_refused("No search is under way.").with_hint(Hint::ControlBisect));
            }
            (_, Some(bisect_state)) => bisect_state,
        };
        match (self, bisect_state.compute_stage()) {
            (Self::Start { .. } | Self::Stop, _) => {}
            (Self::Answer(verdict), BisectStage::Pending(_)) => bisect_state.verdicts.push(*verdict),
            (Self::Answer(_), _) => {
                return Err(Error::new_refused("The search has ended.").with_hint(Hint::ControlBisect));
            }
            (Self::Back, _) => {
                bisect_state
                    .verdicts
                    .pop()
                    .ok_or_else(|| Error::new_refused("There is no answer to take back."))?;
            }
            (Self::Retry, BisectStage::Contradiction { good, bad }) => {
                bisect_state.verdicts.truncate(good.min(bad) - 1)
            }
            (Self::Retry, _) => {
                return Err(Error::new_refused("No answers disagree, so there is nothing to retry."));
            }
        }

        match bisect_state.compute_stage() {
            BisectStage::Pending(trial) if !matches!(self, Self::Stop) => {
                set_candidates_enabled(snapshot, bisect_state, |index| trial.is_enabled(index), change)
            }
            _ if was_in_progress => set_candidates_enabled(snapshot, bisect_state, |_| true, change),
            _ => {}
        }
        if matches!(self, Self::Stop) {
            *saved_state = None;
            return Ok(was_in_progress.then(|| "Stopped the search and put the mods back".into()));
        }
        Ok(Some(BisectStatus::from_state(snapshot, bisect_state).headline))
    }
}

/// Returns the candidates of a new bisect: the replacements, and each unlocked mod that the game may read
/// because it is enabled or has a group pin.
pub fn list_candidate_mods(snapshot: &GameSnapshot) -> impl Iterator<Item = &Layer> {
    let pinned_ids: Vec<&ModId> = iter_group_pins(snapshot).map(|(_, id)| id).collect();
    snapshot.content.iter_layers().map(|(_, layer)| &**layer).filter(move |layer| {
        let is_loaded = snapshot.get_profile().is_enabled(layer) || pinned_ids.contains(&&layer.id);
        layer.origin == LayerOrigin::Replacements
            || layer.origin == LayerOrigin::Mod && !layer.is_locked() && layer.is_read() && is_loaded
    })
}

fn iter_group_pins(snapshot: &GameSnapshot) -> impl Iterator<Item = (&String, &ModId)> {
    snapshot.get_profile().pins.iter().filter(|(key, _)| KeyGroup::parse(key).is_some())
}

fn create_bisect_state(snapshot: &GameSnapshot, kept_mods: &[ModId]) -> Result<BisectState> {
    let mut always_enabled = Vec::new();
    for name in kept_mods {
        let layer = snapshot.content.get_layer(snapshot.find_layer(name.as_str())?);
        if !snapshot.get_profile().is_enabled(layer)
            && iter_group_pins(snapshot).all(|(_, id)| *id != layer.id)
        {
            return Err(Error::new_refused(format!(
                "{} is off, so it cannot be kept on. Turn it on first.",
                layer.name
            )));
        }
        always_enabled.push(layer.id.clone());
    }
    let candidates: Vec<_> = list_candidate_mods(snapshot)
        .map(|layer| layer.id.clone())
        .filter(|id| !always_enabled.contains(id))
        .collect();
    if candidates.is_empty() {
        return Err(Error::new_refused("There are no mods to search: none is on that could be turned off."));
    }
    let mut suspect_groups: Vec<Vec<usize>> = Vec::new();
    for suspects in runs::list_suspect_groups(snapshot) {
        let suspects: foldhash::HashSet<ModId> = suspects.into_iter().collect();
        let group: Vec<usize> =
            (0..candidates.len()).filter(|&index| suspects.contains(&candidates[index])).collect();
        if (1..candidates.len()).contains(&group.len()) && !suspect_groups.contains(&group) {
            suspect_groups.push(group);
        }
    }
    let group_pins = iter_group_pins(snapshot).filter(|(_, id)| candidates.contains(id));
    Ok(BisectState {
        group_pins: group_pins.map(|(key, id)| (key.clone(), id.clone())).collect(),
        pinned_only: candidates.iter().filter(|id| !is_mod_enabled(snapshot, id)).cloned().collect(),
        candidates,
        always_enabled,
        verdicts: Vec::new(),
        suspect_groups,
    })
}

fn is_mod_enabled(snapshot: &GameSnapshot, id: &ModId) -> bool {
    snapshot.content.find_layer_id(id).is_some_and(|layer| snapshot.content.get_layer_state(layer).enabled)
}

/// Enables exactly the candidates whose index satisfies `should_enable`. Their order does not change.
fn set_candidates_enabled(
    snapshot: &GameSnapshot,
    bisect_state: &BisectState,
    should_enable: impl Fn(usize) -> bool,
    change: &mut ChangeBuilder,
) {
    for (key, id) in &bisect_state.group_pins {
        let is_kept =
            bisect_state.candidates.iter().position(|candidate| candidate == id).is_some_and(&should_enable);
        let before = snapshot.get_profile().pins.get(key).cloned();
        change.push_edit(Edit::Pin { key: key.clone(), before, after: is_kept.then(|| id.clone()) });
    }
    for enabled in [false, true] {
        let changed_mods = bisect_state
            .candidates
            .iter()
            .enumerate()
            .filter(|&(index, id)| should_enable(index) == enabled && is_mod_enabled(snapshot, id) != enabled)
            .filter(|(_, id)| !bisect_state.pinned_only.contains(id));
        change
            .push_edit(Edit::SetEnabled { mods: changed_mods.map(|(_, id)| id.clone()).collect(), enabled });
    }
}

fn create_in_progress_error() -> Error {
    Error::new_refused("A search for a broken mod is under way. Finish it or stop it first.")
        .with_hint(Hint::ControlBisect)
}

/// Discards a finished bisect, which any other change makes stale. Fails if one is in progress.
pub(super) fn clear_finished_bisect(bisect_state: &mut Option<BisectState>) -> Result<()> {
    if bisect_state.as_ref().is_some_and(BisectState::is_in_progress) {
        return Err(create_in_progress_error());
    }
    *bisect_state = None;
    Ok(())
}

/// Returns `actions`, preceded by [`BisectAction::Stop`] if they include a restore, which must never be
/// refused.
pub(super) fn prepend_stop_before_restore(
    bisect_state: Option<&BisectState>,
    actions: &[Action],
) -> Vec<Action> {
    let should_stop =
        bisect_state.is_some() && actions.iter().any(|action| matches!(action, Action::Restore));
    should_stop
        .then_some(Action::Bisect(BisectAction::Stop))
        .into_iter()
        .chain(actions.iter().cloned())
        .collect()
}

/// Whether and how a bisect has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum BisectOutcome {
    /// A trial awaits its verdict.
    #[serde(rename = "trying")]
    InProgress,
    /// The faulty mods are known.
    Found,
    /// The problem occurs with every candidate disabled.
    BadWithoutMods,
    /// The problem does not occur with every candidate enabled.
    GoodWithAllMods,
    /// A good trial included every mod of a bad one.
    Contradiction,
}

/// The description of a bisect, for both front ends.
#[derive(Clone, Debug, Serialize)]
pub struct BisectStatus {
    /// Whether and how the bisect has ended.
    #[serde(rename = "state")]
    pub(crate) outcome: BisectOutcome,
    /// The current trial or the result, in one line.
    pub(crate) headline: String,
    /// What the user should do next.
    pub(crate) advice: String,
    /// The number of trials with a verdict.
    #[serde(rename = "tries")]
    pub(crate) trial_count: usize,
    /// The number of trials left, the current one included, if one more mod is faulty.
    #[serde(rename = "tries_left")]
    pub(crate) remaining_trials: usize,
    /// The number of mods that are bisected.
    #[serde(rename = "suspects")]
    pub(crate) candidate_count: usize,
    /// The candidates that are enabled in the current trial.
    #[serde(rename = "on")]
    pub(crate) enabled_mods: Vec<ModId>,
    /// The mods that stay enabled in every trial.
    #[serde(rename = "kept")]
    pub(crate) kept_mods: Vec<ModId>,
    /// The mods that together cause the problem.
    #[serde(rename = "culprits")]
    pub faulty_mods: Vec<ModId>,
    /// The display names of `faulty_mods`.
    #[serde(skip)]
    pub(crate) faulty_mod_names: Vec<String>,
}

impl BisectStatus {
    /// Describes `bisect_state`, with the mod names of `snapshot`.
    pub fn from_state(snapshot: &GameSnapshot, bisect_state: &BisectState) -> Self {
        const RESTORED_MESSAGE: &str = "Your mods are back as they were.";
        let trial_count = bisect_state.verdicts.len();
        let candidate_count = bisect_state.candidates.len();
        let mut enabled_mods = Vec::new();
        let mut faulty_mods = Vec::new();
        let mut remaining_trials = 0;
        let kept_suffix = if bisect_state.always_enabled.is_empty() { "" } else { " but those you kept" };
        let (outcome, headline, advice) = match bisect_state.compute_stage() {
            BisectStage::Pending(trial) => {
                let select_mods = |predicate: &dyn Fn(usize) -> bool| -> Vec<ModId> {
                    let indices = (0..candidate_count).filter(|&index| predicate(index));
                    indices.map(|index| bisect_state.candidates[index].clone()).collect()
                };
                enabled_mods = select_mods(&|index| trial.is_enabled(index));
                remaining_trials = trial.remaining_trials as usize;
                let count =
                    format!("{} of {}", enabled_mods.len(), CountNoun::MOD.format_count(candidate_count));
                let description = match trial.purpose {
                    TrialPurpose::NoMods => format!("no mods{kept_suffix}"),
                    TrialPurpose::Bisecting => format!("{count} on"),
                    TrialPurpose::WithoutSuspects => {
                        match &select_mods(&|index| !trial.is_enabled(index))[..] {
                            suspects @ ([_] | [_, _]) => {
                                format!("everything but {}", format_mod_names(snapshot, suspects))
                            }
                            suspects => format!("everything but the {} mods that changed", suspects.len()),
                        }
                    }
                    TrialPurpose::Confirming if enabled_mods.len() > trial.required_indices.len() => {
                        let suspects = select_mods(&|index| trial.required_indices.contains(&index));
                        format!("{} on again", format_mod_names(snapshot, &suspects))
                    }
                    TrialPurpose::Confirming => format!("only {}", format_mod_names(snapshot, &enabled_mods)),
                    TrialPurpose::Verifying => format!("{count} on, to check an earlier answer"),
                };
                let headline = format!(
                    "Try {} of about {}: {description}",
                    trial_count + 1,
                    trial_count + remaining_trials
                );
                (
                    BisectOutcome::InProgress,
                    headline,
                    "Play, then close the game. It was bad if the problem was there, and good if not.".into(),
                )
            }
            BisectStage::Found(faulty_indices) => {
                faulty_mods =
                    faulty_indices.iter().map(|&index| bisect_state.candidates[index].clone()).collect();
                let (verb, recovery_hint) = match faulty_mods.len() {
                    1 => ("is the broken mod", "Turn it off"),
                    _ => ("fail together", "Turn one of them off"),
                };
                let advice = format!(
                    "{RESTORED_MESSAGE} {recovery_hint}; if the problem stays, search again for another cause."
                );
                (BisectOutcome::Found, format!("{} {verb}", format_mod_names(snapshot, &faulty_mods)), advice)
            }
            BisectStage::BadWithoutMods => (
                BisectOutcome::BadWithoutMods,
                format!("The problem is there with no mods{kept_suffix}"),
                format!(
                    "{RESTORED_MESSAGE} Look at what stayed on: kept mods, loose files, and the game's own \
                     files and settings."
                ),
            ),
            BisectStage::GoodWithAllMods => (
                BisectOutcome::GoodWithAllMods,
                "The problem did not appear, even with every mod on".into(),
                format!("{RESTORED_MESSAGE} Find a way to make it happen every time, then search again."),
            ),
            BisectStage::Contradiction { good, bad } => (
                BisectOutcome::Contradiction,
                format!("Tries {} and {} disagree", good.min(bad), good.max(bad)),
                format!(
                    "Try {good} was good, yet it had every mod of try {bad}, which was bad. One answer was a slip, \
                     the problem comes and goes, or a mod needs another that should be kept on. {RESTORED_MESSAGE}"
                ),
            ),
        };
        Self {
            faulty_mod_names: faulty_mods.iter().map(|id| get_mod_name(snapshot, id).into()).collect(),
            outcome,
            headline,
            advice,
            trial_count,
            remaining_trials,
            candidate_count,
            enabled_mods,
            kept_mods: bisect_state.always_enabled.clone(),
            faulty_mods,
        }
    }
}

/// Returns the display name of the mod `id`, or its id if it no longer exists.
fn get_mod_name<'a>(snapshot: &'a GameSnapshot, id: &'a ModId) -> &'a str {
    snapshot.content.find_layer_id(id).map_or(id.as_str(), |layer| &snapshot.content.get_layer(layer).name)
}

/// Joins the names of `mods` as "A", "A and B" or "A, B and C".
fn format_mod_names(snapshot: &GameSnapshot, mods: &[ModId]) -> String {
    match &mods.iter().map(|id| get_mod_name(snapshot, id)).collect::<Vec<_>>()[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        names => names.concat(),
    }
}
