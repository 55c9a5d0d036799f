//! The grey rows of the mods that an imported profile lists and the game lacks.

use eframe::egui::{Align, Button, Layout, RichText, Ui, UiBuilder};

use super::rows::ModListRow;
use crate::gui::theme::get_palette;
use crate::gui::view::PageView;
use crate::gui::widgets::RowCells;
use crate::intents::profile_exchange::ForgetMissingMod;
use crate::model::{GameSnapshot, MissingMod};

/// Returns `rows` with each missing mod whose name contains `search_text`, above the first row that it outranks.
pub(super) fn insert_missing_rows(
    snapshot: &GameSnapshot,
    search_text: &str,
    rows: Vec<ModListRow>,
) -> Vec<ModListRow> {
    let search_text = search_text.trim().to_lowercase();
    let missing_mods = snapshot.list_missing_mods().into_iter();
    let mut missing_mods =
        missing_mods.filter(|missing| missing.name.to_lowercase().contains(&search_text)).peekable();
    let mut result = Vec::with_capacity(rows.len());
    for row in rows {
        let rank = match (&row, row.get_layer_ids()) {
            (ModListRow::Mod { is_indented: true, .. }, _) => None,
            (_, [id, ..]) => Some(snapshot.content.get_rank(*id)),
            // The collapsed groups follow every mod.
            (ModListRow::Group { .. }, []) => Some(usize::MAX),
            _ => None,
        };
        while let Some(missing) = missing_mods.next_if(|missing| Some(missing.rank) <= rank) {
            result.push(ModListRow::Missing(missing));
        }
        result.push(row);
    }
    result.extend(missing_mods.map(ModListRow::Missing));
    result
}

/// Shows the row of `missing`, with a button that removes it from the profile.
pub(super) fn show_missing_row(
    ui: &mut Ui,
    view: &mut PageView<'_>,
    mut cells: RowCells,
    missing: &MissingMod,
) {
    let name = &missing.name;
    cells.paint_background(ui, || format!("{name}, missing"), false);
    let button_cell = cells.allocate_right(70.0);
    let layout = Layout::right_to_left(Align::Center);
    let mut button_ui =
        ui.new_child(UiBuilder::new().id_salt(&missing.id).max_rect(button_cell).layout(layout));
    if button_ui
        .add(Button::new(RichText::new("Forget")).small())
        .accessible_name(format!("Forget {name}"))
        .clicked()
    {
        view.submit_intent(ForgetMissingMod(missing.id.to_string()));
    }
    cells.allocate_left(38.0);
    let colour = get_palette(ui).weak_text;
    let remaining = RowCells::paint_name(ui, cells.remaining, name, colour, Align::Min);
    RowCells::paint_caption(ui, remaining, "Missing. Install it, and it takes this position.", Align::Max);
}
