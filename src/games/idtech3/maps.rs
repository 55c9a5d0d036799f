//! Lists the assets that a map references, and whether the stock paks and the map's own layer provide them.

use bstr::ByteSlice;
use foldhash::HashSet;
use serde::Serialize;

use super::assets::{DefinitionRef, ScriptStatus, strip_extension};
use super::references::AssetReferences;
use crate::model::{AssetKind, Necessity, Reference, ReferenceGraph, Resolution};
use crate::resolver::{CandidateStatus, EntryRef, LayerId, LayerOrigin, fold_key};
use crate::{Error, Result};

/// The origin of a map's dependency, from the most to the least problematic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DependencySource {
    /// No usable layer provides it.
    Missing,
    /// Only another mod provides it.
    #[serde(rename = "borrowed")]
    OtherMod,
    /// The map's own layer provides it.
    #[serde(rename = "own")]
    MapLayer,
    /// A stock layer provides it.
    Stock,
}

impl DependencySource {
    /// Every source, in sort order.
    pub(crate) const ALL: [Self; 4] = [Self::Missing, Self::OtherMod, Self::MapLayer, Self::Stock];

    /// Returns the name that is displayed and serialized.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::OtherMod => "borrowed",
            Self::MapLayer => "own",
            Self::Stock => "stock",
        }
    }
}

/// One asset that a map references, directly or through a shader or model.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct MapDependency {
    /// The kind of asset.
    pub(crate) kind: AssetKind,
    /// Its name as the map, shader or model spells it.
    pub(crate) name: String,
    /// Its origin.
    #[serde(rename = "supply")]
    pub(crate) source: DependencySource,
    /// The name of the providing mod or, for a missing asset, of a mod with an unusable copy.
    #[serde(rename = "mod")]
    pub(crate) provider: Option<String>,
    /// The key of the file in `provider`.
    pub(crate) key: Option<String>,
    /// The name of the mod whose different copy wins in this installation.
    pub(crate) overridden_by: Option<String>,
    /// The shader, model or entity class that references it, or `None` for the map's surfaces.
    #[serde(rename = "needed_by")]
    pub(crate) required_by: Option<String>,
    /// Whether the engine loads it. This is false for a shader that no visible surface uses.
    pub(crate) loaded: bool,
    /// Whether the map plays as intended without it, as it does without its music.
    pub(crate) optional: bool,
}

impl MapDependency {
    /// Returns whether the map requires the asset and no usable layer provides it.
    pub(crate) fn is_missing(&self) -> bool {
        self.source == DependencySource::Missing && self.loaded && !self.optional
    }

    /// Formats the provider, the overriding mod and the referrer as a comma-separated list.
    pub(crate) fn format_details(&self) -> String {
        let provider = self.provider.as_ref().and_then(|provider| match self.source {
            DependencySource::Missing => Some(format!("{provider} has it, but that copy is not in use")),
            DependencySource::MapLayer => None,
            DependencySource::OtherMod | DependencySource::Stock => Some(format!("in {provider}")),
        });
        let details = [
            provider,
            self.overridden_by.as_ref().map(|winner| format!("overridden by {winner}")),
            self.required_by.as_ref().map(|referrer| format!("for {referrer}")),
            (!self.loaded).then(|| "never drawn".into()),
            self.optional.then(|| "optional".into()),
        ];
        details.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// Returns whether `key` is a `.bsp` file below `maps/`.
pub(crate) fn is_map(key: &[u8]) -> bool {
    key.last_chunk::<4>().is_some_and(|suffix| suffix.eq_ignore_ascii_case(b".bsp"))
        && fold_key(key).starts_with(b"maps/")
}

/// Iterates over the maps in `layer`.
pub(crate) fn iter_layer_maps(resolution: &Resolution, layer: LayerId) -> impl Iterator<Item = EntryRef> {
    let maps = resolution.content.get_layer(layer).entries.iter().filter(|entry| is_map(entry.get_key()));
    maps.map(move |map| EntryRef { layer, index: map.index() as u32 })
}

/// Lists each dependency of `map` once, sorted by [`DependencySource`]. Fails if `map` cannot be parsed.
pub(crate) fn list_dependencies(
    references: &AssetReferences<'_>,
    map: EntryRef,
) -> Result<Vec<MapDependency>> {
    let snapshot = references.get_snapshot();
    if let Err(cause) = references.read_map_summary(map)? {
        let key = snapshot.content.get_entry(map).get_key();
        return Err(Error::new_invalid(&snapshot.get_entry_layer(map).path, format!("{key}: {cause}.")));
    }
    let mut collector = DependencyCollector {
        references,
        map_layer: map.layer,
        visited_names: HashSet::default(),
        dependencies: Vec::new(),
    };
    for reference in references.read_layer_references(map.layer)?.get_references(map.index) {
        collector.visit_reference(map, reference, &reference.owner)?;
    }
    let mut dependencies = collector.dependencies;
    dependencies.sort_by_cached_key(|dependency| {
        let name = dependency.name.to_ascii_lowercase();
        (dependency.source, !dependency.loaded, dependency.optional, dependency.kind, name)
    });
    Ok(dependencies)
}

/// Walks the reference graph along the candidates that a clean installation of the map would use.
struct DependencyCollector<'a> {
    references: &'a AssetReferences<'a>,
    map_layer: LayerId,
    visited_names: HashSet<(AssetKind, Vec<u8>)>,
    dependencies: Vec<MapDependency>,
}

/// An entry that could satisfy a dependency.
#[derive(Clone, Copy)]
struct DependencyCandidate<'a> {
    entry: EntryRef,
    source: DependencySource,
    definition: Option<DefinitionRef<'a>>,
}

impl<'a> DependencyCollector<'a> {
    /// Records `reference`, which `referrer` in the entry `source` contains, and all that it references.
    fn visit_reference(&mut self, source: EntryRef, reference: &Reference, referrer: &[u8]) -> Result<()> {
        if !self.visited_names.insert((reference.kind, fold_key(strip_extension(&reference.name)))) {
            return Ok(());
        }
        let winner = self.references.resolve_reference(Some(source), reference);
        let selected = self.list_candidates(reference).into_iter().min_by_key(|candidate| {
            (
                candidate.source == DependencySource::Missing,
                candidate.source == DependencySource::OtherMod,
                candidate.definition.is_none(),
                candidate.source,
                Some(candidate.entry) != winner,
            )
        });
        self.dependencies.push(self.describe_dependency(reference, referrer, selected, winner));

        let Some(DependencyCandidate { entry, source, .. }) = selected else { return Ok(()) };
        if source == DependencySource::Missing || reference.necessity == Necessity::Unused {
            return Ok(());
        }
        let layer_references = self.references.read_layer_references(entry.layer)?;
        let owner = self.references.get_target_owner(reference).unwrap_or_default();
        for nested_reference in layer_references.get_owned_references(entry.index, owner) {
            self.visit_reference(entry, nested_reference, &reference.name)?;
        }
        Ok(())
    }

    fn list_candidates(&self, reference: &Reference) -> Vec<DependencyCandidate<'a>> {
        let references = self.references;
        let shader_name = references.get_target_owner(reference);
        let definitions = shader_name.into_iter().flat_map(|name| references.assets.iter_definitions(name));
        let definitions = definitions.map(|definition| {
            let status = definition.script.status;
            let is_usable = matches!(status, ScriptStatus::Loaded | ScriptStatus::Replaced);
            let candidate =
                self.create_candidate(definition.script.entry, is_usable, status == ScriptStatus::Disabled);
            // A replaced stock or own file loads in a clean installation. Another mod's does not count.
            let is_replaced =
                candidate.source == DependencySource::OtherMod && status == ScriptStatus::Replaced;
            DependencyCandidate {
                definition: Some(definition),
                source: if is_replaced { DependencySource::Missing } else { candidate.source },
                ..candidate
            }
        });
        let paths = references.list_candidate_paths(reference);
        let files =
            paths.iter().flat_map(|path| references.get_snapshot().lookup_key(path)).map(|candidate| {
                let is_disabled = candidate.status == CandidateStatus::Disabled;
                self.create_candidate(candidate.entry, candidate.is_usable(), is_disabled)
            });
        definitions.chain(files).collect()
    }

    fn create_candidate(
        &self,
        entry: EntryRef,
        is_usable: bool,
        is_disabled: bool,
    ) -> DependencyCandidate<'a> {
        let content = &self.references.get_snapshot().content;
        // The entries of a disabled or inactive map layer still count as the map's own.
        let is_inactive = is_disabled || !content.get_layer_state(self.map_layer).is_active();
        let source = match content.get_layer(entry.layer).origin {
            LayerOrigin::Stock if is_usable => DependencySource::Stock,
            _ if entry.layer == self.map_layer && (is_usable || is_inactive) => DependencySource::MapLayer,
            _ if is_usable => DependencySource::OtherMod,
            _ => DependencySource::Missing,
        };
        DependencyCandidate { entry, source, definition: None }
    }

    fn describe_dependency(
        &self,
        reference: &Reference,
        referrer: &[u8],
        selected: Option<DependencyCandidate<'a>>,
        winner: Option<EntryRef>,
    ) -> MapDependency {
        let snapshot = self.references.get_snapshot();
        let get_entry = |entry| snapshot.content.get_entry(entry);
        let get_mod_name = |entry| snapshot.get_entry_layer(entry).name.clone();
        let selected_entry = selected.map(|selected| selected.entry);
        let is_override = |&winner: &EntryRef| {
            selected_entry.is_some_and(|entry| {
                winner.layer != entry.layer && !get_entry(winner).is_identical_to(get_entry(entry))
            })
        };
        MapDependency {
            kind: reference.kind,
            name: reference.get_name().to_string(),
            source: selected.map_or(DependencySource::Missing, |selected| selected.source),
            provider: selected_entry.map(get_mod_name),
            key: selected_entry.map(|entry| get_entry(entry).get_key().to_string()),
            overridden_by: winner.filter(is_override).map(get_mod_name),
            required_by: (!referrer.is_empty()).then(|| referrer.as_bstr().to_string()),
            loaded: reference.necessity != Necessity::Unused,
            optional: reference.necessity == Necessity::Optional,
        }
    }
}
