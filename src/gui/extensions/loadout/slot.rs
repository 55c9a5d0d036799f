//! One slot of the Loadout tab: its heading, its tiles and the choices for its sounds.

use eframe::egui::{Button, Rect, RichText, Role, Sense, Ui, WidgetInfo, vec2};

use super::LoadoutExtension;
use crate::analysis::loadout::{SlotAlternatives, SlotUsage};
use crate::analysis::thumbnail::ThumbnailSource;
use crate::gui::theme::{self, GAP, get_palette};
use crate::gui::view::PageView;
use crate::gui::widgets::{self, TILE_GAP, Thumbnail};
use crate::resolver::LayerOrigin;

impl LoadoutExtension {
    /// Shows `slot`, followed by the `sounds` of its model.
    pub(super) fn show_slot(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        slot: &SlotAlternatives,
        sounds: Option<&SlotAlternatives>,
    ) {
        let usage = slot.compute_usage(view.snapshot);
        ui.horizontal(|ui| {
            ui.label(RichText::new(slot.slot.format_name()).font(theme::get_semibold_font(14.0)));
            if usage.is_mixed {
                ui.colored_label(get_palette(ui).warning, "⚠ Parts of several mods are mixed. Choose one.");
            }
        });
        if slot.slot.kind.is_audible() {
            self.show_sound_choices(ui, view, slot);
        } else {
            self.show_tiles(ui, view, slot, usage);
        }
        if let Some(sounds) = sounds {
            self.show_sound_choices(ui, view, sounds);
        }
        ui.add_space(GAP);
    }

    fn show_tiles(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        slot: &SlotAlternatives,
        usage: SlotUsage,
    ) {
        let snapshot = view.snapshot;
        let colours = get_palette(ui);
        let (column_count, tile_size) = widgets::compute_tile_layout(ui.available_width());
        let cell_size = tile_size + vec2(TILE_GAP, TILE_GAP);
        let height = cell_size.y * slot.alternatives.len().div_ceil(column_count) as f32 - TILE_GAP;
        let (id, area) = ui.allocate_space(vec2(ui.available_width(), height));
        for (index, alternative) in slot.alternatives.iter().enumerate() {
            let offset = cell_size * vec2((index % column_count) as f32, (index / column_count) as f32);
            let response = ui.interact(
                Rect::from_min_size(area.min + offset, tile_size),
                id.with(index),
                Sense::click(),
            );
            let is_current = usage.current_index == Some(index);
            if ui.is_rect_visible(response.rect) {
                let layer = snapshot.content.get_layer(alternative.layer);
                let caption = if is_current {
                    ("✓ In use".into(), colours.success)
                } else if layer.origin == LayerOrigin::Stock {
                    ("The game's own".into(), colours.weak_text)
                } else {
                    (layer.name.clone(), colours.weak_text)
                };
                let source = alternative.preview.map(ThumbnailSource::Entry);
                let thumbnail = Thumbnail {
                    snapshot,
                    source: source.as_ref(),
                    title: &alternative.title,
                    is_dimmed: false,
                };
                widgets::paint_tile(ui, &response, &thumbnail, &[caption], is_current);
            }
            let name = format!("{}: {}", slot.slot.title, alternative.title);
            response.widget_info(|| WidgetInfo::selected(Role::RadioButton, true, is_current, &name));
            if response.clicked() {
                self.choose_layer(view, slot.slot, Some(alternative.layer));
            }
        }
    }

    /// Shows each alternative of `slot` as a play button beside a button that chooses it.
    fn show_sound_choices(&mut self, ui: &mut Ui, view: &mut PageView<'_>, slot: &SlotAlternatives) {
        let usage = slot.compute_usage(view.snapshot);
        ui.horizontal_wrapped(|ui| {
            ui.weak("Sounds");
            for (index, alternative) in slot.alternatives.iter().enumerate() {
                let is_current = usage.current_index == Some(index);
                let name = format!("{}: {}", slot.slot.format_name(), alternative.title);
                let text = format!(
                    "{}{}",
                    if is_current { "✓ " } else { "" },
                    widgets::shorten_name(&alternative.title)
                );
                // One allocation keeps the two buttons on one line.
                let text_width = widgets::RowCells::measure_text_width(ui, &text, theme::get_body_font());
                let (id, rect) = ui.allocate_space(vec2(text_width + 54.0, ui.spacing().interact_size.y));
                let (play_cell, choice_cell) = rect.split_left_right_at_x(rect.left() + 28.0);
                if let Some(sound) = alternative.preview.and_then(|entry| self.sounds.find_sample(entry)) {
                    super::sound::show_play_button(
                        ui,
                        &ui.interact(play_cell, id, Sense::click()),
                        &name,
                        sound,
                    );
                }
                if ui
                    .place(choice_cell, Button::new(text).selected(is_current))
                    .accessible_name(name)
                    .clicked()
                {
                    self.choose_layer(view, slot.slot, Some(alternative.layer));
                }
            }
        });
    }
}
