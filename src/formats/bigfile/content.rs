//! The content of an object, and its conversion to and from editable files.

use std::fmt;
use std::io::Read;
use std::path::Path;

use super::bitmap::Bitmap;
use super::header::MAX_BODY_SIZE;
use super::sound::SoundInfo;
use super::{BigFileVersion, NameHash, ObjectHeader};
use crate::{Error, IoContext, Result};

/// The decompressed content of an object. The link header may describe the body, so the two are replaced
/// together.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ObjectContent {
    /// The name of the object's class.
    pub class: NameHash,
    /// The class-specific data that precedes the body.
    pub link_header: Vec<u8>,
    /// The decompressed body.
    pub body: Vec<u8>,
}

/// The description of an object whose class layout is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MediaInfo {
    /// A Bitmap_Z.
    Bitmap(Bitmap),
    /// A Sound_Z.
    Sound(SoundInfo),
    /// A UserDefine_Z of `length` single-byte characters.
    Text {
        /// The length of the text in bytes.
        length: u32,
    },
}

/// A file format in which an object can be exported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ObjectExportFormat {
    /// The base level of a bitmap.
    Png,
    /// A bitmap with its mip levels.
    Dds,
    /// A sound as 16-bit PCM.
    Wav,
    /// The characters of a text.
    Text,
    /// The decompressed body.
    Body,
    /// The object header, link header and decompressed body.
    Object,
}

impl ObjectExportFormat {
    /// Returns the format's name in messages.
    pub(crate) fn get_label(self) -> &'static str {
        match self {
            Self::Png => "PNG",
            Self::Dds => "DDS",
            Self::Wav => "WAV",
            Self::Text => "text",
            Self::Body => "raw body",
            Self::Object => "whole object",
        }
    }
}

impl MediaInfo {
    /// Parses the description of an object of `class`. `body` may be empty if the description is in
    /// `link_header`.
    pub(crate) fn parse_description(
        version: BigFileVersion,
        class: NameHash,
        link_header: &[u8],
        body: &[u8],
    ) -> Option<Self> {
        match class {
            NameHash::BITMAP => Bitmap::parse_description(version, link_header, body).map(Self::Bitmap),
            NameHash::SOUND => SoundInfo::parse_description(version, link_header, body).map(Self::Sound),
            NameHash::TEXT => {
                version.byte_order.create_field_reader(body, 0).read_u32().map(|length| Self::Text { length })
            }
            _ => None,
        }
    }

    pub(super) fn is_in_body(version: BigFileVersion, class: NameHash) -> bool {
        class == NameHash::TEXT
            || matches!(class, NameHash::BITMAP | NameHash::SOUND) && version.has_media_description_in_body()
    }

    /// Returns the body size that the description implies, if it determines one.
    pub(super) fn compute_body_size(&self) -> Option<u64> {
        match self {
            Self::Bitmap(bitmap) => bitmap.compute_body_size(),
            Self::Sound(sound) => Some(sound.compute_body_size()),
            Self::Text { length } => Some(4 + u64::from(*length)),
        }
    }

    /// Lists the standard file formats for this object, the preferred one first.
    pub(crate) fn list_export_formats(&self) -> &'static [ObjectExportFormat] {
        match self {
            Self::Bitmap(bitmap) if bitmap.is_decodable() => {
                &[ObjectExportFormat::Png, ObjectExportFormat::Dds]
            }
            Self::Bitmap(_) => &[],
            Self::Sound(_) => &[ObjectExportFormat::Wav],
            Self::Text { .. } => &[ObjectExportFormat::Text],
        }
    }
}

impl fmt::Display for MediaInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bitmap(bitmap) => bitmap.fmt(f),
            Self::Sound(sound) => sound.fmt(f),
            Self::Text { length } => write!(f, "{length} characters"),
        }
    }
}

impl ObjectContent {
    /// Creates a UserDefine_Z that contains `text`.
    pub fn from_text(version: BigFileVersion, link_header: Vec<u8>, text: &[u8]) -> Self {
        Self {
            class: NameHash::TEXT,
            link_header,
            body: [&version.byte_order.encode_u32(text.len() as u32), text].concat(),
        }
    }

    /// Parses the media description, if the class layout is known for `version`.
    pub fn parse_media_info(&self, version: BigFileVersion) -> Option<MediaInfo> {
        MediaInfo::parse_description(version, self.class, &self.link_header, &self.body)
    }

    pub(super) fn build_header(&self, name: NameHash) -> ObjectHeader {
        ObjectHeader {
            link_size: self.link_header.len() as u32,
            size: self.body.len() as u32,
            compressed_size: 0,
            class: self.class,
            name,
        }
    }

    /// Encodes the object called `name` in `export_format`. Fails if its class does not support that format.
    pub fn export_bytes(
        &self,
        version: BigFileVersion,
        name: NameHash,
        export_format: ObjectExportFormat,
    ) -> Result<Vec<u8>> {
        let exported = match (export_format, self.parse_media_info(version)) {
            (ObjectExportFormat::Body, _) => Ok(self.body.clone()),
            (ObjectExportFormat::Object, _) => {
                Ok([&self.build_header(name).to_bytes(version.byte_order)[..], &self.link_header, &self.body]
                    .concat())
            }
            (ObjectExportFormat::Png, Some(MediaInfo::Bitmap(bitmap))) => bitmap.to_png(&self.body),
            (ObjectExportFormat::Dds, Some(MediaInfo::Bitmap(bitmap))) => bitmap.to_dds(&self.body),
            (ObjectExportFormat::Wav, Some(MediaInfo::Sound(sound))) => Ok(sound.to_wav(&self.body)),
            (ObjectExportFormat::Text, Some(MediaInfo::Text { length })) => {
                Ok(self.body[4..].iter().copied().take(length as usize).collect())
            }
            _ => Err("Pakstack does not know its layout in this game on this platform".into()),
        };
        exported.map_err(|cause| {
            Error::new_refused(format!(
                "Object {name} cannot be exported as {}: {cause}. Export it raw.",
                export_format.get_label()
            ))
        })
    }

    /// Converts the object to a DDS, WAV or text file if possible, and otherwise returns its body.
    pub fn into_preview_bytes(self, version: BigFileVersion) -> Vec<u8> {
        let export_format =
            self.parse_media_info(version).and_then(|media| media.list_export_formats().last());
        export_format
            .and_then(|&export_format| self.export_bytes(version, NameHash(0), export_format).ok())
            .unwrap_or(self.body)
    }

    /// Parses `bytes` in the format [`ObjectExportFormat::Object`].
    pub(crate) fn from_object_file(version: BigFileVersion, bytes: &[u8]) -> Option<Self> {
        let header = ObjectHeader::parse(bytes, version.byte_order, bytes.len() as u64).ok()?;
        let (link_header, body) = bytes[ObjectHeader::SIZE as usize..].split_at(header.link_size as usize);
        let is_complete_object = header.compressed_size == 0
            && header.get_total_size() == bytes.len() as u64
            && header.class != NameHash(0);
        is_complete_object.then(|| Self {
            class: header.class,
            link_header: link_header.into(),
            body: body.into(),
        })
    }

    /// Returns this object with the content of the file at `path`, which is in any [`ObjectExportFormat`] or
    /// any supported image or audio format.
    pub fn import_file(&self, version: BigFileVersion, path: &Path) -> Result<Self> {
        let file = std::fs::File::open(path).with_path_context("open", path)?;
        if file.metadata().with_path_context("read", path)?.len() > MAX_BODY_SIZE.into() {
            return Err(Error::new_invalid(path, "this is over the limit of 512 MiB for one object."));
        }
        let mut bytes = Vec::new();
        file.take(MAX_BODY_SIZE.into()).read_to_end(&mut bytes).with_path_context("read", path)?;
        self.import_bytes(version, path, bytes)
    }

    /// Like [`Self::import_file`], for content in memory. `path` is used in error messages.
    pub fn import_bytes(&self, version: BigFileVersion, path: &Path, bytes: Vec<u8>) -> Result<Self> {
        if let Some(complete_object) = Self::from_object_file(version, &bytes) {
            if complete_object.class == self.class {
                return Ok(complete_object);
            }
            let actual_class = complete_object.class.format_class_label();
            let expected_class = self.class.format_class_label();
            let cause = format!("this is a {actual_class}, so it cannot replace a {expected_class}.");
            return Err(Error::new_invalid(path, cause));
        }
        // A media file is treated as a raw body only if the current body is a media file too.
        let is_media_file = is_media_file(&bytes) && !is_media_file(&self.body);
        let raw = Self { class: self.class, link_header: self.link_header.clone(), body: bytes };
        let has_expected_size = raw.parse_media_info(version).and_then(|media| media.compute_body_size())
            == Some(raw.body.len() as u64);
        match self.parse_media_info(version) {
            _ if has_expected_size && !is_media_file => Ok(raw),
            Some(MediaInfo::Bitmap(bitmap)) => bitmap.replace_image(self, path, &raw.body),
            Some(MediaInfo::Sound(sound)) => sound.replace_samples(self, path, raw.body),
            Some(MediaInfo::Text { .. }) if is_media_file => {
                Err(Error::new_invalid(path, "this is a picture or a sound, so it cannot replace a text."))
            }
            Some(MediaInfo::Text { .. }) => {
                Ok(Self::from_text(version, raw.link_header, &strip_byte_order_mark(raw.body)))
            }
            None if is_media_file => Err(Error::new_invalid(
                path,
                format!(
                    "Pakstack cannot convert this to a {} of {}, whose layout it does not know. Give a raw body or a whole object.",
                    self.class.format_class_label(),
                    version.format_with_title()
                ),
            )),
            None => Ok(raw),
        }
    }
}

/// Detects image and audio files by signatures that are too long to start a text or raw body by chance.
fn is_media_file(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [b'I', b'D', b'3', 2..=4, 0, ..]
            | [0xFF, 0xD8, 0xFF, 0xDB | 0xE0 | 0xE1, ..]
            | [0, 0, _, _, b'f', b't', b'y', b'p', ..]
    ) || [b"RIFF", b"OggS", b"fLaC", b"DDS ", b"\x89PNG"].iter().any(|magic| bytes.starts_with(*magic))
}

/// Converts `text` to Windows-1252 if it has a byte-order mark, which the games would parse as part of the
/// first command.
fn strip_byte_order_mark(text: Vec<u8>) -> Vec<u8> {
    match encoding_rs::Encoding::for_bom(&text) {
        Some((encoding, _)) => encoding_rs::WINDOWS_1252.encode(&encoding.decode(&text).0).0.into_owned(),
        None => text,
    }
}
