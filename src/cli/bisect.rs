//! `bisect`: finds a faulty mod, interactively or with a test command.

use std::ffi::OsString;
use std::process::{self, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use clap::Subcommand;

use super::{CommandContext, CommandStatus};
use crate::manager::bisect::{BisectAction, BisectOutcome, BisectStatus};
use crate::manager::launch::ArgumentList;
use crate::manager::{Action, OpenGame, running};
use crate::resolver::ModId;
use crate::state::bisect::{BisectState, BisectVerdict};
use crate::{Error, IoContext, Result};

/// The arguments of `bisect`.
#[derive(clap::Args)]
pub(crate) struct BisectArgs {
    #[command(subcommand)]
    command: Option<BisectCommand>,
}

#[derive(Subcommand)]
enum BisectCommand {
    /// Say where the search stands (the default)
    Status,
    /// Begin, with the problem present
    Start(KeepArgs),
    /// The game was fine in this try
    Good,
    /// The problem was there in this try
    Bad,
    /// Take back the last answer
    Back,
    /// Go back to the earlier of two answers that disagree
    Retry,
    /// End the search and put the mods back
    #[command(aliases = ["reset", "abort"])]
    Stop,
    /// Search unattended: COMMAND exits 0 when the game is fine. Exit 1 unless a culprit is found
    Run {
        #[command(flatten)]
        keep: KeepArgs,
        /// End a try that takes longer than this, and count it as bad
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<u64>,
        /// A program and its arguments; no shell is used
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
}

#[derive(clap::Args)]
struct KeepArgs {
    /// Leave this mod on in every try
    #[arg(long, value_name = "MOD")]
    keep: Vec<String>,
}

impl KeepArgs {
    fn into_start_action(self) -> BisectAction {
        BisectAction::Start { kept_mods: self.keep.into_iter().map(ModId::new).collect() }
    }
}

pub(crate) fn run_bisect(args: BisectArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    let mut game = context.open_game()?;
    let bisect_action = match args.command.unwrap_or(BisectCommand::Status) {
        BisectCommand::Status => {
            context.warn_if_out_of_sync(&game);
            return print_bisect_status(&game, context).map(|()| CommandStatus::Success);
        }
        BisectCommand::Stop => {
            return context.execute_and_print(&mut game, Action::Bisect(BisectAction::Stop));
        }
        BisectCommand::Run { keep, .. } if context.options.dry_run => keep.into_start_action(),
        BisectCommand::Run { keep, timeout, command } => {
            let test_command = TestCommand::new(command, timeout.map(Duration::from_secs))?;
            return run_automatic_bisect(&mut game, keep, &test_command, context);
        }
        BisectCommand::Start(keep) => keep.into_start_action(),
        BisectCommand::Good => BisectAction::Answer(BisectVerdict::Good),
        BisectCommand::Bad => BisectAction::Answer(BisectVerdict::Bad),
        BisectCommand::Back => BisectAction::Back,
        BisectCommand::Retry => BisectAction::Retry,
    };
    let report = context.execute_action(&mut game, Action::Bisect(bisect_action))?;
    if context.options.dry_run {
        return context.print_report(&report);
    }
    print_bisect_status(&game, context).map(|()| CommandStatus::Success)
}

fn get_bisect_status(game: &OpenGame) -> Option<BisectStatus> {
    game.state.bisect.as_ref().map(|bisect_state| BisectStatus::from_state(&game.snapshot, bisect_state))
}

fn print_bisect_status(game: &OpenGame, context: &mut CommandContext) -> Result<()> {
    context.output.write_result(&get_bisect_status(game), |output, status| {
        let Some(status) = status else {
            return output.write_line("No search is under way. Begin one with `pakstack bisect start`.");
        };
        output.write_line(format_args!("{}.", status.headline))?;
        output.write_line(&status.advice)?;
        match status.outcome {
            BisectOutcome::InProgress => {
                output.write_line("Then answer `pakstack bisect good` or `pakstack bisect bad`.")
            }
            BisectOutcome::Contradiction => output.write_line(
                "`pakstack bisect back` asks the later one again, and `pakstack bisect retry` the earlier.",
            ),
            _ => Ok(()),
        }
    })
}

fn run_automatic_bisect(
    game: &mut OpenGame,
    keep: KeepArgs,
    test_command: &TestCommand,
    context: &mut CommandContext,
) -> Result<CommandStatus> {
    // Resume a bisect that is in progress, unless `--keep` requests a new one.
    if !game.state.bisect.as_ref().is_some_and(BisectState::is_in_progress) || !keep.keep.is_empty() {
        context.execute_action(game, Action::Bisect(keep.into_start_action()))?;
    }
    while let Some(status) =
        get_bisect_status(game).filter(|status| status.outcome == BisectOutcome::InProgress)
    {
        context.output.print_warning(&status.headline);
        let answer_result = test_command
            .run_trial(game)
            .and_then(|verdict| context.execute_action(game, Action::Bisect(BisectAction::Answer(verdict))));
        if let Err(error) = answer_result {
            context.execute_action(game, Action::Bisect(BisectAction::Stop))?;
            return Err(error);
        }
    }
    print_bisect_status(game, context)?;
    Ok(CommandStatus::from_failed(
        get_bisect_status(game).is_none_or(|status| status.outcome != BisectOutcome::Found),
    ))
}

/// The user's command, whose exit status is the verdict of each trial.
struct TestCommand {
    command: Vec<OsString>,
    timeout: Option<Duration>,
    interrupted: Arc<AtomicBool>,
}

impl TestCommand {
    /// Registers signal handlers: the first SIGINT or SIGTERM stops the bisect cleanly, and the second exits
    /// at once.
    fn new(command: Vec<OsString>, timeout: Option<Duration>) -> Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
            signal_hook::flag::register_conditional_shutdown(signal, 1, interrupted.clone())
                .and_then(|_| signal_hook::flag::register(signal, interrupted.clone()))
                .with_path_context("watch for", "Ctrl+C")?;
        }
        // A closing terminal and its shell each send SIGHUP, so a second one must not exit.
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGHUP, interrupted.clone())
            .with_path_context("watch for", "the terminal closing")?;
        Ok(Self { command, timeout, interrupted })
    }

    /// Runs the command once. A non-zero exit status, a crash and a timeout are all bad verdicts. Fails
    /// if the exit status does not describe the game.
    fn run_trial(&self, game: &OpenGame) -> Result<BisectVerdict> {
        let create_unknown_error = || {
            Error::new_refused(
                "The command cannot tell whether the game was fine, so the mods are back as they were. Use \
                 `pakstack bisect start` and answer each try yourself.",
            )
        };
        if ArgumentList(self.command.clone()).is_delegated_to_steam() {
            return Err(create_unknown_error());
        }
        let program = &self.command[0];
        let mut command = process::Command::new(program);
        command.args(&self.command[1..]).stdin(Stdio::null()).stdout(std::io::stderr());
        let mut child = command.spawn().with_path_context("run", program)?;
        let start_time = Instant::now();
        loop {
            let exit_status = child.try_wait().with_path_context("wait for", program)?;
            let is_interrupted = self.interrupted.load(Relaxed);
            if exit_status.is_none()
                && (is_interrupted || self.timeout.is_some_and(|timeout| start_time.elapsed() > timeout))
            {
                child.kill().with_path_context("end", program)?;
            }
            match exit_status {
                Some(_) if is_interrupted => {
                    return Err(Error::new_refused("Interrupted. The mods are back as they were."));
                }
                Some(status)
                    if status.code() == Some(CommandStatus::UNKNOWN_EXIT_CODE.into())
                        || (status.success() && running::is_running(&game.snapshot)) =>
                {
                    return Err(create_unknown_error());
                }
                Some(status) => {
                    return Ok(if status.success() { BisectVerdict::Good } else { BisectVerdict::Bad });
                }
                None => std::thread::sleep(
                    (start_time.elapsed() / 50).clamp(Duration::from_millis(2), Duration::from_millis(50)),
                ),
            }
        }
    }
}
