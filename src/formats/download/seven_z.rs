//! Reads 7z archives.

use std::collections::HashMap;
use std::path::Path;

use sevenz_rust2::{Archive, ArchiveEntry, BlockDecoder, EncoderMethod, Password};

use super::zip::open_buffered_file;
use super::{
    ArchiveError, DownloadSource, ExtractionTargets, MAX_DECODER_MEMORY, MAX_ENTRIES, RawEntry, RawEntryKind,
    copy_entry,
};
use crate::Progress;

const MEMORY_LIMIT_KB: usize = (MAX_DECODER_MEMORY >> 10) as usize;

/// The size of the header that locates the file list. An archive without files consists of it alone.
const SIGNATURE_HEADER_BYTES: u64 = 32;

pub(super) struct SevenZSource(Box<Archive>);

impl SevenZSource {
    pub(crate) fn list_entries(path: &Path) -> Result<(DownloadSource, Vec<RawEntry>), ArchiveError> {
        if path.metadata()?.len() == SIGNATURE_HEADER_BYTES && std::fs::read(path)?.ends_with(&[0; 20]) {
            return Err(ArchiveError::Empty);
        }
        let archive = Archive::read_with_memory_limit(
            &mut open_buffered_file(path)?,
            &Password::empty(),
            MEMORY_LIMIT_KB,
        )?;
        let mut coders = archive.blocks.iter().flat_map(|block| &block.coders);
        if coders.any(|coder| coder.encoder_method_id() == EncoderMethod::ID_AES256_SHA256) {
            return Err(ArchiveError::Encrypted);
        }
        if archive
            .blocks
            .iter()
            .flat_map(|block| &block.coders)
            .any(|coder| coder.encoder_method_id().is_empty())
        {
            return Err(ArchiveError::Unsupported("it stores files with an empty method id".into()));
        }
        if archive.files.len() > MAX_ENTRIES {
            return Err(ArchiveError::TooManyEntries);
        }
        let raw_entries = archive.files.iter().map(|file| RawEntry {
            name: file.name.clone(),
            raw_name: file.name.clone().into(),
            size: file.size,
            kind: classify_entry(file),
        });
        let raw_entries = raw_entries.collect();
        Ok((DownloadSource::SevenZ(Self(Box::new(archive))), raw_entries))
    }

    pub(crate) fn extract_entries(
        &self,
        path: &Path,
        targets: &ExtractionTargets,
        progress: &Progress,
    ) -> Result<(), ArchiveError> {
        let mut file = open_buffered_file(path)?;
        let password = Password::empty();
        // Targets are keyed by address, because the decoder returns references into `files` and names can
        // repeat.
        let mut pending_targets = HashMap::new();
        let mut last_target_by_block = vec![None; self.0.blocks.len()];
        for (&index, destination) in targets {
            match self.0.stream_map.file_block_index[index] {
                Some(block) => {
                    let address = std::ptr::from_ref(&self.0.files[index]);
                    pending_targets.insert(address, destination);
                    last_target_by_block[block] = Some(address);
                }
                None => copy_entry(&mut std::io::empty(), destination, progress)?,
            }
        }
        for (block, last_target) in last_target_by_block.into_iter().enumerate() {
            let Some(last_target) = last_target else { continue };
            let mut result = Ok(());
            let decoder =
                BlockDecoder::new_with_memory_limit(1, MEMORY_LIMIT_KB, block, &self.0, &password, &mut file);
            decoder.for_each_entries(&mut |entry, reader| {
                if let Some(destination) = pending_targets.remove(&std::ptr::from_ref(entry)) {
                    result = copy_entry(reader, destination, progress);
                }
                Ok(result.is_ok() && !std::ptr::eq(entry, last_target) && !progress.is_cancelled())
            })?;
            result?;
        }
        match pending_targets.values().next() {
            Some((entry, _)) => Err(ArchiveError::Corrupt(format!("{} is missing", entry.path))),
            None => Ok(()),
        }
    }
}

fn classify_entry(file: &ArchiveEntry) -> RawEntryKind {
    const REPARSE_POINT: u32 = 0x400;
    // 7-Zip stores the Unix mode in the upper 16 bits.
    let is_symlink = file.windows_attributes >> 16 & 0o170000 == 0o120000;
    if file.has_windows_attributes && (is_symlink || file.windows_attributes & REPARSE_POINT != 0) {
        RawEntryKind::Link
    } else if file.is_directory || file.is_anti_item {
        RawEntryKind::Directory
    } else {
        RawEntryKind::File
    }
}

impl From<sevenz_rust2::Error> for ArchiveError {
    fn from(error: sevenz_rust2::Error) -> Self {
        use sevenz_rust2::Error::*;
        match error {
            PasswordRequired | MaybeBadPassword(_) => Self::Encrypted,
            UnsupportedCompressionMethod(method) if method.contains("AES") => Self::Encrypted,
            UnsupportedCompressionMethod(method) => Self::Unsupported(format!("it uses {method}")),
            MaxMemLimited { .. } => Self::Unsupported("it needs over 1 GB of memory".into()),
            Io(error, _) => error.into(),
            Other(cause) => Self::Corrupt(cause.into()),
            _ => Self::Corrupt(error.to_string()),
        }
    }
}
