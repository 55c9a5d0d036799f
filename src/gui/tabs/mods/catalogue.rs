//! The metadata of every layer, which is loaded in the background with the visible rows first.

use std::sync::Arc;

use eframe::egui::Context;
use foldhash::HashMap;

use crate::analysis::metadata::{AnnotationIndex, ModMetadata};
use crate::gui::task::BackgroundTask;
use crate::model::GameSnapshot;
use crate::resolver::{Layer, LayerId};
use crate::state::{Annotation, DownloadRecords};

/// The number of layers that one task reads. A task holds the snapshot, so it must be short.
const BATCH_SIZE: usize = 400;

/// The metadata that has been loaded so far.
#[derive(Default)]
pub(super) struct ModCatalogue {
    /// The layer that was requested, and its metadata once that has arrived.
    records: HashMap<LayerId, (Arc<Layer>, Option<ModMetadata>)>,
    task: Option<BackgroundTask<Vec<(LayerId, ModMetadata)>>>,
    /// The session revision at which every layer had been requested.
    complete_revision: Option<u64>,
    /// Incremented whenever metadata arrives.
    pub(super) generation: u64,
}

impl ModCatalogue {
    pub(super) fn is_loading(&self) -> bool {
        self.task.is_some()
    }

    /// Stores the result of a finished task, and starts the next one with `visible_layers` first.
    pub(super) fn poll_loading(
        &mut self,
        context: &Context,
        snapshot: &Arc<GameSnapshot>,
        revision: u64,
        visible_layers: &[LayerId],
    ) {
        if let Some(results) = BackgroundTask::take_result(&mut self.task) {
            for (id, metadata) in results {
                self.records.entry(id).and_modify(|(_, slot)| *slot = Some(metadata));
            }
            self.generation += 1;
            context.request_repaint();
        }
        if self.task.is_some() || self.complete_revision == Some(revision) {
            return;
        }
        let needs_loading = |id: &LayerId| {
            let current = snapshot.content.get_layer(*id);
            self.records.get(id).is_none_or(|(layer, metadata)| {
                // A read fails if a toggle renames the pak meanwhile.
                let is_retried = metadata.as_ref().is_some_and(|metadata| metadata.is_incomplete)
                    && layer.path != current.path;
                is_retried || layer.entries != current.entries
            })
        };
        let mut batch: Vec<LayerId> = visible_layers.iter().copied().filter(needs_loading).collect();
        if batch.is_empty() {
            batch = snapshot.content.order().iter().copied().filter(needs_loading).take(BATCH_SIZE).collect();
        }
        if batch.is_empty() {
            self.complete_revision = Some(revision);
            return;
        }
        self.records.extend(batch.iter().map(|&id| (id, (snapshot.content.get_layer(id).clone(), None))));
        let snapshot = snapshot.clone();
        self.task = Some(BackgroundTask::spawn(context, move |progress| {
            let records = DownloadRecords::load(&snapshot.store);
            let ids = batch.into_iter().take_while(|_| !progress.is_cancelled());
            ids.map(|id| (id, ModMetadata::read(&snapshot, &records, id))).collect()
        }));
    }
}

/// Joins the catalogue with the annotations of one snapshot.
pub(super) struct CardSource<'a> {
    catalogue: &'a ModCatalogue,
    snapshot: &'a GameSnapshot,
    annotations: AnnotationIndex<'a>,
}

/// What is known about one layer.
#[derive(Clone, Copy)]
pub(super) struct ModCard<'a> {
    pub(super) layer: &'a Layer,
    /// `None` until it has been loaded.
    pub(super) metadata: Option<&'a ModMetadata>,
    /// The stored key and the content of the user's annotation.
    pub(super) stored_annotation: Option<(&'a str, &'a Annotation)>,
}

impl<'a> CardSource<'a> {
    pub(super) fn new(catalogue: &'a ModCatalogue, snapshot: &'a GameSnapshot) -> Self {
        Self { catalogue, snapshot, annotations: AnnotationIndex::new(snapshot) }
    }

    pub(super) fn get_card(&self, id: LayerId) -> ModCard<'a> {
        let layer = self.snapshot.content.get_layer(id);
        let record = self.catalogue.records.get(&id).filter(|(loaded, _)| loaded.entries == layer.entries);
        let metadata = record.and_then(|(_, metadata)| metadata.as_ref());
        let previous_ids = metadata.map_or_default(|metadata| &metadata.previous_ids[..]);
        ModCard { layer, metadata, stored_annotation: self.annotations.find_annotation(layer, previous_ids) }
    }

    /// Iterates over the card of every layer, highest first.
    pub(super) fn iter_cards(&self) -> impl Iterator<Item = ModCard<'a>> {
        self.snapshot.content.order().iter().map(|&id| self.get_card(id))
    }
}

impl<'a> ModCard<'a> {
    pub(super) fn get_annotation(self) -> Option<&'a Annotation> {
        self.stored_annotation.map(|(_, annotation)| annotation)
    }

    /// Returns the title, or the file name until the metadata has been loaded.
    pub(super) fn get_title(self) -> &'a str {
        self.metadata.map_or(&self.layer.name, |metadata| metadata.get_title(self.get_annotation()))
    }

    pub(super) fn is_favourite(self) -> bool {
        self.get_annotation().is_some_and(|annotation| annotation.is_favourite)
    }

    pub(super) fn iter_tags(self) -> impl Iterator<Item = &'a String> {
        self.get_annotation().into_iter().flat_map(|annotation| &annotation.tags)
    }

    pub(super) fn iter_categories(self) -> impl Iterator<Item = &'a String> {
        self.metadata.into_iter().flat_map(|metadata| &metadata.contents).map(|item| &item.category)
    }

    /// Returns whether every word of the lower-case `text` occurs in a name, the metadata or the annotation.
    pub(super) fn matches_text(self, text: &str) -> bool {
        let own_texts =
            self.get_annotation().into_iter().flat_map(|annotation| [&annotation.title, &annotation.note]);
        let texts = own_texts.chain(self.iter_tags()).chain([&self.layer.name]);
        let texts: Vec<String> = texts.map(|text| text.to_lowercase()).collect();
        let all_texts = || texts.iter().chain(self.metadata.map(|metadata| &metadata.search_text));
        text.split_whitespace().all(|word| all_texts().any(|text| text.contains(word)))
    }
}
