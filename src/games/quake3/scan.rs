//! Selects the title and the engine of an installation. The view and Play both follow that selection.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::checks::Quake3Hook;
use super::executables::{EngineExecutable, ExecutableName, identify_executables, list_executables};
use super::settings::{self, BASE_GAME, ENGINE};
use super::titles::{EngineBuild, STANDALONE, TITLES, Title};
use crate::games::idtech3::{BaseGameArgument, Engine, EngineSpec};
use crate::get_file_name;
use crate::model::{GameConfig, Host, LaunchMethod, Setting, list_children};

/// The names of all engines' executables. Any of them may be running on an installation's files.
static PROCESS_NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let builds = TITLES.iter().flat_map(|title| title.builds);
    builds.flat_map(EngineBuild::get_executables).flatten().copied().collect()
});

/// The engine of one installation.
pub(super) struct EngineSelection {
    pub(super) build: &'static EngineBuild,
    spec: &'static EngineSpec,
    /// The sentences that say why `spec` applies.
    remark: String,
    methods: Vec<LaunchMethod>,
    /// Whether the engine runs natively, and so uses the host's home path.
    is_native: bool,
}

impl EngineSelection {
    /// Selects the engine from the `engine` setting, the `command` setting, the Flatpak or the executables of
    /// `config`, in that order.
    pub(super) fn select(title: &'static Title, config: &GameConfig, host: &Host) -> Self {
        let requested_id = ENGINE.read_value(config);
        let base_path = config.get_root("base");
        let flatpak_id = config.find_flatpak_id();
        let mut executables = identify_executables(title, list_command_paths(config, host), host.os);
        let has_unknown_command =
            executables.is_empty() && !Setting::COMMAND.read_value(config).trim().is_empty();
        if flatpak_id.is_none() {
            executables.extend(list_executables(title, base_path, host));
        }

        // `openjk` also selects single player, if multiplayer is not installed.
        let is_requested =
            |spec: &EngineSpec| requested_id == ENGINE.default || spec.id.starts_with(requested_id);
        let executable = (executables.iter().find(|executable| executable.spec.id == requested_id))
            .or_else(|| executables.iter().find(|executable| is_requested(executable.spec)));
        let is_in_steam =
            base_path.is_some_and(|path| path.iter().any(|part| part.eq_ignore_ascii_case("steamapps")));
        let is_likely = |build: &EngineBuild| match flatpak_id {
            Some(id) => id.to_lowercase().contains(build.spec.id),
            None => is_in_steam && build.is_retail,
        };
        let default_build = &title.builds[title.default_build_index];
        let build = executable.map(|executable| executable.build).unwrap_or_else(|| {
            let likely_builds = title.builds.iter().filter(|build| is_likely(build));
            let mut builds = likely_builds.chain([default_build]).chain(title.builds);
            builds
                .find(|build| requested_id == ENGINE.default || build.spec.id == requested_id)
                .unwrap_or(default_build)
        });
        let spec = executable.map_or(build.spec, |executable| executable.spec);

        let is_launchable = |other: &&EngineExecutable| other.is_native && std::ptr::eq(other.build, build);
        let mut programs: Vec<&EngineExecutable> = executables.iter().filter(is_launchable).collect();
        programs.sort_by_key(|executable| executable.is_server);
        let mut methods: Vec<_> = flatpak_id.map(|id| LaunchMethod::Flatpak(id.into())).into_iter().collect();
        if std::ptr::eq(title, &STANDALONE) && requested_id == ENGINE.default {
            methods.extend(find_standalone_client(base_path, host).map(LaunchMethod::Program));
        }
        let is_standalone_client = matches!(methods[..], [LaunchMethod::Program(_)]);
        methods.extend(programs.iter().map(|executable| LaunchMethod::Program(executable.path.clone())));
        if build.is_retail {
            methods.extend(title.steam_app_id.map(LaunchMethod::Steam));
        }

        let engine_name = spec.title;
        let guess = format!("so the rules of {engine_name} are a guess");
        let remark = match (executable, flatpak_id) {
            _ if requested_id != ENGINE.default => format!("It follows the rules of {engine_name}, as set."),
            _ if has_unknown_command => format!("Your command starts no known engine, {guess}."),
            (None, Some(id)) if is_likely(build) => {
                format!("It follows the rules of {engine_name}, the Flatpak {id}.")
            }
            (Some(executable), _) if build.is_approximate => {
                format!("{} is the original engine, {guess}.", get_file_name(&executable.path))
            }
            (Some(executable), _) if !is_standalone_client => describe_detection(executable, &executables),
            _ => format!("No known engine was found, {guess}."),
        };
        let is_native = executable.map_or(!build.is_retail, |executable| executable.is_native);
        Self { build, spec, remark, methods, is_native }
    }

    /// Returns the home path that the engine uses on `host`, if it has one.
    pub(super) fn find_home_path(&self, host: &Host) -> Option<PathBuf> {
        self.build.home.filter(|_| self.is_native)?.resolve_path(host)
    }
}

/// Returns the sentences that name the `selected` executable, and one of another engine among `executables`.
fn describe_detection(selected: &EngineExecutable, executables: &[EngineExecutable]) -> String {
    let mut remark = format!(
        "It follows the rules of {}, because it runs {}.",
        selected.spec.title,
        get_file_name(&selected.path)
    );
    if let Some(other) = executables.iter().find(|other| other.spec.id != selected.spec.id) {
        remark += &format!(
            " To play with {} instead, set the engine to {}.",
            get_file_name(&other.path),
            other.spec.id
        );
    }
    remark
}

/// Lists the programs that the `command` setting of `config` may name.
fn list_command_paths(config: &GameConfig, host: &Host) -> impl Iterator<Item = PathBuf> {
    let command = Setting::COMMAND.read_value(config).trim();
    // A path is the whole command, a quoted part or a word.
    let parts = command.split(['"', '\'']).flat_map(|part| [part].into_iter().chain(part.split_whitespace()));
    let resolve_part = |part: &str| {
        let directories =
            host.program_directories.iter().map(PathBuf::as_path).chain(config.get_root("base"));
        directories.map(|directory| directory.join(part)).find(|path| path.is_file())
    };
    parts.filter_map(resolve_part).collect::<Vec<_>>().into_iter()
}

/// Finds the client of an unknown game: the native file in `base_path` with the shortest name that has this
/// architecture's suffix. Servers and renderers add to the client's name.
fn find_standalone_client(base_path: Option<&Path>, host: &Host) -> Option<PathBuf> {
    let is_client = |path: &PathBuf| {
        let name = ExecutableName::parse(path);
        name.is_native(host.os)
            && name.architecture == Some(std::env::consts::ARCH)
            && !name.stem.contains("ded")
            && !name.stem.contains("server")
    };
    let paths = list_children(base_path?);
    if !identify_executables(&STANDALONE, paths.clone(), host.os).is_empty() {
        return None;
    }
    paths.filter(is_client).min_by_key(|path| path.as_os_str().len())
}

/// Returns the title whose base game `config` has, or else the one that its `engine` setting implies.
fn identify_title(config: &GameConfig) -> &'static Title {
    let requested_id = ENGINE.read_value(config);
    let has_engine = |title: &&Title| {
        requested_id == ENGINE.default || title.builds.iter().any(|build| build.spec.id == requested_id)
    };
    let is_match = |title: &&Title| {
        title.base_game.eq_ignore_ascii_case(BASE_GAME.read_value(config))
            && config.roots.iter().any(|root| (title.is_root)(&root.path))
    };
    let titles = TITLES.iter().filter(is_match).chain([&STANDALONE]).chain(TITLES);
    titles.into_iter().find(has_engine).unwrap_or(&STANDALONE)
}

/// Configures the engine that `config` selects or, for `auto`, the detected one.
pub(super) fn create_engine(config: &GameConfig) -> Engine {
    let host = Host::detect_current().unwrap_or_else(Host::new_empty);
    let title = identify_title(config);
    let selection = EngineSelection::select(title, config, &host);
    let mut settings = settings::parse_settings(config);
    if selection.spec.launch.base_game_argument == BaseGameArgument::Fixed {
        settings.base_game = title.base_game.into();
    }
    let mut engine = Engine::new(selection.spec, settings, title.install_rules, config);

    let target = &mut engine.launch_target;
    let home_path = config.get_root("home");
    // An engine whose home path is unknown keeps its own, and ET: Legacy refuses the base path as its home.
    if home_path.is_none()
        && (std::ptr::eq(title, &STANDALONE) || !selection.spec.search.default_mod.is_empty())
    {
        target.home_path = None;
    }
    // A Flatpak sees its own files under another path.
    if config.find_flatpak_id().is_some() {
        target.base_path = config.get_root("base").filter(|path| !is_flatpak_files(path)).map(Into::into);
    }
    // A game that was added without these roots must not lose its configuration either.
    if target.config_path.is_none()
        && selection.spec.roots.contains(&"config")
        && let Some((home, home_path)) = selection.build.home.zip(home_path)
        && let Some([config_path, state_path]) = home.find_split_paths(&host, home_path)
    {
        target.config_path = Some(config_path);
        target.state_path = Some(state_path);
    }
    let has_unused_home =
        selection.build.is_retail && home_path.is_some() && selection.find_home_path(&host).is_none();
    target.methods = selection.methods;
    target.process_names = &PROCESS_NAMES;
    Engine {
        selector: Some(&ENGINE),
        remark: Some(selection.remark),
        hook: Box::new(Quake3Hook { has_unused_home }),
        ..engine
    }
}

fn is_flatpak_files(path: &Path) -> bool {
    path.ancestors().any(|directory| directory.ends_with("current/active/files"))
}
