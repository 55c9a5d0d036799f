//! Detects the container format of a download.

use std::fmt;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::{tar, zip};
use crate::{IoContext, Result};

/// The container format of a download.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DownloadFormat {
    /// A zip archive, which includes paks.
    Zip,
    /// A 7z archive.
    SevenZ,
    /// A rar archive.
    Rar,
    /// A tar archive, plain or compressed with gzip.
    Tar,
    /// An unpacked directory.
    Directory,
}

impl DownloadFormat {
    /// Detects the format of `path` from its content. Returns `None` for an unsupported file.
    pub fn detect_format(path: &Path) -> Result<Option<Self>> {
        let metadata = fs::metadata(path).with_path_context("open", path)?;
        if !metadata.is_file() {
            return Ok(metadata.is_dir().then_some(Self::Directory));
        }
        Ok(match read_signature(path)?.as_slice() {
            [b'7', b'z', 0xBC, 0xAF, 0x27, 0x1C, ..] => Some(Self::SevenZ),
            [b'R', b'a', b'r', b'!', 0x1A, 0x07, ..] => Some(Self::Rar),
            [b'P', b'K', 3, 4, ..] => Some(Self::Zip),
            // This precedes the search for a zip, which would find the last pak in a tar.
            _ if tar::is_tar(path) => Some(Self::Tar),
            // A zip is located from its end record, so it may have any prefix.
            _ => zip::is_zip(path).then_some(Self::Zip),
        })
    }
}

impl fmt::Display for DownloadFormat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Zip => "zip",
            Self::SevenZ => "7z",
            Self::Rar => "rar",
            Self::Tar => "tar",
            Self::Directory => "folder",
        })
    }
}

fn read_signature(path: &Path) -> Result<Vec<u8>> {
    let mut signature = Vec::new();
    File::open(path)
        .and_then(|file| file.take(32).read_to_end(&mut signature))
        .with_path_context("read", path)?;
    Ok(signature)
}

/// Returns the error message for `path`, which is not a supported archive.
pub(super) fn describe_unsupported_file(path: &Path) -> Result<&'static str> {
    if !path.is_file() {
        return Ok("it is neither a file nor a folder.");
    }
    let extension = path.extension().unwrap_or_default();
    let has_extension = |names: &[&str]| names.iter().any(|name| extension.eq_ignore_ascii_case(name));
    Ok(match read_signature(path)?.trim_ascii_start() {
        [] => "it is empty. The download may have failed; try it again.",
        [b'<', ..] => "it is a web page, not an archive. Download the mod again from the page's own link.",
        [b'P', b'A', b'C', b'K', ..] => "it is a pak for Quake 1 or 2, which is not a zip.",
        [b'I' | b'P', b'W', b'A', b'D', ..] => "it is a WAD, which is for Doom.",
        signature if signature.starts_with(b"version https://git-lfs") => {
            "it is a Git LFS pointer, not the file itself. Download it from the repository's page, or run \
             `git lfs pull`."
        }
        _ if has_extension(&[
            "tga", "png", "jpg", "jpeg", "bmp", "dds", "wav", "ogg", "opus", "kv6", "md3",
        ]) =>
        {
            "it is a single picture, sound or model, not a mod. To use it, replace one of the game's files with it."
        }
        _ if has_extension(&["aas", "cfg", "shader", "skin", "arena", "qvm", "as", "txt"]) => {
            "it is a single file of a mod. Install the archive or folder that it came in."
        }
        _ => {
            "it is not a zip, 7z or rar archive, nor a tar or tar.gz. If it is another kind, unpack it with another \
              program, then install the folder."
        }
    })
}
