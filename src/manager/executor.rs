//! Executes actions: builds each change, updates the history, and applies its edits, moves and plans.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::history::{OccupiedDestination, RelocationFilter};
use super::{Action, CommitReport, OpenGame, bisect, history, restore, restored_profile};
use super::{timeline, vanilla};
use crate::deploy::{Plan, PlanOperation, Transaction};
use crate::intents::InstallMods;
use crate::intents::forced_winners::ForcedWinnerSet;
use crate::intents::profile::disable_new_paks_in_other_profiles;
use crate::intents::profile_exchange::adopt_installed_mods;
use crate::model::Game;
use crate::resolver::EnableMode;
use crate::state::{ChangeBuilder, Edit, Relocation, compute_digest, versioned};
use crate::{Error, Progress, Result};

/// The summary of a restore that left part of the game modified.
const INCOMPLETE_RESTORE_SUMMARY: &str = "Could not restore all of the game";
/// The note about the first patch pak of a game.
const FIRST_PATCH_NOTE: &str = "The game now loads some files from a patch pak, which Pakstack copies from your mods. \
     If you delete a mod by hand while Pakstack is closed, its copies load until the next sync. \
     To sync at every start, use Play, or run `pakstack sync` before the game in your launcher.";

/// The state of one commit or dry run. A dry run takes the same steps, but records its moves in the store's
/// overlay and applies no plan.
pub(super) struct ActionExecutor<'a, 'lock> {
    pub(super) game: &'a mut OpenGame,
    /// The scan that the user saw, with its view-only settings. It validates the edits of intents.
    displayed_game: &'a dyn Game,
    /// `None` in a dry run.
    transaction: Option<&'a mut Transaction<'lock>>,
    progress: &'a Progress,
    pub(super) report: CommitReport,
    /// Whether the profile has edits that are not deployed yet.
    has_pending_edits: bool,
}

impl<'a, 'lock> ActionExecutor<'a, 'lock> {
    pub(crate) fn new(
        game: &'a mut OpenGame,
        displayed_game: &'a dyn Game,
        transaction: Option<&'a mut Transaction<'lock>>,
        progress: &'a Progress,
    ) -> Self {
        let report = CommitReport::default();
        Self { game, displayed_game, transaction, progress, report, has_pending_edits: false }
    }

    /// Executes `actions` in order, then deploys the profile. A rollback moves staged files back into the
    /// temporary directories of `changes`, so the caller must keep those until the transaction has ended.
    pub(crate) fn execute_actions(
        mut self,
        actions: &[Action],
        changes: &mut Vec<ChangeBuilder>,
    ) -> Result<CommitReport> {
        if let Some(edits) = vanilla::build_end_edits(&self.game.snapshot) {
            self.edit_profiles(&edits, &Action::Sync)?;
            self.report.summaries.push("Put your mods back".into());
        }
        let actions = &self.game.state.expand_jumps(actions)?;
        for action in &bisect::prepend_stop_before_restore(self.game.state.bisect.as_ref(), actions) {
            let change = changes.push_mut(self.create_builder());
            // A restore reads the paths on disk, so the earlier actions of the batch must be deployed.
            if matches!(action, Action::Restore) {
                self.flush_pending_edits()?;
            }
            let summary = self.prepare_change(action, change)?;
            self.report.notes.append(&mut change.notes);
            self.report.install_outcomes.append(&mut change.install_outcomes);

            let forced_winners = ForcedWinnerSet::from_snapshot(&self.game.snapshot);
            let note_count = self.report.notes.len();
            self.apply_change(change, action)?;
            // Undo and redo add a note for each edit that they skip.
            let is_partial =
                matches!(action, Action::Undo | Action::Redo) && self.report.notes.len() > note_count;
            self.report.summaries.extend(
                summary
                    .map(|summary| if is_partial { summary.replacen(':', " in part:", 1) } else { summary }),
            );
            self.report.notes.extend(history::describe_fixed_mods(&self.game.snapshot, &change.step.edits));
            let is_intent = matches!(action, Action::Apply(_));
            let notes = forced_winners.validate_step(&self.game.snapshot, &change.step, is_intent)?;
            self.report.notes.extend(notes);
        }
        self.deploy_profile()?;
        if matches!(actions.last(), Some(Action::Restore)) {
            self.verify_restore()?;
        }
        let notes = InstallMods::review_outcomes(&self.game.snapshot, &mut self.report.install_outcomes);
        self.report.notes.extend(notes);
        self.report.notes.extend(self.game.snapshot.game.describe_skipped_files());
        Ok(self.report)
    }

    pub(super) fn create_builder(&self) -> ChangeBuilder {
        let store = self.game.snapshot.store.clone();
        let staging_directory =
            if self.transaction.is_some() { store.get_staging_directory() } else { std::env::temp_dir() };
        ChangeBuilder::new(store, staging_directory, self.progress.clone())
    }

    /// Checks the scan after a restore, and withdraws the summary if part of the game is still modified.
    fn verify_restore(&mut self) -> Result<()> {
        let OpenGame { snapshot, state, .. } = &mut *self.game;
        let is_deployed =
            self.transaction.is_none() || snapshot.game.plan_deployment(snapshot, self.progress)?.is_empty();
        if !is_deployed {
            self.report.notes.push("The game's files changed during the restore. Restore again.".into());
        }
        self.report.is_incomplete |= !is_deployed || !snapshot.game.describe_skipped_files().is_empty();
        self.report.notes.extend(restore::describe_remaining_mods(snapshot));
        if self.report.is_incomplete {
            if let Some(step) = state.undo.last_mut()
                && self.report.summaries.pop_if(|summary| *summary == step.label).is_some()
            {
                step.label = "Partly restored the game".into();
            }
            self.report.summaries.push(INCOMPLETE_RESTORE_SUMMARY.into());
        }
        Ok(())
    }

    /// Records the edits of `action` in `change` and updates the undo and redo stacks. Returns the summary,
    /// or `None` if nothing changes.
    pub(super) fn prepare_change(
        &mut self,
        action: &Action,
        change: &mut ChangeBuilder,
    ) -> Result<Option<String>> {
        let OpenGame { snapshot, state, .. } = &mut *self.game;
        if !matches!(action, Action::Sync) {
            vanilla::refuse_while_active(snapshot)?;
        }
        if !matches!(action, Action::Sync | Action::Bisect(_)) {
            bisect::clear_finished_bisect(&mut state.bisect)?;
        }
        match action {
            Action::Sync | Action::GoToStep(_) => return Ok(None),
            Action::StartVanilla => {
                change.step.edits.extend(vanilla::build_start_edits(snapshot));
                return Ok(Some("Turned every mod off for one run".into()));
            }
            Action::Bisect(bisect_action) => {
                return bisect_action.build_change(snapshot, &mut state.bisect, change);
            }
            Action::Undo => {
                let step = state.undo.pop().ok_or_else(|| Error::new_refused("There is nothing to undo."))?;
                change.step = step.to_inverse();
                state.redo.push(step);
                return Ok(Some(format!("Undid: {}", change.step.label)));
            }
            Action::Redo => {
                let step = state.redo.pop().ok_or_else(|| Error::new_refused("There is nothing to redo."))?;
                change.step = step.clone();
                state.undo.push(step);
                return Ok(Some(format!("Redid: {}", change.step.label)));
            }
            Action::Restore => {
                let problems = restore::build_restore_change(snapshot, &state.provenance, change)?;
                self.report.is_incomplete = !problems.is_empty();
                change.notes.extend(problems);
            }
            Action::Apply(intent) => {
                intent.build_change(snapshot, change)?;
                self.displayed_game.validate_edits(&change.step)?;
                disable_new_paks_in_other_profiles(snapshot, change);
                adopt_installed_mods(snapshot, change)?;
                restored_profile::complete_change(snapshot, change)?;
            }
        }
        if change.step.edits.is_empty() {
            return Ok(None);
        }
        change.step.time.get_or_insert_with(timeline::get_unix_time);
        state.redo.clear();
        state.undo.push(change.step.clone());
        Ok(Some(change.step.label.clone()))
    }

    /// Moves the staged files of `change` into the store.
    pub(super) fn store_staged_files(&mut self, change: &ChangeBuilder) -> Result<()> {
        let mut staged_moves = Vec::new();
        for staged in change.iter_referenced_staged_paths() {
            if let Some(transaction) = &mut self.transaction {
                transaction.sync_staged_path(&staged.path)?;
            }
            self.game.state.provenance.created_digests.insert(compute_digest(&staged.path));
            staged_moves.push(PlanOperation::Move {
                from: staged.path.clone(),
                to: self.game.snapshot.store.resolve_path(&staged.destination)?,
            });
        }
        self.apply_moves(staged_moves)
    }

    /// Stores the staged files of `change`, then applies its edits in order.
    fn apply_change(&mut self, change: &ChangeBuilder, action: &Action) -> Result<()> {
        self.store_staged_files(change)?;
        let is_relocation = |edit: &Edit| edit.as_relocation().is_some();
        for edits in change.step.edits.chunk_by(|a, b| is_relocation(a) == is_relocation(b)) {
            let relocations: Vec<Relocation> =
                edits.iter().filter_map(Edit::as_relocation).cloned().collect();
            if relocations.is_empty() {
                self.edit_profiles(edits, action)?;
            } else {
                self.apply_relocations(relocations, action)?;
            }
        }
        Ok(())
    }

    fn edit_profiles(&mut self, edits: &[Edit], action: &Action) -> Result<()> {
        let OpenGame { snapshot, state, .. } = &mut *self.game;
        let profile_before_undo = matches!(action, Action::Undo).then(|| snapshot.get_profile().clone());
        snapshot.apply_edits(edits);
        self.has_pending_edits = true;
        if let Some(previous_profile) = profile_before_undo {
            let relocations =
                history::plan_stock_pak_disabling(snapshot, &previous_profile, &state.provenance);
            if !relocations.is_empty() {
                self.apply_relocations(relocations, action)?;
            }
        }
        let config = self.game.build_plan_config();
        self.game.snapshot.apply_config(config, self.progress)?;
        if matches!(action, Action::Undo | Action::Redo) {
            self.report.notes.extend(history::describe_skipped_toggles(&self.game.snapshot, edits));
        }
        Ok(())
    }

    fn apply_relocations(&mut self, mut relocations: Vec<Relocation>, action: &Action) -> Result<()> {
        // The relocations use the paths that files have after the earlier edits are deployed.
        self.flush_pending_edits()?;
        if matches!(action, Action::Undo | Action::Redo) {
            let mut filter = RelocationFilter::new(&self.game.snapshot, OccupiedDestination::Skip);
            relocations = filter.filter_relocations(relocations, &mut self.report.notes)?;
        }
        let store = &self.game.snapshot.store;
        let mut moves = Vec::new();
        for Relocation { from, to } in &relocations {
            moves.push(PlanOperation::Move { from: store.resolve_path(from)?, to: store.resolve_path(to)? });
        }
        self.report.operations.extend(moves.iter().map(PlanOperation::to_string));
        self.apply_moves(moves)?;

        let OpenGame { snapshot, state, .. } = &mut *self.game;
        for Relocation { from, to } in &relocations {
            state.provenance.record_move(from, to);
            // The user did not ask to delete the files that a restore retains, so they never expire.
            if matches!(action, Action::Restore) && to.is_retained() {
                state.provenance.created_digests.remove(&compute_digest(&snapshot.store.resolve_path(to)?));
            }
        }
        self.rescan_game()
    }

    /// Deploys the pending edits. A dry run cannot scan the result of a plan, so it plans only once, at the
    /// end.
    fn flush_pending_edits(&mut self) -> Result<()> {
        if self.has_pending_edits && self.transaction.is_some() { self.deploy_profile() } else { Ok(()) }
    }

    fn deploy_profile(&mut self) -> Result<()> {
        let OpenGame { snapshot, state, .. } = &mut *self.game;
        self.has_pending_edits = false;
        let plan = snapshot.game.plan_deployment(snapshot, self.progress)?;
        let reported_operations = plan.iter().filter(|operation| !versioned::is_backup_operation(operation));
        self.report.operations.extend(reported_operations.map(PlanOperation::to_string));
        if snapshot.game.info().loads_new_paks && creates_manifest(&plan, snapshot.store.directory()) {
            self.report.notes.push(FIRST_PATCH_NOTE.into());
        }
        let Some(transaction) = &mut self.transaction else { return Ok(()) };
        if plan.is_empty() {
            return Ok(());
        }
        let layers = snapshot.game.layers().iter();
        let toggleable_paths: HashSet<&PathBuf> = layers
            .filter(|layer| matches!(layer.enable_mode, EnableMode::OnDisk { .. }))
            .map(|layer| &layer.path)
            .collect();
        for operation in &plan {
            if let PlanOperation::Move { from, to } = operation
                && toggleable_paths.contains(from)
            {
                let store = &snapshot.store;
                state.provenance.record_move(&store.to_rooted_path(from)?, &store.to_rooted_path(to)?);
            }
        }
        transaction.apply_plan(plan)?;
        self.rescan_game()
    }

    fn apply_moves(&mut self, moves: Plan<'_>) -> Result<()> {
        if let Some(transaction) = &mut self.transaction {
            return transaction.apply_plan(moves);
        }
        for operation in &moves {
            if let PlanOperation::Move { from, to } = operation {
                self.game.snapshot.get_resolution_mut().store.overlay.record_rename(from, to)?;
            }
        }
        Ok(())
    }

    fn rescan_game(&mut self) -> Result<()> {
        let snapshot = &mut self.game.snapshot;
        let game = snapshot.rescan_game(&snapshot.config, self.progress)?;
        snapshot.apply_scan(snapshot.config.clone(), game);
        snapshot.compare_candidates(self.progress)
    }
}

/// Returns whether `plan` writes a file to the game, and the first manifest to `store_directory`.
fn creates_manifest(plan: &Plan<'_>, store_directory: &Path) -> bool {
    let written_paths = plan.iter().filter_map(|operation| match operation {
        PlanOperation::Write { path, .. } => Some(path),
        _ => None,
    });
    let (manifest_paths, game_paths): (Vec<_>, Vec<_>) =
        written_paths.partition(|path| path.starts_with(store_directory));
    !game_paths.is_empty() && manifest_paths.iter().any(|path| !path.exists())
}
