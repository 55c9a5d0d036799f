//! Reports a pk3 that is directly in a root, and not in a game directory.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use crate::games::pak::checks::ReinstallMod;
use crate::model::{Finding, GameSnapshot, Severity};

pub(crate) fn check_misplaced_paks(snapshot: &GameSnapshot) -> Vec<Finding> {
    let entries = snapshot
        .config
        .roots
        .iter()
        .flat_map(|root| fs::read_dir(&root.path).into_iter().flatten().flatten());
    let is_pk3 = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pk3")) && path.is_file()
    };
    let misplaced_paks: BTreeSet<PathBuf> = entries.map(|entry| entry.path()).filter(is_pk3).collect();
    let build_finding = |path: PathBuf| {
        let name = path.file_name().unwrap_or_default().display();
        let message = format!("The game never loads {name}: it is not inside a game folder.");
        let finding = Finding::new("unmounted-pak", Severity::Warning, message).with_file(&path, None);
        finding.with_fix("Install it", ReinstallMod(path))
    };
    misplaced_paks.into_iter().map(build_finding).collect()
}
