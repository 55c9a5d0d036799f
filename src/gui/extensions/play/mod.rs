//! The Play button, and the badges on winners that have a load condition.

mod command;
mod run_banner;
mod run_monitor;

use eframe::egui::{Button, RichText, Ui};

use command::LaunchCommandForm;
use run_monitor::RunMonitor;

use super::{InspectedKey, PageExtension};
use crate::Progress;
use crate::cache::Cache;
use crate::gui::app::commands::AppCommand;
use crate::gui::task::BackgroundTask;
use crate::gui::theme::get_palette;
use crate::gui::view::PageView;
use crate::gui::widgets;
use crate::manager::launch::{GameCommand, LaunchOptions, LaunchedGame};
use crate::manager::running::ProcessMatcher;
use crate::manager::{OpenGame, SessionMessage};
use crate::model::{GameConfig, GameSnapshot};
use crate::resolver::KeyId;

/// The only preview setting that also applies to a launch.
const PURE_MODE_SETTING_KEY: &str = "pure";

/// Launches the game, and reports how its run ends.
#[derive(Default)]
pub(crate) struct PlayExtension {
    /// Whether Play was pressed and the launch is waiting for pending writes.
    is_launch_requested: bool,
    /// The options of the requested launch. They persist while the user corrects the command.
    launch_options: LaunchOptions,
    launch_task: Option<BackgroundTask<Result<(OpenGame, LaunchedGame), LaunchError>>>,
    run_monitor: RunMonitor,
    /// Whether the game is running, however it was started.
    is_running: bool,
    /// Returns when `is_running` changes for the game with this config.
    state_change_task: Option<BackgroundTask<()>>,
    watched_config: GameConfig,
    form: Option<LaunchCommandForm>,
}

enum LaunchError {
    /// The launch command names no usable program, so the user must edit it.
    InvalidCommand(String),
    Other(crate::Error),
}

impl PlayExtension {
    fn is_idle(&self) -> bool {
        !self.is_launch_requested && self.launch_task.is_none() && !self.is_game_running()
    }

    fn is_game_running(&self) -> bool {
        self.is_running || self.run_monitor.is_waiting()
    }

    fn request_launch(&mut self, options: LaunchOptions) {
        self.is_launch_requested = true;
        self.launch_options = options;
    }

    /// Shows the items of the Play menu.
    fn show_play_menu(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if ui.add_enabled(self.is_idle(), Button::new("Play without mods")).clicked() {
            self.request_launch(LaunchOptions { is_vanilla: true, ..LaunchOptions::default() });
        }
        if ui.button("Report of the last run").clicked() {
            self.run_monitor.request_last_report(ui, view);
        }
        if ui.button("Play command…").clicked() {
            self.form = Some(LaunchCommandForm::new(ui, view, None));
        }
    }

    /// Updates `is_running`, and restarts the task that watches for its next change.
    fn poll_running_state(&mut self, ui: &Ui, view: &PageView<'_>) {
        if BackgroundTask::take_result(&mut self.state_change_task).is_some() {
            self.is_running = !self.is_running;
            self.run_monitor.find_stoppable_run(ui, view);
        }
        if self.state_change_task.is_none() || self.watched_config != view.snapshot.config {
            self.watched_config = view.snapshot.config.clone();
            let process_matcher = ProcessMatcher::from_snapshot(view.snapshot);
            let expected = !self.is_running;
            self.state_change_task = Some(BackgroundTask::spawn(ui.ctx(), move |progress| {
                // Only dropping the task cancels the wait, and then nothing reads its result.
                process_matcher.wait_for_state(expected, progress).ok();
            }));
        }
    }

    fn poll_launch(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if self.is_launch_requested && !view.session.is_writing() && view.requests.is_empty() {
            let config = view.saved_config.clone();
            let preview_settings = list_launch_preview_settings(view);
            let options = self.launch_options.clone();
            let cache = view.snapshot.cache.clone();
            self.is_launch_requested = false;
            self.launch_task = Some(BackgroundTask::spawn(ui.ctx(), move |progress| {
                launch_game(config, preview_settings, cache, &options, progress)
            }));
        }
        let name = view.saved_config.name.clone();
        match BackgroundTask::take_result(&mut self.launch_task) {
            Some(Ok((game, launched_game))) => {
                view.show_message(match &launched_game.command.notes[..] {
                    [] => SessionMessage::Success(format!("Started {name}")),
                    notes => SessionMessage::Note(format!("Started {name}. {}", notes.join(" "))),
                });
                self.run_monitor.watch_run(ui, game, launched_game);
            }
            Some(Err(LaunchError::InvalidCommand(error_message))) => {
                self.form = Some(LaunchCommandForm::new(ui, view, Some(error_message)))
            }
            Some(Err(LaunchError::Other(error))) => view.show_error(&error),
            None => {}
        }
        self.run_monitor.update_frame(ui, view);
    }
}

/// Returns the preview settings that apply to a launch.
fn list_launch_preview_settings(view: &PageView<'_>) -> Vec<(String, String)> {
    view.preview_settings.iter().filter(|(key, _)| key == PURE_MODE_SETTING_KEY).cloned().collect()
}

/// Opens and scans the game again before launching it, as the command line does, so that stale files are
/// synced.
fn launch_game(
    config: GameConfig,
    preview_settings: Vec<(String, String)>,
    cache: Cache,
    options: &LaunchOptions,
    progress: &Progress,
) -> Result<(OpenGame, LaunchedGame), LaunchError> {
    let mut game = OpenGame::open(config, cache, progress).map_err(LaunchError::Other)?;
    let program = GameCommand::from_snapshot(&game.snapshot).and_then(|command| command.resolve_program());
    program.map_err(|error| LaunchError::InvalidCommand(error.to_string()))?;
    game.preview_settings = preview_settings;
    let launched_game = game.launch_game(options, progress).map_err(LaunchError::Other)?;
    Ok((game, launched_game))
}

impl PageExtension for PlayExtension {
    fn show_header_controls(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let item_spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 2.0);
        let menu_button = ui.button(RichText::new("▼").size(7.0)).accessible_name("Play menu");
        widgets::show_action_menu(&menu_button, "Ways to play", |ui| self.show_play_menu(ui, view));
        ui.spacing_mut().item_spacing.x = item_spacing;
        if self.is_idle() {
            let play_button = widgets::show_primary_button(ui, "▶ Play").accessible_name("Play");
            if play_button.on_hover_text(AppCommand::Play.format_tooltip(ui)).clicked() {
                self.request_launch(LaunchOptions::default());
            }
        } else if self.is_game_running() && self.run_monitor.can_stop() {
            if ui.button("■ Stop").accessible_name("Stop the game").clicked() {
                self.run_monitor.stop_game(ui);
            }
        } else {
            ui.add_enabled(
                false,
                Button::new(if self.is_game_running() { "● Running" } else { "Starting…" }),
            );
        }
    }

    fn extend_game_menu(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if AppCommand::Play.show_menu_button(ui, self.is_idle()) {
            self.request_launch(LaunchOptions::default());
        }
        self.show_play_menu(ui, view);
    }

    fn update_frame(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if self.is_idle() && AppCommand::Play.is_pressed(ui) {
            self.request_launch(LaunchOptions::default());
        }
        if let Some(extra_arguments) = view.focus.launch_arguments.take() {
            self.request_launch(LaunchOptions { extra_arguments, is_vanilla: false });
        }
        self.poll_launch(ui, view);
        self.poll_running_state(ui, view);
        self.is_launch_requested |= LaunchCommandForm::show_dialog(&mut self.form, ui, view);
    }

    fn get_key_badge(&self, snapshot: &GameSnapshot, key: KeyId) -> Option<&'static str> {
        snapshot
            .game
            .find_load_condition(snapshot, snapshot.content.get_winner(key)?)
            .map(|load_condition| load_condition.label)
    }

    fn inspect_key(&mut self, ui: &mut Ui, _: &mut PageView<'_>, inspected: &InspectedKey<'_>) {
        let resolution = inspected.source;
        if let Some(winner) = resolution.content.get_winner(inspected.key)
            && let Some(load_condition) = resolution.source.find_load_condition(resolution, winner)
        {
            widgets::show_section_heading(ui, load_condition.label);
            ui.colored_label(get_palette(ui).warning, load_condition.text);
        }
    }
}
