//! The what-if controls of Quake engines, which preview another mod, version or server without saving it.

mod changes;
mod server;

use eframe::egui::{Frame, Label, Margin, RichText, ScrollArea, Ui};

use crate::games::idtech3::IdTech3Game;
use crate::games::idtech3::pure::PureMode;
use crate::games::idtech3::settings::{PURE_LIST, PURE_MODE};
use crate::games::tremulous::settings::VERSION;
use crate::gui::extensions::{InspectedKey, PageExtension};
use crate::gui::task::AsyncValue;
use crate::gui::theme::{GAP, GUTTER, NARROW_ROW_WIDTH, get_palette};
use crate::gui::view::{PageRequest, PageView, TabId};
use crate::gui::widgets;
use crate::model::{GameSnapshot, Setting, SettingType};
use crate::resolver::{DirectoryId, KeyId};
use crate::text::CountNoun;
use changes::{KeyChange, WhatIfDiff};
use server::PureListEditor;

/// The minimum width per control. Below it, the controls collapse into a menu.
const MIN_CONTROL_WIDTH: f32 = 115.0;

/// Adds the preview settings to Overrides, and marks the keys whose winner they change.
#[derive(Default)]
pub(super) struct WhatIfExtension {
    changes: AsyncValue<u64, Result<WhatIfDiff, String>>,
    pure_list_editor: PureListEditor,
    /// Whether the controls are in a menu because the row is too narrow.
    is_collapsed: bool,
}

impl WhatIfExtension {
    fn get_changes(&self) -> Option<&WhatIfDiff> {
        self.changes.get_latest_value()?.as_ref().ok()
    }

    /// Shows the pure list editor and the "Changes only" toggle where they apply.
    fn show_extra_controls(&mut self, ui: &mut Ui, view: &mut PageView<'_>, game: &IdTech3Game) {
        if is_pure_preview(view)
            && let Some(list) = self.pure_list_editor.show_menu(
                ui,
                game,
                view.session.revision,
                get_setting_value(view, &PURE_LIST),
            )
        {
            set_preview_settings(view, vec![(&PURE_LIST, list)]);
        }
        if let Some(changes) = self.get_changes() {
            let mut changes_only = view.focus.filter.keys.is_some();
            widgets::show_toggle(ui, &mut changes_only, "Changes only");
            view.focus.filter.keys = changes_only.then(|| changes.keys.clone());
        }
    }

    fn show_banner(&self, ui: &mut Ui, view: &mut PageView<'_>) {
        if !is_preview_active(view) {
            return;
        }
        let status = match self.changes.get_latest_value() {
            Some(Ok(changes)) => format!("Against the real game: {}.", changes.format_summary()),
            Some(Err(error)) => format!("⚠ It could not be compared with the real game. {error}"),
            None => "Comparing…".into(),
        };
        let text = match view.focus.tab {
            TabId::OVERRIDES if self.is_collapsed => {
                format!("What if {}? {status}", describe_preview_settings(view).join(", "))
            }
            TabId::OVERRIDES => format!("A what-if, which writes nothing. {status}"),
            _ => "This shows the what-if set in Overrides. Ticking still changes the real game.".into(),
        };
        if widgets::show_banner(ui, get_palette(ui).accent_text, &[text], "End the what-if") {
            view.requests.push(PageRequest::SetPreviewSettings(Vec::new()));
        }
    }
}

impl PageExtension for WhatIfExtension {
    fn update_frame(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let control_count = view
            .snapshot
            .downcast_source::<IdTech3Game>()
            .map_or(0, |game| game.engine.spec.preview_settings.len());
        self.is_collapsed =
            ui.available_width() < (MIN_CONTROL_WIDTH * control_count as f32).max(NARROW_ROW_WIDTH);
        if !is_preview_active(view) {
            view.focus.badge_version += std::mem::take(&mut self.changes).generation;
            view.focus.filter.keys = None;
            return;
        }
        let generation = self.changes.generation;
        // `view.snapshot` reflects the preview settings only after the session has rescanned.
        if view
            .preview_settings
            .iter()
            .all(|(key, value)| view.snapshot.config.settings.get(key) == Some(value))
        {
            self.changes.request_value(ui.ctx(), view.session.revision, || {
                let snapshot = view.snapshot.clone();
                let saved_config =
                    snapshot.kind.apply_profile_settings(view.saved_config, &snapshot.get_profile().play);
                move |progress: &_| {
                    WhatIfDiff::compute(&snapshot, saved_config, progress).map_err(|error| error.to_string())
                }
            });
        }
        view.focus.badge_version += self.changes.generation - generation;
        if let Some((filter, changes)) = view.focus.filter.keys.as_mut().zip(self.get_changes()) {
            filter.clone_from(&changes.keys);
        }
        if view.focus.tab != TabId::OVERRIDES {
            self.show_banner(ui, view);
        }
    }

    fn extend_overrides_toolbar(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let Some(game) = view.snapshot.downcast_source::<IdTech3Game>() else { return };
        show_engine_menu(ui, view, game);
        if self.is_collapsed {
            widgets::show_menu(ui, "What if", "What if", |ui| show_setting_controls(ui, view, game));
        }
    }

    fn show_tree_header(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let Some(game) = view.snapshot.downcast_source::<IdTech3Game>() else { return };
        if !self.is_collapsed || self.get_changes().is_some() || is_pure_preview(view) {
            ui.add_space(-GAP);
            Frame::NONE.inner_margin(Margin::symmetric(GUTTER as i8, 0)).show(ui, |ui| {
                ui.horizontal_wrapped(|ui| {
                    if !self.is_collapsed {
                        ui.label(RichText::new("What if").weak());
                        show_setting_controls(ui, view, game);
                    }
                    self.show_extra_controls(ui, view, game);
                });
            });
        }
        self.show_banner(ui, view);
    }

    fn get_key_badge(&self, _: &GameSnapshot, key: KeyId) -> Option<&'static str> {
        self.get_changes()?.by_key.get(&key).map(KeyChange::get_badge)
    }

    fn get_directory_badge(&self, _: &GameSnapshot, directory: DirectoryId) -> Option<String> {
        let count = *self.get_changes()?.directory_counts.get(&directory)?;
        Some(CountNoun::new("change", "changes").format_count(count))
    }

    fn inspect_key(&mut self, ui: &mut Ui, _: &mut PageView<'_>, inspected: &InspectedKey<'_>) {
        if inspected.is_asset {
            return;
        }
        let change = self.get_changes().and_then(|changes| changes.by_key.get(&inspected.key));
        let text = match change {
            None => return,
            Some(KeyChange::Added) => "The real game does not load it.".into(),
            Some(KeyChange::Changed(winner) | KeyChange::Removed(winner)) => {
                format!("The real game loads it from {}.", winner.id)
            }
        };
        widgets::show_section_heading(ui, "What if");
        ui.add(Label::new(text).wrap());
    }
}

/// Shows the menu that selects the engine. The choice is saved, because it determines the patch pak's
/// location.
fn show_engine_menu(ui: &mut Ui, view: &mut PageView<'_>, game: &IdTech3Game) {
    let Some(selector) = game.engine.selector else { return };
    widgets::show_menu(
        ui,
        selector.label,
        &format!("{}: {}", selector.label, game.engine.spec.title),
        |ui| {
            ui.set_width(260.0);
            if let Some(remark) = &game.engine.remark {
                widgets::show_hint(ui, remark);
            }
            if let Some(selected) = show_setting_choices(ui, view, selector) {
                view.requests.push(PageRequest::SaveConfig(
                    view.saved_config.clone().with_setting(selector.key, selected),
                ));
            }
        },
    );
}

fn show_setting_controls(ui: &mut Ui, view: &mut PageView<'_>, game: &IdTech3Game) {
    let mut edits = Vec::new();
    for setting in
        game.engine.spec.preview_settings.iter().filter_map(|key| view.snapshot.kind.find_setting(key))
    {
        edits.extend(show_setting_control(ui, view, setting).map(|value| (setting, value)));
    }
    if edits.iter().any(|(setting, _)| setting.key == PURE_MODE.key)
        && get_setting_value(view, &PURE_LIST).is_empty()
    {
        edits.push((&PURE_LIST, server::format_stock_list(game)));
    }
    if !edits.is_empty() {
        set_preview_settings(view, edits);
    }
}

/// Applies `edits` to the preview settings. A value that equals the saved one removes its preview setting.
fn set_preview_settings(view: &mut PageView<'_>, edits: Vec<(&Setting, String)>) {
    let mut settings = view.preview_settings.to_vec();
    for (setting, value) in edits {
        settings.retain(|(key, _)| key != setting.key);
        if value != get_baseline_value(view, setting) {
            settings.push((setting.key.into(), value));
        }
    }
    view.requests.push(PageRequest::SetPreviewSettings(settings));
}

/// Returns the value of `setting` without any preview: the active profile's, or else the game's.
fn get_baseline_value<'a>(view: &PageView<'a>, setting: &Setting) -> &'a str {
    let profile_value = view.snapshot.get_profile().play.settings.get(setting.key);
    profile_value.map_or_else(|| setting.read_value(view.saved_config), String::as_str)
}

/// Returns the latest requested value of `setting`, which `view.snapshot` may not reflect yet.
fn get_setting_value<'a>(view: &PageView<'a>, setting: &Setting) -> &'a str {
    let preview_setting = view.preview_settings.iter().find(|(key, _)| key == setting.key);
    preview_setting.map_or_else(|| get_baseline_value(view, setting), |(_, value)| value)
}

fn is_pure_preview(view: &PageView<'_>) -> bool {
    PureMode::from_name(get_setting_value(view, &PURE_MODE)) != PureMode::Unpure
}

/// Returns whether a preview setting has an effect. The pure list is kept but ignored while the server is
/// unpure.
fn is_preview_active(view: &PageView<'_>) -> bool {
    view.preview_settings.iter().any(|(key, _)| key != PURE_LIST.key || is_pure_preview(view))
}

/// Formats each preview setting as its label and value.
fn describe_preview_settings(view: &PageView<'_>) -> Vec<String> {
    let settings = view.preview_settings.iter().filter(|(key, _)| key != PURE_LIST.key);
    let resolved_settings =
        settings.filter_map(|(key, value)| Some((view.snapshot.kind.find_setting(key)?, value)));
    let descriptions: Vec<_> = resolved_settings
        .map(|(setting, value)| format!("{}: {}", setting.label, format_setting_value(setting, value)))
        .collect();
    if descriptions.is_empty() { vec!["the server lists these".into()] } else { descriptions }
}

fn format_setting_value<'a>(setting: &Setting, value: &'a str) -> &'a str {
    match value {
        "" if setting.key == VERSION.key => "current",
        "" => "none",
        _ => value,
    }
}

/// Shows the toggle or menu of `setting`, and returns the new value if the user selected one.
fn show_setting_control(ui: &mut Ui, view: &PageView<'_>, setting: &Setting) -> Option<String> {
    let value = get_setting_value(view, setting);
    if let SettingType::OneOf(["off", "on"]) = setting.values {
        let mut enabled = value == "on";
        return widgets::show_toggle(ui, &mut enabled, setting.label)
            .changed()
            .then(|| if enabled { "on" } else { "off" }.into());
    }
    let text = format!("{}: {}", setting.label, format_setting_value(setting, value));
    widgets::show_menu(ui, setting.label, &text, |ui| show_setting_choices(ui, view, setting)).flatten()
}

fn show_setting_choices(ui: &mut Ui, view: &PageView<'_>, setting: &Setting) -> Option<String> {
    let choices: Vec<String> = match setting.values {
        SettingType::OneOf(choices) => choices.iter().map(|&choice| choice.into()).collect(),
        _ => [String::new()]
            .into_iter()
            .chain(view.snapshot.game.suggest_setting_values(setting.key))
            .collect(),
    };
    ui.set_min_width(180.0);
    let current_value = get_setting_value(view, setting);
    let mut selected = None;
    let area = ScrollArea::vertical().min_scrolled_height(300.0).max_height(300.0);
    area.show_rows(ui, ui.spacing().interact_size.y, choices.len(), |ui, visible_rows| {
        for choice in &choices[visible_rows] {
            if widgets::show_menu_item(ui, format_setting_value(setting, choice), choice == current_value) {
                selected = Some(choice.clone());
            }
        }
    });
    selected
}
