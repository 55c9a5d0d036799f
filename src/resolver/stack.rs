//! Queries about the candidates of a key and their order.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{ContentSet, EnableMode, EntryRef, KeyId, KeyStatus, LayerId, LayerOrigin, ResolutionReason};

/// The result of resolution for one candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CandidateStatus {
    /// The game loads it.
    Winner,
    /// The game loads it with the winner: an image that the winning definition draws, or the reverse.
    Auxiliary,
    /// A candidate with different content wins.
    Masked,
    /// A candidate with the same content wins.
    Identical,
    /// Its layer is disabled.
    Disabled,
    /// Its layer is enabled, but the game cannot use it, for this reason.
    Unused(ResolutionReason),
}

impl CandidateStatus {
    /// Returns the name of the status in reports and `--json`.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Winner => "wins",
            Self::Auxiliary => "used",
            Self::Masked => "masked",
            Self::Identical => "identical",
            Self::Disabled => "off",
            Self::Unused(_) => "unused",
        }
    }
}

/// One entry of a key, with its status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// The entry.
    pub entry: EntryRef,
    /// The result of resolution for the entry.
    pub status: CandidateStatus,
}

impl Candidate {
    /// Returns whether the candidate is enabled and not excluded.
    pub fn is_usable(&self) -> bool {
        !matches!(self.status, CandidateStatus::Disabled | CandidateStatus::Unused(_))
    }
}

impl ContentSet {
    /// Iterates over every entry of `key`, enabled or not, in no particular order.
    pub(crate) fn iter_key_entries(&self, key: KeyId) -> impl Iterator<Item = EntryRef> {
        let candidates = self.get_cached_candidates(key);
        let unique_entry = if candidates.is_empty() { self.get_first_entry(key) } else { None };
        candidates.iter().map(|candidate| candidate.entry).chain(unique_entry)
    }

    /// Returns every candidate of `key`: the winner, then the masked ones, then the disabled and unused ones.
    pub fn list_candidates(&self, key: KeyId) -> Vec<Candidate> {
        if let Some(stack) = self.stack_overrides.get(&key) {
            return stack.candidates.iter().map(|ranked| ranked.candidate).collect();
        }
        let requested_key = self.find_stock_spelling(self.iter_key_entries(key));
        self.rank_candidates(key, |entry| self.find_request_exclusion_reason(entry, requested_key))
    }

    /// Returns the candidates of `key` for one request. `find_mismatch` returns why an entry does not answer
    /// that request.
    pub(crate) fn list_request_candidates(
        &self,
        key: KeyId,
        find_mismatch: impl Fn(EntryRef) -> Option<ResolutionReason>,
    ) -> Vec<Candidate> {
        self.rank_candidates(key, |entry| self.find_exclusion_reason(entry).or_else(|| find_mismatch(entry)))
    }

    fn rank_candidates(
        &self,
        key: KeyId,
        find_exclusion: impl Fn(EntryRef) -> Option<ResolutionReason>,
    ) -> Vec<Candidate> {
        let compute_status = |entry: EntryRef| {
            if !self.is_enabled_for_key(entry.layer, key) {
                return CandidateStatus::Disabled;
            }
            let exclusion_reason = find_exclusion(entry).or_else(|| self.find_unloadable_reason(key));
            exclusion_reason.map_or(CandidateStatus::Masked, CandidateStatus::Unused)
        };
        let mut stack: Vec<Candidate> = self
            .iter_key_entries(key)
            .map(|entry| Candidate { entry, status: compute_status(entry) })
            .collect();
        let forced_layer = self.find_forced_layer(key);
        stack.sort_by_cached_key(|candidate| {
            let is_fallback = self.get_entry(candidate.entry).is_fallback();
            Reverse((
                candidate.is_usable(),
                self.compute_precedence(candidate.entry, is_fallback, forced_layer),
            ))
        });
        if let Some((winner, rest)) = stack.split_first_mut()
            && winner.is_usable()
        {
            winner.status = CandidateStatus::Winner;
            for candidate in rest.iter_mut().filter(|candidate| candidate.is_usable()) {
                if self.get_entry(candidate.entry).is_identical_to(self.get_entry(winner.entry)) {
                    candidate.status = CandidateStatus::Identical;
                }
            }
        }
        stack
    }

    /// Returns why `winner` outranks `loser`, or `None` if the order of their layers decides.
    pub(crate) fn find_entry_reason(&self, winner: EntryRef, loser: EntryRef) -> Option<ResolutionReason> {
        let key = self.get_entry_key(winner);
        if let Some(stack) = self.stack_overrides.get(&key) {
            stack.find_candidate(loser)?.reason
        } else if self.find_forced_layer(key) == Some(winner.layer) && winner.layer != loser.layer {
            Some(
                self.forced_winners
                    .get(&key)
                    .map_or(ResolutionReason::PINNED, |forced_winner| forced_winner.reason),
            )
        } else if self.get_entry(winner).is_fallback() != self.get_entry(loser).is_fallback() {
            Some(ResolutionReason::FALLBACK)
        } else if winner.layer == loser.layer {
            Some(if self.rules.last_duplicate_wins {
                ResolutionReason::LAST_DUPLICATE
            } else {
                ResolutionReason::FIRST_DUPLICATE
            })
        } else {
            None
        }
    }

    /// Iterates over the entries of `layer`, except those that another entry of the same layer outranks.
    pub(crate) fn iter_effective_entries(&self, layer: LayerId) -> impl Iterator<Item = EntryRef> {
        let entries =
            (0..self.get_layer_keys(layer).len() as u32).map(move |index| EntryRef { layer, index });
        let compute_sort_key =
            |entry| self.compute_precedence(entry, self.get_entry(entry).is_fallback(), None);
        entries.filter(move |&entry| {
            let mut layer_entries =
                self.iter_key_entries(self.get_entry_key(entry)).filter(|other| other.layer == layer);
            layer_entries.all(|other| compute_sort_key(other) <= compute_sort_key(entry))
        })
    }

    /// Returns the key of `entry`.
    pub(crate) fn get_entry_key(&self, entry: EntryRef) -> KeyId {
        self.get_layer_keys(entry.layer)[entry.index as usize]
    }

    /// Iterates over the keys that `layer` would win if it were enabled.
    pub fn predict_won_keys(&self, layer: LayerId) -> impl Iterator<Item = KeyId> {
        let is_inserted_at_top = matches!(self.get_layer(layer).enable_mode, EnableMode::InProfile { .. });
        let outranks_winner = move |&(index, &key): &(usize, &KeyId)| {
            let entry = EntryRef { layer, index: index as u32 };
            if let Some(stack) = self.stack_overrides.get(&key) {
                // A layer counts once for each key.
                let mut own_candidates =
                    stack.candidates.iter().filter(|ranked| ranked.candidate.entry.layer == layer);
                return own_candidates
                    .find(|ranked| ranked.is_potential_winner)
                    .is_some_and(|ranked| ranked.candidate.entry == entry);
            }
            let compute_sort_key = |entry: EntryRef| {
                let pinned_layer = self.get_pinned_layer(key);
                let is_fallback = self.get_entry(entry).is_fallback();
                let is_replacement = self.get_layer(entry.layer).origin == LayerOrigin::Replacements;
                let is_promoted = is_inserted_at_top && entry.layer == layer;
                (
                    pinned_layer == Some(entry.layer),
                    !is_fallback,
                    is_replacement,
                    is_promoted,
                    self.compute_precedence(entry, is_fallback, pinned_layer),
                )
            };
            self.find_exclusion_reason(entry).is_none()
                && self
                    .get_winner(key)
                    .is_none_or(|winner| compute_sort_key(entry) >= compute_sort_key(winner))
        };
        self.get_layer_keys(layer).iter().enumerate().filter(outranks_winner).map(|(_, &key)| key)
    }

    /// Returns the conflicts that involve `layer` as (winner, masked entry), once per key and pair of layers.
    pub(crate) fn list_layer_conflicts(&self, layer: LayerId) -> Vec<(EntryRef, EntryRef)> {
        let mut keys: Vec<KeyId> = self.get_layer_keys(layer).to_vec();
        keys.retain(|&key| self.get_key_status(key) == KeyStatus::Conflict);
        keys.sort_unstable();
        keys.dedup();
        let mut conflicts = Vec::new();
        for key in keys {
            let Some(winner) = self.get_winner(key) else { continue };
            let involves_layer = |loser: &EntryRef| winner.layer == layer || loser.layer == layer;
            let losers: HashMap<LayerId, EntryRef> = self
                .iter_masked_entries(key)
                .filter(involves_layer)
                .map(|loser| (loser.layer, loser))
                .collect();
            conflicts.extend(losers.into_values().map(|loser| (winner, loser)));
        }
        conflicts
    }
}
