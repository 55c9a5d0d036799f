//! Reports a mod's shader definition that a different definition in a file with another path masks.

use crate::games::idtech3::assets::{AssetIndex, DefinitionRef, ScriptStatus};
use crate::games::idtech3::maps::iter_layer_maps;
use crate::games::pak::checks::{format_truncated_list, group_by_key};
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::{LayerId, LayerOrigin};

pub(crate) fn check_shader_conflicts(assets: &AssetIndex<'_>, snapshot: &GameSnapshot) -> Vec<Finding> {
    let mod_scripts = assets.scripts.iter().filter(|script| {
        script.status == ScriptStatus::Loaded
            && snapshot.get_entry_layer(script.entry).origin != LayerOrigin::Stock
    });
    let masked_definitions = mod_scripts.flat_map(|script| {
        script.file.definitions.iter().filter_map(move |definition| {
            let winner = assets.find_winning_definition(&definition.name)?;
            let is_masked =
                winner.script.entry.layer != script.entry.layer && !winner.definition.is_same_as(definition);
            is_masked.then_some((script.entry.layer, winner))
        })
    });
    let has_map = |layer| {
        snapshot.content.get_layer(layer).origin != LayerOrigin::Stock
            && iter_layer_maps(snapshot, layer).next().is_some()
    };

    let mut findings = Vec::new();
    for (masked_layer, winners) in group_by_key(masked_definitions) {
        let mut map_conflicts = Vec::new();
        let mut lower_winners = Vec::new();
        let is_map = has_map(masked_layer);
        for (layer, winners) in
            group_by_key(winners.into_iter().map(|winner| (winner.script.entry.layer, winner)))
        {
            if is_map && has_map(layer) {
                map_conflicts.extend(winners);
            } else if snapshot.content.get_rank(masked_layer) < snapshot.content.get_rank(layer) {
                // Masking by a higher layer is expected, so only a lower winner is reported.
                lower_winners.extend(winners);
            }
        }
        let hint = "Its surfaces take the other map's look. Its author should rename the shaders.";
        findings.extend(build_finding(
            snapshot,
            ("shader-in-two-maps", Severity::Warning),
            masked_layer,
            &map_conflicts,
            hint,
        ));
        let hint = assets.spec.assets.shader_conflict_hint;
        // Maps often include copies of stock shaders, and render correctly without them.
        let severity = if is_map { Severity::Note } else { Severity::Warning };
        findings.extend(build_finding(
            snapshot,
            ("overruled-shader", severity),
            masked_layer,
            &lower_winners,
            hint,
        ));
    }
    findings
}

fn build_finding(
    snapshot: &GameSnapshot,
    (check_id, severity): (&'static str, Severity),
    masked_layer: LayerId,
    winners: &[DefinitionRef<'_>],
    hint: &str,
) -> Option<Finding> {
    let first_winner = winners.first()?;
    let layer = snapshot.content.get_layer(masked_layer);
    let get_location = |definition_ref: &DefinitionRef<'_>| {
        (
            &snapshot.get_entry_layer(definition_ref.script.entry).name,
            snapshot.content.get_entry(definition_ref.script.entry).get_key(),
        )
    };
    let locations = group_by_key(winners.iter().map(|winner| (get_location(winner), ()))).into_keys();
    let message = format!(
        "{} defines {}, but loses to {}. {hint}",
        layer.name,
        format_truncated_list(winners.iter().map(|winner| &winner.definition.name)),
        format_truncated_list(locations.map(|(layer, file)| format!("{file} in {layer}")))
    );
    Some(Finding::new(check_id, severity, message).with_layer(layer).with_key(&first_winner.definition.name))
}
