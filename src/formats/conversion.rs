//! Converts a picture or a sound to the format that a path's extension names.

use std::io::Read;
use std::path::Path;

use super::audio::{Sound, SoundEncoding};
use super::media::is_sound;
use super::picture::PictureFormat;
use crate::{Error, IoContext, Progress, Result};

/// The maximum size of a file that is converted.
pub(crate) const MAX_INPUT_BYTES: u64 = 512 << 20;

/// A format that engines select by extension, whatever the content is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MediaFormat {
    /// An image format.
    Picture(PictureFormat),
    /// An audio format.
    Sound(SoundEncoding),
}

impl MediaFormat {
    /// Returns the format that the extension of `path` names.
    pub(crate) fn from_path(path: &[u8]) -> Option<Self> {
        let extension = &path[path.iter().rposition(|&byte| byte == b'.')? + 1..];
        Some(match &extension.to_ascii_lowercase()[..] {
            b"tga" => Self::Picture(PictureFormat::Tga),
            b"jpg" | b"jpeg" => Self::Picture(PictureFormat::Jpeg),
            b"png" => Self::Picture(PictureFormat::Png),
            b"bmp" => Self::Picture(PictureFormat::Bmp),
            b"pcx" => Self::Picture(PictureFormat::Pcx),
            b"dds" => Self::Picture(PictureFormat::Dds),
            b"wav" => Self::Sound(SoundEncoding::Wav),
            b"ogg" => Self::Sound(SoundEncoding::Vorbis),
            b"opus" => Self::Sound(SoundEncoding::Opus),
            _ => return None,
        })
    }

    /// Returns whether `header` starts any picture or sound.
    pub(crate) fn is_media(header: &[u8]) -> bool {
        PictureFormat::detect_format(header).is_some() || is_sound(header)
    }

    /// Converts `bytes` to this format. Returns `None` if every engine already loads them as this format.
    /// `is_mono` mixes a sound down to one channel. Errors name `path`. The result is deterministic.
    pub(crate) fn convert_bytes(
        self,
        path: &Path,
        bytes: &[u8],
        is_mono: bool,
        progress: &Progress,
    ) -> Result<Option<Vec<u8>>> {
        let create_error = |cause: String| Error::new_invalid(path, cause);
        match (self, PictureFormat::detect_format(bytes)) {
            (Self::Picture(target), Some(format)) => {
                let format_error =
                    |cause| create_error(format!("this {format} file cannot be used, because {cause}."));
                let pixels = format.decode(bytes).map_err(format_error)?;
                if format == target && format.is_portable(bytes) {
                    return Ok(None);
                }
                target.encode(&pixels).map(Some).map_err(format_error)
            }
            (Self::Picture(_), None) => Err(create_error(
                "this is not a picture that Pakstack reads. Choose a PNG, JPEG, TGA, BMP, PCX or DDS file."
                    .into(),
            )),
            (Self::Sound(_), Some(format)) if !is_sound(bytes) => {
                Err(create_error(format!("this is a {format} picture, and the game needs a sound.")))
            }
            (Self::Sound(encoding), _) => encoding.convert_sound(path, bytes, is_mono, progress),
        }
    }

    /// Writes `input` to `output` in this format, and returns a note if it was converted. A sound that
    /// replaces a mono `original` becomes mono, because engines position only mono sounds.
    pub(crate) fn convert_file(
        self,
        input: &Path,
        output: &Path,
        original: Option<&[u8]>,
        progress: &Progress,
    ) -> Result<Option<String>> {
        let file = std::fs::File::open(input).with_path_context("read", input)?;
        if file.metadata().with_path_context("read", input)?.len() > MAX_INPUT_BYTES {
            let limit = MAX_INPUT_BYTES >> 20;
            return Err(Error::new_invalid(input, format!("it is over the limit of {limit} MiB.")));
        }
        let mut bytes = Vec::new();
        file.take(MAX_INPUT_BYTES).read_to_end(&mut bytes).with_path_context("read", input)?;
        let is_mono = original.is_some_and(|original| {
            is_sound(original) && SoundEncoding::is_mono(&Sound::from_bytes(input, original))
        });
        let converted = self.convert_bytes(input, &bytes, is_mono, progress)?;
        std::fs::write(output, converted.as_ref().unwrap_or(&bytes)).with_path_context("write", output)?;
        Ok(converted.map(|_| match self {
            Self::Picture(format) => format!("converted to {format}"),
            Self::Sound(encoding) => format!("converted to {}", encoding.get_name()),
        }))
    }
}
