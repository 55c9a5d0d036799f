//! The implementation of [`AssetResolver`] for Quake engines.

use bstr::ByteSlice;
use rayon::prelude::*;

use super::scripts::{MATERIAL_EXTENSION, SHADER_EXTENSION};
use super::{AssetLookup, MediaType, strip_extension};
use crate::games::idtech3::{IdTech3Game, paths};
use crate::games::pak::is_non_content;
use crate::model::{AssetResolver, Resolution};
use crate::resolver::{
    ContentSet, Entries, EntryRef, KeyId, KeyRules, LayerId, RankedCandidate, ResolutionReason, StackOverride,
};

/// The number of keys below which ranking stays on the calling thread, because the pool may be busy.
const MIN_PARALLEL_KEY_COUNT: usize = 2048;

impl AssetResolver for IdTech3Game {
    fn get_rules_id(&self) -> &str {
        &self.assets.rules_id
    }

    fn get_asset_key_rules(&self) -> KeyRules {
        // A shader file is counted through its definitions. Inside a directory, a name without an extension is
        // an asset and not a document.
        let is_non_content = |key: &[u8]| {
            let is_asset = key.contains(&b'/') && strip_extension(key) == key;
            paths::has_extension(key, &["shader"]) || (!is_asset && is_non_content(key))
        };
        KeyRules { is_non_content, ..paths::KEY_RULES }
    }

    fn find_asset_keys(&self, request: &str) -> Vec<String> {
        let path = request.trim_prefix(['/', '\\']).as_bytes();
        let mut keys = vec![self.assets.format_file_key(path)];
        if *keys[0] == *path {
            keys.extend(MediaType::ALL.map(|media_type| media_type.format_key(path)));
        }
        keys.dedup();
        keys.iter().map(|key| key.to_str_lossy().into()).collect()
    }

    fn derive_entries(&self, paths: &Resolution, layers: &[LayerId]) -> Vec<Entries> {
        if layers.is_empty() {
            return Vec::new();
        }
        let table = self.assets.shader_cache.load_table(paths, &self.assets.rules);
        let derive_layer = |&id: &LayerId| {
            let layer = paths.content.get_layer(id);
            let mut entries = Entries::derive_from(&layer.entries, |path| self.assets.format_file_key(path));
            let scripts = table.find_scripts(&layer.id).into_iter();
            for (location, definition) in scripts.flat_map(|scripts| scripts.iter_definitions()) {
                let key = MediaType::Image.format_key(&definition.name);
                entries.push_definition(&key, location.entry_index, definition.line, &definition.text);
            }
            entries
        };
        layers.par_iter().map(derive_layer).collect()
    }

    fn rank_stacks(
        &self,
        paths: &Resolution,
        assets: &ContentSet,
        mut keys: Vec<KeyId>,
    ) -> Vec<(KeyId, Option<StackOverride>)> {
        let lookup = AssetLookup::new(self, paths);
        keys.sort_unstable();
        keys.dedup();
        keys.retain(|&key| assets.has_entries(key));
        // A change to any copy of a shader file can change which definitions of the other copies are read.
        let script_keys = keys.iter().filter(|&&key| lookup.rules.is_script(assets.get_key_text(key)));
        let files = script_keys
            .flat_map(|&key| assets.iter_key_entries(key))
            .filter_map(|entry| lookup.find_script(entry));
        let definitions = files.flat_map(|file| &file.definitions);
        let dependent_keys: Vec<KeyId> = definitions
            .filter_map(|definition| assets.find_key(MediaType::Image.format_key(&definition.name)))
            .collect();
        keys.extend(dependent_keys);
        keys.sort_unstable();
        keys.dedup();
        keys.into_par_iter()
            .with_min_len(MIN_PARALLEL_KEY_COUNT)
            .map(|key| (key, lookup.rank_key(assets, key)))
            .collect()
    }

    fn find_pin_obstacle(&self, paths: &Resolution, key: &[u8], layer: LayerId) -> Option<ResolutionReason> {
        let lookup = AssetLookup::new(self, paths);
        let (name, media_type) = MediaType::parse_request(key, lookup.rules);
        let asset = lookup.find_asset(name, media_type);
        let (blocked_layer, reason) = lookup.select_with_pin(&asset, Some(layer)).obstacle?;
        (blocked_layer == layer).then_some(reason)
    }

    fn has_name_conflicts(&self, paths: &Resolution, layer: LayerId) -> bool {
        let lookup = AssetLookup::new(self, paths);
        let content = &paths.content;
        lookup.iter_layer_assets(layer).any(|(name, media_type)| {
            let asset = lookup.find_asset(name, media_type);
            let files = asset.path_keys.iter().flat_map(|&key| content.iter_key_entries(key));
            let scripts = asset.definitions.iter().map(|definition| definition.script.entry);
            let (own_entries, other_entries): (Vec<EntryRef>, Vec<EntryRef>) =
                files.chain(scripts).partition(|entry| entry.layer == layer);
            other_entries.iter().any(|&other| {
                own_entries.iter().all(|&own| content.get_entry_key(own) != content.get_entry_key(other))
            })
        })
    }
}

impl super::GameAssets {
    /// Returns the asset key of the file `path`.
    fn format_file_key<'a>(&self, path: &'a [u8]) -> std::borrow::Cow<'a, [u8]> {
        let stem = strip_extension(path);
        match MediaType::classify_path(path, &self.rules) {
            Some((media_type, _)) => media_type.format_key(stem),
            None if path[stem.len()..].eq_ignore_ascii_case(MATERIAL_EXTENSION.as_bytes()) => {
                [stem, SHADER_EXTENSION.as_bytes()].concat().into()
            }
            None => path.into(),
        }
    }
}

impl AssetLookup<'_> {
    /// Ranks the candidates of `key` in `assets`, unless the order of their layers decides it.
    fn rank_key(&self, assets: &ContentSet, key: KeyId) -> Option<StackOverride> {
        let content = &self.resolution.content;
        let mut path_keys = Vec::new();
        let mut has_definitions = false;
        for entry in assets.iter_key_entries(key) {
            match content.get_layer_keys(entry.layer).get(entry.index as usize) {
                Some(path_key) if !path_keys.contains(path_key) => path_keys.push(*path_key),
                Some(_) => {}
                None => has_definitions = true,
            }
        }
        let key_text = assets.get_key_text(key);
        let is_pinned = |&key: &KeyId| {
            content.get_pinned_layer(key).is_some() || content.forced_winners().contains_key(&key)
        };
        let has_name_pin =
            !self.pins.is_empty() && self.pins.contains_key(&crate::resolver::fold_key(key_text));
        if !has_definitions && !has_name_pin && path_keys.len() == 1 && !is_pinned(&path_keys[0]) {
            return None;
        }
        let is_media =
            |&key: &KeyId| MediaType::classify_path(content.get_key_text(key), self.rules).is_some();
        if has_definitions || path_keys.iter().any(is_media) {
            path_keys.retain(is_media);
            path_keys.sort_unstable();
            let (name, media_type) = MediaType::parse_key(key_text);
            return Some(self.build_stack(&self.build_asset(name, media_type, path_keys)));
        }
        // Any other file has the stack of its path. For a shader file, that is the path that the renderer reads.
        let first_key = *path_keys.first()?;
        let listed_key = if self.rules.is_script(key_text) { content.find_key(key_text) } else { None };
        let path_key = listed_key.map_or(first_key, |listed_key| self.find_content_key(listed_key));
        let stack = content.list_candidates(path_key);
        let rank_candidate = |&candidate| RankedCandidate {
            candidate,
            reason: content.find_entry_reason(stack[0].entry, candidate.entry),
            is_potential_winner: false,
        };
        let is_pinned = content
            .get_winner(path_key)
            .is_some_and(|winner| content.get_pinned_layer(path_key) == Some(winner.layer));
        Some(StackOverride { candidates: stack.iter().map(rank_candidate).collect(), is_pinned })
    }
}
