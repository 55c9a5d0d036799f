//! The proposal of "Fill from my songs", which the track list shows until it is applied or cancelled.

use std::collections::BTreeSet;

use eframe::egui::{Context, Frame, Label, Ui};

use super::SoundtrackExtension;
use crate::Result;
use crate::games::shadowrun::{FillProposal, Shadowrun};
use crate::gui::task::BackgroundTask;
use crate::gui::theme::get_palette;
use crate::gui::view::PageView;
use crate::gui::widgets;

const ALL_SONGS_LABEL: &str = "All my songs";

/// The open proposal, and the inputs from which it was computed.
#[derive(Default)]
pub(super) struct ProposalState {
    pub(super) current: Option<FillProposal>,
    /// Incremented whenever `current` may have changed.
    pub(super) revision: u64,
    /// The tracks to fill, or none for all.
    tracks: Vec<String>,
    /// The only album or game to take songs from.
    collection: Option<String>,
    task: Option<BackgroundTask<Result<FillProposal>>>,
}

impl ProposalState {
    pub(super) fn get_mut(&mut self) -> Option<&mut FillProposal> {
        self.revision += 1;
        self.current.as_mut()
    }

    pub(super) fn remove_tracks(&mut self, tracks: &BTreeSet<String>) {
        if let Some(proposal) = self.get_mut() {
            proposal.songs.retain(|song| !tracks.contains(&song.track));
        }
    }

    /// Starts computing a proposal for `tracks`, or for all tracks if it is empty.
    pub(super) fn request_proposal(&mut self, context: &Context, view: &PageView<'_>, tracks: Vec<String>) {
        self.tracks.clone_from(&tracks);
        let snapshot = view.snapshot.clone();
        let collection = self.collection.clone();
        self.task = Some(BackgroundTask::spawn(context, move |_| {
            FillProposal::new(&snapshot, &tracks, collection.as_deref())
        }));
    }

    fn take_proposal(&mut self) -> Option<FillProposal> {
        let previous = std::mem::take(self);
        self.revision = previous.revision + 1;
        previous.current
    }

    /// Shows the menus that choose the tracks and the collection.
    fn show_scope_menus(&mut self, ui: &mut Ui, view: &PageView<'_>, game: &Shadowrun) {
        let songs = game.get_library().iter();
        let mut collections: Vec<_> = songs.map(|song| song.metadata.collection.clone()).collect();
        collections.dedup();
        if collections.len() > 1 {
            collections.insert(0, None);
            collections.dedup();
            let text = self.collection.clone().unwrap_or(ALL_SONGS_LABEL.into());
            widgets::show_menu(ui, "Songs to use", &text, |ui| {
                for collection in collections {
                    let label = collection.as_deref().unwrap_or(ALL_SONGS_LABEL);
                    if widgets::show_menu_item(ui, label, collection == self.collection) {
                        self.collection = collection;
                        self.request_proposal(ui.ctx(), view, self.tracks.clone());
                    }
                }
            });
        }
        if !self.tracks.is_empty() && ui.link("Fill every track").clicked() {
            self.request_proposal(ui.ctx(), view, Vec::new());
        }
    }
}

impl SoundtrackExtension {
    /// Shows the size of the open proposal, with the buttons that apply and cancel it.
    pub(super) fn show_proposal_bar(&mut self, ui: &mut Ui, view: &mut PageView<'_>, game: &Shadowrun) {
        let state = &mut self.proposal;
        match BackgroundTask::take_result(&mut state.task) {
            Some(Ok(proposal)) => {
                state.current = Some(proposal);
                state.revision += 1;
            }
            Some(Err(error)) => view.show_error(&error),
            None => {}
        }
        let Some(summary) = state.current.as_ref().map(FillProposal::format_summary) else { return };
        let page = &*view;
        let mut confirmed_proposal = None;
        Frame::NONE.fill(get_palette(ui).accent.gamma_multiply(0.15)).show(ui, |ui| {
            let show_summary = |ui: &mut Ui, state: &mut ProposalState| {
                ui.add(Label::new(format!("{summary}. Listen and adjust.")).wrap());
                state.show_scope_menus(ui, page, game);
            };
            widgets::show_toolbar(ui, state, show_summary, |ui, state| {
                if widgets::show_primary_button(ui, "Use these songs").clicked() {
                    confirmed_proposal = state.take_proposal();
                }
                if ui.button("Cancel").accessible_name("Cancel the proposal").clicked() {
                    state.take_proposal();
                }
            });
        });
        if let Some(proposal) = confirmed_proposal {
            view.submit_intent(proposal);
        }
    }
}
