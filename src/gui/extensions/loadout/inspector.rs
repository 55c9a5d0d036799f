//! The inspector of the Loadout tab: the current alternative of one slot, and what it consists of.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use eframe::egui::{EventFilter, Image, Key, Role, Sense, TextureHandle, Ui, WidgetInfo, vec2};

use super::LoadoutExtension;
use crate::Progress;
use crate::analysis::loadout::{SlotAlternative, SlotAlternatives};
use crate::analysis::thumbnail::{MAX_SOURCE_BYTES, ThumbnailSource};
use crate::formats::kv6::VoxelModel;
use crate::gui::task::{AsyncValue, BackgroundTask};
use crate::gui::theme::{CORNER_RADIUS, get_palette};
use crate::gui::view::PageView;
use crate::gui::widgets::{self, CANVAS_COLOUR, Thumbnail};
use crate::model::{IMAGE_PATTERNS, SOUND_PATTERNS, matches_patterns};
use crate::render::{Camera, render_voxel_model};
use crate::resolver::{EntryRef, LayerOrigin, fold_key};
use crate::text::CountNoun;

const FILE_KINDS: [(CountNoun, &[&str]); 5] = [
    (CountNoun::new("script", "scripts"), &["*.as", "*.shader"]),
    (CountNoun::new("model", "models"), &["*.kv6", "*.md3"]),
    (CountNoun::new("font", "fonts"), &["*.ttf", "*.otf", "*.ospfont"]),
    (CountNoun::new("image", "images"), IMAGE_PATTERNS),
    (CountNoun::new("sound", "sounds"), SOUND_PATTERNS),
];
/// The rotation for one point of pointer movement.
const RADIANS_PER_POINT: f32 = 0.01;
/// The pointer movement to which one arrow key press is equivalent.
const KEY_STEP_POINTS: f32 = 20.0;

impl LoadoutExtension {
    pub(super) fn show_slot_details(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        slot: &SlotAlternatives,
    ) {
        let snapshot = view.snapshot;
        let usage = slot.compute_usage(snapshot);
        let slot_name = slot.slot.format_name();
        match usage.current_index.map(|index| &slot.alternatives[index]) {
            None => widgets::show_title(ui, &slot_name, "Nothing is in use. Click one to choose it."),
            Some(alternative) => {
                let layer = snapshot.content.get_layer(alternative.layer);
                let is_stock = layer.origin == LayerOrigin::Stock;
                let origin = if is_stock { "the game's own".into() } else { format!("from {}", layer.name) };
                widgets::show_title(ui, &format!("{slot_name}: {}", alternative.title), &origin);
                if !slot.slot.kind.is_audible() {
                    self.viewer.show_preview(ui, view, alternative);
                }
                widgets::show_section_heading(ui, "What you get");
                let explanation = if usage.is_mixed {
                    "mixed with parts of another mod"
                } else if !snapshot.content.get_layer_state(alternative.layer).enabled {
                    "the rest of this mod stays off"
                } else if usage.is_pinned {
                    "your choice, whatever the mod list says"
                } else {
                    "decided by the mod list"
                };
                widgets::show_card(ui, None, usage.is_mixed.then_some(get_palette(ui).warning), |ui| {
                    widgets::show_two_line_label(
                        ui,
                        &format_file_counts(view, alternative),
                        explanation,
                        |_| {},
                    );
                });
                if !is_stock && ui.button("Show its files").clicked() {
                    view.focus.show_layer_keys(&layer.id, None);
                }
            }
        }
        if usage.is_pinned && ui.button("Follow the list again").clicked() {
            self.choose_layer(view, slot.slot, None);
        }
    }
}

/// Formats the files of `alternative` by kind, as in "2 scripts, 9 models".
fn format_file_counts(view: &PageView<'_>, alternative: &SlotAlternative) -> String {
    let get_key = |&entry: &EntryRef| fold_key(view.snapshot.content.get_entry(entry).get_key());
    let keys: foldhash::HashSet<Vec<u8>> = alternative.entries.iter().map(get_key).collect();
    let counts = FILE_KINDS.iter().filter_map(|(noun, patterns)| {
        let count = keys.iter().filter(|key| matches_patterns(patterns, key)).count();
        (count > 0).then(|| noun.format_count(count))
    });
    let counts: Vec<String> = counts.collect();
    if counts.is_empty() { CountNoun::FILE.format_count(keys.len()) } else { counts.join(", ") }
}

/// A model that the user can turn. It is rendered in the background, one view at a time.
#[derive(Default)]
pub(super) struct ModelViewer {
    model: AsyncValue<(EntryRef, Option<u32>), Option<Arc<VoxelModel>>>,
    camera: Camera,
    /// The generation of `model`, the camera and the size of the latest requested view.
    requested_view: Option<(u64, Camera, [u32; 2])>,
    task: Option<BackgroundTask<TextureHandle>>,
    texture: Option<TextureHandle>,
}

impl ModelViewer {
    fn show_preview(&mut self, ui: &mut Ui, view: &PageView<'_>, alternative: &SlotAlternative) {
        let snapshot = view.snapshot;
        let is_model =
            |entry: &EntryRef| fold_key(snapshot.content.get_entry(*entry).get_key()).ends_with(b".kv6");
        let Some(entry) = alternative.preview.filter(is_model) else {
            let source = alternative.preview.map(ThumbnailSource::Entry);
            return Thumbnail {
                snapshot,
                source: source.as_ref(),
                title: &alternative.title,
                is_dimmed: false,
            }
            .show_banner(ui);
        };
        self.model.request_value(ui.ctx(), (entry, snapshot.content.get_entry(entry).get_crc()), || {
            let snapshot = snapshot.clone();
            move |_: &Progress| {
                VoxelModel::decode(&snapshot.read_entry(entry, MAX_SOURCE_BYTES).ok()?).ok().map(Arc::new)
            }
        });

        let (rect, response) = ui.allocate_exact_size(vec2(1.0, 0.75) * ui.available_width(), Sense::drag());
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Image, true, format!("Model of {}", alternative.title))
        });
        let mut movement = response.drag_delta();
        if response.has_focus() {
            let arrows = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
            let count_presses = |key| ui.input(|input| input.num_presses(key)) as f32;
            movement.x += KEY_STEP_POINTS * (count_presses(Key::ArrowRight) - count_presses(Key::ArrowLeft));
        }
        self.camera.yaw -= movement.x * RADIANS_PER_POINT;
        self.camera.pitch = (self.camera.pitch + movement.y * RADIANS_PER_POINT).clamp(-FRAC_PI_2, FRAC_PI_2);

        ui.painter().rect_filled(rect, CORNER_RADIUS, CANVAS_COLOUR);
        self.update_texture(
            ui,
            [rect.width(), rect.height()].map(|side| (side * ui.pixels_per_point()) as u32),
        );
        if let Some(texture) = &self.texture {
            Image::new(texture).paint_at(ui, rect);
        }
        widgets::show_hint(ui, "Drag to turn");
    }

    fn update_texture(&mut self, ui: &Ui, size: [u32; 2]) {
        if let Some(texture) = BackgroundTask::take_result(&mut self.task) {
            self.texture = Some(texture);
        }
        let Some(Some(model)) = self.model.get_current() else {
            self.texture = None;
            return;
        };
        let requested_view = Some((self.model.generation, self.camera, size));
        if self.task.is_none() && self.requested_view != requested_view {
            self.requested_view = requested_view;
            let model = model.clone();
            let camera = self.camera;
            let context = ui.ctx().clone();
            self.task = Some(BackgroundTask::spawn(ui.ctx(), move |_| {
                widgets::create_texture(&context, &render_voxel_model(&model, camera, size))
            }));
        }
    }
}
