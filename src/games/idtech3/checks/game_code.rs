//! Reports a mod that replaces the game's code, and code or paks that belong to another game.

use super::content::ModContent;
use crate::Result;
use crate::games::idtech3::references::CODE_GAMES;
use crate::model::{Finding, Severity};
use crate::resolver::{LayerOrigin, fold_key};

pub(super) fn check_retail_paks(content: &ModContent<'_>) -> Result<Vec<Finding>> {
    let engine = &content.game.engine;
    let checksum = content.game.find_mount(&content.layer.id).and_then(|mount| mount.checksum);
    let is_retail = checksum
        .is_some_and(|checksum| engine.spec.content.retail_checksums.contains(&checksum.cast_unsigned()));
    if !is_retail
        || engine.search_directories.iter().any(|directory| directory.eq_ignore_ascii_case("baseq3"))
    {
        return Ok(Vec::new());
    }
    let message =
        format!("{} is part of Quake 3. This game will not start while it is on.", content.layer.name);
    let finding = Finding::new("foreign-pak", Severity::Error, message).with_layer(content.layer);
    Ok(vec![finding.with_startup_impact().with_disable_fix(content.layer)])
}

pub(super) fn check_game_code(content: &ModContent<'_>) -> Result<Vec<Finding>> {
    let is_code =
        |&index: &u32| fold_key(content.get_key(index)).starts_with(b"vm/") && content.is_winner(index);
    let modules: Vec<u32> = content.analysis.code_games.keys().copied().filter(is_code).collect();
    let Some(&first_module) = modules.first() else { return Ok(Vec::new()) };
    let name = &content.layer.name;
    let create_finding = |check, severity, message| {
        let finding = content.create_finding(check, severity, (first_module, None), message);
        finding.with_details(modules.iter().map(|&index| content.get_key(index)))
    };

    let base_game = &content.game.engine.settings.base_game;
    let mut code_titles =
        modules.iter().filter_map(|index| find_title(content.analysis.code_games[index].as_ref()?));
    if let Some(base_title) = find_title(base_game)
        && let Some(code_title) = code_titles.find(|&title| title != base_title)
    {
        let message = format!("{name} replaces the code of {base_title} with that of {code_title}.");
        let mount = content.game.find_mount(&content.layer.id);
        if has_version_mismatch(content, base_game)? {
            let message = format!("{message} Its client and server code do not match, so no map will start.");
            let finding = create_finding("foreign-code", Severity::Error, message);
            return Ok(vec![finding.with_startup_impact().with_disable_fix(content.layer)]);
        }
        // In a mod directory, such code is a game of its own that the user chose.
        if mount.is_none_or(|mount| mount.get_game_directory().eq_ignore_ascii_case(base_game)) {
            let message = format!("{message} You get the other game's menus and rules.");
            let finding = create_finding("foreign-code", Severity::Warning, message);
            return Ok(vec![finding.with_startup_impact().with_disable_fix(content.layer)]);
        }
    }
    Ok(vec![create_finding("game-code", Severity::Note, format!("{name} replaces game code."))])
}

fn find_title(base_game: &str) -> Option<&'static str> {
    CODE_GAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(base_game)).map(|&(_, title)| title)
}

/// Returns whether the winning client and server code belong to different games, which the client refuses.
fn has_version_mismatch(content: &ModContent<'_>, base_game: &str) -> Result<bool> {
    let find_game = |path: &[u8]| -> Result<Option<String>> {
        let Some(entry) = content.snapshot.find_winner(path) else { return Ok(None) };
        if content.snapshot.get_entry_layer(entry).origin == LayerOrigin::Stock {
            return Ok(Some(base_game.to_ascii_lowercase()));
        }
        Ok(content.references.analyze_layer(entry.layer)?.code_games.get(&entry.index).cloned().flatten())
    };
    let games = find_game(b"vm/cgame.qvm")?.zip(find_game(b"vm/qagame.qvm")?);
    Ok(games.is_some_and(|(client_game, server_game)| client_game != server_game))
}
