//! Proposes a library song for each track: by name, by role in another game, or by intensity.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Serialize;

use super::library::{LibrarySong, SONG_NOUN};
use super::render::{RenderRequest, render_tracks};
use super::roles::{CombatPart, TrackLabel, TrackRole};
use super::{Shadowrun, TRACK_NOUN, names};
use crate::model::{GameSnapshot, Intent};
use crate::state::{ChangeBuilder, SongEdit};
use crate::{Error, Result};

/// A song is too short to loop if the library's median song is this many times as long.
const SHORT_SONG_RATIO: u32 = 8;

/// The rule that chose a song for a track.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum MatchReason {
    Name,
    Role,
    Intensity,
    /// The user changed the proposal.
    Manual,
}

/// One element of a [`FillProposal`].
#[derive(Clone)]
pub(crate) struct ProposedSong {
    pub(crate) track: String,
    pub(crate) song_id: String,
    pub(crate) edit: SongEdit,
    pub(crate) reason: MatchReason,
    /// The duration of the track's original, if the track is a wrap-up.
    ending_ms: Option<u32>,
}

impl ProposedSong {
    /// Replaces the proposed song with `song`. A wrap-up gets its ending.
    fn set_song(&mut self, song: &LibrarySong) {
        self.song_id.clone_from(&song.id);
        self.edit = match self.ending_ms {
            Some(duration_ms) => song.build_ending_edit(duration_ms),
            None => song.metadata.edit,
        };
        self.reason = MatchReason::Manual;
    }
}

/// A song for each of several tracks. As an intent, it assigns them all in one undo step.
#[derive(Clone, Default)]
pub struct FillProposal {
    pub(crate) songs: Vec<ProposedSong>,
}

impl FillProposal {
    /// Proposes songs for `tracks`, or for all tracks if it is empty. Uses only the songs of `collection` if
    /// that is given. A stinger gets only a song that is named after it.
    pub fn new(snapshot: &GameSnapshot, tracks: &[String], collection: Option<&str>) -> Result<Self> {
        let game = Shadowrun::from_snapshot(snapshot)?;
        let is_in_collection = |song: &&LibrarySong| {
            let name = song.metadata.collection.as_deref().unwrap_or_default();
            collection.is_none_or(|collection| name.to_lowercase() == collection.to_lowercase())
        };
        let songs: Vec<&LibrarySong> = game.get_library().iter().filter(is_in_collection).collect();
        if songs.is_empty() {
            return Err(Error::new_refused(match collection {
                Some(name) => {
                    format!("No song in My songs is from {name}. Check the name of the album or game.")
                }
                None => "My songs is empty. Add an album first.".into(),
            }));
        }
        let selected_indices = game.find_tracks(tracks)?;
        let is_selected = |track_index| tracks.is_empty() || selected_indices.contains(&track_index);
        let labels = game.classify_tracks();
        let mut planner = FillPlanner { labels: &labels, songs: &songs, choices: vec![None; labels.len()] };
        // Planning every track gives a selection the songs that suit its role, and not the whole range.
        let mut track_order: Vec<usize> = (0..labels.len()).collect();
        track_order.sort_by_key(|&index| (!is_selected(index), &labels[index]));
        planner.choose_by_name(&game.list_track_names());
        planner.choose_by_role(&track_order);
        planner.choose_by_intensity(&track_order);

        let mut proposal = Self::default();
        for track_index in track_order.into_iter().filter(|&index| is_selected(index)) {
            let Some((song_index, reason)) = planner.choices[track_index] else { continue };
            let song = songs[song_index];
            let is_wrap_up = labels[track_index].part == Some(CombatPart::WrapUp);
            let original_seconds = is_wrap_up.then(|| game.get_original_song(track_index).read_seconds());
            let mut proposed = ProposedSong {
                track: game.get_tracks()[track_index].name.clone(),
                song_id: song.id.clone(),
                edit: song.metadata.edit,
                reason,
                ending_ms: original_seconds.flatten().map(|seconds| (seconds * 1000.0).round() as u32),
            };
            // A song that is named after a wrap-up was made for it, so it is not cut.
            if reason != MatchReason::Name {
                proposed.set_song(song);
            }
            proposal.songs.push(ProposedSong { reason, ..proposed });
        }
        if proposal.songs.is_empty() {
            return Err(Error::new_refused(
                "Filling leaves stingers alone. Choose a song for them yourself.",
            ));
        }
        Ok(proposal)
    }

    /// Proposes `song` for `track`, in addition to or instead of an earlier choice.
    pub(crate) fn set_song(&mut self, track: &str, song: &LibrarySong) {
        match self.songs.iter_mut().find(|proposed| proposed.track == track) {
            Some(proposed) => proposed.set_song(song),
            None => self.songs.push(ProposedSong {
                track: track.into(),
                song_id: song.id.clone(),
                edit: song.metadata.edit,
                reason: MatchReason::Manual,
                ending_ms: None,
            }),
        }
    }

    /// Sets `edit` for `track`, and for the other tracks that have the same song and edit.
    pub(crate) fn set_edit(&mut self, track: &str, edit: SongEdit) {
        let Some(edited) = self.songs.iter().find(|proposed| proposed.track == track).cloned() else {
            return;
        };
        for proposed in &mut self.songs {
            if proposed.song_id == edited.song_id && proposed.edit == edited.edit {
                proposed.edit = edit;
            }
        }
    }

    /// Returns the size of the proposal, as in "44 tracks from 15 songs".
    pub(crate) fn format_summary(&self) -> String {
        let song_count = self.songs.iter().map(|song| &song.song_id).collect::<HashSet<_>>().len();
        format!("{} from {}", TRACK_NOUN.format_count(self.songs.len()), SONG_NOUN.format_count(song_count))
    }
}

impl Intent for FillProposal {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let game = Shadowrun::from_snapshot(snapshot)?;
        let mut requests = Vec::new();
        for ProposedSong { track, song_id, edit, .. } in &self.songs {
            let song = game.find_library_song(song_id)?;
            requests.push(RenderRequest { track_index: game.find_track(track)?, song, edit: *edit });
        }
        change.set_label(format!("Filled {}", self.format_summary()));
        render_tracks(game, snapshot, &requests, change)
    }
}

/// Ranks the intensity that suits the track with `label`. A wrap-up ranks with the part that it follows.
fn get_intensity_level(label: &TrackLabel) -> u8 {
    match (label.role, label.part) {
        (TrackRole::Hub, _) => 0,
        (TrackRole::Legwork, _) => 1,
        (TrackRole::Other | TrackRole::Title | TrackRole::Stinger, _) => 2,
        (TrackRole::Combat, Some(CombatPart::Intensity(..=1))) => 3,
        (TrackRole::Combat, _) => 4,
    }
}

struct FillPlanner<'a> {
    labels: &'a [TrackLabel],
    songs: &'a [&'a LibrarySong],
    /// For each track, the index in `songs` of its song.
    choices: Vec<Option<(usize, MatchReason)>>,
}

impl FillPlanner<'_> {
    fn count_uses(&self, song_index: usize) -> usize {
        self.choices.iter().flatten().filter(|(index, _)| *index == song_index).count()
    }

    fn is_unfilled(&self, track_index: usize) -> bool {
        self.choices[track_index].is_none() && self.labels[track_index].role != TrackRole::Stinger
    }

    /// Returns the song of the highest intensity of the set whose wrap-up is at `track_index`.
    fn find_preceding_song(&self, track_index: usize) -> Option<usize> {
        let label = &self.labels[track_index];
        if label.part != Some(CombatPart::WrapUp) {
            return None;
        }
        let is_in_set = |(other, _): &(&TrackLabel, _)| {
            other.set == label.set && matches!(other.part, Some(CombatPart::Intensity(_)))
        };
        let parts = self.labels.iter().zip(&self.choices).filter(is_in_set);
        parts.max_by_key(|(other, _)| other.part)?.1.map(|(song_index, _)| song_index)
    }

    fn choose_by_name(&mut self, track_names: &[&str]) {
        let file_names = self.songs.iter().map(|song| song.metadata.file_name.as_str());
        let titles = self.songs.iter().map(|song| song.metadata.title.as_str());
        let song_names: Vec<&str> = file_names.chain(titles).collect();
        for (name_index, track_index) in names::match_songs(track_names, &song_names).into_iter().enumerate()
        {
            if let Some(track_index) = track_index {
                self.choices[track_index] = Some((name_index % self.songs.len(), MatchReason::Name));
            }
        }
    }

    /// Gives tracks the least used song that has the same role in another game. If other songs are available,
    /// no song exceeds its even share.
    fn choose_by_role(&mut self, track_order: &[usize]) {
        let roles: Vec<_> = self.songs.iter().map(|song| song.get_role()).collect();
        let max_use_count =
            if roles.contains(&None) { self.labels.len().div_ceil(roles.len()) } else { usize::MAX };
        for &track_index in track_order {
            let role = Some(self.labels[track_index].role);
            let candidates = (0..roles.len()).filter(|&index| roles[index] == role);
            let least_used = candidates.filter(|&index| self.count_uses(index) < max_use_count);
            let least_used = least_used.min_by_key(|&index| self.count_uses(index));
            let preceding_song = self.find_preceding_song(track_index);
            if self.is_unfilled(track_index)
                && let Some(song_index) = preceding_song.filter(|&index| roles[index] == role).or(least_used)
            {
                self.choices[track_index] = Some((song_index, MatchReason::Role));
            }
        }
    }

    /// Returns the indices of the songs for the remaining `track_count` tracks, calmest first.
    fn list_intensity_candidates(&self, track_count: usize) -> Vec<usize> {
        let get_duration = |index: usize| self.songs[index].metadata.analysis.duration_ms;
        let mut indices: Vec<usize> = (0..self.songs.len()).collect();
        indices.sort_by_key(|&index| get_duration(index));
        let min_duration = get_duration(indices[indices.len() / 2]) / SHORT_SONG_RATIO;
        indices.retain(|&index| get_duration(index) >= min_duration);
        // A song that already has a track is omitted, unless the others would then exceed their even share.
        let even_share = self.labels.len().div_ceil(indices.len());
        let mut unused_indices = indices.clone();
        unused_indices.retain(|&index| self.count_uses(index) == 0);
        if unused_indices.len() * even_share >= track_count {
            indices = unused_indices;
        }
        let get_intensity = |index: usize| self.songs[index].metadata.analysis.intensity;
        indices.sort_by(|&a, &b| get_intensity(a).total_cmp(&get_intensity(b)));
        indices
    }

    /// Maps the remaining tracks, calmest first, evenly onto the songs, calmest first.
    fn choose_by_intensity(&mut self, track_order: &[usize]) {
        let labels = self.labels;
        let get_level = |track_index: &usize| get_intensity_level(&labels[*track_index]);
        let mut tracks: Vec<usize> =
            track_order.iter().copied().filter(|&index| self.is_unfilled(index)).collect();
        tracks.sort_by_key(get_level);
        let candidates = self.list_intensity_candidates(tracks.len());
        let mut ranks = 0..tracks.len();
        for level_tracks in tracks.chunk_by(|a, b| get_level(a) == get_level(b)) {
            // The number of this level's tracks that each song should get. Taking the largest quota first
            // gives adjacent tracks different songs.
            let mut quotas = vec![0i32; self.songs.len()];
            for rank in ranks.by_ref().take(level_tracks.len()) {
                quotas[candidates[(2 * rank + 1) * candidates.len() / (2 * tracks.len())]] += 1;
            }
            for &track_index in level_tracks {
                let largest_quota = candidates.iter().copied().min_by_key(|&index| Reverse(quotas[index]));
                if let Some(song_index) = self.find_preceding_song(track_index).or(largest_quota) {
                    quotas[song_index] -= 1;
                    self.choices[track_index] = Some((song_index, MatchReason::Intensity));
                }
            }
        }
    }
}
