//! Summarizes a mod by the files that it changes, and finds a bitmap that illustrates it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bstr::ByteSlice;

use crate::formats::picture::PictureFormat;
use crate::model::{ContentItem, GameSnapshot, LayerDescription};
use crate::resolver::{EntryRef, LayerId, LayerOrigin};

/// The number of objects that are read in search of a bitmap, the largest first.
const MAX_PROBED_OBJECT_COUNT: usize = 8;
const MAX_OBJECT_BYTES: u64 = 16 << 20;

/// Implements [`crate::model::Game::describe_layer`].
pub(super) fn describe_layer(snapshot: &GameSnapshot, id: LayerId) -> LayerDescription {
    let layer = snapshot.content.get_layer(id);
    if layer.origin == LayerOrigin::Stock {
        return LayerDescription::default();
    }
    let mut object_counts = BTreeMap::<String, usize>::new();
    for entry in layer.entries.iter() {
        let parent = entry.get_key().rsplit_str("/").nth(1).unwrap_or(b"the game folder");
        *object_counts.entry(parent.to_str_lossy().into()).or_default() += 1;
    }
    let contents = object_counts.into_iter().map(|(parent, count)| {
        let label = format!("{} in {parent}", snapshot.kind.key_noun.format_count(count));
        ContentItem::new(parent, label)
    });

    let mut entries: Vec<_> =
        layer.entries.iter().filter(|entry| entry.get_size() <= MAX_OBJECT_BYTES).collect();
    entries.sort_by_key(|entry| Reverse(entry.get_size()));
    let picture_index =
        entries.iter().take(MAX_PROBED_OBJECT_COUNT).map(|entry| entry.index() as u32).find(|&index| {
            let preview =
                snapshot.game.read_preview(snapshot, EntryRef { layer: id, index }, MAX_OBJECT_BYTES);
            preview.is_ok_and(|bytes| PictureFormat::detect_format(&bytes).is_some())
        });
    LayerDescription { contents: contents.collect(), picture_index, ..LayerDescription::default() }
}
