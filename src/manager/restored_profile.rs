//! Keeps every profile complete across a restore.
//!
//! A restore moves the installed mods out of the game and empties the profile [`Profiles::ORIGINAL`]. The next
//! switch to another profile moves the mods back, and a change to the original profile goes to a copy of it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use super::history::{OccupiedDestination, RelocationFilter};
use crate::Result;
use crate::intents::profile::generate_unique_name;
use crate::model::GameSnapshot;
use crate::resolver::{EnableMode, ModId};
use crate::state::{ChangeBuilder, Edit, Profiles, Relocation, RestoreRecord};

/// The name of the profile that receives the changes made in the original profile.
const COPY_NAME: &str = "My mods";

/// Records in `change` that a restore makes `relocations`. Call this after activating the original profile.
pub(super) fn record_restore(
    snapshot: &GameSnapshot,
    relocations: &[Relocation],
    change: &mut ChangeBuilder,
) -> Result<()> {
    if relocations.is_empty() {
        return Ok(());
    }
    let outgoing = relocations.iter().filter(|relocation| relocation.to.is_retained());
    let outgoing_paths: HashSet<PathBuf> =
        outgoing.map(|relocation| snapshot.store.resolve_path(&relocation.from)).collect::<Result<_>>()?;
    let outgoing_paks = snapshot.game.layers().iter().filter(|layer| {
        matches!(layer.enable_mode, EnableMode::OnDisk { .. })
            && layer.path.ancestors().any(|path| outgoing_paths.contains(path))
    });
    let mods: BTreeSet<ModId> = outgoing_paks.map(|layer| layer.id.clone()).collect();
    // The explicit overrides distinguish these profiles from later ones, which never had the paks.
    for (name, profile) in snapshot.profiles.iter().filter(|(name, _)| *name != Profiles::ORIGINAL) {
        let enabled_ids = mods.iter().filter(|id| !profile.enabled_overrides.contains_key(id));
        push_overrides_edit(
            change,
            name,
            BTreeMap::new(),
            enabled_ids.map(|id| (id.clone(), true)).collect(),
        );
    }
    let before = snapshot.profiles.restore_record.clone();
    let mut after = before.clone();
    after.relocations.extend_from_slice(relocations);
    after.mods.extend(mods);
    change.push_edit(Edit::RestoreRecord { before, after });
    Ok(())
}

fn push_overrides_edit(
    change: &mut ChangeBuilder,
    name: &str,
    before: BTreeMap<ModId, bool>,
    after: BTreeMap<ModId, bool>,
) {
    if before != after {
        change.push_edit(Edit::EnabledOverrides { name: name.into(), before, after });
    }
}

/// Extends the edits of an intent in `change` so that no profile loses anything to a restore.
pub(super) fn complete_change(snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
    let profiles = &snapshot.profiles;
    let activated_name = change.step.edits.iter().find_map(|edit| match edit {
        Edit::Activate { after, .. } => Some(after.as_str()),
        _ => None,
    });
    match activated_name {
        Some(Profiles::ORIGINAL) => preserve_original_profile(profiles, change),
        Some(name) if profiles.others.contains_key(name) => reverse_restores(snapshot, change)?,
        None if profiles.name == Profiles::ORIGINAL => redirect_to_copy(snapshot, change),
        _ => {}
    }
    Ok(())
}

/// Copies the original profile if `change` overwrites choices in it, which an older release may have stored.
pub(super) fn preserve_original_profile(profiles: &Profiles, change: &mut ChangeBuilder) {
    let overwritten_profile = change.step.edits.iter().find_map(|edit| match edit {
        Edit::Profile { name, before, .. } if name == Profiles::ORIGINAL => before.clone(),
        _ => None,
    });
    if let Some(profile) = overwritten_profile.filter(|profile| profile.selects_winners()) {
        let name = generate_unique_name(profiles, COPY_NAME);
        change.notes.push(format!("Your changes in {} are now the profile {name}.", Profiles::ORIGINAL));
        change.push_edit(Edit::Profile { name, before: None, after: Some(profile) });
    }
}

/// Activates a copy of the original profile before `change`, if `change` would modify that profile.
fn redirect_to_copy(snapshot: &GameSnapshot, change: &mut ChangeBuilder) {
    let mut edited_profiles = snapshot.profiles.clone();
    for edit in &change.step.edits {
        edit.apply(&mut edited_profiles, &snapshot.content);
    }
    let moves_paks = snapshot.game.info().loads_new_paks
        && change.step.edits.iter().any(|edit| edit.as_relocation().is_some());
    if !moves_paks && edited_profiles.current == *snapshot.get_profile() {
        return;
    }
    let name = generate_unique_name(&edited_profiles, COPY_NAME);
    change
        .notes
        .push(format!("{} stays as it is, so this change is in the new profile {name}.", Profiles::ORIGINAL));
    let edits = [
        Edit::Profile { name: name.clone(), before: None, after: Some(snapshot.get_profile().clone()) },
        Edit::Activate { before: Profiles::ORIGINAL.into(), after: name },
    ];
    change.step.edits.splice(..0, edits);
}

/// Reverses the recorded restores before `change` activates a profile.
fn reverse_restores(snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
    let record = &snapshot.profiles.restore_record;
    if record.is_empty() {
        return Ok(());
    }
    let inverse_relocations = record.relocations.iter().rev().map(Relocation::to_inverse);
    let relocations = RelocationFilter::new(snapshot, OccupiedDestination::Skip)
        .filter_relocations(inverse_relocations, &mut change.notes)?;
    change.step.edits.splice(..0, relocations.into_iter().map(Edit::Relocate));
    change.push_edit(Edit::RestoreRecord { before: record.clone(), after: RestoreRecord::default() });
    for (name, profile) in snapshot.profiles.iter() {
        let mut before = BTreeMap::new();
        let mut after = BTreeMap::new();
        for id in &record.mods {
            match profile.enabled_overrides.get(id) {
                Some(true) => before.insert(id.clone(), true),
                None if snapshot.content.find_layer_id(id).is_none() => after.insert(id.clone(), false),
                _ => None,
            };
        }
        push_overrides_edit(change, name, before, after);
    }
    Ok(())
}
