//! The player's view of a Quake engine's content: its maps, its loadout slots and the summaries of its mods.

mod describe;
mod info_list;
mod map_list;
mod map_status;
mod match_rules;
mod match_setup;
mod slots;

pub(super) use describe::describe_layer;
pub(crate) use map_list::{LibraryMap, list_maps};
pub(crate) use map_status::MapStatus;
pub(crate) use match_rules::{GameType, MatchRules};
pub(crate) use match_setup::MatchSetup;
pub(crate) use slots::QUAKE3_SLOTS;
pub(super) use slots::find_references;
