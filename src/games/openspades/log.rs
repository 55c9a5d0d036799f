//! Finds the error in `SystemMessages.log`. The game exits with status 0 even after a fatal one.

use crate::model::{ErrorClue, LoggedError};

/// The name of the log in the user root.
pub(super) const LOG_FILE_NAME: &str = "SystemMessages.log";
/// The texts that precede an error which ends the game, or returns it to the menu.
const ERROR_MARKERS: [&str; 2] =
    ["] [!] Terminating due to the fatal error: ", "] [!] Error while running a game client: "];

/// Returns the last error in `log`.
pub(super) fn parse_log(log: &str) -> Option<LoggedError> {
    let find_message = |line| ERROR_MARKERS.iter().find_map(|marker| str::split_once(line, marker));
    let (_, message) = log.lines().rev().find_map(find_message)?;
    // The compiler's first message, `/Skin/A.as (1, 2) : ERR  : …`, says more than the fatal error.
    if message.contains("scripts")
        && let Some(line) = log.lines().find(|line| line.contains(") : ERR "))
        && let Some((_, compiler_message)) = line.split_once("] ")
        && let Some((section, _)) = compiler_message.split_once(" (")
    {
        let key = format!("Scripts/{}", section.trim_start_matches('/'));
        return Some(LoggedError::new(compiler_message, vec![ErrorClue::Key(key)]));
    }
    let is_archive_error = message.contains("Failed to open ZIP stream");
    Some(LoggedError::new(
        message,
        is_archive_error.then_some(ErrorClue::UnreadableArchive).into_iter().collect(),
    ))
}
