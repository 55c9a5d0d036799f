//! Finds references to keys that have no winner.

use std::collections::HashSet;

use super::{CheckContext, attribute_to_winner};
use crate::games::yuuki::kind::DefinitionKind;
use crate::games::yuuki::references::DefinitionReferences;
use crate::intents::SetEnabled;
use crate::model::{Finding, GameSnapshot, ReferenceEdge, ReferenceGraph, Severity};

pub(super) fn check_dangling_references(context: &CheckContext, snapshot: &GameSnapshot) -> Vec<Finding> {
    let graph = DefinitionReferences { game: context.game, snapshot };
    let mut findings = Vec::new();
    for winner in context.winners.iter() {
        let mut reported_keys = HashSet::new();
        for ReferenceEdge { reference, target, .. } in graph.list_uses(winner.entry).unwrap_or_default() {
            let key = reference.get_name().to_string();
            if target.is_some() || !reported_keys.insert(key.clone()) {
                continue;
            }
            let (severity, effect) = match DefinitionKind::parse_key(&key).map(|(kind, _)| kind) {
                Some(DefinitionKind::Image) => {
                    (Severity::Warning, "The game shows an error instead of drawing it.")
                }
                Some(DefinitionKind::Tile) => (Severity::Error, "Those squares are void."),
                Some(DefinitionKind::Land) => {
                    (Severity::Error, "The game quits when that portal is entered.")
                }
                Some(DefinitionKind::Action) => {
                    (Severity::Error, "The game cannot create it without that action.")
                }
                _ => (Severity::Error, "New Game shows an error and leaves it out."),
            };
            let candidates =
                snapshot.content.find_key(&key).map_or_default(|key| snapshot.content.list_candidates(key));
            let provider = candidates.first().map(|candidate| snapshot.get_entry_layer(candidate.entry));
            let reason = provider
                .map_or("no mod has".into(), |layer| format!("is in {}, and that is off", layer.name));
            let layer_name = &snapshot.get_entry_layer(winner.entry).name;
            let referrer = &winner.definition.key;
            let message = format!("{referrer} of {layer_name} needs {key}, which {reason}. {effect}");
            let finding = attribute_to_winner(
                Finding::new("dangling-reference", severity, message),
                snapshot,
                winner,
                reference.line,
            );
            findings.push(match provider {
                Some(layer) => {
                    finding.with_fix(format!("Turn on {}", layer.name), SetEnabled::from_mod(&layer.id, true))
                }
                None => finding,
            });
        }
    }
    findings
}
