//! OpenSpades and ZeroSpades.

mod checks;
mod content;
mod detect;
mod enabled_mods;
mod install;
mod launch;
mod log;
mod lookup;
mod mods_directory;
mod plan;
mod rules;
mod scan;
mod settings;

use std::cmp::Ordering;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::enabled_mods::EnabledMods;
use self::mods_directory::DirectoryMods;
use self::rules::PrecedenceMode;
use self::settings::OpenSpadesSettings;
use super::pak::patch::{self, PatchRules, PatchableGame};
use super::pak::{self, Pak, PakSet};
use crate::deploy::Plan;
use crate::model::{
    CheckDepth, Deployer, Finding, Game, GameConfig, GameInfo, GameKind, GameSnapshot, LaunchSpec,
    LayerDescription, LayerReader, LayerSource, LoadoutSlot, ReferenceGraph, Resolution, RootRole,
    ScanContext, list_slot_keys,
};
use crate::resolver::{
    Candidate, ContentSet, ForcedWinner, KeyId, KeyRules, Layer, LayerId, ModId, Precedence, ResolutionReason,
};
use crate::state::{AlternativeSelection, ChangeBuilder, InstallOutcome};
use crate::text::CountNoun;
use crate::{Progress, Result};

/// The registry entry for OpenSpades and ZeroSpades.
pub static KIND: GameKind = GameKind {
    id: "openspades",
    title: "OpenSpades",
    key_noun: CountNoun::FILE,
    roles: &[
        RootRole { name: "user", label: "Your Resources folder" },
        RootRole { name: "global", label: "The game's Resources folder" },
        RootRole { name: "cwd", label: "Resources in the working folder" },
        RootRole { name: "extra", label: "Extra Resources folder" },
    ],
    settings: &[settings::RULES, settings::PLATFORM],
    mod_format: &install::MOD_FORMAT,
    detect: detect::detect_installations,
    recognize: detect::recognize_directory,
    scan: |context| scan::scan_installation(context, None),
};

const STOCK_PAKS: &[&str] = &[
    "pak000-Nonfree.pak",
    "pak002-Base.pak",
    "pak005-Models.pak",
    "pak010-BaseSkin.pak",
    "pak050-Locales.pak",
    "pak999-References.pak",
    "font-unifont.pak",
];

/// One scan of an OpenSpades installation: the paks and loose files of each Resources directory.
pub(crate) struct OpenSpadesGame {
    config: GameConfig,
    info: GameInfo,
    settings: OpenSpadesSettings,
    paks: PakSet,
    layers: Vec<Arc<Layer>>,
    patch_rules: PatchRules,
    /// `None` unless the executable is ZeroSpades 0.0.9 or later.
    enabled_mods: Option<EnabledMods>,
    directory_mods: DirectoryMods,
    /// The generated patches in `Mods`.
    listed_patch_paths: Vec<PathBuf>,
}

impl PatchableGame for OpenSpadesGame {
    fn paks(&self) -> &PakSet {
        &self.paks
    }

    fn patch_rules(&self) -> &PatchRules {
        &self.patch_rules
    }

    fn compare_patch(&self, patch: &Pak, layer_id: &ModId) -> Option<(Ordering, ResolutionReason)> {
        if mods_directory::contains_pak(patch) {
            return Some((Ordering::Greater, rules::LISTED_LATER));
        }
        PrecedenceMode::Engine.get_precedence().compare_with_reason(patch, self.paks.find_by_id(layer_id)?)
    }
}

impl LayerSource for OpenSpadesGame {
    fn layers(&self) -> &[Arc<Layer>] {
        &self.layers
    }

    fn key_rules(&self) -> KeyRules {
        KeyRules { is_folded: true, last_duplicate_wins: false, is_non_content: pak::is_non_content }
    }

    fn open_layer<'a>(&'a self, layer: &'a Layer) -> Result<Box<dyn LayerReader + 'a>> {
        self.directory_mods.open_layer(&layer.id).map_or_else(|| self.paks.open_layer(layer), Ok)
    }

    fn explain_order(&self, higher: &Layer, lower: &Layer) -> ResolutionReason {
        if higher.list_entry.is_some() && lower.list_entry.is_some() {
            return rules::LISTED_LATER;
        }
        self.paks.explain_precedence(self.settings.precedence_mode.get_precedence(), higher, lower)
    }

    fn list_slot_keys(&self, name: &str, layer: &Layer) -> Option<Vec<Vec<u8>>> {
        list_slot_keys(self, self.get_loadout_slots(), name, layer, content::find_references)
    }

    fn lookup_key(&self, content: &ContentSet, request: &[u8]) -> Vec<Candidate> {
        lookup::find_candidates(self.settings.os, content, request)
    }
}

impl Deployer for OpenSpadesGame {
    fn plan_deployment<'a>(&'a self, snapshot: &'a GameSnapshot, progress: &'a Progress) -> Result<Plan<'a>> {
        let mut plan = pak::plan_deployment(self, snapshot, progress)?;
        plan.extend(plan::plan_list_update(self, snapshot, &plan));
        Ok(plan)
    }

    fn find_forced_winners(
        &self,
        resolution: &Resolution,
        changed_keys: Option<&[KeyId]>,
    ) -> Vec<(KeyId, ForcedWinner)> {
        patch::find_forced_winners(self, resolution, changed_keys)
    }
}

impl Game for OpenSpadesGame {
    fn info(&self) -> &GameInfo {
        &self.info
    }

    fn rescan(&self, context: ScanContext<'_>) -> Result<Arc<dyn Game>> {
        scan::scan_installation(context, Some(self))
    }

    fn read_references<'a>(
        &'a self,
        snapshot: &'a GameSnapshot,
        progress: &'a Progress,
    ) -> Result<Option<Box<dyn ReferenceGraph + 'a>>> {
        Ok(Some(Box::new(checks::ScriptReferences { snapshot, progress })))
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
        self.paks.install_download(snapshot, &install::INSTALL_RULES, None, download, selection, change)
    }

    fn describe_layer(&self, snapshot: &GameSnapshot, id: LayerId) -> LayerDescription {
        content::describe_layer(snapshot.content.get_layer(id))
    }

    fn get_loadout_slots(&self) -> &'static [LoadoutSlot] {
        content::SLOTS
    }

    fn build_launch_spec(&self) -> LaunchSpec {
        launch::build_launch_spec(&self.config, &self.info.home_directory)
    }
}
