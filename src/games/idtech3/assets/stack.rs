//! Builds an asset's stack in the asset view from its selection.

use super::lookup::{Asset, RankedDefinition};
use super::rank::{self, AssetRank};
use super::selection::{Choice, ChoiceKind, Selection};
use super::{AssetLookup, ScriptStatus};
use crate::resolver::{
    Candidate, CandidateStatus, EntryRef, LayerOrigin, Precedence, RankedCandidate, ResolutionReason,
    StackOverride,
};

const UNBALANCED_BRACES: ResolutionReason =
    ResolutionReason::new("braces", "the engine ignores its whole file for a misplaced brace");
const REQUESTED_FORMAT: ResolutionReason =
    ResolutionReason::new("requested-format", "the shader asks for its format by name");

impl AssetLookup<'_> {
    /// Ranks every definition and file of `asset`.
    pub(super) fn build_stack(&self, asset: &Asset<'_>) -> StackOverride {
        let content = &self.resolution.content;
        let mut selection = self.select_winners(asset);
        if let Some(choice) = selection.file_choice {
            // The patch keeps the chosen layer's other formats, and the definition may request one of them.
            let request = selection.definition.and_then(RankedDefinition::find_own_image);
            let requested_file = request.and_then(|request| self.select_format(asset, Some(&request)));
            selection.file = requested_file.filter(|file| file.layer == choice.layer).or(selection.file);
        }
        let is_file_used = !asset.path_keys.is_empty()
            && selection.definition.is_none_or(|definition| definition.find_own_image().is_some());
        let definitions = asset.definitions.iter().map(|&other| self.rank_definition(&selection, other));
        let mut files: Vec<Candidate> =
            asset.path_keys.iter().flat_map(|&key| content.list_candidates(key)).collect();
        files.sort_by_key(|file| content.get_rank(file.entry.layer));
        let files = files.into_iter().map(|file| self.rank_file(asset, &selection, is_file_used, file));
        let mut candidates: Vec<RankedCandidate> = definitions.chain(files).collect();

        let used_file = if is_file_used { selection.file } else { None };
        let is_file_winner = match (selection.definition, used_file) {
            (Some(definition), Some(file)) => {
                self.is_file_decisive(&selection, definition, file, &candidates)
            }
            (definition, _) => definition.is_none(),
        };
        let (winner, choice) = if is_file_winner {
            (used_file, selection.file_choice.or(selection.definition_choice))
        } else {
            (selection.definition.map(RankedDefinition::get_view_entry), selection.definition_choice)
        };
        for ranked in &mut candidates {
            if Some(ranked.candidate.entry) == winner {
                ranked.candidate.status = CandidateStatus::Winner;
            }
            if let Some((layer, reason)) = selection.obstacle
                && layer == ranked.candidate.entry.layer
            {
                ranked.reason = Some(reason);
            }
        }
        candidates.sort_by_key(|ranked| match ranked.candidate.status {
            CandidateStatus::Winner => 0,
            CandidateStatus::Auxiliary => 1,
            CandidateStatus::Masked | CandidateStatus::Identical => 2,
            CandidateStatus::Disabled | CandidateStatus::Unused(_) => 3,
        });
        let is_pinned =
            choice.is_some_and(|choice| matches!(choice.kind, ChoiceKind::Pin | ChoiceKind::GroupPin));
        StackOverride { candidates: candidates.into(), is_pinned }
    }

    /// Returns whether `file` is shown as the winner, and not the `definition` that draws it.
    fn is_file_decisive(
        &self,
        selection: &Selection<'_>,
        definition: RankedDefinition<'_>,
        file: EntryRef,
        candidates: &[RankedCandidate],
    ) -> bool {
        let content = &self.resolution.content;
        let get_priority = |layer, choice: Option<Choice>| {
            let choice = choice.filter(|choice| choice.layer == layer && choice.kind != ChoiceKind::Move);
            // A layer that loses part of the asset is not shown as its winner.
            let has_no_loss = !candidates.iter().any(|RankedCandidate { candidate, .. }| {
                candidate.entry.layer == layer && candidate.status == CandidateStatus::Masked
            });
            let is_mod = content.get_layer(layer).origin != LayerOrigin::Stock;
            (choice.map(|choice| choice.kind), has_no_loss, is_mod, !content.get_rank(layer))
        };
        file.layer != definition.get_layer()
            && get_priority(file.layer, selection.file_choice)
                > get_priority(definition.get_layer(), selection.definition_choice)
    }

    fn outranks(&self, a: &AssetRank, b: &AssetRank) -> bool {
        self.rules.precedence.compare_descending(a, b).is_le()
    }

    fn rank_definition(&self, selection: &Selection<'_>, other: RankedDefinition<'_>) -> RankedCandidate {
        let entry = other.get_view_entry();
        let winner = selection.definition;
        let winner_rank =
            winner.map(|winner| winner.script.rank).or(selection.file.map(|file| self.get_file_rank(file)));
        let status = match other.script.status {
            _ if winner.is_some_and(|winner| winner.get_view_entry() == entry) => CandidateStatus::Auxiliary,
            ScriptStatus::Disabled => CandidateStatus::Disabled,
            ScriptStatus::Rejected => CandidateStatus::Unused(UNBALANCED_BRACES),
            ScriptStatus::Overflow(reason) | ScriptStatus::Unused(reason) => CandidateStatus::Unused(reason),
            ScriptStatus::Replaced if winner.is_none() && selection.definition_choice.is_none() => {
                CandidateStatus::Unused(ResolutionReason::DROPPED_DEFINITION)
            }
            _ if winner.is_some_and(|winner| winner.get_definition().is_same_as(other.get_definition())) => {
                CandidateStatus::Identical
            }
            ScriptStatus::Loaded | ScriptStatus::Replaced => CandidateStatus::Masked,
        };
        let reason = match selection.definition_choice {
            _ if winner.is_some_and(|winner| winner.script.entry == other.script.entry) => {
                Some(if self.rules.prefers_last_definition {
                    ResolutionReason::LAST_DUPLICATE
                } else {
                    ResolutionReason::FIRST_DUPLICATE
                })
            }
            Some(choice) if choice.layer != other.get_layer() => Some(choice.get_reason()),
            _ => winner_rank.and_then(|rank| rank::explain_precedence(self.rules, &rank, &other.script.rank)),
        };
        let content = &self.resolution.content;
        let would_win = || match winner {
            Some(winner)
                if content.get_entry_key(winner.script.entry)
                    == content.get_entry_key(other.script.entry) =>
            {
                content.get_rank(other.get_layer()) < content.get_rank(winner.get_layer())
            }
            _ => winner_rank.is_none_or(|rank| self.outranks(&other.script.rank, &rank)),
        };
        RankedCandidate {
            candidate: Candidate { entry, status },
            reason,
            is_potential_winner: status == CandidateStatus::Disabled && would_win(),
        }
    }

    /// Ranks `other`, a candidate of one path of `asset`. `is_file_used` is false if a definition hides them all.
    fn rank_file(
        &self,
        asset: &Asset<'_>,
        selection: &Selection<'_>,
        is_file_used: bool,
        other: Candidate,
    ) -> RankedCandidate {
        let content = &self.resolution.content;
        let entry = other.entry;
        let winner = if is_file_used { selection.file } else { None };
        let has_same_path = |winner: EntryRef| content.get_entry_key(winner) == content.get_entry_key(entry);
        let status = match winner {
            _ if !other.is_usable() => other.status,
            Some(winner) if winner == entry => CandidateStatus::Auxiliary,
            Some(winner) if content.get_entry(winner).is_identical_to(content.get_entry(entry)) => {
                CandidateStatus::Identical
            }
            // No format answers the request of the definition.
            None if is_file_used => CandidateStatus::Unused(REQUESTED_FORMAT),
            _ => CandidateStatus::Masked,
        };
        let reason = match (winner, selection.file_choice) {
            (None, _) => selection.definition_choice.map(Choice::get_reason).or_else(|| {
                rank::explain_precedence(
                    self.rules,
                    &selection.definition?.script.rank,
                    &self.get_file_rank(entry),
                )
            }),
            (Some(_), Some(choice)) if choice.layer != entry.layer => Some(choice.get_reason()),
            (Some(winner), _) if has_same_path(winner) => Some(self.resolution.explain_winner(winner, entry)),
            (Some(winner), None) if self.select_format(asset, None) != Some(winner) => Some(REQUESTED_FORMAT),
            (Some(winner), _) => {
                rank::explain_precedence(self.rules, &self.get_file_rank(winner), &self.get_file_rank(entry))
            }
        };
        let would_win = || match selection.file {
            _ if !is_file_used => false,
            Some(winner) if has_same_path(winner) || self.moved_layers.contains(&entry.layer) => {
                content.get_rank(entry.layer) < content.get_rank(winner.layer)
            }
            winner => winner
                .is_none_or(|winner| self.outranks(&self.get_file_rank(entry), &self.get_file_rank(winner))),
        };
        RankedCandidate {
            candidate: Candidate { entry, status },
            reason,
            is_potential_winner: status == CandidateStatus::Disabled && would_win(),
        }
    }
}
