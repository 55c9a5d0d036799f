//! Integrity errors in a BigFile that can still be loaded.

use super::NameHash;

/// An inconsistency that the loader reports without failing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum IntegrityError {
    /// The decompressed body, of `size` bytes, would overwrite its own compressed data in the working buffer.
    #[error(
        "object {name} in block {block} decompresses to {size} bytes, but the working buffer offset leaves \
         room for {available_size}, so the game would overwrite it while reading it"
    )]
    DecompressionOverlap {
        /// The name of the object.
        name: NameHash,
        /// The index of the block.
        block: usize,
        /// The decompressed size of the object in bytes.
        size: u32,
        /// The bytes that are free for it.
        available_size: u64,
    },

    /// A block does not fit in the working buffer that the header declares.
    #[error(
        "block {block} needs a working buffer of {required_size} bytes, but the header asks for {capacity}"
    )]
    BufferTooSmall {
        /// The index of the block.
        block: usize,
        /// The bytes that the block needs.
        required_size: u64,
        /// The size of the buffer in bytes.
        capacity: u32,
    },

    /// The sector ranges of the pool's records do not match its copies.
    #[error("the pool's records point at the wrong sectors, so the game would stream the wrong bytes")]
    InvalidPoolRecords,

    /// Two pool copies of one object have different content.
    #[error("the pool's copies of object {name} differ")]
    PoolCopyMismatch {
        /// The name of the object.
        name: NameHash,
    },

    /// The size of a body differs from the size that its media description implies.
    #[error("object {name} describes a body of {declared_size} bytes, but has one of {actual_size}")]
    BodySizeMismatch {
        /// The name of the object.
        name: NameHash,
        /// The body size that the header implies.
        declared_size: u64,
        /// The body size in the file.
        actual_size: u64,
    },
}

impl IntegrityError {
    /// Returns whether this error is likely to crash the game.
    pub(crate) fn is_unsafe(&self) -> bool {
        matches!(
            self,
            Self::DecompressionOverlap { .. } | Self::BufferTooSmall { .. } | Self::InvalidPoolRecords
        )
    }

    /// Returns the name of the affected object, if the error concerns a single object.
    pub(crate) fn get_object_name(&self) -> Option<NameHash> {
        match *self {
            Self::DecompressionOverlap { name, .. }
            | Self::PoolCopyMismatch { name }
            | Self::BodySizeMismatch { name, .. } => Some(name),
            Self::BufferTooSmall { .. } | Self::InvalidPoolRecords => None,
        }
    }
}
