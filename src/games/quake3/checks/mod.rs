//! The health checks that depend on the title or on how its engine is started.

mod directory_case;
mod joined_files;

use std::sync::Arc;

use crate::games::idtech3::{EngineHook, IdTech3Game, count_patched_stock_entries};
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::{Layer, LayerOrigin};
use crate::text::CountNoun;

/// Runs the checks of this module.
pub(super) struct Quake3Hook {
    /// Whether the config has a home root although the engine has no home path of its own.
    pub(super) has_unused_home: bool,
}

impl EngineHook for Quake3Hook {
    fn check_health(&self, game: &IdTech3Game, snapshot: &GameSnapshot) -> Vec<Finding> {
        let mut findings = directory_case::check_directory_case(game, snapshot);
        findings.extend(joined_files::check_joined_files(game, snapshot));
        findings.extend(check_offered_stock_files(game, snapshot));
        if self.has_unused_home {
            findings.extend(check_unused_home(game, snapshot));
        }
        findings
    }
}

/// Reports stock files in the patch pak of an engine whose servers offer every pak for download by default.
fn check_offered_stock_files(game: &IdTech3Game, snapshot: &GameSnapshot) -> Option<Finding> {
    if !game.engine.spec.launch.allows_downloads_by_default {
        return None;
    }
    let file_count = count_patched_stock_entries(game, snapshot);
    let message = format!(
        "The patch pak holds {} of the game's own, which a server must not send to players. Play turns downloads \
         off. If you start a server another way, set sv_allowDownload to 0.",
        CountNoun::FILE.format_count(file_count)
    );
    (file_count > 0).then(|| Finding::new("stock-in-patch", Severity::Note, message))
}

/// Reports mods in a home root that the engine searches only if Play passes it.
fn check_unused_home(game: &IdTech3Game, snapshot: &GameSnapshot) -> Option<Finding> {
    let is_home_mod = |layer: &&Arc<Layer>| {
        layer.origin == LayerOrigin::Mod
            && game.find_mount(&layer.id).is_some_and(|mount| mount.pak.directory.role == "home")
    };
    snapshot.game.layers().iter().find(is_home_mod)?;
    let message = "This engine has no home path, so the mods there load only when you press Play in Pakstack. To \
                   load them from Steam or a shortcut too, move them to the base path and clear the home path in \
                   the game's settings.";
    Some(
        Finding::new("unused-home", Severity::Warning, message)
            .with_file(snapshot.config.get_root("home")?, None),
    )
}
