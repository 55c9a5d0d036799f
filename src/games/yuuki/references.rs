//! The reference graph of Yuuki. The scan has already parsed every definition.

use std::sync::Arc;

use super::Yuuki;
use crate::Result;
use crate::model::{AssetKind, GameSnapshot, LayerReferences, Necessity, Reference, ReferenceGraph};
use crate::resolver::{EntryRef, LayerId};

/// The [`ReferenceGraph`] of one snapshot.
pub(super) struct DefinitionReferences<'a> {
    pub(super) game: &'a Yuuki,
    pub(super) snapshot: &'a GameSnapshot,
}

impl ReferenceGraph for DefinitionReferences<'_> {
    fn get_snapshot(&self) -> &GameSnapshot {
        self.snapshot
    }

    fn read_layer_references(&self, layer: LayerId) -> Result<Arc<LayerReferences>> {
        self.snapshot.memoize_layer(layer, || {
            let mut layer_references = LayerReferences::default();
            for index in 0..self.snapshot.content.get_layer(layer).entries.len() as u32 {
                let Ok(definition) = self.game.load_definition(self.snapshot, EntryRef { layer, index })
                else {
                    continue;
                };
                let references = definition.list_references().into_iter().map(|(key, location)| Reference {
                    line: location.line,
                    ..Reference::new(AssetKind::Object, key, Necessity::Required)
                });
                layer_references.insert_references(index, references.collect());
            }
            Ok(layer_references)
        })
    }
}
