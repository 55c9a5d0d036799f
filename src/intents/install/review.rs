//! Inspects newly installed mods in the resulting snapshot: what masks them, and which versions they duplicate.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use super::InstallMods;
use crate::model::GameSnapshot;
use crate::resolver::{ContentSet, EntryRef, KeyId, KeyStatus, Layer, LayerId, LayerOrigin};
use crate::state::{InstallOutcome, InstalledMod};
use crate::text::format_name_list;

/// The words that mark a release in a file name, besides its digits.
const RELEASE_WORDS: &[&str] =
    &["v", "ver", "version", "alpha", "beta", "rc", "final", "fix", "fixed", "new", "old"];

impl InstallMods {
    /// Completes the receipts in `outcomes` from `snapshot`, in which the mods are installed. Returns notes
    /// about masked mods and other versions.
    pub(crate) fn review_outcomes(
        snapshot: &GameSnapshot,
        outcomes: &mut [(PathBuf, InstallOutcome)],
    ) -> Vec<String> {
        if outcomes.is_empty() {
            return Vec::new();
        }
        let content = &snapshot.content;
        let receipts = outcomes.iter().filter_map(|(_, outcome)| outcome.as_receipt());
        let new_ids: HashSet<_> = receipts.flat_map(|receipt| &receipt.mods).map(|item| &item.id).collect();
        let mut layers_by_base_name: HashMap<String, Vec<LayerId>> = HashMap::new();
        for (id, layer) in content.iter_layers() {
            if layer.origin == LayerOrigin::Mod && !layer.is_locked() && !new_ids.contains(&layer.id) {
                layers_by_base_name.entry(strip_version(&layer.name)).or_default().push(id);
            }
        }
        let mut notes = Vec::new();
        for (_, outcome) in outcomes {
            let InstallOutcome::Installed(receipt) = outcome else { continue };
            for installed in &mut receipt.mods {
                let Some(layer) = content.find_layer_id(&installed.id) else { continue };
                let masking_note = review_masking(content, layer, installed);
                notes.extend(masking_note.clone());
                let candidates =
                    layers_by_base_name.get(&strip_version(&installed.name)).into_iter().flatten();
                let mut versions = candidates.filter(|&&other| is_other_version(content, layer, other));
                if let Some(&other) = versions.next() {
                    let other = content.get_layer(other);
                    installed.other_version = Some(other.id.clone());
                    let note = format!("{} seems to be another version of {}.", installed.name, other.name);
                    installed.version_notes.push(note.clone());
                    if installed.masked_by.iter().all(|name| *name == other.name) {
                        installed.version_notes.extend(masking_note);
                    }
                    notes.push(note);
                }
            }
        }
        notes
    }
}

/// Records in `installed` the layers that mask `layer`. Returns a note if they mask most of its content.
fn review_masking(content: &ContentSet, layer: LayerId, installed: &mut InstalledMod) -> Option<String> {
    if !content.get_layer_state(layer).is_active() {
        return None;
    }
    let mut masking_names = BTreeSet::new();
    let mut masked_count = 0;
    let mut win_count = 0;
    for (index, &key) in (0..).zip(content.get_layer_keys(layer)) {
        let Some(winner) = content.get_winner(key) else { continue };
        let entry = content.get_entry(EntryRef { layer, index });
        if is_non_content(content, key) {
            continue;
        } else if winner.layer == layer {
            win_count += 1;
        } else if !entry.is_identical_to(content.get_entry(winner)) {
            masked_count += 1;
            masking_names.insert(content.get_layer(winner.layer).name.clone());
        }
    }
    installed.masked_by = masking_names.into_iter().collect();
    installed.is_mostly_masked = masked_count > 0 && masked_count >= win_count;
    let extent = if win_count == 0 { "fully" } else { "mostly" };
    installed.is_mostly_masked.then(|| {
        let names = format_name_list(&installed.masked_by);
        format!("{} is {extent} masked by {names}. Move it higher to use it.", installed.name)
    })
}

fn is_non_content(content: &ContentSet, key: KeyId) -> bool {
    content.get_key_status(key) == KeyStatus::NonContent
}

/// Returns whether the layers are in one directory, and share at least half of the smaller one's keys.
fn is_other_version(content: &ContentSet, layer: LayerId, other: LayerId) -> bool {
    let get_directory = |layer: &Layer| layer.id.as_str().split('/').rev().nth(1).map(str::to_owned);
    let is_nested = |layer: &Layer| layer.id.as_str().matches('/').count() > 1;
    let (new_layer, old_layer) = (content.get_layer(layer), content.get_layer(other));
    if is_nested(new_layer) && get_directory(new_layer) != get_directory(old_layer) {
        return false;
    }
    let collect_keys = |layer| content.get_layer_keys(layer).iter().copied().collect::<HashSet<KeyId>>();
    let (keys, other_keys) = (collect_keys(layer), collect_keys(other));
    let shared_count = keys.intersection(&other_keys).count();
    // Maps of one series share their textures, but not the files that are named after the map.
    let is_named_file = |key: &&KeyId| content.get_key_text(**key).starts_with(b"maps/");
    let has_other_map = other_keys.iter().any(|key| is_named_file(&key))
        && !keys.intersection(&other_keys).any(|key| is_named_file(&key));
    shared_count > 0 && 2 * shared_count >= keys.len().min(other_keys.len()) && !has_other_map
}

/// Returns the lower-case words of the file name `name`, without its extension, numbers and release words.
/// A series name such as `pak1` is returned whole, because its members complement each other.
fn strip_version(name: &str) -> String {
    let name = name.to_lowercase();
    let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
    let words = stem.split(|character: char| !character.is_alphabetic());
    let words: Vec<&str> = words.filter(|word| word.len() > 1 && !RELEASE_WORDS.contains(word)).collect();
    if matches!(words[..], [] | ["pak"]) { name.clone() } else { words.join("-") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strip_version_returns_equal_names_only_when_release_markers_differ() {
        assert_eq!(strip_version("HUD-v9.pk3"), strip_version("hud_1.10b beta (1).pk3"));
        assert_ne!(strip_version("hud-red.pk3"), strip_version("hud-blue.pk3"));
        assert_ne!(strip_version("pak0.pk3"), strip_version("pak1.pk3"));
    }
}
