//! Finds the mods that can be removed: duplicates, fully masked mods and old versions.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::find_inactive_directory;
use super::masking::{RedundancyKind, RedundantMod};
use super::metadata::VersionedName;
use crate::model::GameSnapshot;
use crate::resolver::{ContentSet, LayerId, LayerOrigin};
use crate::state::Profile;

/// Why a mod can be removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TidyKind {
    /// Other mods have identical copies of everything in it
    Duplicate,
    /// Other mods win every file in it
    Masked,
    /// A later version of it is installed
    OldVersion,
}

/// A mod that Tidy up offers to remove.
#[derive(Clone, Debug)]
pub(crate) struct TidyCandidate {
    /// The mod.
    pub(crate) layer: LayerId,
    /// Why it can be removed.
    pub(crate) kind: TidyKind,
    /// The reason as a clause, such as "duplicate of hd.pk3".
    pub(crate) reason: String,
}

/// Lists the removable mods by kind. A mod that any profile pins is never listed, nor is a mod of another mod
/// directory, which is not compared with the mods that it loads with.
pub(crate) fn find_tidy_candidates(snapshot: &GameSnapshot) -> Vec<TidyCandidate> {
    let content = &snapshot.content;
    let profiles = snapshot.profiles.others.values().chain([snapshot.get_profile()]);
    let pinned_ids: HashSet<_> = profiles.flat_map(|profile: &Profile| profile.pins.values()).collect();
    let is_loadable = |id: LayerId| find_inactive_directory(content, id).is_none();

    let mut candidates = Vec::new();
    let mut required_layers = HashSet::default();
    for redundant in RedundantMod::find_all(snapshot) {
        if redundant.superseded_by.iter().all(|&id| is_loadable(id)) {
            let is_masked = redundant.kind == RedundancyKind::FullyMasked;
            let kind = if is_masked { TidyKind::Masked } else { TidyKind::Duplicate };
            candidates.push(TidyCandidate {
                layer: redundant.layer,
                kind,
                reason: redundant.format_reason(content),
            });
            required_layers.extend(redundant.superseded_by);
        }
    }
    let listed_layers: HashSet<LayerId> = candidates.iter().map(|candidate| candidate.layer).collect();
    for (layer, newest) in find_old_versions(content) {
        // Removing every candidate must leave one copy of each mod.
        if !listed_layers.contains(&layer)
            && !listed_layers.contains(&newest)
            && !required_layers.contains(&layer)
        {
            let reason = format!("older version of {}", content.get_layer(newest).name);
            candidates.push(TidyCandidate { layer, kind: TidyKind::OldVersion, reason });
        }
    }
    candidates.retain(|candidate| {
        let layer = content.get_layer(candidate.layer);
        !layer.is_locked() && !pinned_ids.contains(&layer.id) && is_loadable(candidate.layer)
    });
    candidates.sort_by_key(|candidate| (candidate.kind, content.get_rank(candidate.layer)));
    candidates
}

/// Pairs each mod with the newest version of it, if that is another mod with which it shares content.
fn find_old_versions(content: &ContentSet) -> Vec<(LayerId, LayerId)> {
    let mut series: HashMap<String, Vec<_>> = HashMap::default();
    for (id, layer) in content.iter_layers() {
        if layer.origin == LayerOrigin::Mod
            && find_inactive_directory(content, id).is_none()
            && let VersionedName { series: name, version: Some(version) } = VersionedName::parse(&layer.name)
        {
            series.entry(name).or_default().push((version, id));
        }
    }
    let mut pairs = Vec::new();
    for versions in series.values().filter(|versions| versions.len() > 1) {
        let Some((newest_version, newest)) = versions.iter().max() else { continue };
        let mut keys: HashSet<_> = content.get_layer_keys(*newest).iter().collect();
        keys.retain(|&&key| !(content.rules().is_non_content)(content.get_key_text(key)));
        for (version, id) in versions {
            if version < newest_version && content.get_layer_keys(*id).iter().any(|key| keys.contains(key)) {
                pairs.push((*id, *newest));
            }
        }
    }
    pairs
}
