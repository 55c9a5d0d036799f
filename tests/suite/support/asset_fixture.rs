//! Mods whose images and shader definitions identify their source, and random choices among them.

use std::collections::BTreeMap;

use fastrand::Rng;
use image::{Rgba, RgbaImage};
use pakstack::formats::picture::PictureFormat;
use pakstack::intents::{MoveTarget, ReplaceKeys, SetEnabled, UnpinKey};
use pakstack::manager::{Action, OpenGame};
use pakstack::model::GameSnapshot;
use pakstack::resolver::{CandidateStatus, ModId};

use crate::support::Sandbox;
use crate::support::order_fixture::{build_move_intent, build_pin_intent};

/// Names that OpenArena's main menu requests without an extension.
pub const ASSET_NAMES: [&str; 6] = [
    "menu/art/3_cursor2",
    "menu/art/switch_on",
    "menu/art/switch_off",
    "menu/art/slider2",
    "menu/art/sliderbutt_0",
    "menu/art/sliderbutt_1",
];
pub const MOD_NAMES: [&str; 5] = ["a", "b", "x", "y", "z"];
const FORMATS: [(&str, PictureFormat); 5] = [
    ("tga", PictureFormat::Tga),
    ("png", PictureFormat::Png),
    ("jpg", PictureFormat::Jpeg),
    ("bmp", PictureFormat::Bmp),
    ("pcx", PictureFormat::Pcx),
];

/// What a game loads for one name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoadedAsset {
    /// The marker of its definition.
    pub marker: Option<String>,
    /// The width and height of its image.
    pub image_size: Option<(u32, u32)>,
}

pub fn encode_image(format: PictureFormat, width: u32, height: u32) -> Vec<u8> {
    format.encode(&RgbaImage::from_pixel(width, height, Rgba([200, 100, 50, 255]))).unwrap()
}

pub fn read_image_size(bytes: &[u8]) -> (u32, u32) {
    PictureFormat::detect_format(bytes).unwrap().decode(bytes).unwrap().dimensions()
}

/// Formats a definition of `name` that draws `image`. The engine prints `marker` as an unknown blend mode.
pub fn format_marked_shader(name: &str, image: &str, marker: &str) -> String {
    format!("{name}\n{{\n\t{{\n\t\tmap {image}\n\t\tblendFunc mark_{marker} GL_ONE\n\t}}\n}}\n")
}

/// Writes the [`MOD_NAMES`] to `directory`. Each image's size identifies its mod and its format.
pub fn write_random_mods(sandbox: &Sandbox, directory: &str, rng: &mut Rng) {
    for (mod_index, mod_name) in MOD_NAMES.into_iter().enumerate() {
        let mut files: BTreeMap<String, Vec<u8>> = BTreeMap::new();
        for name in ASSET_NAMES {
            for _ in 0..rng.usize(..3) {
                let format_index = rng.usize(..FORMATS.len());
                let (extension, format) = FORMATS[format_index];
                files.insert(
                    format!("{name}.{extension}"),
                    encode_image(format, 2 << mod_index, 32 << format_index),
                );
            }
            if rng.usize(..5) < 2 {
                let file_name = rng.choice(["shared", mod_name, "common"]).unwrap();
                let images =
                    [name.into(), format!("{name}.tga"), format!("{name}.jpg"), "$whiteimage".into()];
                let text = format_marked_shader(
                    name,
                    &rng.choice(images).unwrap(),
                    &format!("{mod_name}_{file_name}"),
                );
                files.entry(format!("scripts/{file_name}.shader")).or_default().extend(text.bytes());
            }
        }
        let entries: Vec<(&str, &Vec<u8>)> =
            files.iter().map(|(path, content)| (path.as_str(), content)).collect();
        sandbox.write_zip(format!("{directory}/{mod_name}.pk3"), &entries);
    }
}

/// Returns a random action, and whether it may change the winner of each of [`ASSET_NAMES`].
pub fn generate_action(sandbox: &Sandbox, game: &OpenGame, rng: &mut Rng) -> (Action, [bool; 6]) {
    let mod_name = rng.choice(MOD_NAMES).unwrap();
    let name = rng.choice(ASSET_NAMES).unwrap();
    let only_name = ASSET_NAMES.map(|other| other == name);
    let snapshot = &game.snapshot;
    let layer = snapshot.find_layer(mod_name).unwrap();
    let pin_keys = snapshot.get_profile().pins.keys();
    match (rng.usize(..12), rng.choice(pin_keys).cloned()) {
        (0..4, _) => {
            let other = ModId::new(rng.choice(MOD_NAMES).unwrap());
            let target = rng.choice([MoveTarget::Top, MoveTarget::Bottom, MoveTarget::Above(other)]).unwrap();
            let has_candidate = |name| {
                let stack =
                    snapshot.get_assets().content.list_candidates(snapshot.find_asset_key(name).unwrap());
                stack.iter().any(|candidate| candidate.entry.layer == layer)
            };
            (Action::from_intent(build_move_intent(mod_name, target)), ASSET_NAMES.map(has_candidate))
        }
        (4, Some(key)) => (Action::from_intent(UnpinKey(key)), [true; 6]),
        (5, _) => {
            let file =
                sandbox.write_file("mine.png", encode_image(PictureFormat::Png, 128, 2 << rng.u32(..5)));
            (Action::from_intent(ReplaceKeys(vec![(format!("{name}.tga"), file)])), only_name)
        }
        (6, _) => {
            let enabled = !snapshot.content.get_layer_state(layer).enabled;
            (Action::from_intent(SetEnabled::from_mod(&ModId::new(mod_name), enabled)), [true; 6])
        }
        (7, _) => {
            let key = rng.choice(["menu/art/", "scripts/shared.shader", "scripts/common.shader"]).unwrap();
            (Action::from_intent(build_pin_intent(key, mod_name)), [true; 6])
        }
        (8, _) => (Action::Undo, [true; 6]),
        _ => (Action::from_intent(build_pin_intent(name, mod_name)), only_name),
    }
}

/// Reads what the stack of `name` shows as loaded.
pub fn read_loaded_asset(snapshot: &GameSnapshot, name: &str) -> LoadedAsset {
    let assets = snapshot.get_assets();
    let mut loaded = LoadedAsset::default();
    for candidate in assets.content.list_candidates(snapshot.find_asset_key(name).unwrap()) {
        if matches!(candidate.status, CandidateStatus::Winner | CandidateStatus::Auxiliary) {
            let bytes = assets.read_entry(candidate.entry, 1 << 24).unwrap();
            match String::from_utf8_lossy(&bytes).split_once("blendFunc mark_") {
                Some((_, rest)) => loaded.marker = rest.split(' ').next().map(String::from),
                None => loaded.image_size = Some(read_image_size(&bytes)),
            }
        }
    }
    loaded
}
