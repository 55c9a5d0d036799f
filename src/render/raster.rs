//! Rasterizes flat-coloured triangles through an orthographic camera and a depth buffer.

use image::{Rgba, RgbaImage};

/// The number of samples along each side of a pixel.
const SAMPLES_PER_SIDE: u32 = 2;
/// The fraction of the image's width or height that the scene fills.
const FILL_FRACTION: f32 = 0.88;

/// A position in a scene, whose z axis points down.
pub(super) type Point3 = [f32; 3];

/// One opaque, two-sided triangle.
#[derive(Clone, Copy)]
pub(super) struct Triangle {
    pub(super) corners: [Point3; 3],
    pub(super) colour: [u8; 3],
}

/// The direction from which a scene is seen. The scene is always centred and scaled to fit the image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    /// The rotation about the vertical axis, in radians.
    pub(crate) yaw: f32,
    /// The angle above the horizon, in radians.
    pub(crate) pitch: f32,
}

impl Default for Camera {
    /// Points the y axis, along which a gun's barrel lies, to the right.
    fn default() -> Self {
        Self { yaw: 1.3, pitch: 0.2 }
    }
}

impl Camera {
    /// Returns the unit vectors that point right, down and away from the camera.
    pub(super) fn compute_axes(self) -> [Point3; 3] {
        let (sin_yaw, cos_yaw) = self.yaw.sin_cos();
        let (sin_pitch, cos_pitch) = self.pitch.sin_cos();
        [
            [cos_yaw, sin_yaw, 0.0],
            [-sin_yaw * sin_pitch, cos_yaw * sin_pitch, cos_pitch],
            [sin_yaw * cos_pitch, -cos_yaw * cos_pitch, sin_pitch],
        ]
    }
}

/// Renders `triangles` on a transparent background of `width` by `height` pixels.
pub(super) fn render_triangles(
    triangles: impl Iterator<Item = Triangle> + Clone,
    camera: Camera,
    [width, height]: [u32; 2],
) -> RgbaImage {
    let axes = camera.compute_axes();
    let to_view_space =
        |point: Point3| axes.map(|axis| axis[0] * point[0] + axis[1] * point[1] + axis[2] * point[2]);
    let mut low = [f32::MAX; 2];
    let mut high = [f32::MIN; 2];
    for point in triangles.clone().flat_map(|triangle| triangle.corners).map(to_view_space) {
        low = [0, 1].map(|axis| low[axis].min(point[axis]));
        high = [0, 1].map(|axis| high[axis].max(point[axis]));
    }

    let mut target = SampleBuffer::new(width * SAMPLES_PER_SIDE, height * SAMPLES_PER_SIDE);
    let size = [target.colours.width() as f32, target.colours.height() as f32];
    let scale = FILL_FRACTION * (size[0] / (high[0] - low[0])).min(size[1] / (high[1] - low[1]));
    let to_screen_space = |point: Point3| {
        let [x, y] =
            [0, 1].map(|axis| (point[axis] - low[axis].midpoint(high[axis])) * scale + size[axis] / 2.0);
        [x, y, point[2]]
    };
    for Triangle { corners, colour } in triangles {
        target.fill_triangle(corners.map(to_view_space).map(to_screen_space), colour);
    }
    target.resolve_samples()
}

struct SampleBuffer {
    colours: RgbaImage,
    depths: Vec<f32>,
}

impl SampleBuffer {
    fn new(width: u32, height: u32) -> Self {
        Self { colours: RgbaImage::new(width, height), depths: vec![f32::MAX; (width * height) as usize] }
    }

    fn fill_triangle(&mut self, [a, b, c]: [Point3; 3], [red, green, blue]: [u8; 3]) {
        let compute_area = |from: Point3, to: Point3, x: f32, y: f32| {
            (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0])
        };
        let area = compute_area(a, b, c[0], c[1]);
        let (width, height) = self.colours.dimensions();
        let compute_range = |axis: usize, limit: u32| {
            a[axis].min(b[axis]).min(c[axis]) as u32
                ..(a[axis].max(b[axis]).max(c[axis]).ceil() as u32).min(limit)
        };
        for row in compute_range(1, height) {
            for column in compute_range(0, width) {
                let (x, y) = (column as f32 + 0.5, row as f32 + 0.5);
                let weight_a = compute_area(b, c, x, y) / area;
                let weight_b = compute_area(c, a, x, y) / area;
                let weight_c = 1.0 - weight_a - weight_b;
                let depth = weight_a * a[2] + weight_b * b[2] + weight_c * c[2];
                let nearest_depth = &mut self.depths[(row * width + column) as usize];
                // The tolerance closes the rounding gaps between adjacent triangles.
                if weight_a.min(weight_b).min(weight_c) >= -1e-4 && depth < *nearest_depth {
                    *nearest_depth = depth;
                    self.colours.put_pixel(column, row, Rgba([red, green, blue, u8::MAX]));
                }
            }
        }
    }

    /// Averages the samples of each pixel. Alpha is the covered fraction, and is not premultiplied.
    fn resolve_samples(&self) -> RgbaImage {
        const SIDE: u32 = SAMPLES_PER_SIDE;
        RgbaImage::from_fn(self.colours.width() / SIDE, self.colours.height() / SIDE, |x, y| {
            let mut sums = [0; 4];
            for index in 0..SIDE * SIDE {
                let Rgba(sample) = self.colours[(x * SIDE + index % SIDE, y * SIDE + index / SIDE)];
                sums = [0, 1, 2, 3].map(|channel| sums[channel] + u32::from(sample[channel]));
            }
            let covered_count = (sums[3] / 255).max(1);
            let [red, green, blue, _] = sums.map(|sum| (sum / covered_count) as u8);
            Rgba([red, green, blue, (sums[3] / (SIDE * SIDE)) as u8])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn render_triangles_keeps_nearest_colour_in_either_order() {
        let create_triangle =
            |y: f32, colour| Triangle { corners: [[-1.0, y, 1.0], [1.0, y, 1.0], [0.0, y, -1.0]], colour };
        let near = create_triangle(1.0, [255, 0, 0]);
        let far = create_triangle(-1.0, [0, 0, 255]);
        for triangles in [[near, far], [far, near]] {
            let image = render_triangles(triangles.into_iter(), Camera { yaw: 0.0, pitch: 0.0 }, [16, 16]);
            assert_eq!(image[(8, 8)], Rgba([255, 0, 0, 255]));
            assert_eq!(image[(0, 0)][3], 0);
        }
    }
}
