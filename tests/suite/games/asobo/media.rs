//! Bitmaps, sounds and text, out and in.

use std::io::Cursor;
use std::path::Path;

use image::{Rgba, RgbaImage};
use pakstack::formats::bigfile::{BigFile, BigFileVersion, NameHash, ObjectContent, ObjectExportFormat};

use super::reference_format::*;

const PC: BigFileVersion = BigFileVersion::FUEL_PC;

fn create_version(version: &'static str) -> BigFileVersion {
    let directory = tempfile::tempdir().unwrap();
    BigFile::read_version(
        &BigFileSpec { version, ..BigFileSpec::from_blocks([]) }.save(directory.path().join("A.DPC")),
    )
    .unwrap()
}

/// Blue on the left and green on the right, with this alpha.
fn draw_split_image(side: u32, alpha: u8) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, _| {
        Rgba(if x < side / 2 { [0, 0, 255, 255] } else { [0, 255, 0, alpha] })
    })
}

pub fn encode_png(side: u32, alpha: u8) -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    draw_split_image(side, alpha).write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

fn replace_content(
    old: &ObjectContent,
    version: BigFileVersion,
    file: Vec<u8>,
) -> Result<ObjectContent, String> {
    old.import_bytes(version, Path::new("mine"), file).map_err(|error| error.to_string())
}

fn export_content(content: &ObjectContent, version: BigFileVersion, form: ObjectExportFormat) -> Vec<u8> {
    content.export_bytes(version, NameHash(1), form).unwrap()
}

fn decode_pixels(content: &ObjectContent, version: BigFileVersion) -> RgbaImage {
    image::load_from_memory(&export_content(content, version, ObjectExportFormat::Png)).unwrap().into_rgba8()
}

#[test]
fn replace_converts_png_to_dxt_with_mipmaps() {
    let old = build_bitmap("b").content;
    assert_eq!(decode_pixels(&old, PC), RgbaImage::from_pixel(8, 8, Rgba([255, 0, 0, 255])));
    for (alpha, described, size, flag) in
        [(255, "16 × 16 DXT1, 3 levels", 168, 0), (128, "16 × 16 DXT5, 3 levels", 336, 2)]
    {
        let new = replace_content(&old, PC, encode_png(16, alpha)).unwrap();
        assert_eq!(new.parse_media_info(PC).unwrap().to_string(), described);
        assert_eq!(
            (new.body.len(), &new.link_header[14..18], new.link_header[31]),
            (size, &encode_little_endian(&[size as u32])[..], flag)
        );
        assert_eq!(decode_pixels(&new, PC), draw_split_image(16, alpha));
    }
}

#[test]
fn replace_round_trips_every_export() {
    for (item, form) in [
        (build_bitmap("b"), ObjectExportFormat::Dds),
        (build_sound("s", &[0, -32768, 32767, 5]), ObjectExportFormat::Wav),
        (build_text("t", "é\r\n"), ObjectExportFormat::Text),
    ] {
        for form in [form, ObjectExportFormat::Body, ObjectExportFormat::Object] {
            assert_eq!(
                replace_content(&item.content, PC, export_content(&item.content, PC, form)),
                Ok(item.content.clone()),
                "{form:?}"
            );
        }
    }
}

#[test]
fn replace_keeps_bitmap_format_in_older_versions() {
    let dds = export_content(&build_bitmap("b").content, PC, ObjectExportFormat::Dds);
    let whole = encode_little_endian(&[8, 8, dds.len() as u32]);
    for (game, body, described) in [
        (RATATOUILLE, [&whole[..], &[14, 14, 3, 0, 1, 4, 0, 0], &dds].concat(), "16 × 16 DXT1, 3 levels"),
        (
            RATATOUILLE,
            [&encode_little_endian(&[1, 1, 0])[..], &[12, 12, 3, 0, 0, 4, 0, 0], &[0, 0, 255, 255]].concat(),
            "16 × 16 BGRA",
        ),
        (WALL_E, [&whole[..], &[4, 0, 14, 1, 4], &dds].concat(), "16 × 16 DXT1, 3 levels"),
        (
            WALL_E,
            [&encode_little_endian(&[1, 1, 0])[..], &[4, 0, 13, 0, 4], &[0, 0, 255]].concat(),
            "16 × 16 BGR",
        ),
    ] {
        let (version, old) = (create_version(game), build_object("b", "Bitmap_Z", &[0; 8], &body).content);
        assert_eq!(decode_pixels(&old, version)[(0, 0)], Rgba([255, 0, 0, 255]));
        let new = replace_content(&old, version, encode_png(16, 255)).unwrap();
        assert_eq!(new.parse_media_info(version).unwrap().to_string(), described);
        assert_eq!(decode_pixels(&new, version), draw_split_image(16, 255));
    }
}

#[test]
fn replace_updates_sound_format_and_keeps_loop_flag() {
    let stereo = [&encode_little_endian(&[44_100, 8])[..], &[5, 0], &[1, 0, 2, 0, 3, 0, 4, 0]].concat();
    let wav = export_content(
        &build_object("s", "Sound_Z", &[0; 8], &stereo).content,
        create_version(WALL_E),
        ObjectExportFormat::Wav,
    );
    let new = replace_content(&build_sound("s", &[9]).content, PC, wav).unwrap();
    assert_eq!(
        (&new.link_header[4..], &new.body[..]),
        (&[&encode_little_endian(&[44_100, 8])[..], &[7, 0]].concat()[..], &stereo[10..])
    );
}

#[test]
fn replace_strips_byte_order_mark() {
    let new = replace_content(&build_text("t", "old").content, PC, "\u{FEFF}Speed é".into()).unwrap();
    assert_eq!(new.body, b"\x07\0\0\0Speed \xE9");
}

#[test]
fn replace_refuses_unusable_input_with_reason() {
    let whole_text = export_content(&build_text("t", "x").content, PC, ObjectExportFormat::Object);
    for (old, version, file, message) in [
        (build_bitmap("b"), PC, encode_png(6, 255), "multiples of 4"),
        (build_bitmap("b"), PC, vec![1; 39], "mine"),
        (build_bitmap("b"), PC, whole_text, "a UserDefine_Z, so it cannot replace a Bitmap_Z"),
        (build_bitmap("b"), create_version("v1.381.67.05"), encode_png(8, 255), "raw body"),
        (build_sound("s", &[1]), PC, encode_png(8, 255), "mine"),
        (build_text("t", "x"), PC, encode_png(8, 255), "cannot replace a text"),
        (build_text("t", "x"), PC, b"ID3\x04\0\0 a song".into(), "cannot replace a text"),
        (build_bitmap("b"), create_version("v1.381.67.05"), b"\xFF\xD8\xFF\xE0 a photo".into(), "raw body"),
        (build_material("m", &["b"]), PC, encode_png(8, 255), "raw body"),
    ] {
        let error = replace_content(&old.content, version, file).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}
