//! The history as a list, and the undo and redo actions that reach one of its steps.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;

use super::{Action, GameHistory, OpenGame};
use crate::state::HistoryStep;
use crate::text::CountNoun;
use crate::{Error, Result};

/// Whether the game reflects a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StepStatus {
    /// The step is applied, and so is a later one.
    Done,
    /// The step is the latest that is applied.
    Current,
    /// The step can be redone.
    Undone,
    /// The step is applied when the running game closes.
    Waiting,
}

/// One row of the history.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct TimelineEntry {
    /// The argument of [`Action::GoToStep`]. Zero is the state before the oldest step.
    #[serde(rename = "step")]
    pub(crate) number: usize,
    /// What the step did.
    pub(crate) label: String,
    /// When it was made, in Unix seconds.
    pub(crate) time: Option<u64>,
    /// Whether the game reflects it.
    pub(crate) status: StepStatus,
}

impl TimelineEntry {
    /// Describes a step that waits for the game to close.
    fn from_waiting_step(step: &HistoryStep) -> Self {
        Self { number: 0, label: step.label.clone(), time: step.time, status: StepStatus::Waiting }
    }
}

impl OpenGame {
    /// Lists the steps, newest first. The last entry stands for the state before the oldest step.
    pub(crate) fn list_timeline(&self) -> Vec<TimelineEntry> {
        let GameHistory { undo, redo, .. } = &self.state;
        let origin = HistoryStep { label: "Before these changes".into(), ..HistoryStep::default() };
        let done_steps = std::iter::once(&origin).chain(undo).map(|step| (step, StepStatus::Done));
        let undone_steps = redo.iter().rev().map(|step| (step, StepStatus::Undone));
        let build_entry = |(number, (step, status)): (usize, (&HistoryStep, StepStatus))| TimelineEntry {
            number,
            label: step.label.clone(),
            time: step.time,
            status: if number == undo.len() { StepStatus::Current } else { status },
        };
        let mut entries: Vec<_> = done_steps.chain(undone_steps).enumerate().map(build_entry).collect();
        entries.extend(self.list_pending_steps().iter().map(TimelineEntry::from_waiting_step));
        entries.reverse();
        entries
    }
}

impl GameHistory {
    /// Returns `actions` with an [`Action::GoToStep`] replaced by undo or redo actions. A jump is relative to
    /// the history before `actions`, so it must be the only one of its batch.
    pub(super) fn expand_jumps(&self, actions: &[Action]) -> Result<Vec<Action>> {
        match actions {
            [Action::GoToStep(step_count)] => self.list_actions_to_step(*step_count),
            _ if actions.iter().any(|action| matches!(action, Action::GoToStep(_))) => {
                Err(Error::new_refused("Going to a step cannot be combined with other changes."))
            }
            _ => Ok(actions.to_vec()),
        }
    }

    fn list_actions_to_step(&self, step_count: usize) -> Result<Vec<Action>> {
        let last_step = self.undo.len() + self.redo.len();
        if step_count > last_step {
            return Err(Error::new_refused(format!("There is no step {step_count}. Use 0 to {last_step}.")));
        }
        let action = if step_count < self.undo.len() { Action::Undo } else { Action::Redo };
        Ok(vec![action; step_count.abs_diff(self.undo.len())])
    }
}

/// Returns the current time in Unix seconds.
pub(super) fn get_unix_time() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |duration| duration.as_secs())
}

/// Formats the Unix `time` relative to the current time, as in "5 minutes ago".
pub(crate) fn format_age(time: u64) -> String {
    format_elapsed_seconds(get_unix_time().saturating_sub(time))
}

fn format_elapsed_seconds(seconds: u64) -> String {
    let (noun, unit_seconds) = match seconds {
        0..60 => return "just now".into(),
        60..3600 => (CountNoun::new("minute", "minutes"), 60),
        3600..172_800 => (CountNoun::new("hour", "hours"), 3600),
        _ => (CountNoun::new("day", "days"), 86_400),
    };
    format!("{} ago", noun.format_count(seconds / unit_seconds))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_elapsed_seconds_selects_unit_when_duration_reaches_it() {
        let expected = ["just now", "1 minute ago", "47 hours ago", "2 days ago"];
        assert_eq!([59, 60, 172_799, 172_800].map(format_elapsed_seconds), expected);
    }
}
