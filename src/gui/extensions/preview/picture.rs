//! Draws images on a chequerboard, with zoom, panning and channel selection.

use std::sync::OnceLock;

use eframe::egui::{
    Color32, ColorImage, Context, Painter, Rect, TextureFilter, TextureHandle, TextureId, TextureOptions, Ui,
    Vec2, pos2, vec2,
};
use image::RgbaImage;

use super::input::{CanvasInput, allocate_canvas};
use crate::formats::picture::Picture;
use crate::gui::theme::get_palette;

/// The range of the scale, in points per pixel.
const SCALE_RANGE: std::ops::RangeInclusive<f32> = 1.0 / 128.0..=128.0;
const CHECKER_SIZE: f32 = 10.0;

/// The channels of an image that are shown.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum ChannelMode {
    #[default]
    All,
    /// Ignores alpha, in which textures often store a gloss or glow mask.
    Colour,
    Alpha,
}

/// A decoded image and its lazily uploaded textures.
pub(crate) struct ImageTextures {
    pub(crate) picture: Picture,
    /// One texture for each [`ChannelMode`].
    textures: [OnceLock<TextureHandle>; 3],
}

impl ImageTextures {
    pub(crate) fn new(context: &Context, picture: Picture) -> Self {
        let image = Self { picture, textures: Default::default() };
        image.get_texture(context, ChannelMode::All);
        image
    }

    pub(crate) fn get_size(&self) -> Vec2 {
        vec2(self.picture.pixels.width() as f32, self.picture.pixels.height() as f32)
    }

    pub(crate) fn get_texture(&self, context: &Context, channels: ChannelMode) -> TextureId {
        self.textures[channels as usize]
            .get_or_init(|| upload_texture(context, &self.picture.pixels, channels))
            .id()
    }
}

pub(crate) fn upload_texture(context: &Context, pixels: &RgbaImage, channels: ChannelMode) -> TextureHandle {
    let longest_side = pixels.width().max(pixels.height());
    let max_side = context.input(|input| input.max_texture_side) as u32;
    let scale_side = |side: u32| (side * max_side / longest_side).max(1);
    let downscaled = (longest_side > max_side)
        .then(|| image::imageops::thumbnail(pixels, scale_side(pixels.width()), scale_side(pixels.height())));
    let pixels = downscaled.as_ref().unwrap_or(pixels);
    let size = [pixels.width() as usize, pixels.height() as usize];
    let pixel_iter = pixels.pixels();
    let image = match channels {
        ChannelMode::All => ColorImage::from_rgba_unmultiplied(size, pixels),
        ChannelMode::Colour => ColorImage::from_rgb(
            size,
            &pixel_iter.flat_map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect::<Vec<_>>(),
        ),
        ChannelMode::Alpha => ColorImage::from_gray_iter(size, pixel_iter.map(|pixel| pixel[3])),
    };
    let options = TextureOptions { magnification: TextureFilter::Nearest, ..TextureOptions::LINEAR };
    context.load_texture("preview", image, options.with_mipmap_mode(Some(TextureFilter::Linear)))
}

/// The zoom, pan offset and channels of an image view. Both sides of a comparison share one.
#[derive(Default)]
pub(crate) struct ImageViewport {
    pub(crate) channels: ChannelMode,
    /// The scale in points per pixel, or `None` to fit the canvas.
    fixed_scale: Option<f32>,
    /// The scale of the latest frame.
    scale: f32,
    /// The offset of the image's centre from the canvas's centre, in pixels.
    pan_offset: Vec2,
}

impl ImageViewport {
    pub(crate) fn show_controls(&mut self, ui: &mut Ui, has_alpha: bool) {
        for (sign, name, factor) in [("−", "Zoom out", 0.5), ("+", "Zoom in", 2.0)] {
            if ui.button(sign).accessible_name(name).clicked() {
                self.apply_zoom(factor);
            }
        }
        for (name, scale) in [("Fit", None), ("1:1", Some(1.0 / ui.pixels_per_point()))] {
            if ui.selectable_label(self.fixed_scale == scale, name).clicked() {
                self.fixed_scale = scale;
                self.pan_offset = Vec2::ZERO;
            }
        }
        if has_alpha {
            ui.separator();
            ui.selectable_value(&mut self.channels, ChannelMode::All, "Blended");
            ui.selectable_value(&mut self.channels, ChannelMode::Colour, "Colour only");
            ui.selectable_value(&mut self.channels, ChannelMode::Alpha, "Alpha only");
        }
    }

    fn apply_zoom(&mut self, factor: f32) {
        self.scale = (self.scale * factor).clamp(*SCALE_RANGE.start(), *SCALE_RANGE.end());
        self.fixed_scale = Some(self.scale);
    }

    /// Allocates a canvas that can be panned and zoomed, and returns the rectangle of an image of `size`
    /// pixels on it.
    pub(crate) fn allocate_canvas(&mut self, ui: &mut Ui, size: Vec2, name: &str) -> (Painter, Rect) {
        let (painter, CanvasInput { drag, zoom, pointer }) = allocate_canvas(ui, name);
        let available_rect = painter.clip_rect();
        self.scale =
            self.fixed_scale.unwrap_or((available_rect.size() / size).min_elem()).max(*SCALE_RANGE.start());
        if zoom != 1.0 {
            // The pixel under the pointer stays under it.
            let previous_scale = self.scale;
            self.apply_zoom(zoom);
            self.pan_offset += pointer / self.scale - pointer / previous_scale;
        }
        self.pan_offset = (self.pan_offset + drag / self.scale).clamp(-size / 2.0, size / 2.0);
        (
            painter,
            Rect::from_center_size(available_rect.center() + self.pan_offset * self.scale, size * self.scale),
        )
    }

    pub(crate) fn show_image(&mut self, ui: &mut Ui, picture: &ImageTextures, size: Vec2, name: &str) {
        let (painter, image_rect) = self.allocate_canvas(ui, size, name);
        paint_image(
            ui,
            &painter,
            picture.get_texture(ui.ctx(), self.channels),
            fit_rect(image_rect, picture.get_size()),
        );
    }
}

/// Returns the largest rectangle with the aspect ratio of `size` that is centred in `available_rect`.
pub(crate) fn fit_rect(available_rect: Rect, size: Vec2) -> Rect {
    Rect::from_center_size(available_rect.center(), size * (available_rect.size() / size).min_elem())
}

pub(crate) fn paint_image(ui: &Ui, painter: &Painter, texture: TextureId, image_rect: Rect) {
    let visible = image_rect.intersect(painter.clip_rect());
    let painter = painter.with_clip_rect(visible);
    let colours = get_palette(ui);
    painter.rect_filled(visible, 0, colours.hovered);
    for row in 0..(visible.height() / CHECKER_SIZE).ceil() as u32 {
        for column in (row % 2..(visible.width() / CHECKER_SIZE).ceil() as u32).step_by(2) {
            let corner = visible.min + CHECKER_SIZE * vec2(column as f32, row as f32);
            painter.rect_filled(
                Rect::from_min_size(corner, Vec2::splat(CHECKER_SIZE)),
                0,
                colours.control_hovered,
            );
        }
    }
    painter.image(texture, image_rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
}
