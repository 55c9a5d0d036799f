//! Summarizes the content of one mod.

use super::LibraryMap;
use super::info_list::to_plain_text;
use super::map_list::MapIndex;
use crate::games::idtech3::IdTech3Game;
use crate::model::ContentLabel::{DirectoryCount, FileCount, Omitted, Text};
use crate::model::{
    ContentCategory, ContentItem, ContentLabel, GameSnapshot, IMAGE_PATTERNS, LayerDescription,
    SOUND_PATTERNS, find_preferred_entry,
};
use crate::resolver::{EntryRef, LayerId};
use crate::text::CountNoun;

/// The size above which a `description.txt` is a document and not a title.
const MAX_DESCRIPTION_BYTES: u64 = 128;
const PICTURE_PATTERNS: &[&str] = &["models/players/*/icon_default.*", "models/players/*/icon_*"];

const fn declare_category(
    name: &'static str,
    label: ContentLabel,
    patterns: &'static [&'static str],
) -> ContentCategory {
    ContentCategory { name, label, patterns }
}

static CATEGORIES: &[ContentCategory] = &[
    declare_category("Game code", Text("Replaces game code"), &["vm/*.qvm", "*game*.so", "*game*.dll"]),
    declare_category(
        "Players",
        DirectoryCount(CountNoun::new("player model", "player models")),
        &["models/players/*.md3", "models/players/*.mdr", "models/players/*.iqm", "models/players/*.glm"],
    ),
    declare_category(
        "Players",
        FileCount(CountNoun::new("player skin", "player skins")),
        &["models/players/*/upper_*.skin", "models/players/*/model_*.skin"],
    ),
    declare_category("Maps", Omitted, &["levelshots/*", "maps/*"]),
    declare_category("Bots", Text("Bots"), &["scripts/*.bot", "scripts/bots.txt"]),
    declare_category("Menus", Text("Menus"), &["menu/*", "ui/*"]),
    declare_category("Music", FileCount(CountNoun::new("song", "songs")), &["music/*"]),
    declare_category("Textures", FileCount(CountNoun::new("texture", "textures")), IMAGE_PATTERNS),
    declare_category("Models", FileCount(CountNoun::new("model", "models")), &["*.md3", "*.iqm", "*.glm"]),
    declare_category("Sounds", FileCount(CountNoun::new("sound", "sounds")), SOUND_PATTERNS),
    declare_category("Shaders", Text("Shaders"), &["*.shader", "*.mtr"]),
    declare_category("Settings", Text("Settings"), &["*.cfg"]),
];

/// Implements [`crate::model::Game::describe_layer`].
pub(in crate::games::idtech3) fn describe_layer(
    game: &IdTech3Game,
    snapshot: &GameSnapshot,
    id: LayerId,
) -> LayerDescription {
    let layer = snapshot.content.get_layer(id);
    let spec = game.engine.spec;
    let mut description =
        LayerDescription::from_keys(layer, spec.loadout_slots, CATEGORIES, PICTURE_PATTERNS);
    let index = MapIndex::read(snapshot, &[id], false);
    let maps = index.build_maps(spec.match_rules, |entry| entry);
    description.is_incomplete = index.is_incomplete;
    if !maps.is_empty() {
        description.contents.insert(0, ContentItem::new("Maps", summarize_maps(&maps)));
        let levelshot = maps.iter().find_map(|map| map.picture);
        description.picture_index = levelshot.map(|entry| entry.index).or(description.picture_index);
        description.keywords = maps.iter().map(|map| format!("{} {}", map.name, map.get_title())).collect();
    }
    if let [map] = &maps[..] {
        description.title = map.long_name.clone();
        description.author = map.author.clone();
    }
    if let Some(entry) = find_preferred_entry(layer.entries.iter(), &["description.txt"])
        && entry.get_size() <= MAX_DESCRIPTION_BYTES
    {
        match snapshot.read_entry(EntryRef { layer: id, index: entry.index() as u32 }, MAX_DESCRIPTION_BYTES)
        {
            Ok(bytes) => {
                description.title = to_plain_text(&encoding_rs::UTF_8.decode(&bytes).0).or(description.title)
            }
            Err(_) => description.is_incomplete = true,
        }
    }
    description
}

/// Formats a summary such as "2 CTF maps with bots". A game type is named if it is the first of every map.
fn summarize_maps(maps: &[LibraryMap]) -> String {
    let get_label = |map: &LibraryMap| map.game_types.first().map(|game_type| game_type.label);
    let game_type = match get_label(&maps[0]) {
        Some(label) if maps.iter().all(|map| get_label(map) == Some(label)) => format!("{label} "),
        _ => String::new(),
    };
    let noun = if maps.len() == 1 { "map" } else { "maps" };
    let bots = if maps.iter().all(|map| map.has_bots) { " with bots" } else { "" };
    format!("{} {game_type}{noun}{bots}", maps.len())
}
