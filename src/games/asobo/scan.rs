//! Scans the files of one layer into entries: one for each BigFile object, and one for each other file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{fold_case, format_object_key};
use crate::deploy::FileStamp;
use crate::formats::bigfile::{BigFile, BigFileObject, BigFileReader, ByteOrder, LoadDepth, ObjectHandle};
use crate::formats::checksum::compute_crc;
use crate::games::pak::is_non_content;
use crate::model::LayerReader;
use crate::resolver::{Entries, NewEntry, ResolutionReason};
use crate::state::Store;
use crate::{Error, IoContext, Progress, Result};

/// The suffix of a mod's BigFile that has been reduced to the objects that differ from the stock file.
pub(crate) const CHANGES_SUFFIX: &str = ".changes";

const NON_CONTENT_REASON: ResolutionReason =
    ResolutionReason::new("paperwork", "it describes the mod, so it is not copied into the game");

/// One file of a layer.
pub(crate) struct SourceFile {
    /// Its `/`-separated path in the game.
    pub(crate) relative_path: String,
    /// The path of its content, which may be in the store.
    pub(crate) path: PathBuf,
    /// Its size and modification time.
    pub(crate) stamp: FileStamp,
    /// Its object headers, if it is a valid BigFile.
    pub(crate) bigfile: Option<Arc<BigFile>>,
    /// Why a file with a BigFile's extension cannot be used as one.
    pub(crate) error: Option<String>,
    /// The objects that are entries of the layer. `None` if the whole file is one entry.
    object_handles: Option<Vec<ObjectHandle>>,
    /// The stamp of the stock file against which `object_handles` was computed.
    baseline_stamp: Option<FileStamp>,
}

/// A file that has not been opened yet.
pub(crate) struct ListedFile {
    pub(crate) relative_path: String,
    pub(crate) path: PathBuf,
    pub(crate) stamp: FileStamp,
}

/// Lists the files below `directory`, except the store and paths that are not Unicode.
pub(crate) fn list_files(directory: &Path) -> Vec<ListedFile> {
    let walk = walkdir::WalkDir::new(directory).min_depth(1).follow_links(true).into_iter();
    let entries = walk.filter_entry(|entry| {
        !entry.file_name().as_encoded_bytes().starts_with(Store::DIRECTORY_NAME.as_bytes())
    });
    let listed = entries.flatten().filter(|entry| entry.file_type().is_file()).filter_map(|entry| {
        let parts = entry.path().strip_prefix(directory).ok()?.iter().map(|part| part.to_str());
        let relative_path = parts.collect::<Option<Vec<_>>>()?.join("/");
        let stamp = FileStamp::from_walk_metadata(&entry.metadata().ok()?);
        Some(ListedFile { relative_path, path: entry.into_path(), stamp })
    });
    listed.collect()
}

pub(crate) fn is_bigfile(path: impl AsRef<Path>) -> bool {
    ByteOrder::from_extension(path.as_ref()).is_some()
}

/// Returns the message of `error` without its path. A cancellation stays an error.
pub(crate) fn extract_error_cause(error: Error) -> Result<String> {
    match error {
        Error::Cancelled => Err(error),
        Error::Invalid { cause, .. } => Ok(cause),
        other => Ok(other.to_string()),
    }
}

impl SourceFile {
    /// Reads a listed file. `stock` is `Some` for a file of a mod.
    fn read(
        ListedFile { relative_path, path, stamp }: ListedFile,
        stock: Option<&FileTree>,
        progress: &Progress,
    ) -> Result<Self> {
        let baseline_stamp =
            stock.and_then(|stock| stock.find_source(&relative_path)).map(|original| original.stamp);
        let mut source = Self {
            relative_path,
            path,
            stamp,
            bigfile: None,
            error: None,
            object_handles: None,
            baseline_stamp,
        };
        if is_bigfile(&source.relative_path) {
            progress.advance(1)?;
            source.error = source.read_objects(stock).err().map(extract_error_cause).transpose()?;
        }
        Ok(source)
    }

    fn read_objects(&mut self, stock: Option<&FileTree>) -> Result<()> {
        let file = BigFile::load(&self.path, LoadDepth::Headers, &Progress::default())?;
        let is_delta = !is_bigfile(&self.path);
        let objects =
            match stock.map(|stock| stock.find_stock_bigfile(&self.relative_path, &file)).transpose()? {
                Some(None) if is_delta => {
                    return Err(Error::new_invalid(&self.path, "the game no longer has this BigFile."));
                }
                // A BigFile that the mod adds to the game is a single entry.
                Some(None) => None,
                Some(Some(original)) if !is_delta => {
                    Some(file.find_changed_objects(original, &Progress::default())?)
                }
                _ => Some(file.iter_unique_objects().collect()),
            };
        self.object_handles = objects
            .map(|objects| objects.iter().filter_map(|object| file.find_handle(object.get_name())).collect());
        self.bigfile = Some(Arc::new(file));
        Ok(())
    }

    fn count_entries(&self) -> usize {
        self.object_handles.as_ref().map_or(1, Vec::len)
    }

    pub(crate) fn is_whole_file_entry(&self) -> bool {
        self.object_handles.is_none()
    }
}

/// The files of one layer, with the entries that they provide.
pub(crate) struct FileTree {
    /// Sorted by lower-case path.
    pub(crate) sources: Vec<Arc<SourceFile>>,
    pub(crate) entries: Arc<Entries>,
    /// The index of each source's first entry.
    first_entry_indices: Vec<usize>,
}

impl FileTree {
    /// Reads `files`, and opens only those that have changed since `previous`. `stock` is `Some` for a mod.
    pub(crate) fn read(
        mut files: Vec<ListedFile>,
        previous: Option<&Self>,
        stock: Option<&Self>,
        progress: &Progress,
    ) -> Result<Self> {
        for file in &mut files {
            if stock.is_some()
                && let Some(bigfile) =
                    file.relative_path.strip_suffix(CHANGES_SUFFIX).filter(|path| is_bigfile(path))
            {
                file.relative_path.truncate(bigfile.len());
            }
        }
        files.sort_by_cached_key(|file| (fold_case(&file.relative_path), file.relative_path.clone()));
        files.dedup_by(|a, b| a.relative_path.eq_ignore_ascii_case(&b.relative_path));
        progress.begin_stage(
            "Reading BigFiles",
            files.iter().filter(|file| is_bigfile(&file.relative_path)).count() as u64,
        );
        let read_source = |file: ListedFile| {
            let baseline_stamp =
                stock.and_then(|stock| stock.find_source(&file.relative_path)).map(|original| original.stamp);
            let cached = previous.and_then(|previous| {
                previous
                    .find_source_index(&file.relative_path)
                    .map(|source_index| &previous.sources[source_index])
            });
            let is_current = |cached: &&Arc<SourceFile>| {
                (&cached.path, cached.stamp, cached.baseline_stamp)
                    == (&file.path, file.stamp, baseline_stamp)
                    && cached.error.is_none()
            };
            cached
                .filter(is_current)
                .cloned()
                .map_or_else(|| SourceFile::read(file, stock, progress).map(Arc::new), Ok)
        };
        let sources: Vec<_> = files.into_par_iter().map(read_source).collect::<Result<_>>()?;
        let first_entry_indices = sources
            .iter()
            .scan(0, |next, source| Some(std::mem::replace(next, *next + source.count_entries())));
        let first_entry_indices = first_entry_indices.collect();
        // Moving an original to the store changes its path, but not its entries.
        let has_same_entries = |(a, b): (&Arc<SourceFile>, &Arc<SourceFile>)| {
            Arc::ptr_eq(a, b)
                || (&a.relative_path, a.stamp, &a.object_handles)
                    == (&b.relative_path, b.stamp, &b.object_handles)
        };
        let entries = match previous {
            Some(previous)
                if previous.sources.len() == sources.len()
                    && previous.sources.iter().zip(&sources).all(has_same_entries) =>
            {
                previous.entries.clone()
            }
            _ => Arc::new(build_entries(&sources, stock.is_some())),
        };
        Ok(Self { sources, entries, first_entry_indices })
    }

    fn find_source_index(&self, relative_path: &str) -> Option<usize> {
        fn iter_lowercase_bytes(text: &str) -> impl Iterator<Item = u8> {
            text.bytes().map(|byte| byte.to_ascii_lowercase())
        }
        self.sources
            .binary_search_by(|source| {
                iter_lowercase_bytes(&source.relative_path).cmp(iter_lowercase_bytes(relative_path))
            })
            .ok()
    }

    pub(crate) fn find_source(&self, relative_path: &str) -> Option<&SourceFile> {
        self.find_source_index(relative_path).map(|source_index| &*self.sources[source_index])
    }

    pub(crate) fn iter_bigfiles(&self) -> impl Iterator<Item = (&SourceFile, &BigFile)> {
        self.sources.iter().filter_map(|source| Some((&**source, source.bigfile.as_deref()?)))
    }

    pub(crate) fn compute_total_size(&self) -> u64 {
        self.sources.iter().map(|source| source.stamp.size).sum()
    }

    /// Returns the file of the entry at `index`, and its object unless the entry is the whole file.
    pub(crate) fn locate_entry(&self, index: usize) -> (&SourceFile, Option<(&BigFile, &BigFileObject)>) {
        let position = self.first_entry_indices.partition_point(|&start| start <= index) - 1;
        let source = &self.sources[position];
        let object = source.bigfile.as_deref().zip(source.object_handles.as_ref());
        (
            source,
            object.map(|(file, object_handles)| {
                (file, &file.objects[object_handles[index - self.first_entry_indices[position]]])
            }),
        )
    }

    /// Finds the stock BigFile that a mod's `file` changes. Fails if the version of `file` is not the game's,
    /// because the game loads only its exact version.
    pub(crate) fn find_stock_bigfile(&self, relative_path: &str, file: &BigFile) -> Result<Option<&BigFile>> {
        let source = self.find_source(relative_path);
        if let Some(load_error) = source.and_then(|source| source.error.as_ref()) {
            return Err(Error::new_invalid(
                &file.path,
                format!("the game's own copy cannot be read: {load_error}"),
            ));
        }
        let original = source.and_then(|source| source.bigfile.as_deref());
        let versions = || self.iter_bigfiles().map(|(_, stock)| stock.get_version());
        let game_version = match original {
            Some(original) => Some(original.get_version()),
            None if versions().any(|version| version == file.get_version()) => None,
            None => versions().next(),
        };
        match game_version.filter(|&game_version| game_version != file.get_version()) {
            None => Ok(original),
            Some(game_version) => {
                let mod_version = file.get_version().format_with_title();
                let game_version = game_version.format_with_title();
                let cause = format!(
                    "it was made for version {mod_version}, but this game is {game_version}. Look for a release for your version."
                );
                Err(Error::new_invalid(&file.path, cause))
            }
        }
    }
}

fn build_entries(sources: &[Arc<SourceFile>], is_mod: bool) -> Entries {
    let mut layer_entries = Entries::default();
    for source in sources {
        let Some((file, object_handles)) = source.bigfile.as_deref().zip(source.object_handles.as_ref())
        else {
            let key = &source.relative_path;
            let exclusion_reason = (is_mod && !key.contains('/') && is_non_content(key.as_bytes()))
                .then_some(NON_CONTENT_REASON);
            layer_entries.push(NewEntry { exclusion_reason, ..NewEntry::new(key, source.stamp.size, None) });
            continue;
        };
        for object in object_handles.iter().map(|&handle| &file.objects[handle]) {
            layer_entries.push(NewEntry::new(
                &format_object_key(&source.relative_path, object.get_name()),
                object.header.size.into(),
                None,
            ));
        }
    }
    layer_entries
}

/// Reads the entries of a [`FileTree`].
pub(crate) struct FileTreeReader<'a> {
    tree: &'a FileTree,
    /// The most recently read BigFile.
    open_bigfile: Option<(&'a BigFile, BigFileReader)>,
}

impl<'a> FileTreeReader<'a> {
    pub(crate) fn new(tree: &'a FileTree) -> Self {
        Self { tree, open_bigfile: None }
    }

    fn get_or_open_reader(&mut self, file: &'a BigFile) -> Result<&mut BigFileReader> {
        let open = self.open_bigfile.take().filter(|(open, _)| std::ptr::eq(*open, file));
        let reader = open.map_or_else(|| file.open_reader(), |(_, reader)| Ok(reader))?;
        Ok(&mut self.open_bigfile.insert((file, reader)).1)
    }
}

impl LayerReader for FileTreeReader<'_> {
    fn open_entry(&mut self, index: usize) -> Result<Box<dyn Read + '_>> {
        Ok(match self.tree.locate_entry(index) {
            (_, Some((file, object))) => Box::new(self.get_or_open_reader(file)?.read_body(object)?),
            (source, None) => Box::new(File::open(&source.path).with_path_context("read", &source.path)?),
        })
    }

    /// Includes an object's class and link header, which can differ between objects with equal bodies.
    fn compute_entry_crc(&mut self, index: usize) -> Option<u32> {
        let Some((file, object)) = self.tree.locate_entry(index).1 else {
            return compute_crc(self.open_entry(index).ok()?).ok();
        };
        let reader = self.get_or_open_reader(file).ok()?;
        let class = object.get_class().0.to_le_bytes();
        let link = reader.read_link_header(object).ok()?;
        compute_crc(class.chain(&link[..]).chain(reader.read_body(object).ok()?)).ok()
    }
}
