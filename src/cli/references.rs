//! `references`: lists what a key uses, and what uses it.

use super::output::run_with_progress;
use super::{CommandContext, CommandStatus};
use crate::Result;
use crate::analysis::references::{ReferenceLink, find_references};

/// The arguments of `references`.
#[derive(clap::Args)]
pub(crate) struct ReferencesArgs {
    /// A path, a definition or an object, or the name of a shader, image or sound
    key: String,
}

pub(crate) fn run_references(args: &ReferencesArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    let game = context.open_game_read_only()?;
    let references = run_with_progress(|progress| find_references(&game.snapshot, &args.key, progress))?;
    context.output.write_result(&references, |output, references| {
        let format_cells = |link: &ReferenceLink| [format!("  {}", link.name), link.format_status()];
        for (heading, links) in [("uses", &references.uses), ("is used by", &references.used_by)] {
            let suffix = if links.is_empty() { " nothing." } else { ":" };
            output.write_line(format_args!("{} {heading}{suffix}", args.key))?;
            output.write_table(&links.iter().map(format_cells).collect::<Vec<_>>())?;
        }
        Ok(())
    })?;
    Ok(CommandStatus::Success)
}
