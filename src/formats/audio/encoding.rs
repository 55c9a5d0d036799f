//! Conversion of a sound effect to the encoding that its extension names.

use std::num::{NonZeroU8, NonZeroU32};
use std::path::Path;

use vorbis_rs::VorbisEncoderBuilder;

use super::convert::{create_conversion_error, visit_blocks};
use super::to_opus::convert_to_opus;
use super::{Sound, SoundDecoder};
use crate::{Error, Progress, Result};

/// The maximum number of decoded samples, which is 50 minutes of CD audio.
const MAX_SAMPLE_COUNT: usize = 1 << 28;
/// The offset of the first packet in an Ogg page with one segment.
const OGG_PACKET_OFFSET: usize = 28;

/// An audio encoding that engines select by extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SoundEncoding {
    /// PCM in a RIFF container.
    Wav,
    /// Ogg Vorbis.
    Vorbis,
    /// Ogg Opus.
    Opus,
}

impl SoundEncoding {
    /// Returns the name that users know.
    pub(crate) fn get_name(self) -> &'static str {
        match self {
            Self::Wav => "WAV",
            Self::Vorbis => "Ogg Vorbis",
            Self::Opus => "Opus",
        }
    }

    /// Returns whether `sound` is valid and has one channel.
    pub(crate) fn is_mono(sound: &Sound) -> bool {
        SoundDecoder::open(sound).is_ok_and(|decoder| decoder.format.channels == 1)
    }

    /// Returns whether `bytes` start with this encoding, in the variant that every engine supports.
    fn is_portable(self, bytes: &[u8]) -> bool {
        let has_text = |offset: usize, text: &[u8]| bytes.get(offset..offset + text.len()) == Some(text);
        match self {
            // The format tag 1 is integer PCM, and the last field is the number of bits in a sample.
            Self::Wav => has_text(8, b"WAVEfmt ") && matches!(bytes.get(20..36), Some([1, 0, .., 8 | 16, 0])),
            Self::Vorbis => has_text(OGG_PACKET_OFFSET, b"\x01vorbis"),
            Self::Opus => has_text(OGG_PACKET_OFFSET, b"OpusHead"),
        }
    }

    /// Converts `bytes` to this encoding, with one channel if `is_mono` or the input has one. Returns `None` if
    /// they need no conversion. Errors name `path`.
    pub(crate) fn convert_sound(
        self,
        path: &Path,
        bytes: &[u8],
        is_mono: bool,
        progress: &Progress,
    ) -> Result<Option<Vec<u8>>> {
        let sound = Sound::from_bytes(path, bytes);
        let decoder = SoundDecoder::open(&sound)?;
        let rate = decoder.format.rate;
        let channel_count = if is_mono { 1 } else { decoder.format.channels.clamp(1, 2) };
        if self.is_portable(bytes) && channel_count == decoder.format.channels {
            return Ok(None);
        }
        let mut samples: Vec<f32> = Vec::new();
        visit_blocks(&sound, decoder, progress, 0, |block| {
            if channel_count == 1 {
                samples.extend(block.iter().map(|&[left, right]| left.midpoint(right)));
            } else {
                samples.extend(block.as_flattened());
            }
            if samples.len() > MAX_SAMPLE_COUNT {
                return Err(Error::new_invalid(
                    path,
                    "this sound is too long to convert. Use a shorter one.",
                ));
            }
            Ok(())
        })?;
        let encode_as_wav = || encode_wav(&samples, channel_count as u32, rate);
        Ok(Some(match self {
            Self::Wav => encode_as_wav(),
            Self::Vorbis => encode_vorbis(&samples, channel_count, rate)?,
            Self::Opus => convert_to_opus(&Sound::from_bytes(path, encode_as_wav()), progress)?,
        }))
    }
}

/// Encodes the interleaved `samples` as 16-bit PCM.
fn encode_wav(samples: &[f32], channel_count: u32, rate: u32) -> Vec<u8> {
    let data_size = samples.len() as u32 * 2;
    let frame_size = channel_count * 2;
    let format = [16, 1 | channel_count << 16, rate, rate.saturating_mul(frame_size), frame_size | 16 << 16];
    let mut bytes = [
        &b"RIFF"[..],
        &(data_size + 36).to_le_bytes(),
        b"WAVEfmt ",
        format.map(u32::to_le_bytes).as_flattened(),
        b"data",
        &data_size.to_le_bytes(),
    ]
    .concat();
    bytes.extend(samples.iter().flat_map(|sample| ((sample * 32768.0).round() as i16).to_le_bytes()));
    bytes
}

/// Encodes the interleaved `samples` with a constant serial number, so that the result is deterministic.
fn encode_vorbis(samples: &[f32], channel_count: usize, rate: u32) -> Result<Vec<u8>> {
    let rate = NonZeroU32::try_from(rate).map_err(create_conversion_error)?;
    let channels = NonZeroU8::try_from(channel_count as u8).map_err(create_conversion_error)?;
    let mut encoder = VorbisEncoderBuilder::new_with_serial(rate, channels, Vec::new(), 1)
        .build()
        .map_err(create_conversion_error)?;
    for block in samples.chunks(4096) {
        let extract_channel =
            |index: usize| block[index..].iter().step_by(channel_count).copied().collect::<Vec<f32>>();
        let planes: Vec<Vec<f32>> = (0..channel_count).map(extract_channel).collect();
        encoder.encode_audio_block(planes).map_err(create_conversion_error)?;
    }
    encoder.finish().map_err(create_conversion_error)
}
