//! The contract between the games and the rest of the program. No file here names a game.
//!
//! A [`GameKind`] scans a [`GameConfig`] into a [`Game`]. A [`GameSnapshot`] pairs that scan with its
//! [`Resolution`], which an [`Intent`] reads to build a change.

mod asset_view;
mod budget;
mod config;
mod description;
mod finding;
mod game;
mod group_pins;
mod host;
mod intent;
mod kind;
mod launch;
mod layer_memo;
mod layer_order;
mod layer_source;
mod loadout;
mod logged_error;
mod profile_view;
mod references;
mod replacements;
mod resolution;
mod setting;
mod snapshot;

pub use asset_view::AssetResolver;
pub(crate) use budget::ParseBudget;
pub use config::{GameConfig, GameRoot};
pub use description::LayerDescription;
pub(crate) use description::{
    ContentCategory, ContentItem, ContentLabel, IMAGE_PATTERNS, SOUND_PATTERNS, find_preferred_entry,
    matches_patterns,
};
pub use finding::{CheckDepth, Finding, QuickFix, Severity};
pub(crate) use finding::{HealthCheck, run_checks};
pub use game::{Deployer, Game};
pub use game::{GameInfo, ScanContext};
pub use group_pins::KeyGroup;
pub(crate) use host::list_children;
pub use host::{Host, OperatingSystem};
pub use intent::Intent;
pub(crate) use kind::ModFormat;
pub use kind::{GameKind, RootRole};
pub use launch::LoadCondition;
pub use launch::{LaunchMethod, LaunchOverride, LaunchSpec};
pub(crate) use layer_memo::LayerAnalysis;
pub use layer_source::LayerReader;
pub use layer_source::LayerSource;
pub use loadout::LoadoutSlot;
pub(crate) use loadout::{SlotKind, list_slot_keys};
pub(crate) use logged_error::{ErrorClue, LoggedError};
pub(crate) use profile_view::MissingMod;
pub use references::{AssetKind, LayerReferences, Necessity, Reference, ReferenceEdge, ReferenceGraph};
pub(crate) use replacements::REPLACEMENT_LAYER_NAME;
pub use resolution::Resolution;
pub use setting::Setting;
pub(crate) use setting::SettingType;
pub use snapshot::GameSnapshot;
