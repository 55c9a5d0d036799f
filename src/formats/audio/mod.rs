//! Audio decoding, waveforms, and conversion to Ogg Vorbis or Opus. Formats are detected by content.

mod analysis;
mod container;
mod convert;
mod decode;
mod encoding;
mod excerpt;
mod mp4;
pub mod ogg;
mod opus;
mod resample;
mod sound;
mod tags;
mod to_opus;
mod vorbis;
mod waveform;

pub(crate) use analysis::{Loudness, SongAnalysis};
pub(crate) use convert::{CONVERSION_STEPS, EncodedSong, render_loop_seam};
pub use convert::{ConvertedAudio, OggVorbisEncoder, convert_to_vorbis};
pub use decode::{AudioFormat, SoundDecoder};
pub(crate) use encoding::SoundEncoding;
pub(crate) use excerpt::Excerpt;
pub(crate) use sound::FileSlice;
pub use sound::Sound;
pub(crate) use to_opus::convert_to_opus;
pub use vorbis::rewrite_vorbis_headers;
pub use waveform::Waveform;
pub(crate) use waveform::format_duration;

/// The left and right sample of one frame, from -1 to 1.
pub type Frame = [f32; 2];

/// Returns the largest absolute sample value in `frames`.
fn compute_peak(frames: &[Frame]) -> f32 {
    frames.as_flattened().iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}
