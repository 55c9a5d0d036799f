//! The command line: query commands, input limits and the manual.

mod arguments;
#[cfg(target_os = "linux")]
mod limits;
mod loadout;
mod manual;
mod metadata;
mod query;
