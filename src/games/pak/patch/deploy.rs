//! Plans the file operations that make the patch paks on disk match the planned ones.
//!
//! A manifest records which patches this installation generated. The file name is not sufficient: a server
//! that runs Pakstack sends its patch to clients, where it is an ordinary download. A patch that the
//! manifest lacks is recognized by its [`OutputMark`].

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::{PatchableGame, PlannedPatch, plan_patches, write};
use crate::deploy::{FileStamp, OutputMark, Plan, PlanOperation};
use crate::formats::checksum::compute_fingerprint;
use crate::formats::pak;
use crate::games::pak::{Pak, list_subdirectories};
use crate::model::{GameSnapshot, Resolution};
use crate::resolver::{Availability, Layer, ModId};
use crate::state::disabled_name::{get_first_disabled_path, get_toggled_path};
use crate::state::versioned::{self, LoadedValue, VersionedFile};
use crate::state::{RootedPath, Store};
use crate::{IoContext, Progress, Result};

const MANIFEST_FILE_NAME: &str = "patches.ron";

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct DeploymentManifest {
    patches: BTreeSet<ModId>,
    /// The directories that were created for the patches.
    #[serde(rename = "folders")]
    directories: BTreeSet<ModId>,
}

impl VersionedFile for DeploymentManifest {
    const VERSION: u32 = 1;
    const RECOVER_IF_MISSING: bool = true;
}

/// Removes the generated patches from the discovered `paks`. `home_directory` contains the store.
pub(crate) fn exclude_generated_patches(paks: &mut Vec<Pak>, home_directory: &Path) -> Result<()> {
    let LoadedValue::<DeploymentManifest> { value: manifest, notice } =
        versioned::load_file(&home_directory.join(Store::DIRECTORY_NAME).join(MANIFEST_FILE_NAME))?;
    paks.retain(|pak| !(manifest.patches.contains(&pak.id) || is_own_patch(&pak.path, notice.is_some())));
    Ok(())
}

/// Returns whether the file at `path` shows that this installation generated it. If the manifest is damaged,
/// a name that contains the hash of the content is sufficient.
fn is_own_patch(path: &Path, is_manifest_damaged: bool) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().contains_str("pakstack-"))
        && (is_manifest_damaged || has_output_mark(path))
        && is_intact(path)
}

fn has_output_mark(path: &Path) -> bool {
    let stamp = FileStamp::from_path(path);
    stamp.is_some_and(|stamp| OutputMark::from_stamp(stamp, &get_mark_name(path)).is_some())
}

fn get_mark_name(path: &Path) -> Vec<u8> {
    get_toggled_path(path, true).file_name().unwrap_or_default().as_encoded_bytes().into()
}

/// Finds the patches for which [`is_own_patch`] holds, in every root and its subdirectories.
fn find_own_patches(store: &Store, is_manifest_damaged: bool) -> BTreeSet<ModId> {
    let mut ids = BTreeSet::new();
    for (role, root) in store.roots() {
        for name in list_subdirectories(root).into_iter().chain([String::new()]) {
            let paths = root.join(&name).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            for path in paths.filter(|path| is_own_patch(path, is_manifest_damaged)) {
                let file_name = get_mark_name(&path);
                let parts = [role.as_str(), &name, &file_name.to_str_lossy()].map(str::to_owned);
                ids.insert(ModId::new(
                    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/"),
                ));
            }
        }
    }
    ids
}

/// Returns whether the patch `id` may be required by another game that shares the store: the profile selects
/// winners, and this game does not search the patch's game directory.
fn is_required_by_other_game(game: &dyn PatchableGame, resolution: &Resolution, id: &ModId) -> bool {
    let profile = resolution.get_profile();
    let selects_winners =
        !(profile.order_overrides.is_empty() && profile.pins.is_empty() && profile.replacements.is_empty());
    let directory_name =
        id.as_str().split_once('/').and_then(|(_, path)| path.rsplit_once('/')).map_or("", |(name, _)| name);
    let locations = &game.patch_rules().locations;
    let is_mounted_there = |layer: &Layer| {
        !matches!(layer.availability, Availability::Unused(_))
            && game.paks().find_by_id(&layer.id).is_some_and(|pak| pak.directory.name == directory_name)
    };
    selects_winners
        && locations.iter().all(|location| !location.directory.name.eq_ignore_ascii_case(directory_name))
        && !resolution.source.layers().iter().any(|layer| is_mounted_there(layer))
}

/// Plans writing the patches that are missing or stale, and removing those that are no longer required.
pub(in crate::games::pak) fn plan_patch_updates<'a>(
    game: &'a dyn PatchableGame,
    snapshot: &'a GameSnapshot,
    progress: &'a Progress,
) -> Result<Plan<'a>> {
    let store = &snapshot.store;
    let manifest_path = store.directory().join(MANIFEST_FILE_NAME);
    let LoadedValue::<DeploymentManifest> { value: old_manifest, notice } =
        versioned::load_file(&manifest_path)?;
    let existing_patches = &old_manifest.patches | &find_own_patches(store, notice.is_some());
    let mut new_manifest = DeploymentManifest::default();
    let mut up_to_date_paths: BTreeSet<PathBuf> = BTreeSet::new();
    let mut writes = Vec::new();

    for PlannedPatch { location, entries, filler_length } in plan_patches(game, snapshot) {
        let entries = write::prepare_entries(game.paks(), snapshot, entries, progress)?;
        if entries.is_empty() {
            continue;
        }
        let hash = compute_short_hash(entries.iter().map(|entry| (&entry.name[..], entry.size, entry.crc)));
        let Pak { id, path, directory, .. } =
            location.create_pak(game.patch_rules().naming.format_name(filler_length, &hash));
        let directory_id = ModId::new(format!("{}/{}", directory.role, directory.name));
        let creates_directory = !directory.name.is_empty() && !directory.path.exists();
        if creates_directory || old_manifest.directories.contains(&directory_id) {
            new_manifest.directories.insert(directory_id);
        }
        if existing_patches.contains(&id) && is_intact(&path) {
            up_to_date_paths.insert(path);
        } else {
            let display_path = path.clone();
            let content = Box::new(move |file: &mut std::fs::File| {
                write::write_patch(game.paks(), snapshot, &entries, file, &display_path, progress)?;
                OutputMark::Added
                    .write_to_file(file, &get_mark_name(&display_path))
                    .with_path_context("write", &display_path)
            });
            writes.push(PlanOperation::Write { path, replaces: None, content });
        }
        new_manifest.patches.insert(id);
    }

    let mut plan: Plan<'a> = Vec::new();
    // One file has several ids if a game directory is a link, or roots are nested.
    let to_canonical_path = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let mut visited_paths: BTreeSet<PathBuf> =
        up_to_date_paths.iter().map(|path| to_canonical_path(path)).collect();
    for id in old_manifest.patches.iter().chain(existing_patches.difference(&old_manifest.patches)) {
        let is_recorded = old_manifest.patches.contains(id);
        let enabled_path = resolve_mod_path(store, id);
        let is_retained = enabled_path.as_ref().is_none_or(|path| {
            is_required_by_other_game(game, snapshot, id)
                && path.exists()
                && visited_paths.insert(to_canonical_path(path))
        });
        // A patch whose root is no longer configured keeps its record, in case the root is added again.
        if is_retained {
            new_manifest.patches.insert(id.clone());
            let directory_id = id.as_str().rsplit_once('/').map(|(directory, _)| ModId::new(directory));
            new_manifest.directories.extend(directory_id.filter(|id| old_manifest.directories.contains(id)));
            continue;
        }
        for path in enabled_path.into_iter().flat_map(|path| [path.clone(), get_first_disabled_path(&path)]) {
            if let Some(stamp) = FileStamp::from_path(&path)
                && visited_paths.insert(to_canonical_path(&path))
            {
                plan.push(plan_removal(store, path, stamp, is_recorded)?);
            }
        }
    }
    plan.extend(writes);
    let unused_directories = old_manifest
        .directories
        .difference(&new_manifest.directories)
        .filter_map(|id| resolve_mod_path(store, id));
    plan.extend(unused_directories.map(|directory| PlanOperation::Prune { directory }));
    if new_manifest != old_manifest || notice.is_some() {
        plan.extend(versioned::plan_save(&manifest_path, &new_manifest)?);
    }
    Ok(plan)
}

fn resolve_mod_path(store: &Store, id: &ModId) -> Option<PathBuf> {
    let (role, path) = id.as_str().split_once('/')?;
    store.resolve_path(&RootedPath { role: role.into(), path: path.into() }).ok()
}

/// Plans deleting the patch at `path`. A modified or unrecorded patch may be a user's work, so it moves to
/// the store.
fn plan_removal(
    store: &Store,
    path: PathBuf,
    stamp: FileStamp,
    is_recorded: bool,
) -> Result<PlanOperation<'static>> {
    // An unmodified patch fails verification if a source entry has a wrong CRC, so the mark is tested first.
    let is_unmodified =
        || has_output_mark(&path) || pak::Pak::open(&path).is_ok_and(pak::Pak::verify_entries);
    if is_recorded && is_intact(&path) && is_unmodified() {
        return Ok(PlanOperation::Delete { path, stamp });
    }
    let to = store.resolve_path(&RootedPath::generate_store_path("edited-patch"))?;
    Ok(PlanOperation::Move { from: path, to })
}

/// Returns whether the central directory of the patch at `path` matches the hash in its file name.
fn is_intact(path: &Path) -> bool {
    let mut entries = Vec::new();
    let visit_result = pak::Pak::open(path).and_then(|pak| {
        pak.visit_entries(&mut vec![0; pak::BUFFER_SIZE], |entry| {
            entries.push((entry.name.to_vec(), entry.size, entry.crc));
        })
    });
    let hash = compute_short_hash(entries.iter().map(|(name, size, crc)| (&name[..], *size, *crc)));
    let stem = get_toggled_path(path, true).with_extension("");
    visit_result.is_ok() && stem.as_os_str().as_encoded_bytes().ends_with(hash.as_bytes())
}

/// Computes eight hexadecimal digits from a list of names, sizes and CRCs.
fn compute_short_hash<'a>(entries: impl Iterator<Item = (&'a [u8], u64, u32)>) -> String {
    compute_fingerprint(entries)[..8].into()
}
