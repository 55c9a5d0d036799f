//! The settings that every game on a Quake engine has.

use super::pure::{PureList, PureMode};
use crate::model::{GameConfig, Setting, SettingType};

/// The game directory of the active mod.
pub(crate) const FS_GAME: Setting =
    Setting { is_per_profile: true, ..Setting::new("fs_game", "Mod folder", SettingType::DirectoryName, "") };

/// The game directory that is searched between the mod and the base game.
pub(crate) const FS_BASEGAME: Setting =
    Setting::new("fs_basegame", "Folder beneath the mod", SettingType::DirectoryName, "");

/// The game directory of the base game. A game may declare it with another default.
pub(crate) const BASE_GAME: Setting = Setting::new("basegame", "Base game", SettingType::DirectoryName, "");

/// The [`PureMode`] of the previewed server. The aliases include the values of `sv_pure`.
pub(crate) const PURE_MODE: Setting = Setting {
    is_per_profile: true,
    view_only: true,
    aliases: &[
        ("0", "unpure"),
        ("off", "unpure"),
        ("false", "unpure"),
        ("1", "pure"),
        ("on", "pure"),
        ("true", "pure"),
        ("2", "semipure"),
    ],
    ..Setting::new("pure", "Server", SettingType::OneOf(&["unpure", "pure"]), "unpure")
};

/// The [`PureList`] of the previewed server.
pub(crate) const PURE_LIST: Setting = Setting {
    view_only: true,
    validator: |text| PureList::parse(text).map(drop),
    ..Setting::new("pure_list", "The server's checksums", SettingType::Text, "")
};

/// The parsed values of the settings in this module. A directory name is empty if it is not set.
#[derive(Clone)]
pub(crate) struct EngineSettings {
    /// The value of [`FS_GAME`].
    pub(crate) fs_game: String,
    /// The value of [`FS_BASEGAME`].
    pub(crate) fs_basegame: String,
    /// The value of [`BASE_GAME`].
    pub(crate) base_game: String,
    /// The value of [`PURE_MODE`].
    pub(crate) pure_mode: PureMode,
    /// The value of [`PURE_LIST`], or an empty list if it is malformed.
    pub(crate) pure_list: PureList,
}

impl EngineSettings {
    /// Parses `config`. `base_game` is the game's declaration of [`BASE_GAME`], which supplies the default.
    pub(crate) fn parse(config: &GameConfig, base_game: &Setting) -> Self {
        Self {
            fs_game: FS_GAME.read_value(config).into(),
            fs_basegame: FS_BASEGAME.read_value(config).into(),
            base_game: base_game.read_value(config).into(),
            pure_mode: PureMode::from_name(PURE_MODE.read_value(config)),
            pure_list: PureList::parse(PURE_LIST.read_value(config)).unwrap_or_default(),
        }
    }
}
