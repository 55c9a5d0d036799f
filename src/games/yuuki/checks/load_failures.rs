//! Finds content of `mods/` that the game fails to load. It reads all of it at start-up, enabled or not.

use std::path::{Path, PathBuf};

use super::{CheckContext, attach_location};
use crate::games::yuuki::find_unused_path;
use crate::games::yuuki::problem::{FailureMode, LoadFailure};
use crate::model::{Finding, GameSnapshot, Intent, Severity};
use crate::state::ChangeBuilder;

pub(super) fn check_load_failures(context: &CheckContext, _: &GameSnapshot) -> Vec<Finding> {
    let directories = &context.game.directories;
    let mut findings = Vec::new();
    for (layer, pack) in context
        .game
        .iter_packs()
        .filter(|(layer, _)| layer.path.starts_with(directories.get_mods_directory()))
    {
        let Some(LoadFailure { failure_mode, location, cause }) = &pack.load_failure else { continue };
        let (severity, effect) = match failure_mode {
            FailureMode::HangsAtStartup => (Severity::Error, "the game never finishes starting"),
            FailureMode::StopsLoading => {
                (Severity::Error, "the game starts with an error and stops reading mods")
            }
            FailureMode::ShowsError => (Severity::Warning, "the game starts with an error"),
            FailureMode::HangsIfEnabled => {
                (Severity::Warning, "ticking it in the game's own options hangs New Game")
            }
        };
        let message = format!("While {} lies in mods/, {effect} ({location}: {cause}).", layer.name);
        let mut finding = attach_location(Finding::new("upsets-game", severity, message), layer, location);
        if !layer.is_locked() {
            let intent = create_move_intent(&layer.path, Some(directories.get_library_directory()));
            finding = finding.with_fix("Keep it where only Pakstack reads it", intent);
        }
        findings.push(finding);
    }
    for (path, cause) in &context.game.unrecognized_paths {
        let name = path.file_name().unwrap_or_default().display();
        let message = format!("While {name} lies in mods/, the game starts with an error: {cause}");
        let finding = Finding::new("stray-file", Severity::Warning, message).with_file(path, None);
        findings.push(finding.with_fix("Set it aside", create_move_intent(path, None)));
    }
    findings
}

/// Creates an intent that moves `path` into `directory`, or else to the store's retained files.
fn create_move_intent(path: &Path, directory: Option<PathBuf>) -> impl Intent + use<> {
    let path = path.to_owned();
    move |snapshot: &GameSnapshot, change: &mut ChangeBuilder| {
        let name = path.file_name().unwrap_or_default();
        let destination = match directory.as_ref().map(|directory| find_unused_path(directory, name)) {
            Some(destination) => change.rename_path(&path, &destination).map(|()| destination)?,
            None => snapshot.store.resolve_path(&change.move_to_store(&path)?)?,
        };
        change.set_label(format!("Moved {} out of mods/", name.display()));
        change.notes.push(format!("It is now {}.", destination.display()));
        Ok(())
    }
}
