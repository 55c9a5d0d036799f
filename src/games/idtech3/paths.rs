//! How a Quake engine interprets file names, entry paths and requests.

use bstr::ByteSlice;

use crate::games::pak::{PakSet, PakType, is_non_content};
use crate::resolver::{Candidate, ContentSet, EntryRef, KeyRules, NewEntry, ResolutionReason};

pub(super) const KEY_RULES: KeyRules =
    KeyRules { is_folded: true, last_duplicate_wins: true, is_non_content };

pub(super) const PARENT_DIRECTORY: ResolutionReason =
    ResolutionReason::new("two-dots", "the engine refuses any path with `../` or `::` in it");
const PATH_TRAVERSAL: ResolutionReason =
    ResolutionReason::new("two-dots", "the engine refuses any path with `..` or `::` in it");
const LEADING_SLASH: ResolutionReason =
    ResolutionReason::new("leading-slash", "the engine drops the leading slash of a request");
const PACKED_CONFIG: ResolutionReason =
    ResolutionReason::new("packed-config", "the engine never loads this file from a pk3");
const EXACT_CASE: ResolutionReason =
    ResolutionReason::new("exact-case", "a file beside it is spelt exactly as requested");

/// Returns the type of pak that the child `name` of a game directory is, if it is one.
pub(crate) fn detect_pak_type(name: &[u8], is_directory: bool) -> Option<PakType> {
    let (extension, pak_type) =
        if is_directory { ("pk3dir", PakType::Directory) } else { ("pk3", PakType::Archive) };
    has_extension(name, &[extension]).then_some(pak_type)
}

/// Returns whether the text after the last dot of `path` is one of `extensions`, in any letter case.
pub(crate) fn has_extension(path: &[u8], extensions: &[&str]) -> bool {
    let Some(dot_index) = path.rfind_byte(b'.') else { return false };
    extensions.iter().any(|extension| path[dot_index + 1..].eq_ignore_ascii_case(extension.as_bytes()))
}

pub(super) fn has_path_traversal(path: &[u8]) -> bool {
    // This runs for every entry, and most paths have a single dot near their end.
    let start_index = memchr::memchr2(b'.', b':', path).unwrap_or(path.len());
    path[start_index..].array_windows().any(|pair| pair == b".." || pair == b"::")
}

/// Sets the exclusion reason of an `entry` that the engine never loads. `settings_file` is the name of the
/// file in which the engine saves its variables.
pub(crate) fn classify_entry(entry: &mut NewEntry<'_>, pak_type: PakType, settings_file: &str) {
    if has_path_traversal(entry.key) {
        entry.exclusion_reason = Some(PATH_TRAVERSAL);
    } else {
        classify_entry_allowing_dots(entry, pak_type, settings_file);
    }
}

/// Like [`classify_entry`], for an engine that also loads its configuration from pk3s.
pub(super) fn classify_entry_allowing_config(entry: &mut NewEntry<'_>, _: PakType) {
    classify_entry(entry, PakType::Loose, "");
}

/// Like [`classify_entry`], for an engine that accepts `..` and `::` in paths.
pub(crate) fn classify_entry_allowing_dots(entry: &mut NewEntry<'_>, pak_type: PakType, settings_file: &str) {
    if matches!(entry.key.first(), Some(b'/' | b'\\')) {
        entry.exclusion_reason = Some(LEADING_SLASH);
    } else if pak_type == PakType::Archive && is_startup_config(entry.key, settings_file) {
        entry.exclusion_reason = Some(PACKED_CONFIG);
    }
}

/// Returns whether `key` is `autoexec.cfg` or `settings_file`.
pub(crate) fn is_startup_config(key: &[u8], settings_file: &str) -> bool {
    ["autoexec.cfg", settings_file].iter().any(|name| key.eq_ignore_ascii_case(name.as_bytes()))
}

/// Returns the candidates for `request`, the winner first. Outside archives, the letter case can exclude one.
pub(super) fn find_candidates(paks: &PakSet, content: &ContentSet, request: &[u8]) -> Vec<Candidate> {
    let request = request.replace("\\", "/");
    let request = request.trim_prefix(b"/");
    let Some(key) = content.find_key(request) else { return Vec::new() };
    let is_exact_match = |entry| content.get_entry(entry).get_key() == request;
    content.list_request_candidates(key, |entry: EntryRef| {
        if is_exact_match(entry) {
            None
        } else if content.get_entry(entry).is_exact() {
            Some(ResolutionReason::CASE_MISMATCH)
        } else {
            let pak = paks.find_by_id(&content.get_layer(entry.layer).id);
            let is_unpacked = pak.is_some_and(|pak| pak.pak_type != PakType::Archive);
            let is_exact_sibling = |other: EntryRef| other.layer == entry.layer && is_exact_match(other);
            (is_unpacked && content.iter_key_entries(key).any(is_exact_sibling)).then_some(EXACT_CASE)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detect_pak_type_requires_extension_of_file_type() {
        assert_eq!(detect_pak_type(b"a.PK3", false), Some(PakType::Archive));
        assert_eq!(detect_pak_type(b"a.pk3dir", true), Some(PakType::Directory));
        assert_eq!(detect_pak_type(b"a.pk3", true), None);
        assert_eq!(detect_pak_type(b"pk3", false), None);
    }

    #[test]
    fn has_path_traversal_finds_pair_after_single_dot() {
        assert!(has_path_traversal(b"a.b/c..d"));
        assert!(has_path_traversal(b"a::b"));
        assert!(!has_path_traversal(b"a.:b.tga"));
    }
}
