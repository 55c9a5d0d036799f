//! Measures the loudness, the audible range and the musical intensity of a sound.

use ebur128::{EbuR128, Mode};
use serde::{Deserialize, Serialize};

use super::convert::{create_conversion_error, visit_blocks};
use super::{Frame, Sound, SoundDecoder, compute_peak};
use crate::{Progress, Result};

/// The sample amplitude below which audio counts as silence: -54 dBFS.
const SILENCE_THRESHOLD: f32 = 0.002;
const WINDOWS_PER_SECOND: u32 = 50;
/// The number of evenly spaced sections from which [`Loudness::estimate_lufs`] measures a long sound.
const SAMPLED_SECTION_COUNT: u64 = 24;

/// The level of a sound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Loudness {
    /// The integrated loudness by EBU R 128. `None` for silence, and for less than 400 ms of audio.
    pub(crate) lufs: Option<f32>,
    /// The largest absolute sample value.
    pub(crate) peak: f32,
}

impl Loudness {
    /// Decodes all of `sound` and measures it.
    pub(super) fn from_sound(sound: &Sound, progress: &Progress) -> Result<Self> {
        let decoder = SoundDecoder::open(sound)?;
        let mut meter = LoudnessMeter::new(decoder.format.rate)?;
        visit_blocks(sound, decoder, progress, 0, |block| meter.add_frames(block))?;
        Ok(meter.finish())
    }

    /// Returns the integrated loudness of about 20 seconds of `sound`, sampled across its whole duration.
    /// Returns `None` if it is silent or cannot be decoded.
    pub(crate) fn estimate_lufs(sound: &Sound) -> Option<f32> {
        let mut decoder = SoundDecoder::open(sound).ok()?;
        let mut meter = LoudnessMeter::new(decoder.format.rate).ok()?;
        let section_frames = u64::from(decoder.format.rate) * 4 / 5;
        let stride = decoder.len.map_or(0, |len| len / SAMPLED_SECTION_COUNT);
        let mut section_start = 0;
        while let Some(block) = decoder.read_block().ok()? {
            meter.add_frames(block).ok()?;
            if stride > section_frames && decoder.get_position() >= section_start + section_frames {
                section_start += stride;
                decoder.skip_to_position(section_start).ok()?;
            }
        }
        meter.finish().lufs
    }
}

/// Measures the [`Loudness`] of consecutive blocks.
pub(super) struct LoudnessMeter {
    meter: EbuR128,
    peak: f32,
}

impl LoudnessMeter {
    pub(super) fn new(rate: u32) -> Result<Self> {
        Ok(Self { meter: EbuR128::new(2, rate, Mode::I).map_err(create_conversion_error)?, peak: 0.0 })
    }

    pub(super) fn add_frames(&mut self, frames: &[Frame]) -> Result<()> {
        self.peak = self.peak.max(compute_peak(frames));
        self.meter.add_frames_f32(frames.as_flattened()).map_err(create_conversion_error)
    }

    pub(super) fn finish(self) -> Loudness {
        let lufs = self.meter.loudness_global().ok().filter(|lufs| lufs.is_finite());
        Loudness { lufs: lufs.map(|lufs| lufs as f32), peak: self.peak }
    }
}

/// The properties of a song that require decoding all of it. Times are in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SongAnalysis {
    pub(crate) duration_ms: u32,
    /// The position of the first sample above the silence threshold.
    pub(crate) audible_start_ms: u32,
    /// The position after the last such sample.
    pub(crate) audible_end_ms: u32,
    pub(crate) loudness: Loudness,
    /// From 0 for quiet, dark and sustained music to 1 for loud, bright and percussive music.
    pub(crate) intensity: f32,
}

impl SongAnalysis {
    /// Decodes `sound` once. Advances `progress` by `step_count`, and fails if `sound` is damaged.
    pub(crate) fn from_sound(sound: &Sound, progress: &Progress, step_count: u64) -> Result<Self> {
        let decoder = SoundDecoder::open(sound)?;
        let rate = decoder.format.rate;
        let mut meter = LoudnessMeter::new(rate)?;
        let mut intensity_meter = IntensityMeter { rate, ..IntensityMeter::default() };
        let mut frame_count = 0;
        let mut audible_start = None;
        let mut audible_end = None;
        visit_blocks(sound, decoder, progress, step_count, |block| {
            let is_audible = |frame: &Frame| frame[0].abs().max(frame[1].abs()) > SILENCE_THRESHOLD;
            if let Some(last_index) = block.iter().rposition(is_audible) {
                audible_start =
                    audible_start.or_else(|| Some(frame_count + block.iter().position(is_audible)?));
                audible_end = Some(frame_count + last_index + 1);
            }
            frame_count += block.len();
            intensity_meter.add_frames(block);
            meter.add_frames(block)
        })?;
        let to_milliseconds = |frame_index: usize| (frame_index as u64 * 1000 / u64::from(rate)) as u32;
        let loudness = meter.finish();
        Ok(Self {
            duration_ms: to_milliseconds(frame_count),
            audible_start_ms: to_milliseconds(audible_start.unwrap_or(0)),
            audible_end_ms: to_milliseconds(audible_end.unwrap_or(frame_count)),
            loudness,
            intensity: loudness.lufs.map_or(0.0, |lufs| intensity_meter.compute_intensity(lufs)),
        })
    }
}

/// Accumulates the energy of the mono signal and of its first difference, which emphasizes high frequencies.
#[derive(Default)]
struct IntensityMeter {
    rate: u32,
    previous_sample: f32,
    window_frame_count: u32,
    window_energy: f32,
    window_treble_energy: f32,
    previous_treble_level: f32,
    /// The sums, over all windows, of the RMS level, the treble level and the increases of the treble level.
    level_sum: f32,
    treble_level_sum: f32,
    onset_sum: f32,
}

impl IntensityMeter {
    fn add_frames(&mut self, frames: &[Frame]) {
        let window_len = self.rate / WINDOWS_PER_SECOND;
        for [left, right] in frames {
            let sample = left + right;
            let difference = sample - self.previous_sample;
            self.previous_sample = sample;
            self.window_energy += sample * sample;
            self.window_treble_energy += difference * difference;
            self.window_frame_count += 1;
            if self.window_frame_count == window_len {
                let treble_level = std::mem::take(&mut self.window_treble_energy).sqrt();
                self.level_sum += std::mem::take(&mut self.window_energy).sqrt();
                self.treble_level_sum += treble_level;
                self.onset_sum += (treble_level - self.previous_treble_level).max(0.0);
                self.previous_treble_level = treble_level;
                self.window_frame_count = 0;
            }
        }
    }

    fn compute_intensity(&self, lufs: f32) -> f32 {
        let normalize = |value: f32, min: f32, max: f32| ((value - min) / (max - min)).clamp(0.0, 1.0);
        let mean_frequency = self.treble_level_sum / self.level_sum.max(f32::EPSILON) * self.rate as f32
            / std::f32::consts::TAU;
        let onset_ratio = self.onset_sum / self.treble_level_sum.max(f32::EPSILON);
        0.4 * normalize(lufs, -36.0, -4.0)
            + 0.25 * normalize(mean_frequency.log2(), 7.0, 12.0)
            + 0.35 * normalize(onset_ratio, 0.0, 0.3)
    }
}
