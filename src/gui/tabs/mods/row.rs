//! One row of the compact mod list.

use eframe::egui::{Align, Color32, Rect, Ui};
use indicatif::HumanCount;

use crate::analysis::ModStatus;
use crate::gui::theme::{self, get_palette};
use crate::gui::view::PageView;
use crate::gui::widgets::{self, RowCells};
use crate::intents::SetEnabled;
use crate::model::GameSnapshot;
use crate::resolver::{LayerId, LayerOrigin};

/// The cells of one row or of the header.
pub(crate) struct ModColumns {
    pub(crate) drag_handle: Rect,
    pub(crate) checkbox: Rect,
    pub(crate) name: Rect,
    /// Present only if the game has a note heading and the row is wide enough.
    pub(crate) note: Option<Rect>,
    pub(crate) bar: Rect,
    pub(crate) status: Rect,
    pub(crate) size: Rect,
}

impl ModColumns {
    pub(crate) fn allocate_cells(cells: &mut RowCells, snapshot: &GameSnapshot) -> Self {
        let width = cells.remaining.width();
        let drag_handle = cells.allocate_left(10.0);
        let checkbox = cells.allocate_left(18.0);
        let size = cells.allocate_right(if width < theme::NARROW_ROW_WIDTH { 0.0 } else { 62.0 });
        let status = cells.allocate_right((width * 0.26).clamp(110.0, 300.0));
        let bar = cells.allocate_right(if width < 520.0 { 0.0 } else { (width * 0.11).min(120.0) });
        let has_note_column = snapshot.game.info().note_heading.is_some() && cells.remaining.width() > 280.0;
        let note = has_note_column.then(|| cells.allocate_right(88.0));
        Self { drag_handle, checkbox, name: cells.remaining, note, bar, status, size }
    }
}

pub(crate) fn describe_mod(snapshot: &GameSnapshot, id: LayerId) -> String {
    let state_label = if snapshot.content.get_layer_state(id).enabled { "on" } else { "off" };
    format!("{}, {state_label}, {}", snapshot.content.get_layer(id).name, ModStatus::from_layer(snapshot, id))
}

pub(crate) fn paint_group_heading(ui: &Ui, cells: &RowCells, text: &str) {
    let cell = cells.remaining.with_min_y(cells.remaining.top() + 8.0);
    let remaining = RowCells::paint_styled_text(
        ui,
        cell,
        text,
        theme::get_semibold_font(12.0),
        get_palette(ui).weak_text,
        Align::Min,
    );
    ui.painter().hline(remaining.x_range(), remaining.center().y, (1.0, get_palette(ui).border));
}

/// Shows the row of the layer `id`, and returns the empty cell for its drag handle.
pub(crate) fn show_mod_row(ui: &Ui, view: &mut PageView<'_>, cells: &mut RowCells, id: LayerId) -> Rect {
    let content = &view.snapshot.content;
    let colours = get_palette(ui);
    let layer = content.get_layer(id);
    let layer_state = content.get_layer_state(id);
    let statistics = view.snapshot.get_assets().content.get_statistics(id);
    cells.paint_background(ui, || describe_mod(view.snapshot, id), view.focus.mods.contains(&layer.id));
    let ModColumns { drag_handle, checkbox, mut name, note, bar, status, size } =
        ModColumns::allocate_cells(cells, view.snapshot);
    if cells.show_checkbox(ui, checkbox, &layer.name, layer_state.enabled, layer.is_locked()) {
        view.submit_intent(SetEnabled::from_mod(&layer.id, !layer_state.enabled));
    }

    let is_stock = layer.origin == LayerOrigin::Stock;
    if let Some((cell, note)) = note.zip(layer.note.as_ref()) {
        RowCells::paint_caption(ui, cell, note, Align::Min);
    } else if let Some(note) = &layer.note
        && name.width() > 280.0
    {
        // The note's width is reserved first, so that a long name does not displace it.
        let width = RowCells::measure_text_width(ui, note, theme::get_small_font()).min(name.width() / 3.0);
        RowCells::paint_caption(ui, name.with_min_x(name.right() - width - 8.0), note, Align::Max);
        name.max.x -= width + 8.0;
    }
    let name_cell = name.with_max_x(name.right() - if is_stock { 56.0 } else { 0.0 });
    let remaining = RowCells::paint_name(
        ui,
        name_cell,
        &layer.name,
        if layer_state.is_active() { colours.text } else { colours.weak_text },
        Align::Min,
    );
    if is_stock {
        RowCells::paint_chip(ui, remaining.with_max_x(name.right()), "stock", colours.weak_text, Align::Min);
    }

    if bar.width() > 0.0 {
        let parts = [
            (statistics.win_count, colours.success),
            (statistics.masked_count, colours.warning),
            (statistics.redundant_count, colours.weak_text),
        ];
        widgets::paint_stacked_bar(
            ui,
            bar,
            statistics.win_count + statistics.masked_count + statistics.redundant_count,
            parts,
        );
    }
    let parts =
        format_status_parts(ui, ModStatus::from_layer(view.snapshot, id), is_stock, status.width() < 170.0);
    let mut cell = status;
    for (text, colour) in parts {
        cell = RowCells::paint_text(ui, cell, &text, colour);
    }
    RowCells::paint_right_aligned_text(ui, size, &widgets::format_size(layer.size_bytes), colours.weak_text);
    drag_handle
}

/// Returns the coloured parts of a status text. Masking of stock content is normal, so it has no warning
/// colour.
fn format_status_parts(
    ui: &Ui,
    status: ModStatus<'_>,
    is_stock: bool,
    is_narrow: bool,
) -> Vec<(String, Color32)> {
    let colours = get_palette(ui);
    let format_count = |count: u32| HumanCount(count.into());
    match status {
        ModStatus::Faulty(fault) => vec![(format!("⚠ {fault}"), colours.error)],
        ModStatus::Active(statistics) if is_narrow && statistics.masked_count > 0 => {
            let [success, warning] =
                if is_stock { [colours.weak_text; 2] } else { [colours.success, colours.warning] };
            vec![
                (format!("▲ {}", format_count(statistics.win_count)), success),
                (format!("▼ {}", format_count(statistics.masked_count)), warning),
            ]
        }
        ModStatus::Active(statistics) if !is_stock => {
            let mut parts = vec![(format!("▲ {} used", format_count(statistics.win_count)), colours.success)];
            if statistics.masked_count > 0 {
                parts.push((format!("▼ {} masked", format_count(statistics.masked_count)), colours.warning));
            }
            parts
        }
        ModStatus::FullyMasked if !is_stock => vec![(format!("▼ {status}"), colours.warning)],
        _ => vec![(status.to_string(), colours.weak_text)],
    }
}
