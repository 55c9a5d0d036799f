//! Writes a patch pak. Copied entries are not recompressed.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::DeflateEncoder;
use indicatif::DecimalBytes;
use rawzip::path::EntryPath;
use rawzip::{CompressionMethod, DataDescriptorOutput, ZipArchiveWriter};

use super::content::{PatchContent, PatchEntry, convert_entry, describe_entries};
use super::{GeneratedContent, PatchSource};
use crate::formats::download::{MAX_BYTES, MAX_FILES, into_io_error};
use crate::formats::pak::{self, PakReader};
use crate::games::pak::{PakSet, PakType};
use crate::model::{GameSnapshot, LayerReader, Resolution};
use crate::resolver::{EntryRef, Layer, LayerId};
use crate::text::CountNoun;
use crate::{Error, IoContext, Progress, Result};

/// Computes the metadata of `sources`. Fails before reading any content if the patch would require Zip64.
pub(super) fn prepare_entries(
    paks: &PakSet,
    snapshot: &GameSnapshot,
    sources: Vec<PatchSource>,
    progress: &Progress,
) -> Result<Vec<PatchEntry>> {
    let to_file = |(_, source): &PatchSource| {
        if let GeneratedContent::File(file) = *source { Some(file) } else { None }
    };
    let files: Vec<EntryRef> = sources.iter().filter_map(to_file).collect();
    let get_size = |&file: &EntryRef| snapshot.content.get_entry(file).get_size();
    let uncompressed_files = files.iter().filter(|&&file| !is_archive(paks, snapshot.get_entry_layer(file)));
    if sources.len() > MAX_FILES
        || files.iter().any(|file| get_size(file) > MAX_BYTES)
        || uncompressed_files.map(get_size).sum::<u64>() > MAX_BYTES
    {
        return Err(create_size_limit_error(files.iter().map(get_size)));
    }
    snapshot.cache_crcs(files.into_iter(), progress)?;
    describe_entries(snapshot, sources, progress)
}

fn create_size_limit_error(sizes: impl ExactSizeIterator<Item = u64>) -> Error {
    Error::new_refused(format!(
        "This needs a patch pak of {} and {}, but the game reads at most {} and 4 GB from one pak. Turn off \
         the mod that should lose instead.",
        CountNoun::FILE.format_count(sizes.len()),
        DecimalBytes(sizes.fold(0, u64::saturating_add)),
        CountNoun::FILE.format_count(MAX_FILES),
    ))
}

fn is_archive(paks: &PakSet, layer: &Layer) -> bool {
    paks.find_by_id(&layer.id).is_some_and(|pak| pak.pak_type == PakType::Archive)
}

/// An open layer from which entries are copied.
enum EntrySource<'a> {
    Archive(PakReader),
    Files(Box<dyn LayerReader + 'a>),
}

impl<'a> EntrySource<'a> {
    fn open_layer(paks: &PakSet, resolution: &'a Resolution, id: LayerId) -> Result<Self> {
        let layer = resolution.content.get_layer(id);
        if is_archive(paks, layer) {
            Ok(Self::Archive(
                pak::Pak::open(&layer.path).with_path_context("read", &layer.path)?.into_reader(),
            ))
        } else {
            resolution.open_layer(id).map(Self::Files)
        }
    }
}

/// Writes `entries` to `file`, each with the id of its source layer as its comment. Errors name `path`.
pub(super) fn write_patch(
    paks: &PakSet,
    snapshot: &GameSnapshot,
    entries: &[PatchEntry],
    file: &mut File,
    path: &Path,
    progress: &Progress,
) -> Result<()> {
    progress.begin_stage("Writing the patch pak", entries.len() as u64);
    let mut writer = ZipArchiveWriter::new(BufWriter::with_capacity(1 << 18, &mut *file));
    let size_limit_error = || create_size_limit_error(entries.iter().map(|entry| entry.size));
    let mut open_source: Option<(LayerId, EntrySource<'_>)> = None;
    for entry in entries {
        let mut append = |deflated: bool, comment: &str, bytes: &mut dyn Read| {
            let method = if deflated { CompressionMethod::DEFLATE } else { CompressionMethod::STORE };
            let start = writer.new_file(EntryPath::verbatim(&entry.name[..])).compression_method(method);
            let (mut output, _) = start.comment(comment).start().map_err(into_io_error)?;
            io::copy(bytes, &mut output)?;
            output.finish(DataDescriptorOutput::new(entry.crc, entry.size)).map(drop).map_err(into_io_error)
        };
        match entry.content {
            PatchContent::Text(ref text) => {
                append(false, "", &mut &text[..]).with_path_context("write", path)?
            }
            PatchContent::Conversion(source, format) => {
                let layer = snapshot.get_entry_layer(source);
                let bytes = convert_entry(snapshot, source, format, progress)?.unwrap_or_default();
                verify_crc(Some(crc32fast::hash(&bytes)), entry, layer)?;
                append(true, layer.id.as_str(), &mut DeflateEncoder::new(&bytes[..], Compression::fast()))
                    .with_path_context("write", path)?;
            }
            PatchContent::Copy(EntryRef { layer: id, index }) => {
                let index = index as usize;
                let layer = snapshot.content.get_layer(id);
                let mut source = match open_source.take() {
                    Some((open_id, source)) if open_id == id => source,
                    _ => EntrySource::open_layer(paks, snapshot, id)?,
                };
                let crc = match &mut source {
                    EntrySource::Archive(pak) => {
                        let (deflated, mut bytes) =
                            pak.open_raw_entry(index).with_path_context("read", &layer.path)?;
                        append(deflated, layer.id.as_str(), &mut bytes).with_path_context("write", path)?;
                        pak.get_crc(index)
                    }
                    EntrySource::Files(files) => {
                        let mut bytes = flate2::CrcReader::new(files.open_entry(index)?);
                        append(false, layer.id.as_str(), &mut bytes).with_path_context("write", path)?;
                        Some(bytes.crc().sum())
                    }
                };
                verify_crc(crc, entry, layer)?;
                open_source = Some((id, source));
            }
        }
        if writer.stream_offset() > MAX_BYTES {
            return Err(size_limit_error());
        }
        progress.advance(1)?;
    }
    writer
        .finish()
        .map_err(into_io_error)
        .and_then(|mut file| file.flush())
        .with_path_context("write", path)?;
    if file.metadata().with_path_context("write", path)?.len() > MAX_BYTES {
        return Err(size_limit_error());
    }
    Ok(())
}

/// Fails if the `crc` of the content that was read from `layer` is not the planned one.
fn verify_crc(crc: Option<u32>, entry: &PatchEntry, layer: &Layer) -> Result<()> {
    if crc == Some(entry.crc) { Ok(()) } else { Err(Error::ChangedOnDisk { path: layer.path.clone() }) }
}
