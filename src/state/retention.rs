//! Limits the size of the history and of the retained files that only it references.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Edit, GameState, Profile, RootedPath, Store};
use crate::deploy::FileStamp;

/// The maximum length of the undo history.
const MAX_UNDO_STEPS: usize = 200;
/// The size limit of the files retained for the history. The latest step is kept regardless.
const MAX_HISTORY_BYTES: u64 = 2_000_000_000;

/// The amount of data that the store holds for undo and restore.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct StoreUsage {
    /// The number of steps that can be undone.
    pub(crate) undo_steps: usize,
    /// The total size of the retained files.
    #[serde(rename = "kept_bytes")]
    pub(crate) retained_bytes: u64,
}

impl StoreUsage {
    /// Measures the history in `state` and the retained directories of `store`.
    pub(crate) fn measure_store(undo_steps: usize, store: &Store) -> Self {
        Self {
            undo_steps,
            retained_bytes: store
                .list_retained_directories()
                .iter()
                .map(|directory| PathSummary::scan_path(directory).size)
                .sum(),
        }
    }
}

impl fmt::Display for StoreUsage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changes = if self.undo_steps == 1 { "change" } else { "changes" };
        write!(
            formatter,
            "{} {changes} to undo, {} of kept files",
            self.undo_steps,
            indicatif::DecimalBytes(self.retained_bytes)
        )
    }
}

/// The total size, latest modification time and digest of a file, or of the files in a directory.
struct PathSummary {
    size: u64,
    modified: u64,
    digest: u32,
}

impl PathSummary {
    fn scan_path(path: &Path) -> Self {
        let mut size = 0;
        let mut modified = 0;
        let mut hasher = crc32fast::Hasher::new();
        let entries = walkdir::WalkDir::new(path).follow_root_links(false).sort_by_file_name();
        for file in entries.into_iter().flatten().filter(|entry| !entry.file_type().is_dir()) {
            let Ok(relative_path) = file.path().strip_prefix(path) else { continue };
            let Ok(metadata) = file.metadata() else { continue };
            let stamp = FileStamp::from_walk_metadata(&metadata);
            size += stamp.size;
            modified = modified.max(stamp.modified);
            hasher.update(relative_path.as_os_str().as_encoded_bytes());
            hasher.update(&stamp.size.to_le_bytes());
            hasher.update(&stamp.modified.to_le_bytes());
        }
        Self { size, modified, digest: hasher.finalize() }
    }
}

/// Hashes the relative paths and stamps of the files at `path`. Moving `path` preserves the digest, and
/// editing any of its files changes it.
pub fn compute_digest(path: &Path) -> u32 {
    PathSummary::scan_path(path).digest
}

fn iter_replacement_paths(profile: &Profile) -> impl Iterator<Item = &RootedPath> {
    profile.replacements.values().map(|replacement| &replacement.rooted_path)
}

impl Edit {
    pub(super) fn list_rooted_paths(&self) -> Vec<&RootedPath> {
        match self {
            Self::Relocate(relocation) => vec![&relocation.from, &relocation.to],
            Self::Replace { before, after, .. } => {
                before.iter().chain(after).map(|replacement| &replacement.rooted_path).collect()
            }
            Self::Profile { before, after, .. } => {
                before.iter().chain(after).flat_map(iter_replacement_paths).collect()
            }
            Self::Annotate { .. }
            | Self::SetEnabled { .. }
            | Self::Order { .. }
            | Self::Reorder { .. }
            | Self::EnabledOverrides { .. }
            | Self::RestoreRecord { .. }
            | Self::Pin { .. }
            | Self::Activate { .. }
            | Self::IgnoreFindings { .. } => Vec::new(),
        }
    }
}

impl GameState {
    /// Compacts the steps, and drops the oldest beyond the limits.
    ///
    /// Returns the retained paths to delete once this state is
    /// saved: those that are unreferenced, over the size limit, and unchanged since Pakstack created them.
    pub fn prune_history(&mut self, store: &Store) -> Vec<PathBuf> {
        let retained = store
            .list_retained_directories()
            .into_iter()
            .filter_map(|directory| fs::read_dir(directory).ok())
            .flatten()
            .flatten();
        let mut unreferenced: HashMap<PathBuf, PathSummary> =
            retained.map(|entry| (entry.path(), PathSummary::scan_path(&entry.path()))).collect();
        // Returns the size of the retained file, or zero if it was already marked.
        let mut mark_referenced = |rooted_path: &RootedPath| {
            if !rooted_path.is_retained() {
                return 0;
            }
            let Ok(path) = store.resolve_path(rooted_path) else { return 0 };
            path.ancestors()
                .find_map(|ancestor| unreferenced.remove(ancestor))
                .map_or(0, |summary| summary.size)
        };
        let profiles = self.profiles.others.values().chain([&self.profiles.current]);
        let replacement_paths = profiles.flat_map(iter_replacement_paths);
        let redo_paths = self.redo.iter().flat_map(|step| &step.edits).flat_map(Edit::list_rooted_paths);
        for rooted_path in replacement_paths.chain(self.provenance.origins.keys()).chain(redo_paths) {
            mark_referenced(rooted_path);
        }

        let mut step_count = 0;
        let mut total_bytes = 0;
        for step in self.undo.iter().rev().take(MAX_UNDO_STEPS) {
            if total_bytes > MAX_HISTORY_BYTES {
                break;
            }
            total_bytes +=
                step.edits.iter().flat_map(Edit::list_rooted_paths).map(&mut mark_referenced).sum::<u64>();
            step_count += 1;
        }
        self.undo.drain(..self.undo.len() - step_count);
        for step in self.undo.iter_mut().chain(&mut self.redo) {
            step.compact_edits();
        }

        // An unreferenced file may be the user's last copy of a download, so the newest are kept up to the limit.
        let created_digests = &mut self.provenance.created_digests;
        let mut deletable: Vec<_> = unreferenced
            .into_iter()
            .filter(|(_, summary)| created_digests.contains(&summary.digest))
            .collect();
        deletable.sort_by_key(|(_, summary)| Reverse(summary.modified));
        let mut expired_paths = Vec::new();
        for (path, summary) in deletable {
            total_bytes += summary.size;
            if total_bytes > MAX_HISTORY_BYTES && created_digests.remove(&summary.digest) {
                expired_paths.push(path);
            }
        }
        expired_paths
    }
}
