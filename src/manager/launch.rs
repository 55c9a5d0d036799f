//! Launches a game. A command is a program and its arguments, and never passes through a shell.

use std::env;
use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::running::{self, ProcessMatcher};
use super::runs::{Run, RunReport};
use super::vanilla::VanillaLock;
use super::{Action, OpenGame};
use crate::model::{GameConfig, GameSnapshot, Host, LaunchMethod, LaunchSpec, Setting};
use crate::{Error, IoContext, Progress, Result};

/// How long the game may take to appear while the Steam client that was started for it is running.
const STEAM_STARTUP_TIMEOUT: Duration = Duration::from_secs(180);
/// How long the game may take to appear after the request was passed to a running Steam client.
const STEAM_HANDOVER_TIMEOUT: Duration = Duration::from_secs(30);

/// A command line split into tokens. Whitespace separates them, and `"` or `'` quotes them. There are no
/// escape sequences, so Windows paths work as typed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ArgumentList(pub Vec<OsString>);

impl ArgumentList {
    /// Splits `text` into tokens. Fails if a quote is not closed.
    pub fn parse(text: &str) -> Result<Self> {
        let mut tokens = Vec::new();
        let mut token: Option<String> = None;
        let mut quote = None;
        for character in text.chars() {
            match (quote, character) {
                (None, '"' | '\'') => {
                    quote = Some(character);
                    token.get_or_insert_default();
                }
                (None, _) if character.is_whitespace() => tokens.extend(token.take()),
                (Some(open_quote), _) if character == open_quote => quote = None,
                _ => token.get_or_insert_default().push(character),
            }
        }
        match quote {
            Some(open_quote) => {
                Err(Error::new_refused(format!("The command has a {open_quote} that is never closed.")))
            }
            None => Ok(Self(tokens.into_iter().chain(token).map(Into::into).collect())),
        }
    }

    /// Parses the `command` setting of `config`. The path of an existing file is one token, even if it contains
    /// spaces.
    pub(crate) fn from_command_setting(config: &GameConfig) -> Result<Self> {
        let text = Setting::COMMAND.read_value(config).trim();
        if Path::new(text).is_file() { Ok(Self(vec![text.into()])) } else { Self::parse(text) }
    }

    /// Returns whether the program is Steam, whose process does not end with the game.
    pub(crate) fn is_delegated_to_steam(&self) -> bool {
        self.0.iter().any(|token| token == "-applaunch" || token.to_string_lossy().starts_with("steam://"))
    }
}

impl fmt::Display for ArgumentList {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = self.0.iter().map(|token| token.to_string_lossy()).map(|token| match token {
            _ if token.contains('"') => format!("'{}'", token.replace('\'', r#"'"'"'"#)),
            _ if token.is_empty() || token.contains(|c: char| c.is_whitespace() || c == '\'') => {
                format!("\"{token}\"")
            }
            _ => token.into(),
        });
        formatter.write_str(&quoted.collect::<Vec<_>>().join(" "))
    }
}

/// The command that launches a game.
#[derive(Clone, Debug)]
pub struct GameCommand {
    /// The program and its first arguments, from the `command` setting or else detected. Empty with neither.
    pub(crate) base_command: ArgumentList,
    /// The arguments that make the game load the displayed content.
    pub arguments: ArgumentList,
    /// The working directory.
    pub directory: PathBuf,
    /// One sentence for each of the player's settings that `arguments` override.
    pub(crate) notes: Vec<String>,
}

impl GameCommand {
    /// Builds the command for `snapshot`, with the `command` setting and the profile's arguments.
    pub(crate) fn from_snapshot(snapshot: &GameSnapshot) -> Result<Self> {
        let mut command = Self::detect_default(snapshot);
        let custom_command = ArgumentList::from_command_setting(&snapshot.config)?;
        if !custom_command.0.is_empty() {
            command.base_command = custom_command;
        }
        command.arguments.0.extend(ArgumentList::parse(&snapshot.get_profile().play.arguments)?.0);
        Ok(command)
    }

    /// Builds the command for `snapshot` without the `command` setting.
    pub fn detect_default(snapshot: &GameSnapshot) -> Self {
        let LaunchSpec { methods, mut arguments, working_directory, .. } = snapshot.game.build_launch_spec();
        let mut notes = Vec::new();
        for launch_override in snapshot.game.list_launch_overrides(snapshot) {
            arguments.extend(launch_override.arguments);
            notes.push(launch_override.note);
        }
        let base_command = methods.iter().find_map(|method| build_base_command(method, &working_directory));
        Self {
            base_command: ArgumentList(base_command.unwrap_or_default()),
            arguments: ArgumentList(arguments),
            directory: working_directory,
            notes,
        }
    }

    /// Returns the program followed by all of its arguments.
    pub fn to_argument_list(&self) -> ArgumentList {
        ArgumentList([&self.base_command.0[..], &self.arguments.0].concat())
    }

    /// Finds the program on the `PATH` or in the working directory.
    pub(crate) fn resolve_program(&self) -> Result<PathBuf> {
        let name = self.base_command.0.first().map(Path::new);
        let name = name.ok_or_else(|| {
            Error::new_refused("The game's program was not found. Set the command that starts it.")
        })?;
        find_program(name).or_else(|| find_program(&self.directory.join(name))).ok_or_else(|| {
            Error::new_refused(format!(
                "{} is not a program that can be run. Install it, or set another command.",
                name.display()
            ))
        })
    }
}

/// What differs in one launch.
#[derive(Clone, Default)]
pub(crate) struct LaunchOptions {
    /// The arguments that follow all others.
    pub(crate) extra_arguments: Vec<OsString>,
    /// Whether to disable every mod until the game closes.
    pub(crate) is_vanilla: bool,
}

/// The result of a launch.
pub(crate) struct LaunchedGame {
    /// The command that was run.
    pub(crate) command: GameCommand,
    /// The process of `command`, which is not the game's if Steam starts the game.
    child: Child,
    process_matcher: ProcessMatcher,
    /// The record of this launch.
    pub(crate) run: Run,
    vanilla_lock: Option<VanillaLock>,
}

impl LaunchedGame {
    /// Returns the id of the game's process, or `None` if Steam starts it.
    pub(crate) fn get_process_id(&self) -> Option<u32> {
        (!self.command.base_command.is_delegated_to_steam()).then(|| self.child.id())
    }

    /// Blocks until the game has closed. Returns its exit status, or `None` if Steam started it and so only
    /// Steam knows the status. Fails if Steam does not start the game.
    fn wait_for_exit(&mut self, progress: &Progress) -> Result<Option<ExitStatus>> {
        if self.get_process_id().is_some() {
            return self.child.wait().map(Some).with_path_context("wait for", "the game");
        }
        let start_time = Instant::now();
        while !self.process_matcher.is_running() {
            let steam_status = self.child.try_wait().with_path_context("wait for", "Steam")?;
            let timeout = if steam_status.is_some() { STEAM_HANDOVER_TIMEOUT } else { STEAM_STARTUP_TIMEOUT };
            if steam_status.is_some_and(|status| !status.success()) || start_time.elapsed() > timeout {
                return Err(Error::new_refused(
                    "Steam did not start the game. Look in Steam's window for an update or a question.",
                ));
            }
            progress.advance(0)?;
            std::thread::sleep(Duration::from_millis(100));
        }
        if let Some(pid) = self.process_matcher.find_process_id() {
            self.run.record_process(pid);
        }
        self.process_matcher.wait_for_state(false, progress).map(|()| None)
    }
}

impl OpenGame {
    /// Syncs the game, then launches it. Its output goes to a file, so it may outlive this process.
    pub(crate) fn launch_game(
        &mut self,
        options: &LaunchOptions,
        progress: &Progress,
    ) -> Result<LaunchedGame> {
        let message = format!("{} is running already.", self.config.name);
        self.commit_with_running_hook(&[Action::Sync], progress, |_| Err(Error::new_refused(&message)))?;
        if !options.is_vanilla {
            return self.spawn_game(options, None);
        }
        let vanilla_lock = VanillaLock::acquire(&self.snapshot)?;
        self.commit_action(Action::StartVanilla, progress)?;
        self.spawn_game(options, Some(vanilla_lock)).or_else(|error| self.end_vanilla().and(Err(error)))
    }

    /// Returns the command that [`Self::launch_game`] would run, and writes nothing.
    pub(crate) fn simulate_launch(
        &self,
        options: &LaunchOptions,
        progress: &Progress,
    ) -> Result<GameCommand> {
        let mut snapshot = self.snapshot.clone();
        if options.is_vanilla {
            snapshot.apply_edits(&super::vanilla::build_start_edits(&snapshot));
            let config = snapshot.kind.apply_profile_settings(&self.config, &snapshot.get_profile().play);
            snapshot.apply_config(config, progress)?;
        }
        let mut command = GameCommand::from_snapshot(&snapshot)?;
        command.arguments.0.extend_from_slice(&options.extra_arguments);
        Ok(command)
    }

    fn spawn_game(&self, options: &LaunchOptions, vanilla_lock: Option<VanillaLock>) -> Result<LaunchedGame> {
        let mut command = GameCommand::from_snapshot(&self.snapshot)?;
        command.arguments.0.extend_from_slice(&options.extra_arguments);
        let program = command.resolve_program()?;
        // A game that has never run has no working directory yet.
        std::fs::create_dir_all(&command.directory).with_path_context("create", &command.directory)?;
        let is_bisecting = self.state.bisect.as_ref().is_some_and(|state| state.is_in_progress());
        let run = Run::create(&self.snapshot, options.is_vanilla || is_bisecting)?;
        let spawn_process = || {
            let output = File::options().create(true).append(true).open(run.get_output_path())?;
            let mut process = Command::new(&program);
            process.args(&command.to_argument_list().0[1..]).current_dir(&command.directory);
            process.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).spawn()
        };
        let child = spawn_process().inspect_err(|_| run.discard()).with_path_context("start", &program)?;
        let process_matcher = ProcessMatcher::from_snapshot(&self.snapshot);
        let launched_game = LaunchedGame { command, child, process_matcher, run, vanilla_lock };
        if let Some(pid) = launched_game.get_process_id() {
            running::record_launched_process(&self.snapshot, pid);
            launched_game.run.record_process(pid);
        }
        Ok(launched_game)
    }

    /// Blocks until `launched_game` has closed, saves the result of its run, and enables any mods that it
    /// disabled.
    pub(crate) fn finish_run(
        &mut self,
        mut launched_game: LaunchedGame,
        progress: &Progress,
    ) -> Result<RunReport> {
        let report = launched_game.wait_for_exit(progress).and_then(|exit_status| {
            launched_game.run.save_result(&self.snapshot, exit_status)?;
            Ok(RunReport::read(&self.snapshot, &launched_game.run))
        });
        if launched_game.vanilla_lock.take().is_some() && !progress.is_cancelled() {
            self.end_vanilla()?;
        }
        report
    }

    fn end_vanilla(&mut self) -> Result<()> {
        match self.commit_action(Action::Sync, &Progress::default()) {
            // The other process returns to the user's profile, as every commit does.
            Ok(_) | Err(Error::Locked { .. }) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

/// Returns the command for `launch_method`, or `None` if it is unavailable for the game in `directory`.
fn build_base_command(launch_method: &LaunchMethod, directory: &Path) -> Option<Vec<OsString>> {
    let build_flatpak_command =
        |id: &str| Some(vec![find_program("flatpak".as_ref())?.into(), "run".into(), id.into()]);
    let has_component = |path: &Path, name: &str| path.iter().any(|part| part.eq_ignore_ascii_case(name));
    match launch_method {
        LaunchMethod::Program(path) => Some(vec![find_program(path)?.into()]),
        LaunchMethod::Flatpak(id) => build_flatpak_command(id),
        LaunchMethod::Jar(jar) => {
            let java_home_program =
                env::var_os("JAVA_HOME").and_then(|home| find_program(&Path::new(&home).join("bin/java")));
            // Without Java, keep the bare name, so that the launch error names the missing program.
            let java = find_program("java".as_ref()).or(java_home_program).unwrap_or_else(|| "java".into());
            jar.is_file().then(|| vec![java.into(), "-jar".into(), jar.into()])
        }
        LaunchMethod::Steam(_) if !has_component(directory, "steamapps") => None,
        LaunchMethod::Steam(id) => {
            // A second library is outside the directory of the Steam installation that owns it.
            let host = Host::detect_current().unwrap_or_else(Host::new_empty);
            let steam_directory = host.find_steam_owner(directory).unwrap_or(directory);
            let steam = if has_component(steam_directory, LaunchMethod::STEAM_FLATPAK_ID) {
                build_flatpak_command(LaunchMethod::STEAM_FLATPAK_ID)?
            } else {
                vec![find_steam_executable()?.into()]
            };
            Some([steam, vec!["-applaunch".into(), id.to_string().into()]].concat())
        }
    }
}

fn find_steam_executable() -> Option<PathBuf> {
    let find_installed = || {
        Host::detect_current()?
            .steam_directories
            .iter()
            .find_map(|directory| find_program(&directory.join("steam")))
    };
    let default_paths = ["steam", "/Applications/Steam.app/Contents/MacOS/steam_osx"];
    default_paths.iter().find_map(|path| find_program(path.as_ref())).or_else(find_installed)
}

/// Finds the executable `name`, which is an absolute path or a bare name on the `PATH`.
fn find_program(name: &Path) -> Option<PathBuf> {
    let mut search_paths = vec![name.to_owned()];
    if name.components().count() == 1 {
        search_paths =
            Host::list_program_directories().iter().map(|directory| directory.join(name)).collect();
    }
    let path_variants = search_paths
        .into_iter()
        .flat_map(|path| [path.with_added_extension(env::consts::EXE_EXTENSION), path]);
    path_variants.filter(|path| path.is_absolute()).find(|path| is_executable(path))
}

fn is_executable(path: &Path) -> bool {
    cfg_select! {
        unix => {
            use std::os::unix::fs::PermissionsExt;
            path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
        }
        _ => path.is_file(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_keeps_spaces_and_backslashes_when_token_is_quoted() {
        let tokens = ArgumentList::parse(r#"wine  "C:\My Games\a.exe" '' -x"#).unwrap().0;
        assert_eq!(tokens, ["wine", r"C:\My Games\a.exe", "", "-x"]);
    }

    #[test]
    fn parse_fails_when_quote_is_unclosed() {
        assert!(ArgumentList::parse("game 'name").is_err());
    }

    #[test]
    fn display_round_trips_when_tokens_contain_quotes() {
        let arguments = ArgumentList(["a b", "it's", r#"both ' and ""#, ""].map(OsString::from).into());
        assert_eq!(ArgumentList::parse(&arguments.to_string()).unwrap(), arguments);
    }
}
