//! The messages that a game's page shows until they are dismissed or replaced.

use std::time::{Duration, Instant};

use crate::error::Hint;

/// The maximum length of a [`NotificationList`]. The oldest notifications are discarded first.
const MAX_NOTIFICATION_COUNT: usize = 30;
/// The time for which a failure stays visible even if a later change succeeds.
const MIN_FAILURE_DURATION: Duration = Duration::from_secs(5);

/// Selects the banner in which a notification appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum NotificationKind {
    Note,
    Failure,
}

struct Notification {
    kind: NotificationKind,
    text: String,
    hint: Option<Hint>,
    creation_time: Instant,
}

/// The notes and failures that have not been dismissed, oldest first.
#[derive(Default)]
pub(super) struct NotificationList(Vec<Notification>);

impl NotificationList {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Appends a notification, and removes an earlier one with the same `kind` and `text`.
    pub(super) fn push(&mut self, kind: NotificationKind, text: String) {
        self.0.retain(|other| other.kind != kind || other.text != text);
        self.0.push(Notification { kind, text, hint: None, creation_time: Instant::now() });
        self.0.drain(..self.0.len().saturating_sub(MAX_NOTIFICATION_COUNT));
    }

    /// Attaches `hint` to the most recent failure.
    pub(super) fn attach_hint(&mut self, hint: Hint) {
        if let Some(failure) = self.0.iter_mut().rfind(|other| other.kind == NotificationKind::Failure) {
            failure.hint = Some(hint);
        }
    }

    /// Removes every notification of `kind`.
    pub(super) fn dismiss_all(&mut self, kind: NotificationKind) {
        self.0.retain(|notification| notification.kind != kind);
    }

    /// Removes the failures that were visible long enough to be read before `success_time`.
    pub(super) fn dismiss_old_failures(&mut self, success_time: Instant) {
        self.0.retain(|notification| {
            notification.kind != NotificationKind::Failure
                || success_time < notification.creation_time + MIN_FAILURE_DURATION
        });
    }

    /// Returns one banner line for each notification of `kind`.
    pub(super) fn format_lines(&self, kind: NotificationKind) -> Vec<String> {
        let prefix = match kind {
            NotificationKind::Note => "",
            NotificationKind::Failure => "⚠ ",
        };
        let format_line = |Notification { text, hint, .. }: &Notification| match *hint {
            Some(hint) => format!("{prefix}{text} {}", get_hint_text(hint)),
            None => format!("{prefix}{text}"),
        };
        self.0.iter().filter(|notification| notification.kind == kind).map(format_line).collect()
    }
}

/// Returns the sentence for `hint`, which names a tab or button of the window.
fn get_hint_text(hint: Hint) -> &'static str {
    match hint {
        Hint::ListMods => "The Mods tab lists them.",
        Hint::ListKeys => "The Overrides tab shows what it has.",
        Hint::ListCandidates => "Select it in the Overrides tab to see the mods that have a copy.",
        Hint::ShowWinner => "Select it in the Overrides tab to see where it comes from.",
        Hint::ListPins => "The Overrides tab marks each pin with “pinned”.",
        Hint::ShowContent => "Select it in the Overrides tab and choose “Extract…” to see the form.",
        Hint::ListTracks => "The Soundtrack tab lists them.",
        Hint::AddGame => "Add one with “Add a game”.",
        Hint::ControlBisect => {
            "“Find the broken mod” is in the game's menu, and a running search is above the list."
        }
    }
}

#[cfg(test)]
mod tests {
    use super::NotificationKind::{Failure, Note};
    use super::*;

    #[test]
    fn attach_hint_extends_only_latest_failure_when_several_exist() {
        let mut list = NotificationList::default();
        list.push(Failure, "First.".into());
        list.push(Failure, "No such mod.".into());
        list.push(Note, "A note.".into());
        list.attach_hint(Hint::ListMods);
        assert_eq!(list.format_lines(Failure), ["⚠ First.", "⚠ No such mod. The Mods tab lists them."]);
        assert_eq!(list.format_lines(Note), ["A note."]);
    }

    #[test]
    fn dismiss_old_failures_keeps_failure_until_it_could_be_read() {
        let mut list = NotificationList::default();
        let start_time = Instant::now();
        list.push(Failure, "Failed.".into());
        list.dismiss_old_failures(start_time);
        assert!(!list.is_empty());
        list.dismiss_old_failures(Instant::now() + MIN_FAILURE_DURATION);
        assert!(list.is_empty());
    }

    #[test]
    fn push_moves_notification_to_end_when_text_repeats() {
        let mut list = NotificationList::default();
        for text in ["a", "b", "a"] {
            list.push(Note, text.into());
        }
        assert_eq!(list.format_lines(Note), ["b", "a"]);
    }

    #[test]
    fn push_discards_oldest_notification_when_list_is_full() {
        let mut list = NotificationList::default();
        for index in 0..=MAX_NOTIFICATION_COUNT {
            list.push(Note, index.to_string());
        }
        let lines = list.format_lines(Note);
        assert_eq!(lines.len(), MAX_NOTIFICATION_COUNT);
        assert_eq!(lines[0], "1");
    }
}
