//! The star that marks a favourite.

use eframe::egui::{Button, Role, Ui, WidgetInfo};

/// Shows a filled or an empty star, and returns whether it was clicked.
pub(crate) fn show_favourite_button(ui: &mut Ui, is_favourite: bool) -> bool {
    let response = ui.add(Button::new(if is_favourite { "★" } else { "☆" }).selected(is_favourite));
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_favourite, "Favourite"));
    response.on_hover_text("Favourite").clicked()
}
