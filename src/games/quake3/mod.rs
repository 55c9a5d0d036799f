//! Quake 3, OpenArena, the Jedi Knight games, Enemy Territory, Urban Terror and other games on their engines.

mod checks;
mod detect;
mod executables;
mod home;
mod install;
mod scan;
pub(crate) mod settings;
mod titles;

use super::idtech3::{self, IdTech3Game};
use crate::model::{GameKind, RootRole};
use crate::text::CountNoun;

/// The registry entry for Quake 3.
pub static KIND: GameKind = GameKind {
    id: "quake3",
    title: "Quake 3",
    key_noun: CountNoun::FILE,
    roles: &[
        RootRole { name: "home", label: "Home path" },
        RootRole { name: "base", label: "Base path" },
        RootRole { name: "steam", label: "Steam path" },
        RootRole { name: "gog", label: "GOG path" },
        RootRole { name: "config", label: "Separate settings path" },
        RootRole { name: "state", label: "Separate state path" },
    ],
    settings: settings::SETTINGS,
    mod_format: &idtech3::MOD_FORMAT,
    detect: detect::detect_installations,
    recognize: detect::recognize_directory,
    scan: |context| IdTech3Game::scan_installation(context, scan::create_engine, None),
};
