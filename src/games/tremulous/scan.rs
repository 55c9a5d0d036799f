//! Selects the file system variant of an installation, and adapts it to the shared scanner.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::detect::{self, DetectedVariant};
use super::install::INSTALL_RULES;
use super::settings::{self, TremulousSettings};
use super::{
    BASEMOD, EngineVersion, FileSystemVariant, ROOTS, checks, classic, defaults, libraries, newfs, wiki,
};
use crate::deploy::DryRunOverlay;
use crate::games::idtech3::settings::{BASE_GAME, FS_BASEGAME, FS_GAME};
use crate::games::idtech3::{Engine, EngineHook, IdTech3Game, Mount, MountCategory};
use crate::games::pak::{self, Pak};
use crate::model::{Finding, GameConfig, GameSnapshot};
use crate::resolver::Availability;

/// The state from which a variant classifies the mounts of one installation.
pub(super) struct TremulousHook {
    pub(crate) variant: &'static FileSystemVariant,
    pub(crate) detected: DetectedVariant,
    pub(crate) settings: TremulousSettings,
    /// The effective `fs_game`, which is empty if the setting names a reserved directory.
    pub(crate) fs_game: String,
    /// The names of the top-level directories of all roots.
    pub(crate) directories: BTreeSet<String>,
    /// The rank of the root in which the game is installed.
    pub(crate) installation_root_rank: usize,
    /// Cached, because listing them visits every entry and a menu requests them every frame.
    map_names: OnceLock<Vec<String>>,
}

/// Configures the variant that `config` selects or, for `auto`, the detected one.
pub(super) fn create_engine(config: &GameConfig) -> Engine {
    let roots = pak::list_distinct_roots(config, ROOTS);
    let settings = TremulousSettings::parse(config);
    let detected = detect::detect_variant(roots.iter().map(|&(_, path)| path));
    let variant = settings.variant.unwrap_or(detected.variant);
    let fs_game = &settings.common.fs_game;
    let hook = TremulousHook {
        variant,
        detected,
        fs_game: if variant.is_reserved_directory(fs_game) { String::new() } else { fs_game.clone() },
        settings,
        directories: roots.iter().flat_map(|(_, path)| pak::list_subdirectories(path)).collect(),
        installation_root_rank: roots.len().saturating_sub(1),
        map_names: OnceLock::new(),
    };
    let engine = Engine::new(&variant.spec, hook.settings.common.clone(), &INSTALL_RULES, config);
    Engine {
        search_directories: hook.list_search_directories(),
        mod_directory: hook.get_mod_directory().into(),
        selector: Some(&settings::RULES),
        remark: Some(hook.describe_variant()),
        hook: Box::new(hook),
        ..engine
    }
}

impl TremulousHook {
    pub(super) fn is_variant(&self, variant: &FileSystemVariant) -> bool {
        std::ptr::eq(self.variant, variant)
    }

    fn has_basemod(&self) -> bool {
        self.variant.is_reserved_directory(BASEMOD)
    }

    fn list_search_directories(&self) -> Vec<String> {
        let mut directories = (self.variant.list_search_directories)(self);
        let mut seen_names = BTreeSet::new();
        directories.retain(|name| !name.is_empty() && seen_names.insert(name.to_ascii_lowercase()));
        directories
    }

    fn get_mod_directory(&self) -> &str {
        match self.fs_game.as_str() {
            "" if self.has_basemod() => BASEMOD,
            "" => classic::get_base_game(self),
            fs_game => fs_game,
        }
    }

    fn describe_variant(&self) -> String {
        let title = self.variant.spec.title;
        if self.is_variant(self.detected.variant) {
            format!("It follows the {title} rules, because {}.", self.detected.evidence)
        } else {
            format!("It follows the {title} rules, as set.")
        }
    }

    /// Lists the versions that can be previewed, newest first.
    fn list_versions(&self) -> Vec<String> {
        let mut versions = BTreeSet::from([EngineVersion::V1_1, EngineVersion::GPP, EngineVersion::V1_3]);
        if self.is_variant(&wiki::VARIANT) {
            versions
                .extend(self.directories.iter().filter_map(|name| EngineVersion::from_directory_name(name)));
        }
        versions.iter().rev().map(EngineVersion::to_string).collect()
    }
}

impl EngineHook for TremulousHook {
    fn classify_mount(&self, engine: &Engine, mount: &mut Mount) {
        if self.has_basemod() && mount.get_game_directory().eq_ignore_ascii_case(&self.fs_game) {
            mount.category = MountCategory::Mod;
        } else if self.has_basemod() && mount.get_game_directory().eq_ignore_ascii_case(BASEMOD) {
            mount.category = MountCategory::Basemod;
        }
        // A renamed copy ranks as default content but is not stock, so the user can disable it.
        mount.is_stock = defaults::find_by_name(mount)
            .is_some_and(|default_pak| Some(default_pak.checksum) == mount.checksum);
        (self.variant.classify_mount)(self, engine, mount);
        if mount.is_library && !self.settings.libraries_enabled {
            mount.availability = Availability::Unused(libraries::LIBRARIES_DISABLED);
        }
    }

    fn add_nested_paks(&self, paks: &mut Vec<Pak>, overlay: &DryRunOverlay) {
        if self.is_variant(&newfs::VARIANT) {
            newfs::add_nested_paks(paks, overlay);
        }
    }

    fn list_libraries(&self, pak: &Pak) -> Vec<Pak> {
        libraries::list_library_paks(pak, self.variant.resolve_module)
    }

    fn reclassify_mounts(&self, sorted_mounts: &mut [Mount]) -> bool {
        self.is_variant(&newfs::VARIANT)
            && !self.settings.map.is_empty()
            && newfs::prioritize_current_map(&self.settings.map, sorted_mounts)
    }

    fn check_health(&self, game: &IdTech3Game, snapshot: &GameSnapshot) -> Vec<Finding> {
        checks::run_game_checks(self, game, snapshot)
    }

    fn suggest_setting_values(&self, game: &IdTech3Game, key: &str) -> Vec<String> {
        if key == settings::VERSION.key {
            self.list_versions()
        } else if key == settings::MAP.key {
            self.map_names.get_or_init(|| list_map_names(game)).clone()
        } else if key == FS_GAME.key {
            let mut directories = game.list_game_directories();
            directories.retain(|name| !self.variant.is_reserved_directory(name));
            directories
        } else if key == FS_BASEGAME.key || key == BASE_GAME.key {
            game.list_game_directories()
        } else {
            Vec::new()
        }
    }
}

fn list_map_names(game: &IdTech3Game) -> Vec<String> {
    let keys = game.paks.iter().flat_map(|pak| pak.listing.entries.iter()).map(|entry| entry.get_key());
    let names = keys.filter_map(|key| key.strip_prefix(b"maps/")?.strip_suffix(b".bsp"));
    let names: BTreeSet<String> = names.map(|name| String::from_utf8_lossy(name).into()).collect();
    names.into_iter().collect()
}
