//! Finds external modifications of `mods/__BUILT-IN/`.

use super::CheckContext;
use crate::games::yuuki::{BUILT_IN_PACK_ID, find_unused_path, plan};
use crate::model::{Finding, GameSnapshot, Severity};
use crate::state::ChangeBuilder;

pub(super) fn check_output_directory(context: &CheckContext, snapshot: &GameSnapshot) -> Vec<Finding> {
    let directories = context.game.directories.clone();
    let skipped_files = plan::describe_skipped_files(&directories).into_iter();
    let mut findings: Vec<Finding> =
        skipped_files.map(|message| Finding::new("left-out", Severity::Warning, message)).collect();
    for directory in snapshot.store.find_retained_paths(plan::EDITED_FILES_BACKUP) {
        let message = format!("Files that were edited or added in mods/{BUILT_IN_PACK_ID} are kept for you.");
        findings.push(Finding::new("set-aside", Severity::Note, message).with_file(directory, None));
    }
    if !context.game.is_output_unmanaged {
        findings.extend(plan::list_modified_files(&directories).into_iter().map(|path| {
            let message = "A file that Pakstack generates was edited. The next change sets the edited copy \
                           aside. Edit the mod instead, or replace the definition.";
            Finding::new("edited-output", Severity::Warning, message).with_file(path, None)
        }));
        return findings;
    }
    let severity = if plan::is_output_required(snapshot) { Severity::Warning } else { Severity::Note };
    let message = format!(
        "mods/{BUILT_IN_PACK_ID} was not written by Pakstack. The game takes it for its own content, and no mod can be \
         turned on until it has another name."
    );
    let finding = Finding::new("foreign-built-in", severity, message)
        .with_file(directories.get_output_directory(), None);
    findings.push(finding.with_fix(
        "Make it an ordinary mod",
        move |_: &GameSnapshot, change: &mut ChangeBuilder| {
            let destination = find_unused_path(&directories.get_mods_directory(), "My built-in".as_ref());
            change.set_label(format!(
                "Renamed {BUILT_IN_PACK_ID} to {}",
                destination.file_name().unwrap_or_default().display()
            ));
            change.rename_path(&directories.get_output_directory(), &destination)
        },
    ));
    findings
}
