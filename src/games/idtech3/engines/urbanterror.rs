//! The engine of Urban Terror 4.

use super::{CLASSIC, IOQUAKE3};
use crate::games::idtech3::assets::{AssetRules, RequestedExtension};
use crate::games::idtech3::library::MatchRules;
use crate::games::idtech3::{
    BaseGameArgument, DownloadDirectory, EngineSpec, LaunchRules, SearchRules, StockPaks, paths, precedence,
};
use crate::games::pak::PakType;
use crate::resolver::{Availability, KeyRestriction, ResolutionReason};

const DOWNLOAD_DIRECTORY_NAME: &str = "download";

/// The rules of Urban Terror 4.
pub(crate) static URBAN_TERROR: EngineSpec = EngineSpec {
    id: "urbanterror",
    title: "Urban Terror 4",
    match_rules: &MatchRules::URBAN_TERROR,
    loadout_slots: &[],
    precedence: &[
        precedence::PURE_LIST,
        precedence::GAME_DIRECTORY,
        precedence::ROOT,
        precedence::NOT_DOWNLOADED,
        precedence::PAK_OVER_LOOSE,
        precedence::FILE_NAME,
    ],
    assets: AssetRules {
        rejects_unbalanced_files: false,
        sound_extensions: &[".wav"],
        sound_request: RequestedExtension::Exclusive,
        opengl2: None,
        ..IOQUAKE3.assets
    },
    listing_rules: IOQUAKE3.listing_rules,
    search: SearchRules {
        download_directory: Some(DownloadDirectory {
            name: DOWNLOAD_DIRECTORY_NAME,
            detect_parent_pak_type: |name, is_directory| {
                let is_download_directory = is_directory && name == DOWNLOAD_DIRECTORY_NAME.as_bytes();
                paths::detect_pak_type(name, is_directory).or(is_download_directory.then_some(PakType::Loose))
            },
            is_base_game_only: true,
            archive_availability: Availability::Restricted(KeyRestriction {
                allows_key: |key| !paths::has_extension(key, &["qvm", "menu"]),
                reason: ResolutionReason::new(
                    "downloaded-code",
                    "a downloaded pk3 supplies no game code or menus",
                ),
            }),
            loose_availability: Availability::Usable,
        }),
        ..CLASSIC.search
    },
    stock_paks: &[StockPaks { directory: "q3ut4", stems: &["zurt4*", "zpak000*"] }],
    launch: LaunchRules {
        executables: &["quake3-urt"],
        server_executables: &["quake3-urt-ded"],
        base_game_argument: BaseGameArgument::Fixed,
        ..CLASSIC.launch
    },
    ..CLASSIC
};
