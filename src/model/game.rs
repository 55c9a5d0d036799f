//! The traits that a game implements, split by caller.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{
    AssetResolver, CheckDepth, Finding, GameConfig, GameSnapshot, LaunchOverride, LaunchSpec,
    LayerDescription, LayerSource, LoadoutSlot, ReferenceGraph, Resolution,
};
use crate::cache::Cache;
use crate::deploy::{DryRunOverlay, Plan};
use crate::resolver::{ForcedWinner, KeyId, LayerId};
use crate::state::{AlternativeSelection, ChangeBuilder, Conversion, HistoryStep, InstallOutcome};
use crate::{Progress, Result};

/// The inputs of one scan.
#[derive(Clone, Copy)]
pub struct ScanContext<'a> {
    /// The installation's roots and settings.
    pub(crate) config: &'a GameConfig,
    /// The moves of a dry run. A scan lists mods through it, so that a dry run plans from the same layers as
    /// the real change.
    pub(crate) overlay: &'a DryRunOverlay,
    /// Holds derived data between runs.
    pub cache: &'a Cache,
    /// Receives progress, and cancels the scan.
    pub(crate) progress: &'a Progress,
}

/// The facts about one scanned installation that need no computation.
#[derive(Clone, Debug)]
pub struct GameInfo {
    /// The directory of the game's writable files, which contains the `.pakstack/` store.
    pub(crate) home_directory: PathBuf,
    /// The directories that are watched recursively for external changes.
    pub(crate) watched_directories: Vec<PathBuf>,
    /// Whether the engine loads every newly added pak, whichever profile is active.
    pub(crate) loads_new_paks: bool,
    /// The column heading for the layers' notes, if they all have one meaning.
    pub(crate) note_heading: Option<&'static str>,
    /// A sentence about a decision that the scan made, such as which engine's rules apply.
    pub(crate) remark: Option<String>,
    /// The paths at which the game may write a log of its own.
    pub(crate) log_paths: Vec<PathBuf>,
    /// Finds the error in the game's output or in one of those logs. `None` if their format is unknown.
    pub(crate) parse_log: Option<fn(&str) -> Option<super::LoggedError>>,
}

impl GameInfo {
    /// Describes a game that keeps all of its files below `home_directory`.
    pub(crate) fn new(home_directory: impl Into<PathBuf>) -> Self {
        let home_directory = home_directory.into();
        Self {
            watched_directories: vec![home_directory.clone()],
            home_directory,
            loads_new_paks: false,
            note_heading: None,
            remark: None,
            log_paths: Vec::new(),
            parse_log: None,
        }
    }
}

/// Translates a resolution into the file operations that make the engine load it.
///
/// A deployer never writes. Its plan is declarative: it compares the expected winners with the files on
/// disk, so the same code serves a click, an undo, a profile switch and recovery from an external change.
pub trait Deployer {
    /// Returns the operations that make the engine load `snapshot`, or an empty plan if it already does.
    /// Fails if the engine cannot be made to load it.
    fn plan_deployment<'a>(&'a self, snapshot: &'a GameSnapshot, progress: &'a Progress) -> Result<Plan<'a>>;

    /// Returns whether a plan created `path`, which is then removed with the last enabled mod.
    fn is_generated(&self, _path: &Path) -> bool {
        false
    }

    /// Returns a message if another program has overwritten deployed files. Such a game is not synced until
    /// the user requests a sync or makes a change.
    fn find_external_change(&self) -> Option<String> {
        None
    }

    /// Returns one message for each file that [`Self::plan_deployment`] cannot update or restore.
    fn describe_skipped_files(&self) -> Vec<String> {
        Vec::new()
    }

    /// Returns the keys whose requested winner no plan can make the engine load. `changed_keys` lists the
    /// keys resolved since the previous call on the same scan, and is `None` after a new scan.
    fn find_forced_winners(
        &self,
        _resolution: &Resolution,
        _changed_keys: Option<&[KeyId]>,
    ) -> Vec<(KeyId, ForcedWinner)> {
        Vec::new()
    }

    /// Refuses `step` if it could have no effect under the settings of this scan.
    fn validate_edits(&self, _step: &HistoryStep) -> Result<()> {
        Ok(())
    }
}

/// One immutable scan of one installation.
///
/// A game knows its engine's rules and file formats, and nothing about history, locking or front ends. A
/// change on disk produces a new value through [`Self::rescan`], so background threads share a scan freely.
pub trait Game: LayerSource + Deployer {
    /// Returns the installation's directories and labels.
    fn info(&self) -> &GameInfo;

    /// Scans again, possibly with other settings. This runs before and after every change, so it must reuse
    /// the entries of layers whose files are unchanged.
    fn rescan(&self, context: ScanContext<'_>) -> Result<Arc<dyn Game>>;

    /// Returns the game's own findings. The faults of layers are reported by the caller.
    fn check_health(
        &self,
        snapshot: &GameSnapshot,
        depth: CheckDepth,
        progress: &Progress,
    ) -> Result<Vec<Finding>>;

    /// Records in `change` the installation of `download`, a file or directory that stays unchanged.
    /// `selection` chooses among the download's alternatives, if it has any.
    fn install_download(
        &self,
        snapshot: &GameSnapshot,
        download: &Path,
        selection: &AlternativeSelection,
        change: &mut ChangeBuilder,
    ) -> Result<InstallOutcome>;

    /// Returns how to start the game so that it loads this scan. This runs before every change, to detect
    /// a running game, so it must be fast.
    fn build_launch_spec(&self) -> LaunchSpec;

    /// Returns the player's settings that a launch must override because of the winners of `resolution`.
    fn list_launch_overrides(&self, _resolution: &Resolution) -> Vec<LaunchOverride> {
        Vec::new()
    }

    /// Writes `input` to `output` in the format that the game needs for `key`, and returns a record of the
    /// conversion. Calls may run in parallel, and each may advance `progress` by 100.
    fn convert_replacement(
        &self,
        snapshot: &GameSnapshot,
        key: &str,
        input: &Path,
        output: &Path,
        progress: &Progress,
    ) -> Result<Conversion> {
        snapshot.convert_media(key, input, output, progress).map(Conversion::from)
    }

    /// Reads what the layer `id` contains, in a player's words. The result is cached by the layer's name and
    /// content, so it must not depend on other layers.
    fn describe_layer(&self, _snapshot: &GameSnapshot, _id: LayerId) -> LayerDescription {
        LayerDescription::default()
    }

    /// Returns the slots of the game's loadout, whose keys [`LayerSource::list_slot_keys`] lists.
    fn get_loadout_slots(&self) -> &'static [LoadoutSlot] {
        &[]
    }

    /// Returns likely values for the text setting `key`, such as the existing mod directories.
    fn suggest_setting_values(&self, _key: &str) -> Vec<String> {
        Vec::new()
    }

    /// Returns the reference graph of `snapshot`, or `None` if no content of this game names other content.
    /// `progress` also cancels the graph's queries.
    fn read_references<'a>(
        &'a self,
        _snapshot: &'a GameSnapshot,
        _progress: &'a Progress,
    ) -> Result<Option<Box<dyn ReferenceGraph + 'a>>> {
        Ok(None)
    }

    /// Returns the asset resolver of an engine that requests assets by name and not by path.
    fn as_asset_resolver(&self) -> Option<&dyn AssetResolver> {
        None
    }
}
