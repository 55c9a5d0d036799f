//! Reports an `.aas` file that was not compiled from the map that wins, so that bots cannot play.

use super::content::ModContent;
use super::usage::is_stock;
use crate::Result;
use crate::games::idtech3::assets::strip_extension;
use crate::games::idtech3::maps::iter_layer_maps;
use crate::games::pak::checks::PinKeys;
use crate::model::{Finding, Severity};
use crate::resolver::{Candidate, EntryRef};

pub(super) fn check_bot_data(content: &ModContent<'_>) -> Result<Vec<Finding>> {
    let snapshot = content.snapshot;
    let find_sibling = |entry: EntryRef, extension: &[u8]| {
        snapshot
            .find_winner(&[strip_extension(snapshot.content.get_entry(entry).get_key()), extension].concat())
    };
    // A pair of two mods belongs to the one with the map.
    let own_maps = iter_layer_maps(snapshot, content.id).filter(|map| content.is_winner(map.index));
    let stock_maps = content.analysis.bot_map_checksums.keys().filter(|&&index| content.is_winner(index));
    let stock_maps = stock_maps
        .filter_map(|&index| find_sibling(content.to_entry(index), b".bsp"))
        .filter(|map| is_stock(snapshot, map.layer));
    let pairs = own_maps.chain(stock_maps).filter_map(|map| Some((map, find_sibling(map, b".aas")?)));
    pairs.filter_map(|(map, bot_data)| check_pair(content, map, bot_data).transpose()).collect()
}

fn check_pair(content: &ModContent<'_>, map: EntryRef, bot_data: EntryRef) -> Result<Option<Finding>> {
    let ModContent { snapshot, references, .. } = content;
    let Ok(summary) = references.read_map_summary(map)? else { return Ok(None) };
    let is_match = |entry: EntryRef| -> Result<bool> {
        let analysis = references.analyze_layer(entry.layer)?;
        Ok(analysis.bot_map_checksums.get(&entry.index) == Some(&Some(summary.checksum)))
    };
    if is_match(bot_data)? {
        return Ok(None);
    }
    let key = snapshot.content.get_entry(bot_data).get_key();
    let message = format!(
        "Bots cannot play {} of {}: {key} in {} was not made for this version of the map.",
        snapshot.content.get_entry(map).get_key(),
        snapshot.get_entry_layer(map).name,
        snapshot.get_entry_layer(bot_data).name
    );
    let finding = Finding::new("mismatched-aas", Severity::Warning, message)
        .with_layer(content.layer)
        .with_key(key)
        .with_map_impact();
    for candidate in snapshot.lookup_key(key).into_iter().filter(Candidate::is_usable) {
        if is_match(candidate.entry)? {
            let layer = snapshot.get_entry_layer(candidate.entry);
            let pin = PinKeys { keys: vec![key.to_string()], mod_id: layer.id.clone() };
            return Ok(Some(finding.with_fix(format!("Use {}'s copy", layer.name), pin)));
        }
    }
    Ok(Some(finding))
}
