//! The behavior shared by games that load zip archives.

mod checks;
mod detect;
mod install;
mod install_formats;
mod install_layouts;
mod install_reports;
mod limits;
mod patch;
mod patch_directory;
mod toggle;
