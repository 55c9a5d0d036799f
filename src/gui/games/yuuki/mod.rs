//! The inspector of a Yuuki definition: its candidates' fields, a land's map, and its references.

mod fields;
mod map;

use eframe::egui::{Context, Ui};

use crate::Result;
use crate::games::yuuki::Yuuki;
use crate::gui::extensions::{InspectedKey, PageExtension};
use crate::gui::task::AsyncValue;
use crate::gui::theme::{Palette, get_palette};
use crate::gui::view::PageView;
use crate::gui::widgets;
use crate::model::Resolution;
use crate::resolver::{Candidate, EntryRef, KeyId, LayerOrigin, ModId};
use fields::FieldTable;
use map::LandMap;

/// The minimum width of one candidate's column.
const MIN_COLUMN_WIDTH: f32 = 64.0;
/// The width of the column of field names.
const NAME_COLUMN_WIDTH: f32 = 100.0;

/// The session revision, the compared entries, and whether the theme is dark.
type ComparisonCacheKey = (u64, Vec<EntryRef>, bool);

/// Replaces the generic preview of a Yuuki key with a comparison of its definitions.
#[derive(Default)]
pub(crate) struct DefinitionsExtension {
    comparison: AsyncValue<ComparisonCacheKey, (KeyId, Result<DefinitionComparison>)>,
    /// The mod whose candidate takes the last column if not all candidates fit.
    selected_mod: Option<ModId>,
    differences_only: bool,
}

/// The content of the inspector for one key.
struct DefinitionComparison {
    table: FieldTable,
    maps: Vec<LandMap>,
}

impl DefinitionComparison {
    /// Compares the other `compared_entries` with the first.
    fn new(
        resolution: &Resolution,
        game: &Yuuki,
        compared_entries: &[EntryRef],
        context: &Context,
        colours: &Palette,
    ) -> Result<Self> {
        let winners = game.collect_winners(resolution)?;
        let definitions = compared_entries
            .iter()
            .map(|&entry| game.load_definition(resolution, entry))
            .collect::<Result<Vec<_>>>()?;
        let iter_layer_names =
            || compared_entries.iter().map(|&entry| resolution.get_entry_layer(entry).name.clone());
        let tints = compared_entries.iter().map(|&entry| match resolution.get_entry_layer(entry).origin {
            LayerOrigin::Stock => colours.weak_text,
            _ => colours.get_layer_colour(&resolution.content, entry.layer),
        });
        let lands: Vec<_> = definitions.iter().filter_map(|definition| definition.as_land()).collect();
        let maps = iter_layer_names().zip(&lands).enumerate().map(|(index, (layer_name, land))| {
            let other_land = lands.get(usize::from(index == 0)).copied();
            LandMap::new(
                layer_name,
                land,
                other_land,
                map::TileRenderer { resolution, winners: &winners, colours },
                context,
            )
        });
        Ok(Self {
            table: FieldTable::new(iter_layer_names().zip(tints).collect(), &definitions),
            maps: maps.collect(),
        })
    }
}

impl DefinitionsExtension {
    /// Returns the highest candidates that fit in `max_columns`, always including that of `selected_mod`.
    fn select_entries(&self, inspected: &InspectedKey<'_>, max_columns: usize) -> Vec<EntryRef> {
        let iter_entries = || inspected.candidates.iter().map(|candidate| candidate.entry);
        let is_selected = |entry: &EntryRef| {
            Some(&inspected.source.get_entry_layer(*entry).id) == self.selected_mod.as_ref()
        };
        let last_entry = iter_entries()
            .skip(max_columns)
            .find(is_selected)
            .or_else(|| iter_entries().nth(max_columns - 1));
        iter_entries().take(max_columns - 1).chain(last_entry).collect()
    }
}

impl PageExtension for DefinitionsExtension {
    fn show_candidate_comparison(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        inspected: &InspectedKey<'_>,
    ) -> bool {
        let resolution = inspected.source;
        if resolution.downcast_source::<Yuuki>().is_none() {
            return false;
        }
        let is_land = resolution.content.get_key_text(inspected.key).starts_with(b"lands/");
        let fitting_columns = ((ui.available_width() - NAME_COLUMN_WIDTH) / MIN_COLUMN_WIDTH) as usize;
        let max_columns = if is_land { 2 } else { fitting_columns.max(2) };
        let compared_entries = self.select_entries(inspected, max_columns);
        let colours = get_palette(ui);
        let cache_key = (view.session.revision, compared_entries.clone(), ui.visuals().dark_mode);
        self.comparison.request_value(ui.ctx(), cache_key, || {
            let resolution = resolution.clone();
            let key = inspected.key;
            let entries = compared_entries.clone();
            let context = ui.ctx().clone();
            move |_: &_| {
                let game = resolution.downcast_source().ok_or(crate::Error::Cancelled);
                let comparison = game.and_then(|game| {
                    DefinitionComparison::new(&resolution, game, &entries, &context, colours)
                });
                (key, comparison)
            }
        });
        let comparison = match self.comparison.get_latest_value().filter(|(key, _)| *key == inspected.key) {
            Some((_, Ok(comparison))) => comparison,
            Some((_, Err(error))) => {
                widgets::show_hint(ui, &error.to_string());
                return false;
            }
            None => return !self.comparison.has_failed(),
        };

        if !comparison.table.is_empty() {
            widgets::show_section_heading(ui, if is_land { "Map" } else { "Fields" });
            let can_filter = compared_entries.len() > 1 && !is_land;
            let has_more = inspected.candidates.len() > max_columns;
            if can_filter || has_more {
                ui.horizontal_wrapped(|ui| {
                    if can_filter {
                        widgets::show_toggle(ui, &mut self.differences_only, "Differences only");
                    }
                    if has_more {
                        show_candidate_menu(
                            ui,
                            resolution,
                            &inspected.candidates[max_columns - 1..],
                            &compared_entries,
                            &mut self.selected_mod,
                        );
                    }
                });
            }
            for map in &comparison.maps {
                map.show_image(ui);
            }
            if let Some(map) = comparison.maps.first() {
                widgets::show_hint(ui, &map.format_legend());
            }
            comparison.table.show_rows(ui, can_filter && self.differences_only);
        }
        // Media have no fields, so the preview extension shows them.
        !comparison.table.is_empty()
    }
}

fn show_candidate_menu(
    ui: &mut Ui,
    resolution: &Resolution,
    candidates: &[Candidate],
    compared_entries: &[EntryRef],
    selected_mod: &mut Option<ModId>,
) {
    widgets::show_menu(ui, "Compare with", "Compare with", |ui| {
        for candidate in candidates {
            let layer = resolution.get_entry_layer(candidate.entry);
            if widgets::show_menu_item(ui, &layer.name, compared_entries.contains(&candidate.entry)) {
                *selected_mod = Some(layer.id.clone());
            }
        }
    });
}
