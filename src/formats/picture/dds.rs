//! The DirectDraw Surface (DDS) format.

use std::io::Cursor;

use dds::header::ParseOptions;
use dds::{ColorFormat, Decoder, ImageViewMut, Size};
use image::RgbaImage;

use super::{check_dimensions, format_corruption_message};

/// Decodes the base mip level of `file`. The faces of a cube map are arranged as a cross.
pub(crate) fn decode_dds(file: &[u8]) -> Result<RgbaImage, String> {
    let options = ParseOptions::new_permissive(Some(file.len() as u64));
    let mut decoder =
        Decoder::new_with_options(Cursor::new(file), &options).map_err(format_corruption_message)?;
    let face_size = decoder.main_size();
    let layout = decoder.layout();
    check_dimensions(face_size.width, face_size.height)?;
    if layout
        .pixel_info()
        .surface_bytes(face_size)
        .is_none_or(|required_size| required_size > file.len() as u64)
    {
        return Err(format_corruption_message("its pixels end early"));
    }
    let size =
        if layout.is_cube_map() { Size::new(4 * face_size.width, 3 * face_size.height) } else { face_size };
    check_dimensions(size.width, size.height)?;
    let mut image = RgbaImage::new(size.width, size.height);
    let view = ImageViewMut::new(&mut image, size, ColorFormat::RGBA_U8).ok_or("it has no pixels")?;
    let read_result =
        if layout.is_cube_map() { decoder.read_cube_map(view) } else { decoder.read_surface(view) };
    read_result.map(|()| image).map_err(format_corruption_message)
}
