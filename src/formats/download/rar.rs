//! Reads rar archives.

use std::path::Path;

use rars::{ArchiveMember, ArchiveReadOptions, ArchiveReader, AttrSource, ErrorKind, ExtractionDecision};

use super::{
    ArchiveError, DownloadSource, EntryWriter, ExtractionTargets, MAX_DECODER_MEMORY, MAX_ENTRIES,
    MAX_UNPACKED_BYTES, RawEntry, RawEntryKind,
};
use crate::{Error, Progress};

pub(super) struct RarSource(Box<rars::Archive>);

fn create_read_options() -> ArchiveReadOptions<'static> {
    ArchiveReadOptions::new()
        .with_max_header_count(MAX_ENTRIES as u64)
        .with_max_total_output_bytes(MAX_UNPACKED_BYTES)
        .with_max_reader_workspace_bytes(MAX_DECODER_MEMORY)
}

impl RarSource {
    pub(crate) fn list_entries(path: &Path) -> Result<(DownloadSource, Vec<RawEntry>), ArchiveError> {
        let archive = match ArchiveReader::read_path_with_options(path, create_read_options()) {
            Err(error)
                if error.kind() == ErrorKind::ChecksumMismatch
                    && path.metadata()?.len() <= MAX_DECODER_MEMORY =>
            {
                let mut bytes = std::fs::read(path)?;
                rewrite_subblock_checksums(&mut bytes);
                ArchiveReader::read_owned_with_options(bytes, create_read_options())?
            }
            result => result?,
        };
        let raw_entries = archive.members().map(|member| {
            let meta = &member.meta;
            if meta.is_encrypted {
                return Err(ArchiveError::Encrypted);
            }
            if meta.is_split_before || meta.is_split_after {
                return Err(ArchiveError::MultiVolume);
            }
            // Lossy UTF-8 decoding would merge legacy names that differ only in a non-ASCII character.
            let legacy_encoding =
                str::from_utf8(&meta.name).is_err().then_some(rars::filename::LegacyNameEncoding::Cp437);
            let name = String::from_utf8_lossy(&member.decoded_name(legacy_encoding)?).into();
            let raw_name = meta.name.clone();
            Ok(RawEntry { name, raw_name, size: meta.unpacked_size, kind: classify_member(&member) })
        });
        let raw_entries = raw_entries.collect::<Result<_, _>>()?;
        Ok((DownloadSource::Rar(Self(Box::new(archive))), raw_entries))
    }

    pub(crate) fn extract_entries(
        &self,
        targets: &ExtractionTargets,
        progress: &Progress,
    ) -> Result<(), ArchiveError> {
        let mut next_index = 0;
        let mut result = Ok(());
        self.0.extract_with_control(create_read_options(), |member| {
            let index = next_index;
            next_index += 1;
            Ok(match targets.get(&index).map(|destination| EntryWriter::create(destination, progress)) {
                Some(Ok(output)) => ExtractionDecision::Extract(Box::new(output)),
                Some(Err(error)) => {
                    result = Err(error.into());
                    ExtractionDecision::Stop
                }
                None if targets.range(index..).next().is_none() => ExtractionDecision::Stop,
                // In a solid archive, decoding a file requires decoding all earlier files.
                None if classify_member(member) == RawEntryKind::File => {
                    ExtractionDecision::Extract(Box::new(std::io::sink()))
                }
                None => ExtractionDecision::Skip,
            })
        })?;
        result
    }
}

/// Sets the checksum of each RAR 2 subblock in `archive` to that of its header. For Unix owner data, RAR also
/// includes the data after the header, which rars reports as corruption. No subblock is ever extracted.
fn rewrite_subblock_checksums(archive: &mut [u8]) {
    const SUBBLOCK_TYPE: u8 = 0x77;
    const HAS_DATA_FLAG: u8 = 0x80;
    let mut offset = 0;
    while let Some(block) = archive.get_mut(offset..)
        && let [_, _, block_type, _, high_flags, size_low, size_high, ref fields @ ..] = *block
    {
        let header_size = usize::from(u16::from_le_bytes([size_low, size_high])).max(7);
        let data_size = match fields.first_chunk() {
            Some(&size) if high_flags & HAS_DATA_FLAG != 0 => u32::from_le_bytes(size) as usize,
            _ => 0,
        };
        if block_type == SUBBLOCK_TYPE
            && let Some(header) = block.get(2..header_size)
        {
            let checksum = crc32fast::hash(header).to_le_bytes();
            block[..2].copy_from_slice(&checksum[..2]);
        }
        offset = (offset + header_size).saturating_add(data_size);
    }
}

fn classify_member(ArchiveMember { meta, .. }: &ArchiveMember) -> RawEntryKind {
    let is_symlink = meta.attr_source() == AttrSource::Unix && meta.file_attr & 0o170000 == 0o120000;
    if meta.is_redirection || is_symlink {
        RawEntryKind::Link
    } else if meta.is_directory {
        RawEntryKind::Directory
    } else {
        RawEntryKind::File
    }
}

/// Returns whether `error` reports that encryption is unsupported. rars identifies features only by string.
fn is_encryption_error(error: &rars::Error) -> bool {
    match error.root_cause() {
        rars::Error::UnsupportedEncryption { .. } => true,
        rars::Error::FeatureDisabled { feature }
        | rars::Error::UnsupportedFeature { feature, .. }
        | rars::Error::UnsupportedFamilyFeature { feature, .. } => feature.contains("encrypt"),
        _ => false,
    }
}

impl From<rars::Error> for ArchiveError {
    fn from(error: rars::Error) -> Self {
        // An error from `EntryWriter` already has its message, and does not indicate a corrupt archive.
        if let rars::Error::Io(cause) = error.root_cause()
            && let Some(inner) = cause.source().downcast_ref().and_then(std::io::Error::get_ref)
            && inner.is::<Error>()
        {
            return Self::Other(Error::new_refused(inner.to_string()));
        }
        let message = error.to_string();
        match error.kind() {
            ErrorKind::PasswordRequired | ErrorKind::BadPassword => Self::Encrypted,
            ErrorKind::UnsupportedFeature if is_encryption_error(&error) => Self::Encrypted,
            ErrorKind::UnsupportedFeature | ErrorKind::ResourceLimit | ErrorKind::Io => {
                Self::Unsupported(message)
            }
            _ => Self::Corrupt(message),
        }
    }
}
