//! The Loadout tab: every alternative of each slot as a picture or a sound, of which one click chooses.

mod inspector;
mod slot;
mod sound;

use std::cell::RefCell;
use std::sync::Arc;

use eframe::egui::{Button, Frame, Margin, ScrollArea, Ui};

use self::inspector::ModelViewer;
use self::sound::SoundPreviews;
use super::{PageExtension, TabDescriptor};
use crate::analysis::loadout::{SlotAlternatives, list_slot_alternatives};
use crate::gui::snapshot_value::{SnapshotValue, get_scan_address};
use crate::gui::task::MemoizedValue;
use crate::gui::theme::GUTTER;
use crate::gui::view::{PageView, TabId};
use crate::gui::widgets;
use crate::intents::ChooseSlot;
use crate::model::{GameSnapshot, LoadoutSlot, SlotKind};
use crate::resolver::{LayerId, LayerOrigin};

/// The number of layers, besides stock ones, that are searched to decide whether the tab appears.
const MAX_PROBED_LAYER_COUNT: usize = 32;

#[derive(Default)]
pub(crate) struct LoadoutExtension {
    /// Whether the scan at this address has a file of any slot.
    has_slots: RefCell<MemoizedValue<usize, bool>>,
    slots: SnapshotValue<Vec<SlotAlternatives>>,
    selected_section: Option<&'static str>,
    /// The id of the slot that the inspector shows.
    selected_slot: Option<&'static str>,
    sounds: SoundPreviews,
    viewer: ModelViewer,
}

impl LoadoutExtension {
    fn request_slots(&mut self, ui: &Ui, view: &PageView<'_>) -> Option<Arc<Vec<SlotAlternatives>>> {
        self.slots.request_value(ui.ctx(), view, list_slot_alternatives)
    }

    /// Returns the slots of the selected section, or else of the first.
    fn get_section_slots<'a>(&self, slots: &'a [SlotAlternatives]) -> &'a [SlotAlternatives] {
        let iter_sections = || slots.chunk_by(|a, b| a.slot.section == b.slot.section);
        let selected = iter_sections().find(|section| Some(section[0].slot.section) == self.selected_section);
        selected.or_else(|| iter_sections().next()).unwrap_or_default()
    }

    /// Pins `slot` to `layer`, or removes its pin.
    fn choose_layer(&mut self, view: &mut PageView<'_>, slot: &'static LoadoutSlot, layer: Option<LayerId>) {
        let layer = layer.map(|id| view.snapshot.content.get_layer(id).id.to_string());
        view.submit_intent(ChooseSlot { slot: slot.id.into(), layer });
        self.selected_slot = Some(slot.id);
    }
}

fn has_slot_files(snapshot: &GameSnapshot) -> bool {
    let iter_layers = || snapshot.content.iter_layers().map(|(_, layer)| layer);
    let stock_layers = iter_layers().filter(|layer| layer.origin == LayerOrigin::Stock);
    let slots = snapshot.game.get_loadout_slots();
    !slots.is_empty()
        && stock_layers
            .chain(iter_layers().take(MAX_PROBED_LAYER_COUNT))
            .flat_map(|layer| layer.entries.iter())
            .any(|entry| LoadoutSlot::find_index(slots, entry.get_key()).is_some())
}

impl PageExtension for LoadoutExtension {
    fn get_tab(&self, snapshot: &GameSnapshot) -> Option<TabDescriptor> {
        let has_slots = *self
            .has_slots
            .borrow_mut()
            .get_or_compute(get_scan_address(snapshot), || has_slot_files(snapshot));
        has_slots.then_some(TabDescriptor { id: TabId::LOADOUT, label: "Loadout", is_leading: false })
    }

    fn show_tab(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let Some(slots) = self.request_slots(ui, view) else {
            return widgets::show_empty_state(ui, "Reading the mods", "", |_| {});
        };
        let section_slots = self.get_section_slots(&slots);
        let current_section = section_slots.first().map(|first| first.slot.section);
        let show_sections = |ui: &mut Ui, extension: &mut Self| {
            for section in slots.chunk_by(|a, b| a.slot.section == b.slot.section) {
                let name = section[0].slot.section;
                if ui.add(Button::new(name).selected(Some(name) == current_section)).clicked() {
                    extension.selected_section = Some(name);
                    ui.request_repaint();
                }
            }
        };
        widgets::show_toolbar(ui, self, show_sections, |_, _| {});
        self.sounds.request_samples(ui.ctx(), view, self.slots.get_generation(), section_slots);

        let area = ScrollArea::vertical().id_salt(current_section).auto_shrink(false);
        widgets::show_scroll_area(ui, area, |ui| {
            Frame::NONE.inner_margin(Margin::symmetric(GUTTER as i8, 2)).show(ui, |ui| {
                for slots in section_slots.chunk_by(|a, b| a.slot.title == b.slot.title) {
                    let sounds = slots.iter().find(|other| other.slot.kind == SlotKind::ModelSounds);
                    ui.push_id(slots[0].slot.id, |ui| {
                        self.show_slot(ui, view, &slots[0], sounds.filter(|_| slots.len() > 1))
                    });
                }
            });
        });
    }

    fn show_tab_inspector(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let Some(slots) = self.request_slots(ui, view) else { return };
        let slots = self.get_section_slots(&slots);
        if let Some(slot) =
            slots.iter().find(|other| Some(other.slot.id) == self.selected_slot).or(slots.first())
        {
            self.show_slot_details(ui, view, slot);
        }
    }
}
