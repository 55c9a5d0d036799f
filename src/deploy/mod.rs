//! Crash-safe writes to a game or to the settings.
//!
//! A caller acquires a [`StoreLock`] and applies each [`Plan`] in a [`Transaction`]. The transaction journals
//! every operation, writes and syncs temporary files, renames them, and syncs their directories.

pub(crate) mod any_path;
mod background_sync;
mod cross_device;
mod disk;
mod dry_run_overlay;
pub(crate) mod in_place;
mod journal;
mod journal_header;
mod output_mark;
mod plan;
mod renames;
mod stamp;
mod transaction;

pub(crate) use background_sync::write_with_background_sync;
pub(crate) use disk::is_read_only_directory;
pub use disk::{Disk, DiskOperation};
pub(crate) use dry_run_overlay::{DryRunOverlay, ListedPath};
pub(crate) use journal::{RETAINED_DIRECTORY, SUPERSEDED_BACKUP};
pub(crate) use output_mark::OutputMark;
pub(crate) use plan::ContentWriter;
pub use plan::{Plan, PlanOperation};
pub use stamp::FileStamp;
pub(crate) use transaction::has_pending_journal;
pub use transaction::{StoreLock, Transaction};
