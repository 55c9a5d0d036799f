//! Matches a requested path to entries as OpenSpades does, including its fallback to `.weak` files.

use bstr::ByteSlice;

use crate::games::pak::PakType;
use crate::model::OperatingSystem;
use crate::resolver::{
    Candidate, CandidateStatus, ContentSet, EntryRef, LayerOrigin, NewEntry, ResolutionReason,
    is_equal_folded,
};

const WEAK_SUFFIX: &[u8] = b".weak";
const MAX_ENTRY_NAME_BYTES: usize = 512;

const NAME_TOO_LONG: ResolutionReason =
    ResolutionReason::new("long-name", "the game cannot match a name of over 512 bytes");
const PATH_MISMATCH: ResolutionReason =
    ResolutionReason::new("other-spelling", "it does not answer this spelling of the path");

fn strip_weak_suffix(name: &[u8], is_case_sensitive: bool) -> Option<&[u8]> {
    let (base_name, suffix) = name.split_at_checked(name.len().checked_sub(WEAK_SUFFIX.len())?)?;
    (suffix == WEAK_SUFFIX || (!is_case_sensitive && suffix.eq_ignore_ascii_case(WEAK_SUFFIX)))
        .then_some(base_name)
}

/// Excludes names that are too long, and makes `KEY.weak` a fallback entry for `KEY`.
pub(super) fn classify_entry(entry: &mut NewEntry<'_>, pak_type: PakType) {
    entry.exclusion_reason =
        (pak_type == PakType::Archive && entry.key.len() > MAX_ENTRY_NAME_BYTES).then_some(NAME_TOO_LONG);
    if let Some(key) = strip_weak_suffix(entry.key, entry.is_exact) {
        entry.source_name = Some(entry.key);
        entry.key = key;
        entry.is_fallback = true;
    }
}

/// Returns the candidates that answer `request` when the game runs on `os`, the winner first.
pub(super) fn find_candidates(os: OperatingSystem, content: &ContentSet, request: &[u8]) -> Vec<Candidate> {
    // The operating system normalizes the paths of loose files. Archives match `request` literally.
    let disk_path = if os == OperatingSystem::Windows {
        normalize_path(&request.replace("\\", "/"))
    } else {
        normalize_path(request)
    };
    let find_exclusion_reason = |reference: EntryRef, is_weak_request: bool| {
        let entry = content.get_entry(reference);
        let name = if is_weak_request { entry.get_source_name() } else { entry.get_key() };
        match content.get_layer(reference.layer).origin {
            LayerOrigin::Loose if disk_path.contains(&b'\\') => Some(PATH_MISMATCH),
            LayerOrigin::Loose if entry.is_exact() && is_equal_folded(name, &disk_path) => {
                (name != disk_path).then_some(ResolutionReason::CASE_MISMATCH)
            }
            LayerOrigin::Loose => (!is_equal_folded(name, &disk_path)).then_some(PATH_MISMATCH),
            _ => (!is_equal_folded(name, request)).then_some(PATH_MISMATCH),
        }
    };
    let resolve_key = |key: &[u8], is_weak_request| {
        let key = content.find_key(key)?;
        Some(content.list_request_candidates(key, |entry| find_exclusion_reason(entry, is_weak_request)))
    };
    // A request for `x.weak` matches that file, whose key is `x`, before any `x.weak.weak`.
    let weak_name_stack =
        strip_weak_suffix(&disk_path, false).and_then(|base_name| resolve_key(base_name, true));
    let mut stacks: Vec<_> = [weak_name_stack, resolve_key(&disk_path, false), resolve_key(request, false)]
        .into_iter()
        .flatten()
        .collect();
    let resolved_index = stacks
        .iter()
        .position(|stack| stack.first().is_some_and(|top| top.status == CandidateStatus::Winner));
    if stacks.is_empty() { Vec::new() } else { stacks.swap_remove(resolved_index.unwrap_or(0)) }
}

fn normalize_path(path: &[u8]) -> Vec<u8> {
    let mut parts: Vec<&[u8]> = Vec::new();
    for part in path.split_str("/") {
        match part {
            b"" | b"." => {}
            b".." if parts.last().is_some_and(|last| last != b"..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    bstr::join("/", parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalize_path_keeps_parent_component_when_it_leaves_the_root() {
        assert_eq!(normalize_path(b"./Gfx//Old/../Sight.tga"), b"Gfx/Sight.tga");
        assert_eq!(normalize_path(b"Gfx/../../Sight.tga"), b"../Sight.tga");
    }
}
