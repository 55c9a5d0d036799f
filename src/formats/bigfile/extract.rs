//! Exports the objects of a BigFile, one file per object.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{BigFile, BigFileObject, BigFileReader, NameList, ObjectExportFormat};
use crate::{Error, IoContext, Progress, Result};

/// Formats the file name of `object`: `98F27F02.Bitmap_Z`, or `98F27F02-QUAD.png` if `names` has its text.
pub(crate) fn format_file_name(
    object: &BigFileObject,
    names: &NameList,
    export_format: ObjectExportFormat,
) -> String {
    let base_name = names
        .get_text(object.get_name())
        .and_then(|text| text.rsplit(['>', '/', '\\']).next())
        .unwrap_or_default();
    let stem = base_name.rsplit_once('.').map_or(base_name, |(stem, _)| stem);
    // A name list is untrusted input, so only alphanumeric characters and underscores go into the path.
    let stem: String = stem.chars().filter(|&c| c.is_alphanumeric() || c == '_').take(64).collect();
    let extension = match export_format {
        ObjectExportFormat::Png => "png".into(),
        ObjectExportFormat::Dds => "dds".into(),
        ObjectExportFormat::Wav => "wav".into(),
        ObjectExportFormat::Text => "txt".into(),
        ObjectExportFormat::Body => object.get_class().format_class_label(),
        ObjectExportFormat::Object => object.get_class().format_class_label() + ".object",
    };
    format!("{}{}{stem}.{extension}", object.get_name(), if stem.is_empty() { "" } else { "-" })
}

/// The result of extracting one object.
#[derive(Debug)]
pub struct ExtractedFile {
    /// The path of the output file.
    pub path: PathBuf,
    /// The error that caused a raw export instead of the requested format.
    pub(crate) fallback_reason: Option<String>,
}

/// Writes each object to `directory` in the first of `export_formats` that it supports, or else as its raw
/// body. Each thread decodes one object at a time, so the largest object bounds memory use.
pub fn extract_objects(
    file: &BigFile,
    names: &NameList,
    export_formats: &[ObjectExportFormat],
    directory: &Path,
    dry_run: bool,
    progress: &Progress,
) -> Result<Vec<ExtractedFile>> {
    if !dry_run {
        fs::create_dir_all(directory).with_path_context("create", directory)?;
    }
    let objects: Vec<_> = file.iter_unique_objects().collect();
    progress.begin_stage(format!("Extracting {}", file.get_file_name()), objects.len() as u64);
    let extract_object = |reader: &mut BigFileReader, object: &BigFileObject| {
        progress.advance(1)?;
        let write_output = |export_format, bytes: &[u8], fallback_reason| {
            let path = directory.join(format_file_name(object, names, export_format));
            if !dry_run {
                create_file(&path, bytes)?;
            }
            Ok(ExtractedFile { path, fallback_reason })
        };
        let mut fallback_reason = None;
        if export_formats.iter().any(|&export_format| export_format != ObjectExportFormat::Body) {
            let content = reader.read_content(object)?;
            let supported_formats = content
                .parse_media_info(file.get_version())
                .map_or(&[][..], |media| media.list_export_formats());
            if let Some(&export_format) = export_formats.iter().find(|&export_format| {
                *export_format == ObjectExportFormat::Object || supported_formats.contains(export_format)
            }) {
                match content.export_bytes(file.get_version(), object.get_name(), export_format) {
                    Ok(bytes) => return write_output(export_format, &bytes, None),
                    Err(error) => fallback_reason = Some(error.to_string()),
                }
            }
        }
        write_output(ObjectExportFormat::Body, reader.read_body(object)?, fallback_reason)
    };
    let batch_size = objects.len().div_ceil(8 * rayon::current_num_threads()).max(1);
    let batches = objects.par_chunks(batch_size).map(|objects| {
        let mut reader = file.open_reader()?;
        objects.iter().map(|object| extract_object(&mut reader, object)).collect::<Result<Vec<_>>>()
    });
    Ok(batches.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Writes `object` to `destination`, or into it if it is a directory. Returns the path of the output file.
pub(crate) fn export_object(
    file: &BigFile,
    object: &BigFileObject,
    names: &NameList,
    export_format: ObjectExportFormat,
    destination: &Path,
) -> Result<PathBuf> {
    let path = if destination.is_dir() {
        destination.join(format_file_name(object, names, export_format))
    } else {
        destination.into()
    };
    let bytes = file.open_reader()?.read_content(object)?.export_bytes(
        file.get_version(),
        object.get_name(),
        export_format,
    )?;
    create_file(&path, &bytes).map(|()| path)
}

/// Creates `path` with `bytes`. Fails if it exists with other content, which may be the user's edits.
fn create_file(path: &Path, bytes: &[u8]) -> Result<()> {
    match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            let has_same_size = path.metadata().with_path_context("read", path)?.len() == bytes.len() as u64;
            let is_identical = has_same_size && fs::read(path).with_path_context("read", path)? == bytes;
            if is_identical { Ok(()) } else { Err(Error::AlreadyExists { path: path.into() }) }
        }
        result => {
            let result = result.with_path_context("create", path)?.write_all(bytes);
            if result.is_err() {
                fs::remove_file(path).ok();
            }
            result.with_path_context("write", path)
        }
    }
}
