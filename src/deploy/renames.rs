//! Simulates a batch of renames before running it, so that the journal has the stamp of every moved file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::journal::{DirtyDirectories, JournalRecord};
use super::{Disk, FileStamp};
use crate::{Error, Result};

pub(super) struct RenameOperation {
    pub(crate) from: PathBuf,
    pub(crate) to: PathBuf,
    pub(crate) condition: RenamePrecondition,
}

/// The condition that the source of a rename must satisfy.
pub(super) enum RenamePrecondition {
    Exists,
    MatchesStamp(FileStamp),
    /// The source is an empty directory. Otherwise the rename is skipped.
    Empty,
}

/// The renames that share one line of the journal.
#[derive(Default)]
pub(super) struct RenameBatch {
    pub(crate) records: Vec<JournalRecord>,
    /// The stamp that each affected path will have after `records`, or `None` if it will not exist.
    planned_stamps: HashMap<PathBuf, Option<FileStamp>>,
    /// For each directory, the number of its children that `planned_stamps` says will exist.
    planned_child_counts: HashMap<PathBuf, usize>,
}

impl RenameBatch {
    /// Returns whether the batch must be applied before a rename to `to` is added. That is so if `to` is a
    /// directory, which a rollback could not distinguish from its successor, or a file that the batch may
    /// move under another spelling on a case-insensitive file system.
    pub(crate) fn needs_flush_before(&self, RenameOperation { to, .. }: &RenameOperation) -> bool {
        FileStamp::from_path(to).is_some_and(|existing_stamp| {
            existing_stamp == FileStamp::DIRECTORY || !self.planned_stamps.contains_key(to)
        })
    }

    /// Validates a rename against the planned state, and records it with any missing parent directories.
    pub(crate) fn add_rename(
        &mut self,
        RenameOperation { from, to, condition }: RenameOperation,
    ) -> Result<()> {
        let stamp = match (condition, self.get_planned_stamp(&from)) {
            (RenamePrecondition::Empty, Some(FileStamp::DIRECTORY)) if self.is_directory_empty(&from) => {
                FileStamp::DIRECTORY
            }
            (RenamePrecondition::Empty, _) => return Ok(()),
            (RenamePrecondition::Exists, Some(stamp)) => stamp,
            (RenamePrecondition::MatchesStamp(expected), Some(stamp)) if stamp == expected => stamp,
            _ => return Err(Error::ChangedOnDisk { path: from }),
        };
        if self.get_planned_stamp(&to).is_some() {
            return Err(Error::AlreadyExists { path: to });
        }
        let missing_directories =
            to.ancestors().skip(1).take_while(|directory| self.get_planned_stamp(directory).is_none());
        for directory in missing_directories.map(Path::to_path_buf).collect::<Vec<_>>().into_iter().rev() {
            self.set_planned_stamp(&directory, Some(FileStamp::DIRECTORY));
            self.records.push(JournalRecord::CreateDirectory(directory));
        }
        self.set_planned_stamp(&from, None);
        self.set_planned_stamp(&to, Some(stamp));
        self.records.push(JournalRecord::Rename { from, to, stamp });
        Ok(())
    }

    fn set_planned_stamp(&mut self, path: &Path, stamp: Option<FileStamp>) {
        let previous_stamp = self.planned_stamps.insert(path.into(), stamp).flatten();
        let child_count = self.planned_child_counts.entry(path.parent().unwrap_or(path).into()).or_default();
        *child_count = *child_count + usize::from(stamp.is_some()) - usize::from(previous_stamp.is_some());
    }

    fn get_planned_stamp(&self, path: &Path) -> Option<FileStamp> {
        self.planned_stamps.get(path).copied().unwrap_or_else(|| FileStamp::from_path(path))
    }

    fn is_directory_empty(&self, directory: &Path) -> bool {
        let is_removed = |entry: std::fs::DirEntry| self.get_planned_stamp(&entry.path()).is_none();
        self.planned_child_counts.get(directory).is_none_or(|&child_count| child_count == 0)
            && directory.read_dir().is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(is_removed)))
    }

    /// Runs the batch. The caller must first append `records` to the journal.
    pub(crate) fn apply_renames(self, disk: &Disk) -> Result<()> {
        let mut directories = DirtyDirectories::default();
        for record in &self.records {
            match record {
                JournalRecord::Rename { from, to, .. } => directories.rename_path(disk, from, to)?,
                JournalRecord::CreateDirectory(directory) => {
                    directories.sync_if_dirty(disk, directory)?;
                    disk.create_directory(directory)?;
                    directories.mark_dirty(directory);
                }
                _ => {}
            }
        }
        directories.sync_all(disk)
    }
}
