//! Installs downloads and removes mods.

mod attachments;
mod replace_version;
mod review;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::formats::download::Download;
use crate::model::{GameKind, GameSnapshot, Intent, ModFormat};
use crate::resolver::{EnableMode, Layer, LayerOrigin, ModId};
use crate::state::disabled_name::iter_disabled_copies;
use crate::state::{AlternativeSelection, ChangeBuilder, Edit, InstallOutcome, InstalledMod};
use crate::text::CountNoun;
use crate::{Error, IoContext, Result};

/// Installs downloads as one history step.
///
/// Each download adds one [`InstallOutcome`] to [`ChangeBuilder::install_outcomes`]. A download that is
/// refused or needs a selection adds no edits, and does not affect the others.
#[derive(Clone)]
pub struct InstallMods {
    downloads: Vec<PathBuf>,
    selection: AlternativeSelection,
}

impl InstallMods {
    /// Installs `downloads`, and requests a selection for each one that has alternatives.
    pub fn new(downloads: impl IntoIterator<Item = PathBuf>) -> Self {
        Self::with_choice(downloads, &AlternativeSelection::Prompt)
    }

    /// Installs `downloads`, and applies `selection` to each one that has alternatives.
    pub(crate) fn with_choice(
        downloads: impl IntoIterator<Item = PathBuf>,
        selection: &AlternativeSelection,
    ) -> Self {
        Self { downloads: downloads.into_iter().collect(), selection: selection.clone() }
    }
}

impl Intent for InstallMods {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let mut changed_mods = Vec::new();
        let mut downloads_by_id = HashMap::new();
        for download in &self.downloads {
            let edit_count = change.step.edits.len();
            let note_count = change.notes.len();
            let resolved_path = resolve_download_path(download);
            let path = resolved_path.as_ref().unwrap_or(download).clone();
            let result = resolved_path
                .and_then(|path| install_download(snapshot, &path, &self.selection, change))
                .and_then(|outcome| reserve_mod_ids(&mut downloads_by_id, &path, outcome));
            let mut outcome = match result {
                Ok(outcome) => outcome,
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => InstallOutcome::Refused(Arc::new(error)),
            };
            if let InstallOutcome::Installed(receipt) = &mut outcome {
                receipt.notes = change.notes.split_off(note_count);
                if change.step.edits.len() > edit_count {
                    changed_mods.extend(receipt.mods.iter().cloned());
                }
                merge_edits(&mut change.step.edits);
            } else {
                change.step.edits.truncate(edit_count);
                change.notes.truncate(note_count);
            }
            change.install_outcomes.push((path, outcome));
        }
        change.set_label(InstalledMod::format_label(&changed_mods));
        Ok(())
    }
}

/// Adds the mods of `outcome` to `downloads_by_id`. Fails if another download of the batch has one of them.
fn reserve_mod_ids(
    downloads_by_id: &mut HashMap<String, PathBuf>,
    download: &Path,
    outcome: InstallOutcome,
) -> Result<InstallOutcome> {
    let mods = outcome.as_receipt().map_or_default(|receipt| &receipt.mods[..]);
    let get_key = |installed: &InstalledMod| installed.id.as_str().to_lowercase();
    for installed in mods {
        if let Some(other_download) = downloads_by_id.get(&get_key(installed)) {
            let cause = format!(
                "it would overwrite {}, which was just installed from {}. Rename it to keep both, or install \
                 it again by itself to replace that one.",
                installed.name,
                other_download.display()
            );
            return Err(Error::new_invalid(download, cause));
        }
    }
    downloads_by_id.extend(mods.iter().map(|installed| (get_key(installed), download.into())));
    Ok(outcome)
}

/// Moves the relocations in `edits` to the front, and merges the edits that enable and order mods. The
/// executor deploys between a profile edit and a later relocation, so a batch is then planned only once.
fn merge_edits(edits: &mut Vec<Edit>) {
    let profile_edits: Vec<Edit> = edits.extract_if(.., |edit| edit.as_relocation().is_none()).collect();
    let relocation_count = edits.len();
    for edit in profile_edits {
        let is_merged = edits[relocation_count..].iter_mut().any(|earlier| match (earlier, &edit) {
            (Edit::SetEnabled { mods, enabled: true }, Edit::SetEnabled { mods: added, enabled: true }) => {
                mods.extend_from_slice(added);
                true
            }
            (Edit::Order { after, .. }, Edit::Order { after: latest, .. }) => {
                after.clone_from(latest);
                true
            }
            _ => false,
        });
        if !is_merged {
            edits.push(edit);
        }
    }
}

/// Returns an absolute path for `download` whose last component can name the mod.
fn resolve_download_path(download: &Path) -> Result<PathBuf> {
    // `.` and `..` have no file name, so they are canonicalized. A symlink keeps its own name.
    let path =
        if download.file_name().is_some() { std::path::absolute(download) } else { download.canonicalize() };
    path.with_path_context("open", download)
}

/// Records in `change` the installation of the download at the absolute `path`.
fn install_download(
    snapshot: &GameSnapshot,
    path: &Path,
    selection: &AlternativeSelection,
    change: &mut ChangeBuilder,
) -> Result<InstallOutcome> {
    if super::profile_exchange::is_bundle(path) {
        return Ok(InstallOutcome::ProfileBundle);
    }
    let mut home_ancestors = snapshot.game.info().home_directory.ancestors();
    let home_directory =
        home_ancestors.find_map(|directory| directory.canonicalize().ok()).unwrap_or_default();
    if path.is_dir() && path.canonicalize().is_ok_and(|path| home_directory.starts_with(path)) {
        return Err(Error::new_invalid(
            path,
            "this folder holds the game itself. Choose a mod's own folder.",
        ));
    }
    snapshot.game.install_download(snapshot, path, selection, change).map_err(|error| match error {
        Error::Invalid { .. } | Error::Refused(_) | Error::Hinted { .. } => {
            detect_wrong_game_error(snapshot, path).unwrap_or(error)
        }
        _ => error,
    })
}

/// Returns an error that names the right game, if the file names of the download at `path` match only the
/// mod formats of other games.
fn detect_wrong_game_error(snapshot: &GameSnapshot, path: &Path) -> Option<Error> {
    let file_name = path.file_name()?.to_string_lossy();
    let download = Download::open(path).ok();
    let detected_formats = match &download {
        Some(download) => detect_mod_formats(download, snapshot.known_kinds),
        // A zip that cannot be opened is corrupt, and that error is the more useful one.
        None => snapshot
            .known_kinds
            .iter()
            .filter(|kind| !kind.mod_format.is_zip_based && kind.mod_format.matches_path(&file_name))
            .map(|kind| (kind.mod_format, "its name"))
            .collect(),
    };
    if detected_formats.iter().any(|&(mod_format, _)| mod_format == snapshot.kind.mod_format) {
        return None;
    }
    let (mod_format, evidence) = detected_formats.first()?;
    Some(Error::new_invalid(path, mod_format.format_mismatch_message(evidence, &snapshot.config.name)))
}

/// Returns the distinct mod formats of `kinds` that match a file in `download`, in the order of `kinds`.
/// Each comes with the path of the first matching file.
pub(crate) fn detect_mod_formats<'a>(
    download: &'a Download,
    kinds: &[&'static GameKind],
) -> Vec<(&'static ModFormat, &'a str)> {
    let mut detected_formats: Vec<(&'static ModFormat, &str)> = Vec::new();
    for kind in kinds {
        if detected_formats.iter().all(|&(mod_format, _)| mod_format != kind.mod_format)
            && let Some(entry) =
                download.entries().iter().find(|entry| kind.mod_format.matches_path(&entry.path))
        {
            detected_formats.push((kind.mod_format, &entry.path));
        }
    }
    detected_formats
}

/// Moves these mods from the game to the store, from which undo restores them.
pub struct RemoveMods(pub Vec<ModId>);

impl Intent for RemoveMods {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let mut ids = self.0.iter().map(|id| snapshot.find_layer(id.as_str())).collect::<Result<Vec<_>>>()?;
        ids.sort_by_key(|id| id.to_index());
        ids.dedup();
        for &id in &ids {
            let layer = snapshot.content.get_layer(id);
            if let Some(reason) = find_removal_refusal(snapshot, layer) {
                return Err(Error::new_refused(format!("{} cannot be removed: {reason}.", layer.name)));
            }
            // A pak that was downloaded again while disabled has several copies.
            if matches!(layer.enable_mode, EnableMode::OnDisk { .. }) {
                for copy_path in iter_disabled_copies(&layer.path).filter(|path| *path != layer.path) {
                    change.move_to_store(&copy_path)?;
                }
            }
            change.move_to_store(&layer.path)?;
        }
        change.set_label(match ids[..] {
            [id] => format!("Removed {}", snapshot.content.get_layer(id).name),
            _ => format!("Removed {}", CountNoun::MOD.format_count(ids.len())),
        });
        Ok(())
    }
}

/// Returns why `layer` cannot be removed, or `None` if it can.
fn find_removal_refusal(snapshot: &GameSnapshot, layer: &Layer) -> Option<&'static str> {
    let is_in_stock_file =
        || snapshot.game.layers().iter().any(|other| other.is_locked() && other.path == layer.path);
    match layer.origin {
        LayerOrigin::Mod if layer.is_locked() => {
            layer.get_rename_restriction().or(Some("it is part of another mod"))
        }
        LayerOrigin::Mod if is_in_stock_file() => {
            Some("it is inside the game's own file. Turn it off instead")
        }
        LayerOrigin::Mod => None,
        LayerOrigin::Stock => Some("it is part of the game"),
        LayerOrigin::Loose => Some("they are not one mod. Move the files away yourself"),
        LayerOrigin::Replacements => Some("it holds your replacements. Revert them instead"),
    }
}
