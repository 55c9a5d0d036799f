//! OpenJK, the engine of Jedi Academy and Jedi Outcast.

use super::ioquake3::DEFAULT_LIMITS;
use super::{CLASSIC, IOQUAKE3};
use crate::games::idtech3::assets::{AssetRules, RequestedExtension, rank};
use crate::games::idtech3::library::MatchRules;
use crate::games::idtech3::references::ContentRules;
use crate::games::idtech3::{
    BaseGameArgument, EngineLimits, EngineSpec, LaunchRules, SearchRules, StockPaks, paths, settings,
};
use crate::games::pak::{ListingRules, PakType};
use crate::resolver::NewEntry;

/// The rules of OpenJK in multiplayer.
pub(crate) static OPENJK: EngineSpec = EngineSpec {
    id: "openjk",
    title: "OpenJK",
    match_rules: &MatchRules::JEDI_ACADEMY,
    loadout_slots: &[],
    assets: AssetRules {
        shader_directory: "shaders/",
        precedence: &[
            rank::DEFINITION,
            rank::NOT_REPLACED,
            rank::LISTED_LAST,
            rank::LATER_FILE,
            rank::create_image_extension_rule(
                "the engine tries jpg, png and tga in turn, unless asked for another",
            ),
            rank::create_sound_extension_rule("the engine tries wav, then mp3"),
        ],
        image_extensions: &[".jpg", ".png", ".tga"],
        sound_extensions: &[".wav", ".mp3"],
        sound_request: RequestedExtension::Initial,
        opengl2: None,
        ..IOQUAKE3.assets
    },
    content: ContentRules::OPENJK,
    listing_rules: &ListingRules {
        name: "openjk",
        classify_entry: |entry, pak_type| paths::classify_entry(entry, pak_type, "openjk.cfg"),
        ..*IOQUAKE3.listing_rules
    },
    search: SearchRules { download_prefix: Some("dl_"), ..CLASSIC.search },
    stock_paks: &[StockPaks {
        directory: "base",
        stems: &[
            "assets0", "assets1", "assets2", "assets3", "assets4", "assets5", "assets6", "assets7", "assets8",
        ],
    }],
    // The engine raises its limit of file descriptors, and its zone memory has no fixed size.
    limits: Some(EngineLimits { max_open_paks: usize::MAX, zone_megabytes: None, ..DEFAULT_LIMITS }),
    launch: LaunchRules {
        executables: &["openjk"],
        server_executables: &["openjkded"],
        base_game_argument: BaseGameArgument::Fixed,
        ..CLASSIC.launch
    },
    ..CLASSIC
};

/// The rules of OpenJK in single player, which has no servers.
pub(crate) static OPENJK_SINGLE_PLAYER: EngineSpec = EngineSpec {
    id: "openjk-sp",
    title: "OpenJK single player",
    listing_rules: &ListingRules {
        name: "openjk-sp",
        classify_entry: classify_single_player_entry,
        ..*IOQUAKE3.listing_rules
    },
    search: CLASSIC.search,
    assets: AssetRules { rejects_unbalanced_files: false, ..OPENJK.assets },
    launch: LaunchRules {
        executables: &["openjk_sp"],
        server_executables: &[],
        is_unconditional: Some(|_| true),
        ..OPENJK.launch
    },
    preview_settings: &[settings::FS_GAME.key],
    ..OPENJK
};

/// Excludes the two configuration files of single player from pk3s. `autoexec.cfg` is not one of them.
fn classify_single_player_entry(entry: &mut NewEntry<'_>, pak_type: PakType) {
    let names = ["autoexec_sp.cfg", "openjk_sp.cfg"];
    match names.into_iter().find(|name| entry.key.eq_ignore_ascii_case(name.as_bytes())) {
        Some(name) => paths::classify_entry(entry, pak_type, name),
        None => paths::classify_entry_allowing_config(entry, pak_type),
    }
}
