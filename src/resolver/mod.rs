//! Computes which layer wins each key. This module does no I/O and names no game.
//!
//! A [`Layer`] provides [`Entries`], each under a key. A [`ContentSet`] holds the ordered layers and resolves
//! every key to its winner, incrementally.

mod content_set;
mod derived;
mod entries;
mod index;
mod key;
mod key_table;
mod layer;
mod reason;
mod resolve;
mod stack;
mod stack_override;
mod statistics;
mod subsequence;
mod tree;
mod update;

pub use content_set::LayerId;
pub use content_set::{ContentSet, EntryRef, ForcedWinner, LayerInput, LayerState};
pub use entries::{Entries, Entry, NewEntry};
pub use key::KeyId;
pub use key::KeyRules;
pub(crate) use key::{fold_byte, fold_key, is_equal_folded};
pub(crate) use layer::EnableMode;
pub use layer::KeyRestriction;
pub use layer::{Availability, Layer, LayerOrigin, ModId};
pub use reason::ResolutionReason;
pub(crate) use reason::{Precedence, PrecedenceRule};
pub use resolve::KeyStatus;
pub use stack::{Candidate, CandidateStatus};
pub use stack_override::{RankedCandidate, StackOverride};
pub use statistics::{KeyCounts, LayerStatistics};
pub(crate) use subsequence::find_longest_increasing_subsequence;
pub(crate) use tree::DirectoryId;
pub use tree::{DirectoryNode, KeyTree};

/// Returns the minimum rayon chunk length for a job over `entry_count` entries. A small job stays on the
/// calling thread, because the pool may be busy.
fn compute_min_chunk_len(entry_count: usize) -> usize {
    if entry_count < 20_000 { usize::MAX } else { 1 }
}
