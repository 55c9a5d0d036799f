//! The primitive file system operations of a transaction, with a hook for fault injection.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::error::is_sharing_violation;
use crate::{Error, IoContext, Result};

/// One file system operation, as passed to the hook of a [`Disk`] before it runs.
#[derive(Clone, Copy, Debug)]
pub enum DiskOperation<'a> {
    /// Creates an empty file.
    Create(&'a Path),
    /// Changes a file's bytes or length.
    Write(&'a Path),
    /// Flushes a file's data to the device.
    SyncFile(&'a Path),
    /// Renames a file or directory.
    Rename {
        /// The existing path.
        from: &'a Path,
        /// The new path.
        to: &'a Path,
    },
    /// Deletes a file.
    Remove(&'a Path),
    /// Creates one directory.
    CreateDirectory(&'a Path),
    /// Removes an empty directory.
    RemoveDirectory(&'a Path),
    /// Flushes a directory's entries to the device.
    SyncDirectory(&'a Path),
}

/// How often, and at what interval, an operation on a locked file is retried.
const RETRY_COUNT: usize = 20;
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

type OperationHook = dyn Fn(DiskOperation<'_>) -> io::Result<()> + Send + Sync;

/// The real file system. Tests add a hook to inject an error or a power failure at any operation.
#[derive(Clone, Default)]
pub struct Disk {
    hook: Option<Arc<OperationHook>>,
}

impl Disk {
    /// Creates a disk that calls `hook` before each operation. An error from `hook` fails the operation.
    pub fn with_hook(hook: impl Fn(DiskOperation<'_>) -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self { hook: Some(Arc::new(hook)) }
    }

    fn run_operation<T>(
        &self,
        operation: DiskOperation<'_>,
        action: impl Fn() -> io::Result<T>,
    ) -> io::Result<T> {
        if let Some(hook) = &self.hook {
            hook(operation)?;
        }
        // On Windows, a virus scanner or the indexer briefly locks each new file and its directory.
        let is_locked = |error: &io::Error| {
            is_sharing_violation(error) || cfg!(windows) && error.kind() == ErrorKind::PermissionDenied
        };
        for _ in 0..RETRY_COUNT {
            match action() {
                Err(error) if is_locked(&error) => std::thread::sleep(RETRY_INTERVAL),
                result => return result,
            }
        }
        action()
    }

    pub(super) fn create_file(&self, path: &Path) -> io::Result<File> {
        self.run_operation(DiskOperation::Create(path), || {
            File::options().read(true).write(true).create_new(true).open(path)
        })
    }

    pub(super) fn write_file(&self, path: &Path, action: impl FnOnce() -> Result<()>) -> Result<()> {
        self.run_operation(DiskOperation::Write(path), || Ok(())).with_path_context("write", path)?;
        action()
    }

    pub(super) fn sync_file(&self, path: &Path, file: &File) -> Result<()> {
        self.run_operation(DiskOperation::SyncFile(path), || file.sync_data())
            .with_path_context("write", path)
    }

    /// Renames `from` to `to`. Fails if `to` exists.
    pub(super) fn rename_path(&self, from: &Path, to: &Path) -> Result<()> {
        if fs::symlink_metadata(to).is_ok() {
            return Err(Error::AlreadyExists { path: to.into() });
        }
        self.run_operation(DiskOperation::Rename { from, to }, || fs::rename(from, to)).map_err(|source| {
            // The error names the user's path, not a temporary one, which is seldom the cause.
            let is_internal = from.iter().any(|part| part.as_encoded_bytes().starts_with(b".pakstack"));
            let (verb, path) = if is_internal { ("create", to) } else { ("rename", from) };
            Error::Io { verb, path: path.into(), source }
        })
    }

    /// Deletes the file `path`. Succeeds if it does not exist.
    pub(super) fn remove_file(&self, path: &Path) -> Result<()> {
        match self.run_operation(DiskOperation::Remove(path), || fs::remove_file(path)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result.with_path_context("delete", path),
        }
    }

    pub(super) fn create_directory(&self, path: &Path) -> Result<()> {
        self.run_operation(DiskOperation::CreateDirectory(path), || fs::create_dir(path))
            .with_path_context("create", path)
    }

    /// Removes the directory `path` if it exists and is empty.
    pub(super) fn remove_empty_directory(&self, path: &Path) -> Result<()> {
        if !fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()) {
            return Ok(());
        }
        self.run_operation(DiskOperation::RemoveDirectory(path), || fs::remove_dir(path))
            .with_path_context("remove", path)
    }

    pub(super) fn sync_directory(&self, path: &Path) -> Result<()> {
        // Windows cannot open a directory to sync it. NTFS journals renames in order instead.
        let sync = || if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) };
        match self.run_operation(DiskOperation::SyncDirectory(path), sync) {
            // Some network and FUSE file systems cannot sync a directory.
            Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result.with_path_context("write", path),
        }
    }
}

/// Returns whether `directory` exists and this user cannot add, rename or remove its entries.
pub(crate) fn is_read_only_directory(directory: &Path) -> bool {
    cfg_select! {
        unix => directory.metadata().is_ok_and(|metadata| {
            metadata.permissions().readonly() || rustix::fs::access(directory, rustix::fs::Access::WRITE_OK).is_err()
        }),
        // On Windows, the read-only attribute does not prevent writes to a directory.
        _ => {
            let _ = directory;
            false
        }
    }
}

/// Returns whether a rename can move a file between `a` and `b`. Neither path needs to exist.
pub(super) fn is_same_device(a: &Path, b: &Path) -> bool {
    find_device(a) == find_device(b)
}

/// Returns an identifier of the device and mount of the nearest existing ancestor of `path`.
fn find_device(path: &Path) -> Option<impl PartialEq> {
    let mut ancestors = path.ancestors().skip(1);
    cfg_select! {
        target_os = "linux" => {
            use rustix::fs::{AtFlags, CWD, StatxFlags, statx};
            // A rename also fails between two bind mounts of one device.
            let (directory, metadata) = ancestors.find_map(|directory| Some((directory, fs::metadata(directory).ok()?)))?;
            let mount_id = statx(CWD, directory, AtFlags::empty(), StatxFlags::MNT_ID).map(|status| status.stx_mnt_id);
            Some((std::os::unix::fs::MetadataExt::dev(&metadata), mount_id.ok()))
        }
        unix => {
            let metadata = ancestors.find_map(|directory| fs::metadata(directory).ok())?;
            Some(std::os::unix::fs::MetadataExt::dev(&metadata))
        }
        _ => {
            let directory = ancestors.find_map(|directory| fs::canonicalize(directory).ok())?;
            directory.components().next().map(|prefix| prefix.as_os_str().to_owned())
        }
    }
}
