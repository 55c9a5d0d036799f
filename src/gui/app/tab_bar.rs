//! The row at the top of a game's page: its tabs, the extensions' controls and the game's menu.

use eframe::egui::{self, Align, Frame, Layout, Margin, Panel, Role, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::commands::AppCommand;
use crate::gui::extensions::{PageExtensions, TabDescriptor};
use crate::gui::theme::{self, CORNER_RADIUS, GUTTER, get_palette};
use crate::gui::view::{PageView, TabId};
use crate::gui::widgets::{self, RowCells};
use crate::model::Severity;

pub(crate) fn show_tab_bar(
    ui: &mut Ui,
    view: &mut PageView<'_>,
    tabs: &[TabDescriptor],
    extensions: &mut PageExtensions,
) {
    let frame = Frame::NONE.inner_margin(Margin { left: 4, right: GUTTER as i8, top: 0, bottom: 0 });
    // In a narrow window the buttons would cover the last tabs, so they get a row of their own.
    let is_narrow = ui.available_width() < 90.0 * tabs.len() as f32 + 240.0;
    if is_narrow {
        let panel = Panel::top("buttons").exact_size(40.0).frame(frame).show_separator_line(false);
        panel.show(ui, |ui| show_header_buttons(ui, view, extensions));
    }
    Panel::top("tabs").exact_size(if is_narrow { 36.0 } else { 48.0 }).frame(frame).show(ui, |ui| {
        ui.horizontal_centered(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let total_label_width: f32 = tabs
                .iter()
                .map(|tab| RowCells::measure_text_width(ui, tab.label, theme::get_body_font()))
                .sum();
            let padding =
                ((ui.available_width() - total_label_width - 20.0) / tabs.len() as f32).clamp(8.0, 26.0);
            for &tab in tabs {
                show_tab_button(ui, view, tab, padding);
            }
            ui.spacing_mut().item_spacing.x = theme::GAP;
            if !is_narrow {
                show_header_buttons(ui, view, extensions);
            }
        });
    });
    ui.spacing_mut().item_spacing.y = 0.0;
}

fn show_header_buttons(ui: &mut Ui, view: &mut PageView<'_>, extensions: &mut PageExtensions) {
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let button = ui.button("•••").accessible_name("Game menu").on_hover_text("Undo, settings and more");
        widgets::show_action_menu(&button, "Commands", |ui| {
            ui.set_width(300.0);
            for command in AppCommand::GAME_MENU {
                command.show_menu_item(ui, view);
            }
            ui.separator();
            for extension in extensions.iter_mut() {
                extension.extend_game_menu(ui, view);
            }
            ui.separator();
            AppCommand::About.show_menu_item(ui, view);
            if AppCommand::Quit.show_menu_button(ui, true) {
                ui.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        });
        for extension in extensions.iter_mut() {
            extension.show_header_controls(ui, view);
        }
    });
}

fn show_tab_button(ui: &mut Ui, view: &mut PageView<'_>, tab: TabDescriptor, padding: f32) {
    let colours = get_palette(ui);
    let selected = view.focus.tab == tab.id;
    let findings = if tab.id == TabId::HEALTH { view.get_findings() } else { &[] };
    let problems = findings.iter().filter(|finding| finding.severity != Severity::Note);
    let badge = problems.clone().next().map(|most_severe| {
        (problems.count().to_string(), colours.get_severity_style(most_severe.severity).0)
    });
    let text_width = RowCells::measure_text_width(ui, tab.label, theme::get_body_font());
    let badge_width = badge.as_ref().map_or(0.0, |(count, _)| 24.0 + 8.0 * count.len() as f32);
    let (rect, response) = ui
        .allocate_exact_size(vec2(text_width + badge_width + padding, ui.available_height()), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Tab, true, selected, tab.label));
    if response.clicked() {
        view.focus.tab = tab.id;
    }
    let label_rect = rect.shrink2(vec2(padding / 2.0 - 1.0, 0.0));
    let remaining = RowCells::paint_text(
        ui,
        label_rect,
        tab.label,
        if selected || response.hovered() { colours.text } else { colours.weak_text },
    );
    if let Some((count, colour)) = badge {
        RowCells::paint_chip(ui, remaining, &count, colour, Align::Min);
    }
    if selected {
        ui.painter().hline(label_rect.x_range(), rect.bottom() - 1.5, Stroke::new(2.0, colours.accent_text));
    }
    if response.has_focus() {
        ui.painter().rect_stroke(
            rect.shrink2(vec2(4.0, 9.0)),
            CORNER_RADIUS,
            Stroke::new(1.0, colours.accent_text),
            egui::StrokeKind::Inside,
        );
    }
}
