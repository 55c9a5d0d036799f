//! The file header, which occupies the first sector, and the header that precedes each object.

use std::ops::Range;

use super::{BigFileVersion, ByteOrder, NameHash, SECTOR_SIZE, lz};

/// The number of block descriptions that fit in the file header.
pub(crate) const MAX_BLOCKS: usize = 64;
/// This limit and the following ones far exceed the values in any released game.
pub(crate) const MAX_OBJECTS: u64 = 1_000_000;
pub(crate) const MAX_BODY_SIZE: u32 = 512 << 20;
const MAX_BLOCK_SIZE: u32 = 1 << 30;
const MAX_MANIFEST_SIZE: u64 = 64 << 20;

/// The byte offsets of the fields of the file header.
pub(super) mod field_offsets {
    pub(crate) const IS_NORMAL: usize = 0x100;
    pub(crate) const BLOCK_COUNT: usize = 0x104;
    pub(crate) const CAPACITIES: usize = 0x108;
    pub(crate) const BLOCKS_SIZE: usize = 0x110;
    pub(crate) const VERSION_TRIPLE: usize = 0x114;
    pub(crate) const BLOCKS: usize = 0x120;
    pub(crate) const MANIFEST: usize = 0x720;
    pub(crate) const MAX_POOLED_SECTORS: usize = 0x730;
    pub(crate) const TOTALS: usize = 0x734;
    pub(crate) const FILE_SIZE: usize = 0x73C;
    pub(crate) const TAIL: usize = 0x7C0;
}

/// The parsed first sector of a BigFile.
#[derive(Debug, Clone)]
pub struct BigFileHeader {
    /// The format version and byte order.
    pub(crate) version: BigFileVersion,
    /// Whether the file is a real-time cutscene (RTC), whose blocks are streamed without decompression space.
    pub is_rtc: bool,
    /// The sizes of the working buffers for even and odd blocks.
    pub buffer_capacities: [u32; 2],
    /// The blocks in file order.
    pub blocks: Vec<Block>,
    /// The byte range of the pool manifest.
    pub manifest: Option<Range<u64>>,
    /// The raw sector, which preserves unknown fields in a rewrite.
    pub(super) sector: Vec<u8>,
}

/// The description of one block of objects.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
pub struct Block {
    /// The file offset of the block.
    pub(crate) offset: u64,
    /// The number of objects in the block.
    pub(crate) object_count: u32,
    /// The size of the block, rounded up to a whole sector.
    pub(crate) padded_size: u32,
    /// The total size of the block's objects.
    pub(crate) data_size: u32,
    /// The offset in the working buffer at which the game loads the block.
    pub working_buffer_offset: u32,
    /// The name hash of the first object.
    #[serde(skip)]
    pub(crate) first_name: u32,
    /// A checksum that the game does not verify.
    pub checksum: u32,
}

impl Block {
    pub(super) fn get_padded_range(&self) -> Range<u64> {
        self.offset..self.offset + u64::from(self.padded_size)
    }

    pub(super) fn get_data_range(&self) -> Range<u64> {
        self.offset..self.offset + u64::from(self.data_size)
    }

    pub(super) fn to_fields(self) -> [u32; 6] {
        let Self {
            object_count, padded_size, data_size, working_buffer_offset, first_name, checksum, ..
        } = self;
        [object_count, padded_size, data_size, working_buffer_offset, first_name, checksum]
    }
}

impl BigFileHeader {
    /// Infers the byte order from `prefix`, the start of a file with an unknown extension. The order is
    /// little-endian unless the first two fields are then out of range.
    pub(super) fn detect_byte_order(prefix: &[u8]) -> ByteOrder {
        match ByteOrder::Little.create_field_reader(prefix, field_offsets::IS_NORMAL).read_u32_array() {
            Some([is_normal, block_count]) if is_normal > 1 || block_count as usize > MAX_BLOCKS => {
                ByteOrder::Big
            }
            _ => ByteOrder::Little,
        }
    }

    pub(super) fn new_empty(version: BigFileVersion) -> Self {
        let mut sector = version.format_header_text().into_bytes();
        sector.resize(field_offsets::TAIL, 0);
        sector.resize(SECTOR_SIZE as usize, 0xFF);
        version.byte_order.write_fields(&mut sector, field_offsets::IS_NORMAL, &[1]);
        version.byte_order.write_fields(&mut sector, field_offsets::VERSION_TRIPLE, &[272, 380, 253]);
        Self { version, is_rtc: false, buffer_capacities: [0; 2], blocks: Vec::new(), manifest: None, sector }
    }

    /// Parses `sector` and validates every size against `file_size`, which bounds all later allocations.
    pub(super) fn parse(sector: &[u8], version: BigFileVersion, file_size: u64) -> Result<Self, String> {
        let truncation_error = || "it ends inside its header".to_owned();
        let fields = |field_offset| version.byte_order.create_field_reader(sector, field_offset);
        if sector.len() < SECTOR_SIZE as usize {
            return Err(truncation_error());
        }
        let [is_normal, block_count, even_capacity, odd_capacity] =
            fields(field_offsets::IS_NORMAL).read_u32_array().ok_or_else(truncation_error)?;
        if block_count as usize > MAX_BLOCKS {
            return Err(format!("it claims {block_count} blocks, and the format has room for {MAX_BLOCKS}"));
        }
        let mut blocks = Vec::new();
        let mut offset = SECTOR_SIZE;
        let mut descriptions = fields(field_offsets::BLOCKS);
        for block_index in 0..block_count {
            let [object_count, padded_size, data_size, working_buffer_offset, first_name, checksum] =
                descriptions.read_u32_array().ok_or_else(truncation_error)?;
            let block = Block {
                offset,
                object_count,
                padded_size,
                data_size,
                working_buffer_offset,
                first_name,
                checksum,
            };
            offset = block.get_padded_range().end;
            if offset > file_size {
                return Err(format!(
                    "it ends at byte {file_size}, but block {block_index} runs to byte {offset}"
                ));
            }
            if padded_size > MAX_BLOCK_SIZE {
                return Err(format!("block {block_index} is over the limit of 1 GiB"));
            }
            if data_size > padded_size
                || !u64::from(padded_size).is_multiple_of(SECTOR_SIZE)
                || object_count > data_size / ObjectHeader::SIZE
            {
                return Err(format!("the sizes of block {block_index} contradict each other"));
            }
            blocks.push(block);
        }
        if blocks.iter().map(|block| u64::from(block.object_count)).sum::<u64>() > MAX_OBJECTS {
            return Err(format!("it is over the limit of {MAX_OBJECTS} objects"));
        }
        let [length, start] =
            fields(field_offsets::MANIFEST).read_u32_array().ok_or_else(truncation_error)?;
        let manifest = (start != 0 && start != u32::MAX)
            .then(|| u64::from(start) * SECTOR_SIZE..(u64::from(start) + u64::from(length)) * SECTOR_SIZE);
        if let Some(Range { start, end }) = manifest
            && (start < offset || end > file_size || end - start > MAX_MANIFEST_SIZE)
        {
            return Err("its pool manifest is not where the header says".into());
        }
        let sector = sector.to_vec();
        Ok(Self {
            version,
            is_rtc: is_normal == 0,
            buffer_capacities: [even_capacity, odd_capacity],
            blocks,
            manifest,
            sector,
        })
    }

    /// Returns the size of the decompression space that precedes `block`, which is zero in an RTC file.
    pub(crate) fn get_working_buffer_offset(&self, block: &Block) -> u64 {
        if self.is_rtc { 0 } else { block.working_buffer_offset.into() }
    }

    pub(super) fn get_blocks_end_offset(&self) -> u64 {
        self.blocks.last().map_or(SECTOR_SIZE, |block| block.get_padded_range().end)
    }
}

/// The 24 bytes that precede an object in a block, and each copy in the pool.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ObjectHeader {
    /// The size of the link header.
    pub(crate) link_size: u32,
    /// The decompressed size of the body.
    pub(crate) size: u32,
    /// The compressed size of the body, or zero if it is uncompressed.
    pub compressed_size: u32,
    /// The name of the object's class.
    pub(crate) class: NameHash,
    /// The object's name.
    pub name: NameHash,
}

impl ObjectHeader {
    /// The encoded size in bytes.
    pub(crate) const SIZE: u32 = 24;

    /// Parses the header at the start of `bytes`. Fails if the object exceeds `available_size` bytes.
    pub fn parse(bytes: &[u8], order: ByteOrder, available_size: u64) -> Result<Self, &'static str> {
        let [payload_size, link_size, size, compressed_size, class, name] =
            order.create_field_reader(bytes, 0).read_u32_array().ok_or("is cut short")?;
        let header = Self { link_size, size, compressed_size, class: NameHash(class), name: NameHash(name) };
        if header.get_total_size() != u64::from(Self::SIZE) + u64::from(payload_size) {
            Err("has sizes that do not add up")
        } else if header.get_total_size() > available_size {
            Err("is larger than the space that holds it")
        } else if compressed_size != 0 && !lz::is_valid_size_ratio(size, compressed_size) {
            Err("claims more than its compressed data could hold")
        } else if size.max(compressed_size).max(link_size) > MAX_BODY_SIZE {
            Err("is over the limit of 512 MiB")
        } else {
            Ok(header)
        }
    }

    pub(super) fn to_bytes(self, order: ByteOrder) -> Vec<u8> {
        let Self { link_size, size, compressed_size, class, name } = self;
        let fields = [link_size + self.get_stored_size(), link_size, size, compressed_size, class.0, name.0];
        fields.into_iter().flat_map(|field| order.encode_u32(field)).collect()
    }

    /// Returns the size of the body in the file.
    pub(crate) fn get_stored_size(&self) -> u32 {
        if self.compressed_size == 0 { self.size } else { self.compressed_size }
    }

    /// Returns the combined size of this header, the link header and the stored body.
    pub(crate) fn get_total_size(&self) -> u64 {
        u64::from(Self::SIZE) + u64::from(self.link_size) + u64::from(self.get_stored_size())
    }
}
