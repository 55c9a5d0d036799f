//! The health checks that all Quake engines share, one per file.

mod arenas;
mod bot_data;
mod braces;
mod content;
mod dropped;
mod game_code;
mod limits;
mod long_paths;
mod map_assets;
mod map_format;
mod masked_format;
mod media;
mod misplaced_pak;
mod shader_conflict;
mod shader_errors;
mod usage;

use super::IdTech3Game;
use super::assets::AssetIndex;
use super::references::AssetReferences;
use crate::games::pak::checks::PakCheckContext;
use crate::model::{CheckDepth, Finding, GameSnapshot, run_checks};
use crate::{Progress, Result};

type AssetCheck = fn(&AssetIndex<'_>, &GameSnapshot) -> Vec<Finding>;

const CHECKS: &[AssetCheck] = &[
    braces::check_shader_braces,
    shader_conflict::check_shader_conflicts,
    masked_format::check_masked_formats,
];

pub(super) fn run_game_checks(
    game: &IdTech3Game,
    snapshot: &GameSnapshot,
    depth: CheckDepth,
    progress: &Progress,
) -> Result<Vec<Finding>> {
    let paks = &game.paks;
    let context = PakCheckContext {
        paks,
        extension: ".pk3",
        content_directories: game.engine.install_rules.content_directories,
        invalid_pak_is_fatal: false,
    };
    let references = AssetReferences::new(game, snapshot, progress)?;
    let assets = &references.assets;
    let mut findings = run_checks(CHECKS, assets, snapshot, progress)?;
    findings.extend(game.engine.hook.check_health(game, snapshot));
    findings.extend(misplaced_pak::check_misplaced_paks(snapshot));
    findings.extend(limits::check_engine_limits(paks, assets, snapshot));
    findings.extend(context.run_pak_checks(snapshot, depth, progress)?);
    let usage = usage::AssetUsage::collect_usage(&references, progress)?;
    findings.extend(content::check_mod_content(game, &references, &usage)?);
    findings.extend(dropped::check_dropped_shaders(&references, &usage));
    findings.extend(map_assets::check_missing_assets(&references, &usage));
    Ok(findings)
}
