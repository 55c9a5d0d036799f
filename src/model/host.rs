//! The computer on which games are detected.

use std::path::{Path, PathBuf};

use crate::get_file_name;

/// An operating system whose conventions a game follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperatingSystem {
    /// Linux and other Unix systems.
    Linux,
    /// Microsoft Windows.
    Windows,
    /// Apple macOS.
    MacOs,
}

impl OperatingSystem {
    /// The system for which this program was compiled.
    pub const CURRENT: Self = cfg_select! {
        windows => Self::Windows,
        target_os = "macos" => Self::MacOs,
        _ => Self::Linux,
    };

    /// The [`Self::as_str`] of every system.
    pub(crate) const NAMES: &[&str] = &[Self::Linux.as_str(), Self::Windows.as_str(), Self::MacOs.as_str()];

    /// Returns the name of the system in settings.
    pub(crate) const fn as_str(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Windows => "windows",
            Self::MacOs => "macos",
        }
    }

    /// Parses `name`. An unknown name gives [`Self::CURRENT`].
    pub(crate) fn from_name(name: &str) -> Self {
        [Self::Linux, Self::Windows, Self::MacOs]
            .into_iter()
            .find(|os| os.as_str() == name)
            .unwrap_or(Self::CURRENT)
    }
}

/// The operating system and standard directories of a computer.
///
/// Detection reads these from a value and not from the environment, so tests can run the rules of every
/// system in a temporary directory.
#[derive(Clone, Debug)]
pub struct Host {
    /// The operating system.
    pub(crate) os: OperatingSystem,
    /// The user's home directory.
    pub(crate) home_directory: PathBuf,
    /// `$XDG_DATA_HOME`, `%APPDATA%` or `~/Library/Application Support`.
    pub(crate) data_directory: PathBuf,
    /// `$XDG_CONFIG_HOME`. Only Linux games use it.
    pub config_directory: PathBuf,
    /// `$XDG_STATE_HOME`. Only Linux games use it.
    pub state_directory: PathBuf,
    /// The user's documents. Only Windows games use it.
    pub documents_directory: PathBuf,
    /// The directories that are searched for a program without a path.
    pub program_directories: Vec<PathBuf>,
    /// `/`, or the system drive.
    pub(crate) root_directory: PathBuf,
    /// The directory of each Steam installation.
    pub steam_directories: Vec<PathBuf>,
}

impl Host {
    /// Describes this computer. Returns `None` if the user has no home directory.
    pub(crate) fn detect_current() -> Option<Self> {
        let directories = directories::BaseDirs::new()?;
        let home = directories.home_dir();
        Some(Self {
            os: OperatingSystem::CURRENT,
            home_directory: home.into(),
            data_directory: directories.data_dir().into(),
            config_directory: directories.config_dir().into(),
            state_directory: directories.state_dir().unwrap_or(home).into(),
            documents_directory: directories::UserDirs::new()
                .and_then(|directories| Some(directories.document_dir()?.into()))
                .unwrap_or_else(|| home.join("Documents")),
            program_directories: Self::list_program_directories(),
            root_directory: home.ancestors().last()?.into(),
            steam_directories: steamlocate::locate_all()
                .into_iter()
                .flatten()
                .map(|steam| steam.path().into())
                .collect(),
        })
    }

    /// Describes a computer whose file system is the directory `root`, with the home directory at
    /// `root/home`.
    pub fn from_root(os: OperatingSystem, root: &Path) -> Self {
        let home = root.join("home");
        let (data_directory, steam_directory) = match os {
            OperatingSystem::Linux => (home.join(".local/share"), home.join(".local/share/Steam")),
            OperatingSystem::Windows => {
                (home.join("AppData/Roaming"), root.join("Program Files (x86)/Steam"))
            }
            OperatingSystem::MacOs => {
                (home.join("Library/Application Support"), home.join("Library/Application Support/Steam"))
            }
        };
        Self {
            os,
            config_directory: home.join(".config"),
            state_directory: home.join(".local/state"),
            documents_directory: home.join("Documents"),
            program_directories: ["usr/bin", "usr/games"].map(|path| root.join(path)).into(),
            home_directory: home,
            data_directory,
            root_directory: root.into(),
            steam_directories: vec![steam_directory],
        }
    }

    /// Describes a computer without directories, so that detection uses only an explicitly given path.
    pub fn new_empty() -> Self {
        // A path that contains NUL exists on no system.
        Self::from_root(OperatingSystem::CURRENT, Path::new("\0"))
    }

    /// Lists the `PATH` of this process, then the game directories that desktop sessions often omit from it.
    pub(crate) fn list_program_directories() -> Vec<PathBuf> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let directories = std::env::split_paths(&path).filter(|directory| directory.is_absolute());
        directories.chain(["/usr/games", "/usr/local/games"].map(PathBuf::from)).collect()
    }

    /// Returns whether `home_directory` exists, so that a game could create its own directory there.
    pub(crate) fn has_user(&self) -> bool {
        self.home_directory.is_dir()
    }

    /// Returns the installation directories of the Steam app `id`, in every library.
    pub(crate) fn find_steam_app(&self, id: u32) -> Vec<PathBuf> {
        // `SteamDir::find_app` stops at the first manifest, even a stale one of a moved game.
        let list_libraries = |steam: &PathBuf| steamlocate::SteamDir::from_dir(steam).ok()?.libraries().ok();
        let find_app_directory =
            |library: steamlocate::Library| Some(library.resolve_app_dir(&library.app(id)?.ok()?));
        self.steam_directories
            .iter()
            .filter_map(list_libraries)
            .flatten()
            .flatten()
            .filter_map(find_app_directory)
            .filter(|app| app.is_dir())
            .collect()
    }

    /// Lists the application id and the file directory of each installed Flatpak.
    pub(crate) fn list_flatpaks(&self) -> Vec<(String, PathBuf)> {
        let installations =
            [self.data_directory.join("flatpak"), self.root_directory.join("var/lib/flatpak")];
        let applications = installations.iter().flat_map(|directory| list_children(&directory.join("app")));
        let flatpaks = applications.map(|path| (get_file_name(&path), path.join("current/active/files")));
        flatpaks.filter(|(_, files)| files.is_dir()).collect()
    }

    /// Describes the user's directories as the Flatpak `id` sees them.
    pub(crate) fn enter_flatpak(&self, id: &str) -> Self {
        let home = self.home_directory.join(".var/app").join(id);
        Self {
            data_directory: home.join("data"),
            config_directory: home.join("config"),
            state_directory: home.join(".local/state"),
            home_directory: home,
            ..self.clone()
        }
    }

    /// Finds the Steam installation one of whose libraries contains `path`.
    pub(crate) fn find_steam_owner(&self, path: &Path) -> Option<&Path> {
        let path = path.canonicalize().ok()?;
        let has_library = |steam: &&PathBuf| {
            let libraries = steamlocate::SteamDir::from_dir(steam).and_then(|steam| steam.library_paths());
            let mut libraries =
                libraries.into_iter().flatten().filter_map(|library| library.canonicalize().ok());
            libraries.any(|library| path.starts_with(library))
        };
        self.steam_directories.iter().find(has_library).map(PathBuf::as_path)
    }

    /// Returns the directories in which games are commonly installed outside Steam.
    pub(crate) fn list_install_roots(&self) -> Vec<PathBuf> {
        let home_roots =
            ["Games", "games", "GOG Games", "Applications"].map(|name| self.home_directory.join(name));
        let system_roots: &[&str] = match self.os {
            OperatingSystem::Linux => &["opt", "usr/local/games"],
            OperatingSystem::MacOs => &["Applications"],
            OperatingSystem::Windows => &[
                "Games",
                "GOG Games",
                "Program Files",
                "Program Files (x86)",
                "Program Files/GOG Galaxy/Games",
                "Program Files (x86)/GOG Galaxy/Games",
            ],
        };
        home_roots.into_iter().chain(system_roots.iter().map(|name| self.root_directory.join(name))).collect()
    }

    /// Returns the children of [`Self::list_install_roots`] whose names contain any of the lower-case
    /// `keywords`.
    pub(crate) fn find_install_directories(&self, keywords: &[&str]) -> Vec<PathBuf> {
        let matches_keyword = |directory: &PathBuf| {
            keywords.iter().any(|keyword| get_file_name(directory).to_lowercase().contains(keyword))
        };
        let mut directories: Vec<PathBuf> = self
            .list_install_roots()
            .iter()
            .flat_map(|install_root| list_children(install_root))
            .filter(matches_keyword)
            .collect();
        directories.sort();
        directories
    }
}

/// Returns the paths in `directory`, sorted. An unreadable directory is treated as empty.
pub(crate) fn list_children(directory: &Path) -> std::vec::IntoIter<PathBuf> {
    let mut paths: Vec<PathBuf> =
        directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort_unstable();
    paths.into_iter()
}
