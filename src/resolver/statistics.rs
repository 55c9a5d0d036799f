//! The counts that a content set maintains incrementally.

use serde::Serialize;

use super::KeyStatus;

/// The number of one layer's entries with each result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct LayerStatistics {
    /// Entries that win.
    #[serde(rename = "wins")]
    pub(crate) win_count: u32,
    /// Winners that mask different content.
    #[serde(rename = "masks")]
    pub(crate) masking_count: u32,
    /// Winners that mask different stock content.
    #[serde(rename = "masks_stock")]
    pub(crate) stock_masking_count: u32,
    /// Entries that lose to different content.
    #[serde(rename = "masked")]
    pub(crate) masked_count: u32,
    /// Entries that lose to identical content, lose a non-content key, or are stock and lose to stock.
    #[serde(rename = "redundant")]
    pub(crate) redundant_count: u32,
}

/// The number of keys with each status, in a content set or in one of its directories.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct KeyCounts {
    /// Keys that have a winner.
    #[serde(rename = "keys")]
    pub key_count: u32,
    /// Keys whose winner masks different content.
    #[serde(rename = "conflicts")]
    pub conflict_count: u32,
    /// Keys with several candidates, all identical.
    #[serde(rename = "identical")]
    pub identical_count: u32,
}

impl KeyCounts {
    /// Adds `delta` keys that have a winner and this `status`. A negative `delta` subtracts them.
    pub(super) fn add_keys(&mut self, status: KeyStatus, delta: i32) {
        self.key_count = self.key_count.wrapping_add_signed(delta);
        match status {
            KeyStatus::Conflict => self.conflict_count = self.conflict_count.wrapping_add_signed(delta),
            KeyStatus::Identical => self.identical_count = self.identical_count.wrapping_add_signed(delta),
            KeyStatus::Absent | KeyStatus::Unique | KeyStatus::NonContent | KeyStatus::StockOverride => {}
        }
    }
}

/// What one candidate contributes to its layer's statistics. It is stored so that invalidating the key
/// subtracts exactly that contribution.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StatisticsDelta {
    None,
    Wins,
    /// Wins over different content.
    Masks,
    /// Wins over different stock content.
    MasksStock,
    Masked,
    Redundant,
}

impl StatisticsDelta {
    /// Returns the contribution of the winner of a key with this `status`.
    pub(super) fn from_winner(status: KeyStatus, masks_stock: bool) -> Self {
        match status {
            KeyStatus::Conflict if masks_stock => Self::MasksStock,
            KeyStatus::Conflict => Self::Masks,
            _ => Self::Wins,
        }
    }

    /// Adds this contribution to `statistics`, `multiplier` times.
    pub(super) fn update_statistics(self, statistics: &mut LayerStatistics, multiplier: i32) {
        let add_if = |count: &mut u32, condition: bool| {
            *count = count.wrapping_add_signed(multiplier * i32::from(condition));
        };
        add_if(&mut statistics.win_count, matches!(self, Self::Wins | Self::Masks | Self::MasksStock));
        add_if(&mut statistics.masking_count, matches!(self, Self::Masks | Self::MasksStock));
        add_if(&mut statistics.stock_masking_count, self == Self::MasksStock);
        add_if(&mut statistics.masked_count, self == Self::Masked);
        add_if(&mut statistics.redundant_count, self == Self::Redundant);
    }
}
