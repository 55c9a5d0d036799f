//! Describes what a restore would do, by mod name.

use std::collections::HashMap;
use std::path::Path;

use super::restore::plan_restore_relocations;
use super::{Action, OpenGame};
use crate::resolver::EnableMode;
use crate::state::disabled_name::split_disabled_suffix;
use crate::state::{Profile, Relocation};
use crate::{Progress, Result, get_file_name};

/// The effects of a restore. Each list holds display names.
#[derive(Default)]
pub(crate) struct RestorePreview {
    /// The installed mods that move to the store.
    pub(crate) removed_mods: Vec<String>,
    /// The removed or replaced mods that return to the game.
    pub(crate) returned_mods: Vec<String>,
    /// The mods that become enabled, or get their original name.
    pub(crate) enabled_mods: Vec<String>,
    /// The mods that become disabled.
    pub(crate) disabled_mods: Vec<String>,
    /// The reasons why the restore would be incomplete.
    pub(crate) problems: Vec<String>,
    /// Whether the restore would change anything.
    pub(crate) has_changes: bool,
}

impl OpenGame {
    /// Returns what [`Action::Restore`] would do, and writes nothing to the game.
    pub(crate) fn preview_restore(&mut self, progress: &Progress) -> Result<RestorePreview> {
        let report = self.simulate_action(&Action::Restore, progress)?;
        let Self { snapshot, state, .. } = self;
        let plan = plan_restore_relocations(snapshot, &state.provenance)?;
        let mut preview = RestorePreview {
            problems: [plan.problems, snapshot.game.describe_skipped_files()].concat(),
            has_changes: !(report.summaries.is_empty()
                && report.operations.is_empty()
                && state.pending.is_empty()),
            ..RestorePreview::default()
        };
        let layers = snapshot.game.layers();
        let names_by_path: HashMap<&Path, &String> =
            layers.iter().map(|layer| (&*layer.path, &layer.name)).collect();
        for Relocation { from, to } in &plan.relocations {
            let path = snapshot.store.resolve_path(if from.is_retained() { to } else { from })?;
            let name = match names_by_path.get(&*path) {
                Some(&name) => name.clone(),
                // Pakstack's own records are not mods.
                None if to.is_retained() && path.starts_with(snapshot.store.directory()) => continue,
                None => get_file_name(&path),
            };
            if to.is_retained() {
                preview.removed_mods.push(name);
            } else if from.is_retained() {
                preview.returned_mods.push(name);
            } else if split_disabled_suffix(to.path.as_os_str().as_encoded_bytes()).1 == 0 {
                preview.enabled_mods.push(name);
            } else {
                preview.disabled_mods.push(name);
            }
        }
        for layer in layers.iter().filter(|layer| matches!(layer.enable_mode, EnableMode::InProfile { .. })) {
            match (snapshot.get_profile().is_enabled(layer), Profile::default().is_enabled(layer)) {
                _ if preview.removed_mods.contains(&layer.name) => {}
                (true, false) => preview.disabled_mods.push(layer.name.clone()),
                (false, true) => preview.enabled_mods.push(layer.name.clone()),
                _ => {}
            }
        }
        Ok(preview)
    }
}
