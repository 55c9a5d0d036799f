//! The window. Its views draw a session's state and submit requests; they contain no game rules, and only
//! `games` names a game.

mod app;
pub(crate) mod extensions;
pub mod games;
mod snapshot_value;
mod tabs;
pub(crate) mod task;
pub(crate) mod theme;
pub(crate) mod view;
pub(crate) mod widgets;

use eframe::egui::ViewportBuilder;

pub use app::{App, StartupOptions};

use crate::{Error, Result};

/// Opens the window, and returns when it is closed.
pub(crate) fn run_window(startup_options: StartupOptions) -> Result<()> {
    let log = app::log::LogFile::from_directory(startup_options.library.directory());
    log.clone().install_panic_hook();
    let icon =
        eframe::icon_data::from_png_bytes(include_bytes!("../../assets/pakstack.png")).unwrap_or_default();
    let viewport = ViewportBuilder::default()
        .with_icon(icon)
        .with_title("Pakstack")
        .with_app_id("pakstack")
        .with_inner_size([1280.0, 780.0])
        .with_min_inner_size([860.0, 520.0])
        .with_drag_and_drop(true);
    let persistence_path = Some(startup_options.library.directory().join("window.ron"));
    let options = eframe::NativeOptions { viewport, persistence_path, ..eframe::NativeOptions::default() };
    let result = eframe::run_native(
        "Pakstack",
        options,
        Box::new(|creation| Ok(Box::new(App::new(creation, startup_options)))),
    );
    result.map_err(|error| {
        log.append_line("Pakstack", &error.to_string());
        Error::new_refused(format!(
            "No window could be opened; it needs a display with OpenGL. Everything also works on the \
             command line: see `pakstack --help`. The cause is in {}.",
            log.as_path().display()
        ))
    })
}
