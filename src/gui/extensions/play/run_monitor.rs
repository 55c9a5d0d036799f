//! Follows the run that Play started: waits for its end, watches its output for errors, and stops it.

use std::time::Duration;

use eframe::egui::Ui;

use super::run_banner::show_run_banner;
use crate::Result;
use crate::gui::task::BackgroundTask;
use crate::gui::view::PageView;
use crate::manager::launch::LaunchedGame;
use crate::manager::runs::{Run, RunOutcome, RunReport};
use crate::manager::{OpenGame, SessionMessage};

/// The time between two reads of a running game's output.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// The background tasks of one game's runs, and the report that is shown.
#[derive(Default)]
pub(super) struct RunMonitor {
    exit_task: Option<BackgroundTask<Result<RunReport>>>,
    /// Returns when the running game has dropped to its menu with an error.
    error_task: Option<BackgroundTask<Option<RunReport>>>,
    last_report_task: Option<BackgroundTask<Option<RunReport>>>,
    lookup_task: Option<BackgroundTask<Option<Run>>>,
    stop_task: Option<BackgroundTask<Result<()>>>,
    stoppable_run: Option<Run>,
    report: Option<RunReport>,
    /// The run and the error of the report that the user closed, which is not shown again at the exit.
    closed_error: Option<(u64, Option<String>)>,
}

impl RunMonitor {
    /// Returns whether a run that this window started has not ended.
    pub(super) fn is_waiting(&self) -> bool {
        self.exit_task.is_some()
    }

    pub(super) fn can_stop(&self) -> bool {
        self.stoppable_run.is_some() && self.stop_task.is_none()
    }

    /// Starts to follow `launched_game`, which `game` launched.
    pub(super) fn watch_run(&mut self, ui: &Ui, mut game: OpenGame, launched_game: LaunchedGame) {
        let run = launched_game.run.clone();
        let snapshot = game.snapshot.clone();
        self.report = None;
        self.stoppable_run = Some(run.clone());
        self.error_task = Some(BackgroundTask::spawn(ui.ctx(), move |progress| {
            while !progress.is_cancelled() {
                if run.has_failed(&snapshot) {
                    return Some(RunReport::read(&snapshot, &run));
                }
                std::thread::sleep(POLL_INTERVAL);
            }
            None
        }));
        self.exit_task =
            Some(BackgroundTask::spawn(ui.ctx(), move |progress| game.finish_run(launched_game, progress)));
    }

    /// Looks for a run that another process or an earlier window started, so that it can be stopped too.
    pub(super) fn find_stoppable_run(&mut self, ui: &Ui, view: &PageView<'_>) {
        if !self.is_waiting() {
            let snapshot = view.snapshot.clone();
            self.lookup_task =
                Some(BackgroundTask::spawn(ui.ctx(), move |_| Run::find_running(&snapshot).ok()));
        }
    }

    pub(super) fn stop_game(&mut self, ui: &Ui) {
        if let Some(run) = self.stoppable_run.clone() {
            self.stop_task = Some(BackgroundTask::spawn(ui.ctx(), move |_| run.stop_processes()));
        }
    }

    pub(super) fn request_last_report(&mut self, ui: &Ui, view: &PageView<'_>) {
        let snapshot = view.snapshot.clone();
        self.last_report_task =
            Some(BackgroundTask::spawn(ui.ctx(), move |_| RunReport::list_reports(&snapshot).next()));
    }

    /// Takes the results of the tasks, and shows the report, if any.
    pub(super) fn update_frame(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if let Some(report) = BackgroundTask::take_result(&mut self.error_task) {
            self.report = report;
        }
        if let Some(result) = BackgroundTask::take_result(&mut self.exit_task) {
            self.error_task = None;
            self.stoppable_run = None;
            self.report = result.inspect_err(|error| view.show_error(error)).ok().filter(|report| {
                report.outcome == RunOutcome::Failed
                    && self.closed_error != Some((report.number, report.error_line.clone()))
            });
        }
        match BackgroundTask::take_result(&mut self.last_report_task) {
            Some(None) => {
                view.show_message(SessionMessage::Note("Pakstack has not started this game yet.".into()))
            }
            Some(report) => self.report = report,
            None => {}
        }
        if let Some(run) = BackgroundTask::take_result(&mut self.lookup_task)
            && !self.is_waiting()
        {
            self.stoppable_run = run;
        }
        if let Some(Err(error)) = BackgroundTask::take_result(&mut self.stop_task) {
            view.show_error(&error);
        }
        if let Some(report) = self.report.take_if(|report| show_run_banner(ui, view, report)) {
            self.closed_error = Some((report.number, report.error_line));
        }
    }
}
