//! Takes and prints measurements.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The scale of the generated input.
#[derive(Clone, Copy, PartialEq)]
pub enum WorkloadSize {
    Small,
    Typical,
    Tenfold,
}

impl WorkloadSize {
    pub const ALL: [Self; 3] = [Self::Small, Self::Typical, Self::Tenfold];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Small => "small",
            Self::Typical => "usual",
            Self::Tenfold => "tenfold",
        }
    }

    /// Returns the argument that corresponds to this size.
    pub fn select_value<T>(self, small: T, typical: T, tenfold: T) -> T {
        match self {
            Self::Small => small,
            Self::Typical => typical,
            Self::Tenfold => tenfold,
        }
    }
}

pub fn measure_duration(operation: impl FnOnce()) -> Duration {
    let start = Instant::now();
    operation();
    start.elapsed()
}

pub fn compute_percentile(mut durations: Vec<Duration>, percent: usize) -> Duration {
    durations.sort();
    durations[(durations.len() - 1) * percent / 100]
}

pub fn report_duration(label: &str, duration: Duration, note: &str) -> Duration {
    println!("{label:52} {:>10.2} ms  {note}", duration.as_secs_f64() * 1000.0);
    duration
}

/// Reports and returns the median duration of `run_count` calls of `operation`.
pub fn measure_median(label: &str, run_count: usize, mut operation: impl FnMut()) -> Duration {
    report_duration(
        label,
        compute_percentile((0..run_count).map(|_| measure_duration(&mut operation)).collect(), 50),
        "",
    )
}

/// Reports the median duration and peak memory of `run_count` runs of `command`. `setup` runs before each,
/// and is not measured.
pub fn measure_process(
    label: &str,
    run_count: usize,
    command: &Command,
    mut setup: impl FnMut(),
) -> Duration {
    let mut peak_memory_kib = 0;
    let mut measure_run = |_| {
        setup();
        let mut timed_command = Command::new("/usr/bin/time");
        timed_command.args(["--quiet", "--format=\n%M"]).arg(command.get_program()).args(command.get_args());
        if let Some(directory) = command.get_current_dir() {
            timed_command.current_dir(directory);
        }
        let start = Instant::now();
        let output =
            timed_command.stdin(Stdio::null()).stdout(Stdio::null()).output().expect("GNU time is installed");
        let elapsed = start.elapsed();
        let stderr_text = String::from_utf8_lossy(&output.stderr);
        // `check` and `map` exit with status 1 when they have findings, but then print nothing to stderr.
        assert!(
            output.status.success() || stderr_text.trim().lines().count() == 1,
            "{label}: {stderr_text:.500}"
        );
        peak_memory_kib = stderr_text.lines().last().unwrap().parse::<u64>().unwrap().max(peak_memory_kib);
        elapsed
    };
    let median = compute_percentile((0..run_count).map(&mut measure_run).collect(), 50);
    report_duration(label, median, &format!("{} MB", peak_memory_kib * 1024 / 1_000_000))
}

pub fn report_speedup(pakstack_duration: Duration, reference_duration: Duration, reference_name: &str) {
    println!(
        "{:52} {:>10.1} times as fast as {reference_name}",
        "",
        reference_duration.as_secs_f64() / pakstack_duration.as_secs_f64()
    );
}

/// Drops the page cache and returns whether that succeeded. Requires root.
pub fn drop_caches() -> bool {
    Command::new("sync").status().is_ok() && std::fs::write("/proc/sys/vm/drop_caches", "3").is_ok()
}
