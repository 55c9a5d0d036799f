//! The dialog that edits the launch command.

use std::sync::Arc;

use eframe::egui::{Label, RichText, Ui};

use crate::gui::task::BackgroundTask;
use crate::gui::theme::get_palette;
use crate::gui::view::{PageRequest, PageView};
use crate::gui::widgets::{self, PathField, PathPickerMode};
use crate::manager::launch::{ArgumentList, GameCommand};
use crate::model::Setting;

pub(super) struct LaunchCommandForm {
    field: PathField,
    detection_task: Option<BackgroundTask<GameCommand>>,
    detected_command: Option<GameCommand>,
    /// The launch error that opened the form. If it is set, saving also launches the game.
    error_message: Option<String>,
}

impl LaunchCommandForm {
    pub(crate) fn new(ui: &Ui, view: &PageView<'_>, error_message: Option<String>) -> Self {
        let snapshot = Arc::clone(view.snapshot);
        let mut field = PathField::new(PathPickerMode::File, None);
        field.text = Setting::COMMAND.read_value(view.saved_config).into();
        let detection_task =
            Some(BackgroundTask::spawn(ui.ctx(), move |_| GameCommand::detect_default(&snapshot)));
        Self { field, detection_task, detected_command: None, error_message }
    }

    /// Shows the form in `slot`, if any, and returns whether to launch the game.
    pub(crate) fn show_dialog(slot: &mut Option<Self>, ui: &Ui, view: &mut PageView<'_>) -> bool {
        let Some(form) = slot else { return false };
        if let Some(command) = BackgroundTask::take_result(&mut form.detection_task) {
            form.detected_command = Some(command);
        }
        let mut saved = false;
        let heading = format!("How to start {}", view.saved_config.name);
        let dismissed = widgets::show_dialog(ui.ctx(), &heading, 600.0, |ui| saved = form.show_fields(ui));
        if !saved {
            if dismissed {
                *slot = None;
            }
            return false;
        }
        let mut config = view.saved_config.clone();
        match form.field.text.trim() {
            "" => {
                config.settings.remove(Setting::COMMAND.key);
            }
            command => config = config.with_setting(Setting::COMMAND.key, command),
        }
        view.requests.push(PageRequest::SaveConfig(config));
        let should_launch = form.error_message.is_some();
        *slot = None;
        should_launch
    }

    /// Shows the fields, and returns whether the user confirmed them.
    fn show_fields(&mut self, ui: &mut Ui) -> bool {
        if let Some(error_message) = &self.error_message {
            ui.colored_label(get_palette(ui).warning, format!("⚠ {error_message}"));
        }
        widgets::show_hint(
            ui,
            "A program, then any arguments of your own. Put quotes around anything with a space in it.",
        );
        let (field, selected_paths) = self.field.show_field(ui, "Command");
        if let Some(program) = selected_paths.first() {
            self.field.text = ArgumentList(vec![program.into()]).to_string();
        }
        widgets::set_default_focus(ui, &field);

        let mut copy_detected = false;
        if let Some(GameCommand { base_command, arguments, directory, .. }) = &self.detected_command {
            let detected_text = if base_command.0.is_empty() {
                "Nothing: no program was found.".into()
            } else {
                base_command.to_string()
            };
            let details = [
                ("Left empty, Pakstack runs", detected_text),
                ("It then adds", arguments.to_string()),
                ("Working directory", directory.display().to_string()),
            ];
            for (heading, detail) in details.into_iter().filter(|(_, detail)| !detail.is_empty()) {
                widgets::show_section_heading(ui, heading);
                ui.add(Label::new(RichText::new(detail).small()).wrap().selectable(true));
            }
        }
        let base_command = self
            .detected_command
            .as_ref()
            .map(|detected| &detected.base_command)
            .filter(|base_command| !base_command.0.is_empty());
        let confirm_label = if self.error_message.is_some() { "Save and play" } else { "Save" };
        let clicked = widgets::show_dialog_buttons(ui, confirm_label, true, |ui| {
            copy_detected = base_command.is_some() && ui.button("Start from the detected command").clicked();
        });
        if copy_detected && let Some(base_command) = base_command {
            self.field.text = base_command.to_string();
        }
        clicked
    }
}
