//! Finds the keys whose requested winner differs from the entry that the unpatched engine loads.

use foldhash::HashMap;

use super::{PatchNaming, PatchableGame, READ_ONLY, create_placeholder_patch};
use crate::games::pak::PakType;
use crate::model::Resolution;
use crate::resolver::{EntryRef, KeyId, KeyStatus, LayerId, LayerOrigin, ModId, NewEntry, ResolutionReason};

const UNREADABLE_SOURCE: ResolutionReason =
    ResolutionReason::new("unreadable-rival", "the chosen copy is packed in a way that the game cannot read");
const PACKED_LIBRARY: ResolutionReason =
    ResolutionReason::new("packed-library", "a library cannot be loaded from a pak");

/// A key for which the unpatched engine loads different content than the profile requests.
pub(super) struct WinnerMismatch {
    pub(crate) key: KeyId,
    pub(crate) requested_winner: EntryRef,
    pub(crate) engine_winner: Option<EntryRef>,
    /// The index of the location whose patch can override the key, or why none can.
    pub(crate) location_index: Result<usize, ResolutionReason>,
}

/// Returns the mismatches in key order. `changed_keys` limits which keys of moved mods are examined.
pub(super) fn find_winner_mismatches(
    game: &dyn PatchableGame,
    resolution: &Resolution,
    changed_keys: Option<&[KeyId]>,
) -> Vec<WinnerMismatch> {
    let content = &resolution.content;
    let keys = list_affected_keys(resolution, changed_keys);
    if keys.is_empty() {
        return Vec::new();
    }
    // The mods of a game's own list come first, and are deployed in the requested order.
    let listed_layers =
        content.iter_layers().map(|(_, layer)| layer).filter(|layer| layer.list_entry.is_some());
    let other_layers = resolution.source.layers().iter().filter(|layer| layer.list_entry.is_none());
    let layers = listed_layers.chain(other_layers).enumerate();
    let layers = layers.filter(|(_, layer)| resolution.get_profile().is_enabled(layer));
    let engine_ranks: HashMap<LayerId, usize> =
        layers.filter_map(|(rank, layer)| Some((content.find_layer_id(&layer.id)?, rank))).collect();
    let mut location_by_layer = HashMap::default();

    let find_mismatch = |key| {
        let requested_winner = content.get_winner(key)?;
        let engine_winner = content.find_winner_by_rank(key, |layer| engine_ranks.get(&layer).copied());
        if let Some(engine_winner) = engine_winner
            && (engine_winner == requested_winner
                || content.get_entry(engine_winner).is_identical_to(content.get_entry(requested_winner)))
        {
            return None;
        }
        // A patch entry outranks a fallback entry from any location.
        let competing_layer =
            engine_winner.filter(|&entry| !content.get_entry(entry).is_fallback()).map(|entry| entry.layer);
        let location_index = match find_packing_exclusion_reason(game, resolution, requested_winner) {
            Some(reason) => Err(reason),
            None => *location_by_layer.entry(competing_layer).or_insert_with(|| {
                find_winning_location(game, competing_layer.map(|layer| &content.get_layer(layer).id))
            }),
        };
        Some(WinnerMismatch { key, requested_winner, engine_winner, location_index })
    };
    keys.into_iter().filter_map(find_mismatch).collect()
}

/// Returns the index of the first usable location whose patch can outrank `competing_layer`, or else why the
/// last location fails.
pub(crate) fn find_winning_location(
    game: &dyn PatchableGame,
    competing_layer: Option<&ModId>,
) -> Result<usize, ResolutionReason> {
    let mut last_reason = READ_ONLY;
    for (index, location) in game.patch_rules().locations.iter().enumerate() {
        let highest_patch = create_placeholder_patch(game, location, PatchNaming::MAX_FILLER_LENGTH);
        match location
            .exclusion_reason
            .or_else(|| game.find_outranking_reason(competing_layer?, &highest_patch))
        {
            Some(reason) => last_reason = reason,
            None => return Ok(index),
        }
    }
    Err(last_reason)
}

/// Returns why the engine could not load a copy of `source` from a patch.
fn find_packing_exclusion_reason(
    game: &dyn PatchableGame,
    resolution: &Resolution,
    source: EntryRef,
) -> Option<ResolutionReason> {
    let layer = resolution.get_entry_layer(source);
    let entry = resolution.content.get_entry(source);
    if let Some(pak) = game.paks().find_by_id(&layer.id) {
        if pak.listing.unreadable_entries.binary_search_by_key(&entry.index(), |&(index, _)| index).is_ok() {
            return Some(UNREADABLE_SOURCE);
        }
    } else if layer.origin != LayerOrigin::Replacements {
        // The only other layers without a pak are native libraries.
        return Some(PACKED_LIBRARY);
    }
    let mut packed_entry = NewEntry::new(entry.get_key(), 0, None);
    (game.patch_rules().classify_entry)(&mut packed_entry, PakType::Archive);
    packed_entry.exclusion_reason
}

/// Lists the keys that can mismatch: those of moved mods, pins, group pins and replacements.
fn list_affected_keys(resolution: &Resolution, changed_keys: Option<&[KeyId]>) -> Vec<KeyId> {
    let content = &resolution.content;
    let profile = resolution.get_profile();
    let mut key_lists: Vec<&[KeyId]> = profile
        .order_overrides
        .iter()
        .filter_map(|order_override| content.find_layer_id(&order_override.id))
        .filter(|&layer| content.get_layer_state(layer).is_active())
        .map(|layer| content.get_layer_keys(layer))
        .collect();
    if let Some(changed_keys) = changed_keys
        && !key_lists.is_empty()
    {
        key_lists = vec![changed_keys];
    }
    let overridden_keys =
        profile.pins.keys().chain(profile.replacements.keys()).filter_map(|key| content.find_key(key));
    let is_affected = |&key: &KeyId| {
        matches!(
            content.get_key_status(key),
            KeyStatus::Conflict | KeyStatus::NonContent | KeyStatus::StockOverride
        ) || content
            .get_winner(key)
            .is_some_and(|winner| resolution.get_entry_layer(winner).origin == LayerOrigin::Replacements)
    };
    let mut keys: Vec<KeyId> =
        key_lists.into_iter().flatten().copied().chain(overridden_keys).filter(is_affected).collect();
    keys.extend(content.group_pins().keys());
    keys.sort_unstable();
    keys.dedup();
    keys
}
