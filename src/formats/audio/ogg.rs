//! Splits concatenated Ogg streams, and verifies every page.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::ops::Range;

const CAPTURE_PATTERN: &[u8; 4] = b"OggS";
const HEADER_LEN: usize = 27;
const FIRST_PAGE_FLAG: u8 = 2;
const LAST_PAGE_FLAG: u8 = 4;

/// The number of bytes that [`VorbisHeader::from_first_page`] needs.
pub(crate) const VORBIS_PREFIX_LEN: usize = 58;

/// The fields of a Vorbis identification header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VorbisHeader {
    /// The number of channels.
    pub channels: u8,
    /// The sample rate in Hz.
    pub rate: u32,
}

impl VorbisHeader {
    /// Parses the header. Returns `None` unless `prefix` is the start of an Ogg Vorbis stream.
    pub(crate) fn from_first_page(prefix: &[u8]) -> Option<Self> {
        if !prefix.starts_with(CAPTURE_PATTERN) {
            return None;
        }
        let segment_count = usize::from(*prefix.get(HEADER_LEN - 1)?);
        let body = prefix.get(HEADER_LEN + segment_count..)?.strip_prefix(b"\x01vorbis\0\0\0\0")?;
        let (&channels, remaining) = body.split_first()?;
        Some(Self { channels, rate: u32::from_le_bytes(*remaining.first_chunk()?) })
    }
}

/// One logical stream of an Ogg file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OggStream {
    /// The byte range of the stream.
    pub range: Range<u64>,
    /// The Vorbis header, or `None` for another codec, such as Opus.
    pub vorbis: Option<VorbisHeader>,
    /// The final granule position, which for Vorbis is the length in frames.
    pub frame_count: u64,
    /// The CRC-32 of the stream's bytes, with the zip polynomial.
    pub crc: u32,
}

/// The reason why a file cannot be split. Stream numbers start at 1.
#[derive(Debug, thiserror::Error)]
pub enum OggError {
    /// The file does not start with an Ogg page.
    #[error("this is not an Ogg file")]
    NotOgg,
    /// The stream has no last page.
    #[error("stream {0} is cut short")]
    Truncated(usize),
    /// A page has a wrong checksum, serial number or sequence number.
    #[error("stream {0} is damaged")]
    Corrupt(usize),
    /// The stream is multiplexed with another.
    #[error("stream {0} is interleaved with another")]
    Interleaved(usize),
    /// Reading failed.
    #[error(transparent)]
    Io(io::Error),
}

/// Lists the streams of `reader` in order. Bytes between streams, such as tags and padding, are skipped.
pub fn split_streams(reader: impl Read) -> Result<Vec<OggStream>, OggError> {
    let mut pages =
        PageReader { reader: BufReader::with_capacity(1 << 18, reader), page: Vec::new(), position: 0 };
    let mut streams = Vec::new();
    if !pages.reader.fill_buf().map_err(OggError::Io)?.starts_with(CAPTURE_PATTERN) {
        return Err(OggError::NotOgg);
    }
    while pages.find_capture_pattern().map_err(OggError::Io)? {
        streams.push(pages.read_stream(streams.len() + 1)?);
    }
    Ok(streams)
}

struct PageReader<R> {
    reader: BufReader<R>,
    /// The bytes of the current page that have been read.
    page: Vec<u8>,
    position: u64,
}

impl<R: Read> PageReader<R> {
    /// Reads up to and including the next capture pattern, if there is one.
    fn find_capture_pattern(&mut self) -> io::Result<bool> {
        let mut window = [0; 4];
        for byte in self.reader.by_ref().bytes() {
            window = [window[1], window[2], window[3], byte?];
            self.position += 1;
            if window == *CAPTURE_PATTERN {
                self.page = CAPTURE_PATTERN.into();
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_stream(&mut self, stream_number: usize) -> Result<OggStream, OggError> {
        let start = self.position - CAPTURE_PATTERN.len() as u64;
        let mut crc = crc32fast::Hasher::new();
        let mut vorbis = None;
        let mut serial = 0;
        let mut page_index = 0u32;
        loop {
            self.read_page().map_err(|error| match error.kind() {
                ErrorKind::UnexpectedEof => OggError::Truncated(stream_number),
                _ => OggError::Io(error),
            })?;
            crc.update(&self.page);
            let flags = self.page[5];
            let frame_count = self.get_field(6..14);
            let is_first = flags & FIRST_PAGE_FLAG != 0;
            match (page_index, is_first) {
                (0, true) => {
                    vorbis = VorbisHeader::from_first_page(&self.page);
                    serial = self.get_field(14..18);
                }
                (1, true) if self.get_field(14..18) != serial => {
                    return Err(OggError::Interleaved(stream_number));
                }
                (_, true) => return Err(OggError::Truncated(stream_number)),
                _ => {}
            }
            let is_in_sequence = is_first
                || (page_index > 0
                    && self.get_field(14..18) == serial
                    && self.get_field(18..22) == u64::from(page_index));
            if !is_in_sequence || !self.page.starts_with(CAPTURE_PATTERN) || !self.verify_checksum() {
                return Err(OggError::Corrupt(stream_number));
            }
            self.page.clear();
            if flags & LAST_PAGE_FLAG != 0 {
                return Ok(OggStream {
                    range: start..self.position,
                    vorbis,
                    frame_count,
                    crc: crc.finalize(),
                });
            }
            page_index = page_index.wrapping_add(1);
        }
    }

    fn read_page(&mut self) -> io::Result<()> {
        self.read_bytes(HEADER_LEN - self.page.len())?;
        self.read_bytes(self.page[HEADER_LEN - 1].into())?;
        self.read_bytes(self.page[HEADER_LEN..].iter().map(|&len| usize::from(len)).sum())
    }

    fn read_bytes(&mut self, len: usize) -> io::Result<()> {
        let start = self.page.len();
        self.page.resize(start + len, 0);
        self.position += len as u64;
        self.reader.read_exact(&mut self.page[start..])
    }

    fn get_field(&self, bytes: Range<usize>) -> u64 {
        self.page[bytes].iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
    }

    /// Returns whether the page's checksum matches. Overwrites `self.page`.
    ///
    /// Ogg's CRC is the bit-reversed form of zip's CRC-32, which has hardware acceleration.
    fn verify_checksum(&mut self) -> bool {
        let expected_checksum = self.get_field(22..26);
        self.page[22..26].fill(0);
        for byte in &mut self.page {
            *byte = byte.reverse_bits();
        }
        let mut crc = crc32fast::Hasher::new_with_initial(!0);
        crc.update(&self.page);
        u64::from((!crc.finalize()).reverse_bits()) == expected_checksum
    }
}
