//! A synthesizer that generates a bass line, an arpeggio and drums from a seed.

use crate::Result;
use crate::formats::audio::{Frame, OggVorbisEncoder};

const MINOR_PENTATONIC: [f32; 5] = [0.0, 3.0, 5.0, 7.0, 10.0];

/// A generated stereo song that loops seamlessly.
pub struct SyntheticSong {
    /// Frames per second.
    pub(crate) sample_rate: u32,
    frames: Vec<Frame>,
}

impl SyntheticSong {
    /// Generates `bar_count` bars of about two seconds each, with a peak amplitude of about `level`.
    pub fn generate(seed: &str, sample_rate: u32, bar_count: usize, level: f32) -> Self {
        let mut rng = fastrand::Rng::with_seed(crc32fast::hash(seed.as_bytes()).into());
        let step_frames = sample_rate as usize * 15 / rng.usize(96..140);
        let mut song = Self { sample_rate, frames: vec![[0.0; 2]; step_frames * 16 * bar_count] };
        let root_frequency = 55.0 * 2f32.powf(f32::from(rng.u8(0..7)) / 12.0);
        let compute_frequency = |degree: usize| {
            root_frequency * 2f32.powf(MINOR_PENTATONIC[degree % 5] / 12.0 + (degree / 5) as f32)
        };
        let riff: Vec<usize> = (0..8).map(|_| rng.usize(8..17)).collect();
        let mut chord = 0;
        let mut amplitude = 1.0;
        for position in 0..16 * bar_count {
            if position % 8 == 0 {
                chord = rng.usize(0..4);
                amplitude = level * (0.35 + 0.65 * rng.f32());
            }
            let start = position * step_frames;
            if position % 4 == 0 {
                song.add_note(
                    start,
                    4 * step_frames,
                    0.45 * amplitude,
                    0.5,
                    make_triangle_wave(compute_frequency(chord) / sample_rate as f32),
                );
            }
            if position % 4 == 2 {
                song.add_note(start, step_frames / 2, 0.15 * amplitude, 0.6, |_| rng.f32() * 2.0 - 1.0);
            }
            if rng.u8(..4) > 0 {
                let note =
                    make_triangle_wave(compute_frequency(riff[position % 8] + chord) / sample_rate as f32);
                song.add_note(start, 2 * step_frames, 0.45 * amplitude, 0.2 + 0.6 * rng.f32(), note);
            }
        }
        song
    }

    /// Adds a note that decays over `frame_count` frames and wraps at the end. `pan` is 0 for left and 1 for
    /// right.
    fn add_note(
        &mut self,
        start: usize,
        frame_count: usize,
        level: f32,
        pan: f32,
        mut wave: impl FnMut(f32) -> f32,
    ) {
        let total_frames = self.frames.len();
        for frame_offset in 0..frame_count {
            let time = frame_offset as f32;
            let envelope = 1.0 - time / frame_count as f32;
            let sample = 2.0 * level * (time / 60.0).min(1.0) * envelope * envelope * wave(time);
            let frame = &mut self.frames[(start + frame_offset) % total_frames];
            *frame = [frame[0] + sample * (1.0 - pan), frame[1] + sample * pan];
        }
    }

    /// Encodes the song as Ogg Vorbis, tagged with `title`.
    pub(crate) fn encode_ogg(&self, title: &str) -> Result<Vec<u8>> {
        let mut encoder = OggVorbisEncoder::new(self.sample_rate, title)?;
        encoder.write_frames(&self.frames)?;
        encoder.finish()
    }

    /// Encodes the song as a 16-bit WAV file.
    pub fn encode_wav(&self) -> Vec<u8> {
        encode_wav(self.sample_rate, 2, self.frames.as_flattened())
    }
}

fn make_triangle_wave(cycles_per_frame: f32) -> impl Fn(f32) -> f32 {
    move |time| 4.0 * ((time * cycles_per_frame).fract() - 0.5).abs() - 1.0
}

/// Encodes the interleaved `samples` as a 16-bit WAV file.
pub fn encode_wav(sample_rate: u32, channel_count: u32, samples: &[f32]) -> Vec<u8> {
    let data_size = samples.len() as u32 * 2;
    let mut file = [*b"RIFF", (data_size + 36).to_le_bytes(), *b"WAVE", *b"fmt "].concat();
    let format = [
        16,
        channel_count << 16 | 1,
        sample_rate,
        sample_rate * channel_count * 2,
        16 << 16 | (channel_count * 2),
    ];
    file.extend(format.map(u32::to_le_bytes).concat());
    file.extend([*b"data", data_size.to_le_bytes()].concat());
    file.extend(samples.iter().flat_map(|sample| ((sample * 32767.0) as i16).to_le_bytes()));
    file
}
