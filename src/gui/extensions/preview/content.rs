//! Decodes one input, or decodes and compares two, on a background thread.

use std::sync::Arc;

use eframe::egui::{Context, Id, TextureHandle};

use super::lines::TextView;
use super::model::{BoundingSphere, VoxelRenderer};
use super::picture::{self, ChannelMode, ImageTextures};
use crate::Progress;
use crate::formats::audio::{Sound, Waveform};
use crate::formats::media::Media;
use crate::formats::picture::PictureDifference;
use crate::gui::widgets;
use crate::gui::widgets::sound::AudioClip;
use crate::text::CountNoun;

/// The size above which text is shown as a hex dump, which needs no line index.
const MAX_TEXT_BYTES: usize = 16_000_000;

/// One file to preview.
pub(crate) struct PreviewInput {
    /// The display name, which is also passed to the decoder.
    pub(crate) name: String,
    /// The content, or the error from reading it.
    pub(crate) bytes: crate::Result<Vec<u8>>,
}

/// The decoded inputs of a preview, and their difference.
pub(crate) struct PreviewContent {
    /// One side, or sides A and B.
    pub(crate) sides: Vec<PreviewSide>,
    pub(crate) comparison: PreviewDiff,
    /// A one-line description of `comparison`.
    pub(crate) diff_summary: Option<String>,
}

/// One decoded input.
pub(crate) struct PreviewSide {
    pub(crate) name: String,
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) body: PreviewBody,
    pub(crate) caption: String,
    pub(crate) problem: Option<String>,
}

/// The displayable form of one input.
pub(crate) enum PreviewBody {
    Image(ImageTextures),
    Model(VoxelRenderer),
    Sound(Sound, Waveform),
    Text(TextView),
    Hex,
    Unreadable,
}

/// The difference between two inputs of the same media type.
pub(crate) enum PreviewDiff {
    None,
    Pixels(TextureHandle),
    Lines(TextView),
}

impl PreviewContent {
    /// Decodes `inputs`. Returns `None` if `progress` is cancelled.
    pub(crate) fn new(context: &Context, inputs: Vec<PreviewInput>, progress: &Progress) -> Option<Self> {
        let mut decoded = Vec::new();
        for PreviewInput { name, bytes } in inputs {
            progress.advance(1).ok()?;
            let bytes = bytes.map(Arc::<[u8]>::from);
            let media = bytes.as_ref().map_err(ToString::to_string).and_then(|bytes| {
                match Media::decode(&name, bytes).map_err(|error| error.to_string())? {
                    Media::Text(text) if text.len() > MAX_TEXT_BYTES => Ok(Media::Unknown),
                    media => Ok(media),
                }
            });
            decoded.push((name, bytes.ok(), media));
        }
        progress.advance(1).ok()?;
        let (comparison, diff_summary) = match &decoded[..] {
            [(_, Some(a), _), (_, Some(b), _)] if a == b => {
                (PreviewDiff::None, Some("The two are identical".into()))
            }
            [(_, Some(a), Ok(Media::Unknown)), (_, Some(b), Ok(Media::Unknown))] => {
                (PreviewDiff::None, Some(describe_byte_difference(a, b)))
            }
            [(.., Ok(a)), (.., Ok(b))] => compare_media(context, a, b),
            _ => (PreviewDiff::None, None),
        };
        let sides =
            decoded.into_iter().map(|(name, bytes, media)| PreviewSide::new(context, name, bytes, media));
        Some(Self { sides: sides.collect(), comparison, diff_summary })
    }

    pub(crate) fn iter_images(&self) -> impl Iterator<Item = &ImageTextures> {
        self.sides.iter().filter_map(|side| {
            if let PreviewBody::Image(picture) = &side.body { Some(picture) } else { None }
        })
    }

    pub(crate) fn iter_models(&self) -> impl Iterator<Item = &VoxelRenderer> {
        self.sides.iter().filter_map(|side| {
            if let PreviewBody::Model(renderer) = &side.body { Some(renderer) } else { None }
        })
    }

    pub(crate) fn compute_bounds(&self) -> BoundingSphere {
        BoundingSphere::from_models(&self.iter_models().collect::<Vec<_>>())
    }

    /// Returns the bytes of the side opposite to `side`, if it is shown as a hex dump.
    pub(crate) fn get_other_side_bytes(&self, side: usize) -> Option<&[u8]> {
        self.sides
            .get(side ^ 1)
            .filter(|other| matches!(other.body, PreviewBody::Hex))
            .map(|other| &*other.bytes)
    }

    /// Formats the name of `side`, with a prefix as in "A: hd.pk3" if there are two sides.
    pub(crate) fn format_title(&self, side: usize) -> String {
        format!("{}{}", self.get_side_prefix(side), self.sides[side].name)
    }

    pub(crate) fn get_side_prefix(&self, side: usize) -> &'static str {
        if self.sides.len() > 1 { ["A: ", "B: "][side % 2] } else { "" }
    }
}

fn compare_media(context: &Context, a: &Media, b: &Media) -> (PreviewDiff, Option<String>) {
    match (a, b) {
        (Media::Picture(a), Media::Picture(b)) => {
            let difference = PictureDifference::from_images(&a.pixels, &b.pixels);
            let texture = picture::upload_texture(context, &difference.pixels, ChannelMode::All);
            (PreviewDiff::Pixels(texture), Some(difference.to_string()))
        }
        (Media::Text(a), Media::Text(b)) => {
            let diff = TextView::from_diff(b, a);
            let diff_summary = diff.summary.clone();
            (PreviewDiff::Lines(diff), Some(diff_summary))
        }
        _ => (PreviewDiff::None, None),
    }
}

fn describe_byte_difference(a: &[u8], b: &[u8]) -> String {
    let differing_count = a.iter().zip(b).filter(|(a, b)| a != b).count() + a.len().abs_diff(b.len());
    let first_offset = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    format!(
        "{}, the first at {first_offset:#x}",
        CountNoun::new("byte differs", "bytes differ").format_count(differing_count)
    )
}

impl PreviewSide {
    pub(crate) fn get_clip(&self) -> Option<AudioClip<'_>> {
        let PreviewBody::Sound(sound, waveform) = &self.body else { return None };
        Some(AudioClip {
            id: Id::unique(self.bytes.as_ptr().addr()),
            name: &self.name,
            sound,
            waveform: Some(waveform),
        })
    }

    fn new(context: &Context, name: String, bytes: Option<Arc<[u8]>>, media: Result<Media, String>) -> Self {
        let problem = match &media {
            Ok(Media::Model(model)) => {
                model.rejection_reason.map(|cause| format!("OpenSpades refuses this model: {cause}."))
            }
            Ok(_) => None,
            Err(problem) => Some(problem.clone()),
        };
        let (description, body) = match media.unwrap_or(Media::Unknown) {
            Media::Picture(picture) => {
                (picture.to_string(), PreviewBody::Image(ImageTextures::new(context, picture)))
            }
            Media::Model(model) => (model.to_string(), PreviewBody::Model(VoxelRenderer::new(model))),
            Media::Sound(sound, waveform) => (
                format!("{:.2} s · {}", waveform.seconds, waveform.format),
                PreviewBody::Sound(sound, waveform),
            ),
            Media::Text(text) => {
                let lines = TextView::from_text(&text);
                (lines.summary.clone(), PreviewBody::Text(lines))
            }
            Media::Unknown => {
                ("Binary".into(), if bytes.is_some() { PreviewBody::Hex } else { PreviewBody::Unreadable })
            }
        };
        let caption = bytes
            .as_ref()
            .map(|bytes| format!("{description} · {}", widgets::format_size(bytes.len() as u64)));
        Self { name, bytes: bytes.unwrap_or_default(), body, caption: caption.unwrap_or_default(), problem }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn describe_byte_difference_counts_extra_bytes_when_lengths_differ() {
        assert_eq!(describe_byte_difference(b"abcd", b"abXdef"), "3 bytes differ, the first at 0x2");
    }
}
