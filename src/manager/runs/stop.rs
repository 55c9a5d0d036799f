//! Stops the process that a run started, with its descendants. No other process is ever signalled.

use std::fs;
use std::time::{Duration, Instant};

use sysinfo::{Pid, Process, ProcessStatus, ProcessesToUpdate, Signal, System};

use super::record::{Run, STOP_MARKER_NAME};
use crate::manager::running::{format_process_identity, query_processes};
use crate::model::GameSnapshot;
use crate::{Error, IoContext, Result};

const PROCESS_FILE_NAME: &str = "process";
/// How long a game may take to quit by itself before it is killed.
const TERMINATION_TIMEOUT: Duration = Duration::from_secs(3);

/// Finds the live process with the id and start time in `identity`.
fn find_process<'a>(system: &'a System, identity: &str) -> Option<&'a Process> {
    let process = system.process(identity.split(' ').next()?.parse().ok()?)?;
    (process.status() != ProcessStatus::Zombie && format_process_identity(process) == identity)
        .then_some(process)
}

impl Run {
    /// Saves the identity of the game's process `pid`.
    pub(crate) fn record_process(&self, pid: u32) {
        let pid = Pid::from_u32(pid);
        if let Some(system) = query_processes(ProcessesToUpdate::Some(&[pid]))
            && let Some(process) = system.process(pid)
        {
            // If this fails, the run only cannot be stopped.
            fs::write(self.directory.join(PROCESS_FILE_NAME), format_process_identity(process)).ok();
        }
    }

    /// Returns the identities of the run's process and of its descendants, or none if it has ended.
    fn list_process_tree(&self) -> Vec<String> {
        let Ok(identity) = fs::read_to_string(self.directory.join(PROCESS_FILE_NAME)) else {
            return Vec::new();
        };
        let Some(system) = query_processes(ProcessesToUpdate::All) else { return Vec::new() };
        let mut tree = Vec::from_iter(find_process(&system, &identity));
        let mut index = 0;
        while let Some(&parent) = tree.get(index) {
            // Windows keeps the id of a dead parent, which a later process may reuse.
            let is_child = |process: &&Process| {
                process.parent() == Some(parent.pid()) && process.start_time() >= parent.start_time()
            };
            tree.extend(system.processes().values().filter(is_child));
            index += 1;
        }
        tree.into_iter().map(format_process_identity).collect()
    }

    /// Returns whether the run's process is alive.
    pub(super) fn is_process_alive(&self) -> bool {
        !self.list_process_tree().is_empty()
    }

    /// Returns the latest run of `snapshot`. Fails unless its process is alive.
    pub(crate) fn find_running(snapshot: &GameSnapshot) -> Result<Self> {
        Self::list_runs(&snapshot.store).into_iter().next().filter(Self::is_process_alive).ok_or_else(|| {
            Error::new_refused(format!("Pakstack has started no {} that it can stop.", snapshot.config.name))
        })
    }

    /// Asks the run's processes to quit, and kills those that outlast [`TERMINATION_TIMEOUT`].
    pub(crate) fn stop_processes(&self) -> Result<()> {
        let identities = self.list_process_tree();
        if identities.is_empty() {
            return Err(Error::new_refused("The game has not started yet, or has just closed."));
        }
        let marker_path = self.directory.join(STOP_MARKER_NAME);
        fs::write(&marker_path, "").with_path_context("write", &marker_path)?;
        let start_time = Instant::now();
        let mut is_first_pass = true;
        while let Some(system) = query_processes(ProcessesToUpdate::All) {
            let processes: Vec<_> =
                identities.iter().filter_map(|identity| find_process(&system, identity)).collect();
            if processes.is_empty() {
                break;
            }
            if start_time.elapsed() > 2 * TERMINATION_TIMEOUT {
                return Err(Error::new_refused(
                    "The game did not stop. End it in your system's task manager.",
                ));
            }
            for process in processes {
                // Windows has no termination signal.
                let is_term_unsupported = is_first_pass && process.kill_with(Signal::Term).is_none();
                if is_term_unsupported || start_time.elapsed() > TERMINATION_TIMEOUT {
                    process.kill();
                }
            }
            is_first_pass = false;
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }
}
