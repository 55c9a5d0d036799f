//! Finds the end record of a zip by the rules of the engines' `minizip`, which differ from the standard.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rawzip::{FileReader, ReaderAt, ZipArchive, ZipLocator};

/// The size of the end record without its comment.
pub(super) const END_RECORD_SIZE: u64 = 22;
/// The distance from the end of the file within which the engines search for the end record.
const MAX_SEARCH_BYTES: u64 = 0xFFFF;
/// The size of the Zip64 locator, which directly precedes the end record.
const LOCATOR_SIZE: u64 = 20;

/// A zip file that hides from the zip library what the engines ignore: the comment's length, and bytes that
/// only resemble a Zip64 locator.
pub(super) struct PakFile {
    reader: FileReader,
    end_record_offset: u64,
    /// Whether Zip64 records separate the central directory from the end record.
    pub(super) is_zip64: bool,
    /// Whether reads hide those bytes. They may belong to an entry's name, so this ends once they are passed.
    is_locating: AtomicBool,
}

impl PakFile {
    /// Opens `path` and validates its end record. Fails with `InvalidData` if the engines would reject it.
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let file_size = file.metadata()?.len();
        let reader = FileReader::from(file);
        let end_record_offset = find_end_record(&reader, file_size)?;
        let record: [u8; 22] = read_array(&reader, end_record_offset).ok_or(ErrorKind::InvalidData)?;
        let has_signature = |distance: u64, signature: &[u8; 4]| {
            end_record_offset.checked_sub(distance).and_then(|offset| read_array(&reader, offset))
                == Some(*signature)
        };
        let directory_size = u32::from_le_bytes([record[12], record[13], record[14], record[15]]);
        let is_zip64 = has_signature(LOCATOR_SIZE, b"PK\x06\x07")
            && !has_signature(directory_size.into(), b"PK\x01\x02");
        let is_split = record[4..8] != [0; 4] || record[8..10] != record[10..12];
        if is_split && !is_zip64 {
            return Err(io::Error::new(ErrorKind::InvalidData, "the end record describes a split archive"));
        }
        Ok(Self { reader, end_record_offset, is_zip64, is_locating: AtomicBool::new(true) })
    }

    /// Locates the central directory.
    pub(super) fn locate_directory(self) -> io::Result<ZipArchive<Self>> {
        let end_offset = self.end_record_offset + END_RECORD_SIZE;
        let archive = ZipLocator::new().locate_in_reader(self, &mut [0; 1024], end_offset);
        let archive = archive.map_err(|(_, error)| io::Error::new(ErrorKind::InvalidData, error))?;
        archive.get_ref().is_locating.store(false, Relaxed);
        Ok(archive)
    }
}

impl ReaderAt for PakFile {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let byte_count = self.reader.read_at(buffer, offset)?;
        if self.is_locating.load(Relaxed) {
            let locator_offset = self.end_record_offset.checked_sub(LOCATOR_SIZE).filter(|_| !self.is_zip64);
            let comment_length_offsets =
                self.end_record_offset + 20..self.end_record_offset + END_RECORD_SIZE;
            for (byte, position) in buffer[..byte_count].iter_mut().zip(offset..) {
                if comment_length_offsets.contains(&position)
                    || (Some(position) == locator_offset && *byte == b'P')
                {
                    *byte = 0;
                }
            }
        }
        Ok(byte_count)
    }
}

/// Returns the offset of the last end record signature that the engines would find.
fn find_end_record(reader: &FileReader, file_size: u64) -> io::Result<u64> {
    // The end record is almost always in the last few bytes, so the first read is small.
    for search_bytes in [256, MAX_SEARCH_BYTES] {
        let start = file_size.saturating_sub(search_bytes);
        let mut tail = vec![0; (file_size - start) as usize];
        reader.read_exact_at(&mut tail, start)?;
        if let Some(index) = memchr::memmem::rfind(&tail, b"PK\x05\x06") {
            return Ok(start + index as u64);
        }
    }
    Err(io::Error::new(ErrorKind::InvalidData, "the zip has no end record"))
}

fn read_array<const N: usize>(reader: &FileReader, offset: u64) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact_at(&mut bytes, offset).ok().map(|()| bytes)
}
