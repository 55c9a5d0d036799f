mod command;
mod format;
pub mod game;
mod legacy_manifest;
mod loader;
mod media;
pub mod reference_format;
mod samples;
#[cfg(feature = "window")]
mod window;
