//! The About dialog, with the theme selector and the list of keyboard shortcuts.

use eframe::egui::{self, Grid, ThemePreference, Ui};

use super::commands::AppCommand;
use super::log::LogFile;
use crate::gui::widgets;

/// The shortcuts that belong to one tab or widget, and so are not an [`AppCommand`].
const OTHER_SHORTCUTS: &[(&str, &str)] = &[
    ("Ctrl+1 to Ctrl+5", "Go to a tab"),
    ("Ctrl+F", "Search"),
    ("Arrows", "Move through a list; Shift selects more"),
    ("Space", "Turn the selected mods on or off"),
    ("Alt+arrows, Alt+Home, Alt+End", "Move the selected mods"),
    ("Ctrl+Plus, Ctrl+Minus", "Make everything larger or smaller"),
];

/// Shows the dialog, and returns whether it was closed.
pub(crate) fn show_about_dialog(context: &egui::Context, log: &LogFile) -> bool {
    widgets::show_dialog(context, "About Pakstack", 540.0, |ui| {
        ui.label(concat!(
            "Version ",
            env!("CARGO_PKG_VERSION"),
            ". Free software under the MIT or Apache 2.0 licence."
        ));
        widgets::show_hint(
            ui,
            "Set in Inter, by the Inter Project Authors, under the SIL Open Font License.",
        );
        widgets::show_dialog_body(ui, |ui| show_settings_and_shortcuts(ui, log));
        if widgets::show_primary_button(ui, "Close").clicked() || widgets::consume_enter_key(ui) {
            ui.close();
        }
    })
}

fn show_settings_and_shortcuts(ui: &mut Ui, log: &LogFile) {
    widgets::show_section_heading(ui, "Theme");
    ui.horizontal(show_theme_selector);
    widgets::show_section_heading(ui, "Keyboard");
    Grid::new("keys").spacing([24.0, 3.0]).min_row_height(18.0).show(ui, |ui| {
        let context = ui.ctx().clone();
        let commands = AppCommand::list_all()
            .filter_map(|command| Some((command.format_shortcut(&context)?, command.get_label())));
        for (keys, description) in
            commands.chain(OTHER_SHORTCUTS.iter().map(|&(keys, description)| (keys.into(), description)))
        {
            ui.weak(keys);
            ui.label(description.trim_end_matches('…'));
            ui.end_row();
        }
    });
    widgets::show_section_heading(ui, "Log");
    ui.add(egui::Label::new(log.as_path().display().to_string()).wrap().selectable(true));
}

fn show_theme_selector(ui: &mut Ui) {
    let theme = ui.options(|options| options.theme_preference);
    for (choice, label) in [
        (ThemePreference::System, "Follow the system"),
        (ThemePreference::Dark, "Dark"),
        (ThemePreference::Light, "Light"),
    ] {
        if widgets::show_toggle(ui, &mut (theme == choice), label).clicked() {
            ui.set_theme(choice);
        }
    }
}
