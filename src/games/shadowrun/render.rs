//! Renders library songs as the replacements of tracks.
//!
//! Each distinct excerpt is encoded once, and cached. Each distinct gain is a copy of that stream with other
//! headers. Tracks that need a similar gain share one file, which the plan appends to the resS once.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::edit::to_excerpt;
use super::library::{LibrarySong, SONG_NOUN};
use super::song::{describe_gain, verify_single_song};
use super::{Shadowrun, format_track_key};
use crate::formats::audio::{CONVERSION_STEPS, EncodedSong, Excerpt, Loudness, rewrite_vorbis_headers};
use crate::intents::add_replacement;
use crate::model::GameSnapshot;
use crate::state::{ChangeBuilder, Conversion, SongDetails, SongEdit, StagedPath};
use crate::{IoContext, Progress, Result};

/// The largest difference, in tenths of a decibel, between a track's ideal gain and the gain that it shares.
const GAIN_TOLERANCE_CENTIBELS: i16 = 10;

/// A library song to render for one track.
#[derive(Clone, Copy)]
pub(super) struct RenderRequest<'a> {
    pub(super) track_index: usize,
    pub(super) song: &'a LibrarySong,
    pub(super) edit: SongEdit,
}

/// The requests that share one encoding.
struct EncodingJob<'a> {
    song: &'a LibrarySong,
    excerpt: Excerpt,
    rate: u32,
    /// Each request, with a path for its result. The path stays unused if it shares another's result.
    requests: Vec<(RenderRequest<'a>, StagedPath)>,
}

/// One track's file, and the gain that it contains.
struct RenderedTrack<'a> {
    request: RenderRequest<'a>,
    staged: StagedPath,
    gain_centibels: i16,
}

/// Records in `change` a replacement for each of `requests`, unless the track already plays that result.
pub(super) fn render_tracks(
    game: &Shadowrun,
    snapshot: &GameSnapshot,
    requests: &[RenderRequest<'_>],
    change: &mut ChangeBuilder,
) -> Result<()> {
    let renderer = TrackRenderer { game, snapshot, progress: change.progress.clone() };
    let mut jobs = HashMap::new();
    for &request in requests.iter().filter(|request| !renderer.is_already_playing(request)) {
        let song = request.song;
        let excerpt = to_excerpt(request.edit);
        let rate = game.create_converter(request.track_index).get_target_format().rate;
        let create_job = || EncodingJob { song, excerpt, rate, requests: Vec::new() };
        let job = jobs.entry((&song.id, excerpt, rate)).or_insert_with(create_job);
        job.requests.push((request, change.stage_path(&song.metadata.file_name)?));
    }
    let mut jobs: Vec<_> = jobs.into_values().collect();
    // Starting with the longest jobs keeps every core busy until the end.
    jobs.sort_by_key(|job| Reverse(job.song.compute_edited_ms(job.requests[0].0.edit)));
    let song_ids: HashSet<_> = jobs.iter().map(|job| &job.song.id).collect();
    let label = format!("Converting {}", SONG_NOUN.format_count(song_ids.len()));
    renderer.progress.begin_stage(label, jobs.len() as u64 * CONVERSION_STEPS);
    let results = jobs.iter().par_bridge().map(|job| renderer.run_job(job)).collect::<Result<Vec<_>>>()?;

    let mut tracks: Vec<_> = results.into_iter().flatten().collect();
    tracks.sort_by_key(|track| track.request.track_index);
    for RenderedTrack { request, staged, gain_centibels } in tracks {
        let loudness_matched = renderer.should_match_loudness(&request);
        let is_only_matched = loudness_matched && request.edit.volume_decibels == 0;
        let conversion = Conversion {
            note: Some(describe_gain(f32::from(gain_centibels) / 10.0, is_only_matched)),
            song: Some(SongDetails {
                title: Some(request.song.metadata.title.clone()),
                loudness_matched,
                gain_centibels,
                library_id: Some(request.song.id.clone()),
                edit: request.edit,
            }),
        };
        let key = format_track_key(&game.get_tracks()[request.track_index].name);
        add_replacement(
            snapshot,
            change,
            &key,
            &staged,
            request.song.metadata.file_name.clone(),
            conversion,
        )?;
    }
    Ok(())
}

struct TrackRenderer<'a> {
    game: &'a Shadowrun,
    snapshot: &'a GameSnapshot,
    progress: Progress,
}

impl TrackRenderer<'_> {
    fn should_match_loudness(&self, request: &RenderRequest<'_>) -> bool {
        request.edit.match_loudness.unwrap_or(self.game.settings.match_loudness)
    }

    fn is_already_playing(&self, request: &RenderRequest<'_>) -> bool {
        self.game.get_winning_song(self.snapshot, request.track_index).is_ok_and(|(_, song)| {
            song.details.library_id.as_ref() == Some(&request.song.id)
                && song.details.edit == request.edit
                && song.details.loudness_matched == self.should_match_loudness(request)
                && song.read_signature().is_some()
        })
    }

    fn run_job<'a>(&self, job: &EncodingJob<'a>) -> Result<Vec<RenderedTrack<'a>>> {
        let encoded = self.encode_excerpt(job)?;
        let compute_gain = |(request, _): &(RenderRequest<'_>, _)| {
            let mut gain = f32::from(request.edit.volume_decibels);
            if self.should_match_loudness(request) {
                gain += encoded.compute_matching_gain(self.estimate_original_lufs(request.track_index));
            }
            gain
        };
        let gains: Vec<f32> = job.requests.iter().map(compute_gain).collect();
        let max_gain =
            encoded.compute_max_gain(gains.iter().copied().fold(f32::MIN, f32::max), &self.progress)?;
        let max_centibels = (10.0 * max_gain).floor() as i16;
        let limit_gain = |(gain, (request, _)): (&f32, &(RenderRequest<'_>, _))| {
            // A song at its own volume is never turned down to gain headroom.
            let limit =
                if self.should_match_loudness(request) { max_centibels } else { max_centibels.max(0) };
            ((10.0 * gain).round() as i16).min(limit)
        };
        let ideal_gains: Vec<i16> = gains.iter().zip(&job.requests).map(limit_gain).collect();
        let mut existing_gains = self.list_existing_gains(job);
        existing_gains.retain(|gain| *gain <= max_centibels);
        let shared_gains = choose_shared_gains(&ideal_gains, existing_gains);

        let mut tracks: Vec<RenderedTrack<'a>> = Vec::new();
        for (index, (request, staged)) in job.requests.iter().enumerate() {
            let gain_centibels =
                if self.should_match_loudness(request) { shared_gains[index] } else { ideal_gains[index] };
            let staged = match tracks.iter().find(|track| track.gain_centibels == gain_centibels) {
                Some(track) => track.staged.clone(),
                None => {
                    let ogg = encoded.apply_gain(f32::from(gain_centibels) / 10.0)?;
                    std::fs::write(&staged.path, ogg).with_path_context("write", &staged.path)?;
                    staged.clone()
                }
            };
            tracks.push(RenderedTrack { request: *request, staged, gain_centibels });
        }
        Ok(tracks)
    }

    /// Returns the job's excerpt as Vorbis. A whole song that has the target format is not encoded again.
    fn encode_excerpt(&self, job: &EncodingJob<'_>) -> Result<EncodedSong> {
        let EncodingJob { song, excerpt, rate, .. } = *job;
        let sound = song.to_sound();
        let known_loudness = (excerpt == Excerpt::default()).then_some(song.metadata.analysis.loudness);
        if let Some(loudness) = known_loudness
            && let Some(stream) = verify_single_song(&sound)?
            && stream.vorbis.is_some_and(|format| format.channels == 2 && format.rate == rate)
        {
            let mut ogg = sound.read_bytes()?;
            ogg.truncate(stream.range.end as usize);
            if rewrite_vorbis_headers(&ogg, 0.5, None).is_some() {
                return self.progress.advance(CONVERSION_STEPS).map(|()| EncodedSong { ogg, loudness });
            }
        }
        let title = &song.metadata.title;
        self.snapshot.cache.get_or_compute("encoded-song-1", &(&song.id, title, excerpt, rate), || {
            EncodedSong::encode(&sound, rate, excerpt, title, known_loudness, &self.progress)
        })
    }

    fn estimate_original_lufs(&self, track_index: usize) -> Option<f32> {
        let original = self.game.get_original_song(track_index);
        let key = (original.get_size(), original.read_signature()?.fingerprint);
        let estimate = || Loudness::estimate_lufs(&original.to_sound()).ok_or(());
        self.snapshot.cache.get_or_compute("track-loudness-1", &key, estimate).ok()
    }

    /// Lists the gains with which other tracks already play the job's excerpt.
    fn list_existing_gains(&self, job: &EncodingJob<'_>) -> Vec<i16> {
        let replacements = self.snapshot.get_profile().replacements.values();
        let is_shareable = |details: &&SongDetails| {
            details.library_id.as_ref() == Some(&job.song.id)
                && job.requests.iter().any(|(request, _)| request.edit == details.edit)
        };
        let songs = replacements.filter_map(|replacement| replacement.song.as_ref());
        songs.filter(is_shareable).map(|details| details.gain_centibels).collect()
    }
}

/// Returns a gain within the tolerance of each of `ideal_gains`. Uses `shared_gains`, and as few others as
/// possible.
fn choose_shared_gains(ideal_gains: &[i16], mut shared_gains: Vec<i16>) -> Vec<i16> {
    let mut indices: Vec<usize> = (0..ideal_gains.len()).collect();
    indices.sort_by_key(|&index| ideal_gains[index]);
    let mut chosen_gains = ideal_gains.to_vec();
    for index in indices {
        let gain = ideal_gains[index];
        let is_close = |other: &&i16| other.abs_diff(gain) <= GAIN_TOLERANCE_CENTIBELS.unsigned_abs();
        chosen_gains[index] = match shared_gains.iter().find(is_close) {
            Some(&shared_gain) => shared_gain,
            None => {
                let limit = gain.saturating_add(2 * GAIN_TOLERANCE_CENTIBELS);
                let highest_gain = ideal_gains.iter().copied().filter(|other| *other <= limit).max();
                *shared_gains.push_mut(gain.midpoint(highest_gain.unwrap_or(gain)))
            }
        };
    }
    chosen_gains
}
