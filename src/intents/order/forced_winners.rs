//! Refusals and findings for keys whose requested winner the game cannot be made to load.

use std::collections::{BTreeMap, BTreeSet};

use bstr::BString;

use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::{ForcedWinner, KeyId, KeyStatus, LayerId, LayerOrigin};
use crate::state::HistoryStep;
use crate::{Error, Result};

/// The keys that had a forced winner before a step, each with its requested layer.
pub(crate) struct ForcedWinnerSet(BTreeSet<(KeyId, LayerId)>);

impl ForcedWinnerSet {
    /// Records the current forced winners of `snapshot`.
    pub(crate) fn from_snapshot(snapshot: &GameSnapshot) -> Self {
        Self(
            snapshot
                .content
                .forced_winners()
                .iter()
                .map(|(&key, forced_winner)| (key, forced_winner.requested.layer))
                .collect(),
        )
    }

    /// Checks the forced winners that `step` added to `snapshot`. Fails if `is_new` and the step selects
    /// winners. Any other step that adds one, such as an undo or enabling a moved mod, gets a note instead.
    pub(crate) fn validate_step(
        &self,
        snapshot: &GameSnapshot,
        step: &HistoryStep,
        is_new: bool,
    ) -> Result<Option<String>> {
        let mut added = list_relevant_forced_winners(snapshot);
        added.retain(|(key, forced_winner)| !self.0.contains(&(*key, forced_winner.requested.layer)));
        match format_message(snapshot, &added) {
            Some(message) if is_new && step.selects_winners() => Err(Error::new_refused(message)),
            note => Ok(note),
        }
    }
}

/// Returns one finding for each layer that is requested for a key with a forced winner.
pub(crate) fn check_forced_winners(snapshot: &GameSnapshot) -> Vec<Finding> {
    let mut by_layer: BTreeMap<LayerId, Vec<_>> = BTreeMap::new();
    for (key, forced_winner) in list_relevant_forced_winners(snapshot) {
        by_layer.entry(forced_winner.requested.layer).or_default().push((key, forced_winner));
    }
    let build_finding = |(layer, keys): (LayerId, Vec<(KeyId, ForcedWinner)>)| {
        let finding = Finding::new("overruled", Severity::Warning, format_message(snapshot, &keys)?);
        Some(
            finding
                .with_layer(snapshot.content.get_layer(layer))
                .with_key(snapshot.content.get_key_text(keys[0].0)),
        )
    };
    by_layer.into_iter().filter_map(build_finding).collect()
}

/// Returns the forced winners sorted by key, except those of unpinned non-content keys and those identical to
/// the requested entry.
fn list_relevant_forced_winners(snapshot: &GameSnapshot) -> Vec<(KeyId, ForcedWinner)> {
    let content = &snapshot.content;
    let is_relevant = |&(key, forced_winner): &(KeyId, ForcedWinner)| {
        let requested = content.get_entry(forced_winner.requested);
        (content.get_key_status(key) != KeyStatus::NonContent || content.get_pinned_layer(key).is_some())
            && forced_winner.winner.is_none_or(|winner| !content.get_entry(winner).is_identical_to(requested))
    };
    let mut keys: Vec<_> = content
        .forced_winners()
        .iter()
        .map(|(&key, &forced_winner)| (key, forced_winner))
        .filter(is_relevant)
        .collect();
    keys.sort_by_cached_key(|&(key, _)| BString::from(content.get_key_text(key)));
    keys
}

fn format_message(snapshot: &GameSnapshot, keys: &[(KeyId, ForcedWinner)]) -> Option<String> {
    let (&(key, ForcedWinner { requested, winner, reason }), other_keys) = keys.split_first()?;
    let count_suffix = match other_keys.len() {
        0 => String::new(),
        count => format!(" (and {count} more)"),
    };
    let explanation = match winner.map(|winner| snapshot.get_entry_layer(winner)) {
        None => format!("{reason}. Put it in the game's folder as a loose file"),
        Some(winner) => {
            let recovery_hint = match winner.origin {
                LayerOrigin::Loose => format!(". Take that file out of {}", winner.path.display()),
                LayerOrigin::Mod => format!(". Turn {} off instead", winner.name),
                LayerOrigin::Stock | LayerOrigin::Replacements => String::new(),
            };
            format!("the copy in {} wins, because {reason}{recovery_hint}", winner.id)
        }
    };
    let key_text = snapshot.content.get_key_text(key);
    let layer_name = &snapshot.get_entry_layer(requested).name;
    Some(format!(
        "The game cannot be made to load {key_text}{count_suffix} from {layer_name}: {explanation}."
    ))
}
