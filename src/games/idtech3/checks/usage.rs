//! Determines which files and shaders the game requests, so that a defect in unused content is only advice.

use foldhash::HashSet;
use rayon::prelude::*;

use crate::games::idtech3::assets::strip_extension;
use crate::games::idtech3::maps::iter_layer_maps;
use crate::games::idtech3::references::AssetReferences;
use crate::model::{AssetKind, GameSnapshot, Necessity, Reference, ReferenceEdge, ReferenceGraph};
use crate::resolver::{EntryRef, LayerId, LayerOrigin, fold_key};
use crate::{Progress, Result};

/// The directories whose content only maps request. Game code requests the content of the others.
const MAP_CONTENT_DIRECTORIES: [&[u8]; 3] = [b"textures/", b"models/mapobjects/", b"env/"];

/// The content that the winning maps, the player skins and the game code request.
#[derive(Default)]
pub(super) struct AssetUsage {
    /// The requested entries.
    files: HashSet<EntryRef>,
    /// The folded names of the requested shaders, without extensions.
    shader_names: HashSet<Vec<u8>>,
    /// The folded names in `missing_assets`.
    missing_names: HashSet<Vec<u8>>,
    /// Each winning map, skin or model of a mod, with its requests that nothing answers.
    pub(super) missing_assets: Vec<(EntryRef, Vec<ReferenceEdge>)>,
}

impl AssetUsage {
    /// Follows the references of every active layer. Only layers that are new to the cache are read.
    pub(super) fn collect_usage(references: &AssetReferences<'_>, progress: &Progress) -> Result<Self> {
        let layers: Vec<LayerId> = iter_active_layers(references.get_snapshot()).collect();
        progress.begin_stage("Reading mods", layers.len() as u64);
        let layer_usages = layers.par_iter().map(|&layer| {
            let usage = Self::collect_layer_usage(references, layer)?;
            progress.advance(1).map(|()| usage)
        });
        layer_usages.try_reduce(Self::default, |mut usage, other| {
            usage.files.extend(other.files);
            usage.shader_names.extend(other.shader_names);
            usage.missing_names.extend(other.missing_names);
            usage.missing_assets.extend(other.missing_assets);
            Ok(usage)
        })
    }

    fn collect_layer_usage(references: &AssetReferences<'_>, layer: LayerId) -> Result<Self> {
        let snapshot = references.get_snapshot();
        let mut usage = Self::default();
        let mut roots: Vec<EntryRef> = iter_layer_maps(snapshot, layer).collect();
        for (index, entry_references) in references.read_layer_references(layer)?.iter() {
            let entry = EntryRef { layer, index };
            let key = fold_key(snapshot.content.get_entry(entry).get_key());
            let is_player_skin = key.starts_with(b"models/players/") && key.ends_with(b".skin");
            if is_player_skin
                || (key.ends_with(b".md3") && is_requested_by_code(references, AssetKind::Model, &key))
            {
                roots.push(entry);
            }
            for reference in entry_references.iter().filter(|reference| reference.kind == AssetKind::Image) {
                if references.is_winning_definition(entry, &reference.owner)
                    && is_requested_by_code(references, AssetKind::Shader, &reference.owner)
                {
                    usage.files.extend(references.resolve_reference(Some(entry), reference));
                }
            }
        }
        for root in roots.into_iter().filter(|&root| is_winner(snapshot, root)) {
            let mut edges = references.list_dependencies(root)?;
            usage.files.extend(edges.iter().filter_map(|edge| edge.target));
            let shader_names = edges.iter().filter_map(|edge| references.get_target_owner(&edge.reference));
            usage.shader_names.extend(shader_names.map(fold_key));
            edges.retain(|edge| edge.target.is_none());
            if !edges.is_empty() && !is_stock(snapshot, layer) {
                usage.missing_names.extend(edges.iter().map(|edge| fold_key(&edge.reference.name)));
                usage.missing_assets.push((root, edges));
            }
        }
        Ok(usage)
    }

    /// Returns whether `missing_assets` contains `name`.
    pub(super) fn is_reported_missing(&self, name: &[u8]) -> bool {
        self.missing_names.contains(&fold_key(name))
    }

    /// Returns whether the game requests the shader `name`.
    pub(super) fn is_shader_used(&self, references: &AssetReferences<'_>, name: &[u8]) -> bool {
        self.shader_names.contains(&fold_key(name))
            || is_requested_by_code(references, AssetKind::Shader, name)
    }

    /// Returns whether the game loads `file`, which is an asset of `kind`.
    pub(super) fn is_file_used(
        &self,
        references: &AssetReferences<'_>,
        kind: AssetKind,
        file: EntryRef,
    ) -> bool {
        let key = references.get_snapshot().content.get_entry(file).get_key();
        let is_level_shot = fold_key(key).starts_with(b"levelshots/");
        let request = Reference::new(kind, strip_extension(key), Necessity::Required);
        self.files.contains(&file)
            || ((is_level_shot || is_requested_by_code(references, kind, key))
                && references.resolve_reference(Some(file), &request) == Some(file))
    }
}

/// Returns whether game code requests `name`. It knows only the names that the stock paks provide.
fn is_requested_by_code(references: &AssetReferences<'_>, kind: AssetKind, name: &[u8]) -> bool {
    let snapshot = references.get_snapshot();
    if is_map_content(name) {
        return false;
    }
    let request = Reference::new(kind, name, Necessity::Required);
    references.iter_candidates(&request).any(|entry| is_stock(snapshot, entry.layer))
}

/// Returns whether only a map would request `name`.
pub(super) fn is_map_content(name: &[u8]) -> bool {
    let folded_name = fold_key(name);
    MAP_CONTENT_DIRECTORIES.iter().any(|directory| folded_name.starts_with(directory))
}

pub(super) fn is_winner(snapshot: &GameSnapshot, entry: EntryRef) -> bool {
    snapshot.content.get_winner(snapshot.content.get_entry_key(entry)) == Some(entry)
}

pub(super) fn is_stock(snapshot: &GameSnapshot, layer: LayerId) -> bool {
    snapshot.content.get_layer(layer).origin == LayerOrigin::Stock
}

pub(super) fn iter_active_layers(snapshot: &GameSnapshot) -> impl Iterator<Item = LayerId> {
    snapshot
        .content
        .order()
        .iter()
        .copied()
        .filter(|&layer| snapshot.content.get_layer_state(layer).is_active())
}
