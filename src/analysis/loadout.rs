//! The alternatives of each loadout slot, and which of them the game loads.

use foldhash::HashMap;

use super::metadata::{AnnotationIndex, ModMetadata};
use crate::model::{GameSnapshot, LoadoutSlot, find_preferred_entry};
use crate::resolver::{Availability, EntryRef, LayerId, LayerOrigin};
use crate::state::DownloadRecords;

/// One slot with its alternatives.
pub(crate) struct SlotAlternatives {
    /// The slot.
    pub(crate) slot: &'static LoadoutSlot,
    /// The original, if the game has one, followed by the mods in order of their titles.
    pub(crate) alternatives: Vec<SlotAlternative>,
}

/// The files that one mod, or all stock layers together, have for a slot.
pub(crate) struct SlotAlternative {
    /// The layer that a choice pins.
    pub(crate) layer: LayerId,
    /// The mod's title, or "Original".
    pub(crate) title: String,
    /// The file that represents the alternative.
    pub(crate) preview: Option<EntryRef>,
    /// Its files in the slot.
    pub(crate) entries: Vec<EntryRef>,
}

/// The source of a slot's content in the game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SlotUsage {
    /// The index of the alternative that is pinned, or else that supplies the most files.
    pub(crate) current_index: Option<usize>,
    /// Whether the profile pins the slot.
    pub(crate) is_pinned: bool,
    /// Whether another mod wins one of the current alternative's files, or one of the original's.
    pub(crate) is_mixed: bool,
}

/// Lists the slots of the game for which any usable layer has a file. Reads the titles of mods.
pub(crate) fn list_slot_alternatives(snapshot: &GameSnapshot) -> Vec<SlotAlternatives> {
    let content = &snapshot.content;
    let slots = snapshot.game.get_loadout_slots();
    let mut results: Vec<_> =
        slots.iter().map(|slot| SlotAlternatives { slot, alternatives: Vec::new() }).collect();
    let is_stock = |id| content.get_layer(id).origin == LayerOrigin::Stock;
    for (id, layer) in content.iter_layers() {
        if layer.origin == LayerOrigin::Replacements
            || matches!(content.get_layer_state(id).availability, Availability::Unused(_))
        {
            continue;
        }
        for entry in layer.entries.iter() {
            let Some(index) = LoadoutSlot::find_index(slots, entry.get_key()) else { continue };
            let result = &mut results[index];
            let entry = EntryRef { layer: id, index: entry.index() as u32 };
            let is_owner =
                |other: &&mut SlotAlternative| other.layer == id || (is_stock(id) && is_stock(other.layer));
            match result.alternatives.iter_mut().rfind(is_owner) {
                Some(alternative) => alternative.entries.push(entry),
                None => result.alternatives.push(SlotAlternative {
                    layer: id,
                    title: "Original".into(),
                    preview: None,
                    entries: vec![entry],
                }),
            }
        }
    }

    let records = DownloadRecords::load(&snapshot.store);
    let annotations = AnnotationIndex::new(snapshot);
    let read_title = |id| {
        let metadata = ModMetadata::read(snapshot, &records, id);
        let annotation = annotations.find_annotation(content.get_layer(id), &metadata.previous_ids);
        metadata.get_title(annotation.map(|(_, annotation)| annotation)).to_owned()
    };
    let mut titles = HashMap::default();
    for SlotAlternatives { slot, alternatives } in &mut results {
        for alternative in alternatives.iter_mut() {
            if !is_stock(alternative.layer) {
                alternative.title =
                    titles.entry(alternative.layer).or_insert_with(|| read_title(alternative.layer)).clone();
            }
            alternative.preview = find_preview(snapshot, slot, &alternative.entries);
        }
        alternatives.sort_by_cached_key(|alternative| {
            (
                !is_stock(alternative.layer),
                alternative.title.to_lowercase(),
                &content.get_layer(alternative.layer).id,
            )
        });
    }
    results.retain(|result| !result.alternatives.is_empty());
    results
}

/// Returns the best preview among `entries`, which are grouped by layer, from the first layer that has it. A
/// fallback entry is usually a placeholder, so it is the last choice.
fn find_preview(snapshot: &GameSnapshot, slot: &LoadoutSlot, entries: &[EntryRef]) -> Option<EntryRef> {
    let mut entries = entries.to_vec();
    entries.sort_by_key(|&entry| snapshot.content.get_entry(entry).is_fallback());
    slot.previews.iter().find_map(|pattern| {
        entries.chunk_by(|a, b| a.layer == b.layer).find_map(|entries| {
            let preview = find_preferred_entry(
                entries.iter().map(|&entry| snapshot.content.get_entry(entry)),
                &[pattern],
            )?;
            Some(EntryRef { layer: entries[0].layer, index: preview.index() as u32 })
        })
    })
}

impl SlotAlternatives {
    /// Computes what the game loads for the slot, without I/O. `snapshot` must have the layers' entries from
    /// which the alternatives were listed.
    pub(crate) fn compute_usage(&self, snapshot: &GameSnapshot) -> SlotUsage {
        let content = &snapshot.content;
        let is_stock = |id| content.get_layer(id).origin == LayerOrigin::Stock;
        let find_winner = |entry: &EntryRef| Some(content.get_winner(content.get_entry_key(*entry))?.layer);
        let find_index = |layer: LayerId| {
            self.alternatives
                .iter()
                .position(|other| other.layer == layer || (is_stock(layer) && is_stock(other.layer)))
        };
        let pinned_id = snapshot.get_profile().pins.get(&self.slot.get_pin_key());
        let pinned_index = pinned_id.and_then(|id| find_index(content.find_layer_id(id)?));

        // Keys that only one mod has do not show that the game uses the mod, so stock keys decide first.
        let deciding_alternatives = match self.alternatives.first() {
            Some(original) if is_stock(original.layer) => &self.alternatives[..1],
            _ => &self.alternatives[..],
        };
        let mut win_counts = vec![0_usize; self.alternatives.len()];
        let winners =
            deciding_alternatives.iter().flat_map(|alternative| &alternative.entries).filter_map(find_winner);
        for index in winners.filter_map(find_index) {
            win_counts[index] += 1;
        }
        let winning_indices = || (0..win_counts.len()).filter(|&index| win_counts[index] > 0);
        let is_mod = |index: usize| !is_stock(self.alternatives[index].layer);
        let supplies_file = |index: usize| {
            self.alternatives[index].entries.iter().any(|entry| find_winner(entry) == Some(entry.layer))
        };
        let current_index = pinned_index
            .or_else(|| {
                winning_indices().filter(|&index| is_mod(index)).max_by_key(|&index| win_counts[index])
            })
            .or_else(|| (0..win_counts.len()).rfind(|&index| supplies_file(index)));
        let is_mixed = current_index.is_some_and(|current_index| {
            let own_winners = self.alternatives[current_index]
                .entries
                .iter()
                .filter_map(find_winner)
                .filter_map(find_index);
            own_winners.chain(winning_indices()).any(|index| index != current_index && is_mod(index))
        });
        SlotUsage { current_index, is_pinned: pinned_id.is_some(), is_mixed }
    }
}
