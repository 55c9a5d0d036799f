//! The title, artist and cover art in a sound's tags.

use std::io::{Read, Seek};

use symphonia::core::formats::FormatReader;
use symphonia::core::meta::well_known::METADATA_ID_ID3V1;
use symphonia::core::meta::{MetadataContainer, StandardTag, StandardVisualKey};

/// The maximum number of characters that are kept of a text tag.
const MAX_TEXT_LEN: usize = 200;

/// The tags of a sound. Text has no control characters and is not empty.
#[derive(Default)]
pub(crate) struct SongTags {
    pub(crate) title: Option<String>,
    pub(crate) artist: Option<String>,
    pub(crate) album: Option<String>,
    /// The encoded image of the front cover, or else of any embedded picture.
    pub(crate) cover: Option<Box<[u8]>>,
    /// The value of `iTunSMPB`, which holds the delay and padding of an AAC encoder.
    pub(super) itunes_gapless_info: Option<String>,
}

impl SongTags {
    /// Reads the INFO list of `source`, if it is a WAV file. Symphonia discards that list.
    pub(super) fn from_wav_info(source: &mut (impl Read + Seek)) -> Self {
        let mut tags = Self::default();
        for (id, value) in super::container::list_wav_info(source) {
            let field = match &id {
                b"INAM" => &mut tags.title,
                b"IART" => &mut tags.artist,
                b"IPRD" => &mut tags.album,
                _ => continue,
            };
            *field = sanitize_text(&String::from_utf8_lossy(&value));
        }
        tags
    }

    /// Merges every metadata revision of `reader`.
    pub(super) fn merge_revisions(&mut self, reader: &mut dyn FormatReader) {
        let mut metadata = reader.metadata();
        while let Some(revision) = metadata.current() {
            // ID3v1 truncates its text and declares no encoding, so it only fills missing fields.
            let is_fallback = revision.info.metadata == METADATA_ID_ID3V1;
            self.merge_container(&revision.media, is_fallback);
            for track in &revision.per_track {
                self.merge_container(&track.metadata, is_fallback);
            }
            if metadata.pop().is_none() {
                break;
            }
        }
    }

    fn merge_container(&mut self, container: &MetadataContainer, is_fallback: bool) {
        for tag in &container.tags {
            if tag.raw.key.ends_with("iTunSMPB") {
                self.itunes_gapless_info = Some(tag.raw.value.to_string());
            }
            let (field, text) = match &tag.std {
                Some(StandardTag::TrackTitle(text)) => (&mut self.title, text),
                Some(StandardTag::Artist(text)) => (&mut self.artist, text),
                Some(StandardTag::Album(text)) => (&mut self.album, text),
                _ => continue,
            };
            if (field.is_none() || !is_fallback)
                && let Some(text) = sanitize_text(text)
            {
                *field = Some(text);
            }
        }
        for visual in &container.visuals {
            if self.cover.is_none() || visual.usage == Some(StandardVisualKey::FrontCover) {
                self.cover = Some(visual.data.clone());
            }
        }
    }
}

fn sanitize_text(text: &str) -> Option<String> {
    let text: String = text.chars().filter(|character| !character.is_control()).take(MAX_TEXT_LEN).collect();
    (!text.trim().is_empty()).then(|| text.trim().into())
}
