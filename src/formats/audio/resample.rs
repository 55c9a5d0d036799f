//! Streaming sample rate conversion that preserves duration and alignment.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _};

use super::Frame;
use crate::{Error, Result};

pub(crate) struct Resampler {
    /// `None` when the rates are equal.
    fft: Option<Fft<f32>>,
    input_rate: u64,
    output_rate: u64,
    pending_frames: Vec<Frame>,
    /// The number of output frames of filter delay that remain to be discarded.
    delay: usize,
    input_frame_count: u64,
    output_frame_count: u64,
}

impl Resampler {
    pub(crate) fn new(input_rate: u32, output_rate: u32) -> Result<Self> {
        let fft = (input_rate != output_rate)
            .then(|| Fft::new(input_rate as usize, output_rate as usize, 4096, 2, FixedSync::Both))
            .transpose()
            .map_err(create_resample_error)?;
        let delay = fft.as_ref().map_or(0, Fft::output_delay);
        Ok(Self {
            fft,
            input_rate: input_rate.into(),
            output_rate: output_rate.into(),
            pending_frames: Vec::new(),
            delay,
            input_frame_count: 0,
            output_frame_count: 0,
        })
    }

    /// Consumes `frames` and returns the output frames that are complete.
    pub(crate) fn push_frames(&mut self, frames: &[Frame]) -> Result<Vec<Frame>> {
        self.input_frame_count += frames.len() as u64;
        self.process_frames(frames)
    }

    /// Flushes the filter and returns the remaining output frames.
    pub(crate) fn finish(mut self) -> Result<Vec<Frame>> {
        let expected_frame_count =
            (self.input_frame_count * self.output_rate + self.input_rate / 2) / self.input_rate;
        let missing_frame_count = expected_frame_count.saturating_sub(self.output_frame_count) as usize;
        let mut remaining_frames = Vec::new();
        while remaining_frames.len() < missing_frame_count {
            remaining_frames.extend(self.process_frames(&[[0.0; 2]; 1024])?);
        }
        remaining_frames.truncate(missing_frame_count);
        Ok(remaining_frames)
    }

    fn process_frames(&mut self, frames: &[Frame]) -> Result<Vec<Frame>> {
        let mut output = Vec::new();
        if let Some(fft) = &mut self.fft {
            self.pending_frames.extend(frames);
            let chunk_len = fft.input_frames_next();
            for chunk in self.pending_frames.chunks_exact(chunk_len) {
                let input = InterleavedSlice::new(chunk.as_flattened(), 2, chunk_len)
                    .map_err(create_resample_error)?;
                output.extend_from_slice(
                    fft.process(&input, None).map_err(create_resample_error)?.take_data().as_chunks().0,
                );
            }
            self.pending_frames.drain(..self.pending_frames.len() / chunk_len * chunk_len);
            self.delay -= output.drain(..self.delay.min(output.len())).len();
        } else {
            output.extend(frames);
        }
        self.output_frame_count += output.len() as u64;
        Ok(output)
    }
}

fn create_resample_error(cause: impl std::fmt::Display) -> Error {
    Error::new_refused(format!(
        "Could not change the song's sample rate: {cause}. Save it at 48 kHz and try again."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resample_preserves_duration_when_rates_differ() -> Result<()> {
        let mut resampler = Resampler::new(44_100, 48_000)?;
        let mut output = resampler.push_frames(&vec![[0.5; 2]; 4410])?;
        output.extend(resampler.finish()?);
        assert_eq!(output.len(), 4800);
        assert!((output[2400][0] - 0.5).abs() < 0.01);
        Ok(())
    }
}
