//! Thumbnails as textures. Those on screen are loaded in the background, and the least recently drawn are
//! dropped.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use eframe::egui::{
    Align2, Color32, ColorImage, Context, Id, Image, Rect, Role, Sense, TextureHandle, TextureOptions, Ui,
    Vec2, WidgetInfo, pos2,
};
use foldhash::HashMap;
use image::RgbaImage;

use crate::analysis::thumbnail::{ThumbnailSource, load_thumbnail};
use crate::gui::snapshot_value::get_scan_address;
use crate::gui::theme::{self, CORNER_RADIUS, get_palette};
use crate::model::GameSnapshot;

/// The total size of the textures above which unused ones are dropped.
const MAX_TEXTURE_BYTES: usize = 48 << 20;
const WORKER_COUNT: usize = 2;
/// The number of frames after which a thumbnail that was not drawn counts as off screen.
const VISIBLE_FRAME_COUNT: u64 = 2;
/// The width below which an opaque picture is an icon, which is not cropped.
const MIN_CROPPED_WIDTH: f32 = 100.0;
/// The background of transparent pictures in both themes, because games draw them in light colours.
pub(crate) const CANVAS_COLOUR: Color32 = Color32::from_rgb(0x12, 0x14, 0x18);

/// Identifies the content of a thumbnail's source, so that a texture survives a rescan.
#[derive(Clone, PartialEq, Eq, Hash)]
enum ContentKey {
    /// The size and CRC of an entry.
    Checksum(u64, u32),
    /// The address of a layer's entries, which a change to its files replaces, and the source.
    Location(usize, ThumbnailSource),
}

type ThumbnailKey = (ContentKey, u32);

#[derive(Clone)]
enum ThumbnailState {
    Pending,
    /// Loading failed under the scan at this address. A later scan retries, because the file may have moved.
    Failed(usize),
    Loaded {
        texture: TextureHandle,
        is_opaque: bool,
    },
}

struct ThumbnailRequest {
    key: ThumbnailKey,
    snapshot: Arc<GameSnapshot>,
    source: ThumbnailSource,
}

#[derive(Default)]
struct ThumbnailStore {
    /// The state of each thumbnail, and the frame in which it was last drawn.
    thumbnails: HashMap<ThumbnailKey, (ThumbnailState, u64)>,
    requests: VecDeque<ThumbnailRequest>,
    worker_count: usize,
}

/// The store of one window, which is kept in its egui context.
#[derive(Clone, Default)]
struct SharedStore(Arc<Mutex<ThumbnailStore>>);

impl SharedStore {
    fn lock_store(&self) -> MutexGuard<'_, ThumbnailStore> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the state of the thumbnail of `source`, and queues it if necessary.
    fn request_thumbnail(
        &self,
        context: &Context,
        snapshot: &Arc<GameSnapshot>,
        source: &ThumbnailSource,
        size: u32,
    ) -> ThumbnailState {
        let key = (compute_content_key(snapshot, source), size);
        let frame = context.cumulative_frame_nr();
        let mut store = self.lock_store();
        if let Some((state, last_frame)) = store.thumbnails.get_mut(&key)
            && !matches!(*state, ThumbnailState::Failed(scan) if scan != get_scan_address(snapshot))
        {
            *last_frame = frame;
            return state.clone();
        }
        store.thumbnails.insert(key.clone(), (ThumbnailState::Pending, frame));
        store.requests.push_back(ThumbnailRequest {
            key,
            snapshot: snapshot.clone(),
            source: source.clone(),
        });
        if store.worker_count < WORKER_COUNT {
            store.worker_count += 1;
            let (shared, context) = (self.clone(), context.clone());
            std::thread::spawn(move || shared.run_worker(&context));
        }
        ThumbnailState::Pending
    }

    fn run_worker(&self, context: &Context) {
        while let Some(ThumbnailRequest { key, snapshot, source }) = self.take_request(context) {
            // The panic hook logs a decoder's panic, and the other thumbnails are still loaded.
            let result = panic::catch_unwind(AssertUnwindSafe(|| load_thumbnail(&snapshot, &source, key.1)));
            let state = match result {
                Ok(Some(image)) => ThumbnailState::Loaded {
                    texture: create_texture(context, &image),
                    is_opaque: image.pixels().all(|pixel| pixel[3] == u8::MAX),
                },
                _ => ThumbnailState::Failed(get_scan_address(&snapshot)),
            };
            let frame = context.cumulative_frame_nr();
            let mut store = self.lock_store();
            store.thumbnails.insert(key, (state, frame));
            store.evict_textures(frame);
            drop(store);
            context.request_repaint();
        }
    }

    /// Returns the oldest request that is still on screen. Without one, the calling worker must exit.
    fn take_request(&self, context: &Context) -> Option<ThumbnailRequest> {
        let frame = context.cumulative_frame_nr();
        let mut store = self.lock_store();
        while let Some(request) = store.requests.pop_front() {
            if store
                .thumbnails
                .get(&request.key)
                .is_some_and(|(_, last_frame)| last_frame + VISIBLE_FRAME_COUNT >= frame)
            {
                return Some(request);
            }
            store.thumbnails.remove(&request.key);
        }
        store.worker_count -= 1;
        None
    }
}

impl ThumbnailStore {
    fn evict_textures(&mut self, frame: u64) {
        let textures = self.thumbnails.values().filter_map(|(state, last_frame)| match state {
            ThumbnailState::Loaded { texture, .. } => Some((*last_frame, texture.byte_size())),
            _ => None,
        });
        let mut textures: Vec<(u64, usize)> = textures.collect();
        textures.sort_unstable();
        let mut byte_count = 0;
        for (evicted_frame, size) in textures.into_iter().rev() {
            byte_count += size;
            if byte_count > MAX_TEXTURE_BYTES {
                let oldest_kept_frame = (evicted_frame + 1).min(frame.saturating_sub(VISIBLE_FRAME_COUNT));
                return self.thumbnails.retain(|_, (_, last_frame)| *last_frame >= oldest_kept_frame);
            }
        }
    }
}

fn compute_content_key(snapshot: &GameSnapshot, source: &ThumbnailSource) -> ContentKey {
    let &ThumbnailSource::Entry(entry_ref) = source else { return ContentKey::Location(0, source.clone()) };
    let entry = snapshot.content.get_entry(entry_ref);
    match entry.get_crc() {
        Some(crc) => ContentKey::Checksum(entry.get_size(), crc),
        None => ContentKey::Location(
            Arc::as_ptr(&snapshot.get_entry_layer(entry_ref).entries).addr(),
            source.clone(),
        ),
    }
}

/// Uploads `image`, whose alpha is not premultiplied.
pub(crate) fn create_texture(context: &Context, image: &RgbaImage) -> TextureHandle {
    let pixels = ColorImage::from_rgba_unmultiplied([image.width() as usize, image.height() as usize], image);
    context.load_texture("thumbnail", pixels, TextureOptions::LINEAR)
}

/// The picture of a mod, a map or an alternative.
pub(crate) struct Thumbnail<'a> {
    /// The snapshot for which `source` is valid.
    pub(crate) snapshot: &'a Arc<GameSnapshot>,
    /// The file to show. Without a picture, the initials of `title` are shown.
    pub(crate) source: Option<&'a ThumbnailSource>,
    /// The name of the subject.
    pub(crate) title: &'a str,
    /// Whether the subject is disabled.
    pub(crate) is_dimmed: bool,
}

impl Thumbnail<'_> {
    /// Paints the picture in `rect`, and starts to load it if necessary.
    pub(crate) fn paint_picture(&self, ui: &Ui, rect: Rect) {
        if !ui.is_rect_visible(rect) {
            return;
        }
        let size = ((rect.width() * ui.pixels_per_point()) as u32).next_power_of_two().clamp(128, 512);
        let state = self.source.map(|source| {
            let store = ui.data_mut(|data| data.get_temp_mut_or_default::<SharedStore>(Id::NULL).clone());
            store.request_thumbnail(ui.ctx(), self.snapshot, source, size)
        });
        let colours = get_palette(ui);
        let Some(ThumbnailState::Loaded { texture, is_opaque }) = state else {
            ui.painter().rect_filled(rect, CORNER_RADIUS, colours.control);
            if !matches!(state, Some(ThumbnailState::Pending)) {
                let words = self.title.split_whitespace().take(2);
                let initials: String =
                    words.filter_map(|word| word.chars().find(|c| c.is_alphanumeric())).collect();
                let font = theme::get_semibold_font((rect.height() * 0.36).round().min(34.0));
                ui.painter().text(
                    rect.center(),
                    Align2::CENTER_CENTER,
                    initials.to_uppercase(),
                    font,
                    colours.weak_text,
                );
            }
            return;
        };

        let tint = if self.is_dimmed { Color32::from_gray(140) } else { Color32::WHITE };
        let image = Image::new(&texture).tint(tint);
        let ratios = rect.size() / texture.resolution_vec2();
        if is_opaque && texture.resolution_vec2().x >= MIN_CROPPED_WIDTH {
            let visible_part = Rect::from_center_size(pos2(0.5, 0.5), ratios / ratios.max_elem());
            image.uv(visible_part).corner_radius(CORNER_RADIUS).paint_at(ui, rect);
        } else {
            ui.painter().rect_filled(rect, CORNER_RADIUS, CANVAS_COLOUR);
            let size: Vec2 = texture.resolution_vec2() * ratios.min_elem().min(2.0);
            image.paint_at(ui, Rect::from_center_size(rect.center(), size));
        }
        let id = ui.scope_id().with(("thumbnail", rect.left() as i32, rect.top() as i32));
        let name = || WidgetInfo::labeled(Role::Image, true, format!("Picture of {}", self.title));
        ui.interact(rect, id, Sense::hover()).widget_info(name);
    }

    /// Shows the picture across the whole width of `ui`.
    pub(crate) fn show_banner(&self, ui: &mut Ui) {
        let width = ui.available_width();
        let (_, rect) = ui.allocate_space(Vec2::new(width, (width * 0.625).min(260.0)));
        self.paint_picture(ui, rect);
    }
}
