//! Finds Shadowrun installations, their data directories and their executables.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{ASSETS_FILE_NAME, KIND, RESS_FILE_NAME};

use crate::model::{GameConfig, Host, LaunchMethod, LaunchSpec, OperatingSystem, RootRole, list_children};
use crate::text::get_file_name;

struct GameEdition {
    title: &'static str,
    steam_id: u32,
    /// The stem of its executable, `.app` bundle and `_Data` directory.
    program_name: &'static str,
}

static EDITIONS: [GameEdition; 3] = [
    GameEdition { title: "Shadowrun Returns", steam_id: 234_650, program_name: "Shadowrun" },
    GameEdition { title: "Shadowrun: Dragonfall", steam_id: 300_550, program_name: "Dragonfall" },
    GameEdition { title: "Shadowrun: Hong Kong", steam_id: 346_940, program_name: "SRHK" },
];

impl GameEdition {
    fn from_data_directory(data_directory: &Path) -> Option<&'static Self> {
        let name = data_directory
            .ancestors()
            .find_map(|directory| parse_program_name(directory.file_name()?.to_str()?))?;
        EDITIONS.iter().find(|edition| edition.program_name.eq_ignore_ascii_case(name))
    }
}

fn parse_program_name(directory: &str) -> Option<&str> {
    directory.strip_suffix("_Data").or_else(|| directory.strip_suffix(".app"))
}

/// Finds the directory of `resources.assets` at or below `directory`, in a Steam, GOG or macOS layout.
pub(crate) fn find_data_directory(directory: &Path) -> Option<PathBuf> {
    let is_searchable = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || parse_program_name(&name).is_some()
            || ["game", "Contents", "Resources", "MacOS", "Data"].contains(&&*name)
    };
    let walk = WalkDir::new(directory).follow_links(true).max_depth(7).sort_by_file_name().into_iter();
    let directories = walk.filter_entry(is_searchable).flatten().map(DirEntry::into_path);
    directories
        .filter(|directory| directory.join(ASSETS_FILE_NAME).is_file())
        .min_by_key(|directory| GameEdition::from_data_directory(directory).is_none())
}

/// Returns the data directory of the game whose directory, assets file or resS is `path`.
pub(super) fn find_source_game(path: &Path) -> Option<PathBuf> {
    let is_game_file = path.ends_with(ASSETS_FILE_NAME) || path.ends_with(RESS_FILE_NAME);
    let data_directory = find_data_directory(if is_game_file { path.parent()? } else { path })?;
    data_directory.join(RESS_FILE_NAME).is_file().then_some(data_directory)
}

/// Returns the title of the game in `data_directory`, or the directory's name if the edition is unknown.
pub(super) fn get_game_title(data_directory: &Path) -> String {
    GameEdition::from_data_directory(data_directory)
        .map_or_else(|| get_file_name(data_directory), |edition| edition.title.into())
}

/// Returns the config of the game at `path`, which is a directory or a file in it.
pub(crate) fn recognize_game(path: &Path, _: &Host) -> Option<GameConfig> {
    let directory = if path.is_file() { path.parent()? } else { path };
    let edition = GameEdition::from_data_directory(&find_data_directory(directory)?)?;
    Some(GameConfig::new(&KIND, edition.title).with_root(RootRole::DIRECTORY.name, directory))
}

/// Returns the launch methods of the game in `data_directory`: Steam first, then each possible executable.
pub(crate) fn build_launch_spec(data_directory: &Path) -> LaunchSpec {
    let bundle = data_directory
        .ancestors()
        .take(4)
        .find(|directory| directory.extension().is_some_and(|extension| extension == "app"));
    let directory = bundle.unwrap_or(data_directory).parent().unwrap_or(data_directory);
    let mut methods = Vec::new();
    if let Some(GameEdition { steam_id, program_name, .. }) = GameEdition::from_data_directory(data_directory)
    {
        methods.push(LaunchMethod::Steam(*steam_id));
        if let Some(bundle) = bundle {
            methods.push(LaunchMethod::Program(bundle.join("Contents/MacOS").join(program_name)));
        }
        let suffixes: &[&str] = if OperatingSystem::CURRENT == OperatingSystem::Windows {
            &[".exe"]
        } else {
            &["", ".x86_64", ".x86"]
        };
        for suffix in suffixes {
            methods.push(LaunchMethod::Program(directory.join(format!("{program_name}{suffix}"))));
        }
    }
    LaunchSpec {
        methods,
        arguments: Vec::new(),
        working_directory: directory.into(),
        process_prefixes: &["shadowrun", "dragonfall", "srhk"],
    }
}

/// Finds the installations on `host`, including those in Wine prefixes and on removable drives.
pub(crate) fn detect_games(host: &Host) -> Vec<GameConfig> {
    let wine_prefixes =
        list_children(&host.home_directory).filter(|directory| get_file_name(directory).starts_with(".wine"));
    let wine_hosts =
        wine_prefixes.map(|prefix| Host::from_root(OperatingSystem::Windows, &prefix.join("drive_c")));
    let mut directories = Vec::new();
    for host in std::iter::once(host.clone()).chain(wine_hosts) {
        directories.extend(EDITIONS.iter().flat_map(|edition| host.find_steam_app(edition.steam_id)));
        directories.extend(host.find_install_directories(&["shadowrun", "dragonfall", "srhk"]));
        directories.extend(list_children(&host.home_directory.join("Games/Heroic")));
        // Steam's library list omits a removable drive until Steam has seen it mounted.
        let removable_drives = list_children(&host.root_directory.join("run/media"))
            .flat_map(|user| list_children(&user).chain([user]));
        let libraries = removable_drives.chain(host.steam_directories.iter().cloned());
        directories.extend(libraries.flat_map(|library| list_children(&library.join("steamapps/common"))));
    }
    let mut seen_paths = HashSet::new();
    directories.retain(|directory| {
        directory.is_dir()
            && directory.canonicalize().is_ok_and(|canonical_path| seen_paths.insert(canonical_path))
    });
    directories.iter().filter_map(|directory| recognize_game(directory, host)).collect()
}
