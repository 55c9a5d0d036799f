//! A game's `.pakstack/` directory, and root-relative paths that stay valid when the game is moved.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::deploy::{DryRunOverlay, any_path};
use crate::{Error, Result};

const STORE_ROLE: &str = "store";

/// A path below one of the game's roots, or below the store.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct RootedPath {
    /// The role of the root, or `store`.
    pub(crate) role: String,
    /// The path relative to that root.
    #[serde(with = "any_path")]
    pub(crate) path: PathBuf,
}

impl RootedPath {
    /// Returns a new random path in the store's retained directory. It contains `name`, and has an extension
    /// that no engine mounts.
    pub(crate) fn generate_store_path(name: &str) -> Self {
        let sanitized = name.chars().filter(|c| c.is_alphanumeric() || "-_.".contains(*c)).take(40);
        let name = format!("{:08x}-{}.kept", fastrand::u32(..), sanitized.collect::<String>());
        Self { role: STORE_ROLE.into(), path: format!("{}/{name}", Store::RETAINED_DIRECTORY).into() }
    }

    /// Returns this path after a move of `from` to `to`, or `None` if it is neither `from` nor inside it.
    pub(super) fn rebase_path(&self, from: &Self, to: &Self) -> Option<Self> {
        if self.role != from.role {
            return None;
        }
        let relative_path = self.path.strip_prefix(&from.path).ok()?;
        Some(Self { role: to.role.clone(), path: to.path.iter().chain(relative_path).collect() })
    }

    /// Returns whether the path is inside the store's library directory.
    pub(super) fn is_in_library(&self) -> bool {
        self.role == STORE_ROLE && self.path.starts_with(Store::LIBRARY_DIRECTORY)
    }

    /// Returns whether the path is inside a retained directory.
    pub(crate) fn is_retained(&self) -> bool {
        let store_relative_path = if self.role == STORE_ROLE {
            Ok(&*self.path)
        } else {
            self.path.strip_prefix(Store::DIRECTORY_NAME)
        };
        store_relative_path.is_ok_and(|path| path.starts_with(Store::RETAINED_DIRECTORY))
    }
}

/// The locations of one game's `.pakstack/` directory and roots.
///
/// The store contains the state file, the journal, staged files and retained files. This value only names
/// them, and converts between [`RootedPath`]s and absolute paths; it never writes.
#[derive(Clone, Debug)]
pub struct Store {
    directory: PathBuf,
    roots: Vec<(String, PathBuf)>,
    /// The moves of the dry run in progress; empty otherwise.
    pub(crate) overlay: DryRunOverlay,
}

impl Store {
    /// The name of the store's directory.
    pub(crate) const DIRECTORY_NAME: &str = ".pakstack";
    /// The subdirectory for removed mods, undone installs and replacements.
    pub(crate) const RETAINED_DIRECTORY: &str = crate::deploy::RETAINED_DIRECTORY;
    /// The subdirectory for the user's source material, such as songs. A restore leaves it unchanged.
    pub(crate) const LIBRARY_DIRECTORY: &str = "library";

    /// Describes the store inside `parent_directory`, for a game with these `roots` as (role, path).
    pub fn new(parent_directory: &Path, roots: impl IntoIterator<Item = (String, PathBuf)>) -> Self {
        Self {
            directory: parent_directory.join(Self::DIRECTORY_NAME),
            roots: roots.into_iter().collect(),
            overlay: DryRunOverlay::default(),
        }
    }

    /// Returns the path of the `.pakstack/` directory.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Returns the game's roots as (role, path).
    pub(crate) fn roots(&self) -> &[(String, PathBuf)] {
        &self.roots
    }

    /// Returns the path of the state file.
    pub(crate) fn get_state_path(&self) -> PathBuf {
        self.directory.join("state.ron")
    }

    /// Returns the directory in which new files are prepared. The holder of the lock may empty it.
    pub(crate) fn get_staging_directory(&self) -> PathBuf {
        self.directory.join("work")
    }

    /// Returns an unused path at which to retain `rooted_path`. Each root has its own retained directory, so
    /// the move is always a rename, which preserves symlinks, directories, times and permissions.
    pub(crate) fn generate_retained_path(&self, rooted_path: &RootedPath) -> RootedPath {
        let unique_path = RootedPath::generate_store_path(
            &rooted_path.path.file_name().unwrap_or_default().to_string_lossy(),
        );
        let root_contains_store = self
            .iter_roots()
            .any(|(role, base)| role == rooted_path.role && self.directory.starts_with(base));
        if root_contains_store {
            return unique_path;
        }
        RootedPath {
            role: rooted_path.role.clone(),
            path: Path::new(Self::DIRECTORY_NAME).join(unique_path.path),
        }
    }

    /// Returns the existing paths that [`RootedPath::generate_store_path`] generated for `name`, sorted.
    pub fn find_retained_paths(&self, name: &str) -> Vec<PathBuf> {
        let entries = self.directory.join(Self::RETAINED_DIRECTORY).read_dir();
        let suffix = format!("-{name}.kept");
        let paths = entries.into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<PathBuf> =
            paths.filter(|path| path.to_string_lossy().ends_with(&suffix)).collect();
        paths.sort();
        paths
    }

    /// Returns the retained directory of the store and of each root.
    pub(super) fn list_retained_directories(&self) -> BTreeSet<PathBuf> {
        let stores = self
            .roots
            .iter()
            .map(|(_, root)| root.join(Self::DIRECTORY_NAME))
            .chain([self.directory.clone()]);
        stores.map(|store| store.join(Self::RETAINED_DIRECTORY)).collect()
    }

    fn iter_roots(&self) -> impl Iterator<Item = (&str, &PathBuf)> {
        self.roots.iter().map(|(role, path)| (role.as_str(), path)).chain([(STORE_ROLE, &self.directory)])
    }

    /// Returns the absolute path of `rooted_path`. Fails if its role is unknown or it would leave its root.
    pub(crate) fn resolve_path(&self, rooted_path: &RootedPath) -> Result<PathBuf> {
        if is_normal_relative_path(&rooted_path.path)
            && let Some((_, base)) = self.iter_roots().find(|(role, _)| *role == rooted_path.role)
        {
            return Ok(base.join(&rooted_path.path));
        }
        let role = &rooted_path.role;
        let cause = format!("it is not inside a `{role}` folder of this game. Check the game's settings.");
        Err(Error::new_invalid(&rooted_path.path, cause))
    }

    /// Returns where to read the content of `rooted_path`. In a dry run, that may be a staged file.
    pub(crate) fn resolve_content_path(&self, rooted_path: &RootedPath) -> Result<PathBuf> {
        let path = self.resolve_path(rooted_path)?;
        Ok(self.overlay.find_move_source(&path).unwrap_or(path))
    }

    /// Returns `path` relative to the innermost root that contains it. Fails if no root does.
    pub(crate) fn to_rooted_path(&self, path: &Path) -> Result<RootedPath> {
        let nearest = self
            .iter_roots()
            .filter_map(|(role, base)| Some((role, path.strip_prefix(base).ok()?)))
            .filter(|(_, relative_path)| is_normal_relative_path(relative_path))
            .min_by_key(|(_, relative_path)| relative_path.as_os_str().len());
        let rooted_path =
            nearest.map(|(role, relative_path)| RootedPath { role: role.into(), path: relative_path.into() });
        rooted_path.ok_or_else(|| {
            Error::new_invalid(path, "it is outside the game's folders, so Pakstack leaves it alone.")
        })
    }
}

fn is_normal_relative_path(relative_path: &Path) -> bool {
    relative_path.components().next().is_some()
        && relative_path.components().all(|part| matches!(part, Component::Normal(_)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_store() -> Store {
        let roots = [("base", "/game"), ("home", "/game/home")];
        Store::new(Path::new("/game/home"), roots.map(|(role, path)| (role.into(), path.into())))
    }

    #[test]
    fn to_rooted_path_selects_innermost_root_when_roots_are_nested() {
        let expected = RootedPath { role: "home".into(), path: "a.pk3".into() };
        assert_eq!(create_store().to_rooted_path(Path::new("/game/home/a.pk3")).ok(), Some(expected));
    }

    #[test]
    fn resolve_path_fails_when_path_is_not_below_a_known_root() {
        for (role, path) in [("home", "../a.pk3"), ("home", "/a.pk3"), ("home", ""), ("unknown", "a.pk3")] {
            let rooted_path = RootedPath { role: role.into(), path: path.into() };
            assert!(create_store().resolve_path(&rooted_path).is_err(), "{rooted_path:?}");
        }
    }
}
