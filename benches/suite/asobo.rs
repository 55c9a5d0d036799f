//! Benchmarks of one BigFile of 11, 112 or 1,120 MB, in a game with 10, 100 or 1,000 others of 2,000 objects
//! each.
//!
//! `PAKSTACK_BENCH_BIGFILE` is the path of a file to use at the `usual` size, and `PAKSTACK_BENCH_BFF` that
//! of `bff-cli`.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use pakstack::Progress;
use pakstack::formats::bigfile::{
    BigFile, BigFileVersion, LoadDepth, NameHash, ObjectContent, ObjectEdit, RewritePlan,
};
use pakstack::games::asobo;
use pakstack::model::{GameConfig, RootRole};

use crate::fixture::BenchmarkFixture;
use crate::measure::{WorkloadSize, measure_process, report_speedup};
use crate::support::Sandbox;

pub fn run_benchmarks(size: WorkloadSize, seed: u64) {
    let sandbox = Sandbox::new();
    let mut rng = fastrand::Rng::with_seed(seed);
    let large_path = sandbox.write_file("FUEL/WORLD/LARGE.DPC", "");
    match std::env::var_os("PAKSTACK_BENCH_BIGFILE") {
        Some(source_path) if size == WorkloadSize::Typical => {
            fs::copy(source_path, &large_path).unwrap();
        }
        _ => generate_bigfile(&large_path, size.select_value(144, 1440, 14_400), 130_000, &mut rng),
    }
    measure_bigfile_commands(&sandbox, &large_path, size.select_value(11, 7, 3));

    let level_path = sandbox.write_file("FUEL/DATAS/0.DPC", "");
    generate_bigfile(&level_path, 2000, 300, &mut rng);
    for index in 1..size.select_value(10, 100, 1000) {
        fs::copy(&level_path, level_path.with_file_name(format!("{index}.DPC"))).unwrap();
    }
    measure_game(&sandbox, &large_path, size, &mut rng);
}

fn measure_bigfile_commands(sandbox: &Sandbox, file: &Path, run_count: usize) {
    let tmpfs_directory = tempfile::tempdir_in("/dev/shm").unwrap();
    let output_directory = tmpfs_directory.path().join("out");
    let path = file.to_str().unwrap();
    let measure_command = |label, command: &Command| {
        measure_process(label, run_count, command, || {
            fs::remove_dir_all(&output_directory).ok();
            fs::create_dir(&output_directory).unwrap();
        })
    };
    let extract_duration = measure_command(
        "bigfile extract",
        &sandbox.build_command(&["bigfile", "extract", "--to", output_directory.to_str().unwrap(), path]),
    );
    report_speedup(
        extract_duration,
        measure_command("cp of the file", Command::new("cp").arg(file).arg(&output_directory)),
        "cp",
    );
    if let Some(bff) = std::env::var_os("PAKSTACK_BENCH_BFF") {
        report_speedup(
            extract_duration,
            measure_command(
                "bff extracting",
                Command::new(bff).arg("extract").arg(file).arg(&output_directory),
            ),
            "bff",
        );
    }
    measure_command("bigfile list", &sandbox.build_command(&["bigfile", "list", path]));
}

fn measure_game(sandbox: &Sandbox, large_path: &Path, size: WorkloadSize, rng: &mut fastrand::Rng) {
    let run_count = size.select_value(7, 5, 1);
    sandbox.add_game(
        &GameConfig::new(&asobo::KIND, "FUEL")
            .with_root(RootRole::DIRECTORY.name, sandbox.resolve_path("FUEL")),
    );
    let stock = BigFile::load(large_path, LoadDepth::Headers, &Progress::default()).unwrap();
    let edits: Vec<_> = stock
        .iter_unique_objects()
        .step_by(100)
        .map(|object| ObjectEdit::new(object.get_name(), 0, generate_content(9000, rng)))
        .collect();
    write_bigfile(&stock, &edits, &sandbox.write_file("mod/WORLD/LARGE.DPC", ""));
    Command::new("sync").status().unwrap();

    let create_setup = |args: &'static [&'static str]| move || drop(sandbox.expect_success(args));
    measure_process(
        "install a mod of the large file",
        run_count,
        &sandbox.build_command(&["install", "mod"]),
        create_setup(&["restore"]),
    );
    measure_process(
        "enable it: rebuild, read back, sync",
        run_count,
        &sandbox.build_command(&["enable", "mod"]),
        create_setup(&["disable", "mod"]),
    );

    let level_path = sandbox.resolve_path("FUEL/DATAS/0.DPC");
    let level_file = BigFile::load(&level_path, LoadDepth::Headers, &Progress::default()).unwrap();
    let edit = ObjectEdit::new(
        level_file.iter_unique_objects().next().unwrap().get_name(),
        0,
        generate_content(300, rng),
    );
    write_bigfile(&level_file, &[edit], &sandbox.write_file("download/DATAS/0.DPC", ""));
    let fixture = BenchmarkFixture::new(
        sandbox,
        size,
        sandbox.resolve_path("download"),
        sandbox.write_file("mine", [7; 9000]),
    );
    let mut timed_window = fixture.run_common_benchmarks();
    timed_window
        .queue_click("BigFiles")
        .measure_wait("the BigFiles tab", |window| window.has_text("DATAS/0.DPC"));
}

/// Generates a body of about `size` bytes from random literals and repeats, which compresses to about 60%.
fn generate_content(size: usize, rng: &mut fastrand::Rng) -> ObjectContent {
    let mut body = Vec::with_capacity(size + 16);
    while body.len() < size {
        body.extend((0..rng.usize(1..6)).map(|_| rng.u8(..)));
        let distance = rng.usize(1..=body.len().min(2048));
        for _ in 0..rng.usize(3..13) {
            body.push(body[body.len() - distance]);
        }
    }
    ObjectContent { class: NameHash::from_text(b"Binary_Z"), link_header: vec![0; 4], body }
}

fn generate_bigfile(path: &Path, object_count: usize, size: usize, rng: &mut fastrand::Rng) {
    let edit = |index| {
        ObjectEdit::new(
            NameHash(rng.u32(1..)),
            index * 48 / object_count,
            generate_content(rng.usize(size / 4..size * 7 / 4), rng),
        )
    };
    write_bigfile(
        &BigFile::new_empty(BigFileVersion::FUEL_PC),
        &(0..object_count).map(edit).collect::<Vec<_>>(),
        path,
    );
}

fn write_bigfile(base: &BigFile, edits: &[ObjectEdit], path: &Path) {
    RewritePlan::from_edits(base, edits)
        .unwrap()
        .write_file(&mut File::create(path).unwrap(), path, &Progress::default())
        .unwrap();
}
