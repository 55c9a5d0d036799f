//! The differences between what two runs load.

use std::collections::{BTreeMap, BTreeSet};

use super::record::RunState;
use crate::model::REPLACEMENT_LAYER_NAME;
use crate::resolver::ModId;
use crate::state::OrderPosition;

/// One difference between two runs.
pub(super) struct RunChange {
    /// A short sentence without a full stop.
    pub(super) description: String,
    /// The mod whose files the later run loads because of it.
    pub(super) mod_id: Option<ModId>,
}

/// Iterates over the keys whose values differ, each with its old and its new value.
fn diff_maps<'a, K: Ord, V: PartialEq>(
    old: &'a BTreeMap<K, V>,
    new: &'a BTreeMap<K, V>,
) -> impl Iterator<Item = (&'a K, Option<&'a V>, Option<&'a V>)> {
    let keys: BTreeSet<&K> = old.keys().chain(new.keys()).collect();
    keys.into_iter().map(|key| (key, old.get(key), new.get(key))).filter(|(_, old, new)| old != new)
}

fn collect_positions(state: &RunState) -> BTreeMap<&ModId, (&OrderPosition, Option<&ModId>)> {
    let overrides = &state.profile.order_overrides;
    // Mods with one position are ordered by their index, so each is paired with the one below it.
    let positions = overrides.iter().enumerate().map(|(index, moved)| {
        let lower = overrides[..index].iter().rfind(|other| other.position == moved.position);
        (&moved.id, (&moved.position, lower.map(|other| &other.id)))
    });
    positions.collect()
}

/// Lists how `new` differs from `old`.
pub(super) fn list_changes(old: &RunState, new: &RunState) -> Vec<RunChange> {
    let mut changes = Vec::new();
    let mut add_change = |description, mod_id: Option<&ModId>| {
        changes.push(RunChange { description, mod_id: mod_id.cloned() });
    };
    for (key, _, value) in diff_maps(&old.settings, &new.settings) {
        let value = value.filter(|value| !value.is_empty()).map_or("none", String::as_str);
        add_change(format!("The setting {key} is now {value}"), None);
    }
    if old.profile.play.arguments != new.profile.play.arguments {
        add_change("The launch arguments changed".into(), None);
    }
    for (id, old_digest, new_digest) in diff_maps(&old.mods, &new.mods) {
        let name = id.get_file_name();
        match (old_digest, new_digest) {
            (None, _) => add_change(format!("{name} was added or turned on"), Some(id)),
            (_, None) => add_change(format!("{name} was removed or turned off"), None),
            _ => add_change(format!("{name} was updated"), Some(id)),
        }
    }
    for (&id, ..) in diff_maps(&collect_positions(old), &collect_positions(new)) {
        if old.mods.contains_key(id) && new.mods.contains_key(id) {
            add_change(format!("{} was moved", id.get_file_name()), Some(id));
        }
    }
    for (key, _, id) in diff_maps(&old.profile.pins, &new.profile.pins) {
        match id {
            Some(id) => add_change(format!("{key} was pinned to {}", id.get_file_name()), Some(id)),
            None => add_change(format!("{key} was unpinned"), None),
        }
    }
    let replacement_layer_id = ModId::new(REPLACEMENT_LAYER_NAME);
    for (key, _, replacement) in diff_maps(&old.profile.replacements, &new.profile.replacements) {
        match replacement {
            Some(file) => {
                add_change(format!("{key} was replaced with {}", file.source), Some(&replacement_layer_id))
            }
            None => add_change(format!("{key} was reverted"), None),
        }
    }
    changes
}
