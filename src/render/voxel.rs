//! Converts a voxel model to triangles.

use image::RgbaImage;

use super::raster::{Camera, Triangle, render_triangles};
use crate::formats::kv6::{Voxel, VoxelModel};

/// The brightness of the faces normal to each axis, which makes edges visible.
const FACE_BRIGHTNESS: [f32; 3] = [0.88, 0.66, 1.0];
/// The value to which a black channel is raised, so that black models are shaded and visible.
const BLACK_LEVEL: f32 = 44.0;

/// Renders `model` on a transparent background whose width and height in pixels are `size`.
pub(crate) fn render_voxel_model(model: &VoxelModel, camera: Camera, size: [u32; 2]) -> RgbaImage {
    let [_, _, view_direction] = camera.compute_axes();
    let exposed_faces = model.compute_exposed_faces();
    let triangles = model.voxels.iter().zip(&exposed_faces).flat_map(|(voxel, exposed_faces)| {
        (0..3)
            .map(move |axis| (axis, usize::from(view_direction[axis] < 0.0)))
            .filter(move |&(axis, side)| exposed_faces[axis][side])
            .flat_map(move |(axis, side)| build_face(voxel, axis, side))
    });
    render_triangles(triangles, camera, size)
}

/// Builds the face of `voxel` that is normal to `axis`. `side` is 0 for the negative face and 1 otherwise.
fn build_face(voxel: &Voxel, axis: usize, side: usize) -> [Triangle; 2] {
    let [a, b, c, d] = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(|(u, v)| {
        let mut corner = voxel.position.map(|coordinate| coordinate as f32);
        corner[axis] += side as f32;
        corner[(axis + 1) % 3] += u;
        corner[(axis + 2) % 3] += v;
        corner
    });
    let colour = voxel.colour.map(|channel| {
        ((BLACK_LEVEL + f32::from(channel) * (1.0 - BLACK_LEVEL / 255.0)) * FACE_BRIGHTNESS[axis]) as u8
    });
    [[a, b, c], [b, c, d]].map(|corners| Triangle { corners, colour })
}
