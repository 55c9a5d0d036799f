//! ET: Legacy, the engine of Wolfenstein: Enemy Territory.

use super::ioquake3::DEFAULT_LIMITS;
use super::{CLASSIC, ID_QUAKE3, IOQUAKE3};
use crate::games::idtech3::assets::{AssetRules, RequestedExtension, rank};
use crate::games::idtech3::engine::SERVER_DOWNLOAD;
use crate::games::idtech3::library::MatchRules;
use crate::games::idtech3::references::ContentRules;
use crate::games::idtech3::{
    BaseGameArgument, DownloadDirectory, EngineLimits, EngineSpec, LaunchRules, SearchRules, StockPaks,
    paths, precedence,
};
use crate::games::pak::PakType;
use crate::resolver::Availability;

const DOWNLOAD_DIRECTORY_NAME: &str = "dlcache";

/// The rules of ET: Legacy.
pub(crate) static ETLEGACY: EngineSpec = EngineSpec {
    id: "etlegacy",
    title: "ET: Legacy",
    match_rules: &MatchRules::ENEMY_TERRITORY,
    loadout_slots: &[],
    precedence: &[
        precedence::PURE_LIST,
        precedence::SEARCHED,
        precedence::LOOSE_OVER_ALL_PAKS,
        precedence::GAME_DIRECTORY,
        precedence::ROOT,
        precedence::FILE_NAME,
    ],
    assets: AssetRules {
        rejects_unbalanced_files: false,
        precedence: &[
            rank::DEFINITION,
            rank::NOT_REPLACED,
            rank::LISTED_LAST,
            rank::LATER_FILE,
            rank::create_image_extension_rule(
                "the engine tries png, tga, jpg, jpeg, pcx and bmp in turn, whichever is asked for",
            ),
            rank::create_sound_extension_rule("the engine tries ogg, then wav, for a name without extension"),
        ],
        image_extensions: &[".png", ".tga", ".jpg", ".jpeg", ".pcx", ".bmp"],
        sound_extensions: &[".ogg", ".wav"],
        image_request: RequestedExtension::Ignored,
        sound_request: RequestedExtension::Exclusive,
        opengl2: None,
        ..IOQUAKE3.assets
    },
    content: ContentRules::ETLEGACY,
    search: SearchRules {
        default_mod: "legacy",
        download_directory: Some(DownloadDirectory {
            name: DOWNLOAD_DIRECTORY_NAME,
            detect_parent_pak_type: |name, is_directory| {
                let is_download_directory = is_directory && name == DOWNLOAD_DIRECTORY_NAME.as_bytes();
                paths::detect_pak_type(name, is_directory).or(is_download_directory.then_some(PakType::Loose))
            },
            is_base_game_only: false,
            archive_availability: Availability::Unused(SERVER_DOWNLOAD),
            loose_availability: Availability::Unused(SERVER_DOWNLOAD),
        }),
        ..IOQUAKE3.search
    },
    stock_paks: &[
        StockPaks { directory: "etmain", stems: &["pak0", "pak1", "pak2", "mp_bin"] },
        StockPaks { directory: "legacy", stems: &["legacy_*"] },
    ],
    limits: Some(EngineLimits { zone_megabytes: None, ..DEFAULT_LIMITS }),
    launch: LaunchRules {
        executables: &["etl"],
        server_executables: &["etlded"],
        allows_downloads_by_default: true,
        base_game_argument: BaseGameArgument::Fixed,
        ..CLASSIC.launch
    },
    ..CLASSIC
};

/// The assumed rules of the original Enemy Territory: those of id's Quake 3, with the maps of ET: Legacy.
pub(crate) static ENEMY_TERRITORY: EngineSpec = EngineSpec {
    id: CLASSIC.id,
    title: ID_QUAKE3.title,
    precedence: CLASSIC.precedence,
    search: CLASSIC.search,
    assets: ID_QUAKE3.assets,
    launch: LaunchRules { executables: &["et"], server_executables: &["etded"], ..ETLEGACY.launch },
    ..ETLEGACY
};
