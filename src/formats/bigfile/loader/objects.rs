//! Stage 5: loads the link header of each object, then decompresses and parses its body.

use std::ops::Range;

use super::{CHUNK_SIZE, LoadDepth, LoaderState};
use crate::Result;
use crate::formats::bigfile::reader::create_corruption_error;
use crate::formats::bigfile::{BigFileObject, IntegrityError, MediaInfo, NameHash, ObjectHeader, references};

/// An object that is loaded but not yet added to the file.
pub(crate) struct LoadedObject {
    pub object: BigFileObject,
    /// The names that the object references, which stage 7 resolves to handles.
    pub(crate) referenced_names: Vec<NameHash>,
    pub(crate) problems: Vec<IntegrityError>,
}

/// A partially loaded object. A large object takes several steps.
pub(crate) struct PendingObject {
    loaded_object: LoadedObject,
    phase: ObjectLoadPhase,
}

enum ObjectLoadPhase {
    /// Reads the pool copy at `copy_index`. Copies are read in reverse, so the first remains in the buffer.
    Stream {
        copy_index: usize,
        checksum: crc32fast::Hasher,
        previous_checksum: Option<u32>,
    },
    StartDecompression,
    Decompress,
    Body,
}

impl LoaderState {
    /// Does a bounded amount of work on one object. Returns whether the block is complete.
    pub(super) fn load_objects(&mut self) -> Result<bool> {
        if let Some(pending) = self.pending_object.take() {
            self.pending_object = self.resume_object_load(pending)?;
        } else if self.remaining_object_count > 0 {
            self.remaining_object_count -= 1;
            let object = self.read_next_object()?;
            self.pending_object = self.load_link_header(object);
        }
        let is_finished = self.remaining_object_count == 0 && self.pending_object.is_none();
        if is_finished && self.cursor != self.file.header.blocks[self.block_index].get_data_range().end {
            return Err(create_corruption_error(
                &self.file.path,
                format!("the objects of block {} do not fill it", self.block_index),
            ));
        }
        Ok(is_finished)
    }

    /// Reads the header at `bounds.start`. Fails if the object extends past `bounds.end`.
    fn read_object_header(&mut self, bounds: Range<u64>) -> Result<ObjectHeader> {
        let mut bytes = [0; ObjectHeader::SIZE as usize];
        let range = bounds.start..bounds.end.min(bounds.start + bytes.len() as u64);
        let bytes = &mut bytes[..(range.end - range.start) as usize];
        match self.working_buffers[self.block_index % 2].get_bytes(range) {
            Some(buffered) => bytes.copy_from_slice(buffered),
            None => self.reader.read_exact_at(bounds.start, bytes)?,
        }
        ObjectHeader::parse(bytes, self.file.get_version().byte_order, bounds.end - bounds.start).map_err(
            |cause| {
                create_corruption_error(
                    &self.file.path,
                    format!("the object at byte {} {cause}", bounds.start),
                )
            },
        )
    }

    fn read_next_object(&mut self) -> Result<BigFileObject> {
        let offset = self.cursor;
        let mut header =
            self.read_object_header(offset..self.file.header.blocks[self.block_index].get_data_range().end)?;
        self.cursor += header.get_total_size();
        let mut body_offset = self.cursor - u64::from(header.get_stored_size());
        // An empty object has the same header as the stub of a pooled one, so only the manifest distinguishes
        // them.
        let copy_range =
            if header.get_stored_size() == 0 { self.find_pool_copy_range(header.name, 0) } else { None };
        if let Some(copy_range) = &copy_range {
            let pooled_header = self.read_object_header(copy_range.clone())?;
            if (pooled_header.name, pooled_header.link_size) != (header.name, 0) {
                let cause = format!("the pool does not hold object {} where its manifest says", header.name);
                return Err(create_corruption_error(&self.file.path, cause));
            }
            header.size = pooled_header.size;
            header.compressed_size = pooled_header.compressed_size;
            body_offset = copy_range.start + u64::from(ObjectHeader::SIZE);
        }
        let handle = self.objects.len();
        Ok(BigFileObject {
            header,
            block_index: self.block_index,
            offset,
            is_pooled: copy_range.is_some(),
            is_duplicate: *self.file.handles_by_name.entry(header.name).or_insert(handle) != handle,
            media: None,
            references: Vec::new(),
            referenced_by: Vec::new(),
            body_offset,
        })
    }

    fn find_pool_copy_range(&self, name: NameHash, copy_index: usize) -> Option<Range<u64>> {
        let entry = self.file.pool.as_ref()?.find_entry(name)?;
        entry.copy_offsets.get(copy_index).map(|&start| start..start + entry.get_allocated_size())
    }

    fn get_link_header(&self, object: &BigFileObject) -> &[u8] {
        self.working_buffers[self.block_index % 2].get_bytes(object.get_link_range()).unwrap_or_default()
    }

    /// Parses the link header of `object`. Returns a pending object if its body must be loaded too.
    fn load_link_header(&mut self, object: BigFileObject) -> Option<PendingObject> {
        let version = self.file.get_version();
        let class = object.get_class();
        let referenced_names =
            references::parse_link_header_references(version, class, self.get_link_header(&object));
        let mut loaded_object = LoadedObject { object, referenced_names, problems: Vec::new() };
        let is_body_required =
            references::has_body_references(version, class) || MediaInfo::is_in_body(version, class);
        let copy_count = match self.depth {
            _ if !loaded_object.object.is_pooled || loaded_object.object.is_duplicate => 0,
            LoadDepth::Full => {
                self.file.pool.as_ref()?.find_entry(loaded_object.object.get_name())?.copy_offsets.len()
            }
            _ => usize::from(is_body_required),
        };
        let phase = match copy_count.checked_sub(1) {
            _ if self.depth == LoadDepth::Headers => None,
            Some(last_index) => Some(self.start_pool_read(&loaded_object.object, last_index, None)),
            None => (!loaded_object.object.is_pooled).then_some(ObjectLoadPhase::StartDecompression),
        };
        let Some(phase) = phase else {
            self.set_media_info(&mut loaded_object.object, &[]);
            self.objects.push(loaded_object);
            return None;
        };
        Some(PendingObject { loaded_object, phase })
    }

    fn start_pool_read(
        &mut self,
        object: &BigFileObject,
        copy_index: usize,
        previous_checksum: Option<u32>,
    ) -> ObjectLoadPhase {
        let start = self.find_pool_copy_range(object.get_name(), copy_index).unwrap_or_default().start;
        self.stream_buffer
            .set_range(start..start + ObjectHeader { link_size: 0, ..object.header }.get_total_size());
        ObjectLoadPhase::Stream { copy_index, checksum: crc32fast::Hasher::new(), previous_checksum }
    }

    /// Runs the next phase of a pending object. Returns `None` when the object is loaded.
    fn resume_object_load(
        &mut self,
        PendingObject { mut loaded_object, phase }: PendingObject,
    ) -> Result<Option<PendingObject>> {
        let object = &loaded_object.object;
        let source =
            if object.is_pooled { &self.stream_buffer } else { &self.working_buffers[self.block_index % 2] };
        let stored_body = source.get_bytes(object.get_body_range()).unwrap_or_default();
        let decode_error = |cause| {
            create_corruption_error(&self.file.path, format!("object {}: {cause}", object.get_name()))
        };
        let phase = match phase {
            ObjectLoadPhase::Stream { copy_index, mut checksum, previous_checksum } => {
                checksum.update(self.stream_buffer.read_chunk(&mut self.reader)?);
                if self.stream_buffer.is_full() {
                    let checksum = checksum.finalize();
                    if previous_checksum.is_some_and(|previous_checksum| previous_checksum != checksum)
                        && loaded_object.problems.is_empty()
                    {
                        loaded_object
                            .problems
                            .push(IntegrityError::PoolCopyMismatch { name: object.get_name() });
                    }
                    match copy_index.checked_sub(1) {
                        Some(copy_index) => self.start_pool_read(object, copy_index, Some(checksum)),
                        None => ObjectLoadPhase::StartDecompression,
                    }
                } else {
                    ObjectLoadPhase::Stream { copy_index, checksum, previous_checksum }
                }
            }
            ObjectLoadPhase::StartDecompression if object.header.compressed_size == 0 => {
                ObjectLoadPhase::Body
            }
            ObjectLoadPhase::StartDecompression => {
                self.decoder.start_stream(stored_body, object.header.size).map_err(decode_error)?;
                ObjectLoadPhase::Decompress
            }
            ObjectLoadPhase::Decompress
                if self.decoder.decode_chunk(stored_body, CHUNK_SIZE).map_err(decode_error)? =>
            {
                ObjectLoadPhase::Body
            }
            ObjectLoadPhase::Decompress => ObjectLoadPhase::Decompress,
            ObjectLoadPhase::Body => {
                let body =
                    if object.header.compressed_size == 0 { stored_body } else { self.decoder.get_output() };
                loaded_object.referenced_names.extend(references::parse_body_references(
                    self.file.get_version(),
                    object.get_class(),
                    body,
                ));
                self.set_media_info(&mut loaded_object.object, body);
                self.objects.push(loaded_object);
                return Ok(None);
            }
        };
        Ok(Some(PendingObject { loaded_object, phase }))
    }

    fn set_media_info(&self, object: &mut BigFileObject, body: &[u8]) {
        object.media = MediaInfo::parse_description(
            self.file.get_version(),
            object.get_class(),
            self.get_link_header(object),
            body,
        );
    }
}
