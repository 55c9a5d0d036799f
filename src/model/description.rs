//! What a layer contains, in a player's words, and the rules from which a game derives that.

use bstr::ByteSlice;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::{LoadoutSlot, SlotKind};
use crate::resolver::{Entry, Layer, fold_key};
use crate::text::CountNoun;

/// The patterns of the files that can be decoded as images.
pub(crate) const IMAGE_PATTERNS: &[&str] = &["*.jpg", "*.jpeg", "*.png", "*.tga", "*.bmp", "*.dds", "*.pcx"];
/// The patterns of the files that can be decoded as sounds.
pub(crate) const SOUND_PATTERNS: &[&str] = &["*.wav", "*.ogg", "*.opus", "*.mp3", "*.flac"];
/// The number of slots of one section above which a summary counts them.
const MAX_LISTED_SLOT_COUNT: usize = 3;

/// The facts that a game reads from the content of one layer. A fact that no file states is `None`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LayerDescription {
    /// The title.
    pub(crate) title: Option<String>,
    /// The author.
    pub(crate) author: Option<String>,
    /// The content, the most important first.
    pub(crate) contents: Vec<ContentItem>,
    /// The index of the entry that best illustrates the layer.
    pub(crate) picture_index: Option<u32>,
    /// Further text that a search matches, such as the titles of maps.
    pub(crate) keywords: Vec<String>,
    /// Whether a file could not be read, so that the description must not be cached.
    pub(crate) is_incomplete: bool,
}

/// One part of a layer's content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ContentItem {
    /// The name under which the mod list filters it, such as "Weapons".
    pub(crate) category: String,
    /// The summary, such as "Rifle: model, sounds".
    pub(crate) label: String,
}

impl ContentItem {
    /// Creates an item from its two texts.
    pub(crate) fn new(category: impl Into<String>, label: impl Into<String>) -> Self {
        Self { category: category.into(), label: label.into() }
    }
}

/// A kind of content that is recognized by its paths.
pub(crate) struct ContentCategory {
    /// See [`ContentItem::category`].
    pub(crate) name: &'static str,
    /// How the matching entries are summarized.
    pub(crate) label: ContentLabel,
    /// See [`matches_patterns`].
    pub(crate) patterns: &'static [&'static str],
}

/// The summary of the entries of one [`ContentCategory`].
pub(crate) enum ContentLabel {
    /// This text, whatever the number of entries.
    Text(&'static str),
    /// The number of entries.
    FileCount(CountNoun),
    /// The number of directories that contain the entries.
    DirectoryCount(CountNoun),
    /// The entries are left out of the summary.
    Omitted,
}

/// Returns whether `folded_key` matches any of the lower-case `patterns`, in which `*` matches any text.
pub(crate) fn matches_patterns(patterns: &[&str], folded_key: &[u8]) -> bool {
    patterns.iter().any(|pattern| matches_pattern(pattern.as_bytes(), folded_key))
}

fn matches_pattern(pattern: &[u8], text: &[u8]) -> bool {
    match (pattern, text) {
        ([b'*'], _) => true,
        ([b'*', rest @ ..], _) => (0..text.len()).any(|start| matches_pattern(rest, &text[start..])),
        ([expected, rest @ ..], [actual, remaining @ ..]) => {
            expected == actual && matches_pattern(rest, remaining)
        }
        _ => pattern.is_empty() && text.is_empty(),
    }
}

/// Returns the largest of `entries` whose key matches the first of `patterns` that any key matches. A pattern
/// may be followed by exclusions, as in `*.kv6!*magazine*`.
pub(crate) fn find_preferred_entry<'a>(
    entries: impl Iterator<Item = Entry<'a>>,
    patterns: &[&str],
) -> Option<Entry<'a>> {
    let ranked_entries = entries.filter_map(|entry| {
        let key = fold_key(entry.get_key());
        let is_match = |pattern: &&str| {
            let mut results = pattern.split('!').map(|part| matches_patterns(&[part], &key));
            results.next() == Some(true) && !results.any(|is_excluded| is_excluded)
        };
        Some((patterns.iter().position(is_match)?, entry))
    });
    ranked_entries.min_by_key(|&(rank, entry)| (rank, u64::MAX - entry.get_size())).map(|(_, entry)| entry)
}

impl LayerDescription {
    /// Describes `layer` by its keys. Each key counts for the first of `slots`, or else of `categories`, that
    /// it matches. The picture is the best match of `picture_patterns`, or else a slot's preview.
    pub(crate) fn from_keys(
        layer: &Layer,
        slots: &[LoadoutSlot],
        categories: &[ContentCategory],
        picture_patterns: &[&str],
    ) -> Self {
        let mut filled_slots = vec![false; slots.len()];
        let mut counted_paths = vec![HashSet::default(); categories.len()];
        for entry in layer.entries.iter() {
            let mut key = fold_key(entry.get_key());
            if let Some(index) = slots.iter().position(|slot| matches_patterns(slot.patterns, &key)) {
                filled_slots[index] = true;
            } else if let Some(index) =
                categories.iter().position(|category| matches_patterns(category.patterns, &key))
            {
                if matches!(categories[index].label, ContentLabel::DirectoryCount(_)) {
                    key.truncate(key.rfind_byte(b'/').unwrap_or(0));
                }
                counted_paths[index].insert(key);
            }
        }
        let slots: Vec<&LoadoutSlot> = slots
            .iter()
            .zip(filled_slots)
            .filter_map(|(slot, is_filled)| is_filled.then_some(slot))
            .collect();
        let mut contents = summarize_slots(&slots);
        for (category, paths) in categories.iter().zip(counted_paths).filter(|(_, paths)| !paths.is_empty()) {
            let label = match category.label {
                ContentLabel::Text(text) => text.into(),
                ContentLabel::FileCount(noun) | ContentLabel::DirectoryCount(noun) => {
                    noun.format_count(paths.len())
                }
                ContentLabel::Omitted => continue,
            };
            contents.push(ContentItem::new(category.name, label));
        }
        let visual_slots = slots.iter().filter(|slot| !slot.kind.is_audible());
        let picture_patterns: Vec<&str> =
            picture_patterns.iter().chain(visual_slots.flat_map(|slot| slot.previews)).copied().collect();
        let picture = find_preferred_entry(layer.entries.iter(), &picture_patterns);
        Self { contents, picture_index: picture.map(|entry| entry.index() as u32), ..Self::default() }
    }
}

/// Returns one item for each title among `slots`, or one for a section that has many.
fn summarize_slots(slots: &[&LoadoutSlot]) -> Vec<ContentItem> {
    let mut items = Vec::new();
    for section in slots.chunk_by(|a, b| a.section == b.section) {
        let name = section[0].section;
        let subjects: Vec<_> = section.chunk_by(|a, b| a.title == b.title).collect();
        let get_part_name = |slot: &&LoadoutSlot| match slot.kind {
            SlotKind::Model => Some("model"),
            SlotKind::ModelSounds => Some("sounds"),
            SlotKind::Picture | SlotKind::Sounds => None,
        };
        let format_label = |title: &str, slots: &[&LoadoutSlot]| {
            let mut parts: Vec<&str> = slots.iter().filter_map(get_part_name).collect();
            parts.sort_unstable();
            parts.dedup();
            if parts.is_empty() { title.into() } else { format!("{title}: {}", parts.join(", ")) }
        };
        if subjects.len() > MAX_LISTED_SLOT_COUNT {
            let title = format!("{} {}", subjects.len(), name.to_lowercase());
            items.push(ContentItem::new(name, format_label(&title, section)));
        } else {
            items.extend(
                subjects.iter().map(|slots| ContentItem::new(name, format_label(slots[0].title, slots))),
            );
        }
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_patterns_requires_whole_key() {
        assert!(matches_patterns(&["maps/*.bsp"], b"maps/mp/a.bsp.bsp"));
        assert!(matches_patterns(&["a/*/fire*"], b"a/b/fire"));
        assert!(!matches_patterns(&["maps/*.bsp", "maps"], b"maps/a.bsp.old"));
    }
}
