//! Error messages with the command that their hint refers to.

use crate::Error;
use crate::error::Hint;

/// Returns the message of `error`, followed by the sentence for its hint.
pub(crate) fn format_error(error: &Error) -> String {
    match error.get_hint() {
        Some(hint) => format!("{error} {}", describe_hint(hint)),
        None => error.to_string(),
    }
}

/// Returns the sentence that names the command for `hint`.
pub(crate) fn describe_hint(hint: Hint) -> &'static str {
    match hint {
        Hint::ListMods => "`pakstack mods` lists them.",
        Hint::ListKeys => "`pakstack list` shows what it has.",
        Hint::ListCandidates => "`pakstack which` shows the mods that have.",
        Hint::ShowWinner => "`pakstack which` shows where it comes from.",
        Hint::ListPins => "`pakstack profile show` lists the pins.",
        Hint::ShowContent => "`pakstack cat` shows the form.",
        Hint::ListTracks => "`pakstack soundtrack` lists them.",
        Hint::AddGame => "Add one with `pakstack games add KIND FOLDER`.",
        Hint::ControlBisect => {
            "`pakstack bisect` shows the search; `bisect start` and `bisect stop` control it."
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_error_appends_command_only_when_error_has_hint() {
        let error = Error::new_refused("a.tga is not pinned.");
        assert_eq!(format_error(&error), "a.tga is not pinned.");
        assert_eq!(
            format_error(&error.with_hint(Hint::ListPins)),
            "a.tga is not pinned. `pakstack profile show` lists the pins."
        );
    }
}
