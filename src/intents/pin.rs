//! Pins, which select the winner of one key regardless of the layer order.

use super::find_profile_entry;
use super::pin_asset::{iter_asset_pins, remove_asset_pins, validate_asset_pin};
use super::pin_group::pin_group;
use crate::error::Hint;
use crate::model::{GameSnapshot, Intent, KeyGroup};
use crate::resolver::{CandidateStatus, ContentSet, KeyId, LayerOrigin, ModId, ResolutionReason};
use crate::state::{ChangeBuilder, Edit};
use crate::{Error, Result};

/// Makes one layer win one key or a [`KeyGroup`]. This is "Use this" in the window.
pub struct PinKey {
    /// The path or asset name, in any spelling that the engine accepts, or the `Display` form of a [`KeyGroup`].
    pub key: String,
    /// The id or name of the layer.
    pub layer: ModId,
}

impl Intent for PinKey {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let layer_id = snapshot.find_layer(self.layer.as_str())?;
        if let Some(group) = KeyGroup::parse(&self.key) {
            return pin_group(snapshot, group, layer_id, change);
        }
        let layer = snapshot.content.get_layer(layer_id);
        let (content, key_id) = find_pinnable_key(snapshot, &self.key)?;
        let key_text = content.get_key_text(key_id).to_string();
        let name = &layer.name;
        let candidates = content.list_candidates(key_id);
        let Some(candidate) = candidates.iter().find(|candidate| candidate.entry.layer == layer_id) else {
            let error = Error::new_refused(format!("{name} has no copy of {key_text}."));
            return Err(error.with_hint(Hint::ListCandidates));
        };
        match candidate.status {
            CandidateStatus::Disabled => {
                return Err(Error::new_refused(format!("{name} is off. Turn it on first.")));
            }
            // A pin restores a definition that a file of the same name has dropped.
            CandidateStatus::Unused(reason) if reason != ResolutionReason::DROPPED_DEFINITION => {
                return Err(Error::new_refused(format!(
                    "The game cannot use {key_text} from {name}: {reason}."
                )));
            }
            _ => {}
        }
        // A profile stores its keys as UTF-8.
        if content.find_key(&key_text) != Some(key_id) {
            return Err(Error::new_refused(format!(
                "{key_text} cannot be pinned: its name is not UTF-8. Move the mod instead."
            )));
        }

        let (key, before) = match UnpinKey::find_pin(snapshot, &key_text) {
            Some((pinned_key, pinned_mod)) => (pinned_key, Some(pinned_mod)),
            None => (key_text.clone(), None),
        };
        // A replacement needs no pin: it wins whenever the key has none.
        let after = (layer.origin != LayerOrigin::Replacements).then(|| layer.id.clone());
        // The manager reports an obstacle to the path itself, with its remedy.
        if content.find_common_path(key_id).is_none()
            || snapshot.content.get_winner(key_id).is_some_and(|winner| winner.layer == layer_id)
        {
            validate_asset_pin(snapshot, &key_text, layer_id)?;
        }
        remove_asset_pins(snapshot, &key_text, Some(&key), change);
        if before != after {
            change.push_edit(Edit::Pin { key, before, after });
        }
        change.set_label(format!("Pinned {key_text} to {name}"));
        Ok(())
    }

    fn is_instant(&self) -> bool {
        true
    }
}

/// Removes the pin of this key, even if the pinned mod or the key no longer exists.
pub struct UnpinKey(pub String);

impl UnpinKey {
    /// Returns the pin of `key`: the key as the profile spells it, and the pinned mod.
    pub(crate) fn find_pin(snapshot: &GameSnapshot, key: &str) -> Option<(String, ModId)> {
        find_profile_entry(snapshot, &snapshot.get_profile().pins, key)
            .map(|(key, id)| (key.clone(), id.clone()))
    }
}

impl Intent for UnpinKey {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let find_by_lookup = || {
            let (content, key_id) = find_pinnable_key(snapshot, &self.0).ok()?;
            let key_text = content.get_key_text(key_id).to_string();
            iter_asset_pins(snapshot, &key_text).next().map(|(key, id)| (key.clone(), id.clone()))
        };
        let (key, id) = Self::find_pin(snapshot, &self.0).or_else(find_by_lookup).ok_or_else(|| {
            Error::new_refused(format!("{} is not pinned.", self.0)).with_hint(Hint::ListPins)
        })?;
        change.set_label(format!("Unpinned {key}"));
        change.push_edit(Edit::Pin { key, before: Some(id), after: None });
        Ok(())
    }

    fn is_instant(&self) -> bool {
        true
    }
}

/// Finds `request` as a path or else as an asset name, and returns its key with the content set that has it.
fn find_pinnable_key<'a>(snapshot: &'a GameSnapshot, request: &str) -> Result<(&'a ContentSet, KeyId)> {
    if let Some(candidate) = snapshot.lookup_key(request).first() {
        return Ok((&snapshot.content, snapshot.content.get_entry_key(candidate.entry)));
    }
    let asset_key = snapshot.game.as_asset_resolver().and_then(|_| snapshot.find_asset_key(request));
    let Some(asset_key) = asset_key else {
        let message = format!("{} has nothing called {request} to pin.", snapshot.config.name);
        return Err(Error::new_refused(message).with_hint(Hint::ListKeys));
    };
    let assets = &snapshot.get_assets().content;
    Ok(match assets.find_common_path(asset_key).and_then(|path| snapshot.content.find_key(path)) {
        Some(path_key) => (&snapshot.content, path_key),
        None => (assets, asset_key),
    })
}
