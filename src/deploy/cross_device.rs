//! Moves between devices or mounts, which a rename cannot make.

use std::fs::File;
use std::io;
use std::path::Path;

use super::{Plan, PlanOperation};
use crate::{Error, IoContext, Result};

/// Plans moving the directory `from` to `to` one file at a time. Fails if it contains a link or no file.
pub(super) fn plan_directory_move(from: &Path, to: &Path) -> Result<Plan<'static>> {
    if to.symlink_metadata().is_ok() {
        return Err(Error::AlreadyExists { path: to.into() });
    }
    let create_error = || {
        let cause = format!(
            "a link or an empty folder cannot be moved to another drive. Move it to {} yourself.",
            to.display()
        );
        Error::new_invalid(from, cause)
    };
    let mut plan = Plan::new();
    for entry in walkdir::WalkDir::new(from).follow_root_links(false).contents_first(true) {
        let entry = entry.map_err(io::Error::from).with_path_context("read", from)?;
        let path = entry.path();
        plan.push(match path.strip_prefix(from) {
            Ok(_) if entry.file_type().is_dir() => PlanOperation::Prune { directory: path.into() },
            Ok(relative_path) if entry.file_type().is_file() => {
                PlanOperation::Move { from: path.into(), to: to.join(relative_path) }
            }
            _ => return Err(create_error()),
        });
    }
    let has_file = plan.iter().any(|operation| matches!(operation, PlanOperation::Move { .. }));
    if has_file { Ok(plan) } else { Err(create_error()) }
}

/// Copies `source` to `copy` with its permissions and modification time, as a rename would. The time is part
/// of the stamp that identifies Pakstack's own files.
pub(super) fn copy_with_metadata(source: &Path, copy: &mut File) -> io::Result<()> {
    let mut source = File::open(source)?;
    let metadata = source.metadata()?;
    io::copy(&mut source, copy)?;
    // A FAT drive has no permissions to set.
    copy.set_permissions(metadata.permissions()).ok();
    copy.set_modified(metadata.modified()?)
}
