//! The parts of a profile that no scan lists: its settings and its missing mods.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use super::layer_order::apply_order_overrides;
use super::{GameConfig, GameKind, GameSnapshot, Resolution, Setting};
use crate::resolver::{Availability, Layer, LayerOrigin, ModId};
use crate::state::{ChangeBuilder, Edit, PlayOptions, RootedPath};
use crate::{Error, Progress, Result};

/// A mod that the active profile lists and the game lacks.
pub(crate) struct MissingMod {
    /// Its id in the imported profile.
    pub(crate) id: ModId,
    /// Its file name.
    pub(crate) name: String,
    /// The number of layers above its position.
    pub(crate) rank: usize,
}

impl Resolution {
    /// Lists the missing mods of the active profile, highest first.
    pub(crate) fn list_missing_mods(&self) -> Vec<MissingMod> {
        let profile = self.get_profile();
        let is_missing = |id: &ModId| self.content.find_layer_id(id).is_none();
        let create_placeholder = |id: &ModId| {
            Arc::new(Layer::new(
                id.clone(),
                id.get_file_name(),
                LayerOrigin::Mod,
                PathBuf::new(),
                Arc::default(),
            ))
        };
        let mut layers: Vec<_> =
            profile.missing_mods.keys().filter(|id| is_missing(id)).map(create_placeholder).collect();
        if layers.is_empty() {
            return Vec::new();
        }
        layers.extend_from_slice(self.source.layers());
        // The layer of replacements is above every layer of the source.
        let mut rank = self.content.iter_layers().count() - self.source.layers().len();
        let mut missing_mods = Vec::new();
        for layer in apply_order_overrides(&layers, profile) {
            if is_missing(&layer.id) {
                missing_mods.push(MissingMod { id: layer.id.clone(), name: layer.name.clone(), rank });
            } else {
                rank += 1;
            }
        }
        missing_mods
    }
}

impl GameKind {
    /// Iterates over the settings that a profile may override.
    pub(crate) fn iter_profile_settings(&self) -> impl Iterator<Item = &'static Setting> + use<> {
        self.settings.iter().filter(|setting| setting.is_per_profile)
    }

    /// Returns the setting `key`. Fails if a profile may not override it.
    pub(crate) fn find_profile_setting(&self, key: &str) -> Result<&'static Setting> {
        self.iter_profile_settings().find(|setting| setting.key == key).ok_or_else(|| {
            let keys: Vec<&str> = self.iter_profile_settings().map(|setting| setting.key).collect();
            let valid_keys = if keys.is_empty() { "none".into() } else { keys.join(", ") };
            Error::new_refused(format!(
                "A profile cannot set `{key}`. Its settings in {} are: {valid_keys}.",
                self.title
            ))
        })
    }

    /// Returns `config` with the valid settings of `options` applied.
    pub(crate) fn apply_profile_settings(&self, config: &GameConfig, options: &PlayOptions) -> GameConfig {
        let mut config = config.clone();
        for setting in self.iter_profile_settings() {
            if let Some(value) = options.settings.get(setting.key)
                && setting.validate_value(value).is_ok()
            {
                config = config.with_setting(setting.key, value);
            }
        }
        config
    }
}

impl GameSnapshot {
    /// Scans again if `config` differs, and keeps the enabled states that are not deployed yet.
    pub(crate) fn apply_config(&mut self, config: GameConfig, progress: &Progress) -> Result<()> {
        if config != self.config {
            let game = self.rescan_game(&config, progress)?;
            let profiles = self.profiles.clone();
            self.apply_scan(config, game);
            self.get_resolution_mut().profiles = profiles;
            self.apply_edits(&[]);
        }
        Ok(())
    }

    /// Returns this snapshot as it will be after the edits that `change` has so far. Writes nothing.
    pub(crate) fn simulate_change(&self, change: &ChangeBuilder) -> Result<Cow<'_, Self>> {
        if change.step.edits.is_empty() {
            return Ok(Cow::Borrowed(self));
        }
        let mut snapshot = self.clone();
        let overlay = &mut snapshot.get_resolution_mut().store.overlay;
        for staged in change.iter_referenced_staged_paths() {
            overlay.record_rename(&staged.path, &self.store.resolve_path(&staged.destination)?)?;
        }
        for relocation in change.step.edits.iter().filter_map(Edit::as_relocation) {
            let from = self.store.resolve_path(&relocation.from)?;
            overlay.record_rename(&from, &self.store.resolve_path(&relocation.to)?)?;
        }
        let game = snapshot.rescan_game(&self.config, &change.progress)?;
        snapshot.apply_scan(self.config.clone(), game);
        // The scan has read the enabled states from the disk, which lacks the earlier edits of a batch.
        snapshot.get_resolution_mut().profiles.clone_from(&self.profiles);
        snapshot.apply_edits(&change.step.edits);
        Ok(Cow::Owned(snapshot))
    }
}

impl ModId {
    /// Returns the last component of the id.
    pub(crate) fn get_file_name(&self) -> &str {
        self.as_str().rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

impl RootedPath {
    /// Returns the id of a pak at this path.
    pub(crate) fn to_mod_id(&self) -> ModId {
        ModId::new(format!("{}/{}", self.role, self.path.display()).replace('\\', "/"))
    }
}

impl Layer {
    /// Returns whether the game opens the layer when it is enabled. It tries to open an invalid one too.
    pub(crate) fn is_read(&self) -> bool {
        !matches!(self.availability, Availability::Unused(_)) || self.fault.is_some()
    }
}
