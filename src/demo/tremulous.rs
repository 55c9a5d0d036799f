//! A Tremulous installation in the layout that its wiki describes, with a layer in every precedence category.

use std::env::consts::DLL_EXTENSION;

use super::sample_media::{self, Colour, TexturePattern};
use super::{DemoDirectories, DemoFile, make_file, make_image_file, write_file, write_zip};
use crate::Result;
use crate::games::tremulous;
use crate::model::GameConfig;

// The entry CRCs of the real stock paks. A pak's checksum depends only on these, so the generated paks are
// classified as default content.
const VMS_1_1_CRCS: &[u32] = &[1_714_595_965, 3_035_985_493, 1_961_984_371];
const VMS_GPP_CRCS: &[u32] = &[2_318_887_623, 2_416_327_434, 759_175_356];
const VMS_1_3_CRCS: &[u32] = &[1_419_187_118, 3_329_872_380, 340_012_352];
const ATCS_CRCS: &[u32] = &[
    0x1f078a3a, 0xed02c447, 0x551f5327, 0xb21d59ba, 0x047b6f4c, 0xd3ad6b16, 0xf0d32dfb, 0x4b289a5c,
    0xc4635005, 0xa9282c8e, 0xe46851ff, 0x93fb5039, 0xf23bdd40, 0xa0aaacc2, 0x450e9313, 0x887ab77e,
    0x6c03c2f9, 0xb673e4eb, 0x1db0d889, 0x09b32be8, 0x03116135, 0x37c319a1, 0xb0ccfef7, 0xf05ae25b,
    0x5bd3ea74, 0x63b78cdf, 0x9565c131, 0x2055821b, 0x4c96b048, 0xa2f80eb2, 0x3cc25b56, 0x7893764e,
    0xbe529773, 0x4aa85fb6, 0xe908fb66, 0x124856ff, 0x717fe17c, 0xcab7dcd8, 0xb40dd990, 0x18f0e31c,
    0xce1625f6, 0x5533d853, 0x82cb3877, 0x4739a9c7, 0x10211f7b, 0xf0cd2d59, 0x3be2b321, 0x5781dbb6,
    0xa0faf7e4, 0xe9efff9d, 0xb0dc7b7f, 0x19b1a8d6, 0x1fa25ddf, 0x84578146, 0xd98162f1, 0x8c3a16e3,
    0x1f0ecdbf, 0x971c3402, 0x8d457f3e, 0x25d4e5c8, 0x5556098b, 0x47ba1578, 0x9439c5f5, 0x531232f8,
    0x8b97be2c, 0x560694a2, 0x02e58c67, 0xaea5eed1, 0x97095a2f, 0x5bdad31d, 0x2fea13ab, 0x43d7b8e9,
    0xd8396861, 0xacb5ab26, 0x90da4eec, 0x0e17029c, 0xe0d39267, 0xb870fae5,
];

/// Appends the four bytes that make the CRC-32 of `content` equal `crc`.
pub fn force_crc(mut content: Vec<u8>, crc: u32) -> Vec<u8> {
    const POLYNOMIAL: u32 = 0xedb8_8320;
    let reverse_crc_step =
        |state: u32, _| if state >> 31 == 1 { (state ^ POLYNOMIAL) << 1 | 1 } else { state << 1 };
    let required_state = (0..32).fold(!crc, reverse_crc_step);
    content.extend((required_state ^ !crc32fast::hash(&content)).to_le_bytes());
    content
}

fn force_crcs(files: impl IntoIterator<Item = DemoFile>, crcs: &[u32]) -> Vec<DemoFile> {
    files.into_iter().zip(crcs).map(|((path, content), &crc)| (path, force_crc(content, crc))).collect()
}

fn make_qvm_files(author: &str) -> Vec<DemoFile> {
    let make_qvm_file = |module| {
        make_file(format!("vm/{module}.qvm"), format!("A stand-in for the {module} code of {author}.\n"))
    };
    ["cgame", "game", "ui"].map(make_qvm_file).into()
}

fn make_textures(range: std::ops::Range<usize>, colour: Colour, size: u32) -> Vec<DemoFile> {
    const SURFACES: [(&str, TexturePattern); 5] = [
        ("sky_up", TexturePattern::Sky),
        ("wall_rust", TexturePattern::Bricks),
        ("floor_plate", TexturePattern::Plates),
        ("floor_grate", TexturePattern::Plates),
        ("door", TexturePattern::Bricks),
    ];
    let make_texture_file =
        |&(name, pattern)| make_image_file(&format!("textures/atcs/{name}.tga"), pattern, colour, size);
    SURFACES[range].iter().map(make_texture_file).collect()
}

fn make_crosshair(pattern: TexturePattern, colour: Colour) -> DemoFile {
    make_image_file("gfx/2d/crosshair-rifle.tga", pattern, colour, 32)
}

fn make_hud_menu(style: &str) -> DemoFile {
    make_file("ui/human.menu", format!("menuDef\n{{\n\tname \"human_hud\"\n\tstyle \"{style}\"\n}}\n"))
}

fn make_bite_sound(pitch: f32) -> DemoFile {
    make_file("sound/player/level0/bite.wav", sample_media::generate_sound(pitch, 0.3, 0.6))
}

pub(super) fn generate_game(directories: &DemoDirectories) -> Result<GameConfig> {
    let directory = directories.games.join("Tremulous");
    let base = directory.join("install");
    let home = directory.join("home");
    let sand_colour = [150, 130, 100];
    let trims = (1..).map(|n| {
        make_image_file(&format!("textures/trims/{n:02}.tga"), TexturePattern::Plates, sand_colour, 16)
    });

    let paks = [
        (
            &base,
            "base/map-atcs-1.1.0.pk3",
            force_crcs(make_textures(0..5, sand_colour, 64).into_iter().chain(trims), ATCS_CRCS),
        ),
        (&base, "base/vms-1.1.0.pk3", force_crcs(make_qvm_files("1.1"), VMS_1_1_CRCS)),
        (&base, "gpp/vms-gpp1.pk3", force_crcs(make_qvm_files("gpp"), VMS_GPP_CRCS)),
        (&base, "base_1.3/vms-gpp-v1.3.0-alpha.0.14.11.pk3", force_crcs(make_qvm_files("1.3"), VMS_1_3_CRCS)),
        (
            &base,
            "base_1.9/hud-update.pk3",
            vec![make_hud_menu("1.9"), make_crosshair(TexturePattern::Cross, [90, 220, 250])],
        ),
        (&base, "base_1.10/hud-update-2.pk3", vec![make_hud_menu("1.10")]),
        (&home, "gpp/wet-bites.pk3", vec![make_bite_sound(220.0), make_hud_menu("gpp")]),
        (
            &home,
            "base/atcs-remix.pk3",
            [make_textures(1..4, [90, 150, 110], 64), vec![make_bite_sound(120.0)]].concat(),
        ),
        // A default pak's name with other content, which a health check reports.
        (&home, "base/vms-1.1.0.pk3", make_qvm_files("an unknown server")),
        (&home, "basemod/hd-textures.pk3", make_textures(1..5, [115, 125, 145], 128)),
        (&home, "basemod/night-atcs.pk3", make_textures(0..2, [45, 55, 110], 64)),
        (&home, "siege/siege-vms.pk3", make_qvm_files("Siege")[..2].into()),
        (&home, "siege/siege-art.pk3", vec![make_crosshair(TexturePattern::Dot, [250, 170, 60])]),
        (
            &home,
            "zombies/zombies.pk3",
            [make_qvm_files("Zombies"), make_textures(0..1, [140, 50, 40], 64), vec![make_bite_sound(60.0)]]
                .concat(),
        ),
        (
            &home,
            "zombies/groans.pk3",
            vec![make_file("sound/zombies/groan.wav", sample_media::generate_sound(55.0, 0.8, 0.3))],
        ),
    ];
    for (root, path, files) in paks {
        write_zip(&root.join(path), files)?;
    }

    let make_library_file =
        |path| make_file(format!("{path}.{DLL_EXTENSION}"), "A stand-in for a dynamic library.\n");
    let loose_files = [
        (&base, "base_1.3", make_library_file("ui")),
        (&home, "siege", make_library_file("game")),
        (&home, "siege/siege-art.pk3dir", make_crosshair(TexturePattern::Dot, [250, 90, 90])),
        (
            &home,
            "basemod",
            make_image_file("textures/atcs/door.tga", TexturePattern::Bricks, [170, 70, 60], 64),
        ),
        (&home, "basemod", make_file("binds.cfg", "bind q \"itemact medkit\"\n")),
    ];
    for (root, directory, (path, content)) in loose_files {
        write_file(&root.join(directory).join(path), content)?;
    }

    let config = GameConfig::new(&tremulous::KIND, "Tremulous").with_setting("fs_game", "siege");
    Ok(config.with_root("home", home).with_root("base", base))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn force_crc_produces_requested_crc_for_any_content() {
        for (content, crc) in [("", 0), ("text", 0xdead_beef), ("other text", u32::MAX)] {
            assert_eq!(crc32fast::hash(&force_crc(content.into(), crc)), crc);
        }
    }
}
