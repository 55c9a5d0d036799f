//! The object headers of the listed BigFiles, and the search over them.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::outline::OutlineRow;
use crate::Progress;
use crate::deploy::FileStamp;
use crate::formats::bigfile::{BigFile, BigFileObject, LoadDepth, NameHash, NameList};
use crate::games::asobo::InstalledBigFile;

/// The listed BigFiles, with the merged name lists of their sidecar files.
pub(crate) struct BigFileCatalogue {
    pub(crate) files: Vec<CatalogueEntry>,
    pub(crate) names: NameList,
}

/// One BigFile, with its object headers or the error from reading them.
pub(crate) struct CatalogueEntry {
    /// The path relative to the game's directory.
    pub(crate) label: String,
    pub(crate) path: PathBuf,
    pub(crate) stamp: FileStamp,
    pub(crate) headers: Result<Arc<BigFile>, String>,
}

impl BigFileCatalogue {
    /// Reads, in parallel, the headers of each of `files` that has none yet.
    pub(crate) fn read_headers(files: Vec<InstalledBigFile>, progress: &Progress) -> Self {
        let mut names = NameList::default();
        for list in files.iter().flat_map(|file| NameList::load_sidecar_file(&file.path)) {
            names.merge(list);
        }
        let read_entry = |InstalledBigFile { relative_path, path, stamp, headers }| {
            let load_headers = || {
                BigFile::load(&path, LoadDepth::Headers, progress)
                    .map(Arc::new)
                    .map_err(|error| error.to_string())
            };
            CatalogueEntry {
                headers: headers.map_or_else(load_headers, Ok),
                label: relative_path,
                stamp,
                path,
            }
        };
        Self { files: files.into_par_iter().map(read_entry).collect(), names }
    }

    /// Returns the last component of the text of `name`, or its hash if the text is unknown.
    pub(crate) fn format_short_name(&self, name: NameHash) -> String {
        self.names
            .get_text(name)
            .and_then(|text| text.rsplit('>').next())
            .map_or_else(|| name.to_string(), str::to_owned)
    }

    /// Iterates over the files that contain an object called `name`, each with its index.
    pub(crate) fn find_files_containing(
        &self,
        name: NameHash,
    ) -> impl Iterator<Item = (usize, &CatalogueEntry)> {
        self.files
            .iter()
            .enumerate()
            .filter(move |(_, file)| file.headers.as_ref().is_ok_and(|file| file.find_handle(name).is_some()))
    }

    /// Returns the rows of the objects whose name, hash, class or file contains every word of `query`, each
    /// file's below a row for that file. An object also matches if its name is the hash of `query`.
    pub(crate) fn search_objects(&self, query: &str) -> Vec<OutlineRow> {
        let exact_name = NameHash::from_text(query.trim().as_bytes());
        let query = query.to_uppercase();
        let search_file = |(index, entry): (usize, &CatalogueEntry)| {
            let label = entry.label.to_uppercase();
            let words: Vec<_> = query.split_whitespace().filter(|word| !label.contains(word)).collect();
            let mut text = String::new();
            let is_match = |object: &&BigFileObject| {
                use std::fmt::Write;
                let name = object.get_name();
                let class = object.get_class().find_class_name().unwrap_or_default();
                text.clear();
                write!(text, "{name} {class} {}", self.names.get_text(name).unwrap_or_default()).ok();
                text.make_ascii_uppercase();
                name == exact_name || words.iter().all(|word| text.contains(word))
            };
            let objects = entry.headers.iter().flat_map(|file| file.iter_unique_objects()).filter(is_match);
            let mut rows: Vec<_> = objects.map(|object| OutlineRow::from_object(index, object, 1)).collect();
            if !rows.is_empty() {
                rows.insert(0, OutlineRow::from_file(index, true));
            }
            rows
        };
        self.files.par_iter().enumerate().flat_map_iter(search_file).collect()
    }
}
