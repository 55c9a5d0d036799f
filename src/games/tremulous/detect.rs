//! Detects installations of Tremulous and their file system variant.

use std::path::{Path, PathBuf};

use super::settings::RULES;
use super::{EngineVersion, FileSystemVariant, KIND, classic, newfs, wiki};
use crate::games::idtech3::settings::FS_GAME;
use crate::games::pak::list_subdirectories;
use crate::get_file_name;
use crate::model::{GameConfig, Host, OperatingSystem, list_children};
use crate::state::disabled_name::DISABLED_SUFFIX;

const PACKAGE_PATHS: &[&str] = &["usr/share/games/tremulous", "usr/share/tremulous", "usr/lib/tremulous"];

/// The variant that an installation's files indicate.
pub(super) struct DetectedVariant {
    pub(crate) variant: &'static FileSystemVariant,
    /// The clause that completes "because …".
    pub(crate) evidence: String,
}

/// Detects the variant from the contents of `roots`. Without evidence for another, it is the classic client.
pub(super) fn detect_variant<'a>(mut roots: impl Iterator<Item = &'a Path> + Clone) -> DetectedVariant {
    let directories: Vec<String> = roots.clone().flat_map(list_subdirectories).collect();
    let is_versioned = |name: &&String| EngineVersion::from_directory_name(name) >= Some(EngineVersion::V1_3);
    let (variant, evidence) = if let Some(name) = directories.iter().find(is_versioned) {
        (&wiki::VARIANT, format!("it has a {name} folder"))
    } else if let Some(name) = directories.iter().find(|name| name.eq_ignore_ascii_case(newfs::TREM13)) {
        (&newfs::VARIANT, format!("it has a {name} folder"))
    } else if roots.any(|root| root.join("fscache.dat").is_file()) {
        (&newfs::VARIANT, "it has an fscache.dat".into())
    } else {
        (&classic::CLIENT, "it has no base_X.Y or trem13 folder, and no fscache.dat".into())
    };
    DetectedVariant { variant, evidence }
}

fn find_home_path(host: &Host) -> PathBuf {
    if host.os == OperatingSystem::Linux {
        host.home_directory.join(".tremulous")
    } else {
        host.data_directory.join("Tremulous")
    }
}

/// Returns whether `directory` is a root of Tremulous. Many games have a `base` directory, so that is
/// insufficient.
fn is_game_root(directory: &Path) -> bool {
    let directories = list_subdirectories(directory);
    let is_distinctive = |name: &String| {
        name.eq_ignore_ascii_case(newfs::TREM13)
            || EngineVersion::from_directory_name(name) > Some(EngineVersion::V1_1)
    };
    let has_default_pak = || {
        list_children(&directory.join("base"))
            .map(|path| get_file_name(&path).replace(DISABLED_SUFFIX, ""))
            .any(|name| {
                super::DEFAULT_CONTENT.iter().any(|default_pak| default_pak.name.eq_ignore_ascii_case(&name))
            })
    };
    let has_game_name = get_file_name(directory).to_lowercase().contains("trem");
    directories.iter().any(is_distinctive)
        || directory.join("fscache.dat").is_file()
        || (directory.join("base").is_dir() && (has_game_name || has_default_pak()))
}

/// Finds the root that is `directory` itself or is inside its macOS app bundle.
fn find_game_root(directory: &Path) -> Option<PathBuf> {
    let relative_paths = ["", "Contents/MacOS", "Tremulous.app/Contents/MacOS"];
    relative_paths
        .iter()
        .map(|relative_path| directory.join(relative_path).components().collect())
        .find(|root: &PathBuf| is_game_root(root))
}

fn build_config(base_path: Option<PathBuf>, host: &Host) -> GameConfig {
    let mut config = GameConfig::new(&KIND, KIND.title);
    if host.has_user() {
        config = config.with_root("home", find_home_path(host));
    }
    if let Some(base_path) = base_path {
        config = config.with_root("base", base_path);
    }
    let detected = detect_variant(config.roots.iter().map(|root| root.path.as_path()));
    config.with_setting(RULES.key, detected.variant.spec.id)
}

fn find_installation(host: &Host) -> Option<PathBuf> {
    let package_paths = PACKAGE_PATHS.iter().map(|path| host.root_directory.join(path));
    package_paths
        .chain(host.find_install_directories(&["tremulous"]))
        .find_map(|directory| find_game_root(&directory))
}

pub(super) fn detect_installations(host: &Host) -> Vec<GameConfig> {
    let base_path = find_installation(host);
    if base_path.is_some() || is_game_root(&find_home_path(host)) {
        vec![build_config(base_path, host)]
    } else {
        Vec::new()
    }
}

/// Recognizes a root or a game directory in one. A mod's directory becomes `fs_game`.
pub(super) fn recognize_directory(directory: &Path, host: &Host) -> Option<GameConfig> {
    let root = find_game_root(directory)
        .or_else(|| directory.parent().filter(|parent| is_game_root(parent)).map(Path::to_owned))?;
    let name = directory.strip_prefix(&root).ok().and_then(Path::to_str).unwrap_or_default();
    let config =
        build_config(if root == find_home_path(host) { find_installation(host) } else { Some(root) }, host);
    let is_base = EngineVersion::from_directory_name(name).is_some()
        || ["", super::BASEMOD, newfs::TREM13].contains(&name);
    Some(if is_base { config } else { config.with_setting(FS_GAME.key, name) })
}
