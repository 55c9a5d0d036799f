//! Benchmarks of the commands that apply to every game, each measured as a whole process.

use std::fs;
use std::time::Duration;

use crate::fixture::BenchmarkFixture;
use crate::measure::{drop_caches, measure_process};

impl BenchmarkFixture<'_> {
    /// Measures `status`, and returns its duration with a warm page cache.
    pub fn measure_status(&self) -> Duration {
        let status_command = self.sandbox.build_command(&["status"]);
        let warm_duration =
            measure_process("status", self.size.select_value(21, 21, 5), &status_command, || {});
        if drop_caches() {
            measure_process(
                "status, cold disk cache",
                self.size.select_value(3, 3, 1),
                &status_command,
                || assert!(drop_caches()),
            );
        }
        warm_duration
    }

    /// Measures the read-only command `args`, with an empty `out` directory for each run.
    pub fn measure_query(&self, label: &str, args: &[&str]) {
        measure_process(label, self.size.select_value(7, 5, 1), &self.sandbox.build_command(args), || {
            fs::remove_dir_all(self.sandbox.resolve_path("out")).ok();
            fs::create_dir(self.sandbox.resolve_path("out")).unwrap();
        });
    }

    /// Measures the command `args`. After each run, `revert_args` reverts its change and is not measured.
    pub fn measure_change(&self, label: &str, args: &[&str], revert_args: &[&str]) {
        let mut needs_revert = false;
        let revert_previous_run = || {
            if needs_revert {
                self.sandbox.expect_success(revert_args);
            }
            needs_revert = true;
        };
        measure_process(
            label,
            self.size.select_value(5, 3, 1),
            &self.sandbox.build_command(args),
            revert_previous_run,
        );
        self.sandbox.expect_success(revert_args);
    }

    pub fn measure_commands(&self) {
        let Self { key, winner, loser, .. } = self;
        let [download, replacement] = [&self.download, &self.replacement].map(|path| path.to_str().unwrap());
        for args in [
            &["mods"][..],
            &["list"],
            &["conflicts"],
            &["which", key],
            &["cat", key],
            &["extract", "--from", winner, "--to", "out"],
            &["masking"],
            &["forecast", winner],
            &["report", "out/report.html"],
            &["check"],
            &["sync"],
        ] {
            self.measure_query(args[0], args);
        }
        self.measure_query("check --deep", &["check", "--deep"]);
        self.measure_query("profile export", &["profile", "export", "--to", "out/shared.ron"]);

        self.measure_change(
            "profile import",
            &["profile", "import", "out/shared.ron", "--name", "B"],
            &["undo"],
        );
        self.measure_query("bundle export", &["profile", "export", "--with-mods", "--to", "out/shared.zip"]);
        self.measure_change(
            "bundle import, mods present",
            &["profile", "import", "out/shared.zip"],
            &["undo"],
        );
        self.measure_query("history", &["history"]);
        for args in [
            &["disable", winner][..],
            &["move", winner, "--bottom"],
            &["pin", key, loser],
            &["replace", key, replacement],
            &["install", download],
            &["remove", winner],
        ] {
            self.measure_change(args[0], args, &["undo"]);
        }
        self.sandbox.expect_success(&["install", download]);
        self.sandbox.expect_success(&["restore"]);
        self.measure_change("profile switch after restore", &["profile", "switch", "Default"], &["undo"]);
        for _ in 0..2 {
            self.sandbox.expect_success(&["undo"]);
        }
        self.measure_change("bisect start, all mods off", &["bisect", "start"], &["bisect", "stop"]);

        self.sandbox.expect_success(&["profile", "copy", "Default", "Other"]);
        self.sandbox.expect_success(&["disable", winner]);
        self.measure_change("undo", &["undo"], &["redo"]);
        self.measure_change("profile switch", &["profile", "switch", "Other"], &["undo"]);
        self.measure_change("restore", &["restore"], &["undo"]);
        self.sandbox.expect_success(&["undo"]);
    }
}
