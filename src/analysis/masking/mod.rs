//! Masking between whole layers: which mods mask which, and which mods are redundant.

mod forecast;
mod redundant;
mod sankey;

use std::cmp::Reverse;

use foldhash::HashMap;

pub use forecast::{TogglePreview, WinnerChange};
pub(crate) use redundant::{RedundancyKind, RedundantMod};
pub use sankey::{SankeyLayout, SankeyLink, SankeyNode};

use crate::resolver::{ContentSet, LayerId};

/// The number of keys at which one layer masks different content of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaskingPair {
    /// The layer that wins the keys.
    pub(crate) winner: LayerId,
    /// The layer that loses them.
    pub(crate) masked: LayerId,
    /// The number of keys.
    pub key_count: u32,
}

impl MaskingPair {
    /// Returns every pair in `content`, the largest `key_count` first.
    pub fn find_all(content: &ContentSet) -> Vec<Self> {
        let mut counts: HashMap<(LayerId, LayerId), u32> = HashMap::default();
        let mut masked_layers = Vec::new();
        for (key, winner) in content.iter_winners() {
            masked_layers.extend(content.iter_masked_entries(key).map(|entry| entry.layer));
            // One layer can have several entries for a key.
            masked_layers.sort_unstable();
            masked_layers.dedup();
            for masked in masked_layers.drain(..) {
                *counts.entry((winner.layer, masked)).or_default() += 1;
            }
        }
        let mut pairs: Vec<Self> = counts
            .into_iter()
            .map(|((winner, masked), key_count)| Self { winner, masked, key_count })
            .collect();
        pairs.sort_unstable_by_key(|pair| {
            (Reverse(pair.key_count), content.get_rank(pair.winner), content.get_rank(pair.masked))
        });
        pairs
    }

    /// Returns whether `layer` is the winner or the masked layer.
    pub(crate) fn contains_layer(&self, layer: LayerId) -> bool {
        self.winner == layer || self.masked == layer
    }
}

/// Sums `amounts` by layer. The totals are sorted in descending order, and then by layer rank.
fn sum_by_layer(content: &ContentSet, amounts: impl Iterator<Item = (LayerId, u32)>) -> Vec<(LayerId, u32)> {
    let mut totals: HashMap<LayerId, u32> = HashMap::default();
    for (layer, amount) in amounts {
        *totals.entry(layer).or_default() += amount;
    }
    let mut totals: Vec<_> = totals.into_iter().collect();
    totals.sort_unstable_by_key(|&(layer, total)| (Reverse(total), content.get_rank(layer)));
    totals
}
