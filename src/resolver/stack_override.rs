//! Stacks that a game ranks itself, because the order of their layers does not decide them.

use std::sync::Arc;

use super::resolve::CachedCandidate;
use super::statistics::StatisticsDelta;
use super::{Candidate, CandidateStatus, ContentSet, EntryRef, KeyId, KeyStatus, ResolutionReason};

/// One candidate of a [`StackOverride`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RankedCandidate {
    /// The entry and its status.
    pub(crate) candidate: Candidate,
    /// Why the winner outranks it, unless the order of their layers is the reason.
    pub(crate) reason: Option<ResolutionReason>,
    /// Whether a disabled candidate would win if its layer were enabled.
    pub(crate) is_potential_winner: bool,
}

/// Every candidate of one key, the winner first. It applies until the key is resolved again.
#[derive(Clone, Debug, PartialEq)]
pub struct StackOverride {
    /// The candidates, the usable ones first.
    pub(crate) candidates: Arc<[RankedCandidate]>,
    /// Whether a pin selects the winner.
    pub(crate) is_pinned: bool,
}

impl StackOverride {
    pub(super) fn get_winner(&self) -> Option<EntryRef> {
        let Candidate { entry, status } = self.candidates.first()?.candidate;
        (status == CandidateStatus::Winner).then_some(entry)
    }

    pub(super) fn find_candidate(&self, entry: EntryRef) -> Option<&RankedCandidate> {
        self.candidates.iter().find(|ranked| ranked.candidate.entry == entry)
    }
}

impl ContentSet {
    /// Sets the override of each key in `stacks`, or removes it for `None`.
    pub(crate) fn override_stacks(&mut self, stacks: Vec<(KeyId, Option<StackOverride>)>) {
        for (key, stack) in stacks {
            if self.stack_overrides.get(&key) != stack.as_ref() {
                self.invalidate_key(key);
                self.stack_overrides.extend(stack.map(|stack| (key, stack)));
            }
        }
        self.resolve_dirty_keys();
    }

    /// Like `resolve_candidates`, for a key with the override `stack`. Each layer is counted once.
    pub(super) fn apply_stack_override(
        &self,
        stack: &StackOverride,
        candidates: &mut [CachedCandidate],
    ) -> Option<KeyStatus> {
        let winner = stack.get_winner()?;
        let position = candidates.iter().position(|candidate| candidate.entry == winner)?;
        let mut layer_candidates: Vec<(Candidate, StatisticsDelta)> = Vec::new();
        let mut status = KeyStatus::Unique;
        let mut masks_stock = false;
        let is_non_content = (self.rules.is_non_content)(self.get_entry(winner).get_key());
        for &RankedCandidate { candidate, .. } in stack.candidates.iter() {
            let delta = match candidate.status {
                _ if candidate.entry.layer == winner.layer => continue,
                CandidateStatus::Masked if is_non_content => {
                    status = KeyStatus::NonContent;
                    StatisticsDelta::Redundant
                }
                CandidateStatus::Masked => self.classify_loser(winner, candidate.entry, false, &mut status),
                CandidateStatus::Identical => self.classify_loser(winner, candidate.entry, true, &mut status),
                CandidateStatus::Auxiliary => StatisticsDelta::Wins,
                CandidateStatus::Winner | CandidateStatus::Disabled | CandidateStatus::Unused(_) => continue,
            };
            masks_stock |= delta == StatisticsDelta::Masked && self.is_stock(candidate.entry.layer);
            layer_candidates.push((candidate, delta));
        }
        // The sort is stable, so each layer keeps its highest masked candidate, or else its highest one.
        layer_candidates
            .sort_by_key(|(candidate, delta)| (candidate.entry.layer, *delta != StatisticsDelta::Masked));
        layer_candidates.dedup_by_key(|(candidate, _)| candidate.entry.layer);
        for cached in candidates.iter_mut() {
            let index =
                layer_candidates.binary_search_by_key(&cached.entry, |(candidate, _)| candidate.entry);
            cached.delta = index.map_or(StatisticsDelta::None, |index| layer_candidates[index].1);
        }
        candidates[position].delta = StatisticsDelta::from_winner(status, masks_stock);
        candidates.swap(0, position);
        Some(status)
    }
}
