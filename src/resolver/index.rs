//! Adds a layer's entries to the candidate lists of their keys, and removes them again.

use rayon::prelude::*;

use super::key_table::HashMatch;
use super::resolve::{CachedCandidate, KeyStatus};
use super::{ContentSet, EntryRef, KeyId, LayerId, compute_min_chunk_len, key};

/// Where the entries of a key are recorded.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeyOwner {
    /// The key has no entries.
    Unowned,
    /// The key has one entry, in this layer. This is the common case.
    Layer(LayerId),
    /// The index of the key's list in `candidate_lists`. The winner, if any, is first in that list.
    CandidateList(u32),
}

/// The state of one key. It is packed into eight bytes, because a set may have millions of keys.
#[derive(Clone, Copy)]
pub(super) struct KeyState {
    /// A layer id, a candidate list index, or [`Self::NO_OWNER`].
    owner: u32,
    pub(crate) has_candidate_list: bool,
    pub(crate) status: KeyStatus,
    /// Whether the key is waiting to be resolved.
    pub(crate) is_dirty: bool,
}

impl KeyState {
    const NO_OWNER: u32 = u32::MAX;
    const UNUSED: Self =
        Self { owner: Self::NO_OWNER, has_candidate_list: false, status: KeyStatus::Absent, is_dirty: false };

    pub(crate) fn get_owner(self) -> KeyOwner {
        match self.owner {
            Self::NO_OWNER => KeyOwner::Unowned,
            list_index if self.has_candidate_list => KeyOwner::CandidateList(list_index),
            layer => KeyOwner::Layer(LayerId(layer)),
        }
    }
}

impl ContentSet {
    /// Returns the winner of `key` if it has one, and otherwise any of its entries.
    pub(super) fn get_first_entry(&self, key: KeyId) -> Option<EntryRef> {
        match self.keys[key.to_index()].get_owner() {
            KeyOwner::Unowned => None,
            KeyOwner::Layer(layer) => {
                Some(EntryRef { layer, index: key.0 - self.slots[layer.to_index()].first_key })
            }
            KeyOwner::CandidateList(list_index) => {
                self.candidate_lists[list_index as usize].first().map(|candidate| candidate.entry)
            }
        }
    }

    /// Returns the candidate list of `key`, which is empty if the key has only ever had one entry.
    pub(super) fn get_cached_candidates(&self, key: KeyId) -> &[CachedCandidate] {
        match self.keys[key.to_index()].get_owner() {
            KeyOwner::CandidateList(list_index) => &self.candidate_lists[list_index as usize],
            KeyOwner::Unowned | KeyOwner::Layer(_) => &[],
        }
    }

    /// Indexes the entries of `layers`. Each entry gets a provisional key id. An entry that repeats an
    /// existing key joins that key's candidate list, and its provisional id stays unused.
    pub(super) fn index_layers(&mut self, layers: &[LayerId]) {
        if layers.is_empty() {
            return;
        }
        let entry_count = layers.iter().map(|&id| self.get_layer(id).entries.len()).sum();
        let min_chunk_len = compute_min_chunk_len(entry_count);
        let hash_layer = |&id: &LayerId| (id, self.get_layer(id).entries.compute_key_hashes());
        let hashes: Vec<_> = layers.par_iter().with_min_len(min_chunk_len).map(hash_layer).collect();
        let hash_matches = self.key_table.insert_hashes(self.keys.len() as u32, &hashes);

        self.keys.reserve(entry_count);
        for (layer, hashes) in hashes {
            let slot = &mut self.slots[layer.to_index()];
            let first_key = self.keys.len() as u32;
            let state = KeyState { owner: layer.0, is_dirty: true, ..KeyState::UNUSED };
            self.keys.resize(self.keys.len() + hashes.len(), state);
            // Collecting from `into_iter` reuses the allocation of `hashes`.
            slot.keys =
                hashes.into_iter().enumerate().map(|(index, _)| KeyId(first_key + index as u32)).collect();
            slot.first_key = first_key;
        }

        let groups: Vec<&[HashMatch]> = hash_matches
            .iter()
            .flat_map(|list| list.chunk_by(|a, b| a.existing_key == b.existing_key))
            .collect();
        self.candidate_lists.reserve(groups.len());
        let duplicates =
            groups.par_iter().with_min_len(min_chunk_len).map(|group| self.find_duplicates(group));
        for (group, duplicates) in groups.iter().zip(duplicates.collect::<Vec<_>>()) {
            let has_hash_collisions = duplicates.len() < group.len();
            self.append_candidates(group[0].existing_key, duplicates);
            if has_hash_collisions {
                for hash_match in *group {
                    self.index_hash_match(hash_match);
                }
            }
        }
        for &layer in layers {
            self.resolve_new_keys(layer);
        }
    }

    fn build_candidate(&self, entry: EntryRef) -> CachedCandidate {
        CachedCandidate::new(entry, self.get_entry(entry))
    }

    /// Returns the entries of `group` whose key text, and not only its hash, matches the existing key.
    fn find_duplicates(&self, group: &[HashMatch]) -> Vec<CachedCandidate> {
        // The allocator reserves memory per size class, so large capacities are rounded to a power of two.
        let capacity = if group.len() < 32 { group.len() + 1 } else { (group.len() + 1).next_power_of_two() };
        let text = self.get_key_text(group[0].existing_key);
        let mut duplicates = Vec::with_capacity(capacity);
        // Two passes let the processor overlap the cache misses of the entries.
        duplicates.extend(group.iter().map(|hash_match| self.build_candidate(hash_match.entry)));
        duplicates
            .retain(|duplicate| self.rules.is_same_key(text, self.get_entry(duplicate.entry).get_key()));
        duplicates
    }

    /// Indexes an entry whose hash match may be a collision.
    fn index_hash_match(&mut self, &HashMatch { existing_key, entry }: &HashMatch) {
        let provisional_key = self.get_entry_key(entry);
        let text = self.get_entry(entry).get_key();
        match self.find_key(text) {
            Some(key) if key == existing_key => {}
            Some(key) => self.append_candidates(key, vec![self.build_candidate(entry)]),
            None => self.key_table.insert_key(key::hash_key(text), provisional_key),
        }
    }

    fn append_candidates(&mut self, key: KeyId, mut new_candidates: Vec<CachedCandidate>) {
        if new_candidates.is_empty() {
            return;
        }
        self.invalidate_key(key);
        for &CachedCandidate { entry, .. } in &new_candidates {
            let provisional_key =
                std::mem::replace(&mut self.slots[entry.layer.to_index()].keys[entry.index as usize], key);
            self.keys[provisional_key.to_index()] = KeyState::UNUSED;
        }
        if let KeyOwner::CandidateList(list_index) = self.keys[key.to_index()].get_owner() {
            self.candidate_lists[list_index as usize].append(&mut new_candidates);
        } else {
            new_candidates.splice(..0, self.get_first_entry(key).map(|entry| self.build_candidate(entry)));
            let state = &mut self.keys[key.to_index()];
            state.owner = self.candidate_lists.len() as u32;
            state.has_candidate_list = true;
            self.candidate_lists.push(new_candidates);
        }
    }

    /// Removes the entries of `layer` from their keys, and invalidates those keys.
    pub(super) fn unindex_layer(&mut self, layer: LayerId) {
        if self.get_layer_keys(layer).is_empty() {
            return;
        }
        let hashes = self.get_layer(layer).entries.compute_key_hashes();
        for (key, hash) in std::mem::take(&mut self.slots[layer.to_index()].keys).into_iter().zip(hashes) {
            self.invalidate_key(key);
            if let KeyOwner::CandidateList(list_index) = self.keys[key.to_index()].get_owner() {
                self.candidate_lists[list_index as usize].retain(|candidate| candidate.entry.layer != layer);
            }
            if self.get_cached_candidates(key).is_empty() {
                self.key_table.remove_key(hash, key);
                self.keys[key.to_index()].owner = KeyState::NO_OWNER;
            }
        }
    }
}
