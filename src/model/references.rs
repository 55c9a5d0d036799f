//! The reference graph: edges from an entry to the assets that it names.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bstr::{BStr, ByteSlice};
use foldhash::HashSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::GameSnapshot;
use crate::Result;
use crate::resolver::{EntryRef, LayerId, fold_byte, fold_key};

/// The kind of asset that a [`Reference`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AssetKind {
    /// The material of a surface: a shader definition or a plain image.
    Shader,
    /// An image in any format.
    Image,
    /// A model.
    Model,
    /// A sound or music in any format.
    Sound,
    /// An included script.
    Script,
    /// A Yuuki definition or a BigFile object.
    Object,
    /// Any other file.
    File,
}

impl AssetKind {
    /// Returns the name that is displayed and serialized.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Shader => "shader",
            Self::Image => "image",
            Self::Model => "model",
            Self::Sound => "sound",
            Self::Script => "script",
            Self::Object => "object",
            Self::File => "file",
        }
    }
}

/// How much the referrer depends on an asset. The strongest dependency sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Necessity {
    /// The engine requests the asset, and its absence is a visible fault.
    Required,
    /// The engine may request the asset, and the referrer works without it.
    Optional,
    /// The engine never requests the asset.
    Unused,
}

/// One name in an entry's content. It is independent of the other layers, so it can be cached.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reference {
    /// The kind of the named asset.
    pub(crate) kind: AssetKind,
    /// The name as the entry spells it.
    pub(crate) name: Vec<u8>,
    /// How much the entry depends on the asset.
    pub(crate) necessity: Necessity,
    /// The shader definition or entity class that contains the name. Empty if the entry has no such parts.
    pub(crate) owner: Vec<u8>,
    /// The line number in a text entry, from 1.
    pub(crate) line: Option<usize>,
}

impl Reference {
    /// Creates a reference without an owner or a line number.
    pub(crate) fn new(kind: AssetKind, name: impl Into<Vec<u8>>, necessity: Necessity) -> Self {
        Self { kind, name: name.into(), necessity, owner: Vec::new(), line: None }
    }

    /// Returns `name` as text.
    pub fn get_name(&self) -> &BStr {
        self.name.as_bstr()
    }
}

/// The references of one layer's entries.
#[derive(Default, Serialize, Deserialize)]
pub struct LayerReferences {
    /// The references by entry index, sorted by folded owner. Entries without references are absent.
    by_entry: BTreeMap<u32, Vec<Reference>>,
}

impl LayerReferences {
    /// Records `references` for the entry at `index`.
    pub(crate) fn insert_references(&mut self, index: u32, mut references: Vec<Reference>) {
        if !references.is_empty() {
            references.sort_by_cached_key(|reference| fold_key(&reference.owner));
            references.shrink_to_fit();
            self.by_entry.insert(index, references);
        }
    }

    /// Returns the references of the entry at `index`.
    pub(crate) fn get_references(&self, index: u32) -> &[Reference] {
        self.by_entry.get(&index).map_or(&[], Vec::as_slice)
    }

    /// Returns the references of the entry at `index` whose owner is `owner`, ignoring case.
    pub(crate) fn get_owned_references(&self, index: u32, owner: &[u8]) -> &[Reference] {
        let compare_owner = |reference: &Reference| {
            reference.owner.iter().copied().map(fold_byte).cmp(owner.iter().copied().map(fold_byte))
        };
        let references = self.get_references(index);
        let start = references.partition_point(|reference| compare_owner(reference).is_lt());
        let end = references.partition_point(|reference| compare_owner(reference).is_le());
        &references[start..end]
    }

    /// Iterates over each entry index that has references, with those references.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &[Reference])> {
        self.by_entry.iter().map(|(&index, references)| (index, &references[..]))
    }
}

/// A reference together with the entry that answers it.
#[derive(Clone, Debug)]
pub struct ReferenceEdge {
    /// The entry that contains `reference`.
    pub source: EntryRef,
    /// The name in `source`.
    pub reference: Reference,
    /// The entry that the engine loads for `reference`, or `None` if the asset is missing.
    pub target: Option<EntryRef>,
}

/// The references of every layer of one snapshot.
///
/// A layer is parsed on first use and then memoized, so a toggle or an installation parses only that mod.
/// Names are resolved on each query. The queries fail only if they are cancelled.
pub trait ReferenceGraph: Sync {
    /// Returns the snapshot whose winners answer the references.
    fn get_snapshot(&self) -> &GameSnapshot;

    /// Returns the references of the entries of `layer`, enabled or not.
    fn read_layer_references(&self, layer: LayerId) -> Result<Arc<LayerReferences>>;

    /// Returns the path that the engine requests for `reference` in `source`.
    fn format_path<'a>(&self, _source: EntryRef, reference: &'a Reference) -> Cow<'a, [u8]> {
        Cow::Borrowed(&reference.name)
    }

    /// Returns the entry that the engine loads for `reference`, which is in `source` or else typed by the user.
    fn resolve_reference(&self, source: Option<EntryRef>, reference: &Reference) -> Option<EntryRef> {
        let path = source.map(|source| self.format_path(source, reference));
        self.get_snapshot().find_winner(path.as_deref().unwrap_or(&reference.name))
    }

    /// Returns whether the engine uses the part of the winning entry `source` that contains `reference`.
    fn is_loaded(&self, _source: EntryRef, _reference: &Reference) -> bool {
        true
    }

    /// Returns the entry of `layer` that could answer `reference` in `source`, whether or not it wins.
    fn find_in_layer(&self, layer: LayerId, source: EntryRef, reference: &Reference) -> Option<EntryRef> {
        let candidates = self.get_snapshot().lookup_key(self.format_path(source, reference));
        candidates.iter().map(|candidate| candidate.entry).find(|entry| entry.layer == layer)
    }

    /// Returns the owner whose references `reference` loads, if it loads only one part of its target.
    fn get_target_owner<'a>(&self, _reference: &'a Reference) -> Option<&'a [u8]> {
        None
    }

    /// Lists the references of `entry`. The entries of an inactive layer answer that layer's own references.
    fn list_uses(&self, entry: EntryRef) -> Result<Vec<ReferenceEdge>> {
        let references = self.read_layer_references(entry.layer)?;
        let create_edge = |reference: &Reference| ReferenceEdge {
            source: entry,
            reference: reference.clone(),
            target: resolve_as_if_active(self, entry.layer, entry, reference),
        };
        Ok(references.get_references(entry.index).iter().map(create_edge).collect())
    }

    /// Lists the references of the winning entries that satisfy `predicate`, which also receives the target.
    fn find_edges(
        &self,
        predicate: &(dyn Fn(&Reference, Option<EntryRef>) -> bool + Sync),
    ) -> Result<Vec<ReferenceEdge>> {
        let content = &self.get_snapshot().content;
        let find_layer_edges = |&layer: &LayerId| {
            let mut edges = Vec::new();
            for (index, references) in self.read_layer_references(layer)?.iter() {
                let source = EntryRef { layer, index };
                if content.get_winner(content.get_entry_key(source)) != Some(source) {
                    continue;
                }
                for reference in references.iter().filter(|reference| self.is_loaded(source, reference)) {
                    let target = self.resolve_reference(Some(source), reference);
                    if predicate(reference, target) {
                        edges.push(ReferenceEdge { source, reference: reference.clone(), target });
                    }
                }
            }
            Ok(edges)
        };
        let layers = content.order().par_iter().filter(|&&layer| content.get_layer_state(layer).is_active());
        Ok(layers.map(find_layer_edges).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Lists each asset that the engine requests for `root`, directly or indirectly, once. The layer of
    /// `root` counts as active.
    fn list_dependencies(&self, root: EntryRef) -> Result<Vec<ReferenceEdge>> {
        collect_edges(self, &[root], |source, reference| {
            resolve_as_if_active(self, root.layer, source, reference)
        })
    }

    /// Returns `roots`, and every entry that one of them references in its own layer, directly or indirectly.
    fn collect_layer_dependencies(&self, roots: &[EntryRef]) -> Result<BTreeSet<EntryRef>> {
        let edges = collect_edges(self, roots, |source, reference| {
            self.find_in_layer(source.layer, source, reference)
        })?;
        Ok(edges.iter().filter_map(|edge| edge.target).chain(roots.iter().copied()).collect())
    }
}

/// Resolves `reference`, and prefers an entry of `layer` if that layer is inactive.
fn resolve_as_if_active(
    graph: &(impl ReferenceGraph + ?Sized),
    layer: LayerId,
    source: EntryRef,
    reference: &Reference,
) -> Option<EntryRef> {
    if !graph.get_snapshot().content.get_layer_state(layer).is_active()
        && let Some(target) = graph.find_in_layer(layer, source, reference)
    {
        return Some(target);
    }
    graph.resolve_reference(Some(source), reference)
}

/// Follows the requested references from `roots` through `resolve`, and returns one edge for each name.
fn collect_edges(
    graph: &(impl ReferenceGraph + ?Sized),
    roots: &[EntryRef],
    resolve: impl Fn(EntryRef, &Reference) -> Option<EntryRef>,
) -> Result<Vec<ReferenceEdge>> {
    let mut edges = Vec::new();
    let mut visited_names = HashSet::default();
    let mut pending: Vec<(EntryRef, Option<Vec<u8>>)> = roots.iter().map(|&root| (root, None)).collect();
    while let Some((source, owner)) = pending.pop() {
        let layer_references = graph.read_layer_references(source.layer)?;
        let references = match &owner {
            Some(owner) => layer_references.get_owned_references(source.index, owner),
            None => layer_references.get_references(source.index),
        };
        for reference in references.iter().filter(|reference| reference.necessity != Necessity::Unused) {
            let target = resolve(source, reference);
            if visited_names.insert((reference.kind, reference.necessity, fold_key(&reference.name), target))
            {
                pending
                    .extend(target.map(|target| (target, graph.get_target_owner(reference).map(Vec::from))));
                edges.push(ReferenceEdge { source, reference: reference.clone(), target });
            }
        }
    }
    Ok(edges)
}
