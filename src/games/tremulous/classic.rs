//! The released game: ioquake3's rules within a game directory, and its own order of game directories.

use std::cmp::Ordering;

use super::{FileSystemVariant, ROOTS, SETTINGS_FILE, TremulousHook, libraries, settings};
use crate::games::idtech3::engines::IOQUAKE3;
use crate::games::idtech3::library::MatchRules;
use crate::games::idtech3::references::ContentRules;
use crate::games::idtech3::settings::{FS_BASEGAME, FS_GAME};
use crate::games::idtech3::{
    Engine, EngineSpec, LaunchRules, Mount, PurityRules, build_search_order, paths, precedence,
};
use crate::games::pak::ListingRules;
use crate::resolver::{Availability, PrecedenceRule, ResolutionReason};

/// The dedicated server. The other variants take their defaults from its spec.
pub(super) static SERVER: FileSystemVariant = FileSystemVariant {
    spec: EngineSpec {
        id: "classic-server",
        title: "classic-server",
        precedence: &[
            precedence::PURE_LIST,
            precedence::GAME_DIRECTORY,
            HOME,
            precedence::LOOSE,
            precedence::FILE_NAME,
            libraries::LIBRARY_OVER_QVM,
        ],
        listing_rules: &ListingRules {
            name: "tremulous",
            classify_entry: |entry, pak_type| paths::classify_entry(entry, pak_type, SETTINGS_FILE),
            ..*IOQUAKE3.listing_rules
        },
        lists_inactive_loose_files: true,
        roots: ROOTS,
        // `TremulousHook` identifies stock paks by checksum, in any game directory.
        stock_paks: &[],
        launch: LaunchRules {
            executables: &["tremded"],
            server_executables: &["tremded", "tremulous"],
            setting_variables: &[FS_BASEGAME, FS_GAME, settings::READ_INACTIVE_MODS],
            is_unconditional: Some(is_pure_exempt),
            ..IOQUAKE3.launch
        },
        purity: PurityRules { is_exempt: is_pure_exempt, ..IOQUAKE3.purity },
        preview_settings: &[FS_GAME.key, settings::LIBRARIES.key, settings::PURE_MODE.key],
        match_rules: &MatchRules::NONE,
        loadout_slots: &[],
        content: ContentRules::STANDALONE,
        ..IOQUAKE3
    },
    reserved_directories: &[],
    list_search_directories: |hook| {
        build_search_order([&hook.fs_game, &hook.settings.common.fs_basegame, get_base_game(hook)])
    },
    classify_mount,
    resolve_module: libraries::find_module,
};

/// The client, which searches the base game before the mod.
pub(super) static CLIENT: FileSystemVariant = FileSystemVariant {
    spec: EngineSpec {
        id: "classic-client",
        title: "classic-client",
        precedence: &[
            precedence::PURE_LIST,
            precedence::GAME_DIRECTORY,
            INSTALLED,
            HOME,
            precedence::LOOSE,
            precedence::FILE_NAME,
            libraries::LIBRARY_OVER_QVM,
        ],
        launch: LaunchRules { executables: &["tremulous"], ..SERVER.spec.launch },
        patches_installation: true,
        ..SERVER.spec
    },
    list_search_directories: |hook| {
        let lower_directories =
            build_search_order([&hook.fs_game, &hook.settings.common.fs_basegame, "base"]);
        [get_base_game(hook).into()].into_iter().chain(lower_directories).collect()
    },
    ..SERVER
};

const HOME: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("root", "the home path is searched before the base path"),
    ..precedence::ROOT
};

const INSTALLED: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new(
        "installed-gpp",
        "the client searches the installed gpp before the home path's",
    ),
    compare: |a, b| if a.pak.directory.rank == 0 { (HOME.compare)(b, a) } else { Ordering::Equal },
};

/// Returns the configured base game, or `gpp`.
pub(super) fn get_base_game(hook: &TremulousHook) -> &str {
    let base_game = &hook.settings.common.base_game;
    if base_game.is_empty() { "gpp" } else { base_game }
}

fn is_pure_exempt(key: &[u8]) -> bool {
    (IOQUAKE3.purity.is_exempt)(key) || paths::has_extension(key, &["lua"])
}

fn classify_mount(_: &TremulousHook, engine: &Engine, mount: &mut Mount) {
    engine.classify_by_search_path(mount);
    // A pure server restricts only the client's modules, `cgame` and `ui`.
    if libraries::is_module_library(mount, "game")
        && matches!(mount.availability, Availability::Restricted(_))
    {
        mount.availability = Availability::Usable;
    }
}
