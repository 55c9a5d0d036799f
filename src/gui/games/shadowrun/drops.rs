//! Routes dropped or chosen paths: packs are installed, and songs go to the library and then to their tracks.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use eframe::egui::Ui;

use super::SoundtrackExtension;
use crate::games::shadowrun::{AddSongs, DownloadKind, FillProposal, Shadowrun, names};
use crate::gui::task::BackgroundTask;
use crate::gui::view::PageView;

/// The time for which a drop waits for the pointer's position. X11 reports it only after the drop.
const POINTER_TIMEOUT: Duration = Duration::from_millis(400);

/// The destination of a list of paths.
pub(super) enum DropTarget {
    /// A single song goes to the row under the pointer.
    Pointer,
    /// A single song goes to these tracks.
    Tracks(Vec<String>),
    /// Every path that is not a song is installed as a pack.
    Pack,
}

struct PendingDrop {
    paths: Vec<PathBuf>,
    target: DropTarget,
    time: Instant,
}

/// The drops that are being processed, oldest first.
#[derive(Default)]
pub(super) struct DropQueue {
    /// The tracks of the row that was under the pointer in the latest frame.
    pub(super) hovered_tracks: Vec<String>,
    /// Whether the pointer's position was known in the latest frame.
    had_pointer: bool,
    pending_drops: VecDeque<PendingDrop>,
    classify_task: Option<BackgroundTask<(PendingDrop, Vec<DownloadKind>)>>,
    /// The id of each song that is being added, with the tracks that then receive it.
    pending_assignments: Vec<(String, Vec<String>)>,
}

impl DropQueue {
    pub(super) fn push_paths(&mut self, paths: Vec<PathBuf>, target: DropTarget) {
        self.pending_drops.push_back(PendingDrop { paths, target, time: Instant::now() });
    }

    /// Resolves the target of the oldest drop, and starts classifying its paths.
    fn start_next_drop(&mut self, ui: &Ui, view: &PageView<'_>) {
        let had_pointer =
            std::mem::replace(&mut self.had_pointer, ui.input(|input| input.pointer.has_pointer()));
        if self.classify_task.is_some() || self.pending_drops.is_empty() {
            return;
        }
        ui.request_repaint();
        let is_ready = |drop: &mut PendingDrop| {
            had_pointer
                || !matches!(drop.target, DropTarget::Pointer)
                || drop.time.elapsed() > POINTER_TIMEOUT
        };
        let Some(mut drop) = self.pending_drops.pop_front_if(is_ready) else { return };
        if matches!(drop.target, DropTarget::Pointer) {
            drop.target = DropTarget::Tracks(self.hovered_tracks.clone());
        }
        let snapshot = view.snapshot.clone();
        self.classify_task = Some(BackgroundTask::spawn(ui.ctx(), move |_| {
            let game = snapshot.downcast_source::<Shadowrun>();
            let kinds = drop.paths.iter().filter_map(|path| Some(game?.classify_download(path))).collect();
            (drop, kinds)
        }));
    }

    fn dispatch_drop(
        &mut self,
        view: &mut PageView<'_>,
        game: &Shadowrun,
        drop: PendingDrop,
        kinds: Vec<DownloadKind>,
    ) {
        let is_single_path = drop.paths.len() == 1;
        let mut library_paths = Vec::new();
        let mut song_ids = Vec::new();
        let mut song_paths = Vec::new();
        for (path, kind) in drop.paths.into_iter().zip(kinds) {
            match (kind, &drop.target) {
                (DownloadKind::Song(id), _) => {
                    song_ids.push(id);
                    song_paths.push(path.to_string_lossy().into_owned());
                    library_paths.push(path);
                }
                (DownloadKind::Pack, _) | (_, DropTarget::Pack) => view.focus.install_queue.push(path),
                (DownloadKind::Collection, _) => library_paths.push(path),
            }
        }
        match drop.target {
            DropTarget::Tracks(tracks) if is_single_path && !tracks.is_empty() => {
                self.pending_assignments.extend(song_ids.pop().map(|id| (id, tracks)));
            }
            _ => {
                let track_names = game.list_track_names();
                let song_paths: Vec<&str> = song_paths.iter().map(String::as_str).collect();
                for (id, track_index) in
                    song_ids.into_iter().zip(names::match_songs(&track_names, &song_paths))
                {
                    self.pending_assignments
                        .extend(track_index.map(|index| (id, vec![track_names[index].into()])));
                }
            }
        }
        // Adding is a separate step, so that undoing the assignment leaves the songs in the library.
        if !library_paths.is_empty() {
            view.submit_intent(AddSongs(library_paths));
        }
    }
}

impl SoundtrackExtension {
    /// Advances each drop by at most one step.
    pub(super) fn process_drops(&mut self, ui: &Ui, view: &mut PageView<'_>, game: &Shadowrun) {
        // An action of this frame is still in `view.requests`.
        if !view.session.is_writing() && view.requests.is_empty() {
            self.assign_added_songs(view, game);
        }
        if let Some((drop, kinds)) = BackgroundTask::take_result(&mut self.drops.classify_task) {
            self.drops.dispatch_drop(view, game, drop, kinds);
            ui.request_repaint();
        }
        self.drops.start_next_drop(ui, view);
    }

    /// Submits the pending assignments as one step. A song that could not be added has its own error.
    fn assign_added_songs(&mut self, view: &mut PageView<'_>, game: &Shadowrun) {
        let assignments = std::mem::take(&mut self.drops.pending_assignments);
        if assignments.len() == 1 || self.proposal.current.is_some() {
            for (song_id, tracks) in assignments {
                self.assign_song(view, &song_id, tracks);
            }
            return;
        }
        let mut proposal = FillProposal::default();
        for (song_id, tracks) in &assignments {
            let Some(song) = game.get_library_song(song_id) else { continue };
            for track in tracks {
                proposal.set_song(track, song);
            }
        }
        if !proposal.songs.is_empty() {
            view.submit_intent(proposal);
        }
    }
}
