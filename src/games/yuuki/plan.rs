//! Plans `mods/__BUILT-IN/` as the flattened winners. Only files that Pakstack wrote there are deleted.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::damaged_media::{describe_substitutes, find_substitutes};
use super::files::MANIFEST_FILE_NAME;
use super::flatten::{MANIFEST_SIGNATURE, OutputContent, flatten_winners};
use super::{GameDirectories, Yuuki};
use crate::deploy::{FileStamp, Plan, PlanOperation};
use crate::formats::checksum::compute_crc;
use crate::model::{GameSnapshot, LayerReader};
use crate::resolver::{EntryRef, LayerId, LayerOrigin};
use crate::state::RootedPath;
use crate::state::versioned::{self, VersionedFile};
use crate::{Error, IoContext, Progress, Result};

/// The name, among the store's retained files, of the backup of external edits to the output directory.
pub(crate) const EDITED_FILES_BACKUP: &str = "edits-to-built-in";

/// The files that the last deployment wrote, by path relative to the output directory.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct DeploymentManifest {
    files: BTreeMap<String, DeployedFile>,
    #[serde(rename = "made_mods_folder")]
    created_mods_directory: bool,
    /// One message for each damaged file that was left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skipped_files: Vec<String>,
}

impl VersionedFile for DeploymentManifest {
    const VERSION: u32 = 1;
    const RECOVER_IF_MISSING: bool = true;
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct DeployedFile {
    stamp: FileStamp,
    crc: u32,
}

impl DeploymentManifest {
    fn get_path(directories: &GameDirectories) -> PathBuf {
        directories.get_store_path("flattened.ron")
    }

    fn load(directories: &GameDirectories) -> Result<Self> {
        Ok(versioned::load_file(&Self::get_path(directories))?.value)
    }
}

/// A file that is currently in the output directory.
struct ExistingFile {
    name: String,
    path: PathBuf,
    stamp: FileStamp,
    /// Its manifest record, if Pakstack wrote the file and it is unchanged.
    deployed: Option<DeployedFile>,
}

fn walk_directory(directory: &Path) -> impl Iterator<Item = walkdir::DirEntry> {
    WalkDir::new(directory).follow_root_links(false).contents_first(true).into_iter().flatten()
}

fn list_existing_files(directory: &Path, deployment: &DeploymentManifest) -> Vec<ExistingFile> {
    let inspect_file = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(directory).ok()?.to_string_lossy().replace('\\', "/");
        let stamp = FileStamp::from_path(entry.path())?;
        // Copying the game changes modification times, so the CRC decides when only the time differs.
        let has_crc =
            |crc| File::open(entry.path()).and_then(compute_crc).is_ok_and(|actual_crc| actual_crc == crc);
        let deployed = deployment.files.get(&name).copied().filter(|deployed_file| {
            entry.file_type().is_file()
                && (deployed_file.stamp == stamp
                    || (deployed_file.stamp.size == stamp.size && has_crc(deployed_file.crc)))
        });
        Some(ExistingFile { name, path: entry.into_path(), stamp, deployed })
    };
    walk_directory(directory).filter(|entry| !entry.file_type().is_dir()).filter_map(inspect_file).collect()
}

/// Returns whether the output path is a file, or a non-empty directory that Pakstack did not write.
pub(crate) fn is_output_unmanaged(directories: &GameDirectories) -> Result<bool> {
    let directory = directories.get_output_directory();
    let Some(first_file) = walk_directory(&directory).find(|entry| !entry.file_type().is_dir()) else {
        return Ok(false);
    };
    if first_file.depth() == 0 {
        return Ok(true);
    }
    // The signature identifies the directory even if the deployment manifest is lost.
    Ok(match std::fs::read(directory.join(MANIFEST_FILE_NAME)) {
        Ok(manifest) => !versioned::decode_text(&manifest).contains(MANIFEST_SIGNATURE),
        Err(_) => DeploymentManifest::load(directories)?.files.is_empty(),
    })
}

/// Returns whether the deployment manifest lists any file, or the output directory has a pack manifest.
pub(crate) fn is_output_deployed(directories: &GameDirectories) -> bool {
    directories.get_output_directory().join(MANIFEST_FILE_NAME).exists()
        || DeploymentManifest::load(directories).is_ok_and(|deployment| !deployment.files.is_empty())
}

/// Returns one message for each damaged file that the last deployment left out.
pub(crate) fn describe_skipped_files(directories: &GameDirectories) -> Vec<String> {
    DeploymentManifest::load(directories).unwrap_or_default().skipped_files
}

/// Lists the deployed files that have been modified externally.
pub(crate) fn list_modified_files(directories: &GameDirectories) -> Vec<PathBuf> {
    let deployment = DeploymentManifest::load(directories).unwrap_or_default();
    let is_edited =
        |file: &ExistingFile| file.deployed.is_none() && deployment.files.contains_key(&file.name);
    list_existing_files(&directories.get_output_directory(), &deployment)
        .into_iter()
        .filter(is_edited)
        .map(|file| file.path)
        .collect()
}

/// Returns whether any winner is not stock, so that the game needs the output directory.
pub(crate) fn is_output_required(snapshot: &GameSnapshot) -> bool {
    snapshot
        .content
        .iter_winners()
        .any(|(_, entry)| snapshot.get_entry_layer(entry).origin != LayerOrigin::Stock)
}

/// Returns the operations that make the output directory contain the winners of `snapshot`.
pub(crate) fn build_plan<'a>(
    game: &'a Yuuki,
    snapshot: &'a GameSnapshot,
    progress: &'a Progress,
) -> Result<Plan<'a>> {
    let directories = &game.directories;
    let directory = directories.get_output_directory();
    let previous_manifest = DeploymentManifest::load(directories)?;
    let mut skipped_files = Vec::new();
    let target_files = if is_output_required(snapshot) {
        if game.is_output_unmanaged {
            let cause = "Pakstack did not write this, and will not overwrite it. Rename it, which makes it an \
                         ordinary mod, then try again.";
            return Err(Error::new_invalid(directory, cause));
        }
        let winners = game.collect_winners(snapshot)?;
        let deployed_checksums = previous_manifest.files.values().map(|file| (file.stamp.size, file.crc));
        let substitutes = find_substitutes(snapshot, &winners, &deployed_checksums.collect());
        skipped_files = describe_substitutes(snapshot, &substitutes);
        flatten_winners(&winners, &substitutes)
    } else if game.is_output_unmanaged || !is_output_deployed(directories) {
        return Ok(Plan::new());
    } else {
        BTreeMap::new()
    };
    let sizes_and_crcs = compute_sizes_and_crcs(snapshot, &target_files)?;

    let mut plan = Plan::new();
    let created_mods_directory = !target_files.is_empty()
        && (previous_manifest.created_mods_directory || !directories.get_mods_directory().exists());
    let mut next_manifest =
        DeploymentManifest { files: BTreeMap::new(), created_mods_directory, skipped_files };
    let backup_directory =
        snapshot.store.resolve_path(&RootedPath::generate_store_path(EDITED_FILES_BACKUP))?;
    for ExistingFile { name, path, stamp, deployed } in list_existing_files(&directory, &previous_manifest) {
        let is_blocking_output = || {
            target_files.is_empty() || target_files.keys().any(|other| Path::new(other).starts_with(&name))
        };
        match deployed {
            Some(deployed_file) if sizes_and_crcs.get(&*name) == Some(&(stamp.size, deployed_file.crc)) => {
                next_manifest.files.insert(name, deployed_file);
            }
            Some(_) => plan.push(PlanOperation::Delete { path, stamp }),
            None if is_blocking_output() => {
                plan.push(PlanOperation::Move { from: path, to: backup_directory.join(name) })
            }
            None => {}
        }
    }

    // The manifest is planned before the files are written, so each file gets a fixed modification time. The
    // time is even, for FAT's two-second resolution, and in the past, so that any edit changes it.
    let seconds =
        (SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() & !1).saturating_sub(2);
    let modified_time = Duration::from_secs(seconds);
    let mut missing_files: Vec<_> =
        target_files.iter().filter(|(name, _)| !next_manifest.files.contains_key(*name)).collect();
    missing_files.sort_by_key(|(_, content)| content.get_source_entry());
    let copier = Rc::new(RefCell::new(MediaCopier { snapshot, open_reader: None }));
    if !missing_files.is_empty() {
        progress.begin_stage("Updating the game", missing_files.len() as u64);
    }
    for (name, content) in missing_files {
        let (size, crc) = sizes_and_crcs[name.as_str()];
        next_manifest.files.insert(
            name.clone(),
            DeployedFile { stamp: FileStamp { size, modified: modified_time.as_nanos() as u64 }, crc },
        );
        let path = directory.join(name);
        let content = content.clone();
        let copier = copier.clone();
        let error_path = path.clone();
        let write_content = move |file: &mut File| {
            progress.advance(1)?;
            match content {
                OutputContent::Text(text) => {
                    file.write_all(text.as_bytes()).with_path_context("write", &error_path)?
                }
                OutputContent::Copy(entry) => {
                    copier.borrow_mut().copy_entry(entry, crc, file, &error_path)?
                }
            }
            file.set_modified(UNIX_EPOCH + modified_time).with_path_context("write", &error_path)
        };
        plan.push(PlanOperation::Write { path, replaces: None, content: Box::new(write_content) });
    }

    if target_files.is_empty() {
        let subdirectories = walk_directory(&directory)
            .filter(|entry| entry.file_type().is_dir())
            .map(|entry| entry.into_path());
        let empty_directories = subdirectories
            .chain(previous_manifest.created_mods_directory.then(|| directories.get_mods_directory()));
        plan.extend(empty_directories.map(|directory| PlanOperation::Prune { directory }));
    }
    // A concurrent scan must never find output files without a deployment manifest.
    let insert_index = if target_files.is_empty() { plan.len() } else { 0 };
    plan.splice(
        insert_index..insert_index,
        versioned::plan_save(&DeploymentManifest::get_path(directories), &next_manifest)?,
    );
    Ok(plan)
}

/// Returns the size and CRC of each of `target_files`. Entries cache their CRCs, so each is read only once.
fn compute_sizes_and_crcs<'a>(
    snapshot: &GameSnapshot,
    target_files: &'a BTreeMap<String, OutputContent>,
) -> Result<BTreeMap<&'a str, (u64, u32)>> {
    let unhashed_entries = target_files
        .values()
        .filter_map(OutputContent::get_source_entry)
        .filter(|&entry| snapshot.content.get_entry(entry).get_crc().is_none());
    let hash_results = snapshot.read_entries(unhashed_entries, |entry, content| {
        let source_entry = snapshot.content.get_entry(entry);
        let path = &snapshot.get_entry_layer(entry).path;
        compute_crc(content?)
            .map(|crc| source_entry.cache_crc(crc))
            .with_path_context("read", path.join(source_entry.get_source_name().to_string()))
    });
    hash_results.into_iter().collect::<Result<()>>()?;
    let compute_size_and_crc = |content: &OutputContent| match content {
        OutputContent::Text(text) => (text.len() as u64, crc32fast::hash(text.as_bytes())),
        OutputContent::Copy(entry) => {
            let source_entry = snapshot.content.get_entry(*entry);
            (source_entry.get_size(), source_entry.get_crc().unwrap_or_default())
        }
    };
    Ok(target_files.iter().map(|(name, content)| (name.as_str(), compute_size_and_crc(content))).collect())
}

/// Copies media entries, and keeps the most recently used layer open.
struct MediaCopier<'a> {
    snapshot: &'a GameSnapshot,
    open_reader: Option<(LayerId, Box<dyn LayerReader + 'a>)>,
}

impl MediaCopier<'_> {
    fn copy_entry(&mut self, entry: EntryRef, expected_crc: u32, file: &mut File, path: &Path) -> Result<()> {
        let (_, reader) = match &mut self.open_reader {
            Some(open) if open.0 == entry.layer => open,
            open => open.insert((entry.layer, self.snapshot.open_layer(entry.layer)?)),
        };
        let source_entry = self.snapshot.content.get_entry(entry);
        let pack_path = &self.snapshot.get_entry_layer(entry).path;
        let mut content = flate2::CrcReader::new(
            reader.open_entry(entry.index as usize)?.take(source_entry.get_size() + 1),
        );
        match io::copy(&mut content, file) {
            Err(error)
                if matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput) =>
            {
                Err(Error::new_invalid(
                    pack_path,
                    format!("{} is damaged ({error}). Download it again.", source_entry.get_source_name()),
                ))
            }
            Ok(_) if content.crc().sum() != expected_crc => {
                Err(Error::ChangedOnDisk { path: pack_path.clone() })
            }
            copied => copied.map(drop).with_path_context("write", path),
        }
    }
}
