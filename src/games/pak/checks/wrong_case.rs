//! Reports loose files that do not override a stock file because their letter case differs.

use super::{ContentTransform, PakCheckContext, RewriteFiles, format_truncated_list};
use crate::games::pak::PakType;
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::{CandidateStatus, KeyId, KeyStatus, Layer, LayerId, LayerOrigin, ResolutionReason};

pub(crate) fn check_path_case(context: &PakCheckContext<'_>, snapshot: &GameSnapshot) -> Vec<Finding> {
    let unpacked = context.paks.iter_mounted(snapshot).filter(|(.., pak)| pak.pak_type != PakType::Archive);
    let check_layer = |(id, layer, _): (LayerId, &Layer, _)| {
        let files: Vec<_> = snapshot
            .content
            .get_layer_keys(id)
            .iter()
            .filter_map(|&key| find_case_mismatch(snapshot, id, key))
            .collect();
        let (first, requested_key, _) = files.first()?;
        let message = format!(
            "The game ignores {}, because on this system capitals must match. It asks for {requested_key}.",
            format_truncated_list(files.iter().map(|(path, ..)| path))
        );
        let file = layer.path.join(first.to_string());
        let finding = Finding::new("wrong-case", Severity::Warning, message)
            .with_key(requested_key)
            .with_file(file, None)
            .with_layer(layer);
        Some(finding.with_fix("Rename to match", RewriteFiles { layer: layer.id.clone(), files }))
    };
    unpacked.filter_map(check_layer).collect()
}

/// Returns the rename with which the entry of `layer` would match the stock spelling of `key`.
fn find_case_mismatch(
    snapshot: &GameSnapshot,
    layer: LayerId,
    key: KeyId,
) -> Option<(bstr::BString, bstr::BString, ContentTransform)> {
    let content = &snapshot.content;
    if content.get_key_status(key) == KeyStatus::Absent {
        return None;
    }
    let stack = content.list_candidates(key);
    // A layer with several spellings of the key needs no rename.
    let &[layer_candidate] =
        &stack.iter().filter(|candidate| candidate.entry.layer == layer).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let stock = stack
        .iter()
        .find(|candidate| snapshot.get_entry_layer(candidate.entry).origin == LayerOrigin::Stock)?;
    let actual_entry = content.get_entry(layer_candidate.entry);
    let requested_key = content.get_entry(stock.entry).get_key();
    let is_ignored = layer_candidate.status == CandidateStatus::Unused(ResolutionReason::CASE_MISMATCH)
        && !(content.rules().is_non_content)(requested_key);
    // A fallback entry keeps its suffix, such as `.weak`.
    let suffix = actual_entry.get_source_name().get(actual_entry.get_key().len()..)?;
    is_ignored.then(|| {
        (
            actual_entry.get_source_name().into(),
            [requested_key, suffix].concat().into(),
            ContentTransform::Unchanged,
        )
    })
}
