//! The state that all commands share: options, output, the library and the selected game.

use std::mem::ManuallyDrop;

use super::GlobalOptions;
use super::output::{OutputWriter, run_with_progress};
use crate::Result;
use crate::demo::DemoLibrary;
use crate::manager::{Action, CommitReport, GameLibrary, OpenGame, RunningGameEvent};

/// The exit status of a command that returned no error.
pub(crate) enum CommandStatus {
    Success,
    /// Exit code 1. The command has printed the reason.
    Failure,
    /// The command ran, but cannot tell whether the game succeeded.
    Unknown,
}

impl CommandStatus {
    /// The exit code of [`Self::Unknown`], which `git bisect run` also treats as "cannot be tested".
    pub(crate) const UNKNOWN_EXIT_CODE: u8 = 125;

    pub(crate) fn from_failed(failed: bool) -> Self {
        if failed { Self::Failure } else { Self::Success }
    }
}

/// The global options and the output of one command. Its methods apply `--game`, `--demo` and `--dry-run`.
pub(crate) struct CommandContext {
    pub(super) options: GlobalOptions,
    pub(crate) output: OutputWriter,
    /// Keeps the temporary directory of `--demo` until the command ends.
    pub(super) demo: Option<DemoLibrary>,
}

impl CommandContext {
    pub(super) fn new(options: GlobalOptions) -> Self {
        Self { output: OutputWriter::new(options.json), options, demo: None }
    }

    /// Opens the game library or, with `--demo`, generates one.
    pub(crate) fn load_library(&mut self) -> Result<GameLibrary> {
        let directory = self.options.data_dir.as_deref();
        let library = if self.options.demo {
            let demo = run_with_progress(|progress| DemoLibrary::generate(directory, progress))?;
            self.demo.insert(demo).library.clone()
        } else {
            GameLibrary::open(directory)?
        };
        self.output.print_warnings(&library.notice);
        Ok(library)
    }

    /// Opens the selected game. It is never dropped, because exiting is faster than freeing a million
    /// entries.
    pub(crate) fn open_game(&mut self) -> Result<ManuallyDrop<OpenGame>> {
        let library = self.load_library()?;
        let config = library.select_game(self.options.game.as_deref())?;
        let game = run_with_progress(|progress| OpenGame::open(config, library.cache, progress))?;
        self.output.print_warnings(&game.notices);
        for view in game.snapshot.kind.list_view_settings(&game.config) {
            self.output.print_warning(format_args!(
                "{view} is a view, not what the game loads. Changes follow the real rules."
            ));
        }
        Ok(ManuallyDrop::new(game))
    }

    /// Opens the selected game for a read-only command, and warns if it needs a sync.
    pub(crate) fn open_game_read_only(&mut self) -> Result<ManuallyDrop<OpenGame>> {
        let game = self.open_game()?;
        self.warn_if_out_of_sync(&game);
        Ok(game)
    }

    /// Prints a warning if the files of `game` may differ from its snapshot.
    pub(crate) fn warn_if_out_of_sync(&self, game: &OpenGame) {
        let is_out_of_sync = || run_with_progress(|progress| game.is_out_of_sync(progress)).unwrap_or(true);
        if game.has_pending_journal() {
            self.output.print_warning(
                "A change to this game is under way or was interrupted. `pakstack sync` clears it up.",
            );
        } else if let pending_steps @ [_, ..] = &game.list_pending_steps()[..] {
            let labels: Vec<&str> = pending_steps.iter().map(|step| step.label.as_str()).collect();
            self.output.print_warning(format_args!(
                "Waiting to be applied: {}. `pakstack sync` does so once the game has closed.",
                labels.join("; ")
            ));
        } else if let Some(change) = game.snapshot.game.find_external_change() {
            self.output.print_warning(format_args!("{change} `pakstack sync` applies your choices again."));
        } else if game.snapshot.store.directory().exists() && is_out_of_sync() {
            self.output.print_warning(
                "The game's files are behind what is shown here. `pakstack sync` updates them.",
            );
        }
    }

    /// Commits `action`, or simulates it with `--dry-run`. Does not print the report.
    pub(crate) fn execute_action(&self, game: &mut OpenGame, action: Action) -> Result<CommitReport> {
        self.output.print_warnings(game.snapshot.game.find_external_change());
        if self.options.dry_run {
            if game.has_pending_journal() {
                self.output.print_warning(
                    "A change to this game is under way or was interrupted, so a real run may differ.",
                );
            }
            return run_with_progress(|progress| game.simulate_action(&action, progress));
        }
        let waiting_message =
            format!("{} is running, so changes wait until it closes. They are saved.", game.config.name);
        let warn_waiting = |event| {
            if event == RunningGameEvent::WaitStarted {
                self.output.print_warning(&waiting_message);
            }
            Ok(())
        };
        run_with_progress(|progress| game.commit_with_running_hook(&[action], progress, warn_waiting))
    }

    /// Calls [`Self::execute_action`] and prints the report.
    pub(crate) fn execute_and_print(&mut self, game: &mut OpenGame, action: Action) -> Result<CommandStatus> {
        let report = self.execute_action(game, action)?;
        self.print_report(&report)
    }

    /// Prints the notes and summaries of `report` and, in a dry run, its operations.
    pub(crate) fn print_report(&mut self, report: &CommitReport) -> Result<CommandStatus> {
        self.output.print_warnings(&report.notes);
        let dry_run = self.options.dry_run;
        self.output.write_result(report, |output, CommitReport { summaries, operations, .. }| {
            let suffix = if dry_run { " (dry run: nothing was changed)" } else { "" };
            if summaries.is_empty() && report.is_incomplete {
                output.write_line("Could not restore all of the game")?;
            } else if summaries.is_empty() && operations.is_empty() {
                output.write_line("Nothing to do.")?;
            } else if summaries.is_empty() {
                output.write_line(format_args!("Brought the game up to date{suffix}"))?;
            }
            for summary in summaries {
                output.write_line(format_args!("{summary}{suffix}"))?;
            }
            if dry_run {
                for operation in operations {
                    output.write_line(format_args!("  {operation}"))?;
                }
            }
            Ok(())
        })?;
        Ok(CommandStatus::from_failed(report.is_incomplete))
    }
}
