//! Reads zip archives record by record, which preserves entries with duplicate names.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use rayon::prelude::*;
use zip::read::{Config, ZipFileEntry};
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;
use zip::{CompressionMethod, ZipReadOptions};

use super::{
    ArchiveError, DownloadEntry, DownloadSource, ExtractionTargets, MAX_ENTRIES, RawEntry, RawEntryKind,
    copy_entry,
};
use crate::formats::pak::Pak;
use crate::{Error, IoContext, Progress, Result};

pub(super) struct ZipSource(Vec<ZipRecord>);

struct ZipRecord {
    method: CompressionMethod,
    crc: u32,
    compressed_size: u64,
    local_header_offset: u64,
    central_header_offset: u64,
}

/// The compressed bytes of an entry.
pub(super) struct CompressedEntry<R> {
    pub(crate) is_deflated: bool,
    pub(crate) crc: u32,
    pub bytes: R,
}

pub(super) fn is_zip(path: &Path) -> bool {
    open_buffered_file(path).is_ok_and(|file| ZipIterable::try_new(file, Config::default()).is_ok())
}

pub(super) fn open_buffered_file(path: &Path) -> Result<BufReader<File>> {
    File::open(path).map(BufReader::new).with_path_context("open", path)
}

fn read_central_directory(path: &Path) -> Result<Vec<ZipFileEntry<'static>>, ArchiveError> {
    let mut archive = ZipIterable::try_new(open_buffered_file(path)?, Config::default())?;
    if archive.len() > MAX_ENTRIES {
        return Err(ArchiveError::TooManyEntries);
    }
    Ok(archive.files()?.collect::<Result<_, _>>()?)
}

impl ZipSource {
    pub(crate) fn list_entries(path: &Path) -> Result<(DownloadSource, Vec<RawEntry>), ArchiveError> {
        let mut records = Vec::new();
        let mut raw_entries = Vec::new();
        for entry in read_central_directory(path)? {
            if entry.encrypted() {
                return Err(ArchiveError::Encrypted);
            }
            use CompressionMethod::{Bzip2, Deflate64, Deflated, Lzma, Stored};
            if !matches!(entry.compression(), Stored | Deflated | Deflate64 | Bzip2 | Lzma) {
                return Err(ArchiveError::Unsupported("it uses a rare kind of zip compression".into()));
            }
            let name = entry.name()?.into();
            let raw_name = entry.name_raw().into();
            let kind = if entry.is_symlink() { RawEntryKind::Link } else { RawEntryKind::File };
            raw_entries.push(RawEntry { name, raw_name, size: entry.size(), kind });
            records.push(ZipRecord {
                method: entry.compression(),
                crc: entry.crc32(),
                compressed_size: entry.compressed_size(),
                local_header_offset: entry.header_start(),
                central_header_offset: entry.central_header_start(),
            });
        }
        Ok((DownloadSource::Zip(Self(records)), raw_entries))
    }

    pub(crate) fn extract_entries(
        &self,
        path: &Path,
        targets: &ExtractionTargets,
        progress: &Progress,
    ) -> Result<(), ArchiveError> {
        // Reading an entry consumes its record, so the central directory is read again.
        let entries = read_central_directory(path)?;
        if !entries.iter().map(ZipFileEntry::crc32).eq(self.0.iter().map(|record| record.crc)) {
            return Err(Error::ChangedOnDisk { path: path.into() }.into());
        }
        let entries = entries.into_par_iter().enumerate();
        let jobs = entries.filter_map(|(index, entry)| Some((entry, targets.get(&index)?)));
        jobs.try_for_each(|(entry, destination)| {
            copy_entry(
                &mut entry.with_reader(&mut open_buffered_file(path)?, ZipReadOptions::new())?,
                destination,
                progress,
            )
        })
    }

    pub(crate) fn find_unsupported_compression(&self) -> Option<String> {
        self.0.iter().find(|record| !record.is_stored_or_deflated()).map(|record| record.method.to_string())
    }

    /// Returns whether `entry` can be copied into a pak without recompression.
    pub(crate) fn is_stored_or_deflated(&self, entry: &DownloadEntry) -> bool {
        self.0[entry.index].is_stored_or_deflated()
    }

    pub(crate) fn open_compressed_entry(
        &self,
        path: &Path,
        entry: &DownloadEntry,
    ) -> io::Result<CompressedEntry<impl Read>> {
        let record = &self.0[entry.index];
        let mut file = File::open(path)?;
        let mut header = [0; 30];
        file.seek(SeekFrom::Start(record.local_header_offset))?;
        file.read_exact(&mut header)?;
        let read_length = |field_offset: usize| {
            i64::from(u16::from_le_bytes([header[field_offset], header[field_offset + 1]]))
        };
        file.seek_relative(read_length(26) + read_length(28))?;
        let is_deflated = record.method == CompressionMethod::Deflated;
        Ok(CompressedEntry { is_deflated, crc: record.crc, bytes: file.take(record.compressed_size) })
    }

    /// Returns whether the end record or any entry header defers a size or offset to a Zip64 field. Returns
    /// true if `path` cannot be opened.
    pub(crate) fn is_zip64(&self, path: &Path) -> bool {
        let Ok(mut file) = File::open(path) else { return true };
        let Ok(pak) = Pak::open(path) else { return true };
        let is_placeholder = |offset: u64| {
            let mut field = [0; 4];
            let read_result = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut field));
            read_result.is_ok() && field == [0xFF; 4]
        };
        let mut field_offsets = self.0.iter().flat_map(|record| {
            [
                record.local_header_offset.saturating_add(22),
                record.central_header_offset + 24,
                record.central_header_offset + 42,
            ]
        });
        pak.is_zip64() || field_offsets.any(is_placeholder)
    }
}

impl ZipRecord {
    fn is_stored_or_deflated(&self) -> bool {
        matches!(self.method, CompressionMethod::Stored | CompressionMethod::Deflated)
    }
}

impl From<ZipError> for ArchiveError {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
                Self::Unsupported(error.to_string())
            }
            _ => Self::Corrupt(error.to_string()),
        }
    }
}
