//! Arranges the matching layers into the rows of the mod list.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::catalogue::CardSource;
use crate::analysis::find_inactive_directory;
use crate::model::{GameSnapshot, matches_patterns};
use crate::resolver::{LayerId, LayerOrigin, fold_key};

/// The patterns of the loose files that a game writes while it runs.
const RUNTIME_FILE_PATTERNS: &[&str] = &[
    "*.cfg",
    "*.log",
    "*.txt",
    "*.pid",
    "*.dat",
    "*.so",
    "*.dll",
    "*key",
    "*history",
    "screenshots/*",
    "demos/*",
];

/// A set of rows that is hidden until the user expands it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RowGroup {
    /// The stock layers, and loose files that only the game has written.
    Stock,
    /// The layers of the mod directories that are not being played.
    OtherDirectories,
    /// The mods of the download with this id.
    Download(String),
}

impl RowGroup {
    /// Returns the group that hides the layer `id`, if any.
    pub(super) fn from_layer(snapshot: &GameSnapshot, cards: &CardSource<'_>, id: LayerId) -> Option<Self> {
        let layer = snapshot.content.get_layer(id);
        let is_runtime_output = || {
            layer.origin == LayerOrigin::Loose
                && layer
                    .entries
                    .iter()
                    .all(|entry| matches_patterns(RUNTIME_FILE_PATTERNS, &fold_key(entry.get_key())))
        };
        if layer.fault.is_none() && (layer.origin == LayerOrigin::Stock || is_runtime_output()) {
            Some(Self::Stock)
        } else if find_inactive_directory(&snapshot.content, id).is_some() {
            Some(Self::OtherDirectories)
        } else {
            let (download_id, _) = cards.get_card(id).metadata?.download.as_ref()?;
            Some(Self::Download(download_id.clone()))
        }
    }
}

/// One row of the mod list.
pub(super) enum ModListRow {
    /// The directory of the following mods.
    Heading(Arc<str>),
    /// A mod that the profile lists and the game lacks.
    Missing(crate::model::MissingMod),
    /// A row that expands or collapses `layers`.
    Group { group: RowGroup, layers: Vec<LayerId>, is_expanded: bool },
    /// One layer. A member of an expanded download is indented.
    Mod { id: LayerId, is_indented: bool },
}

impl ModListRow {
    /// Returns the layers that a click on the row selects.
    pub(super) fn get_layer_ids(&self) -> &[LayerId] {
        match self {
            Self::Mod { id, .. } => std::slice::from_ref(id),
            Self::Group { group: RowGroup::Download(_), layers, .. } => layers,
            Self::Heading(_) | Self::Missing(_) | Self::Group { .. } => &[],
        }
    }

    /// Returns the layer by which the keyboard cursor finds the row, or `None` if the cursor skips the row.
    pub(super) fn get_cursor_layer(&self) -> Option<LayerId> {
        if matches!(self, Self::Group { is_expanded: true, .. }) {
            None
        } else {
            self.get_layer_ids().first().copied()
        }
    }
}

/// How layers become rows.
pub(super) struct RowLayout<'a> {
    /// Whether each layer has its own row at its exact position, without cards for downloads.
    pub(super) is_compact: bool,
    /// Whether the layers are in priority order, in which a compact list has directory headings.
    pub(super) is_priority_order: bool,
    /// The expanded groups, or `None` to expand all of them.
    pub(super) expanded_groups: Option<&'a BTreeSet<RowGroup>>,
}

impl RowLayout<'_> {
    /// Builds the rows of `layers`. A download is at the position of its first mod, the stock group at that
    /// of its lowest active layer, and other directories are last.
    pub(super) fn build_rows(
        &self,
        snapshot: &GameSnapshot,
        cards: &CardSource<'_>,
        layers: &[LayerId],
    ) -> Vec<ModListRow> {
        let find_group = |&id: &LayerId| {
            RowGroup::from_layer(snapshot, cards, id)
                .filter(|group| !(self.is_compact && matches!(group, RowGroup::Download(_))))
        };
        let groups: Vec<Option<RowGroup>> = layers.iter().map(find_group).collect();
        let mut members = BTreeMap::<&RowGroup, Vec<LayerId>>::new();
        for (&id, group) in layers.iter().zip(&groups) {
            if let Some(group) = group {
                members.entry(group).or_default().push(id);
            }
        }

        let stock_layers = members.get(&RowGroup::Stock).into_iter().flatten().copied();
        let lowest_stock_layer = stock_layers.rev().find(|&id| {
            snapshot.content.get_layer(id).origin == LayerOrigin::Stock
                && snapshot.content.get_layer_state(id).is_active()
        });

        let mut rows = Vec::with_capacity(layers.len());
        for (&id, group) in layers.iter().zip(&groups) {
            match group {
                None => rows.push(ModListRow::Mod { id, is_indented: false }),
                Some(group @ RowGroup::Download(_)) => match members.remove(group) {
                    Some(layers) if layers.len() > 1 => self.push_group(&mut rows, group, layers),
                    Some(_) => rows.push(ModListRow::Mod { id, is_indented: false }),
                    None => {}
                },
                Some(group) if self.is_priority_order && lowest_stock_layer == Some(id) => {
                    self.push_group(&mut rows, group, members.remove(group).unwrap_or_default());
                }
                Some(_) => {}
            }
        }
        for (group, layers) in members {
            self.push_group(&mut rows, group, layers);
        }
        if self.is_compact && self.is_priority_order { insert_headings(snapshot, rows) } else { rows }
    }

    fn push_group(&self, rows: &mut Vec<ModListRow>, group: &RowGroup, layers: Vec<LayerId>) {
        let is_expanded = self.expanded_groups.is_none_or(|groups| groups.contains(group));
        rows.push(ModListRow::Group { group: group.clone(), layers: layers.clone(), is_expanded });
        if is_expanded {
            let is_indented = matches!(group, RowGroup::Download(_));
            rows.extend(layers.into_iter().map(|id| ModListRow::Mod { id, is_indented }));
        }
    }
}

/// Inserts a heading above each mod whose directory differs from that of the previous row.
fn insert_headings(snapshot: &GameSnapshot, rows: Vec<ModListRow>) -> Vec<ModListRow> {
    let mut result = Vec::with_capacity(rows.len());
    let mut previous_heading = None;
    for row in rows {
        let heading = row.get_cursor_layer().and_then(|id| snapshot.content.get_layer(id).group.as_ref());
        if heading != previous_heading {
            result.extend(heading.cloned().map(ModListRow::Heading));
        }
        previous_heading = heading;
        result.push(row);
    }
    result
}
