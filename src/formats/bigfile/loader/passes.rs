//! Stages 7 to 9: three resumable passes over all objects.

use foldhash::HashSet;

use super::LoaderState;
use crate::formats::bigfile::{IntegrityError, ObjectHandle, ObjectReference};

impl LoaderState {
    /// Calls `pass` on the next object. Returns whether the pass is complete.
    pub(super) fn visit_next_object(&mut self, pass: fn(&mut Self, ObjectHandle)) -> bool {
        if self.visited_count < self.objects.len() {
            pass(self, self.visited_count);
            self.visited_count += 1;
        }
        let is_finished = self.visited_count == self.objects.len();
        if is_finished {
            self.visited_count = 0;
        }
        is_finished
    }

    /// Resolves the names that the object at `handle` references. All objects must be loaded.
    pub(super) fn resolve_references(&mut self, handle: ObjectHandle) {
        let loaded_object = &mut self.objects[handle];
        let mut seen_names = HashSet::default();
        let names = std::mem::take(&mut loaded_object.referenced_names)
            .into_iter()
            .filter(|&name| seen_names.insert(name));
        loaded_object.object.references =
            names.map(|name| ObjectReference { name, handle: self.file.find_handle(name) }).collect();
    }

    /// Records the reverse references of the object at `handle`, and validates its sizes.
    pub(super) fn link_and_validate_object(&mut self, handle: ObjectHandle) {
        if !self.objects[handle].object.is_duplicate {
            for index in 0..self.objects[handle].object.references.len() {
                if let Some(target) = self.objects[handle].object.references[index].handle {
                    self.objects[target].object.referenced_by.push(handle);
                }
            }
        }
        let loaded_object = &mut self.objects[handle];
        let object = &loaded_object.object;
        let name = object.get_name();
        let block = &self.file.header.blocks[object.block_index];
        let available_size = self.file.header.get_working_buffer_offset(block) + object.offset - block.offset;
        if !object.is_pooled
            && object.header.compressed_size != 0
            && u64::from(object.header.size) > available_size
        {
            loaded_object.problems.push(IntegrityError::DecompressionOverlap {
                name,
                block: object.block_index,
                size: object.header.size,
                available_size,
            });
        }
        let actual_size = u64::from(object.header.size);
        if let Some(declared_size) =
            object.media.and_then(|media| media.compute_body_size()).filter(|&size| size != actual_size)
        {
            loaded_object.problems.push(IntegrityError::BodySizeMismatch {
                name,
                declared_size,
                actual_size,
            });
        }
    }

    /// Adds the object at `handle` and its integrity errors to the file.
    pub(super) fn publish_object(&mut self, handle: ObjectHandle) {
        let loaded_object = &mut self.objects[handle];
        self.file.problems.append(&mut loaded_object.problems);
        self.file.objects.push(loaded_object.object.clone());
    }

    /// Validates the buffer capacities and the pool records, which do not depend on objects.
    pub(super) fn check_layout(&mut self) {
        let header = &self.file.header;
        for (block_index, block) in header.blocks.iter().enumerate() {
            let required_size = header.get_working_buffer_offset(block) + u64::from(block.padded_size);
            let capacity = header.buffer_capacities[block_index % 2];
            if !header.is_rtc && required_size > capacity.into() {
                self.file.problems.push(IntegrityError::BufferTooSmall {
                    block: block_index,
                    required_size,
                    capacity,
                });
            }
        }
        if self.file.pool.as_ref().is_some_and(|pool| !pool.has_valid_records()) {
            self.file.problems.push(IntegrityError::InvalidPoolRecords);
        }
    }
}
