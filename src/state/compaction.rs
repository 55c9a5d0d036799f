//! Rewrites the edits that hold two copies of a long list as the difference between them.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::{Edit, HistoryStep, OrderOverride, Profile};
use crate::resolver::ModId;

/// The length up to which a list is stored whole.
const MAX_WHOLE_LIST_LENGTH: usize = 16;

impl HistoryStep {
    /// Replaces each edit with an equivalent one whose size depends only on what it changes.
    pub(super) fn compact_edits(&mut self) {
        for edit in &mut self.edits {
            if let Some(compact_edit) = to_compact_edit(edit) {
                *edit = compact_edit;
            }
        }
    }
}

fn to_compact_edit(edit: &Edit) -> Option<Edit> {
    match edit {
        Edit::Order { before, after } if before.len() > MAX_WHOLE_LIST_LENGTH => {
            let unmoved_ids = find_unmoved_ids(before, after);
            let list_moved = |overrides: &[OrderOverride]| {
                let indexed =
                    overrides.iter().enumerate().filter(|(_, moved)| !unmoved_ids.contains(&moved.id));
                indexed.map(|(index, moved)| (index, moved.clone())).collect()
            };
            Some(Edit::Reorder { before: list_moved(before), after: list_moved(after) })
        }
        Edit::Profile { name, before: Some(before), after: Some(after) } => {
            let list_length =
                before.enabled_overrides.len() + before.order_overrides.len() + before.pins.len();
            let strip_overrides =
                |profile: &Profile| Profile { enabled_overrides: BTreeMap::new(), ..profile.clone() };
            let subtract_overrides = |profile: &Profile, other: &Profile| {
                let overrides = profile.enabled_overrides.iter();
                let differing =
                    overrides.filter(|&(id, enabled)| other.enabled_overrides.get(id) != Some(enabled));
                differing.map(|(id, &enabled)| (id.clone(), enabled)).collect()
            };
            let is_compactable =
                list_length > MAX_WHOLE_LIST_LENGTH && strip_overrides(before) == strip_overrides(after);
            is_compactable.then(|| Edit::EnabledOverrides {
                name: name.clone(),
                before: subtract_overrides(before, after),
                after: subtract_overrides(after, before),
            })
        }
        _ => None,
    }
}

/// Returns the ids of a longest common subsequence of `before` and `after`.
fn find_unmoved_ids<'a>(before: &'a [OrderOverride], after: &[OrderOverride]) -> HashSet<&'a ModId> {
    let index_by_id: HashMap<&ModId, usize> =
        before.iter().zip(0..).map(|(moved, index)| (&moved.id, index)).collect();
    // For each length, the lowest index in `before` at which an increasing subsequence of that length ends.
    let mut end_indices: Vec<usize> = Vec::new();
    let mut predecessors = vec![None; before.len()];
    for moved in after {
        let Some(&index) = index_by_id.get(&moved.id).filter(|&&index| before[index] == *moved) else {
            continue;
        };
        let length = end_indices.partition_point(|&end_index| end_index < index);
        predecessors[index] = end_indices[..length].last().copied();
        match end_indices.get_mut(length) {
            Some(end_index) => *end_index = index,
            None => end_indices.push(index),
        }
    }
    let indices = std::iter::successors(end_indices.last().copied(), |&index| predecessors[index]);
    indices.map(|index| &before[index].id).collect()
}
