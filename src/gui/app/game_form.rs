//! The dialog that adds a game, or changes its settings.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{self, Align, Layout, RichText, Ui, vec2};

use crate::games::{GAME_KINDS, find_game_kind};
use crate::gui::task::AsyncValue;
use crate::gui::theme::get_palette;
use crate::gui::widgets::{self, PathField, PathPickerMode};
use crate::manager::{GameLibrary, identify_game};
use crate::model::{GameConfig, GameKind, GameSnapshot, Setting, SettingType};

pub(crate) enum GameFormResult {
    Cancel,
    Save(GameConfig),
    Remove(String),
}

pub(crate) struct GameForm {
    /// The saved name of the game that is being edited. `None` when adding a game.
    pub(crate) replaced_name: Option<String>,
    pub(crate) error_message: Option<String>,
    directory_field: PathField,
    detected_config: AsyncValue<PathBuf, Result<GameConfig, String>>,
    details: Option<GameDetails>,
    /// The snapshot of the edited game, which suggests values for settings.
    snapshot: Option<Arc<GameSnapshot>>,
}

struct GameDetails {
    kind: &'static GameKind,
    config: GameConfig,
    /// One field for each of `kind.roles`.
    root_fields: Vec<PathField>,
}

impl GameDetails {
    fn from_config(config: GameConfig) -> Option<Self> {
        let kind = find_game_kind(&config.kind).ok()?;
        let root_fields = kind
            .roles
            .iter()
            .map(|role| PathField::new(PathPickerMode::Directory, config.get_root(role.name)))
            .collect();
        Some(Self { kind, config, root_fields })
    }

    fn build_config(&self) -> GameConfig {
        let base_config =
            GameConfig { name: self.config.name.trim().into(), roots: Vec::new(), ..self.config.clone() };
        let roots = self
            .kind
            .roles
            .iter()
            .zip(&self.root_fields)
            .filter_map(|(role, field)| Some((role.name, field.get_path()?)));
        roots.fold(base_config, |config, (role, path)| config.with_root(role, path))
    }
}

impl GameForm {
    pub(crate) fn new() -> Self {
        Self {
            replaced_name: None,
            error_message: None,
            directory_field: PathField::new(PathPickerMode::Directory, None),
            detected_config: AsyncValue::default(),
            details: None,
            snapshot: None,
        }
    }

    pub(crate) fn from_config(config: &GameConfig, snapshot: Option<Arc<GameSnapshot>>) -> Self {
        Self {
            replaced_name: Some(config.name.clone()),
            details: GameDetails::from_config(config.clone()),
            snapshot,
            ..Self::new()
        }
    }

    pub(crate) fn show_dialog(
        &mut self,
        context: &egui::Context,
        library: &GameLibrary,
        detected: &[GameConfig],
    ) -> Option<GameFormResult> {
        let heading = if self.replaced_name.is_some() { "Game settings" } else { "Add a game" };
        let mut result = None;
        let dismissed = widgets::show_dialog(context, heading, 660.0, |ui| {
            if self.replaced_name.is_none() {
                self.show_directory_field(ui, library);
                if self.details.is_none() {
                    for config in detected {
                        if super::welcome::show_detected_game_card(ui, config) {
                            result = Some(GameFormResult::Save(config.clone()));
                        }
                    }
                }
            }
            if self.details.is_some() {
                widgets::show_dialog_body(ui, |ui| self.show_details(ui));
            }
            if let Some(error_message) = &self.error_message {
                widgets::show_error(ui, error_message);
            }
            let show_remove_button = |ui: &mut Ui| {
                let Some(name) = &self.replaced_name else { return };
                if ui
                    .button("Remove from the list")
                    .on_hover_text("The game's files stay as they are")
                    .clicked()
                {
                    result = Some(GameFormResult::Remove(name.clone()));
                }
            };
            let confirm_label = if self.replaced_name.is_some() { "Save" } else { "Add" };
            if widgets::show_dialog_buttons(
                ui,
                confirm_label,
                self.details.is_some() && self.detected_config.get_progress().is_none(),
                show_remove_button,
            ) {
                result = self.details.as_ref().map(|details| GameFormResult::Save(details.build_config()));
            }
        });
        result.or(dismissed.then_some(GameFormResult::Cancel))
    }

    fn show_directory_field(&mut self, ui: &mut Ui, library: &GameLibrary) {
        widgets::show_hint(
            ui,
            "Choose the folder that the game is installed in, or the one that holds its mods.",
        );
        let (field, _) = self.directory_field.show_field(ui, "The game's folder");
        widgets::set_default_focus(ui, &field);
        if self.details.is_none() {
            self.directory_field.show_suggestions(ui, &field);
        }
        let Some(directory) = self.directory_field.get_path() else { return };
        let previous_generation = self.detected_config.generation;
        let detected_config = self.detected_config.request_value(ui.ctx(), directory.clone(), || {
            let directory = directory.clone();
            let host = library.host.clone();
            move |_: &_| match directory.try_exists() {
                // The path is probably incomplete.
                Ok(false) => Err("Nothing is at this path.".into()),
                _ => identify_game(&directory, None, host.as_ref()).map_err(|error| error.to_string()),
            }
        });
        if detected_config.generation != previous_generation {
            let config = detected_config.get_latest_value().and_then(|detection| detection.as_ref().ok());
            self.details = config.and_then(|config| {
                GameDetails::from_config(GameConfig {
                    name: library.generate_unique_name(&config.name),
                    ..config.clone()
                })
            });
            self.error_message = None;
        }
        match detected_config.get_latest_value() {
            Some(Ok(config)) => {
                ui.colored_label(get_palette(ui).success, format!("✓ This is {}.", config.name));
            }
            Some(Err(error_message)) => {
                widgets::show_hint(ui, error_message);
                widgets::show_menu(ui, "Kind of game", "Set it up by hand", |ui| {
                    for kind in GAME_KINDS {
                        if widgets::show_menu_item(ui, kind.title, false) {
                            let mut config = GameConfig::new(kind, library.generate_unique_name(kind.title));
                            if let Some(role) = kind.roles.first() {
                                config = config.with_root(role.name, &directory);
                            }
                            self.details = GameDetails::from_config(config);
                        }
                    }
                });
            }
            None => {}
        }
    }

    fn show_details(&mut self, ui: &mut Ui) {
        let Some(GameDetails { kind, config, root_fields }) = &mut self.details else { return };
        ui.add_space(4.0);
        show_labeled_field(ui, "Name", |ui| {
            widgets::show_text_field(ui, &mut config.name, "Name", "", 240.0);
        });
        widgets::show_section_heading(ui, "Folders");
        if root_fields.len() > 1 {
            widgets::show_hint(ui, "Leave empty any that this copy of the game does not have.");
        }
        for (role, field) in kind.roles.iter().zip(root_fields) {
            show_labeled_field(ui, role.label, |ui| {
                field.show_field(ui, role.label);
            });
        }
        if !kind.settings.is_empty() {
            widgets::show_section_heading(ui, "Rules");
        }
        for setting in kind.settings {
            let suggestions = self
                .snapshot
                .as_ref()
                .map_or_default(|snapshot| snapshot.game.suggest_setting_values(setting.key));
            show_labeled_field(ui, setting.label, |ui| show_setting_field(ui, config, setting, &suggestions));
        }
    }
}

fn show_labeled_field(ui: &mut Ui, label: &str, show_field: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(vec2(215.0, 28.0), Layout::left_to_right(Align::Center), |ui| {
            ui.take_available_width();
            ui.add(egui::Label::new(RichText::new(label).weak()).truncate());
        });
        show_field(ui);
    });
}

fn show_setting_field(ui: &mut Ui, config: &mut GameConfig, setting: &Setting, suggestions: &[String]) {
    let mut value = setting.read_value(config).to_owned();
    let show_choices = |ui: &mut Ui, value: &mut String, choices: &[&str]| {
        for &choice in choices {
            if widgets::show_menu_item(ui, choice, choice == value) {
                *value = choice.into();
            }
        }
    };
    if let SettingType::OneOf(choices) = setting.values {
        widgets::show_menu(ui, setting.label, &value.clone(), |ui| show_choices(ui, &mut value, choices));
    } else {
        widgets::show_text_field(ui, &mut value, setting.label, "None", 240.0);
        let choices: Vec<&str> = suggestions.iter().map(String::as_str).collect();
        if !choices.is_empty() {
            widgets::show_menu(ui, &format!("Choose {}", setting.key), "Choose", |ui| {
                show_choices(ui, &mut value, &choices)
            });
        }
    }
    if value != setting.read_value(config) {
        config.settings.insert(setting.key.into(), value);
    }
}
