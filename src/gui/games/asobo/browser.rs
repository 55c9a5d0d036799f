//! The list of files and objects, shared by a game's tab and by the viewer of a single file.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{Frame, Key, Margin, Modifiers, Panel, Ui};

use super::catalogue::BigFileCatalogue;
use super::outline::{ExpansionState, GroupingMode, NodeKind, ObjectGroup, OutlineNode, OutlineRow};
use super::row::{WinnerLookup, draw_row, format_accessible_name, show_column_headings};
use crate::deploy::FileStamp;
use crate::formats::bigfile::{BigFile, BigFileObject, LoadDepth, NameHash};
use crate::gui::task::{AsyncValue, MemoizedValue};
use crate::gui::theme::{GUTTER, get_palette};
use crate::gui::widgets::{self, VirtualList};

/// A searchable tree of BigFiles and their objects.
#[derive(Default)]
pub(crate) struct ObjectBrowser {
    /// The selected node.
    pub(crate) cursor: Option<OutlineNode>,
    query: String,
    expansion: ExpansionState,
    /// Whether to scroll to the cursor's row as soon as it exists.
    scroll_to_cursor: bool,
    /// The open file with its blocks loaded, keyed by its path, its stamp and `retry_count`.
    file: AsyncValue<(PathBuf, FileStamp, u32), Result<Arc<BigFile>, String>>,
    retry_count: u32,
    search_results: AsyncValue<(usize, String), Vec<OutlineRow>>,
    outline: MemoizedValue<(usize, u64, ExpansionState), Vec<OutlineRow>>,
}

impl ObjectBrowser {
    /// Expands and selects the file at `file_index`.
    pub(crate) fn open_file(&mut self, file_index: usize) {
        let node = OutlineNode { file_index, kind: NodeKind::File };
        self.expansion.set_expanded(node, true);
        self.cursor = Some(node);
    }

    /// Converts file indices from the `previous` catalogue to the `current` one. The first catalogue's file
    /// is opened if it is the only one.
    pub(crate) fn remap_file_indices(
        &mut self,
        previous: Option<&BigFileCatalogue>,
        current: &BigFileCatalogue,
    ) {
        let remap_index = |file_index: usize| {
            let path = &previous?.files.get(file_index)?.path;
            current.files.iter().position(|entry| entry.path == *path)
        };
        self.cursor = self
            .cursor
            .and_then(|node| Some(OutlineNode { file_index: remap_index(node.file_index)?, ..node }));
        self.expansion.open_file_index = self.expansion.open_file_index.and_then(remap_index);
        if previous.is_none() && current.files.len() == 1 {
            self.open_file(0);
        }
    }

    /// Selects the object `name` of the file at `file_index`, and clears the search.
    pub(crate) fn select_object(&mut self, file_index: usize, name: NameHash) {
        self.open_file(file_index);
        self.query.clear();
        self.cursor = Some(OutlineNode::from_object(file_index, name));
        self.scroll_to_cursor = true;
    }

    /// Returns the file at `file_index` if it is open and loaded. During a reload, returns its previous
    /// content.
    pub(crate) fn get_loaded_file(
        &self,
        catalogue: &BigFileCatalogue,
        file_index: usize,
    ) -> Option<&Arc<BigFile>> {
        let path = &catalogue.files.get(file_index)?.path;
        self.file
            .get_latest_value()?
            .as_ref()
            .ok()
            .filter(|loaded| self.expansion.open_file_index == Some(file_index) && loaded.path == *path)
    }

    /// Returns the object at the cursor and its file, once that file is loaded.
    pub(crate) fn get_selected_object(
        &self,
        catalogue: &BigFileCatalogue,
    ) -> Option<(&Arc<BigFile>, &BigFileObject)> {
        let OutlineNode { file_index, kind: NodeKind::Object(name, duplicate_offset) } = self.cursor? else {
            return None;
        };
        let file = self.get_loaded_file(catalogue, file_index)?;
        let duplicate =
            duplicate_offset.and_then(|offset| file.objects.iter().find(|object| object.offset == offset));
        Some((file, duplicate.or_else(|| file.find_object(name))?))
    }

    /// Shows the toolbar, with `show_extra_controls` at its right edge, and the tree or the search results.
    pub(crate) fn show_list(
        &mut self,
        ui: &mut Ui,
        catalogue: &Arc<BigFileCatalogue>,
        winner_lookup: WinnerLookup<'_>,
        show_extra_controls: impl FnOnce(&mut Ui),
    ) {
        let show_controls = |ui: &mut Ui, browser: &mut Self| {
            widgets::show_search_box(ui, &mut browser.query, "Search objects");
            for (grouping, text) in [(GroupingMode::Block, "By block"), (GroupingMode::Class, "By class")] {
                if widgets::show_toggle(ui, &mut (browser.expansion.grouping == grouping), text).clicked() {
                    browser.expansion.grouping = grouping;
                    browser.scroll_to_cursor = true;
                }
            }
        };
        widgets::show_toolbar(ui, self, show_controls, |ui, _| show_extra_controls(ui));
        self.load_open_file(ui, catalogue);

        let loaded = self
            .expansion
            .open_file_index
            .and_then(|file_index| self.get_loaded_file(catalogue, file_index))
            .cloned();
        if self.scroll_to_cursor
            && let Some(node) = self.cursor
            && let Some((_, object)) = self.get_selected_object(catalogue)
        {
            let kind = NodeKind::Group(ObjectGroup::from_object(object, self.expansion.grouping));
            self.expansion.set_expanded(OutlineNode { kind, ..node }, true);
        }
        let catalogue_address = Arc::as_ptr(catalogue) as usize;
        let is_searching = !self.query.trim().is_empty();
        let rows: &[OutlineRow] = if is_searching {
            let create_job = || {
                let catalogue = catalogue.clone();
                let query = self.query.clone();
                move |_: &_| catalogue.search_objects(&query)
            };
            let Some(rows) = self
                .search_results
                .request_value(ui.ctx(), (catalogue_address, self.query.clone()), create_job)
                .get_latest_value()
            else {
                return;
            };
            rows
        } else {
            let key = (catalogue_address, self.file.generation, self.expansion.clone());
            self.outline
                .get_or_compute(key, || self.expansion.build_rows(catalogue.files.len(), loaded.as_deref()))
        };
        if rows.is_empty() {
            let hint = "Search for part of a name, a hash or a class, or for an object's whole name, such as DB:>WORLD>SKY.TGA.";
            return widgets::show_empty_state(ui, "No object matches", hint, |_| {});
        }

        show_column_headings(ui);
        let cursor_index = rows.iter().position(|row| Some(row.node) == self.cursor);
        let mut list = VirtualList::new(ui, "BigFiles and objects", rows.len());
        if self.scroll_to_cursor
            && let Some(cursor_index) = cursor_index
        {
            list.scroll_to_row(cursor_index);
            self.scroll_to_cursor = false;
        }
        let mut selected_row = list.move_cursor(ui, cursor_index).map(|step| &rows[step.row]);
        let mut toggled_node = cursor_index.and_then(|cursor_index| {
            let is_expanded = rows[cursor_index].is_expanded()?;
            let keys = [if is_expanded { Key::ArrowLeft } else { Key::ArrowRight }, Key::Enter, Key::Space];
            keys.iter()
                .any(|&key| list.consume_key(ui, Modifiers::NONE, key))
                .then_some((rows[cursor_index].node, !is_expanded))
        });
        let has_focus = list.has_focus(ui);
        let cursor_description =
            cursor_index.map_or_default(|index| format_accessible_name(&rows[index], catalogue));
        list.show_rows(ui, &cursor_description, |ui, index, cells| {
            let row = &rows[index];
            cells.paint_background(
                ui,
                || format_accessible_name(row, catalogue),
                cursor_index == Some(index),
            );
            if has_focus && cursor_index == Some(index) {
                cells.paint_cursor(ui);
            }
            if cells.response.clicked() {
                selected_row = Some(row);
                toggled_node = row.is_expanded().map(|is_expanded| (row.node, !is_expanded));
            }
            draw_row(ui, row, cells, catalogue, winner_lookup);
        });

        if let Some(node) = selected_row.map(|row| row.node) {
            if is_searching {
                self.expansion.set_expanded(OutlineNode { kind: NodeKind::File, ..node }, true);
            }
            self.cursor = Some(node);
            ui.request_repaint();
        }
        if !is_searching && let Some((node, is_expanded)) = toggled_node {
            self.expansion.set_expanded(node, is_expanded);
            ui.request_repaint();
        }
    }

    /// Loads the open file in the background, and shows its progress or its error.
    fn load_open_file(&mut self, ui: &mut Ui, catalogue: &BigFileCatalogue) {
        let Some(entry) =
            self.expansion.open_file_index.and_then(|file_index| catalogue.files.get(file_index))
        else {
            return;
        };
        let create_job = || {
            let path = entry.path.clone();
            move |progress: &_| {
                BigFile::load(&path, LoadDepth::Blocks, progress)
                    .map(Arc::new)
                    .map_err(|error| error.to_string())
            }
        };
        let generation = self.file.generation;
        let file = self.file.request_value(
            ui.ctx(),
            (entry.path.clone(), entry.stamp, self.retry_count),
            create_job,
        );
        if file.generation != generation {
            // The inspector was drawn before the file finished loading.
            ui.request_repaint();
        }
        if let Some(progress) = file.get_progress() {
            // The progress bar is below the list, so that the rows do not move under the pointer.
            let frame = Frame::NONE.inner_margin(Margin::symmetric(GUTTER as i8, 4));
            Panel::bottom("loader")
                .frame(frame)
                .show(ui, |ui| ui.horizontal(|ui| widgets::show_progress(ui, progress, "Loading")));
        } else if let Some(Err(error)) = file.get_current()
            && widgets::show_banner(ui, get_palette(ui).error, &[format!("⚠ {error}")], "Load again")
        {
            self.retry_count += 1;
        }
    }
}
