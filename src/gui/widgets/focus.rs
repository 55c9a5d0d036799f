//! Automatic handling of the keyboard focus.

use eframe::egui::{Context, Id, Order, Popup, ScrollArea, Ui};

use crate::gui::theme::GUTTER;

/// Shows `content` in `area`, and scrolls to a control in it that gains the focus.
pub(crate) fn show_scroll_area(ui: &mut Ui, area: ScrollArea, content: impl FnOnce(&mut Ui)) {
    let is_drawn = |ui: &Ui, id| ui.viewport(|viewport| viewport.this_pass.widgets.contains(id));
    let get_focused_id = |ui: &Ui| ui.memory(|memory| memory.focused());
    area.show(ui, |ui| {
        let outer_focus = get_focused_id(ui).filter(|&id| is_drawn(ui, id));
        content(ui);
        let inner_focus = get_focused_id(ui).filter(|&id| Some(id) != outer_focus && is_drawn(ui, id));
        if let Some(control) = inner_focus.and_then(|id| ui.read_response(id))
            && control.gained_focus()
            && control.layer_id == ui.layer_id()
        {
            ui.scroll_to_rect(control.rect.expand(GUTTER), None);
        }
    });
}

/// Returns the focus to the control that had it before a menu or dialog opened.
#[derive(Default)]
pub(crate) struct FocusRestorer {
    previous_focus: Option<Id>,
    is_overlay_open: bool,
}

impl FocusRestorer {
    /// Records or restores the focus. Call it once per frame, before anything is drawn.
    pub(crate) fn track_focus(&mut self, context: &Context) {
        let (is_in_dialog, focused) =
            context.memory(|memory| (memory.top_modal_layer().is_some(), memory.focused()));
        let was_overlay_open =
            std::mem::replace(&mut self.is_overlay_open, is_in_dialog || Popup::is_any_open(context));
        let is_background_widget = |&id: &Id| {
            context.read_response(id).is_some_and(|response| response.layer_id.order == Order::Background)
        };
        match (self.is_overlay_open, focused.filter(is_background_widget), self.previous_focus) {
            (true, ..) => {}
            (false, None, Some(id)) if was_overlay_open => {
                context.memory_mut(|memory| memory.request_focus(id))
            }
            (false, focused, _) => self.previous_focus = focused,
        }
    }
}
