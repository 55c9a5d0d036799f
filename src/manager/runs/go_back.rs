//! Returns a game to the mods, versions and profile of its last good run, as one undo step.

use std::path::{Path, PathBuf};

use super::record::{Run, RunState, compute_mod_digest};
use crate::model::{GameConfig, GameSnapshot, Intent};
use crate::resolver::{EnableMode, Layer, LayerOrigin, ModId};
use crate::state::disabled_name::get_toggled_path;
use crate::state::{ChangeBuilder, Edit, Relocation, RootedPath, Store, compute_digest};
use crate::{Error, Result};

/// Restores the state of the last good run before the latest failed one. Newer mods are disabled, not removed.
pub(crate) struct RestoreLastGoodRun {
    /// The game's saved config.
    pub(crate) game_config: GameConfig,
}

fn load_good_state(snapshot: &GameSnapshot) -> Result<RunState> {
    let runs = Run::list_runs(&snapshot.store);
    let is_failed = |run: &Run| !run.record.is_trial && run.has_failed(snapshot);
    let earlier_runs = &runs[runs.iter().position(is_failed).unwrap_or(0)..];
    let good_run = super::find_good_run(snapshot, earlier_runs)
        .ok_or_else(|| Error::new_refused("No earlier run is known to have worked. Use History instead."))?;
    Ok(good_run.record.state.clone())
}

fn find_layer<'a>(snapshot: &'a GameSnapshot, id: &ModId) -> Option<&'a Layer> {
    snapshot.content.find_layer_id(id).map(|layer| &**snapshot.content.get_layer(layer))
}

/// Returns the path that the removed mod `id` had.
fn build_removed_mod_path(snapshot: &GameSnapshot, id: &ModId) -> PathBuf {
    let find_in_root = |(role, relative_path)| Some(snapshot.config.get_root(role)?.join(relative_path));
    id.as_str()
        .split_once('/')
        .and_then(find_in_root)
        .unwrap_or_else(|| snapshot.store.directory().join(id.as_str()))
}

/// Finds the file or directory with `digest` that was moved to the store from `original_path`, enabled or not.
fn find_retained_copy(store: &Store, original_path: &RootedPath, digest: u32) -> Option<PathBuf> {
    // A retained name is a random number, a hyphen, the sanitized original name and an extension.
    let get_original_name = |path: &Path| Some(path.file_stem()?.to_str()?.split_once('-')?.1.to_owned());
    let example_path = store.resolve_path(&store.generate_retained_path(original_path)).ok()?;
    let expected_name = get_original_name(&example_path)?;
    let paths = example_path.parent()?.read_dir().ok()?.flatten().map(|entry| entry.path());
    paths
        .filter(|path| get_original_name(path).is_some_and(|name| name.starts_with(&expected_name)))
        .find(|path| compute_digest(path) == digest)
}

/// Moves back from the store the versions of `state`'s mods that were since updated or removed.
fn restore_mod_files(snapshot: &GameSnapshot, state: &RunState, change: &mut ChangeBuilder) -> Result<()> {
    let store = &snapshot.store;
    for (id, &digest) in &state.mods {
        let layer = find_layer(snapshot, id);
        if layer.is_some_and(|layer| compute_mod_digest(snapshot, layer) == digest) {
            continue;
        }
        let path = match layer {
            Some(layer) if matches!(layer.enable_mode, EnableMode::OnDisk { .. }) => {
                get_toggled_path(&layer.path, true)
            }
            Some(layer) => layer.path.clone(),
            None => build_removed_mod_path(snapshot, id),
        };
        let Ok(to) = store.to_rooted_path(&path) else { continue };
        let Some(retained_path) = find_retained_copy(store, &to, digest) else { continue };
        if let Some(layer) = layer {
            change.move_to_store(&layer.path)?;
        }
        change.push_edit(Edit::Relocate(Relocation { from: store.to_rooted_path(&retained_path)?, to }));
    }
    Ok(())
}

impl Intent for RestoreLastGoodRun {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let state = load_good_state(snapshot)?;
        restore_mod_files(snapshot, &state, change)?;
        let snapshot = &*snapshot.simulate_change(change)?;
        let RunState { profile_name, mut profile, settings, mods } = state;
        for setting in snapshot.kind.iter_profile_settings() {
            let value =
                settings.get(setting.key).filter(|value| *value != setting.read_value(&self.game_config));
            profile.play.settings.extend(value.map(|value| (setting.key.into(), value.clone())));
        }
        let mut former = snapshot.clone();
        let config = snapshot.kind.apply_profile_settings(&self.game_config, &profile.play);
        former.apply_config(snapshot.kind.strip_view_settings(&config), &change.progress)?;
        let is_toggleable = |layer: &Layer| layer.origin == LayerOrigin::Mod && !layer.is_locked();
        for layer in former.game.layers().iter().filter(|layer| is_toggleable(layer) && layer.is_read()) {
            let is_same = mods.get(&layer.id).map(|&digest| digest == compute_mod_digest(snapshot, layer));
            if is_same == Some(false) {
                change.notes.push(format!("The earlier version of {} is gone, so it is off.", layer.name));
            }
            profile.set_enabled(&layer.id, Some(layer), is_same == Some(true));
        }
        for id in mods.keys().filter(|id| find_layer(snapshot, id).is_none()) {
            change.notes.push(format!("{} is gone. Install it again.", id.get_file_name()));
        }

        change.set_label("Went back to the last good run");
        let before = snapshot.profiles.get_profile(&profile_name).cloned();
        if before.as_ref() != Some(&profile) {
            change.push_edit(Edit::Profile { name: profile_name.clone(), before, after: Some(profile) });
        }
        if profile_name != snapshot.profiles.name {
            change.push_edit(Edit::Activate { before: snapshot.profiles.name.clone(), after: profile_name });
        }
        Ok(())
    }
}
