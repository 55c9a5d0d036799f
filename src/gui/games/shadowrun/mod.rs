//! The Soundtrack tab of a Shadowrun game.

mod drops;
mod editor;
mod list;
mod proposal;
mod rows;
mod songs;
mod toolbar;
mod tracks;
mod trim_handles;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use eframe::egui::{Frame, Margin, Panel, ScrollArea, Ui};

use crate::Result;
use crate::games::shadowrun::roles::TrackRole;
use crate::games::shadowrun::{SetSong, Shadowrun, TRACK_NOUN};
use crate::gui::extensions::{PageExtension, TabDescriptor};
use crate::gui::task::{BackgroundTask, MemoizedValue};
use crate::gui::theme::GUTTER;
use crate::gui::view::{PageView, TabId};
use crate::gui::widgets::{self, PathPrompt, sound};
use crate::model::GameSnapshot;
use drops::{DropQueue, DropTarget};
use editor::EditorState;
use proposal::ProposalState;
use rows::RowKey;
use songs::LibraryPanel;
use toolbar::PromptPurpose;
use tracks::{TrackRow, WaveformCache};

const TAB_ID: TabId = TabId("soundtrack");

/// The Soundtrack tab: the tracks by role, the song library, and the editor of the selected track.
#[derive(Default)]
pub(crate) struct SoundtrackExtension {
    query: String,
    /// The names of the selected tracks.
    selected_tracks: BTreeSet<String>,
    /// The row that has the keyboard cursor.
    cursor: Option<RowKey>,
    /// The row from which Shift extends the selection.
    anchor: Option<RowKey>,
    collapsed_roles: BTreeSet<TrackRole>,
    /// The tracks in display order, by session revision and proposal revision.
    tracks: MemoizedValue<(u64, u64), Rc<[TrackRow]>>,
    waveforms: WaveformCache,
    library: LibraryPanel,
    editor: EditorState,
    proposal: ProposalState,
    drops: DropQueue,
    prompt: Option<PathPrompt<PromptPurpose>>,
    export_task: Option<BackgroundTask<Result<String>>>,
}

fn count_replaced_tracks(game: &Shadowrun, snapshot: &GameSnapshot) -> usize {
    (0..game.get_tracks().len()).filter(|&index| game.is_replaced(snapshot, index)).count()
}

impl SoundtrackExtension {
    fn get_track_rows(&mut self, game: &Shadowrun, view: &PageView<'_>) -> Rc<[TrackRow]> {
        let key = (view.session.revision, self.proposal.revision);
        let list_tracks = || TrackRow::list_all(game, view.snapshot, self.proposal.current.as_ref()).into();
        self.tracks.get_or_compute(key, list_tracks).clone()
    }

    fn list_selected_tracks(&self) -> Vec<String> {
        self.selected_tracks.iter().cloned().collect()
    }

    /// Gives the library song `song_id` to `tracks`: in the proposal if one is open, and otherwise in the game.
    fn assign_song(&mut self, view: &mut PageView<'_>, song_id: &str, tracks: Vec<String>) {
        let song =
            view.snapshot.downcast_source().and_then(|game: &Shadowrun| game.get_library_song(song_id));
        let Some(song) = song else { return };
        match self.proposal.get_mut() {
            Some(proposal) => {
                for track in &tracks {
                    proposal.set_song(track, song);
                }
            }
            None => view.submit_intent(SetSong { song: song_id.into(), tracks, ..SetSong::default() }),
        }
    }
}

impl PageExtension for SoundtrackExtension {
    fn get_tab(&self, snapshot: &GameSnapshot) -> Option<TabDescriptor> {
        snapshot.downcast_source::<Shadowrun>().map(|_| TabDescriptor {
            id: TAB_ID,
            label: "Soundtrack",
            is_leading: true,
        })
    }

    fn show_tab(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let Some(game) = view.snapshot.downcast_source::<Shadowrun>() else { return };
        let hint = format!("Search {}", TRACK_NOUN.format_count(game.get_tracks().len()));
        let show_search =
            |ui: &mut Ui, tab: &mut Self| _ = widgets::show_search_box(ui, &mut tab.query, &hint);
        widgets::show_toolbar(ui, self, show_search, |ui, tab| tab.show_toolbar_buttons(ui, view, game));
        self.show_proposal_bar(ui, view, game);

        let tracks = self.get_track_rows(game, view);
        let mut selected = tracks.iter().filter(|track| self.selected_tracks.contains(&track.name));
        let cursor_track =
            selected.clone().find(|track| self.cursor == Some(RowKey::Track(track.name.clone())));
        if let Some(track) = cursor_track.or_else(|| selected.next()) {
            // In a small window the editor scrolls, so that the list stays usable.
            let max_height = 0.5 * ui.available_height();
            let area = ScrollArea::vertical().max_height(max_height).min_scrolled_height(max_height);
            let frame = Frame::NONE.inner_margin(Margin::symmetric(GUTTER as i8, 10));
            Panel::bottom("track editor").resizable(false).frame(frame).show(ui, |ui| {
                widgets::show_scroll_area(ui, area, |ui| self.show_editor(ui, view, track));
            });
        }
        self.show_track_list(ui, view, &tracks);
        // Polling keeps a track playing while its row is scrolled out of view.
        for track in tracks.iter() {
            sound::poll_playback_position(ui.ctx(), track.audio.id);
        }
    }

    fn show_tab_inspector(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let Some(game) = view.snapshot.downcast_source() else { return };
        self.waveforms.poll_tasks();
        self.show_library(ui, view, game);
    }

    fn update_frame(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        let Some(game) = view.snapshot.downcast_source() else { return };
        if let Some((purpose, paths)) = PathPrompt::show_dialog(&mut self.prompt, ui.ctx()) {
            self.handle_prompt_result(ui, view, purpose, paths);
        }
        self.process_drops(ui, view, game);
        self.show_export_progress(ui, view);
    }

    fn handle_dropped_files(&mut self, view: &mut PageView<'_>, paths: &[PathBuf]) -> bool {
        let is_active_tab = view.focus.tab == TAB_ID;
        if is_active_tab {
            self.prompt = None;
            self.drops.push_paths(paths.into(), DropTarget::Pointer);
        }
        is_active_tab
    }

    fn format_status_summary(&self, snapshot: &GameSnapshot) -> Option<String> {
        let game: &Shadowrun = snapshot.downcast_source()?;
        let track_count = TRACK_NOUN.format_count(game.get_tracks().len());
        Some(format!("{track_count} · {} replaced", count_replaced_tracks(game, snapshot)))
    }

    fn format_sidebar_subtitle(&self, snapshot: &GameSnapshot) -> Option<String> {
        Some(match count_replaced_tracks(snapshot.downcast_source()?, snapshot) {
            0 => "Original music".into(),
            count => format!("{} replaced", TRACK_NOUN.format_count(count)),
        })
    }
}
