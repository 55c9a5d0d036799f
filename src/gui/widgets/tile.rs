//! A picture with a title and a caption, as one cell of a grid.

use eframe::egui::{Align, Color32, Response, Role, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::{RowCells, Thumbnail};
use crate::gui::theme::{self, CORNER_RADIUS, GAP, get_palette};

const MIN_TILE_WIDTH: f32 = 160.0;
/// The height of the title and the caption.
const TEXT_HEIGHT: f32 = 48.0;
/// The space between adjacent tiles.
pub(crate) const TILE_GAP: f32 = 12.0;

/// Returns the number of columns and the size of a tile, for a grid of `width`.
pub(crate) fn compute_tile_layout(width: f32) -> (usize, Vec2) {
    let column_count = ((width + TILE_GAP) / (MIN_TILE_WIDTH + TILE_GAP)).floor().max(1.0);
    let tile_width = ((width + TILE_GAP) / column_count - TILE_GAP).floor();
    (column_count as usize, vec2(tile_width, (tile_width * 0.56).round() + TEXT_HEIGHT))
}

/// Paints a tile over `response`, and names it after the thumbnail's title and the parts of `caption`.
pub(crate) fn paint_tile(
    ui: &Ui,
    response: &Response,
    thumbnail: &Thumbnail<'_>,
    caption: &[(String, Color32)],
    is_selected: bool,
) {
    response.widget_info(|| {
        let parts = [thumbnail.title].into_iter().chain(caption.iter().map(|(text, _)| text.as_str()));
        WidgetInfo::selected(Role::ListItem, true, is_selected, parts.collect::<Vec<_>>().join(", "))
    });
    let colours = get_palette(ui);
    let rect = response.rect;
    ui.painter().rect_filled(
        rect,
        CORNER_RADIUS,
        if response.contains_pointer() { colours.control } else { colours.hovered },
    );
    let (picture, text) = rect.split_top_bottom_at_y(rect.bottom() - TEXT_HEIGHT);
    thumbnail.paint_picture(ui, picture);
    let (title, mut remaining) = text.shrink2(vec2(GAP + 2.0, 5.0)).split_top_bottom_at_fraction(0.55);
    RowCells::paint_text(
        ui,
        title,
        thumbnail.title,
        if thumbnail.is_dimmed { colours.weak_text } else { colours.text },
    );
    for (text, colour) in caption {
        remaining =
            RowCells::paint_styled_text(ui, remaining, text, theme::get_small_font(), *colour, Align::Min);
    }
    if is_selected || response.has_focus() {
        let colour = if response.has_focus() { colours.text } else { colours.accent_text };
        ui.painter().rect_stroke(rect, CORNER_RADIUS, Stroke::new(2.0, colour), StrokeKind::Outside);
    }
}
