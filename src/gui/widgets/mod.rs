//! The widgets that all tabs, extensions and dialogs share.

mod dialog;
mod favourite;
mod focus;
mod list;
mod menu;
mod name;
mod path;
pub(crate) mod sound;
mod suggestions;
mod thumbnail;
mod tile;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    self, Align, Button, Color32, Frame, Key, KeyboardShortcut, Label, Layout, Margin, Modifiers, Rect,
    Response, RichText, Role, ScrollArea, Sense, Stroke, TextEdit, Ui, UiBuilder, WidgetInfo, vec2,
};

pub(crate) use dialog::{
    consume_enter_key, set_default_focus, show_dialog, show_dialog_body, show_dialog_buttons,
};
pub(crate) use favourite::show_favourite_button;
pub(crate) use focus::{FocusRestorer, show_scroll_area};
pub(crate) use list::{RowCells, VirtualList};
pub(crate) use menu::{show_action_menu, show_context_menu, show_menu, show_menu_item, show_title_with_menu};
pub(crate) use name::{get_layer_name, shorten_name};
pub(crate) use path::{PathField, PathPickerMode, PathPrompt};
pub(crate) use thumbnail::{CANVAS_COLOUR, Thumbnail, create_texture};
pub(crate) use tile::{TILE_GAP, compute_tile_layout, paint_tile};

use super::theme::{self, CORNER_RADIUS, GAP, GUTTER, get_palette};
use crate::Progress;

/// Shows an accent-coloured button for the main action of a screen.
pub(crate) fn show_primary_button(ui: &mut Ui, text: &str) -> Response {
    let colours = get_palette(ui);
    let response = ui.add(
        Button::new(RichText::new(text).color(colours.on_accent)).fill(colours.accent).stroke(Stroke::NONE),
    );
    if response.has_focus() || response.hovered() {
        ui.painter().rect_stroke(
            response.rect,
            CORNER_RADIUS,
            Stroke::new(1.5, colours.accent_text),
            egui::StrokeKind::Outside,
        );
    }
    response
}

/// Creates a button that is visible on a tinted banner.
pub(crate) fn create_outlined_button<'a>(ui: &Ui, text: &'a str) -> Button<'a> {
    Button::new(text).fill(get_palette(ui).surface)
}

/// Consumes a press of `shortcut` with exactly its modifiers, unless a dialog is open.
pub(crate) fn consume_shortcut(ui: &Ui, shortcut: &KeyboardShortcut) -> bool {
    // Uses the event's modifiers, because Ctrl may already be released at the end of a slow frame.
    let is_exact = |event: &egui::Event| {
        matches!(event, egui::Event::Key { key, modifiers, pressed: true, .. }
            if *key == shortcut.logical_key && modifiers.matches_exact(shortcut.modifiers))
    };
    ui.memory(|memory| memory.top_modal_layer().is_none())
        && ui.input_mut(|input| input.events.iter().any(is_exact) && input.consume_shortcut(shortcut))
}

/// Shows a checkbox in the colours of [`RowCells::show_checkbox`].
pub(crate) fn show_checkbox(ui: &mut Ui, checked: &mut bool, text: &str) -> Response {
    let colours = get_palette(ui);
    let (fill, outline) =
        if *checked { (colours.accent, colours.accent) } else { (colours.field, colours.weak_text) };
    let output = ui.scope(|ui| {
        let widget_styles = &mut ui.visuals_mut().widgets;
        for (widget_style, outline) in [
            (&mut widget_styles.inactive, outline),
            (&mut widget_styles.hovered, colours.accent_text),
            (&mut widget_styles.active, colours.text),
        ] {
            // A menu's style has no outlines, so the width is set too.
            widget_style.bg_fill = fill;
            widget_style.bg_stroke = Stroke::new(1.0, outline);
            widget_style.fg_stroke.color = colours.on_accent;
            widget_style.corner_radius = 4.into();
        }
        ui.checkbox(checked, RichText::new(text).color(colours.text))
    });
    output.inner
}

/// Shows a link such as "and 12 more" if `remaining_count` is not 0, and returns whether it was clicked.
pub(crate) fn show_more_link(ui: &mut Ui, remaining_count: usize) -> bool {
    remaining_count > 0
        && ui.link(format!("and {} more", indicatif::HumanCount(remaining_count as u64))).clicked()
}

/// Shows `error` inline, in the error colour.
pub(crate) fn show_error(ui: &mut Ui, error: impl std::fmt::Display) {
    ui.add(Label::new(RichText::new(format!("⚠ {error}")).color(get_palette(ui).error)).wrap());
}

/// Shows a button that toggles `checked`.
pub(crate) fn show_toggle(ui: &mut Ui, checked: &mut bool, text: &str) -> Response {
    let label = if *checked { format!("✓ {text}") } else { text.into() };
    let mut response = ui.add(Button::new(label).selected(*checked));
    if response.clicked() {
        *checked = !*checked;
        response.mark_changed();
    }
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, *checked, text));
    response
}

pub(crate) fn show_text_field(
    ui: &mut Ui,
    text: &mut String,
    name: &str,
    hint: &str,
    width: f32,
) -> Response {
    let field = TextEdit::singleline(text)
        .hint_text(hint.to_owned())
        .margin(Margin::symmetric(10, 5))
        .desired_width(width);
    ui.add(field).accessible_name(name)
}

/// Selects all of `text` when `field` gains the focus, so that typing or pasting replaces it.
pub(crate) fn select_text_on_focus(ui: &Ui, field: &Response, text: &str) {
    if field.gained_focus() {
        select_text_range(ui, field.id, 0..text.chars().count());
    }
}

fn select_text_range(ui: &Ui, field: egui::Id, characters: std::ops::Range<usize>) {
    let mut state = TextEdit::load_state(ui.ctx(), field).unwrap_or_default();
    let range = CCursorRange::two(CCursor::new(characters.start), CCursor::new(characters.end));
    state.cursor.set_char_range(Some(range));
    state.store(ui.ctx(), field);
}

/// Shows a search field. Ctrl+F focuses it, Escape clears it, and Down or Enter moves the focus to the list.
pub(crate) fn show_search_box(ui: &mut Ui, text: &mut String, hint: &str) -> Response {
    let response = show_text_field(ui, text, hint, hint, (ui.available_width() * 0.25).clamp(130.0, 220.0));
    if consume_shortcut(ui, &KeyboardShortcut::new(Modifiers::COMMAND, Key::F)) {
        response.request_focus();
        select_text_range(ui, response.id, 0..text.chars().count());
    }
    if response.has_focus() && ui.input(|input| input.key_pressed(Key::ArrowDown)) {
        response.surrender_focus();
    }
    if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
        text.clear();
    }
    response
}

/// Shows the controls above a list. `right` is laid out from right to left, in a second row if it does not
/// fit beside `left`. Both receive `state`.
pub(crate) fn show_toolbar<S>(
    ui: &mut Ui,
    state: &mut S,
    left: impl FnOnce(&mut Ui, &mut S),
    right: impl FnOnce(&mut Ui, &mut S),
) {
    Frame::NONE.inner_margin(Margin::symmetric(GUTTER as i8, 10)).show(ui, |ui| {
        let id = ui.scope_id().with("right width");
        let required_width: f32 = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        let show_right_controls = |ui: &mut Ui, state: &mut S, wraps: bool| {
            let size = vec2(ui.available_size_before_wrap().x, ui.spacing().interact_size.y);
            let layout = Layout::right_to_left(Align::Center).with_main_wrap(wraps);
            let output = ui.allocate_ui_with_layout(size, layout, |ui| {
                right(ui, state);
                ui.min_rect().size()
            });
            let is_one_row = output.inner.y < 1.5 * size.y;
            if is_one_row && (output.inner.x - required_width).abs() > 1.0 {
                ui.data_mut(|data| data.insert_temp(id, output.inner.x));
                ui.request_repaint();
            }
        };
        let mut pending_right_controls = Some(show_right_controls);
        ui.horizontal_wrapped(|ui| {
            left(ui, state);
            if ui.available_size_before_wrap().x >= required_width
                && let Some(show_controls) = pending_right_controls.take()
            {
                show_controls(ui, state, false);
            }
        });
        if let Some(show_controls) = pending_right_controls {
            show_controls(ui, state, true);
        }
    });
}

/// Shows the inspector's `title` and `subtitle`.
pub(crate) fn show_title(ui: &mut Ui, title: &str, subtitle: &str) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.add(Label::new(RichText::new(title).heading()).wrap());
        ui.add(Label::new(RichText::new(subtitle).weak()).wrap().selectable(true));
    });
}

/// Shows `heading` in small capitals.
pub(crate) fn show_section_heading(ui: &mut Ui, heading: &str) {
    ui.add_space(GAP);
    ui.label(RichText::new(heading.to_uppercase()).size(11.0).extra_letter_spacing(0.8).weak());
}

pub(crate) fn show_hint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).small().weak()).wrap());
}

/// Shows `content` in a full-width outlined frame, which is clickable if it has an accessible `name`.
pub(crate) fn show_card(
    ui: &mut Ui,
    name: Option<&str>,
    outline: Option<Color32>,
    content: impl FnOnce(&mut Ui),
) -> Response {
    let sense = if name.is_some() { Sense::click() } else { Sense::hover() };
    let output = ui.scope_builder(UiBuilder::new().sense(sense), |ui| {
        let response = ui.response();
        let colours = get_palette(ui);
        let fill = if name.is_some() && response.hovered() { colours.hovered } else { Color32::TRANSPARENT };
        let outline =
            if response.has_focus() { colours.accent_text } else { outline.unwrap_or(colours.border) };
        let frame = Frame::NONE.inner_margin(Margin::symmetric(11, 8)).corner_radius(CORNER_RADIUS);
        frame.fill(fill).stroke(Stroke::new(1.0, outline)).show(ui, |ui| {
            ui.set_width(ui.available_width());
            content(ui);
        });
    });
    if let Some(name) = name {
        output.response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    }
    output.response
}

/// Shows `title` above a smaller `subtitle`, with the controls of `right` at the right edge.
pub(crate) fn show_two_line_label(ui: &mut Ui, title: &str, subtitle: &str, right: impl FnOnce(&mut Ui)) {
    // In a narrow card, a long subtitle gets a full-width row below the controls.
    let is_inline = !subtitle.is_empty() && (ui.available_width() > 240.0 || subtitle.len() < 30);
    let (height, layout) = if is_inline {
        (34.0, Layout::top_down(Align::Min))
    } else {
        (20.0, Layout::left_to_right(Align::Center))
    };
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.allocate_ui_with_layout(
            vec2(ui.available_width(), height),
            Layout::right_to_left(Align::Center),
            |ui| {
                right(ui);
                ui.with_layout(layout, |ui| {
                    let elided_title =
                        name::elide_to_width(ui, title, &theme::get_body_font(), ui.available_width());
                    let label = ui.add(Label::new(&*elided_title).extend());
                    if elided_title != title {
                        label.accessible_name(title).on_hover_text(title);
                    }
                    if is_inline {
                        show_hint(ui, subtitle);
                    }
                });
            },
        );
        if !is_inline && !subtitle.is_empty() {
            show_hint(ui, subtitle);
        }
    });
}

/// Paints `parts` from left to right in `rect`, each with a width proportional to its share of `total`.
pub(crate) fn paint_stacked_bar(
    ui: &Ui,
    rect: Rect,
    total: u32,
    parts: impl IntoIterator<Item = (u32, Color32)>,
) {
    let bar = Rect::from_center_size(rect.center(), vec2(rect.width(), 6.0));
    ui.painter().rect_filled(bar, 3, get_palette(ui).control);
    let mut left = bar.left();
    for (part, colour) in parts.into_iter().filter(|&(part, _)| part > 0) {
        // The minimum width keeps a very small part visible.
        let right = (left + (bar.width() * part as f32 / total.max(1) as f32).max(2.0)).min(bar.right());
        let visible = Rect::from_x_y_ranges(left.min(right - 2.0)..=right, bar.y_range());
        ui.painter().with_clip_rect(visible).rect_filled(bar, 3, colour);
        left = right;
    }
}

/// Shows a centred `heading`, `help_text` and `actions` instead of an empty list.
pub(crate) fn show_empty_state(ui: &mut Ui, heading: &str, help_text: &str, actions: impl FnOnce(&mut Ui)) {
    ui.vertical_centered(|ui| {
        ui.set_max_width(ui.available_width().min(460.0) - 2.0 * GUTTER);
        ui.add_space((ui.available_height() * 0.25).min(160.0));
        ui.label(RichText::new(heading).font(theme::get_semibold_font(15.0)));
        ui.add(Label::new(RichText::new(help_text).weak()).wrap());
        ui.add_space(GAP);
        actions(ui);
    });
}

/// Shows the stage, progress bar and Cancel link of a job. `default_label` is used until a stage begins.
pub(crate) fn show_progress(ui: &mut Ui, progress: &Progress, default_label: &str) {
    let progress_state = progress.get_snapshot();
    ui.label(if progress_state.label.is_empty() { default_label } else { &progress_state.label });
    let (rect, _) = ui.allocate_exact_size(vec2(110.0, 12.0), Sense::hover());
    let completed_permille =
        (progress_state.completed as f64 / progress_state.total.max(1) as f64 * 1000.0) as u32;
    paint_stacked_bar(ui, rect, 1000, [(completed_permille, get_palette(ui).accent_text)]);
    if ui.link("Cancel").clicked() {
        progress.cancel();
    }
    ui.request_repaint_after(std::time::Duration::from_millis(80));
}

/// Shows `lines` in a tinted banner, and returns whether its `button` was clicked.
pub(crate) fn show_banner(ui: &mut Ui, colour: Color32, lines: &[String], button: &str) -> bool {
    let frame =
        Frame::NONE.fill(colour.gamma_multiply(0.12)).inner_margin(Margin::symmetric(GUTTER as i8, 8));
    let output = frame.show(ui, |ui| {
        let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
        let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Min), |ui| {
            ui.spacing_mut().item_spacing = vec2(GUTTER, 4.0);
            let clicked = ui.add(create_outlined_button(ui, button)).clicked();
            ui.vertical(|ui| {
                ui.add_space(5.0);
                let height = ui.content_rect().height() * 0.16;
                ScrollArea::vertical().id_salt(button).min_scrolled_height(height).max_height(height).show(
                    ui,
                    |ui| {
                        ui.set_max_width(ui.available_width() - GAP);
                        for line in lines {
                            ui.add(Label::new(RichText::new(line)).wrap().selectable(true));
                        }
                    },
                );
            });
            clicked
        });
        row.inner
    });
    output.inner
}

/// Formats `bytes` in decimal units, as in "4 kB" or "2.1 MB".
pub(crate) fn format_size(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..999_500 => format!("{:.0} kB", bytes as f64 / 1e3),
        999_500..999_950_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_size_uses_next_unit_when_rounding_reaches_1000() {
        assert_eq!(format_size(999), "999 B");
        assert_eq!(format_size(999_499), "999 kB");
        assert_eq!(format_size(999_500), "1.0 MB");
        assert_eq!(format_size(999_950_000), "1.0 GB");
    }
}
