//! A Shadowrun: Hong Kong installation with generated music, one installed pack and sample songs.

pub mod music;

use std::fs::File;
use std::path::Path;

use rayon::prelude::*;

use self::music::SyntheticSong;
use super::{DemoDirectories, install_downloads, make_file, write_file, write_zip};
use crate::formats::unity::{StreamPointer, write_assets};
use crate::games::shadowrun::{ASSETS_FILE_NAME, KIND, RESS_FILE_NAME, names};
use crate::model::{GameConfig, RootRole};

use crate::{IoContext, Result};

/// Half of the real game's sample rate, which halves the time to generate the demo.
const SAMPLE_RATE: u32 = 24_000;

/// The file names of the songs in the samples directory.
pub(crate) const SAMPLE_SONGS: [&str; 2] = ["neon-rain.wav", "night-market.ogg"];
/// The names of the music packs in the samples directory.
pub(crate) const SAMPLE_PACKS: [&str; 2] = ["Lounge music.zip", "Synthwave pack"];

/// The names of the album and of the other Shadowrun game in the samples directory.
pub(crate) const SAMPLE_COLLECTIONS: [&str; 2] = ["Night City album", "Shadowrun Returns"];

/// The songs of the sample album, from the quietest to the loudest.
const ALBUM_TITLES: [&str; 8] = [
    "Boot Sequence",
    "Rain on Chrome",
    "Noodle Bar",
    "Dead Drop",
    "Ghost Signal",
    "Black ICE",
    "Rooftop Chase",
    "Firefight",
];
/// Some tracks of Shadowrun Returns.
const RETURNS_TRACKS: [&str; 3] = ["Seattle-Set3-Combat", "Seattle-Set7-Legwork", "Seattle-Bar07"];

pub(super) fn generate_game(directories: &DemoDirectories) -> Result<GameConfig> {
    let generate_ogg =
        |name: &str, bar_count| SyntheticSong::generate(name, SAMPLE_RATE, bar_count, 0.6).encode_ogg(name);
    let generate_tracks = |names: &[&str]| -> Result<Vec<_>> {
        names.par_iter().map(|&name| Ok((name.to_owned(), generate_ogg(name, 1)?))).collect()
    };
    let directory = directories.games.join("Shadowrun Hong Kong");
    write_game(&directory.join("SRHK_Data"), 0, &generate_tracks(&names::list_hong_kong_tracks())?)?;
    let [album_directory, returns_directory] = SAMPLE_COLLECTIONS.map(|name| directories.samples.join(name));
    write_game(&returns_directory.join("Shadowrun_Data"), 0, &generate_tracks(&RETURNS_TRACKS)?)?;
    for (index, title) in ALBUM_TITLES.iter().enumerate() {
        let song = SyntheticSong::generate(title, 8000, 3, 0.1 * (index + 1) as f32);
        write_file(&album_directory.join(format!("{:02} - {title}.wav", index + 1)), song.encode_wav())?;
    }

    let generate_wav = |name: &str, rate, level| SyntheticSong::generate(name, rate, 3, level).encode_wav();
    write_file(&directories.samples.join(SAMPLE_SONGS[0]), generate_wav("neon rain", 44_100, 0.95))?;
    write_file(&directories.samples.join(SAMPLE_SONGS[1]), generate_ogg("night market", 3)?)?;
    let lounge =
        [("01 - hub teahouse.wav", 0.2), ("02 - Hub SafeHouse.wav", 0.9), ("03 - Bonus track.wav", 0.5)];
    let lounge =
        lounge.map(|(name, level)| make_file(format!("Lounge/{name}"), generate_wav(name, 16_000, level)));
    write_zip(&directories.samples.join(SAMPLE_PACKS[0]), lounge)?;

    let pack = directories.samples.join(SAMPLE_PACKS[1]);
    for (name, title) in [("Combat-Generic-Int1.ogg", "Laser Grid"), ("Combat-Generic-Int2.ogg", "Overdrive")]
    {
        write_file(&pack.join(name), generate_ogg(title, 2)?)?;
    }
    let config =
        GameConfig::new(&KIND, "Shadowrun: Hong Kong").with_root(RootRole::DIRECTORY.name, directory);
    install_downloads(&config, &[pack])?;
    Ok(config)
}

/// Writes `tracks` to `data_directory`. Their records follow `padding_bytes` of padding in the assets file.
pub fn write_game(data_directory: &Path, padding_bytes: u32, tracks: &[(String, Vec<u8>)]) -> Result<()> {
    let mut ress = Vec::new();
    let mut clips = Vec::new();
    for (name, ogg) in tracks {
        clips.push((name.as_str(), StreamPointer { size: ogg.len() as u32, offset: ress.len() as u32 }));
        ress.extend(ogg);
    }
    write_file(&data_directory.join(RESS_FILE_NAME), ress)?;
    let assets_path = data_directory.join(ASSETS_FILE_NAME);
    File::create(&assets_path)
        .and_then(|mut file| write_assets(&mut file, padding_bytes, &clips))
        .with_path_context("write", assets_path)
}
