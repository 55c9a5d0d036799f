//! Reports an arena file at which the game stops reading, so that its maps are absent from the menus.

use super::content::ModContent;
use crate::Result;
use crate::games::idtech3::references::{Defect, DefectKind};
use crate::model::{Finding, Severity};
use crate::resolver::fold_key;

pub(super) fn check_arena_files(content: &ModContent<'_>) -> Result<Vec<Finding>> {
    let defects = content.iter_defects().filter(|defect| {
        matches!(defect.kind, DefectKind::Arena)
            && fold_key(content.get_key(defect.index)).starts_with(b"scripts/")
    });
    let build_finding = |Defect { index, cause, line, .. }: &Defect| {
        let key = content.get_key(*index);
        let message =
            format!("The game's menu may omit maps that {key} in {} lists: {cause}.", content.layer.name);
        content.create_finding("bad-arena", Severity::Warning, (*index, *line), message)
    };
    Ok(defects.map(build_finding).collect())
}
