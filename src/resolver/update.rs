//! Compares a new list of layers and pins with the current one, and invalidates the affected keys.

use std::sync::Arc;

use foldhash::{HashMap, HashSet, HashSetExt};

use super::content_set::{LayerSlot, UNRANKED};
use super::{
    ContentSet, ForcedWinner, KeyId, LayerId, LayerInput, LayerOrigin, LayerStatistics, ModId,
    find_longest_increasing_subsequence,
};

impl ContentSet {
    /// Replaces the layers with `layers`, highest first, and the pins with `pins`. A pin has no effect while
    /// its mod cannot supply the key. Returns the keys that were resolved again, which include every key
    /// whose candidate list changed.
    pub fn update_layers<'a>(
        &mut self,
        layers: &[LayerInput<'_>],
        pins: impl IntoIterator<Item = (&'a [u8], &'a ModId)>,
    ) -> Vec<KeyId> {
        for key in std::mem::take(&mut self.forced_winners).into_keys() {
            self.invalidate_key(key);
        }
        // Contrived file names can give two layers one id. Only the higher layer is used.
        let mut seen_ids = HashSet::with_capacity(layers.len());
        let slots = layers.iter().map(|input| (self.get_or_insert_slot(input), input));
        let (order, layers): (Vec<LayerId>, Vec<_>) = slots.filter(|&(id, _)| seen_ids.insert(id)).unzip();
        self.remove_missing_layers(&order);
        let is_moved = self.find_moved_layers(&order);

        let mut unindexed_layers = Vec::new();
        for (rank, (&id, input)) in order.iter().zip(layers).enumerate() {
            let is_stock = input.layer.origin == LayerOrigin::Stock;
            let slot = &self.slots[id.to_index()];
            if !Arc::ptr_eq(&slot.layer.entries, &input.layer.entries) {
                self.unindex_layer(id);
            } else if slot.state != input.state || slot.is_stock != is_stock || is_moved[rank] {
                self.invalidate_layer(id);
            }
            let slot = &mut self.slots[id.to_index()];
            if !Arc::ptr_eq(&slot.layer, input.layer) {
                slot.layer = input.layer.clone();
            }
            slot.is_stock = is_stock;
            slot.state = input.state;
            slot.rank = rank as u32;
            if slot.keys.len() != slot.layer.entries.len() {
                unindexed_layers.push(id);
            }
        }
        self.order = order;
        self.index_layers(&unindexed_layers);
        self.update_pins(pins);
        self.resolve_dirty_keys()
    }

    /// Replaces the group pins with `pins`, and returns the keys that were resolved again.
    pub(crate) fn update_group_pins(&mut self, pins: HashMap<KeyId, LayerId>) -> Vec<KeyId> {
        for key in list_changed_keys(&std::mem::replace(&mut self.group_pins, pins), &self.group_pins) {
            self.invalidate_key(key);
        }
        self.resolve_dirty_keys()
    }

    /// Reserves the ids that `other` has given to its layers, so that both sets use the same ones.
    pub(crate) fn adopt_layer_ids(&mut self, other: &Self) {
        for LayerSlot { layer, state, .. } in &other.slots[self.slots.len()..] {
            self.get_or_insert_slot(&LayerInput { layer, state: *state });
        }
    }

    /// Overrides the winners of `keys` until the next [`Self::update_layers`].
    pub(crate) fn force_winners(&mut self, keys: Vec<(KeyId, ForcedWinner)>) {
        for &(key, _) in &keys {
            self.invalidate_key(key);
        }
        self.forced_winners.extend(keys);
        self.resolve_dirty_keys();
    }

    fn get_or_insert_slot(&mut self, &LayerInput { layer, state }: &LayerInput<'_>) -> LayerId {
        if let Some(&id) = self.layer_ids.get(&layer.id) {
            return id;
        }
        let id = LayerId(self.slots.len() as u32);
        self.layer_ids.insert(layer.id.clone(), id);
        self.slots.push(LayerSlot {
            layer: layer.clone(),
            is_stock: false,
            state,
            rank: UNRANKED,
            keys: Vec::new(),
            first_key: 0,
            statistics: LayerStatistics::default(),
        });
        id
    }

    fn remove_missing_layers(&mut self, order: &[LayerId]) {
        let mut is_retained = vec![false; self.slots.len()];
        for id in order {
            is_retained[id.to_index()] = true;
        }
        for id in std::mem::take(&mut self.order).into_iter().filter(|id| !is_retained[id.to_index()]) {
            self.unindex_layer(id);
            self.slots[id.to_index()].rank = UNRANKED;
        }
    }

    /// Returns, for each layer of `order`, whether it counts as moved. The layers of the longest subsequence
    /// that kept its relative order do not.
    fn find_moved_layers(&self, order: &[LayerId]) -> Vec<bool> {
        let get_old_rank = |position: usize| self.slots[order[position].to_index()].rank;
        let existing_positions: Vec<usize> =
            (0..order.len()).filter(|&position| get_old_rank(position) != UNRANKED).collect();
        let mut is_moved = vec![true; order.len()];
        for index in find_longest_increasing_subsequence(
            existing_positions.iter().map(|&position| get_old_rank(position) as usize),
        ) {
            is_moved[existing_positions[index]] = false;
        }
        is_moved
    }

    fn invalidate_layer(&mut self, id: LayerId) {
        for index in 0..self.slots[id.to_index()].keys.len() {
            self.invalidate_key(self.slots[id.to_index()].keys[index]);
        }
    }

    fn update_pins<'a>(&mut self, pins: impl IntoIterator<Item = (&'a [u8], &'a ModId)>) {
        let pins: HashMap<KeyId, LayerId> = pins
            .into_iter()
            .filter_map(|(key, id)| Some((self.find_key(key)?, self.find_layer_id(id)?)))
            .collect();
        for key in list_changed_keys(&std::mem::replace(&mut self.pins, pins), &self.pins) {
            self.invalidate_key(key);
        }
    }
}

fn list_changed_keys(old_pins: &HashMap<KeyId, LayerId>, new_pins: &HashMap<KeyId, LayerId>) -> Vec<KeyId> {
    let keys = old_pins.keys().chain(new_pins.keys());
    keys.filter(|key| old_pins.get(key) != new_pins.get(key)).copied().collect()
}
