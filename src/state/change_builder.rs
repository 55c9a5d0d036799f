//! The edits and staged files of a change that is not yet committed.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Edit, HistoryStep, InstallOutcome, Profile, Profiles, Relocation, RootedPath, Store};
use crate::{IoContext, Progress, Result};

/// Collects the edits and new files of one change while an intent runs.
///
/// Nothing in the game changes until the manager commits the builder. Dropping it deletes its staged files.
pub struct ChangeBuilder {
    /// The label and the edits recorded so far.
    pub step: HistoryStep,
    /// Additional messages for the user, such as that a download was repacked.
    pub(crate) notes: Vec<String>,
    /// Receives progress, and cancels the intent.
    pub(crate) progress: Progress,
    /// The path and outcome of each download that the intent tried to install.
    pub(crate) install_outcomes: Vec<(PathBuf, InstallOutcome)>,
    store: Store,
    staging_directory: PathBuf,
    temporary_directory: Option<TempDir>,
    staged_paths: Vec<StagedPath>,
}

/// The locations of a new file or directory before and after the commit.
#[derive(Clone)]
pub(crate) struct StagedPath {
    /// The temporary path at which the intent creates it.
    pub(crate) path: PathBuf,
    /// The path in the store to which the commit moves it.
    pub(crate) destination: RootedPath,
}

impl ChangeBuilder {
    /// Creates an empty change whose files are staged below `staging_directory`.
    pub fn new(store: Store, staging_directory: PathBuf, progress: Progress) -> Self {
        Self {
            step: HistoryStep::default(),
            notes: Vec::new(),
            progress,
            install_outcomes: Vec::new(),
            store,
            staging_directory,
            temporary_directory: None,
            staged_paths: Vec::new(),
        }
    }

    /// Sets the step's label in the history.
    pub(crate) fn set_label(&mut self, label: impl Into<String>) {
        self.step.label = label.into();
    }

    /// Appends `edit` to the step.
    pub fn push_edit(&mut self, edit: Edit) {
        self.step.edits.push(edit);
    }

    /// Stores `original` as the profile [`Profiles::ORIGINAL`], and activates it.
    pub(crate) fn activate_original_profile(&mut self, profiles: &Profiles, original: Profile) {
        let name = Profiles::ORIGINAL;
        self.push_edit(Edit::Profile {
            name: name.into(),
            before: profiles.get_profile(name).cloned(),
            after: Some(original),
        });
        self.push_edit(Edit::Activate { before: profiles.name.clone(), after: name.into() });
    }

    /// Returns an unused path in the staging directory, for temporary work such as unpacking.
    pub(crate) fn allocate_temporary_path(&mut self) -> Result<PathBuf> {
        let temporary_directory = match &self.temporary_directory {
            Some(temporary_directory) => temporary_directory,
            None => {
                let temporary_directory = fs::create_dir_all(&self.staging_directory)
                    .and_then(|()| TempDir::new_in(&self.staging_directory));
                self.temporary_directory
                    .insert(temporary_directory.with_path_context("create", &self.staging_directory)?)
            }
        };
        Ok(temporary_directory.path().join(format!("{:016x}", fastrand::u64(..))))
    }

    /// Allocates the paths of a new file or directory. It is committed only if an edit refers to its
    /// `destination`.
    pub(crate) fn stage_path(&mut self, name: &str) -> Result<StagedPath> {
        let staged = StagedPath {
            path: self.allocate_temporary_path()?,
            destination: RootedPath::generate_store_path(name),
        };
        self.staged_paths.push(staged.clone());
        Ok(staged)
    }

    /// Records a move of `staged` to `to`. Any file or directory at `to` is first moved to the store.
    pub(crate) fn install_staged(&mut self, staged: &StagedPath, to: &Path) -> Result<()> {
        let rooted_path = self.store.to_rooted_path(to)?;
        let mut relocations = self.step.edits.iter().rev().filter_map(Edit::as_relocation);
        let is_occupied = match relocations
            .find(|relocation| relocation.from == rooted_path || relocation.to == rooted_path)
        {
            Some(last_relocation) => last_relocation.to == rooted_path,
            None => fs::symlink_metadata(to).is_ok(),
        };
        if is_occupied {
            self.move_to_store(to)?;
        }
        self.push_edit(Edit::Relocate(Relocation { from: staged.destination.clone(), to: rooted_path }));
        Ok(())
    }

    /// Records a move of `path` from the game to the store, and returns its destination.
    pub(crate) fn move_to_store(&mut self, path: &Path) -> Result<RootedPath> {
        let from = self.store.to_rooted_path(path)?;
        let to = self.store.generate_retained_path(&from);
        self.push_edit(Edit::Relocate(Relocation { from, to: to.clone() }));
        Ok(to)
    }

    /// Records a move of `from` to `to` within the game.
    pub(crate) fn rename_path(&mut self, from: &Path, to: &Path) -> Result<()> {
        let to = self.store.to_rooted_path(to)?;
        // Moving through the store lets a case-only rename work on a case-insensitive file system.
        let from = self.move_to_store(from)?;
        self.push_edit(Edit::Relocate(Relocation { from, to }));
        Ok(())
    }

    /// Iterates over the staged paths to which an edit refers.
    pub(crate) fn iter_referenced_staged_paths(&self) -> impl Iterator<Item = &StagedPath> {
        let referenced_paths: HashSet<_> = self.step.edits.iter().flat_map(Edit::list_rooted_paths).collect();
        self.staged_paths.iter().filter(move |staged| referenced_paths.contains(&staged.destination))
    }
}
