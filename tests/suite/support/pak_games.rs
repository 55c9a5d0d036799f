//! Configs and minimal installations of OpenSpades, OpenArena and Quake 3.

use pakstack::games::{openspades, quake3};
use pakstack::model::GameConfig;

use crate::support::Sandbox;

/// Builds the config of OpenSpades on Linux, with the roots `user` and `global` in `sandbox`.
pub fn build_openspades_config(sandbox: &Sandbox) -> GameConfig {
    let config = GameConfig::new(&openspades::KIND, "OpenSpades").with_setting("platform", "linux");
    config.with_root("user", sandbox.resolve_path("user")).with_root("global", sandbox.resolve_path("global"))
}

/// Builds the config of OpenArena, with the roots `home` and `base` in `sandbox`.
pub fn build_openarena_config(sandbox: &Sandbox) -> GameConfig {
    let config = GameConfig::new(&quake3::KIND, "OpenArena").with_setting("basegame", "baseoa");
    config.with_root("home", sandbox.resolve_path("home")).with_root("base", sandbox.resolve_path("base"))
}

/// Creates an OpenSpades installation with one stock pak and an empty `user` directory.
pub fn create_openspades_game() -> (Sandbox, GameConfig) {
    let sandbox = Sandbox::new();
    let stock = ["Gfx/Sight.tga", "Models/Weapons/SMG/Weapon.kv6", "Models/Weapons/Rifle/Weapon.kv6"];
    sandbox.write_zip("global/pak002-Base.pak", &stock.map(|path| (path, "stock")));
    std::fs::create_dir(sandbox.resolve_path("user")).unwrap();
    let config = GameConfig::new(&openspades::KIND, "Spades")
        .with_root("user", sandbox.resolve_path("user"))
        .with_root("global", sandbox.resolve_path("global"));
    sandbox.add_game(&config);
    (sandbox, config)
}

/// Creates an OpenArena installation with one stock pak and an empty `home` directory.
pub fn create_openarena_game() -> (Sandbox, GameConfig) {
    let sandbox = Sandbox::new();
    sandbox.write_zip("base/baseoa/pak0.pk3", &[("default.cfg", "stock"), ("textures/wall.tga", "stock")]);
    std::fs::create_dir(sandbox.resolve_path("home")).unwrap();
    let config = GameConfig::new(&quake3::KIND, "Arena")
        .with_setting("basegame", "baseoa")
        .with_root("home", sandbox.resolve_path("home"))
        .with_root("base", sandbox.resolve_path("base"));
    sandbox.add_game(&config);
    (sandbox, config)
}

/// The file name of a pak, and the path and content of each entry.
pub type PakSpec<'a> = (&'a str, &'a [(&'a str, &'a str)]);

/// Creates a Quake 3 installation with `paks`. A later name has precedence, and `pak0.pk3` is stock.
pub fn create_quake3_game(paks: &[PakSpec<'_>]) -> (Sandbox, GameConfig) {
    let sandbox = Sandbox::new();
    for (name, files) in paks {
        sandbox.write_zip(format!("base/baseq3/{name}"), files);
    }
    let config = GameConfig::new(&quake3::KIND, "Quake").with_root("base", sandbox.resolve_path("base"));
    sandbox.add_game(&config);
    (sandbox, config)
}

pub const CONFLICTING_PAKS: &[PakSpec<'_>] = &[
    ("pak0.pk3", &[("a", "stock"), ("b", "stock"), ("c", "stock"), ("d", "stock")]),
    ("x-buried.pk3", &[("a", "buried"), ("x-readme.txt", "Only I have this")]),
    ("y-off.pk3.disabled", &[("a", "off"), ("c", "off"), ("d", "stock"), ("new", "off")]),
    ("z-top.pk3", &[("a", "top"), ("b", "top"), ("own", "top")]),
];
