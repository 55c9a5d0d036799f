//! The displayed data of each track, and the cache of waveforms.

use std::collections::HashMap;

use eframe::egui::{Context, Id};

use crate::formats::audio::{Sound, Waveform};
use crate::games::shadowrun::edit::format_milliseconds;
use crate::games::shadowrun::library::LibrarySong;
use crate::games::shadowrun::roles::{self, CombatPart, TrackLabel};
use crate::games::shadowrun::{FillProposal, MatchReason, Shadowrun, Song, format_track_key};
use crate::gui::task::BackgroundTask;
use crate::gui::widgets::sound::AudioClip;
use crate::model::Resolution;
use crate::resolver::LayerOrigin;
use crate::state::SongEdit;

/// The maximum number of waveforms that are computed concurrently.
const MAX_WAVEFORM_TASKS: usize = 3;
/// The number of cached waveforms above which the cache is cleared. Each is about 1 kB.
const WAVEFORM_CACHE_CAPACITY: usize = 2000;

/// The displayed data of one track.
pub(crate) struct TrackRow {
    pub(crate) name: String,
    /// `name` without the prefix that most of the game's tracks share.
    pub(crate) short_name: String,
    pub(crate) label: TrackLabel,
    pub(crate) key: String,
    pub(crate) original: AudioSource,
    /// The winning song, or the unedited source of the proposed one.
    pub(crate) audio: AudioSource,
    /// `None` if the track plays its original and has no proposed song.
    pub(crate) song: Option<TrackSong>,
    /// The number of layers that provide the track, enabled or not.
    pub(crate) candidate_count: usize,
}

/// The song that replaces a track, or that is proposed for it.
pub(crate) struct TrackSong {
    pub(crate) title: String,
    /// The song's pack, if it is in one, and its conversion note.
    pub(crate) provenance: Vec<String>,
    pub(crate) is_loudness_matched: bool,
    /// The source and its edit, if the library has the source.
    pub(crate) source: Option<(LibrarySong, SongEdit)>,
    /// Why the song is proposed. `None` if the game plays it.
    pub(crate) proposal_reason: Option<MatchReason>,
}

/// A playable sound, with its playback id and accessible name.
pub(crate) struct AudioSource {
    pub(crate) id: Id,
    pub(crate) name: String,
    pub(crate) sound: Sound,
    /// Identifies the audio, which several sources may share.
    content_id: Id,
}

impl AudioSource {
    /// Creates a source for `sound`, whose audio `content_id` identifies. Each `name` has its own playback.
    pub(crate) fn new(content_id: Id, name: String, sound: Sound) -> Self {
        Self { id: content_id.with(&name), name, sound, content_id }
    }

    fn from_song(song: &Song, name: String) -> Self {
        Self::new(Id::unique(song), name, song.to_sound())
    }

    /// Creates a source for the unedited `song`.
    pub(crate) fn from_library_song(song: &LibrarySong, name: String) -> Self {
        Self::new(Id::unique(&song.id), name, song.to_sound())
    }

    /// Returns the clip, without a waveform.
    pub(crate) fn to_clip(&self) -> AudioClip<'_> {
        AudioClip { id: self.id, name: &self.name, sound: &self.sound, waveform: None }
    }
}

impl TrackRow {
    /// Lists the tracks in display order. The songs of `proposal` take precedence over the winners.
    pub(crate) fn list_all(
        game: &Shadowrun,
        resolution: &Resolution,
        proposal: Option<&FillProposal>,
    ) -> Vec<Self> {
        let names = game.list_track_names();
        let prefix = roles::find_majority_prefix(&names);
        let mut rows = Vec::new();
        for (track_index, (name, label)) in names.iter().zip(game.classify_tracks()).enumerate() {
            let short_name = name.trim_prefix(prefix);
            let original = game.get_original_song(track_index);
            let mut row = Self {
                name: (*name).into(),
                short_name: short_name.into(),
                label,
                key: format_track_key(name),
                original: AudioSource::from_song(original, format!("the original {short_name}")),
                audio: AudioSource::from_song(original, short_name.into()),
                song: None,
                candidate_count: game
                    .find_track_key(resolution, track_index)
                    .map_or(0, |key| resolution.content.iter_key_entries(key).count()),
            };
            if let Some(proposed) =
                proposal.and_then(|proposal| proposal.songs.iter().find(|song| song.track == *name))
                && let Some(song) = game.get_library_song(&proposed.song_id)
            {
                row.audio = AudioSource::from_library_song(song, short_name.into());
                row.song = Some(TrackSong {
                    title: song.metadata.title.clone(),
                    provenance: vec!["not applied yet".into()],
                    is_loudness_matched: true,
                    source: Some((song.clone(), proposed.edit)),
                    proposal_reason: Some(proposed.reason),
                });
            } else if let Ok((layer, song)) = game.get_winning_song(resolution, track_index)
                && layer.origin != LayerOrigin::Stock
            {
                let layer_name = layer.note.as_ref().unwrap_or(&layer.name);
                let pack = (layer.origin != LayerOrigin::Replacements).then(|| format!("from {layer_name}"));
                let library_song = song.details.library_id.as_ref().and_then(|id| game.get_library_song(id));
                row.audio = AudioSource::from_song(&song, short_name.into());
                row.song = Some(TrackSong {
                    title: song.get_title().unwrap_or_else(|| layer_name.clone()),
                    provenance: pack.into_iter().chain(song.note).collect(),
                    is_loudness_matched: song.details.loudness_matched,
                    source: library_song.map(|source| (source.clone(), song.details.edit)),
                    proposal_reason: None,
                });
            }
            rows.push(row);
        }
        rows.sort_by(|a, b| a.label.cmp(&b.label));
        rows
    }

    /// Returns the source and edit of the proposed song, if the track has one.
    pub(crate) fn get_proposed_source(&self) -> Option<&(LibrarySong, SongEdit)> {
        self.song.as_ref().filter(|song| song.proposal_reason.is_some())?.source.as_ref()
    }

    /// Returns the position in `audio` at which the track starts.
    pub(crate) fn get_start_seconds(&self) -> f64 {
        self.get_proposed_source().map_or(0.0, |(_, edit)| f64::from(edit.start_ms) / 1000.0)
    }

    /// Returns the title of what the track plays, such as "Original" or "Firefight (last 0:14)".
    pub(crate) fn format_song_title(&self) -> String {
        let Some(song) = &self.song else { return "Original".into() };
        match &song.source {
            Some((source, edit))
                if self.label.part == Some(CombatPart::WrapUp)
                    && edit.start_ms > source.metadata.edit.start_ms
                    && source.build_ending_edit(source.compute_edited_ms(*edit)) == *edit =>
            {
                format!("{} (last {})", song.title, format_milliseconds(source.compute_edited_ms(*edit)))
            }
            _ => song.title.clone(),
        }
    }
}

/// The waveforms of visible songs, computed on demand in the background.
#[derive(Default)]
pub(crate) struct WaveformCache {
    /// The waveforms by content id, with `None` for a song that cannot be read.
    completed: HashMap<Id, Option<Waveform>>,
    pending_tasks: HashMap<Id, Option<BackgroundTask<Option<Waveform>>>>,
}

impl WaveformCache {
    /// Collects the results of finished tasks. Call it once per frame.
    pub(crate) fn poll_tasks(&mut self) {
        if self.completed.len() > WAVEFORM_CACHE_CAPACITY {
            self.completed.clear();
        }
        self.pending_tasks.retain(|id, task| {
            let result = BackgroundTask::take_result(task);
            // A task that panicked has no result. Caching `None` keeps it from restarting on every frame.
            if task.is_none() {
                self.completed.insert(*id, result.flatten());
            }
            task.is_some()
        });
    }

    /// Returns the clip of `audio`, and starts computing its waveform if that is not cached.
    pub(crate) fn request_clip<'a>(&'a mut self, context: &Context, audio: &'a AudioSource) -> AudioClip<'a> {
        if !self.completed.contains_key(&audio.content_id) && self.pending_tasks.len() < MAX_WAVEFORM_TASKS {
            let sound = audio.sound.clone();
            self.pending_tasks.entry(audio.content_id).or_insert_with(|| {
                Some(BackgroundTask::spawn(context, move |_| Waveform::from_sound(&sound).ok()))
            });
        }
        let waveform = self.completed.get(&audio.content_id).and_then(Option::as_ref);
        AudioClip { waveform, ..audio.to_clip() }
    }
}
