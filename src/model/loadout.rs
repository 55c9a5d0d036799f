//! Loadout slots: the parts of a game, such as a weapon or the crosshair, for which a player picks one mod.

use std::collections::BTreeSet;
use std::io::Read;

use super::description::matches_patterns;
use super::{KeyGroup, LayerSource};
use crate::resolver::{Entry, Layer, LayerOrigin, fold_key};

/// The size above which a file is not searched for references.
const MAX_REFERRER_BYTES: u64 = 16 << 20;

/// One slot. Each game supplies its slots as a static list, in which those of one section are adjacent.
#[derive(Debug)]
pub struct LoadoutSlot {
    /// The name on the command line and in a profile's pins.
    pub(crate) id: &'static str,
    /// The name in the window. A model and its sounds have the same title.
    pub(crate) title: &'static str,
    /// The plural name of the page on which the slot appears.
    pub(crate) section: &'static str,
    /// How its alternatives are presented.
    pub(crate) kind: SlotKind,
    /// The patterns of its keys. See [`matches_patterns`].
    pub(crate) patterns: &'static [&'static str],
    /// The patterns of the file that represents an alternative, the preferred one first.
    pub(crate) previews: &'static [&'static str],
}

/// What a slot contains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SlotKind {
    /// A model, with its scripts and skins. The next slot is its [`Self::ModelSounds`].
    Model,
    /// The sounds of the preceding model. They come with the model, unless this slot is pinned too.
    ModelSounds,
    /// Anything else that is shown as a picture.
    Picture,
    /// Sounds that belong to no model.
    Sounds,
}

impl SlotKind {
    /// Returns whether a preview of this kind is played and not shown.
    pub(crate) fn is_audible(self) -> bool {
        matches!(self, Self::ModelSounds | Self::Sounds)
    }
}

/// Returns the keys that the files `roots` of a layer reference. `read_file` reads any entry of that layer.
pub(crate) type ReferenceFinder =
    fn(layer: &Layer, roots: &[Entry<'_>], read_file: &mut dyn FnMut(Entry<'_>) -> Vec<u8>) -> Vec<Vec<u8>>;

impl LoadoutSlot {
    /// Returns the index of the first of `slots` that contains `key`.
    pub(crate) fn find_index(slots: &[Self], key: &[u8]) -> Option<usize> {
        let key = fold_key(key);
        slots.iter().position(|slot| matches_patterns(slot.patterns, &key))
    }

    /// Returns the key under which a profile stores the choice for this slot.
    pub(crate) fn get_pin_key(&self) -> String {
        KeyGroup::Slot(self.id).to_string()
    }

    /// Returns the title, followed by "sounds" for the sounds of a model.
    pub(crate) fn format_name(&self) -> String {
        if self.kind == SlotKind::ModelSounds { format!("{} sounds", self.title) } else { self.title.into() }
    }

    /// Iterates over the entries of `layer` that belong to this slot.
    pub(crate) fn iter_entries<'a>(&self, layer: &'a Layer) -> impl Iterator<Item = Entry<'a>> {
        layer.entries.iter().filter(|entry| matches_patterns(self.patterns, &fold_key(entry.get_key())))
    }
}

/// Implements [`LayerSource::list_slot_keys`] for the slot `id` of `slots`.
///
/// The result has the slot's keys in `layer` and in every stock layer, and all that the former reference. A
/// model includes its sounds if `layer` has any.
pub(crate) fn list_slot_keys(
    source: &dyn LayerSource,
    slots: &[LoadoutSlot],
    id: &str,
    layer: &Layer,
    find_references: ReferenceFinder,
) -> Option<Vec<Vec<u8>>> {
    let index = slots.iter().position(|slot| slot.id == id)?;
    let sounds = slots.get(index + 1).filter(|next| {
        next.kind == SlotKind::ModelSounds
            && (layer.origin == LayerOrigin::Stock || next.iter_entries(layer).next().is_some())
    });
    let included_slots = || [&slots[index]].into_iter().chain(sounds);
    let roots: Vec<Entry<'_>> = included_slots().flat_map(|slot| slot.iter_entries(layer)).collect();
    let stock_layers = source.layers().iter().filter(|layer| layer.origin == LayerOrigin::Stock);
    let stock_entries =
        stock_layers.flat_map(|layer| included_slots().flat_map(move |slot| slot.iter_entries(layer)));
    let mut keys: BTreeSet<Vec<u8>> = stock_entries.map(|entry| entry.get_key().to_vec()).collect();
    keys.extend(roots.iter().map(|entry| entry.get_key().to_vec()));

    if layer.origin != LayerOrigin::Stock
        && let Ok(mut reader) = source.open_layer(layer)
    {
        // A file that cannot be read references nothing. The health checks report it.
        let mut read_file = |entry: Entry<'_>| {
            let mut bytes = Vec::new();
            if let Ok(content) = reader.open_entry(entry.index()) {
                content.take(MAX_REFERRER_BYTES).read_to_end(&mut bytes).ok();
            }
            bytes
        };
        keys.extend(find_references(layer, &roots, &mut read_file));
    }
    Some(keys.into_iter().collect())
}
