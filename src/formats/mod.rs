//! Parsers and writers for file formats. No module here depends on mods or games.

pub mod audio;
pub mod bigfile;
pub mod bsp;
pub mod checksum;
pub(crate) mod conversion;
pub mod download;
pub(crate) mod engine_media;
pub mod kv6;
pub mod media;
pub mod pak;
mod pak_file;
pub mod picture;
pub mod shader;
pub(crate) mod shader_lint;
pub mod unity;

use std::fs::File;
use std::path::Path;

use crate::{IoContext, Result};

/// Copies the content of `file` to the new file `output`. Permissions are not copied, so the copy of a
/// read-only file is writable.
pub(crate) fn copy_file_contents(file: &Path, output: &Path) -> Result<()> {
    let mut source = File::open(file).with_path_context("read", file)?;
    let copy_result = File::create_new(output).and_then(|mut output| std::io::copy(&mut source, &mut output));
    copy_result.with_path_context("copy", file).map(drop)
}
