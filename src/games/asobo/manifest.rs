//! The record of the files that plans have written to the game, and their current status on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::iter_ancestor_directories;
use super::scan::{self, ListedFile};
pub(crate) use crate::deploy::SUPERSEDED_BACKUP;
use crate::deploy::{FileStamp, OutputMark};
use crate::formats::checksum::compute_crc;
use crate::state::Store;
use crate::state::versioned::{self, VersionedFile};
use crate::{IoContext, Progress, Result};

const MANIFEST_FILE_NAME: &str = "written.ron";
/// The store's subdirectory for the original of each replaced file.
pub(crate) const ORIGINALS_DIRECTORY: &str = "originals";
/// The name of the retained directories for removed files whose manifest record is missing or incomplete.
pub(crate) const UNVERIFIED_BACKUP: &str = "unproven";

/// The stored record of the files and directories that plans have created in the game.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct DeploymentManifest {
    /// The written files, by relative path.
    pub(crate) files: BTreeMap<String, DeployedFile>,
    /// The directories that were created for those files.
    #[serde(rename = "folders")]
    pub(crate) created_directories: BTreeSet<String>,
}

impl VersionedFile for DeploymentManifest {
    const VERSION: u32 = 1;
    const RECOVER_IF_MISSING: bool = true;
}

impl DeploymentManifest {
    /// Adds a record for each of `game_files` that has an [`OutputMark`] and no current record. The records in
    /// `previous` avoid recomputing CRCs.
    fn recover_records(&mut self, game_files: &[ListedFile], previous: Option<&Self>) -> Result<()> {
        for ListedFile { relative_path, path, stamp } in game_files {
            let find_crc = |manifest: &Self| {
                manifest.files.get(relative_path).filter(|file| file.stamp == *stamp).map(|file| file.crc)
            };
            if let Some(mark) = OutputMark::from_stamp(*stamp, relative_path.as_bytes())
                && find_crc(self).is_none()
            {
                let deployed_file = DeployedFile {
                    stamp: *stamp,
                    crc: previous.and_then(find_crc).map_or_else(|| compute_file_crc(path), Ok)?,
                    input_digest: String::new(),
                    replaces_original: Some(mark == OutputMark::Replacement),
                };
                self.files.insert(relative_path.clone(), deployed_file);
            }
        }
        Ok(())
    }
}

/// The manifest's record of one written file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DeployedFile {
    pub(crate) stamp: FileStamp,
    /// Identifies the file if copying the game has changed its modification time.
    pub(crate) crc: u32,
    /// A digest of the inputs from which it was built. Empty in a record that was recovered from the file.
    #[serde(rename = "recipe")]
    pub(crate) input_digest: String,
    /// Whether it replaced a stock file, as opposed to being added by a mod. `None` in a record from before
    /// this field existed. It is stored as a bare `bool`, or omitted.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        serialize_with = "serialize_bare_bool",
        deserialize_with = "deserialize_bare_bool"
    )]
    pub(crate) replaces_original: Option<bool>,
}

fn serialize_bare_bool<S: Serializer>(value: &Option<bool>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(*value != Some(false))
}

fn deserialize_bare_bool<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<bool>, D::Error> {
    bool::deserialize(deserializer).map(Some)
}

/// The current state of a path that a plan has written to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileStatus {
    /// The file is unchanged since a plan wrote it.
    Managed(FileStamp),
    /// A game update or the user has overwritten the file, which now counts as a stock file.
    Unmanaged(FileStamp),
    /// The file has a stored original but no valid record. It is moved to the store, never deleted.
    Unverified(FileStamp),
    Missing,
}

/// A path that has a manifest record or a stored original.
pub(crate) struct TrackedFile {
    pub(crate) status: FileStatus,
    /// The stamp of its stored original, if there is one.
    pub(crate) original_stamp: Option<FileStamp>,
}

/// The manifest, compared with the files on disk at the time of one scan.
pub(crate) struct DeploymentState {
    pub(crate) manifest: DeploymentManifest,
    /// The message about a corrupt manifest.
    pub(crate) load_warning: Option<String>,
    /// By relative path.
    pub(crate) tracked_files: BTreeMap<String, TrackedFile>,
    store: PathBuf,
}

impl DeploymentState {
    /// Loads the manifest of the game at `root`, which contains `game_files`. The statuses in `previous` avoid
    /// recomputing CRCs.
    pub(crate) fn scan_files(
        root: &Path,
        game_files: &[ListedFile],
        previous: Option<&Self>,
        progress: &Progress,
    ) -> Result<Self> {
        let store = root.join(Store::DIRECTORY_NAME);
        let versioned::LoadedValue::<DeploymentManifest> { value: mut manifest, notice: load_warning } =
            versioned::load_file(&store.join(MANIFEST_FILE_NAME))?;
        manifest.recover_records(game_files, previous.map(|previous| &previous.manifest))?;
        let originals: BTreeMap<_, _> = scan::list_files(&store.join(ORIGINALS_DIRECTORY))
            .into_iter()
            .map(|file| (file.relative_path, file.stamp))
            .collect();
        // A stored original proves that the file replaced it, whatever the record says.
        for (relative_path, deployed_file) in &mut manifest.files {
            if originals.contains_key(relative_path) {
                deployed_file.replaces_original = Some(true);
            }
        }
        let mut tracked_files = BTreeMap::new();
        for relative_path in manifest.files.keys().chain(originals.keys()).collect::<BTreeSet<_>>() {
            let path = root.join(relative_path);
            let deployed_file = manifest.files.get(relative_path);
            let cached =
                previous.filter(|previous| previous.manifest.files.get(relative_path) == deployed_file);
            let cached = cached
                .and_then(|previous| previous.tracked_files.get(relative_path))
                .map(|tracked| tracked.status);
            let original = originals.get(relative_path).copied();
            let status = match (FileStamp::from_path(&path), deployed_file, cached) {
                (None, ..) => FileStatus::Missing,
                (Some(stamp), Some(deployed_file), _) if stamp == deployed_file.stamp => {
                    FileStatus::Managed(stamp)
                }
                (
                    Some(stamp),
                    _,
                    Some(cached @ (FileStatus::Managed(cached_stamp) | FileStatus::Unmanaged(cached_stamp))),
                ) if cached_stamp == stamp => cached,
                (Some(stamp), Some(deployed_file), _)
                    if stamp.size == deployed_file.stamp.size
                        && compute_file_crc(&path)? == deployed_file.crc =>
                {
                    FileStatus::Managed(stamp)
                }
                (Some(stamp), ..)
                    if original.is_some() && (deployed_file.is_none() || load_warning.is_some()) =>
                {
                    FileStatus::Unverified(stamp)
                }
                (Some(stamp), ..) => FileStatus::Unmanaged(stamp),
            };
            progress.advance(0)?;
            tracked_files.insert(relative_path.clone(), TrackedFile { status, original_stamp: original });
        }
        Ok(Self { manifest, load_warning, tracked_files, store })
    }

    /// Returns whether the written file at `relative_path` may be the game's only copy: it has no stored
    /// original, and nothing proves that a mod added it.
    pub(crate) fn is_original_missing(&self, relative_path: &str) -> bool {
        self.tracked_files.get(relative_path).is_some_and(|tracked| {
            matches!(tracked.status, FileStatus::Managed(_))
                && tracked.original_stamp.is_none()
                && !self.is_added_by_mod(relative_path)
        })
    }

    /// Returns whether the manifest shows that a mod added `relative_path`. Without `replaces_original`, the
    /// only evidence is an enclosing directory that a plan created.
    fn is_added_by_mod(&self, relative_path: &str) -> bool {
        match self.get_replaces_original(relative_path) {
            Some(replaces_original) => !replaces_original,
            None => iter_ancestor_directories(relative_path)
                .any(|directory| self.manifest.created_directories.contains(directory)),
        }
    }

    /// Returns [`DeployedFile::replaces_original`] for `relative_path`, or `None` if it is unknown.
    pub(crate) fn get_replaces_original(&self, relative_path: &str) -> Option<bool> {
        self.manifest.files.get(relative_path)?.replaces_original
    }

    /// Returns the relative path and a message for each file for which [`Self::is_original_missing`] holds.
    pub(crate) fn describe_missing_originals(&self) -> impl Iterator<Item = (&str, String)> {
        let paths = self.tracked_files.keys().filter(|relative_path| self.is_original_missing(relative_path));
        paths.map(|relative_path| {
            let mut message = format!(
                "The original of {relative_path} is missing from {}/{ORIGINALS_DIRECTORY}, so the modded file stays unchanged. \
                 Verify the game's files in its store, or reinstall the game, then sync.",
                Store::DIRECTORY_NAME
            );
            if self.get_replaces_original(relative_path).is_none() {
                message += " If the game never had this file and a mod added it, move the file out of the game's folder instead, then sync.";
            }
            (relative_path.as_str(), message)
        })
    }

    pub(crate) fn get_manifest_path(&self) -> PathBuf {
        self.store.join(MANIFEST_FILE_NAME)
    }

    pub(crate) fn get_original_path(&self, relative_path: &str) -> PathBuf {
        self.store.join(ORIGINALS_DIRECTORY).join(relative_path)
    }

    /// Lists the unmodded files among the game's `files`, with stored originals instead of written files.
    pub(crate) fn list_stock_files(&self, mut files: Vec<ListedFile>) -> Vec<ListedFile> {
        files.retain(|file| {
            self.tracked_files
                .get(&file.relative_path)
                .is_none_or(|tracked| matches!(tracked.status, FileStatus::Unmanaged(_)))
        });
        let backed_up = self
            .tracked_files
            .iter()
            .filter(|(_, tracked)| !matches!(tracked.status, FileStatus::Unmanaged(_)));
        files.extend(backed_up.filter_map(|(relative_path, tracked)| {
            Some(ListedFile {
                relative_path: relative_path.clone(),
                path: self.get_original_path(relative_path),
                stamp: tracked.original_stamp?,
            })
        }));
        files
    }
}

pub(crate) fn compute_file_crc(path: &Path) -> Result<u32> {
    File::open(path).and_then(compute_crc).with_path_context("read", path)
}
