//! `launch`: syncs and starts the game.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use serde::Serialize;

use super::output::run_with_progress;
use super::{CommandContext, CommandStatus};
use crate::manager::launch::{GameCommand, LaunchOptions, LaunchedGame};
use crate::manager::runs::{Run, RunOutcome, RunReport};
use crate::manager::{CommitReport, OpenGame};
use crate::{Error, IoContext, Progress, Result};

/// The arguments of `launch`.
#[derive(clap::Args)]
#[command(after_help = "To use your own program: pakstack games set command='PROGRAM ARGUMENT...'")]
pub(crate) struct LaunchArgs {
    /// Show the game's output and wait for it to close; exit 1 if it fails, or 125 if Steam hides how it ended
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    match_args: super::games::MatchArgs,
    /// Play without mods, and put them back when the game closes; implies --wait
    #[arg(long)]
    vanilla: bool,
    /// Stop the game that Pakstack started
    #[arg(long, conflicts_with_all = ["wait", "vanilla", "extra_arguments"])]
    stop: bool,
    /// More arguments for the game, this once
    #[arg(last = true, value_name = "ARGUMENT")]
    extra_arguments: Vec<OsString>,
}

#[derive(Serialize)]
struct LaunchOutput {
    command: Vec<String>,
    #[serde(rename = "folder")]
    directory: String,
    pid: Option<u32>,
    notes: Vec<String>,
}

pub(crate) fn run_launch(args: &LaunchArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    let mut game = context.open_game()?;
    let dry_run = context.options.dry_run;
    if args.stop {
        let run = Run::find_running(&game.snapshot)?;
        if !dry_run {
            run.stop_processes()?;
        }
        let summaries = vec![format!("Stopped {}", game.config.name)];
        return context.print_report(&CommitReport { summaries, ..CommitReport::default() });
    }
    let mut command = GameCommand::from_snapshot(&game.snapshot)?;
    let append_hint =
        |error| Error::new_refused(format!("{error} Use `pakstack games set command=PROGRAM`."));
    command.resolve_program().map_err(append_hint)?;
    let mut extra_arguments = super::games::prepare_match(&args.match_args, &mut game, context)?;
    extra_arguments.extend_from_slice(&args.extra_arguments);
    let options = LaunchOptions { extra_arguments, is_vanilla: args.vanilla };
    let launched_game = if dry_run {
        command = run_with_progress(|progress| game.simulate_launch(&options, progress))?;
        None
    } else {
        Some(run_with_progress(|progress| game.launch_game(&options, progress))?)
    };
    let command = launched_game.as_ref().map_or(&command, |launched_game| &launched_game.command);

    let launch_output = LaunchOutput {
        command: command.to_argument_list().0.iter().map(|token| token.to_string_lossy().into()).collect(),
        directory: command.directory.to_string_lossy().into(),
        notes: command.notes.clone(),
        pid: launched_game.as_ref().and_then(|launched_game| launched_game.get_process_id()),
    };
    context.output.write_result(&launch_output, |output, launch_output| {
        output.write_line(format_args!(
            "{} {}",
            if dry_run { "Would start" } else { "Started" },
            game.config.name
        ))?;
        output.write_line(format_args!("  {}", command.to_argument_list()))?;
        output.write_line(format_args!("  in {}", launch_output.directory))?;
        launch_output.notes.iter().try_for_each(|note| output.write_line(note))
    })?;
    let (Some(launched_game), true) = (launched_game, args.wait || args.vanilla) else {
        return Ok(CommandStatus::Success);
    };
    context.output.flush()?;
    if args.vanilla {
        // Ctrl+C also reaches the game. This process must outlive it to put the mods back.
        signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default())
            .with_path_context("watch for", "Ctrl+C")?;
    }
    let report = finish_run_with_output(&mut game, launched_game)?;
    match report.outcome {
        RunOutcome::Good => Ok(CommandStatus::Success),
        RunOutcome::Failed | RunOutcome::Stopped => {
            context.output.print_warnings(super::runs::format_report_lines(&report, &game.config.name));
            Ok(CommandStatus::Failure)
        }
        RunOutcome::Unknown => {
            context.output.print_warning("The game has closed. Steam does not report whether it failed.");
            Ok(CommandStatus::Unknown)
        }
    }
}

/// Calls [`OpenGame::finish_run`], and meanwhile copies the game's output to standard error.
fn finish_run_with_output(game: &mut OpenGame, launched_game: LaunchedGame) -> Result<RunReport> {
    let output_path = launched_game.run.get_output_path();
    let mut output = File::open(&output_path).with_path_context("read", &output_path)?;
    let (exit_sender, exit_receiver) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut is_running = true;
            while is_running {
                is_running =
                    exit_receiver.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout);
                // A closed terminal does not affect the run.
                io::copy(&mut output, &mut io::stderr()).ok();
            }
        });
        let report = game.finish_run(launched_game, &Progress::default());
        drop(exit_sender);
        report
    })
}
