//! The root of the window: the game library, one page for each game, and the application's dialogs.

pub(crate) mod about;
pub(crate) mod banners;
pub(crate) mod commands;
pub(crate) mod game_form;
pub(crate) mod game_page;
pub(crate) mod log;
mod notifications;
pub(crate) mod sidebar;
pub(crate) mod status_bar;
pub(crate) mod tab_bar;
mod tab_set;
pub(crate) mod welcome;

use std::path::PathBuf;

use eframe::egui::{self, Ui};

use super::games::FileViewer;
use super::task::{self, BackgroundTask};
use super::theme;
use super::view::PageRequest;
use crate::Result;
use crate::demo::DemoLibrary;
use crate::manager::{GameLibrary, SessionMessage};
use crate::model::GameConfig;
use commands::AppCommand;
use game_form::{GameForm, GameFormResult};
use game_page::GamePage;
use log::LogFile;

const SELECTED_GAME_STORAGE_KEY: &str = "selected game";

/// The initial state of the window.
pub struct StartupOptions {
    /// The games to list.
    pub library: GameLibrary,
    /// The name of the game to show first.
    pub game: Option<String>,
    /// The demo's sample downloads, if `library` is the demo's.
    pub samples: Option<Vec<PathBuf>>,
}

/// A request that concerns the whole window, which is handled after the frame is drawn.
pub(crate) enum AppRequest {
    SelectGame(usize),
    OpenAddGameForm,
    AddGame(GameConfig),
    OpenFileViewer,
    StartDemo,
    ExitDemo,
}

/// The eframe application.
///
/// It owns the game library and one page for each game. Each frame polls the background tasks, draws the
/// selected page, and then handles the requests that drawing produced.
pub struct App {
    pub(crate) library: GameLibrary,
    pub(crate) pages: Vec<GamePage>,
    pub(crate) selected_index: usize,
    /// The installed games that are not in `library`. `None` until the first detection ends.
    pub(crate) detected_games: Option<Vec<GameConfig>>,
    pub(crate) samples: Option<Vec<PathBuf>>,
    pub(crate) demo_task: Option<BackgroundTask<Result<DemoLibrary>>>,
    /// An error that no page has shown yet.
    pub(crate) error_message: Option<String>,
    /// The demo that was started from the window, and the user's library to restore afterwards.
    pub(crate) demo_session: Option<(DemoLibrary, GameLibrary)>,
    /// Replaces the selected page while it has an open file.
    pub(crate) viewer: FileViewer,
    detection_task: Option<BackgroundTask<Vec<GameConfig>>>,
    form: Option<GameForm>,
    is_about_open: bool,
    log: LogFile,
    focus_restorer: super::widgets::FocusRestorer,
    context: egui::Context,
}

impl App {
    /// Creates the application, and starts to detect installed games.
    pub fn new(
        creation: &eframe::CreationContext<'_>,
        StartupOptions { library, game, samples }: StartupOptions,
    ) -> Self {
        theme::install_theme(&creation.egui_ctx);
        let mut app = Self {
            error_message: library.notice.clone(),
            log: LogFile::from_directory(library.directory()),
            is_about_open: false,
            library,
            pages: Vec::new(),
            selected_index: 0,
            detected_games: None,
            samples,
            demo_task: None,
            demo_session: None,
            viewer: FileViewer::default(),
            detection_task: None,
            form: None,
            focus_restorer: Default::default(),
            context: creation.egui_ctx.clone(),
        };
        app.sync_pages(game.or_else(|| creation.storage?.get_string(SELECTED_GAME_STORAGE_KEY)).as_deref());
        app
    }

    /// Returns whether the selected game is open and has no pending write or search, and no application task
    /// is running.
    pub fn is_idle(&self) -> bool {
        self.detection_task.is_none()
            && self.demo_task.is_none()
            && self.pages.get(self.selected_index).is_none_or(GamePage::is_idle)
    }

    /// Rebuilds `pages` from `library`, reusing each page whose game has the same name and kind. Selects the
    /// game called `selected_name`, if any.
    fn sync_pages(&mut self, selected_name: Option<&str>) {
        let mut old_pages = std::mem::take(&mut self.pages);
        for config in &self.library.games {
            let existing_index = old_pages.iter().position(|page| {
                (&page.saved_config.name, &page.saved_config.kind) == (&config.name, &config.kind)
            });
            let mut page = existing_index.map_or_else(
                || GamePage::new(config.clone(), self.library.cache.clone(), self.log.clone()),
                |index| old_pages.remove(index),
            );
            page.update_saved_config(config);
            self.pages.push(page);
        }
        let requested_index = self.pages.iter().position(|page| {
            selected_name.is_some_and(|name| page.saved_config.name.eq_ignore_ascii_case(name))
        });
        self.selected_index =
            requested_index.unwrap_or(self.selected_index).min(self.pages.len().saturating_sub(1));
        let library = self.library.clone();
        self.detection_task = Some(BackgroundTask::spawn(&self.context, move |_| library.detect_games()));
    }

    fn switch_library(&mut self, library: GameLibrary, samples: Option<Vec<PathBuf>>) -> GameLibrary {
        self.pages = Vec::new();
        self.selected_index = 0;
        self.samples = samples;
        self.detected_games = None;
        let previous = std::mem::replace(&mut self.library, library);
        self.sync_pages(None);
        previous
    }

    fn poll_tasks(&mut self) {
        if let Some(detected) = BackgroundTask::take_result(&mut self.detection_task) {
            self.detected_games = Some(detected);
        } else if self.detection_task.is_none() {
            // A detection task that panicked has found no games.
            self.detected_games.get_or_insert_default();
        }
        match BackgroundTask::take_result(&mut self.demo_task) {
            Some(Ok(demo)) => {
                let user_library = self.switch_library(demo.library.clone(), Some(demo.samples.clone()));
                self.demo_session = Some((demo, user_library));
            }
            Some(Err(error)) => self.error_message = Some(error.to_string()),
            None => {}
        }
        for page in &mut self.pages {
            page.poll_messages();
        }
        self.open_next_session();
        self.show_failures();
    }

    /// Opens the selected game at once, and the others one at a time for their sidebar subtitles.
    fn open_next_session(&mut self) {
        if let Some(page) = self.pages.get_mut(self.selected_index)
            && page.is_unopened()
        {
            page.open_session(&self.context);
        } else if !self.pages.iter().any(GamePage::is_opening)
            && let Some(page) = self.pages.iter_mut().find(|page| page.is_unopened())
        {
            page.open_session(&self.context);
        }
    }

    /// Passes `error_message` and the panics of background tasks to the selected page, which logs them.
    /// Without a page, the welcome screen shows `error_message`.
    fn show_failures(&mut self) {
        let panic_messages = task::take_panic_messages(&self.context);
        if let Some(page) = self.pages.get_mut(self.selected_index) {
            for message in self.error_message.take().into_iter().chain(panic_messages) {
                page.show_message(SessionMessage::Failure(message));
            }
        } else {
            for message in panic_messages {
                self.log.append_line("Pakstack", &message);
                self.error_message = Some(message);
            }
        }
    }

    fn handle_request(&mut self, app_request: AppRequest) {
        match app_request {
            AppRequest::SelectGame(index) => {
                self.selected_index = index;
                self.viewer.close_file();
            }
            AppRequest::OpenFileViewer => self.viewer.prompt_for_file(),
            AppRequest::OpenAddGameForm => self.form = Some(GameForm::new()),
            AppRequest::AddGame(config) => {
                self.error_message = self.save_game_config(config, None).err().map(|error| error.to_string())
            }
            AppRequest::StartDemo => {
                self.demo_task = Some(BackgroundTask::spawn(&self.context, |progress| {
                    DemoLibrary::generate(None, progress)
                }))
            }
            AppRequest::ExitDemo => {
                // The demo's directory must outlive its pages, which may still be writing.
                if let Some((_demo, user_library)) = self.demo_session.take() {
                    self.switch_library(user_library, None);
                }
            }
        }
    }

    fn save_game_config(&mut self, config: GameConfig, replaced_name: Option<&str>) -> Result<()> {
        let name = config.name.clone();
        self.library.save_game(config, replaced_name)?;
        self.sync_pages(Some(&name));
        Ok(())
    }

    fn handle_page_request(&mut self, request: PageRequest) {
        let Some(page) = self.pages.get_mut(self.selected_index) else { return };
        let saved_config = page.saved_config.clone();
        match request {
            PageRequest::SaveConfig(config) => {
                self.error_message = self
                    .save_game_config(config, Some(&saved_config.name))
                    .err()
                    .map(|error| error.to_string())
            }
            PageRequest::OpenSettings => {
                self.form = Some(GameForm::from_config(&saved_config, page.get_snapshot().cloned()))
            }
            PageRequest::OpenAbout => self.is_about_open = true,
            other => page.handle_request(other, &self.context),
        }
    }

    fn show_form(&mut self) {
        let Some(mut form) = self.form.take() else { return };
        let result = match form.show_dialog(
            &self.context,
            &self.library,
            self.detected_games.as_deref().unwrap_or_default(),
        ) {
            None => {
                self.form = Some(form);
                return;
            }
            Some(GameFormResult::Cancel) => Ok(()),
            Some(GameFormResult::Save(config)) => {
                self.save_game_config(config, form.replaced_name.as_deref())
            }
            Some(GameFormResult::Remove(name)) => {
                self.library.remove_game(&name).map(|()| self.sync_pages(None))
            }
        };
        if let Err(error) = result {
            form.error_message = Some(error.to_string());
            self.form = Some(form);
        }
        self.context.request_repaint();
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.poll_tasks();
        self.focus_restorer.track_focus(ui.ctx());
        let mut app_requests = Vec::new();
        let mut requests = Vec::new();
        if AppCommand::AddGame.is_pressed(ui) {
            app_requests.push(AppRequest::OpenAddGameForm);
        }

        let game_count = self.pages.len();
        for (command, offset) in
            [(AppCommand::NextGame, 1), (AppCommand::PreviousGame, game_count.saturating_sub(1))]
        {
            if game_count > 0 && command.is_pressed(ui) {
                app_requests.push(AppRequest::SelectGame((self.selected_index + offset) % game_count));
            }
        }

        if self.viewer.is_open() {
            sidebar::show_sidebar(ui, self, &mut app_requests);
            self.viewer.show_open_file(ui);
        } else if let Some(page) = self.pages.get_mut(self.selected_index) {
            page.show_status_bar(ui, &mut requests);
            sidebar::show_sidebar(ui, self, &mut app_requests);
            let samples = self.samples.as_deref().unwrap_or_default();
            if let Some(page) = self.pages.get_mut(self.selected_index) {
                page.show_page(ui, samples, &mut requests);
            }
        } else {
            welcome::show_welcome_screen(ui, self, &mut app_requests);
        }
        self.show_form();
        self.is_about_open |= AppCommand::About.is_pressed(ui);
        self.is_about_open = self.is_about_open && !about::show_about_dialog(ui, &self.log);
        self.viewer.show_prompt(ui.ctx());

        if !(app_requests.is_empty() && requests.is_empty()) {
            ui.request_repaint();
        }
        for request in requests {
            self.handle_page_request(request);
        }
        for app_request in app_requests {
            self.handle_request(app_request);
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        if let Some(page) = self.pages.get(self.selected_index) {
            storage.set_string(SELECTED_GAME_STORAGE_KEY, page.saved_config.name.clone());
        }
    }
}
