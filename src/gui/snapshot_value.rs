//! A background value that refers to the entries of a snapshot.

use std::sync::Arc;

use eframe::egui::Context;
use foldhash::HashMap;

use super::task::AsyncValue;
use super::view::PageView;
use crate::model::GameSnapshot;
use crate::resolver::{Entries, LayerId};

type LayerEntries = HashMap<LayerId, Arc<Entries>>;

/// A value that is computed again for each revision of a session.
///
/// The previous value stays visible meanwhile, but only while every layer from which it was computed has the
/// same entries. Its `EntryRef`s are therefore always valid for the displayed snapshot.
pub(crate) struct SnapshotValue<T>(AsyncValue<u64, (LayerEntries, Arc<T>)>);

impl<T> Default for SnapshotValue<T> {
    fn default() -> Self {
        Self(AsyncValue::default())
    }
}

impl<T: Send + Sync + 'static> SnapshotValue<T> {
    /// Returns the newest valid value, and starts `compute` if the revision of `view` is new.
    pub(crate) fn request_value(
        &mut self,
        context: &Context,
        view: &PageView<'_>,
        compute: fn(&GameSnapshot) -> T,
    ) -> Option<Arc<T>> {
        self.0.request_value(context, view.session.revision, || {
            let snapshot = view.snapshot.clone();
            move |_: &crate::Progress| {
                let layers = snapshot.content.iter_layers().map(|(id, layer)| (id, layer.entries.clone()));
                (layers.collect(), Arc::new(compute(&snapshot)))
            }
        });
        let (entries, value) = self.0.get_latest_value()?;
        let unchanged_layers =
            view.snapshot.content.iter_layers().filter(|(id, layer)| entries.get(id) == Some(&layer.entries));
        (unchanged_layers.count() == entries.len()).then(|| value.clone())
    }

    /// Returns a number that changes whenever the value does.
    pub(crate) fn get_generation(&self) -> u64 {
        self.0.generation
    }
}

/// Returns a number that distinguishes the scan of `snapshot` from the next one.
pub(crate) fn get_scan_address(snapshot: &GameSnapshot) -> usize {
    Arc::as_ptr(&snapshot.game).addr()
}
