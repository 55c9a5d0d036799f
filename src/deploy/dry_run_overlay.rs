//! A view of the file system with the renames of a dry run applied.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::{Error, IoContext, Result, get_file_name};

/// The renames of a dry run. Scans list their mods through it, so that a dry run plans from the same layers
/// as the real change.
///
/// It maps each rename's destination to the real path of the content, and each source to `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DryRunOverlay(BTreeMap<PathBuf, Option<PathBuf>>);

/// A file or directory returned by [`DryRunOverlay::list_directory`].
pub(crate) struct ListedPath {
    /// The path after the overlay's renames.
    pub(crate) path: PathBuf,
    /// The path from which to read the content. It differs from `path` only in a dry run.
    pub(crate) content_path: PathBuf,
    /// Whether it is a directory, after following symlinks.
    pub(crate) is_directory: bool,
}

impl DryRunOverlay {
    /// Records a rename of `from` to `to`. Fails if `from` would be missing or `to` would exist.
    pub(crate) fn record_rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        let content_path =
            self.resolve_path(from).ok_or_else(|| Error::ChangedOnDisk { path: from.into() })?;
        self.0.insert(from.into(), None);
        if self.resolve_path(to).is_some() {
            return Err(Error::AlreadyExists { path: to.into() });
        }
        self.0.insert(to.into(), Some(content_path));
        Ok(())
    }

    /// Returns the real path of the file or directory that was renamed to `path`.
    pub(crate) fn find_move_source(&self, path: &Path) -> Option<PathBuf> {
        self.0.get(path)?.clone()
    }

    /// Returns the real path of the content at `path`, or `None` if `path` would not exist.
    fn resolve_path(&self, path: &Path) -> Option<PathBuf> {
        let content_path = match path.ancestors().find_map(|ancestor| self.0.get_key_value(ancestor)) {
            Some((ancestor, content_path)) => {
                content_path.as_ref()?.iter().chain(path.strip_prefix(ancestor).ok()?).collect()
            }
            None => path.to_path_buf(),
        };
        content_path.symlink_metadata().is_ok().then_some(content_path)
    }

    /// Returns the names of the subdirectories of `directory` that exist only because of a rename into them.
    pub(crate) fn list_new_subdirectories(&self, directory: &Path) -> BTreeSet<String> {
        let destinations = self.0.iter().filter(|(_, content_path)| content_path.is_some());
        let parents = destinations.filter_map(|(path, _)| path.parent());
        parents
            .filter(|parent| parent.parent() == Some(directory) && !parent.exists())
            .map(get_file_name)
            .collect()
    }

    /// Lists the files and directories directly in `directory`, sorted by path. A missing `directory` is
    /// empty.
    pub(crate) fn list_directory(&self, directory: &Path) -> Result<Vec<ListedPath>> {
        let mut entries = Vec::new();
        let mut add_entry = |path: PathBuf, content_path: PathBuf, file_type: Option<fs::FileType>| {
            let file_type = file_type.filter(|file_type| !file_type.is_symlink());
            // Engines skip dangling symlinks, and opening a pipe would block.
            if let Some(file_type) = file_type.or_else(|| Some(content_path.metadata().ok()?.file_type()))
                && (file_type.is_file() || file_type.is_dir())
            {
                entries.push(ListedPath { path, content_path, is_directory: file_type.is_dir() });
            }
        };
        match fs::read_dir(directory) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            listing => {
                for directory_entry in listing.with_path_context("read", directory)? {
                    let directory_entry = directory_entry.with_path_context("read", directory)?;
                    let path = directory_entry.path();
                    if !self.0.contains_key(&path) {
                        add_entry(path.clone(), path, directory_entry.file_type().ok());
                    }
                }
            }
        }
        for (path, content_path) in self.0.iter().filter(|(path, _)| path.parent() == Some(directory)) {
            if let Some(content_path) = content_path {
                add_entry(path.clone(), content_path.clone(), None);
            }
        }
        entries.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        Ok(entries)
    }
}

impl ListedPath {
    /// Returns the file name as text, for an id or a label.
    pub(crate) fn get_name(&self) -> String {
        get_file_name(&self.path)
    }
}
