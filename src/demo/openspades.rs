//! An OpenSpades installation with conflicting weapon mods.

use super::sample_media::{self, Colour, TexturePattern};
use super::{DemoDirectories, DemoFile, make_file, make_image_file, write_file, write_zip};
use crate::Result;
use crate::games::openspades;
use crate::model::GameConfig;

const WEAPONS: [&str; 3] = ["Rifle", "SMG", "Shotgun"];

fn make_weapon_models(weapon: &str, colour: Colour, barrel_length: u16) -> Vec<DemoFile> {
    let make_model_file = |(part, barrel_length)| {
        make_file(
            format!("Models/Weapons/{weapon}/{part}.kv6"),
            sample_media::generate_gun_model(colour, barrel_length),
        )
    };
    [("Weapon", barrel_length), ("WeaponNoMagazine", barrel_length + 1), ("Magazine", 0)]
        .map(make_model_file)
        .into()
}

fn make_weapon_sounds(weapon: &str, pitch: f32) -> Vec<DemoFile> {
    let make_sound_file = |(name, pitch, noise)| {
        make_file(
            format!("Sounds/Weapons/{weapon}/{name}.opus"),
            sample_media::generate_sound(pitch, 0.4, noise),
        )
    };
    [("Fire", pitch, 0.7), ("FireFar", pitch / 2.0, 0.4), ("Reload", pitch * 3.0, 0.2)]
        .map(make_sound_file)
        .into()
}

fn make_weapon_scripts(weapon: &str, sway: f32) -> Vec<DemoFile> {
    let make_script_file = |view: &str| {
        let text = format!(
            "namespace spades {{\n    class {view}{weapon}Skin {{\n        float sway = {sway:.2};\n\n        void Load(Renderer@ renderer, AudioDevice@ audio) {{\n            renderer.RegisterModel(\"Models/Weapons/{weapon}/Weapon.kv6\");\n            audio.RegisterSound(\"Sounds/Weapons/{weapon}/Fire.opus\");\n        }}\n    }}\n}}\n"
        );
        make_file(format!("Scripts/Skin/{weapon}/{view}.as"), text)
    };
    ["View", "ThirdPerson"].map(make_script_file).into()
}

pub(super) fn generate_game(directories: &DemoDirectories) -> Result<GameConfig> {
    let directory = directories.games.join("OpenSpades");
    let global = directory.join("Resources");
    let user = directory.join("UserResources");
    let make_for_each_weapon =
        |files: &dyn Fn(&str) -> Vec<DemoFile>| WEAPONS.into_iter().flat_map(files).collect::<Vec<_>>();
    let make_readme = |text: &str| vec![make_file("readme.txt", text)];

    write_file(&global.join("PackageInfo.json"), "{ \"DisplayVersion\": \"demo\" }\n")?;
    let includes = make_for_each_weapon(&|weapon| make_weapon_scripts(weapon, 0.0))
        .into_iter()
        .map(|(path, _)| path.replace("Scripts/", ""));
    let base = vec![
        make_file(
            "Scripts/Main.as",
            includes.map(|path| format!("#include \"{path}\"\n")).collect::<String>(),
        ),
        make_image_file("Gfx/Sight.tga", TexturePattern::Cross, [240, 240, 240], 64),
        make_image_file("Gfx/HitFeedback.png", TexturePattern::Cross, [240, 80, 60], 64),
        make_image_file("Gfx/Title/Background.png", TexturePattern::Sky, [90, 140, 220], 64),
        make_image_file("Textures/Ground.png", TexturePattern::Plates, [120, 150, 90], 64),
        make_image_file("Textures/Wall.png", TexturePattern::Bricks, [170, 100, 80], 64),
        make_file("Maps/Title.vxl", [0, 62, 62, 0, 60, 120, 90, 127].repeat(512)),
        make_file("Sounds/Feedback/Hit.opus.weak", sample_media::generate_sound(880.0, 0.1, 0.0)),
        make_file("Sounds/Player/Footstep.opus.weak", sample_media::generate_sound(90.0, 0.1, 0.8)),
    ];
    write_zip(&global.join("pak002-Base.pak"), base)?;
    write_zip(
        &global.join("pak005-Models.pak"),
        make_for_each_weapon(&|weapon| make_weapon_models(weapon, [120, 110, 100], 8)),
    )?;
    let skin = [
        make_for_each_weapon(&|weapon| make_weapon_scripts(weapon, 1.0)),
        make_for_each_weapon(&|weapon| make_weapon_sounds(weapon, 140.0)),
    ];
    write_zip(&global.join("pak010-BaseSkin.pak"), skin.concat())?;

    let dot = vec![make_image_file("Gfx/Sight.tga", TexturePattern::Dot, [80, 255, 120], 64)];
    let mods = [
        (
            "TacticalSMG.pak",
            vec![
                make_weapon_models("SMG", [70, 90, 70], 4),
                make_weapon_scripts("SMG", 0.6),
                make_weapon_sounds("SMG", 200.0),
                make_readme("A quieter SMG."),
            ],
        ),
        (
            "ChromeWeapons.pak",
            vec![
                make_for_each_weapon(&|weapon| make_weapon_models(weapon, [200, 210, 225], 10)),
                make_readme("Everything shines."),
            ],
        ),
        (
            "AntiqueRifle.pak",
            vec![
                make_weapon_models("Rifle", [150, 100, 50], 14),
                // A WAV file, as in mods for versions without Opus support.
                vec![make_file(
                    "Sounds/Weapons/Rifle/Fire.wav",
                    sample_media::generate_sound(95.0, 0.6, 0.8),
                )],
            ],
        ),
        ("DotCrosshair.pak", vec![dot.clone()]),
        ("DotCrosshair (1).pak.disabled", vec![dot]),
        (
            "AmberSight.pak",
            vec![vec![make_image_file("Gfx/Sight.tga", TexturePattern::Cross, [255, 180, 60], 64)]],
        ),
        (
            "RetroSounds.pak.disabled",
            vec![
                make_for_each_weapon(&|weapon| make_weapon_sounds(weapon, 440.0)),
                vec![make_file("Sounds/Feedback/Hit.opus", sample_media::generate_sound(1320.0, 0.2, 0.0))],
            ],
        ),
    ];
    for (name, files) in mods {
        write_zip(&user.join(name), files.concat())?;
    }
    // A common mistake: a 7z archive renamed to `.pak`.
    write_file(&user.join("NightSky.pak.disabled"), [b"7z\xBC\xAF\x27\x1C".as_slice(), &[0; 4000]].concat())?;
    write_file(
        &directories.samples.join("My crosshair.tga"),
        sample_media::generate_image("sight.tga", TexturePattern::Cross, [255, 90, 220], 64),
    )?;

    Ok(GameConfig::new(&openspades::KIND, "OpenSpades").with_root("user", user).with_root("global", global))
}
