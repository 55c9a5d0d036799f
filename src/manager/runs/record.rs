//! The files of one run, in `.pakstack/runs/NUMBER/`. They are outside the journal: losing them loses no mod.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::blame::{SuspectedMod, find_suspected_mods};
use crate::manager::bisect::list_candidate_mods;
use crate::manager::timeline::get_unix_time;
use crate::model::{GameSnapshot, LoggedError};
use crate::resolver::{Layer, LayerOrigin, ModId};
use crate::state::versioned::{self, VersionedFile};
use crate::state::{Profile, Store, compute_digest};
use crate::{IoContext, Result};

/// The number of runs that are kept, in addition to the last good one.
const MAX_RUN_COUNT: usize = 10;
/// The length of the end of a log that is read and kept.
const MAX_LOG_BYTES: u64 = 4 << 20;
const RECORD_NAME: &str = "run.ron";
const RESULT_NAME: &str = "result.ron";
/// An empty file that marks a run which the user stopped.
pub(super) const STOP_MARKER_NAME: &str = "stopped";

/// What the game loads in one run.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RunState {
    pub(super) profile_name: String,
    pub(super) profile: Profile,
    /// The effective value of each setting that a profile may override.
    pub(super) settings: BTreeMap<String, String>,
    /// The [`compute_mod_digest`] of each mod that the game reads.
    pub(super) mods: BTreeMap<ModId, u32>,
}

impl RunState {
    pub(super) fn from_snapshot(snapshot: &GameSnapshot) -> Self {
        let layers: Vec<&Layer> = list_candidate_mods(snapshot)
            .filter(|layer| layer.origin == LayerOrigin::Mod && snapshot.get_profile().is_enabled(layer))
            .collect();
        let settings = snapshot.kind.iter_profile_settings();
        Self {
            profile_name: snapshot.profiles.name.clone(),
            profile: snapshot.get_profile().clone(),
            settings: settings
                .map(|setting| (setting.key.into(), setting.read_value(&snapshot.config).into()))
                .collect(),
            mods: layers
                .par_iter()
                .map(|layer| (layer.id.clone(), compute_mod_digest(snapshot, layer)))
                .collect(),
        }
    }
}

/// Returns a digest that changes with the files of `layer`, but not when they are moved.
pub(super) fn compute_mod_digest(snapshot: &GameSnapshot, layer: &Layer) -> u32 {
    // A mod inside a stock file has no stamp of its own. Stock is last in any game that has such mods.
    let is_in_stock_file =
        snapshot.game.layers().last().is_some_and(|stock| stock.is_locked() && stock.path == layer.path);
    if is_in_stock_file { 0 } else { compute_digest(&layer.path) }
}

/// The facts that are saved before the game starts.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RunRecord {
    /// The start, in Unix seconds.
    pub(super) time: u64,
    /// Whether mods were disabled temporarily, by a bisect or to play without them.
    pub(super) is_trial: bool,
    pub(super) state: RunState,
}

impl VersionedFile for RunRecord {
    const VERSION: u32 = 1;
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RunOutcome {
    /// The exit status is a success, and no log has an error.
    Good,
    /// The exit status is a failure, or a log has an error.
    Failed,
    /// The user stopped the game, and no log has an error.
    Stopped,
    /// The exit status is unknown, and no log has an error.
    #[default]
    Unknown,
}

/// The analysis of a run's exit status and logs.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RunResult {
    pub(super) outcome: RunOutcome,
    pub(super) exit_status: Option<String>,
    pub(super) error_line: Option<String>,
    pub(super) suspects: Vec<SuspectedMod>,
}

impl VersionedFile for RunResult {
    const VERSION: u32 = 1;
}

/// One start of the game by Pakstack.
#[derive(Clone)]
pub(crate) struct Run {
    pub(super) number: u64,
    pub(super) directory: PathBuf,
    pub(super) record: RunRecord,
}

impl Run {
    fn list_directories(store: &Store) -> Vec<(u64, PathBuf)> {
        let entries = fs::read_dir(store.directory().join("runs")).into_iter().flatten().flatten();
        let mut directories: Vec<(u64, PathBuf)> = entries
            .filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path())))
            .collect();
        directories.sort_by(|a, b| b.cmp(a));
        directories
    }

    /// Loads the kept runs, newest first. A damaged record is skipped.
    pub(crate) fn list_runs(store: &Store) -> Vec<Self> {
        let load_run = |(number, directory): (u64, PathBuf)| {
            let record: RunRecord = versioned::load_file(&directory.join(RECORD_NAME)).ok()?.value;
            (record.time != 0).then_some(Self { number, directory, record })
        };
        Self::list_directories(store).into_par_iter().filter_map(load_run).collect()
    }

    /// Records a new run of `snapshot`, completes the previous one and deletes the oldest.
    pub(crate) fn create(snapshot: &GameSnapshot, is_trial: bool) -> Result<Self> {
        let runs = Self::list_runs(&snapshot.store);
        // The game is about to overwrite its own logs.
        if let Some(previous) = runs.first().filter(|run| !run.directory.join(RESULT_NAME).exists()) {
            previous.save_result(snapshot, None)?;
        }
        let good_number = super::find_good_run(snapshot, &runs).map(|run| run.number);
        let directories = Self::list_directories(&snapshot.store);
        for (number, directory) in directories.iter().skip(MAX_RUN_COUNT - 1) {
            if Some(*number) != good_number {
                // A failure to delete only wastes disk space.
                fs::remove_dir_all(directory).ok();
            }
        }
        let number = directories.first().map_or(1, |(number, _)| number.saturating_add(1));
        let directory = snapshot.store.directory().join("runs").join(number.to_string());
        fs::create_dir_all(&directory).with_path_context("create", &directory)?;
        let record = RunRecord { time: get_unix_time(), is_trial, state: RunState::from_snapshot(snapshot) };
        write_versioned_file(&directory.join(RECORD_NAME), &record)?;
        Ok(Self { number, directory, record })
    }

    /// Deletes the files of a run whose program did not start.
    pub(crate) fn discard(&self) {
        fs::remove_dir_all(&self.directory).ok();
    }

    /// Returns the path of the file that receives the game's standard output and standard error.
    pub(crate) fn get_output_path(&self) -> PathBuf {
        self.directory.join("output.log")
    }

    /// Returns whether the run's exit status or its logs so far show a failure.
    pub(crate) fn has_failed(&self, snapshot: &GameSnapshot) -> bool {
        self.read_result(snapshot).outcome == RunOutcome::Failed
    }

    /// Returns whether later runs are compared with this one.
    pub(super) fn is_baseline(&self, snapshot: &GameSnapshot) -> bool {
        !self.record.is_trial
            && matches!(self.read_result(snapshot).outcome, RunOutcome::Good | RunOutcome::Unknown)
    }

    /// Saves the analysis of the ended run, and the end of each log. `exit_status` is `None` if it is unknown.
    pub(crate) fn save_result(&self, snapshot: &GameSnapshot, exit_status: Option<ExitStatus>) -> Result<()> {
        let logs = self.read_logs(snapshot);
        for (source_path, bytes) in &logs {
            let path = self.directory.join(source_path.file_name().unwrap_or_default());
            if path != *source_path || bytes.len() as u64 == MAX_LOG_BYTES {
                fs::write(&path, bytes).with_path_context("write", &path)?;
            }
        }
        write_versioned_file(
            &self.directory.join(RESULT_NAME),
            &self.analyze_logs(snapshot, &logs, exit_status),
        )
    }

    /// Returns the saved analysis, or else that of the logs so far. Writes nothing.
    pub(super) fn read_result(&self, snapshot: &GameSnapshot) -> RunResult {
        let path = self.directory.join(RESULT_NAME);
        match versioned::load_file(&path) {
            Ok(loaded) if loaded.notice.is_none() && path.exists() => loaded.value,
            _ => self.analyze_logs(snapshot, &self.read_logs(snapshot), None),
        }
    }

    /// Reads the output, then each of the game's own logs that was written since this run started.
    fn read_logs(&self, snapshot: &GameSnapshot) -> Vec<(PathBuf, Vec<u8>)> {
        let read_modified_time = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
        let start_time = read_modified_time(&self.directory.join(RECORD_NAME));
        let game_logs = snapshot.game.info().log_paths.iter().cloned();
        std::iter::once(self.get_output_path())
            .chain(game_logs.filter(|path| read_modified_time(path) >= start_time))
            .filter_map(|path| read_tail(&path).ok().map(|bytes| (path, bytes)))
            .collect()
    }

    fn analyze_logs(
        &self,
        snapshot: &GameSnapshot,
        logs: &[(PathBuf, Vec<u8>)],
        exit_status: Option<ExitStatus>,
    ) -> RunResult {
        let is_stopped = self.directory.join(STOP_MARKER_NAME).exists();
        let failed_status = exit_status.filter(|status| !status.success() && !is_stopped);
        let texts: Vec<_> = logs.iter().map(|(_, bytes)| String::from_utf8_lossy(bytes)).collect();
        let parse_log = snapshot.game.info().parse_log;
        let mut error = parse_log.and_then(|parse_log| texts.iter().find_map(|text| parse_log(text)));
        if error.is_none() && failed_status.is_some() {
            error = texts.iter().find_map(|text| LoggedError::from_unknown_format(text));
        }
        let outcome = match exit_status {
            _ if error.is_some() || failed_status.is_some() => RunOutcome::Failed,
            _ if is_stopped => RunOutcome::Stopped,
            Some(_) => RunOutcome::Good,
            None => RunOutcome::Unknown,
        };
        RunResult {
            outcome,
            exit_status: failed_status.map(|status| status.to_string()),
            suspects: error.as_ref().map_or_default(|error| find_suspected_mods(snapshot, error)),
            error_line: error.map(|error| error.line),
        }
    }
}

fn write_versioned_file(path: &Path, value: &impl VersionedFile) -> Result<()> {
    fs::write(path, versioned::to_text(path, value)?).with_path_context("write", path)
}

/// Reads the last [`MAX_LOG_BYTES`] of the file at `path`.
fn read_tail(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_LOG_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(MAX_LOG_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
