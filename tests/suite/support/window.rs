//! A headless harness for the application window, driven by accessible names.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::{self, Role};
use egui_kittest::Harness;
use pakstack::gui::{App, StartupOptions};
use pakstack::manager::GameLibrary;

pub use egui_kittest::kittest::{NodeT, Queryable};

pub struct WindowHarness(pub Harness<'static, App>);

impl WindowHarness {
    /// Opens the window on the first game of `library`, and waits until it is idle.
    pub fn open(library: GameLibrary) -> Self {
        let options = StartupOptions { library, game: None, samples: None };
        let builder = Harness::builder()
            .with_size([1280.0, 800.0])
            .allow_missing_glyphs()
            .with_accessibility_check(true);
        let mut window = Self(builder.build_eframe(|creation| App::new(creation, options)));
        window.wait_until_idle();
        window
    }

    /// Runs frames until `is_done` returns true. Panics with `description` after a 40-second timeout.
    #[track_caller]
    pub fn wait_until(&mut self, description: &str, is_done: impl Fn(&Harness<'static, App>) -> bool) {
        let start = Instant::now();
        loop {
            self.0.step();
            if is_done(&self.0) {
                return;
            }
            assert!(
                start.elapsed() < Duration::from_secs(40),
                "timed out waiting for {description}; on screen: {:#?}",
                self.list_accessible_names()
            );
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Waits until every change has been written to the game.
    #[track_caller]
    pub fn wait_until_idle(&mut self) {
        self.0.run_steps(2);
        self.wait_until("the session to become idle", |harness| harness.state().is_idle());
        self.0.step();
    }

    /// Returns the label, or else the value, of every accessibility node.
    pub fn list_accessible_names(&self) -> Vec<String> {
        let nodes = self.0.query_all_by(|_| true).map(|node| node.accesskit_node());
        nodes
            .filter(|node| node.role() != Role::TextRun)
            .filter_map(|node| node.label().or_else(|| node.value()))
            .collect()
    }

    /// Returns whether any accessible name contains `text`.
    pub fn has_text(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    pub fn wait_for_text(&mut self, text: &str) {
        self.wait_until(text, |harness| harness.query_all_by_label_contains(text).next().is_some());
    }

    /// Clicks the last control whose label equals `name`, which is the one in an open dialog or menu.
    #[track_caller]
    pub fn click_control(&mut self, name: &str) {
        let is_control = |node: &egui_kittest::Node<'_>| {
            !matches!(node.accesskit_node().role(), Role::Label | Role::Dialog)
        };
        self.wait_until(name, |harness| harness.query_all_by_label(name).any(|node| is_control(&node)));
        self.wait_for_stable_layout();
        let center = self.0.query_all_by_label(name).rfind(is_control).unwrap().rect().center();
        self.click_position(center);
    }

    /// Runs frames until the accessible names are unchanged for 4 frames, so that menus and previews have
    /// their final positions.
    fn wait_for_stable_layout(&mut self) {
        let mut previous_names = Vec::new();
        let mut stable_frame_count = 0;
        // The frame limit prevents an endless wait on an animation, such as a progress bar.
        for _ in 0..100 {
            std::thread::sleep(Duration::from_millis(5));
            self.0.step();
            let names = self.list_accessible_names();
            stable_frame_count = if names == previous_names { stable_frame_count + 1 } else { 0 };
            previous_names = names;
            if stable_frame_count == 4 {
                return;
            }
        }
    }

    /// Sends the press and release in one frame, so that hit testing uses the layout that gave `pos`.
    fn click_position(&mut self, pos: egui::Pos2) {
        let button = egui::PointerButton::Primary;
        let modifiers = egui::Modifiers::NONE;
        let build_button_event = |pressed| egui::Event::PointerButton { pos, button, pressed, modifiers };
        self.0.input_mut().events.extend([
            egui::Event::PointerMoved(pos),
            build_button_event(true),
            build_button_event(false),
        ]);
        self.0.run_steps(3);
    }

    /// Clicks the list row whose name starts with `prefix`.
    #[track_caller]
    pub fn click_row(&mut self, prefix: &str) {
        self.wait_until(prefix, |harness| find_row(harness, prefix).is_some());
        self.wait_for_stable_layout();
        let center = find_row(&self.0, prefix).unwrap().rect().center();
        self.click_position(center);
    }

    /// Expands the single stock pak at the end of the mod list.
    #[track_caller]
    pub fn expand_stock_row(&mut self) {
        self.click_control("The game's own files (1)");
    }

    #[track_caller]
    pub fn select_compact_list(&mut self) {
        self.click_control("View");
        self.click_control("Compact list");
    }

    /// Returns the names of the visible list rows, from top to bottom.
    pub fn list_row_names(&self) -> Vec<String> {
        self.0.query_all_by_role(Role::ListItem).filter_map(|node| node.accesskit_node().label()).collect()
    }

    #[track_caller]
    pub fn type_text(&mut self, name: &str, text: &str) {
        self.click_control(name);
        self.0.event(egui::Event::Text(text.into()));
        self.0.run_steps(2);
    }

    /// Replaces the content of the text field `name` with `text`.
    #[track_caller]
    pub fn replace_text(&mut self, name: &str, text: &str) {
        self.click_control(name);
        self.press_key(egui::Modifiers::COMMAND, egui::Key::A);
        self.0.event(egui::Event::Text(text.into()));
        self.0.run_steps(2);
    }

    pub fn press_key(&mut self, modifiers: egui::Modifiers, key: egui::Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(2);
    }

    pub fn drop_files(&mut self, paths: &[&Path]) {
        self.0
            .input_mut()
            .dropped_files
            .extend(paths.iter().map(|path| Arc::new(DroppedTestFile(path.into())) as _));
        self.0.run_steps(2);
    }
}

pub fn find_row<'a>(harness: &'a Harness<'static, App>, prefix: &str) -> Option<egui_kittest::Node<'a>> {
    harness
        .query_all_by_role(Role::ListItem)
        .find(|node| node.accesskit_node().label().is_some_and(|name| name.starts_with(prefix)))
}

#[derive(Debug)]
struct DroppedTestFile(PathBuf);

impl egui::DroppedFile for DroppedTestFile {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}
