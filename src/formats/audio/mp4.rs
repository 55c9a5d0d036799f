//! Finds the frame range of an M4A file without the encoder's padding, which would cause a gap in a loop.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

/// The single segment of an edit list, in seconds.
#[derive(Clone, Copy)]
pub(crate) struct EditListEntry {
    start: f64,
    len: f64,
    /// The resolution of `len`.
    precision: f64,
}

impl EditListEntry {
    pub(crate) fn compute_frame_range(self, rate: u32, coded_len: Option<u64>) -> Range<u64> {
        let to_frame_count = |seconds: f64| (seconds * f64::from(rate)).round() as u64;
        let end = if self.len > 0.0 { to_frame_count(self.start + self.len) } else { u64::MAX };
        let exact_end = coded_len.filter(|len| len.abs_diff(end) <= to_frame_count(self.precision));
        to_frame_count(self.start)..exact_end.unwrap_or(end)
    }
}

/// Parses the iTunes `iTunSMPB` tag, whose hexadecimal fields are: reserved, delay, padding and length.
pub(crate) fn parse_itunes_frame_range(tag: &str) -> Option<Range<u64>> {
    let parse_field = |index| u64::from_str_radix(tag.split_whitespace().nth(index)?, 16).ok();
    let delay = parse_field(1)?;
    let len = parse_field(3).filter(|len| *len > 0)?;
    Some(delay..delay.checked_add(len)?)
}

/// Reads the edit list of the first audio track. Returns `None` unless `file` is an MP4 file with a single
/// edit.
pub(crate) fn read_edit_list_entry(file: &mut (impl Read + Seek)) -> Option<EditListEntry> {
    if read_uint(file, 4, 4)? != u64::from(u32::from_be_bytes(*b"ftyp")) {
        return None;
    }
    let movie = find_box(file, 0..u64::MAX, &[b"moov"])?;
    let mut remaining_range = movie.clone();
    let track = loop {
        let track = find_box(file, remaining_range.clone(), &[b"trak"])?;
        let handler = find_box(file, track.clone(), &[b"mdia", b"hdlr"])?;
        if read_uint(file, handler.start + 8, 4)? == u64::from(u32::from_be_bytes(*b"soun")) {
            break track;
        }
        remaining_range.start = track.end;
    };
    let movie_timescale = read_timescale(file, movie, &[b"mvhd"])?;
    let track_timescale = read_timescale(file, track.clone(), &[b"mdia", b"mdhd"])?;
    let list_offset = find_box(file, track, &[b"edts", b"elst"])?.start;
    let width = read_time_width(file, list_offset)?;
    let entry_count = read_uint(file, list_offset + 4, 4)?;
    let len = read_uint(file, list_offset + 8, width)?;
    let start = read_uint(file, list_offset + 8 + width, width)?;
    let is_empty_edit = start >> (width * 8 - 1) == 1;
    (entry_count == 1 && !is_empty_edit).then_some(EditListEntry {
        start: start as f64 / track_timescale,
        len: len as f64 / movie_timescale,
        precision: 1.0 / movie_timescale,
    })
}

fn read_timescale(file: &mut (impl Read + Seek), search_range: Range<u64>, path: &[&[u8; 4]]) -> Option<f64> {
    let header_offset = find_box(file, search_range, path)?.start;
    let width = read_time_width(file, header_offset)?;
    read_uint(file, header_offset + 4 + 2 * width, 4).filter(|ticks| *ticks > 0).map(|ticks| ticks as f64)
}

/// Returns the size of the time fields, 4 or 8 bytes, from the version of the box whose body is at
/// `body_offset`.
fn read_time_width(file: &mut (impl Read + Seek), body_offset: u64) -> Option<u64> {
    read_uint(file, body_offset, 1).map(|version| if version == 0 { 4 } else { 8 })
}

/// Returns the byte range of the body of the nested box `path` within `search_range`.
fn find_box(
    file: &mut (impl Read + Seek),
    mut search_range: Range<u64>,
    path: &[&[u8; 4]],
) -> Option<Range<u64>> {
    let Some((name, remaining_path)) = path.split_first() else { return Some(search_range) };
    while !search_range.is_empty() {
        let offset = search_range.start;
        let (header_len, len) = match read_uint(file, offset, 4)? {
            1 => (16, read_uint(file, offset + 8, 8)?),
            len => (8, len),
        };
        if len < header_len {
            return None;
        }
        search_range.start = offset.checked_add(len)?;
        if read_uint(file, offset + 4, 4)? == u64::from(u32::from_be_bytes(**name)) {
            return find_box(file, offset + header_len..search_range.start, remaining_path);
        }
    }
    None
}

fn read_uint(file: &mut (impl Read + Seek), offset: u64, width: u64) -> Option<u64> {
    let mut bytes = [0; 8];
    file.seek(SeekFrom::Start(offset)).ok()?;
    file.read_exact(&mut bytes[8 - width as usize..]).ok()?;
    Some(u64::from_be_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_itunes_frame_range_skips_delay_when_length_is_set() {
        assert_eq!(
            parse_itunes_frame_range(" 00000000 00000840 000001CA 0000000000001000"),
            Some(0x840..0x1840)
        );
        assert_eq!(parse_itunes_frame_range(" 00000000 00000840 000001CA 0000000000000000"), None);
    }

    #[test]
    fn compute_frame_range_uses_coded_length_when_within_precision() {
        let entry = EditListEntry { start: 0.5, len: 1.0, precision: 0.01 };
        assert_eq!(entry.compute_frame_range(1000, Some(1505)), 500..1505);
        assert_eq!(entry.compute_frame_range(1000, Some(1600)), 500..1500);
    }
}
