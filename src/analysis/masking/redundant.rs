//! Finds the mods that do not affect what the game loads.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use rayon::prelude::*;
use serde::Serialize;

use super::sum_by_layer;
use crate::analysis::ModStatus;
use crate::model::GameSnapshot;
use crate::resolver::{ContentSet, LayerId, LayerOrigin};

/// Why a mod is redundant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum RedundancyKind {
    /// The mod is enabled, and other layers win every key.
    FullyMasked,
    /// The mod is enabled, and other layers supply identical content for every key.
    Contained,
    /// The mod, enabled or not, has exactly the entries of another layer.
    Duplicate,
}

/// A mod that does not affect what the game loads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RedundantMod {
    /// The mod's layer.
    pub(crate) layer: LayerId,
    /// Why it is redundant.
    pub(crate) kind: RedundancyKind,
    /// The layers that make it redundant, the one with the most keys first.
    pub(crate) superseded_by: Vec<LayerId>,
}

impl RedundantMod {
    /// Returns the redundant mods, highest first. One layer of each set of duplicates is not listed.
    pub(crate) fn find_all(snapshot: &GameSnapshot) -> Vec<Self> {
        let content = &snapshot.get_assets().content;
        let fingerprints: Vec<_> =
            content.order().par_iter().map(|&id| (id, compute_fingerprint(&snapshot.content, id))).collect();
        let mut originals: HashMap<u64, LayerId> = HashMap::default();
        for &(layer, fingerprint) in &fingerprints {
            let get_priority = |id| {
                (content.get_layer(id).origin == LayerOrigin::Stock, content.get_layer_state(id).is_active())
            };
            let Some(fingerprint) = fingerprint else { continue };
            let original = originals.entry(fingerprint).or_insert(layer);
            if get_priority(layer) > get_priority(*original) {
                *original = layer;
            }
        }

        let classify_layer = |&(layer, fingerprint): &(LayerId, Option<u64>)| {
            if let Some(original) =
                fingerprint.map(|fingerprint| originals[&fingerprint]).filter(|&other| other != layer)
            {
                return Some(Self { layer, kind: RedundancyKind::Duplicate, superseded_by: vec![original] });
            }
            if !content.get_layer_state(layer).enabled {
                return None;
            }
            let kind = match ModStatus::from_layer(snapshot, layer) {
                ModStatus::FullyMasked => RedundancyKind::FullyMasked,
                ModStatus::Duplicate => RedundancyKind::Contained,
                _ => return None,
            };
            let keys = content
                .get_layer_keys(layer)
                .iter()
                .filter(|&&key| !(content.rules().is_non_content)(content.get_key_text(key)));
            let winners = keys.filter_map(|&key| content.get_winner(key)).map(|winner| (winner.layer, 1));
            let superseded_by: Vec<_> =
                sum_by_layer(content, winners).into_iter().map(|(layer, _)| layer).collect();
            (!superseded_by.is_empty()).then_some(Self { layer, kind, superseded_by })
        };
        fingerprints
            .iter()
            .filter(|&&(layer, _)| content.get_layer(layer).origin == LayerOrigin::Mod)
            .filter_map(classify_layer)
            .collect()
    }

    /// Formats why the mod is redundant, as in "fully masked by hd.pk3 and 2 more".
    pub(crate) fn format_reason(&self, content: &ContentSet) -> String {
        let own_name = &content.get_layer(self.layer).name;
        let get_display_name = |layer: &LayerId| {
            let other = content.get_layer(*layer);
            if other.name == *own_name { other.id.as_str() } else { other.name.as_str() }
        };
        let others = match &self.superseded_by[..] {
            [first, rest @ ..] if rest.len() > 1 => {
                format!("{} and {} more", get_display_name(first), rest.len())
            }
            layers => layers.iter().map(get_display_name).collect::<Vec<_>>().join(" and "),
        };
        match self.kind {
            RedundancyKind::FullyMasked => format!("fully masked by {others}"),
            RedundancyKind::Contained => format!("has only identical copies of what is in {others}"),
            RedundancyKind::Duplicate => format!("duplicate of {others}"),
        }
    }
}

/// Hashes the keys, sizes and CRCs of `layer`, independently of their order. Returns `None` if the layer is
/// empty or an entry has no CRC. No other candidate has such an entry's size, so the layer has no duplicate.
fn compute_fingerprint(content: &ContentSet, layer: LayerId) -> Option<u64> {
    let keys = content.get_layer_keys(layer);
    if keys.is_empty() {
        return None;
    }
    keys.iter().zip(content.get_layer(layer).entries.iter()).try_fold(0, |sum: u64, (key, entry)| {
        Some(sum.wrapping_add(FixedState::default().hash_one((key, entry.get_size(), entry.get_crc()?))))
    })
}
