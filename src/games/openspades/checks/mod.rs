//! The health checks specific to OpenSpades, one in each file.

mod dangling_reference;
mod failed_compile;
mod misspelled_mod;
mod mixed_weapon;
mod path_mismatch;
mod references;
mod scripts;
mod startup;

pub(super) use self::references::ScriptReferences;
use self::scripts::CompiledScripts;
use super::OpenSpadesGame;
use crate::games::pak::checks::PakCheckContext;
use crate::model::{CheckDepth, Finding, GameSnapshot, HealthCheck, run_checks};
use crate::resolver::{EntryRef, LayerOrigin};
use crate::{Progress, Result};

const CHECKS: &[HealthCheck<CompiledScripts>] = &[
    startup::check_startup_files,
    dangling_reference::check_dangling_references,
    path_mismatch::check_path_mismatches,
    mixed_weapon::check_mixed_weapons,
    failed_compile::check_compile_errors,
];

pub(super) fn run_game_checks(
    game: &OpenSpadesGame,
    snapshot: &GameSnapshot,
    depth: CheckDepth,
    progress: &Progress,
) -> Result<Vec<Finding>> {
    let context = PakCheckContext {
        paks: &game.paks,
        extension: ".pak",
        content_directories: super::install::INSTALL_RULES.content_directories,
        invalid_pak_is_fatal: true,
    };
    let scripts = CompiledScripts::load_scripts(&ScriptReferences { snapshot, progress })?;
    Ok([
        context.run_pak_checks(snapshot, depth, progress)?,
        misspelled_mod::check_misspelled_mods(game, snapshot),
        run_checks(CHECKS, &scripts, snapshot, progress)?,
    ]
    .concat())
}

fn is_stock(snapshot: &GameSnapshot, entry: EntryRef) -> bool {
    snapshot.get_entry_layer(entry).origin == LayerOrigin::Stock
}
