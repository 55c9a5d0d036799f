//! The Bitmap_Z class on PC. Its pixel data has the DDS layout, so every conversion goes through DDS.

use std::fmt;
use std::io::Cursor;
use std::path::Path;

use dds::header::{Dx9Header, Header, ParseOptions};
use dds::{ColorFormat, DataLayout, DataRegion, Format, ImageView, Size};
use image::RgbaImage;

use super::{BigFileVersion, ByteOrder, GameTitle, ObjectContent};
use crate::formats::picture;
use crate::{Error, Result};

/// The maximum width or height of an imported image, which is also the limit of Direct3D 9 hardware.
const MAX_DIMENSION: u32 = 8192;

/// The supported pixel formats: the engine's format id, the DDS format and the label.
const PIXEL_FORMATS: [(u8, Format, &str); 4] = [
    (12, Format::B8G8R8A8_UNORM, "BGRA"),
    (13, Format::B8G8R8_UNORM, "BGR"),
    (14, Format::BC1_UNORM, "DXT1"),
    (16, Format::BC3_UNORM, "DXT5"),
];

/// The field offsets of a bitmap description in one game.
#[derive(Debug, PartialEq, Eq)]
struct BitmapLayout {
    /// The offset of the pixel data in the body. Zero means that the description is in the link header.
    data_offset: usize,
    /// The offset of the width, height and data size.
    sizes_offset: usize,
    /// The offset of the format id, followed by that of its duplicate, if there is one.
    format_offsets: &'static [usize],
    mip_count_offset: usize,
    alpha_offset: Option<usize>,
}

const FUEL_LAYOUT: BitmapLayout = BitmapLayout {
    data_offset: 0,
    sizes_offset: 6,
    format_offsets: &[30, 26],
    mip_count_offset: 27,
    alpha_offset: Some(31),
};
const RATATOUILLE_LAYOUT: BitmapLayout = BitmapLayout {
    data_offset: 20,
    sizes_offset: 0,
    format_offsets: &[12, 13],
    mip_count_offset: 16,
    alpha_offset: Some(15),
};
const WALL_E_LAYOUT: BitmapLayout = BitmapLayout {
    data_offset: 17,
    sizes_offset: 0,
    format_offsets: &[14],
    mip_count_offset: 15,
    alpha_offset: None,
};

/// The description of a Bitmap_Z object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bitmap {
    /// The width in pixels.
    pub(crate) width: u32,
    /// The height in pixels.
    pub(crate) height: u32,
    /// The number of mip levels, including the base level.
    pub(crate) mip_level_count: u32,
    /// Whether the bitmap has six faces.
    pub(crate) is_cube_map: bool,
    size: u32,
    format: u8,
    layout: &'static BitmapLayout,
}

impl Bitmap {
    pub(super) fn parse_description(
        version: BigFileVersion,
        link_header: &[u8],
        body: &[u8],
    ) -> Option<Self> {
        let (layout, description) = match version.find_pc_class_layout_title()? {
            GameTitle::Fuel | GameTitle::Up => (&FUEL_LAYOUT, link_header.get(..32)?),
            GameTitle::Ratatouille => (&RATATOUILLE_LAYOUT, body.get(..RATATOUILLE_LAYOUT.data_offset)?),
            GameTitle::WallE => (&WALL_E_LAYOUT, body.get(..WALL_E_LAYOUT.data_offset)?),
            GameTitle::ToyStory3 => return None,
        };
        let [width, height, size] =
            version.byte_order.create_field_reader(description, layout.sizes_offset).read_u32_array()?;
        let mip_level_count = u32::from(description[layout.mip_count_offset]) + 1;
        let format = description[layout.format_offsets[0]];
        Some(Self {
            width,
            height,
            mip_level_count,
            is_cube_map: layout.data_offset == 0 && description[4] == 2,
            size,
            format,
            layout,
        })
    }

    /// Returns whether the body contains a complete DDS file. Ratatouille and WALL-E mark it with a non-zero
    /// size.
    fn has_embedded_dds(&self) -> bool {
        self.layout.data_offset != 0 && self.size != 0
    }

    fn get_pixel_format(&self) -> Option<Format> {
        PIXEL_FORMATS.iter().find(|(format_id, ..)| *format_id == self.format).map(|&(_, format, _)| format)
    }

    pub(super) fn is_decodable(&self) -> bool {
        self.has_embedded_dds() || self.get_pixel_format().is_some()
    }

    /// Returns the number of mip levels to read. The mip layout of the older games is unknown, so it is 1
    /// there.
    fn get_stored_level_count(&self) -> u32 {
        if self.layout.data_offset == 0 { self.mip_level_count } else { 1 }
    }

    fn build_dds_header(&self) -> Option<Header> {
        build_dx9_header(
            Size::new(self.width, self.height),
            self.get_pixel_format()?,
            self.get_stored_level_count(),
            self.is_cube_map,
        )
    }

    pub(super) fn compute_body_size(&self) -> Option<u64> {
        let data_size = if self.has_embedded_dds() {
            self.size.into()
        } else if self.get_stored_level_count() == self.mip_level_count {
            DataLayout::from_header(&self.build_dds_header()?).ok()?.data_len()
        } else {
            return None;
        };
        data_size.checked_add(self.layout.data_offset as u64)
    }

    pub(super) fn to_dds(self, body: &[u8]) -> Result<Vec<u8>, String> {
        let mut file = Vec::new();
        if !self.has_embedded_dds() {
            let header =
                self.build_dds_header().ok_or(format!("pixel format {} is not understood", self.format))?;
            header.write(&mut file).map_err(|error| error.to_string())?;
        }
        file.extend(&body[self.layout.data_offset..]);
        Ok(file)
    }

    pub(super) fn to_png(self, body: &[u8]) -> Result<Vec<u8>, String> {
        let mut png = Cursor::new(Vec::new());
        picture::PictureFormat::Dds
            .decode(&self.to_dds(body)?)?
            .write_to(&mut png, image::ImageFormat::Png)
            .map_err(|error| error.to_string())?;
        Ok(png.into_inner())
    }

    /// Returns `original` with the image in `file`. A compatible DDS file is copied, and any other image is
    /// encoded in the format of `original`. `path` is used in error messages.
    pub(super) fn replace_image(
        &self,
        original: &ObjectContent,
        path: &Path,
        file: &[u8],
    ) -> Result<ObjectContent> {
        let create_error =
            |cause: String| Error::new_invalid(path, format!("this cannot replace a bitmap: {cause}."));
        let (header, pixels) = match self.parse_compatible_dds(file) {
            Some((header, pixels)) => (header, pixels.to_vec()),
            None if self.is_cube_map => {
                return Err(create_error("a cube map needs a DDS cube map in DXT1 or DXT5".into()));
            }
            None => {
                let format = picture::PictureFormat::detect_format(file)
                    .ok_or("it is not a PNG, JPEG, TGA, BMP or DDS file".into());
                format.and_then(|format| self.encode_image(&format.decode(file)?)).map_err(create_error)?
            }
        };
        self.build_content(original, &header, &pixels).map_err(create_error)
    }

    /// Returns whether `format` is a DXT format that this bitmap accepts. Uncompressed bitmaps of the older
    /// games accept none.
    fn is_supported_dxt_format(&self, format: Format) -> bool {
        let supports_compression = self.layout.data_offset == 0 || self.has_embedded_dds();
        supports_compression && is_dxt(format)
    }

    fn parse_compatible_dds<'a>(&self, mut file: &'a [u8]) -> Option<(Header, &'a [u8])> {
        let options = ParseOptions::new_permissive(Some(file.len() as u64));
        let source_header = Header::read(&mut file, &options).ok()?;
        let format = Format::from_header(&source_header)
            .ok()
            .filter(|&format| self.is_supported_dxt_format(format))?;
        let header = build_dx9_header(
            source_header.size(),
            format,
            source_header.mipmap_count().get(),
            self.is_cube_map,
        )?;
        let length = DataLayout::from_header(&header).ok()?.data_len();
        let is_compatible = source_header.is_cube_map() == self.is_cube_map && !source_header.is_volume();
        is_compatible.then_some((header, file.get(..usize::try_from(length).ok()?)?))
    }

    fn encode_image(&self, image: &RgbaImage) -> Result<(Header, Vec<u8>), String> {
        let size = Size::new(image.width(), image.height());
        let is_opaque = image.pixels().all(|pixel| pixel[3] == u8::MAX);
        let format = match self.get_pixel_format() {
            Some(Format::BC1_UNORM) if is_opaque => Format::BC1_UNORM,
            _ if self.is_supported_dxt_format(Format::BC3_UNORM) => Format::BC3_UNORM,
            Some(Format::B8G8R8_UNORM) if is_opaque => Format::B8G8R8_UNORM,
            _ => Format::B8G8R8A8_UNORM,
        };
        check_dimensions(size, format)?;
        // Generate mip levels down to the size of the original's smallest level.
        let max_mip_level = |width: u32, height: u32| width.max(height).max(1).ilog2();
        let level_count = if self.mip_level_count > 1 && self.is_supported_dxt_format(format) {
            (self.mip_level_count + max_mip_level(size.width, size.height))
                .saturating_sub(max_mip_level(self.width, self.height))
        } else {
            1
        };
        let header = build_dx9_header(
            size,
            format,
            level_count.clamp(1, max_mip_level(size.width, size.height) + 1),
            false,
        );
        let header = header.ok_or("it is empty")?;
        let view = ImageView::new(image.as_raw(), size, ColorFormat::RGBA_U8).ok_or("it is empty")?;
        let mut file = Vec::new();
        let encoded = dds::Encoder::new(&mut file, format, &header).and_then(|mut encoder| {
            encoder.mipmaps.generate = true;
            encoder.write_surface(view)?;
            encoder.finish()
        });
        encoded.map_err(|error| error.to_string())?;
        let pixels = file.split_off(4 + header.byte_len());
        Ok((header, pixels))
    }

    fn build_content(
        &self,
        original: &ObjectContent,
        header: &Header,
        pixels: &[u8],
    ) -> Result<ObjectContent, String> {
        let format = Format::from_header(header).map_err(|error| error.to_string())?;
        check_dimensions(header.size(), format)?;
        let format_id = PIXEL_FORMATS
            .iter()
            .find(|format_entry| format_entry.1 == format)
            .map_or(self.format, |format_entry| format_entry.0);
        let layout = self.layout;
        let mut link_header = original.link_header.clone();
        let mut body = original.body[..layout.data_offset].to_vec();
        if self.has_embedded_dds() {
            header.write(&mut body).map_err(|error| error.to_string())?;
        }
        body.extend(pixels);
        let size =
            if self.is_supported_dxt_format(format) { (body.len() - layout.data_offset) as u32 } else { 0 };
        let description = if layout.data_offset == 0 { &mut link_header } else { &mut body };
        ByteOrder::Little.write_fields(
            description,
            layout.sizes_offset,
            &[header.width(), header.height(), size],
        );
        description[layout.mip_count_offset] = (header.mipmap_count().get() - 1) as u8;
        // In a cube map, the duplicate format id is zero.
        for &offset in layout.format_offsets.iter().take(if self.is_cube_map { 1 } else { 2 }) {
            description[offset] = format_id;
        }
        let gained_alpha =
            format_id != self.format && matches!(format, Format::BC3_UNORM | Format::B8G8R8A8_UNORM);
        if let Some(offset) = layout.alpha_offset
            && gained_alpha
            && !self.is_cube_map
        {
            const BLENDED: u8 = 2;
            description[offset] = BLENDED;
        }
        Ok(ObjectContent { class: original.class, link_header, body })
    }
}

/// Builds a Direct3D 9 DDS header. Returns `None` if `size`, `format` or `level_count` is invalid.
fn build_dx9_header(size: Size, format: Format, level_count: u32, is_cube_map: bool) -> Option<Header> {
    let constructor = if is_cube_map { Dx9Header::new_cube_map } else { Dx9Header::new_image };
    let header = constructor(size.width, size.height, format.try_into().ok()?);
    (!size.is_empty() && level_count <= 32)
        .then_some(header.with_mipmap_count(level_count.try_into().ok()?).into())
}

fn is_dxt(format: Format) -> bool {
    matches!(format, Format::BC1_UNORM | Format::BC3_UNORM)
}

fn check_dimensions(Size { width, height }: Size, format: Format) -> Result<(), String> {
    if width.max(height) > MAX_DIMENSION {
        Err(format!("it is {width} × {height}, and the limit is {MAX_DIMENSION} a side"))
    } else if is_dxt(format) && !(width.is_multiple_of(4) && height.is_multiple_of(4)) {
        Err(format!("it is {width} × {height}, and DXT needs sides that are multiples of 4. Resize it"))
    } else {
        Ok(())
    }
}

impl fmt::Display for Bitmap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} × {}", self.width, self.height)?;
        match PIXEL_FORMATS.iter().find(|(format_id, ..)| *format_id == self.format) {
            Some((.., name)) => write!(f, " {name}")?,
            None => write!(f, " format {}", self.format)?,
        }
        f.write_str(if self.is_cube_map { " cube map" } else { "" })?;
        if self.mip_level_count > 1 { write!(f, ", {} levels", self.mip_level_count) } else { Ok(()) }
    }
}
