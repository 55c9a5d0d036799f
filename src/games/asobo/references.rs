//! The reference graph of an Asobo game: the objects that each object names by hash.

use std::sync::Arc;

use super::{Asobo, format_object_key};
use crate::formats::bigfile::NameHash;
use crate::model::{AssetKind, GameSnapshot, LayerReferences, Necessity, Reference, ReferenceGraph};
use crate::resolver::{EntryRef, LayerId};
use crate::{Progress, Result};

const CACHE_NAMESPACE: &str = "asobo-references-1";

/// The [`ReferenceGraph`] of one snapshot.
pub(super) struct ObjectReferences<'a> {
    pub(super) game: &'a Asobo,
    pub(super) snapshot: &'a GameSnapshot,
    pub(super) progress: &'a Progress,
}

impl ObjectReferences<'_> {
    fn parse_layer(&self, layer: LayerId) -> Result<LayerReferences> {
        let layer = self.snapshot.content.get_layer(layer);
        // The layer of replacements has no tree.
        let Ok(tree) = self.game.find_tree(layer) else { return Ok(LayerReferences::default()) };
        let stamps: Vec<_> =
            tree.sources.iter().map(|source| (&source.relative_path, source.stamp)).collect();
        let keys: Vec<&[u8]> = layer.entries.iter().map(|entry| &**entry.get_key()).collect();
        self.snapshot.cache.get_or_compute(
            CACHE_NAMESPACE,
            &(&layer.path.to_string_lossy(), stamps, keys),
            || {
                let mut references = LayerReferences::default();
                for index in 0..layer.entries.len() {
                    self.progress.advance(0)?;
                    let (_, Some((file, object))) = tree.locate_entry(index) else { continue };
                    let names = file.read_references(object).unwrap_or_default().into_iter();
                    let create_reference = |name: NameHash| {
                        Reference::new(AssetKind::Object, name.to_string(), Necessity::Required)
                    };
                    references.insert_references(index as u32, names.map(create_reference).collect());
                }
                Ok(references)
            },
        )
    }

    /// Iterates over the keys that `reference` may name, the one in the BigFile of `source` first.
    fn iter_keys(&self, source: Option<EntryRef>, reference: &Reference) -> impl Iterator<Item = String> {
        let source_key =
            source.map_or_default(|source| self.snapshot.content.get_entry(source).get_key().to_string());
        let own_path = source_key.rsplit_once('/').map(|(path, _)| path.to_owned());
        let paths = self.game.get_stock_tree().iter_bigfiles().map(|(file, _)| file.relative_path.clone());
        let name: Option<NameHash> = reference.get_name().to_string().parse().ok();
        own_path.into_iter().chain(paths).filter_map(move |path| Some(format_object_key(&path, name?)))
    }
}

impl ReferenceGraph for ObjectReferences<'_> {
    fn get_snapshot(&self) -> &GameSnapshot {
        self.snapshot
    }

    fn read_layer_references(&self, layer: LayerId) -> Result<Arc<LayerReferences>> {
        self.snapshot.memoize_layer(layer, || self.parse_layer(layer))
    }

    fn resolve_reference(&self, source: Option<EntryRef>, reference: &Reference) -> Option<EntryRef> {
        self.iter_keys(source, reference).find_map(|key| self.snapshot.find_winner(key.as_bytes()))
    }

    fn find_in_layer(&self, layer: LayerId, source: EntryRef, reference: &Reference) -> Option<EntryRef> {
        let candidates =
            self.iter_keys(Some(source), reference).flat_map(|key| self.snapshot.lookup_key(key));
        candidates.map(|candidate| candidate.entry).find(|entry| entry.layer == layer)
    }
}
