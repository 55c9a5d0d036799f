//! The user requests that apply to every game. Each is an [`Intent`](crate::model::Intent) that records
//! reversible edits.

mod annotate;
mod install;
mod loadout;
mod order;
mod pin;
mod pin_asset;
mod pin_group;
pub mod profile;
pub(crate) mod profile_exchange;
mod replace;
mod set_enabled;

use std::collections::BTreeMap;

pub(crate) use annotate::Annotate;
pub(crate) use install::detect_mod_formats;
pub use install::{InstallMods, RemoveMods};
pub(crate) use loadout::ChooseSlot;
pub use order::{MoveMods, MoveTarget};
pub(crate) use order::{compute_order_overrides, forced_winners};
pub use pin::{PinKey, UnpinKey};
pub(crate) use pin_asset::iter_asset_pins;
pub(crate) use replace::add_replacement;
pub use replace::{ReplaceKeys, RevertKeys};
pub use set_enabled::SetEnabled;

use crate::model::GameSnapshot;

/// Finds the element of a profile's `entries` for `key`, in any spelling that the game's key rules accept.
fn find_profile_entry<'a, T>(
    snapshot: &GameSnapshot,
    entries: &'a BTreeMap<String, T>,
    key: &str,
) -> Option<(&'a String, &'a T)> {
    entries.iter().find(|(other, _)| snapshot.content.rules().is_same_key(other.as_bytes(), key.as_bytes()))
}
