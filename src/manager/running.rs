//! Detects a running game. Games keep their files open, so commits wait for them to close.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::launch::ArgumentList;
use crate::model::{Game, GameConfig, GameSnapshot, LaunchMethod, LaunchSpec};
use crate::{Progress, Result};

/// The progress label of a commit that waits for the game.
const WAITING_LABEL: &str = "Applies when the game closes";
/// Linux truncates a process name to this many bytes.
const MAX_PROCESS_NAME_BYTES: usize = 15;
/// Programs that a custom command may name although their processes are not the game.
const COMMAND_WRAPPERS: &[&str] =
    &["sh", "bash", "zsh", "cmd", "powershell", "env", "steam", "flatpak", "wine", "open"];

/// Recognizes the processes of one installation.
///
/// The game is running if the process that Pakstack launched is alive, or if a process with one of the game's
/// names uses its directories. A process of another installation does not count.
pub(crate) struct ProcessMatcher {
    record_path: PathBuf,
    config: GameConfig,
    game: Arc<dyn Game>,
}

impl ProcessMatcher {
    /// Creates the matcher of the installation of `snapshot`, without disk access.
    pub(crate) fn from_snapshot(snapshot: &GameSnapshot) -> Self {
        Self {
            record_path: get_process_record_path(snapshot),
            config: snapshot.config.clone(),
            game: snapshot.game.clone(),
        }
    }

    /// Returns whether the game is running.
    pub(crate) fn is_running(&self) -> bool {
        self.find_process_id().is_some()
    }

    /// Returns the id of a process of the running game.
    pub(super) fn find_process_id(&self) -> Option<u32> {
        let mut system = query_processes(ProcessesToUpdate::All)?;
        let iter_live_processes =
            || system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
        if let Ok(recorded_identity) = fs::read_to_string(&self.record_path)
            && let Some(process) =
                iter_live_processes().find(|process| format_process_identity(process) == recorded_identity)
        {
            return Some(process.pid().as_u32());
        }

        let launch_spec = self.game.build_launch_spec();
        let names = self.list_process_names(&launch_spec);
        let has_matching_name = |process: &&Process| {
            let process_name = process.name().to_string_lossy().to_lowercase();
            names.iter().any(|name| is_process_name(&process_name, name))
        };
        let matching_pids: Vec<Pid> =
            iter_live_processes().filter(has_matching_name).map(Process::pid).collect();
        if matching_pids.is_empty() {
            return None;
        }
        let always = UpdateKind::Always;
        let refresh_kind =
            ProcessRefreshKind::nothing().without_tasks().with_exe(always).with_cwd(always).with_cmd(always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&matching_pids), true, refresh_kind);
        let configured_paths =
            self.config.roots.iter().map(|root| &root.path).chain([&launch_spec.working_directory]);
        let directories: Vec<PathBuf> =
            configured_paths.flat_map(|path| path.canonicalize().into_iter().chain([path.clone()])).collect();
        // On Windows, only canonical paths have the same prefix and letter case.
        let list_path_variants = |path: PathBuf| {
            let canonical_path = if path.is_absolute() { path.canonicalize().ok() } else { None };
            canonical_path.into_iter().chain([path])
        };
        let uses_directories = |process: &&Process| {
            let mut paths = list_process_paths(process).flat_map(list_path_variants);
            paths.any(|path| directories.iter().any(|directory| path.starts_with(directory)))
        };
        let process = matching_pids.iter().filter_map(|&pid| system.process(pid)).find(uses_directories)?;
        Some(process.pid().as_u32())
    }

    /// Blocks until [`Self::is_running`] returns `expected`. Fails if `progress` is cancelled.
    pub(crate) fn wait_for_state(&self, expected: bool, progress: &Progress) -> Result<()> {
        // A window waits for the start of the game for as long as it is open, so that is polled less often.
        let sleep_count = if expected { 40 } else { 5 };
        while self.is_running() != expected {
            for _ in 0..sleep_count {
                progress.advance(0)?;
                std::thread::sleep(Duration::from_millis(50));
            }
        }
        Ok(())
    }

    /// Returns the lower-case names of the game's processes, including the programs of a custom command.
    fn list_process_names(&self, launch_spec: &LaunchSpec) -> Vec<String> {
        let get_stem = |path: &Path| Some(path.file_stem()?.to_string_lossy().to_lowercase());
        let method_names = launch_spec.methods.iter().filter_map(|method| match method {
            LaunchMethod::Program(path) => get_stem(path),
            LaunchMethod::Jar(_) => Some("java".into()),
            LaunchMethod::Steam(_) | LaunchMethod::Flatpak(_) => None,
        });
        let command = ArgumentList::from_command_setting(&self.config).unwrap_or_default();
        let command_names = command.0.iter().filter_map(|token| get_stem(token.as_ref()));
        // The first option ends the programs, as in `gamemoderun engine +set r_mode 3`.
        let command_names = command_names
            .take_while(|name| !name.starts_with(['+', '-']))
            .filter(|name| !COMMAND_WRAPPERS.contains(&name.as_str()));
        let other_names = launch_spec.process_prefixes.iter().map(|&name| name.into());
        method_names.chain(command_names).chain(other_names).collect()
    }
}

/// Returns whether the game of `snapshot` is running. See [`ProcessMatcher`].
pub fn is_running(snapshot: &GameSnapshot) -> bool {
    ProcessMatcher::from_snapshot(snapshot).is_running()
}

/// Blocks until the game has closed. Fails if `progress` is cancelled.
pub(crate) fn wait_until_closed(snapshot: &GameSnapshot, progress: &Progress) -> Result<()> {
    progress.begin_stage(WAITING_LABEL, 0);
    ProcessMatcher::from_snapshot(snapshot).wait_for_state(false, progress)?;
    progress.set_label("");
    Ok(())
}

/// Returns whether `process_name` is `name`, with or without an extension, or its truncation.
fn is_process_name(process_name: &str, name: &str) -> bool {
    process_name.strip_prefix(name).is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('.'))
        || (process_name.len() == MAX_PROCESS_NAME_BYTES && name.starts_with(process_name))
}

/// Records the launched process `pid` in the store, so that other Pakstack processes detect it under any
/// name.
pub(super) fn record_launched_process(snapshot: &GameSnapshot, pid: u32) {
    let pid = Pid::from_u32(pid);
    if let Some(system) = query_processes(ProcessesToUpdate::Some(&[pid]))
        && let Some(process) = system.process(pid)
    {
        // If this fails, the game is still detected by its process name.
        fs::create_dir_all(snapshot.store.directory())
            .and_then(|()| fs::write(get_process_record_path(snapshot), format_process_identity(process)))
            .ok();
    }
}

fn get_process_record_path(snapshot: &GameSnapshot) -> PathBuf {
    snapshot.store.directory().join("last-played")
}

/// Formats the process id with the start time, because ids are reused.
pub(super) fn format_process_identity(process: &Process) -> String {
    format!("{} {}", process.pid(), process.start_time())
}

/// Returns `None` if the operating system's process list is unavailable.
pub(super) fn query_processes(selection: ProcessesToUpdate<'_>) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(selection, true, ProcessRefreshKind::nothing().without_tasks());
    Some(system)
}

/// Returns the executable, working directory, arguments and, on Linux, open files of `process`.
fn list_process_paths(process: &Process) -> impl Iterator<Item = PathBuf> {
    let file_descriptors =
        fs::read_dir(format!("/proc/{}/fd", process.pid())).into_iter().flatten().flatten();
    let process_paths =
        process.exe().into_iter().chain(process.cwd()).chain(process.cmd().iter().map(Path::new));
    process_paths.map(Into::into).chain(file_descriptors.filter_map(|file| file.path().read_link().ok()))
}
