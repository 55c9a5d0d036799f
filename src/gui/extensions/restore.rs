//! The dialog that shows what a restore will do, before it runs.

use eframe::egui::{CollapsingHeader, Label, ScrollArea, TextStyle, Ui};

use super::PageExtension;
use crate::Result;
use crate::gui::task::BackgroundTask;
use crate::gui::theme::get_palette;
use crate::gui::view::{PageRequest, PageView};
use crate::gui::widgets;
use crate::manager::{Action, OpenGame, RestorePreview};
use crate::state::Profiles;
use crate::text::CountNoun;

const DIALOG_TITLE: &str = "Restore the original game";
/// The number of names that a list shows without scrolling. A longer list starts collapsed.
const VISIBLE_ROW_COUNT: usize = 6;

/// Adds "Restore the original game" to a page.
#[derive(Default)]
pub(crate) struct RestoreExtension {
    /// Whether the menu item was clicked, and the preview waits for earlier changes to be written.
    is_requested: bool,
    task: Option<BackgroundTask<Result<RestorePreview>>>,
    preview: Option<RestorePreview>,
}

impl PageExtension for RestoreExtension {
    fn extend_game_menu(&mut self, ui: &mut Ui, _view: &mut PageView<'_>) {
        self.is_requested |= ui.button(format!("{DIALOG_TITLE}…")).clicked();
    }

    fn update_frame(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if self.is_requested && !view.session.has_unsaved_actions() {
            self.is_requested = false;
            let config = view.saved_config.clone();
            let cache = view.snapshot.cache.clone();
            self.task = Some(BackgroundTask::spawn(ui.ctx(), move |progress| {
                OpenGame::open(config, cache, progress)?.preview_restore(progress)
            }));
        }
        match BackgroundTask::take_result(&mut self.task) {
            Some(Ok(preview)) => self.preview = Some(preview),
            Some(Err(error)) => view.show_error(&error),
            None => {}
        }
        if !self.is_requested && self.task.is_none() && self.preview.is_none() {
            return;
        }
        let mut confirmed = false;
        let dismissed = widgets::show_dialog(ui.ctx(), DIALOG_TITLE, 480.0, |ui| {
            widgets::show_dialog_body(ui, |ui| match &self.preview {
                Some(preview) => show_preview(ui, preview, &view.snapshot.profiles),
                None => drop(ui.weak("Finding what would change…")),
            });
            let has_changes = self.preview.as_ref().is_some_and(|preview| preview.has_changes);
            confirmed = widgets::show_dialog_buttons(ui, "Restore", has_changes, |_| {});
        });
        if confirmed {
            view.requests.push(PageRequest::RunAction(Action::Restore));
        }
        if confirmed || dismissed {
            *self = Self::default();
        }
    }
}

fn show_preview(ui: &mut Ui, preview: &RestorePreview, profiles: &Profiles) {
    if !preview.has_changes {
        ui.label("The game is already as Pakstack found it.");
        return;
    }
    ui.label("The game goes back to how Pakstack found it. Nothing is deleted.");
    for (verb, names, suffix) in [
        ("Sets aside", &preview.removed_mods, " that you installed"),
        ("Brings back", &preview.returned_mods, " that you removed or updated"),
        ("Turns on", &preview.enabled_mods, ""),
        ("Turns off", &preview.disabled_mods, ""),
    ] {
        if !names.is_empty() {
            show_name_list(
                ui,
                &format!("{verb} {}{suffix}", CountNoun::MOD.format_count(names.len())),
                names,
            );
        }
    }
    if profiles.current.selects_winners() {
        ui.label("Your order, pins and replacements stop applying.");
    }
    for problem in &preview.problems {
        ui.colored_label(get_palette(ui).warning, format!("⚠ {problem}"));
    }
    if profiles.name != Profiles::ORIGINAL {
        widgets::show_hint(
            ui,
            &format!("To get everything back, undo, or switch to the profile {}.", profiles.name),
        );
    }
}

fn show_name_list(ui: &mut Ui, heading: &str, names: &[String]) {
    CollapsingHeader::new(heading).default_open(names.len() <= VISIBLE_ROW_COUNT).show(ui, |ui| {
        let row_height = ui.text_style_height(&TextStyle::Body);
        let max_height = (row_height + ui.spacing().item_spacing.y) * VISIBLE_ROW_COUNT as f32;
        let area = ScrollArea::vertical().max_height(max_height).auto_shrink([false, true]);
        area.show_rows(ui, row_height, names.len(), |ui, rows| {
            for name in &names[rows] {
                ui.add(Label::new(name).truncate());
            }
        });
    });
}
