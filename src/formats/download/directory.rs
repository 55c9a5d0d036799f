//! Reads a directory as an unpacked archive.

use std::fs::File;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::{
    ArchiveError, DownloadEntry, DownloadSource, ExtractionTargets, MAX_ENTRIES, RawEntry, RawEntryKind,
    copy_entry, names,
};
use crate::text::{escape_invalid_utf8, get_file_name};
use crate::{IoContext, Progress, Result};

pub(super) struct DirectorySource(Vec<PathBuf>);

impl DirectorySource {
    pub(crate) fn list_entries(root: &Path) -> Result<(DownloadSource, Vec<RawEntry>), ArchiveError> {
        let mut files = Vec::new();
        let mut raw_entries = Vec::new();
        let canonical_root = root.canonicalize().with_path_context("read", root)?;
        let walker = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
        for directory_entry in walker.filter_entry(|directory_entry| {
            !names::is_ignored_name(&directory_entry.file_name().to_string_lossy())
        }) {
            if files.len() == MAX_ENTRIES {
                return Err(ArchiveError::TooManyEntries);
            }
            let directory_entry = directory_entry.map_err(Into::into).with_path_context("read", root)?;
            let path = directory_entry.path();
            // A link stands for its target only if that is a file of the same download.
            let is_internal_link = directory_entry.path_is_symlink()
                && path
                    .canonicalize()
                    .is_ok_and(|target| target.starts_with(&canonical_root) && target.is_file());
            let metadata = if is_internal_link { path.metadata() } else { path.symlink_metadata() };
            let metadata = metadata.with_path_context("read", path)?;
            let relative_path = directory_entry.path().strip_prefix(root).unwrap_or(directory_entry.path());
            raw_entries.push(RawEntry {
                name: escape_invalid_utf8(relative_path.as_os_str().as_encoded_bytes()),
                raw_name: relative_path.as_os_str().as_encoded_bytes().into(),
                size: metadata.len(),
                kind: match metadata.file_type() {
                    kind if kind.is_dir() => RawEntryKind::Directory,
                    kind if kind.is_file() => RawEntryKind::File,
                    _ => RawEntryKind::Link,
                },
            });
            files.push(directory_entry.into_path());
        }
        Ok((DownloadSource::Directory(Self(files)), raw_entries))
    }

    pub(crate) fn list_files(files: Vec<PathBuf>) -> Result<(DownloadSource, Vec<RawEntry>)> {
        let mut raw_entries = Vec::new();
        for file in &files {
            raw_entries.push(RawEntry {
                name: get_file_name(file),
                raw_name: file.file_name().unwrap_or_default().as_encoded_bytes().into(),
                size: file.metadata().with_path_context("read", file)?.len(),
                kind: RawEntryKind::File,
            });
        }
        Ok((DownloadSource::Directory(Self(files)), raw_entries))
    }

    pub(crate) fn get_entry_path(&self, entry: &DownloadEntry) -> &Path {
        &self.0[entry.index]
    }

    pub(crate) fn extract_entries(
        &self,
        targets: &ExtractionTargets,
        progress: &Progress,
    ) -> Result<(), ArchiveError> {
        targets.par_iter().try_for_each(|(_, destination)| {
            let path = self.get_entry_path(destination.0);
            copy_entry(&mut File::open(path).with_path_context("open", path)?, destination, progress)
        })
    }
}
