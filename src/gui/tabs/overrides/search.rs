//! Finds the keys that match a filter. This visits every entry, so it runs in the background.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bstr::Finder;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::Progress;
use crate::gui::view::KeyFilter;
use crate::model::Resolution;
use crate::resolver::{DirectoryId, KeyId, KeyStatus, Layer, LayerId, LayerOrigin, fold_key};

/// The keys that match a filter, and their counts for each directory.
#[derive(Default)]
pub(crate) struct FilterMatches {
    keys: Vec<AtomicBool>,
    directories: Vec<SubtreeCounts>,
}

/// The counts of the matching keys in one directory and its descendants.
#[derive(Clone, Default)]
struct SubtreeCounts {
    key_count: u32,
    conflict_count: u32,
    win_counts: HashMap<LayerId, u32>,
}

impl FilterMatches {
    pub(crate) fn has_key(&self, key: KeyId) -> bool {
        self.keys.get(key.to_index()).is_some_and(|matches| matches.load(Relaxed))
    }

    /// Returns the number of matching keys below `directory`, and the number of conflicts among them.
    pub(crate) fn get_directory_counts(&self, directory: DirectoryId) -> (u32, u32) {
        self.directories
            .get(directory.to_index())
            .map_or((0, 0), |subtree| (subtree.key_count, subtree.conflict_count))
    }

    /// Returns the number of matching keys below `directory` that each layer wins.
    pub(crate) fn get_win_counts(&self, directory: DirectoryId) -> Option<&HashMap<LayerId, u32>> {
        self.directories.get(directory.to_index()).map(|subtree| &subtree.win_counts)
    }

    pub(crate) fn apply_filter(resolution: &Resolution, filter: &KeyFilter, progress: &Progress) -> Self {
        let content = &resolution.content;
        let Some(tree) = content.tree() else { return Self::default() };
        let is_included = |layer: &Layer| match &filter.layer {
            Some(id) => layer.id == *id,
            None => !(filter.exclude_stock && layer.origin == LayerOrigin::Stock),
        };
        let layers: Vec<_> = content.iter_layers().filter(|(_, layer)| is_included(layer)).collect();
        let shared_conflicts = filter.conflicting_layer.as_ref().map(|other_layer| {
            let own_layer = filter.layer.as_ref().and_then(|id| content.find_layer_id(id));
            let other_layer = content.find_layer_id(other_layer);
            let conflict_pairs =
                own_layer.into_iter().flat_map(|own_layer| content.list_layer_conflicts(own_layer));
            let shared_conflicts =
                conflict_pairs.filter(|(a, b)| [Some(a.layer), Some(b.layer)].contains(&other_layer));
            shared_conflicts.map(|(winner, _)| content.get_entry_key(winner)).collect()
        });
        let listed_keys = filter.keys.as_ref().map(|keys| keys.iter().copied().collect());
        let allowed_key_sets: Vec<HashSet<KeyId>> = shared_conflicts.into_iter().chain(listed_keys).collect();
        let is_match = |key: &KeyId| {
            (!filter.conflicts_only || content.get_key_status(*key) == KeyStatus::Conflict)
                && allowed_key_sets.iter().all(|keys| keys.contains(key))
        };

        // Every word must occur. `*` is treated as a separator, so that `*.tga` matches as a glob would.
        let text = fold_key(filter.text.as_bytes());
        let words: Vec<Finder<'_>> = text
            .split(|byte| b" *".contains(byte))
            .filter(|word| !word.is_empty())
            .map(Finder::new)
            .collect();
        let keys: Vec<AtomicBool> = (0..content.get_key_capacity()).map(|_| AtomicBool::default()).collect();
        let search_layer = |&(id, layer): &(LayerId, &Arc<Layer>)| {
            let entries = content.get_layer_keys(id).iter().zip(layer.entries.match_path_terms(&words));
            let matched =
                entries.filter_map(|(&key, contains_words)| contains_words.then_some(key)).filter(is_match);
            // The first layer to set a key's flag counts the key. The slow atomic swap is needed only for a
            // key with several candidates.
            let mark_key = |&key: &KeyId| {
                let flag = &keys[key.to_index()];
                if content.has_candidate_list(key) {
                    return !flag.load(Relaxed) && !flag.swap(true, Relaxed);
                }
                flag.store(true, Relaxed);
                true
            };
            let mut counts = HashMap::<_, (u32, u32)>::default();
            for key in matched.filter(mark_key) {
                let winner = content.get_winner(key).map(|winner| winner.layer);
                let (key_count, conflict_count) =
                    counts.entry((tree.get_key_directory(key), winner)).or_default();
                *key_count += 1;
                *conflict_count += u32::from(content.get_key_status(key) == KeyStatus::Conflict);
            }
            counts
        };
        let matched: Vec<_> =
            layers.par_iter().take_any_while(|_| !progress.is_cancelled()).map(search_layer).collect();

        let mut directories = vec![SubtreeCounts::default(); tree.directories().len()];
        for ((parent_directory, winner), (key_count, conflict_count)) in matched.into_iter().flatten() {
            for directory in tree.iter_ancestors(parent_directory) {
                let subtree = &mut directories[directory.to_index()];
                subtree.key_count += key_count;
                subtree.conflict_count += conflict_count;
                if let Some(winner) = winner {
                    *subtree.win_counts.entry(winner).or_default() += key_count;
                }
            }
        }
        Self { keys, directories }
    }
}
