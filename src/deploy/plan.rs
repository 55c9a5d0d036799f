//! Declarative file operations, which a transaction applies.

use std::fmt;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use super::{FileStamp, in_place};
use crate::{IoContext, Result};

/// Writes the content of a new, empty file that is also open for reading. Writers run in plan order and
/// before any rename, so they can read the files that the plan replaces.
pub(crate) type ContentWriter<'a> = Box<dyn FnOnce(&mut File) -> Result<()> + 'a>;

/// One file operation of a [`Plan`].
pub enum PlanOperation<'a> {
    /// Renames a file or directory, and creates missing parent directories. Fails if `to` exists.
    Move {
        /// The existing path.
        from: PathBuf,
        /// The new path.
        to: PathBuf,
    },
    /// Creates a file.
    Write {
        /// The path of the new file.
        path: PathBuf,
        /// The stamp of the file to replace, which Pakstack must have written.
        replaces: Option<FileStamp>,
        /// Writes the content.
        content: ContentWriter<'a>,
    },
    /// Deletes a file that Pakstack wrote. Fails if its stamp differs from `stamp`.
    Delete {
        /// The path of the file.
        path: PathBuf,
        /// The expected stamp.
        stamp: FileStamp,
    },
    /// Removes a directory if it is empty.
    Prune {
        /// The path of the directory.
        directory: PathBuf,
    },
    /// Edits a large data file and its index in place.
    InPlace(in_place::SpliceEdit<'a>),
}

/// A list of operations, in the order in which they apply. Building a plan changes nothing on disk.
pub type Plan<'a> = Vec<PlanOperation<'a>>;

impl<'a> PlanOperation<'a> {
    /// Returns a [`Self::Write`] of `bytes` to `path`.
    pub(crate) fn write_bytes(
        path: PathBuf,
        replaces: Option<FileStamp>,
        bytes: impl AsRef<[u8]> + 'a,
    ) -> Self {
        let error_path = path.clone();
        let content =
            move |file: &mut File| file.write_all(bytes.as_ref()).with_path_context("write", error_path);
        Self::Write { path, replaces, content: Box::new(content) }
    }
}

impl fmt::Display for PlanOperation<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Move { from, to } => write!(formatter, "rename {} to {}", from.display(), to.display()),
            Self::Write { path, .. } => write!(formatter, "write {}", path.display()),
            Self::Delete { path, .. } => write!(formatter, "delete {}", path.display()),
            Self::Prune { directory } => write!(formatter, "remove {} if it is empty", directory.display()),
            Self::InPlace(edit) => edit.fmt(formatter),
        }
    }
}
