//! The Maps tab: a searchable grid of every map, from which a double click starts a match.

mod grid;
mod inspector;
mod query;
mod statuses;

use std::cell::RefCell;
use std::sync::Arc;

use eframe::egui::Ui;

use self::query::MapQuery;
use self::statuses::MapStatuses;
use crate::games::idtech3::IdTech3Game;
use crate::games::idtech3::library::{LibraryMap, MatchSetup, list_maps};
use crate::games::idtech3::maps::{is_map, iter_layer_maps};
use crate::gui::extensions::{PageExtension, TabDescriptor};
use crate::gui::snapshot_value::{SnapshotValue, get_scan_address};
use crate::gui::task::{BackgroundTask, MemoizedValue};
use crate::gui::view::{PageView, TabId};
use crate::gui::widgets;
use crate::intents::SetEnabled;
use crate::model::GameSnapshot;
use crate::resolver::LayerId;

#[derive(Default)]
pub(super) struct MapsExtension {
    /// Whether the scan at this address has any map.
    has_maps: RefCell<MemoizedValue<usize, bool>>,
    maps: SnapshotValue<Vec<LibraryMap>>,
    statuses: MapStatuses,
    query: MapQuery,
    /// The indices of the maps that match the query, for the revisions of the session and of `maps`.
    matches: MemoizedValue<(u64, u64, MapQuery), Vec<usize>>,
    selected_name: Option<String>,
    setup: MatchSetup,
    /// Builds the arguments of a match.
    launch_task: Option<BackgroundTask<crate::Result<Vec<std::ffi::OsString>>>>,
}

impl MapsExtension {
    fn request_maps(&mut self, ui: &Ui, view: &PageView<'_>) -> Option<Arc<Vec<LibraryMap>>> {
        self.maps.request_value(ui.ctx(), view, |snapshot| {
            snapshot.downcast_source().map_or_default(|game| list_maps(game, snapshot))
        })
    }

    /// Returns the user's setup, without a game type for which `map` was not made.
    fn build_setup(&self, map: &LibraryMap) -> MatchSetup {
        let mut setup = self.setup.clone();
        if !map.game_types.is_empty() {
            setup.game_type.take_if(|id| map.game_types.iter().all(|game_type| game_type.id != id));
        }
        setup
    }

    /// Enables the mod of `map` if necessary, and starts a match on it.
    fn play_map(&mut self, ui: &Ui, view: &mut PageView<'_>, map: &LibraryMap) {
        if let Some(layer) = map.find_disabled_layer(view.snapshot) {
            view.submit_intent(SetEnabled::from_mod(&view.snapshot.content.get_layer(layer).id, true));
        }
        let setup = self.build_setup(map);
        let snapshot = view.snapshot.clone();
        let map = map.clone();
        self.launch_task = Some(BackgroundTask::spawn(ui.ctx(), move |_| match snapshot.downcast_source() {
            Some(game) => setup.build_arguments(game, &snapshot, &map),
            None => Ok(Vec::new()),
        }));
    }
}

impl PageExtension for MapsExtension {
    fn get_tab(&self, snapshot: &GameSnapshot) -> Option<TabDescriptor> {
        snapshot.downcast_source::<IdTech3Game>()?;
        let find_any_map = || {
            let mut entries = snapshot.content.iter_layers().flat_map(|(_, layer)| layer.entries.iter());
            entries.any(|entry| is_map(entry.get_key()))
        };
        let has_maps = *self.has_maps.borrow_mut().get_or_compute(get_scan_address(snapshot), find_any_map);
        has_maps.then_some(TabDescriptor { id: TabId::MAPS, label: "Maps", is_leading: false })
    }

    fn show_tab(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let maps = self.request_maps(ui, view);
        self.query.show_toolbar(ui, maps.as_deref().map_or(&[], Vec::as_slice));
        match maps {
            Some(maps) => self.show_grid(ui, view, &maps),
            None => widgets::show_empty_state(ui, "Reading the maps", "", |_| {}),
        }
    }

    fn show_tab_inspector(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let Some(maps) = self.request_maps(ui, view) else { return };
        match maps.iter().find(|map| Some(&map.name) == self.selected_name.as_ref()) {
            Some(map) => self.show_map_details(ui, view, map),
            None => {
                widgets::show_title(
                    ui,
                    "Maps",
                    &crate::text::CountNoun::new("map", "maps").format_count(maps.len()),
                );
                ui.label("Double-click a map to play it. Select one to choose the game type and bots.");
            }
        }
    }

    fn update_frame(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        match BackgroundTask::take_result(&mut self.launch_task) {
            Some(Ok(arguments)) => {
                view.focus.launch_arguments = Some(arguments);
                ui.request_repaint();
            }
            Some(Err(error)) => view.show_error(&error),
            None => {}
        }
    }

    fn show_primary_mod_action(&mut self, ui: &mut Ui, view: &mut PageView<'_>, layer: LayerId) {
        let snapshot = view.snapshot;
        if self.get_tab(snapshot).is_none() {
            return;
        }
        let map_count = iter_layer_maps(snapshot, layer).take(2).count();
        if map_count > 1 && ui.button("Show its maps").clicked() {
            self.query = MapQuery::from_text(&snapshot.content.get_layer(layer).name);
            view.focus.tab = TabId::MAPS;
        } else if map_count == 1 {
            let maps = self.request_maps(ui, view);
            let map = maps.iter().flat_map(|maps| maps.iter()).find(|map| map.entry.layer == layer);
            let button =
                ui.add_enabled_ui(map.is_some(), |ui| widgets::show_primary_button(ui, "▶ Play this map"));
            if let Some(map) = map
                && button.inner.clicked()
            {
                self.play_map(ui, view, map);
            }
        }
    }
}
