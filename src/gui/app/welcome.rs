//! The screen for an empty library: the detected games, and buttons to add a game or start the demo.

use eframe::egui::{self, CentralPanel, RichText, Ui};

use super::{App, AppRequest};
use crate::games::{GAME_KINDS, find_game_kind};
use crate::gui::games::FileViewer;
use crate::gui::theme::{self, GUTTER};
use crate::gui::widgets;
use crate::model::GameConfig;

pub(crate) fn show_welcome_screen(ui: &mut Ui, app: &App, app_requests: &mut Vec<AppRequest>) {
    CentralPanel::default().show(ui, |ui| {
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let available_rect = ui.available_rect_before_wrap();
            let column =
                available_rect.shrink2(egui::vec2((available_rect.width() - 580.0).max(0.0) / 2.0, 0.0));
            ui.scope_builder(egui::UiBuilder::new().max_rect(column), |ui| {
                ui.add_space(available_rect.height() * 0.16);
                show_content(ui, app, app_requests);
            });
        });
    });
}

fn show_content(ui: &mut Ui, app: &App, app_requests: &mut Vec<AppRequest>) {
    ui.label(RichText::new("Welcome to Pakstack").font(theme::get_semibold_font(28.0)));
    ui.label(
        RichText::new("See what each mod is, turn it on or off, and play. Everything can be undone.").weak(),
    );
    ui.add_space(GUTTER);

    widgets::show_section_heading(ui, "Found on this computer");
    match app.detected_games.as_deref() {
        None => widgets::show_hint(ui, "Looking…"),
        Some([]) => {
            ui.label("No game was found in the usual places. Add yours by its folder.");
        }
        Some(detected) => {
            for config in detected {
                if show_detected_game_card(ui, config) {
                    app_requests.push(AppRequest::AddGame(config.clone()));
                }
            }
        }
    }
    ui.add_space(GUTTER);

    ui.horizontal(|ui| match &app.demo_task {
        Some(task) => widgets::show_progress(ui, &task.progress, "Making the demo games"),
        None => {
            let is_game_detected = app.detected_games.as_ref().is_some_and(|games| !games.is_empty());
            let add_button = if is_game_detected {
                ui.button("Add a game")
            } else {
                widgets::show_primary_button(ui, "Add a game")
            };
            if add_button.clicked() {
                app_requests.push(AppRequest::OpenAddGameForm);
            }
            let (label, request) = match app.demo_session {
                None => ("Try the demo", AppRequest::StartDemo),
                Some(_) => ("Leave the demo", AppRequest::ExitDemo),
            };
            if ui.button(label).clicked() {
                app_requests.push(request);
            }
            if ui.button(FileViewer::BUTTON_LABEL).clicked() {
                app_requests.push(AppRequest::OpenFileViewer);
            }
        }
    });
    if let Some(error_message) = &app.error_message {
        widgets::show_error(ui, error_message);
    }
    ui.add_space(GUTTER);
    let titles: Vec<&str> = GAME_KINDS.iter().map(|kind| kind.title).collect();
    widgets::show_hint(ui, &format!("Works with {}.", titles.join(", ")));
}

/// Shows a card for `config`, and returns whether its Add button was clicked.
pub(crate) fn show_detected_game_card(ui: &mut Ui, config: &GameConfig) -> bool {
    let mut clicked = false;
    // The first role is the home directory, which may be shared or not exist yet.
    let roles = find_game_kind(&config.kind).map_or(&[][..], |kind| kind.roles);
    let installation = roles.iter().skip(1).chain(roles).find_map(|role| config.get_root(role.name));
    let root_path = installation.map_or_default(|path| path.display().to_string());
    widgets::show_card(ui, None, None, |ui| {
        widgets::show_two_line_label(ui, &config.name, &root_path, |ui| {
            clicked = widgets::show_primary_button(ui, "Add")
                .accessible_name(format!("Add {}", config.name))
                .clicked();
        });
    });
    clicked
}
