//! Selects the winner of each key, and updates the counts.

use std::cmp::Reverse;

use bstr::BStr;
use rayon::prelude::*;
use serde::Serialize;

use super::content_set::{LayerSlot, get_slot_entry};
use super::index::KeyOwner;
use super::statistics::StatisticsDelta;
use super::{
    Availability, ContentSet, Entry, EntryRef, KeyId, LayerId, LayerState, ResolutionReason,
    compute_min_chunk_len,
};

/// The result of resolution for one key. The variants are ordered by significance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeyStatus {
    /// No enabled layer supplies the key.
    Absent,
    /// One layer supplies the key.
    #[serde(rename = "sole")]
    Unique,
    /// Several layers supply the same content.
    Identical,
    /// The candidates differ, but the game never loads the key.
    #[serde(rename = "paperwork")]
    NonContent,
    /// The candidates that differ are all stock content, which an update of the game has overridden.
    StockOverride,
    /// The winner masks a candidate with different content.
    Conflict,
}

/// An element of a candidate list. It copies the entry's properties that resolution reads, which avoids a
/// cache miss per candidate.
#[derive(Clone, Copy)]
pub(super) struct CachedCandidate {
    pub(crate) entry: EntryRef,
    size: u64,
    crc: u32,
    /// Whether `crc` is known. An `Option<u32>` would make the struct larger than 24 bytes.
    has_crc: bool,
    is_fallback: bool,
    /// Whether the entry is excluded or exact, so that its layer alone does not decide its usability.
    has_entry_restriction: bool,
    pub(super) delta: StatisticsDelta,
}

impl CachedCandidate {
    #[inline]
    pub(crate) fn new(reference: EntryRef, entry: Entry<'_>) -> Self {
        Self {
            entry: reference,
            size: entry.get_size(),
            crc: entry.get_crc().unwrap_or_default(),
            has_crc: entry.get_crc().is_some(),
            is_fallback: entry.is_fallback(),
            has_entry_restriction: entry.is_exact() || entry.get_exclusion_reason().is_some(),
            delta: StatisticsDelta::None,
        }
    }
}

impl ContentSet {
    /// Subtracts `key` from the counts, and adds it to `dirty_keys`.
    pub(super) fn invalidate_key(&mut self, key: KeyId) {
        let state = self.keys[key.to_index()];
        if state.is_dirty {
            return;
        }
        self.update_counts(key, -1);
        if !self.stack_overrides.is_empty() {
            self.stack_overrides.remove(&key);
        }
        let state = &mut self.keys[key.to_index()];
        state.is_dirty = true;
        state.status = KeyStatus::Absent;
        self.dirty_keys.push(key);
    }

    /// Resolves every key in `dirty_keys` and returns their ids.
    pub(super) fn resolve_dirty_keys(&mut self) -> Vec<KeyId> {
        let dirty_keys = std::mem::take(&mut self.dirty_keys);
        let mut candidate_lists = Vec::with_capacity(dirty_keys.len());
        for &key in &dirty_keys {
            match self.keys[key.to_index()].get_owner() {
                KeyOwner::CandidateList(list_index) => {
                    candidate_lists.push((
                        key,
                        list_index,
                        std::mem::take(&mut self.candidate_lists[list_index as usize]),
                        KeyStatus::Absent,
                    ));
                }
                KeyOwner::Unowned | KeyOwner::Layer(_) => self.resolve_unique_key(key),
            }
        }
        let min_chunk_len = compute_min_chunk_len(candidate_lists.len() * 2);
        candidate_lists.par_iter_mut().with_min_len(min_chunk_len).for_each(
            |(key, _, candidates, status)| {
                *status = self.resolve_candidates(*key, candidates).unwrap_or(KeyStatus::Absent);
            },
        );
        for (key, list_index, candidates, status) in candidate_lists {
            self.candidate_lists[list_index as usize] = candidates;
            self.set_key_status(key, status);
        }
        dirty_keys
    }

    /// Resolves the provisional keys of the newly indexed `layer`. Those with a candidate list are added to
    /// `dirty_keys` instead.
    pub(super) fn resolve_new_keys(&mut self, layer: LayerId) {
        let LayerSlot { state: layer_state, first_key, layer: ref content, .. } =
            self.slots[layer.to_index()];
        // Nearly every key has one unrestricted entry. Those keys are counted in bulk.
        let is_unrestricted = layer_state == LayerState { enabled: true, availability: Availability::Usable }
            && !content.entries.has_exclusions()
            && self.tree.is_none();
        let mut unique_key_count = 0;
        for index in 0..content.entries.len() as u32 {
            let key = KeyId(first_key + index);
            let state = &mut self.keys[key.to_index()];
            if let Some(tree) = &mut self.tree
                && state.get_owner() != KeyOwner::Unowned
            {
                tree.insert_keys(&[key], get_slot_entry(&self.slots, EntryRef { layer, index }).get_key());
            }
            match state.get_owner() {
                KeyOwner::Layer(_) if is_unrestricted => {
                    state.status = KeyStatus::Unique;
                    state.is_dirty = false;
                    unique_key_count += 1;
                }
                KeyOwner::Layer(_) => self.resolve_unique_key(key),
                KeyOwner::CandidateList(_) => self.dirty_keys.push(key),
                KeyOwner::Unowned => {}
            }
        }
        StatisticsDelta::Wins
            .update_statistics(&mut self.slots[layer.to_index()].statistics, unique_key_count);
        self.counts.add_keys(KeyStatus::Unique, unique_key_count);
    }

    fn resolve_unique_key(&mut self, key: KeyId) {
        let is_usable = |entry: EntryRef| {
            self.is_enabled_for_key(entry.layer, key) && self.find_exclusion_reason(entry).is_none()
        };
        let has_winner = match self.stack_overrides.get(&key) {
            Some(stack) => stack.get_winner().is_some(),
            None => {
                self.get_first_entry(key).is_some_and(is_usable) && self.find_unloadable_reason(key).is_none()
            }
        };
        self.set_key_status(key, if has_winner { KeyStatus::Unique } else { KeyStatus::Absent });
    }

    fn set_key_status(&mut self, key: KeyId, status: KeyStatus) {
        let state = &mut self.keys[key.to_index()];
        state.status = status;
        state.is_dirty = false;
        self.update_counts(key, 1);
    }

    /// Moves the winner to the front of `candidates` and returns the status of `key`, or `None` if there is
    /// no winner.
    fn resolve_candidates(&self, key: KeyId, candidates: &mut [CachedCandidate]) -> Option<KeyStatus> {
        if let Some(stack) = self.stack_overrides.get(&key) {
            return self.apply_stack_override(stack, candidates);
        }
        if self.find_unloadable_reason(key).is_some() {
            return None;
        }
        let has_entry_restriction = candidates.iter().any(|candidate| candidate.has_entry_restriction);
        let requested_key = if has_entry_restriction {
            self.find_stock_spelling(candidates.iter().map(|candidate| candidate.entry))
        } else {
            None
        };
        for candidate in candidates.iter_mut() {
            let layer_state = self.get_layer_state(candidate.entry.layer);
            let is_unrestricted =
                !candidate.has_entry_restriction && matches!(layer_state.availability, Availability::Usable);
            let is_usable = self.is_enabled_for_key(candidate.entry.layer, key)
                && (is_unrestricted
                    || self.find_request_exclusion_reason(candidate.entry, requested_key).is_none());
            candidate.delta = if is_usable { StatisticsDelta::Redundant } else { StatisticsDelta::None };
            if !candidate.has_crc
                && let Some(crc) = self.get_entry(candidate.entry).get_crc()
            {
                candidate.crc = crc;
                candidate.has_crc = true;
            }
        }

        let forced_layer = self.find_forced_layer(key);
        let usable_candidates =
            candidates.iter().enumerate().filter(|(_, candidate)| candidate.delta != StatisticsDelta::None);
        let (position, &winner) = usable_candidates.max_by_key(|(_, candidate)| {
            self.compute_precedence(candidate.entry, candidate.is_fallback, forced_layer)
        })?;

        let mut status = KeyStatus::Unique;
        let mut masks_stock = false;
        for candidate in candidates.iter_mut().filter(|candidate| candidate.delta != StatisticsDelta::None) {
            if candidate.entry.layer == winner.entry.layer {
                candidate.delta = StatisticsDelta::None;
                continue;
            }
            let is_identical = candidate.has_crc
                && winner.has_crc
                && (candidate.size, candidate.crc) == (winner.size, winner.crc);
            candidate.delta = self.classify_loser(winner.entry, candidate.entry, is_identical, &mut status);
            masks_stock |= candidate.delta == StatisticsDelta::Masked && self.is_stock(candidate.entry.layer);
        }
        if status > KeyStatus::Identical
            && (self.rules.is_non_content)(self.get_entry(winner.entry).get_key())
        {
            status = KeyStatus::NonContent;
            for candidate in
                candidates.iter_mut().filter(|candidate| candidate.delta == StatisticsDelta::Masked)
            {
                candidate.delta = StatisticsDelta::Redundant;
            }
        }
        candidates[position].delta = StatisticsDelta::from_winner(status, masks_stock);
        candidates.swap(0, position);
        Some(status)
    }

    /// Returns what `loser` contributes to the statistics of its layer, and raises `status` accordingly.
    pub(super) fn classify_loser(
        &self,
        winner: EntryRef,
        loser: EntryRef,
        is_identical: bool,
        status: &mut KeyStatus,
    ) -> StatisticsDelta {
        let (loser_status, delta) = if is_identical {
            (KeyStatus::Identical, StatisticsDelta::Redundant)
        } else if self.is_stock(winner.layer) && self.is_stock(loser.layer) {
            (KeyStatus::StockOverride, StatisticsDelta::Redundant)
        } else {
            (KeyStatus::Conflict, StatisticsDelta::Masked)
        };
        *status = loser_status.max(*status);
        delta
    }

    /// Returns the sort key of `entry` among the candidates of its key. The greatest wins.
    pub(super) fn compute_precedence(
        &self,
        entry: EntryRef,
        is_fallback: bool,
        forced_layer: Option<LayerId>,
    ) -> impl Ord + use<> {
        (
            forced_layer == Some(entry.layer),
            !is_fallback,
            Reverse(self.get_rank(entry.layer)),
            self.compute_duplicate_rank(entry),
        )
    }

    /// Returns the sort key of `entry` among its layer's entries for the same key. The greatest wins.
    fn compute_duplicate_rank(&self, entry: EntryRef) -> u32 {
        if self.rules.last_duplicate_wins { entry.index } else { !entry.index }
    }

    /// Returns why the game would not use the entry `reference` even if its layer were enabled.
    pub(super) fn find_exclusion_reason(&self, reference: EntryRef) -> Option<ResolutionReason> {
        let entry = self.get_entry(reference);
        match self.get_layer_state(reference.layer).availability {
            Availability::Unused(reason) => Some(reason),
            Availability::Restricted(restriction) if !(restriction.allows_key)(entry.get_key()) => {
                Some(restriction.reason)
            }
            _ => entry.get_exclusion_reason(),
        }
    }

    /// Like [`Self::find_exclusion_reason`], but also excludes an exact entry that differs from
    /// `requested_key`.
    pub(super) fn find_request_exclusion_reason(
        &self,
        reference: EntryRef,
        requested_key: Option<&BStr>,
    ) -> Option<ResolutionReason> {
        let entry = self.get_entry(reference);
        let has_case_mismatch =
            entry.is_exact() && requested_key.is_some_and(|requested_key| requested_key != entry.get_key());
        self.find_exclusion_reason(reference).or(has_case_mismatch.then_some(ResolutionReason::CASE_MISMATCH))
    }

    /// Returns the spelling in which the game probably requests a key: that of a stock entry in `entries`.
    pub(super) fn find_stock_spelling(&self, entries: impl Iterator<Item = EntryRef>) -> Option<&BStr> {
        entries
            .filter(|entry| self.slots[entry.layer.to_index()].is_stock)
            .map(|entry| self.get_entry(entry).get_key())
            .filter(|key| !key.contains(&b'\\'))
            .min()
    }

    /// Adds `key` to the counts, statistics and tree if `sign` is 1, and subtracts it if `sign` is -1.
    fn update_counts(&mut self, key: KeyId, sign: i32) {
        let Some(winner) = self.get_winner(key) else { return };
        let state = self.keys[key.to_index()];
        match state.get_owner() {
            KeyOwner::CandidateList(list_index) => {
                for candidate in &self.candidate_lists[list_index as usize] {
                    let statistics = &mut self.slots[candidate.entry.layer.to_index()].statistics;
                    candidate.delta.update_statistics(statistics, sign);
                }
            }
            KeyOwner::Unowned | KeyOwner::Layer(_) => StatisticsDelta::Wins
                .update_statistics(&mut self.slots[winner.layer.to_index()].statistics, sign),
        }
        self.counts.add_keys(state.status, sign);
        if let Some(tree) = &mut self.tree {
            tree.update_counts(key, winner.layer, state.status, sign);
        }
    }

    /// Returns the entries that have no CRC and the same size as another candidate. Disabled entries are
    /// included, so that a toggle needs no I/O.
    pub(crate) fn list_unhashed_entries(&self) -> Vec<EntryRef> {
        let mut unhashed = Vec::new();
        for candidates in &self.candidate_lists {
            let candidates_without_crc = candidates.iter().filter(|candidate| {
                !candidate.has_crc && self.get_entry(candidate.entry).get_crc().is_none()
            });
            let has_size_match = |candidate: &&CachedCandidate| {
                candidates.iter().any(|other| other.entry != candidate.entry && other.size == candidate.size)
            };
            unhashed.extend(candidates_without_crc.filter(has_size_match).map(|candidate| candidate.entry));
        }
        unhashed
    }

    /// Resolves again every key for which [`Entry::cache_crc`] has supplied a missing CRC, and returns them.
    pub(crate) fn apply_cached_crcs(&mut self) -> Vec<KeyId> {
        let slots = &self.slots;
        let has_cached_crc = |candidate: &&CachedCandidate| {
            !candidate.has_crc && get_slot_entry(slots, candidate.entry).get_crc().is_some()
        };
        let entries =
            self.candidate_lists.iter().filter_map(|candidates| candidates.iter().find(has_cached_crc));
        let keys: Vec<KeyId> = entries
            .map(|candidate| slots[candidate.entry.layer.to_index()].keys[candidate.entry.index as usize])
            .collect();
        for key in keys {
            self.invalidate_key(key);
        }
        self.resolve_dirty_keys()
    }

    /// Iterates over the entries of `key` that lose to different content. Cheaper than
    /// [`Self::list_candidates`], but unordered.
    pub(crate) fn iter_masked_entries(&self, key: KeyId) -> impl Iterator<Item = EntryRef> {
        let candidates = if self.get_key_status(key) == KeyStatus::Conflict {
            self.get_cached_candidates(key)
        } else {
            &[]
        };
        candidates
            .iter()
            .filter(|candidate| candidate.delta == StatisticsDelta::Masked)
            .map(|candidate| candidate.entry)
    }

    /// Returns the entry that would win `key` without pins, if `get_rank` gave the order of the layers. A
    /// layer without a rank is ignored.
    pub(crate) fn find_winner_by_rank(
        &self,
        key: KeyId,
        get_rank: impl Fn(LayerId) -> Option<usize>,
    ) -> Option<EntryRef> {
        let winner = self.get_winner(key)?;
        let candidates = self.get_cached_candidates(key);
        if candidates.is_empty() {
            return get_rank(winner.layer).map(|_| winner);
        }
        let usable_candidates =
            candidates.iter().filter(|candidate| candidate.delta != StatisticsDelta::None);
        let ranked =
            usable_candidates.filter_map(|candidate| Some((candidate, get_rank(candidate.entry.layer)?)));
        let best = ranked.max_by_key(|&(candidate, rank)| {
            (!candidate.is_fallback, Reverse(rank), self.compute_duplicate_rank(candidate.entry))
        });
        best.map(|(candidate, _)| candidate.entry)
    }
}
