//! Completion of a partially typed path, for desktops without a file dialog.

use std::path::{MAIN_SEPARATOR_STR, Path, is_separator};

use eframe::egui::{Align, Key, Modifiers, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::RowCells;
use super::path::expand_path;
use crate::gui::task::AsyncValue;
use crate::gui::theme::{CORNER_RADIUS, GAP, get_palette};

const ROW_HEIGHT: f32 = 24.0;
const VISIBLE_ROW_COUNT: f32 = 5.0;
/// The maximum number of completions that are listed.
const MAX_SUGGESTION_COUNT: usize = 200;

#[derive(Default)]
pub(super) struct PathSuggestions {
    names: AsyncValue<String, Vec<String>>,
    cursor: Option<usize>,
    has_cursor_moved: bool,
}

/// Splits `text` after its last path separator.
fn split_directory_prefix(text: &str) -> (&str, &str) {
    text.split_at(text.rfind(is_separator).map_or(0, |index| index + 1))
}

/// Lists the names in `directory` that contain `query`, prefix matches first. Names with a leading dot are
/// listed only if `query` has one.
fn list_matching_names(directory: &Path, query: &str, include_files: bool) -> Vec<String> {
    let lowercase_query = query.to_lowercase();
    let match_entry = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        if name.starts_with('.') && !query.starts_with('.') {
            return None;
        }
        let index = name.to_lowercase().find(&lowercase_query)?;
        let name = if entry.path().is_dir() {
            name + MAIN_SEPARATOR_STR
        } else if include_files {
            name
        } else {
            return None;
        };
        Some((index > 0, name.to_lowercase(), name))
    };
    let mut names: Vec<_> =
        directory.read_dir().into_iter().flatten().flatten().filter_map(match_entry).collect();
    names.sort();
    names.into_iter().take(MAX_SUGGESTION_COUNT).map(|(.., name)| name).collect()
}

impl PathSuggestions {
    fn build_completion(&self, text: &str, row: usize) -> Option<String> {
        Some(format!("{}{}", split_directory_prefix(text).0, self.names.get_latest_value()?.get(row)?))
    }

    /// Consumes Up, Down and Enter before the text field does, and returns the completed `text` on Enter.
    pub(crate) fn handle_keys(&mut self, ui: &Ui, text: &str) -> Option<String> {
        let consume_key = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let last_index = self.names.get_current()?.len().checked_sub(1)?;
        let previous_cursor = self.cursor;
        if consume_key(Key::ArrowDown) {
            self.cursor = Some(self.cursor.map_or(0, |row| last_index.min(row + 1)));
        } else if consume_key(Key::ArrowUp) {
            self.cursor = self.cursor.and_then(|row| row.checked_sub(1));
        }
        self.has_cursor_moved = self.cursor != previous_cursor;
        let row = self.cursor?;
        if consume_key(Key::Enter) { self.build_completion(text, row) } else { None }
    }

    /// Shows the completions of `text`, and returns the completed text if one was clicked.
    pub(crate) fn show_list(&mut self, ui: &mut Ui, text: &str, include_files: bool) -> Option<String> {
        let (directory, query) = split_directory_prefix(text);
        let Some(directory) = expand_path(directory) else {
            *self = Self::default();
            return None;
        };
        let names = self.names.request_value(ui.ctx(), text.into(), || {
            self.cursor = None;
            let query = query.to_owned();
            move |_: &_| list_matching_names(&directory, &query, include_files)
        });
        let names = names.get_latest_value().map_or(&[][..], Vec::as_slice);
        let mut clicked_row = None;
        // The height is fixed, so that the dialog does not resize during typing.
        let area = ScrollArea::vertical().id_salt("suggestions").auto_shrink(false).animated(false);
        area.max_height(VISIBLE_ROW_COUNT * ROW_HEIGHT)
            .min_scrolled_height(VISIBLE_ROW_COUNT * ROW_HEIGHT)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (row, name) in names.iter().enumerate() {
                    let (rect, response) =
                        ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
                    let colours = get_palette(ui);
                    let is_cursor = self.cursor == Some(row);
                    response.widget_info(|| WidgetInfo::selected(Role::ListBoxOption, true, is_cursor, name));
                    if is_cursor || response.hovered() {
                        ui.painter().rect_filled(rect, CORNER_RADIUS, colours.selected);
                    }
                    if is_cursor && self.has_cursor_moved {
                        response.scroll_to_me(None);
                    }
                    RowCells::paint_name(
                        ui,
                        rect.shrink2(vec2(GAP + 2.0, 0.0)),
                        name,
                        colours.text,
                        Align::Min,
                    );
                    if response.clicked() {
                        clicked_row = Some(row);
                    }
                }
            });
        self.build_completion(text, clicked_row?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn list_matching_names_ranks_prefix_matches_first_when_query_occurs_elsewhere() {
        let directory = tempfile::tempdir().unwrap();
        for name in ["a-map.pk3", "Map.pk3", ".map", "other"] {
            std::fs::write(directory.path().join(name), "").unwrap();
        }
        std::fs::create_dir(directory.path().join("maps")).unwrap();
        let subdirectory = format!("maps{MAIN_SEPARATOR_STR}");
        assert_eq!(
            list_matching_names(directory.path(), "map", true),
            ["Map.pk3", &subdirectory, "a-map.pk3"]
        );
        assert_eq!(list_matching_names(directory.path(), "map", false), [subdirectory]);
        assert_eq!(list_matching_names(directory.path(), ".m", true), [".map"]);
    }
}
