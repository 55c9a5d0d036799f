//! The thread that scans, commits and checks for a session, through the same [`OpenGame`] as the command
//! line.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::panic::catch_panic;
use super::watch::DirectoryWatcher;
use super::{Action, CommitReport, OpenGame, running};
use crate::cache::Cache;
use crate::model::{CheckDepth, Finding, Game, GameConfig, GameSnapshot};
use crate::state::bisect::BisectState;
use crate::state::{HistoryStep, Profiles, StoreUsage};
use crate::{Error, Progress, Result, analysis};

/// How long a commit waits for another action to join its batch.
const COALESCE_TIMEOUT: Duration = Duration::from_millis(40);
/// How long the worker must be idle before it runs the health checks.
const CHECK_DELAY: Duration = Duration::from_millis(150);
/// How often the worker tests whether a running game has closed.
const GAME_POLL_INTERVAL: Duration = Duration::from_millis(300);
/// How often the worker scans a game whose directories cannot be watched.
const RESCAN_INTERVAL: Duration = Duration::from_secs(3);

pub(super) enum WorkerRequest {
    Commit(Action),
    Configure {
        saved: Box<GameConfig>,
        preview_settings: Vec<(String, String)>,
    },
    Rescan,
    /// Runs the health checks at this depth, and quick ones after every later change.
    Check(CheckDepth),
    Close,
}

pub(super) enum WorkerEvent {
    Opened(Box<GameSnapshot>),
    /// The game's new state, and one result for each of the oldest pending actions.
    Changed(Box<SnapshotUpdate>, Vec<Result<CommitReport>>),
    /// The findings.
    Checked(Result<Vec<Finding>>),
    Notice(String),
    /// The thread has ended, because the game failed to open or because of a panic outside any job.
    Terminated(Error),
}

/// The inputs from which a session updates its own snapshot incrementally.
#[derive(Clone)]
pub(super) struct SnapshotUpdate {
    pub(crate) config: GameConfig,
    pub(crate) game: Arc<dyn Game>,
    pub(crate) profiles: Profiles,
    pub(crate) status: SessionStatus,
}

/// The history and sync state of a session's game.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct SessionStatus {
    /// The label of the step that an undo would revert.
    pub(crate) undo_label: Option<String>,
    /// The label of the step that a redo would apply.
    pub(crate) redo_label: Option<String>,
    /// The rows of the history, newest first.
    pub(crate) timeline: Vec<super::timeline::TimelineEntry>,
    /// The size of the history.
    pub(crate) usage: StoreUsage,
    /// The bisect that is in progress, or that ended with no change since.
    pub(crate) bisect_state: Option<BisectState>,
    /// The saved changes that wait for the game to close, oldest first.
    pub(crate) pending_steps: Vec<HistoryStep>,
    /// Why the game's files may differ from the snapshot.
    pub(crate) sync_error: Option<String>,
}

/// A handle to the job that a session's worker is running. Clones share their state.
#[derive(Clone)]
pub(crate) struct BackgroundJob {
    /// Reports the job's progress, and cancels it.
    pub(crate) progress: Progress,
    /// Whether any new request cancels the job.
    pub(crate) is_preemptible: bool,
}

pub(super) type CurrentJob = Arc<Mutex<Option<BackgroundJob>>>;

/// The worker's ends of the channels to its session.
pub(super) struct Worker {
    pub(crate) requests: Receiver<WorkerRequest>,
    /// Lets the directory watcher request rescans.
    pub(crate) request_sender: Sender<WorkerRequest>,
    pub(crate) events: Sender<WorkerEvent>,
    pub(crate) wake: Box<dyn Fn() + Send>,
    pub(crate) job: CurrentJob,
}

impl Worker {
    /// Opens `config`, then processes requests until the session closes.
    pub(crate) fn run_thread(self, config: GameConfig, cache: Cache) {
        if let Err(error) = catch_panic(|| self.open_and_process_requests(config, cache)) {
            self.set_current_job(None);
            self.send_event(WorkerEvent::Terminated(error));
        }
    }

    fn open_and_process_requests(&self, config: GameConfig, cache: Cache) -> Result<()> {
        let mut game = self.run_job(true, |job| OpenGame::open(config, cache, &job.progress))?;
        // The worker's view reads each new pak's shader files, so that the window's view never has to.
        game.snapshot.get_assets();
        let mut session_snapshot = game.snapshot.clone();
        session_snapshot.build_trees();
        self.send_event(WorkerEvent::Opened(Box::new(session_snapshot)));
        for notice in game.notices.drain(..) {
            self.send_event(WorkerEvent::Notice(notice));
        }

        let request_sender = self.request_sender.clone();
        let watcher = DirectoryWatcher::new(move || drop(request_sender.send(WorkerRequest::Rescan)));
        let worker_loop = WorkerLoop {
            worker: self,
            game,
            watcher,
            // This rescan starts the watcher, and finds the changes that were made since the first scan.
            queue: VecDeque::from([WorkerRequest::Rescan]),
            last_update: None,
            sync_error: None,
            check_depth: None,
            is_check_due: false,
            is_sync_deferred: false,
            has_watch_failed: false,
        };
        worker_loop.process_requests();
        Ok(())
    }

    fn send_event(&self, event: WorkerEvent) {
        // Sending fails only after the session was dropped.
        self.events.send(event).ok();
        (self.wake)();
    }

    fn set_current_job(&self, job: Option<BackgroundJob>) {
        *self.job.lock().unwrap_or_else(PoisonError::into_inner) = job;
        (self.wake)();
    }

    /// Runs `operation` as the current job. A panic in it is returned as an error.
    fn run_job<T>(
        &self,
        is_preemptible: bool,
        operation: impl FnOnce(&BackgroundJob) -> Result<T>,
    ) -> Result<T> {
        let job = BackgroundJob { progress: Progress::default(), is_preemptible };
        self.set_current_job(Some(job.clone()));
        let result = catch_panic(|| operation(&job));
        self.set_current_job(None);
        result
    }
}

struct WorkerLoop<'a> {
    worker: &'a Worker,
    game: OpenGame,
    watcher: DirectoryWatcher,
    /// The requests that were received but not processed yet.
    queue: VecDeque<WorkerRequest>,
    /// The last published update. A rescan with the same result publishes nothing.
    last_update: Option<SnapshotUpdate>,
    sync_error: Option<String>,
    /// The depth of the next health check, or `None` until the session requests one.
    check_depth: Option<CheckDepth>,
    is_check_due: bool,
    /// Whether a sync waits for the game to close.
    is_sync_deferred: bool,
    has_watch_failed: bool,
}

impl WorkerLoop<'_> {
    fn process_requests(mut self) {
        loop {
            let is_check_due = self.is_check_due && self.check_depth.is_some();
            let received = match self.queue.pop_front() {
                Some(request) => Ok(request),
                None if is_check_due => self.worker.requests.recv_timeout(CHECK_DELAY),
                None if self.is_sync_deferred => self.worker.requests.recv_timeout(GAME_POLL_INTERVAL),
                None if self.has_watch_failed => self.worker.requests.recv_timeout(RESCAN_INTERVAL),
                None => self.worker.requests.recv().map_err(RecvTimeoutError::from),
            };
            match received {
                Ok(WorkerRequest::Commit(action)) => self.commit_queued_actions(action),
                Ok(WorkerRequest::Configure { saved, preview_settings }) => {
                    self.game.config = *saved;
                    self.game.preview_settings = preview_settings;
                    self.rescan_game();
                }
                Ok(WorkerRequest::Rescan) => self.rescan_game(),
                Ok(WorkerRequest::Check(depth)) => {
                    self.check_depth = Some(depth);
                    self.is_check_due = true;
                }
                Err(RecvTimeoutError::Timeout) if is_check_due => self.run_health_checks(),
                Err(RecvTimeoutError::Timeout)
                    if self.is_sync_deferred && running::is_running(&self.game.snapshot) => {}
                Err(RecvTimeoutError::Timeout) => self.rescan_game(),
                Ok(WorkerRequest::Close) | Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    /// Commits `first_action` and the actions that directly follow it as one batch.
    fn commit_queued_actions(&mut self, first_action: Action) {
        let mut actions = vec![first_action];
        while let Some(request) =
            self.queue.pop_front().or_else(|| self.worker.requests.recv_timeout(COALESCE_TIMEOUT).ok())
        {
            match request {
                WorkerRequest::Commit(action) => actions.push(action),
                // Every commit includes a rescan.
                WorkerRequest::Rescan => {}
                other => {
                    self.queue.push_front(other);
                    break;
                }
            }
        }
        let results = match self.commit_actions(&actions) {
            // The last action's result carries the report of the whole batch.
            Ok(report) => {
                (1..actions.len()).map(|_| CommitReport::default()).chain([report]).map(Ok).collect()
            }
            Err(error) if actions.len() == 1 => vec![Err(error)],
            Err(Error::Cancelled) => actions.iter().map(|_| Err(Error::Cancelled)).collect(),
            // Retry each action separately, so that only the failing ones are rolled back.
            Err(_) => actions.chunks(1).map(|action| self.commit_actions(action)).collect(),
        };
        self.publish_update(self.build_update(), results);
    }

    fn commit_actions(&mut self, actions: &[Action]) -> Result<CommitReport> {
        self.is_sync_deferred = running::is_running(&self.game.snapshot);
        let commit =
            if self.is_sync_deferred { OpenGame::save_pending_actions } else { OpenGame::commit_immediately };
        let report = self.worker.run_job(false, |job| commit(&mut self.game, actions, &job.progress))?;
        self.sync_error = None;
        Ok(report)
    }

    fn rescan_game(&mut self) {
        self.queue.extend(self.worker.requests.try_iter());
        self.queue.retain(|request| !matches!(request, WorkerRequest::Rescan));
        let is_sync_required = std::mem::take(&mut self.is_sync_deferred);
        let is_first_scan = self.last_update.is_none();
        // Watching first ensures that no change is missed between the scan and the watch.
        self.watch_directories();
        let refresh_result = catch_panic(|| self.game.refresh(&Progress::default()));
        self.watch_directories();
        let mut update = self.build_update();
        if refresh_result.is_ok()
            && self.sync_error.is_none()
            && !is_sync_required
            && !self.has_changed(&update)
        {
            return;
        }
        // Publish the scan first, because a sync can be slow.
        self.publish_update(update.clone(), Vec::new());
        let sync_result =
            refresh_result.and_then(|()| catch_panic(|| self.sync_if_stale(is_first_scan, is_sync_required)));
        if !matches!(sync_result, Ok(false)) {
            update = self.build_update();
        }
        self.sync_error = sync_result.err().map(|error| error.to_string());
        update.status.sync_error.clone_from(&self.sync_error);
        self.publish_update(update, Vec::new());
    }

    fn watch_directories(&mut self) {
        let warning = self.watcher.watch_directories(&self.game.snapshot.game.info().watched_directories);
        let is_reported = std::mem::replace(&mut self.has_watch_failed, warning.is_some());
        if let Some(warning) = warning
            && !is_reported
        {
            self.worker.send_event(WorkerEvent::Notice(warning));
        }
    }

    /// Syncs the game if an external change has made its deployed files stale. Returns whether it had.
    fn sync_if_stale(&mut self, is_first_scan: bool, is_sync_required: bool) -> Result<bool> {
        let needs_sync = if is_sync_required || !self.game.state.pending.is_empty() {
            true
        } else if self.game.has_pending_journal() {
            // A journal that appears later belongs to another process, whose result the watcher reports.
            is_first_scan
        } else if let Some(message) = self.game.snapshot.game.find_external_change() {
            return Err(Error::new_refused(message));
        } else if self.game.is_previewing() {
            is_first_scan
        } else {
            self.game.is_out_of_sync(&Progress::default())?
        };
        if needs_sync {
            match self.commit_actions(&[Action::Sync]) {
                Ok(report) => {
                    for note in report.notes {
                        self.worker.send_event(WorkerEvent::Notice(note));
                    }
                }
                Err(Error::Locked { .. }) => self.is_sync_deferred = !self.game.state.pending.is_empty(),
                Err(error) => return Err(error),
            }
        }
        Ok(needs_sync)
    }

    fn build_update(&self) -> SnapshotUpdate {
        let OpenGame { snapshot, state, .. } = &self.game;
        // The stored history does not include the pending changes.
        let get_label =
            |steps: &[HistoryStep]| Some(steps.last().filter(|_| state.pending.is_empty())?.label.clone());
        let status = SessionStatus {
            undo_label: get_label(&state.undo),
            redo_label: get_label(&state.redo),
            pending_steps: self.game.list_pending_steps(),
            timeline: self.game.list_timeline(),
            usage: self.game.measure_store_usage(),
            bisect_state: state.bisect.clone(),
            sync_error: self.sync_error.clone(),
        };
        SnapshotUpdate {
            config: snapshot.config.clone(),
            game: snapshot.game.clone(),
            profiles: snapshot.profiles.clone(),
            status,
        }
    }

    fn has_changed(&self, update: &SnapshotUpdate) -> bool {
        self.last_update.as_ref().is_none_or(|last| {
            last.config != update.config
                || last.profiles != update.profiles
                || last.status != update.status
                || last.game.layers() != update.game.layers()
        })
    }

    fn publish_update(&mut self, update: SnapshotUpdate, commit_results: Vec<Result<CommitReport>>) {
        if self.has_changed(&update) || !commit_results.is_empty() {
            self.last_update = Some(update.clone());
            self.is_check_due = true;
            self.worker.send_event(WorkerEvent::Changed(Box::new(update), commit_results));
        }
    }

    fn run_health_checks(&mut self) {
        let snapshot = &self.game.snapshot;
        let depth = self.check_depth.replace(CheckDepth::Quick).unwrap_or(CheckDepth::Quick);
        let job_result =
            self.worker.run_job(depth == CheckDepth::Quick, |BackgroundJob { progress, .. }| {
                let analyze_game = || analysis::run_health_checks(snapshot, depth, progress);
                // A separate thread pool keeps the window's searches and previews from queueing behind the
                // checks.
                let pool = rayon::ThreadPoolBuilder::new().build();
                Ok(pool.map_or_else(|_| analyze_game(), |pool| pool.install(analyze_game)))
            });
        let findings = job_result.flatten();
        if matches!(findings, Err(Error::Cancelled)) {
            return;
        }
        self.is_check_due = false;
        self.worker.send_event(WorkerEvent::Checked(findings));
    }
}
