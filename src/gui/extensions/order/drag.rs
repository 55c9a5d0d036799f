//! Drag and drop of the selected mods to another position in the list.
//!
//! The drag tracks the pointer and not the row's response, because the row may scroll out of the virtual
//! list.

use eframe::egui::{
    self, Align, CursorIcon, Id, Key, Modifiers, PointerButton, Pos2, Rangef, Rect, Response, Ui, vec2,
};

use crate::gui::theme::{self, CORNER_RADIUS, GAP, ROW_HEIGHT, get_palette};
use crate::gui::view::PageView;
use crate::intents::MoveTarget;
use crate::resolver::{Layer, LayerOrigin, ModId};
use crate::text::CountNoun;

/// The auto-scroll speed in points per second, for each point by which the pointer exceeds the list's margin.
const SCROLL_RATE: f32 = 20.0;

#[derive(Default)]
pub(super) struct DragState {
    /// The row boundary nearest to the pointer, among the rows drawn so far in this frame.
    drop_target: Option<DropTarget>,
    has_scrolled: bool,
    is_released: bool,
}

struct DropTarget {
    adjacent_mod: ModId,
    /// `Min` is above the row of `adjacent_mod`, and `Max` is below it.
    side: Align,
    x: Rangef,
    y: f32,
}

/// Paints a six-dot drag handle in `cell`.
pub(super) fn paint_drag_handle(ui: &Ui, row: &Response, cell: Rect) {
    let colours = get_palette(ui);
    let colour = if row.contains_pointer() { colours.text } else { colours.weak_text };
    for (x, y) in [-2.0, 2.0].into_iter().flat_map(|x| [-4.0, 0.0, 4.0].map(|y| (x, y))) {
        ui.painter().circle_filled(cell.center() + vec2(x, y), 1.0, colour);
    }
    if row.contains_pointer() && ui.rect_contains_pointer(cell.expand2(vec2(GAP / 2.0, 0.0))) {
        ui.set_cursor_icon(CursorIcon::Grab);
    }
}

impl DragState {
    pub(crate) fn from_response(row: &Response) -> Option<Self> {
        row.drag_started_by(PointerButton::Primary).then(Self::default)
    }

    /// Updates the drop target with the `row` of `layer`. Call it for each visible row, from top to bottom.
    pub(crate) fn update_drop_target(&mut self, ui: &Ui, layer: &Layer, row: Rect) {
        let list_rect = ui.clip_rect();
        let Some(pointer) = ui.pointer_interact_pos().filter(|position| row.x_range().contains(position.x))
        else {
            return;
        };
        if !self.has_scrolled {
            self.has_scrolled = true;
            let overshoot = pointer.y
                - list_rect.y_range().shrink(ROW_HEIGHT.min(list_rect.height() / 3.0)).clamp(pointer.y);
            let scroll_delta = overshoot * SCROLL_RATE * ui.input(|input| input.stable_dt.min(0.05));
            ui.scroll_with_delta_animation(vec2(0.0, -scroll_delta), egui::style::ScrollAnimation::none());
        }
        let y = list_rect.y_range().clamp(pointer.y);
        if y >= row.top() || self.drop_target.is_none() {
            let is_below = y >= row.center().y || layer.origin == LayerOrigin::Replacements;
            let (side, y) = if is_below { (Align::Max, row.bottom()) } else { (Align::Min, row.top()) };
            self.drop_target = Some(DropTarget {
                adjacent_mod: layer.id.clone(),
                side,
                x: row.x_range(),
                y: list_rect.y_range().clamp(y),
            });
        }
    }

    /// Advances the drag in `slot`, and returns its target after the drop. Call it once per frame, before the
    /// rows.
    pub(crate) fn poll_drop(slot: &mut Option<Self>, ui: &Ui, view: &PageView<'_>) -> Option<MoveTarget> {
        let Self { drop_target, is_released, .. } = slot.take()?;
        // A drop next to one of the dragged mods has no effect.
        let is_dragged = |id: &ModId| {
            let content = &view.snapshot.content;
            view.focus.mods.contains(id)
                && content.find_layer_id(id).is_some_and(|id| !content.get_layer(id).is_locked())
        };
        let drop_target = drop_target.filter(|drop_target| !is_dragged(&drop_target.adjacent_mod));
        if is_released {
            return drop_target.map(|drop_target| {
                if drop_target.side == Align::Min {
                    MoveTarget::Above(drop_target.adjacent_mod)
                } else {
                    MoveTarget::Below(drop_target.adjacent_mod)
                }
            });
        } else if ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
            return None;
        }
        // The drop is deferred by one frame, because the pointer may have moved in the frame of its release.
        *slot =
            Some(Self { is_released: !ui.input(|input| input.pointer.primary_down()), ..Self::default() });
        if let Some(pointer) = ui.pointer_interact_pos() {
            paint_drag_preview(ui, view, pointer, drop_target.as_ref());
        }
        ui.request_repaint();
        None
    }
}

fn paint_drag_preview(ui: &Ui, view: &PageView<'_>, pointer: Pos2, drop_target: Option<&DropTarget>) {
    let colours = get_palette(ui);
    let painter = ui.layer_painter(egui::LayerId::new(egui::Order::Tooltip, Id::unique("drag")));
    if let Some(drop_target) = drop_target {
        painter.hline(drop_target.x, drop_target.y, (2.0, colours.accent_text));
    }
    let text = match super::list_movable_mods(view)[..] {
        [id] => view.snapshot.content.get_layer(id).name.clone(),
        ref layer_ids => CountNoun::MOD.format_count(layer_ids.len()),
    };
    let galley = painter.layout_no_wrap(text, theme::get_body_font(), colours.on_accent);
    let label = Rect::from_min_size(pointer + vec2(22.0, 12.0), galley.size());
    painter.rect_filled(label.expand2(vec2(GAP, GAP / 2.0)), CORNER_RADIUS, colours.accent);
    painter.galley(label.min, galley, colours.on_accent);
    ui.set_cursor_icon(CursorIcon::Grabbing);
}
