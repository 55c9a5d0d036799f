//! Enables and disables mods.

use crate::model::{GameSnapshot, Intent};
use crate::resolver::{EnableMode, LayerOrigin, ModId};
use crate::state::{ChangeBuilder, Edit, OrderOverride, OrderPosition, Profile};
use crate::text::CountNoun;
use crate::{Error, Result};

/// Sets the enabled state of mods. Enabling a mod that the profile controls also moves it to the top.
pub struct SetEnabled {
    /// The ids or names of the mods.
    pub mods: Vec<ModId>,
    /// The requested state.
    pub enabled: bool,
}

impl SetEnabled {
    /// Sets the state of the single mod `id`.
    pub fn from_mod(id: &ModId, enabled: bool) -> Self {
        Self { mods: vec![id.clone()], enabled }
    }
}

impl Intent for SetEnabled {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let mut changed_layers = Vec::new();
        let mut seen_ids = foldhash::HashSet::default();
        for id in &self.mods {
            let layer = snapshot.content.get_layer(snapshot.find_layer(id.as_str())?);
            if snapshot.get_profile().is_enabled(layer) == self.enabled || !seen_ids.insert(&layer.id) {
                continue;
            }
            if let Some(reason) = layer.get_rename_restriction() {
                let state = if self.enabled { "on" } else { "off" };
                return Err(Error::new_refused(format!(
                    "{} cannot be turned {state}: {reason}.",
                    layer.name
                )));
            }
            if layer.is_locked() {
                let reason = match layer.origin {
                    LayerOrigin::Stock | LayerOrigin::Mod => "it is part of the game",
                    LayerOrigin::Loose => "the game always reads loose files. Pack them, or move them away",
                    LayerOrigin::Replacements => "it holds your replacements. Revert them instead",
                };
                return Err(Error::new_refused(format!("{} cannot be turned off: {reason}.", layer.name)));
            }
            changed_layers.push(layer);
        }
        let description = match changed_layers[..] {
            [] => return Ok(()),
            [layer] => layer.name.clone(),
            _ => CountNoun::MOD.format_count(changed_layers.len()),
        };
        change.set_label(format!("Turned {} {description}", if self.enabled { "on" } else { "off" }));
        change.push_edit(Edit::SetEnabled {
            mods: changed_layers.iter().map(|layer| layer.id.clone()).collect(),
            enabled: self.enabled,
        });

        if self.enabled {
            changed_layers.retain(|layer| {
                layer.list_entry.is_some() || matches!(layer.enable_mode, EnableMode::InProfile { .. })
            });
            let mods = changed_layers.iter().map(|layer| layer.id.clone()).collect();
            change.move_to_top(snapshot.get_profile(), mods);
        }
        Ok(())
    }

    fn is_instant(&self) -> bool {
        true
    }
}

impl ChangeBuilder {
    /// Enables the profile-controlled mod `id` and moves it to the top, unless it is already enabled, as in
    /// an update. Call this after recording the installation of its files.
    pub(crate) fn enable_installed_mod(&mut self, snapshot: &GameSnapshot, id: ModId) {
        if snapshot
            .content
            .find_layer_id(&id)
            .is_none_or(|layer| !snapshot.content.get_layer_state(layer).enabled)
        {
            self.push_edit(Edit::SetEnabled { mods: vec![id.clone()], enabled: true });
            self.move_to_top(snapshot.get_profile(), vec![id]);
        }
    }

    /// Records a move of `mods` to the top of the order. The last of `mods` becomes the highest.
    fn move_to_top(&mut self, profile: &Profile, mods: Vec<ModId>) {
        if mods.is_empty() {
            return;
        }
        let pending_order = self.step.edits.iter().rev().find_map(|edit| match edit {
            Edit::Order { after, .. } => Some(after),
            _ => None,
        });
        let before = pending_order.unwrap_or(&profile.order_overrides).clone();
        let mut after: Vec<OrderOverride> =
            before.iter().filter(|order_override| !mods.contains(&order_override.id)).cloned().collect();
        after.extend(mods.into_iter().map(|id| OrderOverride { id, position: OrderPosition::Top }));
        self.push_edit(Edit::Order { before, after });
    }
}
