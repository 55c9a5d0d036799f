//! Sample downloads, with the packaging mistakes that real ones have.

use std::fs;
use std::path::{Path, PathBuf};

use super::sample_media::{self, TexturePattern};
use super::{DemoFile, make_file, make_image_file, write_file, write_zip};
use crate::{IoContext, Result};

/// Returns the bytes of a zip archive of `entries`. It is built in a temporary file in `directory`.
fn build_pak(directory: &Path, entries: impl IntoIterator<Item = DemoFile>) -> Result<Vec<u8>> {
    let path = directory.join("inner.zip");
    write_zip(&path, entries)?;
    fs::read(&path).and_then(|bytes| fs::remove_file(&path).map(|()| bytes)).with_path_context("read", &path)
}

/// Returns those of `samples` that are downloads for the game `game_name`, with directories expanded.
pub(crate) fn list_downloads(game_name: &str, samples: &[PathBuf]) -> Vec<PathBuf> {
    let is_for_game = |sample: &&PathBuf| {
        sample.file_stem().is_some_and(|name| name.to_string_lossy().ends_with(game_name))
    };
    let expand_directory = |sample: &PathBuf| match sample.read_dir() {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(_) => vec![sample.clone()],
    };
    let mut downloads: Vec<PathBuf> = samples.iter().filter(is_for_game).flat_map(expand_directory).collect();
    downloads.sort();
    downloads
}

pub(super) fn generate_downloads(samples: &Path) -> Result<()> {
    write_openspades_downloads(&samples.join("Downloads for OpenSpades"))?;
    write_openarena_downloads(&samples.join("Downloads for OpenArena"))
}

fn write_openspades_downloads(directory: &Path) -> Result<()> {
    let rifle_files = [
        make_file(
            "Golden Rifle v2/Models/Weapons/Rifle/Weapon.kv6",
            sample_media::generate_gun_model([230, 180, 40], 11),
        ),
        make_file("Golden Rifle v2/readme.txt", "Put this in your Resources folder.\n"),
        make_file("__MACOSX/Golden Rifle v2/Models/Weapons/Rifle/._Weapon.kv6", [0, 5, 22, 7]),
    ];
    write_zip(&directory.join("Golden Rifle.zip"), rifle_files)?;

    let build_sight_file = |(name, colour)| {
        let sight =
            build_pak(directory, [make_image_file("Gfx/Sight.tga", TexturePattern::Cross, colour, 64)])?;
        Ok(make_file(format!("{name}/Neon Sight.pak"), sight))
    };
    let sights =
        [("Green", [60, 255, 120]), ("Pink", [255, 80, 200]), ("Blue", [70, 170, 255])].map(build_sight_file);
    write_zip(&directory.join("Neon Sights.zip"), sights.into_iter().collect::<Result<Vec<_>>>()?)?;

    let shotgun_sound =
        make_file("Sounds\\Weapons\\Shotgun\\Fire.opus", sample_media::generate_sound(60.0, 0.6, 0.9));
    write_zip(&directory.join("BOOMSTICK.PAK"), [shotgun_sound])?;
    let (path, bricks) =
        make_image_file("Red Bricks/Textures/Wall.png", TexturePattern::Bricks, [200, 50, 40], 64);
    write_file(&directory.join(path), bricks)?;
    write_zip(
        &directory.join("Not to be trusted.zip"),
        [make_file("../outside.txt", "This is never written.\n")],
    )
}

fn write_openarena_downloads(directory: &Path) -> Result<()> {
    let map = [
        make_image_file("levelshots/icefall.jpg", TexturePattern::Sky, [190, 225, 250], 64),
        make_image_file("textures/icefall/ice.tga", TexturePattern::Plates, [190, 225, 250], 64),
        make_file("scripts/icefall.arena", "{\nmap \"icefall\"\ntype \"ffa\"\n}\n"),
    ];
    let release_files = [
        make_file("Icefall/baseoa/map-icefall.pk3", build_pak(directory, map)?),
        make_file("Icefall/readme.txt", "Copy the pk3 into baseoa.\n"),
        make_image_file("Icefall/screenshot.jpg", TexturePattern::Sky, [190, 225, 250], 64),
    ];
    write_zip(&directory.join("icefall.zip"), release_files)?;

    let mod_directory_files = [
        make_file("lowgravity/description.txt", "Low Gravity"),
        make_file(
            "lowgravity/pak0.pk3",
            build_pak(directory, [make_file("lowgravity.cfg", "set g_gravity 200\n")])?,
        ),
    ];
    write_zip(&directory.join("lowgravity-1.2.zip"), mod_directory_files)
}
