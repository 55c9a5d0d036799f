//! Renders voxel models and their pivot through an orbit camera.

use std::f32::consts::FRAC_PI_2;
use std::sync::{Arc, Mutex, PoisonError};

use eframe::egui::{Align2, Button, Color32, Mesh, Painter, Pos2, Rect, Stroke, Ui, Vec2, vec2};

use super::input::{CanvasInput, allocate_canvas};
use crate::formats::kv6::VoxelModel;
use crate::gui::theme::{self, get_palette};

type Point3 = [f32; 3];

/// The brightness of the faces normal to each axis, which makes edges visible.
const FACE_BRIGHTNESS: [f32; 3] = [0.82, 0.66, 1.0];

/// The minimum value of a colour channel, so that black faces are shaded too.
const MIN_CHANNEL_VALUE: u8 = 28;

/// Builds and caches the screen-space mesh of one model.
pub(crate) struct VoxelRenderer {
    pub(crate) model: VoxelModel,
    exposed_faces: Vec<[[bool; 2]; 3]>,
    /// The latest mesh, which is valid until the projection changes.
    cached_mesh: Mutex<Option<(Projection, Arc<Mesh>)>>,
}

impl VoxelRenderer {
    pub(crate) fn new(model: VoxelModel) -> Self {
        Self { exposed_faces: model.compute_exposed_faces(), model, cached_mesh: Mutex::default() }
    }

    fn get_mesh(&self, projection: Projection) -> Arc<Mesh> {
        let mut cache = self.cached_mesh.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((cached_projection, mesh)) = &*cache
            && *cached_projection == projection
        {
            return mesh.clone();
        }
        let mesh = Arc::new(self.build_mesh(projection));
        *cache = Some((projection, mesh.clone()));
        mesh
    }

    /// Builds the mesh from back to front, which gives correct occlusion for equal cubes on a grid.
    fn build_mesh(&self, projection: Projection) -> Mesh {
        let Projection { axes, view_direction, .. } = projection;
        let compute_centre =
            |position: [i32; 3]| [0, 1, 2].map(|axis| position[axis] as f32 - self.model.pivot[axis]);
        let mut voxels: Vec<_> = self.model.voxels.iter().zip(&self.exposed_faces).collect();
        voxels.sort_by_cached_key(|(voxel, _)| {
            (compute_dot_product(compute_centre(voxel.position), view_direction) * -1024.0) as i64
        });
        let mut mesh = Mesh::default();
        for (voxel, exposed_faces) in voxels {
            let screen_centre = projection.project_point(compute_centre(voxel.position));
            for axis in (0..3).filter(|&axis| exposed_faces[axis][usize::from(view_direction[axis] < 0.0)]) {
                let [red, green, blue] = voxel
                    .colour
                    .map(|channel| (f32::from(channel.max(MIN_CHANNEL_VALUE)) * FACE_BRIGHTNESS[axis]) as u8);
                let face = screen_centre - axes[axis] * view_direction[axis].signum() / 2.0;
                let tangent = axes[(axis + 1) % 3];
                let bitangent = axes[(axis + 2) % 3];
                let first_index = mesh.vertices.len() as u32;
                for corner in
                    [tangent + bitangent, tangent - bitangent, bitangent - tangent, -tangent - bitangent]
                {
                    mesh.colored_vertex(face + corner / 2.0, Color32::from_rgb(red, green, blue));
                }
                mesh.add_triangle(first_index, first_index + 1, first_index + 2);
                mesh.add_triangle(first_index + 1, first_index + 2, first_index + 3);
            }
        }
        mesh
    }
}

/// The sphere that encloses several models when their pivots coincide.
#[derive(Clone, Copy)]
pub(crate) struct BoundingSphere {
    centre: Point3,
    diameter: f32,
}

impl BoundingSphere {
    pub(crate) fn from_models(renderers: &[&VoxelRenderer]) -> Self {
        let mut low = [0.0_f32; 3];
        let mut high = [0.0_f32; 3];
        for VoxelRenderer { model, .. } in renderers {
            for axis in 0..3 {
                low[axis] = low[axis].min(-0.5 - model.pivot[axis]);
                high[axis] = high[axis].max(model.size[axis] as f32 - 0.5 - model.pivot[axis]);
            }
        }
        let span = [0, 1, 2].map(|axis| high[axis] - low[axis]);
        Self {
            centre: [0, 1, 2].map(|axis| low[axis] + span[axis] / 2.0),
            diameter: compute_dot_product(span, span).sqrt().max(1.0),
        }
    }
}

/// An orthographic projection from model space, whose origin is the pivot, to the screen.
#[derive(Clone, Copy, PartialEq)]
struct Projection {
    pivot: Pos2,
    axes: [Vec2; 3],
    view_direction: Point3,
}

impl Projection {
    fn project_point(&self, point: Point3) -> Pos2 {
        (0..3).fold(self.pivot, |screen_position, axis| screen_position + self.axes[axis] * point[axis])
    }
}

fn compute_dot_product(a: Point3, b: Point3) -> f32 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

/// The camera for models. Both sides of a comparison share one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct OrbitCamera {
    yaw: f32,
    pitch: f32,
    zoom: f32,
}

impl Default for OrbitCamera {
    /// Points the y axis, along which a gun's barrel lies, to the right.
    fn default() -> Self {
        Self { yaw: 1.1, pitch: 0.4, zoom: 1.0 }
    }
}

impl OrbitCamera {
    pub(crate) fn show_controls(&mut self, ui: &mut Ui) {
        if ui.add_enabled(*self != Self::default(), Button::new("Reset the view")).clicked() {
            *self = Self::default();
        }
        ui.weak("Drag or use the arrow keys to turn. The axes meet at the pivot.");
    }

    pub(crate) fn show_model(
        &mut self,
        ui: &mut Ui,
        renderer: &VoxelRenderer,
        bounds: BoundingSphere,
        name: &str,
    ) {
        let (painter, CanvasInput { drag, zoom, .. }) = allocate_canvas(ui, name);
        self.yaw -= drag.x / 100.0;
        self.pitch = (self.pitch + drag.y / 100.0).clamp(-FRAC_PI_2, FRAC_PI_2);
        self.zoom = (self.zoom * zoom).clamp(0.25, 32.0);
        self.paint_model(ui, &painter, painter.clip_rect(), renderer, bounds);
    }

    pub(crate) fn paint_model(
        &self,
        ui: &Ui,
        painter: &Painter,
        rect: Rect,
        renderer: &VoxelRenderer,
        bounds: BoundingSphere,
    ) {
        let (sin_yaw, cos_yaw) = self.yaw.sin_cos();
        let (sin_pitch, cos_pitch) = self.pitch.sin_cos();
        let right = [cos_yaw, sin_yaw, 0.0];
        let down = [-sin_yaw * sin_pitch, cos_yaw * sin_pitch, cos_pitch];
        let view_direction = [sin_yaw * cos_pitch, -cos_yaw * cos_pitch, sin_pitch];
        let project = |point| vec2(compute_dot_product(point, right), compute_dot_product(point, down));
        let scale = rect.size().min_elem() / bounds.diameter * self.zoom;
        let directions = [0, 1, 2].map(|axis| vec2(right[axis], down[axis]));
        let pivot = rect.center() - project(bounds.centre) * scale;
        // A grey background keeps black models visible in the dark theme.
        painter.rect_filled(
            painter.clip_rect(),
            theme::CORNER_RADIUS,
            get_palette(ui).weak_text.gamma_multiply(0.45),
        );
        painter.add(renderer.get_mesh(Projection {
            pivot,
            axes: directions.map(|direction| direction * scale),
            view_direction,
        }));

        let colours = get_palette(ui);
        let length = rect.size().min_elem() / 8.0;
        for (direction, (name, colour)) in directions.into_iter().zip([
            ("x", colours.error),
            ("y", colours.success),
            ("z", colours.accent_text),
        ]) {
            let tip = pivot + direction * length;
            painter.line_segment([pivot, tip], Stroke::new(4.0, colours.field));
            painter.line_segment([pivot, tip], Stroke::new(2.0, colour));
            if length > 20.0 {
                painter.text(
                    tip + direction.normalized() * 9.0,
                    Align2::CENTER_CENTER,
                    name,
                    theme::get_semibold_font(13.0),
                    colour,
                );
            }
        }
        painter.circle(pivot, 3.0, colours.text, Stroke::new(1.0, colours.field));
    }
}
