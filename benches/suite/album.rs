//! Adds an album of 3, 15 or 150 three-minute FLAC songs to Shadowrun: Hong Kong, and fills its 47 tracks.
//!
//! The reference is FFmpeg, which measures and encodes each song once, with one process for each core.

use std::fs;
use std::process::Command;

use pakstack::demo::shadowrun::music::SyntheticSong;
use pakstack::demo::shadowrun::write_game;
use pakstack::formats::audio::{Sound, convert_to_vorbis, rewrite_vorbis_headers};
use pakstack::games::shadowrun::names::list_hong_kong_tracks;
use rayon::prelude::*;

use crate::measure::{WorkloadSize, measure_process, report_duration, report_speedup};
use crate::shadowrun::truncate_ogg_stream;
use crate::support::Sandbox;

/// About three minutes.
const SONG_BAR_COUNT: usize = 88;
/// Measures and then encodes the song `$1`, at Pakstack's quality and the game's sample rate.
const REFERENCE_SCRIPT: &str = r#"ffmpeg -nostdin -v error -i "$1" -af ebur128 -f null - &&
    ffmpeg -nostdin -v error -i "$1" -af volume=-3dB -ar 48000 -c:a libvorbis -q:a 6 "$1.ogg""#;

pub fn run_benchmarks(size: WorkloadSize, seed: u64) {
    if Command::new("ffmpeg").arg("-version").output().is_err() {
        return println!("skipped: FFmpeg is not installed");
    }
    let sandbox = Sandbox::new();
    let song_count = size.select_value(3, 15, 150);
    generate_album(&sandbox, song_count, seed);
    generate_game(&sandbox, seed);
    sandbox.expect_success(&["games", "add", "shadowrun", "game", "--name", "Bench"]);

    // Each command runs once, because a second run would find its results in the library and the cache.
    let measure_once = |label: &str, command: &Command| {
        measure_process(label, 1, command, || _ = Command::new("sync").status().unwrap())
    };
    let add_command = sandbox.build_command(&["soundtrack", "add", "album"]);
    let add_duration = measure_once(&format!("add an album of {song_count} songs"), &add_command);
    let fill_duration = measure_once("fill 47 tracks", &sandbox.build_command(&["soundtrack", "fill"]));
    let listing = sandbox.run_json_command(&["soundtrack"]);
    let tracks = listing["tracks"].as_array().unwrap();
    assert_eq!(tracks.iter().filter(|track| track["loudness_matched"] == true).count(), 44, "{listing}");
    let ress_size = fs::metadata(sandbox.resolve_path("game/SRHK_Data/resources.assets.resS")).unwrap().len();
    let note = format!("the resS is now {} MB", ress_size / 1_000_000);
    let total_duration = report_duration("add and fill", add_duration + fill_duration, &note);

    let mut reference_command = Command::new("sh");
    let pipeline = r#"ls album/*.flac | xargs -n 1 -P "$(nproc)" sh -c "$1" sh"#;
    reference_command.current_dir(sandbox.resolve_path("")).args(["-c", pipeline, "sh", REFERENCE_SCRIPT]);
    let reference_duration =
        measure_once("FFmpeg: measure and encode each song, all cores", &reference_command);
    report_speedup(total_duration, reference_duration, "FFmpeg");
}

fn generate_album(sandbox: &Sandbox, song_count: usize, seed: u64) {
    (0..song_count).into_par_iter().for_each(|index| {
        let level = 0.5 + 0.4 * index as f32 / song_count as f32;
        let song = SyntheticSong::generate(&format!("{seed} {index}"), 44_100, SONG_BAR_COUNT, level);
        let wav_path = sandbox.write_file(format!("album/{index:03}.wav"), song.encode_wav());
        let mut command = Command::new("ffmpeg");
        command.args(["-nostdin", "-v", "error", "-i"]).arg(&wav_path).arg(wav_path.with_extension("flac"));
        assert!(command.status().unwrap().success());
        fs::remove_file(wav_path).unwrap();
    });
}

/// Writes a game whose tracks last about as long as the real ones, and differ in loudness by up to 6 dB.
fn generate_game(sandbox: &Sandbox, seed: u64) {
    const SOURCE_SECONDS: usize = 240;
    let mut rng = fastrand::Rng::with_seed(seed);
    let wav = SyntheticSong::generate("stock", 48_000, SOURCE_SECONDS / 2, 0.5).encode_wav();
    let source = convert_to_vorbis(&Sound::from_bytes("stock", wav), 48_000, None, &Default::default());
    let source = source.unwrap().ogg;
    let generate_track = |name: &str| {
        let seconds = match name.to_lowercase() {
            name if name.contains("stinger") => 3..8,
            name if name.contains("combat") => 64..103,
            _ => 60..180,
        };
        let stream =
            truncate_ogg_stream(&source, source.len() / SOURCE_SECONDS * rng.usize(seconds), rng.u32(..));
        (name.to_owned(), rewrite_vorbis_headers(&stream, 0.5 * 2f32.powf(rng.f32()), None).unwrap())
    };
    let tracks: Vec<_> = list_hong_kong_tracks().into_iter().map(generate_track).collect();
    write_game(&sandbox.resolve_path("game/SRHK_Data"), 0, &tracks).unwrap();
}
