//! Disambiguation and elision of names.

use std::borrow::Cow;

use eframe::egui::{FontId, Ui};

use super::RowCells;
use crate::resolver::{ContentSet, LayerId};

/// An upper bound on the number of characters that fit in any cell.
const MAX_NAME_LENGTH: usize = 400;

/// Returns the name of the layer `id`, or its id if another mod has the same name.
pub(crate) fn get_layer_name(content: &ContentSet, id: LayerId) -> &str {
    let layer = content.get_layer(id);
    let has_duplicate_name =
        content.iter_layers().any(|(_, other)| other.name == layer.name && other.id != layer.id);
    if has_duplicate_name { layer.id.as_str() } else { &layer.name }
}

/// Keeps `character_count` characters of `name`, half from each end, because similar names differ at the
/// start or the end.
fn elide_middle(name: &str, character_count: usize) -> Cow<'_, str> {
    let character_offsets = || name.char_indices().map(|(offset, _)| offset);
    match (
        character_offsets().nth(character_count / 2),
        character_offsets().nth_back(character_count.div_ceil(2).saturating_sub(1)),
    ) {
        (Some(head), Some(tail)) if head < tail => format!("{}…{}", &name[..head], &name[tail..]).into(),
        _ => name.into(),
    }
}

/// Elides `name` to fit a toolbar button.
pub(crate) fn shorten_name(name: &str) -> String {
    elide_middle(name, 18).into()
}

/// Elides `name` to fit in `width` points.
pub(super) fn elide_to_width<'a>(ui: &Ui, name: &'a str, font: &FontId, width: f32) -> Cow<'a, str> {
    let fits = |character_count| {
        RowCells::measure_text_width(ui, &elide_middle(name, character_count), font.clone()) <= width.ceil()
    };
    if fits(MAX_NAME_LENGTH) {
        return elide_middle(name, MAX_NAME_LENGTH);
    }
    let lengths: Vec<usize> = (1..name.chars().take(MAX_NAME_LENGTH).count()).collect();
    elide_middle(name, lengths.partition_point(|&character_count| fits(character_count)).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elide_middle_keeps_both_ends_when_name_is_too_long() {
        assert_eq!(elide_middle("äbcdefghï", 5), "äb…ghï");
    }

    #[test]
    fn elide_middle_returns_name_when_it_fits() {
        assert_eq!(elide_middle("abcde", 5), "abcde");
        assert_eq!(elide_middle("", 5), "");
    }
}
