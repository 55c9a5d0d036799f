//! The journal from which an interrupted transaction is rolled back or completed.
//!
//! After a [`JournalHeader`], each line is a list of records, synced before any of their operations runs. Only the last line can be
//! torn, in which case none of its operations has started.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::journal_header::{JOURNAL_VERSION, JournalHeader};
use super::{Disk, FileStamp, any_path, in_place};
use crate::{Error, IoContext, Result};

/// The store's subdirectory for removed mods, undone installs and replacements.
pub(crate) const RETAINED_DIRECTORY: &str = "kept";
/// The name of the retained directories for files that a newer file in the game has superseded.
pub(crate) const SUPERSEDED_BACKUP: &str = "superseded";

/// One journalled operation. Every version of the journal has the same serialized names.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum JournalRecord {
    /// A new temporary file, which a rollback deletes.
    #[serde(rename = "Scratch")]
    TemporaryFile(#[serde(with = "any_path")] PathBuf),
    /// The backup of a replaced or deleted file. It is deleted after the commit.
    #[serde(rename = "Displaced")]
    BackupFile(#[serde(with = "any_path")] PathBuf),
    /// A new directory, which a rollback removes if it is empty.
    #[serde(rename = "Folder")]
    CreateDirectory(#[serde(with = "any_path")] PathBuf),
    /// The temporary name of an empty directory. It is removed after the commit.
    Prune(#[serde(with = "any_path")] PathBuf),
    Rename {
        #[serde(with = "any_path")]
        from: PathBuf,
        #[serde(with = "any_path")]
        to: PathBuf,
        /// Distinguishes the moved file from a later one at `to`, which makes a rollback idempotent.
        stamp: FileStamp,
    },
    InPlace(in_place::SpliceUndo),
    Commit,
}

impl JournalRecord {
    fn map_paths(mut self, convert: impl Fn(&Path) -> PathBuf) -> Self {
        let paths = match &mut self {
            Self::TemporaryFile(path)
            | Self::BackupFile(path)
            | Self::CreateDirectory(path)
            | Self::Prune(path) => vec![path],
            Self::Rename { from, to, .. } => vec![from, to],
            Self::InPlace(undo) => undo.list_paths_mut(),
            Self::Commit => Vec::new(),
        };
        for path in paths {
            *path = convert(path);
        }
        self
    }
}

pub(super) struct Journal {
    header: JournalHeader,
    path: PathBuf,
    file: File,
    pub(crate) lines: Vec<JournalLine>,
}

pub(super) struct JournalLine {
    /// The byte offset of the line in the journal.
    offset: u64,
    records: Vec<JournalRecord>,
}

pub(super) fn get_journal_path(store_directory: &Path) -> PathBuf {
    store_directory.join("journal")
}

impl Journal {
    pub(crate) fn create(disk: &Disk, store_directory: &Path, header: JournalHeader) -> Result<Self> {
        let path = get_journal_path(store_directory);
        let file = disk.create_file(&path).with_path_context("create", &path)?;
        disk.sync_directory(store_directory)?;
        Ok(Self { header, path, file, lines: Vec::new() })
    }

    fn format_line(&self, value: &impl Serialize) -> Result<String> {
        Ok(ron::to_string(value).map_err(|error| Error::new_invalid(&self.path, error))? + "\n")
    }

    pub(crate) fn append_records(&mut self, disk: &Disk, records: &[JournalRecord]) -> Result<()> {
        let to_relative =
            |record: &JournalRecord| record.clone().map_paths(|path| self.header.to_relative_path(path));
        let mut line = self.format_line(&records.iter().map(to_relative).collect::<Vec<_>>())?;
        if self.lines.is_empty() {
            line.insert_str(0, &self.format_line(&self.header)?);
        }
        let offset = self.file.metadata().with_path_context("write", &self.path)?.len();
        let write_result = disk
            .write_file(&self.path, || {
                self.file.write_all(line.as_bytes()).with_path_context("write", &self.path)
            })
            .and_then(|()| disk.sync_file(&self.path, &self.file));
        match write_result {
            Ok(()) => self.lines.push(JournalLine { offset, records: records.into() }),
            // Truncate the line, so that recovery cannot find a commit that was reported as failed.
            Err(_) => self.file.set_len(offset).with_path_context("write", &self.path)?,
        }
        write_result
    }
}

/// Completes or rolls back the journal in `store_directory`, at the roots of `current_header`. Returns whether
/// there was one.
pub(super) fn recover_journal(
    disk: &Disk,
    store_directory: &Path,
    current_header: &JournalHeader,
) -> Result<bool> {
    let path = get_journal_path(store_directory);
    let bytes = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        bytes => bytes.with_path_context("read", &path)?,
    };
    let mut lines =
        bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n")).peekable();
    let mut end_offset = 0;
    let mut header = JournalHeader::default();
    if let Some(Ok(stored_header)) = lines.peek().map(|line| ron::de::from_bytes(line)) {
        header = stored_header;
        end_offset = lines.next().map_or(0, |line| line.len() as u64);
    }
    if header.version > JOURNAL_VERSION {
        return Err(Error::new_invalid(
            path,
            "a newer Pakstack was interrupted. Update Pakstack, then sync.",
        ));
    }
    header.relocate_roots(current_header);
    let parse_line = |line: &[u8]| {
        let offset = end_offset;
        end_offset += line.len() as u64;
        let records: Vec<JournalRecord> = ron::de::from_bytes(line).ok()?;
        let records = records.into_iter().map(|record| record.map_paths(|path| header.resolve_path(path)));
        Some(JournalLine { offset, records: records.collect() })
    };
    let lines: Vec<JournalLine> = lines.map_while(parse_line).collect();
    if let Some(directory) = find_missing_directory(store_directory, &lines) {
        let cause = "a change to this folder was interrupted, and now it is missing. Connect its drive, or make the folder again.";
        return Err(Error::new_invalid(directory, cause));
    }
    finalize_journal(disk, store_directory, &lines)?;
    Ok(true)
}

/// Returns a missing parent directory of a rename in `lines`. Finalizing without it, as when its drive is
/// disconnected, would lose track of the files in it.
fn find_missing_directory<'a>(store_directory: &'a Path, lines: &'a [JournalLine]) -> Option<&'a Path> {
    let records = lines.iter().flat_map(|line| &line.records);
    let renamed_paths = records.clone().flat_map(|record| match record {
        JournalRecord::Rename { from, to, .. } => vec![from.as_path(), to],
        _ => Vec::new(),
    });
    let created_directories = records.filter_map(|record| match record {
        JournalRecord::CreateDirectory(directory) => Some(directory.as_path()),
        _ => None,
    });
    let optional_paths: BTreeSet<&Path> =
        created_directories.chain(renamed_paths.clone()).chain([store_directory]).collect();
    let mut directories = renamed_paths.filter_map(Path::parent);
    directories.find(|directory| {
        !directory.ancestors().any(|directory| optional_paths.contains(directory)) && !directory.is_dir()
    })
}

/// Deletes the backups if `lines` end with a commit, and otherwise rolls `lines` back. Then removes the
/// journal.
pub(super) fn finalize_journal(disk: &Disk, store_directory: &Path, lines: &[JournalLine]) -> Result<()> {
    let mut directories = DirtyDirectories::default();
    let records = lines.iter().flat_map(|line| &line.records);
    let is_committed = matches!(records.clone().last(), Some(JournalRecord::Commit));
    if is_committed {
        for record in records {
            match record {
                JournalRecord::BackupFile(path) => {
                    disk.remove_file(path)?;
                    directories.mark_dirty(path);
                }
                JournalRecord::Prune(path) => {
                    disk.remove_empty_directory(path)?;
                    directories.mark_dirty(path);
                }
                _ => {}
            }
        }
    } else {
        let moved_stamps = records.filter_map(|record| match record {
            JournalRecord::Rename { stamp, .. } => Some(*stamp),
            _ => None,
        });
        let moved_stamps: HashSet<FileStamp> = moved_stamps.collect();
        for JournalLine { offset, records } in lines.iter().rev() {
            for record in records.iter().rev() {
                retain_superseded_file(disk, store_directory, record, &moved_stamps, &mut directories)?;
                roll_back_record(disk, record, &mut directories)?;
            }
            // Rolling back an earlier line may restore another directory under the same name. All directories
            // have one stamp, so this line is truncated to keep a second rollback from moving that one.
            if records
                .iter()
                .any(|record| matches!(record, JournalRecord::Rename { stamp: FileStamp::DIRECTORY, .. }))
            {
                directories.sync_all(disk)?;
                truncate_journal(*offset, disk, &get_journal_path(store_directory))?;
            }
        }
    }
    directories.sync_all(disk)?;
    disk.remove_file(&get_journal_path(store_directory))?;
    // A committed journal that reappears after a power failure only repeats the cleanup, so it needs no sync.
    if is_committed { Ok(()) } else { disk.sync_directory(store_directory) }
}

/// Truncates `journal` to `offset` bytes. Unlike a rewrite, this works on a full disk.
fn truncate_journal(offset: u64, disk: &Disk, journal: &Path) -> Result<()> {
    let file = File::options().write(true).open(journal).with_path_context("write", journal)?;
    disk.write_file(journal, || file.set_len(offset).with_path_context("write", journal))?;
    disk.sync_file(journal, &file)
}

/// Retains the file that `record` moved into the store, if another program has since created a file at its
/// old path, as a game update does. Left where it is, it would later be restored over that newer file.
fn retain_superseded_file(
    disk: &Disk,
    store_directory: &Path,
    record: &JournalRecord,
    moved_stamps: &HashSet<FileStamp>,
    directories: &mut DirtyDirectories,
) -> Result<()> {
    if let JournalRecord::Rename { from, to, stamp } = record
        && to.starts_with(store_directory)
        && !from.starts_with(store_directory)
        && *stamp != FileStamp::DIRECTORY
        && FileStamp::from_path(to) == Some(*stamp)
        && FileStamp::from_path(from).is_some_and(|current_stamp| !moved_stamps.contains(&current_stamp))
    {
        let name = format!("{:08x}-{SUPERSEDED_BACKUP}.kept", fastrand::u32(..));
        let directory = store_directory.join(RETAINED_DIRECTORY).join(name);
        fs::create_dir_all(&directory).with_path_context("create", &directory)?;
        directory.ancestors().skip(1).take(2).try_for_each(|ancestor| disk.sync_directory(ancestor))?;
        directories.rename_path(disk, to, &directory.join(from.file_name().unwrap_or_default()))?;
    }
    Ok(())
}

fn roll_back_record(disk: &Disk, record: &JournalRecord, directories: &mut DirtyDirectories) -> Result<()> {
    match record {
        JournalRecord::Rename { from, to, stamp } => {
            if FileStamp::from_path(to) == Some(*stamp) && FileStamp::from_path(from).is_none() {
                // The staging directory is deleted with its `ChangeBuilder`, possibly before this rollback.
                from.parent().map_or(Ok(()), fs::create_dir_all).with_path_context("create", from)?;
                directories.rename_path(disk, to, from)?;
            }
        }
        JournalRecord::TemporaryFile(path) => {
            directories.sync_if_dirty(disk, path)?;
            disk.remove_file(path)?;
            directories.mark_dirty(path);
        }
        JournalRecord::CreateDirectory(path) => {
            disk.remove_empty_directory(path)?;
            directories.mark_dirty(path);
        }
        JournalRecord::InPlace(undo) => undo.roll_back_splice(disk)?,
        JournalRecord::BackupFile(_) | JournalRecord::Prune(_) | JournalRecord::Commit => {}
    }
    Ok(())
}

/// The directories with unsynced changes. Independent renames share one sync.
#[derive(Default)]
pub(super) struct DirtyDirectories {
    directories: BTreeSet<PathBuf>,
    paths: BTreeSet<PathBuf>,
}

impl DirtyDirectories {
    pub(crate) fn mark_dirty(&mut self, path: &Path) {
        self.directories.extend(path.parent().map(Path::to_path_buf));
        self.paths.insert(path.into());
    }

    /// Syncs if an operation on `path` depends on an unsynced change. Without that barrier, a power failure
    /// could persist the later change and drop the earlier one.
    pub(crate) fn sync_if_dirty(&mut self, disk: &Disk, path: &Path) -> Result<()> {
        if self.directories.contains(path) || path.ancestors().any(|ancestor| self.paths.contains(ancestor)) {
            self.sync_all(disk)
        } else {
            Ok(())
        }
    }

    pub(crate) fn rename_path(&mut self, disk: &Disk, from: &Path, to: &Path) -> Result<()> {
        self.sync_if_dirty(disk, from)?;
        self.sync_if_dirty(disk, to)?;
        disk.rename_path(from, to)?;
        self.mark_dirty(from);
        self.mark_dirty(to);
        Ok(())
    }

    pub(crate) fn sync_all(&mut self, disk: &Disk) -> Result<()> {
        std::mem::take(self).directories.iter().try_for_each(|directory| disk.sync_directory(directory))
    }
}
