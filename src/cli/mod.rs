//! The command line. It has a command for every action of the window, and shares the window's commit path.

mod bisect;
mod change;
mod check;
mod context;
mod game_list;
mod games;
mod hint;
mod history;
mod info;
mod install;
mod launch;
mod loadout;
mod manual;
mod order;
mod output;
mod profile;
mod query;
mod references;
mod report;
mod runs;
mod tidy;
mod which;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};

use self::context::{CommandContext, CommandStatus};
use crate::Result;

/// A mod manager that shows which pak wins each path, and makes the game obey.
///
/// With no command, it opens the window.
#[derive(Parser)]
#[command(name = "pakstack", version, max_term_width = 110)]
struct Cli {
    #[command(flatten)]
    options: GlobalOptions,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
struct GlobalOptions {
    /// Keep all settings in DIR, and detect no games
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// The game to work on; optional when there is one
    #[arg(long, global = true, value_name = "NAME")]
    game: Option<String>,
    /// Print results as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Say what would change, and change nothing
    #[arg(long, global = true)]
    dry_run: bool,
    /// Use generated games in a scratch folder, or kept in --data-dir
    #[arg(long, global = true)]
    demo: bool,
}

#[derive(Subcommand)]
enum Command {
    /// List, add, change or remove games
    Games(game_list::GamesArgs),

    #[command(flatten)]
    Query(query::QueryCommand),

    /// Show what a mod is: its title, author, content and readme
    Info(info::InfoArgs),

    /// Give a mod your own title, tags or note, or mark it as a favourite
    Annotate(info::AnnotateArgs),

    /// List or remove duplicates, fully masked mods and old versions
    Tidy(tidy::TidyArgs),

    /// List the weapons, sounds and other slots, or choose the mod of one
    Loadout(loadout::LoadoutArgs),

    /// Show the winner of each key, what it masks, and why
    Which(which::WhichArgs),

    /// Show what a key uses, and what uses it
    References(references::ReferencesArgs),

    #[command(flatten)]
    Change(change::ChangeCommand),

    #[command(flatten)]
    Install(install::InstallCommand),

    /// Start the game, once every change is written
    #[command(visible_alias = "play")]
    Launch(launch::LaunchArgs),

    /// List the game's runs, explain a failed one, or go back to the last good one
    Runs(runs::RunsArgs),

    /// List the changes with their times, or go back to one
    History(history::HistoryArgs),

    /// Find the broken mod, by switching mods off by halves
    Bisect(bisect::BisectArgs),
    #[command(flatten)]
    Order(order::OrderCommand),

    /// List, create, switch and share profiles
    Profile(profile::ProfileArgs),

    /// Find what will break the game; exit 1 if anything will
    Check(check::CheckArgs),

    #[command(flatten)]
    Report(report::ReportCommand),

    #[command(flatten)]
    GameSpecific(games::GameSpecificCommand),

    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },

    /// Print the man page
    Manual(manual::ManualArgs),
}

/// Parses the process's arguments, runs the command, and returns its exit code.
pub fn main() -> ExitCode {
    let Cli { options, command } = Cli::parse();
    let mut context = CommandContext::new(options);
    let result =
        run_command(command, &mut context).and_then(|status| context.output.flush().map(|()| status));
    match result {
        Ok(CommandStatus::Success) => ExitCode::SUCCESS,
        Ok(CommandStatus::Failure) => ExitCode::FAILURE,
        Ok(CommandStatus::Unknown) => ExitCode::from(CommandStatus::UNKNOWN_EXIT_CODE),
        // The reader closed the pipe, as `head` does, and needs no more output.
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            context.output.flush().ok();
            context.output.print_error(&error);
            ExitCode::FAILURE
        }
    }
}

fn run_command(command: Option<Command>, context: &mut CommandContext) -> Result<CommandStatus> {
    let Some(command) = command else { return open_window(context) };
    match command {
        Command::Games(args) => game_list::run_games(args, context),
        Command::Query(command) => query::run_query(command, context),
        Command::Info(args) => info::run_info(&args, context),
        Command::Annotate(args) => info::run_annotate(args, context),
        Command::Tidy(args) => tidy::run_tidy(&args, context),
        Command::Loadout(args) => loadout::run_loadout(args, context),
        Command::Which(args) => which::run_which(&args, context),
        Command::References(args) => references::run_references(&args, context),
        Command::Change(command) => change::run_change(command, context),
        Command::Install(command) => install::run_install(command, context),
        Command::Launch(args) => launch::run_launch(&args, context),
        Command::Runs(args) => runs::run_runs(args, context),
        Command::History(args) => history::run_history(&args, context),
        Command::Bisect(args) => bisect::run_bisect(args, context),
        Command::Order(command) => order::run_order(command, context),
        Command::Profile(args) => profile::run_profile(args, context),
        Command::Check(args) => check::run_check(&args, context),
        Command::Report(command) => report::run_report(command, context),
        Command::GameSpecific(command) => games::run_game_command(command, context),
        Command::Manual(args) => manual::run_manual(&args, context),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "pakstack", &mut script);
            context.output.copy_stream(&mut script.as_slice()).map(|()| CommandStatus::Success)
        }
    }
}

#[cfg(feature = "window")]
fn open_window(context: &mut CommandContext) -> Result<CommandStatus> {
    let library = context.load_library()?;
    let samples = context.demo.as_ref().map(|demo| demo.samples.clone());
    crate::gui::run_window(crate::gui::StartupOptions {
        library,
        game: context.options.game.clone(),
        samples,
    })
    .map(|()| CommandStatus::Success)
}

#[cfg(not(feature = "window"))]
fn open_window(_: &mut CommandContext) -> Result<CommandStatus> {
    Err(crate::Error::new_refused("This build has no window. `pakstack --help` lists the commands."))
}
