//! Writes zip files that every engine reads: stored or deflated entries, without Zip64.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use flate2::read::DeflateEncoder;
use flate2::{Compression, CrcReader};
use rawzip::path::EntryPath;
use rawzip::{CompressionMethod, DataDescriptorOutput, ZipArchiveWriter};
use rayon::prelude::*;

use super::zip::CompressedEntry;
use super::{Download, DownloadEntry, DownloadSource, sum_entry_sizes};
use crate::{Error, IoContext, Progress, Result};

/// The maximum number of entries in a zip without Zip64.
pub(crate) const MAX_FILES: usize = u16::MAX as usize - 1;
/// The maximum size of an entry or of a zip without Zip64.
pub(crate) const MAX_BYTES: u64 = u32::MAX as u64 - 1;
/// The input size of one batch, which is compressed in parallel and then written.
const BATCH_BYTES: u64 = 32 << 20;

/// Packs the files of `directory` into the new zip `destination`. The output is deterministic.
pub fn pack_directory(directory: &Path, destination: &Path, progress: &Progress) -> Result<()> {
    let download = Download::open(directory)?;
    let files: Vec<_> = download.entries().iter().map(|entry| (entry, entry.raw_path.clone())).collect();
    download.repack_entries(&files, destination, progress)
}

impl Download {
    /// Writes `files`, each an entry and its new name, in order to the new zip `destination`. A failure
    /// removes the output.
    pub fn repack_entries(
        &self,
        files: &[(&DownloadEntry, Vec<u8>)],
        destination: &Path,
        progress: &Progress,
    ) -> Result<()> {
        if files.len() > MAX_FILES || files.iter().any(|(entry, _)| entry.size > MAX_BYTES) {
            return Err(self.create_size_limit_error());
        }
        let file = File::create_new(destination).with_path_context("create", destination)?;
        let result = self.write_zip(files, file, destination, progress).and_then(|()| {
            let is_within_limit =
                fs::metadata(destination).with_path_context("read", destination)?.len() <= MAX_BYTES;
            if is_within_limit { Ok(()) } else { Err(self.create_size_limit_error()) }
        });
        if result.is_err() {
            fs::remove_file(destination).ok();
        }
        result
    }

    fn create_size_limit_error(&self) -> Error {
        let cause = format!("one pak holds at most {MAX_FILES} files and 4 GB. Split the mod into parts.");
        Error::new_invalid(&self.display_path, cause)
    }

    fn write_zip(
        &self,
        files: &[(&DownloadEntry, Vec<u8>)],
        file: File,
        destination: &Path,
        progress: &Progress,
    ) -> Result<()> {
        // Stored and deflated zip entries are verified and then copied raw. Other archive entries are
        // extracted first.
        let temporary_directory = tempfile::tempdir_in(destination.parent().unwrap_or(destination))
            .with_path_context("write beside", destination)?;
        let get_source_path = |entry: &DownloadEntry| match &self.source {
            DownloadSource::Zip(zip) if zip.is_stored_or_deflated(entry) => None,
            DownloadSource::Directory(directory) => Some(directory.get_entry_path(entry).to_owned()),
            _ => Some(temporary_directory.path().join(entry.index.to_string())),
        };
        if !matches!(self.source, DownloadSource::Directory(_)) {
            self.extract_entries(
                "Unpacking",
                files.iter().map(|(entry, _)| (*entry, get_source_path(entry))),
                progress,
            )?;
        }

        let name = self.display_path.file_name().unwrap_or_default().display();
        progress.begin_stage(format!("Packing {name}"), sum_entry_sizes(files.iter().map(|file| file.0)));
        let mut writer = ZipArchiveWriter::new(BufWriter::with_capacity(1 << 18, file));
        for batch in split_into_batches(files) {
            let deflate_entry = |(entry, _): &(&DownloadEntry, _)| {
                get_source_path(entry).map(|path| deflate_file(&path, progress))
            };
            let deflated: Vec<_> = batch.par_iter().map(deflate_entry).collect();
            for ((entry, name), deflated) in batch.iter().zip(deflated) {
                if let Some(deflated) = deflated {
                    let (bytes, crc) = deflated?;
                    let data = CompressedEntry { is_deflated: true, crc, bytes: bytes.as_slice() };
                    append_entry(&mut writer, name, entry.size, data)
                        .with_path_context("write", destination)?;
                } else if let DownloadSource::Zip(zip) = &self.source {
                    let data =
                        zip.open_compressed_entry(&self.path, entry).with_path_context("read", &self.path)?;
                    append_entry(&mut writer, name, entry.size, data)
                        .with_path_context("write", destination)?;
                    progress.advance(entry.size)?;
                }
            }
        }
        writer
            .finish()
            .map_err(into_io_error)
            .and_then(|mut file| file.flush())
            .with_path_context("write", destination)
    }
}

fn split_into_batches<'a, 'e>(
    files: &'a [(&'e DownloadEntry, Vec<u8>)],
) -> impl Iterator<Item = &'a [(&'e DownloadEntry, Vec<u8>)]> {
    let mut batch_size = 0;
    files.split_inclusive(move |(entry, _)| {
        batch_size += entry.size;
        let is_full = batch_size >= BATCH_BYTES;
        if is_full {
            batch_size = 0;
        }
        is_full
    })
}

/// Returns the deflated content of the file at `path`, and the CRC of its uncompressed content.
fn deflate_file(path: &Path, progress: &Progress) -> Result<(Vec<u8>, u32)> {
    let file = CrcReader::new(File::open(path).with_path_context("open", path)?);
    let mut encoder = DeflateEncoder::new(file, Compression::new(4));
    let mut bytes = Vec::new();
    let mut reported_size = 0;
    while encoder.by_ref().take(1 << 20).read_to_end(&mut bytes).with_path_context("read", path)? > 0 {
        progress.advance(encoder.total_in() - reported_size)?;
        reported_size = encoder.total_in();
    }
    Ok((bytes, encoder.get_ref().crc().sum()))
}

fn append_entry(
    writer: &mut ZipArchiveWriter<impl Write>,
    name: &[u8],
    size: u64,
    mut data: CompressedEntry<impl Read>,
) -> io::Result<()> {
    // Only a conformant name gets the UTF-8 flag, but conforming it removes everything before a colon.
    let text = str::from_utf8(name).ok().filter(|text| !text.contains(':'));
    let name = text.map_or_else(|| EntryPath::verbatim(name), EntryPath::conformant);
    let method = if data.is_deflated { CompressionMethod::DEFLATE } else { CompressionMethod::STORE };
    // Without a Unix mode, `unzip` decodes the names with a DOS code page.
    let (mut entry, _) = writer
        .new_file(name)
        .compression_method(method)
        .unix_permissions(0o644)
        .start()
        .map_err(into_io_error)?;
    io::copy(&mut data.bytes, &mut entry)?;
    entry.finish(DataDescriptorOutput::new(data.crc, size)).map(drop).map_err(into_io_error)
}

/// Converts `error` to an I/O error, and unwraps it if it already is one.
pub(crate) fn into_io_error(error: rawzip::Error) -> io::Error {
    match error.into_kind() {
        rawzip::ErrorKind::IO(error) => error,
        other => io::Error::other(other.to_string()),
    }
}
