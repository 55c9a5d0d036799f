//! Small pictures of images, models and fonts, which are kept in the cache.

use std::io::{Cursor, Read};
use std::path::PathBuf;

use image::{DynamicImage, ImageFormat, RgbaImage};

use crate::formats::kv6::{self, VoxelModel};
use crate::formats::picture::{Picture, PictureFormat};
use crate::model::GameSnapshot;
use crate::render::{self, Camera};
use crate::resolver::EntryRef;

const CACHE_NAMESPACE: &str = "thumbnail-1";
/// The size above which a file gets no thumbnail.
pub(crate) const MAX_SOURCE_BYTES: u64 = 64 << 20;
const JPEG_QUALITY: u8 = 88;

/// The file from which a thumbnail is made.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ThumbnailSource {
    /// An entry of a layer.
    Entry(EntryRef),
    /// A picture that came beside a mod in its download.
    File(PathBuf),
}

/// Returns the thumbnail of `source`, at most `max_size` pixels wide and high. Returns `None` if the file
/// cannot be read or has no picture.
pub(crate) fn load_thumbnail(
    snapshot: &GameSnapshot,
    source: &ThumbnailSource,
    max_size: u32,
) -> Option<RgbaImage> {
    let read_source = || match source {
        ThumbnailSource::Entry(entry) => snapshot.game.read_preview(snapshot, *entry, MAX_SOURCE_BYTES).ok(),
        ThumbnailSource::File(path) => {
            let mut bytes = Vec::new();
            std::fs::File::open(path).ok()?.take(MAX_SOURCE_BYTES).read_to_end(&mut bytes).ok()?;
            Some(bytes)
        }
    };
    let mut bytes = None;
    let (size, crc) = if let ThumbnailSource::Entry(entry) = source
        && let Some(crc) = snapshot.content.get_entry(*entry).get_crc()
    {
        (snapshot.content.get_entry(*entry).get_size(), crc)
    } else {
        let bytes = bytes.insert(read_source()?);
        (bytes.len() as u64, crc32fast::hash(bytes))
    };

    let key = (size, crc, max_size);
    if let Some(encoded) = snapshot.cache.read_value::<Vec<u8>>(CACHE_NAMESPACE, &key) {
        return PictureFormat::detect_format(&encoded)?.decode(&encoded).ok();
    }
    let thumbnail = render_thumbnail(&bytes.or_else(read_source)?, max_size)?;
    if let Ok(encoded) = encode_thumbnail(&thumbnail) {
        snapshot.cache.write_value(CACHE_NAMESPACE, &key, &encoded);
    }
    Some(thumbnail.into_rgba8())
}

/// Renders the file `bytes`. The result has an alpha channel only if a pixel may be transparent.
fn render_thumbnail(bytes: &[u8], max_size: u32) -> Option<DynamicImage> {
    let canvas_size = [max_size, max_size * 5 / 8];
    if bytes.starts_with(kv6::SIGNATURE) {
        let model = VoxelModel::decode(bytes).ok()?;
        return Some(render::render_voxel_model(&model, Camera::default(), canvas_size).into());
    }
    let Some(format) = PictureFormat::detect_format(bytes) else {
        return render::render_font_sample(bytes, canvas_size).map(DynamicImage::from);
    };
    let Picture { pixels, has_alpha, .. } = Picture::decode(format, bytes).ok()?;
    let mut image = DynamicImage::from(pixels);
    if image.width().max(image.height()) > max_size {
        image = image.thumbnail(max_size, max_size);
    }
    Some(if has_alpha { image } else { image.into_rgb8().into() })
}

fn encode_thumbnail(image: &DynamicImage) -> image::ImageResult<Vec<u8>> {
    let mut output = Cursor::new(Vec::new());
    if image.has_alpha() {
        image.write_to(&mut output, ImageFormat::Png)?;
    } else {
        image.write_with_encoder(image::codecs::jpeg::JpegEncoder::new_with_quality(
            &mut output,
            JPEG_QUALITY,
        ))?;
    }
    Ok(output.into_inner())
}
