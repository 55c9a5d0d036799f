//! The section of a disabled mod's inspector that lists the winners that enabling it would change.

use eframe::egui::{Label, Ui};

use super::show_card_list;
use crate::analysis::masking::TogglePreview;
use crate::gui::task::AsyncValue;
use crate::gui::view::PageView;
use crate::gui::widgets;
use crate::resolver::LayerId;

/// Computes and shows the [`TogglePreview`] of the selected mod.
#[derive(Default)]
pub(crate) struct ForecastPanel {
    forecast: AsyncValue<(u64, LayerId), Option<(LayerId, TogglePreview)>>,
    extra_card_count: usize,
}

impl ForecastPanel {
    pub(crate) fn show_forecast(&mut self, ui: &mut Ui, view: &mut PageView<'_>, layer: LayerId) {
        let snapshot = view.snapshot;
        let content = &snapshot.get_assets().content;
        if content.get_layer_state(layer).enabled || content.get_layer_keys(layer).is_empty() {
            return;
        }
        // The job holds the snapshot, so during a series of clicks each edit would copy the content set.
        if !view.session.is_writing() {
            self.forecast.request_value(ui.ctx(), (view.session.revision, layer), || {
                self.extra_card_count = 0;
                let snapshot = view.snapshot.clone();
                move |_: &_| Some((layer, TogglePreview::from_layer(&snapshot, layer).ok()?))
            });
        }
        let Some((_, forecast)) = self
            .forecast
            .get_latest_value()
            .into_iter()
            .flatten()
            .find(|(forecast_layer, _)| *forecast_layer == layer)
        else {
            return;
        };
        widgets::show_section_heading(ui, "If you turn it on");
        for line in &forecast.summary {
            ui.add(Label::new(line).wrap());
        }
        show_card_list(ui, "Would change", &forecast.changes, &mut self.extra_card_count, |ui, change| {
            let key = content.get_key_label(change.key).to_string();
            let current_source = change
                .before
                .map_or("new".into(), |entry| format!("now from {}", content.get_layer(entry.layer).name));
            let (name, subtitle) = match key.rsplit_once('/') {
                Some((directory, name)) => (name, format!("in {directory}, {current_source}")),
                None => (key.as_str(), current_source.clone()),
            };
            if widgets::show_card(ui, Some(&format!("{key}: {current_source}")), None, |ui| {
                widgets::show_two_line_label(ui, name, &subtitle, |_| {})
            })
            .clicked()
            {
                view.focus.show_key(content.get_key_label(change.key));
            }
        });
    }
}
