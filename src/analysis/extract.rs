//! Copies entries out of a game into a directory.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::formats::download::find_portability_error;
use crate::model::Resolution;
use crate::resolver::EntryRef;
use crate::{Error, IoContext, Progress, Result};

/// The result of [`extract_entries`].
#[derive(Default)]
pub(crate) struct ExtractionResult {
    /// The files that were written, or that would be in a dry run.
    pub(crate) written_paths: Vec<PathBuf>,
    /// One error for each entry that failed. A failure does not affect the other entries.
    pub(crate) errors: Vec<Error>,
}

/// Writes each of `entries` to its extraction path below `output_directory`. Never overwrites a file.
pub(crate) fn extract_entries(
    resolution: &Resolution,
    entries: Vec<EntryRef>,
    output_directory: &Path,
    dry_run: bool,
    progress: &Progress,
) -> Result<ExtractionResult> {
    progress.begin_stage("Extracting", entries.len() as u64);
    let results = resolution.read_entries(entries, |entry, content| {
        progress.advance(1)?;
        let key = resolution.source.get_extraction_path(resolution.content.get_entry(entry));
        let create_error = |cause| {
            Error::new_invalid(
                &resolution.get_entry_layer(entry).path,
                format!("{key} was left out, because it {cause}."),
            )
        };
        let path = output_directory.join(to_relative_path(&key).map_err(create_error)?);
        if path.symlink_metadata().is_ok() {
            return Err(Error::AlreadyExists { path });
        }
        if !dry_run {
            write_new_file(&path, &mut content?)?;
        }
        Ok(path)
    });
    progress.advance(0)?;
    let mut extraction_result = ExtractionResult::default();
    for result in results {
        match result {
            Ok(path) => extraction_result.written_paths.push(path),
            Err(error) => extraction_result.errors.push(error),
        }
    }
    Ok(extraction_result)
}

/// Converts `key` to a relative path that is valid on every platform and cannot leave its directory. The
/// error completes "because it …".
pub(crate) fn to_relative_path(key: &str) -> Result<PathBuf, &'static str> {
    let validate_component = |component| match component {
        "" | "." | ".." => Err("is not a path inside the folder"),
        _ => find_portability_error(component).map_or(Ok(component), Err),
    };
    key.split(['/', '\\']).map(validate_component).collect()
}

fn write_new_file(path: &Path, content: &mut dyn Read) -> Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent).with_path_context("create", path)?;
    }
    let mut file = fs::File::create_new(path).with_path_context("create", path)?;
    let copy_result = io::copy(content, &mut file);
    if copy_result.is_err() {
        // A partial file could be mistaken for a complete one.
        fs::remove_file(path).ok();
    }
    copy_result.map(drop).with_path_context("write", path)
}
