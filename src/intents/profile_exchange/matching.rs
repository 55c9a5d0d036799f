//! Matches the mods of an exported profile to local layers.

use foldhash::{HashMap, HashSet};

use super::is_listed;
use crate::model::GameSnapshot;
use crate::resolver::{LayerId, ModId};

/// The number of criteria by which an exported mod is matched to a layer.
const MATCH_KEY_COUNT: usize = 5;

/// Returns the keys under which a mod can match, strongest first: id and hash, hash, id, normalized id, and
/// file name.
fn build_match_keys(id: &ModId, hash: &str) -> [Option<String>; MATCH_KEY_COUNT] {
    let normalized_id = id.as_str().trim().replace('\\', "/").to_lowercase();
    let hash = Some(hash.trim().to_lowercase()).filter(|hash| !hash.is_empty());
    let file_name = normalized_id.rsplit('/').next().map(str::to_owned);
    [
        hash.as_ref().map(|hash| format!("{id} {hash}")),
        hash,
        Some(id.to_string()),
        Some(normalized_id),
        file_name,
    ]
}

/// Returns the one of `layers`, if any, for each id and hash of `mods`. `layers` is highest first. Each layer
/// matches at most one mod, and stronger match keys are tried first.
pub(super) fn match_mods_to_layers<'a>(
    snapshot: &GameSnapshot,
    layers: &[LayerId],
    hashes: &HashMap<LayerId, String>,
    mods: impl Iterator<Item = (&'a ModId, &'a str)>,
) -> Vec<Option<LayerId>> {
    let build_local_keys = |id: LayerId| {
        build_match_keys(&snapshot.content.get_layer(id).id, hashes.get(&id).map_or("", String::as_str))
    };
    // Layers with equal match keys are popped from the end, so the available and highest ones go last.
    let mut local_layers: Vec<_> = layers.iter().rev().map(|&id| (id, build_local_keys(id))).collect();
    local_layers.sort_by_key(|&(id, _)| is_listed(snapshot, id));
    let imported_keys: Vec<_> = mods.map(|(id, hash)| build_match_keys(id, hash)).collect();

    let mut matches = vec![None; imported_keys.len()];
    for pass in 0..MATCH_KEY_COUNT {
        let matched_layers: HashSet<LayerId> = matches.iter().flatten().copied().collect();
        let mut unmatched_layers: HashMap<&String, Vec<LayerId>> = HashMap::default();
        for (id, match_keys) in local_layers.iter().filter(|(id, _)| !matched_layers.contains(id)) {
            if let Some(text) = &match_keys[pass] {
                unmatched_layers.entry(text).or_default().push(*id);
            }
        }
        for (matched_layer, match_keys) in
            matches.iter_mut().zip(&imported_keys).filter(|(matched_layer, _)| matched_layer.is_none())
        {
            *matched_layer = match_keys[pass].as_ref().and_then(|text| unmatched_layers.get_mut(text)?.pop());
        }
    }
    matches
}
