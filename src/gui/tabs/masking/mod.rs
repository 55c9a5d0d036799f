//! The Masking tab: a Sankey diagram of masking pairs, the redundant mods, and the report export.

mod diagram;
mod forecast;

use eframe::egui::{Frame, Label, Ui};
use foldhash::HashSet;

use crate::analysis::masking::{MaskingPair, RedundantMod, SankeyLayout};
use crate::analysis::report;
use crate::gui::extensions::{PageExtension, TabDescriptor};
use crate::gui::task::{AsyncValue, BackgroundTask, MemoizedValue};
use crate::gui::theme::{GUTTER, get_palette};
use crate::gui::view::{PageView, TabId};
use crate::gui::widgets::{self, PathPickerMode, PathPrompt};
use crate::model::GameSnapshot;
use crate::resolver::{ContentSet, LayerId, LayerOrigin};
use crate::text::CountNoun;
use crate::{Progress, Result};
use diagram::{ClickedLayers, LINE_HEIGHT};
use forecast::ForecastPanel;

/// The number of cards in a list before it is expanded.
const INITIAL_CARD_LIMIT: usize = 6;

/// Adds the Masking tab, and the forecast in a mod's inspector.
#[derive(Default)]
pub(crate) struct MaskingExtension {
    analysis: AsyncValue<u64, (Vec<MaskingPair>, Vec<RedundantMod>)>,
    filter: PairFilter,
    pairs: MemoizedValue<(u64, PairFilter), Vec<MaskingPair>>,
    layout: MemoizedValue<(u64, PairFilter, f32), SankeyLayout>,
    /// The number of cards beyond [`INITIAL_CARD_LIMIT`], for redundant mods and for pairs.
    extra_card_counts: [usize; 2],
    forecast_panel: ForecastPanel,
    prompt: Option<PathPrompt>,
    export_task: Option<BackgroundTask<Result<String>>>,
}

/// The conditions that a pair must meet to be shown.
#[derive(Clone, Default, PartialEq)]
struct PairFilter {
    search: String,
    mods_only: bool,
    /// The winning and the masked layers of a clicked "more mods" node.
    layer_subsets: [Option<Vec<LayerId>>; 2],
}

impl PairFilter {
    fn filter_pairs(&self, content: &ContentSet, pairs: &[MaskingPair]) -> Vec<MaskingPair> {
        let search = self.search.trim().to_lowercase();
        let matching_layers =
            content.iter_layers().filter(|(_, layer)| layer.name.to_lowercase().contains(&search));
        let matching_layers: HashSet<LayerId> = matching_layers.map(|(id, _)| id).collect();
        let subsets = self.layer_subsets.each_ref().map(|layers| layers.as_ref().map(HashSet::from_iter));
        let is_match = |pair: &&MaskingPair| {
            let endpoints = [pair.winner, pair.masked];
            endpoints.iter().any(|endpoint| matching_layers.contains(endpoint))
                && !(self.mods_only
                    && endpoints
                        .iter()
                        .any(|&endpoint| content.get_layer(endpoint).origin == LayerOrigin::Stock))
                && endpoints
                    .iter()
                    .zip(&subsets)
                    .all(|(endpoint, subset)| subset.as_ref().is_none_or(|set| set.contains(endpoint)))
        };
        pairs.iter().filter(is_match).copied().collect()
    }
}

impl MaskingExtension {
    fn request_analysis(&mut self, ui: &Ui, view: &PageView<'_>) {
        self.analysis.request_value(ui.ctx(), view.session.revision, || {
            let snapshot = view.snapshot.clone();
            move |_: &_| {
                rayon::join(
                    || MaskingPair::find_all(&snapshot.get_assets().content),
                    || RedundantMod::find_all(&snapshot),
                )
            }
        });
    }

    fn show_toolbar(&mut self, ui: &mut Ui, view: &PageView<'_>) {
        let show_filters = |ui: &mut Ui, Self { filter, .. }: &mut Self| {
            widgets::show_search_box(ui, &mut filter.search, "Search mods");
            widgets::show_toggle(ui, &mut filter.mods_only, "Between mods only");
            if filter.layer_subsets != [None, None] && ui.button("Back to all mods").clicked() {
                filter.layer_subsets = [None, None];
            }
        };
        widgets::show_toolbar(ui, self, show_filters, |ui, this| match &this.export_task {
            Some(task) => widgets::show_progress(ui, &task.progress, "Exporting"),
            None if ui.button("Export…").clicked() => {
                let help_text =
                    "Name a new file. End it with .html for one page to share, or with .json for scripts.";
                let mode = PathPickerMode::Save(format!(
                    "{} conflicts.html",
                    view.saved_config.name.replace(['/', '\\', ':'], "")
                ));
                this.prompt = Some(PathPrompt::new((), "Export the conflicts", help_text, "Export", mode));
            }
            None => {}
        });
    }
}

impl PageExtension for MaskingExtension {
    fn get_tab(&self, _: &GameSnapshot) -> Option<TabDescriptor> {
        Some(TabDescriptor { id: TabId::MASKING, label: "Masking", is_leading: false })
    }

    fn show_tab(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        self.request_analysis(ui, view);
        self.show_toolbar(ui, view);
        let content = &view.snapshot.content;
        let generation = self.analysis.generation;
        let Some((all_pairs, _)) = self.analysis.get_latest_value() else {
            let heading = if self.analysis.has_failed() { "The analysis failed" } else { "Counting…" };
            return widgets::show_empty_state(ui, heading, "", |_| {});
        };
        let pairs = self.pairs.get_or_compute((generation, self.filter.clone()), || {
            self.filter.filter_pairs(content, all_pairs)
        });
        if all_pairs.is_empty() {
            let help_text = format!(
                "When two mods supply different copies of one {}, a ribbon here joins them.",
                view.noun.singular
            );
            return widgets::show_empty_state(ui, "Nothing is masked", &help_text, |_| {});
        } else if pairs.is_empty() {
            return widgets::show_empty_state(
                ui,
                "Nothing matches",
                "No such mod masks another, or is masked.",
                |ui| {
                    if ui.button("Show everything").clicked() {
                        self.filter = PairFilter::default();
                    }
                },
            );
        }
        Frame::NONE.inner_margin(GUTTER).show(ui, |ui| {
            let height = ui.available_height() - LINE_HEIGHT;
            let layout = self.layout.get_or_compute((generation, self.filter.clone(), height), || {
                SankeyLayout::new(content, pairs, height, LINE_HEIGHT)
            });
            let Some(ClickedLayers(endpoints)) = diagram::show_diagram(ui, layout, content, view.noun) else {
                return;
            };
            let get_first_id = |layers: &[LayerId]| &content.get_layer(layers[0]).id;
            match endpoints {
                [Some(winner @ [_]), Some(masked @ [_])] => {
                    view.focus.show_layer_keys(get_first_id(winner), Some(get_first_id(masked)))
                }
                [Some(single_layer @ [_]), None] | [None, Some(single_layer @ [_])] => {
                    view.focus.show_layer_keys(get_first_id(single_layer), None);
                    view.focus.filter.conflicts_only = true;
                }
                _ => {
                    for (subset, layers) in self.filter.layer_subsets.iter_mut().zip(endpoints) {
                        if let Some(layers) = layers {
                            *subset = Some(layers.into());
                        }
                    }
                }
            }
        });
    }

    fn show_tab_inspector(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        self.request_analysis(ui, view);
        let content = &view.snapshot.content;
        let colours = get_palette(ui);
        let noun = view.noun;
        widgets::show_title(
            ui,
            "Who masks whom",
            &CountNoun::CONFLICT.format_count(view.snapshot.get_assets().content.counts().conflict_count),
        );
        ui.add(
            Label::new("A thicker ribbon masks more. Click a name or a ribbon to see those conflicts.")
                .wrap(),
        );
        let Some((all_pairs, redundant_mods)) = self.analysis.get_latest_value() else { return };
        let pairs = self.pairs.get_or_compute((self.analysis.generation, self.filter.clone()), || {
            self.filter.filter_pairs(content, all_pairs)
        });
        let [extra_redundant_count, extra_pair_count] = &mut self.extra_card_counts;

        show_card_list(
            ui,
            "Make no difference",
            redundant_mods,
            extra_redundant_count,
            |ui, redundant_mod| {
                let layer = content.get_layer(redundant_mod.layer);
                let reason = redundant_mod.format_reason(content);
                let name = widgets::get_layer_name(content, redundant_mod.layer);
                if widgets::show_card(ui, Some(&format!("{name}: {reason}")), None, |ui| {
                    widgets::show_two_line_label(ui, name, &reason, |_| {})
                })
                .clicked()
                {
                    view.focus.show_mod(&layer.id);
                }
            },
        );
        show_card_list(ui, "Largest first", pairs, extra_pair_count, |ui, pair| {
            let [winner, masked] = [pair.winner, pair.masked].map(|id| widgets::get_layer_name(content, id));
            let key_count_text = noun.format_count(pair.key_count);
            let card = widgets::show_card(
                ui,
                Some(&format!("{winner} masks {masked}: {key_count_text}")),
                None,
                |ui| {
                    widgets::show_two_line_label(ui, winner, &format!("masks {masked}"), |ui| {
                        ui.colored_label(colours.warning, &key_count_text);
                    });
                },
            );
            if card.clicked() {
                view.focus.show_layer_keys(
                    &content.get_layer(pair.winner).id,
                    Some(&content.get_layer(pair.masked).id),
                );
            }
        });
    }

    fn inspect_mod(&mut self, ui: &mut Ui, view: &mut PageView<'_>, layer: LayerId) {
        self.forecast_panel.show_forecast(ui, view, layer);
    }

    fn update_frame(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if let Some(((), paths)) = PathPrompt::show_dialog(&mut self.prompt, ui.ctx()) {
            let snapshot = view.snapshot.clone();
            let export = move |progress: &Progress| {
                report::export_report(&snapshot, &paths[0], progress)
                    .map(|()| format!("Exported {}", paths[0].display()))
            };
            self.export_task = Some(BackgroundTask::spawn(ui.ctx(), export));
        }
        if let Some(result) = BackgroundTask::take_result(&mut self.export_task) {
            view.show_result(result);
        }
    }
}

/// Shows a section with the first [`INITIAL_CARD_LIMIT`] + `extra_count` of `items`, and a link that shows
/// more.
fn show_card_list<T>(
    ui: &mut Ui,
    heading: &str,
    items: &[T],
    extra_count: &mut usize,
    mut show_card: impl FnMut(&mut Ui, &T),
) {
    if !items.is_empty() {
        widgets::show_section_heading(ui, heading);
    }
    for item in items.iter().take(INITIAL_CARD_LIMIT + *extra_count) {
        show_card(ui, item);
    }
    if widgets::show_more_link(ui, items.len().saturating_sub(INITIAL_CARD_LIMIT + *extra_count)) {
        *extra_count += 30;
    }
}
