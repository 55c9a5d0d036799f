//! Conversion to stereo Ogg Vorbis, with optional loudness matching.

use std::num::{NonZeroU8, NonZeroU32};

use serde::{Deserialize, Serialize};
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoder, VorbisEncoderBuilder};

use super::analysis::LoudnessMeter;
use super::excerpt::ExcerptFilter;
use super::resample::Resampler;
use super::{Excerpt, Frame, Loudness, Sound, SoundDecoder, rewrite_vorbis_headers};
use crate::{Error, Progress, Result};

/// The amount by which one conversion advances its [`Progress`].
pub(crate) const CONVERSION_STEPS: u64 = 100;
const MAX_HOURS: u64 = 2;
/// The Vorbis quality: about 190 kbit/s, like the music of Shadowrun: Hong Kong.
const QUALITY: f32 = 0.6;
/// The maximum sample amplitude: 1 dB below full scale, because lossy coding overshoots.
const PEAK_LIMIT: f32 = 0.891;

/// The duration that [`render_loop_seam`] renders on each side of the seam, besides the crossfade.
const SEAM_CONTEXT_MS: u64 = 3000;

/// The result of [`convert_to_vorbis`].
#[derive(Debug)]
pub struct ConvertedAudio {
    /// The encoded stream.
    pub ogg: Vec<u8>,
    /// The gain that was applied.
    pub gain_decibels: f32,
}

/// Converts `song` to stereo Ogg Vorbis at `rate` Hz. If `reference` is given, matches its loudness as
/// closely as possible without clipping.
pub fn convert_to_vorbis(
    song: &Sound,
    rate: u32,
    reference: Option<&Sound>,
    progress: &Progress,
) -> Result<ConvertedAudio> {
    let title = song
        .read_title()
        .unwrap_or_else(|| song.get_path().file_stem().unwrap_or_default().to_string_lossy().into());
    let (encoded, target_lufs) = rayon::join(
        || EncodedSong::encode(song, rate, Excerpt::default(), &title, None, progress),
        // A corrupt `reference` only disables loudness matching, so that it can still be replaced.
        || reference.map(Loudness::estimate_lufs),
    );
    let encoded = encoded?;
    let Some(target_lufs) = target_lufs else {
        return Ok(ConvertedAudio { ogg: encoded.ogg, gain_decibels: 0.0 });
    };
    let requested_gain = encoded.compute_matching_gain(target_lufs);
    let gain_decibels = requested_gain.min(encoded.compute_max_gain(requested_gain, progress)?);
    Ok(ConvertedAudio { ogg: encoded.apply_gain(gain_decibels)?, gain_decibels })
}

/// A song as stereo Ogg Vorbis at its own volume. Any gain is applied later, without encoding it again.
#[derive(Serialize, Deserialize)]
pub(crate) struct EncodedSong {
    pub(crate) ogg: Vec<u8>,
    /// The loudness of the encoder's input.
    pub(crate) loudness: Loudness,
}

impl EncodedSong {
    /// Encodes `excerpt` of `song` at `rate` Hz, and measures it unless `known_loudness` is given.
    pub(crate) fn encode(
        song: &Sound,
        rate: u32,
        excerpt: Excerpt,
        title: &str,
        known_loudness: Option<Loudness>,
        progress: &Progress,
    ) -> Result<Self> {
        let mut encoder = OggVorbisEncoder::new(rate, title)?;
        let mut meter = LoudnessMeter::new(rate)?;
        visit_excerpt(song, rate, excerpt, progress, |frames| {
            if known_loudness.is_none() {
                meter.add_frames(frames)?;
            }
            encoder.write_frames(frames)
        })?;
        Ok(Self { ogg: encoder.finish()?, loudness: known_loudness.unwrap_or_else(|| meter.finish()) })
    }

    /// Returns the gain in decibels that gives `target_lufs`, or 0 if either loudness is unknown.
    pub(crate) fn compute_matching_gain(&self, target_lufs: Option<f32>) -> f32 {
        target_lufs.zip(self.loudness.lufs).map_or(0.0, |(target_lufs, lufs)| target_lufs - lufs)
    }

    /// Returns the gain in decibels above which the song clips. The result is valid for gains up to
    /// `requested_gain`; the stream is decoded only if that gain leaves less than 6 dB of headroom.
    pub(crate) fn compute_max_gain(&self, requested_gain: f32, progress: &Progress) -> Result<f32> {
        const PROBE_GAIN: f32 = -12.0;
        let max_gain = to_decibels(PEAK_LIMIT / self.loudness.peak);
        let gain = requested_gain.min(max_gain);
        if gain + to_decibels(self.loudness.peak) < -6.0 {
            return Ok(max_gain);
        }
        // Heavily limited music can overshoot by more than the headroom of `PEAK_LIMIT`. `PROBE_GAIN` keeps
        // the decoder from clipping that overshoot.
        let probe = Sound::from_bytes("the converted song", self.apply_gain(PROBE_GAIN)?);
        let decoded_peak = to_decibels(Loudness::from_sound(&probe, progress)?.peak) - PROBE_GAIN;
        Ok(if gain + decoded_peak < 0.0 { max_gain } else { to_decibels(PEAK_LIMIT) - decoded_peak })
    }

    /// Returns the stream with a gain of `gain_decibels`.
    pub(crate) fn apply_gain(&self, gain_decibels: f32) -> Result<Vec<u8>> {
        if gain_decibels == 0.0 {
            return Ok(self.ogg.clone());
        }
        rewrite_vorbis_headers(&self.ogg, 10f32.powf(gain_decibels / 20.0), None)
            .ok_or_else(|| create_conversion_error("its Vorbis headers are malformed"))
    }
}

fn to_decibels(amplitude: f32) -> f32 {
    20.0 * amplitude.log10()
}

/// Calls `visit` with each block of `excerpt` of `song` at `rate` Hz.
fn visit_excerpt(
    song: &Sound,
    rate: u32,
    excerpt: Excerpt,
    progress: &Progress,
    mut visit: impl FnMut(&[Frame]) -> Result<()>,
) -> Result<()> {
    let decoder = SoundDecoder::open(song)?;
    // Resampling precedes cutting, because the resampler's transient at a cut would click in a loop.
    let mut resampler = Resampler::new(decoder.format.rate, rate)?;
    let mut filter = ExcerptFilter::new(excerpt, rate);
    visit_blocks(song, decoder, progress, CONVERSION_STEPS, |block| {
        if filter.is_complete() {
            return Ok(());
        }
        visit(&filter.push_frames(&resampler.push_frames(block)?))
    })?;
    visit(&filter.push_frames(&resampler.finish()?))?;
    visit(&filter.finish())
}

/// Returns the last seconds of `excerpt` of `song`, followed by its first seconds.
pub(crate) fn render_loop_seam(song: &Sound, excerpt: Excerpt, progress: &Progress) -> Result<Sound> {
    let rate = SoundDecoder::open(song)?.format.rate;
    let count_frames = |milliseconds: u64| (milliseconds * u64::from(rate) / 1000) as usize;
    let head_len = count_frames(SEAM_CONTEXT_MS);
    let tail_len = count_frames(SEAM_CONTEXT_MS + u64::from(excerpt.crossfade_ms));
    let mut head = Vec::new();
    let mut tail = std::collections::VecDeque::new();
    visit_excerpt(song, rate, excerpt, progress, |frames| {
        head.extend(frames.iter().take(head_len - head.len()));
        tail.extend(frames);
        tail.drain(..tail.len().saturating_sub(tail_len));
        Ok(())
    })?;
    let mut encoder = OggVorbisEncoder::new(rate, "Loop")?;
    encoder.write_frames(tail.make_contiguous())?;
    encoder.write_frames(&head)?;
    Ok(Sound::from_bytes(song.get_path(), encoder.finish()?))
}

/// Calls `visit` with each block of `decoder`, and advances `progress` by `step_count` in total. Fails if
/// `song` is empty, truncated, damaged or longer than `MAX_HOURS`.
pub(super) fn visit_blocks(
    song: &Sound,
    mut decoder: SoundDecoder,
    progress: &Progress,
    step_count: u64,
    mut visit: impl FnMut(&[Frame]) -> Result<()>,
) -> Result<()> {
    let invalid_song_error = |cause: &str| Err(Error::new_invalid(song.get_path(), cause));
    let rate = u64::from(decoder.format.rate);
    let max_frame_count = MAX_HOURS * 3600 * rate;
    let len = decoder.len.unwrap_or(u64::MAX);
    let mut decoded_frame_count = 0;
    let mut reported_steps = 0;
    while let Some(block) = decoder.read_block()? {
        decoded_frame_count += block.len() as u64;
        if decoded_frame_count > max_frame_count {
            return invalid_song_error(&format!(
                "this song is longer than {MAX_HOURS} hours. Use a shorter one."
            ));
        }
        let step = step_count.min(decoded_frame_count * step_count / len);
        progress.advance(step - reported_steps)?;
        reported_steps = step;
        visit(block)?;
    }
    progress.advance(step_count - reported_steps)?;
    // A file that was written to a pipe declares the maximum length of its format.
    let declared_len = decoder.len.filter(|len| !decoder.len_is_estimate && *len <= max_frame_count);
    // FLAC has no encoder delay or padding, so its declared length is exact.
    let tolerance = if decoder.format.codec == "FLAC" { 0 } else { rate / 8 };
    if decoded_frame_count == 0 {
        invalid_song_error("this song holds no sound. Choose another.")
    } else if declared_len.is_some_and(|len| decoded_frame_count + tolerance < len)
        || decoder.has_lost_audio(song)?
    {
        invalid_song_error("this song is damaged or cut short. Download or export it again.")
    } else {
        Ok(())
    }
}

/// A streaming encoder for stereo Ogg Vorbis.
pub struct OggVorbisEncoder {
    vorbis: VorbisEncoder<Vec<u8>>,
}

impl OggVorbisEncoder {
    /// Creates an encoder for `rate` Hz that tags the stream with `title`.
    pub fn new(rate: u32, title: &str) -> Result<Self> {
        let rate = NonZeroU32::try_from(rate).map_err(create_conversion_error)?;
        let stereo = NonZeroU8::MIN.saturating_add(1);
        // The serial number is deterministic, and distinguishes adjacent streams in a resS file.
        let serial = crc32fast::hash(title.as_bytes()).cast_signed();
        let vorbis = VorbisEncoderBuilder::new_with_serial(rate, stereo, Vec::new(), serial)
            .bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr {
                target_quality: QUALITY,
            })
            .comment_tag("TITLE", title)
            .and_then(VorbisEncoderBuilder::build)
            .map_err(create_conversion_error)?;
        Ok(Self { vorbis })
    }

    /// Encodes `frames`.
    pub fn write_frames(&mut self, frames: &[Frame]) -> Result<()> {
        // libvorbis is slow on large blocks, and treats an empty block as the end of the stream.
        for block in frames.chunks(4096) {
            let extract_channel =
                |channel_index: usize| block.iter().map(|frame| frame[channel_index]).collect::<Vec<_>>();
            let channels = [extract_channel(0), extract_channel(1)];
            self.vorbis.encode_audio_block(channels).map_err(create_conversion_error)?;
        }
        Ok(())
    }

    /// Ends the stream and returns its bytes.
    pub fn finish(self) -> Result<Vec<u8>> {
        self.vorbis.finish().map_err(create_conversion_error)
    }
}

pub(super) fn create_conversion_error(cause: impl std::fmt::Display) -> Error {
    Error::new_refused(format!("Could not convert the song: {cause}. Save it as WAV or FLAC and try again."))
}
