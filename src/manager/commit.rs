//! The steps around the executor: waiting for the game, locking, reloading and saving the state file.

use std::fs;
use std::path::PathBuf;

use super::executor::ActionExecutor;
use super::panic::catch_panic;
use super::{Action, CommitReport, OpenGame, running};
use crate::deploy::{DryRunOverlay, StoreLock, Transaction};
use crate::model::GameSnapshot;
use crate::state::ChangeBuilder;
use crate::{Error, Progress, Result};

/// What a commit reports to its hook when the game is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RunningGameEvent {
    /// The game is running. A commit with nothing to write ends without waiting.
    Detected,
    /// The actions are saved, and the commit starts to wait for the game to close.
    WaitStarted,
}

impl OpenGame {
    /// Commits one action. See [`Self::commit_actions`].
    pub fn commit_action(&mut self, action: Action, progress: &Progress) -> Result<CommitReport> {
        self.commit_actions(&[action], progress)
    }

    /// Commits all of `actions` in one transaction, or none. Each is its own undo step. If the game is
    /// running, this saves them and waits for it to close.
    pub fn commit_actions(&mut self, actions: &[Action], progress: &Progress) -> Result<CommitReport> {
        self.commit_with_running_hook(actions, progress, |_| Ok(()))
    }

    /// Like [`Self::commit_actions`], but calls `hook` if the game is running. An error from `hook` aborts
    /// the commit.
    pub(crate) fn commit_with_running_hook(
        &mut self,
        actions: &[Action],
        progress: &Progress,
        hook: impl Fn(RunningGameEvent) -> Result<()>,
    ) -> Result<CommitReport> {
        if !running::is_running(&self.snapshot) {
            return self.commit_immediately(actions, progress);
        }
        hook(RunningGameEvent::Detected)?;
        let mut report = self.save_pending_actions(actions, progress)?;
        if self.state.pending.is_empty() && !self.has_pending_journal() && !self.is_out_of_sync(progress)? {
            return Ok(report);
        }
        hook(RunningGameEvent::WaitStarted)?;
        match running::wait_until_closed(&self.snapshot, progress) {
            Err(Error::Cancelled) if !self.state.pending.is_empty() => {
                return Err(Error::new_refused(
                    "Stopped waiting. The change is saved, and the next sync applies it.",
                ));
            }
            result => result?,
        }
        let applied = self.run_with_plan_config(|game| {
            let (mut applied, failures) = game.apply_pending_changes(progress)?;
            if !failures.is_empty() {
                return Err(Error::new_refused(failures.join(" ")));
            }
            applied.append(game.commit_transaction(&[Action::Sync], progress)?);
            Ok(applied)
        })?;
        // There is no summary if another process has applied the changes.
        if !applied.summaries.is_empty() {
            report.summaries.clear();
        }
        report.append(applied);
        Ok(report)
    }

    /// Applies the pending changes, then commits `actions`. The game must not be running.
    pub(super) fn commit_immediately(
        &mut self,
        actions: &[Action],
        progress: &Progress,
    ) -> Result<CommitReport> {
        self.run_with_plan_config(|game| {
            let (mut report, failures) = game.apply_pending_changes(progress)?;
            report.notes.extend(failures);
            if game.snapshot.config != game.build_displayed_config() {
                game.refresh(progress)?;
            }
            report.append(game.commit_transaction(actions, progress)?);
            Ok(report)
        })
    }

    /// Runs `commit`, which scans with the plan's config, then scans with the displayed config if necessary.
    fn run_with_plan_config(
        &mut self,
        commit: impl FnOnce(&mut Self) -> Result<CommitReport>,
    ) -> Result<CommitReport> {
        let result = commit(self);
        if result.is_err() || self.snapshot.config != self.build_displayed_config() {
            // The commit's progress may be cancelled, and the edits of a failed commit must still be discarded.
            let refresh_result = self.refresh(&Progress::default());
            return result.and_then(|report| refresh_result.map(|()| report));
        }
        result
    }

    fn commit_transaction(&mut self, actions: &[Action], progress: &Progress) -> Result<CommitReport> {
        let displayed_game = self.snapshot.game.clone();
        // The window syncs every game that it opens, and that must not create a store.
        let is_store_missing = !self.snapshot.store.directory().exists();
        if is_store_missing && actions.iter().all(|action| matches!(action, Action::Sync | Action::Restore)) {
            self.reload(Self::build_plan_config, progress)?;
            let game = &self.snapshot.game;
            if game.plan_deployment(&self.snapshot, progress)?.is_empty() {
                let notes = game.describe_skipped_files();
                let is_restore = actions.iter().any(|action| matches!(action, Action::Restore));
                return Ok(CommitReport {
                    is_incomplete: is_restore && !notes.is_empty(),
                    notes,
                    ..CommitReport::default()
                });
            }
        }
        self.run_transaction(progress, |game, transaction, changes| {
            let executor = ActionExecutor::new(game, &*displayed_game, Some(&mut *transaction), progress);
            let report = executor.execute_actions(actions, changes)?;
            if is_store_missing && report.summaries.is_empty() && report.operations.is_empty() {
                return Ok((report, Vec::new()));
            }
            Ok((report, game.save_state(transaction)?))
        })
    }

    /// Locks the store, scans with the plan's config, and runs `operation` in a transaction. `operation` keeps
    /// its builders in the vector, and returns its report and the retained paths to delete after the commit.
    pub(super) fn run_transaction(
        &mut self,
        progress: &Progress,
        operation: impl FnOnce(
            &mut Self,
            &mut Transaction<'_>,
            &mut Vec<ChangeBuilder>,
        ) -> Result<(CommitReport, Vec<PathBuf>)>,
    ) -> Result<CommitReport> {
        self.snapshot.kind.validate_config(&self.build_plan_config())?;
        let store = &self.snapshot.store;
        let is_store_missing = !store.directory().exists();
        let lock = StoreLock::acquire_with_roots(store.directory(), store.roots(), &self.disk)?;
        // Only the lock's owner uses the staging directory, so its content is left over from a crash.
        fs::remove_dir_all(store.get_staging_directory()).ok();
        self.reload(Self::build_plan_config, progress)?;

        let mut changes = Vec::new();
        let result =
            lock.run_transaction(|transaction| catch_panic(|| operation(self, transaction, &mut changes)));
        drop(changes);
        let is_recovered = lock.recovered;
        if is_store_missing {
            fs::remove_dir(self.snapshot.store.get_staging_directory()).ok();
            lock.remove_empty_store();
        }
        let (mut report, expired_paths) = result?;
        for path in expired_paths {
            // A failure to delete only wastes disk space.
            fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).ok();
        }
        if is_recovered {
            report.notes.insert(0, "An interrupted change was cleared up first.".into());
        }
        Ok(report)
    }

    /// Returns the report that a commit of `action` would return, and writes nothing to the game.
    pub fn simulate_action(&mut self, action: &Action, progress: &Progress) -> Result<CommitReport> {
        self.inspect_simulation(action, progress, |_, report| Ok(report))
    }

    /// Simulates `action`, and passes the resulting snapshot and report to `inspect`.
    pub(super) fn inspect_simulation<T>(
        &mut self,
        action: &Action,
        progress: &Progress,
        inspect: impl FnOnce(&GameSnapshot, CommitReport) -> Result<T>,
    ) -> Result<T> {
        let displayed_game = self.snapshot.game.clone();
        self.reload(Self::build_plan_config, progress)?;
        // The staged files that the snapshot reads live as long as `changes`.
        let mut changes = Vec::new();
        let executor = ActionExecutor::new(self, &*displayed_game, None, progress);
        let result = executor.execute_actions(std::slice::from_ref(action), &mut changes);
        let result = result.and_then(|report| inspect(&self.snapshot, report));
        self.snapshot.get_resolution_mut().store.overlay = DryRunOverlay::default();
        self.refresh(progress).and(result)
    }
}
