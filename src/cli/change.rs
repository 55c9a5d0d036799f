//! `enable`, `disable`, `replace`, `revert` and the history commands.

use std::path::PathBuf;

use clap::Subcommand;

use super::{CommandContext, CommandStatus};
use crate::Result;
use crate::intents::{ReplaceKeys, RevertKeys, SetEnabled};
use crate::manager::Action;
use crate::resolver::ModId;

/// The commands that each commit one action.
#[derive(Subcommand)]
pub(crate) enum ChangeCommand {
    /// Turn mods on
    Enable {
        /// A file or folder name, or ROLE/relative/path where that is ambiguous
        #[arg(required = true, value_name = "MOD")]
        mods: Vec<String>,
    },
    /// Turn mods off
    Disable {
        #[arg(required = true, value_name = "MOD")]
        mods: Vec<String>,
    },
    /// Put your own file over a key
    Replace { key: String, file: PathBuf },
    /// Take your own file off a key
    Revert { key: String },
    /// Take back the last change
    Undo,
    /// Repeat the last change that was taken back
    Redo,
    /// Put the game back as Pakstack found it; this can be undone too
    Restore,
    /// Bring the game's files up to date, and clear up an interrupted change
    Sync,
}

pub(crate) fn run_change(command: ChangeCommand, context: &mut CommandContext) -> Result<CommandStatus> {
    let build_enable_action = |mods: Vec<String>, enabled| {
        Action::from_intent(SetEnabled { mods: mods.into_iter().map(ModId::new).collect(), enabled })
    };
    let action = match command {
        ChangeCommand::Enable { mods } => build_enable_action(mods, true),
        ChangeCommand::Disable { mods } => build_enable_action(mods, false),
        ChangeCommand::Replace { key, file } => Action::from_intent(ReplaceKeys(vec![(key, file)])),
        ChangeCommand::Revert { key } => Action::from_intent(RevertKeys(vec![key])),
        ChangeCommand::Undo => Action::Undo,
        ChangeCommand::Redo => Action::Redo,
        ChangeCommand::Restore => Action::Restore,
        ChangeCommand::Sync => Action::Sync,
    };
    let mut game = context.open_game()?;
    context.execute_and_print(&mut game, action)
}
