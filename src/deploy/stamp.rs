//! A cheap test of whether a file has changed.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// The size and modification time of a file. A rename preserves both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileStamp {
    /// The size in bytes.
    pub(crate) size: u64,
    /// The modification time in nanoseconds since the Unix epoch.
    pub(crate) modified: u64,
}

impl FileStamp {
    /// The stamp of every directory. A directory's time changes when it or any child is moved.
    pub(crate) const DIRECTORY: Self = Self { size: 0, modified: 0 };

    /// Returns the stamp of the file that `metadata` describes.
    pub(crate) fn from_metadata(metadata: &Metadata) -> Self {
        Self::from_parts(metadata.len(), metadata.modified())
    }

    /// Like [`Self::from_metadata`], for the metadata type of `walkdir`.
    pub(crate) fn from_walk_metadata(metadata: &walkdir::Metadata) -> Self {
        Self::from_parts(metadata.len(), metadata.modified())
    }

    fn from_parts(size: u64, modified: io::Result<SystemTime>) -> Self {
        let since_epoch = modified.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self { size, modified: since_epoch.map_or(0, |since_epoch| since_epoch.as_nanos() as u64) }
    }

    /// Returns the stamp of `path` without following a symlink, or `None` if `path` does not exist.
    pub fn from_path(path: &Path) -> Option<Self> {
        fs::symlink_metadata(path)
            .ok()
            .map(|metadata| if metadata.is_dir() { Self::DIRECTORY } else { Self::from_metadata(&metadata) })
    }
}
