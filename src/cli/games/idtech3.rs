//! `map`: lists the dependencies of a Quake 3 map, and the source of each.

use serde::Serialize;

use crate::cli::output::run_with_progress;
use crate::cli::{CommandContext, CommandStatus};
use crate::games::idtech3::IdTech3Game;
use crate::games::idtech3::maps::{self, DependencySource, MapDependency};
use crate::games::idtech3::references::AssetReferences;
use crate::model::GameSnapshot;
use crate::resolver::{EntryRef, ModId};
use crate::{Error, Result};

/// The commands for games on a Quake 3 engine.
#[derive(clap::Subcommand)]
pub(crate) enum IdTech3Command {
    /// List what a Quake 3 map needs: stock, its own, borrowed or missing; exit 1 if anything is missing
    Map(MapArgs),
}

/// The arguments of `map`.
#[derive(clap::Args)]
pub(crate) struct MapArgs {
    /// The map's name, its path, or a mod for every map in it
    #[arg(value_name = "MAP")]
    name: String,
    /// Use this mod's copy of the map
    #[arg(long, value_name = "MOD")]
    from: Option<String>,
}

#[derive(Serialize)]
struct MapReport<'a> {
    map: String,
    #[serde(rename = "mod")]
    mod_name: &'a str,
    id: &'a ModId,
    assets: Vec<MapDependency>,
}

pub(crate) fn run_command(command: IdTech3Command, context: &mut CommandContext) -> Result<CommandStatus> {
    let IdTech3Command::Map(args) = command;
    let game = context.open_game_read_only()?;
    let snapshot = &game.snapshot;
    let idtech3_game = snapshot.downcast_source::<IdTech3Game>().ok_or_else(|| {
        Error::new_refused(format!(
            "{} has no Quake 3 maps. Choose another with --game.",
            snapshot.config.name
        ))
    })?;
    let maps = find_maps(snapshot, &args);
    if maps.is_err() {
        // A script that reads the JSON gets an empty list beside the error.
        context.output.write_result(&Vec::<MapReport<'_>>::new(), |_, _| Ok(()))?;
    }
    let maps = maps?;
    let build_report = |references: &AssetReferences<'_>, map| {
        let layer = snapshot.get_entry_layer(map);
        let key = snapshot.content.get_entry(map).get_key();
        Ok(MapReport {
            map: key.to_string(),
            mod_name: &layer.name,
            id: &layer.id,
            assets: maps::list_dependencies(references, map)?,
        })
    };
    let reports = run_with_progress(|progress| {
        let references = AssetReferences::new(idtech3_game, snapshot, progress)?;
        maps.iter().map(|&map| build_report(&references, map)).collect::<Result<Vec<_>>>()
    })?;
    context.output.write_result(&reports, |output, reports| {
        for MapReport { map, mod_name, assets, .. } in reports {
            let format_count = |source: DependencySource| {
                format!(
                    "{} {}",
                    assets.iter().filter(|dependency| dependency.source == source).count(),
                    source.as_str()
                )
            };
            output.write_line(format_args!(
                "{map} in {mod_name}: {}",
                DependencySource::ALL.map(format_count).join(", ")
            ))?;
            let format_cells = |dependency: &MapDependency| {
                [
                    format!("  {}", dependency.source.as_str()),
                    dependency.kind.as_str().into(),
                    dependency.name.clone(),
                    dependency.format_details(),
                ]
            };
            output.write_table(&assets.iter().map(format_cells).collect::<Vec<_>>())?;
        }
        Ok(())
    })?;
    Ok(CommandStatus::from_failed(
        reports.iter().flat_map(|report| &report.assets).any(MapDependency::is_missing),
    ))
}

/// Returns the map that `name` identifies or, failing that, every map in the mod `name`.
fn find_maps(snapshot: &GameSnapshot, MapArgs { name, from }: &MapArgs) -> Result<Vec<EntryRef>> {
    let layer_filter = from.as_deref().map(|name| snapshot.find_layer(name)).transpose()?;
    let paths = [name.clone(), format!("maps/{name}"), format!("maps/{name}.bsp"), format!("{name}.bsp")];
    let candidates = paths
        .iter()
        .filter(|path| maps::is_map(path.as_bytes()))
        .filter_map(|path| snapshot.content.find_key(path));
    let mut candidates =
        candidates.flat_map(|key| snapshot.content.list_candidates(key)).map(|candidate| candidate.entry);
    let maps: Vec<EntryRef> = match candidates.find(|map| layer_filter.is_none_or(|layer| map.layer == layer))
    {
        Some(map) => vec![map],
        None => snapshot
            .find_layer(name)
            .into_iter()
            .flat_map(|layer| maps::iter_layer_maps(snapshot, layer))
            .collect(),
    };
    if maps.is_empty() {
        return Err(Error::new_refused(format!(
            "There is no map called {name}. `pakstack list 'maps/*.bsp'` lists them."
        )));
    }
    Ok(maps)
}
