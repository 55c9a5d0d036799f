//! The large preview, in a dialog that fills the window.

use eframe::egui::{
    Align, Context, CursorIcon, Label, Layout, Sense, Slider, Stroke, TextureHandle, Ui, Vec2, vec2,
};

use super::content::{PreviewBody, PreviewContent, PreviewDiff};
use super::model::OrbitCamera;
use super::picture::{self, ImageTextures, ImageViewport};
use super::small;
use crate::gui::theme::get_palette;
use crate::gui::widgets;

#[derive(Clone, Copy, PartialEq)]
enum ComparisonMode {
    SideBySide,
    Swipe,
    Difference,
}

/// The view state of the large preview.
pub(crate) struct LargePreview {
    /// The selected mode. `None` selects the default for the content.
    mode: Option<ComparisonMode>,
    /// The percentage of the image's width that shows A in swipe mode.
    swipe_percent: f32,
    viewport: ImageViewport,
    camera: OrbitCamera,
}

impl Default for LargePreview {
    fn default() -> Self {
        Self {
            mode: None,
            swipe_percent: 50.0,
            viewport: ImageViewport::default(),
            camera: OrbitCamera::default(),
        }
    }
}

impl LargePreview {
    /// Shows the dialog, and returns whether it was closed.
    pub(crate) fn show_dialog(
        &mut self,
        context: &Context,
        heading: &str,
        content: Option<&PreviewContent>,
        controls: impl FnOnce(&mut Ui),
    ) -> bool {
        let height = context.content_rect().height() - 130.0;
        widgets::show_dialog(context, heading, f32::INFINITY, |ui| {
            ui.allocate_ui(vec2(ui.available_width(), height), |ui| {
                ui.set_height(height);
                ui.horizontal(|ui| {
                    controls(ui);
                    if let Some(summary) = content.and_then(|content| content.diff_summary.as_ref()) {
                        ui.weak(summary);
                    }
                    if ui
                        .with_layout(Layout::right_to_left(Align::Center), |ui| ui.button("Close"))
                        .inner
                        .clicked()
                    {
                        ui.close();
                    }
                });
                match content {
                    Some(content) => self.show_content(ui, content),
                    None => widgets::show_hint(ui, "Reading…"),
                }
            });
        })
    }

    fn show_content(&mut self, ui: &mut Ui, content: &PreviewContent) {
        let mode = ui.horizontal_wrapped(|ui| self.show_toolbar(ui, content)).inner;
        let pictures: Vec<&ImageTextures> = content.iter_images().collect();
        // Both images are scaled to the size of the larger, as the game would map them onto one surface.
        let sizes = pictures.iter().map(|picture| picture.get_size());
        let size = sizes.reduce(|a, b| if b.x * b.y > a.x * a.y { b } else { a }).unwrap_or(Vec2::ONE);
        match (mode, &content.comparison, &pictures[..]) {
            (ComparisonMode::Difference, PreviewDiff::Lines(diff), _) => {
                diff.show_rows(ui, ui.available_height())
            }
            (ComparisonMode::Difference, PreviewDiff::Pixels(difference), _) => {
                self.show_difference(ui, difference, size)
            }
            (ComparisonMode::Swipe, _, &[a, b]) => self.show_swipe(ui, content, [a, b], size),
            // Sounds are stacked vertically, so that their time axes align.
            _ if content.sides.iter().all(|side| side.get_clip().is_some()) => {
                for index in 0..content.sides.len() {
                    self.show_side(ui, content, index, size);
                }
            }
            _ => small::show_columns(ui, content, |ui, index| self.show_side(ui, content, index, size)),
        }
    }

    fn show_toolbar(&mut self, ui: &mut Ui, content: &PreviewContent) -> ComparisonMode {
        let modes: &[ComparisonMode] = match content.comparison {
            PreviewDiff::None => &[],
            PreviewDiff::Pixels(_) => {
                &[ComparisonMode::SideBySide, ComparisonMode::Swipe, ComparisonMode::Difference]
            }
            PreviewDiff::Lines(_) => &[ComparisonMode::Difference, ComparisonMode::SideBySide],
        };
        let selected_mode = self.mode.filter(|mode| modes.contains(mode));
        let mut mode = selected_mode.or(modes.first().copied()).unwrap_or(ComparisonMode::SideBySide);
        for &choice in modes {
            let name = match choice {
                ComparisonMode::SideBySide => "Side by side",
                ComparisonMode::Swipe => "Swipe",
                ComparisonMode::Difference => "Difference",
            };
            if ui.selectable_value(&mut mode, choice, name).clicked() {
                self.mode = Some(choice);
            }
        }
        if content.iter_images().next().is_some() {
            if !modes.is_empty() {
                ui.separator();
            }
            let has_alpha = content.iter_images().any(|image| image.picture.has_alpha);
            self.viewport.show_controls(ui, has_alpha && mode != ComparisonMode::Difference);
        }
        if content.iter_models().next().is_some() {
            self.camera.show_controls(ui);
        }
        small::show_sound_switch(ui, content);
        mode
    }

    fn show_side(&mut self, ui: &mut Ui, content: &PreviewContent, index: usize, size: Vec2) {
        let name = content.format_title(index);
        ui.add(Label::new(&name).truncate());
        small::show_caption(ui, &content.sides[index].caption, &content.sides[index]);
        match &content.sides[index].body {
            PreviewBody::Image(picture) => {
                self.viewport.show_image(ui, picture, size, &format!("Picture {name}"))
            }
            PreviewBody::Model(model) => {
                self.camera.show_model(ui, model, content.compute_bounds(), &format!("Model {name}"))
            }
            _ => small::show_unscaled_body(ui, content, index, ui.available_height()),
        }
    }

    fn show_swipe(
        &mut self,
        ui: &mut Ui,
        content: &PreviewContent,
        pictures: [&ImageTextures; 2],
        size: Vec2,
    ) {
        ui.horizontal(|ui| {
            ui.label(content.format_title(0));
            ui.spacing_mut().slider_width = ui.available_width() / 2.0;
            ui.add(Slider::new(&mut self.swipe_percent, 0.0..=100.0).show_value(false))
                .accessible_name("Swipe position");
            ui.label(content.format_title(1));
        });
        let (painter, image_rect) = self.viewport.allocate_canvas(ui, size, "A on the left, B on the right");
        let visible = image_rect.intersect(painter.clip_rect());
        let (left, right) = visible.split_left_right_at_fraction(self.swipe_percent / 100.0);
        for (picture, half) in pictures.into_iter().zip([left, right]) {
            picture::paint_image(
                ui,
                &painter.with_clip_rect(half),
                picture.get_texture(ui.ctx(), self.viewport.channels),
                image_rect,
            );
        }
        painter.vline(left.right(), visible.y_range(), Stroke::new(2.0, get_palette(ui).accent_text));
        let divider = ui.interact(
            left.with_min_x(left.right()).expand2(vec2(8.0, 0.0)),
            ui.scope_id().with("divider"),
            Sense::DRAG,
        );
        if let Some(pointer) = divider
            .on_hover_cursor(CursorIcon::ResizeHorizontal)
            .accessible_name("Divider")
            .interact_pointer_pos()
        {
            self.swipe_percent =
                (100.0 * (pointer.x - visible.left()) / visible.width().max(1.0)).clamp(0.0, 100.0);
        }
    }

    fn show_difference(&mut self, ui: &mut Ui, difference: &TextureHandle, size: Vec2) {
        widgets::show_hint(
            ui,
            "Black where the two agree, and brighter the more they differ. Blue where both are transparent.",
        );
        let (painter, image_rect) = self.viewport.allocate_canvas(ui, size, "Picture of the difference");
        picture::paint_image(ui, &painter, difference.id(), image_rect);
    }
}
