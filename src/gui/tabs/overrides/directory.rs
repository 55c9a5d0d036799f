//! The inspector of a directory: the winners of the keys below it that match the filter.

use std::cmp::Reverse;
use std::sync::Arc;

use bstr::ByteSlice;
use eframe::egui::{self, Ui};

use super::TreeSource;
use crate::gui::theme::{GAP, get_palette};
use crate::gui::view::PageView;
use crate::gui::widgets;
use crate::intents::{PinKey, UnpinKey};
use crate::resolver::{ContentSet, DirectoryId, KeyTree, Layer, LayerId, LayerOrigin};
use crate::text::CountNoun;

/// The maximum number of winning layers that are listed individually.
const MAX_LISTED_WINNERS: usize = 8;

/// The counts of the matching keys below one directory.
pub(crate) struct DirectorySummary {
    pub(crate) key_count: u32,
    pub(crate) conflict_count: u32,
    /// The number of layers that win at least one key.
    pub(crate) winner_count: usize,
    /// Up to [`MAX_LISTED_WINNERS`] layers and their win counts, in descending order of count.
    pub(crate) top_winners: Vec<(LayerId, u32)>,
}

impl DirectorySummary {
    pub(super) fn from_directory(source: TreeSource<'_>, tree: &KeyTree, id: DirectoryId) -> Self {
        let directory = tree.get_directory(id);
        let (key_count, conflict_count) =
            source.matches.map_or((directory.counts.key_count, directory.counts.conflict_count), |matches| {
                matches.get_directory_counts(id)
            });
        let win_counts =
            source.matches.map_or(Some(&directory.win_counts), |matches| matches.get_win_counts(id));
        let mut top_winners: Vec<_> =
            win_counts.into_iter().flatten().map(|(&layer, &win_count)| (layer, win_count)).collect();
        let winner_count = top_winners.len();
        let sort_key = |&(layer, win_count): &(LayerId, u32)| (Reverse(win_count), layer);
        if winner_count > MAX_LISTED_WINNERS {
            top_winners.select_nth_unstable_by_key(MAX_LISTED_WINNERS, sort_key);
            top_winners.truncate(MAX_LISTED_WINNERS);
        }
        top_winners.sort_by_key(sort_key);
        Self { key_count, conflict_count, winner_count, top_winners }
    }
}

/// Shows the directory `path` of `source`, and returns whether it exists there.
pub(super) fn inspect_directory(
    ui: &mut Ui,
    view: &mut PageView<'_>,
    source: TreeSource<'_>,
    path: &[u8],
) -> bool {
    let content = &source.resolution.content;
    let Some((tree, id)) = content.tree().and_then(|tree| Some((tree, tree.find_directory(path)?))) else {
        return false;
    };
    let DirectorySummary { key_count, conflict_count, winner_count, top_winners } =
        DirectorySummary::from_directory(source, tree, id);
    let path = path.to_str_lossy();
    let noun = source.noun;
    let counts =
        format!("{} · {}", noun.format_count(key_count), CountNoun::CONFLICT.format_count(conflict_count));
    widgets::show_title_with_menu(ui, &path, &counts, |ui| show_directory_menu(ui, view, &path));
    if source.matches.is_some() {
        widgets::show_hint(ui, "Only what the filters show is counted.");
    }

    if winner_count > 0 {
        widgets::show_section_heading(ui, "Winners");
    }
    for &(winner, win_count) in &top_winners {
        let layer = content.get_layer(winner);
        let win_count = noun.format_count(win_count);
        let name = widgets::get_layer_name(content, winner);
        let card = widgets::show_card(ui, Some(&format!("{name} wins {win_count}")), None, |ui| {
            let colour = get_palette(ui).get_layer_colour(content, winner);
            widgets::show_two_line_label(ui, name, "", |ui| {
                ui.colored_label(colour, "●");
                ui.weak(&win_count);
            });
        });
        if card.on_hover_text("Click to see what it has in this folder").clicked() {
            let filter = &mut view.focus.filter;
            filter.layer = Some(layer.id.clone());
            filter.conflicting_layer = None;
            filter.text = path.to_string();
        }
    }
    if winner_count > top_winners.len() {
        widgets::show_hint(ui, &format!("and {} more", winner_count - top_winners.len()));
    }
    show_pin_controls(ui, view, source, &path);
    ui.add_space(GAP);
    if conflict_count > 0 && conflict_count < key_count && ui.button("Show its conflicts").clicked() {
        view.focus.filter.text = path.to_string();
        view.focus.filter.conflicts_only = true;
    }
    true
}

/// Shows the controls that pin the directory `path` to one mod, and that remove its pin.
fn show_pin_controls(ui: &mut Ui, view: &mut PageView<'_>, source: TreeSource<'_>, path: &str) {
    let content = &source.resolution.content;
    let pin = UnpinKey::find_pin(source.snapshot, path);
    if let Some((_, id)) = &pin {
        let name = content.find_layer_id(id).map_or(id.as_str(), |layer| &content.get_layer(layer).name);
        widgets::show_hint(ui, &format!("Pinned to {name}."));
    }
    ui.horizontal_wrapped(|ui| {
        widgets::show_menu(ui, "Use one mod for this folder", "Use one mod", |ui| {
            let layers = ui.memory_mut(|memory| {
                let id = egui::Id::unique(("directory layers", path, view.session.revision));
                memory.data.get_temp_mut_or_insert_with(id, || list_directory_layers(content, path)).clone()
            });
            let area = egui::ScrollArea::vertical().max_height(340.0);
            area.show_rows(ui, ui.spacing().interact_size.y, layers.len(), |ui, visible| {
                for &layer in &layers[visible] {
                    let id = &content.get_layer(layer).id;
                    let is_pinned = pin.as_ref().is_some_and(|(_, pinned_id)| pinned_id == id);
                    if widgets::show_menu_item(ui, widgets::get_layer_name(content, layer), is_pinned) {
                        view.submit_intent(PinKey { key: path.into(), layer: id.clone() });
                    }
                }
            });
        });
        if pin.is_some() && ui.button("Unpin").clicked() {
            view.submit_intent(UnpinKey(path.into()));
        }
    });
}

/// Lists the layers, enabled or not, that have an entry below the directory `path`, highest first.
fn list_directory_layers(content: &ContentSet, path: &str) -> Arc<[LayerId]> {
    let has_entry = |layer: &Layer| {
        layer.entries.iter().any(|entry| content.rules().has_prefix(entry.get_key(), path.as_bytes()))
    };
    let layers = content
        .iter_layers()
        .filter(|(_, layer)| layer.origin != LayerOrigin::Replacements && has_entry(layer));
    layers.map(|(id, _)| id).collect()
}

pub(crate) fn show_directory_menu(ui: &mut Ui, view: &mut PageView<'_>, path: &str) {
    if ui.button("Show only this folder").clicked() {
        view.focus.filter.text = path.into();
    }
    if ui.button("Copy path").clicked() {
        ui.copy_text(path.into());
    }
}
