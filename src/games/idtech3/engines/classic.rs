//! The engines from before June 2011: OpenArena 0.8.8 and id's own.

use super::IOQUAKE3;
use super::ioquake3::DEFAULT_LIMITS;
use crate::games::idtech3::assets::{AssetRules, RequestedExtension, rank};
use crate::games::idtech3::references::ContentRules;
use crate::games::idtech3::{
    BaseGameArgument, EngineLimits, EngineSpec, LaunchRules, SearchRules, paths, precedence,
};
use crate::games::pak::ListingRules;

/// The rules of OpenArena 0.8.8.
pub(crate) static CLASSIC: EngineSpec = EngineSpec {
    id: "classic",
    title: "OpenArena 0.8.8",
    precedence: &[
        precedence::PURE_LIST,
        precedence::GAME_DIRECTORY,
        precedence::ROOT,
        precedence::PAK_OVER_LOOSE,
        precedence::FILE_NAME,
    ],
    assets: AssetRules {
        precedence: &[
            rank::DEFINITION,
            rank::NOT_REPLACED,
            rank::LISTED_LAST,
            rank::LATER_FILE,
            rank::create_image_extension_rule(
                "the engine tries tga, jpg, jpeg, png, pcx and bmp in turn, unless asked for another",
            ),
            rank::create_sound_extension_rule("the engine tries wav, then ogg"),
        ],
        sound_extensions: &[".wav", ".ogg"],
        sound_request: RequestedExtension::Initial,
        opengl2: None,
        ..IOQUAKE3.assets
    },
    listing_rules: &ListingRules {
        name: "classic",
        classify_entry: paths::classify_entry_allowing_config,
        ..*IOQUAKE3.listing_rules
    },
    search: SearchRules { mounts_pk3dirs: false, ..IOQUAKE3.search },
    roots: &["home", "base"],
    launch: LaunchRules {
        executables: &["openarena"],
        server_executables: &["oa_ded"],
        root_variables: &[],
        ..IOQUAKE3.launch
    },
    content: ContentRules::STANDALONE,
    ..IOQUAKE3
};

/// The rules of id's `quake3.exe`, which Steam and GOG ship.
pub(crate) static ID_QUAKE3: EngineSpec = EngineSpec {
    title: "id's original engine",
    assets: AssetRules {
        precedence: &[
            rank::DEFINITION,
            rank::NOT_REPLACED,
            rank::LISTED_LAST,
            rank::LATER_FILE,
            rank::create_image_extension_rule("the engine tries tga, then jpg"),
        ],
        rejects_unbalanced_files: false,
        image_extensions: &[".tga", ".jpg"],
        sound_extensions: &[".wav"],
        image_request: RequestedExtension::Initial,
        ..CLASSIC.assets
    },
    limits: Some(EngineLimits { max_paks_per_directory: 1024, zone_megabytes: Some(16), ..DEFAULT_LIMITS }),
    launch: LaunchRules {
        executables: &["quake3"],
        server_executables: &["q3ded"],
        base_game_argument: BaseGameArgument::Fixed,
        ..CLASSIC.launch
    },
    ..CLASSIC
};
