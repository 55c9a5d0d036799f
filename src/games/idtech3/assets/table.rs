//! The parsed shader files of every layer, indexed by shader name. Rescans share the table.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use super::AssetRules;
use crate::formats::shader::{ShaderDefinition, ShaderFile};
use crate::model::Resolution;
use crate::resolver::{Entries, Entry, EntryRef, Layer, LayerId, LayerOrigin, ModId, fold_key};

/// The shader files of one layer.
pub(super) struct LayerScripts {
    id: ModId,
    entries: Arc<Entries>,
    /// The entry index and content of each file.
    pub(super) files: Vec<(u32, Arc<ShaderFile>)>,
}

/// The location of one definition.
#[derive(Clone)]
pub(super) struct DefinitionLocation {
    pub(super) layer_id: ModId,
    pub(super) entry_index: u32,
    pub(super) file: Arc<ShaderFile>,
    /// The index of the definition in `file`.
    pub(super) definition_index: usize,
    /// The index of its entry in the asset view, where a layer's definitions follow its files.
    pub(super) view_index: u32,
}

/// Every definition of every layer, enabled or not.
#[derive(Clone, Default)]
pub(super) struct ShaderTable {
    layers: HashMap<ModId, Arc<LayerScripts>>,
    definitions_by_name: HashMap<Vec<u8>, Vec<DefinitionLocation>>,
}

/// The latest [`ShaderTable`] of one installation. Each layer's files are read once.
#[derive(Clone, Default)]
pub(super) struct ShaderCache(Arc<Mutex<Arc<ShaderTable>>>);

impl LayerScripts {
    /// Iterates over the definitions in the order of their entries in the asset view.
    pub(super) fn iter_definitions(&self) -> impl Iterator<Item = (DefinitionLocation, &ShaderDefinition)> {
        let definitions = self.files.iter().flat_map(|(entry_index, file)| {
            file.definitions.iter().enumerate().map(move |definition| (*entry_index, file, definition))
        });
        definitions.zip(self.entries.len() as u32..).map(
            |((entry_index, file, (definition_index, definition)), view_index)| {
                let layer_id = self.id.clone();
                let file = file.clone();
                (DefinitionLocation { layer_id, entry_index, file, definition_index, view_index }, definition)
            },
        )
    }

    fn is_read_from(&self, layer: &Layer) -> bool {
        // Each resolution builds its own entries for the same replacements.
        let describe_entry = |entry: Entry<'_>| (entry.get_key().to_owned(), entry.get_crc());
        Arc::ptr_eq(&self.entries, &layer.entries)
            || (layer.origin == LayerOrigin::Replacements
                && self.entries.iter().map(describe_entry).eq(layer.entries.iter().map(describe_entry)))
    }

    /// Parses the shader files of the layer `id`. An unreadable file defines nothing; Health reports it.
    fn read_layer(resolution: &Resolution, id: LayerId, rules: &AssetRules) -> Self {
        let layer = resolution.content.get_layer(id);
        let scripts = layer.entries.iter().filter(|entry| rules.is_script(entry.get_key()));
        let entries = scripts.map(|entry| EntryRef { layer: id, index: entry.index() as u32 });
        let files = resolution.parse_entries(entries, |entry, text| {
            (entry.index, Arc::new(text.map_or_default(|text| ShaderFile::parse(&text))))
        });
        Self { id: layer.id.clone(), entries: layer.entries.clone(), files }
    }
}

impl ShaderTable {
    /// Finds the shader files of the layer `id`.
    pub(super) fn find_scripts(&self, id: &ModId) -> Option<&LayerScripts> {
        self.layers.get(id).map(Arc::as_ref)
    }

    /// Returns the definitions of the shader `name`, in no particular order.
    pub(super) fn find_definitions(&self, name: &[u8]) -> &[DefinitionLocation] {
        self.definitions_by_name.get(&fold_key(name)).map_or(&[], Vec::as_slice)
    }

    fn remove_layer(&mut self, id: &ModId) {
        let Some(scripts) = self.layers.remove(id) else { return };
        for (_, definition) in scripts.iter_definitions() {
            if let Some(locations) = self.definitions_by_name.get_mut(&fold_key(&definition.name)) {
                locations.retain(|location| location.layer_id != *id);
            }
        }
    }

    fn insert_layer(&mut self, scripts: LayerScripts) {
        self.remove_layer(&scripts.id);
        for (location, definition) in scripts.iter_definitions() {
            self.definitions_by_name.entry(fold_key(&definition.name)).or_default().push(location);
        }
        self.layers.insert(scripts.id.clone(), Arc::new(scripts));
    }
}

impl ShaderCache {
    /// Returns a table with every layer of `resolution`, after reading those that are new or changed. The table
    /// may also contain removed layers.
    pub(super) fn load_table(&self, resolution: &Resolution, rules: &AssetRules) -> Arc<ShaderTable> {
        // The lock is not held while reading, because a rayon thread could then wait for itself.
        let lock_table = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut table = lock_table().clone();
        let stale_layers = resolution.content.iter_layers().filter(|(_, layer)| {
            table.find_scripts(&layer.id).is_none_or(|scripts| !scripts.is_read_from(layer))
        });
        let stale_ids: Vec<LayerId> = stale_layers.map(|(id, _)| id).collect();
        if stale_ids.is_empty() {
            return table;
        }
        let layers: Vec<LayerScripts> =
            stale_ids.into_par_iter().map(|id| LayerScripts::read_layer(resolution, id, rules)).collect();
        for scripts in layers {
            Arc::make_mut(&mut table).insert_layer(scripts);
        }
        *lock_table() = table.clone();
        table
    }
}
