//! Creates, copies, renames, deletes and activates profiles.

use crate::model::{GameSnapshot, Intent};
use crate::resolver::{Availability, Layer, ModId};
use crate::state::disabled_name::DISABLED_SUFFIX;
use crate::state::{ChangeBuilder, Edit, PlayOptions, Profile, Profiles};
use crate::{Error, Result};

/// The maximum length of a profile name, in characters.
pub(crate) const MAX_NAME_LENGTH: usize = 60;

/// An operation on the list of profiles.
#[derive(Clone, Debug, PartialEq)]
pub enum ChangeProfiles {
    /// Creates a profile with every mod disabled.
    Create(String),
    /// Copies a profile.
    Copy {
        /// The name of the existing profile.
        from: String,
        /// The name of the copy.
        name: String,
    },
    /// Renames a profile.
    Rename {
        /// The current name.
        from: String,
        /// The new name.
        name: String,
    },
    /// Deletes an inactive profile.
    Delete(String),
    /// Activates a profile.
    Switch(String),
}

impl Intent for ChangeProfiles {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let profiles = &snapshot.profiles;
        let build_add_edit =
            |name: &str, profile| Edit::Profile { name: name.into(), before: None, after: Some(profile) };
        let build_delete_edit = |name: &str, profile: &Profile| Edit::Profile {
            name: name.into(),
            before: Some(profile.clone()),
            after: None,
        };
        let build_activate_edit =
            |name: &str| Edit::Activate { before: profiles.name.clone(), after: name.into() };
        match self {
            Self::Create(name) => {
                let name = validate_new_name(profiles, name, None)?;
                change.push_edit(build_add_edit(name, build_empty_profile(snapshot)));
                change.set_label(format!("Created the profile {name}"));
            }
            Self::Copy { from, name } => {
                let (from, profile) = find_profile(profiles, from)?;
                let name = validate_new_name(profiles, name, None)?;
                change.push_edit(build_add_edit(name, profile.clone()));
                change.set_label(format!("Copied the profile {from} to {name}"));
            }
            Self::Rename { from, name } => {
                let (from, profile) = find_profile(profiles, from)?;
                let name = validate_new_name(profiles, name, Some(from))?;
                if name != from {
                    change.push_edit(build_add_edit(name, profile.clone()));
                    if from == profiles.name {
                        change.push_edit(build_activate_edit(name));
                    }
                    change.push_edit(build_delete_edit(from, profile));
                    change.set_label(format!("Renamed the profile {from} to {name}"));
                }
            }
            Self::Delete(name) => {
                let (name, profile) = find_profile(profiles, name)?;
                if name == profiles.name {
                    return Err(Error::new_refused(format!(
                        "{name} is in use. Switch to another profile first."
                    )));
                }
                change.push_edit(build_delete_edit(name, profile));
                change.set_label(format!("Deleted the profile {name}"));
            }
            Self::Switch(name) => {
                let (name, _) = find_profile(profiles, name)?;
                if name != profiles.name {
                    change.push_edit(build_activate_edit(name));
                    change.set_label(format!("Switched to the profile {name}"));
                }
            }
        }
        Ok(())
    }

    fn is_instant(&self) -> bool {
        true
    }
}

/// Replaces the settings and launch arguments of one profile.
pub(crate) struct SetPlayOptions {
    /// The name of the profile.
    pub(crate) profile: String,
    /// The new options. A setting may have any accepted spelling.
    pub(crate) options: PlayOptions,
}

impl Intent for SetPlayOptions {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let (name, profile) = find_profile(&snapshot.profiles, &self.profile)?;
        let mut after = self.options.clone();
        after.arguments = after.arguments.trim().into();
        for (key, value) in &mut after.settings {
            let setting = snapshot.kind.find_profile_setting(key)?;
            setting.validate_value(value)?;
            *value = setting.resolve_alias(value).to_owned();
        }
        if after != profile.play {
            change.set_label(format!("Changed how {name} plays"));
            change.push_edit(Edit::Profile {
                name: name.into(),
                before: Some(profile.clone()),
                after: Some(Profile { play: after, ..profile.clone() }),
            });
        }
        Ok(())
    }

    fn is_instant(&self) -> bool {
        true
    }
}

/// Returns every profile, sorted by name without regard to case.
pub(crate) fn list_profiles(profiles: &Profiles) -> Vec<(&str, &Profile)> {
    let all_profiles = profiles.others.iter().chain([(&profiles.name, &profiles.current)]);
    let mut all_profiles: Vec<_> = all_profiles.map(|(name, profile)| (name.as_str(), profile)).collect();
    all_profiles.sort_by_cached_key(|(name, _)| name.to_lowercase());
    all_profiles
}

/// Finds the profile `name`, preferring an exact match to a case-insensitive one.
pub(crate) fn find_profile<'a>(profiles: &'a Profiles, name: &str) -> Result<(&'a str, &'a Profile)> {
    let all_profiles = list_profiles(profiles);
    let lowercase_name = name.trim().to_lowercase();
    let exact_match = all_profiles.iter().find(|(other, _)| *other == name);
    exact_match
        .or_else(|| all_profiles.iter().find(|(other, _)| other.to_lowercase() == lowercase_name))
        .copied()
        .ok_or_else(|| {
            let names: Vec<&str> = all_profiles.iter().map(|&(name, _)| name).collect();
            Error::new_refused(format!(
                "There is no profile called {name}. Use one of: {}.",
                names.join(", ")
            ))
        })
}

/// Returns `name` trimmed, or fails if it is invalid or in use. The profile `renamed` may keep its own name.
pub(crate) fn validate_new_name<'a>(
    profiles: &Profiles,
    name: &'a str,
    renamed: Option<&str>,
) -> Result<&'a str> {
    let name = name.trim();
    let problem = match find_profile(profiles, name) {
        _ if name.is_empty() => "A profile needs a name.".into(),
        _ if name.chars().count() > MAX_NAME_LENGTH || name.contains(char::is_control) => {
            format!("A profile's name must be one line of at most {MAX_NAME_LENGTH} characters.")
        }
        _ if name.eq_ignore_ascii_case(Profiles::ORIGINAL) && renamed != Some(name) => {
            format!("Restoring the game overwrites the profile {}. Choose another name.", Profiles::ORIGINAL)
        }
        Ok((existing_name, _)) if Some(existing_name) != renamed => {
            format!("There is already a profile called {existing_name}. Choose another name.")
        }
        _ => return Ok(name),
    };
    Err(Error::new_refused(problem))
}

/// Returns a valid, unused name derived from `name`, with a number appended if necessary.
pub fn generate_unique_name(profiles: &Profiles, name: &str) -> String {
    let stem: String = name.chars().filter(|c| !c.is_control()).take(MAX_NAME_LENGTH - 6).collect();
    let stem = if stem.trim().is_empty() { "Profile" } else { stem.trim() };
    let mut names = std::iter::once(stem.into()).chain((2..).map(|number| format!("{stem} {number}")));
    names.find(|name: &String| validate_new_name(profiles, name, None).is_ok()).unwrap_or_default()
}

/// Returns a profile with every mod disabled. Unavailable mods, such as the paks of another mod directory,
/// keep their current state.
pub(crate) fn build_empty_profile(snapshot: &GameSnapshot) -> Profile {
    let mut profile = Profile::default();
    for layer in snapshot.game.layers().iter().filter(|layer| !layer.is_locked()) {
        profile.set_enabled(
            &layer.id,
            Some(layer),
            is_unavailable(layer) && snapshot.get_profile().is_enabled(layer),
        );
    }
    profile
}

/// Returns whether the game's settings exclude all of `layer`.
pub(crate) fn is_unavailable(layer: &Layer) -> bool {
    matches!(layer.availability, Availability::Unused(_))
}

/// Disables, in every inactive profile, the paks that `change` adds. Paks are enabled by default, so they
/// would otherwise join every profile.
pub(crate) fn disable_new_paks_in_other_profiles(snapshot: &GameSnapshot, change: &mut ChangeBuilder) {
    if !snapshot.game.info().loads_new_paks {
        return;
    }
    let relocations = change
        .step
        .edits
        .iter()
        .filter_map(Edit::as_relocation)
        .filter(|relocation| !relocation.to.is_retained() && has_pak_extension(&relocation.to.path));
    let ids = relocations.map(|relocation| relocation.to.to_mod_id());
    let is_new =
        |id: &ModId| snapshot.content.find_layer_id(id).is_none() && !id.as_str().ends_with(DISABLED_SUFFIX);
    let new_ids: Vec<ModId> = ids.filter(is_new).collect();
    if new_ids.is_empty() {
        return;
    }
    for (name, before) in &snapshot.profiles.others {
        let mut after = before.clone();
        after.enabled_overrides.extend(new_ids.iter().map(|id| (id.clone(), false)));
        change.push_edit(Edit::Profile {
            name: name.clone(),
            before: Some(before.clone()),
            after: Some(after),
        });
    }
}

/// Returns whether `path` is named like a pak, as opposed to a loose file or the record of a download.
fn has_pak_extension(path: &std::path::Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["pk3", "pk3dir", "pak", "zip"].iter().any(|name| extension.eq_ignore_ascii_case(name))
}
