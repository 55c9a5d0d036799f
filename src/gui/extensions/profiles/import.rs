//! The dialog that shows what an import would add.

use std::path::PathBuf;

use eframe::egui::{Label, RichText, ScrollArea, Ui};

use crate::Result;
use crate::gui::task::BackgroundTask;
use crate::gui::view::PageView;
use crate::gui::widgets;
use crate::intents::profile_exchange::{ImportPreview, ImportProfile};
use crate::text::CountNoun;

/// The text of an [`ImportPreview`].
struct ImportSummary {
    sentence: String,
    /// The heading and the rows of each list.
    sections: Vec<(String, Vec<String>)>,
}

impl ImportSummary {
    fn from_preview(preview: ImportPreview) -> Self {
        let added_bytes = preview.added_mods.iter().map(|added| added.size_bytes).sum();
        let added_rows = preview.added_mods.iter().map(|added| match &added.original_name {
            Some(name) => format!("{name}, as {}: yours is different, and stays", added.get_name()),
            None => added.get_name(),
        });
        let sections = [
            (format!("To add, {}", widgets::format_size(added_bytes)), added_rows.collect()),
            ("Missing: not in this file".into(), preview.missing_mods.clone()),
            ("Already here".into(), preview.present_mods.clone()),
        ];
        let mod_count = sections.iter().map(|(_, rows): &(String, Vec<String>)| rows.len()).sum::<usize>();
        Self {
            sentence: format!(
                "{} has {}, {} and {}.",
                preview.profile_name,
                CountNoun::MOD.format_count(mod_count),
                CountNoun::new("pin", "pins").format_count(preview.pin_count),
                CountNoun::new("replacement", "replacements").format_count(preview.replacement_count)
            ),
            sections: sections.into_iter().filter(|(_, rows)| !rows.is_empty()).collect(),
        }
    }
}

/// Reads one file in the background, and asks whether to import it.
pub(super) struct ImportDialog {
    file: PathBuf,
    preview_task: Option<BackgroundTask<Result<ImportSummary>>>,
    summary: Option<ImportSummary>,
    should_switch: bool,
}

impl ImportDialog {
    pub(super) fn new(ui: &Ui, view: &PageView<'_>, file: PathBuf) -> Self {
        let snapshot = view.snapshot.clone();
        let game_config = view.saved_config.clone();
        let path = file.clone();
        let preview_task = BackgroundTask::spawn(ui.ctx(), move |progress| {
            ImportPreview::read(&snapshot, &game_config, &path, progress).map(ImportSummary::from_preview)
        });
        Self { file, preview_task: Some(preview_task), summary: None, should_switch: true }
    }

    /// Shows the dialog, submits the import once it is confirmed, and returns whether the dialog has closed.
    pub(super) fn show_dialog(&mut self, ui: &Ui, view: &mut PageView<'_>) -> bool {
        match BackgroundTask::take_result(&mut self.preview_task) {
            Some(Ok(summary)) => self.summary = Some(summary),
            Some(Err(error)) => {
                view.show_error(&error);
                return true;
            }
            None => {}
        }
        let mut confirmed = false;
        let dismissed = widgets::show_dialog(ui.ctx(), "Import this profile?", 480.0, |ui| {
            if let Some(task) = &self.preview_task {
                ui.horizontal(|ui| widgets::show_progress(ui, &task.progress, "Reading…"));
            }
            if let Some(summary) = &self.summary {
                ui.label(&summary.sentence);
                for (heading, rows) in &summary.sections {
                    show_name_list(ui, heading, rows);
                }
                widgets::show_hint(
                    ui,
                    "Your own mods and profiles stay as they are. One Undo takes it back.",
                );
            }
            confirmed = widgets::show_dialog_buttons(ui, "Import", self.summary.is_some(), |ui| {
                widgets::show_checkbox(ui, &mut self.should_switch, "Switch to it");
            });
        });
        if confirmed {
            view.submit_intent(ImportProfile {
                file: self.file.clone(),
                name: None,
                activate: self.should_switch,
                game_config: view.saved_config.clone(),
            });
        }
        confirmed || dismissed
    }
}

/// Shows `heading` above a virtual list of `rows`.
pub(crate) fn show_name_list(ui: &mut Ui, heading: &str, rows: &[String]) {
    widgets::show_section_heading(ui, &format!("{heading} ({})", rows.len()));
    let row_height = ui.text_style_height(&eframe::egui::TextStyle::Body);
    let area = ScrollArea::vertical().id_salt(heading).max_height(120.0).auto_shrink([false, true]);
    area.show_rows(ui, row_height, rows.len(), |ui, visible| {
        for row in &rows[visible] {
            ui.add(Label::new(RichText::new(row)).truncate());
        }
    });
}
