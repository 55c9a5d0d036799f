//! Imports an exported profile or a bundle: first the bundled mods, then the profile that uses them.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::bundle::{is_binary_name, open_safe_mod};
use super::missing::add_missing_mod_positions;
use super::source::{ImportSource, ModMatches};
use crate::Result;
use crate::formats::checksum::compute_size_and_crc;
use crate::intents::{compute_order_overrides, profile};
use crate::model::{GameConfig, GameSnapshot, Intent};
use crate::resolver::{Availability, Layer, ModId};
use crate::state::{ChangeBuilder, Edit, Profile, Replacement};

/// The maximum number of names that one import note lists.
const MAX_NAMES_PER_NOTE: usize = 8;

/// Adds the profile in an exported file or bundle. The change's notes list the mods that are added, are
/// missing or differ.
pub(crate) struct ImportProfile {
    /// The path of the exported file or bundle.
    pub(crate) file: PathBuf,
    /// The name of the new profile. The default is the name in the file, made unique.
    pub(crate) name: Option<String>,
    /// Whether to activate the new profile.
    pub(crate) activate: bool,
    /// The game's saved config, which the imported settings override.
    pub(crate) game_config: GameConfig,
}

impl ImportProfile {
    /// Installs the bundled mods that the game lacks, disabled in every existing profile.
    fn install_mods(
        &self,
        source: &ImportSource,
        snapshot: &GameSnapshot,
        change: &mut ChangeBuilder,
    ) -> Result<()> {
        let Some(bundle) = &source.bundle else { return Ok(()) };
        let mut added_names = Vec::new();
        let mut renamed_names = Vec::new();
        let mut added_ids = Vec::new();
        for added in source.build_preview(snapshot, &self.game_config, &change.progress)?.added_mods {
            let name = added.get_name();
            let staged = change.stage_path(&name)?;
            bundle.unpack_mod(&added.id, &staged.path, &change.progress)?;
            if let Err(reason) = open_safe_mod(&staged.path) {
                change.notes.push(format!("Left out {name}: {reason}."));
                continue;
            }
            change.install_staged(&staged, &added.destination)?;
            added_ids.push(snapshot.store.to_rooted_path(&added.destination)?.to_mod_id());
            match added.original_name {
                Some(original_name) => renamed_names.push(format!("{original_name} as {name}")),
                None => added_names.push(name),
            }
        }
        if snapshot.game.info().loads_new_paks && !added_ids.is_empty() {
            change.push_edit(Edit::SetEnabled { mods: added_ids, enabled: false });
        }
        add_list_note(change, "Added", &added_names, "");
        add_list_note(change, "Added beside a different mod of the same name", &renamed_names, "");
        Ok(())
    }
}

impl Intent for ImportProfile {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let source = ImportSource::open(snapshot, &self.file, &change.progress)?;
        let name = match &self.name {
            Some(name) => profile::validate_new_name(&snapshot.profiles, name, None)?.to_owned(),
            None => profile::generate_unique_name(&snapshot.profiles, &source.exported.name),
        };
        self.install_mods(&source, snapshot, change)?;
        let installed = snapshot.simulate_change(change)?;
        let matches = source.match_local_mods(&installed, &self.game_config, &change.progress)?;
        let profile = build_imported_profile(&source, &matches, change)?;
        change.push_edit(Edit::Profile { name: name.clone(), before: None, after: Some(profile) });
        if self.activate {
            change.set_label(format!("Imported and switched to the profile {name}"));
            change.push_edit(Edit::Activate { before: snapshot.profiles.name.clone(), after: name });
        } else {
            change.set_label(format!("Imported the profile {name}"));
        }
        Ok(())
    }
}

/// Translates the profile of `source` into one for the local layers, and adds a note to `change` for each kind
/// of difference.
fn build_imported_profile(
    source: &ImportSource,
    matches: &ModMatches<'_>,
    change: &mut ChangeBuilder,
) -> Result<Profile> {
    let snapshot = &*matches.snapshot;
    let exported = &source.exported;
    let mut profile = Profile { play: source.build_play_options(), ..profile::build_empty_profile(snapshot) };
    let pinned_ids: HashSet<&ModId> = exported.pins.values().collect();
    let mut missing_mods = Vec::new();
    let mut different_mods = Vec::new();
    let mut renamed_mods = Vec::new();
    let mut unused_mods = Vec::new();
    let mut order = Vec::new();
    // The id of each missing mod, and `None` for each element of `order`.
    let mut rows = Vec::new();
    let mut local_ids = HashMap::default();
    for (requested, &matched_layer) in exported.mods.iter().zip(&matches.layers) {
        let is_required = !requested.stock && (requested.enabled || pinned_ids.contains(&requested.id));
        let Some(id) = matched_layer else {
            if is_required {
                missing_mods.push(requested.id.get_file_name().into());
                profile.missing_mods.insert(requested.id.clone(), requested.hash.clone());
                profile.set_enabled(&requested.id, None, requested.enabled);
                rows.push(Some(&requested.id));
            }
            continue;
        };
        let layer = &**snapshot.content.get_layer(id);
        profile.set_enabled(&layer.id, Some(layer), requested.enabled || layer.is_locked());
        local_ids.insert(&requested.id, &layer.id);
        order.push(layer);
        rows.push(None);
        if !is_required {
            continue;
        }
        if let Availability::Unused(reason) = layer.availability {
            unused_mods.push(format!("{} ({reason})", layer.name));
        } else if matches.has_different_hash(requested, id) {
            different_mods.push(layer.name.clone());
        } else if layer.id.get_file_name() != requested.id.get_file_name() {
            renamed_mods.push(format!("{} is {}", requested.id, layer.id));
        }
    }

    // Locked layers cannot move, so their rows are filled in this installation's order.
    let listed_ids: HashSet<&ModId> = order.iter().map(|layer| &layer.id).collect();
    let locked_layers =
        snapshot.game.layers().iter().filter(|layer| layer.is_locked() && listed_ids.contains(&layer.id));
    for (row, layer) in order.iter_mut().filter(|layer| layer.is_locked()).zip(locked_layers) {
        *row = layer;
    }
    profile.order_overrides =
        compute_order_overrides(snapshot, &order, |layer| !layer.is_locked(), |_| false);
    // The rows that are not missing take the ids of `order`, in which the locked layers may have moved.
    let mut local_layers = order.iter();
    let row_ids = rows.iter().filter_map(|row| row.or_else(|| local_layers.next().map(|layer| &layer.id)));
    add_missing_mod_positions(&mut profile, &row_ids.collect::<Vec<_>>());
    let to_local_id = |id| local_ids.get(id).map_or(id, |local_id| *local_id).clone();
    profile.pins = exported.pins.iter().map(|(key, id)| (key.clone(), to_local_id(id))).collect();
    let missing_replacements = import_replacements(snapshot, source, &mut profile, change)?;

    let is_extra = |layer: &Layer| {
        !listed_ids.contains(&layer.id)
            && snapshot.get_profile().is_enabled(layer)
            && !profile.is_enabled(layer)
    };
    let extra_mods: Vec<String> = snapshot
        .game
        .layers()
        .iter()
        .filter(|layer| is_extra(layer))
        .map(|layer| layer.name.clone())
        .collect();
    add_list_note(change, "Missing", &missing_mods, " Each takes its position and pins when you install it.");
    add_list_note(change, "Different here, perhaps another version", &different_mods, "");
    add_list_note(change, "Found under another name", &renamed_mods, "");
    add_list_note(change, "Not read with this game's settings", &unused_mods, "");
    let advice = " Replace them with your own copies.";
    add_list_note(change, "Replacements that the file does not carry", &missing_replacements, advice);
    add_list_note(change, "Not in the profile, so off in it", &extra_mods, "");
    Ok(profile)
}

/// Adds to `profile` each replacement of `source` that a local profile has with the same key, size and CRC, or
/// that the bundle contains. Returns a description of each of the others.
fn import_replacements(
    snapshot: &GameSnapshot,
    source: &ImportSource,
    profile: &mut Profile,
    change: &mut ChangeBuilder,
) -> Result<Vec<String>> {
    let local_replacements: HashMap<_, _> = profile::list_profiles(&snapshot.profiles)
        .into_iter()
        .flat_map(|(_, local_profile)| &local_profile.replacements)
        .map(|(key, replacement)| ((key, replacement.size, replacement.crc), replacement))
        .collect();
    let mut missing_replacements = Vec::new();
    for (key, file) in &source.exported.replacements {
        if let Some(&replacement) = local_replacements.get(&(key, file.size, file.crc)) {
            profile.replacements.insert(key.clone(), replacement.clone());
            continue;
        }
        // Only an existing key is replaced, so a bundle cannot choose the name of a deployed file.
        if let Some(bundle) = &source.bundle
            && let Some(entry) = bundle.find_replacement(file)
            && snapshot.content.find_key(key).is_some()
            && !is_binary_name(key)
        {
            let staged = change.stage_path(&file.file)?;
            bundle.download.unpack_entry(entry, &staged.path, &change.progress)?;
            let (size, crc) = compute_size_and_crc(&staged.path)?;
            let source = file.file.clone();
            let replacement =
                Replacement { rooted_path: staged.destination, size, crc, source, note: None, song: None };
            profile.replacements.insert(key.clone(), replacement);
        } else {
            missing_replacements.push(format!("{key} ({})", file.file));
        }
    }
    Ok(missing_replacements)
}

/// Adds the note "`heading`: `names`.`advice`" to `change`, unless `names` is empty.
fn add_list_note(change: &mut ChangeBuilder, heading: &str, names: &[String], advice: &str) {
    if !names.is_empty() {
        change.notes.push(format!("{heading}: {}.{advice}", format_name_list(names)));
    }
}

/// Joins the first [`MAX_NAMES_PER_NOTE`] of `names`, and counts the rest.
fn format_name_list(names: &[String]) -> String {
    match names.split_at(names.len().min(MAX_NAMES_PER_NOTE)) {
        (listed_names, []) => listed_names.join(", "),
        (listed_names, omitted_names) => {
            format!("{} and {} more", listed_names.join(", "), omitted_names.len())
        }
    }
}
