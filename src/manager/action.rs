//! The input and the output of a commit.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::bisect::BisectAction;
use crate::model::Intent;
use crate::state::InstallOutcome;

/// One request to change a game.
///
/// The window, the command line and dry runs all pass actions to the same executor. Only [`Self::Apply`]
/// is open-ended; the other variants need the history, which an [`Intent`] cannot read.
#[derive(Clone)]
pub enum Action {
    /// Applies the edits of an intent, and records them as one undo step.
    Apply(Arc<dyn Intent>),
    /// Reverts the latest undo step.
    Undo,
    /// Applies the latest reverted step again.
    Redo,
    /// Returns the game's files to their state before Pakstack's first change.
    Restore,
    /// Deploys the active profile, and finishes or rolls back an interrupted transaction.
    Sync,
    /// Advances a bisect. It records no undo step.
    Bisect(BisectAction),
    /// Undoes or redoes steps until this many are applied.
    GoToStep(usize),
    /// Activates the temporary profile of a run without mods. It records no undo step.
    StartVanilla,
}

impl Action {
    /// Wraps `intent` in [`Self::Apply`].
    pub fn from_intent(intent: impl Intent + 'static) -> Self {
        Self::Apply(Arc::new(intent))
    }
}

/// What a commit did, or what a dry run would do.
#[derive(Clone, Debug, Default, Serialize)]
pub struct CommitReport {
    /// One sentence for each action that changed something.
    #[serde(rename = "done")]
    pub summaries: Vec<String>,
    /// Warnings and remarks for the user.
    pub notes: Vec<String>,
    /// A description of each file operation.
    pub operations: Vec<String>,
    /// Whether a restore left part of the game modified. The notes say which.
    #[serde(rename = "incomplete", skip_serializing_if = "std::ops::Not::not")]
    pub is_incomplete: bool,
    /// The path and outcome of each download that the actions tried to install.
    #[serde(skip)]
    pub(crate) install_outcomes: Vec<(PathBuf, InstallOutcome)>,
}

impl CommitReport {
    /// Adds the report of a `later` commit.
    pub(super) fn append(&mut self, later: Self) {
        self.summaries.extend(later.summaries);
        for note in later.notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        self.operations.extend(later.operations);
        self.is_incomplete |= later.is_incomplete;
        self.install_outcomes.extend(later.install_outcomes);
    }
}
