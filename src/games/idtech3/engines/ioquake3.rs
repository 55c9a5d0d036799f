//! ioquake3, from which every other spec takes its defaults.

use bstr::ByteSlice;

use crate::games::idtech3::assets::renderer::OpenGl2Rules;
use crate::games::idtech3::assets::{AssetRules, RequestedExtension, rank};
use crate::games::idtech3::library::{MatchRules, QUAKE3_SLOTS};
use crate::games::idtech3::references::ContentRules;
use crate::games::idtech3::{
    BaseGameArgument, EngineLimits, EngineSpec, LaunchRules, PurityRules, SearchRules, StockPaks, paths,
    precedence, settings,
};
use crate::games::pak::ListingRules;
use crate::games::pak::patch::PatchNaming;
use crate::model::OperatingSystem;
use crate::resolver::ResolutionReason;

/// The rules of ioquake3 1.36 and later, with the limits of the builds before 2026.
pub(crate) static IOQUAKE3: EngineSpec = EngineSpec {
    id: "ioquake3",
    title: "ioquake3",
    match_rules: &MatchRules::QUAKE3,
    loadout_slots: QUAKE3_SLOTS,
    precedence: &[
        precedence::PURE_LIST,
        precedence::GAME_DIRECTORY,
        precedence::ROOT,
        precedence::LOOSE,
        precedence::FILE_NAME,
    ],
    listing_rules: &ListingRules {
        name: "ioquake3",
        case_sensitive_disk: matches!(OperatingSystem::CURRENT, OperatingSystem::Linux),
        reads_zip64: false,
        follows_directory_links: true,
        rejects_empty: false,
        classify_entry: |entry, pak_type| paths::classify_entry(entry, pak_type, "q3config.cfg"),
    },
    lists_inactive_loose_files: false,
    search: SearchRules {
        default_mod: "",
        mounts_pk3dirs: true,
        download_prefix: None,
        download_directory: None,
    },
    roots: &["config", "home", "state", "base", "steam", "gog"],
    stock_paks: STOCK_PAKS,
    assets: AssetRules {
        shader_directory: "scripts/",
        lists_archive_subdirectories: true,
        replaces_shader_files: true,
        rejects_unbalanced_files: true,
        precedence: &[
            rank::DEFINITION,
            rank::NOT_REPLACED,
            rank::LISTED_LAST,
            rank::LATER_FILE,
            rank::create_image_extension_rule(
                "the renderer tries its format first: png before tga in OpenGL 2, and tga, jpg, png in OpenGL 1",
            ),
            rank::SOUND_EXTENSION,
        ],
        prefers_first_listed_file: false,
        prefers_last_definition: false,
        shader_conflict_hint: "The lower pk3 wins unless the shader file has the same name, so give it that name.",
        image_extensions: &[".tga", ".jpg", ".jpeg", ".png", ".pcx", ".bmp"],
        reads_materials: false,
        opengl2: Some(OpenGl2Rules {
            image_extensions: &[".png", ".tga", ".jpg", ".jpeg", ".pcx", ".bmp", ".dds"],
            compressed_image_extensions: &[".dds", ".png", ".tga", ".jpg", ".jpeg", ".pcx", ".bmp"],
        }),
        sound_extensions: &[".wav", ".ogg", ".opus"],
        image_request: RequestedExtension::Preferred,
        sound_request: RequestedExtension::Preferred,
    },
    content: ContentRules::IOQUAKE3,
    limits: Some(DEFAULT_LIMITS),
    launch: LaunchRules {
        executables: &["ioquake3", "quake3"],
        server_executables: &["ioq3ded"],
        allows_downloads_by_default: false,
        root_variables: &[("steam", "fs_steampath"), ("gog", "fs_gogpath")],
        base_game_argument: BaseGameArgument::ComBasegame,
        setting_variables: &[settings::FS_BASEGAME, settings::FS_GAME],
        is_unconditional: None,
    },
    purity: PurityRules { is_exempt: is_pure_exempt, requires_list: true },
    patch_naming: &PatchNaming { prefix: "", filler: "~", extension: "pk3" },
    patches_installation: false,
    preview_settings: &[settings::FS_GAME.key, settings::PURE_MODE.key],
};

/// ioquake3 from January 2026 on, which raises its limit of file descriptors.
pub(crate) static IOQUAKE3_2026: EngineSpec = EngineSpec {
    limits: Some(EngineLimits { max_open_paks: usize::MAX, zone_megabytes: Some(48), ..DEFAULT_LIMITS }),
    ..IOQUAKE3
};

/// The capacities that the engines have inherited from id's.
pub(super) const DEFAULT_LIMITS: EngineLimits = EngineLimits {
    max_open_paks: 1019,
    max_paks_per_directory: 4095,
    max_shader_files: 4095,
    shader_overflow_reason: ResolutionReason::new(
        "too-many-shader-files",
        "the engine lists only 4,095 shader files",
    ),
    // The other variables of the system info string use the rest of its 8,192 bytes.
    pure_list_bytes: 7900,
    zone_megabytes: Some(24),
};

/// Stock paks are identified by name, because their checksums differ between releases.
const STOCK_PAKS: &[StockPaks] = &[
    StockPaks {
        directory: "baseq3",
        stems: &["pak0", "pak1", "pak2", "pak3", "pak4", "pak5", "pak6", "pak7", "pak8"],
    },
    StockPaks { directory: "missionpack", stems: &["pak0", "pak1", "pak2", "pak3", "mp-pak0"] },
    StockPaks { directory: "demoq3", stems: &["pak0"] },
    StockPaks {
        directory: "baseoa",
        stems: &[
            "pak0",
            "pak1-maps",
            "pak2-players",
            "pak2-players-mature",
            "pak3-music",
            "pak4-textures",
            "pak5-ta",
            "pak6-misc",
            "pak6-patch085",
            "pak6-patch088",
        ],
    },
];

/// Returns whether a pure server allows `key` as a loose file. A demo's extension ends in its protocol
/// number.
fn is_pure_exempt(key: &[u8]) -> bool {
    let is_demo = key
        .to_ascii_lowercase()
        .rsplit_once_str(".dm_")
        .is_some_and(|(_, protocol)| !protocol.is_empty() && protocol.iter().all(u8::is_ascii_digit));
    is_demo || paths::has_extension(key, &["cfg", "menu", "game", "dat"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_pure_exempt_accepts_demo_only_with_protocol_number() {
        assert!(is_pure_exempt(b"demos/a.DM_68"));
        assert!(!is_pure_exempt(b"demos/a.dm_"));
        assert!(!is_pure_exempt(b"demos/a.dm_68.tga"));
    }
}
