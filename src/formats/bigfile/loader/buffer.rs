//! A buffer for one byte range of the file, filled one chunk at a time.

use std::ops::Range;

use super::CHUNK_SIZE;
use crate::Result;
use crate::formats::bigfile::BigFileReader;

#[derive(Default)]
pub(crate) struct ReadBuffer {
    bytes: Vec<u8>,
    range: Range<u64>,
    filled_len: usize,
}

impl ReadBuffer {
    /// Empties the buffer and assigns it `range`. The allocation is reused.
    pub(crate) fn set_range(&mut self, range: Range<u64>) {
        self.range = range;
        self.filled_len = 0;
    }

    /// Reads and returns the next chunk.
    pub(crate) fn read_chunk(&mut self, reader: &mut BigFileReader) -> Result<&[u8]> {
        let chunk_range = self.filled_len..self.len().min(self.filled_len + CHUNK_SIZE);
        if self.bytes.len() < chunk_range.end {
            self.bytes.resize(chunk_range.end, 0);
        }
        if !chunk_range.is_empty() {
            reader.read_exact_at(
                self.range.start + chunk_range.start as u64,
                &mut self.bytes[chunk_range.clone()],
            )?;
        }
        self.filled_len = chunk_range.end;
        Ok(&self.bytes[chunk_range])
    }

    pub(crate) fn is_full(&self) -> bool {
        self.filled_len == self.len()
    }

    fn len(&self) -> usize {
        (self.range.end - self.range.start) as usize
    }

    /// Returns the bytes at the file offsets `range`, if they are buffered.
    pub(crate) fn get_bytes(&self, range: Range<u64>) -> Option<&[u8]> {
        let start = range.start.checked_sub(self.range.start)? as usize;
        self.bytes[..self.filled_len].get(start..start + (range.end - range.start) as usize)
    }
}
