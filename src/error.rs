//! The errors that reach the user. Each message names the file, the cause and the remedy.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// A result whose error defaults to [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any failure of Pakstack. Its `Display` text is a complete message for the user.
///
/// Messages name no terminal command and no control of the window. [`Error::with_hint`] attaches a [`Hint`],
/// which each front end words.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An I/O operation failed.
    #[error("Could not {verb} {}: {source}.{}", path.display(), get_recovery_advice(source))]
    Io {
        /// Completes "Could not … PATH".
        verb: &'static str,
        /// The path of the operation.
        path: PathBuf,
        /// The operating system's error.
        source: io::Error,
    },

    /// The content of a file is invalid.
    #[error("{}: {cause}", path.display())]
    Invalid {
        /// The path of the file.
        path: PathBuf,
        /// What is wrong, and the remedy.
        cause: String,
    },

    /// The destination of a write or move exists.
    #[error("{} already exists. Move or rename it, then try again.", path.display())]
    AlreadyExists {
        /// The destination.
        path: PathBuf,
    },

    /// A file changed between the scan and its use.
    #[error("{} changed while Pakstack was working. Try again.", path.display())]
    ChangedOnDisk {
        /// The path of the file.
        path: PathBuf,
    },

    /// Another process holds the store's lock.
    #[error("Another Pakstack is writing to {}. Try again when it has finished.", path.display())]
    Locked {
        /// The directory that contains the store.
        path: PathBuf,
    },

    /// The request cannot be satisfied. The text is the complete message.
    #[error("{0}")]
    Refused(String),

    /// The user cancelled the operation.
    #[error("Cancelled. Nothing was changed.")]
    Cancelled,

    /// Another error with a [`Hint`] attached.
    #[error("{error}")]
    Hinted {
        /// The error, which supplies the message.
        error: Box<Self>,
        /// Where the user can look next.
        hint: Hint,
    },
}

/// Where the user can look after an error. Each front end words it: the command line names a command, and the
/// window names a tab or button.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// The list of mods.
    ListMods,
    /// The list of keys.
    ListKeys,
    /// The candidates of a key, to see which mods have a copy.
    ListCandidates,
    /// The winner of a key.
    ShowWinner,
    /// The pins of the active profile.
    ListPins,
    /// The content of a key, as an example of its format.
    ShowContent,
    /// The list of tracks and unassigned songs.
    ListTracks,
    /// How to add a game.
    AddGame,
    /// How to start, inspect or stop the search for a broken mod.
    ControlBisect,
}

impl Error {
    /// Attaches `hint` to this error.
    #[must_use]
    pub(crate) fn with_hint(self, hint: Hint) -> Self {
        Self::Hinted { error: Box::new(self), hint }
    }

    /// Returns the hint that was attached with [`Self::with_hint`].
    pub(crate) fn get_hint(&self) -> Option<Hint> {
        if let Self::Hinted { hint, .. } = self { Some(*hint) } else { None }
    }

    /// Creates a [`Self::Invalid`] for the file at `path`.
    pub(crate) fn new_invalid(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self::Invalid { path: path.into(), cause: cause.to_string() }
    }

    /// Creates a [`Self::Refused`] with `message`.
    pub(crate) fn new_refused(message: impl Into<String>) -> Self {
        Self::Refused(message.into())
    }
}

/// Returns whether `error` is a Windows sharing or lock violation, which has no `ErrorKind`.
pub(crate) fn is_sharing_violation(error: &io::Error) -> bool {
    cfg!(windows) && matches!(error.raw_os_error(), Some(32 | 33))
}

/// Returns a sentence, with a leading space, that tells the user how to resolve `error`, if one is known.
fn get_recovery_advice(error: &io::Error) -> &'static str {
    match error.kind() {
        _ if is_sharing_violation(error) => " Close the program that has it open, then try again.",
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            " Give your user access to it, close any program that has it open, then try again."
        }
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            " Free some space on that drive, then try again."
        }
        ErrorKind::NotFound => " Check the path, and that its drive is connected.",
        _ => "",
    }
}

/// Converts an I/O error to an [`Error`] that names the operation and the path.
pub(crate) trait IoContext<T> {
    /// Converts the error to [`Error::Io`]. `verb` completes "Could not … PATH".
    fn with_path_context(self, verb: &'static str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn with_path_context(self, verb: &'static str, path: impl AsRef<Path>) -> Result<T> {
        // An `Error` that was wrapped in `io::Error` to pass through `Read` or `Write` is returned unchanged.
        self.map_err(|source| {
            source.downcast().unwrap_or_else(|source| Error::Io { verb, path: path.as_ref().into(), source })
        })
    }
}
