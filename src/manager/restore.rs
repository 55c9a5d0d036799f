//! Builds the change that returns a game's files to their state before Pakstack's first change.

use std::collections::HashMap;
use std::path::PathBuf;

use super::history::{describe_occupied_destination, describe_read_only_move};
use super::restored_profile;
use crate::Result;
use crate::model::{GameSnapshot, Resolution};
use crate::resolver::{EnableMode, LayerOrigin};
use crate::state::disabled_name::get_toggled_path;
use crate::state::{ChangeBuilder, Edit, Profile, Profiles, Provenance, Relocation, RootedPath, Store};
use crate::text::CountNoun;

/// Updates `provenance` for the moved paks that were since enabled or disabled externally.
pub(super) fn track_external_renames(resolution: &Resolution, provenance: &mut Provenance) {
    let store = &resolution.store;
    // The recorded paths that no longer exist, by the name that they have when enabled.
    let mut missing_paths: HashMap<PathBuf, RootedPath> = HashMap::new();
    for rooted_path in provenance.origins.keys() {
        if let Ok(path) = store.resolve_path(rooted_path)
            && path.symlink_metadata().is_err()
        {
            missing_paths.insert(get_toggled_path(&path, true), rooted_path.clone());
        }
    }
    for layer in resolution.source.layers() {
        if missing_paths.is_empty() {
            return;
        }
        if !matches!(layer.enable_mode, EnableMode::InProfile { .. })
            && let Some(old_path) = missing_paths.remove(&get_toggled_path(&layer.path, true))
            && let Ok(new_path) = store.to_rooted_path(&layer.path)
            && !provenance.origins.contains_key(&new_path)
        {
            provenance.record_move(&old_path, &new_path);
        }
    }
}

/// Records in `change` the switch to the original profile, and the relocations that revert `provenance`.
/// Returns a message for each file that cannot be restored.
pub(super) fn build_restore_change(
    snapshot: &GameSnapshot,
    provenance: &Provenance,
    change: &mut ChangeBuilder,
) -> Result<Vec<String>> {
    // The original profile toggles no pak. The relocations rename them, and the next scan updates the
    // profile.
    let mut original = Profile::default();
    for layer in
        snapshot.game.layers().iter().filter(|layer| matches!(layer.enable_mode, EnableMode::OnDisk { .. }))
    {
        let listed_state = layer.list_entry.map(|entry| entry.original_index.is_some());
        let enabled = listed_state.unwrap_or_else(|| snapshot.get_profile().is_enabled(layer));
        original.set_enabled(&layer.id, Some(layer), enabled);
    }
    let RestorePlan { relocations, notes, problems } = plan_restore_relocations(snapshot, provenance)?;
    change.notes.extend(notes);
    let mut current = snapshot.get_profile().clone();
    current.enabled_overrides.retain(|id, _| snapshot.content.find_layer_id(id).is_some());
    if snapshot.profiles.name == Profiles::ORIGINAL && current == original && relocations.is_empty() {
        return Ok(problems);
    }
    let retains_installed_file = |Relocation { from, to }: &Relocation| {
        provenance.origins.get(from).is_some_and(RootedPath::is_retained) && to.is_retained()
    };
    if relocations.iter().any(retains_installed_file) {
        let retained_directory = snapshot.store.directory().join(Store::RETAINED_DIRECTORY);
        change.notes.push(format!(
            "What you installed is parked in {}. Undo, or switching to a profile, brings it back.",
            retained_directory.display()
        ));
    }
    change.set_label("Restored the original game");
    change.activate_original_profile(&snapshot.profiles, original);
    restored_profile::preserve_original_profile(&snapshot.profiles, change);
    restored_profile::record_restore(snapshot, &relocations, change)?;
    change.step.edits.extend(relocations.into_iter().map(Edit::Relocate));
    Ok(problems)
}

/// Returns a note about the mods that are enabled in the restored game of `snapshot`.
pub(super) fn describe_remaining_mods(snapshot: &GameSnapshot) -> Option<String> {
    let layers = snapshot.game.layers().iter();
    let mods: Vec<_> = layers
        .filter(|layer| layer.origin == LayerOrigin::Mod && snapshot.get_profile().is_enabled(layer))
        .collect();
    let description = match mods[..] {
        [] => return None,
        [layer] => format!("“{}”", layer.name),
        _ => CountNoun::MOD.format_count(mods.len()),
    };
    Some(format!("Still on: {description}, which Pakstack has no record of installing."))
}

/// The result of [`plan_restore_relocations`].
#[derive(Default)]
pub(super) struct RestorePlan {
    pub(super) relocations: Vec<Relocation>,
    /// A message for each file whose original path another file has taken.
    notes: Vec<String>,
    /// A message for each file that cannot be restored.
    pub(super) problems: Vec<String>,
}

/// Plans the relocations that revert `provenance`.
pub(super) fn plan_restore_relocations(
    snapshot: &GameSnapshot,
    provenance: &Provenance,
) -> Result<RestorePlan> {
    // Installed files move out first, deepest first. Originals then return, each directory before its
    // content.
    let mut entries: Vec<(&RootedPath, &RootedPath)> = provenance.origins.iter().collect();
    entries.sort_by_key(|(rooted_path, origin)| {
        if origin.is_retained() {
            (-(rooted_path.path.iter().count() as isize), false)
        } else {
            (origin.path.iter().count() as isize, rooted_path.is_retained())
        }
    });

    let RestorePlan { mut relocations, mut notes, mut problems } = RestorePlan::default();
    let mut simulated_existence: HashMap<&RootedPath, bool> = HashMap::new();
    for (rooted_path, origin) in entries {
        let from = snapshot.store.resolve_path(rooted_path)?;
        let to = snapshot.store.resolve_path(origin)?;
        let exists = |rooted_path, path: &PathBuf| {
            let is_present = || path.symlink_metadata().is_ok() && !snapshot.game.is_generated(path);
            simulated_existence.get(rooted_path).copied().unwrap_or_else(is_present)
        };
        // On a case-insensitive file system, the destination of such a rename appears to exist.
        let is_case_only_rename = from.as_os_str().eq_ignore_ascii_case(&to)
            && same_file::is_same_file(&from, &to).unwrap_or(false);
        let build_relocation =
            |from: &RootedPath, to: &RootedPath| Relocation { from: from.clone(), to: to.clone() };
        if !exists(rooted_path, &from) {
            if rooted_path.is_retained()
                && !exists(origin, &to)
                && !to.starts_with(snapshot.store.directory())
            {
                problems.push(format!(
                    "{} cannot be brought back, because its kept copy {} is missing. Put either file back, then restore again.",
                    to.display(),
                    from.display()
                ));
            }
            continue;
        }
        if let Some(problem) = describe_read_only_move(&from, &to) {
            problems.push(problem);
            continue;
        }
        if is_case_only_rename {
            let temporary_path = snapshot.store.generate_retained_path(rooted_path);
            relocations.extend([
                build_relocation(rooted_path, &temporary_path),
                build_relocation(&temporary_path, origin),
            ]);
        } else if origin.is_retained() {
            relocations
                .push(build_relocation(rooted_path, &snapshot.store.generate_retained_path(rooted_path)));
        } else if !exists(origin, &to) {
            relocations.push(build_relocation(rooted_path, origin));
        } else {
            notes.push(describe_occupied_destination(&from, &to));
            continue;
        }
        simulated_existence.extend([(rooted_path, false), (origin, true)]);
    }
    Ok(RestorePlan { relocations, notes, problems })
}
