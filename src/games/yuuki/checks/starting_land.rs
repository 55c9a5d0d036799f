//! Finds a starting land that differs from stock or has no start position. Any added land can become it.

use super::{CheckContext, attribute_to_winner};
use crate::games::yuuki::start::find_starting_land;
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::LayerOrigin;

pub(super) fn check_starting_land(context: &CheckContext, snapshot: &GameSnapshot) -> Vec<Finding> {
    let Some((winner, land)) = context.winners.find_starting_land() else { return Vec::new() };
    let name = &land.name;
    let layer_name = &snapshot.get_entry_layer(winner.entry).name;
    let stock_packs = context.game.iter_packs().filter(|(layer, _)| layer.origin == LayerOrigin::Stock);
    let stock_lands =
        stock_packs.flat_map(|(_, pack)| &pack.definitions).filter_map(|definition| definition.as_land());
    let stock_start = find_starting_land(&stock_lands.map(|land| land.name.as_str()).collect::<Vec<_>>());

    let mut findings = Vec::new();
    if let Some(stock_start) = stock_start.filter(|stock_start| stock_start != name) {
        let message = format!(
            "{layer_name} moves the starting land from {stock_start} to {name}. The game picks it by a hash of the lands' \
             names, so if that is not meant, give {name} another name."
        );
        findings.push(Finding::new("start-moved", Severity::Warning, message));
    }
    if !land.start.is_some_and(|start| land.contains_point(start)) {
        let message = format!(
            "New Game fails, because it begins in {name} of {layer_name}, which has no start= on its map."
        );
        findings.push(Finding::new("no-start", Severity::Error, message));
    }
    findings.into_iter().map(|finding| attribute_to_winner(finding, snapshot, winner, None)).collect()
}
