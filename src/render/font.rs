//! Renders a line of sample text in a TrueType or OpenType font.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use image::{Rgba, RgbaImage};

const SAMPLE_TEXT: &str = "Abg 123";

/// Renders sample text in light grey on a transparent background of `width` by `height` pixels. Returns
/// `None` if `file` is not a font.
pub(crate) fn render_font_sample(file: &[u8], [width, height]: [u32; 2]) -> Option<RgbaImage> {
    let font = FontRef::try_from_slice(file).ok()?;
    let scale = width as f32 / 4.0;
    let font = font.as_scaled(scale);
    let text_width: f32 = SAMPLE_TEXT.chars().map(|character| font.h_advance(font.glyph_id(character))).sum();
    let mut position = point((width as f32 - text_width) / 2.0, height as f32 / 2.0 + scale / 4.0);
    let mut image = RgbaImage::from_pixel(width, height, Rgba([228, 231, 236, 0]));
    for character in SAMPLE_TEXT.chars() {
        let id = font.glyph_id(character);
        // The rasterizer allocates a glyph's whole bounds, which a corrupt font can make arbitrarily large.
        if let Some(glyph) = font.outline_glyph(id.with_scale_and_position(scale, position))
            && let bounds = glyph.px_bounds()
            && bounds.width() < width as f32
            && bounds.height() < height as f32
        {
            glyph.draw(|x, y, coverage| {
                let [x, y] = [bounds.min.x + x as f32, bounds.min.y + y as f32].map(|value| value as u32);
                if let Some(pixel) = image.get_pixel_mut_checked(x, y) {
                    pixel[3] = pixel[3].max((coverage * 255.0) as u8);
                }
            });
        }
        position.x += font.h_advance(id);
    }
    Some(image)
}
