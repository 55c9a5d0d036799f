//! The dialog that edits the active profile's settings and launch arguments.

use eframe::egui::{ScrollArea, Ui};

use crate::gui::view::PageView;
use crate::gui::widgets;
use crate::intents::profile::SetPlayOptions;
use crate::manager::launch::ArgumentList;
use crate::model::{Setting, SettingType};
use crate::state::PlayOptions;

/// The options as edited so far.
pub(super) struct PlayOptionsDialog(pub(super) PlayOptions);

impl PlayOptionsDialog {
    /// Shows the dialog, submits the options once they are confirmed, and returns whether it has closed.
    pub(super) fn show_dialog(&mut self, ui: &Ui, view: &mut PageView<'_>) -> bool {
        let name = view.snapshot.profiles.name.clone();
        let mut confirmed = false;
        let dismissed = widgets::show_dialog(ui.ctx(), &format!("How {name} plays"), 440.0, |ui| {
            widgets::show_hint(ui, "These apply while this profile is in use.");
            for setting in view.snapshot.kind.iter_profile_settings() {
                self.show_setting_menu(ui, view, setting);
            }
            widgets::show_section_heading(ui, "Extra launch arguments");
            let width = ui.available_width();
            widgets::show_text_field(ui, &mut self.0.arguments, "Launch arguments", "None", width);
            widgets::show_hint(ui, "They stay on this computer: no export includes them.");
            let parsed = ArgumentList::parse(&self.0.arguments);
            if let Err(error) = &parsed {
                widgets::show_error(ui, error);
            }
            confirmed = widgets::show_dialog_buttons(ui, "Save", parsed.is_ok(), |_| {});
        });
        if confirmed {
            view.submit_intent(SetPlayOptions { profile: name, options: self.0.clone() });
        }
        confirmed || dismissed
    }

    fn show_setting_menu(&mut self, ui: &mut Ui, view: &PageView<'_>, setting: &Setting) {
        let format_value = |value: Option<&str>| match value {
            None => "As in the game's settings".to_owned(),
            Some("") => "None".into(),
            Some(value) => value.into(),
        };
        let current = self.0.settings.get(setting.key).cloned();
        widgets::show_section_heading(ui, setting.label);
        widgets::show_menu(ui, setting.label, &format_value(current.as_deref()), |ui| {
            let values = match setting.values {
                SettingType::OneOf(choices) => choices.iter().map(ToString::to_string).collect(),
                _ => [vec![String::new()], view.snapshot.game.suggest_setting_values(setting.key)].concat(),
            };
            ScrollArea::vertical().max_height(240.0).show(ui, |ui| {
                for value in std::iter::once(None).chain(values.into_iter().map(Some)) {
                    if widgets::show_menu_item(ui, &format_value(value.as_deref()), value == current) {
                        self.0.settings.remove(setting.key);
                        self.0.settings.extend(value.map(|value| (setting.key.into(), value)));
                    }
                }
            });
        });
    }
}
