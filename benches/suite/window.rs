//! Benchmarks of the window features that apply to every game, run without a display.

use std::time::{Duration, Instant};

use eframe::egui::{self, Event, Key, Modifiers};
use pakstack::gui::{App, StartupOptions};

use crate::fixture::BenchmarkFixture;
use crate::measure::{compute_percentile, measure_duration, report_duration};
use crate::support::Sandbox;
use crate::support::window::{Queryable, WindowHarness};

/// A window that records the duration of each frame.
pub struct TimedWindow {
    pub window: WindowHarness,
    frame_durations: Vec<Duration>,
}

impl TimedWindow {
    /// Opens the window on the first game of `sandbox`, without waiting for it.
    pub fn open(sandbox: &Sandbox) -> Self {
        let options = StartupOptions { library: sandbox.open_library(), game: None, samples: None };
        let builder = egui_kittest::Harness::builder()
            .with_size([1280.0, 800.0])
            .with_accessibility_check(false)
            .allow_missing_glyphs()
            .with_max_steps(0);
        let window = WindowHarness(builder.build_eframe(|creation| App::new(creation, options)));
        Self { window, frame_durations: Vec::new() }
    }

    /// Runs one frame and records the duration of its layout, accessibility tree and tessellation.
    fn measure_frame(&mut self) {
        let harness = &mut self.window.0;
        self.frame_durations.push(measure_duration(|| {
            harness.step();
            harness.ctx.tessellate(harness.output().shapes.clone(), 1.0);
        }));
    }

    fn wait_until(&mut self, is_done: impl Fn(&WindowHarness) -> bool) -> Duration {
        let start = Instant::now();
        self.measure_frame();
        while !is_done(&self.window) {
            assert!(
                start.elapsed().as_secs() < 60,
                "timed out after 60 s; accessible names: {:?}",
                self.window.list_accessible_names()
            );
            std::thread::sleep(Duration::from_millis(2));
            self.measure_frame();
        }
        start.elapsed()
    }

    /// Reports the time until `is_done` returns true and every change is written.
    pub fn measure_wait(&mut self, label: &str, is_done: impl Fn(&WindowHarness) -> bool) {
        let latency = self.wait_until(|window| window.0.state().is_idle() && is_done(window));
        report_duration(&format!("window: {label}"), latency, "");
    }

    /// Queues a click on the control `name` without running a frame, so that the next frames can be measured.
    pub fn queue_click(&mut self, name: &str) -> &mut Self {
        self.window.wait_until(name, |harness| harness.query_all_by_label(name).next().is_some());
        self.window.0.run_steps(5);
        self.window.0.query_all_by_label(name).next_back().unwrap().click();
        self
    }

    fn measure_frames(&mut self, label: &str, operation: impl FnOnce(&mut Self)) {
        self.frame_durations.clear();
        operation(self);
        let [median, percentile_99] =
            [50, 99].map(|percent| compute_percentile(self.frame_durations.clone(), percent));
        let note =
            format!("median {:.2} ms of {}", median.as_secs_f64() * 1000.0, self.frame_durations.len());
        report_duration(&format!("window: frame while {label}, 99th percentile"), percentile_99, &note);
    }

    pub fn measure_scrolling(&mut self, label: &str) {
        self.window.0.hover_at(egui::pos2(500.0, 400.0));
        let wheel_event = Event::MouseWheel {
            unit: egui::MouseWheelUnit::Point,
            delta: egui::vec2(0.0, -90.0),
            phase: egui::TouchPhase::Move,
            source: egui::MouseWheelSource::Unknown,
            modifiers: Modifiers::NONE,
        };
        self.measure_frames(&format!("scrolling {label}"), |timed_window| {
            for _ in 0..300 {
                timed_window.window.0.event(wheel_event.clone());
                timed_window.measure_frame();
            }
        });
        // Runs the scroll animation to its end.
        self.window.0.run_steps(60);
    }

    /// Replaces the content of the focused text field with `text`. Returns the latency of each keystroke's
    /// results.
    fn type_search_text(&mut self, text: &str) -> Vec<Duration> {
        self.window.press_key(Modifiers::COMMAND, Key::A);
        let type_character = |character: char| {
            self.window.0.event(Event::Text(character.into()));
            self.wait_until(|window| window.0.state().is_idle())
        };
        text.chars().map(type_character).collect()
    }

    fn press_undo_shortcut(&mut self) {
        self.window.0.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    }
}

impl BenchmarkFixture<'_> {
    /// Runs the window benchmarks. Returns the window, on the Overrides tab, for game-specific benchmarks.
    pub fn measure_window(&self) -> TimedWindow {
        let start = Instant::now();
        let mut timed_window = TimedWindow::open(self.sandbox);
        timed_window.wait_until(|window| !window.list_row_names().is_empty());
        report_duration("window: open to a usable list", start.elapsed(), "");
        timed_window.queue_click("Health").wait_until(|window| !window.has_text("Checking…"));
        report_duration("window: open to Health's findings", start.elapsed(), "");
        timed_window
            .queue_click("Masking")
            .measure_wait("the masking picture", |window| window.has_text(" masks "));
        self.measure_overrides_tree(&mut timed_window);
        self.measure_mods_tab(&mut timed_window);
        self.measure_pinning(&mut timed_window);
        timed_window
    }

    fn measure_mods_tab(&self, timed_window: &mut TimedWindow) {
        timed_window.window.click_control("Mods");
        timed_window.measure_scrolling("mods");
        timed_window.window.press_key(Modifiers::COMMAND, Key::F);
        timed_window.measure_frames("searching mods", |timed_window| {
            drop(timed_window.type_search_text(&self.winner))
        });

        let is_disabled = |window: &WindowHarness| window.has_text(&format!("{}, off", self.winner));
        let display_latency = timed_window.queue_click(&self.winner).wait_until(is_disabled);
        report_duration("window: click to unticked row and new counts", display_latency, "");
        report_duration(
            "window: click to written game",
            display_latency + timed_window.wait_until(|window| window.0.state().is_idle()),
            "",
        );
        timed_window.press_undo_shortcut();
        timed_window.measure_wait("undo", |window| !is_disabled(window));

        timed_window.window.drop_files(&[&self.download]);
        timed_window.measure_wait("install a dropped mod", |window| window.has_text("Installed"));
        timed_window.press_undo_shortcut();
        timed_window.wait_until(|window| window.0.state().is_idle() && window.has_text("Undid"));
    }

    fn measure_overrides_tree(&self, timed_window: &mut TimedWindow) {
        timed_window.window.click_control("Overrides");
        timed_window.window.click_row(self.key.split_inclusive('/').next().unwrap());
        timed_window.measure_scrolling("the tree");
        timed_window.window.click_control("Search paths");
        let mut latencies = Vec::new();
        timed_window.measure_frames("typing a search", |timed_window| {
            latencies.extend(self.search_queries.iter().flat_map(|text| timed_window.type_search_text(text)));
        });
        report_duration(
            "window: keystroke to results, median",
            compute_percentile(latencies.clone(), 50),
            "",
        );
        report_duration("window: keystroke to results, slowest", compute_percentile(latencies, 100), "");
    }

    fn measure_pinning(&self, timed_window: &mut TimedWindow) {
        timed_window.window.click_control("Overrides");
        timed_window.window.click_control("Search paths");
        // The previous change has started a health check, which competes for the CPU.
        let latencies =
            self.search_queries.iter().flat_map(|text| timed_window.type_search_text(text)).collect();
        report_duration(
            "window: keystroke to results during a check, slowest",
            compute_percentile(latencies, 100),
            "",
        );
        timed_window.type_search_text(&self.key);
        timed_window.window.click_row(&format!("{}:", self.key));
        timed_window
            .queue_click(&format!("Use this: {}", self.loser))
            .measure_wait("pin", |window| window.has_text("Unpin"));
        timed_window.queue_click("Unpin").measure_wait("unpin", |window| window.has_text("Unpinned"));
    }
}
