//! The Tidy up dialog, which removes the chosen duplicates, fully masked mods and old versions.

use eframe::egui::{Align, Context, Key, Modifiers, Ui, vec2};

use crate::analysis::tidy::{TidyKind, find_tidy_candidates};
use crate::gui::task::BackgroundTask;
use crate::gui::theme::{ROW_HEIGHT, get_palette};
use crate::gui::view::PageView;
use crate::gui::widgets::{self, RowCells, VirtualList};
use crate::intents::RemoveMods;
use crate::resolver::ModId;
use crate::text::CountNoun;

const MAX_VISIBLE_ROW_COUNT: usize = 9;
const KIND_LABELS: [(TidyKind, &str); 3] = [
    (TidyKind::Duplicate, "Duplicates"),
    (TidyKind::Masked, "Fully masked"),
    (TidyKind::OldVersion, "Old versions"),
];

pub(super) struct TidyDialog {
    task: Option<BackgroundTask<Vec<TidyRow>>>,
    rows: Vec<TidyRow>,
    cursor: Option<usize>,
}

struct TidyRow {
    id: ModId,
    name: String,
    kind: TidyKind,
    reason: String,
    size_bytes: u64,
    is_chosen: bool,
}

impl TidyDialog {
    /// Starts the search. Only duplicates are chosen initially, because another profile may use the others.
    pub(super) fn open(context: &Context, view: &PageView<'_>) -> Self {
        let snapshot = view.snapshot.clone();
        let task = BackgroundTask::spawn(context, move |_| {
            let rows = find_tidy_candidates(&snapshot).into_iter().map(|candidate| {
                let layer = snapshot.content.get_layer(candidate.layer);
                TidyRow {
                    id: layer.id.clone(),
                    name: layer.name.clone(),
                    kind: candidate.kind,
                    reason: candidate.reason,
                    size_bytes: layer.size_bytes,
                    is_chosen: candidate.kind == TidyKind::Duplicate,
                }
            });
            rows.collect()
        });
        Self { task: Some(task), rows: Vec::new(), cursor: None }
    }

    /// Shows the dialog in `slot`, and empties `slot` when it is confirmed or dismissed.
    pub(super) fn show_dialog(slot: &mut Option<Self>, context: &Context, view: &mut PageView<'_>) {
        let Some(dialog) = slot else { return };
        if let Some(rows) = BackgroundTask::take_result(&mut dialog.task) {
            dialog.rows = rows;
        }
        let mut is_confirmed = false;
        let is_dismissed =
            widgets::show_dialog(context, "Tidy up", 640.0, |ui| is_confirmed = dialog.show_content(ui));
        if is_confirmed {
            view.submit_intent(RemoveMods(dialog.iter_chosen_rows().map(|row| row.id.clone()).collect()));
        }
        if is_confirmed || is_dismissed {
            *slot = None;
        }
    }

    fn iter_chosen_rows(&self) -> impl Iterator<Item = &TidyRow> {
        self.rows.iter().filter(|row| row.is_chosen)
    }

    fn show_content(&mut self, ui: &mut Ui) -> bool {
        if self.rows.is_empty() {
            ui.label(if self.task.is_some() {
                "Looking…"
            } else {
                "There are no duplicates, fully masked mods or old versions."
            });
            if ui.button("Close").clicked() {
                ui.close();
            }
            return false;
        }
        ui.horizontal_wrapped(|ui| {
            for (kind, label) in KIND_LABELS {
                let mut rows: Vec<&mut TidyRow> =
                    self.rows.iter_mut().filter(|row| row.kind == kind).collect();
                let mut is_chosen = rows.iter().all(|row| row.is_chosen);
                if !rows.is_empty()
                    && widgets::show_checkbox(ui, &mut is_chosen, &format!("{label} ({})", rows.len()))
                        .changed()
                {
                    for row in &mut rows {
                        row.is_chosen = is_chosen;
                    }
                }
            }
        });
        let height = ROW_HEIGHT * self.rows.len().min(MAX_VISIBLE_ROW_COUNT) as f32;
        ui.allocate_ui(vec2(ui.available_width(), height), |ui| self.show_rows(ui));
        let count = self.iter_chosen_rows().count();
        let size = widgets::format_size(self.iter_chosen_rows().map(|row| row.size_bytes).sum());
        widgets::show_dialog_buttons(
            ui,
            &format!("Remove {}", CountNoun::MOD.format_count(count)),
            count > 0,
            |ui| {
                ui.weak(format!("{size}. Undo brings them back."));
            },
        )
    }

    fn show_rows(&mut self, ui: &mut Ui) {
        let mut list = VirtualList::new(ui, "Mods to remove", self.rows.len());
        self.cursor = list.move_cursor(ui, self.cursor).map(|cursor_move| cursor_move.row).or(self.cursor);
        if let Some(index) = self.cursor
            && list.consume_key(ui, Modifiers::NONE, Key::Space)
        {
            self.rows[index].is_chosen ^= true;
        }
        let accessible_value = self.cursor.map_or_default(|index| self.rows[index].name.clone());
        list.show_rows(ui, &accessible_value, |ui, index, mut cells| {
            let row = &mut self.rows[index];
            cells.paint_background(
                ui,
                || format!("{}: {}", row.name, row.reason),
                self.cursor == Some(index),
            );
            let checkbox = cells.allocate_left(18.0);
            let name = format!("Remove {}", row.name);
            row.is_chosen ^=
                cells.show_checkbox(ui, checkbox, &name, row.is_chosen, false) || cells.response.clicked();
            RowCells::paint_caption(
                ui,
                cells.allocate_right(56.0),
                &widgets::format_size(row.size_bytes),
                Align::Max,
            );
            RowCells::paint_caption(
                ui,
                cells.allocate_right(cells.remaining.width() * 0.55),
                &row.reason,
                Align::Min,
            );
            RowCells::paint_name(ui, cells.remaining, &row.name, get_palette(ui).text, Align::Min);
        });
    }
}
