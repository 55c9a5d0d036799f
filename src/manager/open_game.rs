//! A scanned game with its history.

use std::path::PathBuf;

use super::pending::{PendingChange, get_pending_path};
use super::restore::track_external_renames;
use crate::cache::Cache;
use crate::deploy::{Disk, DryRunOverlay, Transaction, has_pending_journal};
use crate::games::{GAME_KINDS, find_game_kind};
use crate::model::{GameConfig, GameSnapshot, ScanContext};
use crate::state::bisect::BisectState;
use crate::state::{GameState, HistoryStep, Profiles, Provenance, Store, StoreUsage, versioned};
use crate::{Progress, Result};

/// One installation that is open for reading and for commits.
///
/// Its methods block, so the command line calls them directly and the window through a
/// [`super::GameSession`]. Between commits, `snapshot` shows the game under the displayed settings. A commit
/// scans again without the view-only and preview settings, and restores them when it ends.
pub struct OpenGame {
    /// The saved config. Plans follow it, with the active profile's settings and without its view-only settings.
    pub config: GameConfig,
    /// The latest scan and its resolution. It owns the profiles and the dry-run overlay.
    pub snapshot: GameSnapshot,
    /// The rest of the state file.
    pub state: GameHistory,
    /// Warnings from opening the game.
    pub notices: Vec<String>,
    /// Performs the writes. Tests replace it to inject faults.
    pub disk: Disk,
    /// The settings that are displayed instead of those of `config` and of the active profile.
    pub(crate) preview_settings: Vec<(String, String)>,
}

/// A [`GameState`] without its profiles, which the snapshot owns while the game is open.
#[derive(Default)]
pub struct GameHistory {
    /// The original path of each file that Pakstack moved.
    pub(crate) provenance: Provenance,
    /// The steps that can be undone, the latest last.
    pub undo: Vec<HistoryStep>,
    /// The steps that can be redone, the next last.
    pub redo: Vec<HistoryStep>,
    /// The bisect that is in progress, or that ended with no change since.
    pub bisect: Option<BisectState>,
    /// The changes that wait for the game to close, oldest first. They have their own file.
    pub(super) pending: Vec<PendingChange>,
}

impl GameHistory {
    /// Loads the files of `store`. Also returns a notice for each one that is damaged.
    fn load_files(store: &Store) -> Result<(Self, Profiles, Vec<String>)> {
        let state = versioned::load_file(&store.get_state_path())?;
        let pending = versioned::load_file(&get_pending_path(store))?;
        let (history, profiles) = Self::split_state(state.value, pending.value);
        Ok((history, profiles, state.notice.into_iter().chain(pending.notice).collect()))
    }

    fn split_state(state: GameState, pending: Vec<PendingChange>) -> (Self, Profiles) {
        let GameState { profiles, provenance, undo, redo, bisect } = state;
        (Self { provenance, undo, redo, bisect, pending }, profiles)
    }

    fn into_state(self, profiles: Profiles) -> GameState {
        let Self { provenance, undo, redo, bisect, .. } = self;
        GameState { profiles, provenance, undo, redo, bisect }
    }
}

impl OpenGame {
    /// Scans the installation `config` and loads its state file. Takes no lock and writes nothing.
    pub fn open(config: GameConfig, cache: Cache, progress: &Progress) -> Result<Self> {
        let kind = find_game_kind(&config.kind)?;
        kind.validate_config(&config)?;
        let game = (kind.scan)(ScanContext {
            config: &config,
            overlay: &DryRunOverlay::default(),
            cache: &cache,
            progress,
        })?;
        let (state, profiles, mut notices) =
            GameHistory::load_files(&GameSnapshot::create_store(&config, &*game))?;
        let mut snapshot = GameSnapshot::new(kind, GAME_KINDS, config.clone(), cache, game, profiles);
        snapshot
            .apply_config(kind.apply_profile_settings(&config, &snapshot.get_profile().play), progress)?;
        snapshot.compare_candidates(progress)?;

        for root in &config.roots {
            // The home directory may not exist until the game has run.
            if !root.path.is_dir() && root.path != snapshot.game.info().home_directory {
                notices.push(format!(
                    "{} is missing, so nothing in it is shown. Connect its drive, or change the game's settings.",
                    root.path.display()
                ));
            }
        }
        Ok(Self { config, snapshot, state, notices, disk: Disk::default(), preview_settings: Vec::new() })
    }

    fn build_profile_config(&self) -> GameConfig {
        self.snapshot.kind.apply_profile_settings(&self.config, &self.snapshot.get_profile().play)
    }

    /// Returns the config that the snapshot has between commits.
    pub(super) fn build_displayed_config(&self) -> GameConfig {
        self.preview_settings
            .iter()
            .fold(self.build_profile_config(), |config, (key, value)| config.with_setting(key, value))
    }

    /// Returns the config that plans follow.
    pub(super) fn build_plan_config(&self) -> GameConfig {
        self.snapshot.kind.strip_view_settings(&self.build_profile_config())
    }

    /// Returns whether the displayed settings differ from those that plans follow.
    pub(super) fn is_previewing(&self) -> bool {
        self.build_displayed_config() != self.build_plan_config()
    }

    /// Reads external changes to the game and to its state file. Writes nothing.
    pub fn refresh(&mut self, progress: &Progress) -> Result<()> {
        self.reload(Self::build_displayed_config, progress)
    }

    /// Scans the game with the result of `build_config`, and loads the state file again.
    pub(super) fn reload(
        &mut self,
        build_config: fn(&Self) -> GameConfig,
        progress: &Progress,
    ) -> Result<()> {
        let config = build_config(self);
        self.snapshot.kind.validate_config(&config)?;
        let game = self.snapshot.rescan_game(&config, progress)?;
        let (state, profiles, _) = GameHistory::load_files(&GameSnapshot::create_store(&config, &*game))?;
        self.state = state;
        self.snapshot.get_resolution_mut().profiles = profiles;
        self.snapshot.apply_scan(config, game);
        // Another process may have activated a profile with other settings.
        self.snapshot.apply_config(build_config(self), progress)?;
        track_external_renames(&self.snapshot, &mut self.state.provenance);
        self.snapshot.compare_candidates(progress)
    }

    /// Prunes the history and writes the state file. Returns the retained paths to delete after the commit.
    pub(super) fn save_state(&mut self, transaction: &mut Transaction<'_>) -> Result<Vec<PathBuf>> {
        let pending = std::mem::take(&mut self.state.pending);
        let mut state = std::mem::take(&mut self.state).into_state(self.snapshot.profiles.clone());
        let expired_paths = state.prune_history(&self.snapshot.store);
        let result = versioned::plan_save(&self.snapshot.store.get_state_path(), &state)
            .and_then(|plan| transaction.apply_plan(plan));
        self.state = GameHistory::split_state(state, pending).0;
        result.map(|()| expired_paths)
    }

    /// Counts the undo steps and the bytes of the retained files.
    pub(crate) fn measure_store_usage(&self) -> StoreUsage {
        StoreUsage::measure_store(self.state.undo.len(), &self.snapshot.store)
    }

    /// Returns whether the game's files differ from the snapshot. Always `false` during a preview.
    pub(crate) fn is_out_of_sync(&self, progress: &Progress) -> Result<bool> {
        if super::vanilla::is_restore_due(&self.snapshot) {
            return Ok(true);
        }
        Ok(!self.is_previewing() && !self.snapshot.game.plan_deployment(&self.snapshot, progress)?.is_empty())
    }

    /// Returns whether a transaction is running in another process, or was interrupted.
    pub(crate) fn has_pending_journal(&self) -> bool {
        has_pending_journal(self.snapshot.store.directory())
    }
}
