//! Quake3e, a current engine for Quake 3 and its relatives.

use bstr::ByteSlice;

use super::IOQUAKE3;
use super::ioquake3::DEFAULT_LIMITS;
use crate::games::idtech3::assets::{AssetRules, rank};
use crate::games::idtech3::references::ContentRules;
use crate::games::idtech3::{
    BaseGameArgument, EngineLimits, EngineSpec, LaunchRules, paths, precedence, settings,
};
use crate::games::pak::{ListingRules, PakType};
use crate::resolver::{NewEntry, ResolutionReason};

/// The rules of Quake3e.
pub(crate) static QUAKE3E: EngineSpec = EngineSpec {
    id: "quake3e",
    title: "Quake3e",
    precedence: &[
        precedence::PURE_LIST,
        precedence::SEARCHED,
        precedence::PAK_OVER_LOOSE,
        precedence::MOD,
        precedence::ROOT,
        precedence::GAME_DIRECTORY,
        precedence::FILE_NAME,
    ],
    assets: AssetRules {
        precedence: &[
            rank::DEFINITION,
            rank::NOT_REPLACED,
            rank::LISTED_FIRST,
            rank::EARLIER_FILE,
            rank::create_image_extension_rule(
                "the engine tries png, tga, jpg, jpeg, pcx and bmp in turn, unless asked for another",
            ),
            rank::create_sound_extension_rule("the engine tries wav, then ogg"),
        ],
        prefers_first_listed_file: true,
        prefers_last_definition: true,
        shader_conflict_hint: "The higher pk3 wins, so move the mod up.",
        image_extensions: &[".png", ".tga", ".jpg", ".jpeg", ".pcx", ".bmp"],
        sound_extensions: &[".wav", ".ogg"],
        opengl2: None,
        ..IOQUAKE3.assets
    },
    content: ContentRules::QUAKE3E,
    listing_rules: &ListingRules { name: "quake3e", classify_entry, ..*IOQUAKE3.listing_rules },
    roots: &["home", "base", "steam", "gog"],
    limits: Some(EngineLimits {
        max_open_paks: usize::MAX,
        max_paks_per_directory: 20_000,
        max_shader_files: 16_384,
        shader_overflow_reason: ResolutionReason::new(
            "too-many-shader-files",
            "the engine lists only 16,384 shader files",
        ),
        // The engine allocates more zone memory on demand.
        zone_megabytes: None,
        ..DEFAULT_LIMITS
    }),
    launch: LaunchRules {
        executables: &["quake3e", "quake3e-vulkan"],
        server_executables: &["quake3e.ded"],
        allows_downloads_by_default: true,
        base_game_argument: BaseGameArgument::FsBasegameList,
        setting_variables: &[settings::FS_GAME],
        ..IOQUAKE3.launch
    },
    ..IOQUAKE3
};

/// Excludes `..` only as a directory name, and the configuration files from pk3dirs too.
fn classify_entry(entry: &mut NewEntry<'_>, pak_type: PakType) {
    if paths::has_path_traversal(entry.key)
        && ["../", "..\\", "::"].iter().any(|text| entry.key.contains_str(text))
    {
        entry.exclusion_reason = Some(paths::PARENT_DIRECTORY);
    } else {
        let pak_type = if pak_type == PakType::Directory { PakType::Archive } else { pak_type };
        paths::classify_entry_allowing_dots(entry, pak_type, "q3config.cfg");
    }
}
