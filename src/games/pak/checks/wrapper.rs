//! Reports mods whose files are inside a wrapper directory, or that contain only nested paks.

use bstr::{BStr, ByteSlice};

use super::{PakCheckContext, ReinstallMod, format_truncated_list};
use crate::games::pak::{PakType, is_non_content};
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::{Layer, LayerOrigin};

pub(crate) fn check_wrapper_directories(
    context: &PakCheckContext<'_>,
    snapshot: &GameSnapshot,
) -> Vec<Finding> {
    let mods = context.paks.iter_mounted(snapshot).filter(|(_, layer, _)| layer.origin != LayerOrigin::Stock);
    let findings = mods.flat_map(|(_, layer, pak)| match pak.pak_type {
        PakType::Loose => check_loose_layer(context, layer),
        PakType::Archive | PakType::Directory => {
            check_packed_layer(context, layer, pak.pak_type).into_iter().collect()
        }
    });
    findings.collect()
}

/// Returns the part of `key` before its first content directory.
fn find_wrapper_prefix<'k>(context: &PakCheckContext<'_>, key: &'k [u8]) -> Option<&'k BStr> {
    let mut start = 0;
    for part in key.split_inclusive(|byte| b"/\\".contains(byte)) {
        let directory = part.strip_suffix(b"/").or(part.strip_suffix(b"\\"))?;
        if context.content_directories.iter().any(|known| directory.eq_ignore_ascii_case(known.as_bytes())) {
            return Some(key[..start].as_bstr());
        }
        start += part.len();
    }
    None
}

fn iter_content_keys(layer: &Layer) -> impl Iterator<Item = &BStr> {
    layer.entries.iter().map(|entry| entry.get_key()).filter(|key| !is_non_content(key))
}

fn check_packed_layer(context: &PakCheckContext<'_>, layer: &Layer, pak_type: PakType) -> Option<Finding> {
    let wrappers = || iter_content_keys(layer).filter_map(|key| find_wrapper_prefix(context, key));
    if wrappers().any(|wrapper| wrapper.is_empty()) {
        return None;
    }
    // Some engines do mount the paks inside a pk3dir.
    let is_pak = |key: &&BStr| {
        pak_type == PakType::Archive && key.to_ascii_lowercase().ends_with_str(context.extension)
    };
    let name = &layer.name;
    let paks = format_truncated_list(iter_content_keys(layer).filter(is_pak));
    let (check_id, message) = match wrappers().next() {
        _ if !paks.is_empty() => (
            "nested-pak",
            format!("{name} only holds {paks}, and the game does not open a pak inside a pak."),
        ),
        Some(wrapper) => (
            "wrapper-folder",
            format!("The files in {name} lie inside `{wrapper}`, where the game never looks."),
        ),
        None => return None,
    };
    Some(
        Finding::new(check_id, Severity::Warning, message)
            .with_layer(layer)
            .with_fix("Repack it", ReinstallMod(layer.path.clone())),
    )
}

fn check_loose_layer(context: &PakCheckContext<'_>, layer: &Layer) -> Vec<Finding> {
    let wrappers =
        iter_content_keys(layer).filter_map(|key| find_wrapper_prefix(context, key)?.split_once_str("/"));
    // Some engines manage `mods/` or `downloads/` themselves.
    let mut directories: Vec<_> = wrappers.map(|(directory, _)| directory.to_str_lossy()).collect();
    directories.retain(|directory| {
        !["mods", "downloads"].iter().any(|reserved_name| directory.eq_ignore_ascii_case(reserved_name))
    });
    directories.dedup();
    let build_finding = |directory: &std::borrow::Cow<'_, str>| {
        let message = format!(
            "The mod in the folder {directory} does nothing: the game does not look in subfolders for mods."
        );
        let path = layer.path.join(&**directory);
        let finding = Finding::new("wrapper-folder", Severity::Warning, message)
            .with_file(&path, None)
            .with_layer(layer);
        finding.with_fix("Pack it", ReinstallMod(path))
    };
    directories.iter().map(build_finding).collect()
}
