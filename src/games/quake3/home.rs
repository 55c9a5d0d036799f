//! The directories in which each engine keeps a player's files.

use std::path::{Path, PathBuf};

use crate::model::{Host, OperatingSystem};

/// The parent of a home path.
#[derive(Clone, Copy)]
pub(super) enum HomeParent {
    /// [`Host::home_directory`].
    User,
    /// [`Host::data_directory`].
    Data,
    /// [`Host::documents_directory`].
    Documents,
}

/// The home path of one engine on each operating system.
#[derive(Clone, Copy)]
pub(super) struct HomePath {
    pub(super) linux: (HomeParent, &'static str),
    /// `None` if the engine writes to its base path.
    pub(super) windows: Option<(HomeParent, &'static str)>,
    /// The name in the data directory.
    pub(super) macos: &'static str,
    /// The name in the XDG directories to which current builds migrate the Linux home path.
    pub(super) xdg_name: Option<&'static str>,
}

impl HomePath {
    /// Returns the home path on `host`.
    pub(super) fn resolve_path(&self, host: &Host) -> Option<PathBuf> {
        let (parent, name) = match host.os {
            OperatingSystem::Linux => {
                self.find_xdg_name(host).map_or(self.linux, |name| (HomeParent::Data, name))
            }
            OperatingSystem::Windows => self.windows?,
            OperatingSystem::MacOs => (HomeParent::Data, self.macos),
        };
        let parent = match parent {
            HomeParent::User => &host.home_directory,
            HomeParent::Data => &host.data_directory,
            HomeParent::Documents => &host.documents_directory,
        };
        Some(parent.join(name))
    }

    /// Returns the config and state directories that belong to `home_path`, if the engine has separated them.
    pub(super) fn find_split_paths(&self, host: &Host, home_path: &Path) -> Option<[PathBuf; 2]> {
        let name = self.xdg_name?;
        let config_path = host.config_directory.join(name);
        let is_split = host.os == OperatingSystem::Linux
            && home_path == host.data_directory.join(name)
            && (config_path.is_dir() || is_flatpak(host));
        is_split.then(|| [config_path, host.state_directory.join(name)])
    }

    /// Returns `xdg_name` if the migration has happened. Accepting it creates the config directory.
    fn find_xdg_name(&self, host: &Host) -> Option<&'static str> {
        let name = self.xdg_name?;
        let has_legacy_path = host.home_directory.join(self.linux.1).is_dir();
        let is_migrated = host.config_directory.join(name).is_dir()
            || (!has_legacy_path && (host.data_directory.join(name).is_dir() || is_flatpak(host)));
        is_migrated.then_some(name)
    }
}

/// Returns whether `host` is the result of [`Host::enter_flatpak`].
fn is_flatpak(host: &Host) -> bool {
    host.home_directory.parent().is_some_and(|parent| parent.ends_with(".var/app"))
}
