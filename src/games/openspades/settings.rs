//! The settings of an OpenSpades installation.

use super::rules::PrecedenceMode;
use crate::model::{GameConfig, OperatingSystem, Setting, SettingType};

/// Selects the engine's search order, or the one that the wiki documents.
pub(super) const RULES: Setting = Setting {
    view_only: true,
    ..Setting::new("rules", "Rules", SettingType::OneOf(&["engine", "wiki"]), "engine")
};

/// The operating system on which the game runs.
pub(super) const PLATFORM: Setting = Setting::new(
    "platform",
    "Platform",
    SettingType::OneOf(OperatingSystem::NAMES),
    OperatingSystem::CURRENT.as_str(),
);

/// The parsed settings of one scan.
#[derive(Clone, Copy)]
pub(super) struct OpenSpadesSettings {
    pub(crate) os: OperatingSystem,
    pub(crate) precedence_mode: PrecedenceMode,
}

impl OpenSpadesSettings {
    pub(crate) fn from_config(config: &GameConfig) -> Self {
        Self {
            os: OperatingSystem::from_name(PLATFORM.read_value(config)),
            precedence_mode: match RULES.read_value(config) {
                "wiki" => PrecedenceMode::Wiki,
                _ => PrecedenceMode::Engine,
            },
        }
    }
}
