//! The data with which a game configures the pak installer.

/// What the installer needs to know about one kind of pak game. Each game supplies a static value.
pub(crate) struct PakInstallRules {
    /// The extension of the game's paks, in lower case and without the dot.
    pub(crate) extension: &'static str,
    /// The top-level directories that the engine reads, in lower case. Those of stock paks count too.
    pub(crate) content_directories: &'static [&'static str],
    /// The lower-case extensions of the files that the engine reads from the top level of a pak.
    pub(crate) top_level_extensions: &'static [&'static str],
    /// Whether the engine also mounts `.zip` files, so that an unmodified zip can keep its name.
    pub(crate) mounts_zip_files: bool,
    /// Whether servers compare pak checksums, so that a working pak must keep even its metadata files.
    pub(crate) preserves_checksums: bool,
    /// The lower-case directory names that, in a download, mean [`GameDirectories::base`].
    pub(crate) base_directory_aliases: &'static [&'static str],
    /// The lower-case names of other game directories that are recognized before they exist on disk.
    pub(crate) standard_game_directories: &'static [&'static str],
    /// The other games that use the same file formats.
    pub(crate) related_games: &'static [RelatedGame],
}

/// Another game with the same file formats. A mod that seems to be for it is installed with a warning.
pub(crate) struct RelatedGame {
    /// Completes "seems to be made for …".
    pub(crate) title: &'static str,
    /// The lower-case directory names that identify its mods when they enclose a pak in a download.
    pub(crate) directories: &'static [&'static str],
    /// The lower-case key prefixes that only its mods contain.
    pub(crate) key_prefixes: &'static [&'static str],
}

/// The directories, below the home directory, that receive paks in a game that has game directories.
#[derive(Clone, Copy)]
pub(crate) struct GameDirectories<'a> {
    /// The game directory for a pak whose download names none.
    pub(crate) default: &'a str,
    /// The game directory for a pak whose download names the base game's.
    pub(crate) base: &'a str,
}
