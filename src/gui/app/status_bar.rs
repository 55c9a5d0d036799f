//! The status bar: the sync status or running job, the latest change, and a summary of the game.

use eframe::egui::{Align, Frame, Label, Layout, Margin, Panel, RichText, Ui};

use crate::gui::theme::{GUTTER, get_palette};
use crate::gui::view::PageRequest;
use crate::gui::widgets;
use crate::manager::{Action, GameSession, SessionStatus};
use crate::model::Severity;

pub(crate) fn show_status_bar(
    ui: &mut Ui,
    session: Option<&GameSession>,
    last_success_message: Option<&str>,
    summary: &str,
    requests: &mut Vec<PageRequest>,
) {
    let frame = Frame::NONE.fill(get_palette(ui).chrome).inner_margin(Margin::symmetric(GUTTER as i8, 0));
    Panel::bottom("status").exact_size(32.0).frame(frame).show(ui, |ui| {
        ui.style_mut().override_font_id = Some(eframe::egui::FontId::proportional(13.0));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.weak(summary);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                if let Some(session) = session.filter(|session| session.snapshot.is_some()) {
                    show_sync_status(ui, session);
                    ui.add_space(8.0);
                    if let Some(message) = last_success_message {
                        show_last_change(ui, session, message, requests);
                    }
                }
            });
        });
    });
}

fn show_sync_status(ui: &mut Ui, session: &GameSession) {
    let colours = get_palette(ui);
    match (session.get_current_job().filter(|job| !job.is_preemptible), &session.status.sync_error) {
        (Some(job), _) => widgets::show_progress(ui, &job.progress, "Updating the game"),
        (None, _) if !session.status.pending_steps.is_empty() => {
            let steps = &session.status.pending_steps;
            let change_count = crate::text::CountNoun::new("change", "changes").format_count(steps.len());
            let labels: Vec<&str> = steps.iter().map(|step| step.label.as_str()).collect();
            ui.label(format!("Applies when the game closes: {change_count}"))
                .on_hover_text(labels.join("\n"));
        }
        (None, _) if session.is_writing() => {
            ui.label("Updating the game");
        }
        (None, Some(_)) => {
            ui.colored_label(colours.warning, "⚠ The game may not match what is shown");
        }
        (None, None) if has_errors(session) => {
            ui.colored_label(colours.error, "✗ The game will not work: see Health");
        }
        (None, None) => {
            ui.colored_label(colours.success, "✓ All changes applied");
        }
    }
}

fn has_errors(session: &GameSession) -> bool {
    let mut findings = session.findings.iter().flat_map(|findings| findings.iter());
    findings.any(|finding| finding.severity == Severity::Error)
}

fn show_last_change(ui: &mut Ui, session: &GameSession, message: &str, requests: &mut Vec<PageRequest>) {
    ui.scope(|ui| {
        ui.set_max_width((ui.available_width() - 70.0).max(0.0));
        ui.add(Label::new(RichText::new(message).weak()).truncate());
    });
    let matches_message = |step_label: &Option<String>| {
        step_label.as_ref().is_some_and(|step_label| message.ends_with(step_label.as_str()))
    };
    let SessionStatus { undo_label, redo_label, .. } = &session.status;
    let (label, action) = if matches_message(redo_label) && redo_label.as_deref() != Some(message) {
        ("Redo", Action::Redo)
    } else if matches_message(undo_label) || (session.is_writing() && session.status.bisect_state.is_none()) {
        ("Undo", Action::Undo)
    } else {
        return;
    };
    if ui.link(label).clicked() {
        requests.push(PageRequest::RunAction(action));
    }
}
