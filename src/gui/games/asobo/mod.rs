//! The BigFiles tab, which browses the objects in an Asobo game's deployed files.

mod browser;
mod catalogue;
mod inspector;
mod outline;
mod replace;
mod row;
mod viewer;

use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteSlice;
use eframe::egui::Ui;

use crate::formats::bigfile::NameHash;
use crate::games::asobo::{Asobo, format_object_key};
use crate::gui::extensions::{InspectedKey, PageExtension, TabDescriptor};
use crate::gui::task::AsyncValue;
use crate::gui::view::{PageView, TabId};
use crate::gui::widgets;
use crate::model::GameSnapshot;
use crate::resolver::{KeyId, LayerOrigin};
use browser::ObjectBrowser;
use catalogue::BigFileCatalogue;
use inspector::ObjectInspector;
use replace::ObjectReplacer;
pub(crate) use viewer::BigFileViewer;

const TAB_ID: TabId = TabId("bigfiles");

/// The BigFiles tab, and the class badges and links that it adds to Overrides.
#[derive(Default)]
pub(crate) struct BigFilesExtension {
    catalogue: AsyncValue<u64, Arc<BigFileCatalogue>>,
    browser: ObjectBrowser,
    inspector: ObjectInspector,
    replacer: ObjectReplacer,
    /// The file path and name of an object to select once the catalogue has loaded.
    requested_object: Option<(String, NameHash)>,
}

impl PageExtension for BigFilesExtension {
    fn get_tab(&self, snapshot: &GameSnapshot) -> Option<TabDescriptor> {
        snapshot.downcast_source::<Asobo>().map(|_| TabDescriptor {
            id: TAB_ID,
            label: "BigFiles",
            is_leading: false,
        })
    }

    fn show_tab(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let Some(game) = view.snapshot.downcast_source::<Asobo>() else { return };
        let previous_catalogue = self.catalogue.get_latest_value().cloned();
        let create_job = || {
            let files = game.list_bigfiles();
            move |progress: &_| Arc::new(BigFileCatalogue::read_headers(files, progress))
        };
        let Some(catalogue) =
            self.catalogue.request_value(ui.ctx(), view.session.revision, create_job).get_latest_value()
        else {
            return;
        };
        if previous_catalogue
            .as_ref()
            .is_none_or(|previous_catalogue| !Arc::ptr_eq(previous_catalogue, catalogue))
        {
            self.browser.remap_file_indices(previous_catalogue.as_deref(), catalogue);
            ui.request_repaint();
        }
        if catalogue.files.is_empty() {
            let hint = "This folder has no BigFiles. Choose the game's own folder in its settings.";
            return widgets::show_empty_state(ui, "No BigFiles", hint, |_| {});
        }
        if let Some((path, name)) = self.requested_object.take()
            && let Some(file_index) = catalogue.files.iter().position(|file| file.label == path)
        {
            self.browser.select_object(file_index, name);
        }
        let snapshot = view.snapshot;
        let find_winner_name = |file_path: &str, name| {
            let key = snapshot.content.find_key(format_object_key(file_path, name))?;
            let layer = snapshot.get_entry_layer(snapshot.content.get_winner(key)?);
            (layer.origin != LayerOrigin::Stock).then(|| layer.name.clone())
        };
        self.browser.show_list(ui, catalogue, &find_winner_name, |_| {});
        self.replacer.show_dialogs(ui, view);
    }

    fn show_tab_inspector(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if let Some(catalogue) = self.catalogue.get_latest_value() {
            self.inspector.show_selection(ui, catalogue, &mut self.browser, |ui, file, object| {
                self.replacer.show_buttons(ui, view, catalogue, file, object);
            });
        }
    }

    fn get_key_badge(&self, snapshot: &GameSnapshot, key: KeyId) -> Option<&'static str> {
        let (_, file, name) = snapshot
            .downcast_source::<Asobo>()?
            .locate_object(snapshot.content.get_key_text(key).to_str().ok()?)?;
        file.find_object(name)?.get_class().find_class_name()
    }

    fn show_key_actions(&mut self, ui: &mut Ui, view: &mut PageView<'_>, inspected: &InspectedKey<'_>) {
        let key = inspected.source.content.get_key_text(inspected.key).to_str_lossy();
        if let Some((source, _, name)) =
            inspected.source.downcast_source::<Asobo>().and_then(|game| game.locate_object(&key))
            && ui.button("Show in BigFiles").clicked()
        {
            self.requested_object = Some((source.relative_path.clone(), name));
            view.focus.tab = TAB_ID;
        }
    }

    fn handle_dropped_files(&mut self, view: &mut PageView<'_>, paths: &[PathBuf]) -> bool {
        if view.focus.tab != TAB_ID {
            return false;
        }
        let Some(catalogue) = self.catalogue.get_latest_value() else { return false };
        let [path] = paths else { return false };
        let selected = self.browser.cursor.zip(self.browser.get_selected_object(catalogue));
        selected.is_some_and(|(node, (_, object))| {
            self.replacer.handle_dropped_file(
                view,
                catalogue,
                &catalogue.files[node.file_index],
                object,
                path,
            )
        })
    }
}
