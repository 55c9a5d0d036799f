//! The spellings that users depend on: `--json` output and stored files.
//!
//! The samples contain Unix paths, so these tests run on Linux only.
#![cfg(target_os = "linux")]

mod journal;
mod json_output;
mod stored_files;

use std::path::{Path, PathBuf};

fn get_case_path(relative_path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/compatibility").join(relative_path)
}

fn read_sample(relative_path: &str) -> String {
    std::fs::read_to_string(get_case_path(relative_path)).unwrap()
}
