//! Finds the winning images and sounds that cannot be read, so that a plan can leave them out.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Read};

use super::definition::DefinitionBody;
use super::winners::WinningDefinitions;
use crate::model::Resolution;
use crate::resolver::EntryRef;

/// For each damaged winner, the next candidate that is intact, if there is one.
pub(super) type MediaSubstitutes = BTreeMap<EntryRef, Option<EntryRef>>;

/// Reads the media of `winners`, except those whose size and CRC are in `deployed_checksums`.
pub(super) fn find_substitutes(
    resolution: &Resolution,
    winners: &WinningDefinitions,
    deployed_checksums: &HashSet<(u64, u32)>,
) -> MediaSubstitutes {
    let content = &resolution.content;
    let is_deployed = |entry: EntryRef| {
        let entry = content.get_entry(entry);
        entry.get_crc().is_some_and(|crc| deployed_checksums.contains(&(entry.get_size(), crc)))
    };
    let media =
        winners.iter().filter(|winner| matches!(winner.definition.body, DefinitionBody::Media { .. }));
    let undeployed_entries = media.map(|winner| winner.entry).filter(|&entry| !is_deployed(entry));
    let find_substitute = |damaged_entry: EntryRef| {
        let candidates = content.list_candidates(content.get_entry_key(damaged_entry));
        let mut entries =
            candidates.iter().filter(|candidate| candidate.is_usable()).map(|candidate| candidate.entry);
        (damaged_entry, entries.find(|&entry| list_damaged_entries(resolution, [entry]).is_empty()))
    };
    list_damaged_entries(resolution, undeployed_entries).into_iter().map(find_substitute).collect()
}

/// Returns the `entries` that cannot be read or differ from their listed CRC, and caches the others' CRCs.
fn list_damaged_entries(
    resolution: &Resolution,
    entries: impl IntoIterator<Item = EntryRef>,
) -> Vec<EntryRef> {
    let results = resolution.read_entries(entries, |entry, reader| {
        let listed_entry = resolution.content.get_entry(entry);
        let Ok(reader) = reader else { return Some(entry) };
        let mut reader = flate2::CrcReader::new(reader.take(listed_entry.get_size().saturating_add(1)));
        let is_readable = io::copy(&mut reader, &mut io::sink()).is_ok();
        let crc = reader.crc().sum();
        if !is_readable || listed_entry.get_crc().is_some_and(|listed_crc| listed_crc != crc) {
            return Some(entry);
        }
        listed_entry.cache_crc(crc);
        None
    });
    results.into_iter().flatten().collect()
}

/// Returns one message for each of `substitutes`.
pub(super) fn describe_substitutes(resolution: &Resolution, substitutes: &MediaSubstitutes) -> Vec<String> {
    let format_message = |(&entry, substitute): (&EntryRef, &Option<EntryRef>)| {
        let file_name = resolution.content.get_entry(entry).get_source_name();
        let pack_name = &resolution.get_entry_layer(entry).name;
        let substitution = substitute.map_or_default(|substitute| {
            format!(" The game uses the copy in {}.", resolution.get_entry_layer(substitute).name)
        });
        format!(
            "{file_name} in {pack_name} is damaged, so it was left out.{substitution} Download the mod again."
        )
    };
    let mut messages: Vec<String> = substitutes.iter().map(format_message).collect();
    messages.sort();
    messages
}
