//! Measures every feature through the command line and the window, and compares it with reference tools that
//! are installed.
//!
//! `cargo bench -- [GAME|album|files]... [small|usual|tenfold]...` selects the benchmarks and workload sizes.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod album;
mod asobo;
mod commands;
mod files;
mod fixture;
mod map_library;
mod measure;
mod pak_generator;
mod paks;
mod shadowrun;
#[path = "../../tests/suite/support/mod.rs"]
mod support;
mod window;
mod yuuki;

use measure::WorkloadSize;

/// The allocator of the `pakstack` binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The name of a group, and the function that runs it with a workload size and a random seed.
type BenchmarkGroup = (&'static str, fn(WorkloadSize, u64));

const BENCHMARK_GROUPS: &[BenchmarkGroup] = &[
    ("quake3", paks::run_quake3_benchmarks),
    ("maps", map_library::run_benchmarks),
    ("tremulous", paks::run_tremulous_benchmarks),
    ("openspades", paks::run_openspades_benchmarks),
    ("yuuki", yuuki::run_benchmarks),
    ("shadowrun", shadowrun::run_benchmarks),
    ("album", album::run_benchmarks),
    ("asobo", asobo::run_benchmarks),
    ("files", files::run_benchmarks),
];

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let is_selected = |name: &str, choices: &[&str]| {
        arguments.iter().any(|argument| argument == name)
            || !arguments.iter().any(|argument| choices.contains(&argument.as_str()))
    };
    let group_names: Vec<&str> = BENCHMARK_GROUPS.iter().map(|&(name, _)| name).collect();
    let seed = std::env::var("PAKSTACK_BENCH_SEED")
        .map_or_else(|_| fastrand::u64(..1_000_000), |seed| seed.parse().unwrap());
    for (name, run_benchmarks) in BENCHMARK_GROUPS.iter().filter(|(name, _)| is_selected(name, &group_names))
    {
        for size in WorkloadSize::ALL
            .into_iter()
            .filter(|size| is_selected(size.as_str(), &WorkloadSize::ALL.map(WorkloadSize::as_str)))
        {
            println!("\n## {name}, {} (seed {seed})\n", size.as_str());
            run_benchmarks(size, seed);
        }
    }
}
