//! Finds the error in the console output of a Quake engine.

use std::path::PathBuf;

use super::Engine;
use crate::model::{ErrorClue, GameConfig, LoggedError};

/// The texts that precede the message of a fatal error.
const FATAL_MARKERS: [&str; 3] = ["recursive error after: ", "Sys_Error: ", " fatal crashed: "];
/// The signals that mean a crash: illegal instruction, abort, bus error, arithmetic error and segmentation fault.
const CRASH_SIGNALS: [&str; 5] = ["4", "6", "7", "8", "11"];
/// The starts of the messages about a map that do not name it.
const MAP_ERROR_PREFIXES: [&str; 10] = [
    "CM_",
    "CMod_",
    "G_ParseSpawnVars",
    "G_AddSpawnVarToken",
    "LoadMap",
    "SP_",
    "SpawnEntities",
    "SV_SetBrushModel",
    "Couldn't find a spawn point",
    "MAX_SUBMODELS",
];
/// The parts of the messages about game code, each with the module that it implies, if any.
const CODE_ERROR_MARKERS: [(&str, Option<&str>); 7] = [
    ("User Interface is version", Some("vm/ui.qvm")),
    ("Bad UI system trap", Some("vm/ui.qvm")),
    ("Bad cgame system trap", Some("vm/cgame.qvm")),
    ("Client/Server game mismatch", Some("vm/cgame.qvm")),
    ("Bad game system trap", Some("vm/qagame.qvm")),
    ("VM", None),
    ("program tried to", None),
];

/// Lists the paths at which the engine may write its console after a fatal error.
pub(super) fn list_log_paths(engine: &Engine, config: &GameConfig) -> Vec<PathBuf> {
    let directories = config
        .roots
        .iter()
        .flat_map(|root| engine.search_directories.iter().map(|name| root.path.join(name)));
    directories.map(|directory| directory.join("crashlog.txt")).collect()
}

/// Returns the last error in `log` that ended the game or dropped it to the menu.
pub(super) fn parse_log(log: &str) -> Option<LoggedError> {
    let lines: Vec<&str> = log.lines().collect();
    let (index, message) =
        (0..lines.len()).rev().find_map(|index| Some((index, parse_error_line(&lines, index)?)))?;
    let find_earlier = |prefix: &str| lines[..index].iter().rev().find_map(|line| line.strip_prefix(prefix));
    let map_key = find_earlier("Server: ").map(|name| format!("maps/{}.bsp", name.trim()));
    let module_key =
        find_earlier("Loading vm file ").map(|key| key.trim_end().trim_end_matches('.').to_owned());

    let code_marker = CODE_ERROR_MARKERS.iter().find(|(marker, _)| message.contains(marker));
    let clues = if message.starts_with("LoadTGA") {
        vec![ErrorClue::RejectedHeader { extension: ".tga", is_rejected: is_rejected_tga }]
    } else if let Some((_, key)) = code_marker {
        key.map(String::from).or(module_key).map(ErrorClue::Key).into_iter().collect()
    } else if MAP_ERROR_PREFIXES.iter().any(|prefix| message.starts_with(prefix)) {
        map_key.map(ErrorClue::Key).into_iter().collect()
    } else {
        Vec::new()
    };
    Some(LoggedError::new(message, clues))
}

/// Returns the message of the line at `index`, if it reports an error.
fn parse_error_line<'a>(lines: &[&'a str], index: usize) -> Option<&'a str> {
    let line = lines[index].trim_end();
    // Game code also prints lines that start with `ERROR:`, but only the engine frames them.
    if index > 0 && lines[index - 1].trim_end().ends_with("********************") {
        return line.strip_prefix("ERROR: ");
    }
    if let Some(signal) = line.strip_prefix("Received signal ") {
        return CRASH_SIGNALS.contains(&signal.split(',').next()?).then_some(line);
    }
    let (prefix, message) = FATAL_MARKERS.iter().find_map(|marker| line.split_once(marker))?;
    // Any other prefix is a player's chat.
    (prefix.is_empty() || prefix.starts_with("----- ")).then(|| message.trim_end_matches(") -----"))
}

/// Returns whether the engine refuses a TGA with `header`: one with a colour map, grey RLE, or an odd depth.
fn is_rejected_tga(header: &[u8]) -> bool {
    let Some(&[_, colour_map_type, image_type, .., pixel_bits, _]) = header.first_chunk::<18>() else {
        return true;
    };
    colour_map_type != 0 || !matches!((image_type, pixel_bits), (2 | 10, 24 | 32) | (3, 8 | 24 | 32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_log_returns_message_when_error_is_fatal() {
        for (log, expected) in [
            ("----- Client Shutdown (Client fatal crashed: No memory) -----\r\nRE_Shutdown\r\n", "No memory"),
            ("recursive error after: VM_Create on UI failed\n", "VM_Create on UI failed"),
            ("Received signal 11, exiting...\n", "Received signal 11, exiting..."),
        ] {
            assert_eq!(parse_log(log).unwrap().line, expected);
        }
    }

    #[test]
    fn parse_log_returns_none_when_lines_only_resemble_errors() {
        assert!(
            parse_log("ERROR: no bot\nsay: Joe: Sys_Error: x\nReceived signal 15, exiting...\n").is_none()
        );
    }
}
