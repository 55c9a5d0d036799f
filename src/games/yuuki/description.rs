//! Summarizes a pack by the kinds of its definitions.

use crate::model::{ContentCategory, ContentLabel, LayerDescription};
use crate::resolver::Layer;
use crate::text::CountNoun;

const fn declare_category(
    name: &'static str,
    noun: CountNoun,
    patterns: &'static [&'static str],
) -> ContentCategory {
    ContentCategory { name, label: ContentLabel::FileCount(noun), patterns }
}

static CATEGORIES: &[ContentCategory] = &[
    declare_category("Lands", CountNoun::new("land", "lands"), &["lands/*"]),
    declare_category("Characters", CountNoun::new("character", "characters"), &["entities/*"]),
    declare_category("Items", CountNoun::new("item", "items"), &["items/*"]),
    declare_category("Actions", CountNoun::new("action", "actions"), &["actions/*"]),
    declare_category("Terrain", CountNoun::new("tile", "tiles"), &["tiles/*"]),
    declare_category("Terrain", CountNoun::new("portal", "portals"), &["portals/*"]),
    declare_category("Images", CountNoun::new("image", "images"), &["images/*"]),
    declare_category("Music", CountNoun::new("song", "songs"), &["music/*"]),
    declare_category("Sounds", CountNoun::new("sound", "sounds"), &["sounds/*"]),
];

/// Implements [`crate::model::Game::describe_layer`].
pub(super) fn describe_layer(layer: &Layer) -> LayerDescription {
    LayerDescription::from_keys(layer, &[], CATEGORIES, &["images/*"])
}
