//! A FUEL installation with two mods that change different objects of one BigFile, and a conflicting
//! download.

use std::path::Path;

use super::sample_media::{self, Colour, TexturePattern};
use super::{DemoDirectories, install_downloads, make_file, write_file, write_zip};
use crate::formats::bigfile::{BigFile, BigFileVersion, NameHash, ObjectContent, ObjectEdit, RewritePlan};
use crate::games::asobo;
use crate::model::{GameConfig, RootRole};

use crate::{Progress, Result};

const FORMAT_VERSION: BigFileVersion = BigFileVersion::FUEL_PC;
const VEHICLES_PATH: &str = "DATAS/VEH.DPC";
const PAINT: &str = "DB:>VEHICLES>BUGGY>PAINT.TGA";
const HORN: &str = "DB:>VEHICLES>BUGGY>HORN.WAV";
const TUNING: &str = "DB:>VEHICLES>BUGGY>TUNING.TXT";
const TYRE: &str = "DB:>VEHICLES>TYRE.TGA";
const DUST: &str = "DB:>SHARED>DUST.TGA";

/// An object's block, name and content.
type ObjectSpec = (usize, &'static str, ObjectContent);

fn hash_name(text: &str) -> NameHash {
    NameHash::from_text(text.as_bytes())
}

/// Converts `file_bytes` to an object of `class`, as a replacement does.
fn convert_content(class: NameHash, link_header: Vec<u8>, file_bytes: Vec<u8>) -> Result<ObjectContent> {
    ObjectContent { class, link_header, body: Vec::new() }.import_bytes(
        FORMAT_VERSION,
        Path::new("demo"),
        file_bytes,
    )
}

fn make_bitmap(pattern: TexturePattern, colour: Colour) -> Result<ObjectContent> {
    let mut link_header = vec![0; 26];
    // DXT1, without mipmaps.
    link_header.extend([14, 0, 4, 3, 14, 0]);
    convert_content(NameHash::BITMAP, link_header, sample_media::generate_image("a.png", pattern, colour, 64))
}

fn make_sound(pitch: f32, noise: f32) -> Result<ObjectContent> {
    convert_content(
        NameHash::SOUND,
        vec![0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0],
        sample_media::generate_sound(pitch, 0.5, noise),
    )
}

fn make_text(text: &str) -> ObjectContent {
    ObjectContent::from_text(FORMAT_VERSION, vec![0; 4], text.as_bytes())
}

fn make_material(bitmaps: &[&str]) -> ObjectContent {
    let mut body = vec![0; 136];
    body.extend(bitmaps.iter().flat_map(|bitmap| hash_name(bitmap).0.to_le_bytes()));
    body.resize(172, 0);
    ObjectContent { class: hash_name("Material_Z"), link_header: vec![0; 4], body }
}

/// Builds a BigFile from `objects`. The first object with each name wins, so a mod lists its changes first.
fn build_bigfile<'a>(objects: impl IntoIterator<Item = &'a ObjectSpec>) -> Result<Vec<u8>> {
    let edits: Vec<_> = objects
        .into_iter()
        .map(|(block, text, content)| ObjectEdit::new(hash_name(text), *block, content.clone()))
        .collect();
    let mut bytes = Vec::new();
    RewritePlan::from_edits(&BigFile::new_empty(FORMAT_VERSION), &edits)?.write_file(
        &mut bytes,
        Path::new("demo"),
        &Progress::default(),
    )?;
    Ok(bytes)
}

pub(super) fn generate_game(directories: &DemoDirectories) -> Result<GameConfig> {
    let directory = directories.games.join("FUEL");
    let dust = make_bitmap(TexturePattern::Dot, [200, 170, 120])?;
    let vehicles = [
        (0, PAINT, make_bitmap(TexturePattern::Plates, [130, 135, 120])?),
        (0, TYRE, make_bitmap(TexturePattern::Bricks, [55, 55, 60])?),
        (0, DUST, dust.clone()),
        (0, "DB:>VEHICLES>BUGGY>BODY", make_material(&[PAINT, DUST])),
        (0, "DB:>VEHICLES>BUGGY>WHEEL", make_material(&[TYRE, DUST])),
        (1, HORN, make_sound(392.0, 0.05)?),
        (1, "DB:>VEHICLES>BUGGY>ENGINE.WAV", make_sound(82.0, 0.5)?),
        (1, TUNING, make_text("TopSpeed 148\r\nGrip 0.80\r\nMass 910\r\n")),
    ];
    let world = [
        (0, "DB:>WORLD>SKY.TGA", make_bitmap(TexturePattern::Sky, [110, 160, 230])?),
        (0, "DB:>WORLD>ROAD.TGA", make_bitmap(TexturePattern::Plates, [90, 90, 95])?),
        (0, DUST, dust),
        (1, "DB:>WORLD>ROAD", make_material(&["DB:>WORLD>ROAD.TGA", DUST, TYRE])),
        (1, "DB:>WORLD>WIND.WAV", make_sound(60.0, 1.0)?),
    ];
    for (path, objects) in [(VEHICLES_PATH, &vehicles[..]), ("WORLD/USA1.DPC", &world)] {
        write_file(&directory.join(path), build_bigfile(objects)?)?;
        let names = objects.iter().map(|(_, text, _)| format!("{} \"{text}\"\r\n", hash_name(text).0 as i32));
        write_file(&directory.join(path).with_extension("NPC"), names.collect::<String>())?;
    }
    write_file(&directory.join("GameTsc/Weather.tsc"), "SetStormChance 0.2\r\n")?;

    let write_mod = |name: &str, changes: &[ObjectSpec], loose_file: Option<(&str, &str)>| {
        let path = directories.samples.join("FUEL").join(name);
        let files = [make_file(VEHICLES_PATH, build_bigfile(changes.iter().chain(&vehicles))?)];
        write_zip(&path, files.into_iter().chain(loose_file.map(|(path, text)| make_file(path, text))))
            .map(|()| path)
    };
    let installed_mods = [
        write_mod("Red Buggy.zip", &[(0, PAINT, make_bitmap(TexturePattern::Plates, [205, 45, 40])?)], None)?,
        write_mod(
            "Rally Tuning.zip",
            &[
                (1, HORN, make_sound(660.0, 0.1)?),
                (1, TUNING, make_text("TopSpeed 192\r\nGrip 0.95\r\nMass 840\r\n")),
            ],
            Some(("GameTsc/Weather.tsc", "SetStormChance 0.6\r\n")),
        )?,
    ];
    write_mod("Blue Buggy.zip", &[(0, PAINT, make_bitmap(TexturePattern::Plates, [45, 90, 215])?)], None)?;
    write_file(
        &directories.samples.join("FUEL/Snow.png"),
        sample_media::generate_image("a.png", TexturePattern::Dot, [240, 245, 255], 128),
    )?;

    let config = GameConfig::new(&asobo::KIND, "FUEL").with_root(RootRole::DIRECTORY.name, directory);
    install_downloads(&config, &installed_mods)?;
    Ok(config)
}
