//! The loadout slots of Quake 3, and the references that their files follow.

use foldhash::HashSet;

use crate::formats::bsp;
use crate::formats::shader::ShaderFile;
use crate::games::idtech3::assets::strip_extension;
use crate::model::{LoadoutSlot, SlotKind, matches_patterns};
use crate::resolver::{Entry, Layer, fold_key};

/// Expands to an array of the model slot and the sound slot of each weapon, followed by the other slots. A
/// weapon is its id, its title, and its names in `models/weapons2/`, `sound/weapons/` and `icons/`.
macro_rules! declare_slots {
    ($(($id:literal, $title:literal, $model:literal, $sound:literal, $icon:literal)),*; $($other:expr),* $(,)?) => {
        &[$(
            LoadoutSlot {
                id: $id,
                title: $title,
                section: "Weapons",
                kind: SlotKind::Model,
                patterns: &[concat!("models/weapons2/", $model, "/*"), concat!("icons/iconw_", $icon, ".*")],
                previews: &[
                    concat!("icons/iconw_", $icon, ".*"),
                    concat!("models/weapons2/", $model, "/*.jpg"),
                    concat!("models/weapons2/", $model, "/*.tga"),
                    concat!("models/weapons2/", $model, "/*.png"),
                ],
            },
            LoadoutSlot {
                id: concat!($id, "-sounds"),
                title: $title,
                section: "Weapons",
                kind: SlotKind::ModelSounds,
                patterns: &[concat!("sound/weapons/", $sound, "/*")],
                previews: &["*f1a.*", "*f1b.*", "*fire.*", "*.wav", "*.ogg"],
            },
        )* $($other),*]
    };
}

/// The slots of Quake 3 and of the games that keep its paths, such as OpenArena.
pub(crate) static QUAKE3_SLOTS: &[LoadoutSlot] = declare_slots![
    ("gauntlet", "Gauntlet", "gauntlet", "melee", "gauntlet"),
    ("machinegun", "Machine gun", "machinegun", "machinegun", "machinegun"),
    ("shotgun", "Shotgun", "shotgun", "shotgun", "shotgun"),
    ("grenade-launcher", "Grenade launcher", "grenadel", "grenade", "grenade"),
    ("rocket-launcher", "Rocket launcher", "rocketl", "rocket", "rocket"),
    ("lightning-gun", "Lightning gun", "lightning", "lightning", "lightning"),
    ("railgun", "Railgun", "railgun", "railgun", "railgun"),
    ("plasma-gun", "Plasma gun", "plasma", "plasma", "plasma"),
    ("bfg", "BFG", "bfg", "bfg", "bfg");
    LoadoutSlot {
        id: "crosshair",
        title: "Crosshairs",
        section: "Crosshairs",
        kind: SlotKind::Picture,
        patterns: &["gfx/2d/crosshair*"],
        previews: &["gfx/2d/crosshaire.*", "gfx/2d/crosshair*"],
    },
    LoadoutSlot {
        id: "hud",
        title: "HUD",
        section: "HUD",
        kind: SlotKind::Picture,
        patterns: &[
            "gfx/2d/numbers/*",
            "gfx/2d/bigchars*",
            "gfx/2d/select.*",
            "icons/icona_*",
            "icons/iconh_*",
            "icons/iconr_*",
        ],
        previews: &["gfx/2d/numbers/eight*", "gfx/2d/numbers/*", "gfx/2d/bigchars*", "icons/icon*"],
    },
    LoadoutSlot {
        id: "announcer",
        title: "Announcer",
        section: "Announcer",
        kind: SlotKind::Sounds,
        patterns: &["sound/feedback/*", "sound/teamplay/voc_*"],
        previews: &["*/excellent.*", "*/fight.*", "*.wav", "*.ogg"],
    },
];

/// Lists the keys of `layer` that `roots` need: the images of their models and skins, the shader files that
/// define those or the roots themselves, and the images of those shader files.
pub(in crate::games::idtech3) fn find_references(
    layer: &Layer,
    roots: &[Entry<'_>],
    read_file: &mut dyn FnMut(Entry<'_>) -> Vec<u8>,
) -> Vec<Vec<u8>> {
    let to_asset_name = |name: &[u8]| fold_key(strip_extension(name));
    let mut names: HashSet<Vec<u8>> = roots.iter().map(|root| to_asset_name(root.get_key())).collect();
    for &model in roots.iter().filter(|root| fold_key(root.get_key()).ends_with(b".md3")) {
        names.extend(bsp::list_model_shaders(&read_file(model)).into_iter().map(|name| to_asset_name(name)));
    }

    let mut keys = Vec::new();
    let mut images = HashSet::default();
    for script in layer
        .entries
        .iter()
        .filter(|entry| matches_patterns(&["scripts/*.shader"], &fold_key(entry.get_key())))
    {
        let definitions = ShaderFile::parse(&read_file(script)).definitions;
        if definitions.iter().any(|definition| names.contains(&to_asset_name(&definition.name))) {
            keys.push(script.get_key().to_vec());
            // The engine loads the whole file, so every definition in it must find its images.
            images.extend(
                definitions
                    .iter()
                    .flat_map(|definition| definition.list_images())
                    .map(|image| to_asset_name(&image)),
            );
        }
    }
    names.extend(images);
    let layer_keys = layer.entries.iter().map(|entry| entry.get_key().to_vec());
    keys.extend(layer_keys.filter(|key| names.contains(&to_asset_name(key))));
    keys
}
