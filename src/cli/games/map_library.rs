//! `maps` and `launch --map`: the map library of a game on a Quake engine.

use std::ffi::OsString;

use rayon::prelude::*;
use serde::Serialize;

use crate::cli::output::run_with_progress;
use crate::cli::{CommandContext, CommandStatus};
use crate::games::idtech3::IdTech3Game;
use crate::games::idtech3::library::{LibraryMap, MapStatus, MatchSetup, list_maps};
use crate::games::idtech3::references::AssetReferences;
use crate::intents::{Annotate, SetEnabled};
use crate::manager::{Action, OpenGame};
use crate::model::GameSnapshot;
use crate::{Error, Result};

/// The arguments of `maps`.
#[derive(clap::Args)]
pub(crate) struct MapsArgs {
    /// Mark this map as a favourite
    #[arg(long, value_name = "MAP", conflicts_with = "unfavourite")]
    favourite: Option<String>,
    /// Take this map off the favourites
    #[arg(long, value_name = "MAP")]
    unfavourite: Option<String>,
}

/// The arguments of `launch` that start a match.
#[derive(clap::Args)]
pub(crate) struct MatchArgs {
    /// Play this map, by name or title, turning its mod on if need be (Quake engines)
    #[arg(long, value_name = "NAME")]
    map: Option<String>,
    /// The game type, such as ffa, tourney or ctf; the map's first by default
    #[arg(long, value_name = "TYPE", requires = "map")]
    game_type: Option<String>,
    /// The number of bots; what the map suggests by default
    #[arg(long = "bots", value_name = "COUNT", requires = "map")]
    #[arg(value_parser = clap::value_parser!(u8).range(..=i64::from(MatchSetup::MAX_BOT_COUNT)))]
    bot_count: Option<u8>,
    /// The skill of the bots, from 1 to 5
    #[arg(long, requires = "map", value_parser = clap::value_parser!(u8).range(1..=i64::from(MatchSetup::MAX_SKILL)))]
    skill: Option<u8>,
}

#[derive(Serialize)]
struct MapRow<'a> {
    name: &'a str,
    title: &'a str,
    author: Option<&'a str>,
    game_types: Vec<&'static str>,
    has_bots: bool,
    /// `None` if the map cannot be read.
    missing_count: Option<usize>,
    #[serde(rename = "mod")]
    mod_name: &'a str,
    enabled: bool,
    favourite: bool,
}

/// Returns the scan of `snapshot`. Fails if the game is not on a Quake engine.
pub(super) fn get_idtech3_game(snapshot: &GameSnapshot) -> Result<&IdTech3Game> {
    snapshot.downcast_source().ok_or_else(|| {
        Error::new_refused(format!(
            "{} has no Quake 3 maps. Choose another with --game.",
            snapshot.config.name
        ))
    })
}

/// Finds the map whose name, or else whose title, is `name`.
fn find_map(snapshot: &GameSnapshot, name: &str) -> Result<LibraryMap> {
    let maps = list_maps(get_idtech3_game(snapshot)?, snapshot);
    let folded_name = name.to_lowercase();
    let stem = folded_name.trim_prefix("maps/").trim_suffix(".bsp");
    if let Some(map) = maps.iter().find(|map| map.name.to_lowercase() == stem) {
        return Ok(map.clone());
    }
    match maps.iter().filter(|map| map.get_title().to_lowercase() == folded_name).collect::<Vec<_>>()[..] {
        [] => Err(Error::new_refused(format!("There is no map called {name}. `pakstack maps` lists them."))),
        [map] => Ok(map.clone()),
        ref matches => {
            let names: Vec<&str> = matches.iter().map(|map| map.name.as_str()).collect();
            Err(Error::new_refused(format!(
                "Several maps are called {name}. Use one of: {}",
                names.join(", ")
            )))
        }
    }
}

pub(super) fn run_maps(args: &MapsArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    if let Some(name) = args.favourite.as_ref().or(args.unfavourite.as_ref()) {
        let mut game = context.open_game()?;
        let map = find_map(&game.snapshot, name)?;
        let intent =
            Annotate::from_favourite(map.get_annotation_key(), map.get_title(), args.favourite.is_some());
        return context.execute_and_print(&mut game, Action::from_intent(intent));
    }
    let game = context.open_game_read_only()?;
    let snapshot: &GameSnapshot = &game.snapshot;
    let idtech3_game = get_idtech3_game(snapshot)?;
    let library = list_maps(idtech3_game, snapshot);
    let missing_counts = run_with_progress(|progress| -> Result<Vec<Option<usize>>> {
        let references = AssetReferences::new(idtech3_game, snapshot, progress)?;
        Ok(library
            .par_iter()
            .map(|map| Some(MapStatus::read(&references, map.entry).ok()?.missing_count))
            .collect())
    })?;
    let rows = library.iter().zip(missing_counts).map(|(map, missing_count)| MapRow {
        name: &map.name,
        title: map.get_title(),
        author: map.author.as_deref(),
        game_types: map.game_types.iter().map(|game_type| game_type.id).collect(),
        has_bots: map.has_bots,
        missing_count,
        mod_name: &snapshot.get_entry_layer(map.entry).name,
        enabled: map.find_disabled_layer(snapshot).is_none(),
        favourite: map.is_favourite(snapshot),
    });
    context.output.write_result(&rows.collect::<Vec<_>>(), |output, rows| {
        if rows.is_empty() {
            return output.write_line("There are no maps.");
        }
        output.write_table(&rows.iter().map(format_cells).collect::<Vec<_>>())
    })?;
    Ok(CommandStatus::Success)
}

fn format_cells(row: &MapRow<'_>) -> [String; 4] {
    let remarks = [
        row.has_bots.then(|| "bots".into()),
        row.favourite.then(|| "favourite".into()),
        (!row.enabled).then(|| format!("{} is off", row.mod_name)),
        match row.missing_count {
            Some(0) => None,
            Some(count) => Some(format!("{count} missing")),
            None => Some("damaged".into()),
        },
    ];
    let remarks: Vec<String> = remarks.into_iter().flatten().collect();
    [row.name.into(), row.title.into(), remarks.join(", "), row.game_types.join(" ")]
}

/// Enables the mod of the map in `args`, and returns the arguments that start it. Without a map, returns none.
pub(crate) fn prepare_match(
    args: &MatchArgs,
    game: &mut OpenGame,
    context: &CommandContext,
) -> Result<Vec<OsString>> {
    let Some(name) = &args.map else { return Ok(Vec::new()) };
    let snapshot = &game.snapshot;
    let map = find_map(snapshot, name)?;
    let setup = MatchSetup {
        game_type: args.game_type.clone(),
        bot_count: args.bot_count,
        skill: args.skill.unwrap_or(MatchSetup::default().skill),
    };
    let arguments = setup.build_arguments(get_idtech3_game(snapshot)?, snapshot, &map)?;
    if !map.has_bots && args.bot_count.is_some_and(|count| count > 0) {
        context
            .output
            .print_warning(format_args!("{} has no bot support, so it starts without bots.", map.name));
    }
    if let Some(layer) = map.find_disabled_layer(snapshot) {
        let intent = SetEnabled::from_mod(&snapshot.content.get_layer(layer).id, true);
        let report = context.execute_action(game, Action::from_intent(intent))?;
        let suffix = if context.options.dry_run { " (dry run: nothing was changed)" } else { "" };
        context.output.print_warnings(report.summaries.iter().map(|summary| format!("{summary}{suffix}")));
    }
    Ok(arguments)
}
