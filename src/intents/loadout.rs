//! Chooses the mod of a loadout slot.

use super::{PinKey, UnpinKey};
use crate::model::{GameSnapshot, Intent, LoadoutSlot};
use crate::resolver::{Availability, LayerOrigin};
use crate::state::ChangeBuilder;
use crate::{Error, Result};

/// Pins a slot to one mod, which may be disabled, or removes that pin.
pub(crate) struct ChooseSlot {
    /// The id of the slot.
    pub(crate) slot: String,
    /// The id or name of the mod, or [`Self::ORIGINAL`]. `None` makes the slot follow the mod list.
    pub(crate) layer: Option<String>,
}

impl ChooseSlot {
    /// The name that selects the game's own files.
    pub(crate) const ORIGINAL: &str = "original";

    fn find_slot(&self, snapshot: &GameSnapshot) -> Result<&'static LoadoutSlot> {
        let slots = snapshot.game.get_loadout_slots();
        slots.iter().find(|slot| slot.id.eq_ignore_ascii_case(&self.slot)).ok_or_else(|| {
            let ids: Vec<&str> = slots.iter().map(|slot| slot.id).collect();
            let remedy =
                if ids.is_empty() { "It has none".into() } else { format!("Use one of: {}", ids.join(", ")) };
            Error::new_refused(format!(
                "{} has no slot called {}. {remedy}.",
                snapshot.config.name, self.slot
            ))
        })
    }
}

impl Intent for ChooseSlot {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let slot = self.find_slot(snapshot)?;
        let slot_name = slot.format_name();
        let key = slot.get_pin_key();
        let Some(name) = &self.layer else {
            if snapshot.get_profile().pins.contains_key(&key) {
                UnpinKey(key).build_change(snapshot, change)?;
                change.set_label(format!("{slot_name}: back to the mod list's choice"));
            }
            return Ok(());
        };

        let content = &snapshot.content;
        let layer = if name.eq_ignore_ascii_case(Self::ORIGINAL) {
            let mut layers = content.iter_layers().map(|(_, layer)| layer);
            layers.find(|layer| {
                layer.origin == LayerOrigin::Stock
                    && !matches!(layer.availability, Availability::Unused(_))
                    && slot.iter_entries(layer).next().is_some()
            })
        } else {
            Some(content.get_layer(snapshot.find_layer(name)?))
                .filter(|layer| slot.iter_entries(layer).next().is_some())
        };
        let layer = layer.ok_or_else(|| {
            Error::new_refused(format!("{name} has no files for the slot {}. Choose another mod.", slot.id))
        })?;
        PinKey { key, layer: layer.id.clone() }.build_change(snapshot, change)?;
        let source = if layer.origin == LayerOrigin::Stock { "the original" } else { &layer.name };
        change.set_label(format!("{slot_name}: now {source}"));
        Ok(())
    }

    /// Expanding the pin reads the few scripts or models of one slot, which takes less than a frame.
    fn is_instant(&self) -> bool {
        true
    }
}
