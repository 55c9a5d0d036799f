//! Reads a zip, 7z, rar or tar archive, or a directory, through one validated list of entries.
//!
//! [`Download::open`] rejects unsafe content before anything is written. The download is never modified.

mod directory;
mod error;
mod format;
mod names;
mod output;
mod pack;
mod rar;
mod seven_z;
mod tar;
mod zip;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use error::ArchiveError;
pub use format::DownloadFormat;
use format::describe_unsupported_file;
pub(crate) use names::find_portability_error;
use output::{EntryWriter, copy_entry};
pub use pack::pack_directory;
pub(crate) use pack::{MAX_BYTES, MAX_FILES, into_io_error};

use crate::{Error, IoContext, Progress, Result};

/// The maximum number of files and directories in one download.
pub(crate) const MAX_ENTRIES: usize = 200_000;
/// The maximum unpacked size of one download.
pub(crate) const MAX_UNPACKED_BYTES: u64 = 32 << 30;
/// The maximum ratio of unpacked size to archive size. Known mods are below 30.
const MAX_COMPRESSION_RATIO: u64 = 200;
/// The unpacked size up to which any compression ratio is accepted.
const RATIO_CHECK_THRESHOLD: u64 = 128 << 20;
/// The maximum memory that a 7z or rar decoder may allocate.
const MAX_DECODER_MEMORY: u64 = 1 << 30;

/// One file in a download.
#[derive(Clone, Debug)]
pub struct DownloadEntry {
    /// The relative path, separated by `/`. No component is empty, `.` or `..`.
    pub path: String,
    /// The path in the archive's own encoding, which is what engines compare.
    pub raw_path: Vec<u8>,
    /// The unpacked size in bytes.
    pub size: u64,
    /// The index among the source's raw entries.
    index: usize,
}

impl DownloadEntry {
    /// Returns the last component of `path`.
    pub(crate) fn get_file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// The normalizations that were applied to the paths of a download.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PathNormalizations {
    /// Whether AppleDouble files (`__MACOSX`, `._name`) were omitted. Unlike other ignored files, they have
    /// the extensions of game content.
    pub(crate) removed_apple_double_files: bool,
    /// Whether `./` or `//`, which no engine matches, was removed from a path.
    pub(crate) removed_redundant_separators: bool,
}

/// An archive or directory whose entries have been listed and validated.
///
/// Installers inspect [`Self::entries`] to classify a mod, and then unpack or repack the entries that they
/// need. No entry is a link or escapes the output directory, and extraction fails if one exceeds its declared
/// size.
pub struct Download {
    path: PathBuf,
    /// The path in messages. For a nested archive, it includes the path of the outer archive.
    display_path: PathBuf,
    source: DownloadSource,
    entries: Vec<DownloadEntry>,
    normalizations: PathNormalizations,
}

enum DownloadSource {
    Zip(zip::ZipSource),
    SevenZ(seven_z::SevenZSource),
    Rar(rar::RarSource),
    Tar,
    Directory(directory::DirectorySource),
}

/// One entry of a source, before validation.
struct RawEntry {
    name: String,
    raw_name: Vec<u8>,
    size: u64,
    kind: RawEntryKind,
}

#[derive(PartialEq)]
enum RawEntryKind {
    File,
    Directory,
    Link,
}

/// The entries to extract and their output paths, by raw entry index. An entry without a path is only
/// verified.
type ExtractionTargets<'a> = BTreeMap<usize, (&'a DownloadEntry, Option<PathBuf>)>;

impl Download {
    /// Lists the files of the download at `path`, except for metadata such as `__MACOSX` and `Thumbs.db`.
    /// Fails on path traversal, links, encryption and decompression bombs.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_with_display_path(path, path)
    }

    /// Like [`Self::open`], for a temporary file that messages call `display_path`.
    pub(crate) fn open_with_display_path(path: &Path, display_path: &Path) -> Result<Self> {
        let Some(format) = DownloadFormat::detect_format(path)? else {
            return Err(Error::new_invalid(display_path, describe_unsupported_file(path)?));
        };
        let (source, raw_entries) = match format {
            DownloadFormat::Zip => zip::ZipSource::list_entries(path),
            DownloadFormat::SevenZ => seven_z::SevenZSource::list_entries(path),
            DownloadFormat::Rar => rar::RarSource::list_entries(path),
            DownloadFormat::Tar => tar::list_entries(path),
            DownloadFormat::Directory => directory::DirectorySource::list_entries(path),
        }
        // 7-Zip splits an archive into numbered volumes, and the first parses as a truncated archive.
        .map_err(|archive_error| {
            if display_path.extension().is_some_and(|extension| extension == "001") {
                ArchiveError::MultiVolume
            } else {
                archive_error
            }
        })
        .map_err(|archive_error| archive_error.into_error(display_path))?;
        let (entries, normalizations) =
            names::validate_entries(raw_entries).map_err(|cause| Error::new_invalid(display_path, cause))?;
        let download =
            Self { path: path.into(), display_path: display_path.into(), source, entries, normalizations };
        if format != DownloadFormat::Directory {
            download.check_unpacked_size()?;
        }
        Ok(download)
    }

    /// Lists `files` by their names, as if they were the whole content of a directory at `path`.
    pub fn from_files(path: &Path, files: Vec<PathBuf>) -> Result<Self> {
        let (source, raw_entries) = directory::DirectorySource::list_files(files)?;
        let (entries, normalizations) =
            names::validate_entries(raw_entries).map_err(|cause| Error::new_invalid(path, cause))?;
        Ok(Self { path: path.into(), display_path: path.into(), source, entries, normalizations })
    }

    /// Returns the path of the archive or directory.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the path to use in messages.
    pub(crate) fn display_path(&self) -> &Path {
        &self.display_path
    }

    /// Returns the container format.
    pub(crate) fn get_format(&self) -> DownloadFormat {
        match self.source {
            DownloadSource::Zip(_) => DownloadFormat::Zip,
            DownloadSource::SevenZ(_) => DownloadFormat::SevenZ,
            DownloadSource::Rar(_) => DownloadFormat::Rar,
            DownloadSource::Tar => DownloadFormat::Tar,
            DownloadSource::Directory(_) => DownloadFormat::Directory,
        }
    }

    /// Returns the files in archive order. A zip may contain duplicate paths.
    pub fn entries(&self) -> &[DownloadEntry] {
        &self.entries
    }

    /// Returns the normalizations that were applied to the paths.
    pub(crate) fn normalizations(&self) -> PathNormalizations {
        self.normalizations
    }

    /// Returns the total size of the entries in bytes.
    pub(crate) fn compute_unpacked_size(&self) -> u64 {
        sum_entry_sizes(&self.entries)
    }

    /// Writes every entry below `directory`, which must be absent or empty. A failure removes the output.
    pub fn unpack_all(&self, directory: &Path, progress: &Progress) -> Result<()> {
        self.unpack_with_paths(directory, |entry| Some(&entry.path), progress)
    }

    /// Like [`Self::unpack_all`], but `map_path` returns each entry's path relative to `directory`, or `None`
    /// to omit it. If several entries map to one path, the last is written.
    pub fn unpack_with_paths<'a, P: AsRef<str>>(
        &'a self,
        directory: &Path,
        map_path: impl Fn(&'a DownloadEntry) -> Option<P>,
        progress: &Progress,
    ) -> Result<()> {
        let mut destinations = BTreeMap::new();
        for entry in &self.entries {
            let Some(path) = map_path(entry) else { continue };
            if let Some(reason) = path.as_ref().split('/').find_map(find_portability_error) {
                let cause = format!("{:?} {reason}. Rename it, then try again.", entry.path);
                return Err(Error::new_invalid(&self.display_path, cause));
            }
            // Outside Linux, paths that differ only in case are one file, which two threads must not both
            // write.
            let file_system_path =
                if cfg!(target_os = "linux") { path.as_ref().into() } else { path.as_ref().to_lowercase() };
            destinations
                .insert(PathBuf::from(file_system_path), (entry, Some(directory.join(path.as_ref()))));
        }
        let mut adjacent_pairs = destinations.iter().zip(destinations.keys().skip(1));
        if let Some(((_, (entry, _)), _)) = adjacent_pairs.find(|((path, _), next)| next.starts_with(path)) {
            let archive_error =
                ArchiveError::Corrupt(format!("{:?} is both a file and a folder", entry.path));
            return Err(archive_error.into_error(&self.display_path));
        }
        let directory_existed = directory.exists();
        if directory_existed && fs::read_dir(directory).with_path_context("open", directory)?.next().is_some()
        {
            return Err(Error::AlreadyExists { path: directory.into() });
        }
        fs::create_dir_all(directory).with_path_context("create", directory)?;
        let result = self.extract_entries("Unpacking", destinations.into_values(), progress);
        if result.is_err() {
            // Cleanup errors are ignored, so that the extraction error is reported.
            fs::remove_dir_all(directory).ok();
            if directory_existed {
                fs::create_dir(directory).ok();
            }
        }
        result
    }

    /// Writes `entry` to the file `destination`.
    pub fn unpack_entry(&self, entry: &DownloadEntry, destination: &Path, progress: &Progress) -> Result<()> {
        self.extract_entries("Unpacking", [(entry, Some(destination.into()))].into_iter(), progress)
    }

    /// Writes each of `files`, an entry and its destination, in one pass over the archive.
    pub fn unpack_entries(&self, files: Vec<(&DownloadEntry, PathBuf)>, progress: &Progress) -> Result<()> {
        self.extract_entries(
            "Unpacking",
            files.into_iter().map(|(entry, path)| (entry, Some(path))),
            progress,
        )
    }

    /// Returns a readable file for each of `entries`. Archive entries are extracted to `directory` and named
    /// by index. Entries of a directory are not copied.
    pub(crate) fn materialize_entries(
        &self,
        entries: &[&DownloadEntry],
        directory: &Path,
        progress: &Progress,
    ) -> Result<Vec<PathBuf>> {
        if let DownloadSource::Directory(source) = &self.source {
            return Ok(entries.iter().map(|entry| source.get_entry_path(entry).into()).collect());
        }
        let files: Vec<_> = entries.iter().map(|entry| directory.join(entry.index.to_string())).collect();
        self.extract_entries(
            "Unpacking",
            entries.iter().copied().zip(files.iter().cloned().map(Some)),
            progress,
        )?;
        Ok(files)
    }

    /// Copies the archive file to `destination`.
    pub(crate) fn copy_archive(&self, destination: &Path) -> Result<()> {
        super::copy_file_contents(&self.path, destination)
    }

    /// Decodes every entry and verifies its checksum, without writing.
    pub(crate) fn verify_checksums(&self, progress: &Progress) -> Result<()> {
        self.extract_entries("Checking", self.entries.iter().map(|entry| (entry, None)), progress)
    }

    /// Returns the name of a zip compression method that old engines cannot read, such as `Deflate64`. See
    /// also [`Self::is_zip64`].
    pub(crate) fn find_unsupported_compression(&self) -> Option<String> {
        match &self.source {
            DownloadSource::Zip(zip) => zip.find_unsupported_compression(),
            _ => None,
        }
    }

    /// Returns whether the download is a zip with Zip64 fields.
    pub fn is_zip64(&self) -> bool {
        matches!(&self.source, DownloadSource::Zip(zip) if zip.is_zip64(&self.path))
    }

    fn extract_entries<'a>(
        &self,
        verb: &str,
        files: impl Iterator<Item = (&'a DownloadEntry, Option<PathBuf>)>,
        progress: &Progress,
    ) -> Result<()> {
        let targets: ExtractionTargets = files.map(|file| (file.0.index, file)).collect();
        let name = self.display_path.file_name().unwrap_or_default().display();
        progress.begin_stage(format!("{verb} {name}"), sum_entry_sizes(targets.values().map(|file| file.0)));
        let result = match &self.source {
            DownloadSource::Zip(zip) => zip.extract_entries(&self.path, &targets, progress),
            DownloadSource::SevenZ(archive) => archive.extract_entries(&self.path, &targets, progress),
            DownloadSource::Rar(archive) => archive.extract_entries(&targets, progress),
            DownloadSource::Tar => tar::extract_entries(&self.path, &targets, progress),
            DownloadSource::Directory(directory) => directory.extract_entries(&targets, progress),
        };
        // Decoders report a cancelled write as their own error, so cancellation is checked first.
        progress.advance(0)?;
        result.map_err(|archive_error| archive_error.into_error(&self.display_path))
    }

    fn check_unpacked_size(&self) -> Result<()> {
        let packed_size = fs::metadata(&self.path).with_path_context("read", &self.path)?.len();
        check_compression_ratio(&self.display_path, packed_size, self.compute_unpacked_size())
    }
}

/// Fails if `unpacked_size` exceeds the limit for an archive of `packed_size` bytes. `download` is used in
/// the error message.
pub(crate) fn check_compression_ratio(download: &Path, packed_size: u64, unpacked_size: u64) -> Result<()> {
    if unpacked_size <= compute_unpacked_size_limit(packed_size) {
        return Ok(());
    }
    let cause = format!(
        "its {} kB would unpack to {} MB, like a zip bomb. If you trust it, unpack it yourself and install \
         the folder.",
        packed_size.div_ceil(1000),
        unpacked_size / 1_000_000
    );
    Err(Error::new_invalid(download, cause))
}

fn compute_unpacked_size_limit(packed_size: u64) -> u64 {
    packed_size.saturating_mul(MAX_COMPRESSION_RATIO).clamp(RATIO_CHECK_THRESHOLD, MAX_UNPACKED_BYTES)
}

fn sum_entry_sizes<'a>(entries: impl IntoIterator<Item = &'a DownloadEntry>) -> u64 {
    entries.into_iter().fold(0, |sum, entry| sum.saturating_add(entry.size))
}
