//! The reference graph of a Quake engine: what maps, shaders, models, skins and arena files name.

mod analysis;
mod rules;

use std::sync::Arc;

pub use analysis::MapSummary;
pub(crate) use analysis::{CODE_GAMES, Defect, DefectKind, PakAnalysis};
pub use rules::ContentRules;

use super::IdTech3Game;
use super::assets::{AssetIndex, MediaType, strip_extension};
use crate::model::{
    AssetKind, GameSnapshot, LayerReferences, Necessity, Reference, ReferenceEdge, ReferenceGraph,
};
use crate::resolver::{EntryRef, LayerId};
use crate::{Progress, Result};

/// Resolves the cached references of each layer through an [`AssetIndex`]. Create one for many queries.
pub struct AssetReferences<'a> {
    /// The index that resolves shader, image and sound names.
    pub(crate) assets: AssetIndex<'a>,
    snapshot: &'a GameSnapshot,
    progress: &'a Progress,
}

impl<'a> AssetReferences<'a> {
    /// Indexes the assets of `snapshot`, whose scan is `game`. `progress` also cancels later queries.
    pub(crate) fn new(
        game: &'a IdTech3Game,
        snapshot: &'a GameSnapshot,
        progress: &'a Progress,
    ) -> Result<Self> {
        Ok(Self { assets: AssetIndex::read_assets(game, snapshot, progress)?, snapshot, progress })
    }

    /// Returns the references and defects of `layer`.
    pub(crate) fn analyze_layer(&self, layer: LayerId) -> Result<Arc<PakAnalysis>> {
        self.snapshot.analyze_layer(layer, self.progress)
    }

    /// Returns the summary of `map`, or a cause that completes "It cannot be read: …".
    pub fn read_map_summary(&self, map: EntryRef) -> Result<Result<MapSummary, String>> {
        let summary = self.analyze_layer(map.layer)?.maps.get(&map.index).cloned();
        Ok(summary.unwrap_or_else(|| Err("its data is damaged or too large".into())))
    }

    /// Lists the assets that `map` requires and that nothing provides. The map's own layer counts as enabled.
    pub fn list_missing_assets(&self, map: EntryRef) -> Result<Vec<ReferenceEdge>> {
        let mut edges = self.list_dependencies(map)?;
        edges.retain(|edge| edge.target.is_none() && edge.reference.necessity == Necessity::Required);
        Ok(edges)
    }

    /// Returns whether the engine uses the definition of the shader `name` that is in `script`.
    pub(crate) fn is_winning_definition(&self, script: EntryRef, name: &[u8]) -> bool {
        self.assets.find_winning_definition(name).is_some_and(|winner| winner.script.entry == script)
    }

    /// Iterates over the entries that could answer `reference` in any layer, the shader files first.
    pub(crate) fn iter_candidates(&self, reference: &Reference) -> impl Iterator<Item = EntryRef> {
        let definitions =
            self.get_target_owner(reference).into_iter().flat_map(|name| self.assets.iter_definitions(name));
        let files =
            self.list_candidate_paths(reference).into_iter().flat_map(|path| self.snapshot.lookup_key(path));
        definitions.map(|definition| definition.script.entry).chain(files.map(|candidate| candidate.entry))
    }

    /// Lists the paths of the files that can answer `reference`.
    pub(crate) fn list_candidate_paths(&self, reference: &Reference) -> Vec<Vec<u8>> {
        let media_type = match reference.kind {
            AssetKind::Shader | AssetKind::Image => MediaType::Image,
            AssetKind::Sound => MediaType::Sound,
            _ => return vec![reference.name.clone()],
        };
        media_type.iter_candidate_paths(&reference.name, self.assets.rules).collect()
    }
}

impl ReferenceGraph for AssetReferences<'_> {
    fn get_snapshot(&self) -> &GameSnapshot {
        self.snapshot
    }

    fn read_layer_references(&self, layer: LayerId) -> Result<Arc<LayerReferences>> {
        Ok(self.analyze_layer(layer)?.references.clone())
    }

    fn resolve_reference(&self, _: Option<EntryRef>, reference: &Reference) -> Option<EntryRef> {
        match reference.kind {
            AssetKind::Shader => self.assets.resolve_surface(&reference.name),
            AssetKind::Image => self.assets.resolve_file(&reference.name, MediaType::Image),
            AssetKind::Sound => self.assets.resolve_file(&reference.name, MediaType::Sound),
            _ => self.snapshot.find_winner(&reference.name),
        }
    }

    fn find_in_layer(&self, layer: LayerId, _: EntryRef, reference: &Reference) -> Option<EntryRef> {
        self.iter_candidates(reference).find(|entry| entry.layer == layer)
    }

    fn is_loaded(&self, source: EntryRef, reference: &Reference) -> bool {
        reference.kind != AssetKind::Image || self.is_winning_definition(source, &reference.owner)
    }

    fn get_target_owner<'a>(&self, reference: &'a Reference) -> Option<&'a [u8]> {
        (reference.kind == AssetKind::Shader).then(|| strip_extension(&reference.name))
    }
}
