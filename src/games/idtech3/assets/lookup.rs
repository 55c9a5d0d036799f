//! Finds the candidates of an asset by its name.

use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};

use super::rank::AssetRank;
use super::scripts::ScriptCopy;
use super::search_position::SearchPositions;
use super::table::{DefinitionLocation, ShaderTable};
use super::{AssetRules, MediaType, ScriptStatus, strip_extension};
use crate::formats::shader::ShaderDefinition;
use crate::games::idtech3::IdTech3Game;
use crate::model::{KeyGroup, Resolution};
use crate::resolver::{EntryRef, KeyId, LayerId, LayerOrigin, Precedence, fold_key};

/// Resolves shaders, images and sounds by name, under the active profile and the renderer in use.
///
/// Creating a lookup is cheap: shader files are read once for each pak, and shared between scans. A query
/// costs only the candidates of its name. The asset view, the patch pak and Health all use it, so they agree.
pub(crate) struct AssetLookup<'a> {
    /// The winners of the game's paths.
    pub(crate) resolution: &'a Resolution,
    /// The rules of the engine and its renderer.
    pub(crate) rules: &'a AssetRules,
    pub(super) game: &'a IdTech3Game,
    pub(super) table: Arc<ShaderTable>,
    pub(super) positions: &'a SearchPositions,
    pub(super) moved_layers: HashSet<LayerId>,
    /// The pinned layer of each folded key that is not a group.
    pub(super) pins: HashMap<Vec<u8>, LayerId>,
    /// The folded path and the layer of each directory pin, the longest path first.
    pub(super) directory_pins: Vec<(Vec<u8>, LayerId)>,
    /// Caches the classified copies of each shader file.
    pub(super) script_copies: Mutex<HashMap<KeyId, Arc<[ScriptCopy]>>>,
}

/// One definition of a shader, with the status and rank of its file.
#[derive(Clone, Copy)]
pub(super) struct RankedDefinition<'a> {
    pub(super) script: ScriptCopy,
    pub(super) location: &'a DefinitionLocation,
}

impl<'a> RankedDefinition<'a> {
    pub(super) fn get_definition(self) -> &'a ShaderDefinition {
        &self.location.file.definitions[self.location.definition_index]
    }

    pub(super) fn get_layer(self) -> LayerId {
        self.script.entry.layer
    }

    /// Returns its entry in the asset view.
    pub(super) fn get_view_entry(self) -> EntryRef {
        EntryRef { layer: self.get_layer(), index: self.location.view_index }
    }

    pub(super) fn is_loaded(self) -> bool {
        self.script.status == ScriptStatus::Loaded
    }
}

/// The candidates of one name.
pub(super) struct Asset<'a> {
    pub(super) name: &'a [u8],
    pub(super) media_type: MediaType,
    /// Every definition, loaded or not, highest first in the engine's order.
    pub(super) definitions: Vec<RankedDefinition<'a>>,
    /// The path of each format that a layer provides.
    pub(super) path_keys: Vec<KeyId>,
}

impl<'a> AssetLookup<'a> {
    /// Creates a lookup for `resolution`, whose source is `game`.
    pub(crate) fn new(game: &'a IdTech3Game, resolution: &'a Resolution) -> Self {
        let content = &resolution.content;
        let profile = resolution.get_profile();
        let mut pins = HashMap::default();
        let mut directory_pins = Vec::new();
        for (key, id) in &profile.pins {
            match (KeyGroup::parse(key), content.find_layer_id(id)) {
                (Some(KeyGroup::Directory(path)), Some(layer)) => {
                    directory_pins.push((fold_key(path.as_bytes()), layer));
                }
                (None, Some(layer)) => drop(pins.insert(fold_key(key.as_bytes()), layer)),
                _ => {}
            }
        }
        directory_pins.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        let moved_layers =
            profile.order_overrides.iter().filter_map(|moved| content.find_layer_id(&moved.id));
        Self {
            resolution,
            rules: &game.assets.rules,
            game,
            table: game.assets.shader_cache.load_table(resolution, &game.assets.rules),
            positions: game.assets.positions.get_or_init(|| SearchPositions::new(game)),
            moved_layers: moved_layers.collect(),
            pins,
            directory_pins,
            script_copies: Mutex::default(),
        }
    }

    /// Returns whether the profile has a move, a pin or a replacement.
    pub(super) fn has_choices(resolution: &Resolution) -> bool {
        let profile = resolution.get_profile();
        !(profile.order_overrides.is_empty() && profile.pins.is_empty() && profile.replacements.is_empty())
    }

    /// Collects the candidates of `name`, which has no extension.
    pub(super) fn find_asset<'b>(&'b self, name: &'b [u8], media_type: MediaType) -> Asset<'b> {
        let extensions = media_type.get_extensions(self.rules).iter();
        let paths = extensions.map(|extension| [name, extension.as_bytes()].concat());
        self.build_asset(
            name,
            media_type,
            paths.filter_map(|path| self.resolution.content.find_key(path)).collect(),
        )
    }

    /// Like [`Self::find_asset`], for a caller that already knows the `path_keys`.
    pub(super) fn build_asset<'b>(
        &'b self,
        name: &'b [u8],
        media_type: MediaType,
        path_keys: Vec<KeyId>,
    ) -> Asset<'b> {
        let locations = if media_type == MediaType::Image { self.table.find_definitions(name) } else { &[] };
        let rank_definition = |location: &'b DefinitionLocation| {
            let layer = self.resolution.content.find_layer_id(&location.layer_id)?;
            let entry = EntryRef { layer, index: location.entry_index };
            let script = self.classify_script(entry, location.file.syntax_error.is_some());
            Some(RankedDefinition { script, location })
        };
        let mut definitions: Vec<_> = locations.iter().filter_map(rank_definition).collect();
        if self.rules.prefers_last_definition {
            definitions.reverse();
        }
        definitions.sort_by(|a, b| self.rules.precedence.compare_descending(&a.script.rank, &b.script.rank));
        Asset { name, media_type, definitions, path_keys }
    }

    /// Iterates over the name and type of every asset for which `layer` has a candidate. Names may repeat.
    pub(super) fn iter_layer_assets(&self, layer: LayerId) -> impl Iterator<Item = (&[u8], MediaType)> {
        let layer = self.resolution.content.get_layer(layer);
        let files = layer.entries.iter().filter_map(|entry| {
            let (media_type, _) = MediaType::classify_path(entry.get_key(), self.rules)?;
            Some((strip_extension(entry.get_key()), media_type))
        });
        let scripts = self.table.find_scripts(&layer.id).into_iter().flat_map(|scripts| &scripts.files);
        let definitions = scripts.flat_map(|(_, file)| &file.definitions);
        files.chain(definitions.map(|definition| (&definition.name[..], MediaType::Image)))
    }

    /// Returns whether the engine finds `layer` without a patch.
    pub(super) fn is_mounted(&self, layer: LayerId) -> bool {
        let content = &self.resolution.content;
        content.get_layer_state(layer).enabled && content.get_layer(layer).origin != LayerOrigin::Replacements
    }

    /// Returns the copy of the path `key` that the engine loads without a patch.
    pub(super) fn find_engine_winner(&self, key: KeyId) -> Option<EntryRef> {
        let content = &self.resolution.content;
        content.find_winner_by_rank(key, |layer| {
            self.is_mounted(layer).then(|| self.positions.get_position(&content.get_layer(layer).id).index)
        })
    }

    /// Returns the rank of `entry` as a shader file that no other file replaces.
    pub(super) fn get_rank(&self, entry: EntryRef) -> AssetRank {
        AssetRank {
            position: self.positions.get_position(&self.resolution.get_entry_layer(entry).id),
            entry_index: entry.index,
            format: None,
            is_replaced: false,
        }
    }

    /// Returns the rank of the image or sound `entry`.
    pub(super) fn get_file_rank(&self, entry: EntryRef) -> AssetRank {
        let path = self.resolution.content.get_entry(entry).get_key();
        AssetRank { format: MediaType::classify_path(path, self.rules), ..self.get_rank(entry) }
    }

    /// Returns the shader file or image with which the engine draws a surface that requests `name`.
    pub(crate) fn resolve_surface(&self, name: &[u8]) -> Option<EntryRef> {
        let asset = self.find_asset(strip_extension(name), MediaType::Image);
        let script = self.select_winners(&asset).definition.map(|definition| definition.script.entry);
        script.or_else(|| self.resolve_file(name, MediaType::Image))
    }
}
