//! Answers "what does this use?" and "what uses this?" from the reference graph.

use foldhash::HashSet;
use serde::Serialize;

use crate::model::{AssetKind, GameSnapshot, Necessity, Reference, ReferenceEdge};
use crate::resolver::{Candidate, CandidateStatus, EntryRef, is_equal_folded};
use crate::{Error, Progress, Result};

/// The edges from and to one key.
#[derive(Default, Serialize)]
pub(crate) struct KeyReferences {
    /// The assets that it names, the missing ones first.
    pub(crate) uses: Vec<ReferenceLink>,
    /// The winning entries that name it. A shader is followed by the maps and models that use that shader.
    pub(crate) used_by: Vec<ReferenceLink>,
}

/// The other end of one edge.
#[derive(Serialize)]
pub(crate) struct ReferenceLink {
    /// The name of the asset, or of the shader definition or key that contains the reference.
    pub(crate) name: String,
    /// The kind of the asset that the reference names.
    kind: AssetKind,
    /// The key at the other end, or `None` if the asset is missing.
    pub(crate) key: Option<String>,
    /// The name of the mod that provides `key`.
    #[serde(rename = "mod")]
    mod_name: Option<String>,
    /// The line that contains the reference.
    line: Option<usize>,
    necessity: Necessity,
    /// The key of a missing asset that a disabled mod provides.
    pub(crate) disabled_key: Option<String>,
    /// The shader through which a map or model uses the key.
    via: Option<String>,
}

impl ReferenceLink {
    /// Formats where the other end is, such as "pak0.pk3" or "missing".
    pub(crate) fn format_status(&self) -> String {
        let Some((key, mod_name)) = self.key.as_ref().zip(self.mod_name.as_ref()) else {
            return match self.necessity {
                _ if self.disabled_key.is_some() => "its mod is off",
                Necessity::Required => "missing",
                _ => "absent, not needed",
            }
            .into();
        };
        match &self.via {
            Some(shader) => format!("{mod_name}, through {shader}"),
            None if is_equal_folded(key.as_bytes(), self.name.as_bytes()) => mod_name.clone(),
            None => format!("{key} in {mod_name}"),
        }
    }
}

/// Lists the edges from and to `request`, which is a key or the name of a shader, image or sound.
pub(crate) fn find_references(
    snapshot: &GameSnapshot,
    request: &str,
    progress: &Progress,
) -> Result<KeyReferences> {
    let graph = snapshot.game.read_references(snapshot, progress)?;
    let graph = graph.as_deref();
    let candidates = snapshot.find_key(request).map_or_default(|key| snapshot.content.list_candidates(key));
    let unknown_error =
        || Error::new_refused(format!("Nothing in {} provides or uses {request}.", snapshot.config.name));
    let Some(graph) = graph else {
        return candidates.first().map(|_| KeyReferences::default()).ok_or_else(unknown_error);
    };

    // An asset name stands for the entry that answers it, and for only one definition of a shader file.
    let asset_request =
        [AssetKind::Shader, AssetKind::Sound].map(|kind| Reference::new(kind, request, Necessity::Required));
    let asset = asset_request
        .iter()
        .find_map(|request| Some((graph.resolve_reference(None, request)?, graph.get_target_owner(request))));
    let target = candidates.first().map(|candidate| (candidate.entry, None)).or(asset);
    let is_requested_owner = |owner: &[u8]| match target {
        Some((_, Some(requested_owner))) => is_equal_folded(owner, requested_owner),
        _ => true,
    };

    let mut uses = target.map(|(entry, _)| graph.list_uses(entry)).transpose()?.unwrap_or_default();
    uses.retain(|edge| is_requested_owner(&edge.reference.owner));
    uses.sort_by_key(|edge| (edge.target.is_some(), edge.reference.necessity));

    let get_key = |entry| snapshot.content.get_entry_key(entry);
    let users = graph.find_edges(&|reference, resolved| match target {
        Some((entry, _)) => {
            resolved.map(get_key) == Some(get_key(entry))
                && graph.get_target_owner(reference).is_none_or(is_requested_owner)
        }
        None => {
            is_equal_folded(graph.get_target_owner(reference).unwrap_or(&reference.name), request.as_bytes())
                || is_equal_folded(&reference.name, request.as_bytes())
        }
    })?;
    if target.is_none() && users.is_empty() {
        return Err(unknown_error());
    }
    let shaders: HashSet<(EntryRef, Vec<u8>)> = users
        .iter()
        .filter(|edge| is_in_definition(&edge.reference))
        .map(|edge| (edge.source, edge.reference.owner.to_ascii_lowercase()))
        .collect();
    let is_indirect_use = |reference: &Reference, resolved: Option<EntryRef>| {
        let shader = resolved.zip(graph.get_target_owner(reference));
        shader.is_some_and(|(script, name)| shaders.contains(&(script, name.to_ascii_lowercase())))
    };
    let indirect_users = if shaders.is_empty() { Vec::new() } else { graph.find_edges(&is_indirect_use)? };

    let create_user_link = |edge: &ReferenceEdge| {
        let key = snapshot.content.get_entry(edge.source).get_key();
        let name: &[u8] = if is_in_definition(&edge.reference) { &edge.reference.owner } else { key };
        create_link(snapshot, name, Some(edge.source), &edge.reference)
    };
    let indirect_links = indirect_users.iter().map(|edge| ReferenceLink {
        via: Some(edge.reference.get_name().to_string()),
        ..create_user_link(edge)
    });
    Ok(KeyReferences {
        uses: remove_duplicates(
            uses.iter().map(|edge| create_link(snapshot, &edge.reference.name, edge.target, &edge.reference)),
        ),
        used_by: remove_duplicates(users.iter().map(create_user_link).chain(indirect_links)),
    })
}

/// Returns whether the owner of `reference` is a shader definition. An entity has no line number.
fn is_in_definition(reference: &Reference) -> bool {
    !reference.owner.is_empty() && reference.line.is_some()
}

fn create_link(
    snapshot: &GameSnapshot,
    name: &[u8],
    entry: Option<EntryRef>,
    reference: &Reference,
) -> ReferenceLink {
    let get_key_text = |entry| snapshot.content.get_entry(entry).get_key().to_string();
    let candidates = if entry.is_none() { snapshot.lookup_key(name) } else { Vec::new() };
    let is_disabled = |candidate: &&Candidate| candidate.status == CandidateStatus::Disabled;
    ReferenceLink {
        name: String::from_utf8_lossy(name).into(),
        kind: reference.kind,
        key: entry.map(get_key_text),
        mod_name: entry.map(|entry| snapshot.get_entry_layer(entry).name.clone()),
        line: reference.line,
        necessity: reference.necessity,
        disabled_key: candidates.iter().find(is_disabled).map(|candidate| get_key_text(candidate.entry)),
        via: None,
    }
}

fn remove_duplicates(links: impl Iterator<Item = ReferenceLink>) -> Vec<ReferenceLink> {
    let mut seen_links = HashSet::default();
    links.filter(|link| seen_links.insert((link.name.clone(), link.key.clone()))).collect()
}
