//! Detects the installations and home paths of each title.

use std::path::{Path, PathBuf};

use super::KIND;
use super::executables::find_child;
use super::scan::EngineSelection;
use super::settings::BASE_GAME;
use super::titles::{TITLES, Title};
use crate::games::idtech3::paths;
use crate::games::idtech3::settings::FS_GAME;
use crate::games::pak::list_subdirectories;
use crate::get_file_name;
use crate::model::{GameConfig, Host, OperatingSystem, list_children};
use crate::state::disabled_name::DISABLED_SUFFIX;

/// The depth below a Flatpak's file directory at which a base path is searched for.
const MAX_FLATPAK_DEPTH: usize = 3;
/// The file that identifies GOG's Quake 3.
const GOG_MARKER: &str = "goggame-1441704920.info";

impl Title {
    fn has_base_game(&self, root: &Path) -> bool {
        find_child(root, self.base_game).is_some_and(|path| path.is_dir()) && (self.is_root)(root)
    }

    fn has_paks(&self, root: &Path) -> bool {
        find_child(root, self.base_game).is_some_and(|path| has_pk3_files(&path)) && (self.is_root)(root)
    }

    /// Builds the config of the installation at `base_path`, with the other roots that its engine searches.
    fn build_config(&'static self, base_path: Option<&Path>, host: &Host) -> GameConfig {
        let mut config = GameConfig::new(&KIND, self.name).with_setting(BASE_GAME.key, self.base_game);
        if let Some(base_path) = base_path {
            config = config.with_root("base", base_path);
        }
        let selection = EngineSelection::select(self, &config, host);
        if host.has_user() {
            config = add_home_roots(config, &selection, host);
        }
        // On Windows some engines detect the Steam and GOG installations themselves, and search them last.
        if host.os == OperatingSystem::Windows
            && base_path.is_some()
            && selection.build.spec.roots.contains(&"steam")
        {
            let gog_path =
                self.find_installations(host).into_iter().find(|path| path.join(GOG_MARKER).is_file());
            for (role, path) in [("steam", self.find_steam_installations(host).next()), ("gog", gog_path)] {
                if let Some(path) = path.filter(|path| Some(&**path) != base_path) {
                    config = config.with_root(role, path);
                }
            }
        }
        config
    }

    fn find_steam_installations(&self, host: &Host) -> impl Iterator<Item = PathBuf> {
        self.steam_app_id.into_iter().flat_map(|id| host.find_steam_app(id))
    }

    /// Lists the base paths in packages, the usual directories and Steam.
    fn find_installations(&self, host: &Host) -> Vec<PathBuf> {
        let package_paths = self.package_paths.iter().map(|path| host.root_directory.join(path));
        // Installers put games below their publisher's directory, and ET: Legacy into the home directory.
        let publishers = host.find_install_directories(&["lucasarts"]);
        let other_directories =
            publishers.iter().chain([&host.home_directory]).flat_map(|path| list_children(path));
        let is_named = |path: &PathBuf| {
            let name = get_file_name(path);
            !name.starts_with('.') && self.matches_keyword(&name)
        };
        let directories = package_paths
            .chain(host.find_install_directories(self.keywords))
            .chain(other_directories.filter(is_named))
            .chain(self.find_steam_installations(host));
        directories
            .filter_map(|directory| list_base_paths(&directory).find(|root| self.has_paks(root)))
            .collect()
    }

    fn matches_keyword(&self, name: &str) -> bool {
        self.keywords.iter().any(|keyword| name.to_lowercase().contains(keyword))
    }

    /// Detects one installation for each home path, or else a home path alone.
    fn detect_installations(&'static self, host: &Host) -> Vec<GameConfig> {
        let mut configs: Vec<GameConfig> = Vec::new();
        for base_path in self.find_installations(host) {
            let config = self.build_config(Some(&base_path), host);
            let home_path = config.get_root("home");
            if home_path.is_none() || configs.iter().all(|other| other.get_root("home") != home_path) {
                configs.push(config);
            }
        }
        if configs.is_empty() {
            let config = self.build_config(None, host);
            if config.get_root("home").is_some_and(|home| home.join(self.base_game).is_dir()) {
                configs.push(config);
            }
        }
        let flatpaks = host.list_flatpaks().into_iter().filter(|(id, _)| self.matches_keyword(id));
        configs.extend(flatpaks.map(|(id, files)| self.build_flatpak_config(&id, &files, host)));
        configs
    }

    /// Builds the config of the Flatpak `id`, whose read-only files are in `files`.
    fn build_flatpak_config(&'static self, id: &str, files: &Path, host: &Host) -> GameConfig {
        let entries =
            walkdir::WalkDir::new(files).max_depth(MAX_FLATPAK_DEPTH).sort_by_file_name().into_iter();
        let directories = entries.flatten().filter(|entry| entry.file_type().is_dir());
        let base_path = directories.map(walkdir::DirEntry::into_path).find(|root| self.has_paks(root));
        let config = GameConfig::new(&KIND, format!("{} (Flatpak)", self.name))
            .with_setting(BASE_GAME.key, self.base_game)
            .with_root("base", base_path.unwrap_or_else(|| files.into()));
        let selection = EngineSelection::select(self, &config, host);
        add_home_roots(config, &selection, &host.enter_flatpak(id))
    }
}

/// Adds the home path of the selected engine to `config`, with its config and state directories if it has any.
fn add_home_roots(mut config: GameConfig, selection: &EngineSelection, host: &Host) -> GameConfig {
    let Some(home_path) = selection.find_home_path(host) else { return config };
    if selection.build.spec.roots.contains(&"config")
        && let Some([config_path, state_path]) =
            selection.build.home.and_then(|home| home.find_split_paths(host, &home_path))
    {
        config = config.with_root("config", config_path).with_root("state", state_path);
    }
    config.with_root("home", home_path)
}

/// Lists the directories that may be the base path of a game that is installed in `directory`.
fn list_base_paths(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_bundle = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "app");
    let bundles = [directory.to_owned()].into_iter().chain(list_children(directory)).filter(is_bundle);
    let bundle_paths = bundles.flat_map(|bundle| {
        ["Contents", "Contents/MacOS", "Contents/Resources"].map(|path| bundle.join(path))
    });
    let subdirectories = ["GameData", "JediAcademy", "JediOutcast"].map(|name| find_child(directory, name));
    [directory.to_owned()].into_iter().chain(subdirectories.into_iter().flatten()).chain(bundle_paths)
}

pub(super) fn detect_installations(host: &Host) -> Vec<GameConfig> {
    TITLES.iter().flat_map(|title| title.detect_installations(host)).collect()
}

/// Recognizes an installation's directory, a root, or a game directory in one. A mod's directory becomes `fs_game`.
pub(super) fn recognize_directory(directory: &Path, host: &Host) -> Option<GameConfig> {
    let detected = detect_installations(host);
    let known_config =
        list_base_paths(directory).chain(directory.parent().map(Into::into)).find_map(|root| {
            // Quake 3 and Urban Terror share a home path, so a base game's own directory decides.
            let has_home = |config: &&GameConfig| config.get_root("home") == Some(&root);
            let is_named = |config: &&GameConfig| directory.ends_with(BASE_GAME.read_value(config));
            let home_config =
                detected.iter().filter(has_home).find(is_named).or(detected.iter().rfind(has_home));
            let config = home_config.cloned().or_else(|| {
                let mut titles = TITLES.iter().filter(|title| title.has_base_game(&root));
                let title = titles
                    .clone()
                    .find(|title| directory.ends_with(title.base_game))
                    .or(titles.next_back())?;
                Some(title.build_config(Some(&root), host))
            })?;
            let name = directory.strip_prefix(&root).ok().and_then(Path::to_str).unwrap_or_default();
            let is_mod = !name.is_empty()
                && !name.eq_ignore_ascii_case(BASE_GAME.read_value(&config))
                && has_pk3_files(directory);
            Some(if is_mod { config.with_setting(FS_GAME.key, name) } else { config })
        });
    known_config.or_else(|| recognize_standalone_game(directory, host))
}

/// Recognizes another game on the same engine. Its base game is the directory of pk3s whose name starts with
/// `base`, or the only such directory.
fn recognize_standalone_game(directory: &Path, host: &Host) -> Option<GameConfig> {
    let root = if has_pk3_files(directory) { directory.parent()? } else { directory };
    let mut directories = list_subdirectories(root);
    directories
        .retain(|name| has_pk3_files(&root.join(name)) && (root == directory || directory.ends_with(name)));
    let base_game = match &directories[..] {
        [name] => name,
        names => names.iter().find(|name| name.starts_with("base"))?,
    };
    let name = root.file_name().map_or(KIND.title.into(), |name| name.to_string_lossy());
    let mut config =
        GameConfig::new(&KIND, name).with_setting(BASE_GAME.key, base_game).with_root("base", root);
    if let Some(home_path) = find_standalone_home(root, base_game, host) {
        let config_path = host.config_directory.join(get_file_name(&home_path));
        if host.os == OperatingSystem::Linux
            && home_path.starts_with(&host.data_directory)
            && config_path.is_dir()
        {
            let state_path = host.state_directory.join(get_file_name(&home_path));
            config = config.with_root("config", config_path).with_root("state", state_path);
        }
        config = config.with_root("home", home_path);
    }
    Some(config)
}

/// Finds the home path of the unknown game at `root`: the only hidden or data directory
/// that has `base_game`. A name that many games use, such as `base`, also needs a matching directory name.
fn find_standalone_home(root: &Path, base_game: &str, host: &Host) -> Option<PathBuf> {
    let hidden_directories =
        list_children(&host.home_directory).filter(|path| get_file_name(path).starts_with('.'));
    let simplify_name =
        |path: &Path| get_file_name(path).to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let is_home = |path: &PathBuf| {
        path != root
            && path.join(base_game).is_dir()
            && (!["base", "main", "data"].contains(&base_game)
                || simplify_name(root).contains(&simplify_name(path)))
    };
    let candidates: Vec<PathBuf> =
        list_children(&host.data_directory).chain(hidden_directories).filter(is_home).collect();
    // A migration to the data directory leaves the old directory behind, and creates a config directory.
    let migrated = candidates.iter().find(|path| host.config_directory.join(get_file_name(path)).is_dir());
    match &candidates[..] {
        [home_path] => Some(home_path.clone()),
        _ => migrated.cloned(),
    }
}

pub(super) fn has_pk3_files(directory: &Path) -> bool {
    list_children(directory).any(|path| {
        paths::detect_pak_type(get_file_name(&path).replace(DISABLED_SUFFIX, "").as_bytes(), path.is_dir())
            .is_some()
    })
}
