//! `tidy`: lists or removes duplicates, fully masked mods and old versions.

use serde::Serialize;

use super::{CommandContext, CommandStatus};
use crate::Result;
use crate::analysis::tidy::{TidyKind, find_tidy_candidates};
use crate::intents::RemoveMods;
use crate::manager::Action;
use crate::resolver::ModId;

/// The arguments of `tidy`.
#[derive(clap::Args)]
pub(crate) struct TidyArgs {
    /// Remove the mods of these kinds, in one step that can be undone
    #[arg(long = "remove", value_name = "KIND", value_delimiter = ',')]
    removed_kinds: Vec<TidyKind>,
}

#[derive(Serialize)]
struct TidyRow {
    id: ModId,
    name: String,
    kind: TidyKind,
    reason: String,
}

pub(crate) fn run_tidy(args: &TidyArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    let mut game = context.open_game()?;
    let rows = find_tidy_candidates(&game.snapshot).into_iter().map(|candidate| {
        let layer = game.snapshot.content.get_layer(candidate.layer);
        TidyRow {
            id: layer.id.clone(),
            name: layer.name.clone(),
            kind: candidate.kind,
            reason: candidate.reason,
        }
    });
    let rows: Vec<TidyRow> = rows.collect();
    if !args.removed_kinds.is_empty() {
        let ids = rows.into_iter().filter(|row| args.removed_kinds.contains(&row.kind)).map(|row| row.id);
        return context.execute_and_print(&mut game, Action::from_intent(RemoveMods(ids.collect())));
    }
    context.output.write_result(&rows, |output, rows| {
        if rows.is_empty() {
            return output.write_line("There is nothing to tidy up.");
        }
        output.write_table(&rows.iter().map(|row| [row.name.clone(), row.reason.clone()]).collect::<Vec<_>>())
    })?;
    Ok(CommandStatus::Success)
}
