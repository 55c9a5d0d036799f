//! Shows a map's dependencies in the inspector of its `.bsp`, and links to it from its mod.

use eframe::egui::{Label, Ui};

use crate::games::idtech3::IdTech3Game;
use crate::games::idtech3::maps::{self, DependencySource, MapDependency};
use crate::games::idtech3::references::AssetReferences;
use crate::gui::extensions::{InspectedKey, PageExtension};
use crate::gui::task::{AsyncValue, MemoizedValue};
use crate::gui::theme::get_palette;
use crate::gui::view::PageView;
use crate::gui::widgets;
use crate::model::GameSnapshot;
use crate::resolver::{EntryRef, LayerId};
use crate::{Progress, Result};

/// The number of rows that a list starts with.
const INITIAL_ROW_COUNT: usize = 8;
/// The number of rows that each click on the "more" link adds.
const ROW_COUNT_INCREMENT: usize = 40;

/// A map and its dependencies.
type MapDependencyResult = (EntryRef, Result<Vec<MapDependency>>);

/// Lists the maps of a mod and the dependencies of a map in their inspectors.
#[derive(Default)]
pub(super) struct MapDependenciesExtension {
    dependencies: AsyncValue<(u64, EntryRef), MapDependencyResult>,
    maps: MemoizedValue<(u64, LayerId), Vec<EntryRef>>,
    /// The map whose list the user changed, with the selected source and the row count.
    selection: Option<(EntryRef, DependencySource, usize)>,
}

impl PageExtension for MapDependenciesExtension {
    fn inspect_mod(&mut self, ui: &mut Ui, view: &mut PageView<'_>, layer: LayerId) {
        let snapshot = view.snapshot;
        let find_maps = || {
            if snapshot.downcast_source::<IdTech3Game>().is_some() {
                maps::iter_layer_maps(snapshot, layer).collect()
            } else {
                Vec::new()
            }
        };
        let maps = self.maps.get_or_compute((view.session.revision, layer), find_maps);
        if !maps.is_empty() {
            widgets::show_section_heading(ui, "Maps");
        }
        for key in maps.iter().take(INITIAL_ROW_COUNT).map(|&map| snapshot.content.get_entry(map).get_key()) {
            if ui.link(format!("What {key} needs")).clicked() {
                view.focus.show_key(key);
            }
        }
        if widgets::show_more_link(ui, maps.len().saturating_sub(INITIAL_ROW_COUNT)) {
            view.focus.show_layer_keys(&snapshot.content.get_layer(layer).id, None);
            view.focus.filter.text = "maps/ .bsp".into();
        }
    }

    fn inspect_key(&mut self, ui: &mut Ui, view: &mut PageView<'_>, inspected: &InspectedKey<'_>) {
        let resolution = inspected.source;
        let is_map = resolution.downcast_source::<IdTech3Game>().is_some()
            && maps::is_map(resolution.content.get_key_text(inspected.key));
        if !is_map {
            return;
        }
        let Some(map) = inspected.candidates.first().map(|candidate| candidate.entry) else { return };
        widgets::show_section_heading(ui, "What this map needs");
        let task = self.dependencies.request_value(ui.ctx(), (view.session.revision, map), || {
            let snapshot = view.snapshot.clone();
            move |progress: &_| (map, read_dependencies(&snapshot, map, progress))
        });
        let dependencies = match task.get_latest_value().filter(|(map_entry, _)| *map_entry == map) {
            None => return widgets::show_hint(ui, "Reading the map…"),
            Some((_, Err(error))) => return widgets::show_hint(ui, &error.to_string()),
            Some((_, Ok(dependencies))) => dependencies,
        };

        let count_dependencies =
            |source| dependencies.iter().filter(|dependency| dependency.source == source).count();
        let default_source =
            dependencies.first().map_or(DependencySource::Missing, |dependency| dependency.source);
        let selection = self
            .selection
            .filter(|&(map_entry, source, _)| map_entry == map && count_dependencies(source) > 0);
        let (selected_source, row_count) = selection
            .map_or((default_source, INITIAL_ROW_COUNT), |(_, source, row_count)| (source, row_count));
        ui.add(Label::new(summarize_dependencies(dependencies)).wrap());
        ui.horizontal_wrapped(|ui| {
            for source in DependencySource::ALL.into_iter().filter(|&source| count_dependencies(source) > 0) {
                let text = format!("{} {}", count_dependencies(source), source.as_str());
                if ui.selectable_label(source == selected_source, text).clicked() {
                    self.selection = Some((map, source, INITIAL_ROW_COUNT));
                }
            }
        });
        for (row, dependency) in dependencies
            .iter()
            .filter(|dependency| dependency.source == selected_source)
            .take(row_count)
            .enumerate()
        {
            ui.push_id(("dependency", row), |ui| show_dependency_card(ui, view, dependency));
        }
        if widgets::show_more_link(ui, count_dependencies(selected_source).saturating_sub(row_count)) {
            self.selection = Some((map, selected_source, row_count + ROW_COUNT_INCREMENT));
        }
    }
}

fn read_dependencies(
    snapshot: &GameSnapshot,
    map: EntryRef,
    progress: &Progress,
) -> Result<Vec<MapDependency>> {
    let Some(game) = snapshot.downcast_source::<IdTech3Game>() else { return Ok(Vec::new()) };
    maps::list_dependencies(&AssetReferences::new(game, snapshot, progress)?, map)
}

fn summarize_dependencies(dependencies: &[MapDependency]) -> &'static str {
    if dependencies.iter().any(MapDependency::is_missing) {
        "Some of it is missing."
    } else if dependencies
        .iter()
        .any(|dependency| dependency.source == DependencySource::OtherMod && dependency.loaded)
    {
        "It works here, but players without the mods that it borrows from will miss some of it."
    } else {
        "✓ It needs no other mod."
    }
}

fn show_dependency_card(ui: &mut Ui, view: &mut PageView<'_>, dependency: &MapDependency) {
    let palette = get_palette(ui);
    let outline = dependency.is_missing().then_some(palette.error.gamma_multiply(0.7));
    let name =
        dependency.key.as_ref().map(|_| format!("{}: {}", dependency.name, dependency.source.as_str()));
    let card = widgets::show_card(ui, name.as_deref(), outline, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        // Names differ in their last component, so they wrap and are not truncated.
        ui.add(Label::new(&dependency.name).wrap());
        let kind = dependency.kind.as_str();
        let details = dependency.format_details();
        widgets::show_hint(ui, &if details.is_empty() { kind.into() } else { format!("{kind} · {details}") });
    });
    if card.clicked()
        && let Some(key) = &dependency.key
    {
        view.focus.show_key(key);
    }
}
