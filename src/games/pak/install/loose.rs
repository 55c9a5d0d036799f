//! Stages the files that are installed outside any pak: those of a mod directory, and configuration files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::layout::iter_parent_directories;
use super::target::InstallTarget;
use crate::Result;
use crate::formats::checksum::compute_size_and_crc;
use crate::formats::download::{Download, DownloadEntry, find_portability_error};
use crate::state::{ChangeBuilder, Edit, InstallAction, InstalledMod};
use crate::text::format_name_list;

/// The player's own settings, which an engine reads only from outside a pak.
const PLAYER_CONFIGS: &[&str] = &["autoexec.cfg", "q3config.cfg"];

/// Returns whether `path`, relative to a game directory, is one of [`PLAYER_CONFIGS`].
pub(super) fn is_player_config(path: &[u8]) -> bool {
    PLAYER_CONFIGS.iter().any(|name| path.eq_ignore_ascii_case(name.as_bytes()))
}

/// Files of one download that go into one game directory as they are.
pub(super) struct LooseFiles {
    /// The directory in the download that holds them.
    pub(crate) label: String,
    /// Names the mod in messages, and in the name of a configuration file that the player already has.
    pub(crate) name: String,
    /// The game directory that the download names for them.
    pub(crate) game_directory: Option<String>,
    /// Each entry with its path relative to the game directory.
    pub(crate) files: Vec<(DownloadEntry, String)>,
    pub(crate) source: Rc<Download>,
}

impl LooseFiles {
    /// Stages each file that differs from the installed one. Returns the layer that receives them.
    pub(crate) fn stage_files(
        &self,
        target: &InstallTarget,
        change: &mut ChangeBuilder,
    ) -> Result<InstalledMod> {
        let directory_name = target.get_game_directory(self.game_directory.as_deref());
        let directory = target.home_directory.join(directory_name);
        let mut staged_files = Vec::new();
        for (entry, path) in self.list_installable_files(&directory, change) {
            staged_files.push((entry, path, change.stage_path(entry.get_file_name())?));
        }
        let targets = staged_files.iter().map(|(entry, _, staged)| (*entry, staged.path.clone()));
        self.source.unpack_entries(targets.collect(), &change.progress)?;

        let edit_count = change.step.edits.len();
        let mut replaced_paths = Vec::new();
        for (_, path, staged) in staged_files {
            let checksum = Some(compute_size_and_crc(&staged.path)?);
            let is_identical = |path: &Path| compute_size_and_crc(path).ok() == checksum;
            let mut destination = directory.join(path);
            if is_player_config(path.as_bytes()) {
                destination = directory.join(path.to_ascii_lowercase());
                if !is_identical(&destination) {
                    destination = self.choose_config_path(destination, directory_name, target, change)?;
                }
            }
            if is_identical(&destination) {
                continue;
            }
            if destination.exists() {
                replaced_paths.push(crate::get_file_name(&destination));
            }
            change.install_staged(&staged, &destination)?;
        }
        if !replaced_paths.is_empty() {
            let names = format_name_list(&replaced_paths);
            change.notes.push(format!("Replaced in {directory_name}: {names}. Undo brings them back."));
        }
        let action = if change.step.edits.len() == edit_count {
            InstallAction::Unchanged
        } else {
            InstallAction::from_update(!replaced_paths.is_empty())
        };
        Ok(InstalledMod::new(target.format_mod_id(&directory), &self.name, action))
    }

    /// Lists the files that can be created in `directory`, each path once, and notes the others.
    fn list_installable_files(
        &self,
        directory: &Path,
        change: &mut ChangeBuilder,
    ) -> Vec<(&DownloadEntry, &str)> {
        let parents = self.files.iter().flat_map(|(_, path)| iter_parent_directories(path));
        let parents: HashSet<String> = parents.map(str::to_lowercase).collect();
        let mut used_paths = HashSet::new();
        let mut files = Vec::new();
        let mut rejected_paths = Vec::new();
        for (entry, path) in &self.files {
            let is_installable = path.split('/').all(|name| find_portability_error(name).is_none())
                && !parents.contains(&path.to_lowercase())
                && !directory.join(path).is_dir()
                && !directory.join(path).ancestors().skip(1).any(Path::is_file)
                && used_paths.insert(path.to_lowercase());
            if is_installable {
                files.push((entry, path.as_str()));
            } else {
                rejected_paths.push(path);
            }
        }
        if !rejected_paths.is_empty() {
            let names = format_name_list(&rejected_paths);
            change
                .notes
                .push(format!("Left out of {}, as the name is taken or not portable: {names}.", self.name));
        }
        files
    }

    /// Returns `path` unless the player has that configuration file in any root, and otherwise another name.
    fn choose_config_path(
        &self,
        path: PathBuf,
        directory_name: &str,
        target: &InstallTarget,
        change: &mut ChangeBuilder,
    ) -> Result<PathBuf> {
        let file_name = crate::get_file_name(&path);
        let mut roots = target.snapshot.config.roots.iter();
        let rooted_path = target.snapshot.store.to_rooted_path(&path)?;
        let mut relocations = change.step.edits.iter().filter_map(Edit::as_relocation);
        if !relocations.any(|relocation| relocation.to == rooted_path)
            && !roots.any(|root| root.path.join(directory_name).join(&file_name).exists())
        {
            change.notes.push(format!(
                "{file_name} of {} is now in {directory_name}, because the game ignores it in a pak. It stays \
                 there when the mod is turned off.",
                self.name
            ));
            return Ok(path);
        }
        let suffix = self.name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        let other_name = file_name.replacen('.', &format!("-{suffix}."), 1);
        change.notes.push(format!(
            "Your own {file_name} stays. That of {} will not load unless you run `exec {other_name}` in the game.",
            self.name
        ));
        Ok(path.with_file_name(other_name))
    }
}
