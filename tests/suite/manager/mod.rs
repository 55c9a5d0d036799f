//! Commits, dry runs, restore, bisect and launch.

mod bisect;
#[cfg(unix)]
mod blocked_mods;
mod damaged_store;
mod dry_run;
mod external_changes;
mod growth;
#[cfg(unix)]
mod launch;
mod moved_game;
#[cfg(unix)]
mod pending;
mod restore;
mod restored_profile;
#[cfg(unix)]
pub mod runs;
mod session;
