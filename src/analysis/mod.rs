//! Read-only queries over a resolution: health, masking, reports and extraction.

mod extract;
mod health;
pub(crate) mod loadout;
pub mod masking;
pub(crate) mod metadata;
mod mod_directory;
mod overview;
pub(crate) mod references;
pub(crate) mod report;
pub(crate) mod thumbnail;
pub(crate) mod tidy;

pub(crate) use extract::{extract_entries, to_relative_path};
pub use health::run_health_checks;
pub(crate) use mod_directory::find_inactive_directory;
pub use overview::ModCounts;
pub(crate) use overview::ModStatus;
