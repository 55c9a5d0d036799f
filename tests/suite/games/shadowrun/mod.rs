mod album;
mod audio;
mod command_line;
mod detection;
mod external_changes;
mod faults;
mod fill;
pub mod fixture;
mod fuzz;
mod library;
mod names;
mod packs;
mod replacing;
mod song_formats;
mod tones;
mod unity;
#[cfg(feature = "window")]
mod window;
