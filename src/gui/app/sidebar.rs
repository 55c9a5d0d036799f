//! The list of games at the left edge of the window.

use eframe::egui::{
    self, Align, Frame, Margin, Panel, Response, RichText, Role, ScrollArea, Sense, Stroke, Ui, WidgetInfo,
    vec2,
};

use super::{App, AppRequest};
use crate::gui::games::FileViewer;
use crate::gui::theme::{self, CORNER_RADIUS, get_palette};
use crate::gui::widgets::{self, RowCells};

const SIDEBAR_WIDTH: f32 = 196.0;

pub(crate) fn show_sidebar(ui: &mut Ui, app: &App, app_requests: &mut Vec<AppRequest>) {
    let frame = Frame::NONE.fill(get_palette(ui).chrome);
    let available_width = ui.available_width();
    let panel = Panel::left("games").resizable(false);
    // The window's minimum size allows this width only when zoomed in.
    if available_width < 820.0 {
        panel
            .exact_size(40.0)
            .frame(frame.inner_margin(6))
            .show(ui, |ui| show_collapsed_menu(ui, app, app_requests));
        return;
    }
    let panel = panel.exact_size(if available_width < 1050.0 { 160.0 } else { SIDEBAR_WIDTH });
    panel.frame(frame.inner_margin(Margin::symmetric(8, 10))).show(ui, |ui| {
        if app.samples.is_some() {
            let footer = Panel::bottom("demo").frame(Frame::NONE.inner_margin(10)).show_separator_line(false);
            footer.show(ui, |ui| show_demo_notice(ui, app, app_requests));
        }
        widgets::show_scroll_area(ui, ScrollArea::vertical().auto_shrink(false), |ui| {
            show_game_list(ui, app, app_requests)
        });
    });
}

fn show_collapsed_menu(ui: &mut Ui, app: &App, app_requests: &mut Vec<AppRequest>) {
    ui.spacing_mut().button_padding.x = 7.0;
    let button = ui.button("☰").accessible_name("Games").on_hover_text("Games");
    widgets::show_action_menu(&button, "List of games", |ui| {
        ui.set_width(SIDEBAR_WIDTH);
        let area = ScrollArea::vertical().max_height(ui.content_rect().height() - 70.0);
        widgets::show_scroll_area(ui, area, |ui| {
            show_game_list(ui, app, app_requests);
            if app.samples.is_some() {
                show_demo_notice(ui, app, app_requests);
            }
        });
    });
}

fn show_demo_notice(ui: &mut Ui, app: &App, app_requests: &mut Vec<AppRequest>) {
    widgets::show_hint(ui, "These games are generated. Nothing here touches your own.");
    if app.demo_session.is_some() && ui.button("Leave the demo").clicked() {
        app_requests.push(AppRequest::ExitDemo);
    }
}

fn show_game_list(ui: &mut Ui, app: &App, app_requests: &mut Vec<AppRequest>) {
    ui.spacing_mut().item_spacing.y = 2.0;
    show_heading(ui, if app.samples.is_some() { "Demo games" } else { "Games" });
    for (index, page) in app.pages.iter().enumerate() {
        let is_selected = index == app.selected_index && !app.viewer.is_open();
        if show_game_row(ui, &page.saved_config.name, &page.format_subtitle(), is_selected).clicked() {
            app_requests.push(AppRequest::SelectGame(index));
        }
    }
    ui.add_space(4.0);
    let add_button = egui::Button::new(RichText::new("+ Add a game").weak()).frame_when_inactive(false);
    if ui.add(add_button).accessible_name("Add a game").clicked() {
        app_requests.push(AppRequest::OpenAddGameForm);
    }
    let open_button =
        egui::Button::new(RichText::new(FileViewer::BUTTON_LABEL).weak()).frame_when_inactive(false);
    let is_viewer_relevant =
        app.viewer.is_open() || app.pages.iter().any(|page| FileViewer::serves_game(&page.saved_config));
    if is_viewer_relevant && ui.add(open_button).clicked() {
        app_requests.push(AppRequest::OpenFileViewer);
    }

    if let Some(detected) = app.detected_games.as_ref().filter(|detected| !detected.is_empty()) {
        ui.add_space(theme::GAP);
        show_heading(ui, "Also found");
        for config in detected {
            if show_game_row(ui, &config.name, "Click to add", false).clicked() {
                app_requests.push(AppRequest::AddGame(config.clone()));
            }
        }
    }
}

fn show_heading(ui: &mut Ui, text: &str) {
    Frame::NONE
        .inner_margin(Margin { left: 10, bottom: 6, ..Margin::ZERO })
        .show(ui, |ui| widgets::show_section_heading(ui, text));
}

fn show_game_row(ui: &mut Ui, name: &str, subtitle: &str, selected: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 46.0), Sense::click());
    response.widget_info(|| WidgetInfo {
        current_text_value: Some(subtitle.into()),
        ..WidgetInfo::selected(Role::Tab, true, selected, name)
    });
    let colours = get_palette(ui);
    if selected || response.hovered() {
        ui.painter().rect_filled(
            rect,
            CORNER_RADIUS,
            if selected { colours.selected } else { colours.hovered },
        );
    }
    if response.has_focus() {
        ui.painter().rect_stroke(
            rect,
            CORNER_RADIUS,
            Stroke::new(1.0, colours.accent_text),
            egui::StrokeKind::Inside,
        );
    }
    let (top, bottom) = rect.shrink2(vec2(10.0, 6.0)).split_top_bottom_at_fraction(0.54);
    RowCells::paint_name(ui, top, name, colours.text, Align::Min);
    RowCells::paint_caption(ui, bottom, subtitle, Align::Min);
    response
}
