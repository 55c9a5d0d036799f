//! The writer for one extracted entry.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use super::{ArchiveError, DownloadEntry};
use crate::{IoContext, Progress, Result};

/// Writes one entry and advances progress. Fails beyond the entry's declared size, on which the size limits
/// rely.
pub(super) struct EntryWriter {
    file: Option<(File, PathBuf)>,
    remaining_bytes: u64,
    progress: Progress,
}

impl EntryWriter {
    pub(crate) fn create(
        (entry, path): &(&DownloadEntry, Option<PathBuf>),
        progress: &Progress,
    ) -> Result<Self> {
        let create = |path: &PathBuf| {
            path.parent().map_or(Ok(()), fs::create_dir_all).with_path_context("create", path)?;
            File::create(path).with_path_context("create", path).map(|file| (file, path.clone()))
        };
        Ok(Self {
            file: path.as_ref().map(create).transpose()?,
            remaining_bytes: entry.size,
            progress: progress.clone(),
        })
    }
}

impl Write for EntryWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let byte_count = bytes.len() as u64;
        let size_exceeded_error = || io::Error::other("a file is larger than its header says");
        self.remaining_bytes =
            self.remaining_bytes.checked_sub(byte_count).ok_or_else(size_exceeded_error)?;
        if let Some((file, path)) = &mut self.file {
            file.write_all(bytes).with_path_context("write", path).map_err(io::Error::other)?;
        }
        self.progress.advance(byte_count).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Copies the content of an entry from `reader` to its `destination`, and verifies its size.
pub(super) fn copy_entry(
    reader: &mut dyn Read,
    destination: &(&DownloadEntry, Option<PathBuf>),
    progress: &Progress,
) -> Result<(), ArchiveError> {
    let (entry, _) = destination;
    let mut output = EntryWriter::create(destination, progress)?;
    let mut buffer = vec![0; entry.size.clamp(1, 1 << 18) as usize];
    let mut copied_size = 0;
    loop {
        match reader
            .read(&mut buffer)
            .map_err(|error| ArchiveError::Corrupt(format!("{}: {error}", entry.path)))?
        {
            0 if copied_size == entry.size => return Ok(()),
            0 => return Err(ArchiveError::Corrupt(format!("{} ends early", entry.path))),
            byte_count => {
                output.write_all(&buffer[..byte_count])?;
                copied_size += byte_count as u64;
            }
        }
    }
}
