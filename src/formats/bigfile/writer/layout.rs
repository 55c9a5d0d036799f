//! The output file as a list of segments. Adjacent copies from one file are merged.

use std::ops::Range;

use crate::formats::bigfile::{BigFile, BigFileObject, SECTOR_SIZE};

pub(super) enum OutputSegment<'a> {
    Owned(Vec<u8>),
    Borrowed(&'a [u8]),
    Copy(&'a BigFile, Range<u64>),
    Decompressed(&'a BigFile, &'a BigFileObject),
}

/// The segments of the output file in order, and their total size.
#[derive(Default)]
pub(super) struct OutputLayout<'a> {
    pub(super) segments: Vec<OutputSegment<'a>>,
    pub(super) len: u64,
}

impl<'a> OutputLayout<'a> {
    pub(super) fn push_segment(&mut self, segment: OutputSegment<'a>) {
        self.len += match &segment {
            OutputSegment::Owned(bytes) => bytes.len() as u64,
            OutputSegment::Borrowed(bytes) => bytes.len() as u64,
            OutputSegment::Copy(_, range) => range.end - range.start,
            OutputSegment::Decompressed(_, object) => object.header.size.into(),
        };
        match (self.segments.last_mut(), segment) {
            (_, OutputSegment::Copy(_, range)) if range.is_empty() => {}
            (Some(OutputSegment::Copy(previous_file, previous_range)), OutputSegment::Copy(file, range))
                if std::ptr::eq(*previous_file, file) && previous_range.end == range.start =>
            {
                previous_range.end = range.end;
            }
            (_, segment) => self.segments.push(segment),
        }
    }

    pub(super) fn pad_to_sector(&mut self, byte: u8) {
        let padding_size = self.len.next_multiple_of(SECTOR_SIZE) - self.len;
        self.push_segment(OutputSegment::Owned(vec![byte; padding_size as usize]));
    }
}
