//! The installation that receives a download.

use std::collections::HashSet;
use std::path::Path;

use super::layout::get_extension;
use super::{GameDirectories, PakInstallRules};
use crate::games::pak::list_subdirectories;
use crate::model::GameSnapshot;
use crate::resolver::{LayerOrigin, ModId};

/// A game's [`PakInstallRules`], with the directories and stock files that one installation has.
pub(super) struct InstallTarget<'a> {
    pub(crate) snapshot: &'a GameSnapshot,
    pub(crate) rules: &'a PakInstallRules,
    /// `None` if the game loads paks directly from its roots.
    pub(crate) game_directories: Option<GameDirectories<'a>>,
    pub(crate) game_name: &'a str,
    pub(crate) home_directory: &'a Path,
    pub(crate) stock_paths: Vec<&'a str>,
    /// The game directories that contain layers in any root, and the default one.
    existing_game_directories: Vec<String>,
    /// In lower case.
    content_directories: HashSet<String>,
}

impl<'a> InstallTarget<'a> {
    pub(crate) fn new(
        snapshot: &'a GameSnapshot,
        rules: &'a PakInstallRules,
        game_directories: Option<GameDirectories<'a>>,
    ) -> Self {
        let stock_layers = snapshot.game.layers().iter().filter(|layer| layer.origin == LayerOrigin::Stock);
        let stock_keys = stock_layers.flat_map(|layer| layer.entries.iter().map(|entry| entry.get_key()));
        let stock_paths: Vec<&str> = stock_keys.filter_map(|key| str::from_utf8(key).ok()).collect();
        let stock_directories = stock_paths.iter().filter_map(|path| Some(path.split_once('/')?.0));
        let content_directories = stock_directories
            .chain(rules.content_directories.iter().copied())
            .map(str::to_ascii_lowercase)
            .collect();
        Self {
            snapshot,
            rules,
            game_directories,
            game_name: &snapshot.config.name,
            home_directory: &snapshot.game.info().home_directory,
            stock_paths,
            existing_game_directories: game_directories
                .map_or_default(|directories| list_game_directories(snapshot, directories.default)),
            content_directories,
        }
    }

    /// Returns the id that a scan gives the pak at `path`: that of the first of the innermost roots.
    pub(crate) fn format_mod_id(&self, path: &Path) -> ModId {
        let relative_paths = self.snapshot.kind.roles.iter().filter_map(|root| {
            Some((root.name, path.strip_prefix(self.snapshot.config.get_root(root.name)?).ok()?))
        });
        let (role, relative_path) =
            relative_paths.min_by_key(|(_, path)| path.iter().count()).unwrap_or(("", path));
        ModId::new(format!("{role}/{}", relative_path.display()).replace('\\', "/"))
    }

    /// Returns the game directory for files whose download names `directory`. Empty if the game has none.
    pub(crate) fn get_game_directory<'b>(&'b self, directory: Option<&'b str>) -> &'b str {
        self.game_directories.map_or("", |directories| directory.unwrap_or(directories.default))
    }

    /// Returns the game directory that a download means by a directory called `name`, if the game knows it.
    pub(crate) fn find_game_directory(&self, name: &str) -> Option<String> {
        let base_directory = self.game_directories?.base;
        let is_name = |candidate: &str| candidate.eq_ignore_ascii_case(name);
        let existing = self.existing_game_directories.iter().map(String::as_str).find(|other| is_name(other));
        let directory = existing
            .or_else(|| {
                self.rules.base_directory_aliases.iter().any(|alias| is_name(alias)).then_some(base_directory)
            })
            .or_else(|| self.rules.standard_game_directories.iter().copied().find(|other| is_name(other)));
        directory.map(String::from)
    }

    /// Returns the stock paths in lower case.
    pub(crate) fn collect_stock_keys(&self) -> HashSet<Vec<u8>> {
        self.stock_paths.iter().map(|path| path.as_bytes().to_ascii_lowercase()).collect()
    }

    pub(crate) fn is_content_directory(&self, name: &str) -> bool {
        self.content_directories.contains(&name.to_ascii_lowercase())
    }

    /// Returns whether the engine reads a file called `name` from the top level of a pak.
    pub(crate) fn is_top_level_file(&self, name: &str) -> bool {
        self.rules.top_level_extensions.contains(&get_extension(name).as_str())
    }
}

fn list_game_directories(snapshot: &GameSnapshot, default_directory: &str) -> Vec<String> {
    let directories_with_layers: HashSet<&str> =
        snapshot.game.layers().iter().filter_map(|layer| layer.id.as_str().split('/').nth(1)).collect();
    let subdirectories = snapshot.config.roots.iter().flat_map(|root| list_subdirectories(&root.path));
    subdirectories
        .filter(|name| directories_with_layers.contains(name.as_str()))
        .chain([default_directory.into()])
        .collect()
}
