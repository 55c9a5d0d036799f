//! The window, driven through accessible names without a display.

mod app;
mod assets;
mod game_list;
mod health;
mod install;
mod keyboard;
mod library;
mod order;
mod preview;
#[cfg(unix)]
mod profiles;
mod readability;
mod restore;

use pakstack::games::quake3;
use pakstack::model::GameConfig;

use crate::support::Sandbox;
use crate::support::window::WindowHarness;

/// Opens a window on Quake 3 with a stock pk3 and two mods, one of which has the stock pk3's file name.
fn open_quake3_window() -> (Sandbox, WindowHarness) {
    let sandbox = Sandbox::new();
    let stock = [("gfx/sight.tga", "stock"), ("gfx/wall.jpg", "stock"), ("gfx/floor.tga", "stock")];
    sandbox.write_zip("base/baseq3/pak0.pk3", &stock);
    sandbox.write_zip("home/baseq3/pak0.pk3", &[("gfx/sight.tga", "twin")]);
    sandbox.write_zip("home/baseq3/red.pk3", &[("gfx/sight.tga", "red"), ("gfx/wall.tga", "red")]);
    let config = GameConfig::new(&quake3::KIND, "Arena");
    sandbox.add_game(
        &config
            .with_root("home", sandbox.resolve_path("home"))
            .with_root("base", sandbox.resolve_path("base")),
    );
    let window = WindowHarness::open(sandbox.open_library());
    (sandbox, window)
}
