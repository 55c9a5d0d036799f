//! Drop-down, action and context menus in one style.

use eframe::egui::containers::menu::{MenuState, SubMenu};
use eframe::egui::{
    self, Align, Button, Layout, Order, Popup, PopupCloseBehavior, Response, RichText, Style, Ui, vec2,
};

use crate::gui::app::commands::AppCommand;
use crate::gui::theme::get_palette;

fn apply_menu_style(style: &mut Style) {
    egui::containers::menu::menu_style(style);
    style.spacing.button_padding = vec2(8.0, 0.0);
    style.spacing.item_spacing.y = 2.0;
}

fn show_dropdown_button(ui: &mut Ui, name: &str, text: &str) -> Response {
    let arrow = RichText::new("▼").size(7.0).color(get_palette(ui).weak_text);
    ui.add(Button::new(text).right_text(arrow).truncate()).accessible_name(name)
}

/// Shows a button with `text` and the accessible `name` that opens a menu, or a submenu inside a menu. The
/// menu may contain fields, so only [`show_menu_item`] closes it.
pub(crate) fn show_menu<R>(
    ui: &mut Ui,
    name: &str,
    text: &str,
    content: impl FnOnce(&mut Ui) -> R,
) -> Option<R> {
    if egui::containers::menu::is_in_menu(ui) {
        let menu_response = ui.menu_button(text.trim_end_matches('…'), content);
        menu_response.response.accessible_name(name);
        return menu_response.inner;
    }
    let button = show_dropdown_button(ui, name, text);
    let popup =
        Popup::menu(&button).style(apply_menu_style).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    popup.accessible_name(format!("{name} menu")).show(content).map(|menu_response| menu_response.inner)
}

/// Shows a menu item that closes the menu, and returns whether it was clicked.
pub(crate) fn show_menu_item(ui: &mut Ui, text: &str, selected: bool) -> bool {
    let clicked = ui.add(Button::selectable(selected, text).truncate()).clicked();
    if clicked {
        ui.close();
    }
    clicked
}

/// Shows `content` in a menu below `button`. A click on any of its buttons closes it.
pub(crate) fn show_action_menu(button: &Response, name: &str, content: impl FnOnce(&mut Ui)) {
    show_action_popup(Popup::menu(button), name, content);
}

/// Shows the inspector's title, and a button that opens `content` in a [`show_action_menu`].
pub(crate) fn show_title_with_menu(ui: &mut Ui, title: &str, subtitle: &str, content: impl FnOnce(&mut Ui)) {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Min), |ui| {
        let button = ui.add(Button::new("•••").small()).accessible_name("More");
        let button = button.on_hover_text(AppCommand::OpenActionMenu.format_tooltip(ui));
        if AppCommand::OpenActionMenu.is_pressed(ui) {
            // Releases the focus, so that the arrow keys enter the menu.
            ui.memory_mut(egui::Memory::stop_text_input);
            Popup::open_id(ui.ctx(), Popup::default_response_id(&button));
        }
        show_action_menu(&button, "More actions", content);
        ui.vertical(|ui| super::show_title(ui, title, subtitle));
    });
}

/// Shows `content` in an action menu after a right click on `row`.
pub(crate) fn show_context_menu(row: &Response, content: impl FnOnce(&mut Ui)) {
    show_action_popup(Popup::context_menu(row), "Actions", content);
}

fn show_action_popup(popup: Popup<'_>, name: &str, content: impl FnOnce(&mut Ui)) {
    popup.style(apply_menu_style).accessible_name(name).show(|ui| {
        ui.set_min_width(170.0);
        content(ui);
        // egui closes a menu on a pointer click, but not on keyboard activation.
        let submenu = MenuState::from_ui(ui, |state, _| state.open_item);
        if let Some(entry) = ui.memory(|memory| memory.focused()).and_then(|id| ui.read_response(id))
            && entry.clicked()
            && entry.layer_id.order != Order::Background
            && submenu != Some(SubMenu::id_from_widget_id(entry.id))
        {
            ui.close();
        }
    });
}
