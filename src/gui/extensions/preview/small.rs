//! The inline preview in the inspector.

use eframe::egui::{Button, CursorIcon, Label, Painter, Rect, RichText, Role, Sense, Ui, WidgetInfo, vec2};

use super::content::{PreviewBody, PreviewContent, PreviewDiff, PreviewSide};
use super::lines;
use super::model::OrbitCamera;
use super::picture::{self, ChannelMode};
use crate::gui::theme::{CORNER_RADIUS, get_palette};
use crate::gui::widgets;
use crate::gui::widgets::sound;

const TEXT_HEIGHT: f32 = 200.0;

/// Shows `content`, and returns whether the user requested the large preview.
pub(crate) fn show_inline_preview(ui: &mut Ui, content: &PreviewContent) -> bool {
    let side_count = content.sides.len();
    let mut should_enlarge = false;
    if let PreviewDiff::Lines(diff) = &content.comparison {
        diff.show_rows(ui, TEXT_HEIGHT);
    } else if content.iter_images().count() + content.iter_models().count() == 2 {
        show_columns(ui, content, |ui, index| should_enlarge |= show_side(ui, content, index));
    } else {
        for index in 0..side_count {
            should_enlarge |= ui.push_id(index, |ui| show_side(ui, content, index)).inner;
        }
    }
    if let Some(summary) = &content.diff_summary {
        widgets::show_hint(ui, summary);
    }
    ui.horizontal_wrapped(|ui| {
        should_enlarge |= ui.button(if side_count > 1 { "Compare…" } else { "Enlarge…" }).clicked();
        show_sound_switch(ui, content);
    });

    should_enlarge
}

/// Calls `show_column` in one column for each side of `content`.
pub(crate) fn show_columns(
    ui: &mut Ui,
    content: &PreviewContent,
    mut show_column: impl FnMut(&mut Ui, usize),
) {
    ui.columns(content.sides.len().max(1), |columns| {
        for (index, ui) in columns.iter_mut().enumerate().take(content.sides.len()) {
            // The layout of a column justifies wrapped text; `vertical` resets that.
            ui.push_id(index, |ui| ui.vertical(|ui| show_column(ui, index)));
        }
    });
}

/// Shows a button that continues playback at the same position in the other of two sounds.
pub(crate) fn show_sound_switch(ui: &mut Ui, content: &PreviewContent) {
    let [a, b] = &content.sides[..] else { return };
    let Some((a, b)) = a.get_clip().zip(b.get_clip()) else { return };
    let playing = [(&a, &b), (&b, &a)]
        .into_iter()
        .find_map(|(from, to)| Some((sound::poll_playback_position(ui.ctx(), from.id)?, to)));
    let button = ui.add_enabled(playing.is_some(), Button::new("Switch A and B"));
    if button.clicked()
        && let Some((time, other)) = playing
    {
        other.start_playback(ui.ctx(), time);
    }
    button.on_disabled_hover_text("Play one, then hear the other from the same moment");
}

/// Shows the side at `index`, and returns whether its thumbnail was clicked.
fn show_side(ui: &mut Ui, content: &PreviewContent, index: usize) -> bool {
    let side = &content.sides[index];
    let name = content.format_title(index);
    let clicked = match &side.body {
        PreviewBody::Image(picture) => show_thumbnail(ui, &name, |ui, painter, rect| {
            let texture = picture.get_texture(ui.ctx(), ChannelMode::All);
            picture::paint_image(ui, painter, texture, picture::fit_rect(rect, picture.get_size()));
        }),
        PreviewBody::Model(model) => show_thumbnail(ui, &name, |ui, painter, rect| {
            let rect = Rect::from_center_size(rect.center(), vec2(rect.width(), rect.width().min(220.0)));
            OrbitCamera::default().paint_model(ui, painter, rect, model, content.compute_bounds());
        }),
        _ => {
            show_unscaled_body(ui, content, index, TEXT_HEIGHT / content.sides.len() as f32);
            false
        }
    };
    // A half-width column fits only the first part of the caption.
    let is_narrow = ui.available_width() < 200.0;
    let caption = if is_narrow {
        side.caption.split(" · ").next().unwrap_or_default().to_owned()
    } else {
        format!("{}{}", content.get_side_prefix(index), side.caption)
    };
    show_caption(ui, &caption, side);
    clicked
}

fn show_thumbnail(ui: &mut Ui, name: &str, paint: impl FnOnce(&Ui, &Painter, Rect)) -> bool {
    let width = ui.available_width();
    let (response, painter) = ui.allocate_painter(vec2(width, width.min(180.0)), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Thumbnail of {name}")));
    painter.rect_filled(response.rect, CORNER_RADIUS, get_palette(ui).field);
    paint(ui, &painter, response.rect);
    response.on_hover_cursor(CursorIcon::ZoomIn).clicked()
}

/// Shows the side at `index` if it is text, binary data or a sound, which look the same in both previews.
pub(crate) fn show_unscaled_body(ui: &mut Ui, content: &PreviewContent, index: usize, height: f32) {
    let side = &content.sides[index];
    match &side.body {
        PreviewBody::Text(lines) => lines.show_rows(ui, height),
        PreviewBody::Hex => {
            lines::show_hex_dump(ui, height, &side.bytes, content.get_other_side_bytes(index))
        }
        PreviewBody::Sound(..) => {
            let colour = if index == 0 { get_palette(ui).accent_text } else { get_palette(ui).weak_text };
            if let Some(clip) = side.get_clip() {
                clip.show_player(ui, colour);
            }
        }
        PreviewBody::Image(_) | PreviewBody::Model(_) | PreviewBody::Unreadable => {}
    }
}

pub(crate) fn show_caption(ui: &mut Ui, caption: &str, side: &PreviewSide) {
    widgets::show_hint(ui, caption);
    if let Some(problem) = &side.problem {
        ui.add(
            Label::new(RichText::new(format!("⚠ {problem}")).small().color(get_palette(ui).warning)).wrap(),
        );
    }
}
