//! Versioned RON files with a backup copy: the settings, and each game's state.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::deploy::{FileStamp, Plan, PlanOperation, has_pending_journal};
use crate::{Error, IoContext, Result};

/// A value that is stored as one RON file with a version number.
pub(crate) trait VersionedFile: Serialize + DeserializeOwned + Default {
    /// The version that is written. A file with a higher version is refused.
    const VERSION: u32;
    /// Whether a missing file is recovered from its backup. Otherwise it loads as the default.
    const RECOVER_IF_MISSING: bool = false;
    /// Whether [`plan_save`] writes the new content to the backup too, instead of keeping the old content.
    const IS_MIRRORED: bool = false;
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    content: T,
}

#[derive(Deserialize)]
#[serde(rename = "Envelope")]
struct VersionHeader {
    version: u32,
}

/// The result of [`load_file`].
pub(crate) struct LoadedValue<T> {
    /// The stored value.
    pub(crate) value: T,
    /// A message for the user, if the file was corrupt and `value` is the backup or the default.
    pub(crate) notice: Option<String>,
}

enum ReadOutcome<T> {
    Missing,
    Corrupt(String),
    Valid(T, Vec<u8>),
}

/// Decodes `bytes` as UTF-8, or as UTF-16 if a byte-order mark says so, and removes that mark.
pub(crate) fn decode_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn read_file<T: VersionedFile>(path: &Path) -> Result<ReadOutcome<T>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(ReadOutcome::Missing),
        bytes => bytes.with_path_context("read", path)?,
    };
    let text = decode_text(&bytes);
    let parsed = ron::from_str::<Envelope<T>>(&text);
    let version = parsed
        .as_ref()
        .map(|envelope| envelope.version)
        .or_else(|_| ron::from_str(&text).map(|header: VersionHeader| header.version));
    if version.is_ok_and(|version| version > T::VERSION) {
        return Err(Error::new_invalid(path, "a newer Pakstack wrote this. Update Pakstack to use it."));
    }
    Ok(parsed.map_or_else(
        |error| ReadOutcome::Corrupt(error.to_string()),
        |envelope| ReadOutcome::Valid(envelope.content, bytes),
    ))
}

/// Returns the path of the backup copy of the file at `path`.
pub(crate) fn get_backup_path(path: &Path) -> PathBuf {
    path.with_added_extension("previous")
}

/// Returns whether `operation` only creates or deletes a backup copy. Reports omit such operations.
pub(crate) fn is_backup_operation(operation: &PlanOperation<'_>) -> bool {
    match operation {
        PlanOperation::Move { to: path, .. }
        | PlanOperation::Delete { path, .. }
        | PlanOperation::Write { path, .. } => path.to_string_lossy().ends_with(".ron.previous"),
        _ => false,
    }
}

/// Loads the file at `path`, or its backup if it is corrupt. Without either, returns the default. Writes
/// nothing.
pub(crate) fn load_file<T: VersionedFile>(path: &Path) -> Result<LoadedValue<T>> {
    let corruption = match read_file(path)? {
        ReadOutcome::Valid(value, _) => return Ok(LoadedValue { value, notice: None }),
        // The file is briefly missing between the two renames of a save.
        ReadOutcome::Missing if path.parent().is_some_and(has_pending_journal) => None,
        ReadOutcome::Missing if T::RECOVER_IF_MISSING && get_backup_path(path).exists() => {
            Some("it is missing".into())
        }
        ReadOutcome::Missing => return Ok(LoadedValue { value: T::default(), notice: None }),
        ReadOutcome::Corrupt(cause) => Some(cause),
    };
    let (value, fallback_message) = match read_file(&get_backup_path(path))? {
        ReadOutcome::Valid(value, _) => (value, "The previous copy is in use"),
        ReadOutcome::Missing | ReadOutcome::Corrupt(_) => {
            (T::default(), "There is no earlier copy, so it starts empty")
        }
    };
    let format_notice = |cause| {
        format!(
            "{} is damaged ({cause}). {fallback_message}; the next change sets the damaged one aside.",
            path.display()
        )
    };
    Ok(LoadedValue { value, notice: corruption.map(format_notice) })
}

/// Loads the backup of the file at `path`, if it is valid and its content differs from that file's.
pub(crate) fn load_differing_backup<T: VersionedFile>(path: &Path) -> Option<T> {
    match read_file(&get_backup_path(path)) {
        Ok(ReadOutcome::Valid(value, bytes)) if fs::read(path).is_ok_and(|current| current != bytes) => {
            Some(value)
        }
        _ => None,
    }
}

/// Serializes `value` in the format that [`load_file`] reads. `path` is used in errors.
pub(crate) fn to_text<T: VersionedFile>(path: &Path, value: &T) -> Result<String> {
    let envelope = Envelope { version: T::VERSION, content: value };
    let text = ron::ser::to_string_pretty(&envelope, ron::ser::PrettyConfig::new().depth_limit(5));
    Ok(text.map_err(|error| Error::new_invalid(path, error))? + "\n")
}

/// Returns the plan that saves `value` to `path` and keeps the existing file as the backup. The plan is empty
/// if the content is unchanged.
pub(crate) fn plan_save<T: VersionedFile>(path: &Path, value: &T) -> Result<Plan<'static>> {
    let text = to_text(path, value)?;
    match read_file::<T>(path)? {
        ReadOutcome::Valid(_, bytes) if bytes == text.as_bytes() => Ok(Vec::new()),
        existing if T::IS_MIRRORED => {
            let plan_write =
                |path: &Path, replaces| PlanOperation::write_bytes(path.into(), replaces, text.clone());
            let mut plan = match existing {
                ReadOutcome::Valid(..) => vec![plan_write(path, FileStamp::from_path(path))],
                _ => plan_file_replacement(path, &existing, plan_write(path, None)),
            };
            let backup_path = get_backup_path(path);
            plan.push(plan_write(&backup_path, FileStamp::from_path(&backup_path)));
            Ok(plan)
        }
        existing => {
            Ok(plan_file_replacement(path, &existing, PlanOperation::write_bytes(path.into(), None, text)))
        }
    }
}

/// Like [`plan_save`], but calls `compute_value` only after the plan's earlier files have been written.
pub(crate) fn plan_deferred_save<'a, T: VersionedFile>(
    path: &Path,
    compute_value: impl FnOnce() -> T + 'a,
) -> Result<Plan<'a>> {
    let error_path = path.to_path_buf();
    let content = Box::new(move |file: &mut fs::File| {
        file.write_all(to_text(&error_path, &compute_value())?.as_bytes())
            .with_path_context("write", &error_path)
    });
    Ok(plan_file_replacement(
        path,
        &read_file::<T>(path)?,
        PlanOperation::Write { path: path.into(), replaces: None, content },
    ))
}

fn plan_file_replacement<'a, T>(
    path: &Path,
    existing: &ReadOutcome<T>,
    write: PlanOperation<'a>,
) -> Plan<'a> {
    let mut plan = Vec::new();
    match existing {
        ReadOutcome::Valid(..) => {
            let to = get_backup_path(path);
            if let Some(stamp) = FileStamp::from_path(&to) {
                plan.push(PlanOperation::Delete { path: to.clone(), stamp });
            }
            plan.push(PlanOperation::Move { from: path.into(), to });
        }
        ReadOutcome::Corrupt(_) => {
            let mut names = (1..).map(|number| path.with_added_extension(format!("damaged-{number}")));
            if let Some(to) = names.find(|name| !name.exists()) {
                plan.push(PlanOperation::Move { from: path.into(), to });
            }
        }
        ReadOutcome::Missing => {}
    }
    plan.push(write);
    plan
}
