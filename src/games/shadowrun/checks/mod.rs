//! The health checks of a soundtrack, one per file.

mod corrupt_tracks;
mod silent_tracks;
mod unassigned_songs;
mod unusable_backups;
mod unused_music;

use super::Shadowrun;
use crate::model::{CheckDepth, Finding, GameSnapshot, HealthCheck, run_checks};
use crate::{Progress, Result};

const CHECKS: &[HealthCheck<Shadowrun>] = &[
    silent_tracks::check_silent_tracks,
    unusable_backups::check_unusable_backups,
    unassigned_songs::check_unassigned_songs,
    unused_music::check_unused_music,
];

/// Runs every check for `depth`.
pub(crate) fn check_game(
    game: &Shadowrun,
    snapshot: &GameSnapshot,
    depth: CheckDepth,
    progress: &Progress,
) -> Result<Vec<Finding>> {
    let mut findings = run_checks(CHECKS, game, snapshot, progress)?;
    if depth == CheckDepth::Deep {
        findings.extend(corrupt_tracks::check_corrupt_tracks(game, progress)?);
    }
    Ok(findings)
}
