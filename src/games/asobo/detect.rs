//! Detects and launches installations. An installation is a directory with BigFiles at depth one or two.

use std::path::{Path, PathBuf};

use super::KIND;
use super::scan::{FileTree, is_bigfile};
use crate::formats::bigfile::{BigFile, GameTitle};
use crate::model::list_children;
use crate::model::{GameConfig, Host, LaunchMethod, LaunchSpec, OperatingSystem, RootRole};

/// The directories that contain the BigFiles of the supported games.
const DATA_DIRECTORIES: [&str; 4] = ["DATAS", "WORLD", "RTC", "RTE"];

/// The games' executables. Ratatouille's is `overlay.exe`.
const EXECUTABLE_NAMES: &[&str] = &["fuel.exe", "overlay.exe", "wall-e.exe", "up.exe"];

const FUEL_STEAM_APP_ID: u32 = 12_800;

pub(crate) fn detect_games(host: &Host) -> Vec<GameConfig> {
    let mut directories = host.find_steam_app(FUEL_STEAM_APP_ID);
    directories.extend(
        host.steam_directories.iter().flat_map(|steam| list_children(&steam.join("steamapps/common"))),
    );
    // Disc versions install below their publisher's name.
    let install_directories =
        host.find_install_directories(&["fuel", "ratatouille", "wall-e", "codemasters", "thq", "disney"]);

    directories.extend(
        install_directories
            .iter()
            .flat_map(|directory| walkdir::WalkDir::new(directory).max_depth(2).into_iter().flatten())
            .map(|entry| entry.into_path()),
    );
    directories.retain(|directory| list_children(directory).any(|entry| is_data_directory(&entry)));
    directories.sort();
    directories.dedup();
    directories.iter().filter_map(|directory| recognize_game(directory, host)).collect()
}

pub(crate) fn recognize_game(directory: &Path, _: &Host) -> Option<GameConfig> {
    let root = if is_data_directory(directory) { directory.parent().unwrap_or(directory) } else { directory };
    let candidate_paths = list_children(root).flat_map(|entry| list_children(&entry).chain([entry]));
    let mut bigfiles = candidate_paths.filter(|path| is_bigfile(path) && path.is_file()).peekable();
    bigfiles.peek()?;
    // An unknown version has no title. The scan reports that version.
    let title = bigfiles.find_map(|path| BigFile::read_version(&path).ok()?.find_title());
    Some(
        GameConfig::new(&KIND, title.map_or("Asobo game", GameTitle::get_name))
            .with_root(RootRole::DIRECTORY.name, root),
    )
}

/// Lists the launch methods. The FMTK loader is first, because its mods load only when it starts the game.
pub(crate) fn build_launch_spec(root: &Path, stock: &FileTree) -> LaunchSpec {
    // On other systems, a Windows executable requires Steam's Proton or a custom command that uses Wine.
    let create_native_method = |path: PathBuf| {
        (OperatingSystem::CURRENT == OperatingSystem::Windows).then_some(LaunchMethod::Program(path))
    };
    let is_fuel =
        stock.iter_bigfiles().any(|(_, file)| file.get_version().find_title() == Some(GameTitle::Fuel));
    let steam = is_fuel.then_some(LaunchMethod::Steam(FUEL_STEAM_APP_ID));
    let programs = EXECUTABLE_NAMES
        .iter()
        .filter_map(|name| create_native_method(root.join(&stock.find_source(name)?.relative_path)));
    let methods =
        create_native_method(root.join("fmtk.exe")).into_iter().chain(steam).chain(programs).collect();
    LaunchSpec {
        methods,
        working_directory: root.into(),
        process_prefixes: EXECUTABLE_NAMES,
        ..LaunchSpec::default()
    }
}

fn is_data_directory(path: &Path) -> bool {
    path.file_name().is_some_and(|name| DATA_DIRECTORIES.iter().any(|known| name.eq_ignore_ascii_case(known)))
}
