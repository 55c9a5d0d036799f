//! The keys as a directory tree, with incrementally updated counts for each directory.

use bstr::{BStr, BString, ByteSlice};
use foldhash::HashMap;
use hashbrown::HashTable;
use rayon::prelude::*;

use super::{ContentSet, KeyCounts, KeyId, KeyRules, KeyStatus, LayerId, key};

/// The maximum directory depth, which bounds the cost of one key. Deeper segments join the file name.
const MAX_DEPTH: usize = 32;
/// The number of keys that one parallel task groups.
const KEYS_PER_CHUNK: u32 = 8192;

/// The id of a directory in one [`KeyTree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DirectoryId(u32);

impl DirectoryId {
    /// The root directory.
    pub(crate) const ROOT: Self = Self(0);

    /// Returns the id as an index into [`KeyTree::directories`].
    pub(crate) fn to_index(self) -> usize {
        self.0 as usize
    }
}

/// One directory of a [`KeyTree`].
#[derive(Clone, Default)]
pub struct DirectoryNode {
    /// The path with its trailing slash, or the empty string for the root.
    pub path: BString,
    /// The parent directory, which only the root lacks.
    pub(crate) parent: Option<DirectoryId>,
    /// The direct subdirectories.
    pub(crate) subdirectories: Vec<DirectoryId>,
    /// Every key that was ever directly in this directory, in no particular order.
    pub(crate) keys: Vec<KeyId>,
    /// The totals over this directory and its descendants.
    pub counts: KeyCounts,
    /// The number of keys that each layer wins in this directory and its descendants.
    pub win_counts: HashMap<LayerId, u32>,
}

/// The keys of a content set, arranged by directory. A parent's id is always lower than its children's.
#[derive(Clone)]
pub struct KeyTree {
    rules: KeyRules,
    directories: Vec<DirectoryNode>,
    by_path: HashTable<DirectoryId>,
    key_directories: Vec<DirectoryId>,
}

impl KeyTree {
    fn new(rules: KeyRules) -> Self {
        Self {
            rules,
            directories: vec![DirectoryNode::default()],
            by_path: HashTable::new(),
            key_directories: Vec::new(),
        }
    }

    /// Returns every directory, indexed by [`DirectoryId::to_index`].
    pub fn directories(&self) -> &[DirectoryNode] {
        &self.directories
    }

    /// Returns the directory `id`.
    pub(crate) fn get_directory(&self, id: DirectoryId) -> &DirectoryNode {
        &self.directories[id.to_index()]
    }

    /// Finds the directory `path`, which ends in a slash.
    pub(crate) fn find_directory(&self, path: &[u8]) -> Option<DirectoryId> {
        let is_match = |&id: &DirectoryId| self.rules.is_same_key(&self.get_directory(id).path, path);
        self.by_path.find(key::widen_hash(key::hash_key(path)), is_match).copied()
    }

    /// Returns the last path segment of the directory `id`.
    pub(crate) fn get_directory_name(&self, id: DirectoryId) -> &BStr {
        let directory = self.get_directory(id);
        let start = directory.parent.map_or(0, |parent| self.get_directory(parent).path.len());
        directory.path[start..directory.path.len().saturating_sub(1)].as_bstr()
    }

    /// Returns the directory that contains `key`.
    pub(crate) fn get_key_directory(&self, key: KeyId) -> DirectoryId {
        self.key_directories[key.to_index()]
    }

    /// Iterates from `directory` up to the root, inclusive.
    pub(crate) fn iter_ancestors(&self, directory: DirectoryId) -> impl Iterator<Item = DirectoryId> {
        std::iter::successors(Some(directory), |&directory| self.get_directory(directory).parent)
    }

    /// Inserts `keys` into the parent directory of the path `text`.
    pub(super) fn insert_keys(&mut self, keys: &[KeyId], text: &[u8]) {
        let directory_id = self.get_or_insert_directory(self.get_parent_path(text));
        for key in keys {
            self.key_directories
                .resize(self.key_directories.len().max(key.to_index() + 1), DirectoryId::ROOT);
            self.key_directories[key.to_index()] = directory_id;
        }
        self.directories[directory_id.to_index()].keys.extend(keys);
    }

    fn get_parent_path<'a>(&self, path: &'a [u8]) -> &'a [u8] {
        let trimmed_path = &path[..path.len().saturating_sub(1)];
        let slashes = trimmed_path
            .iter()
            .enumerate()
            .filter(|&(_, &byte)| byte == b'/' || (byte == b'\\' && self.rules.is_folded));
        &path[..slashes.take(MAX_DEPTH).last().map_or(0, |(position, _)| position + 1)]
    }

    fn get_or_insert_directory(&mut self, path: &[u8]) -> DirectoryId {
        if path.is_empty() {
            return DirectoryId::ROOT;
        }
        let hash_path = |path: &[u8]| key::widen_hash(key::hash_key(path));
        if let Some(id) = self.find_directory(path) {
            return id;
        }
        let parent = self.get_or_insert_directory(self.get_parent_path(path));
        let id = DirectoryId(self.directories.len() as u32);
        self.directories.push(DirectoryNode {
            path: path.into(),
            parent: Some(parent),
            ..DirectoryNode::default()
        });
        self.directories[parent.to_index()].subdirectories.push(id);
        self.by_path
            .insert_unique(hash_path(path), id, |id| hash_path(&self.directories[id.to_index()].path));
        id
    }

    /// Adds `delta` keys with this `winner` and `status` to the directory of `key` and to its ancestors.
    pub(super) fn update_counts(&mut self, key: KeyId, winner: LayerId, status: KeyStatus, delta: i32) {
        let mut next = Some(self.get_key_directory(key));
        while let Some(id) = next {
            let directory = &mut self.directories[id.to_index()];
            directory.counts.add_keys(status, delta);
            let win_count = directory.win_counts.entry(winner).or_default();
            *win_count = win_count.wrapping_add_signed(delta);
            if *win_count == 0 {
                directory.win_counts.remove(&winner);
            }
            next = directory.parent;
        }
    }
}

impl ContentSet {
    /// Builds [`Self::tree`], which later updates maintain. Only the window needs it.
    pub fn build_tree(&mut self) {
        let mut tree = KeyTree::new(self.rules);
        let chunk_starts =
            (0..self.get_key_capacity() as u32).into_par_iter().step_by(KEYS_PER_CHUNK as usize);
        let groups: Vec<_> = chunk_starts.map(|first_key| self.group_keys(first_key)).collect();
        for keys in groups.iter().flatten() {
            let key = keys[0];
            tree.insert_keys(keys, self.get_key_text(key));
            if let Some(winner) = self.get_winner(key) {
                tree.update_counts(key, winner.layer, self.get_key_status(key), keys.len() as i32);
            }
        }
        self.tree = Some(tree);
    }

    /// Groups the chunk of keys that starts at `first_key` by directory, winning layer and status.
    fn group_keys(&self, first_key: u32) -> Vec<Vec<KeyId>> {
        let mut groups: Vec<Vec<KeyId>> = Vec::new();
        let mut group_indices = HashMap::default();
        for key in (first_key..self.get_key_capacity() as u32).take(KEYS_PER_CHUNK as usize).map(KeyId) {
            let Some(first_entry) = self.get_first_entry(key) else { continue };
            let text: &[u8] = self.get_entry(first_entry).get_key();
            let last_slash = memchr::memrchr2(b'/', b'\\', &text[..text.len().saturating_sub(1)]);
            let group_key = (
                &text[..last_slash.map_or(0, |slash| slash + 1)],
                first_entry.layer,
                self.get_key_status(key),
            );
            let group_index = *group_indices.entry(group_key).or_insert(groups.len());
            groups.resize_with(groups.len().max(group_index + 1), Vec::new);
            groups[group_index].push(key);
        }
        groups
    }
}
