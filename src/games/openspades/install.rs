//! The file types of OpenSpades mods.

use crate::games::pak::PakInstallRules;
use crate::model::ModFormat;

pub(super) static MOD_FORMAT: ModFormat = ModFormat {
    title: "OpenSpades",
    is_zip_based: true,
    extensions: &["pak", "kv6", "vxl", "as", "ospfont"],
    file_names: &[],
};

pub(super) static INSTALL_RULES: PakInstallRules = PakInstallRules {
    extension: "pak",
    content_directories: &[
        "fonts", "gfx", "locales", "maps", "models", "scripts", "shaders", "sounds", "textures",
    ],
    top_level_extensions: &[],
    mounts_zip_files: true,
    preserves_checksums: false,
    base_directory_aliases: &[],
    standard_game_directories: &[],
    related_games: &[],
};
