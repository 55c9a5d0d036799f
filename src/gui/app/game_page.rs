//! One game's page: its session, its layout and the handling of its requests.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use eframe::egui::{self, CentralPanel, Frame, Panel, Ui};

use super::commands::AppCommand;
use super::log::LogFile;
use super::notifications::{NotificationKind, NotificationList};
use super::tab_set::TabSet;
use super::{banners, status_bar, tab_bar};
use crate::analysis::ModCounts;
use crate::cache::Cache;
use crate::gui::task::BackgroundTask;
use crate::gui::theme::{GUTTER, get_palette};
use crate::gui::view::{PageFocus, PageRequest, PageView, TabId};
use crate::gui::widgets;
use crate::manager::{GameSession, SessionMessage};
use crate::model::{CheckDepth, GameConfig, GameSnapshot};
use crate::state::InstallOutcome;
use crate::text::CountNoun;

/// The window's state for one game: its session, tabs, selection and notifications.
pub(crate) struct GamePage {
    pub(crate) saved_config: GameConfig,
    cache: Cache,
    log: LogFile,
    preview_settings: Vec<(String, String)>,
    session: Option<GameSession>,
    focus: PageFocus,
    tab_set: TabSet,
    last_success_message: Option<String>,
    notifications: NotificationList,
    file_manager_task: Option<BackgroundTask<Result<(), String>>>,
}

impl GamePage {
    pub(crate) fn new(saved_config: GameConfig, cache: Cache, log: LogFile) -> Self {
        Self {
            saved_config,
            cache,
            log,
            preview_settings: Vec::new(),
            session: None,
            focus: PageFocus::default(),
            tab_set: TabSet::new(),
            last_success_message: None,
            notifications: NotificationList::default(),
            file_manager_task: None,
        }
    }

    pub(crate) fn open_session(&mut self, context: &egui::Context) {
        let context = context.clone();
        self.preview_settings.clear();
        self.session = Some(GameSession::open(self.saved_config.clone(), self.cache.clone(), move || {
            context.request_repaint()
        }));
    }

    fn build_preview_config(&self, snapshot: &GameSnapshot) -> GameConfig {
        let config = snapshot.kind.apply_profile_settings(&self.saved_config, &snapshot.get_profile().play);
        self.preview_settings.iter().fold(config, |config, (key, value)| config.with_setting(key, value))
    }

    /// Replaces the saved config and clears the preview settings, if `config` differs. A session without a
    /// snapshot is dropped, so that it is opened again.
    pub(crate) fn update_saved_config(&mut self, config: &GameConfig) {
        if self.saved_config != *config {
            self.saved_config = config.clone();
            self.preview_settings = Vec::new();
            self.session.take_if(|session| session.snapshot.is_none());
            if let Some(session) = &self.session {
                session.set_config(config.clone(), Vec::new());
            }
        }
    }

    pub(crate) fn get_snapshot(&self) -> Option<&Arc<GameSnapshot>> {
        self.session.as_ref()?.snapshot.as_ref()
    }

    pub(crate) fn is_unopened(&self) -> bool {
        self.session.is_none()
    }

    pub(crate) fn is_opening(&self) -> bool {
        self.session
            .as_ref()
            .is_some_and(|session| session.snapshot.is_none() && session.open_error.is_none())
    }

    pub(crate) fn is_idle(&self) -> bool {
        let is_config_current =
            self.get_snapshot().is_none_or(|snapshot| snapshot.config == self.build_preview_config(snapshot));
        !self.is_opening()
            && !self.tab_set.is_searching(&self.focus)
            && is_config_current
            && self.session.as_ref().is_some_and(|session| !session.is_writing())
    }

    pub(crate) fn format_subtitle(&self) -> String {
        match self.get_snapshot() {
            Some(snapshot) => self
                .tab_set
                .extensions
                .iter()
                .find_map(|extension| extension.format_sidebar_subtitle(snapshot))
                .unwrap_or_else(|| ModCounts::from_snapshot(snapshot).to_string()),
            None if self.is_unopened() || self.is_opening() => "Reading…".into(),
            None => "⚠ Could not open".into(),
        }
    }

    /// Handles the results of the session's worker and of the file manager task.
    pub(crate) fn poll_messages(&mut self) {
        for message in self.session.as_mut().map_or_default(GameSession::poll_events) {
            self.show_message(message);
        }
        if let Some(Err(text)) = BackgroundTask::take_result(&mut self.file_manager_task) {
            self.show_failure(text);
        }
    }

    pub(crate) fn show_message(&mut self, message: SessionMessage) {
        match message {
            SessionMessage::Success(text) => {
                self.notifications.dismiss_old_failures(Instant::now());
                self.last_success_message = Some(text);
            }
            SessionMessage::Note(text) => self.notifications.push(NotificationKind::Note, text),
            SessionMessage::Failure(text) => self.show_failure(text),
            SessionMessage::Hint(hint) => self.notifications.attach_hint(hint),
            SessionMessage::InstallOutcomes(outcomes) => self.handle_install_outcomes(&outcomes),
        }
    }

    fn show_failure(&mut self, text: String) {
        self.log.append_line(&self.saved_config.name, &text);
        self.last_success_message = None;
        self.notifications.push(NotificationKind::Failure, text);
    }

    /// Shows the error of each refused download, and passes `outcomes` to the extensions.
    fn handle_install_outcomes(&mut self, outcomes: &[(PathBuf, InstallOutcome)]) {
        for (_, outcome) in outcomes {
            if let InstallOutcome::Refused(error) = outcome {
                self.show_failure(error.to_string());
                if let Some(hint) = error.get_hint() {
                    self.notifications.attach_hint(hint);
                }
            }
        }
        for extension in &mut self.tab_set.extensions {
            extension.handle_install_outcomes(outcomes);
        }
    }

    /// Handles `request`, unless it is one that [`super::App`] handles.
    pub(crate) fn handle_request(&mut self, request: PageRequest, context: &egui::Context) {
        let Some(session) = &mut self.session else { return };
        match request {
            PageRequest::RunAction(action) => {
                // Failures remain for a while, because the next click may come before they are read.
                self.notifications.dismiss_all(NotificationKind::Note);
                if let Some(message) = session.submit_action(action) {
                    self.show_message(message);
                }
            }
            PageRequest::SetPreviewSettings(settings) => {
                self.preview_settings = settings;
                if let Some(session) = &self.session {
                    session.set_config(self.saved_config.clone(), self.preview_settings.clone());
                }
            }
            PageRequest::RunChecks(depth) => session.request_check(depth),
            PageRequest::Rescan if session.snapshot.is_none() => self.open_session(context),
            PageRequest::Rescan => session.request_rescan(),
            PageRequest::ShowMessage(message) => self.show_message(message),
            PageRequest::OpenDirectory(path) => {
                self.file_manager_task =
                    Some(spawn_file_manager(context, path, |target_path| opener::open(target_path)))
            }
            PageRequest::RevealFile(path) => {
                self.file_manager_task =
                    Some(spawn_file_manager(context, path, |target_path| opener::reveal(target_path)))
            }
            PageRequest::SaveConfig(_) | PageRequest::OpenSettings | PageRequest::OpenAbout => {}
        }
    }

    pub(crate) fn show_status_bar(&self, ui: &mut Ui, requests: &mut Vec<PageRequest>) {
        let format_counts = |snapshot: &GameSnapshot| {
            // Most conflicts are between the game's own paks, so only the tab that shows them counts them.
            if self.focus.tab != TabId::OVERRIDES {
                return ModCounts::from_snapshot(snapshot).to_string();
            }
            let counts = snapshot.get_assets().content.counts();
            format!(
                "{} · {}",
                snapshot.kind.key_noun.format_count(counts.key_count),
                CountNoun::CONFLICT.format_count(counts.conflict_count)
            )
        };
        let summary = self.get_snapshot().map_or_default(|snapshot| {
            self.tab_set
                .extensions
                .iter()
                .find_map(|extension| extension.format_status_summary(snapshot))
                .unwrap_or_else(|| format_counts(snapshot))
        });
        status_bar::show_status_bar(
            ui,
            self.session.as_ref(),
            self.last_success_message.as_deref(),
            &summary,
            requests,
        );
    }

    pub(crate) fn show_page(&mut self, ui: &mut Ui, samples: &[PathBuf], requests: &mut Vec<PageRequest>) {
        let Some((session, snapshot)) =
            self.session.as_ref().and_then(|session| Some((session, session.snapshot.as_ref()?)))
        else {
            CentralPanel::default().show(ui, |ui| self.show_loading_state(ui, requests));
            return;
        };
        if !session.is_checking_enabled() {
            requests.push(PageRequest::RunChecks(CheckDepth::Quick));
        }
        let saved_config = &self.saved_config;
        let view = &mut PageView {
            snapshot,
            session,
            saved_config,
            preview_settings: &self.preview_settings,
            noun: snapshot.kind.key_noun,
            samples,
            focus: &mut self.focus,
            requests,
        };
        let tab_set = &mut self.tab_set;

        let tabs = tab_set.list_tabs(snapshot);
        if tabs.iter().all(|tab| tab.id != view.focus.tab) {
            view.focus.tab = tabs[0].id;
        }
        tab_set.handle_input(ui, view, &tabs);
        let frame = Frame::NONE.fill(get_palette(ui).chrome);
        let max_width = (ui.available_width() - 430.0).max(240.0);
        // A narrow window uses a separate panel id, so that widening it restores the previous inspector
        // width.
        let (panel_id, width) =
            if ui.available_width() < 930.0 { ("narrow inspector", 250.0) } else { ("inspector", 330.0) };
        Panel::right(panel_id).default_size(width).size_range(240.0..=max_width).frame(frame).show(
            ui,
            |ui| {
                focus_inspector(ui);
                let area = egui::ScrollArea::vertical()
                    .id_salt((&saved_config.name, view.focus.tab))
                    .auto_shrink(false);
                widgets::show_scroll_area(ui, area, |ui| {
                    Frame::NONE.inner_margin(GUTTER).show(ui, |ui| tab_set.show_inspector(ui, view));
                });
            },
        );
        CentralPanel::no_frame().frame(Frame::NONE.fill(get_palette(ui).surface)).show(ui, |ui| {
            ui.push_id(&saved_config.name, |ui| {
                tab_bar::show_tab_bar(ui, view, &tabs, &mut tab_set.extensions);
                banners::show_banners(ui, view, &mut self.notifications, &self.log);
                for extension in &mut tab_set.extensions {
                    extension.update_frame(ui, view);
                }
                ui.push_id(view.focus.tab, |ui| tab_set.show_active_tab(ui, view));
            });
        });
    }

    fn show_loading_state(&self, ui: &mut Ui, requests: &mut Vec<PageRequest>) {
        match self.session.as_ref().and_then(|session| session.open_error.as_ref()) {
            Some(error_message) => widgets::show_empty_state(
                ui,
                &format!("{} did not open", self.saved_config.name),
                error_message,
                |ui| {
                    if widgets::show_primary_button(ui, "Try again").clicked() {
                        requests.push(PageRequest::Rescan);
                    }
                    if ui.button("Game settings…").clicked() {
                        requests.push(PageRequest::OpenSettings);
                    }
                },
            ),
            None => widgets::show_empty_state(ui, &format!("Opening {}", self.saved_config.name), "", |ui| {
                if let Some(job) = self.session.as_ref().and_then(GameSession::get_current_job) {
                    widgets::show_progress(ui, &job.progress, "Reading");
                }
            }),
        }
    }
}

/// Moves the focus to the inspector's first control on [`AppCommand::FocusInspector`]. If the focus is
/// already in the inspector, the shortcut is left for the list.
fn focus_inspector(ui: &Ui) {
    let focused = ui.memory(|memory| memory.focused());
    let control = focused.and_then(|id| ui.read_response(id));
    let is_inside = control.is_some_and(|control| ui.max_rect().x_range().contains(control.rect.center().x));
    if !is_inside && AppCommand::FocusInspector.is_pressed(ui) {
        ui.memory_mut(|memory| {
            if let Some(id) = focused {
                memory.surrender_focus(id);
            }
            memory.move_focus(egui::FocusDirection::Next);
        });
    }
}

/// Calls `open_path` with the nearest existing ancestor of `path`, which for an entry of a pak is the pak.
fn spawn_file_manager(
    context: &egui::Context,
    path: PathBuf,
    open_path: fn(&Path) -> Result<(), opener::OpenError>,
) -> BackgroundTask<Result<(), String>> {
    BackgroundTask::spawn(context, move |_| {
        let existing_path = path.ancestors().find(|path| path.exists()).unwrap_or(&path);
        open_path(existing_path)
            .map_err(|error| format!("No file manager could show {}: {error}.", existing_path.display()))
    })
}
