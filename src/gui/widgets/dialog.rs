//! Modal dialogs.

use eframe::egui::{
    self, Align, Align2, Frame, Id, Key, Layout, Modal, Modifiers, Popup, Response, ScrollArea, Ui, Vec2,
};

use super::{show_primary_button, show_scroll_area};
use crate::gui::theme::GAP;

/// The height of a dialog's margins and heading, with the space around it.
const DIALOG_CHROME_HEIGHT: f32 = 110.0;

/// Shows a modal dialog, and returns whether Escape or `ui.close()` dismissed it.
pub(crate) fn show_dialog(
    context: &egui::Context,
    heading: &str,
    width: f32,
    content: impl FnOnce(&mut Ui),
) -> bool {
    let available_size = context.content_rect().size() - Vec2::new(80.0, DIALOG_CHROME_HEIGHT);
    let frame = Frame::window(&context.global_style()).shadow(context.global_style().visuals.popup_shadow);
    let id = Id::unique(heading);
    let mut area = Modal::default_area(id);
    if let Some(top) = update_fixed_top(context, id) {
        area = area.anchor(Align2::CENTER_TOP, Vec2::new(0.0, top - context.content_rect().top()));
    }
    let modal_response = Modal::new(id).area(area).frame(frame).show(context, |ui| {
        ui.set_width(width.min(available_size.x));
        ui.heading(heading);
        show_scroll_area(
            ui,
            ScrollArea::vertical().max_height(available_size.y).min_scrolled_height(available_size.y),
            content,
        );
    });
    // A click outside the dialog does not dismiss it, because that would discard typed text.
    let consume_escape_key = || context.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
    modal_response.response.should_close()
        || (modal_response.is_top_modal && !modal_response.any_popup_open && consume_escape_key())
}

/// Returns the top edge that the dialog `id` had when the user began to type in it. A centered dialog would
/// move whenever suggestions or an error change its height.
fn update_fixed_top(context: &egui::Context, id: Id) -> Option<f32> {
    let pass_number = context.cumulative_pass_nr();
    let stored: Option<(u64, f32)> = context.data(|data| data.get_temp(id));
    let is_typing = context.input(|input| {
        input.events.iter().any(|event| matches!(event, egui::Event::Text(_) | egui::Event::Paste(_)))
    });
    let top = match stored {
        Some((last_pass_number, top)) if last_pass_number + 1 >= pass_number => top,
        _ if is_typing => context.memory(|memory| memory.area_rect(id))?.top(),
        _ => return None,
    };
    context.data_mut(|data| data.insert_temp(id, (pass_number, top)));
    Some(top)
}

/// Shows a dialog's button row, and returns whether it was confirmed by click or Enter. Cancel closes the
/// dialog.
pub(crate) fn show_dialog_buttons(
    ui: &mut Ui,
    confirm_label: &str,
    enabled: bool,
    left: impl FnOnce(&mut Ui),
) -> bool {
    ui.add_space(GAP);
    let row = ui.horizontal(|ui| {
        left(ui);
        let buttons = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let confirmed =
                ui.add_enabled_ui(enabled, |ui| show_primary_button(ui, confirm_label)).inner.clicked();
            if ui.button("Cancel").clicked() {
                ui.close();
            }
            confirmed
        });
        buttons.inner
    });
    row.inner || (consume_enter_key(ui) && enabled)
}

/// Shows `content` in a scroll area, so that the dialog's buttons stay visible.
pub(crate) fn show_dialog_body(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let height =
        (ui.content_rect().height() - DIALOG_CHROME_HEIGHT - ui.min_rect().height() - 80.0).max(80.0);
    let area = ScrollArea::vertical().id_salt("body").auto_shrink([false, true]);
    show_scroll_area(ui, area.max_height(height).min_scrolled_height(height), |ui| {
        // Reserves the width of the scroll bar.
        ui.set_max_width(ui.available_width() - GAP);
        content(ui);
    });
}

/// Consumes a press of Enter while no widget has the focus. A text field releases the focus on Enter.
pub(crate) fn consume_enter_key(ui: &Ui) -> bool {
    is_focus_available(ui) && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter))
}

/// Focuses `field` whenever no widget has the focus.
pub(crate) fn set_default_focus(ui: &Ui, field: &Response) {
    if is_focus_available(ui) && !ui.input(|input| input.key_pressed(Key::Enter)) {
        field.request_focus();
    }
}

fn is_focus_available(ui: &Ui) -> bool {
    !ui.is_sizing_pass() && !Popup::is_any_open(ui) && ui.memory(|memory| memory.focused().is_none())
}
