//! Generates images, sounds and models from a few parameters.

use std::f32::consts::TAU;
use std::io::Cursor;

use image::{ImageFormat, Rgba, RgbaImage};

/// Red, green and blue components.
pub(crate) type Colour = [u8; 3];

/// The content of a generated image.
#[derive(Clone, Copy)]
pub enum TexturePattern {
    /// A grid of 4 by 4 shaded squares.
    Plates,
    /// Eight rows of bricks.
    Bricks,
    /// A vertical gradient with stars.
    Sky,
    /// A crosshair on a transparent background.
    Cross,
    /// A dot on a transparent background.
    Dot,
}

/// Generates a square image of `size` pixels, in the format that the extension of `name` names.
pub fn generate_image(name: &str, pattern: TexturePattern, colour: Colour, size: u32) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(crc32fast::hash(name.as_bytes()).into());
    let pixels = RgbaImage::from_fn(size, size, |x, y| {
        let (u, v) = ((x as f32 + 0.5) / size as f32, (y as f32 + 0.5) / size as f32);
        let (x_distance, y_distance) = ((u - 0.5).abs(), (v - 0.5).abs());
        let noise_factor = 0.94 + rng.f32() * 0.12;
        let (brightness, is_opaque) = match pattern {
            TexturePattern::Plates => {
                let edge = ((u * 4.0).fract() - 0.5).abs().max(((v * 4.0).fract() - 0.5).abs());
                (noise_factor * if edge > 0.46 { 0.45 } else { 1.1 - edge * 0.6 }, true)
            }
            TexturePattern::Bricks => {
                let is_joint = (v * 8.0).fract() < 0.12 || (u * 4.0 + (v * 8.0).floor() * 0.5).fract() < 0.06;
                (noise_factor * if is_joint { 0.5 } else { 1.0 }, true)
            }
            TexturePattern::Sky => (if rng.u8(..) == 0 { 3.0 } else { 0.45 + v * 0.8 }, true),
            TexturePattern::Cross => {
                (1.0, x_distance.min(y_distance) < 0.04 && (0.1..0.4).contains(&x_distance.max(y_distance)))
            }
            TexturePattern::Dot => (1.0, x_distance.hypot(y_distance) < 0.12),
        };
        let [red, green, blue] = colour.map(|channel| (f32::from(channel) * brightness) as u8);
        Rgba([red, green, blue, if is_opaque { 255 } else { 0 }])
    });
    let format = ImageFormat::from_path(name).unwrap_or(ImageFormat::Png);
    let mut bytes = Cursor::new(Vec::new());
    // Encoding into memory fails only for a format that is not built in, which leaves the file empty.
    image::DynamicImage::from(pixels).write_to(&mut bytes, format).ok();
    bytes.into_inner()
}

/// Generates a mono WAV file of a decaying tone at `pitch` hertz. `noise` is the share of noise, from 0 to 1.
pub fn generate_sound(pitch: f32, seconds: f32, noise: f32) -> Vec<u8> {
    const SAMPLE_RATE: u32 = 22_050;
    let mut rng = fastrand::Rng::with_seed(pitch as u64);
    let frame_count = (SAMPLE_RATE as f32 * seconds) as u32;
    let samples = (0..frame_count).flat_map(|frame| {
        let wave = (frame as f32 / SAMPLE_RATE as f32 * pitch * TAU).sin() * (1.0 - noise)
            + (rng.f32() * 2.0 - 1.0) * noise;
        ((wave * (1.0 - frame as f32 / frame_count as f32).powi(3) * 20_000.0) as i16).to_le_bytes()
    });
    let encode_words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    // Each of these packs two 16-bit fields of the format chunk.
    let format_and_channels = 1 | 1 << 16;
    let alignment_and_bit_depth = 2 | 16 << 16;
    let format =
        encode_words(&[16, format_and_channels, SAMPLE_RATE, SAMPLE_RATE * 2, alignment_and_bit_depth]);
    let header = [
        b"RIFF",
        &encode_words(&[36 + frame_count * 2])[..],
        b"WAVEfmt ",
        &format,
        b"data",
        &encode_words(&[frame_count * 2]),
    ]
    .concat();
    header.into_iter().chain(samples).collect()
}

/// Generates a gun as a KV6 voxel model. `barrel_length` is in voxels.
pub fn generate_gun_model(colour: Colour, barrel_length: u16) -> Vec<u8> {
    let (width, length, height) = (3, 16 + barrel_length, 9);
    let is_solid = |x: u16, y: u16, z: u16| match y {
        0..5 => (1..5).contains(&z),
        5..16 => {
            (1..4).contains(&z)
                || (x == 1 && matches!(y, 6 | 7 | 11..14) && z > 3)
                || (x == 1 && y == 8 && z == 0)
        }
        _ => x == 1 && z == 2,
    };
    let mut voxels = Vec::new();
    let mut slices = Vec::new();
    let mut columns = Vec::new();
    for x in 0..width {
        let slice_start = voxels.len();
        for y in 0..length {
            let solid: Vec<u16> = (0..height).filter(|&z| is_solid(x, y, z)).collect();
            columns.extend((solid.len() as u16).to_le_bytes());
            for z in solid {
                let [red, green, blue] =
                    colour.map(|channel| if y < 5 || z > 3 { channel / 2 } else { channel });
                voxels.push([blue, green, red, 128, z as u8, 0, 63, 0]);
            }
        }
        slices.extend(((voxels.len() - slice_start) as u32).to_le_bytes());
    }
    let sizes = [width, length, height].map(|size| u32::from(size).to_le_bytes()).concat();
    let pivot = [1.5_f32, 7.0, 4.0].map(f32::to_le_bytes).concat();
    [b"Kvxl", &sizes[..], &pivot, &(voxels.len() as u32).to_le_bytes(), &voxels.concat(), &slices, &columns]
        .concat()
}
