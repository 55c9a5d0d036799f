//! Finds Yuuki installations and their JAR or class directory.

use std::path::{Path, PathBuf};

use super::files::{self, MANIFEST_FILE_NAME};
use super::{GameDirectories, KIND};
use crate::model::{GameConfig, Host, RootRole, list_children};

/// The path of the built-in pack inside the JAR or class directory.
pub(crate) const RESOURCE_DIRECTORY: &str = "yuuki/resource/";

/// Finds the installations in the usual directories of `host`.
pub(crate) fn detect_games(host: &Host) -> Vec<GameConfig> {
    host.find_install_directories(&["yuuki"])
        .iter()
        .filter(|directory| find_program(directory).is_some())
        .map(create_config)
        .collect()
}

/// Finds the nearest ancestor of `path` that contains the game. Its parent is the working directory instead
/// if only the parent has `mods/` or `build.xml`.
pub(crate) fn recognize_game(path: &Path, _: &Host) -> Option<GameConfig> {
    let has_game = |directory: &&Path| find_program(directory).is_some();
    let nearest_directory = path.ancestors().take(4).find(has_game)?;
    let is_working_directory = |directory: &&Path| {
        GameDirectories(directory.into()).get_mods_directory().is_dir()
            || directory.join("build.xml").is_file()
    };
    Some(create_config(
        nearest_directory
            .ancestors()
            .take(2)
            .filter(is_working_directory)
            .find(has_game)
            .unwrap_or(nearest_directory),
    ))
}

fn create_config(directory: impl Into<PathBuf>) -> GameConfig {
    GameConfig::new(&KIND, KIND.title).with_root(RootRole::DIRECTORY.name, directory)
}

/// Finds the game's JAR or class directory in `directory` or in the output of a build from source.
pub(crate) fn find_program(directory: &Path) -> Option<PathBuf> {
    // Descending order puts the later of two versions first.
    let list_descending = |directory: &Path| list_children(directory).rev();
    let manifest_path = format!("{RESOURCE_DIRECTORY}{MANIFEST_FILE_NAME}");
    let is_game_jar = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar"))
            && files::list_zip(path).is_ok_and(|files| files.iter().any(|file| file.name == manifest_path))
    };
    let child_paths = list_descending(directory);
    let mut jar_paths = [directory.join("yuuki.jar")]
        .into_iter()
        .chain(child_paths.clone())
        .chain(list_descending(&directory.join("dist")));
    jar_paths.find(is_game_jar).or_else(|| {
        let directories = [directory.into()]
            .into_iter()
            .chain(child_paths)
            .filter(|path| path.join(&manifest_path).is_file());
        // The source directory has the same resources but no compiled classes.
        directories.min_by_key(|path| !path.join("yuuki/Engine.class").is_file())
    })
}
