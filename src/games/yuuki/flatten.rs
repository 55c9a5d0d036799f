//! Converts the winning definitions into one normalized pack.

use std::collections::{BTreeMap, HashMap};

use super::damaged_media::MediaSubstitutes;
use super::definition::DefinitionBody;
use super::files::MANIFEST_FILE_NAME;
use super::kind::DefinitionKind;
use super::land::{Land, LandObject, VOID_TILE};
use super::syntax;
use super::winners::WinningDefinitions;
use crate::resolver::EntryRef;

/// The first line of the generated `content.def`, which identifies the output directory as Pakstack's.
pub(crate) const MANIFEST_SIGNATURE: &str =
    "# Written by Pakstack from the mods that are on. Edit those and not this folder.";

/// The content of one file of the flattened pack.
#[derive(Clone)]
pub(crate) enum OutputContent {
    Text(String),
    Copy(EntryRef),
}

impl OutputContent {
    pub(crate) fn get_source_entry(&self) -> Option<EntryRef> {
        if let Self::Copy(entry) = self { Some(*entry) } else { None }
    }
}

/// Returns the files of a pack that contains exactly `winners`, by relative path. `substitutes` replace
/// the damaged media.
pub(crate) fn flatten_winners(
    winners: &WinningDefinitions,
    substitutes: &MediaSubstitutes,
) -> BTreeMap<String, OutputContent> {
    let mut files = BTreeMap::new();
    let mut lines = BTreeMap::<DefinitionKind, Vec<String>>::new();
    for winner in winners.iter() {
        let (kind, line) = match &winner.definition.body {
            DefinitionBody::Record(record) => (record.kind(), record.format_line()),
            DefinitionBody::Media { kind, index, file } => {
                let Some(entry) = substitutes.get(&winner.entry).copied().unwrap_or(Some(winner.entry))
                else {
                    continue;
                };
                let name =
                    build_file_name(index, file.name.rsplit_once('.').map_or("", |(_, extension)| extension));
                files.insert(format!("{}/{name}", kind.get_key_prefix()), OutputContent::Copy(entry));
                (*kind, syntax::format_line(&[index, &name]))
            }
            DefinitionBody::Land(land) => {
                let name = build_file_name(&land.name, "lnd");
                let text = normalize_land(land.clone(), winners).format_file();
                files.insert(
                    format!("{}/{name}", DefinitionKind::Land.get_key_prefix()),
                    OutputContent::Text(text),
                );
                (DefinitionKind::Land, syntax::format_line(&[name]))
            }
        };
        lines.entry(kind).or_default().push(line);
    }

    let mut manifest = format!("{MANIFEST_SIGNATURE}\n");
    for (kind, mut lines) in lines {
        if kind != DefinitionKind::Land {
            // Sorting makes the file independent of layer order. Lands stay unsorted, because their order
            // can decide the starting land.
            lines.sort_unstable();
        }
        let file = format!("{}.def", kind.get_key_prefix());
        manifest += &syntax::format_line(&[kind.get_file_setting(), &file]);
        manifest.extend(
            kind.get_directory_setting()
                .map(|setting| syntax::format_line(&[setting, kind.get_key_prefix()])),
        );
        files.insert(file, OutputContent::Text(lines.concat()));
    }
    files.insert(MANIFEST_FILE_NAME.into(), OutputContent::Text(manifest));
    files
}

/// Adapts `land` to `winners`. The game rejects a land that has an undefined tile, so such tiles become void.
/// It skips a portal whose name differs in case from its definition, so the name is corrected.
fn normalize_land(mut land: Land, winners: &WinningDefinitions) -> Land {
    let mut is_defined_by_tile = HashMap::new();
    let mut resolve_tile = |tile: char| {
        let is_defined = || winners.get(&DefinitionKind::Tile.format_key(&tile.to_string())).is_some();
        if *is_defined_by_tile.entry(tile).or_insert_with(is_defined) { tile } else { VOID_TILE }
    };
    for row in &mut land.rows {
        row.tiles =
            row.tiles.chars().map(&mut resolve_tile).collect::<String>().trim_end_matches(VOID_TILE).into();
    }
    for placement in &mut land.placements {
        if let LandObject::Portal { name, .. } = &mut placement.object
            && let Some(portal) = winners
                .get(&DefinitionKind::Portal.format_key(name))
                .and_then(|winner| winner.definition.as_record())
        {
            *name = portal.get_name().into();
        }
    }
    land
}

/// Returns a portable file name. Its hash distinguishes names that differ only in case or punctuation.
fn build_file_name(name: &str, extension: &str) -> String {
    use sha2::Digest;
    let sanitize = |text: &str, max_length| -> String {
        text.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_').take(max_length).collect()
    };
    let hash = crate::text::encode_hex(&sha2::Sha256::digest(name)[..6]);
    let name = format!("{}-{hash}.{}", sanitize(name, 40), sanitize(extension, 4));
    name.trim_matches(['-', '.']).to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn build_file_name_differs_when_names_differ_only_in_case() {
        assert_ne!(build_file_name("Rat", "png"), build_file_name("rat", "png"));
    }

    #[test]
    fn build_file_name_removes_separators_when_name_is_path() {
        let name = build_file_name("../a:b", "PNG");
        assert!(name.starts_with("ab-") && name.ends_with(".png"), "{name}");
    }
}
