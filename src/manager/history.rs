//! Undo and redo after external changes. Edits that no longer apply are skipped with a note, so that one
//! missing file never blocks the earlier steps.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::deploy::is_read_only_directory;
use crate::model::{GameSnapshot, Resolution};
use crate::resolver::EnableMode;
use crate::state::disabled_name::get_toggled_path;
use crate::state::{Edit, Profile, Provenance, Relocation};

/// What to do with a relocation whose destination exists.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OccupiedDestination {
    /// Omits the relocation, with a note.
    Skip,
    /// Moves the existing file to the store first.
    MoveToStore,
}

/// Adapts recorded relocations to the files that exist now.
pub(super) struct RelocationFilter<'a> {
    snapshot: &'a GameSnapshot,
    occupied_destination: OccupiedDestination,
    /// Whether each path exists after the relocations that were returned so far.
    simulated_existence: HashMap<PathBuf, bool>,
}

impl<'a> RelocationFilter<'a> {
    pub(super) fn new(snapshot: &'a GameSnapshot, occupied_destination: OccupiedDestination) -> Self {
        Self { snapshot, occupied_destination, simulated_existence: HashMap::new() }
    }

    /// Returns the `requested` relocations that can be made, and adds to `notes` for the others.
    pub(super) fn filter_relocations(
        &mut self,
        requested: impl IntoIterator<Item = Relocation>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Relocation>> {
        let store = &self.snapshot.store;
        let mut applicable = Vec::new();
        for Relocation { from, mut to } in requested {
            let recorded_path = store.resolve_path(&from)?;
            let mut destination = store.resolve_path(&to)?;
            let Some(source) = self.find_source(&recorded_path) else {
                notes.push(format!("{} is no longer there, so it was left out.", recorded_path.display()));
                continue;
            };
            if source == destination {
                continue;
            }
            if let Some(note) = describe_read_only_move(&source, &destination) {
                notes.push(note);
                continue;
            }
            let from = store.to_rooted_path(&source)?;
            if self.is_occupied(&destination) {
                if to.is_retained() {
                    to = store.generate_retained_path(&from);
                    destination = store.resolve_path(&to)?;
                } else if self.occupied_destination == OccupiedDestination::MoveToStore {
                    applicable.push(Relocation { from: to.clone(), to: store.generate_retained_path(&to) });
                } else {
                    notes.push(describe_occupied_destination(&source, &destination));
                    continue;
                }
            }
            applicable.push(Relocation { from, to });
            self.simulated_existence.extend([(source, false), (destination, true)]);
        }
        Ok(applicable)
    }

    fn is_existing(&self, path: &Path) -> bool {
        let simulated = self.simulated_existence.get(path).copied();
        // A directory's content moves with it.
        let is_ancestor_removed =
            || path.ancestors().any(|ancestor| self.simulated_existence.get(ancestor) == Some(&false));
        simulated.unwrap_or_else(|| path.symlink_metadata().is_ok() && !is_ancestor_removed())
    }

    /// Returns `recorded_path`, or the new path of a pak that was enabled or disabled since.
    fn find_source(&self, recorded_path: &Path) -> Option<PathBuf> {
        if self.is_existing(recorded_path) {
            return Some(recorded_path.into());
        }
        let enabled_path = get_toggled_path(recorded_path, true);
        let mut layer_paths = self.snapshot.game.layers().iter().map(|layer| &layer.path);
        layer_paths
            .find(|path| get_toggled_path(path, true) == enabled_path && self.is_existing(path))
            .cloned()
    }

    fn is_occupied(&self, path: &Path) -> bool {
        // On a case-insensitive file system, a file that was moved away also exists under other spellings.
        let is_moved_away = |(other_path, &exists): (&PathBuf, &bool)| {
            !exists
                && other_path.as_os_str().eq_ignore_ascii_case(path)
                && same_file::is_same_file(other_path, path).unwrap_or(false)
        };
        self.is_existing(path)
            && !self.snapshot.game.is_generated(path)
            && !self.simulated_existence.iter().any(is_moved_away)
    }
}

/// Returns a note if a read-only directory prevents the move of `source` to `destination`.
pub(super) fn describe_read_only_move(source: &Path, destination: &Path) -> Option<String> {
    let directories =
        [source, destination].map(|path| path.ancestors().skip(1).find(|directory| directory.is_dir()));
    let directory = directories.into_iter().flatten().find(|directory| is_read_only_directory(directory))?;
    Some(format!("{} is read-only, so {} was not moved.", directory.display(), source.display()))
}

/// Returns the note for a file that stays at `source`, because `destination` exists.
pub(super) fn describe_occupied_destination(source: &Path, destination: &Path) -> String {
    format!("{} is taken, so the file that was there stays as {}.", destination.display(), source.display())
}

/// Returns the renames that disable the stock paks which Pakstack enabled, and which the active profile has
/// disabled since `previous_profile`. An enabled stock pak is locked, so no plan would disable it.
pub(super) fn plan_stock_pak_disabling(
    resolution: &Resolution,
    previous_profile: &Profile,
    provenance: &Provenance,
) -> Vec<Relocation> {
    let overrides = resolution.get_profile().enabled_overrides.iter();
    let newly_disabled = overrides
        .filter(|&(id, enabled)| !enabled && previous_profile.enabled_overrides.get(id) != Some(enabled));
    let reverse_relocation = |id| {
        let layer = resolution.content.get_layer(resolution.content.find_layer_id(id)?);
        if !layer.is_locked() {
            return None;
        }
        let from = resolution.store.to_rooted_path(&layer.path).ok()?;
        let to = provenance.origins.get(&from)?.clone();
        (get_toggled_path(&to.path, true) == from.path).then_some(Relocation { from, to })
    };
    newly_disabled.filter_map(|(id, _)| reverse_relocation(id)).collect()
}

/// Returns a note for each mod that `edits` would toggle, directly or through a profile, if it could be
/// renamed.
pub(super) fn describe_fixed_mods(resolution: &Resolution, edits: &[Edit]) -> Vec<String> {
    let is_switch = edits.iter().any(|edit| matches!(edit, Edit::Activate { .. }));
    let mut notes = Vec::new();
    for layer in resolution.source.layers() {
        let EnableMode::Fixed { enabled, reason } = layer.enable_mode else { continue };
        let is_toggled =
            |edit: &Edit| matches!(edit, Edit::SetEnabled { mods, .. } if mods.contains(&layer.id));
        let is_requested = resolution.get_profile().enabled_overrides.get(&layer.id).copied().unwrap_or(true);
        if is_requested != enabled && (is_switch || edits.iter().any(is_toggled)) {
            notes.push(format!("{} stays {}: {reason}.", layer.name, if enabled { "on" } else { "off" }));
        }
    }
    notes
}

/// Returns a note for each mod that `edits` cannot toggle, because it is missing or locked.
pub(super) fn describe_skipped_toggles(resolution: &Resolution, edits: &[Edit]) -> Vec<String> {
    let mut notes = Vec::new();
    for edit in edits {
        let Edit::SetEnabled { mods, enabled } = edit else { continue };
        for id in mods {
            match resolution.content.find_layer_id(id).map(|layer| resolution.content.get_layer(layer)) {
                None => notes.push(format!("{id} is not there now, so it was left out.")),
                Some(layer) if layer.get_rename_restriction().is_some() => {}
                Some(layer) if layer.is_locked() && !enabled => {
                    notes.push(format!("{} stays on: it is part of the game.", layer.name));
                }
                Some(_) => {}
            }
        }
    }
    notes
}
