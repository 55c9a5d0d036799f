//! Installs a download in a pak game, repacking it if the engine cannot load it as it is.

mod grouping;
mod infer;
mod inferred_pak;
mod installer;
mod layout;
mod loose;
mod mismatch;
mod mod_directory;
mod names;
mod rules;
mod target;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use infer::DownloadContents;
use installer::PakInstaller;
pub(crate) use rules::{GameDirectories, PakInstallRules, RelatedGame};
use target::InstallTarget;

use super::PakSet;
use crate::model::GameSnapshot;
use crate::resolver::Availability;
use crate::state::{AlternativeSelection, ChangeBuilder, InstallAction, InstallOutcome, InstalledMod};
use crate::text::format_name_list;
use crate::{Error, Result, get_file_name};

impl PakSet {
    /// Implements [`crate::model::Game::install_download`] for any pak game. `game_directories` is `None` if
    /// the game loads paks directly from its roots.
    pub(crate) fn install_download(
        &self,
        snapshot: &GameSnapshot,
        rules: &PakInstallRules,
        game_directories: Option<GameDirectories<'_>>,
        download: &Path,
        selection: &AlternativeSelection,
        change: &mut ChangeBuilder,
    ) -> Result<InstallOutcome> {
        let target = InstallTarget::new(snapshot, rules, game_directories);
        let mut contents = infer::infer_contents(download, &target, change)?;
        let selected_indices = match grouping::list_alternatives(&contents.paks, &target) {
            None => (0..contents.paks.len()).collect(),
            Some(alternatives) => match selection.select_indices(&alternatives) {
                Some(indices) => indices,
                None => return Ok(InstallOutcome::SelectionRequired(alternatives)),
            },
        };
        let mut mods = self.stage_paks(&mut contents, &selected_indices, download, &target, change)?;
        let installed_paks =
            contents.paks.iter().zip(&mods).filter(|(_, (_, installed))| installed.is_some());
        let mut directories: BTreeSet<_> =
            installed_paks.filter_map(|(pak, _)| pak.game_directory.as_ref()).collect();

        for loose_files in &contents.loose_files {
            let paks = contents
                .paks
                .iter()
                .zip(&mods)
                .filter(|(pak, _)| layout::is_inside(&pak.label, &loose_files.label));
            let paks: Vec<_> =
                paks.map(|(_, (_, installed))| installed.as_ref().map(|pak| pak.action)).collect();
            if !paks.is_empty() && paks.iter().all(Option::is_none) {
                continue;
            }
            let loose_layer = loose_files.stage_files(&target, change)?;
            directories.extend(&loose_files.game_directory);
            // A changed pak represents the loose files that come with it.
            if paks.is_empty()
                || loose_layer.action != InstallAction::Unchanged
                    && paks.iter().flatten().all(|&action| action == InstallAction::Unchanged)
            {
                mods.push((loose_files.label.clone(), Some(loose_layer)));
            }
        }
        if mods.iter().all(|(_, installed)| installed.is_none()) && !contents.errors.is_empty() {
            return Err(contents.errors.swap_remove(0));
        }
        change
            .notes
            .extend(directories.into_iter().filter_map(|name| self.format_directory_note(name, &target)));
        change.notes.extend(contents.errors.iter().map(|error| format!("Left out {error}")));
        change.notes.extend(format_skipped_note(download, &contents.skipped_paths));
        let attachments =
            contents.attachments.iter().map(|(path, source, entry)| (path.as_str(), &**source, entry));
        change.stage_download_record(snapshot, download, &mods, attachments)?;
        Ok(change.finish_install(mods.into_iter().filter_map(|(_, installed)| installed)))
    }

    /// Stages the selected paks of `contents`. Returns the label of every pak, with its result if it was staged.
    fn stage_paks(
        &self,
        contents: &mut DownloadContents,
        selected_indices: &[usize],
        download: &Path,
        target: &InstallTarget,
        change: &mut ChangeBuilder,
    ) -> Result<Vec<(String, Option<InstalledMod>)>> {
        let mut mods: Vec<_> = contents.paks.iter().map(|pak| (pak.label.clone(), None)).collect();
        let mut used_names = HashSet::new();
        for &index in selected_indices {
            let pak = &mut contents.paks[index];
            let directory = target.get_game_directory(pak.game_directory.as_deref()).to_owned();
            let label_stem =
                names::sanitize_file_name(pak.label.rsplit_once('.').map_or(&pak.label, |(stem, _)| stem));
            let numbered_stems =
                (2..=selected_indices.len() + 1).map(|number| format!("{label_stem}-{number}"));
            let mut stems = [pak.stem.clone(), label_stem.clone()].into_iter().chain(numbered_stems);
            pak.stem = stems
                .find(|stem| used_names.insert((directory.clone(), stem.to_lowercase())))
                .unwrap_or_default();
            match (PakInstaller { paks: self, target, inferred_pak: pak }).stage_pak(change) {
                Ok(installed) => mods[index].1 = Some(installed),
                // The paks in a directory are independent downloads.
                Err(error @ Error::Invalid { .. }) if download.is_dir() => contents.errors.push(error),
                Err(error) => return Err(error),
            }
        }
        Ok(mods)
    }

    /// Returns a note on how to play the game directory `directory`, unless the game mounts it already.
    fn format_directory_note(&self, directory: &str, target: &InstallTarget) -> Option<String> {
        let game_directories = target.game_directories?;
        let content = &target.snapshot.content;
        let paks = self.iter().filter(|pak| pak.directory.name == directory);
        let mut layers = paks.filter_map(|pak| content.find_layer_id(&pak.id));
        let is_mounted = [game_directories.base, game_directories.default].contains(&directory)
            || layers.any(|layer| content.get_layer(layer).availability == Availability::Usable);
        (!is_mounted).then(|| {
            format!(
                "It went into the mod folder {directory}. To play it, set the game's mod folder (fs_game) to {directory}."
            )
        })
    }
}

/// Formats a note about the content files among `skipped_paths`, if there are any. Configuration files and
/// programs come first.
fn format_skipped_note(download: &Path, skipped_paths: &[String]) -> Option<String> {
    let mut paths: Vec<&String> = skipped_paths.iter().filter(|path| !layout::is_non_content(path)).collect();
    paths.sort_by_key(|path| {
        (!loose::is_player_config(layout::get_last_component(path).as_bytes()), !layout::is_program(path))
    });
    (!paths.is_empty())
        .then(|| format!("Left out of {}: {}.", get_file_name(download), format_name_list(&paths)))
}
