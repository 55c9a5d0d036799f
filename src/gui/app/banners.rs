//! The banners of a game's page: active view settings, sync errors, notes and failures.

use eframe::egui::{Frame, Panel, Ui};

use super::log::LogFile;
use super::notifications::{NotificationKind, NotificationList};
use crate::gui::theme::get_palette;
use crate::gui::view::{PageRequest, PageView};
use crate::gui::widgets;
use crate::manager::Action;

pub(super) fn show_banners(
    ui: &mut Ui,
    view: &mut PageView<'_>,
    notifications: &mut NotificationList,
    log: &LogFile,
) {
    let kind = view.snapshot.kind;
    let view_settings = kind.list_view_settings(view.saved_config);
    if !view_settings.is_empty() {
        let text = format!(
            "This is a view ({}), not what the game loads. Ticking still changes the real game.",
            view_settings.join(", ")
        );
        if widgets::show_banner(ui, get_palette(ui).accent_text, &[text], "Show the real game") {
            view.requests.push(PageRequest::SaveConfig(kind.strip_view_settings(view.saved_config)));
        }
    }
    if view.session.status.sync_error.is_some() || !notifications.is_empty() {
        // These appear asynchronously, so a top panel would shift the rows under the pointer.
        Panel::bottom("notes")
            .frame(Frame::NONE)
            .resizable(false)
            .show(ui, |ui| show_notifications(ui, view, notifications, log));
    }
}

fn show_notifications(
    ui: &mut Ui,
    view: &mut PageView<'_>,
    notifications: &mut NotificationList,
    log: &LogFile,
) {
    let colours = get_palette(ui);
    if let Some(sync_error) = &view.session.status.sync_error
        && widgets::show_banner(ui, colours.warning, &[format!("⚠ {sync_error}")], "Apply again")
    {
        view.requests.push(PageRequest::RunAction(Action::Sync));
    }
    for (kind, colour) in
        [(NotificationKind::Note, colours.accent_text), (NotificationKind::Failure, colours.error)]
    {
        let mut lines = notifications.format_lines(kind);
        if lines.is_empty() {
            continue;
        }
        if kind == NotificationKind::Failure {
            lines.push(format!("This is also in {}", log.as_path().display()));
        }
        if ui.push_id(kind, |ui| widgets::show_banner(ui, colour, &lines, "Dismiss")).inner {
            notifications.dismiss_all(kind);
        }
    }
}
