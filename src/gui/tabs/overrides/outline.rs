//! The expansion state of the tree's directories, and the rows that result from it.

use std::cmp::Ordering;

use bstr::{BStr, ByteSlice};
use foldhash::HashSet;

use super::{FilterMatches, TreeSource};
use crate::gui::extensions::PageExtensions;
use crate::gui::view::KeyFilter;
use crate::resolver::{DirectoryId, KeyId, KeyTree, fold_byte, fold_key};

/// The greatest match count at which a filter expands every directory.
const AUTO_EXPAND_LIMIT: u32 = 200;

/// The directory or key that a row shows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TreeItem {
    Directory(DirectoryId),
    Key(KeyId),
}

/// One visible row of the tree.
pub(crate) struct TreeRow {
    pub(crate) item: TreeItem,
    pub(crate) depth: usize,
    pub(crate) is_expanded: bool,
}

impl TreeRow {
    pub(super) fn get_path<'a>(&self, source: TreeSource<'a>) -> &'a BStr {
        let content = &source.resolution.content;
        match self.item {
            TreeItem::Directory(id) => {
                content.tree().map_or_default(|tree| tree.get_directory(id).path.as_bstr())
            }
            TreeItem::Key(key) => content.get_key_label(key),
        }
    }
}

/// The set of expanded directories.
#[derive(Default)]
pub(crate) struct ExpansionState {
    /// Incremented whenever a directory is expanded or collapsed.
    pub(crate) version: u64,
    /// Case-folded paths, which unlike ids stay valid after a rescan.
    expanded_paths: HashSet<Vec<u8>>,
    /// The filter that has expanded every directory, and the paths collapsed since then.
    auto_expansion: Option<(KeyFilter, HashSet<Vec<u8>>)>,
}

fn compare_names(a: &BStr, b: &BStr) -> Ordering {
    a.iter().map(|&byte| fold_byte(byte)).cmp(b.iter().map(|&byte| fold_byte(byte)))
}

impl ExpansionState {
    pub(super) fn sync_with_filter(&mut self, filter: Option<&KeyFilter>, matches: Option<&FilterMatches>) {
        let match_count = matches.map_or(0, |matches| matches.get_directory_counts(DirectoryId::ROOT).0);
        let filter = if match_count <= AUTO_EXPAND_LIMIT { filter } else { None };
        if filter != self.auto_expansion.as_ref().map(|(filter, _)| filter) {
            self.auto_expansion = filter.map(|filter| (filter.clone(), HashSet::default()));
            self.version += 1;
        }
    }

    fn is_expanded(&self, path: &[u8]) -> bool {
        match &self.auto_expansion {
            Some((_, collapsed_paths)) => !collapsed_paths.contains(&fold_key(path)),
            None => self.expanded_paths.contains(&fold_key(path)),
        }
    }

    pub(crate) fn toggle_directory(&mut self, path: &[u8]) {
        let exceptions = self
            .auto_expansion
            .as_mut()
            .map_or(&mut self.expanded_paths, |(_, collapsed_paths)| collapsed_paths);
        if !exceptions.remove(&fold_key(path)) {
            exceptions.insert(fold_key(path));
        }
        self.version += 1;
    }

    pub(crate) fn expand_ancestors(&mut self, key: &[u8]) {
        let key = fold_key(key);
        self.expanded_paths.extend(key.find_iter("/").map(|slash| key[..=slash].into()));
        self.version += 1;
    }

    pub(super) fn build_rows(&self, source: TreeSource<'_>, extensions: &PageExtensions) -> Vec<TreeRow> {
        let mut rows = Vec::new();
        if let Some(tree) = source.resolution.content.tree() {
            let badge_providers = if source.matches.is_none() { extensions } else { &[] };
            self.add_rows(&mut rows, (source, tree, badge_providers), DirectoryId::ROOT, 0);
        }
        rows
    }

    fn add_rows(
        &self,
        rows: &mut Vec<TreeRow>,
        context @ (source, tree, badge_providers): (TreeSource<'_>, &KeyTree, &PageExtensions),
        id: DirectoryId,
        depth: usize,
    ) {
        let content = &source.resolution.content;
        let directory = tree.get_directory(id);
        let count_keys = |id| {
            source
                .matches
                .map_or(tree.get_directory(id).counts.key_count, |matches| matches.get_directory_counts(id).0)
        };
        let has_badge = |id| source.find_directory_badge(badge_providers, id).is_some();
        let mut directories: Vec<DirectoryId> = directory
            .subdirectories
            .iter()
            .copied()
            .filter(|&id| count_keys(id) > 0 || has_badge(id))
            .collect();
        directories.sort_by_cached_key(|&id| fold_key(tree.get_directory_name(id)));
        for id in directories {
            let is_expanded = self.is_expanded(&tree.get_directory(id).path);
            rows.push(TreeRow { item: TreeItem::Directory(id), depth, is_expanded });
            if is_expanded {
                self.add_rows(rows, context, id, depth + 1);
            }
        }

        // A key without a winner appears only if it matches a filter or has a badge.
        let has_badge = |key| source.find_key_badge(badge_providers, key).is_some();
        let is_shown = |&key: &KeyId| {
            source.matches.map_or(content.get_winner(key).is_some() || has_badge(key), |matches| {
                matches.has_key(key) && content.has_entries(key)
            })
        };
        let get_name =
            |key| content.get_key_label(key).get(directory.path.len()..).unwrap_or_default().as_bstr();
        let mut keys: Vec<(&BStr, KeyId)> =
            directory.keys.iter().copied().filter(is_shown).map(|key| (get_name(key), key)).collect();
        keys.sort_by(|(a, _), (b, _)| compare_names(a, b));
        rows.extend(keys.into_iter().map(|(_, key)| TreeRow {
            item: TreeItem::Key(key),
            depth,
            is_expanded: false,
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expand_ancestors_expands_every_parent_when_key_is_nested() {
        let mut state = ExpansionState::default();
        state.expand_ancestors(b"Models/Weapons/rifle.kv6");
        assert!(state.is_expanded(b"models/"));
        assert!(state.is_expanded(b"MODELS/weapons/"));
        assert!(!state.is_expanded(b"sounds/"));
    }

    #[test]
    fn toggle_directory_preserves_manual_state_when_filter_auto_expands() {
        let mut state = ExpansionState::default();
        state.toggle_directory(b"maps/");
        state.sync_with_filter(Some(&KeyFilter { conflicts_only: true, ..KeyFilter::default() }), None);
        state.toggle_directory(b"maps/");
        assert!(!state.is_expanded(b"maps/"));
        assert!(state.is_expanded(b"sounds/"));

        state.sync_with_filter(None, None);
        assert!(state.is_expanded(b"maps/"));
        assert!(!state.is_expanded(b"sounds/"));
    }
}
