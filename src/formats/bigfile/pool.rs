//! The pool: a manifest, followed by one or more copies of each body that the game streams on demand.

use std::ops::Range;

use foldhash::HashMap;

use super::{ByteOrder, NameHash, SECTOR_SIZE};

const RECORD_SIZE: usize = 28;

/// The parsed manifest of a pool.
#[derive(Debug, Clone)]
pub struct ObjectPool {
    /// One entry for each pooled object.
    pub(crate) entries: Vec<PoolEntry>,
    /// For each stored copy, in file order, its index in `entries`.
    pub copy_order: Vec<u32>,
    /// The groups of copies that the game reads together.
    pub(crate) records: Vec<PoolRecord>,
    /// The byte range from the start of the first copy to the end of the last.
    pub(super) byte_range: Range<u64>,
    indices_by_name: HashMap<NameHash, usize>,
    /// The raw manifest. The next two fields are offsets into it.
    manifest: Vec<u8>,
    sector_counts_offset: usize,
    records_offset: usize,
}

/// The copies of one pooled object.
#[derive(Debug, Clone)]
pub(crate) struct PoolEntry {
    /// The object's name.
    pub name: NameHash,
    /// The size of each copy in sectors.
    pub(crate) sector_count: u32,
    /// The file offset of each copy.
    pub(crate) copy_offsets: Vec<u64>,
}

impl PoolEntry {
    pub(super) fn get_allocated_size(&self) -> u64 {
        u64::from(self.sector_count) * SECTOR_SIZE
    }
}

/// A sequence of copies that the game loads with one read.
#[derive(Debug, Clone)]
pub(crate) struct PoolRecord {
    /// The sectors that contain the copies.
    pub(crate) sectors: Range<u32>,
    /// A range of indices into [`ObjectPool::copy_order`].
    pub(crate) copies: Range<usize>,
}

impl ObjectPool {
    /// Parses `manifest`. `start` is the file offset of the first copy, which directly follows the manifest.
    pub(super) fn parse(
        manifest: Vec<u8>,
        order: ByteOrder,
        start: u64,
        file_size: u64,
    ) -> Result<Self, String> {
        let pool =
            Self::parse_manifest(manifest, order, start).ok_or("its pool manifest contradicts itself")?;
        if pool.byte_range.end > file_size {
            return Err(format!(
                "it ends at byte {file_size}, but its pool runs to byte {}",
                pool.byte_range.end
            ));
        }
        Ok(pool)
    }

    fn parse_manifest(manifest: Vec<u8>, byte_order: ByteOrder, start: u64) -> Option<Self> {
        let mut fields = byte_order.create_field_reader(&manifest, 12);
        let copy_order = fields.read_length_prefixed_array()?;
        let names = fields.read_names()?;
        let _copy_counts = fields.read_length_prefixed_array()?;
        let sector_counts_offset = manifest.len() - fields.remaining.len() + 4;
        let sector_counts = fields.read_length_prefixed_array()?;
        let _record_numbers = fields.read_length_prefixed_array()?;
        let record_count = fields.read_u32()?;
        let records_offset = manifest.len() - fields.remaining.len();
        let records = (0..record_count).map(|_| {
            let mut record = byte_order.create_field_reader(fields.read_bytes(RECORD_SIZE)?, 0);
            let [start, end, first_copy] = record.read_u32_array()?;
            let _padding = record.read_u16()?;
            let copy_count = record.read_u16()?;
            let copies = first_copy as usize..(first_copy as usize).checked_add(copy_count.into())?;
            (copies.end <= copy_order.len()).then_some(PoolRecord { sectors: start..end, copies })
        });
        let records = records.collect::<Option<_>>()?;

        let create_entry =
            |(&name, &sector_count)| PoolEntry { name, sector_count, copy_offsets: Vec::new() };
        let mut entries: Vec<_> = names.iter().zip(&sector_counts).map(create_entry).collect();
        let mut end = start;
        for &index in &copy_order {
            let entry = entries.get_mut(index as usize)?;
            entry.copy_offsets.push(end);
            end = end.checked_add(entry.get_allocated_size())?;
        }
        let indices_by_name: HashMap<_, _> = names.iter().copied().zip(0..).collect();
        let is_consistent = sector_counts.len() == names.len()
            && indices_by_name.len() == names.len()
            && entries.iter().all(|entry| entry.sector_count > 0 && !entry.copy_offsets.is_empty());
        let byte_range = start..end;
        is_consistent.then_some(Self {
            entries,
            copy_order,
            records,
            byte_range,
            indices_by_name,
            manifest,
            sector_counts_offset,
            records_offset,
        })
    }

    /// Returns the entry of the object called `name`.
    pub(crate) fn find_entry(&self, name: NameHash) -> Option<&PoolEntry> {
        self.indices_by_name.get(&name).map(|&index| &self.entries[index])
    }

    /// Computes the sector range of each record, for copies of `sector_counts` sectors that begin at byte
    /// `start`.
    fn compute_record_sectors(&self, start: u64, sector_counts: &[u32]) -> impl Iterator<Item = Range<u32>> {
        let mut starts = vec![(start / SECTOR_SIZE) as u32];
        for &index in &self.copy_order {
            starts.push(starts[starts.len() - 1].saturating_add(sector_counts[index as usize]));
        }
        self.records.iter().map(move |record| starts[record.copies.start]..starts[record.copies.end])
    }

    /// Returns whether each record's sector range matches its copies.
    pub(super) fn has_valid_records(&self) -> bool {
        let sector_counts: Vec<_> = self.entries.iter().map(|entry| entry.sector_count).collect();
        let declared_sectors = self.records.iter().map(|record| record.sectors.clone());
        self.compute_record_sectors(self.byte_range.start, &sector_counts).eq(declared_sectors)
    }

    /// Builds the manifest to write at file offset `offset`, for copies of `sector_counts` sectors.
    pub(super) fn build_manifest(&self, offset: u64, sector_counts: &[u32], order: ByteOrder) -> Vec<u8> {
        let mut manifest = self.manifest.clone();
        order.write_fields(&mut manifest, self.sector_counts_offset, sector_counts);
        for (index, sector_range) in
            self.compute_record_sectors(offset + manifest.len() as u64, sector_counts).enumerate()
        {
            order.write_fields(
                &mut manifest,
                self.records_offset + index * RECORD_SIZE,
                &[sector_range.start, sector_range.end],
            );
        }
        manifest
    }
}
