//! The banner that explains a run: its error, the mod that it points to, and the way back.

use eframe::egui::{Frame, Label, Margin, RichText, ScrollArea, TextStyle, Ui};

use crate::gui::extensions::bisect::unload_mod;
use crate::gui::theme::{self, GAP, GUTTER, get_palette};
use crate::gui::view::{PageRequest, PageView};
use crate::gui::widgets::{self, create_outlined_button};
use crate::manager::Action;
use crate::manager::bisect::{BisectAction, list_candidate_mods};
use crate::manager::runs::{RestoreLastGoodRun, RunOutcome, RunReport};
use crate::resolver::LayerOrigin;

/// Shows `report`, and returns whether the user is done with it.
pub(super) fn show_run_banner(ui: &mut Ui, view: &mut PageView<'_>, report: &RunReport) -> bool {
    let is_failed = report.outcome == RunOutcome::Failed;
    let colour = if is_failed { get_palette(ui).error } else { get_palette(ui).accent_text };
    let frame =
        Frame::NONE.fill(colour.gamma_multiply(0.12)).inner_margin(Margin::symmetric(GUTTER as i8, 12));
    let banner = frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 4.0;
        let headline = report.format_headline(&view.saved_config.name);
        ui.add(Label::new(RichText::new(headline).font(theme::get_semibold_font(15.0))).wrap());
        if is_failed {
            show_explanation(ui, report);
        }
        ui.add_space(GAP / 2.0);
        ui.horizontal_wrapped(|ui| {
            let is_handled = is_failed && show_recovery_buttons(ui, view, report);
            if ui.add(create_outlined_button(ui, "Open the output")).clicked() {
                view.requests.push(PageRequest::OpenDirectory(report.directory.clone()));
            }
            let close_button = ui.add(create_outlined_button(ui, "Close"));
            close_button.accessible_name("Close the run's report").clicked() || is_handled
        })
        .inner
    });
    banner.inner
}

fn show_explanation(ui: &mut Ui, report: &RunReport) {
    if let Some(line) = &report.error_line {
        ui.add(Label::new(RichText::new(line).monospace()).wrap().selectable(true));
    }
    for suspect in &report.suspects {
        ui.add(Label::new(suspect.format_sentence()).wrap());
    }
    ui.weak(report.format_changes_heading());
    let area = ScrollArea::vertical().id_salt("run changes").max_height(84.0).auto_shrink([false, true]);
    let row_height = ui.text_style_height(&TextStyle::Body);
    area.min_scrolled_height(0.0).show_rows(ui, row_height, report.changes.len(), |ui, visible| {
        for change in &report.changes[visible] {
            ui.add(Label::new(format!("•  {change}")).truncate());
        }
    });
}

/// Shows the buttons that may repair the game, and returns whether one was clicked.
fn show_recovery_buttons(ui: &mut Ui, view: &mut PageView<'_>, report: &RunReport) -> bool {
    let request_count = view.requests.len();
    // A bisect refuses other changes, and has its own buttons.
    if view.session.status.bisect_state.as_ref().is_some_and(|state| state.is_in_progress()) {
        return false;
    }
    if !report.changes.is_empty()
        && widgets::show_primary_button(ui, "Go back to the last good run").clicked()
    {
        view.submit_intent(RestoreLastGoodRun { game_config: view.saved_config.clone() });
    }
    let snapshot = view.snapshot;
    for suspect in &report.suspects {
        let layer = snapshot.content.find_layer_id(&suspect.id).map(|id| snapshot.content.get_layer(id));
        let can_disable = layer.is_some_and(|layer| {
            layer.origin == LayerOrigin::Mod && !layer.is_locked() && snapshot.get_profile().is_enabled(layer)
        });
        if can_disable && ui.add(create_outlined_button(ui, &format!("Turn off {}", suspect.name))).clicked()
        {
            unload_mod(view, &suspect.id);
        }
    }
    if list_candidate_mods(snapshot).next().is_some()
        && ui.add(create_outlined_button(ui, "Search for the cause")).clicked()
    {
        let action = Action::Bisect(BisectAction::Start { kept_mods: Vec::new() });
        view.requests.push(PageRequest::RunAction(action));
    }
    view.requests.len() > request_count
}
