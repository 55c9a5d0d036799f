//! The profile menu.

mod import;
mod options;

use std::collections::VecDeque;
use std::path::PathBuf;

use eframe::egui::{ScrollArea, Ui};

use import::ImportDialog;
use options::PlayOptionsDialog;

use super::PageExtension;
use crate::gui::task::BackgroundTask;
use crate::gui::view::PageView;
use crate::gui::widgets::{self, PathPickerMode, PathPrompt};
use crate::intents::profile::{self, ChangeProfiles};
use crate::intents::profile_exchange::{self, BundleExport, ExportedProfile};
use crate::manager::SessionMessage;
use crate::state::InstallOutcome;

/// Adds the menu that switches, edits, imports and exports profiles.
#[derive(Default)]
pub(crate) struct ProfilesExtension {
    name_dialog: Option<ProfileNameDialog>,
    import_prompt: Option<PathPrompt>,
    options_dialog: Option<PlayOptionsDialog>,
    /// The files that wait for an [`ImportDialog`].
    import_queue: VecDeque<PathBuf>,
    import_dialog: Option<ImportDialog>,
    /// The payload is whether to include the mods.
    export_prompt: Option<PathPrompt<bool>>,
    export_task: Option<BackgroundTask<crate::Result<Vec<String>>>>,
}

#[derive(Clone, Copy, PartialEq)]
enum ProfileOperation {
    Create,
    Copy,
    Rename,
}

/// The dialog that asks for a profile's name.
struct ProfileNameDialog {
    operation: ProfileOperation,
    name: String,
    should_switch: bool,
}

impl ProfileNameDialog {
    /// Shows the dialog, submits its intent once it is confirmed, and returns whether it has closed.
    fn show_dialog(&mut self, ui: &Ui, view: &mut PageView<'_>) -> bool {
        let profiles = &view.snapshot.profiles;
        let from = profiles.name.clone();
        let is_rename = self.operation == ProfileOperation::Rename;
        let (heading, confirm_label, help_text) = match self.operation {
            ProfileOperation::Create => ("New profile", "Create", "It starts with every mod off.".into()),
            ProfileOperation::Copy => {
                ("Copy profile", "Copy", format!("It starts with the mods, order and pins of {from}."))
            }
            ProfileOperation::Rename => {
                ("Rename profile", "Rename", "Its mods, order and pins stay as they are.".into())
            }
        };
        let mut confirmed_name = None;
        let dismissed = widgets::show_dialog(ui.ctx(), heading, 380.0, |ui| {
            widgets::show_hint(ui, &help_text);
            let field = widgets::show_text_field(ui, &mut self.name, "Name", "Name", ui.available_width());
            widgets::set_default_focus(ui, &field);
            widgets::select_text_on_focus(ui, &field, &self.name);
            let name = profile::validate_new_name(profiles, &self.name, is_rename.then_some(&from));
            if let Err(error) = &name
                && !self.name.is_empty()
            {
                widgets::show_error(ui, error);
            }

            let show_switch_checkbox = |ui: &mut Ui| {
                if !is_rename {
                    widgets::show_checkbox(ui, &mut self.should_switch, "Switch to it");
                }
            };
            if widgets::show_dialog_buttons(ui, confirm_label, name.is_ok(), show_switch_checkbox) {
                confirmed_name = name.ok().map(str::to_owned);
            }
        });
        let Some(name) = confirmed_name else { return dismissed };
        view.submit_intent(match self.operation {
            ProfileOperation::Create => ChangeProfiles::Create(name.clone()),
            ProfileOperation::Copy => ChangeProfiles::Copy { from, name: name.clone() },
            ProfileOperation::Rename => ChangeProfiles::Rename { from, name: name.clone() },
        });
        if self.should_switch && !is_rename {
            view.submit_intent(ChangeProfiles::Switch(name));
        }
        true
    }
}

impl ProfilesExtension {
    fn show_menu(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let profiles = &view.snapshot.profiles;
        let names: Vec<&str> = profile::list_profiles(profiles).into_iter().map(|(name, _)| name).collect();
        ui.set_width(240.0);
        ScrollArea::vertical().max_height(180.0).show(ui, |ui| {
            for &name in &names {
                if widgets::show_menu_item(ui, name, name == profiles.name) {
                    view.submit_intent(ChangeProfiles::Switch(name.into()));
                }
            }
        });
        ui.separator();
        for (operation, label) in [
            (ProfileOperation::Create, "New…"),
            (ProfileOperation::Copy, "Copy…"),
            (ProfileOperation::Rename, "Rename…"),
        ] {
            if widgets::show_menu_item(ui, label, false) {
                let name =
                    if operation == ProfileOperation::Rename { profiles.name.clone() } else { String::new() };
                self.name_dialog = Some(ProfileNameDialog { operation, name, should_switch: true });
            }
        }
        if widgets::show_menu_item(ui, "How it plays…", false) {
            self.options_dialog = Some(PlayOptionsDialog(view.snapshot.get_profile().play.clone()));
        }
        if names.len() > 1 {
            widgets::show_menu(ui, "Delete", "Delete", |ui| {
                ScrollArea::vertical().show(ui, |ui| {
                    for &name in names.iter().filter(|&&name| name != profiles.name) {
                        if ui.button(name).accessible_name(format!("Delete {name}")).clicked() {
                            view.submit_intent(ChangeProfiles::Delete(name.into()));
                            ui.close();
                        }
                    }
                });
            });
        }
        ui.separator();
        if widgets::show_menu_item(ui, "Import…", false) {
            let help_text = "Choose a bundle (.zip) or a list (.ron). You will see what it adds first.";
            self.import_prompt =
                Some(PathPrompt::new((), "Import a profile", help_text, "Import", PathPickerMode::File));
        }
        for (label, with_mods, extension, help_text) in [
            (
                "Export with mods…",
                true,
                "zip",
                "One zip with the mods, their order, your pins and your changes.",
            ),
            ("Export…", false, "ron", "The file lists the mods, their order and the pins. It holds no mods."),
        ] {
            if widgets::show_menu_item(ui, label, false) {
                let sanitize_character =
                    |c: char| if c.is_alphanumeric() || " -_".contains(c) { c } else { '_' };
                let stem: String = profiles.name.chars().map(sanitize_character).collect();
                let mode = PathPickerMode::Save(format!("{stem}.{extension}"));
                self.export_prompt =
                    Some(PathPrompt::new(with_mods, "Export this profile", help_text, "Export", mode));
            }
        }
        if widgets::show_menu_item(ui, "Copy the list as text", false) {
            ui.copy_text(profile_exchange::format_profile_lines(view.snapshot).join("\n"));
            view.show_message(SessionMessage::Note("The list is on the clipboard.".into()));
        }
    }

    fn update_import(&mut self, ui: &Ui, view: &mut PageView<'_>) {
        if let Some(((), files)) = PathPrompt::show_dialog(&mut self.import_prompt, ui.ctx()) {
            self.import_queue.extend(files);
        }
        if self.import_dialog.is_none() {
            self.import_dialog = self.import_queue.pop_front().map(|file| ImportDialog::new(ui, view, file));
        }
        self.import_dialog.take_if(|dialog| dialog.show_dialog(ui, view));
    }

    fn update_export(&mut self, ui: &Ui, view: &mut PageView<'_>) {
        if let Some((with_mods, mut files)) = PathPrompt::show_dialog(&mut self.export_prompt, ui.ctx())
            && let Some(file) = files.pop()
        {
            let snapshot = view.snapshot.clone();
            let game_config = view.saved_config.clone();
            self.export_task = Some(BackgroundTask::spawn(ui.ctx(), move |progress| {
                let name = &snapshot.profiles.name;
                let snapshot =
                    profile_exchange::resolve_with_profile(&snapshot, &game_config, name, progress)?;
                let mut messages = vec![format!("Exported {name} to {}.", file.display())];
                if with_mods {
                    let bundle = BundleExport::from_snapshot(&snapshot, progress)?;
                    bundle.write_file(&file, progress)?;
                    messages.extend(bundle.notes);
                } else {
                    ExportedProfile::from_snapshot(&snapshot, progress)?.write_file(&file)?;
                }
                Ok(messages)
            }));
        }
        match BackgroundTask::take_result(&mut self.export_task) {
            Some(Ok(messages)) => {
                for message in messages {
                    view.show_message(SessionMessage::Note(message));
                }
            }
            Some(Err(error)) => view.show_error(&error),
            None => {}
        }
        self.export_task.take_if(|task| {
            widgets::show_dialog(ui.ctx(), "Exporting", 440.0, |ui| {
                ui.horizontal(|ui| widgets::show_progress(ui, &task.progress, "Reading…"));
            })
        });
    }
}

impl PageExtension for ProfilesExtension {
    fn show_header_controls(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let name = widgets::shorten_name(&view.snapshot.profiles.name);
        let text = if ui.available_width() < 190.0 { name } else { format!("Profile: {name}") };
        widgets::show_menu(ui, "Profile", &text, |ui| self.show_menu(ui, view));
    }

    fn update_frame(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if let Some(name_dialog) = &mut self.name_dialog
            && name_dialog.show_dialog(ui, view)
        {
            self.name_dialog = None;
        }
        self.options_dialog.take_if(|dialog| dialog.show_dialog(ui, view));
        self.update_import(ui, view);
        self.update_export(ui, view);
    }

    fn handle_install_outcomes(&mut self, outcomes: &[(PathBuf, InstallOutcome)]) {
        let bundles = outcomes.iter().filter(|(_, outcome)| matches!(outcome, InstallOutcome::ProfileBundle));
        self.import_queue.extend(bundles.map(|(path, _)| path.clone()));
    }

    fn handle_dropped_files(&mut self, _: &mut PageView<'_>, paths: &[PathBuf]) -> bool {
        let is_profile =
            |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"));
        let is_handled = self.import_prompt.is_some() || paths.iter().all(is_profile);
        if is_handled {
            self.import_prompt = None;
            self.import_queue.extend(paths.iter().cloned());
        }
        is_handled
    }
}
