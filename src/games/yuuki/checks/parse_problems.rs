//! Reports the parse problems of each pack, by file and line.

use super::{CheckContext, attach_location};
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::LayerOrigin;

pub(super) fn check_parse_problems(context: &CheckContext, snapshot: &GameSnapshot) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (layer, pack) in context.game.iter_packs() {
        let severity =
            if snapshot.get_profile().is_enabled(layer) { Severity::Warning } else { Severity::Note };
        // Stock warnings are omitted: the built-in pack has a truncated description that users cannot fix.
        for problem in
            pack.problems.iter().filter(|problem| problem.is_skipped || layer.origin != LayerOrigin::Stock)
        {
            let message_suffix = if problem.is_skipped { " That part is left out." } else { "" };
            let message = format!("{}, {problem}.{message_suffix}", layer.name);
            findings.push(attach_location(
                Finding::new("pack-mistake", severity, message),
                layer,
                &problem.location,
            ));
        }
    }
    findings
}
