//! Fixtures and helpers that several test modules and the benchmarks share.
#![allow(dead_code)]

use std::path::{Path, PathBuf};

/// Returns `path` inside the reference material in `../shared`. Only ignored tests may use it.
pub fn get_shared_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

pub use sandbox::*;

pub mod accidents;
pub mod archives;
pub mod asset_fixture;
pub mod engine;
pub mod game_fixture;
pub mod health_fixture;
pub mod library_fixture;
pub mod order_fixture;
pub mod pak_games;
pub mod random_sequence;
pub mod recorded_cases;
mod sandbox;
#[cfg(feature = "window")]
pub mod window;
