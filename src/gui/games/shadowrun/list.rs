//! The list of tracks, grouped by role.

use eframe::egui::{Align, Key, Modifiers, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2};

use super::SoundtrackExtension;
use super::rows::{ListRow, RowKey};
use super::songs::DraggedSong;
use super::tracks::TrackRow;
use crate::games::shadowrun::edit::format_milliseconds;
use crate::games::shadowrun::roles::TrackRole;
use crate::games::shadowrun::{ExportScope, MatchReason, SilenceTracks, TRACK_NOUN, UseOriginalSongs};
use crate::gui::theme::{self, CORNER_RADIUS, get_palette};
use crate::gui::view::PageView;
use crate::gui::widgets::{self, RowCells, VirtualList, sound};

/// The width of the play button, and the indentation of a combat set.
const ICON_WIDTH: f32 = 16.0;

impl SoundtrackExtension {
    pub(super) fn show_track_list(&mut self, ui: &mut Ui, view: &mut PageView<'_>, tracks: &[TrackRow]) {
        self.drops.hovered_tracks.clear();
        let rows = self.list_visible_rows(tracks);
        if rows.is_empty() {
            let help_text = "Search by a track's name, or by what it plays.";
            return widgets::show_empty_state(ui, "No track matches", help_text, |ui| {
                if ui.button("Clear the search").clicked() {
                    self.query.clear();
                }
            });
        }
        let mut list = VirtualList::new(ui, "Tracks", rows.len());
        let mut cursor = rows.iter().position(|row| Some(&row.key) == self.cursor.as_ref());
        if let Some(step) = list.move_cursor(ui, cursor) {
            self.select_row(&rows, step.row, Modifiers { shift: step.extends_selection, ..Modifiers::NONE });
            cursor = Some(step.row);
        }
        if list.consume_key(ui, Modifiers::COMMAND, Key::A) {
            self.selected_tracks = rows.iter().flat_map(ListRow::list_track_names).collect();
        }
        if let Some(row_index) = cursor {
            self.handle_list_keys(ui, view, &list, &rows[row_index]);
        }

        let cursor_description = cursor.map_or_default(|row_index| rows[row_index].format_description());
        let has_focus = list.has_focus(ui);
        list.show_rows(ui, &cursor_description, |ui, row_index, mut cells| {
            let row = &rows[row_index];
            let is_selected = self.is_row_selected(row);
            let is_track = matches!(row.key, RowKey::Track(_));
            cells.paint_background(
                ui,
                || row.format_description(),
                is_selected && (is_track || cursor == Some(row_index)),
            );
            if has_focus && cursor == Some(row_index) {
                cells.paint_cursor(ui);
            }
            let mut is_clicked =
                cells.response.clicked() || cells.response.secondary_clicked() && !is_selected;
            match &row.key {
                RowKey::Role(role) => self.show_role_heading(ui, &mut cells, *role, row.tracks.len()),
                RowKey::Set(name) => {
                    cells.allocate_left(ICON_WIDTH);
                    RowCells::paint_text(ui, cells.remaining, name, get_palette(ui).weak_text);
                }
                RowKey::Track(_) => is_clicked |= self.show_track_cells(ui, &mut cells, row.tracks[0]),
            }
            if is_clicked {
                self.select_row(&rows, row_index, ui.input(|input| input.modifiers));
            }
            self.handle_row_drops(ui, view, &cells, row);
            widgets::show_context_menu(&cells.response, |ui| self.show_row_menu(ui, view, row));
        });
    }

    fn handle_list_keys(&mut self, ui: &Ui, view: &mut PageView<'_>, list: &VirtualList, row: &ListRow<'_>) {
        let is_pressed = |key| list.consume_key(ui, Modifiers::NONE, key);
        let track = row.tracks[0];
        if is_pressed(Key::Space) {
            track.audio.to_clip().toggle_playback(ui.ctx(), track.get_start_seconds());
        } else if is_pressed(Key::Enter) {
            self.prompt_for_song(view);
        } else if is_pressed(Key::Delete) {
            self.revert_selection(view);
        } else if is_pressed(Key::ArrowLeft) {
            self.collapsed_roles.insert(track.label.role);
            self.cursor = Some(RowKey::Role(track.label.role));
        } else if is_pressed(Key::ArrowRight) {
            self.collapsed_roles.remove(&track.label.role);
        }
    }

    fn show_role_heading(&mut self, ui: &Ui, cells: &mut RowCells, role: TrackRole, track_count: usize) {
        let is_expanded = !self.collapsed_roles.contains(&role);
        let triangle = cells.allocate_left(ICON_WIDTH);
        RowCells::paint_disclosure_triangle(ui, triangle, is_expanded);
        let button =
            ui.interact(triangle.expand2(vec2(7.0, 0.0)), cells.response.id.with("expand"), Sense::CLICK);
        let verb = if is_expanded { "Collapse" } else { "Expand" };
        button.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} {}", role.as_str())));
        if button.clicked() && !self.collapsed_roles.remove(&role) {
            self.collapsed_roles.insert(role);
        }
        let font = theme::get_semibold_font(14.0);
        let remainder = RowCells::paint_styled_text(
            ui,
            cells.remaining,
            role.as_str(),
            font,
            get_palette(ui).text,
            Align::Min,
        );
        let caption = match role {
            TrackRole::Stinger => "a few seconds each".into(),
            _ => TRACK_NOUN.format_count(track_count),
        };
        RowCells::paint_caption(ui, remainder, &caption, Align::Min);
    }

    /// Shows the cells of `track`, and returns whether its play button was clicked.
    fn show_track_cells(&mut self, ui: &Ui, cells: &mut RowCells, track: &TrackRow) -> bool {
        let colours = get_palette(ui);
        let width = cells.remaining.width();
        let name_right = cells.remaining.left() + (width * 0.3).max(160.0);
        if track.label.set.is_some() {
            cells.allocate_left(ICON_WIDTH);
        }
        let button = cells.allocate_left(ICON_WIDTH);
        let name = cells.allocate_left(name_right - cells.remaining.left());
        let waveform = cells.allocate_left(if width < theme::NARROW_ROW_WIDTH { 0.0 } else { width * 0.17 });
        let length = cells.allocate_right(44.0);

        let clip = self.waveforms.request_clip(ui.ctx(), &track.audio);
        let button =
            ui.interact(button.expand2(vec2(7.0, 0.0)), cells.response.id.with("play"), Sense::CLICK);
        clip.show_play_button(ui, &button, track.get_start_seconds());
        if cells.response.double_clicked() {
            clip.start_playback(ui.ctx(), track.get_start_seconds());
        }
        let (waveform_colour, text_colour) = match track.song {
            Some(_) => (colours.accent_text, colours.text),
            None => (colours.weak_text.gamma_multiply(0.6), colours.weak_text),
        };
        RowCells::paint_name(ui, name, &track.label.title, colours.text, Align::Min);
        let position = sound::poll_playback_position(ui.ctx(), clip.id);
        clip.paint_waveform(ui, waveform.shrink2(vec2(0.0, 7.0)), waveform_colour, position);
        let duration = match track.get_proposed_source() {
            Some((song, edit)) => format_milliseconds(song.compute_edited_ms(*edit)),
            None => clip.format_time(None),
        };
        RowCells::paint_right_aligned_text(ui, length, &duration, colours.weak_text);
        let remainder =
            RowCells::paint_name(ui, cells.remaining, &track.format_song_title(), text_colour, Align::Min);
        if let Some(reason) = track.song.as_ref().and_then(|song| song.proposal_reason) {
            let text = match reason {
                MatchReason::Name => "same name",
                MatchReason::Role => "same role",
                MatchReason::Intensity => "proposed",
                MatchReason::Manual => "your choice",
            };
            RowCells::paint_chip(ui, remainder, text, colours.accent_text, Align::Min);
        }
        button.clicked()
    }

    /// Accepts a library song that is dragged onto `row`, and records `row` as the target of dropped files.
    fn handle_row_drops(&mut self, ui: &Ui, view: &mut PageView<'_>, cells: &RowCells, row: &ListRow<'_>) {
        let response = &cells.response;
        if response.contains_pointer() {
            self.drops.hovered_tracks = self.list_drop_targets(row);
            if response.dnd_hover_payload::<DraggedSong>().is_some()
                || ui.input(|input| !input.raw.hovered_files.is_empty())
            {
                let outline = Stroke::new(1.5, get_palette(ui).accent_text);
                ui.painter().rect_stroke(response.rect, CORNER_RADIUS, outline, StrokeKind::Inside);
            }
        }
        if let Some(song) = response.dnd_release_payload::<DraggedSong>() {
            self.assign_song(view, &song.id, self.list_drop_targets(row));
        }
    }

    fn show_row_menu(&mut self, ui: &mut Ui, view: &mut PageView<'_>, row: &ListRow<'_>) {
        if ui.button("Fill from my songs…").clicked() {
            self.proposal.request_proposal(ui.ctx(), view, self.list_selected_tracks());
        }
        self.show_selection_actions(ui, view);
        let RowKey::Track(name) = &row.key else { return };
        ui.separator();
        if ui.button("Export this track…").clicked() {
            self.prompt_for_export(ExportScope::Track(name.clone()), format!("{name}.ogg"));
        }
        if ui.button("Export its original…").clicked() {
            self.prompt_for_export(ExportScope::OriginalTrack(name.clone()), format!("{name}.ogg"));
        }
        if ui.button("Show in Overrides").clicked() {
            view.focus.show_key(&row.tracks[0].key);
        }
    }

    /// Shows the buttons that apply to every selected track.
    pub(super) fn show_selection_actions(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if ui.button("Replace…").clicked() {
            self.prompt_for_song(view);
        }
        if ui.button("Silence").clicked() {
            self.proposal.remove_tracks(&self.selected_tracks);
            view.submit_intent(SilenceTracks(self.list_selected_tracks()));
        }
        if self.proposal.current.is_some() {
            if ui.button("Leave as it is").clicked() {
                self.revert_selection(view);
            }
        } else if ui.button("Original music").accessible_name("Original music for the selection").clicked() {
            self.revert_selection(view);
        }
    }

    /// Removes the selected tracks from the open proposal, or else makes them play their originals.
    fn revert_selection(&mut self, view: &mut PageView<'_>) {
        if self.proposal.current.is_some() {
            self.proposal.remove_tracks(&self.selected_tracks);
        } else {
            view.submit_intent(UseOriginalSongs(self.list_selected_tracks()));
        }
    }
}
