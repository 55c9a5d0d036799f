//! Validates and describes the non-destructive edits of library songs.

use super::library::LibrarySong;
use crate::formats::audio::{Excerpt, SongAnalysis, format_duration};
use crate::state::SongEdit;
use crate::{Error, Result};

/// The shortest section of a song that can be played.
pub(crate) const MIN_SECTION_MS: u32 = 100;
/// The longest crossfade. The renderer buffers three times this duration.
const MAX_CROSSFADE_MS: u32 = 30_000;
/// The largest volume change, up or down.
pub(crate) const MAX_VOLUME_DECIBELS: i8 = 24;
/// The amount by which an end may exceed the song, because durations are displayed in whole seconds.
const END_TOLERANCE_MS: u32 = 500;

/// The fields of a [`SongEdit`] to change. The default changes nothing.
#[derive(Clone, Copy, Default)]
pub struct SongEditUpdate {
    /// Moves the start and the end to the audible range, before `start_ms` and `end_ms` apply.
    pub trim_silence: bool,
    /// The new [`SongEdit::start_ms`].
    pub start_ms: Option<u32>,
    /// The new [`SongEdit::end_ms`].
    pub end_ms: Option<u32>,
    /// The new [`SongEdit::crossfade_ms`].
    pub crossfade_ms: Option<u32>,
    /// The new [`SongEdit::match_loudness`].
    pub match_loudness: Option<bool>,
    /// The new [`SongEdit::volume_decibels`].
    pub volume_decibels: Option<i8>,
}

impl SongEditUpdate {
    /// Returns `edit` with the fields of this update. Fails if the result does not fit `song`.
    pub(crate) fn apply_to(&self, mut edit: SongEdit, song: &LibrarySong) -> Result<SongEdit> {
        let SongAnalysis { duration_ms, audible_start_ms, audible_end_ms, .. } = song.metadata.analysis;
        if self.trim_silence {
            edit.start_ms = edit.start_ms.max(audible_start_ms);
            edit.end_ms = Some(edit.end_ms.unwrap_or(duration_ms).min(audible_end_ms));
        }
        let end_ms = self.end_ms.or(edit.end_ms).unwrap_or(duration_ms);
        let edit = SongEdit {
            start_ms: self.start_ms.unwrap_or(edit.start_ms),
            end_ms: (end_ms < duration_ms).then_some(end_ms),
            crossfade_ms: self.crossfade_ms.unwrap_or(edit.crossfade_ms),
            match_loudness: self.match_loudness.or(edit.match_loudness),
            volume_decibels: self.volume_decibels.unwrap_or(edit.volume_decibels),
        };
        let section_ms = end_ms.min(duration_ms).saturating_sub(edit.start_ms);
        let title = &song.metadata.title;
        let duration = format_milliseconds(duration_ms);
        let message = if end_ms > duration_ms.saturating_add(END_TOLERANCE_MS) {
            format!("{title} is only {duration} long. Choose an earlier end.")
        } else if section_ms < MIN_SECTION_MS.min(duration_ms) {
            format!(
                "Nothing of {title}, which is {duration} long, lies between that start and end. Choose an earlier start."
            )
        } else if edit.crossfade_ms > compute_max_crossfade(section_ms) {
            let max_seconds = f64::from(compute_max_crossfade(section_ms)) / 1000.0;
            format!(
                "That part of {title} allows a crossfade of at most {max_seconds} s. Choose a shorter one."
            )
        } else if edit.volume_decibels.unsigned_abs() > MAX_VOLUME_DECIBELS.unsigned_abs() {
            format!("The volume can change by at most {MAX_VOLUME_DECIBELS} dB. Choose a smaller change.")
        } else {
            return Ok(edit);
        };
        Err(Error::new_refused(message))
    }
}

/// Returns the longest crossfade for a section of `section_ms`.
pub(crate) fn compute_max_crossfade(section_ms: u32) -> u32 {
    (section_ms / 2).min(MAX_CROSSFADE_MS)
}

/// Formats `milliseconds` as "3:42".
pub(crate) fn format_milliseconds(milliseconds: u32) -> String {
    format_duration(f64::from(milliseconds) / 1000.0)
}

/// Returns the fields of `edit` that determine the encoder's input.
pub(crate) fn to_excerpt(edit: SongEdit) -> Excerpt {
    Excerpt { start_ms: edit.start_ms, end_ms: edit.end_ms, crossfade_ms: edit.crossfade_ms }
}

impl LibrarySong {
    /// Returns the position at which `edit` ends.
    pub(crate) fn get_end_ms(&self, edit: SongEdit) -> u32 {
        edit.end_ms.unwrap_or(self.metadata.analysis.duration_ms)
    }

    /// Returns the duration of the track that `edit` produces.
    pub(crate) fn compute_edited_ms(&self, edit: SongEdit) -> u32 {
        self.get_end_ms(edit).saturating_sub(edit.start_ms).saturating_sub(edit.crossfade_ms)
    }

    /// Returns the edit that plays the last `duration_ms` of the song's audible, untrimmed part.
    pub(crate) fn build_ending_edit(&self, duration_ms: u32) -> SongEdit {
        let SongAnalysis { audible_end_ms, duration_ms: song_ms, .. } = self.metadata.analysis;
        let edit = self.metadata.edit;
        let end_ms = self.get_end_ms(edit).min(audible_end_ms.max(edit.start_ms.saturating_add(duration_ms)));
        SongEdit {
            start_ms: end_ms.saturating_sub(duration_ms.max(MIN_SECTION_MS)).max(edit.start_ms),
            end_ms: (end_ms < song_ms).then_some(end_ms),
            crossfade_ms: 0,
            ..edit
        }
    }
}
