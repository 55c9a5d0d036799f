//! The design on the wiki page "File System Load Precedences", which no build implements exactly.

use std::cmp::Reverse;
use std::env::consts::ARCH;

use super::{
    BASEMOD, EngineVersion, FileSystemVariant, TremulousHook, defaults, libraries, newfs, precedence,
    settings,
};
use crate::games::idtech3::engines::IOQUAKE3;
use crate::games::idtech3::pure::PureMode;
use crate::games::idtech3::settings::FS_GAME;
use crate::games::idtech3::{Engine, EngineSpec, Mount, MountCategory, PurityRules};
use crate::games::pak::{ListingRules, PakType};
use crate::resolver::{Availability, PrecedenceRule, ResolutionReason};

pub(super) static VARIANT: FileSystemVariant = FileSystemVariant {
    spec: EngineSpec {
        id: "wiki",
        title: "wiki",
        precedence: &[
            precedence::MOD,
            precedence::BASEMOD,
            precedence::DEFAULT,
            DEFAULT_LIBRARY,
            precedence::DEFAULT_ORDER,
            precedence::BASE,
            VERSION,
            libraries::LIBRARY_OVER_QVM,
            precedence::LOOSE,
            precedence::FILE_NAME,
            precedence::PK3DIR,
            precedence::HOME,
        ],
        listing_rules: &ListingRules {
            name: "wiki",
            case_sensitive_disk: false,
            classify_entry: |_, _| {},
            ..*IOQUAKE3.listing_rules
        },
        purity: PurityRules { requires_list: false, ..newfs::VARIANT.spec.purity },
        preview_settings: &[
            FS_GAME.key,
            settings::VERSION.key,
            settings::MENU.key,
            settings::LIBRARIES.key,
            settings::PURE_MODE.key,
        ],
        ..newfs::VARIANT.spec
    },
    reserved_directories: &[BASEMOD],
    list_search_directories,
    classify_mount,
    // The wiki specifies no file names, so a stem matches with or without the architecture suffix.
    resolve_module: |stem| libraries::find_module(stem.trim_suffix(ARCH)),
};

const DEFAULT_LIBRARY: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new(
        "default-library",
        "the default cgame and ui libraries outrank default pk3s",
    ),
    compare: |a, b| {
        let is_default_library = |mount: &Mount| mount.is_library && mount.category == MountCategory::Default;
        is_default_library(a).cmp(&is_default_library(b))
    },
};

const VERSION: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("version", "its folder belongs to a newer version"),
    compare: |a, b| {
        let get_version = |mount: &Mount| {
            mount
                .default_content_index
                .is_none()
                .then(|| EngineVersion::from_directory_name(mount.get_game_directory()))
        };
        get_version(a).cmp(&get_version(b))
    },
};

const NEWER_VERSION: ResolutionReason =
    ResolutionReason::new("newer-version", "it belongs to a newer version than the current one");
const MENU: ResolutionReason =
    ResolutionReason::new("menu", "the menu loads only default content and basemod");
const UNLISTED: ResolutionReason = ResolutionReason::new(
    "inactive-unlisted",
    "its folder is inactive, and the server does not list it by checksum and name",
);

fn list_search_directories(hook: &TremulousHook) -> Vec<String> {
    let mut versioned_directories: Vec<&String> =
        hook.directories.iter().filter(|name| EngineVersion::from_directory_name(name).is_some()).collect();
    versioned_directories.sort_by_key(|name| Reverse(EngineVersion::from_directory_name(name)));
    [hook.fs_game.as_str(), BASEMOD]
        .into_iter()
        .chain(versioned_directories.into_iter().map(String::as_str))
        .map(String::from)
        .collect()
}

fn classify_mount(hook: &TremulousHook, engine: &Engine, mount: &mut Mount) {
    let version = if let Some((index, default_pak)) = defaults::find_by_checksum(mount) {
        mount.category = MountCategory::Default;
        mount.default_content_index = Some(index);
        Some(default_pak.version)
    } else if let Some(library_version) = find_default_library_version(hook, mount) {
        mount.category = MountCategory::Default;
        Some(library_version)
    } else if mount.category == MountCategory::Base {
        EngineVersion::from_directory_name(mount.get_game_directory())
    } else {
        None
    };
    let current_version =
        hook.settings.version.or_else(|| EngineVersion::from_directory_name(&hook.settings.common.base_game));
    let server = &engine.server;

    mount.availability = match mount.category {
        _ if current_version.is_some() && version > current_version => Availability::Unused(NEWER_VERSION),
        MountCategory::Default | MountCategory::Basemod if hook.settings.is_in_menu => Availability::Usable,
        _ if hook.settings.is_in_menu => Availability::Unused(MENU),
        MountCategory::Inactive
            if server.pure_mode != PureMode::Unpure && !server.is_listed_by_name(mount) =>
        {
            Availability::Unused(UNLISTED)
        }
        // A server cannot list a library, which has no checksum, so default libraries are exempt.
        MountCategory::Default if mount.is_library => Availability::Usable,
        _ if mount.is_library && mount.pak.pak_type == PakType::Directory => Availability::Unused(
            ResolutionReason::new("library-in-pk3dir", "a pk3dir supplies qvms, not libraries"),
        ),
        _ if server.pure_mode == PureMode::Pure => server.get_availability(mount),
        _ => Availability::Usable,
    };
    mount.group = precedence::format_group_label(mount).into();
}

/// Returns the version of `mount` if it is a default library. The wiki specifies no location for those, so
/// they are the loose `cgame` and `ui` libraries in the installation's versioned directories.
fn find_default_library_version(hook: &TremulousHook, mount: &Mount) -> Option<EngineVersion> {
    let is_client_module =
        libraries::is_module_library(mount, "cgame") || libraries::is_module_library(mount, "ui");
    let is_installed =
        mount.pak.pak_type == PakType::Loose && mount.pak.directory.root_rank == hook.installation_root_rank;
    if is_client_module && is_installed {
        EngineVersion::from_directory_name(mount.get_game_directory())
    } else {
        None
    }
}
