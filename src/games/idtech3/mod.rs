//! The scanner, asset view and health checks that all games on a Quake 3 engine share.
//!
//! An engine is a static [`EngineSpec`]. A game selects one per scan, combines it with its settings into an
//! [`Engine`], and passes that to [`IdTech3Game::scan_installation`]. No file here tests the name of an
//! engine or of a game.

pub(crate) mod assets;
mod checks;
pub mod checksum;
mod engine;
pub(crate) mod engines;
mod install;
mod launch;
pub(crate) mod library;
mod log;
pub(crate) mod maps;
mod mount;
pub(crate) mod paths;
mod plan;
pub(crate) mod precedence;
pub mod pure;
pub mod references;
mod scan;
pub(crate) mod settings;
mod spec;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

pub(crate) use engine::{Engine, EngineFactory, EngineHook, INACTIVE_DIRECTORY, build_search_order};
pub(crate) use install::{DEFAULT_INSTALL_RULES, MOD_FORMAT};
pub(crate) use launch::{LaunchTarget, count_patched_stock_entries};
pub(crate) use mount::{Mount, MountCategory};
pub(crate) use spec::{
    BaseGameArgument, DownloadDirectory, EngineLimits, EngineSpec, LaunchRules, PurityRules, SearchRules,
    StockPaks,
};

use super::pak::patch::{self, PatchRules};
use super::pak::{self, PakSet};
use crate::deploy::Plan;
use crate::model::{
    AssetResolver, CheckDepth, Deployer, Finding, Game, GameInfo, GameSnapshot, LaunchOverride, LaunchSpec,
    LayerDescription, LayerReader, LayerSource, LoadCondition, LoadoutSlot, ReferenceGraph, Resolution,
    ScanContext, list_slot_keys,
};
use crate::resolver::{
    Candidate, ContentSet, EntryRef, ForcedWinner, KeyId, KeyRules, Layer, LayerId, ModId, Precedence,
    ResolutionReason,
};
use crate::state::{AlternativeSelection, ChangeBuilder, HistoryStep, InstallOutcome};
use crate::{IoContext, Progress, Result};

const UNDEFINED_ORDER: ResolutionReason =
    ResolutionReason::new("undefined", "no rule tells them apart; the game may pick either");

/// One scan of an installation of any game on a Quake 3 engine.
///
/// Each pk3, pk3dir and set of loose files is a [`Mount`], and the engine's precedence rules sort the mounts
/// into layers. Paks are toggled by renaming; order, pins and replacements are deployed as a patch pak.
pub(crate) struct IdTech3Game {
    /// The listing of every pak, enabled or not.
    pub(crate) paks: PakSet,
    /// The engine whose rules the scan applied.
    pub(crate) engine: Engine,
    /// One mount for each layer, highest first.
    pub(crate) mounts: Vec<Mount>,
    /// The asset rules of the renderer in use, and the parsed shader files.
    pub(crate) assets: assets::GameAssets,
    info: GameInfo,
    layers: Vec<Arc<Layer>>,
    index_by_id: HashMap<ModId, usize>,
    patch_rules: PatchRules,
    launch_spec: LaunchSpec,
    engine_factory: EngineFactory,
}

impl IdTech3Game {
    /// Lists the sorted names of the game directories that contain a mount.
    pub(crate) fn list_game_directories(&self) -> Vec<String> {
        let directories: BTreeSet<&str> = self.mounts.iter().map(Mount::get_game_directory).collect();
        directories.into_iter().map(String::from).collect()
    }

    /// Finds the mount of the layer `id`.
    pub(crate) fn find_mount(&self, id: &ModId) -> Option<&Mount> {
        self.index_by_id.get(id).map(|&index| &self.mounts[index])
    }
}

impl LayerSource for IdTech3Game {
    fn layers(&self) -> &[Arc<Layer>] {
        &self.layers
    }

    fn key_rules(&self) -> KeyRules {
        paths::KEY_RULES
    }

    fn open_layer<'a>(&'a self, layer: &'a Layer) -> Result<Box<dyn LayerReader + 'a>> {
        match self.find_mount(&layer.id) {
            Some(mount) if mount.is_library => Ok(Box::new(LibraryReader(&layer.path))),
            _ => self.paks.open_layer(layer),
        }
    }

    fn explain_order(&self, above: &Layer, below: &Layer) -> ResolutionReason {
        let mounts = self.find_mount(&above.id).zip(self.find_mount(&below.id));
        mounts
            .and_then(|(a, b)| self.engine.spec.precedence.compare_with_reason(a, b))
            .map_or(UNDEFINED_ORDER, |(_, reason)| reason)
    }

    fn list_slot_keys(&self, name: &str, layer: &Layer) -> Option<Vec<Vec<u8>>> {
        list_slot_keys(self, self.get_loadout_slots(), name, layer, library::find_references)
    }

    fn lookup_key(&self, content: &ContentSet, request: &[u8]) -> Vec<Candidate> {
        paths::find_candidates(&self.paks, content, request)
    }

    fn find_load_condition(&self, resolution: &Resolution, winner: EntryRef) -> Option<LoadCondition> {
        launch::find_load_condition(self, resolution, winner)
    }
}

impl Deployer for IdTech3Game {
    fn plan_deployment<'a>(&'a self, snapshot: &'a GameSnapshot, progress: &'a Progress) -> Result<Plan<'a>> {
        pak::plan_deployment(self, snapshot, progress)
    }

    fn find_forced_winners(
        &self,
        resolution: &Resolution,
        changed_keys: Option<&[KeyId]>,
    ) -> Vec<(KeyId, ForcedWinner)> {
        patch::find_forced_winners(self, resolution, changed_keys)
    }

    fn validate_edits(&self, step: &HistoryStep) -> Result<()> {
        patch::validate_edits(self, step)
    }
}

impl Game for IdTech3Game {
    fn info(&self) -> &GameInfo {
        &self.info
    }

    fn rescan(&self, context: ScanContext<'_>) -> Result<Arc<dyn Game>> {
        Self::scan_installation(context, self.engine_factory, Some(self))
    }

    fn read_references<'a>(
        &'a self,
        snapshot: &'a GameSnapshot,
        progress: &'a Progress,
    ) -> Result<Option<Box<dyn ReferenceGraph + 'a>>> {
        Ok(Some(Box::new(references::AssetReferences::new(self, snapshot, progress)?)))
    }

    fn check_health(
        &self,
        snapshot: &GameSnapshot,
        depth: CheckDepth,
        progress: &Progress,
    ) -> Result<Vec<Finding>> {
        checks::run_game_checks(self, snapshot, depth, progress)
    }

    fn install_download(
        &self,
        snapshot: &GameSnapshot,
        download: &Path,
        selection: &AlternativeSelection,
        change: &mut ChangeBuilder,
    ) -> Result<InstallOutcome> {
        let game_directories = Some(install::get_game_directories(&self.engine));
        self.paks.install_download(
            snapshot,
            self.engine.install_rules,
            game_directories,
            download,
            selection,
            change,
        )
    }

    fn describe_layer(&self, snapshot: &GameSnapshot, id: LayerId) -> LayerDescription {
        library::describe_layer(self, snapshot, id)
    }

    fn get_loadout_slots(&self) -> &'static [LoadoutSlot] {
        self.engine.spec.loadout_slots
    }

    fn build_launch_spec(&self) -> LaunchSpec {
        self.launch_spec.clone()
    }

    fn list_launch_overrides(&self, resolution: &Resolution) -> Vec<LaunchOverride> {
        launch::list_launch_overrides(self, resolution)
    }

    fn suggest_setting_values(&self, key: &str) -> Vec<String> {
        self.engine.hook.suggest_setting_values(self, key)
    }

    fn as_asset_resolver(&self) -> Option<&dyn AssetResolver> {
        Some(self)
    }
}

/// Reads the single entry of a library mount from the library's path.
struct LibraryReader<'a>(&'a Path);

impl LayerReader for LibraryReader<'_> {
    fn open_entry(&mut self, _: usize) -> Result<Box<dyn Read + '_>> {
        Ok(Box::new(File::open(self.0).with_path_context("read", self.0)?))
    }
}
