//! Writes a BigFile with replaced or added objects. The layout is planned from headers alone and then
//! streamed in one pass. Unmodified data is copied without recompression.

mod edit;
mod layout;
mod output;

use foldhash::{HashMap, HashSet};

pub use self::edit::ObjectEdit;
use self::edit::ObjectSource;
use self::layout::{OutputLayout, OutputSegment};
use super::header::{MAX_BLOCKS, field_offsets};
use super::{BigFile, BigFileObject, Block, NameHash, ObjectHeader, ObjectPool, SECTOR_SIZE};
use crate::{Error, Result};

/// The layout of a BigFile after a set of [`ObjectEdit`]s.
///
/// Planning does no I/O, so the output size is known before anything is written. [`Self::write_file`] streams
/// the output, and [`Self::verify_output`] compares it with its sources.
pub struct RewritePlan<'a> {
    base: &'a BigFile,
    edits: HashMap<NameHash, &'a ObjectEdit<'a>>,
    layout: OutputLayout<'a>,
    /// The header sector, which is written first but updated throughout planning.
    header_sector: Vec<u8>,
}

impl<'a> RewritePlan<'a> {
    /// Plans `base` with `edits` applied. Only the first edit of each name applies. Without edits, the output
    /// is identical to `base`.
    pub fn from_edits(base: &'a BigFile, edits: &'a [ObjectEdit<'a>]) -> Result<Self> {
        let mut seen_names = HashSet::default();
        let edits: Vec<_> = edits.iter().filter(|edit| seen_names.insert(edit.header.name)).collect();
        let mut plan = Self {
            base,
            edits: edits.iter().map(|&edit| (edit.header.name, edit)).collect(),
            layout: OutputLayout { segments: Vec::new(), len: SECTOR_SIZE },
            header_sector: base.header.sector.clone(),
        };
        let added: Vec<_> =
            edits.into_iter().filter(|edit| base.find_object(edit.header.name).is_none()).collect();
        let block_padding = plan.plan_blocks(&added);
        let pool_padding = base.pool.as_ref().map_or(0, |pool| plan.plan_pool(pool));
        let end = base.pool.as_ref().map_or(base.header.get_blocks_end_offset(), |pool| pool.byte_range.end);
        plan.layout.push_segment(OutputSegment::Copy(base, end..base.get_size()));
        let Ok(size) = u32::try_from(plan.layout.len) else {
            return Err(Error::new_invalid(
                &base.path,
                "these changes would take it past 4 GiB. Turn a mod off.",
            ));
        };
        // Older games fill these totals with 0xFF.
        if base
            .get_version()
            .byte_order
            .create_field_reader(&plan.header_sector, field_offsets::FILE_SIZE)
            .read_u32()
            != Some(u32::MAX)
        {
            plan.set_header_fields(field_offsets::TOTALS, &[block_padding, pool_padding, size]);
        }
        Ok(plan)
    }

    fn set_header_fields(&mut self, field_offset: usize, values: &[u32]) {
        self.base.get_version().byte_order.write_fields(&mut self.header_sector, field_offset, values);
    }

    /// Plans all blocks, including the new objects `added`. Returns their total padding.
    fn plan_blocks(&mut self, added: &[&'a ObjectEdit<'a>]) -> u32 {
        let base = self.base;
        // New objects are appended to existing blocks. Blocks are created only if the base has none.
        let block_count = match base.header.blocks.len() {
            0 => added.iter().map(|edit| edit.block_index + 1).max().unwrap_or(0).min(MAX_BLOCKS),
            block_count => block_count,
        };
        let mut blocks = Vec::new();
        for block_index in 0..block_count {
            let objects =
                &base.objects[base.objects.partition_point(|object| object.block_index < block_index)..];
            let objects = &objects[..objects.partition_point(|object| object.block_index == block_index)];
            let added: Vec<_> = added
                .iter()
                .copied()
                .filter(|edit| edit.block_index.min(block_count - 1) == block_index)
                .collect();
            let block = self.plan_block(
                base.header.blocks.get(block_index).copied().unwrap_or_default(),
                objects,
                &added,
            );
            self.set_header_fields(field_offsets::BLOCKS + 24 * block_index, &block.to_fields());
            blocks.push(block);
        }
        self.set_header_fields(field_offsets::BLOCK_COUNT, &[block_count as u32]);
        self.set_header_fields(field_offsets::BLOCKS_SIZE, &[(self.layout.len - SECTOR_SIZE) as u32]);
        if !self.edits.is_empty() {
            // Ratatouille's loader uses the even capacity for all blocks, so both get the larger.
            let required_capacities =
                blocks.iter().map(|block| block.padded_size.saturating_add(block.working_buffer_offset));
            self.set_header_fields(
                field_offsets::CAPACITIES,
                &[required_capacities.chain(base.header.buffer_capacities).max().unwrap_or(0); 2],
            );
        }
        blocks.iter().map(|block| block.padded_size.wrapping_sub(block.data_size)).sum()
    }

    fn plan_block(
        &mut self,
        original_block: Block,
        objects: &'a [BigFileObject],
        added: &[&'a ObjectEdit<'a>],
    ) -> Block {
        let mut block = Block { offset: self.layout.len, ..original_block };
        if added.is_empty() && !objects.iter().any(|object| self.edits.contains_key(&object.get_name())) {
            if !self.edits.is_empty() && !self.base.header.is_rtc {
                for object in objects.iter().filter(|object| !object.is_pooled) {
                    reserve_decompression_space(
                        &mut block,
                        object.header,
                        object.offset - original_block.offset,
                    );
                }
            }
            self.layout.push_segment(OutputSegment::Copy(self.base, original_block.get_padded_range()));
            return block;
        }
        for object in objects {
            let source = self
                .edits
                .get(&object.get_name())
                .map_or(ObjectSource::File(self.base, object), |edit| edit.get_source());
            self.plan_object(&mut block, source, object.is_pooled);
        }
        for edit in added {
            self.plan_object(&mut block, edit.get_source(), false);
        }
        block.data_size = (self.layout.len - block.offset) as u32;
        self.layout.pad_to_sector(0);
        let mut names =
            objects.iter().map(BigFileObject::get_name).chain(added.iter().map(|edit| edit.header.name));
        Block {
            object_count: (objects.len() + added.len()) as u32,
            padded_size: (self.layout.len - block.offset) as u32,
            first_name: names.next().map_or(0, |name| name.0),
            // No known tool computes the checksum, and the game ignores it.
            checksum: 0,
            ..block
        }
    }

    fn plan_object(&mut self, block: &mut Block, source: ObjectSource<'a>, is_pooled: bool) {
        let mut header = source.get_header();
        let position = self.layout.len - block.offset;
        // An RTC file has no working buffer offset, so only unedited objects that have enough decompression
        // space stay compressed.
        let is_uncompressed = self.base.header.is_rtc
            && (self.edits.contains_key(&header.name) || u64::from(header.size) > position);
        if is_pooled {
            header.size = 0;
            header.compressed_size = 0;
        } else if is_uncompressed {
            header.compressed_size = 0;
        }
        reserve_decompression_space(block, header, position);
        self.layout.push_segment(OutputSegment::Owned(header.to_bytes(self.base.get_version().byte_order)));
        self.layout.push_segment(source.get_link_segment());
        if !is_pooled {
            self.layout.push_segment(source.get_body_segment(is_uncompressed));
        }
    }

    /// Plans the manifest and copies of `pool`. Returns the total padding of the copies.
    fn plan_pool(&mut self, pool: &'a ObjectPool) -> u32 {
        let base = self.base;
        let order = base.get_version().byte_order;
        let is_uncompressed = base.header.is_rtc;
        let gap = base.header.get_blocks_end_offset()
            ..base.header.manifest.as_ref().map_or(0, |manifest| manifest.start);
        self.layout.push_segment(OutputSegment::Copy(base, gap));
        // For each pool entry, the header of its copies and the edit that replaces them, if any.
        let copies: Vec<_> = (pool.entries.iter())
            .map(|entry| {
                let object = base.find_object(entry.name).filter(|object| object.is_pooled)?;
                let edit = self.edits.get(&entry.name).copied();
                let header = edit.map_or(object.header, |edit| edit.header);
                let compressed_size =
                    if is_uncompressed && edit.is_some() { 0 } else { header.compressed_size };
                Some((ObjectHeader { link_size: 0, compressed_size, ..header }, edit))
            })
            .collect();
        let sector_counts: Vec<_> = (pool.entries.iter().zip(&copies))
            .map(|(entry, copy)| match copy {
                Some((header, Some(_))) => header.get_total_size().div_ceil(SECTOR_SIZE) as u32,
                _ => entry.sector_count,
            })
            .collect();
        self.set_header_fields(field_offsets::MANIFEST + 4, &[(self.layout.len / SECTOR_SIZE) as u32]);
        self.layout.push_segment(OutputSegment::Owned(pool.build_manifest(
            self.layout.len,
            &sector_counts,
            order,
        )));

        let mut offset = pool.byte_range.start;
        let mut padding = 0;
        for &index in &pool.copy_order {
            let allocated_size = pool.entries[index as usize].get_allocated_size();
            let copy = copies[index as usize];
            if let Some((header, Some(edit))) = copy {
                self.layout.push_segment(OutputSegment::Owned(header.to_bytes(order)));
                self.layout.push_segment(edit.get_source().get_body_segment(is_uncompressed));
                self.layout.pad_to_sector(0xFF);
            } else {
                self.layout.push_segment(OutputSegment::Copy(base, offset..offset + allocated_size));
            }
            offset += allocated_size;
            padding += copy.map_or(0, |(header, _)| {
                header.get_total_size().next_multiple_of(SECTOR_SIZE) - header.get_total_size()
            });
        }
        // The size of a copy without an object is unknown, so the previous maximum is used for it.
        let previous_maximum = order
            .create_field_reader(&self.header_sector, field_offsets::MAX_POOLED_SECTORS)
            .read_u32()
            .unwrap_or(0);
        let sizes = copies.iter().map(|copy| {
            copy.map_or(previous_maximum, |(header, _)| header.size.div_ceil(SECTOR_SIZE as u32))
        });
        self.set_header_fields(field_offsets::MAX_POOLED_SECTORS, &[sizes.max().unwrap_or(previous_maximum)]);
        padding as u32
    }

    /// Returns the size of the output file in bytes.
    pub fn get_size(&self) -> u64 {
        self.layout.len
    }
}

/// Raises the working buffer offset of `block` so that the object at `position` can be decompressed into the
/// space before its own header.
fn reserve_decompression_space(block: &mut Block, header: ObjectHeader, position: u64) {
    if header.compressed_size != 0
        && u64::from(header.size) > u64::from(block.working_buffer_offset) + position
    {
        block.working_buffer_offset = header.size.next_multiple_of(SECTOR_SIZE as u32);
    }
}
