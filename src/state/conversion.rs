//! The record of how a replacement was converted from the user's file.

use serde::{Deserialize, Serialize};

/// The result of converting a file to a game's format.
#[derive(Clone, Debug, Default)]
pub struct Conversion {
    /// A description for the user, such as "turned down 4.2 dB to match". It is never parsed.
    pub(crate) note: Option<String>,
    /// The details of a converted song.
    pub(crate) song: Option<SongDetails>,
}

impl From<Option<String>> for Conversion {
    fn from(note: Option<String>) -> Self {
        Self { note, song: None }
    }
}

/// The origin of a song in a soundtrack, and the processing that it received.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct SongDetails {
    /// The title from the source's tags.
    pub(crate) title: Option<String>,
    /// Whether the gain was computed from the loudness of the track's original.
    pub(crate) loudness_matched: bool,
    /// The applied gain, in tenths of a decibel.
    pub(crate) gain_centibels: i16,
    /// The id of the source in the song library.
    pub(crate) library_id: Option<String>,
    /// The settings with which the source was rendered.
    pub(crate) edit: SongEdit,
}

/// The non-destructive edit of a song. The default plays all of it. Times are in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct SongEdit {
    /// The position in the source at which playback starts.
    pub start_ms: u32,
    /// The position in the source at which playback ends. `None` is the end of the source.
    pub end_ms: Option<u32>,
    /// The duration for which the end overlaps the start when the song loops.
    pub crossfade_ms: u32,
    /// Whether to match the loudness of the track's original. `None` follows the game's setting.
    pub match_loudness: Option<bool>,
    /// The gain that is added after any matching.
    pub volume_decibels: i8,
}
