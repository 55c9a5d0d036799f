//! The commands that serve one game or engine. No other module of the command line names a game.

mod asobo;
mod idtech3;
mod map_library;
mod shadowrun;

use clap::Subcommand;

pub(super) use self::map_library::{MatchArgs, prepare_match};
use super::{CommandContext, CommandStatus};
use crate::Result;

/// The help text of the `KEY` argument of `which`.
pub(crate) const KEY_HELP: &str =
    "Spelt as the game would ask for it: a path or, in Quake 3, a shader's name";

/// The commands of every game, flattened into the top-level command list.
#[derive(Subcommand)]
pub(crate) enum GameSpecificCommand {
    #[command(flatten)]
    IdTech3(idtech3::IdTech3Command),
    /// List the maps of a game on a Quake engine, with their titles, game types and missing assets
    Maps(map_library::MapsArgs),
    #[command(flatten)]
    Asobo(asobo::AsoboCommand),
    #[command(flatten)]
    Shadowrun(shadowrun::ShadowrunCommand),
}

pub(crate) fn run_game_command(
    command: GameSpecificCommand,
    context: &mut CommandContext,
) -> Result<CommandStatus> {
    match command {
        GameSpecificCommand::IdTech3(command) => idtech3::run_command(command, context),
        GameSpecificCommand::Maps(args) => map_library::run_maps(&args, context),
        GameSpecificCommand::Asobo(command) => asobo::run_command(command, context),
        GameSpecificCommand::Shadowrun(command) => shadowrun::run_command(command, context),
    }
}
