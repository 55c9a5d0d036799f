//! The audio player widget. The window has a single playback, so starting one sound stops another.

mod playback;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use eframe::egui::{
    Align, Color32, Context, EventFilter, Id, Key, Label, Rect, Response, RichText, Role, Sense, Shape,
    Slider, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};

use playback::PlayerOptions;

use super::RowCells;
use crate::formats::audio::{Sound, Waveform, format_duration};
use crate::gui::theme::{CORNER_RADIUS, GAP, get_palette};

/// The seek distance of one arrow key press.
const SEEK_STEP_SECONDS: f64 = 5.0;
/// The duration below which times are shown in hundredths of a second.
const SHORT_CLIP_SECONDS: f64 = 1.0;

/// A sound and its controls. Clips with the same `id` share one playback.
pub(crate) struct AudioClip<'a> {
    pub(crate) id: Id,
    /// The name in the accessible labels, as in "Play NAME".
    pub(crate) name: &'a str,
    pub(crate) sound: &'a Sound,
    /// `None` while the waveform is being computed.
    pub(crate) waveform: Option<&'a Waveform>,
}

/// One playback. Its thread ends when the egui context drops its clone of the handle.
#[derive(Clone)]
struct PlaybackHandle {
    id: Id,
    state: Arc<Mutex<PlaybackState>>,
}

#[derive(Default)]
struct PlaybackState {
    /// The position in seconds, or `None` after playback has ended.
    time: Option<f64>,
    /// The position in seconds at which playback was paused.
    paused_time: Option<f64>,
    error: Option<String>,
    /// The latest frame in which a control polled this playback.
    last_polled_frame: u64,
}

impl PlaybackHandle {
    fn find_by_id(context: &Context, id: Id) -> Option<Self> {
        context.data(|data| data.get_temp::<Self>(Id::NULL)).filter(|handle| handle.id == id)
    }

    fn lock_state(&self) -> MutexGuard<'_, PlaybackState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Returns the position in seconds of the clip `id`, if it is playing. Playback stops when it is not polled
/// for a few frames, because its controls are no longer visible.
pub(crate) fn poll_playback_position(context: &Context, id: Id) -> Option<f64> {
    let handle = PlaybackHandle::find_by_id(context, id)?;
    let frame = context.cumulative_frame_nr();
    let mut state = handle.lock_state();
    state.last_polled_frame = frame;
    state.time
}

/// Stops any playback.
pub(crate) fn stop_playback(context: &Context) {
    context.data_mut(|data| data.remove::<PlaybackHandle>(Id::NULL));
}

fn get_player_options(context: &Context) -> PlayerOptions {
    context.data(|data| data.get_temp(Id::NULL)).unwrap_or_default()
}

/// Shows the controls for looping and for the listening volume, which apply to every playback.
pub(crate) fn show_player_options(ui: &mut Ui) {
    let mut options = get_player_options(ui.ctx());
    super::show_toggle(ui, &mut options.is_looping, "Repeat");
    ui.spacing_mut().slider_width = 80.0;
    let slider = Slider::new(&mut options.volume, 0.0..=1.0).show_value(false).trailing_fill(true);
    ui.add(slider).accessible_name("Listening volume").on_hover_text("How loud you hear it here");
    ui.weak("Volume");
    ui.data_mut(|data| data.insert_temp(Id::NULL, options));
}

/// Shows why the latest playback failed, if it was that of the clip `id`.
pub(crate) fn show_playback_error(ui: &mut Ui, id: Id) {
    if let Some(error) =
        PlaybackHandle::find_by_id(ui.ctx(), id).and_then(|handle| handle.lock_state().error.clone())
    {
        ui.add(Label::new(RichText::new(format!("⚠ {error}")).small().color(get_palette(ui).warning)).wrap());
    }
}

impl AudioClip<'_> {
    /// Makes `state` the window's only playback, which ends the thread of any other.
    fn replace_playback(&self, context: &Context, state: PlaybackState) -> PlaybackHandle {
        let handle = PlaybackHandle { id: self.id, state: Arc::new(Mutex::new(state)) };
        context.data_mut(|data| data.insert_temp(Id::NULL, handle.clone()));
        handle
    }

    fn get_paused_time(&self, context: &Context) -> Option<f64> {
        PlaybackHandle::find_by_id(context, self.id)?.lock_state().paused_time
    }

    pub(crate) fn start_playback(&self, context: &Context, start_seconds: f64) {
        let last_polled_frame = context.cumulative_frame_nr();
        let state =
            PlaybackState { time: Some(start_seconds), last_polled_frame, ..PlaybackState::default() };
        let handle = self.replace_playback(context, state);
        let context = context.clone();
        let sound = self.sound.clone();
        std::thread::spawn(move || {
            let result = playback::play_sound(&sound, start_seconds, |time| {
                context.request_repaint();
                let frame = context.cumulative_frame_nr();
                let options = get_player_options(&context);
                let mut state = handle.lock_state();
                state.time = Some(time);
                (Arc::strong_count(&handle.state) > 1 && frame < state.last_polled_frame + 4)
                    .then_some(options)
            });
            let error = result.err().map(|error| error.to_string());
            *handle.lock_state() = PlaybackState { error, ..PlaybackState::default() };
            context.request_repaint();
        });
    }

    /// Pauses the clip, resumes it, or starts it at `start_seconds`.
    pub(crate) fn toggle_playback(&self, context: &Context, start_seconds: f64) {
        match poll_playback_position(context, self.id) {
            None => self.start_playback(context, self.get_paused_time(context).unwrap_or(start_seconds)),
            paused_time => {
                _ = self.replace_playback(context, PlaybackState { paused_time, ..PlaybackState::default() })
            }
        }
    }

    /// Formats `position_seconds`, or the clip's duration if it is `None`, as "3:42" or, for a short clip,
    /// "0.25 s".
    pub(crate) fn format_time(&self, position_seconds: Option<f64>) -> String {
        match self.waveform.map(|waveform| waveform.seconds) {
            None => String::new(),
            Some(duration) if duration < SHORT_CLIP_SECONDS => {
                format!("{:.2} s", position_seconds.unwrap_or(duration))
            }
            Some(duration) => format_duration(position_seconds.map_or(duration, f64::floor)),
        }
    }

    /// Shows a full-width player: the play button, a seekable waveform and the time.
    pub(crate) fn show_player(&self, ui: &mut Ui, colour: Color32) {
        self.show_tall_player(ui, colour, 44.0, 0.0);
    }

    /// Shows a player of `height` whose button starts at `start_seconds`, and returns the waveform's area.
    pub(crate) fn show_tall_player(
        &self,
        ui: &mut Ui,
        colour: Color32,
        height: f32,
        start_seconds: f64,
    ) -> Rect {
        let (rect, row) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
        let (button, rest) = rect.split_left_right_at_x(rect.left() + 28.0);
        let (waveform_rect, time) = rest.split_left_right_at_x(rest.right() - 38.0);
        let button = Rect::from_center_size(button.center(), vec2(28.0, 28.0));
        ui.painter().circle_filled(button.center(), 14.0, get_palette(ui).control);
        self.show_play_button(ui, &ui.interact(button, row.id.with("play"), Sense::click()), start_seconds);

        let waveform_rect = waveform_rect.shrink2(vec2(GAP, 4.0));
        let seek_target =
            self.show_seek_bar(ui, &ui.interact(waveform_rect, row.id.with("seek"), Sense::click_and_drag()));
        let current_time =
            seek_target.or(poll_playback_position(ui.ctx(), self.id)).or(self.get_paused_time(ui.ctx()));
        self.paint_waveform(ui, waveform_rect, colour, current_time);
        RowCells::paint_caption(ui, time, &self.format_time(current_time), Align::Max);
        show_playback_error(ui, self.id);
        waveform_rect
    }

    /// Makes `response` a button that pauses, resumes, or starts at `start_seconds`.
    pub(crate) fn show_play_button(&self, ui: &Ui, response: &Response, start_seconds: f64) {
        if response.clicked() {
            self.toggle_playback(ui.ctx(), start_seconds);
        }
        let is_playing = poll_playback_position(ui.ctx(), self.id).is_some();
        let verb = if is_playing { "Pause" } else { "Play" };
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} {}", self.name)));
        let colours = get_palette(ui);
        let centre = response.rect.center();
        let icon_colour = if is_playing || response.hovered() { colours.accent_text } else { colours.text };
        if is_playing {
            for offset in [vec2(-3.0, 0.0), vec2(3.0, 0.0)] {
                ui.painter().rect_filled(
                    Rect::from_center_size(centre + offset, vec2(3.5, 11.0)),
                    1,
                    icon_colour,
                );
            }
        } else {
            let corners = [vec2(-3.5, -5.5), vec2(6.0, 0.0), vec2(-3.5, 5.5)].map(|corner| centre + corner);
            ui.painter().add(Shape::convex_polygon(corners.into(), icon_colour, Stroke::NONE));
        }
        if response.has_focus() {
            ui.painter().circle_stroke(centre, 14.0, Stroke::new(1.0, colours.accent_text));
        }
    }

    /// Handles seeking on `bar`, and returns the position in seconds to which the pointer is dragging.
    fn show_seek_bar(&self, ui: &Ui, bar: &Response) -> Option<f64> {
        let duration = self.waveform.map_or(0.0, |waveform| waveform.seconds);
        let current_time = poll_playback_position(ui.ctx(), self.id);
        bar.widget_info(|| {
            WidgetInfo::slider(true, current_time.unwrap_or(0.0), format!("Position in {}", self.name))
        });
        if bar.has_focus() {
            let arrows = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(bar.id, arrows));
            let outline = Stroke::new(1.0, get_palette(ui).accent_text);
            ui.painter().rect_stroke(bar.rect.expand(2.0), CORNER_RADIUS, outline, StrokeKind::Outside);
            for (key, step) in [(Key::ArrowLeft, -SEEK_STEP_SECONDS), (Key::ArrowRight, SEEK_STEP_SECONDS)] {
                if ui.input(|input| input.key_pressed(key)) {
                    self.start_playback(
                        ui.ctx(),
                        (current_time.unwrap_or(0.0) + step).min(duration).max(0.0),
                    );
                }
            }
        }
        let fraction = (bar.interact_pointer_pos()?.x - bar.rect.left()) / bar.rect.width().max(1.0);
        let seek_target = duration * f64::from(fraction.clamp(0.0, 1.0));
        if bar.clicked() || bar.drag_stopped() {
            self.start_playback(ui.ctx(), seek_target);
        }
        Some(seek_target)
    }

    /// Paints the waveform as bars, with a playhead at `time`.
    pub(crate) fn paint_waveform(&self, ui: &Ui, rect: Rect, colour: Color32, time: Option<f64>) {
        const BAR_SPACING: f32 = 4.0;
        let Some(waveform) = self.waveform else {
            ui.painter().hline(rect.x_range(), rect.center().y, Stroke::new(1.0, get_palette(ui).border));
            return;
        };
        let playhead =
            time.map(|time| rect.left() + rect.width() * (time / waveform.seconds).min(1.0) as f32);
        let iter_levels = || waveform.compute_bar_heights((rect.width() / BAR_SPACING) as usize);
        // The tallest bar fills the height, unless the whole sound is close to silence.
        let max_level = iter_levels().fold(0.1, f32::max);
        for (bar, level) in iter_levels().enumerate() {
            let centre = pos2(rect.left().round() + BAR_SPACING * bar as f32 + 1.0, rect.center().y);
            let is_ahead = playhead.is_some_and(|playhead| centre.x > playhead);
            let size = vec2(2.0, (rect.height() * level / max_level).max(1.5));
            let colour = if is_ahead { colour.gamma_multiply(0.45) } else { colour };
            ui.painter().rect_filled(Rect::from_center_size(centre, size), 1, colour);
        }
        if let Some(x) = playhead {
            ui.painter().vline(x, rect.y_range(), Stroke::new(1.5, get_palette(ui).text));
        }
    }
}
