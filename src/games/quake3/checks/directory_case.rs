//! Reports a game directory that the engine does not find, because its letter case differs.

use std::path::PathBuf;

use crate::games::idtech3::IdTech3Game;
use crate::games::pak::list_subdirectories;
use crate::games::quake3::detect::has_pk3_files;
use crate::model::{Finding, GameSnapshot, Intent, Severity};
use crate::state::ChangeBuilder;
use crate::{Result, get_file_name};

pub(super) fn check_directory_case(game: &IdTech3Game, snapshot: &GameSnapshot) -> Vec<Finding> {
    if !game.engine.spec.listing_rules.case_sensitive_disk {
        return Vec::new();
    }
    let search_directories = &game.engine.search_directories;
    let mut findings = Vec::new();
    for root in &snapshot.config.roots {
        for name in list_subdirectories(&root.path) {
            let Some(expected) = search_directories.iter().find(|other| other.eq_ignore_ascii_case(&name))
            else {
                continue;
            };
            let from = root.path.join(&name);
            let to = root.path.join(expected);
            // Equal canonical paths mean the same name, a link, or a file system that ignores case.
            if from.canonicalize().ok() == to.canonicalize().ok() || !has_pk3_files(&from) {
                continue;
            }
            let problem =
                format!("The game ignores the folder {name}, because on this system capitals must match.");
            let create_finding = |remedy: String| {
                Finding::new("folder-case", Severity::Error, format!("{problem} {remedy}"))
                    .with_file(&from, None)
            };
            findings.push(if to.exists() {
                create_finding(format!("Move its files to {expected}."))
            } else {
                create_finding(format!("It looks for {expected}."))
                    .with_fix(format!("Rename to {expected}"), RenameDirectory { from: from.clone(), to })
            });
        }
    }
    findings
}

/// Renames the directory `from` to `to`.
struct RenameDirectory {
    from: PathBuf,
    to: PathBuf,
}

impl Intent for RenameDirectory {
    fn build_change(&self, _: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        change.set_label(format!("Renamed {} to {}", get_file_name(&self.from), get_file_name(&self.to)));
        change.rename_path(&self.from, &self.to)
    }
}
