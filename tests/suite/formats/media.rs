//! Format detection by content, and decoding of images, sounds, models and text.

use image::{Rgba, RgbaImage};
use pakstack::demo::sample_media::{self, TexturePattern};
use pakstack::formats::kv6::VoxelModel;
use pakstack::formats::media::Media;
use pakstack::formats::picture::{PictureDifference, PictureFormat};

fn describe_media(bytes: &[u8]) -> String {
    match Media::decode("file", &bytes.into()) {
        Ok(Media::Text(text)) => format!("text {text}"),
        Ok(Media::Picture(picture)) => picture.to_string(),
        Ok(Media::Sound(_, waveform)) => waveform.format.to_string(),
        Ok(Media::Model(model)) => model.to_string(),
        Ok(Media::Unknown) => "unknown".into(),
        Err(error) => error.to_string(),
    }
}

fn generate_dot_image(name: &str) -> Vec<u8> {
    sample_media::generate_image(name, TexturePattern::Dot, [200, 40, 10], 8)
}

/// Builds a red 4 × 4 DXT1 image.
fn build_dds() -> Vec<u8> {
    let mut file = Vec::new();
    dds::header::Header::new_image(4, 4, dds::Format::BC1_UNORM).write(&mut file).unwrap();
    [&file[..], &[0, 0xF8, 0, 0xF8, 0, 0, 0, 0]].concat()
}

/// Builds a 2 × 1 PCX image with `plane_count` color planes and the pixel data `body`.
fn build_pcx(plane_count: u8, body: &[u8]) -> Vec<u8> {
    let mut header = [0; 128];
    header[..4].copy_from_slice(&[0x0A, 5, 1, 8]);
    header[8] = 1; // Maximum x coordinate.
    header[65] = plane_count;
    header[66] = 2; // Bytes per scan line.
    [&header, body].concat()
}

fn build_tga_header(width: u16, height: u16, flags: u8) -> Vec<u8> {
    [&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0], &width.to_le_bytes()[..], &height.to_le_bytes(), &[24, flags]]
        .concat()
}

fn build_samples() -> Vec<(Vec<u8>, &'static str)> {
    vec![
        (generate_dot_image("a.png"), "8 × 8 PNG with alpha"),
        (generate_dot_image("a.tga"), "8 × 8 TGA with alpha"),
        (generate_dot_image("a.bmp"), "8 × 8 BMP with alpha"),
        (generate_dot_image("a.jpg"), "8 × 8 JPEG"),
        (build_dds(), "4 × 4 DDS"),
        (build_pcx(3, &[1, 2, 3, 4, 5, 6]), "2 × 1 PCX"),
        (sample_media::generate_sound(440.0, 0.01, 0.0), "22.05 kHz mono · WAV"),
        (sample_media::generate_gun_model([9, 9, 9], 2), "3 × 18 × 9 kv6 · 187 voxels · pivot 1.5, 7, 4"),
    ]
}

#[test]
fn decode_detects_each_format_from_content() {
    for (bytes, expected) in build_samples() {
        assert_eq!(describe_media(&bytes), expected);
    }
    assert_eq!(describe_media(b"IBSP.\0\0\0\xFF\xFB\x90\0"), "unknown");
}

#[test]
fn decode_returns_text_for_any_encoding_or_prefix() {
    assert_eq!(describe_media(b"BM is short for blue map\r\n"), "text BM is short for blue map\r\n");
    assert_eq!(describe_media(b"\xEF\xBB\xBFcaf\xC3\xA9"), "text café");
    assert_eq!(describe_media(b"\xFF\xFEh\0i\0"), "text hi");
    assert_eq!(describe_media(b"caf\xE9\x1A"), "text caf\u{FFFD}\x1A");
    assert_eq!(describe_media(b""), "text ");
}

#[test]
fn decode_returns_rgba_pixels_for_dds_pcx_and_tga() {
    let decode_pixels =
        |bytes: &[u8]| PictureFormat::detect_format(bytes).unwrap().decode(bytes).unwrap().into_raw();
    assert_eq!(decode_pixels(&build_dds())[..4], [255, 0, 0, 255]);
    assert_eq!(decode_pixels(&build_pcx(3, &[1, 2, 0xC2, 200, 5, 6])), [1, 200, 5, 255, 2, 200, 6, 255]);
    let palette: Vec<u8> = (0..768).map(|index| index as u8).collect();
    assert_eq!(
        decode_pixels(&build_pcx(1, &[&[1, 2, 12], &palette[..]].concat())),
        [3, 4, 5, 255, 6, 7, 8, 255]
    );
    let claims_alpha_in_24_bits = [build_tga_header(1, 1, 8), vec![3, 2, 1]].concat();
    assert_eq!(decode_pixels(&claims_alpha_in_24_bits), [1, 2, 3, 255]);
}

#[test]
fn decode_rejects_header_when_dimensions_exceed_limit() {
    assert!(describe_media(&build_tga_header(9000, 9000, 0)).contains("it is 9000 × 9000, and the limit is"));
    assert!(describe_media(&build_tga_header(20_000, 1, 0)).contains("the limit is 16384 a side"));
    let mut model = sample_media::generate_gun_model([0; 3], 0);
    model[28..32].fill(0xFF);
    assert!(describe_media(&model).contains("the limit is 1,000,000"));
}

#[test]
fn decode_reports_error_when_file_is_truncated() {
    assert!(
        describe_media(&generate_dot_image("a.png")[..60])
            .starts_with("file: this PNG file cannot be shown, because it is damaged")
    );
    assert!(
        describe_media(&sample_media::generate_gun_model([0; 3], 0)[..200])
            .ends_with("because it ends early.")
    );
}

#[test]
fn decode_reports_corruption_when_wav_channel_count_overflows() {
    let mut wav = sample_media::generate_sound(440.0, 0.1, 0.0);
    wav[22..24].fill(0xFF);
    assert!(describe_media(&wav).contains("damaged"), "{}", describe_media(&wav));
}

#[test]
fn decode_never_panics_when_bytes_are_corrupt() {
    let mut rng = fastrand::Rng::with_seed(5);
    for (original, _) in build_samples() {
        for _ in 0..60 {
            let mut bytes = original.clone();
            let index = rng.usize(..bytes.len().min(130));
            bytes[index] = [0, 1, 0x7F, 0xFF][rng.usize(..4)];
            bytes.truncate(if rng.bool() { rng.usize(..bytes.len()) } else { usize::MAX });
            describe_media(&bytes);
        }
    }
}

#[test]
fn voxel_decode_preserves_colors_and_reports_engine_rejection() {
    let mut file = sample_media::generate_gun_model([200, 100, 50], 0);
    let model = VoxelModel::decode(&[&file[..], b"SPal and a palette"].concat()).unwrap();
    assert_eq!((model.voxels[0].position, model.voxels[0].colour), ([0, 0, 1], [100, 50, 25]));
    assert_eq!((model.compute_exposed_faces()[0], model.rejection_reason), ([[true, false]; 3], None));
    file[36] = 5;
    assert_eq!(
        VoxelModel::decode(&file).unwrap().rejection_reason,
        Some("the voxels of a column are out of order")
    );
    file[36] = 9;
    assert_eq!(VoxelModel::decode(&file).unwrap().rejection_reason, Some("a voxel lies outside it"));
    file[12] = 65;
    assert_eq!(
        VoxelModel::decode(&file).unwrap().rejection_reason,
        Some("it is larger than 4,096 × 4,096 × 64")
    );
}

#[test]
fn picture_difference_scales_images_to_common_size() {
    let small = RgbaImage::from_fn(2, 1, |x, _| Rgba([x as u8 * 100, 0, 0, 255]));
    let mut large = RgbaImage::from_fn(4, 2, |x, _| small[(x / 2, 0)]);
    assert_eq!(PictureDifference::from_images(&small, &large).to_string(), "Every pixel is the same");
    large[(3, 1)][3] = 254;
    let difference = PictureDifference::from_images(&small, &large);
    assert_eq!(difference.to_string(), "1 of 8 pixels differs");
    assert!(difference.pixels[(3, 1)][0] > 40 && difference.pixels[(2, 1)][0] == 0);

    let [red, blue] = [[255, 0, 0, 0], [0, 0, 255, 0]]
        .map(|transparent_color| RgbaImage::from_pixel(1, 1, Rgba(transparent_color)));
    assert_eq!(
        PictureDifference::from_images(&red, &blue).to_string(),
        "Only the colour of transparent pixels differs"
    );
}
