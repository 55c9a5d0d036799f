//! The selection and the keyboard cursor of the mod list.

use std::collections::BTreeSet;

use eframe::egui::{Key, Modifiers, Ui};

use super::rows::ModListRow;
use super::set_mods_enabled;
use crate::gui::view::PageView;
use crate::gui::widgets::VirtualList;
use crate::resolver::ModId;

pub(super) struct ModSelection<'a> {
    pub(super) rows: &'a [ModListRow],
    /// The first mod of a range that is selected with Shift.
    pub(super) anchor: &'a mut Option<ModId>,
}

fn collect_mod_ids(view: &PageView<'_>, rows: &[ModListRow]) -> BTreeSet<ModId> {
    let layer_ids = rows.iter().flat_map(ModListRow::get_layer_ids);
    layer_ids.map(|&id| view.snapshot.content.get_layer(id).id.clone()).collect()
}

impl ModSelection<'_> {
    pub(super) fn find_row_index(&self, view: &PageView<'_>, id: Option<&ModId>) -> Option<usize> {
        let layer = view.snapshot.content.find_layer_id(id?)?;
        self.rows.iter().rposition(|row| row.get_layer_ids().contains(&layer))
    }

    pub(super) fn select_row(&mut self, view: &mut PageView<'_>, row: usize, modifiers: Modifiers) {
        let Some(&layer) = self.rows[row].get_layer_ids().first() else { return };
        let id = view.snapshot.content.get_layer(layer).id.clone();
        match self.find_row_index(view, self.anchor.as_ref()) {
            Some(anchor) if modifiers.shift => {
                view.focus.mods = collect_mod_ids(view, &self.rows[anchor.min(row)..=anchor.max(row)])
            }
            _ => {
                if !modifiers.command {
                    view.focus.mods.clear();
                }
                view.focus.mods = &view.focus.mods ^ &collect_mod_ids(view, &self.rows[row..=row]);
                *self.anchor = Some(id.clone());
            }
        }
        view.focus.current_mod = Some(id);
    }

    /// Returns the row nearest to `target` that can have the cursor, preferring the direction from `cursor`.
    fn find_cursor_row(&self, cursor: Option<usize>, target: usize) -> Option<usize> {
        let accepts_cursor = |&row: &usize| self.rows[row].get_cursor_layer().is_some();
        let above = (0..=target).rfind(accepts_cursor);
        let below = (target..self.rows.len()).find(accepts_cursor);
        if cursor.is_some_and(|cursor| target < cursor) { above.or(below) } else { below.or(above) }
    }

    pub(super) fn handle_keys(
        &mut self,
        ui: &Ui,
        view: &mut PageView<'_>,
        list: &mut VirtualList,
        cursor: Option<usize>,
    ) {
        if let Some(cursor_move) = list.move_cursor(ui, cursor)
            && let Some(row) = self.find_cursor_row(cursor, cursor_move.row)
        {
            list.scroll_to_row(row);
            self.select_row(
                view,
                row,
                if cursor_move.extends_selection { Modifiers::SHIFT } else { Modifiers::NONE },
            );
        }
        if list.consume_key(ui, Modifiers::COMMAND, Key::A) {
            view.focus.mods = collect_mod_ids(view, self.rows);
        }
        if list.consume_key(ui, Modifiers::NONE, Key::Space) {
            let selected = view.list_selected_mods();
            let enabled = selected.iter().any(|&id| !view.snapshot.content.get_layer_state(id).enabled);
            set_mods_enabled(view, &selected, enabled);
        }
    }
}
