//! The settings of Quake 3.

use crate::games::idtech3::assets::renderer::RENDERER;
use crate::games::idtech3::settings::{self, EngineSettings, FS_BASEGAME, FS_GAME, PURE_LIST, PURE_MODE};
use crate::model::{GameConfig, Setting, SettingType};

/// The game directory of the base game.
pub(crate) const BASE_GAME: Setting = Setting { default: "baseq3", ..settings::BASE_GAME };

/// The id of the engine that the player runs, or `auto` to detect it from the executables.
pub(crate) const ENGINE: Setting = Setting::new(
    "engine",
    "Engine",
    SettingType::OneOf(&[
        "auto",
        "ioquake3",
        "quake3e",
        "classic",
        "openjk",
        "openjk-sp",
        "etlegacy",
        "urbanterror",
    ]),
    "auto",
);

pub(super) const SETTINGS: &[Setting] =
    &[ENGINE, RENDERER, FS_GAME, FS_BASEGAME, BASE_GAME, PURE_MODE, PURE_LIST];

pub(super) fn parse_settings(config: &GameConfig) -> EngineSettings {
    EngineSettings::parse(config, &BASE_GAME)
}
