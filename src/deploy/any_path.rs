//! A serde adapter that stores a UTF-8 path as text, and any other path as the platform's raw units.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
enum SerializedPath {
    Path(String),
    Raw(OsString),
}

/// Serializes `path` as `Path(text)` or `Raw(units)`.
pub(crate) fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_os_str()
        .to_owned()
        .into_string()
        .map_or_else(SerializedPath::Raw, SerializedPath::Path)
        .serialize(serializer)
}

/// Deserializes the output of [`serialize`].
pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
    Ok(match SerializedPath::deserialize(deserializer)? {
        SerializedPath::Path(text) => text.into(),
        SerializedPath::Raw(raw) => raw.into(),
    })
}
