//! Reports entries that the engine lists but cannot decompress. The engine does not fall back to another copy.

use super::{PakCheckContext, format_truncated_list};
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::{EntryRef, LayerId};

pub(crate) fn check_unreadable_entries(
    context: &PakCheckContext<'_>,
    snapshot: &GameSnapshot,
) -> Vec<Finding> {
    let findings = context.paks.iter_mounted(snapshot).filter_map(|(id, layer, pak)| {
        let finding =
            build_unreadable_finding("unreadable-entry", snapshot, id, &pak.listing.unreadable_entries)?;
        Some(finding.with_repack_fix(layer))
    });
    findings.collect()
}

/// Builds one finding for `entries`, the index and cause of each unreadable entry of `layer`. Its severity is
/// [`Severity::Error`] if one of them is a winner.
pub(crate) fn build_unreadable_finding(
    check_id: &'static str,
    snapshot: &GameSnapshot,
    layer: LayerId,
    entries: &[(usize, &'static str)],
) -> Option<Finding> {
    let content = &snapshot.content;
    let entry_refs = entries.iter().map(|&(index, cause)| (EntryRef { layer, index: index as u32 }, cause));
    let (loaded, unused): (Vec<_>, Vec<_>) = entry_refs.partition(|&(entry_ref, _)| {
        content.get_winner(content.get_entry_key(entry_ref)) == Some(entry_ref)
            && !(content.rules().is_non_content)(content.get_entry(entry_ref).get_key())
    });
    let (severity, entry_refs, consequence) = if loaded.is_empty() {
        (Severity::Note, unused, "For now it has no need to")
    } else {
        (Severity::Error, loaded, "It will fail there, without trying another copy")
    };
    let &(first, cause) = entry_refs.first()?;
    let layer = content.get_layer(layer);
    let files = format_truncated_list(
        entry_refs.iter().map(|&(entry_ref, _)| content.get_entry(entry_ref).get_source_name()),
    );
    let message = format!("The game cannot read {files} in {}: {cause}. {consequence}.", layer.name);
    Some(
        Finding::new(check_id, severity, message)
            .with_layer(layer)
            .with_key(content.get_entry(first).get_key()),
    )
}
