//! Sources of encoded audio: a file, a byte range of a file, or memory.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use symphonia::core::io::MediaSource;

use super::SoundDecoder;
use super::ogg::{self, OggError, OggStream};
use crate::{IoContext, Result};

/// A source of encoded audio that can be opened repeatedly. Creating or cloning one does no I/O.
#[derive(Clone)]
pub struct Sound {
    name: PathBuf,
    location: SoundLocation,
}

#[derive(Clone)]
enum SoundLocation {
    File(PathBuf),
    FileRange(PathBuf, Range<u64>),
    Memory(Arc<[u8]>),
}

impl Sound {
    /// Creates a source for the file at `path`.
    pub fn from_file(path: impl Into<PathBuf>) -> Self {
        let name = path.into();
        Self { location: SoundLocation::File(name.clone()), name }
    }

    /// Creates a source for the bytes `range` of the file at `path`.
    pub(crate) fn from_file_range(path: &Path, range: Range<u64>) -> Self {
        Self { name: path.into(), location: SoundLocation::FileRange(path.into(), range) }
    }

    /// Creates a source for `bytes`. `name` is used in error messages.
    pub fn from_bytes(name: impl Into<PathBuf>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { name: name.into(), location: SoundLocation::Memory(bytes.into()) }
    }

    /// Sets the name that error messages use.
    #[must_use]
    pub(crate) fn with_name(self, name: impl Into<PathBuf>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Returns the name that error messages use, which defaults to the file's path.
    pub(crate) fn get_path(&self) -> &Path {
        &self.name
    }

    /// Returns the title in the sound's tags, if it can be opened and has one.
    pub(crate) fn read_title(&self) -> Option<String> {
        SoundDecoder::open(self).ok()?.tags.title
    }

    /// Reads all encoded bytes.
    pub(crate) fn read_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()?.read_to_end(&mut bytes).with_path_context("read", &self.name)?;
        Ok(bytes)
    }

    /// Lists the Ogg streams and verifies each page. The outer error is for I/O, and the inner one for
    /// invalid content.
    pub(crate) fn list_ogg_streams(&self) -> Result<Result<Vec<OggStream>, OggError>> {
        match ogg::split_streams(self.open()?) {
            Err(OggError::Io(error)) => Err(error).with_path_context("read", &self.name),
            streams => Ok(streams),
        }
    }

    /// Opens the encoded bytes for reading.
    pub fn open(&self) -> Result<Box<dyn MediaSource>> {
        Ok(match &self.location {
            SoundLocation::File(path) => Box::new(File::open(path).with_path_context("open", path)?),
            SoundLocation::FileRange(path, range) => Box::new(FileSlice::open(path, range.clone())?),
            SoundLocation::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }
}

/// A reader for a byte range of a file. Positions are relative to the start of the range.
pub(crate) struct FileSlice {
    file: File,
    start: u64,
    len: u64,
    position: u64,
}

impl FileSlice {
    /// Opens the bytes `range` of the file at `path`.
    pub(crate) fn open(path: &Path, range: Range<u64>) -> Result<Self> {
        let mut file = File::open(path).with_path_context("open", path)?;
        file.seek(SeekFrom::Start(range.start)).with_path_context("read", path)?;
        Ok(Self { file, start: range.start, len: range.end.saturating_sub(range.start), position: 0 })
    }
}

impl Read for FileSlice {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let byte_count = (&self.file).take(self.len.saturating_sub(self.position)).read(buffer)?;
        self.position += byte_count as u64;
        Ok(byte_count)
    }
}

impl Seek for FileSlice {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.len.checked_add_signed(offset),
        };
        let position = position.ok_or(ErrorKind::InvalidInput)?;
        self.file.seek(SeekFrom::Start(self.start.saturating_add(position)))?;
        self.position = position;
        Ok(position)
    }
}

impl MediaSource for FileSlice {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.len)
    }
}
