//! The new file system of the 1.3 alphas, 0.14.1 to 0.14.11.

use std::cmp::Reverse;

use super::assets::INDEXED_ASSETS;
use super::defaults::{self, DEFAULT_CONTENT};
use super::settings::{self, InactiveModPolicy};
use super::{
    BASEMOD, EngineVersion, FileSystemVariant, SETTINGS_FILE, TremulousHook, classic, libraries, precedence,
};
use crate::deploy::DryRunOverlay;
use crate::games::idtech3::engines::IOQUAKE3;
use crate::games::idtech3::precedence::PURE_LIST;
use crate::games::idtech3::pure::PureMode;
use crate::games::idtech3::settings::{EngineSettings, FS_GAME};
use crate::games::idtech3::{
    Engine, EngineSpec, INACTIVE_DIRECTORY, Mount, MountCategory, PurityRules, paths,
};
use crate::games::pak::patch::PatchNaming;
use crate::games::pak::{self, ListingRules, Pak, PakDirectory, PakType};
use crate::resolver::{Availability, KeyRestriction, PrecedenceRule, ResolutionReason, is_equal_folded};

pub(super) static VARIANT: FileSystemVariant = FileSystemVariant {
    spec: EngineSpec {
        id: "newfs",
        title: "newfs",
        precedence: &[
            PURE_LIST,
            precedence::MOD,
            precedence::BASEMOD,
            precedence::DEFAULT,
            precedence::DEFAULT_ORDER,
            CURRENT_MAP,
            precedence::BASE,
            GAME_DIRECTORY,
            NOT_DOWNLOADED,
            libraries::LIBRARY_OVER_QVM,
            precedence::LOOSE,
            precedence::FILE_NAME,
            precedence::PK3DIR,
            precedence::HOME,
        ],
        listing_rules: &ListingRules {
            name: "newfs",
            case_sensitive_disk: false,
            follows_directory_links: false,
            classify_entry: |entry, pak_type| {
                paths::classify_entry_allowing_dots(entry, pak_type, SETTINGS_FILE)
            },
            ..*IOQUAKE3.listing_rules
        },
        assets: INDEXED_ASSETS,
        limits: None,
        purity: PurityRules { is_exempt: is_pure_exempt, requires_list: true },
        // Letters sort highest under `precedence::FILE_NAME`.
        patch_naming: &PatchNaming { filler: "z", ..*IOQUAKE3.patch_naming },
        patches_installation: false,
        preview_settings: &[
            FS_GAME.key,
            settings::VERSION.key,
            settings::MAP.key,
            settings::READ_INACTIVE_MODS.key,
            settings::LIBRARIES.key,
            settings::PURE_MODE.key,
        ],
        ..classic::CLIENT.spec
    },
    reserved_directories: &[BASEMOD, "base", "gpp", TREM13],
    list_search_directories,
    classify_mount,
    resolve_module: |stem| libraries::find_module(if stem == CORE_GAME { "game" } else { stem }),
};

pub(super) const TREM13: &str = "trem13";
const DOWNLOADS: &str = "downloads";
const CORE_GAME: &str = "core_game";
const VERSIONS: [(EngineVersion, &str); 3] =
    [(EngineVersion::V1_3, TREM13), (EngineVersion::GPP, "gpp"), (EngineVersion::V1_1, "base")];

const CURRENT_MAP: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("current-map", "it holds the current map"),
    compare: |a, b| a.has_current_map.cmp(&b.has_current_map),
};

const GAME_DIRECTORY: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("game-folder", "its folder comes first for this version"),
    compare: |a, b| b.pak.directory.rank.cmp(&a.pak.directory.rank),
};

const NOT_DOWNLOADED: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("downloads", "anything outranks a pk3 in downloads/"),
    compare: |a, b| b.is_download.cmp(&a.is_download),
};

fn is_pure_exempt(key: &[u8]) -> bool {
    paths::has_extension(key, &["cfg", "dat", "menu"])
}

/// Returns the current version, then the older ones descending, then the newer ones ascending.
fn list_version_order(hook: &TremulousHook) -> [(EngineVersion, &'static str); 3] {
    let current_version = hook.settings.version.unwrap_or(EngineVersion::V1_3);
    let mut versions = VERSIONS;
    versions.sort_by_key(|&(version, _)| ((version > current_version).then_some(version), Reverse(version)));
    versions
}

fn list_search_directories(hook: &TremulousHook) -> Vec<String> {
    let [first, second, third] = list_version_order(hook).map(|(_, directory)| directory);
    let base_game = get_base_game(hook);
    let custom_base_game = if VARIANT.is_reserved_directory(base_game) { "" } else { base_game };
    [hook.fs_game.as_str(), BASEMOD, custom_base_game, first, second, third].map(String::from).into()
}

fn get_base_game(hook: &TremulousHook) -> &str {
    let EngineSettings { fs_basegame, base_game, .. } = &hook.settings.common;
    [fs_basegame, base_game].into_iter().find(|name| !name.is_empty()).map_or(TREM13, |name| name)
}

/// Extends `paks`, the contents of one game directory, with the pk3s in its `downloads/` and its pk3dirs.
pub(super) fn add_nested_paks(paks: &mut Vec<Pak>, overlay: &DryRunOverlay) {
    let Some(directory) = paks.first().map(|pak| pak.directory.clone()) else { return };
    let mut subdirectories = pak::list_subdirectories(&directory.path);
    subdirectories.retain(|name| {
        name.eq_ignore_ascii_case(DOWNLOADS) || paths::detect_pak_type(name.as_bytes(), true).is_some()
    });
    for name in subdirectories {
        let subdirectory = PakDirectory {
            name: format!("{}/{name}", directory.name),
            path: directory.path.join(&name),
            ..*directory
        };
        let is_mounted = |pak: &Pak| {
            pak.pak_type == PakType::Archive && (pak.enabled || name.eq_ignore_ascii_case(DOWNLOADS))
        };
        paks.extend(pak::discover_paks(subdirectory, overlay).into_iter().flatten().filter(is_mounted));
    }
}

fn classify_mount(hook: &TremulousHook, engine: &Engine, mount: &mut Mount) {
    mount.is_download = mount.get_subdirectory().is_some_and(|name| name.eq_ignore_ascii_case(DOWNLOADS));
    mount.pure_list_index = engine.server.find_list_index(mount);
    let default_content_index = find_default_content_index(hook, mount);
    let is_default = default_content_index.is_some();
    mount.availability = match find_exclusion_reason(hook, mount, is_default) {
        Some(reason) => Availability::Unused(reason),
        None => get_availability(hook, engine, mount),
    };
    if is_default && !matches!(mount.category, MountCategory::Mod | MountCategory::Basemod) {
        mount.category = MountCategory::Default;
        mount.default_content_index = default_content_index;
    }
    mount.group = precedence::format_group_label(mount).into();
}

fn is_core_game(mount: &Mount) -> bool {
    mount.is_library && mount.pak.path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(CORE_GAME))
}

/// Returns the index of `mount` in [`DEFAULT_CONTENT`] after its rows are grouped in version order. The core
/// game library is first in the group of 1.3.
fn find_default_content_index(hook: &TremulousHook, mount: &Mount) -> Option<usize> {
    let table_position =
        defaults::find_by_checksum(mount).map(|(row, default_pak)| (default_pak.version, row + 1));
    let (version, row) = table_position.or(is_core_game(mount).then_some((EngineVersion::V1_3, 0)))?;
    let group_index = list_version_order(hook).iter().position(|&(other, _)| other == version)?;
    Some(group_index * (DEFAULT_CONTENT.len() + 1) + row)
}

fn find_exclusion_reason(hook: &TremulousHook, mount: &Mount, is_default: bool) -> Option<ResolutionReason> {
    let Pak { directory, pak_type, path, .. } = &mount.pak;
    let mut directories =
        directory.path.ancestors().take(1 + usize::from(mount.get_subdirectory().is_some()));
    let is_read = match hook.settings.inactive_mod_policy {
        InactiveModPolicy::Ignore => false,
        InactiveModPolicy::ReadListed => is_default || mount.pure_list_index.is_some(),
        InactiveModPolicy::ReadAll => true,
    };
    if paths::has_extension(mount.get_game_directory().as_bytes(), &["app"]) {
        Some(ResolutionReason::new("app-folder", "the engine skips folders whose names end in .app"))
    } else if directories.any(|path| path.is_symlink())
        || (*pak_type == PakType::Directory && !mount.is_library && path.is_symlink())
    {
        Some(ResolutionReason::new("linked-folder", "the engine does not follow links to folders"))
    } else if is_core_game(mount) && !mount.get_game_directory().eq_ignore_ascii_case(TREM13) {
        Some(ResolutionReason::new("core-game", "the core game library loads only from trem13"))
    } else {
        (mount.category == MountCategory::Inactive && !is_read).then_some(INACTIVE_DIRECTORY)
    }
}

fn get_availability(hook: &TremulousHook, engine: &Engine, mount: &Mount) -> Availability {
    const WRONG_SETTINGS_DIRECTORY: ResolutionReason =
        ResolutionReason::new("settings-folder", "settings load only from fs_basegame");
    const PURE_AND_WRONG_SETTINGS_DIRECTORY: ResolutionReason = ResolutionReason::new(
        "pure-unpacked",
        "a pure server allows only configs and menus outside its pk3s, and settings load only from fs_basegame",
    );
    fn is_settings_file(key: &[u8]) -> bool {
        paths::is_startup_config(key, SETTINGS_FILE)
    }
    let has_misplaced_settings = mount.pak.pak_type != PakType::Archive
        && !mount.get_game_directory().eq_ignore_ascii_case(get_base_game(hook))
        && mount.pak.listing.entries.iter().any(|entry| is_settings_file(entry.get_key()));
    match (engine.server.pure_mode == PureMode::Pure, has_misplaced_settings) {
        (false, false) => Availability::Usable,
        (true, false) => engine.server.get_availability(mount),
        (false, true) => Availability::Restricted(KeyRestriction {
            allows_key: |key| !is_settings_file(key),
            reason: WRONG_SETTINGS_DIRECTORY,
        }),
        (true, true) => Availability::Restricted(KeyRestriction {
            allows_key: |key| is_pure_exempt(key) && !is_settings_file(key),
            reason: PURE_AND_WRONG_SETTINGS_DIRECTORY,
        }),
    }
}

/// Sets `has_current_map` on the pk3 from which the `.bsp` of `map` loads, and returns whether it did.
pub(super) fn prioritize_current_map(map: &str, sorted_mounts: &mut [Mount]) -> bool {
    let map_path = format!("maps/{map}.bsp");
    let is_usable = |availability| match availability {
        Availability::Usable => true,
        Availability::Restricted(restriction) => (restriction.allows_key)(map_path.as_bytes()),
        Availability::Unused(_) => false,
    };
    let provides_map = |mount: &&mut Mount| {
        mount.pak.enabled
            && is_usable(mount.availability)
            && mount
                .pak
                .listing
                .entries
                .iter()
                .any(|entry| is_equal_folded(entry.get_key(), map_path.as_bytes()))
    };
    let Some(mount) = sorted_mounts.iter_mut().find(provides_map) else { return false };
    if mount.pak.pak_type != PakType::Archive
        || matches!(mount.category, MountCategory::Mod | MountCategory::Basemod)
    {
        return false;
    }
    mount.has_current_map = true;
    if mount.pure_list_index.is_none() && mount.category != MountCategory::Default {
        mount.group = "Current map".into();
    }
    true
}
