//! Previews the effect of enabling or disabling a mod.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::sum_by_layer;
use crate::intents::SetEnabled;
use crate::model::{GameSnapshot, Intent};
use crate::resolver::{ContentSet, EntryRef, KeyId, LayerId};
use crate::state::ChangeBuilder;
use crate::text::CountNoun;
use crate::{Progress, Result};

/// The maximum number of summary lines for one kind of effect.
const MAX_LINES_PER_EFFECT: usize = 4;

/// The winner of one key before and after a toggle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WinnerChange {
    /// The key, in [`GameSnapshot::get_assets`].
    pub key: KeyId,
    /// The current winner.
    pub(crate) before: Option<EntryRef>,
    /// The winner after the toggle.
    pub(crate) after: Option<EntryRef>,
}

/// The effect of toggling one mod.
pub struct TogglePreview {
    /// Whether the toggle enables the mod.
    pub enabled: bool,
    /// The keys for which the game would load different content, sorted by key text.
    pub changes: Vec<WinnerChange>,
    /// One line for each effect, such as "Replaces 9 files of pak0.pk3".
    pub(crate) summary: Vec<String>,
}

impl TogglePreview {
    /// Toggles `layer` in a clone of `snapshot`, so that pins, duplicate paks and the order behave as they do
    /// in a real change.
    pub fn from_layer(snapshot: &GameSnapshot, layer: LayerId) -> Result<Self> {
        let enabled = !snapshot.content.get_layer_state(layer).enabled;
        let mut change = ChangeBuilder::new(snapshot.store.clone(), PathBuf::new(), Progress::default());
        SetEnabled::from_mod(&snapshot.content.get_layer(layer).id, enabled)
            .build_change(snapshot, &mut change)?;
        let current = &snapshot.get_assets().content;
        let mut toggled_snapshot = snapshot.clone();
        toggled_snapshot.apply_edits(&change.step.edits);
        let toggled = &toggled_snapshot.get_assets().content;
        let noun = snapshot.kind.key_noun;

        let keys = list_affected_keys(current, toggled);
        let changes: Vec<WinnerChange> = keys
            .iter()
            .map(|&key| WinnerChange { key, before: current.get_winner(key), after: toggled.get_winner(key) })
            .filter(|change| change.is_effective(current))
            .collect();

        let winner_pairs = changes.iter().filter_map(|change| change.before.zip(change.after));
        let mut summary = if enabled {
            format_layer_lines(current, noun, "Replaces", "of", winner_pairs.map(|(before, _)| before))
        } else {
            format_layer_lines(current, noun, "Brings back", "of", winner_pairs.map(|(_, after)| after))
        };
        let added_count = changes.iter().filter(|change| change.before.is_none()).count();
        let removed_count = changes.iter().filter(|change| change.after.is_none()).count();
        for (verb, count) in [("Adds", added_count), ("Takes away", removed_count)] {
            if count > 0 {
                summary.push(format!("{verb} {}", noun.format_count(count)));
            }
        }
        if summary.is_empty() {
            summary.push("Changes nothing that the game loads".into());
        }
        let masking_winners = keys
            .iter()
            .filter(|&&key| toggled.iter_masked_entries(key).any(|entry| entry.layer == layer))
            .filter_map(|&key| toggled.get_winner(key));
        summary.extend(format_layer_lines(current, noun, "Loses", "to", masking_winners));
        Ok(Self { enabled, changes, summary })
    }
}

impl WinnerChange {
    /// Returns whether the game would load different content for the key.
    fn is_effective(&self, content: &ContentSet) -> bool {
        match (self.before, self.after) {
            (Some(before), Some(after)) => {
                before != after && !content.get_entry(before).is_identical_to(content.get_entry(after))
            }
            (before, after) => before != after,
        }
    }
}

/// Returns the content keys of every layer whose state differs between `current` and `toggled`, sorted by text.
fn list_affected_keys(current: &ContentSet, toggled: &ContentSet) -> Vec<KeyId> {
    let changed_layers =
        current.order().iter().filter(|&&id| current.get_layer_state(id) != toggled.get_layer_state(id));
    let mut keys: Vec<KeyId> = changed_layers.flat_map(|&id| current.get_layer_keys(id)).copied().collect();
    // A shader file may replace the definitions in another layer's file of the same name.
    let entries = keys.iter().flat_map(|&key| current.iter_key_entries(key));
    let related_layers: BTreeSet<LayerId> = entries.map(|entry| entry.layer).collect();
    for id in related_layers {
        let definition_keys = &current.get_layer_keys(id)[current.get_layer(id).entries.get_file_count()..];
        keys.extend(
            definition_keys.iter().filter(|&&key| current.get_winner(key) != toggled.get_winner(key)),
        );
    }
    keys.retain(|&key| !(current.rules().is_non_content)(current.get_key_text(key)));
    keys.sort_by_cached_key(|&key| (current.get_key_text(key).to_ascii_lowercase(), key));
    keys.dedup();
    keys
}

/// Formats the number of `entries` in each layer as "`verb` 9 files `preposition` pak0.pk3". Beyond
/// [`MAX_LINES_PER_EFFECT`] layers, the smallest share the last line.
fn format_layer_lines(
    content: &ContentSet,
    noun: CountNoun,
    verb: &str,
    preposition: &str,
    entries: impl Iterator<Item = EntryRef>,
) -> Vec<String> {
    let format_line =
        |key_count: u32, name: &str| format!("{verb} {} {preposition} {name}", noun.format_count(key_count));
    let totals = sum_by_layer(content, entries.map(|entry| (entry.layer, 1)));
    let named_count =
        if totals.len() > MAX_LINES_PER_EFFECT { MAX_LINES_PER_EFFECT - 1 } else { totals.len() };
    let (named_totals, other_totals) = totals.split_at(named_count);
    let mut lines: Vec<String> = named_totals
        .iter()
        .map(|&(id, key_count)| format_line(key_count, &content.get_layer(id).name))
        .collect();
    if !other_totals.is_empty() {
        let key_count = other_totals.iter().map(|&(_, key_count)| key_count).sum();
        lines.push(format_line(
            key_count,
            &format!("{} more", CountNoun::MOD.format_count(other_totals.len())),
        ));
    }
    lines
}
