//! Reads the entries of one archive, pk3dir or directory of loose files.

use std::fmt;
use std::fs;
use std::hash::{BuildHasher, Hash};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use walkdir::WalkDir;

use super::{Pak, PakType};
use crate::deploy::FileStamp;
use crate::formats::download::DownloadFormat;
use crate::formats::pak;
use crate::resolver::{Entries, NewEntry};
use crate::state::Store;
use crate::state::disabled_name::split_disabled_suffix;

/// The maximum number of entries in one layer. A zip without Zip64 holds at most 65,535.
const MAX_ENTRIES: usize = 1_000_000;

/// How one engine lists the paks that it mounts.
pub(crate) struct ListingRules {
    /// Identifies these rules, so that a listing is reused only under the rules that produced it.
    pub(crate) name: &'static str,
    /// Whether files outside archives match only their exact letter case.
    pub(crate) case_sensitive_disk: bool,
    /// Whether the engine opens Zip64 archives.
    pub(crate) reads_zip64: bool,
    /// Whether the engine follows symbolic links to directories outside archives.
    pub(crate) follows_directory_links: bool,
    /// Whether a zip without entries is a fault.
    pub(crate) rejects_empty: bool,
    /// Marks a new entry as a fallback, or as one that the engine never loads.
    pub(crate) classify_entry: fn(&mut NewEntry<'_>, PakType),
}

/// The entries of one pak as the engine sees them.
#[derive(Default)]
pub(crate) struct PakListing {
    /// The entries, in the archive's order or else sorted by path.
    pub(crate) entries: Arc<Entries>,
    /// The size on disk.
    pub(crate) byte_count: u64,
    /// What is wrong with the pak, if anything.
    pub(crate) fault: Option<PakFault>,
    /// Whether the engine cannot open the pak at all, as opposed to reading only part of it.
    pub(crate) unmountable: bool,
    /// The index and cause of each entry that the engine lists but cannot read, in ascending order.
    pub(crate) unreadable_entries: Vec<(usize, &'static str)>,
    /// The file of each entry. Empty for an archive.
    pub(crate) files: Vec<PathBuf>,
    /// A hash of the rules and file stamps. `None` if the fault may be transient, which prevents reuse.
    version: Option<u64>,
}

/// Why an engine cannot load all of a pak. Its `Display` text becomes the layer's fault.
pub(crate) enum PakFault {
    /// Opening the file failed with this I/O error message.
    Io(String),
    /// The file is not a zip that the engine accepts. The text says what it is.
    InvalidArchive(&'static str),
    /// The central directory is corrupt after `entry_count` entries.
    CorruptDirectory { entry_count: usize },
    /// The engine lists `entry_count` entries that it cannot read, the first because of `cause`.
    UnreadableEntries { entry_count: usize, cause: &'static str },
    /// The listing was truncated at the entry limit.
    TooManyEntries,
}

impl fmt::Display for PakFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(message) => write!(formatter, "cannot be read: {message}"),
            Self::InvalidArchive(description) => formatter.write_str(description),
            Self::CorruptDirectory { entry_count } => {
                write!(formatter, "damaged; the game sees only its first {entry_count} files")
            }
            Self::UnreadableEntries { entry_count, cause } => {
                write!(formatter, "the game cannot read {entry_count} of its files: {cause}")
            }
            Self::TooManyEntries => {
                write!(formatter, "too large; only its first {MAX_ENTRIES} files are shown")
            }
        }
    }
}

/// Reads the listing of `pak`, or returns `previous` if the files and `listing_rules` are unchanged.
pub(super) fn read_listing(
    pak: &Pak,
    listing_rules: &ListingRules,
    previous: Option<&Arc<PakListing>>,
    buffer: &mut [u8],
) -> Arc<PakListing> {
    let find_cached = |version| previous.filter(|old| old.version == Some(version)).cloned();
    if pak.pak_type == PakType::Archive {
        let stamp = fs::metadata(&pak.path).map(|file| FileStamp::from_metadata(&file)).unwrap_or_default();
        let version = compute_version_hash(listing_rules, stamp);
        find_cached(version)
            .unwrap_or_else(|| Arc::new(list_archive(&pak.path, listing_rules, stamp.size, version, buffer)))
    } else {
        let files = walk_files(pak, listing_rules);
        let version = compute_version_hash(listing_rules, &files);
        find_cached(version)
            .unwrap_or_else(|| Arc::new(build_file_listing(pak, listing_rules, files, version)))
    }
}

fn compute_version_hash(listing_rules: &ListingRules, stamps: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one((
        listing_rules.name,
        listing_rules.case_sensitive_disk,
        stamps,
    ))
}

fn list_archive(
    path: &Path,
    listing_rules: &ListingRules,
    byte_count: u64,
    version: u64,
    buffer: &mut [u8],
) -> PakListing {
    let empty_listing = || PakListing { byte_count, version: Some(version), ..PakListing::default() };
    let create_unmountable = |fault| PakListing { fault: Some(fault), unmountable: true, ..empty_listing() };
    let archive = match pak::Pak::open(path) {
        Ok(archive) => archive,
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            return create_unmountable(PakFault::InvalidArchive(describe_invalid_archive(path, byte_count)));
        }
        Err(error) => {
            return PakListing { version: None, ..create_unmountable(PakFault::Io(error.to_string())) };
        }
    };
    let (entry_count, name_bytes) = archive.estimate_capacity();
    if !listing_rules.reads_zip64 && archive.is_zip64() {
        return create_unmountable(PakFault::InvalidArchive("a Zip64 file, which the game cannot open"));
    }
    if entry_count == 0 && listing_rules.rejects_empty {
        return create_unmountable(PakFault::InvalidArchive("a zip with nothing in it"));
    }

    let mut entries = Entries::with_capacity(entry_count.min(MAX_ENTRIES), name_bytes.min(64 * MAX_ENTRIES));
    let mut unreadable_entries = Vec::new();
    let visit_result = archive.visit_entries(buffer, |entry| {
        if entries.len() < MAX_ENTRIES {
            unreadable_entries.extend(entry.unreadable_reason.map(|cause| (entries.len(), cause)));
            let mut new_entry = NewEntry::new(entry.name, entry.size, Some(entry.crc));
            (listing_rules.classify_entry)(&mut new_entry, PakType::Archive);
            entries.push(new_entry);
        }
    });
    let fault = if visit_result.is_err() {
        Some(PakFault::CorruptDirectory { entry_count: entries.len() })
    } else if let Some(&(_, cause)) = unreadable_entries.first() {
        Some(PakFault::UnreadableEntries { entry_count: unreadable_entries.len(), cause })
    } else {
        check_entry_limit(entries.len())
    };
    PakListing { entries: Arc::new(entries), fault, unreadable_entries, ..empty_listing() }
}

fn check_entry_limit(entry_count: usize) -> Option<PakFault> {
    (entry_count >= MAX_ENTRIES).then_some(PakFault::TooManyEntries)
}

fn describe_invalid_archive(path: &Path, byte_count: u64) -> &'static str {
    match DownloadFormat::detect_format(path) {
        Ok(Some(DownloadFormat::Directory)) => "a folder, not a pak",
        _ if byte_count == 0 => "an empty file",
        Ok(Some(DownloadFormat::SevenZ)) => "a 7z file, not a pak",
        Ok(Some(DownloadFormat::Rar)) => "a rar file, not a pak",
        Ok(Some(DownloadFormat::Zip)) => "cut short, or still being copied",
        _ => "not a zip file",
    }
}

/// Lists the files below `pak.path`, except the store and paks that are separate layers. Skips link cycles.
fn walk_files(pak: &Pak, listing_rules: &ListingRules) -> Vec<(PathBuf, FileStamp)> {
    let is_content = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        let is_layer = || {
            (pak.directory.detect_pak_type)(split_disabled_suffix(name).0, entry.file_type().is_dir())
                .is_some()
        };
        entry.depth() != 1
            || pak.pak_type != PakType::Loose
            || !(name.starts_with(Store::DIRECTORY_NAME.as_bytes()) || is_layer())
    };
    let is_reachable = |entry: &walkdir::DirEntry| {
        listing_rules.follows_directory_links
            || entry.depth() == 0
            || !(entry.path_is_symlink() && entry.file_type().is_dir())
    };
    let entries = WalkDir::new(&pak.path).follow_links(true).into_iter();
    let entries = entries.filter_entry(|entry| is_content(entry) && is_reachable(entry));
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    let stamped = files.filter_map(|entry| {
        Some((FileStamp::from_walk_metadata(&entry.metadata().ok()?), entry.into_path()))
    });
    let mut files: Vec<_> = stamped.map(|(stamp, path)| (path, stamp)).take(MAX_ENTRIES).collect();
    files.sort_unstable_by(|(a, _), (b, _)| a.as_os_str().cmp(b.as_os_str()));
    files
}

fn build_file_listing(
    pak: &Pak,
    listing_rules: &ListingRules,
    files: Vec<(PathBuf, FileStamp)>,
    version: u64,
) -> PakListing {
    let mut listed_entries = Entries::default();
    for (path, stamp) in &files {
        let parts = path.strip_prefix(&pak.path).into_iter().flatten().map(|part| part.as_encoded_bytes());
        let key = bstr::join("/", parts);
        let mut new_entry = NewEntry {
            is_exact: listing_rules.case_sensitive_disk,
            ..NewEntry::new(key.as_bytes(), stamp.size, None)
        };
        (listing_rules.classify_entry)(&mut new_entry, pak.pak_type);
        listed_entries.push(new_entry);
    }
    PakListing {
        entries: Arc::new(listed_entries),
        byte_count: files.iter().map(|(_, stamp)| stamp.size).sum(),
        fault: check_entry_limit(files.len()),
        files: files.into_iter().map(|(path, _)| path).collect(),
        version: Some(version),
        ..PakListing::default()
    }
}
