//! Whether a map has all of its assets, and which mods supply or change them.

use std::collections::BTreeMap;

use crate::Result;
use crate::games::idtech3::maps::{self, DependencySource};
use crate::games::idtech3::references::AssetReferences;
use crate::resolver::EntryRef;

/// The dependencies of one map, counted by mod name.
#[derive(Clone, Debug, Default)]
pub(crate) struct MapStatus {
    /// The number of assets that the engine loads for the map.
    pub(crate) asset_count: usize,
    /// The number of those that no enabled layer provides.
    pub(crate) missing_count: usize,
    /// The number of missing assets that each unused mod contains.
    pub(crate) missing_by_provider: BTreeMap<String, usize>,
    /// The number of assets that only each other mod provides.
    pub(crate) borrowed_by_provider: BTreeMap<String, usize>,
    /// The number of assets of which each other mod's copy wins.
    pub(crate) overridden_by_mod: BTreeMap<String, usize>,
}

impl MapStatus {
    /// Reads the compiled `map`. Fails if it cannot be parsed.
    pub(crate) fn read(references: &AssetReferences<'_>, map: EntryRef) -> Result<Self> {
        let mut status = Self::default();
        for dependency in
            maps::list_dependencies(references, map)?.into_iter().filter(|dependency| dependency.loaded)
        {
            status.asset_count += 1;
            let (counts, name) = if dependency.is_missing() {
                status.missing_count += 1;
                (&mut status.missing_by_provider, dependency.provider)
            } else if dependency.source == DependencySource::OtherMod {
                (&mut status.borrowed_by_provider, dependency.provider)
            } else {
                (&mut status.overridden_by_mod, dependency.overridden_by)
            };
            if let Some(name) = name {
                *counts.entry(name).or_default() += 1;
            }
        }
        Ok(status)
    }
}
