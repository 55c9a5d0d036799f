//! Plans the update of ZeroSpades' list of enabled mods.

use std::path::Path;

use bstr::{BStr, ByteSlice};
use foldhash::HashSet;

use super::{OpenSpadesGame, mods_directory};
use crate::deploy::{Plan, PlanOperation};
use crate::model::GameSnapshot;

/// Returns the operations that make the list match `snapshot`, with the patch pak last. `pak_plan` holds the
/// operations that write and remove patches.
pub(super) fn plan_list_update(
    game: &OpenSpadesGame,
    snapshot: &GameSnapshot,
    pak_plan: &Plan<'_>,
) -> Plan<'static> {
    let Some(enabled_mods) = &game.enabled_mods else { return Vec::new() };
    let mut known_names: HashSet<&BStr> = HashSet::default();
    let mut enabled_names = Vec::new();
    for (_, layer) in snapshot.content.iter_layers().filter(|(_, layer)| layer.list_entry.is_some()) {
        let Some(pak) = game.paks.find_by_id(&layer.id) else { continue };
        known_names.insert(pak.name.as_bstr());
        if snapshot.get_profile().is_enabled(layer) {
            enabled_names.push(pak.name.as_bstr());
        }
    }
    enabled_names.reverse();

    let directory = game.info.home_directory.join(mods_directory::DIRECTORY_NAME);
    let mut patch_paths: Vec<&Path> = game.listed_patch_paths.iter().map(AsRef::as_ref).collect();
    for operation in pak_plan {
        match operation {
            PlanOperation::Write { path, .. } if path.parent() == Some(&directory) => patch_paths.push(path),
            PlanOperation::Delete { path, .. } | PlanOperation::Move { from: path, .. } => {
                patch_paths.retain(|other| other != path);
            }
            _ => {}
        }
    }
    let patch_names =
        patch_paths.iter().filter_map(|path| Some(path.file_name()?.as_encoded_bytes().as_bstr()));
    enabled_names.extend(patch_names);
    // This makes the lines of earlier patches known, so that they are removed.
    let is_patch_name = |name: &&BStr| {
        name.starts_with_str(game.patch_rules.naming.prefix) && name.contains_str("~pakstack-")
    };
    known_names
        .extend(enabled_mods.iter_listed_names().filter(is_patch_name).chain(enabled_names.iter().copied()));
    enabled_mods.plan_update(&enabled_names, &known_names)
}
