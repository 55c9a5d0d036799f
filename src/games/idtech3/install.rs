//! The data with which Quake engines configure the pak installer.

use super::Engine;
use crate::games::pak::{GameDirectories, PakInstallRules};
use crate::model::ModFormat;

/// The file types that identify a mod for any Quake engine.
pub(crate) static MOD_FORMAT: ModFormat = ModFormat {
    title: "Quake 3 or Tremulous",
    is_zip_based: true,
    extensions: &["pk3", "bsp", "aas", "arena", "md3", "qvm", "shader", "skin"],
    file_names: &[],
};

/// The install rules from which each game takes its defaults.
pub(crate) const DEFAULT_INSTALL_RULES: PakInstallRules = PakInstallRules {
    extension: "pk3",
    content_directories: &[
        "armour",
        "botfiles",
        "bots",
        "configs",
        "demos",
        "emoticons",
        "env",
        "fonts",
        "gfx",
        "glsl",
        "icons",
        "levelshots",
        "maps",
        "menu",
        "models",
        "music",
        "overrides",
        "powerups",
        "scripts",
        "sound",
        "sprites",
        "textures",
        "ui",
        "video",
        "vm",
    ],
    top_level_extensions: &["cfg"],
    mounts_zip_files: false,
    preserves_checksums: true,
    base_directory_aliases: &["base", "baseoa", "baseq3", "main"],
    standard_game_directories: &["missionpack"],
    related_games: &[],
};

/// Returns the game directories into which `engine` installs paks.
pub(super) fn get_game_directories(engine: &Engine) -> GameDirectories<'_> {
    let base_game = &engine.settings.base_game;
    GameDirectories {
        default: &engine.mod_directory,
        base: if base_game.is_empty() { &engine.mod_directory } else { base_game },
    }
}
