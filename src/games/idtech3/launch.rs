//! Builds the command line that makes an engine search exactly the scanned directories.

use std::env::consts::{ARCH, EXE_SUFFIX};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::pure::PureMode;
use super::{BaseGameArgument, Engine, EngineSpec, IdTech3Game, Mount};
use crate::games::pak::{PakType, patch};
use crate::model::{
    GameConfig, LaunchMethod, LaunchOverride, LaunchSpec, LoadCondition, OperatingSystem, Resolution,
};
use crate::resolver::EntryRef;

const UNPURE_ONLY: LoadCondition = LoadCondition {
    label: "unpure only",
    text: "This copy is not in a pk3, so it loads only because Play turns sv_pure off. A pure server hides it.",
};

/// The programs that start an engine, and the root directories on their command line.
pub(crate) struct LaunchTarget {
    /// The value of [`LaunchSpec::methods`].
    pub(crate) methods: Vec<LaunchMethod>,
    /// The value of [`LaunchSpec::process_prefixes`].
    pub(crate) process_names: &'static [&'static str],
    /// The value of `fs_basepath`. `None` leaves it to the engine.
    pub(crate) base_path: Option<PathBuf>,
    /// The home path, or only its data directory if `config_path` is set. `None` leaves it to the engine.
    pub(crate) home_path: Option<PathBuf>,
    /// The value of `fs_homeconfigpath`.
    pub(crate) config_path: Option<PathBuf>,
    /// The value of `fs_homestatepath`.
    pub(crate) state_path: Option<PathBuf>,
}

impl LaunchTarget {
    /// Creates the target that starts an executable of `spec` from the base path or else from the `PATH`.
    pub(super) fn new(spec: &EngineSpec, config: &GameConfig) -> Self {
        let base_path = get_base_path(config);
        let names = spec.launch.executables;
        let relative_paths = names.iter().flat_map(|name| {
            let file_names = ["", &format!(".{ARCH}"), ".x86"]
                .map(|architecture_suffix| format!("{name}{architecture_suffix}{EXE_SUFFIX}"));
            file_names.into_iter().chain([format!("{name}.app/Contents/MacOS/{name}")])
        });
        let programs = relative_paths.map(|path| base_path.join(path)).chain(names.iter().map(Into::into));
        let get_searched_root =
            |role| Some(config.get_root(role).filter(|_| spec.roots.contains(&role))?.into());
        Self {
            methods: programs.map(LaunchMethod::Program).collect(),
            process_names: spec.launch.server_executables,
            // If either path is not passed, the engine uses its default, which may contain unscanned paks.
            base_path: Some(base_path.into()),
            home_path: Some(config.get_root("home").unwrap_or(base_path).into()),
            config_path: get_searched_root("config"),
            state_path: get_searched_root("state"),
        }
    }
}

fn get_base_path(config: &GameConfig) -> &Path {
    let first_root = config.roots.first().map(|root| root.path.as_path());
    config.get_root("base").or(config.get_root("home")).or(first_root).unwrap_or(".".as_ref())
}

/// Builds the launch spec that passes the roots and settings of `config` to `engine`.
pub(super) fn build_launch_spec(engine: &Engine, config: &GameConfig) -> LaunchSpec {
    let rules = &engine.spec.launch;
    let target = &engine.launch_target;
    let mut arguments = Vec::new();

    // `fs_homepath` would merge the three home directories, and so hide the player's configuration.
    let home_variable = if target.config_path.is_some() { "fs_homedatapath" } else { "fs_homepath" };
    for (variable, path) in [
        ("fs_basepath", &target.base_path),
        (home_variable, &target.home_path),
        ("fs_homeconfigpath", &target.config_path),
        ("fs_homestatepath", &target.state_path),
    ] {
        if let Some(path) = path {
            append_set_argument(&mut arguments, variable, path);
        }
    }
    for (role, variable) in rules.root_variables {
        if let Some(path) = config.get_root(role) {
            append_set_argument(&mut arguments, variable, path);
        } else if OperatingSystem::CURRENT == OperatingSystem::Windows {
            // The empty value stops the engine from detecting this root itself.
            append_set_argument(&mut arguments, variable, "");
        }
    }
    let base_game = &engine.settings.base_game;
    let base_game_variable = match rules.base_game_argument {
        BaseGameArgument::Fixed => None,
        BaseGameArgument::ComBasegame => Some(("com_basegame", base_game.clone())),
        BaseGameArgument::FsBasegameList => {
            let names = format!("{base_game}/{}", engine.settings.fs_basegame);
            Some(("fs_basegame", names.trim_matches('/').into()))
        }
    };
    let settings =
        rules.setting_variables.iter().map(|setting| (setting.key, setting.read_value(config).into()));
    for (variable, value) in base_game_variable.into_iter().chain(settings) {
        if !value.is_empty() {
            append_set_argument(&mut arguments, variable, value);
        }
    }
    match engine.settings.pure_mode {
        PureMode::Unpure => {}
        PureMode::Pure => append_set_argument(&mut arguments, "sv_pure", "1"),
        PureMode::Semipure => append_set_argument(&mut arguments, "sv_pure", "2"),
    }

    LaunchSpec {
        methods: target.methods.clone(),
        arguments,
        working_directory: get_base_path(config).into(),
        process_prefixes: target.process_names,
    }
}

/// Implements [`crate::model::Game::list_launch_overrides`].
pub(super) fn list_launch_overrides(game: &IdTech3Game, resolution: &Resolution) -> Vec<LaunchOverride> {
    let create_override = |variable, note| {
        let mut arguments = Vec::new();
        append_set_argument(&mut arguments, variable, "0");
        LaunchOverride { arguments, note }
    };
    let mut overrides = Vec::new();
    if game.engine.settings.pure_mode == PureMode::Unpure
        && let Some(winner) = find_unpure_winner(game, resolution)
    {
        let key = resolution.content.get_entry(winner).get_key();
        overrides.push(create_override(
            "sv_pure",
            format!("sv_pure is 0 this time, because {key} is not in a pk3."),
        ));
    }
    if count_patched_stock_entries(game, resolution) > 0 {
        let note =
            "sv_allowDownload is 0 this time, because the patch pak holds some of the game's own files.";
        overrides.push(create_override("sv_allowDownload", note.into()));
    }
    overrides
}

/// Counts the entries that the patch paks copy from stock paks. A server must not distribute those.
pub(crate) fn count_patched_stock_entries(game: &IdTech3Game, resolution: &Resolution) -> usize {
    patch::count_stock_entries(game, resolution)
}

/// Finds a winner that `sv_pure 1` would exclude, and that is content. Logs and screenshots are not.
fn find_unpure_winner(game: &IdTech3Game, resolution: &Resolution) -> Option<EntryRef> {
    let content = &resolution.content;
    let is_content_directory = |name: &[u8]| {
        let mut directories = game.engine.install_rules.content_directories.iter();
        directories.any(|directory| name.eq_ignore_ascii_case(directory.as_bytes()))
    };
    let find_mount_winner = |mount: &Mount| {
        let layer = content.find_layer_id(&mount.pak.id)?;
        content.get_layer_keys(layer).iter().find_map(|&key| {
            let winner = content.get_winner(key).filter(|winner| winner.layer == layer)?;
            let path = content.get_entry(winner).get_key();
            let is_content = mount.pak.pak_type == PakType::Directory
                || content.iter_key_entries(key).any(|entry| entry.layer != layer)
                || path.split_once_str("/").is_some_and(|(name, _)| is_content_directory(name));
            let needs_unpure = is_content
                && !(content.rules().is_non_content)(path)
                && find_load_condition(game, resolution, winner).is_some();
            needs_unpure.then_some(winner)
        })
    };
    game.mounts.iter().filter(|mount| mount.pak.pak_type != PakType::Archive).find_map(find_mount_winner)
}

/// Returns a load condition if `sv_pure 1` would exclude `winner`.
pub(super) fn find_load_condition(
    game: &IdTech3Game,
    resolution: &Resolution,
    winner: EntryRef,
) -> Option<LoadCondition> {
    let Engine { spec, settings, .. } = &game.engine;
    let is_unconditional = spec.launch.is_unconditional.unwrap_or(spec.purity.is_exempt);
    let is_excluded_when_pure = match game.find_mount(&resolution.get_entry_layer(winner).id)?.pak.pak_type {
        PakType::Archive => false,
        PakType::Directory => true,
        PakType::Loose => !is_unconditional(resolution.content.get_entry(winner).get_key()),
    };
    (is_excluded_when_pure && settings.pure_mode != PureMode::Pure).then_some(UNPURE_ONLY)
}

/// Appends `+set VARIABLE VALUE` to `arguments`.
fn append_set_argument(arguments: &mut Vec<OsString>, variable: &str, value: impl AsRef<OsStr>) {
    // The engine joins its arguments into one line and splits that at every `+` outside quotes. It adds
    // quotes itself only around an argument that contains a space.
    let text = value.as_ref().to_string_lossy();
    let needs_quotes =
        !text.contains(' ') && (text.is_empty() || text.contains(['+', ';']) || text.contains("//"));
    let quote = OsStr::new(if needs_quotes { "\"" } else { "" });
    let value: OsString = [quote, value.as_ref(), quote].into_iter().collect();
    arguments.extend(["+set".into(), variable.into(), value]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn append_set_argument_adds_quotes_only_when_engine_would_not() {
        for (value, expected) in [("a", "a"), ("", "\"\""), ("a+b", "\"a+b\""), ("a+b c", "a+b c")] {
            let mut arguments = Vec::new();
            append_set_argument(&mut arguments, "fs_game", value);
            assert_eq!(arguments, ["+set", "fs_game", expected]);
        }
    }
}
