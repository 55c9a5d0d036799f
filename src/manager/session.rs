//! The window's handle to an open game. An action is displayed at once, and a worker thread commits it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::timeline::TimelineEntry;
use super::worker::{
    BackgroundJob, CurrentJob, SessionStatus, SnapshotUpdate, Worker, WorkerEvent, WorkerRequest,
};
use super::{Action, CommitReport};
use crate::cache::Cache;
use crate::error::Hint;
use crate::model::{CheckDepth, Finding, GameConfig, GameSnapshot};
use crate::state::{ChangeBuilder, HistoryStep, InstallOutcome};
use crate::{Error, Progress, Result};

/// A result that a [`GameSession`] reports to the window.
#[derive(Clone, Debug)]
pub enum SessionMessage {
    /// The summary of a change.
    Success(String),
    /// A warning or remark.
    Note(String),
    /// The message of an error.
    Failure(String),
    /// The hint of the preceding [`Self::Failure`].
    Hint(Hint),
    /// The path and outcome of each download of one commit.
    InstallOutcomes(Vec<(PathBuf, InstallOutcome)>),
}

/// An [`super::OpenGame`] on a worker thread, with a copy of its snapshot for drawing.
///
/// The edits of an instant intent are applied to the copy immediately. When the worker has committed or
/// rejected them, its state replaces the copy. No method waits for the disk, but dropping a session waits for
/// its pending commits.
pub struct GameSession {
    /// `None` while the game is opening, or if that failed. Background tasks may keep a clone.
    pub snapshot: Option<Arc<GameSnapshot>>,
    /// `None` until the first health check has finished.
    pub(crate) findings: Option<Arc<Vec<Finding>>>,
    /// Why the game could not be opened.
    pub(crate) open_error: Option<String>,
    /// The history and sync state, as last published by the worker.
    pub(crate) status: SessionStatus,
    /// Increases whenever `snapshot` changes.
    pub(crate) revision: u64,
    /// For each action that the worker has not finished, the edits that are already displayed.
    pending_steps: VecDeque<HistoryStep>,
    /// The messages that the next [`Self::poll_events`] returns.
    messages: Vec<SessionMessage>,
    /// The panic that terminated the worker.
    worker_error: Option<String>,
    checks_enabled: bool,
    requests: Sender<WorkerRequest>,
    events: Receiver<WorkerEvent>,
    job: CurrentJob,
    worker: JoinHandle<()>,
}

impl GameSession {
    /// Starts a worker that opens `config`. It calls `wake` whenever [`Self::poll_events`] or
    /// [`Self::get_current_job`] has a new result.
    pub fn open(config: GameConfig, cache: Cache, wake: impl Fn() + Send + 'static) -> Self {
        let (requests, request_receiver) = mpsc::channel();
        let (event_sender, events) = mpsc::channel();
        let job = CurrentJob::default();
        let worker = Worker {
            requests: request_receiver,
            request_sender: requests.clone(),
            events: event_sender,
            wake: Box::new(wake),
            job: job.clone(),
        };
        Self {
            snapshot: None,
            findings: None,
            open_error: None,
            status: SessionStatus::default(),
            revision: 0,
            pending_steps: VecDeque::new(),
            messages: Vec::new(),
            worker_error: None,
            checks_enabled: false,
            requests,
            events,
            job,
            worker: std::thread::spawn(move || worker.run_thread(config, cache)),
        }
    }

    /// Queues `action`. An instant intent is also applied to `snapshot`, and its summary or error is
    /// returned; the next [`Self::poll_events`] returns the error's hint.
    pub(crate) fn submit_action(&mut self, action: Action) -> Option<SessionMessage> {
        let snapshot = self.snapshot.as_mut()?;
        if let Some(error) = &self.worker_error {
            return Some(SessionMessage::Failure(error.clone()));
        }
        let mut step = HistoryStep::default();
        if let Action::Apply(intent) = &action
            && intent.is_instant()
        {
            let staging_directory = snapshot.store.get_staging_directory();
            let mut change =
                ChangeBuilder::new(snapshot.store.clone(), staging_directory, Progress::default());
            if let Err(error) = intent.build_change(snapshot, &mut change) {
                self.messages.extend(error.get_hint().map(SessionMessage::Hint));
                return Some(SessionMessage::Failure(error.to_string()));
            }
            step = change.step;
            Arc::make_mut(snapshot).apply_edits(&step.edits);
            self.revision += 1;
        }
        let summary = (!step.edits.is_empty()).then(|| SessionMessage::Success(step.label.clone()));
        self.pending_steps.push_back(step);
        self.send_request(WorkerRequest::Commit(action));
        summary
    }

    /// Displays the game with `preview_settings` over the config `saved`. Plans ignore `preview_settings`.
    pub(crate) fn set_config(&self, saved: GameConfig, preview_settings: Vec<(String, String)>) {
        self.send_request(WorkerRequest::Configure { saved: saved.into(), preview_settings });
    }

    /// Queues a scan for external changes.
    pub(crate) fn request_rescan(&self) {
        self.send_request(WorkerRequest::Rescan);
    }

    /// Queues a health check at `depth`, and enables a quick one after every later change.
    pub(crate) fn request_check(&mut self, depth: CheckDepth) {
        self.checks_enabled = true;
        self.send_request(WorkerRequest::Check(depth));
    }

    /// Returns whether [`Self::request_check`] has been called.
    pub(crate) fn is_checking_enabled(&self) -> bool {
        self.checks_enabled
    }

    fn send_request(&self, request: WorkerRequest) {
        // Sending fails only after the worker has ended, and the worker reports why it ends.
        self.requests.send(request).ok();
        if self.snapshot.is_some()
            && let Some(job) = self.get_current_job()
            && job.is_preemptible
        {
            job.progress.cancel();
        }
    }

    /// Returns the job that the worker is running.
    pub(crate) fn get_current_job(&self) -> Option<BackgroundJob> {
        self.job.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Lists the rows of the history, newest first, with the actions that wait for the game to close.
    pub(crate) fn list_timeline(&self) -> Vec<TimelineEntry> {
        self.status.timeline.clone()
    }

    /// Returns whether a submitted action is not finished yet.
    pub(crate) fn is_writing(&self) -> bool {
        self.has_unsaved_actions() || !self.status.pending_steps.is_empty()
    }

    /// Returns whether a submitted action is neither applied, nor saved until the game closes.
    pub(crate) fn has_unsaved_actions(&self) -> bool {
        !self.pending_steps.is_empty()
    }

    /// Applies the worker's new results to this session, and returns their messages.
    pub fn poll_events(&mut self) -> Vec<SessionMessage> {
        while let Ok(event) = self.events.try_recv() {
            self.revision += 1;
            match event {
                WorkerEvent::Opened(snapshot) => self.snapshot = Some(snapshot.into()),
                WorkerEvent::Changed(update, commit_results) => {
                    for result in commit_results {
                        self.handle_commit_result(result);
                    }
                    self.apply_update(*update);
                }
                WorkerEvent::Checked(findings) => {
                    if let Err(error) = &findings {
                        self.push_failure(error.to_string(), error.get_hint());
                    }
                    self.findings = Some(Arc::new(findings.unwrap_or_default()));
                }
                WorkerEvent::Notice(notice) => self.messages.push(SessionMessage::Note(notice)),
                WorkerEvent::Terminated(error) => self.handle_termination(&error),
            }
        }
        std::mem::take(&mut self.messages)
    }

    fn push_failure(&mut self, message: String, hint: Option<Hint>) {
        self.messages.push(SessionMessage::Failure(message));
        self.messages.extend(hint.map(SessionMessage::Hint));
    }

    /// Ends the oldest pending action with `result`.
    fn handle_commit_result(&mut self, result: Result<CommitReport>) {
        let displayed_step = self.pending_steps.pop_front().filter(|step| !step.edits.is_empty());
        match (result, displayed_step) {
            (Ok(CommitReport { mut summaries, is_incomplete, notes, install_outcomes, .. }), _) => {
                let create_message =
                    if is_incomplete { SessionMessage::Failure } else { SessionMessage::Success };
                self.messages.extend(summaries.pop().map(create_message));
                self.messages.extend(notes.into_iter().map(SessionMessage::Note));
                if !install_outcomes.is_empty() {
                    self.messages.push(SessionMessage::InstallOutcomes(install_outcomes));
                }
            }
            (Err(error), Some(step)) => {
                self.push_failure(format!("“{}” was rolled back. {error}", step.label), error.get_hint());
            }
            (Err(error @ Error::Cancelled), None) => {
                self.messages.push(SessionMessage::Note(error.to_string()))
            }
            (Err(error), None) => self.push_failure(error.to_string(), error.get_hint()),
        }
    }

    /// Reports `error`, which ended the worker, and reverts the displayed edits of the pending actions.
    fn handle_termination(&mut self, error: &Error) {
        let Some(snapshot) = self.snapshot.as_mut() else {
            self.open_error = Some(error.to_string());
            return;
        };
        for step in self.pending_steps.drain(..).rev() {
            Arc::make_mut(snapshot).apply_edits(&step.to_inverse().edits);
        }
        let message = format!("{error} Restart Pakstack to change this game again.");
        self.findings.get_or_insert_default();
        self.status.sync_error = Some(message.clone());
        self.worker_error = Some(message.clone());
        self.push_failure(message, None);
    }

    /// Replaces the snapshot's state with the worker's, then applies the pending steps again. A failed action
    /// is no longer pending, so this rolls it back.
    fn apply_update(&mut self, SnapshotUpdate { config, game, profiles, status }: SnapshotUpdate) {
        let Some(snapshot) = self.snapshot.as_mut().map(Arc::make_mut) else { return };
        self.status = status;
        snapshot.get_resolution_mut().profiles = profiles;
        snapshot.apply_scan(config, game);
        snapshot.get_resolution_mut().content.apply_cached_crcs();
        for step in self.status.pending_steps.iter().chain(&self.pending_steps) {
            snapshot.apply_edits(&step.edits);
        }
    }
}

impl Drop for GameSession {
    fn drop(&mut self) {
        self.requests.send(WorkerRequest::Close).ok();
        while !self.worker.is_finished() {
            if let Some(job) = self.get_current_job()
                && job.is_preemptible
            {
                job.progress.cancel();
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::time::Instant;

    use tempfile::TempDir;

    use super::*;
    use crate::games::GAME_KINDS;
    use crate::intents::profile::ChangeProfiles;

    /// Polls `session` until `condition` holds, and returns the messages.
    fn poll_until(
        session: &mut GameSession,
        condition: impl Fn(&GameSession) -> bool,
    ) -> Vec<SessionMessage> {
        let deadline = Instant::now() + Duration::from_secs(30);
        let mut messages = session.poll_events();
        while !condition(session) {
            assert!(Instant::now() < deadline, "timed out after the messages {messages:?}");
            std::thread::sleep(Duration::from_millis(2));
            messages.extend(session.poll_events());
        }
        messages
    }

    fn open_empty_game(directory: &TempDir, wake: impl Fn() + Send + 'static) -> GameSession {
        let kind = GAME_KINDS[0];
        let config = GameConfig::new(kind, "Test").with_root(kind.roles[0].name, directory.path());
        let mut session = GameSession::open(config, Cache::default(), wake);
        poll_until(&mut session, |session| session.snapshot.is_some());
        session
    }

    fn build_create_profile_action() -> Action {
        Action::from_intent(ChangeProfiles::Create("Other".into()))
    }

    fn has_created_profile(session: &GameSession) -> bool {
        session.snapshot.as_ref().unwrap().profiles.get_profile("Other").is_some()
    }

    #[test]
    fn session_reports_failure_and_commits_other_action_when_intent_panics() {
        let directory = TempDir::new().unwrap();
        let mut session = open_empty_game(&directory, || {});
        let intent = |_: &GameSnapshot, _: &mut ChangeBuilder| -> Result<()> { panic!("injected panic") };
        session.submit_action(Action::from_intent(intent));
        session.submit_action(build_create_profile_action());

        let messages = poll_until(&mut session, |session| !session.is_writing());
        assert_matches!(
            &messages[..],
            [SessionMessage::Failure(text), SessionMessage::Success(_), ..] if text.contains("injected panic")
        );
        assert!(has_created_profile(&session));
    }

    #[test]
    fn session_ends_pending_actions_when_worker_thread_panics() {
        let directory = TempDir::new().unwrap();
        let should_panic = Arc::new(AtomicBool::new(false));
        let shared_flag = should_panic.clone();
        let wake = move || assert!(!shared_flag.swap(false, Ordering::SeqCst), "injected panic");
        let mut session = open_empty_game(&directory, wake);
        should_panic.store(true, Ordering::SeqCst);
        session.submit_action(build_create_profile_action());

        let messages = poll_until(&mut session, |session| !session.is_writing());
        assert_matches!(&messages[..], [SessionMessage::Failure(text)] if text.contains("injected panic"));
        assert!(!has_created_profile(&session));
        assert!(session.get_current_job().is_none());
        assert_matches!(session.submit_action(Action::Undo), Some(SessionMessage::Failure(_)));
        assert!(!session.is_writing());
    }

    #[test]
    fn session_emits_hint_after_failure_when_error_has_hint() {
        let directory = TempDir::new().unwrap();
        let mut session = open_empty_game(&directory, || {});
        let intent =
            |snapshot: &GameSnapshot, _: &mut ChangeBuilder| snapshot.find_layer("missing").map(drop);
        session.submit_action(Action::from_intent(intent));

        let messages = poll_until(&mut session, |session| !session.is_writing());
        assert_matches!(&messages[..], [SessionMessage::Failure(_), SessionMessage::Hint(Hint::ListMods)]);
    }
}
