//! One row of the Overrides tree.

use bstr::ByteSlice;
use eframe::egui::{Align, Color32, Rect, Ui};

use super::TreeSource;
use super::directory::DirectorySummary;
use super::outline::{TreeItem, TreeRow};
use crate::gui::extensions::PageExtensions;
use crate::gui::theme::{NARROW_ROW_WIDTH, get_palette};
use crate::gui::widgets::{self, RowCells};
use crate::resolver::{DirectoryId, KeyId, KeyStatus, KeyTree};
use crate::text::CountNoun;

const INDENT: f32 = 18.0;

/// The cells of one row or of the header.
pub(crate) struct TreeColumns {
    pub(crate) name: Rect,
    pub(crate) winner: Rect,
    pub(crate) summary: Rect,
}

impl TreeColumns {
    pub(crate) fn allocate(cells: &mut RowCells) -> Self {
        let width = cells.remaining.width();
        let summary = cells.allocate_right(match width {
            ..NARROW_ROW_WIDTH => 0.0,
            ..520.0 => 90.0,
            _ => 116.0,
        });
        let winner = cells.allocate_right((width * 0.33).min(360.0));
        Self { name: cells.remaining, winner, summary }
    }
}

pub(super) fn describe_row(source: TreeSource<'_>, row: &TreeRow) -> String {
    let resolution = source.resolution;
    let path = row.get_path(source);
    match row.item {
        TreeItem::Directory(_) => path.to_string(),
        TreeItem::Key(key) => format!(
            "{path}: {}",
            resolution
                .content
                .get_winner(key)
                .map_or("not loaded", |winner| &resolution.get_entry_layer(winner).name)
        ),
    }
}

pub(super) fn show_row(
    ui: &Ui,
    mut cells: RowCells,
    source: TreeSource<'_>,
    row: &TreeRow,
    extensions: &PageExtensions,
) {
    let Some(tree) = source.resolution.content.tree() else { return };
    let mut columns = TreeColumns::allocate(&mut cells);
    cells.allocate_left((row.depth as f32 * INDENT).min(cells.remaining.width() / 2.0));
    cells.remaining.min.x -= 8.0;
    let arrow = cells.allocate_left(8.0);
    columns.name = cells.remaining;
    match row.item {
        TreeItem::Directory(id) => {
            RowCells::paint_disclosure_triangle(ui, arrow, row.is_expanded);
            let badge = source.find_directory_badge(extensions, id);
            paint_directory_row(ui, &columns, source, tree, id, badge.as_deref());
        }
        TreeItem::Key(id) => {
            let badge = source.find_key_badge(extensions, id);
            paint_key_row(ui, &columns, source, tree, id, badge);
        }
    }
}

fn paint_name_with_badge(ui: &Ui, cell: Rect, name: &str, colour: Color32, badge: Option<&str>) {
    // The badge is omitted when the cell is too narrow for both.
    let badge = badge.filter(|badge| cell.width() > 84.0 + 7.0 * badge.len() as f32);
    let name_rect =
        cell.with_max_x(cell.right() - badge.map_or(0.0, |badge| 24.0 + 7.0 * badge.len() as f32));
    let rest = RowCells::paint_name(ui, name_rect, name, colour, Align::Min).with_max_x(cell.right());
    if let Some(badge) = badge {
        RowCells::paint_chip(ui, rest, badge, get_palette(ui).accent_text, Align::Min);
    }
}

fn paint_directory_row(
    ui: &Ui,
    columns: &TreeColumns,
    source: TreeSource<'_>,
    tree: &KeyTree,
    id: DirectoryId,
    badge: Option<&str>,
) {
    let colours = get_palette(ui);
    paint_name_with_badge(ui, columns.name, &tree.get_directory_name(id).to_str_lossy(), colours.text, badge);

    let content = &source.resolution.content;
    let DirectorySummary { key_count, conflict_count, winner_count, mut top_winners } =
        DirectorySummary::from_directory(source, tree, id);
    top_winners.sort_by_key(|&(layer, _)| content.get_rank(layer));
    let bar = columns.winner.with_max_x(columns.winner.left() + (columns.winner.width() * 0.45).min(110.0));
    widgets::paint_stacked_bar(
        ui,
        bar,
        key_count,
        top_winners.iter().map(|&(layer, win_count)| (win_count, colours.get_layer_colour(content, layer))),
    );
    let winners_text = match top_winners[..] {
        [] => String::new(),
        [(only, _)] => content.get_layer(only).name.clone(),
        _ => CountNoun::new("source", "sources").format_count(winner_count),
    };
    RowCells::paint_caption(
        ui,
        columns.winner.with_min_x((bar.right() + 8.0).min(columns.winner.right())),
        &winners_text,
        Align::Min,
    );

    let (summary, colour) = if conflict_count > 0 {
        (CountNoun::CONFLICT.format_count(conflict_count), colours.warning)
    } else {
        (source.noun.format_count(key_count), colours.weak_text)
    };
    RowCells::paint_right_aligned_text(ui, columns.summary, &summary, colour);
}

fn paint_key_row(
    ui: &Ui,
    columns: &TreeColumns,
    source: TreeSource<'_>,
    tree: &KeyTree,
    key: KeyId,
    badge: Option<&str>,
) {
    let colours = get_palette(ui);
    let content = &source.resolution.content;
    let name = content
        .get_key_label(key)
        .get(tree.get_directory(tree.get_key_directory(key)).path.len()..)
        .unwrap_or_default();
    let winner = content.get_winner(key);
    let colour = if winner.is_some() { colours.text } else { colours.weak_text };
    // The name of an asset has no extension, so a badge says what answers it.
    let winner_type = winner.filter(|_| content.find_common_path(key).is_none()).map(|winner| {
        let extension = content.get_entry(winner).get_path().and_then(|path| path.rsplit_str(".").next());
        extension.map_or("shader".into(), |extension| extension.to_str_lossy().to_lowercase())
    });
    paint_name_with_badge(ui, columns.name, &name.to_str_lossy(), colour, badge.or(winner_type.as_deref()));

    let Some(winner) = winner else {
        RowCells::paint_text(ui, columns.winner, "not loaded", colours.weak_text);
        return;
    };
    let (dot, rest) = columns.winner.split_left_right_at_x(columns.winner.left() + 16.0);
    ui.painter().circle_filled(
        dot.left_center() + eframe::egui::vec2(5.0, 0.0),
        5.0,
        colours.get_layer_colour(content, winner.layer),
    );
    RowCells::paint_name(ui, rest, &content.get_layer(winner.layer).name, colours.text, Align::Min);
    match content.get_key_status(key) {
        _ if content.get_pinned_layer(key) == Some(winner.layer) => {
            RowCells::paint_chip(ui, columns.summary, "pinned", colours.weak_text, Align::Max);
        }
        KeyStatus::Conflict => {
            RowCells::paint_right_aligned_text(
                ui,
                columns.summary,
                &format!("masks {}", content.iter_masked_entries(key).count()),
                colours.warning,
            );
        }
        KeyStatus::Identical => {
            RowCells::paint_right_aligned_text(ui, columns.summary, "= identical copy", colours.weak_text)
        }
        KeyStatus::StockOverride => {
            RowCells::paint_right_aligned_text(ui, columns.summary, "game update", colours.weak_text)
        }
        // A shader file is counted through its definitions.
        KeyStatus::NonContent
            if !(source.snapshot.content.rules().is_non_content)(content.get_key_text(key)) =>
        {
            RowCells::paint_right_aligned_text(ui, columns.summary, "several copies", colours.weak_text)
        }
        KeyStatus::NonContent => {
            RowCells::paint_right_aligned_text(ui, columns.summary, "never loaded", colours.weak_text)
        }
        KeyStatus::Absent | KeyStatus::Unique => {}
    }
}
