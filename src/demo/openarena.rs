//! An OpenArena installation with downloaded maps, a texture pack and a mod directory.

use super::sample_media::{self, Colour, TexturePattern};
use super::shadowrun::music::SyntheticSong;
use super::{DemoDirectories, DemoFile, make_file, make_image_file, write_file, write_zip};
use crate::Result;
use crate::games::quake3;
use crate::model::GameConfig;

const SURFACES: [(&str, TexturePattern); 5] = [
    ("textures/base_floor/plate.tga", TexturePattern::Plates),
    ("textures/base_floor/grate.tga", TexturePattern::Plates),
    ("textures/base_wall/brick.tga", TexturePattern::Bricks),
    ("textures/base_wall/panel.jpg", TexturePattern::Plates),
    ("textures/skies/dusk.jpg", TexturePattern::Sky),
];

fn make_surface_textures(range: std::ops::Range<usize>, colour: Colour, size: u32) -> Vec<DemoFile> {
    SURFACES[range]
        .iter()
        .map(|&(path, pattern)| make_file(path, sample_media::generate_image(path, pattern, colour, size)))
        .collect()
}

/// Formats the shader `name`, which applies a lightmap to `image`. `directive` is added to the image's stage.
fn format_shader(name: &str, image: &str, directive: &str) -> String {
    format!(
        "{name}\n{{\n\t{{\n\t\tmap $lightmap\n\t}}\n\t{{\n\t\tmap {image}\n\t\tblendFunc filter\n\t\t{directive}\n\t}}\n}}\n\n"
    )
}

/// Builds a BSP file with only two lumps: `entities`, and one shader record for each of `surfaces`.
pub fn build_bsp(entities: &str, surfaces: &[&str]) -> Vec<u8> {
    const LUMP_COUNT: usize = 17;
    let encode_record = |name: &&str| name.bytes().chain(std::iter::repeat(0)).take(72).collect::<Vec<u8>>();
    let lumps = [entities.as_bytes().to_vec(), surfaces.iter().flat_map(encode_record).collect()];
    let mut header = b"IBSP.\0\0\0".to_vec();
    let mut offset = 8 + LUMP_COUNT * 8;
    for length in (0..LUMP_COUNT).map(|index| lumps.get(index).map_or(0, Vec::len)) {
        header.extend([offset, length].into_iter().flat_map(|number| (number as u32).to_le_bytes()));
        offset += length;
    }
    [header, lumps.concat()].concat()
}

/// Generates the map `name`, which also uses `extra_surfaces`. With `pool_directive`, it defines its own
/// `textures/liquids/pool` shader.
fn make_map_files(
    name: &str,
    colour: Colour,
    pool_directive: Option<&str>,
    extra_surfaces: &[&str],
) -> Vec<DemoFile> {
    let floor = format!("textures/{name}/floor");
    let wall = format!("textures/{name}/wall");
    let pool_shader = pool_directive
        .map(|directive| format_shader("textures/liquids/pool", &format!("{floor}.tga"), directive));
    let surfaces =
        [&[&floor, &wall, "textures/base_floor/plate", "textures/base_light/lamp"], extra_surfaces].concat();
    let entities = format!(
        "{{ \"classname\" \"worldspawn\" }}\n{{ \"classname\" \"target_speaker\" \"noise\" \"sound/{name}/air.wav\" }}\n"
    );
    let shaders =
        format_shader(&floor, &format!("{floor}.tga"), "rgbGen identity") + &pool_shader.unwrap_or_default();
    vec![
        make_file(format!("maps/{name}.bsp"), build_bsp(&entities, &surfaces)),
        make_file(format!("scripts/{name}.shader"), shaders),
        make_file(format!("scripts/{name}.arena"), format!("{{\nmap \"{name}\"\ntype \"ffa\"\n}}\n")),
        make_file(format!("sound/{name}/air.wav"), sample_media::generate_sound(55.0, 0.5, 0.9)),
        make_file("readme.txt", format!("{name}: a small arena for two to six players.\n")),
        make_image_file(&format!("levelshots/{name}.jpg"), TexturePattern::Sky, colour, 64),
        make_image_file(&format!("{floor}.tga"), TexturePattern::Plates, colour, 64),
        make_image_file(&format!("{wall}.tga"), TexturePattern::Bricks, colour, 64),
    ]
}

/// Generates the shader file `file_stem`, which defines each of `names` with the same image and `directive`.
fn make_light_shaders(file_stem: &str, names: &[&str], directive: &str) -> Vec<DemoFile> {
    let format_light_shader = |name| {
        format_shader(&format!("textures/base_light/{name}"), "textures/base_wall/panel.jpg", directive)
    };
    vec![make_file(
        format!("scripts/{file_stem}.shader"),
        names.iter().map(format_light_shader).collect::<String>(),
    )]
}

fn make_weapon_sounds(pitch: f32) -> Vec<DemoFile> {
    let make_sound_file = |(name, noise)| {
        make_file(format!("sound/weapons/{name}/fire.wav"), sample_media::generate_sound(pitch, 0.5, noise))
    };
    [("railgun", 0.1), ("rocket", 0.8), ("shotgun", 0.9)].map(make_sound_file).into()
}

pub(super) fn generate_game(directories: &DemoDirectories) -> Result<GameConfig> {
    let directory = directories.games.join("OpenArena");
    let base = directory.join("install");
    let home = directory.join("home");
    let make_crosshair_files = |pattern| {
        vec![make_file(
            "gfx/2d/crosshaira.tga",
            sample_media::generate_image("a.tga", pattern, [250, 250, 250], 32),
        )]
    };
    let stock_grey = [125, 125, 135];
    // One dependency is borrowed from the foundry map, and the icicle texture is missing.
    let glacier_surfaces = ["textures/liquids/pool", "textures/foundry/wall", "textures/glacier/icicle"];
    // The engine tries wav before ogg, so the stock file masks this one.
    let fanfare =
        make_file("music/win.ogg", SyntheticSong::generate("win", 16_000, 1, 0.6).encode_ogg("Win")?);

    let paks = [
        (
            &base,
            "baseoa/pak0.pk3",
            vec![
                vec![
                    make_file("default.cfg", "unbindall\n"),
                    make_file("music/win.wav", sample_media::generate_sound(520.0, 1.0, 0.0)),
                ],
                make_crosshair_files(TexturePattern::Cross),
                make_weapon_sounds(160.0),
            ],
        ),
        (
            &base,
            "baseoa/pak1-maps.pk3",
            vec![make_map_files("courtyard", [190, 160, 110], None, &["textures/skies/dusk"])],
        ),
        (
            &base,
            "baseoa/pak4-textures.pk3",
            vec![
                make_surface_textures(0..5, stock_grey, 64),
                make_light_shaders("base_light", &["lamp", "strip"], "rgbGen identity"),
            ],
        ),
        (
            &home,
            "baseoa/hd-textures.pk3",
            vec![
                make_surface_textures(0..4, [110, 130, 165], 128),
                // Two common mistakes: a lower-priority extension, and a shader redefined in another file.
                vec![make_image_file("textures/skies/dusk.png", TexturePattern::Sky, [210, 120, 170], 64)],
                make_light_shaders("hd", &["lamp"], "rgbGen wave sin 0.8 0.2 0 1"),
            ],
        ),
        (
            &home,
            "baseoa/map-foundry.pk3",
            vec![
                make_map_files(
                    "foundry",
                    [200, 110, 60],
                    Some("tcMod turb 0 0.2 0 0.1"),
                    &["textures/liquids/pool"],
                ),
                make_surface_textures(0..1, [170, 95, 50], 64),
            ],
        ),
        (
            &home,
            "baseoa/map-glacier.pk3",
            vec![
                make_map_files("glacier", [150, 200, 230], Some("tcMod scroll 0.02 0"), &glacier_surfaces),
                make_surface_textures(4..5, stock_grey, 64),
            ],
        ),
        (&home, "baseoa/heavy-sounds.pk3", vec![make_weapon_sounds(70.0), vec![fanfare]]),
        (
            &home,
            "instagib/instagib.pk3",
            vec![make_crosshair_files(TexturePattern::Dot), make_weapon_sounds(600.0)],
        ),
    ];
    for (root, path, files) in paks {
        write_zip(&root.join(path), files.concat())?;
    }
    write_file(&home.join("baseoa/autoexec.cfg"), "seta cg_fov 100\n")?;

    Ok(GameConfig::new(&quake3::KIND, "OpenArena")
        .with_setting("basegame", "baseoa")
        .with_root("home", home)
        .with_root("base", base))
}
