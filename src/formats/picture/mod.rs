//! Image decoding. Formats are detected by content, because mods often use the wrong extension.

mod dds;
mod encode;
mod pcx;

use std::fmt;
use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba, RgbaImage};

/// The maximum width or height of a decoded image, which is also a common GPU texture limit.
pub(crate) const MAX_DIMENSION: u32 = 16_384;
/// The maximum pixel count: 8,192 × 8,192, or 268 MB as RGBA.
pub(crate) const MAX_PIXELS: u64 = 1 << 26;

/// A supported image format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureFormat {
    /// Portable Network Graphics.
    Png,
    /// JPEG.
    Jpeg,
    /// Truevision TGA.
    Tga,
    /// Windows bitmap.
    Bmp,
    /// DirectDraw Surface.
    Dds,
    /// ZSoft PCX.
    Pcx,
}

impl PictureFormat {
    /// Detects the format from the header in `bytes`.
    pub fn detect_format(bytes: &[u8]) -> Option<Self> {
        match *bytes {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [0xFF, 0xD8, 0xFF, ..] => Some(Self::Jpeg),
            [b'D', b'D', b'S', b' ', ..] => Some(Self::Dds),
            [b'B', b'M', _, _, _, _, _, _, _, _, _, _, _, _, _, 0, 0, 0, ..] => Some(Self::Bmp),
            [0x0A, 5, 1, 8, ..] => Some(Self::Pcx),
            _ => is_tga(bytes).then_some(Self::Tga),
        }
    }

    /// Decodes `bytes` in this format. The error is a clause that states the cause.
    pub fn decode(self, bytes: &[u8]) -> Result<RgbaImage, String> {
        match self {
            Self::Png => decode_image(ImageFormat::Png, bytes),
            Self::Jpeg => decode_image(ImageFormat::Jpeg, bytes),
            Self::Bmp => decode_image(ImageFormat::Bmp, bytes),
            Self::Tga => decode_image(ImageFormat::Tga, &clear_alpha_bit_count(bytes)),
            Self::Dds => dds::decode_dds(bytes),
            Self::Pcx => pcx::decode_pcx(bytes),
        }
    }
}

impl fmt::Display for PictureFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_uppercase())
    }
}

/// Validates the header fields in `bytes`, because TGA has no signature.
fn is_tga(bytes: &[u8]) -> bool {
    let Some(header) = bytes.first_chunk::<18>() else { return false };
    let [_, has_palette, image_type, .., depth, flags] = *header;
    let is_supported = matches!(
        (has_palette, image_type, depth),
        (1, 1 | 9, 8 | 16) | (0 | 1, 2 | 10, 15 | 16 | 24 | 32) | (0, 3 | 11, 8 | 16)
    );
    is_supported && header[12..14] != [0, 0] && header[14..16] != [0, 0] && flags < 0x40
}

/// Clears the alpha bit count of a true-colour TGA. The games use only the pixel depth, so many files have a
/// wrong count.
fn clear_alpha_bit_count(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    if let Some([_, _, 2 | 10, .., flags]) = bytes.first_chunk_mut::<18>() {
        *flags &= 0xF0;
    }
    bytes
}

fn decode_image(format: ImageFormat, bytes: &[u8]) -> Result<RgbaImage, String> {
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let decoder = reader.into_decoder().map_err(format_corruption_message)?;
    let (width, height) = decoder.dimensions();
    check_dimensions(width, height)?;
    DynamicImage::from_decoder(decoder).map(DynamicImage::into_rgba8).map_err(format_corruption_message)
}

fn format_corruption_message(cause: impl fmt::Display) -> String {
    format!("it is damaged ({cause})")
}

fn check_dimensions(width: u32, height: u32) -> Result<(), String> {
    match u64::from(width) * u64::from(height) {
        0 => Err("it has no pixels".into()),
        pixels if pixels > MAX_PIXELS || width.max(height) > MAX_DIMENSION => Err(format!(
            "it is {width} × {height}, and the limit is {MAX_DIMENSION} a side and {} million pixels",
            MAX_PIXELS / 1_000_000
        )),
        _ => Ok(()),
    }
}

/// A decoded image. Displays as "256 × 256 TGA with alpha".
pub struct Picture {
    /// The format of the source file.
    pub format: PictureFormat,
    /// The decoded pixels.
    pub(crate) pixels: RgbaImage,
    /// Whether any pixel is not fully opaque.
    pub(crate) has_alpha: bool,
}

impl Picture {
    /// Decodes `bytes` in `format`.
    pub fn decode(format: PictureFormat, bytes: &[u8]) -> Result<Self, String> {
        let pixels = format.decode(bytes)?;
        let has_alpha = pixels.as_chunks::<4>().0.iter().any(|pixel| pixel[3] != u8::MAX);
        Ok(Self { format, pixels, has_alpha })
    }
}

impl fmt::Display for Picture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, height) = self.pixels.dimensions();
        let alpha = if self.has_alpha { " with alpha" } else { "" };
        write!(formatter, "{width} × {height} {}{alpha}", self.format)
    }
}

/// The per-pixel difference of two images, after the smaller is scaled to the size of the larger.
pub struct PictureDifference {
    /// A heat map that is black for equal pixels and brighter for larger differences.
    pub pixels: RgbaImage,
    /// The number of differing pixels that are visible in at least one image.
    pub(crate) differing_pixel_count: u64,
    /// The number of differing pixels that are transparent in both images. They are visible only if a game
    /// ignores alpha.
    pub(crate) transparent_difference_count: u64,
}

impl PictureDifference {
    /// Compares `a` with `b`.
    pub fn from_images(a: &RgbaImage, b: &RgbaImage) -> Self {
        let (width, height) = if a.len() >= b.len() { a.dimensions() } else { b.dimensions() };
        let mut differing_pixel_count = 0;
        let mut transparent_difference_count = 0;
        let pixels = RgbaImage::from_fn(width, height, |x, y| {
            let [Rgba(a), Rgba(b)] =
                [a, b].map(|image| image[(x * image.width() / width, y * image.height() / height)]);
            let channel_delta = (0..4).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or(0);
            if channel_delta > 0 && a[3] == 0 && b[3] == 0 {
                transparent_difference_count += 1;
                return Rgba([10, 20, 70, u8::MAX]);
            }
            differing_pixel_count += u64::from(channel_delta > 0);
            // The square root keeps small differences visible.
            let intensity = (f32::from(channel_delta) / 255.0).sqrt();
            let [red, green, blue] =
                [3.0 * intensity, 2.0 * intensity - 0.4, 3.0 * intensity - 2.0].map(|c| (c * 255.0) as u8);
            Rgba([red, green, blue, u8::MAX])
        });
        Self { pixels, differing_pixel_count, transparent_difference_count }
    }
}

impl fmt::Display for PictureDifference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [differing_pixel_count, pixel_count] =
            [self.differing_pixel_count, self.pixels.len() as u64 / 4].map(indicatif::HumanCount);
        match self.differing_pixel_count {
            0 if self.transparent_difference_count > 0 => {
                return formatter.write_str("Only the colour of transparent pixels differs");
            }
            0 => formatter.write_str("Every pixel is the same")?,
            1 => write!(formatter, "1 of {pixel_count} pixels differs")?,
            _ => write!(formatter, "{differing_pixel_count} of {pixel_count} pixels differ")?,
        }
        formatter.write_str(if self.transparent_difference_count > 0 {
            ", not counting transparent ones"
        } else {
            ""
        })
    }
}
