//! The original locations of the files that Pakstack has moved.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Relocation, RootedPath};
use crate::resolver::ModId;

/// How a game's files differ from their original state. `restore` reverses it. Unlike the history, it never
/// expires.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// The original path of each moved file or directory, by its current path. The original path of an
    /// installed file is in the store.
    pub(crate) origins: BTreeMap<RootedPath, RootedPath>,
    /// The digests of the files and directories that Pakstack created. Only these may be deleted from the
    /// store.
    #[serde(rename = "made")]
    pub created_digests: BTreeSet<u32>,
}

/// What the restores since the last profile switch have moved. The next switch reverses it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RestoreRecord {
    /// The moves, in the order in which they were made.
    pub(crate) relocations: Vec<Relocation>,
    /// The paks that were moved out of the game. Each profile that existed then has an override for them.
    pub(crate) mods: BTreeSet<ModId>,
}

impl RestoreRecord {
    /// Returns whether there is nothing to reverse.
    pub(crate) fn is_empty(&self) -> bool {
        self.relocations.is_empty()
    }
}

impl Provenance {
    /// Records that `from` was moved to `to`.
    pub(crate) fn record_move(&mut self, from: &RootedPath, to: &RootedPath) {
        // The game never reads the library, so a restore has nothing to revert there.
        if from.is_in_library() || to.is_in_library() {
            return;
        }
        let origin = self.find_origin(from);
        self.origins.remove(from);
        self.origins.remove(to);
        // The descendants of a directory move with it.
        let descendants = self
            .origins
            .range(from..)
            .map_while(|(rooted_path, _)| Some((rooted_path.clone(), rooted_path.rebase_path(from, to)?)));
        for (old_path, new_path) in descendants.collect::<Vec<_>>() {
            if let Some(descendant_origin) = self.origins.remove(&old_path) {
                self.origins.insert(new_path, descendant_origin);
            }
        }
        if origin != self.find_origin(to) && !(origin.is_retained() && to.is_retained()) {
            self.origins.insert(to.clone(), origin);
        }
    }

    fn find_origin(&self, rooted_path: &RootedPath) -> RootedPath {
        let mut ancestors = rooted_path
            .path
            .ancestors()
            .map(|path| RootedPath { role: rooted_path.role.clone(), path: path.into() });
        ancestors
            .find_map(|ancestor| rooted_path.rebase_path(&ancestor, self.origins.get(&ancestor)?))
            .unwrap_or_else(|| rooted_path.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_path(path: &str) -> RootedPath {
        RootedPath { role: "home".into(), path: path.into() }
    }

    #[test]
    fn record_move_removes_origin_when_file_returns_to_it() {
        let mut provenance = Provenance::default();
        provenance.record_move(&create_path("a"), &create_path("b"));
        provenance.record_move(&create_path("b"), &create_path("a"));
        assert!(provenance.origins.is_empty());
    }

    #[test]
    fn record_move_keeps_origin_of_descendant_when_directory_moves() {
        let mut provenance = Provenance::default();
        provenance.record_move(&create_path("file"), &create_path("old/file"));
        provenance.record_move(&create_path("old"), &create_path("new"));
        assert_eq!(provenance.find_origin(&create_path("new/file")), create_path("file"));
        assert_eq!(provenance.find_origin(&create_path("new/other")), create_path("old/other"));
    }
}
