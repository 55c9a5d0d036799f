//! Pointer and keyboard input for the preview canvases.

use eframe::egui::{
    CursorIcon, EventFilter, Key, Painter, Response, Role, Sense, StrokeKind, Ui, Vec2, WidgetInfo,
};

/// The drag distance of one arrow key press, in points.
const ARROW_KEY_STEP: f32 = 24.0;

/// The input that a canvas received in one frame.
pub(crate) struct CanvasInput {
    pub(crate) drag: Vec2,
    pub(crate) zoom: f32,
    /// The pointer position relative to the centre of the canvas.
    pub(crate) pointer: Vec2,
}

/// Allocates the remaining space as a canvas with the accessible `name`.
pub(crate) fn allocate_canvas(ui: &mut Ui, name: &str) -> (Painter, CanvasInput) {
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
    let response = response.on_hover_cursor(CursorIcon::Grab);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, name));
    let pointer = response.hover_pos().map_or(Vec2::ZERO, |pointer| pointer - response.rect.center());
    let mut canvas_input = CanvasInput { drag: response.drag_delta(), zoom: 1.0, pointer };
    if response.hovered() {
        canvas_input.zoom =
            ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / 200.0).exp());
    }
    if response.clicked() {
        response.request_focus();
    }
    painter.rect_filled(response.rect, 0, ui.visuals().extreme_bg_color);
    canvas_input.drag += read_navigation_keys(ui, &response, 0.0);
    if response.has_focus() {
        canvas_input.zoom *= 1.5_f32.powf(
            count_key_presses(ui, Key::Plus) + count_key_presses(ui, Key::Equals)
                - count_key_presses(ui, Key::Minus),
        );
    }
    (painter, canvas_input)
}

/// If `response` has the focus, outlines it and returns the offset from the arrow and page keys.
pub(crate) fn read_navigation_keys(ui: &Ui, response: &Response, page_height: f32) -> Vec2 {
    if !response.has_focus() {
        return Vec2::ZERO;
    }
    let filter = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
    ui.painter().rect_stroke(response.rect, 0, ui.visuals().selection.stroke, StrokeKind::Inside);
    let count_net_presses = |forward, back| count_key_presses(ui, forward) - count_key_presses(ui, back);
    let vertical_delta = ARROW_KEY_STEP * count_net_presses(Key::ArrowDown, Key::ArrowUp)
        + page_height * count_net_presses(Key::PageDown, Key::PageUp);
    Vec2::new(ARROW_KEY_STEP * count_net_presses(Key::ArrowRight, Key::ArrowLeft), vertical_delta)
}

fn count_key_presses(ui: &Ui, key: Key) -> f32 {
    ui.input(|input| input.num_presses(key)) as f32
}
