//! `runs`: lists the game's runs, explains one, and goes back to the last good one.

use clap::Subcommand;

use super::{CommandContext, CommandStatus};
use crate::manager::Action;
use crate::manager::runs::{RestoreLastGoodRun, RunOutcome, RunReport, SuspectedMod};
use crate::manager::timeline::format_age;
use crate::{Error, Result};

/// The arguments of `runs`.
#[derive(clap::Args)]
pub(crate) struct RunsArgs {
    #[command(subcommand)]
    command: Option<RunsCommand>,
}

#[derive(Subcommand)]
enum RunsCommand {
    /// List the kept runs, newest first (the default)
    List,
    /// Show a run's error, the mod that it points to, and what changed since the last good run
    Show {
        /// The latest run, unless given
        run: Option<u64>,
    },
    /// Put the mods back as they were in the last good run; this can be undone
    GoBack,
}

pub(crate) fn run_runs(args: RunsArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    let mut game = context.open_game()?;
    let name = game.config.name.clone();
    match args.command.unwrap_or(RunsCommand::List) {
        RunsCommand::GoBack => {
            let action = Action::from_intent(RestoreLastGoodRun { game_config: game.config.clone() });
            return context.execute_and_print(&mut game, action);
        }
        RunsCommand::List => {
            let format_cells = |report: &RunReport| {
                let summary = report.error_line.clone().unwrap_or_else(|| report.format_headline(&name));
                [report.number.to_string(), format_age(report.time), report.profile.clone(), summary]
            };
            let reports: Vec<RunReport> = RunReport::list_reports(&game.snapshot).collect();
            context.output.write_result(&reports, |output, reports| {
                output.write_table(&reports.iter().map(format_cells).collect::<Vec<_>>())
            })?;
        }
        RunsCommand::Show { run } => {
            let report = RunReport::list_reports(&game.snapshot)
                .find(|report| run.is_none_or(|number| number == report.number))
                .ok_or_else(|| {
                    Error::new_refused("There is no such run. `pakstack runs` lists the kept ones.")
                })?;
            context.output.write_result(&report, |output, report| {
                format_report_lines(report, &name).iter().try_for_each(|line| output.write_line(line))
            })?;
        }
    }
    Ok(CommandStatus::Success)
}

/// Formats `report` for the terminal.
pub(super) fn format_report_lines(report: &RunReport, game_name: &str) -> Vec<String> {
    let mut lines = vec![report.format_headline(game_name)];
    if report.outcome == RunOutcome::Failed {
        lines.extend(report.error_line.iter().map(|line| format!("  {line}")));
        lines.extend(report.suspects.iter().map(SuspectedMod::format_sentence));
        lines.push(report.format_changes_heading());
        lines.extend(report.changes.iter().map(|change| format!("  {change}")));
        if !report.changes.is_empty() {
            lines.push("`pakstack runs go-back` returns to that state.".into());
        }
    }
    lines.push(format!("The output is in {}", report.directory.display()));
    lines
}
