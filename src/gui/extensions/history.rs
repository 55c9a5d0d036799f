//! The History dialog: every step with its time, and a way back to each.

use std::time::{Duration, UNIX_EPOCH};

use eframe::egui::{Align, Button, Label, Layout, RichText, ScrollArea, Ui, vec2};

use super::PageExtension;
use crate::gui::view::{PageRequest, PageView};
use crate::gui::widgets;
use crate::manager::Action;
use crate::manager::timeline::{StepStatus, TimelineEntry, format_age};

const ROW_HEIGHT: f32 = 30.0;

/// Adds "History…" to the game's menu.
#[derive(Default)]
pub(crate) struct HistoryExtension {
    is_open: bool,
}

impl PageExtension for HistoryExtension {
    fn extend_game_menu(&mut self, ui: &mut Ui, _: &mut PageView<'_>) {
        self.is_open |= widgets::show_menu_item(ui, "History…", false);
    }

    fn update_frame(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if !self.is_open {
            return;
        }
        let entries = view.session.list_timeline();
        let is_waiting = entries.iter().any(|entry| entry.status == StepStatus::Waiting);
        let can_move = !is_waiting && !view.session.is_writing();
        self.is_open = !widgets::show_dialog(ui.ctx(), "History", 600.0, |ui| {
            let hint = if is_waiting {
                "Some changes wait until the game closes. After that, you can go back to any step."
            } else {
                "Going back keeps the later steps, until you make another change."
            };
            widgets::show_hint(ui, hint);
            let area = ScrollArea::vertical().id_salt("steps").max_height(380.0).auto_shrink([false, true]);
            area.show_rows(ui, ROW_HEIGHT, entries.len(), |ui, visible| {
                for entry in &entries[visible] {
                    if show_entry_row(ui, entry, can_move) {
                        view.requests.push(PageRequest::RunAction(Action::GoToStep(entry.number)));
                    }
                }
            });
            if ui.button("Close").clicked() {
                ui.close();
            }
        });
    }
}

/// Shows the row of `entry`, and returns whether its button was clicked.
fn show_entry_row(ui: &mut Ui, entry: &TimelineEntry, can_move: bool) -> bool {
    let size = vec2(ui.available_width() - 12.0, ROW_HEIGHT);
    let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        ui.set_min_height(ROW_HEIGHT);
        let show_button = |ui: &mut Ui, text: &str| {
            let button = ui.add_enabled(can_move, Button::new(text).small());
            button.accessible_name(format!("{text}: {}", entry.label)).clicked()
        };
        let mut clicked = false;
        match entry.status {
            StepStatus::Done => clicked = show_button(ui, "Go back to here"),
            StepStatus::Undone => clicked = show_button(ui, "Redo to here"),
            StepStatus::Current => drop(ui.strong("● You are here")),
            StepStatus::Waiting => drop(ui.label("Waits for the game to close")),
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.allocate_ui_with_layout(vec2(110.0, ROW_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_width(110.0);
                if let Some(time) = entry.time {
                    // The formatter panics beyond the year 9999.
                    let instant = UNIX_EPOCH + Duration::from_secs(time.min(u32::MAX.into()));
                    ui.weak(format_age(time)).on_hover_text(humantime::format_rfc3339(instant).to_string());
                }
            });
            let text = RichText::new(&entry.label);
            let is_undone = entry.status == StepStatus::Undone;
            ui.add(Label::new(if is_undone { text.weak().strikethrough() } else { text }).truncate());
        });
        clicked
    });
    row.inner
}
