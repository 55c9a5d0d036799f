//! Image encoding, in the variant of each format that every engine loads.

use std::io::Cursor;

use foldhash::HashMap;
use image::buffer::ConvertBuffer;
use image::codecs::jpeg::JpegEncoder;
use image::{ImageFormat, RgbImage, Rgba, RgbaImage};

use super::PictureFormat;

const JPEG_QUALITY: u8 = 95;
/// The maximum width or height of a PCX file in a Quake engine.
const MAX_PCX_DIMENSION: u32 = 1023;

impl PictureFormat {
    /// Returns whether `bytes`, a valid file of this format, use only the features that every engine supports.
    pub(crate) fn is_portable(self, bytes: &[u8]) -> bool {
        match self {
            // Quake engines abort on a colour map, and ignore the flag for top-down rows.
            Self::Tga => {
                matches!(bytes.first_chunk::<18>(), Some([_, 0, 2 | 10, .., 24 | 32, flags]) if flags & 0x30 == 0)
            }
            Self::Jpeg => is_baseline_rgb_jpeg(bytes),
            Self::Bmp => matches!(bytes.get(28..34), Some([24, 0, 0, 0, 0, 0])),
            Self::Pcx => bytes.get(65) == Some(&1),
            Self::Png | Self::Dds => true,
        }
    }

    /// Encodes `pixels`. JPEG, BMP and PCX drop the alpha channel. The error is a clause that states the cause.
    pub fn encode(self, pixels: &RgbaImage) -> Result<Vec<u8>, String> {
        let mut output = Cursor::new(Vec::new());
        let drop_alpha = || -> RgbImage { pixels.convert() };
        let result = match self {
            Self::Tga => return Ok(encode_tga(pixels)),
            Self::Dds => return Ok(encode_dds(pixels)),
            Self::Pcx => return encode_pcx(pixels),
            Self::Png => pixels.write_to(&mut output, ImageFormat::Png),
            Self::Bmp => drop_alpha().write_to(&mut output, ImageFormat::Bmp),
            Self::Jpeg => {
                JpegEncoder::new_with_quality(&mut output, JPEG_QUALITY).encode_image(&drop_alpha())
            }
        };
        result
            .map(|()| output.into_inner())
            .map_err(|cause| format!("it cannot be saved as {self} ({cause})"))
    }
}

/// Returns whether the first frame header in `bytes` is baseline and has three components.
fn is_baseline_rgb_jpeg(bytes: &[u8]) -> bool {
    let mut offset = 2;
    while let Some(&[0xFF, marker, high, low, .., component_count]) = bytes.get(offset..offset + 10) {
        if matches!(marker, 0xC0..=0xC3) {
            return marker == 0xC0 && component_count == 3;
        }
        offset += 2 + usize::from(u16::from_be_bytes([high, low]));
    }
    false
}

/// Writes uncompressed BGRA rows, the bottom row first.
fn encode_tga(pixels: &RgbaImage) -> Vec<u8> {
    let mut bytes = vec![0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    bytes.extend([pixels.width(), pixels.height()].iter().flat_map(|&side| (side as u16).to_le_bytes()));
    bytes.extend([32, 8]);
    let rows = pixels.rows().rev().flatten();
    bytes.extend(rows.flat_map(|&Rgba([red, green, blue, alpha])| [blue, green, red, alpha]));
    bytes
}

/// Writes one uncompressed RGBA surface.
fn encode_dds(pixels: &RgbaImage) -> Vec<u8> {
    let mut header = [0_u32; 31];
    // The header size, the flags of the fields in use, the dimensions and the pitch.
    header[..5].copy_from_slice(&[124, 0x100F, pixels.height(), pixels.width(), pixels.width() * 4]);
    // The pixel format: its size, the flags for RGB and alpha, no FourCC, the depth and the masks. Then the
    // capability flag of a texture.
    header[18..27].copy_from_slice(&[32, 0x41, 0, 32, 0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000, 0x1000]);
    [b"DDS ", header.map(u32::to_le_bytes).as_flattened(), &pixels.as_raw()[..]].concat()
}

/// Writes 8-bit pixels. The low bits of each channel are dropped until 256 colours remain.
fn encode_pcx(pixels: &RgbaImage) -> Result<Vec<u8>, String> {
    let (width, height) = pixels.dimensions();
    if width.max(height) > MAX_PCX_DIMENSION {
        return Err(format!(
            "it is {width} × {height}, and a PCX file has at most {MAX_PCX_DIMENSION} a side"
        ));
    }
    let encode_with_mask = |mask: u8| {
        let mut bytes = vec![0; 128];
        bytes[..4].copy_from_slice(&[0x0A, 5, 1, 8]);
        for (offset, value) in [(8, width - 1), (10, height - 1), (65, 1), (66, width)] {
            bytes[offset..offset + 2].copy_from_slice(&(value as u16).to_le_bytes());
        }
        let mut indices: HashMap<[u8; 3], usize> = HashMap::default();
        let mut palette = [[0; 3]; 256];
        for &Rgba([red, green, blue, _]) in pixels.pixels() {
            let colour = [red, green, blue];
            let next_index = indices.len();
            let index = *indices.entry(colour.map(|channel| channel & mask)).or_insert(next_index);
            *palette.get_mut(index)? = colour;
            // A value of 0xC0 or more must be written as a run.
            bytes.extend((index >= 0xC0).then_some(0xC1).into_iter().chain([index as u8]));
        }
        Some([&bytes, &[0x0C][..], palette.as_flattened()].concat())
    };
    (0..8).find_map(|shift| encode_with_mask(0xFF << shift)).ok_or_else(|| "it has too many colours".into())
}
