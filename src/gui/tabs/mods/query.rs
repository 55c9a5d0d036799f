//! Filtering and sorting of the mod list.

use std::cmp::Reverse;

use super::catalogue::CardSource;
use crate::model::GameSnapshot;
use crate::resolver::{LayerId, LayerOrigin};

/// The search text, filter and sort order of the mod list.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ModQuery {
    pub(crate) text: String,
    pub(crate) filter: ModFilter,
    /// The kind of content that a mod must have.
    pub(crate) category: Option<String>,
    /// The tag that a mod must have.
    pub(crate) tag: Option<String>,
    pub(crate) sort: ModSortOrder,
}

/// The condition that a layer must meet to be listed.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum ModFilter {
    #[default]
    All,
    Favourite,
    Enabled,
    Disabled,
    OverridesStock,
    InConflict,
    Faulty,
}

impl ModFilter {
    pub(crate) const ALL: [Self; 7] = [
        Self::All,
        Self::Favourite,
        Self::Enabled,
        Self::Disabled,
        Self::OverridesStock,
        Self::InConflict,
        Self::Faulty,
    ];

    pub(crate) fn get_label(self) -> &'static str {
        match self {
            Self::All => "All mods",
            Self::Favourite => "Favourites",
            Self::Enabled => "On",
            Self::Disabled => "Off",
            Self::OverridesStock => "Overrides stock",
            Self::InConflict => "In conflict",
            Self::Faulty => "Faulty",
        }
    }

    fn matches_layer(self, snapshot: &GameSnapshot, cards: &CardSource<'_>, id: LayerId) -> bool {
        let layer = snapshot.content.get_layer(id);
        let statistics = snapshot.get_assets().content.get_statistics(id);
        match self {
            Self::All => true,
            Self::Favourite => cards.get_card(id).is_favourite(),
            Self::Enabled => layer.origin == LayerOrigin::Mod && snapshot.content.get_layer_state(id).enabled,
            Self::Disabled => !snapshot.content.get_layer_state(id).enabled,
            Self::OverridesStock => layer.origin != LayerOrigin::Stock && statistics.stock_masking_count > 0,
            Self::InConflict => statistics.masking_count + statistics.masked_count > 0,
            Self::Faulty => layer.fault.is_some(),
        }
    }
}

/// The sort key of the mod list.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum ModSortOrder {
    #[default]
    Priority,
    Name,
    WinCount,
    MaskedCount,
    Size,
}

impl ModSortOrder {
    pub(crate) const ALL: [Self; 5] =
        [Self::Priority, Self::Name, Self::WinCount, Self::MaskedCount, Self::Size];

    pub(crate) fn get_label(self) -> &'static str {
        match self {
            Self::Priority => "Sort by priority",
            Self::Name => "Sort by name",
            Self::WinCount => "Sort by most used",
            Self::MaskedCount => "Sort by most masked",
            Self::Size => "Sort by size",
        }
    }
}

impl ModQuery {
    /// Lists the matching layers in the sort order.
    pub(super) fn list_layers(&self, snapshot: &GameSnapshot, cards: &CardSource<'_>) -> Vec<LayerId> {
        let content = &snapshot.get_assets().content;
        let text = self.text.trim().to_lowercase();
        let mut layers = content.order().to_vec();
        layers.retain(|&id| {
            self.filter.matches_layer(snapshot, cards, id)
                && self
                    .category
                    .iter()
                    .all(|category| cards.get_card(id).iter_categories().any(|other| other == category))
                && self.tag.iter().all(|tag| cards.get_card(id).iter_tags().any(|other| other == tag))
                && (text.is_empty() || cards.get_card(id).matches_text(&text))
        });
        match self.sort {
            ModSortOrder::Priority => {}
            ModSortOrder::Name => {
                layers.sort_by_cached_key(|&id| cards.get_card(id).get_title().to_lowercase())
            }
            ModSortOrder::WinCount => layers.sort_by_key(|&id| Reverse(content.get_statistics(id).win_count)),
            ModSortOrder::MaskedCount => {
                layers.sort_by_key(|&id| Reverse(content.get_statistics(id).masked_count))
            }
            ModSortOrder::Size => layers.sort_by_cached_key(|&id| Reverse(content.get_layer(id).size_bytes)),
        }
        layers
    }
}
