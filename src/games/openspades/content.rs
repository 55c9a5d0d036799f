//! The loadout slots and the kinds of content of OpenSpades.

use bstr::ByteSlice;
use foldhash::HashSet;

use crate::model::ContentLabel::{FileCount, Text};
use crate::model::{
    ContentCategory, IMAGE_PATTERNS, LayerDescription, LoadoutSlot, SOUND_PATTERNS, SlotKind,
};
use crate::resolver::{Entry, Layer, fold_key};
use crate::text::CountNoun;

/// Expands to an array of the model slot and the sound slot of each weapon, followed by the other slots.
macro_rules! declare_slots {
    ($(($id:literal, $title:literal)),*; $($other:expr),* $(,)?) => {
        &[$(
            LoadoutSlot {
                id: $id,
                title: $title,
                section: "Weapons",
                kind: SlotKind::Model,
                patterns: &[concat!("models/weapons/", $id, "/*"), concat!("scripts/skin/", $id, "/*")],
                previews: &[
                    concat!("models/weapons/", $id, "/weapon.kv6"),
                    concat!("models/weapons/", $id, "/weapon*.kv6"),
                    concat!("models/weapons/", $id, "/*.kv6!*/magazine*!*/casing*!*/sight*!*/scope*"),
                    concat!("models/weapons/", $id, "/*.kv6"),
                ],
            },
            LoadoutSlot {
                id: concat!($id, "-sounds"),
                title: $title,
                section: "Weapons",
                kind: SlotKind::ModelSounds,
                patterns: &[concat!("sounds/weapons/", $id, "/*")],
                previews: &["*/firelocal*", "*/v2local*", "*/fire.*", "*/fire*", "*/explode1*", "*"],
            },
        )* $($other),*]
    };
}

pub(super) static SLOTS: &[LoadoutSlot] = declare_slots![
    ("rifle", "Rifle"), ("smg", "SMG"), ("shotgun", "Shotgun"), ("spade", "Spade"), ("grenade", "Grenade"),
    ("block", "Block");
    LoadoutSlot {
        id: "player",
        title: "Player",
        section: "Players",
        kind: SlotKind::Model,
        patterns: &["models/player/*"],
        previews: &["models/player/*head.kv6", "models/player/*.kv6"],
    },
    LoadoutSlot {
        id: "player-sounds",
        title: "Player",
        section: "Players",
        kind: SlotKind::ModelSounds,
        patterns: &["sounds/player/*"],
        previews: &["*/footstep1.*", "*"],
    },
    LoadoutSlot {
        id: "crosshair",
        title: "Crosshair",
        section: "Crosshair",
        kind: SlotKind::Picture,
        patterns: &["gfx/sight.*"],
        previews: &["gfx/sight.*"],
    },
    LoadoutSlot {
        id: "font",
        title: "Font",
        section: "Fonts",
        kind: SlotKind::Picture,
        patterns: &["gfx/fonts/*", "fonts/*"],
        previews: &["*fonts/*.ttf", "*fonts/*.otf", "*fonts/*.png", "*fonts/*.tga"],
    },
    LoadoutSlot {
        id: "feedback-sounds",
        title: "Hit and kill sounds",
        section: "Other sounds",
        kind: SlotKind::Sounds,
        patterns: &["sounds/feedback/*"],
        previews: &["*/hit*", "*/headshot*", "*"],
    },
];

static CATEGORIES: &[ContentCategory] = &[
    ContentCategory {
        name: "Models",
        label: FileCount(CountNoun::new("model", "models")),
        patterns: &["*.kv6"],
    },
    ContentCategory { name: "Maps", label: FileCount(CountNoun::new("map", "maps")), patterns: &["*.vxl"] },
    ContentCategory { name: "Game code", label: Text("Changes game scripts"), patterns: &["scripts/*.as"] },
    ContentCategory { name: "Graphics", label: Text("Changes rendering"), patterns: &["shaders/*"] },
    ContentCategory { name: "Translations", label: Text("Translation"), patterns: &["locales/*"] },
    ContentCategory {
        name: "Graphics",
        label: FileCount(CountNoun::new("image", "images")),
        patterns: IMAGE_PATTERNS,
    },
    ContentCategory {
        name: "Other sounds",
        label: FileCount(CountNoun::new("sound", "sounds")),
        patterns: SOUND_PATTERNS,
    },
];

/// The first words of the file names that follow the community's convention `KIND-Title-Author.pak`.
const FILE_NAME_KINDS: &[&str] =
    &["SEMI", "RIFLE", "SMG", "SHOTGUN", "SPADE", "GRENADE", "BLOCK", "FONT", "SFX"];

/// Implements [`crate::model::Game::describe_layer`].
pub(super) fn describe_layer(layer: &Layer) -> LayerDescription {
    let mut description = LayerDescription::from_keys(layer, SLOTS, CATEGORIES, &[]);
    let stem = layer.name.rsplit_once('.').map_or(layer.name.as_str(), |(stem, _)| stem);
    if let [kind, title, author] = stem.split('-').collect::<Vec<_>>()[..]
        && FILE_NAME_KINDS.contains(&kind)
        && !title.is_empty()
    {
        description.title = Some(title.into());
        description.author = (!author.is_empty()).then(|| author.into());
    }
    description
}

/// Lists the keys of `layer` that a script among `roots` names in a string literal.
pub(super) fn find_references(
    layer: &Layer,
    roots: &[Entry<'_>],
    read_file: &mut dyn FnMut(Entry<'_>) -> Vec<u8>,
) -> Vec<Vec<u8>> {
    let mut literals = HashSet::default();
    for &script in roots.iter().filter(|entry| fold_key(entry.get_key()).ends_with(b".as")) {
        literals.extend(read_file(script).split_str("\"").map(fold_key));
    }
    let keys = layer.entries.iter().map(Entry::get_key);
    keys.filter(|key| literals.contains(&fold_key(key))).map(|key| key.to_vec()).collect()
}
