//! The waveform of a source song, with handles for the start and the end of its edit.

use eframe::egui::{CursorIcon, EventFilter, Key, Rect, Sense, Shape, Stroke, Ui, WidgetInfo, lerp, vec2};

use crate::games::shadowrun::edit::{MIN_SECTION_MS, compute_max_crossfade};
use crate::games::shadowrun::library::LibrarySong;
use crate::gui::theme::get_palette;
use crate::gui::widgets::sound::AudioClip;
use crate::state::SongEdit;

/// The distance by which an arrow key moves a handle. Shift multiplies it by ten.
const KEY_STEP_MS: i32 = 100;

/// Shows a player for `clip`, which is the unedited `song`, with handles that change `edit`. Returns whether a
/// handle is still held by the pointer or an arrow key.
pub(super) fn show_trim_handles(
    ui: &mut Ui,
    clip: &AudioClip<'_>,
    song: &LibrarySong,
    edit: &mut SongEdit,
) -> bool {
    let colours = get_palette(ui);
    let start_seconds = f64::from(edit.start_ms) / 1000.0;
    let rect = clip.show_tall_player(ui, colours.accent_text, 72.0, start_seconds);
    let duration_ms = song.metadata.analysis.duration_ms.max(1);
    let to_x = |milliseconds: u32| lerp(rect.left()..=rect.right(), milliseconds as f32 / duration_ms as f32);
    let mut end_ms = song.get_end_ms(*edit);
    for cut in [rect.with_max_x(to_x(edit.start_ms)), rect.with_min_x(to_x(end_ms))] {
        ui.painter().rect_filled(cut, 0, colours.surface.gamma_multiply(0.8));
    }
    if edit.crossfade_ms > 0 {
        let fade_width = to_x(edit.crossfade_ms) - rect.left();
        for (x, width) in [(to_x(edit.start_ms), fade_width), (to_x(end_ms), -fade_width)] {
            let points = [rect.with_min_x(x).left_bottom(), rect.with_min_x(x + width).left_top()];
            ui.painter().add(Shape::line_segment(points, Stroke::new(1.0, colours.warning)));
        }
    }

    let mut is_held = false;
    let mut show_handle = |name: &str, position_ms: u32| {
        let area = Rect::from_x_y_ranges(to_x(position_ms) - 7.0..=to_x(position_ms) + 7.0, rect.y_range());
        let handle = ui
            .interact(area, ui.scope_id().with(name), Sense::click_and_drag())
            .on_hover_cursor(CursorIcon::ResizeHorizontal);
        handle.widget_info(|| WidgetInfo::slider(true, f64::from(position_ms) / 1000.0, name));
        let width = if handle.has_focus() || handle.hovered() { 6.0 } else { 3.0 };
        ui.painter().rect_filled(
            Rect::from_center_size(area.center(), vec2(width, rect.height() + 6.0)),
            1,
            colours.warning,
        );
        if handle.clicked() {
            handle.request_focus();
        }
        if handle.dragged()
            && let Some(pointer) = handle.interact_pointer_pos()
        {
            is_held = true;
            return ((pointer.x - rect.left()) / rect.width().max(1.0) * duration_ms as f32) as u32;
        }
        if !handle.has_focus() {
            return position_ms;
        }
        let arrows = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(handle.id, arrows));
        ui.input(|input| {
            is_held |= input.key_down(Key::ArrowLeft) || input.key_down(Key::ArrowRight);
            let step_count =
                input.num_presses(Key::ArrowRight) as i32 - input.num_presses(Key::ArrowLeft) as i32;
            position_ms
                .saturating_add_signed(step_count * KEY_STEP_MS * if input.modifiers.shift { 10 } else { 1 })
        })
    };
    let start_ms = show_handle("Start of the song", edit.start_ms).min(end_ms.saturating_sub(MIN_SECTION_MS));
    end_ms = show_handle("End of the song", end_ms).max(start_ms + MIN_SECTION_MS).min(duration_ms);
    if (start_ms, end_ms) != (edit.start_ms, song.get_end_ms(*edit)) {
        edit.start_ms = start_ms;
        edit.end_ms = (end_ms < duration_ms).then_some(end_ms);
        edit.crossfade_ms = edit.crossfade_ms.min(compute_max_crossfade(end_ms - start_ms));
    }
    is_held
}
