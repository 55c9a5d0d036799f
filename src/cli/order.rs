//! `move`, `pin` and `unpin`.

use clap::{Args, Subcommand};

use super::{CommandContext, CommandStatus};
use crate::Result;
use crate::intents::{MoveMods, MoveTarget, PinKey, UnpinKey};
use crate::manager::Action;
use crate::resolver::ModId;

/// The commands that choose winners.
#[derive(Subcommand)]
pub(crate) enum OrderCommand {
    /// Move mods up or down the list; the highest wins
    Move {
        #[arg(required = true, value_name = "MOD")]
        mods: Vec<String>,
        #[command(flatten)]
        to: MoveTargetArgs,
    },
    /// Make one mod's copy of a key, or of a directory that ends in /, win whatever the order
    Pin {
        key: String,
        #[arg(value_name = "MOD")]
        layer: String,
    },
    /// Let the order decide a key again
    Unpin { key: String },
}

/// The destination options of `move`, of which exactly one is required.
#[derive(Args)]
#[group(required = true, multiple = false)]
pub(crate) struct MoveTargetArgs {
    /// Directly above another mod, or the game's own content
    #[arg(long, value_name = "MOD")]
    above: Option<String>,
    /// Directly below another mod, or the game's own content
    #[arg(long, value_name = "MOD")]
    below: Option<String>,
    /// Above everything but your own replacements
    #[arg(long)]
    top: bool,
    /// Below everything, the game's own content included
    #[arg(long)]
    bottom: bool,
    /// To this row of `pakstack mods`, counted from 1
    #[arg(long, value_name = "ROW")]
    position: Option<usize>,
    /// Back to where the game puts it
    #[arg(long)]
    reset: bool,
}

impl From<MoveTargetArgs> for MoveTarget {
    fn from(target: MoveTargetArgs) -> Self {
        match target {
            MoveTargetArgs { above: Some(other), .. } => Self::Above(ModId::new(other)),
            MoveTargetArgs { below: Some(other), .. } => Self::Below(ModId::new(other)),
            MoveTargetArgs { position: Some(row), .. } => Self::Position(row),
            MoveTargetArgs { top: true, .. } => Self::Top,
            MoveTargetArgs { bottom: true, .. } => Self::Bottom,
            MoveTargetArgs { .. } => Self::DefaultPosition,
        }
    }
}

pub(crate) fn run_order(command: OrderCommand, context: &mut CommandContext) -> Result<CommandStatus> {
    let action = match command {
        OrderCommand::Move { mods, to } => Action::from_intent(MoveMods {
            mods: mods.into_iter().map(ModId::new).collect(),
            target: to.into(),
        }),
        OrderCommand::Pin { key, layer } => Action::from_intent(PinKey { key, layer: ModId::new(layer) }),
        OrderCommand::Unpin { key } => Action::from_intent(UnpinKey(key)),
    };
    let mut game = context.open_game()?;
    context.execute_and_print(&mut game, action)
}
