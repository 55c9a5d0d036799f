//! The editor below the track list: the selected track's player, and the edit of its library song.

use eframe::egui::{Align, Button, Id, Label, Layout, RichText, Ui, vec2};

use super::SoundtrackExtension;
use super::tracks::{AudioSource, TrackRow};
use super::trim_handles::show_trim_handles;
use crate::Result;
use crate::formats::audio::{Sound, render_loop_seam};
use crate::games::shadowrun::edit::{compute_max_crossfade, format_milliseconds, to_excerpt};
use crate::games::shadowrun::library::LibrarySong;
use crate::games::shadowrun::{EditSong, MatchLoudness, ShadowrunSettings, SongEditUpdate};
use crate::gui::task::BackgroundTask;
use crate::gui::theme::{self, get_palette};
use crate::gui::view::PageView;
use crate::gui::widgets::{self, sound};
use crate::state::SongEdit;

const CROSSFADE_CHOICES_MS: [u32; 6] = [0, 500, 1000, 2000, 4000, 8000];
const VOLUME_CHOICES_DECIBELS: [i8; 7] = [6, 3, 0, -3, -6, -12, -18];

/// The state of the editor.
#[derive(Default)]
pub(super) struct EditorState {
    draft: Option<EditDraft>,
    seam_task: Option<BackgroundTask<Result<Sound>>>,
}

/// An edit that is displayed although the game does not have it yet.
struct EditDraft {
    /// The name of the track, and the id of the song.
    subject: (String, String),
    edit: SongEdit,
    is_submitted: bool,
}

fn get_seam_id() -> Id {
    Id::unique("loop seam")
}

impl SoundtrackExtension {
    pub(super) fn show_editor(&mut self, ui: &mut Ui, view: &mut PageView<'_>, track: &TrackRow) {
        if !view.session.is_writing() {
            self.editor.draft.take_if(|draft| draft.is_submitted);
        }
        let source = track.song.as_ref().and_then(|song| song.source.as_ref());
        let draft = self.editor.draft.as_ref().zip(source);
        let draft = draft.filter(|(draft, (song, _))| draft.subject == (track.name.clone(), song.id.clone()));
        let edit = draft.map(|(draft, _)| draft.edit).or(source.map(|(_, edit)| *edit)).unwrap_or_default();
        self.show_editor_header(ui, view, track, edit);

        let mut new_edit = edit;
        let mut is_held = false;
        let colours = get_palette(ui);
        if let Some((song, _)) = source {
            let audio = AudioSource::from_library_song(song, format!("all of {}", song.metadata.title));
            is_held =
                show_trim_handles(ui, &self.waveforms.request_clip(ui.ctx(), &audio), song, &mut new_edit);
        } else {
            let colour = if track.song.is_some() { colours.accent_text } else { colours.weak_text };
            let name = format!("the music of {}", track.short_name);
            let clip =
                sound::AudioClip { name: &name, ..self.waveforms.request_clip(ui.ctx(), &track.audio) };
            clip.show_tall_player(ui, colour, 72.0, 0.0);
        }
        ui.horizontal_wrapped(|ui| {
            if let Some((song, _)) = source {
                let is_matching_default = ShadowrunSettings::from_config(view.saved_config).match_loudness;
                show_edit_menus(ui, song, &mut new_edit, is_matching_default);
            } else if track.song.as_ref().is_some_and(|song| !song.is_loudness_matched)
                && ui.button("Match loudness").clicked()
            {
                view.submit_intent(MatchLoudness { track: track.name.clone() });
            }
            self.show_selection_actions(ui, view);
        });
        ui.horizontal_wrapped(|ui| {
            if track.song.is_some() {
                show_original_button(ui, track);
            }
            sound::show_player_options(ui);
            if track.candidate_count > 1 + usize::from(track.song.is_some())
                && ui.link(format!("See all {} versions", track.candidate_count)).clicked()
            {
                view.focus.show_key(&track.key);
            }
        });

        let Some((song, _)) = source else { return };
        if new_edit != edit {
            let subject = (track.name.clone(), song.id.clone());
            self.editor.draft = Some(EditDraft { subject, edit: new_edit, is_submitted: false });
        }
        if !is_held {
            self.submit_draft(view, track);
        }
    }

    fn submit_draft(&mut self, view: &mut PageView<'_>, track: &TrackRow) {
        let Some(draft) = self.editor.draft.as_mut().filter(|draft| !draft.is_submitted) else { return };
        draft.is_submitted = true;
        let (track_name, song_id) = draft.subject.clone();
        let edit = draft.edit;
        if track.get_proposed_source().is_some() {
            if let Some(proposal) = self.proposal.get_mut() {
                proposal.set_edit(&track_name, edit);
            }
        } else if let Some((song, _)) = track.song.as_ref().and_then(|song| song.source.as_ref()) {
            let update = SongEditUpdate {
                trim_silence: false,
                start_ms: Some(edit.start_ms),
                end_ms: Some(song.get_end_ms(edit)),
                crossfade_ms: Some(edit.crossfade_ms),
                match_loudness: edit.match_loudness,
                volume_decibels: Some(edit.volume_decibels),
            };
            view.submit_intent(EditSong { song: song_id, track: Some(track_name), update });
        }
    }

    fn show_editor_header(&mut self, ui: &mut Ui, view: &mut PageView<'_>, track: &TrackRow, edit: SongEdit) {
        let source = track.song.as_ref().and_then(|song| song.source.as_ref()).map(|(song, _)| song);
        let mut captions = vec![match self.selected_tracks.len() {
            ..=1 => track.label.format_full_title(),
            count => format!("{}, of {count} selected", track.label.format_full_title()),
        }];
        if let Some(song) = source {
            let [start, end] = [edit.start_ms, song.get_end_ms(edit)].map(format_milliseconds);
            captions.push(format!("{start} to {end}"));
        }
        captions.extend(track.song.iter().flat_map(|song| song.provenance.clone()));
        let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            let is_playing = sound::poll_playback_position(ui.ctx(), get_seam_id()).is_some();
            let label = if is_playing { "Stop the loop" } else { "Hear the loop" };
            if ui.add_enabled(self.editor.seam_task.is_none(), Button::new(label)).clicked() {
                sound::stop_playback(ui.ctx());
                let sound = source.map_or_else(|| track.audio.sound.clone(), LibrarySong::to_sound);
                let render = move |progress: &_| render_loop_seam(&sound, to_excerpt(edit), progress);
                self.editor.seam_task = (!is_playing).then(|| BackgroundTask::spawn(ui.ctx(), render));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let title = track.song.as_ref().map_or("Original", |song| &song.title);
                ui.add(Label::new(RichText::new(title).font(theme::get_semibold_font(14.0))).truncate());
                ui.add(Label::new(RichText::new(captions.join(" · ")).small().weak()).truncate());
            });
        });
        match BackgroundTask::take_result(&mut self.editor.seam_task) {
            Some(Ok(sound)) => {
                let clip =
                    sound::AudioClip { id: get_seam_id(), name: "the loop", sound: &sound, waveform: None };
                clip.start_playback(ui.ctx(), 0.0);
            }
            Some(Err(error)) => view.show_error(&error),
            None => {}
        }
        for id in [get_seam_id(), track.original.id] {
            sound::show_playback_error(ui, id);
        }
    }
}

fn show_original_button(ui: &mut Ui, track: &TrackRow) {
    let is_playing = sound::poll_playback_position(ui.ctx(), track.original.id).is_some();
    if ui.button(if is_playing { "Pause the original" } else { "Hear the original" }).clicked() {
        track.original.to_clip().toggle_playback(ui.ctx(), 0.0);
    }
}

/// Shows the controls for the fields of `edit` that have no handle.
fn show_edit_menus(ui: &mut Ui, song: &LibrarySong, edit: &mut SongEdit, is_matching_default: bool) {
    let trim = SongEditUpdate { trim_silence: true, ..SongEditUpdate::default() };
    let trimmed_edit = trim.apply_to(*edit, song).unwrap_or(*edit);
    let button = ui.add_enabled(trimmed_edit != *edit, Button::new("Trim silence"));
    if button.on_disabled_hover_text("There is no silence at either end").clicked() {
        *edit = trimmed_edit;
    }

    let format_crossfade = |milliseconds: u32| match milliseconds {
        0 => "No crossfade".into(),
        _ => format!("Crossfade {} s", f64::from(milliseconds / 100) / 10.0),
    };
    widgets::show_menu(ui, "Crossfade", &format_crossfade(edit.crossfade_ms), |ui| {
        let max_crossfade_ms = compute_max_crossfade(song.get_end_ms(*edit).saturating_sub(edit.start_ms));
        for milliseconds in CROSSFADE_CHOICES_MS.into_iter().filter(|choice| *choice <= max_crossfade_ms) {
            if widgets::show_menu_item(ui, &format_crossfade(milliseconds), milliseconds == edit.crossfade_ms)
            {
                edit.crossfade_ms = milliseconds;
            }
        }
    });

    let mut is_matched = edit.match_loudness.unwrap_or(is_matching_default);
    let base = if is_matched { "matched" } else { "its own" };
    let text = match edit.volume_decibels {
        0 => format!("Volume: {base}"),
        decibels => format!("Volume: {base} {decibels:+} dB"),
    };
    widgets::show_menu(ui, "Volume in the game", &text, |ui| {
        if widgets::show_checkbox(ui, &mut is_matched, "Match the original's loudness").changed() {
            edit.match_loudness = Some(is_matched);
        }
        for decibels in VOLUME_CHOICES_DECIBELS {
            let label = match decibels {
                0 => "No change".into(),
                1.. => format!("{decibels} dB louder"),
                _ => format!("{} dB quieter", -decibels),
            };
            if widgets::show_menu_item(ui, &label, decibels == edit.volume_decibels) {
                edit.volume_decibels = decibels;
            }
        }
    });
}
