//! Detects and decodes media by content. Extensions are unreliable: a stock `.opus.weak` contains WAV, and
//! many `.tga` files contain JPEG.

use std::sync::Arc;

use super::audio::{Sound, Waveform};
use super::kv6::{self, VoxelModel};
use super::picture::{self, Picture};
use crate::{Error, Result};

/// The decoded content of a file, for previews.
pub enum Media {
    /// Text, decoded as UTF-8 unless it has a byte-order mark.
    Text(String),
    /// An image.
    Picture(Picture),
    /// Encoded audio and its waveform.
    Sound(Sound, Waveform),
    /// A voxel model.
    Model(VoxelModel),
    /// Binary data in an unrecognized format.
    Unknown,
}

impl Media {
    /// Decodes `bytes`. Fails if the format is recognized but the content is invalid. `name` is used in error
    /// messages.
    pub fn decode(name: &str, bytes: &Arc<[u8]>) -> Result<Self> {
        let decode_error = |format_name: &dyn std::fmt::Display, cause| {
            Error::new_invalid(name, format!("this {format_name} file cannot be shown, because {cause}."))
        };
        // Text is tested first, because it may start with a signature such as "BM" or "ID3".
        if let Some(text) = decode_text(bytes) {
            Ok(Self::Text(text))
        } else if bytes.starts_with(kv6::SIGNATURE) {
            VoxelModel::decode(bytes).map(Self::Model).map_err(|cause| decode_error(&"kv6", cause))
        } else if is_sound(bytes) {
            let sound = Sound::from_bytes(name, bytes.clone());
            Waveform::from_sound(&sound).map(|waveform| Self::Sound(sound, waveform))
        } else if let Some(format) = picture::PictureFormat::detect_format(bytes) {
            Picture::decode(format, bytes).map(Self::Picture).map_err(|cause| decode_error(&format, cause))
        } else {
            Ok(Self::Unknown)
        }
    }
}

/// Decodes `bytes` as text if the first 4,096 bytes have no control characters other than whitespace.
fn decode_text(bytes: &[u8]) -> Option<String> {
    let decode = |bytes| encoding_rs::UTF_8.decode(bytes).0;
    let prefix = decode(&bytes[..bytes.len().min(4096)]);
    // Some tools end a text file with NUL or Ctrl-Z.
    let body =
        if bytes.len() > 4096 { &prefix } else { prefix.strip_suffix(['\0', '\x1A']).unwrap_or(&prefix) };
    let is_binary = |character: char| character.is_ascii_control() && !character.is_ascii_whitespace();
    (!body.contains(is_binary)).then(|| decode(bytes).into())
}

/// Tests for an audio signature. The decoder's probe is unsuitable: it finds an MP3 frame in almost any large
/// file.
pub(super) fn is_sound(bytes: &[u8]) -> bool {
    let signatures: [(usize, &[u8]); 5] =
        [(8, b"WAVE"), (0, b"OggS"), (0, b"fLaC"), (0, b"ID3"), (4, b"ftyp")];
    let is_mp3 = matches!(bytes, [0xFF, 0xFB | 0xFA | 0xF3 | 0xF2 | 0xE3, ..]);
    is_mp3
        || signatures.iter().any(|&(offset, signature)| {
            bytes.get(offset..).is_some_and(|suffix| suffix.starts_with(signature))
        })
}
