//! Installations with maps and with weapon mods.

use pakstack::demo::openarena::build_bsp;
use pakstack::demo::sample_media::{TexturePattern, generate_gun_model, generate_image, generate_sound};
use pakstack::model::GameConfig;

use crate::support::Sandbox;
use crate::support::pak_games::{build_openarena_config, build_openspades_config};

/// Creates OpenArena with the stock map `dm1`, and the disabled map `yard` whose texture is in a disabled mod.
/// Its launch command writes its arguments to `arguments.txt`.
pub fn create_map_game() -> Sandbox {
    let sandbox = Sandbox::new();
    let stock: [(&str, &[u8]); 4] = [
        ("default.cfg", b""),
        ("maps/dm1.bsp", &build_bsp("", &[])),
        ("scripts/arenas.txt", b"{\nmap dm1\nlongname Abbey\ntype \"single ffa\"\n}"),
        ("scripts/bots.txt", b"{\nname Angelyss\n}\n{\nname Sarge\n}\n{\nname \"x;quit\"\n}"),
    ];
    sandbox.write_zip("base/baseoa/pak0.pk3", &stock);
    let yard: [(&str, &[u8]); 4] = [
        ("maps/yard.bsp", &build_bsp("", &["textures/gothic/wall"])),
        ("maps/yard.aas", b"bots"),
        ("levelshots/yard.jpg", &generate_image("yard.jpg", TexturePattern::Sky, [9, 99, 199], 16)),
        (
            "scripts/yard.arena",
            b"{\nmap yard\nlongname \"Sunken Courtyard\"\ntype \"ctf team\"\nbots \"sarge doom\"\n}",
        ),
    ];
    sandbox.write_zip("home/baseoa/yard.pk3.disabled", &yard);
    sandbox.write_zip("home/baseoa/gothic.pk3.disabled", &[("textures/gothic/wall.tga", "wall")]);
    let script = sandbox.write_file(
        "game.sh",
        format!("echo \"$@\" > '{}'", sandbox.resolve_path("arguments.txt").display()),
    );
    sandbox.add_game(
        &build_openarena_config(&sandbox).with_setting("command", format!("sh '{}'", script.display())),
    );
    sandbox
}

/// Creates OpenSpades with the enabled mod `Chrome` and the disabled mods `Antique` and `Loud`.
pub fn create_loadout_game() -> (Sandbox, GameConfig) {
    let sandbox = Sandbox::new();
    let write_pak = |path: &str, shade: u8, keys: &[&str]| {
        let generate_content = |key: &str| match key.rsplit('.').next() {
            Some("kv6") => generate_gun_model([shade; 3], 4),
            Some("opus") => generate_sound(shade.into(), 0.05, 0.0),
            _ => format!("// {shade}\nload(\"Gfx/Scope.png\");").into_bytes(),
        };
        sandbox.write_zip(path, &keys.iter().map(|&key| (key, generate_content(key))).collect::<Vec<_>>());
    };
    let [weapon, magazine, script, sound, smg] = LOADOUT_KEYS;
    write_pak("global/pak002-Base.pak", 10, &LOADOUT_KEYS);
    write_pak("user/Chrome.pak", 20, &[weapon, magazine, sound, "Gfx/Scope.png"]);
    write_pak("user/Antique.pak.disabled", 30, &[weapon, script, smg, "Gfx/Scope.png"]);
    write_pak("user/Loud.pak.disabled", 40, &[sound, smg]);
    let config = build_openspades_config(&sandbox);
    sandbox.add_game(&config);
    (sandbox, config)
}

/// The stock keys of [`create_loadout_game`].
pub const LOADOUT_KEYS: [&str; 5] = [
    "Models/Weapons/Rifle/Weapon.kv6",
    "Models/Weapons/Rifle/Magazine.kv6",
    "Scripts/Skin/Rifle/View.as",
    "Sounds/Weapons/Rifle/Fire.opus",
    "Models/Weapons/SMG/Weapon.kv6",
];
