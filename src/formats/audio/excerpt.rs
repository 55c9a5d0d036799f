//! Streams a section of a sound, with fades or a crossfade that make it loop without a click.

use std::f32::consts::FRAC_PI_2;

use serde::Serialize;

use super::Frame;

/// The duration of the fade at a cut that has no crossfade.
const CUT_FADE_MS: u32 = 8;

/// A section of a sound. The default is all of it. Times are in milliseconds.
///
/// With a crossfade, the output starts at `start_ms + crossfade_ms`, and the skipped part fades in while the
/// end fades out. The last frame is then followed seamlessly by the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Excerpt {
    pub(crate) start_ms: u32,
    /// `None` is the end of the sound.
    pub(crate) end_ms: Option<u32>,
    pub(crate) crossfade_ms: u32,
}

/// Applies an [`Excerpt`] to consecutive blocks. It buffers only the frames that are faded.
pub(super) struct ExcerptFilter {
    /// The index of the next input frame.
    position: u64,
    start: u64,
    end: u64,
    has_crossfade: bool,
    fade_frame_count: usize,
    /// The first `fade_frame_count` frames of the section, if there is a crossfade.
    head: Vec<Frame>,
    /// The latest frames, which are withheld because they may be the end of the section.
    tail: Vec<Frame>,
}

impl ExcerptFilter {
    pub(super) fn new(excerpt: Excerpt, rate: u32) -> Self {
        let count_frames = |milliseconds: u32| u64::from(milliseconds) * u64::from(rate) / 1000;
        let fade_ms = match excerpt {
            Excerpt { start_ms: 0, end_ms: None, crossfade_ms: 0 } => 0,
            Excerpt { crossfade_ms: 0, .. } => CUT_FADE_MS,
            Excerpt { crossfade_ms, .. } => crossfade_ms,
        };
        Self {
            position: 0,
            start: count_frames(excerpt.start_ms),
            end: excerpt.end_ms.map_or(u64::MAX, count_frames),
            has_crossfade: excerpt.crossfade_ms > 0,
            fade_frame_count: count_frames(fade_ms) as usize,
            head: Vec::new(),
            tail: Vec::new(),
        }
    }

    /// Returns whether later input is ignored.
    pub(super) fn is_complete(&self) -> bool {
        self.position >= self.end
    }

    /// Consumes `frames`, and returns the output frames that are final.
    pub(super) fn push_frames(&mut self, frames: &[Frame]) -> Vec<Frame> {
        for &frame in frames {
            if (self.start..self.end).contains(&self.position) {
                let offset = self.position - self.start;
                if offset >= self.fade_frame_count as u64 {
                    self.tail.push(frame);
                } else if self.has_crossfade {
                    self.head.push(frame);
                } else {
                    self.tail.push(frame.map(|sample| sample * offset as f32 / self.fade_frame_count as f32));
                }
            }
            self.position += 1;
        }
        // Draining only after `tail` has doubled keeps the cost of moving its remainder linear.
        if self.tail.len() < 2 * self.fade_frame_count {
            return Vec::new();
        }
        self.tail.drain(..self.tail.len() - self.fade_frame_count).collect()
    }

    /// Returns the remaining output frames.
    pub(super) fn finish(mut self) -> Vec<Frame> {
        let fade_frame_count = self.fade_frame_count.min(self.tail.len());
        let fade_start = self.tail.len() - fade_frame_count;
        let head = &self.head[self.head.len().saturating_sub(fade_frame_count)..];
        for (index, frame) in self.tail[fade_start..].iter_mut().enumerate() {
            // The two gains have constant power, because the overlapping parts are uncorrelated.
            let (head_gain, tail_gain) = (FRAC_PI_2 * (index + 1) as f32 / fade_frame_count as f32).sin_cos();
            let head_frame = head.get(index).copied().unwrap_or_default();
            *frame = [0, 1].map(|channel| frame[channel] * tail_gain + head_frame[channel] * head_gain);
        }
        self.tail
    }
}
