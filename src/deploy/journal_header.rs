//! The first line of a journal: its version, and the roots to which its paths are relative.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::any_path;

/// Version 1 has no header, and absolute paths.
pub(super) const JOURNAL_VERSION: u32 = 2;

/// Converts between absolute paths and the journal's `ROLE/relative/path`. The default converts nothing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct JournalHeader {
    pub(super) version: u32,
    /// The store comes first.
    #[serde(default)]
    roots: Vec<JournalRoot>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct JournalRoot {
    role: String,
    #[serde(with = "any_path")]
    path: PathBuf,
}

impl JournalHeader {
    /// Describes the store at `store_directory`, and the game's `roots` as (role, path).
    pub(super) fn new(store_directory: &Path, roots: &[(String, PathBuf)]) -> Self {
        let store_roots = ["store", "store-parent"].into_iter().zip(store_directory.ancestors());
        let game_roots = roots.iter().map(|(role, path)| (role.as_str(), path.as_path()));
        let roots = store_roots.chain(game_roots);
        let roots = roots.map(|(role, path)| JournalRoot { role: role.into(), path: path.into() });
        Self { version: JOURNAL_VERSION, roots: roots.collect() }
    }

    /// Replaces each recorded root with the one that has its role in `current`.
    pub(super) fn relocate_roots(&mut self, current: &Self) {
        let is_store_moved = self.roots.first() != current.roots.first();
        for root in &mut self.roots {
            // Two games may share a store and differ in another root, so a root that has not moved is kept.
            let has_content = root.path.read_dir().is_ok_and(|mut entries| entries.next().is_some());
            if (is_store_moved || !has_content)
                && let Some(current_root) = current.roots.iter().find(|other| other.role == root.role)
            {
                root.path.clone_from(&current_root.path);
            }
        }
    }

    /// Returns `path` relative to the innermost root that contains it, or as an absolute path if none does.
    pub(super) fn to_relative_path(&self, path: &Path) -> PathBuf {
        let candidates =
            self.roots.iter().filter_map(|root| Some((root, path.strip_prefix(&root.path).ok()?)));
        match candidates.min_by_key(|(_, relative_path)| relative_path.as_os_str().len()) {
            Some((root, relative_path)) => Path::new(&root.role).iter().chain(relative_path).collect(),
            None => std::path::absolute(path).unwrap_or_else(|_| path.into()),
        }
    }

    /// Reverses [`Self::to_relative_path`].
    pub(super) fn resolve_path(&self, path: &Path) -> PathBuf {
        let resolve =
            |root: &JournalRoot| Some(root.path.iter().chain(path.strip_prefix(&root.role).ok()?).collect());
        self.roots.iter().find_map(resolve).unwrap_or_else(|| path.into())
    }
}
