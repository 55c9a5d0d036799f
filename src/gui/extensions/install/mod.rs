//! Installs dropped or chosen downloads, prompts for their alternatives, and removes mods.

mod choice;
mod receipt;

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;

use eframe::egui::{self, Align2, Id, Order, Stroke, Ui};

use self::choice::{AlternativesDialog, DialogResult};
use self::receipt::ReceiptBanner;
use super::PageExtension;
use crate::demo::list_downloads;
use crate::gui::app::commands::AppCommand;
use crate::gui::task::BackgroundTask;
use crate::gui::theme::{self, CORNER_RADIUS, get_palette};
use crate::gui::view::{PageView, TabId};
use crate::gui::widgets::{PathPickerMode, PathPrompt};
use crate::intents::{InstallMods, RemoveMods};
use crate::resolver::{LayerId, LayerOrigin, ModId};
use crate::state::InstallOutcome;

/// Adds Install and Remove to a page.
#[derive(Default)]
pub(crate) struct InstallExtension {
    /// Lists the demo's downloads. The prompt opens when it ends.
    sample_listing_task: Option<BackgroundTask<Vec<PathBuf>>>,
    prompt: Option<PathPrompt>,
    /// The ids of the mods that preceded the running installs. `None` while no install is running.
    previous_mod_ids: Option<HashSet<ModId>>,
    /// The downloads that await a selection.
    pending_choices: VecDeque<AlternativesDialog>,
    /// The report of the latest install.
    receipt: Option<ReceiptBanner>,
}

impl InstallExtension {
    fn open_prompt(&mut self, ui: &Ui, view: &PageView<'_>) {
        let samples = view.samples.to_vec();
        let game_name = view.saved_config.name.clone();
        self.sample_listing_task =
            Some(BackgroundTask::spawn(ui.ctx(), move |_| list_downloads(&game_name, &samples)));
    }

    fn start_install(&mut self, view: &mut PageView<'_>, install: InstallMods) {
        if self.previous_mod_ids.is_none() {
            let layers = view.snapshot.content.iter_layers();
            self.previous_mod_ids = Some(layers.map(|(_, layer)| layer.id.clone()).collect());
        }
        view.submit_intent(install);
    }

    /// Selects the highest newly installed mod once every install is committed.
    fn select_installed_mod(&mut self, view: &mut PageView<'_>) {
        // An install that started in this frame is still in `view.requests`.
        if view.session.has_unsaved_actions() || !view.requests.is_empty() {
            return;
        }
        let Some(previous_mod_ids) = self.previous_mod_ids.take() else { return };
        let mut layers = view.snapshot.content.iter_layers().map(|(_, layer)| layer);
        if view.focus.tab == TabId::MODS
            && let Some(new_mod) =
                layers.find(|layer| layer.origin == LayerOrigin::Mod && !previous_mod_ids.contains(&layer.id))
        {
            view.focus.show_mod(&new_mod.id);
        }
    }

    fn show_alternatives_dialog(&mut self, ui: &Ui, view: &mut PageView<'_>) {
        let Some(result) = self.pending_choices.front_mut().and_then(|dialog| dialog.show_dialog(ui)) else {
            return;
        };
        self.pending_choices.pop_front();
        if let DialogResult::Confirmed(install) = result {
            self.start_install(view, install);
        }
    }
}

impl PageExtension for InstallExtension {
    fn extend_mods_toolbar(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let button = ui.button("+ Install").accessible_name("Install mods");
        if button.on_hover_text(AppCommand::Install.format_tooltip(ui)).clicked() {
            self.open_prompt(ui, view);
        }
    }

    fn extend_game_menu(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if AppCommand::Install.show_menu_button(ui, true) {
            self.open_prompt(ui, view);
            ui.close();
        }
    }

    fn update_frame(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        self.select_installed_mod(view);
        if AppCommand::Install.is_pressed(ui) {
            self.open_prompt(ui, view);
        }
        if view.focus.tab == TabId::MODS
            && AppCommand::Remove.is_pressed(ui)
            && let Some(remove) = create_remove_intent(view, &view.list_selected_mods())
        {
            view.submit_intent(remove);
        }
        if let Some(samples) = BackgroundTask::take_result(&mut self.sample_listing_task) {
            let help_text = "A pak, a map, a zip, 7z, rar or tar archive, or a folder. You can also drop them on the window.";
            let heading = format!("Install mods in {}", view.saved_config.name);
            self.prompt = Some(
                PathPrompt::new((), heading, help_text, "Install", PathPickerMode::Files)
                    .with_extensions(&["pk3", "pak", "zip", "7z", "rar", "tar", "gz", "tgz", "bsp"])
                    .with_samples(samples),
            );
        }
        if let Some(((), downloads)) = PathPrompt::show_dialog(&mut self.prompt, ui.ctx()) {
            self.start_install(view, InstallMods::new(downloads));
        }
        if !view.focus.install_queue.is_empty() {
            let downloads = std::mem::take(&mut view.focus.install_queue);
            self.start_install(view, InstallMods::new(downloads));
        }
        self.show_alternatives_dialog(ui, view);
        self.receipt.take_if(|receipt| receipt.show_banner(ui, view));
        if view.focus.tab == TabId::MODS && ui.input(|input| !input.raw.hovered_files.is_empty()) {
            paint_drop_overlay(ui, &format!("Drop to install in {}", view.saved_config.name));
        }
    }

    fn handle_dropped_files(&mut self, view: &mut PageView<'_>, paths: &[PathBuf]) -> bool {
        self.prompt = None;
        self.start_install(view, InstallMods::new(paths.iter().cloned()));
        true
    }

    fn handle_install_outcomes(&mut self, outcomes: &[(PathBuf, InstallOutcome)]) {
        let receipts: Vec<_> = outcomes.iter().filter_map(|(_, outcome)| outcome.as_receipt()).collect();
        if !receipts.is_empty() {
            self.receipt = ReceiptBanner::from_receipts(&receipts);
        }
        for (download, outcome) in outcomes {
            if let InstallOutcome::SelectionRequired(alternatives) = outcome {
                self.pending_choices.push_back(AlternativesDialog::new(download.clone(), alternatives));
            }
        }
    }

    fn extend_mod_menu(&mut self, ui: &mut Ui, view: &mut PageView<'_>, selected: &[LayerId]) {
        let Some(remove) = create_remove_intent(view, selected) else { return };
        ui.separator();
        if AppCommand::Remove.show_menu_button(ui, true) {
            view.submit_intent(remove);
        }
    }
}

/// Returns the intent that removes the removable mods of `selected`, or `None` if there are none.
fn create_remove_intent(view: &PageView<'_>, selected: &[LayerId]) -> Option<RemoveMods> {
    let layers = selected.iter().map(|&id| view.snapshot.content.get_layer(id));
    let mods = layers.filter(|layer| layer.origin == LayerOrigin::Mod && !layer.is_locked());
    let mods: Vec<ModId> = mods.map(|layer| layer.id.clone()).collect();
    (!mods.is_empty()).then_some(RemoveMods(mods))
}

pub(crate) fn paint_drop_overlay(ui: &Ui, text: &str) {
    let colours = get_palette(ui);
    let area = ui.max_rect().shrink(theme::GAP);
    let painter = ui.ctx().layer_painter(egui::LayerId::new(Order::Foreground, Id::unique("drop")));
    let outline = Stroke::new(2.0, colours.accent_text);
    painter.rect(
        area,
        CORNER_RADIUS,
        colours.surface.gamma_multiply(0.92),
        outline,
        egui::StrokeKind::Inside,
    );
    painter.text(area.center(), Align2::CENTER_CENTER, text, theme::get_semibold_font(17.0), colours.text);
}
