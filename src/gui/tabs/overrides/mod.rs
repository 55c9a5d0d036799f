//! The Overrides tab: a tree of every key, with its winner.

mod directory;
mod inspector;
mod outline;
mod row;
mod search;

use std::sync::Arc;

use eframe::egui::{self, Align, Key, Modifiers, Ui};

use crate::gui::extensions::{InspectedKey, PageExtensions};
use crate::gui::task::{AsyncValue, MemoizedValue};
use crate::gui::view::{KeyFilter, PageView};
use crate::gui::widgets::{self, RowCells, VirtualList};
use crate::model::{GameSnapshot, Resolution};
use crate::resolver::{DirectoryId, KeyId};
use crate::text::CountNoun;
use inspector::KeyInspector;
use outline::{ExpansionState, TreeItem, TreeRow};
use search::FilterMatches;

/// The displayed tree: that of the assets, or that of the exact paths.
#[derive(Clone, Copy)]
struct TreeSource<'a> {
    resolution: &'a Arc<Resolution>,
    snapshot: &'a GameSnapshot,
    noun: CountNoun,
    /// `None` when no filter is active.
    matches: Option<&'a FilterMatches>,
}

impl<'a> TreeSource<'a> {
    fn new(view: &PageView<'a>, shows_paths: bool, results: Option<&'a SearchResults>) -> Self {
        let snapshot: &GameSnapshot = view.snapshot;
        // While a search runs, the tree is the one that the previous results refer to.
        let shows_paths = results.map_or(shows_paths, |results| results.shows_paths);
        let resolution = if shows_paths { &snapshot.resolution } else { snapshot.get_assets() };
        Self { resolution, snapshot, noun: view.noun, matches: results.map(|results| &results.matches) }
    }

    fn is_path_tree(self) -> bool {
        Arc::ptr_eq(self.resolution, &self.snapshot.resolution)
    }

    /// Finds the key whose row shows the path or asset name `label`.
    fn find_key(self, label: &[u8]) -> Option<KeyId> {
        if self.is_path_tree() {
            self.resolution.content.find_key(label)
        } else {
            self.snapshot.find_asset_key(label)
        }
    }

    /// Extensions identify directories and keys by their ids in the tree of paths.
    fn find_directory_badge(self, extensions: &PageExtensions, id: DirectoryId) -> Option<String> {
        let id = if self.is_path_tree() {
            id
        } else {
            self.snapshot
                .content
                .tree()?
                .find_directory(&self.resolution.content.tree()?.get_directory(id).path)?
        };
        extensions.iter().find_map(|extension| extension.get_directory_badge(self.snapshot, id))
    }

    fn find_key_badge(self, extensions: &PageExtensions, key: KeyId) -> Option<&'static str> {
        let key = if self.is_path_tree() { key } else { self.snapshot.find_asset_path(key)? };
        extensions.iter().find_map(|extension| extension.get_key_badge(self.snapshot, key))
    }
}

/// The versions of the snapshot, the search results, the expansion and the badges, and `shows_paths`.
type RowsVersion = (u64, Option<u64>, u64, u64, bool);

/// The matches of one filter in one tree.
struct SearchResults {
    filter: KeyFilter,
    shows_paths: bool,
    matches: FilterMatches,
}

#[derive(Default)]
pub(crate) struct OverridesTab {
    inspector: KeyInspector,
    search_results: AsyncValue<(u64, KeyFilter, bool), SearchResults>,
    expansion: ExpansionState,
    rows: MemoizedValue<RowsVersion, Vec<TreeRow>>,
    mod_search: String,
    /// Whether each path has its own row, in place of one row for each asset.
    shows_paths: bool,
}

impl OverridesTab {
    pub(crate) fn is_searching(&self, filter: &KeyFilter) -> bool {
        *filter != KeyFilter::default()
            && !self.search_results.has_failed()
            && self.search_results.get_current().is_none_or(|results| results.filter != *filter)
    }

    pub(crate) fn show_inspector(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        extensions: &mut PageExtensions,
    ) {
        let is_filtered = view.focus.filter != KeyFilter::default();
        let results = if is_filtered { self.search_results.get_latest_value() } else { None };
        let is_directory = view.focus.directory.clone().is_some_and(|path| {
            let source = TreeSource::new(view, self.shows_paths, results);
            directory::inspect_directory(ui, view, source, &path)
        });
        if !is_directory {
            self.inspector.show_selected_key(ui, view, extensions);
        }
    }

    pub(crate) fn show_tree(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        extensions: &mut PageExtensions,
    ) {
        let show_extension_controls = |ui: &mut Ui, view: &mut PageView<'_>| {
            for extension in extensions.iter_mut() {
                extension.extend_overrides_toolbar(ui, view);
            }
        };
        widgets::show_toolbar(
            ui,
            view,
            |ui, view| {
                show_filters(ui, view, &mut self.mod_search);
                if view.snapshot.game.as_asset_resolver().is_some() {
                    widgets::show_toggle(ui, &mut self.shows_paths, "Exact paths");
                }
            },
            show_extension_controls,
        );
        for extension in extensions.iter_mut() {
            extension.show_tree_header(ui, view);
        }

        let session = view.session;
        let filter = view.focus.filter.clone();
        let is_filtered = filter != KeyFilter::default();
        if is_filtered {
            // `filter.keys` holds the ids of paths.
            let shows_paths = self.shows_paths || filter.keys.is_some();
            self.search_results.request_value(
                ui.ctx(),
                (session.revision, filter.clone(), shows_paths),
                || {
                    let resolution = TreeSource::new(view, shows_paths, None).resolution.clone();
                    move |progress: &_| {
                        let matches = FilterMatches::apply_filter(&resolution, &filter, progress);
                        SearchResults { filter, shows_paths, matches }
                    }
                },
            );
        }
        let results = if is_filtered { self.search_results.get_latest_value() } else { None };
        let source = TreeSource::new(view, self.shows_paths, results);

        self.expansion.sync_with_filter(results.map(|results| &results.filter), source.matches);
        let scroll_to_selection = std::mem::take(&mut view.focus.scroll_to_selection);
        if scroll_to_selection && let Some(key) = &view.focus.key {
            self.expansion.expand_ancestors(key);
        }
        let version = (
            session.revision,
            results.map(|_| self.search_results.generation),
            self.expansion.version,
            view.focus.badge_version,
            self.shows_paths,
        );
        let rows = self.rows.get_or_compute(version, || self.expansion.build_rows(source, extensions));
        if rows.is_empty() {
            return show_empty_state(ui, view);
        }

        let columns = row::TreeColumns::allocate(&mut VirtualList::allocate_header(ui));
        RowCells::show_column_heading(ui, columns.name, "Path", Align::Min);
        RowCells::show_column_heading(ui, columns.winner, "Winner", Align::Min);

        let selected_key = view.focus.key.as_ref().and_then(|label| source.find_key(label));
        let is_cursor = |row: &TreeRow, directory: &Option<bstr::BString>| match row.item {
            TreeItem::Directory(_) => directory.as_ref().is_some_and(|path| path == row.get_path(source)),
            TreeItem::Key(key) => directory.is_none() && selected_key == Some(key),
        };
        let cursor = rows.iter().position(|row| is_cursor(row, &view.focus.directory));
        let mut list = VirtualList::new(ui, "Override tree", rows.len());
        if scroll_to_selection && let Some(row) = cursor {
            list.scroll_to_row(row);
        }
        let mut selection = handle_keyboard(ui, &mut list, rows, cursor, |row| {
            self.expansion.toggle_directory(row.get_path(source))
        });

        let accessible_name = cursor.map_or_default(|index| row::describe_row(source, &rows[index]));
        let has_focus = list.has_focus(ui);
        list.show_rows(ui, &accessible_name, |ui, index, cells| {
            let row = &rows[index];
            cells.paint_background(ui, || row::describe_row(source, row), cursor == Some(index));
            if has_focus && cursor == Some(index) {
                cells.paint_cursor(ui);
            }
            if cells.response.clicked() {
                selection = Some(index);
                if matches!(row.item, TreeItem::Directory(_)) {
                    self.expansion.toggle_directory(row.get_path(source));
                }
            }
            if cells.response.secondary_clicked() {
                selection = Some(index);
            }
            widgets::show_context_menu(&cells.response, |ui| {
                show_context_menu(ui, view, extensions, source, row)
            });
            row::show_row(ui, cells, source, row, extensions);
        });

        if let Some(row) = selection.map(|index| &rows[index]) {
            let path = row.get_path(source);
            match row.item {
                TreeItem::Directory(_) => view.focus.directory = Some(path.into()),
                TreeItem::Key(_) => {
                    view.focus.directory = None;
                    view.focus.key = Some(path.into());
                }
            }
            ui.request_repaint();
        }
    }
}

fn show_context_menu(
    ui: &mut Ui,
    view: &mut PageView<'_>,
    extensions: &mut PageExtensions,
    tree_source: TreeSource<'_>,
    row: &TreeRow,
) {
    let path = row.get_path(tree_source);
    if matches!(row.item, TreeItem::Directory(_)) {
        return directory::show_directory_menu(ui, view, &path.to_string());
    }
    let Some((source, is_asset, key)) = InspectedKey::find_label(tree_source.snapshot, path) else { return };
    if let Some(winner) = source.content.get_winner(key)
        && ui.button("Show the winning mod").clicked()
    {
        view.focus.show_mod(&source.get_entry_layer(winner).id);
    }
    let inspected = &InspectedKey { source, is_asset, key, candidates: &source.content.list_candidates(key) };
    for extension in extensions.iter_mut() {
        extension.show_key_actions(ui, view, inspected);
    }
    inspector::show_key_menu(ui, view, extensions, inspected);
}

/// Handles the navigation keys, and returns the index of the row to select.
fn handle_keyboard(
    ui: &Ui,
    list: &mut VirtualList,
    rows: &[TreeRow],
    cursor: Option<usize>,
    mut toggle_directory: impl FnMut(&TreeRow),
) -> Option<usize> {
    if let Some(cursor_move) = list.move_cursor(ui, cursor) {
        return Some(cursor_move.row);
    }
    let (index, row) = cursor.map(|index| (index, &rows[index]))?;
    let consume_key = |key| list.consume_key(ui, Modifiers::NONE, key);
    let is_directory = matches!(row.item, TreeItem::Directory(_));
    if is_directory
        && (consume_key(Key::Enter)
            || consume_key(Key::Space)
            || consume_key(if row.is_expanded { Key::ArrowLeft } else { Key::ArrowRight }))
    {
        toggle_directory(row);
        return Some(index);
    }
    let parent = rows[..index].iter().rposition(|other| other.depth < row.depth)?;
    if !consume_key(Key::ArrowLeft) {
        return None;
    }
    list.scroll_to_row(parent);
    Some(parent)
}

fn show_filters(ui: &mut Ui, view: &mut PageView<'_>, mod_search: &mut String) {
    let content = &view.snapshot.content;
    let filter = &mut view.focus.filter;
    widgets::show_search_box(ui, &mut filter.text, "Search paths");
    widgets::show_toggle(ui, &mut filter.conflicts_only, "Conflicts only");

    let names: Vec<String> = [&filter.layer, &filter.conflicting_layer]
        .into_iter()
        .filter_map(|id| {
            Some(widgets::shorten_name(&content.get_layer(content.find_layer_id(id.as_ref()?)?).name))
        })
        .collect();
    let get_any_label = |exclude_stock| if exclude_stock { "Any but stock" } else { "Any mod" };
    let selection =
        if names.is_empty() { get_any_label(filter.exclude_stock).into() } else { names.join(" and ") };
    widgets::show_menu(ui, "Filter by mod", &selection, |ui| {
        ui.set_width(280.0);
        if content.order().len() > 12 {
            widgets::show_text_field(ui, mod_search, "Find a mod", "Find a mod", 280.0);
        }
        for exclude_stock in [false, true] {
            let is_selected = filter.layer.is_none() && filter.exclude_stock == exclude_stock;
            if widgets::show_menu_item(ui, get_any_label(exclude_stock), is_selected) {
                filter.layer = None;
                filter.conflicting_layer = None;
                filter.exclude_stock = exclude_stock;
            }
        }
        let query = mod_search.to_lowercase();
        let layers: Vec<_> =
            content.iter_layers().filter(|(_, layer)| layer.name.to_lowercase().contains(&query)).collect();
        let area = egui::ScrollArea::vertical().min_scrolled_height(340.0).max_height(340.0);
        area.show_rows(ui, ui.spacing().interact_size.y, layers.len(), |ui, visible| {
            for &(id, layer) in &layers[visible] {
                if widgets::show_menu_item(
                    ui,
                    widgets::get_layer_name(content, id),
                    filter.layer.as_ref() == Some(&layer.id),
                ) {
                    filter.layer = Some(layer.id.clone());
                    filter.conflicting_layer = None;
                }
            }
        });
    });
}

fn show_empty_state(ui: &mut Ui, view: &mut PageView<'_>) {
    let filter = &mut view.focus.filter;
    if *filter == KeyFilter::default() {
        return widgets::show_empty_state(
            ui,
            "The game loads nothing",
            "Turn a mod on, or check the game's folders in its settings.",
            |_| {},
        );
    }
    let only_conflicts = *filter == KeyFilter { conflicts_only: true, ..KeyFilter::default() };
    let (heading, hint) = if only_conflicts {
        ("No conflicts", "Nothing that is on masks anything different.")
    } else {
        ("Nothing matches", "Try fewer words, or clear the filters.")
    };
    widgets::show_empty_state(ui, heading, hint, |ui| {
        if ui.button("Show everything").clicked() {
            *filter = KeyFilter::default();
        }
    });
}
