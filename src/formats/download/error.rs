//! The errors of the archive readers, before they name the download.

use std::path::Path;

use super::MAX_ENTRIES;
use crate::Error;

/// The reason why a source could not be listed or read.
#[derive(Debug, thiserror::Error)]
pub(super) enum ArchiveError {
    #[error("it is protected by a password. Unpack it with the password, then install the folder.")]
    Encrypted,
    #[error("it is one part of a split archive. Unpack all the parts, then install the folder.")]
    MultiVolume,
    #[error("it holds more than {MAX_ENTRIES} files, which no mod needs.")]
    TooManyEntries,
    #[error("it has no files in it.")]
    Empty,
    #[error(
        "it unpacks to far more than its size, like a zip bomb. If you trust it, unpack it yourself first."
    )]
    TooLarge,
    #[error("Pakstack cannot unpack it ({0}). Unpack it with another program, then install the folder.")]
    Unsupported(String),
    #[error("it is damaged or incomplete ({0}). Download it again.")]
    Corrupt(String),
    #[error(transparent)]
    Other(#[from] Error),
}

impl ArchiveError {
    pub(super) fn into_error(self, path: &Path) -> Error {
        match self {
            Self::Other(error) => error,
            archive_error => Error::new_invalid(path, archive_error),
        }
    }
}

impl From<std::io::Error> for ArchiveError {
    /// A write error wraps an [`Error`], so any other error comes from reading or decoding.
    fn from(error: std::io::Error) -> Self {
        error.downcast().map_or_else(|error| Self::Corrupt(error.to_string()), Self::Other)
    }
}
