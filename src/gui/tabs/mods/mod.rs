//! The Mods tab: a card with a checkbox for each mod, in priority order.

mod card;
mod catalogue;
mod details;
mod inspector;
mod missing_row;
mod query;
mod row;
mod rows;
mod selection;
mod tidy;
mod toolbar;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui::{Id, Rect, Ui};
use foldhash::HashMap;

use crate::analysis::{ModCounts, find_inactive_directory};
use crate::gui::extensions::PageExtensions;
use crate::gui::task::MemoizedValue;
use crate::gui::theme::GAP;
use crate::gui::view::PageView;
use crate::gui::widgets::{self, RowCells, VirtualList};
use crate::intents::SetEnabled;
use crate::resolver::{LayerId, ModId};
use card::{CARD_HEIGHT, CardRow, CardStatus};
use catalogue::{CardSource, ModCatalogue};
use inspector::ModInspector;
use query::{ModQuery, ModSortOrder};
use rows::{ModListRow, RowGroup, RowLayout};
use selection::ModSelection;
use tidy::TidyDialog;

/// The revisions of the session and of the catalogue.
type Revisions = (u64, u64);
type CardStatuses = RefCell<HashMap<LayerId, CardStatus>>;

#[derive(Default)]
pub(crate) struct ModsTab {
    catalogue: ModCatalogue,
    inspector: ModInspector,
    options: ListOptions,
    rows: MemoizedValue<(Revisions, ListOptions), Vec<ModListRow>>,
    /// The status of each card that has been visible, until the findings at this address are replaced.
    statuses: MemoizedValue<(Revisions, Option<usize>), CardStatuses>,
    anchor: Option<ModId>,
    tidy_dialog: Option<TidyDialog>,
}

/// The user's choices that decide which rows exist.
#[derive(Clone, Default, PartialEq)]
struct ListOptions {
    query: ModQuery,
    is_compact: bool,
    expanded_groups: BTreeSet<RowGroup>,
}

impl ListOptions {
    fn build_rows(&self, view: &PageView<'_>, cards: &CardSource<'_>) -> Vec<ModListRow> {
        let layout = RowLayout {
            is_compact: self.is_compact,
            is_priority_order: self.query.sort == ModSortOrder::Priority,
            // A search shows its results in every group.
            expanded_groups: self.query.text.trim().is_empty().then_some(&self.expanded_groups),
        };
        let rows = layout.build_rows(view.snapshot, cards, &self.query.list_layers(view.snapshot, cards));
        missing_row::insert_missing_rows(view.snapshot, &self.query.text, rows)
    }
}

impl ModsTab {
    /// Returns whether metadata that may change the rows is still being read.
    pub(crate) fn is_loading(&self) -> bool {
        self.catalogue.is_loading()
    }

    pub(crate) fn show_inspector(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        extensions: &mut PageExtensions,
    ) {
        self.inspector.show_selection(ui, view, &CardSource::new(&self.catalogue, view.snapshot), extensions);
    }

    pub(crate) fn show_tab(&mut self, ui: &mut Ui, view: &mut PageView<'_>, extensions: &mut PageExtensions) {
        self.show_toolbar(ui, view, extensions);
        let visible_layers = self.show_list(ui, view, extensions);
        TidyDialog::show_dialog(&mut self.tidy_dialog, ui.ctx(), view);
        self.catalogue.poll_loading(ui.ctx(), view.snapshot, view.session.revision, &visible_layers);
    }

    fn show_toolbar(&mut self, ui: &mut Ui, view: &mut PageView<'_>, extensions: &mut PageExtensions) {
        let cards = CardSource::new(&self.catalogue, view.snapshot);
        let compact_id = Id::unique("compact mod list");
        self.options.is_compact = ui.data_mut(|data| data.get_persisted(compact_id)).unwrap_or_default();
        widgets::show_toolbar(
            ui,
            &mut (view, &mut self.options),
            |ui, (view, options)| toolbar::show_filters(ui, view, &cards, &mut options.query),
            |ui, (view, options)| {
                for extension in extensions.iter_mut() {
                    extension.extend_mods_toolbar(ui, view);
                }
                if ui.button("Tidy up…").clicked() {
                    self.tidy_dialog = Some(TidyDialog::open(ui.ctx(), view));
                }
                toolbar::show_view_menu(ui, &mut options.is_compact, &mut options.query.sort);
            },
        );
        ui.data_mut(|data| data.insert_persisted(compact_id, self.options.is_compact));
    }

    /// Shows the rows, and returns the layers of the visible ones.
    fn show_list(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        extensions: &mut PageExtensions,
    ) -> Vec<LayerId> {
        let content = &view.snapshot.content;
        let cards = CardSource::new(&self.catalogue, view.snapshot);
        let options = &mut self.options;
        let current_layer = view.focus.current_mod.as_ref().and_then(|id| content.find_layer_id(id));
        let scroll_to_selection = std::mem::take(&mut view.focus.scroll_to_selection);
        if scroll_to_selection {
            options.query = ModQuery { sort: options.query.sort, ..ModQuery::default() };
            options
                .expanded_groups
                .extend(current_layer.and_then(|id| RowGroup::from_layer(view.snapshot, &cards, id)));
        }
        let revisions = (view.session.revision, self.catalogue.generation);
        let rows =
            self.rows.get_or_compute((revisions, options.clone()), || options.build_rows(view, &cards));
        if rows.is_empty() {
            show_empty_list(ui, view, &mut options.query);
            return Vec::new();
        }
        if rows.len() == 1 && ModCounts::from_snapshot(view.snapshot).mod_count == 0 {
            ui.vertical_centered(|ui| ui.weak("No mods yet. Drop one on this window, or use Install."));
            ui.add_space(GAP);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut list = VirtualList::new(ui, "Mod list", rows.len());
        if options.is_compact {
            toolbar::show_list_header(ui, view, &mut options.query.sort);
        } else {
            list = list.with_row_height(CARD_HEIGHT);
        }
        let mut selection = ModSelection { rows, anchor: &mut self.anchor };
        let cursor = selection.find_row_index(view, view.focus.current_mod.as_ref());
        if scroll_to_selection && let Some(row) = cursor {
            list.scroll_to_row(row);
        }
        selection.handle_keys(ui, view, &mut list, cursor);

        let findings_address = view.session.findings.as_ref().map(|findings| Arc::as_ptr(findings).addr());
        let mut statuses =
            self.statuses.get_or_compute((revisions, findings_address), RefCell::default).borrow_mut();
        let accessible_value = current_layer.map_or_default(|id| row::describe_mod(view.snapshot, id));
        let has_focus = list.has_focus(ui);
        let mut visible_layers = Vec::new();
        list.show_rows(ui, &accessible_value, |ui, index, mut cells| {
            let row = &rows[index];
            let layers = row.get_layer_ids();
            let response = cells.response.clone();
            let expander_cell =
                (!layers.is_empty() && !options.is_compact).then(|| cells.allocate_right(24.0));
            let drag_handle = match (row, layers) {
                (ModListRow::Heading(text), _) => return row::paint_group_heading(ui, &cells, text),
                (ModListRow::Missing(missing), _) => {
                    return missing_row::show_missing_row(ui, view, cells, missing);
                }
                (_, []) => return show_group_expander(ui, view, cells.remaining, row, options),
                (_, &[id]) if options.is_compact => row::show_mod_row(ui, view, &mut cells, id),
                _ => {
                    let get_status = |&id: &LayerId| {
                        statuses.entry(id).or_insert_with(|| CardStatus::from_layer(view, &cards, id)).clone()
                    };
                    let status = CardStatus::select_worst(layers.iter().map(get_status));
                    let is_indented = matches!(row, ModListRow::Mod { is_indented: true, .. });
                    CardRow { layers, cards: &cards, status, is_indented }.show_card(ui, view, &mut cells)
                }
            };
            if let Some(cell) = expander_cell {
                show_group_expander(ui, view, cell, row, options);
            }
            if has_focus && cursor == Some(index) {
                RowCells::paint_cursor(&cells, ui);
            }
            visible_layers.extend(layers);

            let is_selected = layers.iter().all(|&id| view.focus.mods.contains(&content.get_layer(id).id));
            if response.clicked()
                || (!is_selected && (response.secondary_clicked() || response.drag_started()))
            {
                selection.select_row(view, index, ui.input(|input| input.modifiers));
            }
            if response.double_clicked() {
                view.focus.show_layer_keys(&content.get_layer(layers[0]).id, None);
            }
            widgets::show_context_menu(&response, |ui| inspector::show_mod_menu(ui, view, extensions));
            if options.query.sort == ModSortOrder::Priority {
                for extension in extensions.iter_mut() {
                    extension.extend_mod_row(ui, view, layers[0], &response, drag_handle);
                }
            }
        });
        visible_layers
    }
}

/// Shows the button that expands or collapses `row`, if it is a group.
fn show_group_expander(
    ui: &Ui,
    view: &PageView<'_>,
    cell: Rect,
    row: &ModListRow,
    options: &mut ListOptions,
) {
    let ModListRow::Group { group, layers, is_expanded } = row else { return };
    let text = match group {
        RowGroup::Stock => format!("The game's own files ({})", layers.len()),
        RowGroup::OtherDirectories => {
            let names = layers.iter().filter_map(|&id| find_inactive_directory(&view.snapshot.content, id));
            format!("Other mod folders ({})", names.collect::<BTreeSet<_>>().len())
        }
        RowGroup::Download(_) => format!("The {} mods of this download", layers.len()),
    };
    if card::show_expander(ui, cell, &text, *is_expanded) && !options.expanded_groups.remove(group) {
        options.expanded_groups.insert(group.clone());
    }
}

fn show_empty_list(ui: &mut Ui, view: &PageView<'_>, query: &mut ModQuery) {
    if view.snapshot.content.order().is_empty() {
        let help_text =
            "Drop a mod on this window to install it, or check the game's folders in its settings.";
        return widgets::show_empty_state(ui, "Nothing here yet", help_text, |_| {});
    }
    widgets::show_empty_state(
        ui,
        "No mod matches",
        &format!("{}.", ModCounts::from_snapshot(view.snapshot)),
        |ui| {
            if ui.button("Show all mods").clicked() {
                *query = ModQuery::default();
            }
        },
    );
}

/// Enables or disables the unlocked ones of `layers`. They are submitted in reverse, so that the highest
/// stays highest.
fn set_mods_enabled(view: &mut PageView<'_>, layers: &[LayerId], enabled: bool) {
    let layers =
        layers.iter().rev().map(|&id| view.snapshot.content.get_layer(id)).filter(|layer| !layer.is_locked());
    let mods: Vec<ModId> = layers.map(|layer| layer.id.clone()).collect();
    if !mods.is_empty() {
        view.submit_intent(SetEnabled { mods, enabled });
    }
}
