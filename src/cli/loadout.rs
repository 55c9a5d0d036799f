//! `loadout`: lists the slots of a game, and chooses the mod of each.

use serde::Serialize;

use super::{CommandContext, CommandStatus};
use crate::analysis::loadout::{SlotAlternative, SlotAlternatives, list_slot_alternatives};
use crate::intents::ChooseSlot;
use crate::manager::Action;
use crate::model::GameSnapshot;
use crate::resolver::LayerOrigin;
use crate::{Error, Result};

/// The arguments of `loadout`.
#[derive(clap::Args)]
pub(crate) struct LoadoutArgs {
    #[command(subcommand)]
    command: Option<LoadoutCommand>,
}

#[derive(clap::Subcommand)]
enum LoadoutCommand {
    /// Take a slot from one mod, even one that is off
    Set {
        /// A slot such as rifle, rifle-sounds or crosshair
        slot: String,
        /// A mod, or `original` for the game's own
        #[arg(value_name = "MOD")]
        name: String,
    },
    /// Let a slot follow the mod list again
    Reset { slot: String },
}

#[derive(Serialize)]
struct SlotRow<'a> {
    slot: &'static str,
    title: String,
    current: Option<&'a str>,
    pinned: bool,
    mixed: bool,
    alternatives: Vec<AlternativeRow<'a>>,
}

#[derive(Serialize)]
struct AlternativeRow<'a> {
    #[serde(rename = "mod")]
    mod_name: &'a str,
    title: &'a str,
    enabled: bool,
}

pub(crate) fn run_loadout(args: LoadoutArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    let intent = match args.command {
        Some(LoadoutCommand::Set { slot, name }) => ChooseSlot { slot, layer: Some(name) },
        Some(LoadoutCommand::Reset { slot }) => ChooseSlot { slot, layer: None },
        None => return print_slots(context),
    };
    let mut game = context.open_game()?;
    context.execute_and_print(&mut game, Action::from_intent(intent))
}

fn print_slots(context: &mut CommandContext) -> Result<CommandStatus> {
    let game = context.open_game_read_only()?;
    let snapshot = &game.snapshot;
    if snapshot.game.get_loadout_slots().is_empty() {
        return Err(Error::new_refused(format!(
            "{} has no loadout. Choose another with --game.",
            snapshot.config.name
        )));
    }
    let slots = list_slot_alternatives(snapshot);
    let rows: Vec<SlotRow<'_>> = slots.iter().map(|slot| build_row(snapshot, slot)).collect();
    context.output.write_result(&rows, |output, rows| {
        let format_cells = |row: &SlotRow<'_>| {
            let others = row.alternatives.iter().map(|alternative| alternative.mod_name);
            let others: Vec<&str> = others.filter(|&name| Some(name) != row.current).collect();
            let state = if row.mixed {
                " (mixed)"
            } else if row.pinned {
                " (chosen)"
            } else {
                ""
            };
            let others = if others.is_empty() { String::new() } else { format!("or {}", others.join(", ")) };
            [row.slot.into(), format!("{}{state}", row.current.unwrap_or("none")), others]
        };
        output.write_table(&rows.iter().map(format_cells).collect::<Vec<_>>())
    })?;
    Ok(CommandStatus::Success)
}

fn build_row<'a>(snapshot: &'a GameSnapshot, slot: &'a SlotAlternatives) -> SlotRow<'a> {
    let build_alternative_row = |alternative: &'a SlotAlternative| {
        let layer = snapshot.content.get_layer(alternative.layer);
        AlternativeRow {
            mod_name: if layer.origin == LayerOrigin::Stock { ChooseSlot::ORIGINAL } else { &layer.name },
            title: &alternative.title,
            enabled: snapshot.content.get_layer_state(alternative.layer).enabled,
        }
    };
    let alternatives: Vec<_> = slot.alternatives.iter().map(build_alternative_row).collect();
    let usage = slot.compute_usage(snapshot);
    SlotRow {
        slot: slot.slot.id,
        title: slot.slot.format_name(),
        current: usage.current_index.map(|index| alternatives[index].mod_name),
        pinned: usage.is_pinned,
        mixed: usage.is_mixed,
        alternatives,
    }
}
