//! Benchmarks of a 2 GB Shadowrun: Hong Kong with 12, 47 or 470 tracks.
//!
//! `PAKSTACK_BENCH_SHADOW_TUNE` is the path of the reference tool, `shadow_tune.pl`.

use std::fs::{self, File};
use std::io::{BufWriter, Cursor, Write};
use std::path::Path;
use std::process::Command;

use ogg::{PacketReader, PacketWriteEndInfo, PacketWriter};
use pakstack::demo::shadowrun::music::SyntheticSong;
use pakstack::formats::audio::{OggVorbisEncoder, Sound, Waveform};
use pakstack::formats::unity::{StreamPointer, write_assets};
use pakstack::games::shadowrun::{ASSETS_FILE_NAME, RESS_FILE_NAME};

use crate::fixture::BenchmarkFixture;
use crate::measure::{WorkloadSize, measure_median, measure_process, report_speedup};
use crate::support::Sandbox;

const GAME_DIRECTORY: &str = "Shadowrun Hong Kong";
const SAMPLE_RATE: u32 = 48_000;
/// The offset of the first clip record in the real game.
const PADDING_SIZE: u32 = 2_003_600_000;
/// The mean track size of the real game.
const STOCK_BYTES: usize = 2_282_000;
/// The mean track size of the pack CalFree in Chains.
const PACK_BYTES: usize = 2_841_000;

pub fn run_benchmarks(size: WorkloadSize, seed: u64) {
    let sandbox = Sandbox::new();
    generate_game(&sandbox, size.select_value(12, 47, 470), seed);
    sandbox.expect_success(&["games", "add", "shadowrun", GAME_DIRECTORY, "--name", "Bench"]);
    let run_count = size.select_value(7, 7, 3);
    let run_and_sync = |commands: &[&[&str]]| {
        for args in commands {
            sandbox.expect_success(args);
        }
        Command::new("sync").status().unwrap();
    };
    let measure_command = |label: &str, args: &[&str], setup_commands: &[&[&str]]| {
        measure_process(label, run_count, &sandbox.build_command(args), || run_and_sync(setup_commands))
    };

    let reference_duration = std::env::var_os("PAKSTACK_BENCH_SHADOW_TUNE").map(|script| {
        let build_reference_command = |args: &[&str]| {
            let mut command = Command::new("perl");
            command.current_dir(sandbox.resolve_path("")).arg(&script).args(args).args([
                "-e",
                "hongkong",
                "-i",
                GAME_DIRECTORY,
            ]);
            command
        };
        // The exit status is ignored: before the first swap there is no backup to restore.
        let restore = || {
            build_reference_command(&["-restore"]).output().unwrap();
            run_and_sync(&[]);
        };
        let swap_duration = measure_process(
            "Shadow-Tune: swap, unsynced",
            run_count,
            &build_reference_command(&["-swap", "pack.resS"]),
            restore,
        );
        restore();
        swap_duration
    });
    let compare_with_reference = |duration| {
        if let Some(swap_duration) = reference_duration {
            report_speedup(duration, swap_duration, "Shadow-Tune");
        }
    };

    let key = "music/HongKong-Track-1";
    let install_args = ["install", "pack.resS"];
    compare_with_reference(measure_command(
        "replace one track with a ready Ogg",
        &["replace", key, "ready.ogg"],
        &[&["restore"]],
    ));
    measure_command(
        "replace one track with a two-minute WAV, matched",
        &["replace", key, "song.wav"],
        &[&["restore"]],
    );
    compare_with_reference(measure_command("first import of a whole resS", &install_args, &[&["restore"]]));
    compare_with_reference(measure_command(
        "switch to an installed pack",
        &["enable", "pack"],
        &[&["disable", "pack"]],
    ));
    let export = sandbox.build_command(&["soundtrack", "export", "--to", "export.resS"]);
    measure_process("export a whole resS", run_count, &export, || {
        _ = fs::remove_file(sandbox.resolve_path("export.resS"))
    });
    measure_command("restore after a whole resS", &["restore"], &[&install_args]);

    measure_median("one track's waveform", 11, || {
        _ = Waveform::from_sound(&Sound::from_file(sandbox.resolve_path("ready.ogg"))).unwrap()
    });

    sandbox.expect_success(&["profile", "switch", "Default"]);
    sandbox.expect_success(&install_args);
    let download =
        sandbox.write_file("songs/Track-2.ogg", fs::read(sandbox.resolve_path("ready.ogg")).unwrap());
    let fixture = BenchmarkFixture::new(
        &sandbox,
        size,
        download.parent().unwrap().into(),
        sandbox.resolve_path("ready.ogg"),
    );
    let mut timed_window = fixture.run_common_benchmarks();
    timed_window.window.click_control("Soundtrack");
    timed_window.window.click_row("Track-3");
    timed_window.window.drop_files(&[&sandbox.resolve_path("ready.ogg")]);
    timed_window.measure_wait("replace a track with a dropped Ogg", |window| window.has_text("Replaced"));
}

fn generate_game(sandbox: &Sandbox, track_count: usize, seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let noise: Vec<_> = (0..120 * SAMPLE_RATE).map(|_| [rng.f32() - 0.5, rng.f32() - 0.5]).collect();
    let mut encoder = OggVorbisEncoder::new(SAMPLE_RATE, "noise").unwrap();
    encoder.write_frames(&noise).unwrap();
    let source_stream = encoder.finish().unwrap();
    sandbox.write_file("ready.ogg", truncate_ogg_stream(&source_stream, PACK_BYTES, rng.u32(..)));
    sandbox.write_file("song.wav", SyntheticSong::generate(&seed.to_string(), 44_100, 60, 0.8).encode_wav());

    let data_directory = sandbox.resolve_path(GAME_DIRECTORY).join("SRHK_Data");
    fs::create_dir_all(&data_directory).unwrap();
    let mut write_soundtrack = |path: &Path, mean_size: usize| {
        let mut file = BufWriter::new(File::create(path).unwrap());
        let mut end = 0;
        let write_track = |_| {
            let song = truncate_ogg_stream(
                &source_stream,
                rng.usize(mean_size * 9 / 10..mean_size * 11 / 10),
                rng.u32(..),
            );
            file.write_all(&song).unwrap();
            end += song.len() as u32;
            StreamPointer { size: song.len() as u32, offset: end - song.len() as u32 }
        };
        (0..track_count).map(write_track).collect::<Vec<_>>()
    };
    write_soundtrack(&sandbox.resolve_path("pack.resS"), PACK_BYTES);
    let names: Vec<_> = (1..=track_count).map(|number| format!("HongKong-Track-{number}")).collect();
    let clips: Vec<_> = names
        .iter()
        .map(String::as_str)
        .zip(write_soundtrack(&data_directory.join(RESS_FILE_NAME), STOCK_BYTES))
        .collect();
    write_assets(&mut File::create(data_directory.join(ASSETS_FILE_NAME)).unwrap(), PADDING_SIZE, &clips)
        .unwrap();
}

/// Returns about the first `target_size` bytes of `ogg` as a complete stream. Encoding every track would take
/// minutes.
pub fn truncate_ogg_stream(ogg: &[u8], target_size: usize, serial: u32) -> Vec<u8> {
    let mut reader = PacketReader::new(Cursor::new(ogg));
    let mut writer = PacketWriter::new(Vec::new());
    loop {
        let packet = reader.read_packet_expected().expect("the stream is long enough");
        let end = if !packet.last_in_page() {
            PacketWriteEndInfo::NormalPacket
        } else if writer.inner().len() < target_size {
            PacketWriteEndInfo::EndPage
        } else {
            PacketWriteEndInfo::EndStream
        };
        let position = packet.absgp_page();
        writer.write_packet(packet.data, serial, end, position).unwrap();
        if end == PacketWriteEndInfo::EndStream {
            return writer.into_inner();
        }
    }
}
