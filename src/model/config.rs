//! One installation as the settings file records it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{GameKind, LaunchMethod, RootRole};
use crate::{Error, Result};

/// The stored description of one installation: its name, kind, root directories and settings.
///
/// This is plain data. Its [`GameKind`] validates it, and each game parses `settings` once per scan into a
/// struct of its own through [`super::Setting::read_value`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GameConfig {
    /// The name that the user sees and passes to `--game`.
    pub name: String,
    /// The id of its [`GameKind`].
    pub kind: String,
    /// Its root directories, at most one for each role.
    pub roots: Vec<GameRoot>,
    /// The settings that have an explicit value.
    pub(crate) settings: BTreeMap<String, String>,
}

/// One root directory of an installation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameRoot {
    /// The name of one of the kind's [`RootRole`]s.
    pub role: String,
    /// The absolute path of the directory.
    pub path: PathBuf,
}

impl GameConfig {
    /// Creates a config without roots or settings.
    pub fn new(kind: &GameKind, name: impl Into<String>) -> Self {
        Self { name: name.into(), kind: kind.id.into(), ..Self::default() }
    }

    /// Sets the root for `role` to `path`.
    #[must_use]
    pub fn with_root(mut self, role: &str, path: impl Into<PathBuf>) -> Self {
        self.roots.retain(|root| root.role != role);
        self.roots.push(GameRoot { role: role.into(), path: path.into() });
        self
    }

    /// Sets the setting `key` to `value`.
    #[must_use]
    pub fn with_setting(mut self, key: &str, value: impl Into<String>) -> Self {
        self.settings.insert(key.into(), value.into());
        self
    }

    /// Returns the root for `role`.
    pub fn get_root(&self, role: &str) -> Option<&Path> {
        self.roots.iter().find(|root| root.role == role).map(|root| root.path.as_path())
    }

    /// Returns the root of a game whose only role is [`RootRole::DIRECTORY`].
    pub fn get_directory(&self) -> Result<&Path> {
        self.get_root(RootRole::DIRECTORY.name).ok_or_else(|| self.build_missing_directory_error())
    }

    /// Returns the application id of the Flatpak that owns a root. Steam's is not the game's, and is skipped.
    pub(crate) fn find_flatpak_id(&self) -> Option<&str> {
        self.roots.iter().find_map(|root| {
            let parts: Vec<&str> = root.path.iter().filter_map(|part| part.to_str()).collect();
            parts.array_windows().find_map(|parts| match *parts {
                [".var" | "flatpak", "app", id] if id != LaunchMethod::STEAM_FLATPAK_ID => Some(id),
                _ => None,
            })
        })
    }

    /// Returns the error for a config without roots.
    pub(crate) fn build_missing_directory_error(&self) -> Error {
        Error::new_refused(format!("{} has no folder. Give it one in its settings.", self.name))
    }
}
