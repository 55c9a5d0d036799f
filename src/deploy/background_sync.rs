//! Overlaps the syncing of a large file with its writing.

use std::fs::File;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::{IoContext, Result};

const SYNC_INTERVAL: Duration = Duration::from_millis(5);

/// Runs `write` while another thread periodically syncs `file`, so that the final sync is short. `path` is
/// used in errors.
pub(crate) fn write_with_background_sync(
    file: &mut File,
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<()>,
) -> Result<()> {
    let sync_handle = file.try_clone().with_path_context("write", path)?;
    let mut sync_result = Ok(());
    std::thread::scope(|scope| {
        // Dropping the sender at the end of this closure stops the thread.
        let (_sender, receiver) = mpsc::channel::<()>();
        let sync_result = &mut sync_result;
        scope.spawn(move || {
            while sync_result.is_ok()
                && receiver.recv_timeout(SYNC_INTERVAL) == Err(RecvTimeoutError::Timeout)
            {
                *sync_result = sync_handle.sync_data();
            }
        });
        write(file)
    })?;
    // The operating system reports a sync error only once, so the caller's final sync would miss it.
    sync_result.with_path_context("write", path)
}
