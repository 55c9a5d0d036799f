//! The missing assets of the maps on screen, which are counted in the background.

use std::sync::mpsc::{self, Receiver};

use eframe::egui::Context;
use foldhash::HashMap;

use crate::games::idtech3::library::{LibraryMap, MapStatus};
use crate::games::idtech3::references::AssetReferences;
use crate::gui::task::BackgroundTask;
use crate::gui::view::PageView;
use crate::resolver::LayerOrigin;

/// A status, or the message of the error that prevented it.
type StatusResult = Result<MapStatus, String>;

#[derive(Default)]
pub(super) struct MapStatuses {
    /// The session revision at which each map was last requested, and its latest status, by map name.
    statuses: HashMap<String, (u64, Option<StatusResult>)>,
    task: Option<BackgroundTask<()>>,
    /// Receives each status from `task` as soon as it is known.
    receiver: Option<Receiver<(String, StatusResult)>>,
}

impl MapStatuses {
    /// Returns the latest status of `map`, which may be from an earlier revision.
    pub(super) fn find_status(&self, map: &LibraryMap) -> Option<&StatusResult> {
        self.statuses.get(&map.name)?.1.as_ref()
    }

    /// Stores the statuses that have arrived, and starts a task for those of `maps` whose status is stale.
    pub(super) fn request_statuses(&mut self, context: &Context, view: &PageView<'_>, maps: &[&LibraryMap]) {
        BackgroundTask::take_result(&mut self.task);
        for (name, status) in self.receiver.iter().flat_map(Receiver::try_iter) {
            self.statuses.entry(name).or_default().1 = Some(status);
            context.request_repaint();
        }
        // A pak that is being renamed cannot be read.
        if self.task.is_some() || view.session.is_writing() {
            return;
        }
        let revision = view.session.revision;
        let mut batch = Vec::new();
        for map in maps {
            if self
                .statuses
                .get(&map.name)
                .is_none_or(|(requested_revision, _)| *requested_revision != revision)
            {
                self.statuses.entry(map.name.clone()).or_default().0 = revision;
                batch.push((map.name.clone(), map.entry));
            }
        }
        if batch.is_empty() {
            return;
        }
        let snapshot = view.snapshot.clone();
        // A stock pak has many maps and is analyzed whole, so it would delay the maps of mods.
        batch.sort_by_key(|&(_, entry)| snapshot.get_entry_layer(entry).origin == LayerOrigin::Stock);
        let (sender, receiver) = mpsc::channel();
        self.receiver = Some(receiver);
        let task_context = context.clone();
        self.task = Some(BackgroundTask::spawn(context, move |progress| {
            let Some(Ok(references)) =
                snapshot.downcast_source().map(|game| AssetReferences::new(game, &snapshot, progress))
            else {
                return;
            };
            for (name, entry) in batch {
                sender
                    .send((name, MapStatus::read(&references, entry).map_err(|error| error.to_string())))
                    .ok();
                task_context.request_repaint();
            }
        }));
    }
}
