//! Reports a mod's image or sound that a lower layer's masks only because of its extension.

use crate::games::idtech3::assets::{AssetIndex, MediaType};
use crate::games::pak::checks::{format_truncated_list, group_by_key};
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::{Candidate, EntryRef, LayerOrigin};

pub(crate) fn check_masked_formats(assets: &AssetIndex<'_>, snapshot: &GameSnapshot) -> Vec<Finding> {
    let get_path = |entry| snapshot.content.get_entry(entry).get_key();
    // Masking by a higher layer is expected, so only a copy of `winner` in a lower layer is reported.
    let find_lower_copy = |masked_entry: EntryRef, winner: EntryRef| {
        let mut copies = snapshot
            .content
            .list_candidates(snapshot.content.get_entry_key(winner))
            .into_iter()
            .filter(Candidate::is_usable);
        let lower_candidate = copies.find(|copy| {
            snapshot.content.get_rank(masked_entry.layer) < snapshot.content.get_rank(copy.entry.layer)
        })?;
        (snapshot.get_entry_layer(masked_entry).origin != LayerOrigin::Stock).then_some(lower_candidate.entry)
    };
    let conflicts = assets.find_format_conflicts();
    let masked_files = conflicts.iter().flat_map(|(media_type, files)| {
        files[1..].iter().filter_map(|&masked_entry| {
            Some((masked_entry.layer, (*media_type, masked_entry, find_lower_copy(masked_entry, files[0])?)))
        })
    });
    let build_finding = |masked_files: Vec<(MediaType, EntryRef, EntryRef)>| {
        let (_, masked_entry, winner) = masked_files[0];
        let message = format!(
            "The game never loads {} in {}, because it finds another format first, such as {} in {}. Move the mod to \
             the top to use them.",
            format_truncated_list(masked_files.iter().map(|&(_, masked_entry, _)| get_path(masked_entry))),
            snapshot.get_entry_layer(masked_entry).name,
            get_path(winner),
            snapshot.get_entry_layer(winner).name
        );
        Finding::new("masked-by-extension", Severity::Warning, message)
            .with_layer(snapshot.get_entry_layer(masked_entry))
            .with_key(get_path(masked_entry))
    };
    group_by_key(masked_files).into_values().map(build_finding).collect()
}
