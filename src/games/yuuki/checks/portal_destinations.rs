//! Finds portals whose target is outside the destination land, which another mod may have made smaller.

use super::{CheckContext, attribute_to_winner};
use crate::games::yuuki::kind::DefinitionKind;
use crate::games::yuuki::land::LandObject;
use crate::model::{Finding, GameSnapshot, Severity};

pub(super) fn check_portal_destinations(context: &CheckContext, snapshot: &GameSnapshot) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (winner, land) in context.winners.iter_lands() {
        for placement in &land.placements {
            if let LandObject::Portal { target_position, land: name, .. } = &placement.object
                && let Some(destination_winner) = context.winners.get(&DefinitionKind::Land.format_key(name))
                && let Some(destination) = destination_winner
                    .definition
                    .as_land()
                    .filter(|land| !land.contains_point(*target_position))
            {
                let message = format!(
                    "A portal in {} leads to {target_position} in {name}, but {name} of {} is only {}. Entering it breaks \
                     the game.",
                    land.name,
                    snapshot.get_entry_layer(destination_winner.entry).name,
                    destination.format_size(),
                );
                let finding = Finding::new("portal-off-map", Severity::Error, message);
                findings.push(attribute_to_winner(finding, snapshot, winner, Some(placement.line)));
            }
        }
    }
    findings
}
