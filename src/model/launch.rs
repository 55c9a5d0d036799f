//! How to start a game, and how to recognize its process.

use std::ffi::OsString;
use std::path::PathBuf;

/// The ways to start one installation, and the arguments that make it load the scanned layers.
#[derive(Clone, Debug, Default)]
pub struct LaunchSpec {
    /// The methods in order of preference. The first available one is used, unless the user has set a
    /// command.
    pub methods: Vec<LaunchMethod>,
    /// The arguments that select the scanned roots and settings. They are also appended to the user's
    /// command.
    pub(crate) arguments: Vec<OsString>,
    /// The working directory.
    pub working_directory: PathBuf,
    /// The lower-case names of the game's processes, in addition to the programs in `methods`. Only an
    /// extension, such as `.x86_64`, may follow one. A matching process counts only if it refers to a directory
    /// of this installation.
    pub(crate) process_prefixes: &'static [&'static str],
}

/// Arguments that override one of the player's own settings for a single launch.
#[derive(Clone, Debug)]
pub struct LaunchOverride {
    /// The arguments.
    pub(crate) arguments: Vec<OsString>,
    /// The sentence that tells the player what is overridden, and why.
    pub(crate) note: String,
}

/// A caveat on a winner that loads only when Play starts the game.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct LoadCondition {
    /// A short form for a list.
    #[serde(rename = "mark")]
    pub(crate) label: &'static str,
    /// The full explanation.
    pub(crate) text: &'static str,
}

/// One way to start a game.
#[derive(Clone, Debug, PartialEq)]
pub enum LaunchMethod {
    /// An executable's path, or a name to search for on the `PATH`.
    Program(PathBuf),
    /// A Steam app id. It applies only if the installation is in a Steam library.
    Steam(u32),
    /// A Flatpak application id. List it only for an installation that is a Flatpak.
    Flatpak(String),
    /// The path of an archive to run with `java -jar`.
    Jar(PathBuf),
}

impl LaunchMethod {
    /// The application id of Steam's Flatpak.
    pub(crate) const STEAM_FLATPAK_ID: &str = "com.valvesoftware.Steam";
}
