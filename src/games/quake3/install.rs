//! The install rules of each title.

use crate::games::idtech3::DEFAULT_INSTALL_RULES;
use crate::games::pak::{PakInstallRules, RelatedGame};

/// The rules of Quake 3, OpenArena and unknown games.
pub(super) static INSTALL_RULES: PakInstallRules = PakInstallRules {
    related_games: &[RelatedGame {
        title: "Tremulous",
        directories: &["gpp"],
        key_prefixes: &["models/buildables/"],
    }],
    ..DEFAULT_INSTALL_RULES
};

/// The rules of Jedi Academy and Jedi Outcast.
pub(super) static JEDI_KNIGHT_RULES: PakInstallRules = PakInstallRules {
    content_directories: &[
        "botfiles",
        "botroutes",
        "effects",
        "eagle",
        "ext_data",
        "fonts",
        "forcecfg",
        "gfx",
        "levelshots",
        "maps",
        "menu",
        "models",
        "music",
        "scripts",
        "shaders",
        "sound",
        "strings",
        "strip",
        "textures",
        "ui",
        "video",
        "vm",
    ],
    base_directory_aliases: &["base"],
    standard_game_directories: &["japlus", "mbii"],
    ..DEFAULT_INSTALL_RULES
};

/// The rules of Enemy Territory.
pub(super) static ENEMY_TERRITORY_RULES: PakInstallRules = PakInstallRules {
    content_directories: &[
        "animations",
        "botfiles",
        "characters",
        "configs",
        "fonts",
        "gfx",
        "icons",
        "levelshots",
        "maps",
        "mapscripts",
        "models",
        "scripts",
        "sound",
        "sprites",
        "textures",
        "ui",
        "video",
        "weapons",
    ],
    base_directory_aliases: &["etmain"],
    standard_game_directories: &["legacy"],
    ..DEFAULT_INSTALL_RULES
};

/// The rules of Urban Terror.
pub(super) static URBAN_TERROR_RULES: PakInstallRules = PakInstallRules {
    base_directory_aliases: &["q3ut4"],
    standard_game_directories: &[],
    ..DEFAULT_INSTALL_RULES
};
