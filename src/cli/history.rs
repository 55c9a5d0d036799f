//! `history`: lists the steps, and goes to one of them.

use super::{CommandContext, CommandStatus};
use crate::Result;
use crate::manager::Action;
use crate::manager::timeline::{StepStatus, TimelineEntry, format_age};

/// The arguments of `history`.
#[derive(clap::Args)]
pub(crate) struct HistoryArgs {
    /// Undo or redo until this step is the latest
    #[arg(long, value_name = "STEP")]
    go_to: Option<usize>,
}

pub(crate) fn run_history(args: &HistoryArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    if let Some(step) = args.go_to {
        let mut game = context.open_game()?;
        return context.execute_and_print(&mut game, Action::GoToStep(step));
    }
    let entries = context.open_game_read_only()?.list_timeline();
    let format_cells = |entry: &TimelineEntry| {
        let (marker, suffix) = match entry.status {
            StepStatus::Done => ("", ""),
            StepStatus::Current => ("*", ""),
            StepStatus::Undone => ("", " (undone)"),
            StepStatus::Waiting => ("", " (waits for the game to close)"),
        };
        let age = entry.time.map_or_default(format_age);
        [marker.into(), entry.number.to_string(), age, format!("{}{suffix}", entry.label)]
    };
    context.output.write_result(&entries, |output, entries| {
        output.write_table(&entries.iter().map(format_cells).collect::<Vec<_>>())
    })?;
    Ok(CommandStatus::Success)
}
