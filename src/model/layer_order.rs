//! Applies a profile's moves to the engine's own layer order.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::resolver::{Layer, ModId};
use crate::state::{OrderOverride, OrderPosition, Profile};

/// Returns `layers` with the order overrides of `profile` applied, highest first.
pub(super) fn apply_order_overrides<'a>(layers: &'a [Arc<Layer>], profile: &Profile) -> Vec<&'a Arc<Layer>> {
    if profile.order_overrides.is_empty() {
        return layers.iter().collect();
    }
    let index_by_id: HashMap<&ModId, usize> =
        layers.iter().enumerate().map(|(index, layer)| (&layer.id, index)).collect();
    let moved_ids: HashSet<&ModId> = profile.order_overrides.iter().map(|moved| &moved.id).collect();
    // A layer sorts by its own rank or its anchor's, then by how recently it was moved to that anchor.
    let mut sort_keys: Vec<(usize, usize)> = (0..layers.len()).map(|index| (index + 1, usize::MAX)).collect();
    for (age, order_override) in profile.order_overrides.iter().rev().enumerate() {
        let rank = match &order_override.position {
            OrderPosition::Top => Some(0),
            OrderPosition::Above(anchors) => anchors
                .iter()
                .filter(|id| !moved_ids.contains(id))
                .find_map(|id| index_by_id.get(id))
                .map(|index| index + 1),
            OrderPosition::Bottom => Some(usize::MAX),
        };
        if let Some(&index) = index_by_id.get(&order_override.id)
            && let Some(rank) = rank
        {
            sort_keys[index] = (rank, age);
        }
    }
    let mut order: Vec<usize> = (0..layers.len()).collect();
    order.sort_by_key(|&index| sort_keys[index]);
    order.into_iter().map(|index| &layers[index]).collect()
}

/// Makes `profile` order the enabled mods of a game's own list as that list does.
pub(super) fn adopt_list_order(layers: &[Arc<Layer>], profile: &mut Profile) {
    let get_index = |layer: &Layer| layer.list_entry?.index;
    if layers.iter().all(|layer| get_index(layer).is_none()) {
        return;
    }
    let mut listed_layers = apply_order_overrides(layers, profile);
    listed_layers.retain(|layer| get_index(layer).is_some());
    listed_layers.reverse();
    if listed_layers.is_sorted_by_key(|layer| get_index(layer)) {
        return;
    }
    listed_layers.sort_by_key(|layer| get_index(layer));
    profile.order_overrides.retain(|moved| listed_layers.iter().all(|layer| layer.id != moved.id));
    let create_override =
        |layer: &&Arc<Layer>| OrderOverride { id: layer.id.clone(), position: OrderPosition::Top };
    profile.order_overrides.splice(..0, listed_layers.iter().map(create_override));
}
