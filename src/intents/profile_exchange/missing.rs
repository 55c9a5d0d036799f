//! The mods that an imported profile lists and the game lacks. They keep their position and pins.

use foldhash::HashMap;

use super::compute_layer_hash;
use super::matching::match_mods_to_layers;
use crate::Result;
use crate::intents::profile::list_profiles;
use crate::model::{GameSnapshot, Intent};
use crate::resolver::{LayerId, LayerOrigin, ModId};
use crate::state::{ChangeBuilder, Edit, OrderOverride, OrderPosition, Profile};

/// The maximum number of anchors in the position of a missing mod.
const MAX_ANCHOR_COUNT: usize = 8;

/// Adds to `profile` an order override for each of its missing mods. `order` lists the ids of all mods,
/// missing or not, highest first.
pub(super) fn add_missing_mod_positions(profile: &mut Profile, order: &[&ModId]) {
    let overrides = &mut profile.order_overrides;
    // Of two overrides with one position the later is higher, so the loop runs upwards.
    for (index, &id) in order.iter().enumerate().rev() {
        if !profile.missing_mods.contains_key(id) {
            continue;
        }
        let lower_ids = &order[index + 1..];
        let neighbour_index = overrides.iter().position(|moved| Some(&&moved.id) == lower_ids.first());
        let (override_index, position) = match neighbour_index {
            Some(neighbour_index) => (neighbour_index + 1, overrides[neighbour_index].position.clone()),
            None if lower_ids.is_empty() => (0, OrderPosition::Bottom),
            None => {
                let anchors = lower_ids.iter().take(MAX_ANCHOR_COUNT).map(|&id| id.clone());
                (0, OrderPosition::Above(anchors.collect()))
            }
        };
        overrides.insert(override_index, OrderOverride { id: id.clone(), position });
    }
}

/// Records in `change` the edits by which each mod that it installs takes the state, position and pins of the
/// missing mod that it matches, in every profile.
pub(crate) fn adopt_installed_mods(original: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
    let mut profiles = list_profiles(&original.profiles);
    profiles.retain(|(_, profile)| !profile.missing_mods.is_empty());
    if profiles.is_empty() || change.step.edits.iter().all(|edit| edit.as_relocation().is_none()) {
        return Ok(());
    }
    let snapshot = &*original.simulate_change(change)?;
    let is_new = |id: &ModId| original.content.find_layer_id(id).is_none();
    let layers = snapshot.content.iter_layers();
    let new_layers: Vec<LayerId> = layers
        .filter(|(_, layer)| layer.origin == LayerOrigin::Mod && is_new(&layer.id))
        .map(|(id, _)| id)
        .collect();
    let mut hashes = HashMap::default();
    for &id in &new_layers {
        hashes.insert(id, compute_layer_hash(snapshot, id, &change.progress)?);
    }
    for (name, previous) in profiles {
        let Some(before) = snapshot.profiles.get_profile(name) else { continue };
        let missing_mods: Vec<_> = previous.missing_mods.iter().filter(|(id, _)| is_new(id)).collect();
        let mods = missing_mods.iter().map(|&(id, hash)| (id, hash.as_str()));
        let matches = match_mods_to_layers(snapshot, &new_layers, &hashes, mods);
        if matches.iter().all(Option::is_none) {
            continue;
        }
        let mut after = before.clone();
        // An install may have moved the mod to the top, so the previous overrides take precedence.
        after.order_overrides.clone_from(&previous.order_overrides);
        for (&(missing_id, _), layer_id) in missing_mods.iter().zip(matches) {
            let Some(layer) = layer_id.map(|id| snapshot.content.get_layer(id)) else { continue };
            after.missing_mods.remove(missing_id);
            after.enabled_overrides.remove(missing_id);
            let enabled = previous.enabled_overrides.get(missing_id) != Some(&false);
            after.set_enabled(&layer.id, Some(layer), enabled);
            let moved_ids = after.order_overrides.iter_mut().map(|moved| &mut moved.id);
            for id in moved_ids.chain(after.pins.values_mut()).filter(|id| *id == missing_id) {
                id.clone_from(&layer.id);
            }
            change.notes.push(format!("{} took its position in the profile {name}.", layer.name));
        }
        let new_overrides = before.order_overrides.iter().filter(|moved| !previous.is_moved(&moved.id));
        let new_overrides: Vec<_> =
            new_overrides.filter(|moved| !after.is_moved(&moved.id)).cloned().collect();
        after.order_overrides.extend(new_overrides);
        change.push_edit(Edit::Profile {
            name: name.into(),
            before: Some(before.clone()),
            after: Some(after),
        });
    }
    Ok(())
}

/// Removes the missing mod with this id or file name from the active profile, with its position and pins.
pub(crate) struct ForgetMissingMod(pub(crate) String);

impl Intent for ForgetMissingMod {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let missing_mods = snapshot.list_missing_mods();
        let missing = missing_mods
            .iter()
            .find(|missing| missing.id.as_str() == self.0 || missing.name.eq_ignore_ascii_case(&self.0))
            .ok_or_else(|| {
                crate::Error::new_refused(format!("This profile has no missing mod called {}.", self.0))
            })?;
        let before = snapshot.get_profile();
        let mut after = before.clone();
        after.missing_mods.remove(&missing.id);
        after.enabled_overrides.remove(&missing.id);
        after.order_overrides.retain(|moved| moved.id != missing.id);
        after.pins.retain(|_, id| *id != missing.id);
        change.set_label(format!("Forgot the missing {}", missing.name));
        let name = snapshot.profiles.name.clone();
        change.push_edit(Edit::Profile { name, before: Some(before.clone()), after: Some(after) });
        Ok(())
    }

    fn is_instant(&self) -> bool {
        true
    }
}
