//! Draws the column headings and the rows of the object browser.

use eframe::egui::{Align, Ui};

use super::catalogue::BigFileCatalogue;
use super::outline::{NodeKind, OutlineRow, RowDetail};
use crate::formats::bigfile::NameHash;
use crate::games::asobo::KIND;
use crate::gui::theme::get_palette;
use crate::gui::widgets::{self, RowCells, VirtualList};

/// Maps a file's relative path and an object's name to the name of its winning layer, unless that is stock.
pub(crate) type WinnerLookup<'a> = &'a dyn Fn(&str, NameHash) -> Option<String>;

const SIZE_COLUMN_WIDTH: f32 = 64.0;
const STORAGE_COLUMN_WIDTH: f32 = 64.0;
const CLASS_COLUMN_WIDTH: f32 = 116.0;
const MIN_WIDTH_FOR_STORAGE_COLUMN: f32 = 440.0;

pub(crate) fn show_column_headings(ui: &mut Ui) {
    let mut header = VirtualList::allocate_header(ui);
    RowCells::show_column_heading(ui, header.allocate_right(SIZE_COLUMN_WIDTH), "Size", Align::Max);
    if header.remaining.width() > MIN_WIDTH_FOR_STORAGE_COLUMN {
        RowCells::show_column_heading(ui, header.allocate_right(STORAGE_COLUMN_WIDTH), "Stored", Align::Min);
    }
    RowCells::show_column_heading(ui, header.allocate_right(CLASS_COLUMN_WIDTH), "Class", Align::Min);
    RowCells::show_column_heading(ui, header.remaining, "Name", Align::Min);
}

fn format_row_title(row: &OutlineRow, catalogue: &BigFileCatalogue) -> String {
    match row.node.kind {
        NodeKind::File => catalogue.files.get(row.node.file_index).map_or_default(|file| file.label.clone()),
        NodeKind::Group(group) => group.format_label(),
        NodeKind::Object(name, _) => catalogue.format_short_name(name),
    }
}

pub(crate) fn format_accessible_name(row: &OutlineRow, catalogue: &BigFileCatalogue) -> String {
    match row.detail {
        RowDetail::Object { class, .. } => {
            format!("{}, {}", format_row_title(row, catalogue), class.format_class_label())
        }
        RowDetail::File { is_expanded } | RowDetail::Group { is_expanded, .. } => {
            format!("{}, {}", format_row_title(row, catalogue), if is_expanded { "open" } else { "closed" })
        }
    }
}

pub(crate) fn draw_row(
    ui: &Ui,
    row: &OutlineRow,
    mut cells: RowCells,
    catalogue: &BigFileCatalogue,
    winner_lookup: WinnerLookup<'_>,
) {
    let colours = get_palette(ui);
    let Some(entry) = catalogue.files.get(row.node.file_index) else { return };
    let (size_bytes, class_text, storage) = match (&row.detail, &entry.headers) {
        (RowDetail::File { .. }, Ok(file)) => {
            (entry.stamp.size, KIND.key_noun.format_count(file.objects.len()), "")
        }
        (RowDetail::File { .. }, Err(_)) => (entry.stamp.size, String::new(), ""),
        (&RowDetail::Group { object_count, size_bytes, .. }, _) => {
            (size_bytes, KIND.key_noun.format_count(object_count), "")
        }
        (&RowDetail::Object { class, size_bytes, storage }, _) => {
            (size_bytes.into(), class.format_class_label(), storage)
        }
    };
    RowCells::paint_right_aligned_text(
        ui,
        cells.allocate_right(SIZE_COLUMN_WIDTH),
        &widgets::format_size(size_bytes),
        colours.weak_text,
    );
    if cells.remaining.width() > MIN_WIDTH_FOR_STORAGE_COLUMN {
        RowCells::paint_text(ui, cells.allocate_right(STORAGE_COLUMN_WIDTH), storage, colours.weak_text);
    }
    RowCells::paint_text(ui, cells.allocate_right(CLASS_COLUMN_WIDTH), &class_text, colours.weak_text);
    cells.remaining.min.x += 16.0 * f32::from(row.depth);
    let triangle_rect = cells.allocate_left(8.0);
    if let Some(is_expanded) = row.is_expanded() {
        RowCells::paint_disclosure_triangle(ui, triangle_rect, is_expanded);
    }
    let remaining_rect = RowCells::paint_name(
        ui,
        cells.remaining,
        &format_row_title(row, catalogue),
        colours.text,
        Align::Min,
    );
    let chip = match (row.node.kind, &entry.headers) {
        (NodeKind::File, Err(_)) => Some(("⚠ cannot be read".into(), colours.error)),
        (NodeKind::File, Ok(file)) if file.problems.iter().any(|problem| problem.is_unsafe()) => {
            Some(("⚠ unsafe".into(), colours.error))
        }
        (NodeKind::File, Ok(file)) => file.header.is_rtc.then(|| ("cutscene".into(), colours.weak_text)),
        (NodeKind::Object(_, Some(_)), _) => Some(("repeat, skipped".into(), colours.weak_text)),
        (NodeKind::Object(name, None), _) => {
            winner_lookup(&entry.label, name).map(|layer| (layer, colours.accent_text))
        }
        (NodeKind::Group(_), _) => None,
    };
    if let Some((text, colour)) = chip {
        RowCells::paint_chip(ui, remaining_rect, &text, colour, Align::Min);
    }
}
