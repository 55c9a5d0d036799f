//! Inspects a sound's container for the cases that symphonia misreads.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use symphonia::core::io::MediaSource;

const FLAC_CUESHEET_BLOCK: u8 = 5;
const FLAC_PADDING_BLOCK: u8 = 1;
const FLAC_LAST_BLOCK_FLAG: u8 = 0x80;
/// The limit on the number of FLAC metadata blocks or RIFF chunks that are searched.
const MAX_BLOCK_COUNT: usize = 1000;
/// The number of bytes that are read of a RIFF chunk.
const MAX_INFO_LEN: u32 = 1024;

/// The magic bytes and names of formats that have no decoder. Some embed a WAV header, which probing accepts.
const UNSUPPORTED_FORMATS: [(&[u8; 4], &str); 7] = [
    (b"wvpk", "WavPack"),
    (b"MAC ", "Monkey's Audio"),
    (b"TTA1", "True Audio"),
    (b"tBaK", "TAK"),
    (b"MPCK", "Musepack"),
    (b"DSD ", "DSD"),
    (b"\x30\x26\xb2\x75", "Windows Media"),
];

fn read_array<const LEN: usize>(reader: &mut impl Read) -> Option<[u8; LEN]> {
    let mut bytes = [0; LEN];
    reader.read_exact(&mut bytes).ok().map(|()| bytes)
}

/// Returns the number of bytes that follow `header`, if it is the header of an ID3v2 tag.
fn parse_id3_len(header: &[u8; 10]) -> Option<i64> {
    let len = header[6..].iter().fold(0, |len, byte| len << 7 | i64::from(byte & 0x7f));
    header.starts_with(b"ID3").then_some(len)
}

/// Returns the four bytes that follow any ID3v2 tag at the start of `source`, and seeks past them.
fn read_magic(source: &mut (impl Read + Seek)) -> Option<[u8; 4]> {
    source.rewind().ok()?;
    let header = read_array(source)?;
    source.seek_relative(parse_id3_len(&header).unwrap_or(-10)).ok()?;
    read_array(source)
}

/// Returns the name of the format of `source`, if it is known and unsupported.
pub(super) fn find_unsupported_format(source: &mut (impl Read + Seek)) -> Option<&'static str> {
    let magic = read_magic(source)?;
    UNSUPPORTED_FORMATS.iter().find(|(other, _)| **other == magic).map(|&(_, name)| name)
}

/// Lists the id and the first bytes of each `I...` chunk of `source`, if it is a WAV file.
pub(super) fn list_wav_info(source: &mut (impl Read + Seek)) -> Vec<([u8; 4], Vec<u8>)> {
    let mut chunks = Vec::new();
    if read_magic(source) != Some(*b"RIFF") {
        return chunks;
    }
    let mut offset = 12;
    for _ in 0..MAX_BLOCK_COUNT {
        let Some(id) = source.seek(SeekFrom::Start(offset)).ok().and_then(|_| read_array(source)) else {
            break;
        };
        let len = read_array(source).map_or(0, u32::from_le_bytes);
        let mut value = Vec::new();
        if id[0] == b'I' && source.by_ref().take(len.min(MAX_INFO_LEN).into()).read_to_end(&mut value).is_ok()
        {
            chunks.push((id, value));
        }
        // The chunks of a list follow its four-byte type, so skipping only that enters the list.
        offset += 8 + if id == *b"LIST" { 4 } else { u64::from(len).next_multiple_of(2) };
    }
    chunks
}

/// Returns the number of audio frames in the MP3 `source` that precede the first gap between its packets.
/// Tags and the padding that follows them are not gaps.
pub(super) fn count_contiguous_mp3_frames(source: impl Read + Seek) -> u64 {
    let mut reader = BufReader::new(source);
    let mut frame_count = 0;
    while let Some(header) = read_array::<10>(&mut reader) {
        let id3_len = parse_id3_len(&header);
        let remaining_len = if let Some((packet_len, packet_frames)) = parse_mp3_header(&header) {
            frame_count += packet_frames;
            packet_len - 10
        } else if header.starts_with(b"TAG") {
            128 - 10
        } else if let Some(len) = id3_len {
            len
        } else {
            break;
        };
        if reader.seek_relative(remaining_len).is_err() {
            break;
        }
        while id3_len.is_some() && reader.fill_buf().is_ok_and(|bytes| bytes.first() == Some(&0)) {
            reader.consume(1);
        }
    }
    frame_count
}

/// Returns the length in bytes and in audio frames of the MPEG Layer III packet that starts with `header`.
fn parse_mp3_header(header: &[u8; 10]) -> Option<(i64, u64)> {
    const MPEG1_KILOBITS: [i64; 14] = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
    const MPEG2_KILOBITS: [i64; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
    let (bit_rates, rate_divisor, frame_count) = match (header[0], header[1] & 0xfe) {
        (0xff, 0xfa) => (MPEG1_KILOBITS, 1, 1152),
        (0xff, 0xf2) => (MPEG2_KILOBITS, 2, 576),
        (0xff, 0xe2) => (MPEG2_KILOBITS, 4, 576),
        _ => return None,
    };
    let bit_rate = 1000 * bit_rates.get(usize::from(header[2] >> 4).checked_sub(1)?)?;
    let sample_rate = [44_100, 48_000, 32_000].get(usize::from(header[2] >> 2 & 3))? / rate_divisor;
    Some((frame_count / 8 * bit_rate / sample_rate + i64::from(header[2] >> 1 & 1), frame_count as u64))
}

/// Returns `source`, with any FLAC cuesheet presented as padding. Symphonia rejects irregular cuesheets.
pub(super) fn hide_flac_cuesheet(mut source: Box<dyn MediaSource>) -> Box<dyn MediaSource> {
    match find_flac_cuesheet(&mut source) {
        Some(header_offset) => Box::new(CuesheetMask { source, header_offset }),
        None => source,
    }
}

fn find_flac_cuesheet(source: &mut (impl Read + Seek)) -> Option<u64> {
    if read_magic(source)? != *b"fLaC" {
        return None;
    }
    for _ in 0..MAX_BLOCK_COUNT {
        let header_offset = source.stream_position().ok()?;
        let header: [u8; 4] = read_array(source)?;
        if header[0] & !FLAC_LAST_BLOCK_FLAG == FLAC_CUESHEET_BLOCK {
            return Some(header_offset);
        }
        if header[0] & FLAC_LAST_BLOCK_FLAG != 0 {
            break;
        }
        source.seek_relative(i64::from(u32::from_be_bytes(header) & 0xff_ffff)).ok()?;
    }
    None
}

/// A FLAC file in which the block at `header_offset` reads as padding.
struct CuesheetMask {
    source: Box<dyn MediaSource>,
    header_offset: u64,
}

impl Read for CuesheetMask {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let position = self.source.stream_position()?;
        let byte_count = self.source.read(buffer)?;
        if (position..position + byte_count as u64).contains(&self.header_offset) {
            let block_type = &mut buffer[(self.header_offset - position) as usize];
            *block_type = *block_type & FLAC_LAST_BLOCK_FLAG | FLAC_PADDING_BLOCK;
        }
        Ok(byte_count)
    }
}

impl Seek for CuesheetMask {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.source.seek(target)
    }
}

impl MediaSource for CuesheetMask {
    fn is_seekable(&self) -> bool {
        self.source.is_seekable()
    }

    fn byte_len(&self) -> Option<u64> {
        self.source.byte_len()
    }
}
