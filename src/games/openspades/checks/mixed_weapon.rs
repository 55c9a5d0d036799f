//! Reports weapons whose winning scripts and models come from different mods.

use super::scripts::CompiledScript;
use super::{CompiledScripts, is_stock};
use crate::games::pak::checks::{PinKeys, format_truncated_list, group_by_key};
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::{EntryRef, LayerId, LayerOrigin, is_equal_folded};

const WEAPONS: [&str; 6] = ["Rifle", "SMG", "Shotgun", "Spade", "Grenade", "Block"];

pub(crate) fn check_mixed_weapons(scripts: &CompiledScripts, snapshot: &GameSnapshot) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut models_without_scripts = Vec::new();
    for name in WEAPONS {
        let weapon = WeaponFiles::new(snapshot, scripts, name);
        match weapon.find_primary_layer() {
            Some(primary_layer) => findings.extend(weapon.check_mixed_layers(primary_layer)),
            None => models_without_scripts
                .extend(weapon.list_model_layers().into_iter().map(|layer| (layer, name))),
        }
    }
    let build_note = |(layer, weapons): (LayerId, Vec<&str>)| {
        let layer = snapshot.content.get_layer(layer);
        let weapons = format_truncated_list(weapons);
        let message = format!(
            "{} has models for the {weapons} but no scripts. The stock scripts place them, so a mod made for an \
             older version may sit wrongly.",
            layer.name
        );
        Finding::new("models-without-scripts", Severity::Note, message).with_layer(layer)
    };
    findings.into_iter().chain(group_by_key(models_without_scripts).into_iter().map(build_note)).collect()
}

struct WeaponFiles<'a> {
    snapshot: &'a GameSnapshot,
    name: &'a str,
    scripts: Vec<&'a CompiledScript>,
    /// The winners among its models.
    models: Vec<EntryRef>,
}

fn is_in_directory(snapshot: &GameSnapshot, entry: EntryRef, directory: &str) -> bool {
    snapshot
        .content
        .get_entry(entry)
        .get_key()
        .get(..directory.len())
        .is_some_and(|prefix| is_equal_folded(prefix, directory.as_bytes()))
}

impl<'a> WeaponFiles<'a> {
    fn new(snapshot: &'a GameSnapshot, scripts: &'a CompiledScripts, name: &'a str) -> Self {
        let script_directory = format!("Scripts/Skin/{name}/");
        let model_directory = format!("Models/Weapons/{name}/");
        let scripts = scripts
            .0
            .iter()
            .filter(|script| is_in_directory(snapshot, script.entry, &script_directory))
            .collect();
        let models = snapshot
            .content
            .iter_winners()
            .map(|(_, winner)| winner)
            .filter(|&winner| is_in_directory(snapshot, winner, &model_directory));
        Self { snapshot, name, scripts, models: models.collect() }
    }

    /// Returns whether `entry` belongs to a mod that outranks every stock copy. Replacements are deliberate,
    /// and a pak below the stock paks only overrides their fallback entries.
    fn is_modded(&self, entry: EntryRef) -> bool {
        let content = &self.snapshot.content;
        let mut stock = content
            .iter_key_entries(content.get_entry_key(entry))
            .filter(|&copy| is_stock(self.snapshot, copy));
        self.snapshot.get_entry_layer(entry).origin != LayerOrigin::Replacements
            && stock.all(|copy| content.get_rank(entry.layer) < content.get_rank(copy.layer))
    }

    fn is_used(&self, model: EntryRef) -> bool {
        self.scripts
            .iter()
            .any(|script| script.has_reference(self.snapshot.content.get_entry(model).get_key()))
    }

    /// Returns the mod to which one of the weapon's compiled scripts is pinned, or else the highest that
    /// provides one.
    fn find_primary_layer(&self) -> Option<LayerId> {
        let content = &self.snapshot.content;
        let is_pinned = |script: EntryRef| {
            !is_stock(self.snapshot, script)
                && content.get_pinned_layer(content.get_entry_key(script)).is_some()
        };
        let scripts = self.scripts.iter().map(|script| script.entry);
        let modded = scripts.filter(|&script| is_pinned(script) || self.is_modded(script));
        modded
            .min_by_key(|&script| (!is_pinned(script), content.get_rank(script.layer)))
            .map(|script| script.layer)
    }

    /// Lists the mods whose models the weapon's scripts reference.
    fn list_model_layers(&self) -> Vec<LayerId> {
        let modded = self.models.iter().filter(|&&model| self.is_modded(model) && self.is_used(model));
        group_by_key(modded.map(|model| (model.layer, ()))).into_keys().collect()
    }

    fn check_mixed_layers(&self, primary_layer: LayerId) -> Option<Finding> {
        let content = &self.snapshot.content;
        let masks_primary_layer = |entry: EntryRef| {
            content.iter_masked_entries(content.get_entry_key(entry)).any(|copy| copy.layer == primary_layer)
        };
        let is_in_primary_layer = |entry: EntryRef| {
            content.iter_key_entries(content.get_entry_key(entry)).any(|copy| copy.layer == primary_layer)
        };
        let is_from_other_layer = |&entry: &EntryRef| {
            let is_mod =
                matches!(self.snapshot.get_entry_layer(entry).origin, LayerOrigin::Mod | LayerOrigin::Loose);
            entry.layer != primary_layer
                && ((is_mod && masks_primary_layer(entry))
                    || (self.is_modded(entry) && !is_in_primary_layer(entry)))
        };
        let models =
            self.models.iter().copied().filter(|&model| self.is_used(model) || masks_primary_layer(model));
        let other_layer_entries: Vec<_> = self
            .scripts
            .iter()
            .map(|script| script.entry)
            .chain(models)
            .filter(is_from_other_layer)
            .collect();

        let format_key = |&entry: &EntryRef| content.get_entry(entry).get_key().to_string();
        let other_layer_names = group_by_key(
            other_layer_entries.iter().map(|&entry| (&self.snapshot.get_entry_layer(entry).name, ())),
        )
        .into_keys();
        let primary_layer = content.get_layer(primary_layer);
        let message = format!(
            "The {} runs a script from {}, but takes {} from {}. They may not fit together.",
            self.name,
            primary_layer.name,
            format_truncated_list(other_layer_entries.iter().map(format_key)),
            format_truncated_list(other_layer_names)
        );
        let finding = Finding::new("mixed-weapon", Severity::Warning, message)
            .with_layer(primary_layer)
            .with_key(format_key(other_layer_entries.first()?));
        let keys: Vec<String> =
            other_layer_entries.iter().filter(|&&entry| masks_primary_layer(entry)).map(format_key).collect();
        if keys.is_empty() {
            return Some(finding);
        }
        Some(finding.with_fix(
            format!("Use {}'s files", primary_layer.name),
            PinKeys { keys, mod_id: primary_layer.id.clone() },
        ))
    }
}
