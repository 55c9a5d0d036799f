//! An engine's spec combined with the settings of one installation.

use super::pure::{self, PureMode, PureServer};
use super::settings::{self, EngineSettings};
use super::{EngineSpec, IdTech3Game, LaunchTarget, Mount, MountCategory};
use crate::deploy::DryRunOverlay;
use crate::games::pak::{Pak, PakInstallRules, PakType};
use crate::model::{Finding, GameConfig, GameSnapshot, Setting};
use crate::resolver::{Availability, ResolutionReason};

/// The reason that a mount outside the search directories is unused.
pub(crate) const INACTIVE_DIRECTORY: ResolutionReason =
    ResolutionReason::new("inactive-folder", "its folder is not the chosen mod");
const PURE_PK3DIR: ResolutionReason = ResolutionReason::new("pure-pk3dir", "a pure server allows no pk3dir");
const UNSUPPORTED_PK3DIR: ResolutionReason =
    ResolutionReason::new("unsupported-pk3dir", "this engine does not load pk3dirs");
/// The reason that a downloaded pak is unused while no server requests it.
pub(super) const SERVER_DOWNLOAD: ResolutionReason =
    ResolutionReason::new("server-download", "it loads only on a server that uses it");

/// Selects and configures the engine of an installation. Each game supplies one, which runs once per scan.
pub(crate) type EngineFactory = fn(&GameConfig) -> Engine;

/// An [`EngineSpec`] under the settings of one installation.
///
/// [`Self::new`] configures the standard search path of `fs_game`, `fs_basegame` and the base game. A game
/// replaces the fields in which its engine differs.
pub(crate) struct Engine {
    /// The static rules.
    pub(crate) spec: &'static EngineSpec,
    /// The settings as configured.
    pub(crate) settings: EngineSettings,
    /// The server as this engine interprets `settings`.
    pub(crate) server: PureServer,
    /// The searched game directories, highest first, whether or not they exist.
    pub(crate) search_directories: Vec<String>,
    /// The game's rules for installing downloads.
    pub(crate) install_rules: &'static PakInstallRules,
    /// The game directory into which mods are installed.
    pub(crate) mod_directory: String,
    /// The programs that start this engine, and the roots that they receive.
    pub(crate) launch_target: LaunchTarget,
    /// The setting that selects `spec`, if the game has several engines.
    pub(crate) selector: Option<&'static Setting>,
    /// The sentence that says why `spec` applies.
    pub(crate) remark: Option<String>,
    /// The behaviour that `spec` cannot express.
    pub(crate) hook: Box<dyn EngineHook>,
}

impl Engine {
    /// Configures `spec` with the standard search path for `settings`.
    pub(crate) fn new(
        spec: &'static EngineSpec,
        settings: EngineSettings,
        install_rules: &'static PakInstallRules,
        config: &GameConfig,
    ) -> Self {
        let default_mod = spec.search.default_mod;
        let fs_game = if settings.fs_game.is_empty() { default_mod } else { &settings.fs_game };
        let search_directories = build_search_order([fs_game, &settings.fs_basegame, &settings.base_game]);
        // A pak in the default mod would be missing from every other mod.
        let mod_directory = search_directories.iter().find(|name| *name != default_mod);
        Self {
            spec,
            server: PureServer::new(&settings, &spec.purity),
            settings,
            install_rules,
            mod_directory: mod_directory.cloned().unwrap_or_default(),
            launch_target: LaunchTarget::new(spec, config),
            search_directories,
            selector: None,
            remark: None,
            hook: Box::new(DefaultHook),
        }
    }

    /// Returns whether the first search directory is a mod, and not a base game.
    fn has_mod(&self) -> bool {
        let base_games = [&self.settings.fs_basegame, &self.settings.base_game];
        self.search_directories.first().is_some_and(|name| !base_games.contains(&name))
    }

    /// Creates the classified mount of `pak`. `is_library` marks a result of [`EngineHook::list_libraries`].
    pub(super) fn create_mount(&self, pak: Pak, checksum: Option<i32>, is_library: bool) -> Mount {
        let is_searched = pak.directory.rank < self.search_directories.len();
        let mut mount = Mount {
            category: if is_searched { MountCategory::Base } else { MountCategory::Inactive },
            is_stock: self.spec.stock_paks.iter().any(|stock_paks| stock_paks.contains_pak(&pak)),
            is_in_mod: pak.directory.rank == 0 && self.has_mod(),
            pak,
            checksum,
            pure_list_index: None,
            default_content_index: None,
            has_current_map: false,
            is_download: false,
            is_library,
            availability: Availability::Usable,
            group: Default::default(),
        };
        self.hook.classify_mount(self, &mut mount);
        mount
    }

    /// Sets the availability, pure list index and group of `mount` as an engine with a search path does. Such
    /// an engine has no semipure mode, so it enforces any list.
    pub(crate) fn classify_by_search_path(&self, mount: &mut Mount) {
        let search = &self.spec.search;
        let download_directory =
            search.download_directory.filter(|directory| mount.get_subdirectory() == Some(directory.name));
        mount.is_download = download_directory.is_some();
        if mount.category == MountCategory::Inactive {
            mount.availability = Availability::Unused(INACTIVE_DIRECTORY);
        } else if mount.pak.pak_type == PakType::Directory && !search.mounts_pk3dirs {
            mount.availability = Availability::Unused(UNSUPPORTED_PK3DIR);
        } else if self.server.pure_mode != PureMode::Unpure {
            mount.pure_list_index = self.server.find_list_index(mount);
            mount.availability = match mount.pak.pak_type {
                PakType::Directory => Availability::Unused(PURE_PK3DIR),
                PakType::Archive | PakType::Loose => self.server.get_availability(mount),
            };
        } else if let Some(directory) = download_directory {
            mount.availability = match mount.pak.pak_type {
                PakType::Archive => directory.archive_availability,
                PakType::Directory | PakType::Loose => directory.loose_availability,
            };
        } else if let Some(prefix) = search.download_prefix
            && mount.pak.name.to_ascii_lowercase().starts_with(prefix.as_bytes())
        {
            mount.availability = Availability::Unused(SERVER_DOWNLOAD);
        }
        mount.group = match mount.pure_list_index {
            Some(_) => pure::PURE_LIST_GROUP.into(),
            None => format!("{} in the {} path", mount.pak.directory.name, mount.pak.directory.role).into(),
        };
    }
}

/// The extension points for an engine whose mounts depend on checksums, versions or the current map.
///
/// The default methods implement an engine that its [`EngineSpec`] describes completely.
pub(crate) trait EngineHook: Send + Sync {
    /// Sets the fields of `mount` that the precedence rules compare, its availability and its group.
    fn classify_mount(&self, engine: &Engine, mount: &mut Mount) {
        engine.classify_by_search_path(mount);
    }

    /// Extends `paks`, the contents of one game directory, with the paks mounted from its subdirectories.
    fn add_nested_paks(&self, _paks: &mut Vec<Pak>, _overlay: &DryRunOverlay) {}

    /// Lists the dynamic libraries in `pak`, each as a pak whose only entry is the qvm that it replaces.
    fn list_libraries(&self, _pak: &Pak) -> Vec<Pak> {
        Vec::new()
    }

    /// Sets the fields that depend on the order of `sorted_mounts`, and returns whether to sort them again.
    fn reclassify_mounts(&self, _sorted_mounts: &mut [Mount]) -> bool {
        false
    }

    /// Returns the findings that only this engine can have.
    fn check_health(&self, _game: &IdTech3Game, _snapshot: &GameSnapshot) -> Vec<Finding> {
        Vec::new()
    }

    /// Implements [`crate::model::Game::suggest_setting_values`] for the setting `key`.
    fn suggest_setting_values(&self, game: &IdTech3Game, key: &str) -> Vec<String> {
        let mut directories = game.list_game_directories();
        if key == settings::FS_GAME.key || key == settings::FS_BASEGAME.key {
            directories.retain(|name| Some(name) != game.engine.search_directories.last());
        } else if key != settings::BASE_GAME.key {
            directories.clear();
        }
        directories
    }
}

struct DefaultHook;

impl EngineHook for DefaultHook {}

/// Returns `names`, highest first, without empty names. A repeated name keeps its lowest position.
pub(crate) fn build_search_order<const N: usize>(names: [&str; N]) -> Vec<String> {
    let is_kept = |&(index, name): &(usize, &&str)| {
        !name.is_empty() && !names[index + 1..].iter().any(|lower| lower.eq_ignore_ascii_case(name))
    };
    names.iter().enumerate().filter(is_kept).map(|(_, &name)| name.into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn build_search_order_keeps_lowest_position_when_name_repeats() {
        assert_eq!(build_search_order(["BASE", "", "middle", "base"]), ["middle", "base"]);
    }
}
