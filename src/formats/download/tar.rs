//! Reads tar archives, plain or compressed with gzip.

use std::io::{self, BufRead, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use tar::{Archive, EntryType, Header};

use super::zip::open_buffered_file;
use super::{
    ArchiveError, DownloadSource, ExtractionTargets, MAX_ENTRIES, RawEntry, RawEntryKind,
    compute_unpacked_size_limit, copy_entry,
};
use crate::{IoContext, Progress, Result};

/// Opens the decompressed stream of the file at `path`. It ends at the limit for a file of that size.
fn open_stream(path: &Path) -> Result<io::Take<Box<dyn Read>>> {
    let mut file = open_buffered_file(path)?;
    let packed_size = file.get_ref().metadata().with_path_context("read", path)?.len();
    let is_gzip = file.fill_buf().with_path_context("read", path)?.starts_with(&[0x1F, 0x8B]);
    let stream: Box<dyn Read> = if is_gzip { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    Ok(stream.take(compute_unpacked_size_limit(packed_size)))
}

/// Returns whether the file at `path` starts with a tar header whose checksum is correct.
pub(super) fn is_tar(path: &Path) -> bool {
    let mut header = Header::new_old();
    let is_read = open_stream(path).is_ok_and(|mut stream| stream.read_exact(header.as_mut_bytes()).is_ok());
    let stored_checksum = header.cksum().ok();
    header.set_cksum();
    is_read && stored_checksum.is_some() && stored_checksum == header.cksum().ok()
}

pub(super) fn list_entries(path: &Path) -> Result<(DownloadSource, Vec<RawEntry>), ArchiveError> {
    let mut archive = Archive::new(open_stream(path)?);
    let raw_entries = read_raw_entries(&mut archive);
    // The gzip checksum follows the tar's end marker.
    let mut stream = archive.into_inner();
    let drain_result = io::copy(&mut stream, &mut io::sink());
    if stream.limit() == 0 {
        return Err(ArchiveError::TooLarge);
    }
    let raw_entries = raw_entries?;
    drain_result?;
    Ok((DownloadSource::Tar, raw_entries))
}

fn read_raw_entries(archive: &mut Archive<impl Read>) -> Result<Vec<RawEntry>, ArchiveError> {
    let mut raw_entries = Vec::new();
    for entry in archive.entries()? {
        if raw_entries.len() == MAX_ENTRIES {
            return Err(ArchiveError::TooManyEntries);
        }
        let entry = entry?;
        let kind = match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => RawEntryKind::File,
            // A global header holds only metadata, such as the commit of `git archive`.
            EntryType::Directory | EntryType::XGlobalHeader => RawEntryKind::Directory,
            _ => RawEntryKind::Link,
        };
        let raw_name = entry.path_bytes().into_owned();
        let name = crate::text::escape_invalid_utf8(&raw_name);
        raw_entries.push(RawEntry { name, raw_name, size: entry.size(), kind });
    }
    Ok(raw_entries)
}

pub(super) fn extract_entries(
    path: &Path,
    targets: &ExtractionTargets,
    progress: &Progress,
) -> Result<(), ArchiveError> {
    let mut archive = Archive::new(open_stream(path)?);
    let mut entries = archive.entries()?.enumerate();
    for (&target_index, destination) in targets {
        let Some((_, entry)) = entries.find(|(index, entry)| *index == target_index || entry.is_err()) else {
            return Err(ArchiveError::Corrupt(format!("{} is missing", destination.0.path)));
        };
        copy_entry(&mut entry?, destination, progress)?;
    }
    Ok(())
}
