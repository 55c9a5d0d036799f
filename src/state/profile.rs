//! Profiles: the enabled mods, their order, the pins and the replacements.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{RestoreRecord, RootedPath, SongDetails};
use crate::resolver::{EnableMode, Layer, LayerOrigin, ModId};

/// One set of the user's choices for a game.
///
/// A profile stores only the differences from the engine's own behaviour, so an empty profile changes
/// nothing. It refers to mods by [`ModId`], and keeps the entries of mods that are missing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// The mods whose enabled state differs from their default.
    #[serde(rename = "switched")]
    pub enabled_overrides: BTreeMap<ModId, bool>,
    /// The mods that are moved out of the engine's order. Of two with the same position, the later is higher.
    #[serde(rename = "moved")]
    pub order_overrides: Vec<OrderOverride>,
    /// The mod that wins each pinned key.
    pub pins: BTreeMap<String, ModId>,
    /// The replacement of each key. Together they form the layer "My changes".
    pub replacements: BTreeMap<String, Replacement>,
    /// The settings and launch arguments.
    #[serde(skip_serializing_if = "PlayOptions::is_empty")]
    pub play: PlayOptions,
    /// The hash, or the empty string, of each mod that an import listed and did not find.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub missing_mods: BTreeMap<ModId, String>,
    /// In the temporary profile of a run without mods, the profile to activate when that run has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub return_to: Option<String>,
}

/// How a profile starts the game.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlayOptions {
    /// The values that override the game's settings.
    pub(crate) settings: BTreeMap<String, String>,
    /// Extra launch arguments, as the user typed them.
    pub(crate) arguments: String,
}

impl PlayOptions {
    fn is_empty(&self) -> bool {
        self.settings.is_empty() && self.arguments.is_empty()
    }
}

/// The position to which the user moved one mod.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OrderOverride {
    /// The moved mod.
    pub id: ModId,
    /// Its position.
    #[serde(rename = "place")]
    pub position: OrderPosition,
}

/// A position in the layer order that stays meaningful when mods are added or removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum OrderPosition {
    /// Above every layer except the replacements.
    Top,
    /// Directly above the first of these anchors that exists and is not itself moved. Without such an anchor,
    /// the mod has its default position.
    Above(Vec<ModId>),
    /// Below every layer.
    Bottom,
}

/// A file in the store that replaces the content of one key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replacement {
    /// The location of the file.
    #[serde(rename = "spot")]
    pub(crate) rooted_path: RootedPath,
    /// Its size in bytes.
    pub(crate) size: u64,
    /// Its CRC-32.
    pub(crate) crc: u32,
    /// The name of the file that the user chose.
    pub(crate) source: String,
    /// A description of the conversion, such as "turned down 4.2 dB to match".
    pub(crate) note: Option<String>,
    /// The details of a song in a soundtrack. State files of version 1 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) song: Option<SongDetails>,
}

impl Profile {
    /// Returns whether `layer` is enabled in this profile.
    pub fn is_enabled(&self, layer: &Layer) -> bool {
        // Only a bisect disables the replacements.
        if layer.origin == LayerOrigin::Replacements {
            return self.enabled_overrides.get(&layer.id) != Some(&false);
        }
        match layer.enable_mode {
            EnableMode::Locked => true,
            EnableMode::Fixed { enabled, .. } => enabled,
            _ => {
                self.enabled_overrides.get(&layer.id).copied().unwrap_or_else(|| is_enabled_by_default(layer))
            }
        }
    }

    /// Sets the state of the mod `id`. `layer` is its layer, or `None` if the mod is missing.
    pub(crate) fn set_enabled(&mut self, id: &ModId, layer: Option<&Layer>, enabled: bool) {
        if layer.is_some_and(|layer| is_enabled_by_default(layer) == enabled) {
            self.enabled_overrides.remove(id);
        } else {
            self.enabled_overrides.insert(id.clone(), enabled);
        }
    }

    /// Returns whether the profile has an order override, a pin or a replacement.
    pub(crate) fn selects_winners(&self) -> bool {
        !(self.order_overrides.is_empty() && self.pins.is_empty() && self.replacements.is_empty())
    }

    /// Returns whether the mod `id` has an order override.
    pub(crate) fn is_moved(&self, id: &ModId) -> bool {
        self.order_overrides.iter().any(|order_override| order_override.id == *id)
    }
}

fn is_enabled_by_default(layer: &Layer) -> bool {
    layer.enable_mode != EnableMode::InProfile { enabled_by_default: false }
}

/// Every profile of a game. Exactly one is active.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profiles {
    /// The name of `current`.
    pub name: String,
    /// The active profile.
    pub(crate) current: Profile,
    /// The inactive profiles, by name.
    pub others: BTreeMap<String, Profile>,
    /// The moves to reverse before an inactive profile is complete again.
    #[serde(skip_serializing_if = "RestoreRecord::is_empty")]
    pub(crate) restore_record: RestoreRecord,
    /// The user's titles, tags and notes, which every profile shares.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) annotations: super::Annotations,
    /// The ids of the findings that the user ignores, in every profile.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) ignored_findings: BTreeSet<String>,
}

impl Default for Profiles {
    fn default() -> Self {
        Self {
            name: "Default".into(),
            current: Profile::default(),
            others: BTreeMap::new(),
            restore_record: RestoreRecord::default(),
            annotations: BTreeMap::new(),
            ignored_findings: BTreeSet::new(),
        }
    }
}

impl Profiles {
    /// The name of the profile that `restore` activates.
    pub(crate) const ORIGINAL: &str = "Original";

    /// Returns the profile called exactly `name`.
    pub fn get_profile(&self, name: &str) -> Option<&Profile> {
        if name == self.name { Some(&self.current) } else { self.others.get(name) }
    }

    /// Iterates over the name and content of every profile, the active one first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&String, &Profile)> {
        std::iter::once((&self.name, &self.current)).chain(&self.others)
    }

    /// Activates the profile `name`, which is created empty if it does not exist.
    pub(crate) fn activate_profile(&mut self, name: &str) {
        if name != self.name {
            let next_profile = self.others.remove(name).unwrap_or_default();
            let previous_name = std::mem::replace(&mut self.name, name.into());
            let previous_profile = std::mem::replace(&mut self.current, next_profile);
            self.others.insert(previous_name, previous_profile);
        }
    }
}
