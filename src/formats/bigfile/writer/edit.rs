//! The edits that a rewrite applies, and the source of each output object.

use super::layout::OutputSegment;
use crate::formats::bigfile::{BigFile, BigFileObject, NameHash, ObjectContent, ObjectHeader, lz};

/// The replacement for every object of one name, or a new object if the base has none of that name.
pub struct ObjectEdit<'a> {
    pub(super) header: ObjectHeader,
    /// The block that receives a new object.
    pub(super) block_index: usize,
    origin: EditData<'a>,
}

enum EditData<'a> {
    File(&'a BigFile, &'a BigFileObject),
    /// The content and its compressed body, which is empty if the body is stored uncompressed.
    Memory(ObjectContent, Vec<u8>),
}

impl<'a> ObjectEdit<'a> {
    /// Creates an edit that copies `object` from `file` without recompression.
    pub fn from_object(file: &'a BigFile, object: &'a BigFileObject) -> Self {
        Self { header: object.header, block_index: object.block_index, origin: EditData::File(file, object) }
    }

    /// Creates an edit from `content`. As in the games' own tools, the body is compressed only if that saves
    /// 20%.
    pub fn new(name: NameHash, block_index: usize, content: ObjectContent) -> Self {
        let mut compressed_body = lz::compress_bytes(&content.body);
        if compressed_body.len() * 5 > content.body.len() * 4 {
            compressed_body = Vec::new();
        }
        let header =
            ObjectHeader { compressed_size: compressed_body.len() as u32, ..content.build_header(name) };
        Self { header, block_index, origin: EditData::Memory(content, compressed_body) }
    }

    pub(super) fn get_source(&self) -> ObjectSource<'_> {
        match &self.origin {
            EditData::File(file, object) => ObjectSource::File(file, object),
            EditData::Memory(content, compressed_body) => {
                ObjectSource::Memory { header: self.header, content, compressed_body }
            }
        }
    }
}

/// The source of one object of the output file.
#[derive(Clone, Copy)]
pub(super) enum ObjectSource<'a> {
    File(&'a BigFile, &'a BigFileObject),
    Memory { header: ObjectHeader, content: &'a ObjectContent, compressed_body: &'a [u8] },
}

impl<'a> ObjectSource<'a> {
    pub(super) fn get_header(self) -> ObjectHeader {
        match self {
            Self::File(_, object) => object.header,
            Self::Memory { header, .. } => header,
        }
    }

    pub(super) fn get_link_segment(self) -> OutputSegment<'a> {
        match self {
            Self::File(file, object) => OutputSegment::Copy(file, object.get_link_range()),
            Self::Memory { content, .. } => OutputSegment::Borrowed(&content.link_header),
        }
    }

    /// Returns the segment for the stored body, or for the decompressed body if `is_uncompressed`.
    pub(super) fn get_body_segment(self, is_uncompressed: bool) -> OutputSegment<'a> {
        match self {
            Self::File(file, object) if is_uncompressed => OutputSegment::Decompressed(file, object),
            Self::File(file, object) => OutputSegment::Copy(file, object.get_body_range()),
            Self::Memory { content, compressed_body, .. }
                if is_uncompressed || compressed_body.is_empty() =>
            {
                OutputSegment::Borrowed(&content.body)
            }
            Self::Memory { compressed_body, .. } => OutputSegment::Borrowed(compressed_body),
        }
    }
}
