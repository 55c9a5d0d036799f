//! Pins a directory or a named slot to one mod.

use foldhash::HashSet;

use super::{UnpinKey, find_profile_entry};
use crate::error::Hint;
use crate::model::{GameSnapshot, KeyGroup};
use crate::resolver::{Availability, KeyId, LayerId, LayerOrigin};
use crate::state::{ChangeBuilder, Edit};
use crate::{Error, Result};

/// Records the pin of `group` to `layer_id`, which may be disabled, and removes the narrower pins that would
/// override it.
pub(super) fn pin_group(
    snapshot: &GameSnapshot,
    group: KeyGroup<'_>,
    layer_id: LayerId,
    change: &mut ChangeBuilder,
) -> Result<()> {
    let content = &snapshot.content;
    let layer = content.get_layer(layer_id);
    let (KeyGroup::Slot(group_name) | KeyGroup::Directory(group_name)) = group;
    let Some(keys) = group.list_keys(&*snapshot.source, content, layer_id) else {
        return Err(Error::new_refused(format!("{} has no slot called {group_name}.", snapshot.config.name)));
    };
    if layer.origin == LayerOrigin::Replacements {
        return Err(Error::new_refused("Your own replacements need no pin: they outrank every mod."));
    }
    if let Availability::Unused(reason) = content.get_layer_state(layer_id).availability {
        return Err(Error::new_refused(format!("The game cannot use {}: {reason}.", layer.name)));
    }
    let keys: HashSet<KeyId> = keys.iter().filter_map(|key| content.find_key(key)).collect();
    let has_definitions = || {
        let entries = &snapshot.get_assets().content.get_layer(layer_id).entries;
        entries.iter().any(|entry| content.rules().has_prefix(entry.get_key(), group.to_string().as_bytes()))
    };
    if !content.get_layer_keys(layer_id).iter().any(|key| keys.contains(key)) && !has_definitions() {
        let error = Error::new_refused(format!("{} has nothing for {group_name}.", layer.name));
        return Err(error.with_hint(Hint::ListKeys));
    }

    let pin_key = group.to_string();
    let pins = &snapshot.get_profile().pins;
    let current_key = find_profile_entry(snapshot, pins, &pin_key).map(|(key, _)| key);
    for (key, id) in pins.iter().filter(|&(key, id)| Some(key) != current_key && *id != layer.id) {
        let is_narrower = match KeyGroup::parse(key) {
            Some(KeyGroup::Directory(path)) => {
                content.rules().has_prefix(path.as_bytes(), pin_key.as_bytes())
            }
            Some(KeyGroup::Slot(_)) => false,
            None => match content.find_key(key) {
                Some(key) => keys.contains(&key),
                None => content.rules().has_prefix(key.as_bytes(), pin_key.as_bytes()),
            },
        };
        if is_narrower {
            change.push_edit(Edit::Pin { key: key.clone(), before: Some(id.clone()), after: None });
        }
    }
    let (key, before) = UnpinKey::find_pin(snapshot, &pin_key).unzip();
    if before.as_ref() != Some(&layer.id) {
        change.push_edit(Edit::Pin { key: key.unwrap_or(pin_key), before, after: Some(layer.id.clone()) });
    }
    change.set_label(format!("Pinned {group_name} to {}", layer.name));
    Ok(())
}
