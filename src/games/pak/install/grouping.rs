//! Finds the paks of one download that compete with each other.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use bstr::ByteSlice;

use super::inferred_pak::InferredPak;
use super::target::InstallTarget;
use crate::state::DownloadAlternative;

/// The most earlier paks with which a pak is compared for one key, which keeps the comparison linear.
const MAX_COMPARED_PROVIDERS: usize = 64;

/// The reason for each pair of competing paks, by their indices, the lower one first.
type CompetingPairs = BTreeMap<(usize, usize), String>;

/// Returns whether `stem` is a generic series name such as `pak0`, which unrelated mods also use.
pub(super) fn is_numbered(stem: &str) -> bool {
    matches!(stem.to_ascii_lowercase().as_bytes(), [b'p', b'a', b'k', digits @ ..]
        if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
}

/// Returns one alternative for each of `paks`, or `None` if none compete. Paks that compete, directly or
/// through another, share a group. No two suggested paks compete.
pub(super) fn list_alternatives(
    paks: &[InferredPak],
    target: &InstallTarget,
) -> Option<Vec<DownloadAlternative>> {
    if paks.len() < 2 {
        return None;
    }
    let pairs = find_competing_pairs(paks, target);
    let mut competitors = vec![Vec::new(); paks.len()];
    for &(first, second) in pairs.keys() {
        competitors[first].push(second);
        competitors[second].push(first);
    }
    let mut alternatives: Vec<_> =
        paks.iter().map(|pak| DownloadAlternative::new(&pak.label, false)).collect();
    for (&(first, _), reason) in &pairs {
        let mut pending_indices = vec![first];
        while let Some(index) = pending_indices.pop() {
            if alternatives[index].group.is_none() {
                alternatives[index].group = Some(reason.clone());
                pending_indices.extend(&competitors[index]);
            }
        }
    }
    let mut indices: Vec<usize> = (0..paks.len()).collect();
    indices.sort_by_key(|&index| is_browser_copy(&paks[index].stem));
    let mut suggested_groups = HashSet::new();
    for index in indices {
        // Two maps that each compete with a map pack are independent. Two rifles in one group are not.
        let has_maps = paks[index].collect_keys().iter().any(|key| key.ends_with(b".bsp"));
        let is_first = alternatives[index].group.clone().is_none_or(|group| suggested_groups.insert(group));
        alternatives[index].suggested =
            is_first || has_maps && competitors[index].iter().all(|&other| !alternatives[other].suggested);
    }
    (!pairs.is_empty()).then_some(alternatives)
}

/// Two paks compete if they have one name, or share at least half of the smaller one's maps. Paks without maps
/// compete if they share half of its files, or half of the stock files that it replaces.
fn find_competing_pairs(paks: &[InferredPak], target: &InstallTarget) -> CompetingPairs {
    let stock_keys = target.collect_stock_keys();
    let mut key_sets: [Vec<BTreeSet<Vec<u8>>>; 3] = Default::default();
    for pak in paks {
        let (maps, mut files): (BTreeSet<_>, BTreeSet<_>) =
            pak.collect_keys().into_iter().partition(|key| key.ends_with(b".bsp"));
        // Unrelated maps ship copies of the same textures.
        if !maps.is_empty() {
            files.clear();
        }
        key_sets[0].push(maps);
        key_sets[1].push(files.iter().filter(|key| stock_keys.contains(*key)).cloned().collect());
        key_sets[2].push(files);
    }
    let mut pairs = CompetingPairs::new();
    for (sets, phrase) in key_sets.iter().zip(["the map", "files such as", "files such as"]) {
        for (pair, key) in find_overlaps(paks, sets) {
            pairs.entry(pair).or_insert_with(|| format!("These each have {phrase} {}", key.as_bstr()));
        }
    }
    let mut first_index_by_name = HashMap::new();
    for (index, pak) in paks.iter().enumerate() {
        let first =
            *first_index_by_name.entry((&pak.game_directory, pak.stem.to_lowercase())).or_insert(index);
        if first != index {
            pairs.entry((first, index)).or_insert_with(|| format!("These are each called {}", pak.stem));
        }
    }
    pairs
}

/// Lists the pairs of `paks` that share at least half of the smaller of their `key_sets`, with a shared key.
fn find_overlaps<'a>(
    paks: &[InferredPak],
    key_sets: &'a [BTreeSet<Vec<u8>>],
) -> Vec<((usize, usize), &'a [u8])> {
    let mut providers_by_key: HashMap<_, Vec<usize>> = HashMap::new();
    let mut overlaps = Vec::new();
    for (index, (pak, keys)) in paks.iter().zip(key_sets).enumerate() {
        let mut shared_keys: BTreeMap<usize, (usize, &[u8])> = BTreeMap::new();
        for key in keys {
            let providers = providers_by_key.entry((&pak.game_directory, key)).or_default();
            for &other in providers.iter().take(MAX_COMPARED_PROVIDERS) {
                let (shared_count, example_key) = shared_keys.entry(other).or_insert((0, key));
                *shared_count += 1;
                *example_key = key;
            }
            providers.push(index);
        }
        for (other, (shared_count, key)) in shared_keys {
            // The paks of one game directory override each other by design.
            let is_series = paks[other].parent_directories == pak.parent_directories
                && (pak.game_directory.is_some() || is_numbered(&pak.stem));
            if !is_series && 2 * shared_count >= keys.len().min(key_sets[other].len()) {
                overlaps.push(((other, index), key));
            }
        }
    }
    overlaps
}

/// Returns whether `stem` ends like the name that a browser gives a repeated download, as in `map (1)`.
fn is_browser_copy(stem: &str) -> bool {
    let number = stem.strip_suffix(')').and_then(|stem| stem.rsplit_once('('));
    number.is_some_and(|(_, number)| number.parse::<u8>().is_ok())
}
