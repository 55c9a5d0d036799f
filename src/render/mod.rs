//! A software renderer: scenes to pixels, without a GPU. No file here names a game.

mod font;
mod raster;
mod voxel;

pub(crate) use font::render_font_sample;
pub(crate) use raster::Camera;
pub(crate) use voxel::render_voxel_model;
