//! The edits of which every change consists. Each has an exact inverse, which implements undo.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Annotation, OrderOverride, Profile, Profiles, Replacement, RestoreRecord, RootedPath};
use crate::resolver::{ContentSet, ModId};

/// One user action, which is the unit of undo and redo.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HistoryStep {
    /// A description in the past tense, such as "Turned off Retro Sounds".
    pub(crate) label: String,
    /// The edits, in the order in which they apply.
    pub edits: Vec<Edit>,
    /// When the step was made, in Unix seconds. State files of version 1 have no times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) time: Option<u64>,
}

impl HistoryStep {
    /// Returns whether the step requests particular winners, through the order, a pin or a replacement.
    pub(crate) fn selects_winners(&self) -> bool {
        self.edits.iter().any(|edit| {
            matches!(
                edit,
                Edit::Order { .. } | Edit::Pin { after: Some(_), .. } | Edit::Replace { after: Some(_), .. }
            )
        })
    }

    /// Returns the step that undoes this one.
    pub(crate) fn to_inverse(&self) -> Self {
        Self {
            label: self.label.clone(),
            time: self.time,
            edits: self.edits.iter().rev().map(Edit::to_inverse).collect(),
        }
    }
}

/// A move of a file or directory into, out of or within the game. A removal is a move to the store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relocation {
    /// The path before the move.
    pub(crate) from: RootedPath,
    /// The path after the move.
    pub(crate) to: RootedPath,
}

impl Relocation {
    /// Returns the opposite move.
    pub(crate) fn to_inverse(&self) -> Self {
        Self { from: self.to.clone(), to: self.from.clone() }
    }
}

/// One reversible change to the profiles or to the location of a file.
///
/// An edit stores the values before and after it, so its inverse needs no other state. Edits change the
/// active profile unless they name another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    /// Enables or disables mods.
    #[serde(rename = "Switch")]
    SetEnabled {
        /// The mods whose state changes.
        mods: Vec<ModId>,
        /// Their new state.
        #[serde(rename = "on")]
        enabled: bool,
    },
    /// Replaces the order overrides.
    Order {
        /// The previous overrides.
        before: Vec<OrderOverride>,
        /// The new overrides.
        after: Vec<OrderOverride>,
    },
    /// Changes some of the order overrides. The history stores a long [`Self::Order`] in this form.
    Reorder {
        /// The overrides to remove, each with its index in the previous list.
        before: Vec<(usize, OrderOverride)>,
        /// The overrides to insert, each with its index in the new list, in ascending order.
        after: Vec<(usize, OrderOverride)>,
    },
    /// Changes some of a profile's enabled overrides.
    EnabledOverrides {
        /// The name of the profile.
        name: String,
        /// The overrides to remove.
        before: BTreeMap<ModId, bool>,
        /// The overrides to insert.
        after: BTreeMap<ModId, bool>,
    },
    /// Replaces the record of what restores have moved.
    RestoreRecord {
        /// The previous record.
        before: RestoreRecord,
        /// The new record.
        after: RestoreRecord,
    },
    /// Adds, changes or removes a pin.
    Pin {
        /// The pinned key.
        key: String,
        /// The previously pinned mod.
        before: Option<ModId>,
        /// The newly pinned mod.
        after: Option<ModId>,
    },
    /// Adds, changes or removes a replacement.
    Replace {
        /// The replaced key.
        key: String,
        /// The previous replacement.
        before: Option<Replacement>,
        /// The new replacement.
        after: Option<Replacement>,
    },
    /// Creates, overwrites or deletes a profile. The active profile cannot be deleted.
    Profile {
        /// The name of the profile.
        name: String,
        /// Its previous content, if it existed.
        before: Option<Profile>,
        /// Its new content, or `None` to delete it.
        after: Option<Profile>,
    },
    /// Activates another profile.
    Activate {
        /// The name of the previously active profile.
        before: String,
        /// The name of the profile to activate.
        after: String,
    },
    /// Ignores findings in every profile, or stops ignoring them.
    IgnoreFindings {
        /// The ids of the findings whose state changes.
        ids: Vec<String>,
        /// Their new state.
        ignored: bool,
    },
    /// Adds, changes or removes an annotation.
    Annotate {
        /// The key of the annotation.
        key: String,
        /// The previous annotation.
        before: Option<Annotation>,
        /// The new annotation.
        after: Option<Annotation>,
    },
    /// Moves a file or directory.
    Relocate(Relocation),
}

impl Edit {
    fn to_inverse(&self) -> Self {
        match self.clone() {
            Self::SetEnabled { mods, enabled } => Self::SetEnabled { mods, enabled: !enabled },
            Self::Order { before, after } => Self::Order { before: after, after: before },
            Self::Reorder { before, after } => Self::Reorder { before: after, after: before },
            Self::EnabledOverrides { name, before, after } => {
                Self::EnabledOverrides { name, before: after, after: before }
            }
            Self::RestoreRecord { before, after } => Self::RestoreRecord { before: after, after: before },
            Self::Pin { key, before, after } => Self::Pin { key, before: after, after: before },
            Self::Replace { key, before, after } => Self::Replace { key, before: after, after: before },
            Self::Profile { name, before, after } => Self::Profile { name, before: after, after: before },
            Self::Activate { before, after } => Self::Activate { before: after, after: before },
            Self::IgnoreFindings { ids, ignored } => Self::IgnoreFindings { ids, ignored: !ignored },
            Self::Annotate { key, before, after } => Self::Annotate { key, before: after, after: before },
            Self::Relocate(relocation) => Self::Relocate(relocation.to_inverse()),
        }
    }

    /// Returns the relocation of a [`Self::Relocate`].
    pub(crate) fn as_relocation(&self) -> Option<&Relocation> {
        if let Self::Relocate(relocation) = self { Some(relocation) } else { None }
    }

    /// Applies the edit to `profiles`. A relocation has no effect here; the transaction performs it.
    pub(crate) fn apply(&self, profiles: &mut Profiles, content: &ContentSet) {
        let profile = &mut profiles.current;
        match self {
            Self::SetEnabled { mods, enabled } => {
                for id in mods {
                    profile.set_enabled(
                        id,
                        content.find_layer_id(id).map(|layer| &**content.get_layer(layer)),
                        *enabled,
                    );
                }
            }
            Self::Order { after, .. } => profile.order_overrides.clone_from(after),
            Self::Reorder { before, after } => {
                let changed_ids: BTreeSet<&ModId> =
                    before.iter().chain(after).map(|(_, moved)| &moved.id).collect();
                let overrides = &mut profile.order_overrides;
                overrides.retain(|moved| !changed_ids.contains(&moved.id));
                for (index, moved) in after {
                    overrides.insert(overrides.len().min(*index), moved.clone());
                }
            }
            Self::EnabledOverrides { name, before, after } => {
                let named_profile =
                    if *name == profiles.name { Some(profile) } else { profiles.others.get_mut(name) };
                if let Some(Profile { enabled_overrides, .. }) = named_profile {
                    enabled_overrides.retain(|id, _| !before.contains_key(id));
                    enabled_overrides.extend(after.clone());
                }
            }
            Self::RestoreRecord { after, .. } => profiles.restore_record.clone_from(after),
            Self::Pin { key, after, .. } => set_or_remove_value(&mut profile.pins, key, after),
            Self::Replace { key, after, .. } => set_or_remove_value(&mut profile.replacements, key, after),
            Self::Profile { name, after, .. } if *name == profiles.name => {
                *profile = after.clone().unwrap_or_default()
            }
            Self::Profile { name, after, .. } => set_or_remove_value(&mut profiles.others, name, after),
            Self::Activate { after, .. } => profiles.activate_profile(after),
            Self::IgnoreFindings { ids, ignored: true } => {
                profiles.ignored_findings.extend(ids.iter().cloned())
            }
            Self::IgnoreFindings { ids, ignored: false } => {
                profiles.ignored_findings.retain(|id| !ids.contains(id))
            }
            Self::Annotate { key, after, .. } => set_or_remove_value(&mut profiles.annotations, key, after),
            Self::Relocate(_) => {}
        }
    }
}

fn set_or_remove_value<T: Clone>(map: &mut BTreeMap<String, T>, key: &str, value: &Option<T>) {
    match value {
        Some(value) => map.insert(key.into(), value.clone()),
        None => map.remove(key),
    };
}
