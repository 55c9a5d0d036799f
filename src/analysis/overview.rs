//! The mod counts and statuses that both front ends show.

use std::fmt;

use indicatif::HumanCount;
use serde::Serialize;

use crate::model::GameSnapshot;
use crate::resolver::{Availability, ContentSet, LayerId, LayerOrigin, LayerStatistics, ResolutionReason};
use crate::text::CountNoun;

/// The number of mods of a game. Stock, loose and replacement layers are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct ModCounts {
    /// All mods.
    #[serde(rename = "mods")]
    pub mod_count: usize,
    /// The enabled mods, without those of mod directories that are not being played.
    #[serde(rename = "enabled")]
    pub(crate) enabled_count: usize,
    /// The mods that have a fault.
    #[serde(rename = "faulty")]
    pub(crate) faulty_count: usize,
}

impl ModCounts {
    /// Counts the mods of `snapshot`.
    pub fn from_snapshot(snapshot: &GameSnapshot) -> Self {
        let mut mod_counts = Self::default();
        for (id, layer) in
            snapshot.content.iter_layers().filter(|(_, layer)| layer.origin == LayerOrigin::Mod)
        {
            mod_counts.mod_count += 1;
            mod_counts.enabled_count += usize::from(
                snapshot.content.get_layer_state(id).enabled
                    && super::find_inactive_directory(&snapshot.content, id).is_none(),
            );
            mod_counts.faulty_count += usize::from(layer.fault.is_some());
        }
        mod_counts
    }
}

impl fmt::Display for ModCounts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.mod_count {
            0 => formatter.write_str("No mods yet"),
            mod_count => write!(
                formatter,
                "{} of {} on",
                HumanCount(self.enabled_count as u64),
                CountNoun::MOD.format_count(mod_count)
            ),
        }
    }
}

/// The one-line status of a layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ModStatus<'a> {
    /// The layer has this fault.
    Faulty(&'a str),
    /// The game does not use the layer, for this reason.
    Unused(ResolutionReason),
    /// The layer is disabled.
    Disabled {
        /// The number of keys that it would win if it were enabled.
        potential_win_count: usize,
    },
    /// The layer is enabled, and has no usable entries.
    Empty,
    /// The layer wins no content key, and loses at least one to different content.
    FullyMasked,
    /// Other layers supply identical content for every key.
    Duplicate,
    /// The layer wins at least one content key.
    Active(LayerStatistics),
}

impl<'a> ModStatus<'a> {
    /// Computes the status of the layer `id`.
    pub(crate) fn from_layer(snapshot: &'a GameSnapshot, id: LayerId) -> Self {
        let content = &snapshot.get_assets().content;
        let layer_state = content.get_layer_state(id);
        let statistics = content.get_statistics(id);
        match (&content.get_layer(id).fault, layer_state.availability) {
            (Some(fault), _) => Self::Faulty(fault),
            (None, Availability::Unused(reason)) => Self::Unused(reason),
            _ if !layer_state.enabled => {
                Self::Disabled { potential_win_count: content.predict_won_keys(id).count() }
            }
            _ if statistics.win_count > 0 && !has_only_non_content_wins(content, id) => {
                Self::Active(statistics)
            }
            _ if statistics.masked_count > 0 => Self::FullyMasked,
            _ if statistics.redundant_count > 0 => Self::Duplicate,
            (None, Availability::Restricted(only)) => Self::Unused(only.reason),
            (None, Availability::Usable) => Self::Empty,
        }
    }
}

/// Returns whether every key that the layer `id` wins is non-content, such as a readme.
fn has_only_non_content_wins(content: &ContentSet, id: LayerId) -> bool {
    let is_won = |&&key: &&_| content.get_winner(key).is_some_and(|winner| winner.layer == id);
    content
        .get_layer_keys(id)
        .iter()
        .filter(is_won)
        .all(|&key| (content.rules().is_non_content)(content.get_key_text(key)))
}

impl fmt::Display for ModStatus<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Faulty(fault) => formatter.write_str(fault),
            Self::Unused(reason) => write!(formatter, "unused: {reason}"),
            Self::Disabled { potential_win_count } => {
                write!(formatter, "would win {}", HumanCount(potential_win_count as u64))
            }
            Self::Empty => formatter.write_str("nothing to load"),
            Self::FullyMasked => formatter.write_str("fully masked"),
            Self::Duplicate => formatter.write_str("only identical copies"),
            Self::Active(LayerStatistics { win_count, masked_count: 0, .. }) => {
                write!(formatter, "{} won", HumanCount(win_count.into()))
            }
            Self::Active(LayerStatistics { win_count, masked_count, .. }) => {
                write!(
                    formatter,
                    "{} won, {} masked",
                    HumanCount(win_count.into()),
                    HumanCount(masked_count.into())
                )
            }
        }
    }
}
