//! The changes that wait for a running game. They are saved in the store, and the next commit applies them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::bisect::{self, BisectAction};
use super::executor::ActionExecutor;
use super::history::{OccupiedDestination, RelocationFilter};
use super::{Action, CommitReport, OpenGame};
use crate::deploy::{FileStamp, Plan, PlanOperation};
use crate::intents::forced_winners::ForcedWinnerSet;
use crate::model::{GameSnapshot, Intent};
use crate::state::versioned::{self, VersionedFile};
use crate::state::{ChangeBuilder, Edit, HistoryStep, Store};
use crate::{Error, Progress, Result};

/// One saved action.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct PendingChange {
    pub(super) action: SavedAction,
    /// The action's summary, and the edits that the window displays until it is applied.
    pub(super) preview: HistoryStep,
}

/// The stored form of an [`Action`]. An intent is stored as its edits, with its new files in the store.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum SavedAction {
    Apply(HistoryStep),
    Undo,
    Redo,
    Restore,
    Bisect(BisectAction),
}

impl SavedAction {
    pub(super) fn to_action(&self) -> Action {
        match self.clone() {
            Self::Apply(step) => Action::from_intent(ReplayStep(step)),
            Self::Undo => Action::Undo,
            Self::Redo => Action::Redo,
            Self::Restore => Action::Restore,
            Self::Bisect(action) => Action::Bisect(action),
        }
    }
}

/// Records saved edits again, with their relocations adapted to the files that exist now.
struct ReplayStep(HistoryStep);

impl Intent for ReplayStep {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        change.step = self.0.clone();
        let mut filter = RelocationFilter::new(snapshot, OccupiedDestination::MoveToStore);
        for edit in std::mem::take(&mut change.step.edits) {
            match edit {
                Edit::Relocate(relocation) => {
                    let relocations = filter.filter_relocations([relocation], &mut change.notes)?;
                    change.step.edits.extend(relocations.into_iter().map(Edit::Relocate));
                }
                edit => change.push_edit(edit),
            }
        }
        Ok(())
    }
}

impl VersionedFile for Vec<PendingChange> {
    const VERSION: u32 = 1;
    /// An older copy would repeat the changes that were applied since.
    const IS_MIRRORED: bool = true;
}

/// Returns the path of the file of pending changes. It exists only while there are any.
pub(super) fn get_pending_path(store: &Store) -> PathBuf {
    store.directory().join("pending.ron")
}

fn plan_pending_save(store: &Store, changes: &[PendingChange]) -> Result<Plan<'static>> {
    let path = get_pending_path(store);
    if !changes.is_empty() {
        return versioned::plan_save(&path, &changes.to_vec());
    }
    let plan_deletion =
        |path: PathBuf| Some(PlanOperation::Delete { stamp: FileStamp::from_path(&path)?, path });
    Ok([versioned::get_backup_path(&path), path].into_iter().filter_map(plan_deletion).collect())
}

impl ActionExecutor<'_, '_> {
    /// Appends `actions` to the pending changes, and moves their new files into the store. The snapshot and
    /// the history are left as they will be after every pending change, and must not be saved.
    fn append_pending_changes(
        mut self,
        actions: &[Action],
        changes: &mut Vec<ChangeBuilder>,
    ) -> Result<CommitReport> {
        for pending_change in self.game.state.pending.clone() {
            // A change that has become invalid is reported when it is applied.
            self.preview_action(&pending_change.action.to_action()).ok();
        }
        for action in &self.game.state.expand_jumps(actions)? {
            let saved_action = match action {
                Action::Sync | Action::GoToStep(_) => continue,
                Action::StartVanilla => {
                    return Err(Error::new_refused(format!("{} is running already.", self.game.config.name)));
                }
                Action::Undo => SavedAction::Undo,
                Action::Redo => SavedAction::Redo,
                Action::Restore => SavedAction::Restore,
                Action::Bisect(bisect_action) => SavedAction::Bisect(bisect_action.clone()),
                Action::Apply(intent) => {
                    let change = changes.push_mut(self.create_builder());
                    intent.build_change(&self.game.snapshot, change)?;
                    self.report.notes.append(&mut change.notes);
                    self.report.install_outcomes.append(&mut change.install_outcomes);
                    self.store_staged_files(change)?;
                    SavedAction::Apply(change.step.clone())
                }
            };
            if let Some(preview) = self.preview_action(&saved_action.to_action())? {
                self.report.summaries.push(preview.label.clone());
                self.game.state.pending.push(PendingChange { action: saved_action, preview });
            }
        }
        // A restore is verified when it is applied.
        self.report.is_incomplete = false;
        Ok(self.report)
    }

    /// Applies `action` to the history and the profiles, but moves no file. Returns its edits, labelled with
    /// its summary, or `None` if nothing changes.
    fn preview_action(&mut self, action: &Action) -> Result<Option<HistoryStep>> {
        let mut preview = HistoryStep::default();
        for action in &bisect::prepend_stop_before_restore(
            self.game.state.bisect.as_ref(),
            std::slice::from_ref(action),
        ) {
            let mut change = self.create_builder();
            let Some(summary) = self.prepare_change(action, &mut change)? else { continue };
            let forced_winners = ForcedWinnerSet::from_snapshot(&self.game.snapshot);
            self.game.snapshot.apply_edits(&change.step.edits);
            forced_winners.validate_step(
                &self.game.snapshot,
                &change.step,
                matches!(action, Action::Apply(_)),
            )?;
            change.step.edits.splice(..0, preview.edits);
            preview = HistoryStep { label: summary, ..change.step };
        }
        Ok((!preview.label.is_empty()).then_some(preview))
    }
}

impl OpenGame {
    /// Lists the changes that wait for the game to close, oldest first.
    pub fn list_pending_steps(&self) -> Vec<HistoryStep> {
        self.state.pending.iter().map(|change| change.preview.clone()).collect()
    }

    /// Validates `actions` and saves them for the next commit. Writes only to the store, so the game may be
    /// running.
    pub fn save_pending_actions(&mut self, actions: &[Action], progress: &Progress) -> Result<CommitReport> {
        if actions.iter().all(|action| matches!(action, Action::Sync)) {
            return Ok(CommitReport::default());
        }
        // Acquiring the lock would roll the interrupted change back under the running game.
        if self.has_pending_journal() {
            return Err(Error::new_refused(
                "Another change is under way or was interrupted. Close the game, then try again.",
            ));
        }
        let displayed_game = self.snapshot.game.clone();
        let result = self.run_transaction(progress, |game, transaction, changes| {
            let executor = ActionExecutor::new(game, &*displayed_game, Some(&mut *transaction), progress);
            let report = executor.append_pending_changes(actions, changes)?;
            transaction.apply_plan(plan_pending_save(&game.snapshot.store, &game.state.pending)?)?;
            Ok((report, Vec::new()))
        });
        // The executor has applied the pending edits to the snapshot.
        let refresh_result = self.refresh(&Progress::default());
        result.and_then(|report| refresh_result.map(|()| report))
    }

    /// Applies each pending change in its own transaction. One that fails is discarded, so that it cannot
    /// block the later ones. Returns the joined reports, and a message for each failure.
    pub(super) fn apply_pending_changes(
        &mut self,
        progress: &Progress,
    ) -> Result<(CommitReport, Vec<String>)> {
        let mut report = CommitReport::default();
        let mut failures = Vec::new();
        let mut failed_change = None;
        // An interrupted transaction may have renamed the file.
        while get_pending_path(&self.snapshot.store).exists() || self.has_pending_journal() {
            let discarded_change = failed_change.take();
            let mut attempted_change = None;
            let result = self.run_transaction(progress, |game, transaction, changes| {
                let mut report = CommitReport::default();
                let mut expired_paths = Vec::new();
                let first_change = (!game.state.pending.is_empty()).then(|| game.state.pending.remove(0));
                if let Some(change) = first_change.filter(|change| discarded_change.as_ref() != Some(change))
                {
                    let action = attempted_change.insert(change).action.to_action();
                    let scan = game.snapshot.game.clone();
                    let executor = ActionExecutor::new(game, &*scan, Some(&mut *transaction), progress);
                    report = executor.execute_actions(&[action], changes)?;
                    expired_paths = game.save_state(transaction)?;
                }
                transaction.apply_plan(plan_pending_save(&game.snapshot.store, &game.state.pending)?)?;
                Ok((report, expired_paths))
            });
            match (result, attempted_change) {
                (Ok(change_report), _) => report.append(change_report),
                (Err(error), Some(change)) if !matches!(error, Error::Cancelled) => {
                    failures.push(format!(
                        "“{}” waited for the game to close, and then failed. {error}",
                        change.preview.label
                    ));
                    failed_change = Some(change);
                }
                (Err(error), _) => return Err(error),
            }
        }
        Ok((report, failures))
    }
}
