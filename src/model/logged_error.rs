//! An error in a game's log, with the clues that lead to its cause.

/// The maximum length of [`LoggedError::line`], in characters.
const MAX_LINE_LENGTH: usize = 400;

/// The error that ended a run, or returned the game to its menu.
#[derive(Clone, Debug)]
pub(crate) struct LoggedError {
    /// The message, without control characters. The paths in it are the strongest clues.
    pub(crate) line: String,
    /// Further clues, strongest first.
    pub(crate) clues: Vec<ErrorClue>,
}

/// What a log implies about the file that caused an error.
#[derive(Clone, Debug)]
pub(crate) enum ErrorClue {
    /// The game was using this key.
    Key(String),
    /// The game rejected a file, and did not name it.
    RejectedHeader {
        /// The end of the file's name, with the dot.
        extension: &'static str,
        /// Returns whether the game rejects a file that starts with these bytes.
        is_rejected: fn(&[u8]) -> bool,
    },
    /// The game could not open a pak, and did not name it.
    UnreadableArchive,
}

impl LoggedError {
    /// Creates an error with the message `line`.
    pub(crate) fn new(line: &str, clues: Vec<ErrorClue>) -> Self {
        let characters = line.trim().chars().filter(|character| !character.is_control());
        Self { line: characters.take(MAX_LINE_LENGTH).collect(), clues }
    }

    /// Selects from the `log` of a failed run the last line that mentions an error, or else the last line.
    pub(crate) fn from_unknown_format(log: &str) -> Option<Self> {
        // An indented line is a frame of a stack trace.
        let mut lines =
            log.lines().rev().filter(|line| !line.is_empty() && !line.starts_with([' ', '\t'])).take(20);
        let is_error = |line: &&str| {
            ["error", "exception", "fatal"].iter().any(|word| line.to_lowercase().contains(word))
        };
        lines.clone().find(is_error).or_else(|| lines.next()).map(|line| Self::new(line, Vec::new()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_unknown_format_selects_exception_when_stack_trace_follows() {
        let log = "Loading\njava.io.IOException: mods/a/x.png\n\tat Error.load(Error.java:3)\nBye\n";
        assert_eq!(LoggedError::from_unknown_format(log).unwrap().line, "java.io.IOException: mods/a/x.png");
    }
}
