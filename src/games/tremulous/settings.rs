//! The settings of Tremulous.

use super::EngineVersion;
use crate::games::idtech3::settings::{self, BASE_GAME, EngineSettings, FS_BASEGAME, FS_GAME, PURE_LIST};
use crate::model::{GameConfig, Setting, SettingType};

/// The id of the file system variant, or `auto` to detect it.
pub(crate) const RULES: Setting = Setting::new(
    "rules",
    "Rules",
    SettingType::OneOf(&["auto", "wiki", "newfs", "classic-client", "classic-server"]),
    "auto",
);

/// Which paks the new file system reads from inactive game directories.
pub(crate) const READ_INACTIVE_MODS: Setting =
    Setting::new("fs_read_inactive_mods", "Read inactive folders", SettingType::OneOf(&["0", "1", "2"]), "1");

/// The [`EngineVersion`] of the previewed server. The empty string selects the current version.
pub(crate) const VERSION: Setting = Setting {
    view_only: true,
    aliases: &[("11", "1.1"), ("13", "1.3")],
    validator: |text| {
        if text.is_empty() || EngineVersion::parse(text).is_some() {
            Ok(())
        } else {
            Err("1.1, gpp, 1.3 or a later X.Y".into())
        }
    },
    ..Setting::new("profile", "Version", SettingType::Text, "")
};

/// The name of the current map.
pub(crate) const MAP: Setting =
    Setting { view_only: true, ..Setting::new("map", "Map", SettingType::Text, "") };

/// Whether the client is in its main menu.
pub(crate) const MENU: Setting = create_boolean_setting("menu", "At the menu");

/// Whether dynamic libraries load instead of qvms.
pub(crate) const LIBRARIES: Setting = create_boolean_setting("libraries", "Libraries");

/// The purity of the previewed server, which can also be semipure.
pub(crate) const PURE_MODE: Setting =
    Setting { values: SettingType::OneOf(&["unpure", "semipure", "pure"]), ..settings::PURE_MODE };

pub(super) const SETTINGS: &[Setting] = &[
    RULES,
    FS_GAME,
    FS_BASEGAME,
    BASE_GAME,
    READ_INACTIVE_MODS,
    VERSION,
    MAP,
    MENU,
    LIBRARIES,
    PURE_MODE,
    PURE_LIST,
];

const fn create_boolean_setting(key: &'static str, label: &'static str) -> Setting {
    Setting {
        view_only: true,
        aliases: &[("0", "off"), ("false", "off"), ("no", "off"), ("1", "on"), ("true", "on"), ("yes", "on")],
        ..Setting::new(key, label, SettingType::OneOf(&["off", "on"]), "off")
    }
}

/// The values of [`READ_INACTIVE_MODS`].
#[derive(Clone, Copy)]
pub(super) enum InactiveModPolicy {
    /// No pak is read.
    Ignore,
    /// Default content and paks on the pure list are read.
    ReadListed,
    /// Every pak is read.
    ReadAll,
}

/// The parsed settings of one installation.
pub(super) struct TremulousSettings {
    /// The settings that every Quake engine has.
    pub(crate) common: EngineSettings,
    /// The variant that [`RULES`] selects, or `None` for `auto`.
    pub(crate) variant: Option<&'static super::FileSystemVariant>,
    pub(crate) inactive_mod_policy: InactiveModPolicy,
    pub(crate) version: Option<EngineVersion>,
    /// The name of the current map without `.bsp`, or the empty string.
    pub(crate) map: String,
    pub(crate) is_in_menu: bool,
    pub(crate) libraries_enabled: bool,
}

impl TremulousSettings {
    pub(super) fn parse(config: &GameConfig) -> Self {
        Self {
            common: EngineSettings::parse(config, &BASE_GAME),
            variant: super::VARIANTS.into_iter().find(|variant| variant.spec.id == RULES.read_value(config)),
            inactive_mod_policy: match READ_INACTIVE_MODS.read_value(config) {
                "0" => InactiveModPolicy::Ignore,
                "1" => InactiveModPolicy::ReadListed,
                _ => InactiveModPolicy::ReadAll,
            },
            version: EngineVersion::parse(VERSION.read_value(config)),
            map: MAP.read_value(config).trim_end_matches(".bsp").into(),
            is_in_menu: MENU.read_value(config) == "on",
            libraries_enabled: LIBRARIES.read_value(config) == "on",
        }
    }
}
