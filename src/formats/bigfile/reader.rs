//! Reads parts of a BigFile on demand.

use std::fmt::Display;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{BigFileObject, ObjectContent, lz};
use crate::{Error, IoContext, Result};

/// The size and modification time of a file, which detect its replacement.
pub(crate) type FileFingerprint = (u64, Option<SystemTime>);

pub(super) fn create_corruption_error(path: &Path, cause: impl Display) -> Error {
    Error::new_invalid(path, format!("this BigFile is damaged: {cause}. Get a fresh copy of it."))
}

/// An open BigFile. Its buffers are reused for each object.
pub struct BigFileReader {
    path: PathBuf,
    file: File,
    pub(super) fingerprint: FileFingerprint,
    stored_body: Vec<u8>,
    decoder: lz::LzDecoder,
}

impl BigFileReader {
    pub(super) fn open(path: &Path) -> Result<Self> {
        Self::from_file(&File::open(path).with_path_context("open", path)?, path)
    }

    /// Creates a reader with a duplicate of the handle `file`. `path` is used in error messages.
    pub(super) fn from_file(file: &File, path: &Path) -> Result<Self> {
        let file = file.try_clone().with_path_context("open", path)?;
        let metadata = file.metadata().with_path_context("read", path)?;
        let fingerprint = (metadata.len(), metadata.modified().ok());
        Ok(Self {
            path: path.into(),
            file,
            fingerprint,
            stored_body: Vec::new(),
            decoder: lz::LzDecoder::default(),
        })
    }

    pub(super) fn read_exact_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.file
            .seek(SeekFrom::Start(offset))
            .and_then(|_| self.file.read_exact(buffer))
            .with_path_context("read", &self.path)
    }

    pub(super) fn read_range(&mut self, range: Range<u64>) -> Result<Vec<u8>> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.read_exact_at(range.start, &mut bytes)?;
        Ok(bytes)
    }

    /// Reads the link header of `object`.
    pub(crate) fn read_link_header(&mut self, object: &BigFileObject) -> Result<Vec<u8>> {
        self.read_range(object.get_link_range())
    }

    /// Reads the body of `object` without decompressing it.
    pub(super) fn read_stored_body(&mut self, object: &BigFileObject) -> Result<&[u8]> {
        let mut stored_body = std::mem::take(&mut self.stored_body);
        stored_body.resize(object.header.get_stored_size() as usize, 0);
        self.read_exact_at(object.body_offset, &mut stored_body)?;
        self.stored_body = stored_body;
        Ok(&self.stored_body)
    }

    /// Reads and decompresses the body of `object`, from its block or from the pool.
    pub(crate) fn read_body(&mut self, object: &BigFileObject) -> Result<&[u8]> {
        self.read_stored_body(object)?;
        if object.header.compressed_size == 0 {
            return Ok(&self.stored_body);
        }
        let Self { decoder, stored_body, path, .. } = self;
        let decoded = decoder
            .start_stream(stored_body, object.header.size)
            .and_then(|()| decoder.decode_chunk(stored_body, usize::MAX));
        decoded.map_err(|cause| {
            create_corruption_error(path, format!("object {}: {cause}", object.get_name()))
        })?;
        Ok(decoder.get_output())
    }

    /// Reads the link header and the decompressed body of `object`.
    pub fn read_content(&mut self, object: &BigFileObject) -> Result<ObjectContent> {
        let link_header = self.read_link_header(object)?;
        let body = self.read_body(object)?.to_vec();
        Ok(ObjectContent { class: object.get_class(), link_header, body })
    }

    /// Returns whether `object` has the class, link header and decompressed body of `other_object`, which is
    /// read through `other`.
    pub(crate) fn has_same_content(
        &mut self,
        object: &BigFileObject,
        other: &mut Self,
        other_object: &BigFileObject,
    ) -> Result<bool> {
        if (object.get_class(), object.header.size) != (other_object.get_class(), other_object.header.size)
            || self.read_link_header(object)? != other.read_link_header(other_object)?
        {
            return Ok(false);
        }
        // Repacking usually preserves the stored bytes, so comparing them first avoids decompression.
        let has_same_compressed_size = object.header.compressed_size == other_object.header.compressed_size;
        Ok(has_same_compressed_size
            && self.read_stored_body(object)? == other.read_stored_body(other_object)?
            || self.read_body(object)? == other.read_body(other_object)?)
    }
}
