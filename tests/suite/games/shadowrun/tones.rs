//! Sounds whose content is known, and a decoder that shares no code with the product's.
//!
//! The files in `songs/` are half a second of 440 Hz on the left and 660 Hz on the right, at 0.4 of
//! full scale, encoded by FFmpeg.

use std::f32::consts::TAU;
use std::io::Cursor;
use std::path::{Path, PathBuf};

pub use pakstack::demo::shadowrun::music::encode_wav;
use pakstack::formats::audio::{Frame, OggVorbisEncoder};

pub fn get_song_path(extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/suite/games/shadowrun/songs/tone")
        .with_extension(extension)
}

pub fn generate_tone(rate: u32, frequency: f32, level: f32, frames: usize) -> Vec<Frame> {
    (0..frames).map(|frame| [level * (TAU * frequency * frame as f32 / rate as f32).sin(); 2]).collect()
}

pub fn encode_ogg(rate: u32, frames: &[Frame]) -> Vec<u8> {
    let mut encoder = OggVorbisEncoder::new(rate, "tone").unwrap();
    encoder.write_frames(frames).unwrap();
    encoder.finish().unwrap()
}

/// Stereo Vorbis decoded by libvorbis.
pub struct DecodedAudio {
    pub rate: u32,
    pub channels: [Vec<f32>; 2],
}

impl DecodedAudio {
    pub fn from_ogg(ogg: &[u8]) -> Self {
        let mut decoder = vorbis_rs::VorbisDecoder::<Cursor<&[u8]>>::new(Cursor::new(ogg)).unwrap();
        assert_eq!(decoder.channels().get(), 2);
        let mut decoded = Self { rate: decoder.sampling_frequency().get(), channels: Default::default() };
        while let Some(block) = decoder.decode_audio_block().unwrap() {
            decoded
                .channels
                .iter_mut()
                .zip(block.samples())
                .for_each(|(channel, samples)| channel.extend(*samples));
        }
        decoded
    }

    /// Measures the amplitude in `channel` of a sine of `frequency` that starts on the first frame. A delay lowers it.
    pub fn measure_level(&self, channel: usize, frequency: f32) -> f32 {
        let samples = &self.channels[channel];
        let sine = generate_tone(self.rate, frequency, 1.0, samples.len());
        2.0 * samples.iter().zip(sine).map(|(sample, sine)| sample * sine[0]).sum::<f32>()
            / samples.len() as f32
    }

    pub fn measure_peak(&self) -> f32 {
        self.channels.iter().flatten().fold(0.0, |peak, sample| sample.abs().max(peak))
    }
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, description: &str) {
    assert!((actual - expected).abs() < 0.03, "{description}: {actual}, not {expected}");
}
