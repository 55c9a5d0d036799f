//! The runs of a game: their output, why one failed, and what changed since the last good one.

mod blame;
mod changes;
mod go_back;
mod record;
mod stop;

use std::path::PathBuf;

use serde::Serialize;

pub(crate) use blame::SuspectedMod;
pub(crate) use go_back::RestoreLastGoodRun;
pub(crate) use record::{Run, RunOutcome};

use self::changes::list_changes;
use self::record::RunState;
use crate::model::GameSnapshot;
use crate::resolver::ModId;

/// The description of one run, for both front ends.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct RunReport {
    /// The number of the run, counted from 1.
    #[serde(rename = "run")]
    pub(crate) number: u64,
    /// When it started, in Unix seconds.
    pub(crate) time: u64,
    /// The profile that was active.
    pub(crate) profile: String,
    /// How it ended.
    pub(crate) outcome: RunOutcome,
    /// Whether its process is alive.
    #[serde(rename = "running")]
    pub(crate) is_running: bool,
    /// The exit status, if it is known and is a failure.
    pub(crate) exit_status: Option<String>,
    /// The line of the output that explains the failure.
    #[serde(rename = "error")]
    pub(crate) error_line: Option<String>,
    /// The mods to which that line points.
    pub(crate) suspects: Vec<SuspectedMod>,
    /// When the last good run before a failed one started, in Unix seconds.
    pub(crate) last_good_time: Option<u64>,
    /// One sentence for each difference from that run.
    pub(crate) changes: Vec<String>,
    /// The directory of the output and of the game's own logs.
    pub(crate) directory: PathBuf,
}

impl RunReport {
    /// Describes the kept runs, newest first.
    pub(crate) fn list_reports(snapshot: &GameSnapshot) -> impl Iterator<Item = Self> {
        let runs = Run::list_runs(&snapshot.store);
        (0..runs.len()).map(move |index| Self::from_run(snapshot, &runs[index], &runs[index + 1..]))
    }

    /// Describes `run`, which may not have ended.
    pub(crate) fn read(snapshot: &GameSnapshot, run: &Run) -> Self {
        let mut earlier_runs = Run::list_runs(&snapshot.store);
        earlier_runs.retain(|other| other.number < run.number);
        Self::from_run(snapshot, run, &earlier_runs)
    }

    fn from_run(snapshot: &GameSnapshot, run: &Run, earlier_runs: &[Run]) -> Self {
        let result = run.read_result(snapshot);
        let is_failed = result.outcome == RunOutcome::Failed && !run.record.is_trial;
        let good_run = if is_failed { find_good_run(snapshot, earlier_runs) } else { None };
        let changes = good_run.map_or_default(|good| list_changes(&good.record.state, &run.record.state));
        Self {
            number: run.number,
            time: run.record.time,
            profile: run.record.state.profile_name.clone(),
            outcome: result.outcome,
            is_running: run.is_process_alive(),
            exit_status: result.exit_status,
            error_line: result.error_line,
            suspects: result.suspects,
            last_good_time: good_run.map(|good| good.record.time),
            changes: changes.into_iter().map(|change| change.description).collect(),
            directory: run.directory.clone(),
        }
    }

    /// Formats the outcome as one sentence about the game `game_name`.
    pub(crate) fn format_headline(&self, game_name: &str) -> String {
        match (self.outcome, &self.exit_status) {
            (RunOutcome::Failed, Some(status)) => format!("{game_name} ended with {status}."),
            (RunOutcome::Failed, None) => format!("{game_name} reported an error."),
            _ if self.is_running => format!("{game_name} is running."),
            (RunOutcome::Good, _) => format!("{game_name} ended normally."),
            (RunOutcome::Stopped, _) => format!("You stopped {game_name}."),
            (RunOutcome::Unknown, _) => format!("{game_name} ended with no error in its output."),
        }
    }

    /// Formats the heading of [`Self::changes`], or why there are none.
    pub(crate) fn format_changes_heading(&self) -> String {
        match self.last_good_time.map(super::timeline::format_age) {
            None => "No earlier run is known to have worked.".into(),
            Some(age) if self.changes.is_empty() => {
                format!("No mod has changed since the last good run, {age}.")
            }
            Some(age) => format!("Changed since the last good run, {age}:"),
        }
    }
}

/// Returns the first of `runs` that had the user's own mods and no error.
fn find_good_run<'a>(snapshot: &GameSnapshot, runs: &'a [Run]) -> Option<&'a Run> {
    runs.iter().find(|run| run.is_baseline(snapshot))
}

/// Returns the sets of mods that a bisect tries first: those to which the latest failure points, then those
/// that changed since the latest good run with other mods.
pub(super) fn list_suspect_groups(snapshot: &GameSnapshot) -> Vec<Vec<ModId>> {
    let runs = Run::list_runs(&snapshot.store);
    let latest_run = runs.iter().find(|run| !run.record.is_trial);
    let suspects = latest_run.map_or_default(|run| run.read_result(snapshot).suspects);
    let current_state = RunState::from_snapshot(snapshot);
    // A run with a visible fault also exits normally, so a good run in the current state is skipped.
    let changes = runs
        .iter()
        .filter(|run| run.is_baseline(snapshot))
        .map(|run| list_changes(&run.record.state, &current_state))
        .find(|changes| !changes.is_empty());
    vec![
        suspects.into_iter().map(|suspect| suspect.id).collect(),
        changes.into_iter().flatten().filter_map(|change| change.mod_id).collect(),
    ]
}
