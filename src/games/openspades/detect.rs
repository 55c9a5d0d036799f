//! Detects the Resources directories of OpenSpades on each platform.

use std::path::{Path, PathBuf};

use super::settings::PLATFORM;
use super::{KIND, STOCK_PAKS, launch};
use crate::deploy::FileStamp;
use crate::get_file_name;
use crate::model::list_children;
use crate::model::{GameConfig, Host, OperatingSystem};
use crate::state::disabled_name::DISABLED_SUFFIX;

/// The title of each game, with the application id of its Flatpak.
const FLATPAKS: [(&str, &str); 2] =
    [("OpenSpades", "jp.yvt.OpenSpades"), ("ZeroSpades", "io.github.zerospades.ZeroSpades")];
const LOG_FILE_NAME: &str = "SystemMessages.log";

pub(super) fn detect_installations(host: &Host) -> Vec<GameConfig> {
    let mut installs = host.find_install_directories(&["openspades", "zerospades"]);
    if host.os == OperatingSystem::Linux {
        for prefix in ["usr/local/share/games", "usr/share/games", "usr/share"] {
            installs
                .extend(["openspades", "zerospades"].map(|name| host.root_directory.join(prefix).join(name)));
        }
    }
    let mut configs: Vec<GameConfig> =
        installs.iter().filter_map(|directory| detect_installation(directory, host)).collect();
    if configs.is_empty() && find_user_directory(host).is_dir() {
        configs.push(create_base_config(KIND.title, host).with_root("user", find_user_directory(host)));
    }
    if host.os == OperatingSystem::Linux {
        configs.extend(
            host.list_flatpaks().iter().filter_map(|(id, files)| build_flatpak_config(id, files, host)),
        );
        let snap = host.home_directory.join("snap/openspades/current/.local/share/openspades/Resources");
        configs.extend(
            snap.is_dir().then(|| create_base_config("OpenSpades (snap)", host).with_root("user", snap)),
        );
    }
    configs
}

pub(super) fn recognize_directory(directory: &Path, host: &Host) -> Option<GameConfig> {
    let resources = iter_resource_directories(directory).find(|resources| resources.is_dir());
    let contains_directory = |config: &GameConfig| {
        config.roots.iter().any(|root| root.path == directory || Some(&root.path) == resources.as_ref())
    };
    let known = detect_installations(host).into_iter().find(contains_directory);
    known
        .or_else(|| directory.ancestors().take(2).find_map(|directory| detect_installation(directory, host)))
        .or_else(|| {
            // The user directory of a game whose install directory is unknown.
            let user = resources.or_else(|| Some(directory.into()))?;
            let has_pak = list_children(&user)
                .any(|path| get_file_name(&path).trim_end_matches(DISABLED_SUFFIX).ends_with(".pak"));
            let has_game_name =
                user.to_string_lossy().to_lowercase().contains("spades") && user.ends_with("Resources");
            (has_pak || has_game_name || user.join(LOG_FILE_NAME).is_file())
                .then(|| create_base_config(KIND.title, host).with_root("user", user))
        })
}

fn create_base_config(name: &str, host: &Host) -> GameConfig {
    GameConfig::new(&KIND, name).with_setting(PLATFORM.key, host.os.as_str())
}

fn iter_resource_directories(directory: &Path) -> impl Iterator<Item = PathBuf> {
    let relative_paths = [
        "Resources",
        "Contents/Resources",
        "OpenSpades.app/Contents/Resources",
        "ZeroSpades.app/Contents/Resources",
        "share/games/openspades/Resources",
        "share/games/zerospades/Resources",
    ];
    relative_paths.into_iter().map(move |path| directory.join(path))
}

fn has_stock_files(resources: &Path) -> bool {
    resources.join("PackageInfo.json").is_file()
        || STOCK_PAKS.iter().any(|name| resources.join(name).is_file())
}

fn detect_installation(directory: &Path, host: &Host) -> Option<GameConfig> {
    let global = iter_resource_directories(directory)
        .chain([directory.into()])
        .find(|resources| has_stock_files(resources))?;
    let is_zerospades = global.to_string_lossy().to_lowercase().contains("zerospades")
        || launch::has_mods_directory(&GameConfig::default().with_root("global", &global));
    let name = if is_zerospades { "ZeroSpades" } else { KIND.title };
    let portable = global.with_file_name("UserResources");
    let config = create_base_config(name, host).with_root("global", global);
    if portable.is_dir() && (host.os == OperatingSystem::Windows || !host.has_user()) {
        Some(config.with_root("user", portable))
    } else if host.has_user() && is_zerospades && host.os == OperatingSystem::Linux {
        // ZeroSpades ignores `XDG_DATA_HOME`.
        Some(config.with_root("user", host.home_directory.join(".local/share/openspades/Resources")))
    } else if host.has_user() {
        Some(config.with_root("user", find_user_directory(host)))
    } else {
        Some(config)
    }
}

fn find_user_directory(host: &Host) -> PathBuf {
    if host.os != OperatingSystem::Linux {
        return host.data_directory.join("OpenSpades/Resources");
    }
    // Only some versions use `XDG_DATA_HOME`. The directory with the newer log is the one in use.
    let [xdg_directory, default_directory] =
        [&host.data_directory, &host.home_directory.join(".local/share")]
            .map(|data| data.join("openspades/Resources"));
    let get_log_time =
        |directory: &Path| FileStamp::from_path(&directory.join(LOG_FILE_NAME)).map(|log| log.modified);
    if get_log_time(&xdg_directory) > get_log_time(&default_directory) {
        xdg_directory
    } else {
        default_directory
    }
}

/// Builds the config of the Flatpak `id`, whose read-only files are in `files`, if it is one of the games.
fn build_flatpak_config(id: &str, files: &Path, host: &Host) -> Option<GameConfig> {
    let (title, _) = FLATPAKS.iter().find(|(_, known_id)| *known_id == id)?;
    let config = create_base_config(&format!("{title} (Flatpak)"), host)
        .with_root("user", host.enter_flatpak(id).home_directory.join(".local/share/openspades/Resources"))
        .with_root("global", files.join(format!("share/games/{}/Resources", title.to_lowercase())))
        .with_root("extra", files.join("extra/Resources"));
    Some(config)
}
