//! The ordered layers, with the candidates and the winner of each key.

use std::sync::Arc;

use bstr::BStr;
use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::index::{KeyOwner, KeyState};
use super::key_table::KeyTable;
use super::resolve::{CachedCandidate, KeyStatus};
use super::{
    Availability, Entry, KeyCounts, KeyId, KeyRules, KeyTree, Layer, LayerStatistics, ModId,
    ResolutionReason, StackOverride, key,
};

/// The id of a layer in one content set. It is stable across rescans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LayerId(pub(super) u32);

impl LayerId {
    /// Returns the id as an index into a per-layer table.
    pub(crate) fn to_index(self) -> usize {
        self.0 as usize
    }
}

/// A reference to one entry of one layer. It is valid until the layer's files change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryRef {
    /// The layer that contains the entry.
    pub layer: LayerId,
    /// The index of the entry in the layer.
    pub index: u32,
}

/// The properties of a layer that depend on the profile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayerState {
    /// Whether the layer is enabled.
    pub enabled: bool,
    /// Whether the game would use the layer when it is enabled.
    pub availability: Availability,
}

impl LayerState {
    /// Returns whether any entry of the layer can win.
    pub fn is_active(self) -> bool {
        self.enabled && !matches!(self.availability, Availability::Unused(_))
    }
}

/// One layer as passed to [`ContentSet::update_layers`].
pub struct LayerInput<'a> {
    /// The layer.
    pub layer: &'a Arc<Layer>,
    /// Its state under the active profile.
    pub state: LayerState,
}

/// The result for a key whose requested winner the game cannot be made to load.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ForcedWinner {
    /// The entry that the order or a pin selects.
    pub requested: EntryRef,
    /// The entry that the game loads instead, if any.
    pub(crate) winner: Option<EntryRef>,
    /// Why the game does not load `requested`.
    pub(crate) reason: ResolutionReason,
}

/// The rank of a layer that is not in the current order.
pub(super) const UNRANKED: u32 = u32::MAX;

/// A layer with its per-set state. The slot of a removed layer is kept, so that its id stays stable.
#[derive(Clone)]
pub(super) struct LayerSlot {
    pub(crate) layer: Arc<Layer>,
    pub(crate) is_stock: bool,
    pub(crate) state: LayerState,
    /// The position in the order, where zero is the highest, or [`UNRANKED`].
    pub(crate) rank: u32,
    /// The key of each entry.
    pub(crate) keys: Vec<KeyId>,
    /// The provisional key id of the first entry. Those of the other entries follow consecutively.
    pub(crate) first_key: u32,
    pub(crate) statistics: LayerStatistics,
}

/// The candidates and the winner of every key of an ordered list of layers.
///
/// [`Self::update_layers`] takes the whole list, but resolves only the keys of the layers that changed, so
/// adding, removing, toggling or moving a mod costs time proportional to that mod. The [`KeyCounts`] and
/// [`LayerStatistics`] are updated in the same pass.
#[derive(Clone)]
pub struct ContentSet {
    pub(super) rules: KeyRules,
    pub(super) slots: Vec<LayerSlot>,
    pub(super) keys: Vec<KeyState>,
    pub(super) candidate_lists: Vec<Vec<CachedCandidate>>,
    pub(super) pins: HashMap<KeyId, LayerId>,
    /// The keys that group pins cover. Unlike `pins`, these apply while their layer is disabled.
    pub(super) group_pins: HashMap<KeyId, LayerId>,
    pub(super) forced_winners: HashMap<KeyId, ForcedWinner>,
    pub(super) stack_overrides: HashMap<KeyId, StackOverride>,
    pub(super) counts: KeyCounts,
    pub(super) tree: Option<KeyTree>,
    /// The keys that are waiting to be resolved.
    pub(super) dirty_keys: Vec<KeyId>,
    pub(super) order: Vec<LayerId>,
    pub(super) layer_ids: HashMap<ModId, LayerId>,
    pub(super) key_table: KeyTable,
}

impl ContentSet {
    /// Creates an empty set whose keys follow `rules`.
    pub fn new(rules: KeyRules) -> Self {
        Self {
            rules,
            slots: Vec::new(),
            keys: Vec::new(),
            candidate_lists: Vec::new(),
            pins: HashMap::new(),
            group_pins: HashMap::new(),
            forced_winners: HashMap::new(),
            stack_overrides: HashMap::new(),
            counts: KeyCounts::default(),
            tree: None,
            dirty_keys: Vec::new(),
            order: Vec::new(),
            layer_ids: HashMap::new(),
            key_table: KeyTable::new(),
        }
    }

    /// Returns the overrides set by [`Self::force_winners`].
    pub fn forced_winners(&self) -> &HashMap<KeyId, ForcedWinner> {
        &self.forced_winners
    }

    /// Returns the layer that wins `key` regardless of the order: a forced winner's, or else the pinned one.
    pub(super) fn find_forced_layer(&self, key: KeyId) -> Option<LayerId> {
        self.forced_winners
            .get(&key)
            .map_or_else(|| self.get_pinned_layer(key), |forced_winner| Some(forced_winner.winner?.layer))
    }

    /// Returns why the game loads no candidate of `key`, although one is enabled.
    pub(super) fn find_unloadable_reason(&self, key: KeyId) -> Option<ResolutionReason> {
        self.forced_winners
            .get(&key)
            .filter(|forced_winner| forced_winner.winner.is_none())
            .map(|forced_winner| forced_winner.reason)
    }

    /// Returns the directory tree, if [`Self::build_tree`] has been called.
    pub fn tree(&self) -> Option<&KeyTree> {
        self.tree.as_ref()
    }

    /// Returns the rules by which keys are compared.
    pub(crate) fn rules(&self) -> KeyRules {
        self.rules
    }

    /// Returns the totals over all keys.
    pub fn counts(&self) -> KeyCounts {
        self.counts
    }

    /// Returns the id of every layer, enabled or not, highest first.
    pub fn order(&self) -> &[LayerId] {
        &self.order
    }

    /// Iterates over every layer, enabled or not, highest first.
    pub fn iter_layers(&self) -> impl DoubleEndedIterator<Item = (LayerId, &Arc<Layer>)> {
        self.order.iter().map(|&id| (id, self.get_layer(id)))
    }

    /// Finds the layer with the persistent `id` in the current order.
    pub fn find_layer_id(&self, id: &ModId) -> Option<LayerId> {
        self.layer_ids.get(id).copied().filter(|id| self.slots[id.to_index()].rank != UNRANKED)
    }

    /// Returns the layer `id`.
    pub fn get_layer(&self, id: LayerId) -> &Arc<Layer> {
        &self.slots[id.to_index()].layer
    }

    /// Returns whether the layer `id` is the game's own content.
    pub(super) fn is_stock(&self, id: LayerId) -> bool {
        self.slots[id.to_index()].is_stock
    }

    /// Returns the state of the layer `id`.
    pub fn get_layer_state(&self, id: LayerId) -> LayerState {
        self.slots[id.to_index()].state
    }

    /// Returns the position of the layer `id` in [`Self::order`].
    pub fn get_rank(&self, id: LayerId) -> usize {
        self.slots[id.to_index()].rank as usize
    }

    /// Returns the statistics of the layer `id`.
    pub fn get_statistics(&self, id: LayerId) -> LayerStatistics {
        self.slots[id.to_index()].statistics
    }

    /// Returns the key of each entry of the layer `id`.
    pub(crate) fn get_layer_keys(&self, id: LayerId) -> &[KeyId] {
        &self.slots[id.to_index()].keys
    }

    /// Returns the entry that `entry` refers to.
    pub fn get_entry(&self, entry: EntryRef) -> Entry<'_> {
        get_slot_entry(&self.slots, entry)
    }

    /// Finds the key that `text` spells under [`Self::rules`].
    pub fn find_key(&self, text: impl AsRef<[u8]>) -> Option<KeyId> {
        let text = text.as_ref();
        self.key_table
            .find_key(key::hash_key(text), |key| self.rules.is_same_key(self.get_key_text(key), text))
    }

    /// Returns the text of `key` as its winner spells it.
    pub fn get_key_text(&self, key: KeyId) -> &BStr {
        self.get_first_entry(key).map(|entry| self.get_entry(entry).get_key()).unwrap_or_default()
    }

    /// Returns the status of `key`.
    pub fn get_key_status(&self, key: KeyId) -> KeyStatus {
        self.keys[key.to_index()].status
    }

    /// Returns the entry that the game loads for `key`.
    pub fn get_winner(&self, key: KeyId) -> Option<EntryRef> {
        if self.get_key_status(key) == KeyStatus::Absent { None } else { self.get_first_entry(key) }
    }

    /// Returns the layer to which `key` is pinned.
    pub(crate) fn get_pinned_layer(&self, key: KeyId) -> Option<LayerId> {
        if let Some(stack) = self.stack_overrides.get(&key) {
            return if stack.is_pinned { stack.get_winner().map(|winner| winner.layer) } else { None };
        }
        self.group_pins.get(&key).or_else(|| self.pins.get(&key)).copied()
    }

    /// Returns the layer that a group pin selects for each key.
    pub(crate) fn group_pins(&self) -> &HashMap<KeyId, LayerId> {
        &self.group_pins
    }

    /// Returns whether `layer` competes for `key`: it is enabled, or a group pin selects it.
    pub(super) fn is_enabled_for_key(&self, layer: LayerId, key: KeyId) -> bool {
        self.get_layer_state(layer).enabled || self.group_pins.get(&key) == Some(&layer)
    }

    /// Returns whether any layer, enabled or not, provides `key`.
    pub(crate) fn has_entries(&self, key: KeyId) -> bool {
        self.keys[key.to_index()].get_owner() != KeyOwner::Unowned
    }

    /// Returns whether `key` may have more than one entry.
    pub(crate) fn has_candidate_list(&self, key: KeyId) -> bool {
        self.keys[key.to_index()].has_candidate_list
    }

    /// Iterates over every key that a layer provides, enabled or not.
    pub fn iter_keys(&self) -> impl Iterator<Item = KeyId> {
        (0..self.keys.len() as u32).map(KeyId).filter(|&key| self.has_entries(key))
    }

    /// Sorts `keys` by their text, ignoring ASCII case.
    pub(crate) fn sort_keys(&self, keys: impl ParallelIterator<Item = KeyId>) -> Vec<KeyId> {
        let iter_lowercase = |key| self.get_key_text(key).iter().map(u8::to_ascii_lowercase);
        // Most keys differ in their first 32 bytes. Caching those avoids a cache miss per comparison.
        let attach_prefix = |key| {
            let mut bytes = iter_lowercase(key);
            ([(); 4].map(|()| u64::from_be_bytes([(); 8].map(|()| bytes.next().unwrap_or(0)))), key)
        };
        let mut keys: Vec<_> = keys.map(attach_prefix).collect();
        keys.par_sort_unstable_by(|(a_prefix, a), (b_prefix, b)| {
            let compare_full_text = || {
                iter_lowercase(*a)
                    .cmp(iter_lowercase(*b))
                    .then_with(|| self.get_key_text(*a).cmp(self.get_key_text(*b)))
            };
            a_prefix.cmp(b_prefix).then_with(compare_full_text)
        });
        keys.iter().map(|&(_, key)| key).collect()
    }

    /// Returns one more than the greatest [`KeyId::to_index`].
    pub(crate) fn get_key_capacity(&self) -> usize {
        self.keys.len()
    }

    /// Iterates over every key that has a winner, in no particular order.
    pub fn iter_winners(&self) -> impl Iterator<Item = (KeyId, EntryRef)> {
        self.iter_keys().filter_map(|key| Some((key, self.get_winner(key)?)))
    }
}

pub(super) fn get_slot_entry(slots: &[LayerSlot], entry: EntryRef) -> Entry<'_> {
    slots[entry.layer.to_index()].layer.entries.get_entry(entry.index)
}
