//! The peak envelope of a sound, for drawing.

use super::{AudioFormat, Sound, SoundDecoder, compute_peak};
use crate::Result;

const PEAK_COUNT: u64 = 256;
/// The number of frames that are decoded for each peak. The others are skipped, so the cost barely depends on
/// the duration.
const SAMPLE_FRAMES: usize = 3072;

/// The format, duration and peak amplitudes of a sound.
#[derive(Clone, Debug)]
pub struct Waveform {
    /// The format of the source.
    pub format: AudioFormat,
    /// The duration.
    pub seconds: f64,
    peaks: Vec<f32>,
}

impl Waveform {
    /// Computes the waveform of `sound`.
    pub fn from_sound(sound: &Sound) -> Result<Self> {
        let mut decoder = SoundDecoder::open(sound)?;
        let len = match decoder.len {
            Some(len) if !decoder.len_is_estimate => len,
            _ => {
                let mut counting_decoder = SoundDecoder::open(sound)?;
                counting_decoder.skip_to_position(u64::MAX)?;
                counting_decoder.get_position()
            }
        };
        let frames_per_peak = len.div_ceil(PEAK_COUNT).max(1);
        let mut peaks = vec![0.0f32; len.div_ceil(frames_per_peak) as usize];
        let mut sampled_frame_count = 0;
        while let Some(block) = decoder.read_block()?.map(<[_]>::to_vec) {
            let end = decoder.get_position();
            let mut position = end.saturating_sub(block.len() as u64);
            for chunk in block.chunks(frames_per_peak as usize) {
                if let Some(max_peak) = peaks.get_mut((position / frames_per_peak) as usize) {
                    *max_peak = max_peak.max(compute_peak(chunk).min(1.0));
                }
                position += chunk.len() as u64;
            }
            sampled_frame_count += block.len();
            if sampled_frame_count >= SAMPLE_FRAMES && frames_per_peak > 2 * SAMPLE_FRAMES as u64 {
                decoder.skip_to_position(end.div_ceil(frames_per_peak).saturating_mul(frames_per_peak))?;
                sampled_frame_count = 0;
            }
        }
        Ok(Self {
            seconds: decoder.get_position() as f64 / f64::from(decoder.format.rate),
            format: decoder.format,
            peaks,
        })
    }

    /// Returns the mean peak, from 0 to 1, of each of `bar_count` equal intervals.
    pub fn compute_bar_heights(&self, bar_count: usize) -> impl Iterator<Item = f32> {
        (0..bar_count).map(move |bar_index| {
            let start = bar_index * self.peaks.len() / bar_count;
            let end = (bar_index + 1) * self.peaks.len() / bar_count;
            let peaks = self.peaks.get(start..end.max(start + 1)).unwrap_or_default();
            peaks.iter().sum::<f32>() / peaks.len().max(1) as f32
        })
    }
}

/// Formats `seconds` as minutes and seconds: "3:42".
pub(crate) fn format_duration(seconds: f64) -> String {
    let total_seconds = seconds.round() as u64;
    format!("{}:{:02}", total_seconds / 60, total_seconds % 60)
}
