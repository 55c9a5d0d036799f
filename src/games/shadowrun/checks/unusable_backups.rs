//! Finds another patcher's backups that cannot supply the original songs.

use crate::games::shadowrun::{Shadowrun, VERIFY_FILES_HINT};
use crate::model::{Finding, GameSnapshot, Severity};

pub(super) fn check_unusable_backups(game: &Shadowrun, _: &GameSnapshot) -> Vec<Finding> {
    let message = "Another patcher's backup is not a whole soundtrack for this game, so the music shown as the original may be a mod.";
    let create_finding = |backup| {
        Finding::new("unusable-backup", Severity::Warning, format!("{message} {VERIFY_FILES_HINT}"))
            .with_file(backup, None)
    };
    game.originals.unusable_backups.iter().map(create_finding).collect()
}
