//! The content of a patch's entries, which is copied, converted or generated.

use std::path::Path;

use rayon::prelude::*;

use super::{GeneratedContent, PatchSource};
use crate::formats::conversion::{MAX_INPUT_BYTES, MediaFormat};
use crate::model::GameSnapshot;
use crate::resolver::EntryRef;
use crate::{Error, Progress, Result};

/// One entry of a patch, with the metadata for its zip header.
pub(super) struct PatchEntry {
    pub(super) name: Vec<u8>,
    pub(super) size: u64,
    pub(super) crc: u32,
    pub(super) content: PatchContent,
}

/// Where the bytes of a [`PatchEntry`] come from.
pub(super) enum PatchContent {
    Copy(EntryRef),
    Conversion(EntryRef, MediaFormat),
    Text(Vec<u8>),
}

/// Computes the metadata of `sources`, whose CRCs must be cached. A file is converted if the extension of its
/// name in the patch is not its own, and a replacement whenever it is in another format.
pub(super) fn describe_entries(
    snapshot: &GameSnapshot,
    sources: Vec<PatchSource>,
    progress: &Progress,
) -> Result<Vec<PatchEntry>> {
    let describe_source = |(name, content): PatchSource| {
        let source = match content {
            GeneratedContent::File(source) => source,
            GeneratedContent::Text(text) => {
                let (size, crc) = (text.len() as u64, crc32fast::hash(&text));
                return Ok(Some(PatchEntry { name, size, crc, content: PatchContent::Text(text) }));
            }
        };
        let entry = snapshot.content.get_entry(source);
        let format = MediaFormat::from_path(&name);
        let has_other_extension = format != MediaFormat::from_path(entry.get_key());
        if let Some(format) = format
            && (has_other_extension || snapshot.find_replacement(source).is_some())
        {
            let measure_conversion = || {
                let bytes = convert_entry(snapshot, source, format, progress)?;
                Ok(bytes.map(|bytes| (bytes.len() as u64, crc32fast::hash(&bytes))))
            };
            let cache_key = get_cache_key(snapshot, source, format);
            match snapshot.cache.get_or_compute("conversion-size-1", &cache_key, measure_conversion) {
                Ok(Some((size, crc))) => {
                    return Ok(Some(PatchEntry {
                        name,
                        size,
                        crc,
                        content: PatchContent::Conversion(source, format),
                    }));
                }
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                // A damaged file must not block the change or overwrite a valid one. Health reports it.
                Err(_) if has_other_extension => return Ok(None),
                Ok(None) | Err(_) => {}
            }
        }
        let crc = entry.get_crc().unwrap_or_default();
        Ok(Some(PatchEntry { name, size: entry.get_size(), crc, content: PatchContent::Copy(source) }))
    };
    sources.into_par_iter().map(describe_source).filter_map(Result::transpose).collect()
}

fn get_cache_key(
    snapshot: &GameSnapshot,
    source: EntryRef,
    format: MediaFormat,
) -> (u64, Option<u32>, String) {
    let entry = snapshot.content.get_entry(source);
    (entry.get_size(), entry.get_crc(), format!("{format:?}"))
}

/// Returns the content of `source` in `format`, or `None` if it already has that format.
pub(super) fn convert_entry(
    snapshot: &GameSnapshot,
    source: EntryRef,
    format: MediaFormat,
    progress: &Progress,
) -> Result<Option<Vec<u8>>> {
    snapshot.cache.get_or_compute("conversion-1", &get_cache_key(snapshot, source, format), || {
        progress.advance(0)?;
        let path = snapshot.content.get_entry(source).get_key().to_string();
        format.convert_bytes(
            Path::new(&path),
            &snapshot.read_entry(source, MAX_INPUT_BYTES)?,
            false,
            progress,
        )
    })
}
