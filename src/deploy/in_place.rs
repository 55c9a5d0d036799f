//! In-place edits of files that are too large to rewrite.
//!
//! A data file grows or shrinks at its end, and records in an index file point into it. Each stage is synced
//! before the next, so every record points at complete data at all times, even during a rollback.

use std::fmt;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{ContentWriter, Disk, any_path, write_with_background_sync};
use crate::{Error, IoContext, Result};

/// The number of bytes before `retained_length` whose CRC identifies the data file.
const BOUNDARY_LEN: u64 = 4096;

/// A [`Splice`] with the content that it appends.
pub struct SpliceEdit<'a> {
    /// The lengths and pointers to change.
    pub(crate) splice: Splice,
    /// Writes `appended_length` bytes to the data file, which is positioned at its end.
    pub(crate) content: ContentWriter<'a>,
}

/// Replaces the tail of a data file, and updates the pointers in its index file.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Splice {
    /// The path of the data file.
    #[serde(with = "any_path")]
    #[serde(rename = "data")]
    pub(crate) data_path: PathBuf,
    /// The length that the data file must have before the edit.
    #[serde(rename = "length")]
    pub(crate) expected_length: u64,
    /// The length of the unchanged prefix. Pakstack must have written the bytes after it.
    #[serde(rename = "keep")]
    pub(crate) retained_length: u64,
    /// The number of bytes to append after the prefix.
    #[serde(rename = "added")]
    pub(crate) appended_length: u64,
    /// The path of the index file.
    #[serde(with = "any_path")]
    #[serde(rename = "index")]
    pub(crate) index_path: PathBuf,
    /// Every record of the index, changed or not.
    pub(crate) records: Vec<IndexRecord>,
}

/// One pointer in the index file, with its value at each stage of a splice.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct IndexRecord {
    /// The byte offset of the pointer in the index file.
    pub(crate) position: u64,
    /// The value before the edit.
    pub(crate) old: PointerBytes,
    /// The value while the tail is replaced. It points into the retained prefix.
    pub(crate) interim: PointerBytes,
    /// The value after the edit.
    pub(crate) new: PointerBytes,
}

type PointerBytes = [u8; 8];

/// The journal record from which a splice is rolled back.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SpliceUndo {
    splice: Splice,
    #[serde(rename = "edge")]
    boundary_crc: u32,
    /// The file that holds the truncated bytes until the transaction ends.
    #[serde(with = "any_path")]
    #[serde(rename = "offcut")]
    tail_backup_path: PathBuf,
}

impl SpliceEdit<'_> {
    /// Returns a writer that copies the bytes after `retained_length`, or `None` if there are none.
    pub(super) fn build_tail_backup_writer(&self) -> Option<ContentWriter<'static>> {
        if !self.splice.is_truncating() {
            return None;
        }
        let Splice { data_path, retained_length, .. } = self.splice.clone();
        Some(Box::new(move |backup_file: &mut File| {
            let copy_result = File::open(&data_path).and_then(|mut data_file| {
                data_file.seek(SeekFrom::Start(retained_length))?;
                io::copy(&mut data_file, backup_file)
            });
            copy_result.map(drop).with_path_context("copy the end of", &data_path)
        }))
    }

    /// Checks that both files are writable and match the splice, and returns the journal record.
    pub(super) fn prepare_undo(&self, tail_backup_path: PathBuf) -> Result<SpliceUndo> {
        let splice @ Splice { data_path, index_path, records, .. } = &self.splice;
        let mut data_file = open_unlocked_file(data_path)?;
        let mut index_file = open_unlocked_file(index_path)?;
        if data_file.metadata().with_path_context("read", data_path)?.len() != splice.expected_length {
            return Err(Error::ChangedOnDisk { path: data_path.clone() });
        }
        if !records
            .iter()
            .all(|record| record.read_pointer(&mut index_file).is_ok_and(|current| current == record.old))
        {
            return Err(Error::ChangedOnDisk { path: index_path.clone() });
        }
        Ok(SpliceUndo {
            boundary_crc: splice.compute_boundary_crc(&mut data_file).with_path_context("read", data_path)?,
            splice: splice.clone(),
            tail_backup_path,
        })
    }

    pub(super) fn apply_splice(self, disk: &Disk) -> Result<()> {
        let Self { splice, content } = self;
        if splice.is_truncating() {
            splice.write_pointers(disk, |record| record.interim)?;
        }
        if splice.is_truncating() || splice.appended_length > 0 {
            splice.replace_tail(disk, content)?;
        }
        splice.write_pointers(disk, |record| record.new)
    }
}

impl SpliceUndo {
    pub(super) fn list_paths_mut(&mut self) -> Vec<&mut PathBuf> {
        vec![&mut self.splice.data_path, &mut self.splice.index_path, &mut self.tail_backup_path]
    }

    pub(super) fn roll_back_splice(&self, disk: &Disk) -> Result<()> {
        let splice = &self.splice;
        let length = match self.read_length_if_unmodified() {
            Ok(Some(length)) => length,
            Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::UnexpectedEof) => {
                return Err(error).with_path_context("read", &splice.data_path);
            }
            _ => return Ok(()),
        };
        if !splice.is_truncating() {
            splice.write_pointers(disk, |record| record.old)?;
            return if length == splice.retained_length {
                Ok(())
            } else {
                splice.replace_tail(disk, Box::new(|_| Ok(())))
            };
        }
        let mut tail_backup = match File::open(&self.tail_backup_path) {
            // A rollback deletes the backup only after restoring it.
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            tail_backup => tail_backup.with_path_context("read", &self.tail_backup_path)?,
        };
        splice.write_pointers(disk, |record| record.interim)?;
        splice.replace_tail(
            disk,
            Box::new(|file| {
                io::copy(&mut tail_backup, file).map(drop).with_path_context("write", &splice.data_path)
            }),
        )?;
        splice.write_pointers(disk, |record| record.old)
    }

    /// Returns the length of the data file, or `None` if another program has changed either file, which makes
    /// this record stale.
    fn read_length_if_unmodified(&self) -> io::Result<Option<u64>> {
        let splice = &self.splice;
        let mut data_file = File::open(&splice.data_path)?;
        let mut index_file = File::open(&splice.index_path)?;
        for record in &splice.records {
            // A torn write can mix the values byte by byte.
            let is_expected = |(byte_index, byte)| {
                [record.old, record.interim, record.new]
                    .iter()
                    .any(|value: &PointerBytes| value[byte_index] == byte)
            };
            if !record.read_pointer(&mut index_file)?.into_iter().enumerate().all(is_expected) {
                return Ok(None);
            }
        }
        let length = data_file.metadata()?.len();
        let is_expected = length
            <= splice.expected_length.max(splice.retained_length + splice.appended_length)
            && splice.compute_boundary_crc(&mut data_file)? == self.boundary_crc;
        Ok(is_expected.then_some(length))
    }
}

impl Splice {
    fn is_truncating(&self) -> bool {
        self.retained_length < self.expected_length
    }

    fn compute_boundary_crc(&self, data: &mut File) -> io::Result<u32> {
        let mut bytes = vec![0; self.retained_length.min(BOUNDARY_LEN) as usize];
        data.seek(SeekFrom::Start(self.retained_length.saturating_sub(BOUNDARY_LEN)))?;
        data.read_exact(&mut bytes).map(|()| crc32fast::hash(&bytes))
    }

    fn replace_tail(&self, disk: &Disk, content: ContentWriter<'_>) -> Result<()> {
        let path = &self.data_path;
        let mut file = open_read_write(path)?;
        disk.write_file(path, || {
            file.set_len(self.retained_length)
                .and_then(|()| file.seek(SeekFrom::End(0)))
                .with_path_context("write", path)?;
            write_with_background_sync(&mut file, path, content)
        })?;
        disk.sync_file(path, &file)
    }

    fn write_pointers(&self, disk: &Disk, select_value: fn(&IndexRecord) -> PointerBytes) -> Result<()> {
        let path = &self.index_path;
        let mut file = open_read_write(path)?;
        for record in &self.records {
            let value = select_value(record);
            if record.read_pointer(&mut file).with_path_context("read", path)? != value {
                disk.write_file(path, || {
                    let position = SeekFrom::Start(record.position);
                    file.seek(position).and_then(|_| file.write_all(&value)).with_path_context("write", path)
                })?;
            }
        }
        // Sync even if nothing was written, because a killed process may have left unsynced writes.
        disk.sync_file(path, &file)
    }
}

impl IndexRecord {
    fn read_pointer(&self, index: &mut File) -> io::Result<PointerBytes> {
        let mut value = PointerBytes::default();
        index.seek(SeekFrom::Start(self.position))?;
        index.read_exact(&mut value).map(|()| value)
    }
}

fn open_read_write(path: &Path) -> Result<File> {
    File::options().read(true).write(true).open(path).with_path_context("write", path)
}

/// Opens `path` for writing. Fails if it is read-only or another program has locked it.
fn open_unlocked_file(path: &Path) -> Result<File> {
    let file = open_read_write(path)?;
    if file.metadata().with_path_context("read", path)?.permissions().readonly() {
        return Err(Error::new_invalid(path, "it is read-only. Make it writable, then try again."));
    }
    match file.try_lock() {
        Ok(()) => file.unlock().with_path_context("unlock", path).map(|()| file),
        Err(std::fs::TryLockError::WouldBlock) => {
            Err(Error::new_invalid(path, "another program has locked it. Close the game, then try again."))
        }
        // Some file systems have no locks.
        Err(_) => Ok(file),
    }
}

impl fmt::Display for SpliceEdit<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Splice { data_path, expected_length, retained_length, appended_length, index_path, records } =
            &self.splice;
        if self.splice.is_truncating() {
            write!(
                formatter,
                "cut {} bytes from {}, ",
                expected_length - retained_length,
                data_path.display()
            )?;
        }
        if *appended_length > 0 {
            write!(formatter, "append {appended_length} bytes to {}, ", data_path.display())?;
        }
        let changed_count = records.iter().filter(|record| record.old != record.new).count();
        write!(formatter, "repoint {changed_count} of {} records in {}", records.len(), index_path.display())
    }
}
