//! The health checks of a Yuuki game, one per file.

mod actions;
mod corrupt_media;
mod dangling_references;
mod load_failures;
mod output_directory;
mod parse_problems;
mod portal_destinations;
mod starting_land;

use super::Yuuki;
use super::problem::SourceLocation;
use super::winners::{WinningDefinition, WinningDefinitions};
use crate::model::{CheckDepth, Finding, GameSnapshot, HealthCheck, run_checks};
use crate::resolver::{Layer, LayerOrigin};
use crate::{Progress, Result};

/// The input that all checks share.
struct CheckContext<'a> {
    game: &'a Yuuki,
    winners: WinningDefinitions<'a>,
}

const CHECKS: [fn(&CheckContext, &GameSnapshot) -> Vec<Finding>; 7] = [
    load_failures::check_load_failures,
    output_directory::check_output_directory,
    parse_problems::check_parse_problems,
    dangling_references::check_dangling_references,
    actions::check_actions,
    portal_destinations::check_portal_destinations,
    starting_land::check_starting_land,
];

/// Runs every check for `depth`.
pub(crate) fn check_game(
    game: &Yuuki,
    snapshot: &GameSnapshot,
    depth: CheckDepth,
    progress: &Progress,
) -> Result<Vec<Finding>> {
    let mut checks: Vec<HealthCheck<CheckContext>> =
        CHECKS.map(|check| check as HealthCheck<CheckContext>).into();
    if depth == CheckDepth::Deep {
        checks.push(corrupt_media::check_media_integrity);
    }
    run_checks(&checks, &CheckContext { game, winners: game.collect_winners(snapshot)? }, snapshot, progress)
}

/// Sets the layer, file and line of `finding` to `location` in `layer`.
fn attach_location(finding: Finding, layer: &Layer, location: &SourceLocation) -> Finding {
    match layer.origin {
        LayerOrigin::Replacements => finding.with_file(&location.file, None).with_layer(layer),
        _ => finding.with_file(layer.path.join(&location.file), location.line).with_layer(layer),
    }
}

/// Sets the key and location of `finding` to those of `winner`. `line` overrides the definition's line.
fn attribute_to_winner(
    finding: Finding,
    snapshot: &GameSnapshot,
    winner: &WinningDefinition,
    line: Option<usize>,
) -> Finding {
    let SourceLocation { file, line: definition_line } = &winner.definition.location;
    let location = SourceLocation::new(file, line.or(*definition_line));
    attach_location(
        finding.with_key(&winner.definition.key),
        snapshot.get_entry_layer(winner.entry),
        &location,
    )
}
