//! The dialog in which the user chooses among the competing mods of a download.

use std::path::PathBuf;

use eframe::egui::Ui;

use crate::get_file_name;
use crate::gui::widgets;
use crate::intents::InstallMods;
use crate::state::{AlternativeSelection, DownloadAlternative};
use crate::text::CountNoun;

/// The most mods without a competitor that are listed before the user asks for them.
const MAX_LISTED_OTHERS: usize = 6;

/// A download that awaits a selection.
pub(super) struct AlternativesDialog {
    download: PathBuf,
    /// `suggested` holds each alternative's checkbox state.
    alternatives: Vec<DownloadAlternative>,
    lists_all_others: bool,
}

/// How the user closed an [`AlternativesDialog`].
pub(super) enum DialogResult {
    Confirmed(InstallMods),
    Cancelled,
}

impl AlternativesDialog {
    pub(super) fn new(download: PathBuf, alternatives: &[DownloadAlternative]) -> Self {
        Self {
            download,
            alternatives: DownloadAlternative::sort_by_group(alternatives),
            lists_all_others: false,
        }
    }

    /// Shows the dialog, and returns its result in the frame in which it closes.
    pub(super) fn show_dialog(&mut self, ui: &Ui) -> Option<DialogResult> {
        let mut confirmed = false;
        let dismissed = widgets::show_dialog(ui.ctx(), "Choose what to install", 520.0, |ui| {
            let name = get_file_name(&self.download);
            widgets::show_hint(ui, &format!("{name} holds mods that compete. Tick those you want."));
            widgets::show_dialog_body(ui, |ui| self.show_groups(ui));
            let selected_count = self.alternatives.iter().filter(|alternative| alternative.suggested).count();
            let label = format!("Install {}", CountNoun::MOD.format_count(selected_count));
            confirmed = widgets::show_dialog_buttons(ui, &label, selected_count > 0, |ui| {
                for (text, is_selected) in [("Select all", true), ("Select none", false)] {
                    if ui.button(text).clicked() {
                        for alternative in &mut self.alternatives {
                            alternative.suggested = is_selected;
                        }
                    }
                }
            });
        });
        if !confirmed {
            return dismissed.then_some(DialogResult::Cancelled);
        }
        let selected = self.alternatives.iter().filter(|alternative| alternative.suggested);
        let selection =
            AlternativeSelection::Named(selected.map(|alternative| alternative.name.clone()).collect());
        Some(DialogResult::Confirmed(InstallMods::with_choice([self.download.clone()], &selection)))
    }

    fn show_groups(&mut self, ui: &mut Ui) {
        let has_groups = self.alternatives.iter().any(|alternative| alternative.group.is_some());
        for group in self.alternatives.chunk_by_mut(|a, b| a.group == b.group) {
            let mut listed_count = group.len();
            match &group[0].group {
                Some(reason) => show_group_heading(ui, reason),
                None if has_groups => {
                    show_group_heading(ui, "These compete with nothing");
                    if !self.lists_all_others {
                        listed_count = listed_count.min(MAX_LISTED_OTHERS);
                    }
                }
                None => {}
            }
            for alternative in &mut group[..listed_count] {
                widgets::show_checkbox(ui, &mut alternative.suggested, &alternative.name);
            }
            self.lists_all_others |= widgets::show_more_link(ui, group.len() - listed_count);
        }
    }
}

/// Shows `text` in its own case, because it may contain a path.
fn show_group_heading(ui: &mut Ui, text: &str) {
    ui.add_space(crate::gui::theme::GAP);
    widgets::show_hint(ui, text);
}
