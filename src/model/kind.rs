//! The static description of a kind of game.

use std::path::Path;
use std::sync::Arc;

use super::{Game, GameConfig, Host, ScanContext, Setting};
use crate::text::CountNoun;
use crate::{Error, Result};

/// What is known about a kind of game before any installation is scanned.
///
/// Each game exports one static `KIND`, and the registry in `games/mod.rs` lists them. The rest of the
/// program reaches a game only through this value and the [`Game`] that `scan` returns.
pub struct GameKind {
    /// The name on the command line and in the settings file.
    pub id: &'static str,
    /// The name in the window.
    pub(crate) title: &'static str,
    /// The word for its keys, such as "file" or "track".
    pub(crate) key_noun: CountNoun,
    /// The root directories that an installation can have.
    pub(crate) roles: &'static [RootRole],
    /// Its settings, other than [`Setting::COMMAND`].
    pub(crate) settings: &'static [Setting],
    /// How its mods are told from those of other games.
    pub(crate) mod_format: &'static ModFormat,
    /// Finds the installations in the usual directories of a host.
    pub detect: fn(&Host) -> Vec<GameConfig>,
    /// Derives an installation from any directory in or directly above it.
    pub recognize: fn(&Path, &Host) -> Option<GameConfig>,
    /// Reads an installation, and writes nothing. An invalid mod is a layer with a fault, not an error.
    pub(crate) scan: fn(ScanContext<'_>) -> Result<Arc<dyn Game>>,
}

/// The file types that identify mods for one family of games. Formats are equal if their titles are.
pub(crate) struct ModFormat {
    /// Completes "this is a mod for …".
    pub(crate) title: &'static str,
    /// Whether the game loads zip archives.
    pub(crate) is_zip_based: bool,
    /// The lower-case extensions that only this family uses.
    pub(crate) extensions: &'static [&'static str],
    /// The lower-case file names that only this family uses.
    pub(crate) file_names: &'static [&'static str],
}

impl PartialEq for ModFormat {
    fn eq(&self, other: &Self) -> bool {
        self.title == other.title
    }
}

impl ModFormat {
    /// Returns whether the `/`-separated `path` names a file that only this family uses.
    pub(crate) fn matches_path(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
        self.file_names.contains(&name.as_str())
            || name.rsplit_once('.').is_some_and(|(_, extension)| self.extensions.contains(&extension))
    }

    /// Formats the refusal of a mod in this format, which `evidence` identifies, by the game `game_name`.
    pub(crate) fn format_mismatch_message(&self, evidence: &str, game_name: &str) -> String {
        let title = self.title;
        format!("going by {evidence}, this is a mod for {title}, not for {game_name}. Install it there.")
    }
}

/// The purpose of one root directory of an installation.
pub struct RootRole {
    /// The name on the command line and in the settings file.
    pub name: &'static str,
    /// The label in the window.
    pub(crate) label: &'static str,
}

impl RootRole {
    /// The role of a game that has a single root.
    pub const DIRECTORY: Self = Self { name: "game", label: "Game folder" };
}

impl GameKind {
    /// Returns the declaration of the setting `key`.
    pub fn find_setting(&self, key: &str) -> Option<&'static Setting> {
        self.settings.iter().chain([&Setting::COMMAND]).find(|setting| setting.key == key)
    }

    /// Lists, as `KEY=VALUE`, the view-only settings of `config` that differ from their defaults.
    pub(crate) fn list_view_settings(&self, config: &GameConfig) -> Vec<String> {
        let is_active_view =
            |setting: &Setting| setting.view_only && setting.read_value(config) != setting.default;
        let settings =
            config.settings.iter().filter(|(key, _)| self.find_setting(key).is_some_and(is_active_view));
        settings.map(|(key, value)| format!("{key}={value}")).collect()
    }

    /// Returns `config` without its view-only settings, which is the config that plans follow.
    pub(crate) fn strip_view_settings(&self, config: &GameConfig) -> GameConfig {
        let mut config = config.clone();
        config.settings.retain(|key, _| !self.find_setting(key).is_some_and(|setting| setting.view_only));
        config
    }

    /// Fails if `config` has no name, an unknown root or setting, an invalid value, or no existing root.
    pub(crate) fn validate_config(&self, config: &GameConfig) -> Result<()> {
        if config.name.trim().is_empty() {
            return Err(Error::new_refused("A game needs a name."));
        }
        for root in &config.roots {
            if self.roles.iter().all(|role| role.name != root.role) {
                let valid_names = self.roles.iter().map(|role| role.name).collect();
                return Err(self.build_unknown_name_error("root", &root.role, valid_names));
            }
        }
        for (key, value) in &config.settings {
            let Some(setting) = self.find_setting(key) else {
                let valid_names = self.settings.iter().map(|setting| setting.key).collect();
                return Err(self.build_unknown_name_error("setting", key, valid_names));
            };
            setting.validate_value(value)?;
        }
        // The home directory may not exist until the game has run, but one root must.
        match config.roots.first() {
            None => Err(config.build_missing_directory_error()),
            Some(_) if config.roots.iter().any(|root| root.path.is_dir()) => Ok(()),
            Some(root) => Err(Error::new_invalid(
                &root.path,
                "there is no such folder. Check the path, and that its drive is connected.",
            )),
        }
    }

    fn build_unknown_name_error(&self, category: &str, name: &str, valid_names: Vec<&str>) -> Error {
        let remedy = if valid_names.is_empty() {
            "It has none".into()
        } else {
            format!("Use one of: {}", valid_names.join(", "))
        };
        Error::new_refused(format!("{} has no {category} called `{name}`. {remedy}.", self.title))
    }
}
