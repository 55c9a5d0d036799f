//! Groups the tracks under their headings, and tracks the selection.

use eframe::egui::Modifiers;

use super::SoundtrackExtension;
use super::tracks::TrackRow;
use crate::games::shadowrun::roles::TrackRole;

/// The identity of a row of the track list.
#[derive(Clone, PartialEq)]
pub(super) enum RowKey {
    Role(TrackRole),
    /// The heading of a combat set.
    Set(String),
    Track(String),
}

/// A visible row, with the tracks that it stands for.
pub(super) struct ListRow<'a> {
    pub(super) key: RowKey,
    /// At least one track.
    pub(super) tracks: Vec<&'a TrackRow>,
}

impl ListRow<'_> {
    pub(super) fn list_track_names(&self) -> Vec<String> {
        self.tracks.iter().map(|track| track.name.clone()).collect()
    }

    /// Returns the row's accessible name.
    pub(super) fn format_description(&self) -> String {
        let track = self.tracks[0];
        match &self.key {
            RowKey::Role(role) => format!("All of {}", role.as_str()),
            RowKey::Set(name) => format!("All of {name}"),
            RowKey::Track(_) => {
                let verb = if track.get_proposed_source().is_some() { "would play" } else { "plays" };
                format!("{}, {verb} {}", track.short_name, track.format_song_title())
            }
        }
    }
}

impl SoundtrackExtension {
    /// Lists the headings and the elements of `tracks` that match the search. A search expands every role.
    pub(super) fn list_visible_rows<'a>(&self, tracks: &'a [TrackRow]) -> Vec<ListRow<'a>> {
        let query = self.query.to_lowercase();
        let is_match = |track: &&TrackRow| {
            let TrackRow { name, label, .. } = track;
            let text =
                format!("{name} {} {} {}", label.role.as_str(), label.title, track.format_song_title());
            query.split_whitespace().all(|word| text.to_lowercase().contains(word))
        };
        let matching_tracks: Vec<&TrackRow> = tracks.iter().filter(is_match).collect();
        let mut rows = Vec::new();
        for role_tracks in matching_tracks.chunk_by(|a, b| a.label.role == b.label.role) {
            let role = role_tracks[0].label.role;
            rows.push(ListRow { key: RowKey::Role(role), tracks: role_tracks.into() });
            if query.is_empty() && self.collapsed_roles.contains(&role) {
                continue;
            }
            for set_tracks in role_tracks.chunk_by(|a, b| a.label.set == b.label.set) {
                if let Some(name) = &set_tracks[0].label.set {
                    rows.push(ListRow { key: RowKey::Set(name.clone()), tracks: set_tracks.into() });
                }
                for &track in set_tracks {
                    rows.push(ListRow { key: RowKey::Track(track.name.clone()), tracks: vec![track] });
                }
            }
        }
        rows
    }

    pub(super) fn is_row_selected(&self, row: &ListRow<'_>) -> bool {
        row.tracks.iter().all(|track| self.selected_tracks.contains(&track.name))
    }

    /// Selects the row at `row_index`. Ctrl toggles it, and Shift selects the range from the anchor.
    pub(super) fn select_row(&mut self, rows: &[ListRow<'_>], row_index: usize, modifiers: Modifiers) {
        let row = &rows[row_index];
        self.cursor = Some(row.key.clone());
        let anchor_index = rows.iter().position(|row| Some(&row.key) == self.anchor.as_ref());
        if modifiers.shift
            && let Some(anchor_index) = anchor_index
        {
            let range = &rows[anchor_index.min(row_index)..=anchor_index.max(row_index)];
            let track_rows = range.iter().filter(|row| matches!(row.key, RowKey::Track(_)));
            self.selected_tracks = track_rows.flat_map(ListRow::list_track_names).collect();
            return;
        }
        self.anchor = Some(row.key.clone());
        let names = row.list_track_names();
        if !modifiers.command {
            self.selected_tracks = names.into_iter().collect();
        } else if self.is_row_selected(row) {
            self.selected_tracks.retain(|name| !names.contains(name));
        } else {
            self.selected_tracks.extend(names);
        }
    }

    /// Returns the tracks that receive a song that is dropped on `row`: the selection if `row` is a part of it.
    pub(super) fn list_drop_targets(&self, row: &ListRow<'_>) -> Vec<String> {
        if self.is_row_selected(row) { self.list_selected_tracks() } else { row.list_track_names() }
    }
}
