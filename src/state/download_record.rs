//! What is kept of each download besides its mods: its readme, its pictures and the versions it replaced.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Store;
use super::versioned::{VersionedFile, load_file};
use crate::get_file_name;
use crate::resolver::ModId;

/// The content of one download's `record.ron`. The files that it names are in the same directory.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredDownload {
    /// The file name of the download.
    pub(crate) name: String,
    /// The mods that it installed.
    pub(crate) mods: BTreeMap<ModId, StoredAttachments>,
    /// The id of each removed version, with the id of the mod that replaced it.
    pub(crate) replaced: BTreeMap<ModId, ModId>,
}

/// The file names of one mod's readme and pictures.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredAttachments {
    pub(crate) readme: Option<String>,
    pub(crate) pictures: Vec<String>,
}

impl StoredDownload {
    /// The store's subdirectory, which has one directory for each download. Their names sort by age.
    pub(crate) const PARENT_DIRECTORY: &str = "downloads";
    /// The name of the record's file in a download's directory.
    pub(crate) const FILE_NAME: &str = "record.ron";
}

impl VersionedFile for StoredDownload {
    const VERSION: u32 = 1;
}

/// What is known about the download that installed one mod.
#[derive(Clone, Debug, PartialEq)]
pub struct ModRecord {
    /// Equal for all mods of one download.
    pub download_id: String,
    /// The file name of the download.
    pub download_name: String,
    /// The number of mods that the download installed.
    pub mod_count: usize,
    /// The absolute path of the readme.
    pub readme: Option<PathBuf>,
    /// The absolute paths of the pictures.
    pub pictures: Vec<PathBuf>,
}

/// The records of all downloads of one game, indexed by mod.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DownloadRecords {
    records: HashMap<ModId, ModRecord>,
    /// The id of each removed version and of its successor, oldest first.
    replacements: Vec<(ModId, ModId)>,
}

impl DownloadRecords {
    /// Reads every record in `store`, and skips those that are unreadable.
    pub fn load(store: &Store) -> Self {
        let entries = store.directory().join(StoredDownload::PARENT_DIRECTORY).read_dir();
        let mut directories: Vec<_> =
            entries.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        directories.sort();
        let mut result = Self::default();
        for directory in directories {
            let Ok(loaded) = load_file(&directory.join(StoredDownload::FILE_NAME)) else { continue };
            let StoredDownload { name, mods, replaced } = loaded.value;
            // Only the last component is used, so that an edited record cannot name a file elsewhere.
            let resolve_path = |name: &String| Some(directory.join(Path::new(name).file_name()?));
            for (id, attachments) in &mods {
                let record = ModRecord {
                    download_id: get_file_name(&directory),
                    download_name: name.clone(),
                    mod_count: mods.len(),
                    readme: attachments.readme.as_ref().and_then(resolve_path),
                    pictures: attachments.pictures.iter().filter_map(resolve_path).collect(),
                };
                result.records.insert(id.clone(), record);
            }
            result.replacements.extend(replaced);
        }
        result
    }

    /// Returns the record of the newest download that installed the mod `id`.
    pub fn find_record(&self, id: &ModId) -> Option<&ModRecord> {
        self.records.get(id)
    }

    /// Returns the ids of the versions that the mod `id` replaced, directly or indirectly, newest first.
    pub fn list_previous_ids(&self, id: &ModId) -> Vec<&ModId> {
        let mut previous_ids = Vec::new();
        for (old_id, new_id) in self.replacements.iter().rev() {
            if (new_id == id || previous_ids.contains(&new_id)) && old_id != id {
                previous_ids.push(old_id);
            }
        }
        previous_ids
    }
}
