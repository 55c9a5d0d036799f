//! The virtual grid of map tiles.

use eframe::egui::{Color32, Key, Modifiers, Rect, Sense, Ui, vec2};

use super::MapsExtension;
use super::query::MapQuery;
use crate::analysis::thumbnail::ThumbnailSource;
use crate::games::idtech3::library::LibraryMap;
use crate::gui::theme::{GUTTER, get_palette};
use crate::gui::view::PageView;
use crate::gui::widgets::{self, TILE_GAP, Thumbnail, VirtualList};

/// The number of game types that a tile names.
const MAX_GAME_TYPE_COUNT: usize = 2;

impl MapsExtension {
    pub(super) fn show_grid(&mut self, ui: &mut Ui, view: &mut PageView<'_>, maps: &[LibraryMap]) {
        let snapshot = view.snapshot;
        let key = (view.session.revision, self.maps.get_generation(), self.query.clone());
        let indices = self.matches.get_or_compute(key, || self.query.list_matches(snapshot, maps));
        let matches: Vec<&LibraryMap> = indices.iter().map(|&index| &maps[index]).collect();
        if matches.is_empty() {
            return widgets::show_empty_state(ui, "No map matches", "", |ui| {
                if ui.button("Show all maps").clicked() {
                    self.query = MapQuery::default();
                }
            });
        }

        let (column_count, tile_size) = widgets::compute_tile_layout(ui.available_width() - 2.0 * GUTTER);
        let row_count = matches.len().div_ceil(column_count);
        let mut list = VirtualList::new(ui, "Map grid", row_count).with_row_height(tile_size.y + TILE_GAP);
        let mut cursor = matches.iter().position(|map| Some(&map.name) == self.selected_name.as_ref());
        if let Some(index) = move_cursor(ui, &mut list, cursor, column_count) {
            let index = index.min(matches.len() - 1);
            list.scroll_to_row(index / column_count);
            self.selected_name = Some(matches[index].name.clone());
            cursor = Some(index);
        }
        let selected_map = cursor.map(|index| matches[index]);
        let mut played_map =
            if list.consume_key(ui, Modifiers::NONE, Key::Enter) { selected_map } else { None };

        let mut visible_maps =
            Vec::from_iter(maps.iter().find(|map| Some(&map.name) == self.selected_name.as_ref()));
        list.show_rows(ui, selected_map.map_or("", LibraryMap::get_title), |ui, row, cells| {
            for (column, &map) in matches[row * column_count..].iter().take(column_count).enumerate() {
                let corner = cells.remaining.min + vec2(column as f32 * (tile_size.x + TILE_GAP), 2.0);
                let response = ui.interact(
                    Rect::from_min_size(corner, tile_size),
                    cells.response.id.with(column),
                    Sense::CLICK,
                );
                let source = map.picture.map(ThumbnailSource::Entry);
                let is_dimmed = map.find_disabled_layer(snapshot).is_some();
                let thumbnail =
                    Thumbnail { snapshot, source: source.as_ref(), title: map.get_title(), is_dimmed };
                let is_selected = cursor == Some(row * column_count + column);
                widgets::paint_tile(
                    ui,
                    &response,
                    &thumbnail,
                    &self.format_caption(ui, view, map),
                    is_selected,
                );
                if response.clicked() {
                    self.selected_name = Some(map.name.clone());
                    ui.request_repaint();
                }
                if response.double_clicked() {
                    played_map = Some(map);
                }
                visible_maps.push(map);
            }
        });
        self.statuses.request_statuses(ui.ctx(), view, &visible_maps);
        if let Some(map) = played_map {
            self.play_map(ui, view, map);
        }
    }

    /// Returns the parts of the caption of `map`, the most important first.
    fn format_caption(&self, ui: &Ui, view: &PageView<'_>, map: &LibraryMap) -> Vec<(String, Color32)> {
        let colours = get_palette(ui);
        let mut parts = Vec::new();
        if map.is_favourite(view.snapshot) {
            parts.push(("★".into(), colours.warning));
        }
        match self.statuses.find_status(map) {
            Some(Ok(status)) if status.missing_count > 0 => {
                parts.push((format!("{} missing", status.missing_count), colours.error))
            }
            Some(Err(_)) => parts.push(("damaged".into(), colours.error)),
            _ => {}
        }
        let labels: Vec<&str> =
            map.game_types.iter().take(MAX_GAME_TYPE_COUNT).map(|game_type| game_type.label).collect();
        let facts = [
            map.find_disabled_layer(view.snapshot).map(|_| "mod is off".into()),
            (!labels.is_empty()).then(|| labels.join(", ")),
            map.has_bots.then(|| "bots".into()),
        ];
        let facts: Vec<String> = facts.into_iter().flatten().collect();
        parts.push((if facts.is_empty() { map.name.clone() } else { facts.join(" · ") }, colours.weak_text));
        parts
    }
}

/// Returns the index to which a key press moves `cursor`. It may exceed the last index.
fn move_cursor(ui: &Ui, list: &mut VirtualList, cursor: Option<usize>, column_count: usize) -> Option<usize> {
    if let Some(cursor_move) = list.move_cursor(ui, cursor.map(|index| index / column_count)) {
        return Some(cursor_move.row * column_count + cursor.unwrap_or(0) % column_count);
    }
    let moves = [(Key::ArrowLeft, -1), (Key::ArrowRight, 1)];
    let (_, offset) = moves.into_iter().find(|&(key, _)| list.consume_key(ui, Modifiers::NONE, key))?;
    Some(cursor.map_or(0, |index| index.saturating_add_signed(offset)))
}
