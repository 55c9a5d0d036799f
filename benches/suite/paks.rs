//! Benchmarks of the pak games, with 300 entries in each pak.

use std::path::Path;
use std::process::Command;

use pakstack::demo::openarena::build_bsp;
use pakstack::games::{openspades, quake3, tremulous};
use pakstack::model::GameConfig;

use crate::fixture::BenchmarkFixture;
use crate::measure::{WorkloadSize, measure_process, report_speedup};
use crate::pak_generator::generate_paks;
use crate::support::Sandbox;

const ENGINE_PATH: &str = "/usr/lib/ioquake3/ioq3ded";

/// Measures Quake 3 with 30, 3,000 or 30,000 pk3s.
pub fn run_quake3_benchmarks(size: WorkloadSize, seed: u64) {
    let sandbox = Sandbox::new();
    // The installation is copied because the benchmarks modify it.
    match std::env::var_os("PAKSTACK_BENCH_INSTALL") {
        Some(source_directory) if size == WorkloadSize::Typical => assert!(
            Command::new("cp")
                .arg("-r")
                .arg(source_directory)
                .arg(sandbox.resolve_path("base"))
                .status()
                .unwrap()
                .success()
        ),
        _ => generate_paks(&sandbox, "base/baseoa", "pk3", size.select_value(30, 3000, 30_000), seed),
    }
    let config = GameConfig::new(&quake3::KIND, "Bench").with_setting("basegame", "baseoa");
    let config = config
        .with_root("home", sandbox.resolve_path("home"))
        .with_root("base", sandbox.resolve_path("base"));
    let fixture = create_fixture(&sandbox, &config, size, "textures/new/wall.tga");

    let status_duration = fixture.measure_status();
    let limited_command = limit_open_files(256, &sandbox.build_command(&["status"]));
    measure_process(
        "status, limited to 256 open files",
        size.select_value(21, 11, 3),
        &limited_command,
        || {},
    );
    // The engine lists at most 4,095 pk3s.
    if Path::new(ENGINE_PATH).exists() && size != WorkloadSize::Tenfold {
        let mut engine_command = Command::new(ENGINE_PATH);
        engine_command.args(
            "+set dedicated 1 +set net_enabled 0 +set com_basegame baseoa +set com_zoneMegs 128".split(' '),
        );
        engine_command.args(["+set", "fs_basepath"]).arg(sandbox.resolve_path("base"));
        engine_command.args(["+set", "fs_homepath"]).arg(sandbox.resolve_path("engine-home")).arg("+quit");
        report_speedup(
            status_duration,
            measure_process("ioquake3 starting", 5, &limit_open_files(8192, &engine_command), || {}),
            "ioquake3",
        );
    }

    let surfaces: Vec<String> = (0..200).map(|index| format!("textures/bench/{index}")).collect();
    let surfaces: Vec<&str> = surfaces.iter().map(String::as_str).collect();
    sandbox.write_zip("base/baseoa/bench.pk3", &[("maps/bench.bsp", build_bsp("", &surfaces))]);
    sandbox.expect_success(&["games", "set", "command=true"]);
    fixture.measure_query("launch", &["launch", "--wait"]);
    fixture.measure_query("map", &["map", "bench"]);
    fixture.measure_query("references", &["references", "maps/bench.bsp"]);
    fixture.measure_commands();
    fixture.measure_toggles();
    fixture.measure_window();

    sandbox.write_file("base/quake3e.x64", "");
    sandbox.expect_success(&["games", "set", "command="]);
    fixture.measure_query("status, with Quake3e detected", &["status"]);
}

/// Measures Tremulous with 30, 300 or 3,000 pk3s, under the rules that have the most comparisons.
pub fn run_tremulous_benchmarks(size: WorkloadSize, seed: u64) {
    let sandbox = Sandbox::new();
    generate_paks(&sandbox, "base/base", "pk3", size.select_value(30, 300, 3000), seed);
    sandbox.write_zip("home/other/other.pk3", &[("textures/other.tga", "other")]);
    let config = GameConfig::new(&tremulous::KIND, "Bench").with_setting("rules", "newfs");
    let config = config
        .with_root("home", sandbox.resolve_path("home"))
        .with_root("base", sandbox.resolve_path("base"));
    let fixture = create_fixture(&sandbox, &config, size, "textures/new/wall.tga");
    let mut timed_window = fixture.run_common_benchmarks();
    timed_window.window.click_control("Mod folder");
    timed_window
        .queue_click("other")
        .measure_wait("a what-if switch", |window| window.has_text("Against the real game"));
}

/// Measures OpenSpades with 30, 300 or 3,000 paks.
pub fn run_openspades_benchmarks(size: WorkloadSize, seed: u64) {
    let sandbox = Sandbox::new();
    generate_paks(&sandbox, "user", "pak", size.select_value(30, 300, 3000), seed);
    let config = GameConfig::new(&openspades::KIND, "Bench").with_root("user", sandbox.resolve_path("user"));
    let fixture = create_fixture(&sandbox, &config, size, "Gfx/Sight.png");
    fixture.run_common_benchmarks();
}

fn create_fixture<'a>(
    sandbox: &'a Sandbox,
    config: &GameConfig,
    size: WorkloadSize,
    download_key: &str,
) -> BenchmarkFixture<'a> {
    sandbox.add_game(config);
    let download = sandbox.write_zip("download.zip", &[(download_key, "new")]);
    BenchmarkFixture::new(sandbox, size, download, sandbox.write_file("mine", "my own"))
}

fn limit_open_files(limit: usize, command: &Command) -> Command {
    let mut limited_command = Command::new("sh");
    limited_command.args(["-c", &format!("ulimit -n {limit}; exec \"$@\""), "sh"]);
    limited_command.arg(command.get_program()).args(command.get_args());
    limited_command
}
