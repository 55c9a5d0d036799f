//! Reads zip files as the game engines do: with raw names, duplicate entries, and only stored or deflated
//! data.

use std::io::{self, Read};
use std::path::Path;

use rawzip::{CompressionMethod, ReaderAt, ZipArchive, ZipArchiveEntryWayfinder, ZipFileHeaderRecord};

use super::pak_file::{END_RECORD_SIZE, PakFile};

/// The maximum size of a central directory record.
pub(crate) const BUFFER_SIZE: usize = 46 + 3 * 65_535;

/// One file in the central directory.
pub(crate) struct PakEntry<'a> {
    /// The raw path.
    pub name: &'a [u8],
    /// The uncompressed size in bytes.
    pub(crate) size: u64,
    /// The CRC-32 of the uncompressed content.
    pub(crate) crc: u32,
    /// The reason why the engines list the entry but cannot read it.
    pub(crate) unreadable_reason: Option<&'static str>,
}

/// An open zip file whose central directory has been located but not read.
pub(crate) struct Pak(ZipArchive<PakFile>);

impl Pak {
    /// Opens the file at `path`. Fails with `InvalidData` if the engines would not accept it as a zip.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        PakFile::open(path)?.locate_directory().map(Self)
    }

    /// Returns whether Zip64 records separate the central directory from the end record.
    pub(crate) fn is_zip64(&self) -> bool {
        self.0.get_ref().is_zip64
    }

    /// Estimates the entry count and the total size of the names. The size of the central directory bounds
    /// both.
    pub(crate) fn estimate_capacity(&self) -> (usize, usize) {
        let directory_size = self.0.eocd_offset().saturating_sub(self.0.directory_offset());
        let entry_count = self.0.entries_hint().min(directory_size / 46);
        (entry_count as usize, (directory_size - entry_count * 46).min(entry_count * 256) as usize)
    }

    /// Calls `visit` for each entry except directories, in order, and fails at the first corrupt record.
    /// `buffer` needs [`BUFFER_SIZE`] bytes.
    pub(crate) fn visit_entries(
        &self,
        buffer: &mut [u8],
        mut visit: impl FnMut(PakEntry<'_>),
    ) -> io::Result<()> {
        self.visit_records(buffer, |record| {
            visit(PakEntry {
                name: record.file_path().as_bytes(),
                size: record.uncompressed_size_hint(),
                crc: record.crc32(),
                unreadable_reason: find_unreadable_reason(record),
            });
        })
    }

    fn visit_records(
        &self,
        buffer: &mut [u8],
        mut visit: impl FnMut(&ZipFileHeaderRecord<'_>),
    ) -> io::Result<()> {
        let mut records = self.0.entries(buffer);
        let mut remaining_count = self.0.entries_hint();
        while let Some(record) = records.next_entry().map_err(to_invalid_data_error)? {
            // The engines read only as many records as the end record declares.
            remaining_count = remaining_count.checked_sub(1).ok_or(io::ErrorKind::InvalidData)?;
            if !(record.is_dir() && record.uncompressed_size_hint() == 0) {
                visit(&record);
            }
        }
        Ok(())
    }

    /// Returns whether the file has no leading data, trailing data or comment, and every CRC matches.
    pub(crate) fn verify_entries(self) -> bool {
        let file = self.0.get_ref();
        let mut signature = [0; 4];
        let has_no_extra_data = file.read_exact_at(&mut signature, 0).is_ok()
            && signature == *b"PK\x03\x04"
            && file
                .read_at(&mut [0], self.0.eocd_offset() + END_RECORD_SIZE)
                .is_ok_and(|byte_count| byte_count == 0);
        let reader = self.into_reader();
        let verify_entry =
            |index| reader.open_entry(index).and_then(|mut entry| io::copy(&mut entry, &mut io::sink()));
        has_no_extra_data && (0..reader.locations.len()).all(|index| verify_entry(index).is_ok())
    }

    /// Converts the pak to a reader that indexes entries in the order of [`Self::visit_entries`].
    pub(crate) fn into_reader(self) -> PakReader {
        let mut locations = Vec::new();
        // The error is ignored because entries after a corrupt record are never listed or requested.
        self.visit_records(&mut vec![0; BUFFER_SIZE], |record| {
            locations.push(EntryLocation {
                wayfinder: record.wayfinder(),
                header_offset: record.local_header_offset(),
                is_deflated: record.compression_method() == CompressionMethod::DEFLATE,
                unreadable_reason: find_unreadable_reason(record),
                crc: record.crc32(),
            });
        })
        .ok();
        PakReader { archive: self.0, locations }
    }
}

fn find_unreadable_reason(record: &ZipFileHeaderRecord<'_>) -> Option<&'static str> {
    match record.compression_method() {
        _ if record.flags().is_encrypted() => Some("it is encrypted"),
        CompressionMethod::STORE | CompressionMethod::DEFLATE => None,
        CompressionMethod::DEFLATE64 => Some("it is compressed with Deflate64"),
        CompressionMethod::BZIP2 => Some("it is compressed with bzip2"),
        CompressionMethod::LZMA => Some("it is compressed with LZMA"),
        _ => Some("it is compressed with something other than Deflate"),
    }
}

fn to_invalid_data_error(error: rawzip::Error) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, error)
}

struct EntryLocation {
    wayfinder: ZipArchiveEntryWayfinder,
    header_offset: u64,
    is_deflated: bool,
    unreadable_reason: Option<&'static str>,
    crc: u32,
}

/// Reads the entries of a [`Pak`] by index.
pub(crate) struct PakReader {
    archive: ZipArchive<PakFile>,
    locations: Vec<EntryLocation>,
}

impl PakReader {
    /// Returns the current CRC of the entry at `index`, which detects a change since the pak was listed.
    pub(crate) fn get_crc(&self, index: usize) -> Option<u32> {
        self.locations.get(index).map(|location| location.crc)
    }

    /// Returns whether the entry at `index` is deflated, and a reader of its compressed bytes.
    pub(crate) fn open_raw_entry(&self, index: usize) -> io::Result<(bool, impl Read + '_)> {
        let location = self.locations.get(index).ok_or(io::ErrorKind::NotFound)?;
        Ok((
            location.is_deflated,
            self.archive.get_entry(location.wayfinder).map_err(to_invalid_data_error)?.reader(),
        ))
    }

    /// Returns whether the local header of the entry at `index` has Zip64 size placeholders, which the
    /// engines treat as corruption.
    pub(crate) fn has_zip64_header(&self, index: usize) -> bool {
        let Some(location) = self.locations.get(index) else { return false };
        let mut header = [0; 26];
        let read_result = self.archive.get_ref().read_exact_at(&mut header, location.header_offset);
        // If flag bit 3 is set, the sizes follow the data and those in the header are ignored.
        read_result.is_ok() && header[6] & 8 == 0 && header[18..] == [0xFF; 8]
    }

    /// Opens the content of the entry at `index`. Reading to the end verifies its size and CRC.
    pub(crate) fn open_entry(&self, index: usize) -> io::Result<Box<dyn Read + '_>> {
        let location = self.locations.get(index).ok_or(io::ErrorKind::NotFound)?;
        if let Some(cause) = location.unreadable_reason {
            return Err(io::Error::new(
                io::ErrorKind::Unsupported,
                format!("{cause}, which the game cannot read"),
            ));
        }
        let entry = self.archive.get_entry(location.wayfinder).map_err(to_invalid_data_error)?;
        if location.is_deflated {
            Ok(Box::new(entry.verifying_reader(flate2::read::DeflateDecoder::new(entry.reader()))))
        } else {
            Ok(Box::new(entry.verifying_reader(entry.reader())))
        }
    }
}
