//! Streams one sound to the audio device.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, TrySendError};
use std::time::Duration;

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use crate::formats::audio::{Sound, SoundDecoder};
use crate::{Error, Result};

/// The audio backends. The null backend is excluded, because it reports success without a device.
const BACKENDS: [Backend; 8] = [
    Backend::Wasapi,
    Backend::DSound,
    Backend::CoreAudio,
    Backend::Sndio,
    Backend::Oss,
    Backend::PulseAudio,
    Backend::Alsa,
    Backend::Jack,
];
const POLL_INTERVAL: Duration = Duration::from_millis(30);
/// About a quarter of a second, so a full queue buffers more than one second.
const BLOCK_FRAMES: usize = 12_000;
const BLOCK_QUEUE_CAPACITY: usize = 6;

/// The listener's settings. They never affect the game.
#[derive(Clone, Copy)]
pub(super) struct PlayerOptions {
    /// The slider's position from 0 to 1. Its square is the gain.
    pub(super) volume: f32,
    pub(super) is_looping: bool,
}

impl Default for PlayerOptions {
    fn default() -> Self {
        Self { volume: 1.0, is_looping: false }
    }
}

/// Plays `sound` from `start_seconds`. `poll_options` regularly receives the position in seconds, and stops
/// playback by returning `None`.
pub(super) fn play_sound(
    sound: &Sound,
    start_seconds: f64,
    mut poll_options: impl FnMut(f64) -> Option<PlayerOptions>,
) -> Result<()> {
    let mut decoder = SoundDecoder::open(sound)?;
    let sample_rate = decoder.format.rate;
    decoder.skip_to_position((start_seconds * f64::from(sample_rate)) as u64)?;

    let (sender, receiver) = mpsc::sync_channel::<Vec<f32>>(BLOCK_QUEUE_CAPACITY);
    let played_frames = Arc::new(AtomicU64::new(decoder.get_position()));
    let frame_counter = played_frames.clone();
    let gain_bits = Arc::new(AtomicU32::new(0));
    let device_gain_bits = gain_bits.clone();
    let mut block = Vec::<f32>::new().into_iter();
    let fill_buffer = move |_, output: &mut [f32]| {
        output.fill(0.0);
        let gain = f32::from_bits(device_gain_bits.load(Relaxed));
        let mut sample_count: u64 = 0;
        for sample in output {
            if block.as_slice().is_empty()
                && let Ok(next_block) = receiver.try_recv()
            {
                block = next_block.into_iter();
            }
            let Some(value) = block.next() else { break };
            *sample = value * gain;
            sample_count += 1;
        }
        frame_counter.fetch_add(sample_count / 2, Relaxed);
    };
    let to_device_error =
        |_| Error::new_refused("There is no sound device to play on. Everything else works without one.");
    let context = ContextBuilder::new().preferred_backends(BACKENDS).build().map_err(to_device_error)?;
    let mut builder = DeviceBuilder::playback().f32();
    builder.context(&context).playback_channels(2).sample_rate(SampleRate::Custom(sample_rate));
    let mut device = builder.with_callback(fill_buffer).map_err(to_device_error)?;
    device.device_start().map_err(to_device_error)?;

    let mut pending_samples = Vec::new();
    let mut end_frame = played_frames.load(Relaxed);
    // The length of `sound` in frames, once playback has looped.
    let mut loop_len = u64::MAX;
    while let Some(options) =
        poll_options((played_frames.load(Relaxed) % loop_len) as f64 / f64::from(sample_rate))
    {
        gain_bits.store(options.volume.powi(2).to_bits(), Relaxed);
        while pending_samples.len() < 2 * BLOCK_FRAMES {
            if let Some(frames) = decoder.read_block()? {
                pending_samples.extend(frames.as_flattened());
                end_frame += frames.len() as u64;
            } else if options.is_looping && decoder.get_position() > 0 {
                loop_len = decoder.get_position();
                decoder = SoundDecoder::open(sound)?;
            } else {
                break;
            }
        }
        if pending_samples.is_empty() {
            // The longer final sleep lets the device's buffer drain.
            let is_finished = played_frames.load(Relaxed) >= end_frame;
            std::thread::sleep(if is_finished { 3 * POLL_INTERVAL } else { POLL_INTERVAL });
            if is_finished {
                break;
            }
        } else if let Err(TrySendError::Full(block) | TrySendError::Disconnected(block)) =
            sender.try_send(std::mem::take(&mut pending_samples))
        {
            pending_samples = block;
            std::thread::sleep(POLL_INTERVAL);
        }
    }
    Ok(())
}
