//! `games`: the list of installations.

use std::path::PathBuf;

use clap::Subcommand;
use serde::Serialize;

use super::hint::describe_hint;
use super::output::run_with_progress;
use super::{CommandContext, CommandStatus};
use crate::cache::Cache;
use crate::deploy::DryRunOverlay;
use crate::error::Hint;
use crate::games::{GAME_KINDS, find_game_kind};
use crate::manager::identify_game;
use crate::model::{GameConfig, ScanContext, Setting};
use crate::{Error, Result};

/// The arguments of `games`.
#[derive(clap::Args)]
pub(crate) struct GamesArgs {
    #[command(subcommand)]
    command: Option<GamesCommand>,
}

#[derive(Subcommand)]
enum GamesCommand {
    /// Add a game
    Add {
        #[arg(value_parser = clap::builder::PossibleValuesParser::new(GAME_KINDS.iter().map(|kind| kind.id)), ignore_case = true)]
        kind: String,
        /// Any sensible folder of the game; its roots are worked out from it
        #[arg(value_name = "FOLDER")]
        directory: Option<PathBuf>,
        #[arg(long)]
        name: Option<String>,
        /// State a root exactly; then no others are used
        #[arg(long = "root", value_name = "ROLE=DIR", value_parser = parse_key_value)]
        roots: Vec<(String, String)>,
        #[arg(long = "set", value_name = "KEY=VALUE", value_parser = parse_key_value)]
        settings: Vec<(String, String)>,
    },
    /// Change the game's settings
    Set {
        #[arg(required = true, value_name = "KEY=VALUE", value_parser = parse_key_value)]
        settings: Vec<(String, String)>,
    },
    /// Take a game off the list; its files stay as they are
    Remove { name: String },
}

fn parse_key_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.trim().into(), value.into())).ok_or("it needs an `=`")
}

#[derive(Serialize)]
struct GameRow {
    #[serde(flatten)]
    config: GameConfig,
    /// Whether the game was detected on the host and is not in the saved list.
    detected: bool,
}

pub(crate) fn run_games(args: GamesArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    let mut library = context.load_library()?;
    let dry_run = context.options.dry_run;
    let build_saved_row = |config| GameRow { config, detected: false };
    let (config, replaced_name) = match args.command {
        None => {
            let detected =
                library.detect_games().into_iter().map(|config| GameRow { config, detected: true });
            return print_games(
                library.games.iter().cloned().map(build_saved_row).chain(detected).collect(),
                context,
            );
        }
        Some(GamesCommand::Remove { name }) => {
            let config = library.select_game_by_name(Some(&name))?;
            if !dry_run {
                library.remove_game(&name)?;
            }
            let verb = if dry_run { "Would remove" } else { "Removed" };
            context.output.write_result(&config, |output, config| {
                output.write_line(format_args!("{verb} {} from the list", config.name))
            })?;
            return Ok(CommandStatus::Success);
        }
        Some(GamesCommand::Set { settings }) => {
            let mut config = library.select_game(context.options.game.as_deref())?;
            config.settings.extend(settings);
            config.settings.retain(|key, value| key != Setting::COMMAND.key || !value.is_empty());
            let name = config.name.clone();
            (config, Some(name))
        }
        Some(GamesCommand::Add { kind, directory, name, roots, settings }) => {
            let kind = find_game_kind(&kind)?;
            let mut config = match directory {
                _ if !roots.is_empty() => {
                    roots.iter().fold(GameConfig::new(kind, kind.title), |config, (role, path)| {
                        config.with_root(role, path)
                    })
                }
                Some(directory) => identify_game(&directory, Some(kind), library.host.as_ref())?,
                None => library.detect_games().into_iter().find(|config| config.kind == kind.id).ok_or_else(
                    || {
                        Error::new_refused(format!(
                            "{} was not found on this computer. Give its folder.",
                            kind.title
                        ))
                    },
                )?,
            };
            config.name = name.unwrap_or_else(|| library.generate_unique_name(&config.name));
            config.settings.extend(settings);
            kind.validate_config(&config)?;
            // Reject an installation that no command could open, such as an unsupported version.
            let overlay = &DryRunOverlay::default();
            run_with_progress(|progress| {
                (kind.scan)(ScanContext { config: &config, overlay, cache: &Cache::default(), progress })
            })?;
            (config, None)
        }
    };
    find_game_kind(&config.kind)?.validate_config(&config)?;
    if replaced_name.is_none()
        && let Some(other) = library.find_game_sharing_root(&config)
    {
        context.output.print_warning(format_args!(
            "{} writes to the same folder, so the two share their profiles and history.",
            other.name
        ));
    }
    if dry_run {
        context.output.print_warning("Dry run: nothing was changed.");
        return print_games(vec![build_saved_row(config)], context);
    }
    library.save_game(config.clone(), replaced_name.as_deref())?;
    // The saved config has absolute root paths.
    let saved_config = library.games.iter().find(|game| game.name == config.name).cloned();
    print_games(vec![build_saved_row(saved_config.unwrap_or(config))], context)
}

fn print_games(games: Vec<GameRow>, context: &mut CommandContext) -> Result<CommandStatus> {
    context.output.write_result(&games, |output, games| {
        if games.is_empty() {
            output.print_warning(format_args!("There are no games yet. {}", describe_hint(Hint::AddGame)));
        }
        for GameRow { config, detected } in games {
            let suffix = if *detected { ", detected" } else { "" };
            output.write_line(format_args!("{} ({}{suffix})", config.name, config.kind))?;
            for root in &config.roots {
                output.write_line(format_args!("  {}: {}", root.role, root.path.display()))?;
            }
            for (key, value) in &config.settings {
                output.write_line(format_args!("  {key}={value}"))?;
            }
        }
        Ok(())
    })?;
    Ok(CommandStatus::Success)
}
