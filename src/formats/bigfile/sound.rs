//! The Sound_Z class on PC: a 10-byte description and 16-bit PCM samples.

use std::fmt;
use std::path::Path;

use super::header::MAX_BODY_SIZE;
use super::{BigFileVersion, ByteOrder, GameTitle, ObjectContent};
use crate::formats::audio;
use crate::{Error, Result};

const DESCRIPTION_SIZE: usize = 10;
/// The offset of the description in FUEL's link header.
const LINK_DESCRIPTION_OFFSET: usize = 4;
const LOOPING_FLAG: u16 = 2;
const STEREO_FLAG: u16 = 4;

/// The description of a Sound_Z object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SoundInfo {
    /// The sample rate in Hz.
    pub(crate) rate: u32,
    size: u32,
    flags: u16,
    /// Whether the description is at the start of the body instead of in the link header.
    is_in_body: bool,
}

impl SoundInfo {
    pub(super) fn parse_description(
        version: BigFileVersion,
        link_header: &[u8],
        body: &[u8],
    ) -> Option<Self> {
        let (mut fields, is_in_body) = match version.find_pc_class_layout_title()? {
            GameTitle::Fuel => {
                (version.byte_order.create_field_reader(link_header, LINK_DESCRIPTION_OFFSET), false)
            }
            GameTitle::Ratatouille | GameTitle::WallE => {
                (version.byte_order.create_field_reader(body, 0), true)
            }
            GameTitle::Up | GameTitle::ToyStory3 => return None,
        };
        let [rate, size] = fields.read_u32_array()?;
        let flags = fields.read_u16()?;
        (rate > 0).then_some(Self { rate, size, flags, is_in_body })
    }

    /// Returns 1 for mono and 2 for stereo.
    pub(crate) fn get_channel_count(&self) -> u32 {
        if self.flags & STEREO_FLAG == 0 { 1 } else { 2 }
    }

    fn get_samples_offset(&self) -> usize {
        if self.is_in_body { DESCRIPTION_SIZE } else { 0 }
    }

    pub(super) fn compute_body_size(&self) -> u64 {
        self.get_samples_offset() as u64 + u64::from(self.size)
    }

    pub(super) fn to_wav(self, body: &[u8]) -> Vec<u8> {
        let samples = body.get(self.get_samples_offset()..).unwrap_or_default();
        let frame_size = 2 * self.get_channel_count();
        let size = self.size.min(samples.len() as u32) / frame_size * frame_size;
        let mut wav = b"RIFF....WAVEfmt ....................data....".to_vec();
        let format = [
            16,
            1 | self.get_channel_count() << 16,
            self.rate,
            self.rate.saturating_mul(frame_size),
            frame_size | 16 << 16,
        ];
        ByteOrder::Little.write_fields(&mut wav, 4, &[36 + size]);
        ByteOrder::Little.write_fields(&mut wav, 16, &format);
        ByteOrder::Little.write_fields(&mut wav, 40, &[size]);
        wav.extend(&samples[..size as usize]);
        wav
    }

    /// Returns `original` with the samples, sample rate and channel count of `file`. The looping flag is
    /// preserved.
    pub(super) fn replace_samples(
        &self,
        original: &ObjectContent,
        path: &Path,
        file: Vec<u8>,
    ) -> Result<ObjectContent> {
        let mut decoder = audio::SoundDecoder::open(&audio::Sound::from_bytes(path, file))?;
        let rate = decoder.format.rate;
        let channel_count = decoder.format.channels.min(2);
        let mut body = vec![0; self.get_samples_offset()];
        while let Some(frames) = decoder.read_block()? {
            let samples = frames.iter().flat_map(|frame| &frame[..channel_count]);
            body.extend(samples.flat_map(|sample| ((sample * 32768.0).round() as i16).to_le_bytes()));
            if body.len() > MAX_BODY_SIZE as usize {
                return Err(Error::new_invalid(
                    path,
                    "its samples are over the limit of 512 MiB. Use a shorter sound.",
                ));
            }
        }
        let size = (body.len() - self.get_samples_offset()) as u32;
        let flags = if channel_count == 2 { self.flags | STEREO_FLAG } else { self.flags & !STEREO_FLAG };
        let mut link_header = original.link_header.clone();
        let description =
            if self.is_in_body { &mut body[..] } else { &mut link_header[LINK_DESCRIPTION_OFFSET..] };
        ByteOrder::Little.write_fields(description, 0, &[rate, size]);
        description[8..DESCRIPTION_SIZE].copy_from_slice(&flags.to_le_bytes());
        Ok(ObjectContent { class: original.class, link_header, body })
    }
}

impl fmt::Display for SoundInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let seconds = f64::from(self.size) / f64::from(2 * self.get_channel_count()) / f64::from(self.rate);
        let channels = if self.get_channel_count() == 2 { "stereo" } else { "mono" };
        let looping = if self.flags & LOOPING_FLAG == 0 { "" } else { ", looping" };
        write!(f, "{seconds:.1} s, {} Hz {channels}{looping}", self.rate)
    }
}
