//! The asset view: a second resolution of the same layers, keyed by the names that the engine requests.

use std::io::Read;
use std::sync::Arc;

use super::{GameSnapshot, KeyGroup, LayerReader, Resolution};
use crate::Result;
use crate::resolver::{
    Candidate, CandidateStatus, ContentSet, Entries, EntryRef, KeyId, KeyRules, Layer, LayerId, LayerInput,
    LayerOrigin, ResolutionReason, StackOverride,
};

/// Resolves the names that an engine requests in place of paths.
///
/// An asset is such a name. Its candidates are shader definitions, and images or sounds in any format. In every
/// method, `paths` is the resolution by path of the same scan.
pub trait AssetResolver: Sync {
    /// Returns a name for the rules of this scan. The asset view is built again when it changes.
    fn get_rules_id(&self) -> &str;

    /// Returns the rules for asset keys.
    fn get_asset_key_rules(&self) -> KeyRules;

    /// Returns the asset keys that the path or bare name `request` may denote.
    fn find_asset_keys(&self, request: &str) -> Vec<String>;

    /// Returns the entries of each of `layers` under asset keys. See [`Entries::derive_from`].
    fn derive_entries(&self, paths: &Resolution, layers: &[LayerId]) -> Vec<Entries>;

    /// Ranks `keys` of `assets`, and any key that depends on them. `None` means that the layer order decides.
    fn rank_stacks(
        &self,
        paths: &Resolution,
        assets: &ContentSet,
        keys: Vec<KeyId>,
    ) -> Vec<(KeyId, Option<StackOverride>)>;

    /// Returns why the game cannot be made to load the asset `key` from `layer`.
    fn find_pin_obstacle(&self, paths: &Resolution, key: &[u8], layer: LayerId) -> Option<ResolutionReason>;

    /// Returns whether another layer competes with `layer` under a different path. The position of such a layer
    /// is a choice even where it equals the engine's order.
    fn has_name_conflicts(&self, paths: &Resolution, layer: LayerId) -> bool;
}

/// The resolution by asset name, which follows a resolution by path incrementally.
///
/// Both have the same [`LayerId`]s, and a file has the same [`EntryRef`] in both. Their [`KeyId`]s differ.
#[derive(Clone)]
pub(super) struct AssetView {
    pub(super) resolution: Arc<Resolution>,
    rules_id: String,
}

impl AssetView {
    pub(super) fn new(paths: &Resolution, resolver: &dyn AssetResolver) -> Self {
        let mut view = Self {
            resolution: Arc::new(paths.with_content(ContentSet::new(resolver.get_asset_key_rules()))),
            rules_id: resolver.get_rules_id().into(),
        };
        view.update_view(paths, resolver, &[], true);
        if paths.content.tree().is_some() {
            Arc::make_mut(&mut view.resolution).content.build_tree();
        }
        view
    }

    /// Applies the changes of `paths`, in which `changed_paths` were resolved again. A toggle costs only the
    /// keys of its layer. A new scan or a new choice also costs the keys of the moved and pinned layers.
    pub(super) fn update_view(
        &mut self,
        paths: &Resolution,
        resolver: &dyn AssetResolver,
        changed_paths: &[KeyId],
        is_new_scan: bool,
    ) {
        if self.rules_id != resolver.get_rules_id() {
            *self = Self::new(paths, resolver);
            return;
        }
        let view = Arc::make_mut(&mut self.resolution);
        let (layers, derived_ids) = derive_layers(paths, &view.content, resolver, is_new_scan);
        let inputs: Vec<LayerInput<'_>> = std::iter::zip(paths.content.order(), &layers)
            .map(|(&id, layer)| LayerInput { layer, state: paths.content.get_layer_state(id) })
            .collect();
        view.content.adopt_layer_ids(&paths.content);
        let mut keys = view.content.update_layers(&inputs, []);
        for id in derived_ids {
            // The keys of new definitions are not reported when they have a single candidate.
            keys.extend(&view.content.get_layer_keys(id)[paths.content.get_layer_keys(id).len()..]);
        }

        let mut path_keys: Vec<KeyId> = paths.content.forced_winners().keys().copied().collect();
        path_keys.extend(changed_paths);
        let old_profile = view.get_profile();
        let new_profile = paths.get_profile();
        let has_new_choices = old_profile.pins != new_profile.pins
            || old_profile.order_overrides != new_profile.order_overrides;
        if has_new_choices {
            keys.extend(list_chosen_keys(view, resolver));
        }
        view.copy_context(paths);
        if is_new_scan || has_new_choices {
            keys.extend(list_chosen_keys(view, resolver));
            path_keys.extend(paths.content.group_pins().keys());
        }
        let entries = path_keys.into_iter().filter_map(|key| paths.content.iter_key_entries(key).next());
        keys.extend(entries.map(|entry| view.content.get_entry_key(entry)));
        self.rank_keys(paths, resolver, keys);
    }

    /// Resolves again the keys whose candidates have had their CRCs computed.
    pub(super) fn apply_cached_crcs(&mut self, paths: &Resolution, resolver: &dyn AssetResolver) {
        let keys = Arc::make_mut(&mut self.resolution).content.apply_cached_crcs();
        self.rank_keys(paths, resolver, keys);
    }

    fn rank_keys(&mut self, paths: &Resolution, resolver: &dyn AssetResolver, keys: Vec<KeyId>) {
        let content = &mut Arc::make_mut(&mut self.resolution).content;
        let stacks = resolver.rank_stacks(paths, content, keys);
        content.override_stacks(stacks);
    }
}

/// Returns the view's layer for each layer of `paths`, highest first, and the ids of those with new entries.
fn derive_layers(
    paths: &Resolution,
    assets: &ContentSet,
    resolver: &dyn AssetResolver,
    is_new_scan: bool,
) -> (Vec<Arc<Layer>>, Vec<LayerId>) {
    let find_current_layer = |id| {
        let layer = assets.get_layer(assets.find_layer_id(&paths.content.get_layer(id).id)?);
        layer.entries.is_derived_from(&paths.content.get_layer(id).entries).then_some(layer)
    };
    let order = paths.content.order();
    let stale_ids: Vec<LayerId> =
        order.iter().copied().filter(|&id| find_current_layer(id).is_none()).collect();
    let mut new_entries = resolver.derive_entries(paths, &stale_ids).into_iter();
    let derive_layer = |&id: &LayerId| {
        let entries = match find_current_layer(id) {
            Some(layer) if !is_new_scan => return layer.clone(),
            Some(layer) => layer.entries.clone(),
            None => Arc::new(new_entries.next().unwrap_or_default()),
        };
        Arc::new(Layer { entries, ..Layer::clone(paths.content.get_layer(id)) })
    };
    (order.iter().map(derive_layer).collect(), stale_ids)
}

/// Lists the keys of `view` that the moves, pins and replacements of its profile may decide.
fn list_chosen_keys(view: &Resolution, resolver: &dyn AssetResolver) -> Vec<KeyId> {
    let content = &view.content;
    let profile = view.get_profile();
    let group_pins = profile.pins.iter().filter(|(key, _)| KeyGroup::parse(key).is_some());
    let ids = profile.order_overrides.iter().map(|moved| &moved.id).chain(group_pins.map(|(_, id)| id));
    let replacement_layer =
        content.iter_layers().take(1).filter(|(_, layer)| layer.origin == LayerOrigin::Replacements);
    let layers = ids.filter_map(|id| content.find_layer_id(id)).chain(replacement_layer.map(|(id, _)| id));
    let pinned_keys = profile.pins.keys().flat_map(|key| resolver.find_asset_keys(key));
    layers
        .flat_map(|id| content.get_layer_keys(id))
        .copied()
        .chain(pinned_keys.filter_map(|key| content.find_key(key)))
        .collect()
}

impl Resolution {
    /// Returns the entry that outranks the candidate at `position` of `stack`. When the game loads both a
    /// definition and an image, it is the one of the candidate's own kind.
    pub(crate) fn find_masking_entry(&self, stack: &[Candidate], position: usize) -> EntryRef {
        let is_file = |candidate: &Candidate| self.content.get_entry(candidate.entry).get_path().is_some();
        let is_own_kind = |next: &&Candidate| {
            next.status == CandidateStatus::Auxiliary && is_file(next) == is_file(&stack[position])
        };
        stack.get(1).filter(is_own_kind).unwrap_or(&stack[0]).entry
    }

    /// Returns the entry of the file that contains `entry`, which is `entry` itself unless it is a definition.
    pub(crate) fn get_file_entry(&self, entry: EntryRef) -> EntryRef {
        EntryRef { index: self.content.get_entry(entry).get_file_index(), ..entry }
    }
}

/// Reads the definitions of a layer of the asset view from memory, and its files from the layer.
pub(super) struct DefinitionReader<'a> {
    entries: &'a Entries,
    files: Box<dyn LayerReader + 'a>,
}

impl<'a> DefinitionReader<'a> {
    /// Returns a reader for all of `entries`, given the reader for those that are `files`.
    pub(super) fn wrap_files(
        entries: &'a Entries,
        files: Box<dyn LayerReader + 'a>,
    ) -> Box<dyn LayerReader + 'a> {
        if entries.get_file_count() == entries.len() { files } else { Box::new(Self { entries, files }) }
    }
}

impl LayerReader for DefinitionReader<'_> {
    fn open_entry(&mut self, index: usize) -> Result<Box<dyn Read + '_>> {
        match self.entries.get(index).and_then(|entry| entry.get_definition_text()) {
            Some(text) => Ok(Box::new(text)),
            None => self.files.open_entry(index),
        }
    }
}

impl GameSnapshot {
    /// Returns the winners by the names that the engine requests, which every count and list for players shows.
    /// Without an [`AssetResolver`], they are the winners by path. The first call reads the shader files, and the
    /// view then follows every change incrementally.
    pub fn get_assets(&self) -> &Arc<Resolution> {
        let Some(resolver) = self.game.as_asset_resolver() else { return &self.resolution };
        // The view is built outside `get_or_init`, in which a rayon thread could wait for itself.
        let view = self.asset_view.get().unwrap_or_else(|| {
            let view = AssetView::new(&self.resolution, resolver);
            self.asset_view.get_or_init(|| view)
        });
        &view.resolution
    }

    /// Finds the key of [`Self::get_assets`] for a path in any format, or for an asset's name.
    pub fn find_asset_key(&self, request: impl AsRef<[u8]>) -> Option<KeyId> {
        let request = request.as_ref();
        let assets = &self.get_assets().content;
        let find_by_name = || {
            let keys = self.game.as_asset_resolver()?.find_asset_keys(&String::from_utf8_lossy(request));
            keys.iter().find_map(|key| assets.find_key(key))
        };
        self.content.find_key(request).and_then(|key| self.to_asset_key(key)).or_else(find_by_name)
    }

    /// Returns the key of [`Self::get_assets`] under which the files of the path `key` compete.
    pub(crate) fn to_asset_key(&self, key: KeyId) -> Option<KeyId> {
        Some(self.get_assets().content.get_entry_key(self.content.iter_key_entries(key).next()?))
    }

    /// Returns the path of the highest file of `asset_key`, or `None` if it has only definitions.
    pub(crate) fn find_asset_path(&self, asset_key: KeyId) -> Option<KeyId> {
        let assets = &self.get_assets().content;
        let mut entries = assets.list_candidates(asset_key).into_iter().map(|candidate| candidate.entry);
        let file = entries.find(|&entry| assets.get_entry(entry).get_path().is_some())?;
        Some(self.content.get_entry_key(file))
    }

    /// Builds the directory trees that the window shows.
    pub fn build_trees(&mut self) {
        self.get_resolution_mut().content.build_tree();
        if let Some(view) = self.asset_view.get_mut() {
            Arc::make_mut(&mut view.resolution).content.build_tree();
        }
    }

    /// Updates the asset view, if it is built, after `changed_keys` were resolved again.
    pub(super) fn update_asset_view(&mut self, changed_keys: &[KeyId], is_new_scan: bool) {
        if let Some((view, resolver)) = self.asset_view.get_mut().zip(self.game.as_asset_resolver()) {
            view.update_view(&self.resolution, resolver, changed_keys, is_new_scan);
        }
    }
}
