//! Finds the executable of OpenSpades or ZeroSpades. Neither has an argument that selects mods.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::enabled_mods;
use crate::get_file_name;
use crate::model::{GameConfig, LaunchMethod, LaunchSpec, Setting};

fn has_root_containing(config: &GameConfig, text: &str) -> bool {
    config.roots.iter().any(|root| root.path.to_string_lossy().to_lowercase().contains(text))
}

/// Finds the executable that belongs to the `global` root, and returns whether it lies beside that root.
fn find_executable(config: &GameConfig) -> Option<(PathBuf, bool)> {
    let install_directory = config.get_root("global")?.parent()?;
    // PREFIX/share/games/openspades/Resources belongs to PREFIX/games/openspades, and to no other game there.
    let prefix =
        install_directory.ancestors().find(|directory| directory.ends_with("share")).and_then(Path::parent);
    let is_named_zerospades = has_root_containing(config, "zerospades");
    let titles =
        if is_named_zerospades { ["ZeroSpades", "OpenSpades"] } else { ["OpenSpades", "ZeroSpades"] };
    let portable_paths = titles.into_iter().flat_map(|title| {
        let name = title.to_lowercase();
        [
            format!("{title}{EXE_SUFFIX}"),
            format!("{title}.exe"),
            format!("bin/{name}"),
            format!("MacOS/{title}"),
            name,
        ]
    });
    let portable_paths = portable_paths.map(|path| (install_directory.join(path), true));
    let packaged_paths = prefix.into_iter().flat_map(|prefix| {
        ["games", "bin"].map(|directory| (prefix.join(directory).join(titles[0].to_lowercase()), false))
    });
    portable_paths.chain(packaged_paths).find(|(path, _)| path.is_file())
}

/// Returns whether the game that Play starts loads `Mods`, as ZeroSpades does from version 0.0.9 on.
///
/// Both games share the user's Resources directory, so its content is no evidence.
pub(super) fn has_mods_directory(config: &GameConfig) -> bool {
    let is_zerospades = |text: &str| text.to_lowercase().contains("zerospades");
    let command = Setting::COMMAND.read_value(config);
    if let Some(program) =
        command.rsplit(['/', '\\']).next().filter(|name| name.to_lowercase().contains("spades"))
    {
        return is_zerospades(program);
    }
    match find_executable(config) {
        // Until 0.0.9, and in some builds that have the list, the executable was called `openspades`.
        Some((path, _)) => {
            is_zerospades(&get_file_name(&path))
                || fs::read(path).is_ok_and(|content| content.contains_str(enabled_mods::FILE_NAME))
        }
        None => has_root_containing(config, "zerospades"),
    }
}

pub(super) fn build_launch_spec(config: &GameConfig, home_directory: &Path) -> LaunchSpec {
    let executable = find_executable(config);
    let mut programs: Vec<PathBuf> = executable.iter().map(|(path, _)| path.clone()).collect();
    if has_root_containing(config, "snap/openspades") {
        programs.push("/snap/bin/openspades".into());
    } else if has_root_containing(config, "share/openspades/resources") {
        // An executable on the `PATH` reads only the default user directory.
        programs
            .push(if has_root_containing(config, "zerospades") { "zerospades" } else { "openspades" }.into());
    }
    let methods = match config.find_flatpak_id() {
        Some(id) => vec![LaunchMethod::Flatpak(id.into())],
        None => programs.into_iter().map(LaunchMethod::Program).collect(),
    };

    // `./Resources` is a root too, so any other working directory could add paks that are not shown.
    let is_portable = executable.is_some_and(|(_, is_portable)| is_portable);
    let working_root = config.get_root("cwd").or(if is_portable { config.get_root("global") } else { None });
    LaunchSpec {
        methods,
        arguments: Vec::new(),
        working_directory: working_root.and_then(Path::parent).unwrap_or(home_directory).into(),
        process_prefixes: &["openspades", "zerospades"],
    }
}
