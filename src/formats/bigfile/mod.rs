//! Asobo's BigFile archives, as used by FUEL, Ratatouille, WALL-E, Up and Toy Story 3.
//!
//! A file consists of a header sector, up to 64 blocks of objects, and an optional pool of bodies that the
//! game streams on demand. [`BigFileLoader`] parses a file into a [`BigFile`], [`BigFileReader`] reads object
//! bodies, and [`RewritePlan`] writes a modified copy.

mod bitmap;
mod content;
mod extract;
mod header;
mod loader;
pub mod lz;
mod name;
mod order;
mod pool;
mod problem;
mod reader;
mod references;
mod sound;
mod version;
mod writer;

use std::ops::Range;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

pub use bitmap::Bitmap;
pub use content::MediaInfo;
pub use content::{ObjectContent, ObjectExportFormat};
pub use extract::ExtractedFile;
pub use extract::extract_objects;
pub(crate) use extract::{export_object, format_file_name};
pub use header::{BigFileHeader, Block, ObjectHeader};
pub use loader::{BigFileLoader, Clock, LoadDepth, LoadStage, StepStatus};
pub use name::{NameHash, NameList};
pub use order::ByteOrder;
pub use pool::ObjectPool;
pub use problem::IntegrityError;
pub use reader::BigFileReader;
pub(crate) use reader::FileFingerprint;
pub use sound::SoundInfo;
pub use version::BigFileVersion;
pub(crate) use version::GameTitle;
pub use writer::{ObjectEdit, RewritePlan};

use crate::{Error, Progress, Result};

/// The alignment, in bytes, of blocks, the pool manifest and pool copies.
pub(crate) const SECTOR_SIZE: u64 = 2048;

/// An index into [`BigFile::objects`].
pub(crate) type ObjectHandle = usize;

/// The index of one BigFile: its header, object table and integrity errors.
///
/// It contains no object bodies and keeps no file open, so it is cheap to cache. [`Self::open_reader`]
/// reopens the file to read bodies, and fails if the file has changed since it was loaded.
#[derive(Debug)]
pub struct BigFile {
    /// The path from which the file was loaded.
    pub path: PathBuf,
    /// The parsed header sector.
    pub header: BigFileHeader,
    /// The pool, if the file has one.
    pub pool: Option<ObjectPool>,
    /// The objects in file order. A name may occur more than once.
    pub objects: Vec<BigFileObject>,
    /// The integrity errors that did not prevent loading.
    pub problems: Vec<IntegrityError>,
    handles_by_name: HashMap<NameHash, ObjectHandle>,
    fingerprint: FileFingerprint,
}

/// One object of a [`BigFile`], without its link header and body.
#[derive(Debug, Clone, PartialEq)]
pub struct BigFileObject {
    /// The object header. For a pooled object, the body sizes are those of its pool copies.
    pub header: ObjectHeader,
    /// The index of the block that contains the object.
    pub block_index: usize,
    /// The file offset of the object header.
    pub offset: u64,
    /// Whether the body is stored in the pool instead of the block.
    pub is_pooled: bool,
    /// Whether an earlier object has the same name, in which case the game skips this one.
    pub is_duplicate: bool,
    /// The parsed description of a bitmap, sound or text.
    pub media: Option<MediaInfo>,
    /// The distinct names that this object references.
    pub references: Vec<ObjectReference>,
    /// The objects in this file that reference this object.
    pub referenced_by: Vec<ObjectHandle>,
    body_offset: u64,
}

/// A reference from one object to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ObjectReference {
    /// The name of the referenced object.
    pub name: NameHash,
    /// The referenced object, or `None` if it is not in this file. The game also searches its other loaded
    /// files.
    pub handle: Option<ObjectHandle>,
}

impl BigFileObject {
    /// Returns the object's name.
    pub fn get_name(&self) -> NameHash {
        self.header.name
    }

    /// Returns the name of the object's class.
    pub fn get_class(&self) -> NameHash {
        self.header.class
    }

    /// Returns a short label for the location and compression of the body.
    pub(crate) fn describe_storage(&self) -> &'static str {
        match (self.is_pooled, self.header.compressed_size != 0) {
            (false, false) => "plain",
            (false, true) => "LZ",
            (true, false) => "pool",
            (true, true) => "pool, LZ",
        }
    }

    fn get_link_range(&self) -> Range<u64> {
        let start = self.offset + u64::from(ObjectHeader::SIZE);
        start..start + u64::from(self.header.link_size)
    }

    fn get_body_range(&self) -> Range<u64> {
        self.body_offset..self.body_offset + u64::from(self.header.get_stored_size())
    }
}

impl BigFile {
    /// Loads the file at `path` to `depth`, and reports each stage and block to `progress`.
    pub fn load(path: &Path, depth: LoadDepth, progress: &Progress) -> Result<Self> {
        BigFileLoader::new(path, depth)?.run_to_completion(progress)
    }

    /// Reads only the version of the file at `path`.
    pub fn read_version(path: &Path) -> Result<BigFileVersion> {
        BigFileLoader::read_file_version(path)
    }

    /// Creates a BigFile without objects, as the base of a [`RewritePlan`] for a new file.
    pub fn new_empty(version: BigFileVersion) -> Self {
        Self::from_header(PathBuf::new(), BigFileHeader::new_empty(version), (SECTOR_SIZE, None))
    }

    fn from_header(path: PathBuf, header: BigFileHeader, fingerprint: FileFingerprint) -> Self {
        Self {
            path,
            header,
            pool: None,
            objects: Vec::new(),
            problems: Vec::new(),
            handles_by_name: HashMap::default(),
            fingerprint,
        }
    }

    /// Returns the format version.
    pub fn get_version(&self) -> BigFileVersion {
        self.header.version
    }

    /// Formats the version, byte order and RTC flag: `v1.381.67.09 (FUEL), little-endian`.
    pub(crate) fn describe_format(&self) -> String {
        let order = if self.get_version().byte_order == ByteOrder::Big { "big" } else { "little" };
        format!(
            "{}, {order}-endian{}",
            self.get_version().format_with_title(),
            if self.header.is_rtc { ", RTC" } else { "" }
        )
    }

    /// Returns the size and modification time that the file had when it was loaded.
    pub(crate) fn fingerprint(&self) -> FileFingerprint {
        self.fingerprint
    }

    /// Returns the file size in bytes.
    pub(crate) fn get_size(&self) -> u64 {
        self.fingerprint.0
    }

    /// Returns the handle of the first object called `name`, which is the one that the game loads.
    pub fn find_handle(&self, name: NameHash) -> Option<ObjectHandle> {
        self.handles_by_name.get(&name).copied()
    }

    /// Returns the first object called `name`.
    pub fn find_object(&self, name: NameHash) -> Option<&BigFileObject> {
        self.find_handle(name).map(|handle| &self.objects[handle])
    }

    /// Iterates over the first object of each name.
    pub fn iter_unique_objects(&self) -> impl Iterator<Item = &BigFileObject> {
        self.objects.iter().filter(|object| !object.is_duplicate)
    }

    /// Reopens the file. Fails if it has changed since it was loaded.
    pub fn open_reader(&self) -> Result<BigFileReader> {
        let reader = BigFileReader::open(&self.path)?;
        if reader.fingerprint == self.fingerprint {
            Ok(reader)
        } else {
            Err(Error::ChangedOnDisk { path: self.path.clone() })
        }
    }

    /// Reads the names that `object` references, for a file loaded with [`LoadDepth::Headers`].
    pub(crate) fn read_references(&self, object: &BigFileObject) -> Result<Vec<NameHash>> {
        let version = self.get_version();
        let class = object.get_class();
        let mut reader = self.open_reader()?;
        let mut names =
            references::parse_link_header_references(version, class, &reader.read_link_header(object)?);
        if references::has_body_references(version, class) {
            names.extend(references::parse_body_references(version, class, reader.read_body(object)?));
        }
        Ok(names)
    }

    /// Returns the objects that are absent from `stock`, or differ in class, link header or decompressed
    /// body.
    pub fn find_changed_objects(&self, stock: &Self, progress: &Progress) -> Result<Vec<&BigFileObject>> {
        let mut reader = self.open_reader()?;
        let mut stock_reader = stock.open_reader()?;
        let mut changes = Vec::new();
        progress
            .begin_stage(format!("Comparing {}", self.get_file_name()), self.handles_by_name.len() as u64);
        for object in self.iter_unique_objects() {
            progress.advance(1)?;
            match stock.find_object(object.get_name()) {
                Some(original) if reader.has_same_content(object, &mut stock_reader, original)? => {}
                _ => changes.push(object),
            }
        }
        Ok(changes)
    }

    fn get_file_name(&self) -> std::ffi::os_str::Display<'_> {
        self.path.file_name().unwrap_or_default().display()
    }
}
