//! Group pins: one mod chosen for a directory or for a named slot.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;

use super::LayerSource;
use crate::resolver::{ContentSet, Entries, KeyId, LayerId, LayerOrigin};
use crate::state::Profile;

const SLOT_PREFIX: &str = "slot:";

/// A set of keys that is pinned as a unit.
///
/// A profile stores the group among its pins, in the `Display` form, and never the keys. They are computed
/// from the pinned mod on resolution, so the pin follows an update of that mod.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum KeyGroup<'a> {
    /// The keys that [`LayerSource::list_slot_keys`] returns for this slot name.
    Slot(&'a str),
    /// The mod's keys at any depth below this path, which ends in `/`.
    Directory(&'a str),
}

impl<'a> KeyGroup<'a> {
    /// Parses the key of a pin. Returns `None` if `pin_key` is a single key.
    pub fn parse(pin_key: &'a str) -> Option<Self> {
        match pin_key.strip_prefix(SLOT_PREFIX) {
            Some(name) => Some(Self::Slot(name)),
            None => pin_key.ends_with('/').then_some(Self::Directory(pin_key)),
        }
    }

    /// Lists the keys that a pin of this group to `layer` covers. Returns `None` for an unknown slot.
    pub(crate) fn list_keys(
        self,
        source: &dyn LayerSource,
        content: &ContentSet,
        layer: LayerId,
    ) -> Option<Vec<Vec<u8>>> {
        let layer = content.get_layer(layer);
        match self {
            Self::Slot(name) => source.list_slot_keys(name, layer),
            Self::Directory(path) => {
                let keys = layer.entries.iter().map(|entry| entry.get_key());
                let keys = keys.filter(|key| content.rules().has_prefix(key, path.as_bytes()));
                Some(keys.map(|key| key.to_vec()).collect())
            }
        }
    }
}

impl fmt::Display for KeyGroup<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Slot(name) => write!(formatter, "{SLOT_PREFIX}{name}"),
            Self::Directory(path) => formatter.write_str(path),
        }
    }
}

/// The keys of each group pin, by pin key. They are kept until the pinned mod's entries change.
#[derive(Clone, Default)]
pub(super) struct GroupKeyCache(HashMap<String, (Arc<Entries>, KeyList)>);

type KeyList = Arc<[Vec<u8>]>;

impl GroupKeyCache {
    /// Returns the layer that the group pins of `profile` select for each key.
    ///
    /// A replacement or a single pin overrides a directory, which overrides its parent and any slot. A key of
    /// a slot that the pinned mod lacks is pinned to stock content, so that parts of two mods never mix.
    pub(super) fn expand_pins(
        &mut self,
        source: &dyn LayerSource,
        content: &ContentSet,
        profile: &Profile,
    ) -> HashMap<KeyId, LayerId> {
        let mut groups: Vec<_> = profile
            .pins
            .iter()
            .filter_map(|(pin_key, id)| {
                Some((KeyGroup::parse(pin_key)?, content.find_layer_id(id)?, pin_key))
            })
            .collect();
        groups.sort_by_key(|&(group, _, pin_key)| (matches!(group, KeyGroup::Directory(_)), pin_key.len()));
        let mut previous_keys = std::mem::take(&mut self.0);
        let mut pins = HashMap::default();
        for (group, layer, pin_key) in groups {
            let entries = &content.get_layer(layer).entries;
            let keys = match previous_keys.remove(pin_key) {
                Some((previous_entries, keys)) if Arc::ptr_eq(&previous_entries, entries) => keys,
                _ => group.list_keys(source, content, layer).unwrap_or_default().into(),
            };
            for key in keys.iter().filter_map(|key| content.find_key(key)) {
                pins.extend(find_supplier(content, key, layer).map(|supplier| (key, supplier)));
            }
            self.0.insert(pin_key.clone(), (entries.clone(), keys));
        }
        if !pins.is_empty() {
            let active_pins = profile.pins.iter().filter(|(_, id)| {
                content.find_layer_id(id).is_some_and(|layer| content.get_layer_state(layer).is_active())
            });
            let overridden_keys = active_pins.map(|(key, _)| key).chain(profile.replacements.keys());
            for key in overridden_keys.filter_map(|key| content.find_key(key)) {
                pins.remove(&key);
            }
        }
        pins
    }
}

/// Returns `pinned_layer` if it contains `key`, and otherwise the highest stock layer that does. A
/// fallback entry is a placeholder, so it is the last choice.
fn find_supplier(content: &ContentSet, key: KeyId, pinned_layer: LayerId) -> Option<LayerId> {
    content
        .iter_key_entries(key)
        .filter(|entry| {
            entry.layer == pinned_layer || content.get_layer(entry.layer).origin == LayerOrigin::Stock
        })
        .min_by_key(|&entry| {
            (
                content.get_entry(entry).is_fallback(),
                entry.layer != pinned_layer,
                content.get_rank(entry.layer),
            )
        })
        .map(|entry| entry.layer)
}
