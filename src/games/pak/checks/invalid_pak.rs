//! Reports paks that the engine cannot open, or lists only in part.

use super::PakCheckContext;
use crate::games::pak::PakFault;
use crate::model::{Finding, GameSnapshot, Severity};

pub(crate) fn check_invalid_paks(context: &PakCheckContext<'_>, snapshot: &GameSnapshot) -> Vec<Finding> {
    let findings = context.paks.iter_mounted(snapshot).filter_map(|(_, layer, pak)| {
        let fault = pak.listing.fault.as_ref()?;
        let description = match fault {
            PakFault::Io(_) => format!("{} {fault}", layer.name),
            _ => format!("{} is {fault}", layer.name),
        };
        if pak.listing.unmountable {
            let finding = if context.invalid_pak_is_fatal && layer.list_entry.is_none() {
                Finding::new("bad-pak", Severity::Error, format!("The game will not start: {description}."))
            } else {
                Finding::new("bad-pak", Severity::Warning, format!("{description}, so the game skips it."))
            };
            Some(finding.with_layer(layer).with_repack_fix(layer))
        } else if pak.listing.unreadable_entries.is_empty() {
            let finding =
                Finding::new("damaged-pak", Severity::Warning, format!("{description}. Download it again."));
            Some(finding.with_layer(layer).with_disable_fix(layer))
        } else {
            // `check_unreadable_entries` reports this pak.
            None
        }
    });
    findings.collect()
}
