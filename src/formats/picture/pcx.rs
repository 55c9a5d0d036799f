//! The PCX format, with a 256-colour palette or three colour planes.

use image::{Rgba, RgbaImage};

use super::{check_dimensions, format_corruption_message};

pub(crate) fn decode_pcx(file: &[u8]) -> Result<RgbaImage, String> {
    let truncation_error = || format_corruption_message("its pixels end early");
    let (header, body) = file.split_first_chunk::<128>().ok_or_else(truncation_error)?;
    let (plane_count, palette) = match header[65] {
        1 => (1, Some(body.last_chunk::<768>().ok_or_else(truncation_error)?.as_chunks::<3>().0)),
        3 => (3, None),
        plane_count => return Err(format!("it has {plane_count} planes, not one or three")),
    };
    let read_field = |offset: usize| u32::from(u16::from_le_bytes([header[offset], header[offset + 1]]));
    let [width, height] =
        [4, 6].map(|min_offset| (read_field(min_offset + 4) + 1).saturating_sub(read_field(min_offset)));
    let stride = read_field(66).max(width);
    check_dimensions(width, height).and(check_dimensions(stride, height))?;

    let mut runs = body.iter().copied();
    let mut samples = Vec::new();
    while samples.len() < (stride * plane_count * height) as usize {
        let (length, sample) = match runs.next().ok_or_else(truncation_error)? {
            run @ 0xC0.. => (run & 0x3F, runs.next().ok_or_else(truncation_error)?),
            sample => (1, sample),
        };
        samples.extend(std::iter::repeat_n(sample, length.into()));
    }
    Ok(RgbaImage::from_fn(width, height, |x, y| {
        let sample = |plane: u32| samples[((y * plane_count + plane) * stride + x) as usize];
        let [red, green, blue] =
            palette.map_or_else(|| [0, 1, 2].map(sample), |palette| palette[usize::from(sample(0))]);
        Rgba([red, green, blue, u8::MAX])
    }))
}
