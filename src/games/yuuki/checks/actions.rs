//! Finds actions with an invalid type or arguments. The game loads them, and fails when one is used.

use std::collections::HashSet;

use super::{CheckContext, attribute_to_winner};
use crate::games::yuuki::kind::DefinitionKind;
use crate::games::yuuki::record::DefinitionRecord;
use crate::model::{Finding, GameSnapshot, Severity};

pub(super) fn check_actions(context: &CheckContext, snapshot: &GameSnapshot) -> Vec<Finding> {
    let iter_records =
        || context.winners.iter().filter_map(|winner| Some((winner, winner.definition.as_record()?)));
    let referenced_keys: HashSet<String> =
        iter_records().flat_map(|(_, record)| record.list_references()).collect();
    let actions = iter_records().filter(|(_, record)| record.kind() == DefinitionKind::Action);
    let create_finding = |(winner, action): (&super::WinningDefinition, &DefinitionRecord)| {
        let key = &winner.definition.key;
        let layer_name = &snapshot.get_entry_layer(winner.entry).name;
        let message = format!(
            "{key} of {layer_name} {}. The game cannot create whatever uses it.",
            find_action_error(action)?
        );
        let severity = if referenced_keys.contains(key) { Severity::Error } else { Severity::Warning };
        Some(attribute_to_winner(Finding::new("bad-action", severity, message), snapshot, winner, None))
    };
    actions.filter_map(create_finding).collect()
}

fn find_action_error(action: &DefinitionRecord) -> Option<String> {
    let name = action.get_value("type");
    let text = action.get_value("arguments");
    let arguments: Vec<&str> = text.split(':').collect();
    // Java's `parseDouble` accepts surrounding whitespace and a type suffix.
    let is_decimal = |index: usize| {
        arguments
            .get(index)
            .is_some_and(|text| text.trim().trim_end_matches(['d', 'D', 'f', 'F']).parse::<f64>().is_ok())
    };
    let (is_valid, expected_format) = match name {
        "Flee" | "ItemUse" => return None,
        "BasicAttack" => (is_decimal(0), "its damage, such as \"3.0\""),
        "BasicDefense" => (arguments[0].parse::<i32>().is_ok(), "a whole number of turns, such as \"1\""),
        "Heal" => (is_decimal(0) && is_decimal(1), "an amount and a cost, such as \"50.0:5.0\""),
        _ => {
            return Some(format!(
                "has the type \"{name}\", not BasicAttack, BasicDefense, Heal, Flee or ItemUse"
            ));
        }
    };
    (!is_valid).then(|| format!("has \"{text}\" where {name} needs {expected_format}"))
}
