//! Checksums that identify the content of files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::text::encode_hex;
use crate::{IoContext, Result};

/// Computes the size and CRC-32 of the file at `path`.
pub(crate) fn compute_size_and_crc(path: &Path) -> Result<(u64, u32)> {
    File::open(path)
        .and_then(|file| Ok((file.metadata()?.len(), compute_crc(file)?)))
        .with_path_context("read", path)
}

/// Computes the CRC-32 of all of `content`.
pub(crate) fn compute_crc(content: impl Read) -> io::Result<u32> {
    let mut reader = flate2::CrcReader::new(content);
    io::copy(&mut reader, &mut io::sink())?;
    Ok(reader.crc().sum())
}

/// Hashes a list of names, sizes and CRCs, which identifies a set of files however they are packed.
pub(crate) fn compute_fingerprint<'a>(entries: impl Iterator<Item = (&'a [u8], u64, u32)>) -> String {
    let mut digest = Sha256::new();
    for (name, size, crc) in entries {
        digest.update((name.len() as u32).to_le_bytes());
        digest.update(name);
        digest.update(size.to_le_bytes());
        digest.update(crc.to_le_bytes());
    }
    encode_hex(&digest.finalize())
}
