//! Reports the maps, skins and models of mods that request assets that nothing provides.

use bstr::ByteSlice;

use super::usage::AssetUsage;
use crate::games::idtech3::maps::is_map;
use crate::games::idtech3::references::AssetReferences;
use crate::games::pak::checks::group_by_key;
use crate::intents::SetEnabled;
use crate::model::{AssetKind, Finding, Necessity, ReferenceEdge, ReferenceGraph, Severity};
use crate::resolver::EntryRef;
use crate::text::CountNoun;

pub(super) fn check_missing_assets(references: &AssetReferences<'_>, usage: &AssetUsage) -> Vec<Finding> {
    let content = &references.get_snapshot().content;
    // Each map has its own findings. The skins and models of one mod share theirs.
    let edges = usage.missing_assets.iter().flat_map(|(root, edges)| {
        let map = is_map(content.get_entry(*root).get_key()).then_some(*root);
        let is_requested =
            move |edge: &&ReferenceEdge| map.is_some() || edge.reference.necessity == Necessity::Required;
        edges
            .iter()
            .filter(is_requested)
            .map(move |edge| ((root.layer, map, edge.reference.necessity), (*root, edge)))
    });
    group_by_key(edges).into_values().map(|edges| build_finding(references, &edges)).collect()
}

/// Builds the finding for `edges`, each of which is paired with the map, skin or model that needs it.
fn build_finding(references: &AssetReferences<'_>, edges: &[(EntryRef, &ReferenceEdge)]) -> Finding {
    let snapshot = references.get_snapshot();
    let (root, first_edge) = edges[0];
    let layer = snapshot.get_entry_layer(root);
    let key = snapshot.content.get_entry(root).get_key();
    let (check, subject) = if is_map(key) {
        ("map-lacks-assets", format!("{key} in {} lacks", layer.name))
    } else {
        ("model-lacks-assets", format!("The models in {} lack", layer.name))
    };
    let is_texture = |kind| matches!(kind, AssetKind::Shader | AssetKind::Image);
    let noun = if edges.iter().all(|(_, edge)| is_texture(edge.reference.kind)) {
        CountNoun::new("texture", "textures")
    } else if edges.iter().all(|(_, edge)| edge.reference.kind == AssetKind::Sound) {
        CountNoun::new("sound", "sounds")
    } else {
        CountNoun::FILE
    };
    let name = first_edge.reference.get_name();
    let message = match edges.len() {
        1 => format!("{subject} {name}."),
        count => format!("{subject} {}, such as {name}.", noun.format_count(count)),
    };
    let details = edges.iter().map(|&(_, ReferenceEdge { source, reference, .. })| {
        let source_key = snapshot.content.get_entry(*source).get_key();
        match (reference.owner.as_bstr(), reference.line) {
            _ if is_map(source_key) => reference.get_name().to_string(),
            (owner, Some(line)) if !owner.is_empty() => {
                format!("{}, for {owner} in {source_key}, line {line}", reference.get_name())
            }
            _ => format!("{}, for {source_key}", reference.get_name()),
        }
    });
    let finding =
        Finding::new(check, Severity::Warning, message).with_layer(layer).with_key(key).with_details(details);
    if first_edge.reference.necessity == Necessity::Optional {
        return finding.into_advice();
    }

    let candidates = edges.iter().flat_map(|(_, edge)| references.iter_candidates(&edge.reference));
    let providers = candidates.filter(|entry| !snapshot.content.get_layer_state(entry.layer).enabled);
    let providers = group_by_key(providers.map(|entry| (entry.layer, ())));
    let finding = finding.with_content_impact();
    match providers.into_iter().max_by_key(|(_, assets)| assets.len()) {
        Some((provider, _)) => {
            let provider = snapshot.content.get_layer(provider);
            finding.with_fix(format!("Turn on {}", provider.name), SetEnabled::from_mod(&provider.id, true))
        }
        None => finding,
    }
}
