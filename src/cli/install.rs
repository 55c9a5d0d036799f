//! `install` and `remove`.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde::Serialize;

use super::hint::format_error;
use super::{CommandContext, CommandStatus};

use crate::intents::{InstallMods, RemoveMods};
use crate::manager::{Action, CommitReport, OpenGame};
use crate::resolver::ModId;
use crate::state::{AlternativeSelection, DownloadAlternative, InstallOutcome, InstalledMod};
use crate::text::format_name_list;
use crate::{Error, IoContext, Result};

/// The most mods for which routine details are printed. `--json` always has them.
const MAX_DETAILED_MODS: usize = 3;

/// The commands that add and remove mods.
#[derive(Subcommand)]
pub(crate) enum InstallCommand {
    /// Install mods and turn them on: paks, maps, zip, 7z, rar and tar archives, or folders
    Install {
        #[arg(required = true, value_name = "FILE")]
        downloads: Vec<PathBuf>,
        /// Of a download's alternatives, install the one with this in its name
        #[arg(long, value_name = "NAME")]
        choose: Vec<String>,
        /// Install all of a download's alternatives
        #[arg(long, conflicts_with = "choose")]
        all: bool,
        /// Install the suggested alternatives; --choose then picks another within its group
        #[arg(long, conflicts_with = "all")]
        suggested: bool,
        /// Remove an installed mod that seems to be another version; its pins and place carry over
        #[arg(long)]
        replace: bool,
    },
    /// Take mods out of the game; this can be undone
    Remove {
        #[arg(required = true, value_name = "MOD")]
        mods: Vec<String>,
    },
}

#[derive(Serialize)]
struct InstallOutput {
    #[serde(flatten)]
    report: CommitReport,
    installed: Vec<InstalledMod>,
    #[serde(rename = "refused")]
    rejected: Vec<RejectedDownload>,
}

#[derive(Serialize)]
struct RejectedDownload {
    reason: String,
    alternatives: Vec<DownloadAlternative>,
}

pub(crate) fn run_install(command: InstallCommand, context: &mut CommandContext) -> Result<CommandStatus> {
    let mut game = context.open_game()?;
    match command {
        InstallCommand::Remove { mods } => {
            let intent = RemoveMods(mods.into_iter().map(ModId::new).collect());
            context.execute_and_print(&mut game, Action::from_intent(intent))
        }
        InstallCommand::Install { downloads, choose, all, suggested, replace } => {
            let selection = if all {
                AlternativeSelection::All
            } else if suggested {
                AlternativeSelection::Suggested(choose)
            } else if choose.is_empty() {
                AlternativeSelection::Prompt
            } else {
                AlternativeSelection::Named(choose)
            };
            install_downloads(&mut game, InstallMods::with_choice(downloads, &selection), replace, context)
        }
    }
}

/// Commits `intent`. On a terminal, also prompts for each download with alternatives and installs the
/// selection. With `replaces_versions`, then removes the other versions of the installed mods.
fn install_downloads(
    game: &mut OpenGame,
    intent: InstallMods,
    replaces_versions: bool,
    context: &mut CommandContext,
) -> Result<CommandStatus> {
    let is_interactive = !context.output.json && io::stdin().is_terminal() && io::stderr().is_terminal();
    let mut result =
        InstallOutput { report: CommitReport::default(), installed: Vec::new(), rejected: Vec::new() };
    let mut pending_intents = vec![intent];
    while let Some(intent) = pending_intents.pop() {
        let report = context.execute_action(game, Action::from_intent(intent))?;
        result.report.summaries.extend(report.summaries);
        result.report.notes.extend(report.notes);
        result.report.operations.extend(report.operations);
        for (path, outcome) in report.install_outcomes {
            let rejected = match outcome {
                InstallOutcome::Installed(receipt) => {
                    result.report.notes.extend(receipt.iter_details().chain(&receipt.notes).cloned());
                    result.installed.extend(receipt.mods);
                    continue;
                }
                InstallOutcome::SelectionRequired(alternatives) if is_interactive => {
                    let names = prompt_for_alternatives(
                        &path,
                        &DownloadAlternative::sort_by_group(&alternatives),
                        context,
                    )?;
                    pending_intents
                        .push(InstallMods::with_choice([path], &AlternativeSelection::Named(names)));
                    continue;
                }
                InstallOutcome::SelectionRequired(alternatives) => {
                    let lines = format_selection_lines(&path, &alternatives);
                    context.output.print_warnings(&lines);
                    RejectedDownload { reason: lines.join(" "), alternatives }
                }
                InstallOutcome::ProfileBundle => {
                    let cause = "this is a profile with its mods. Use `pakstack profile import`.";
                    let reason = format_error(&crate::Error::new_invalid(&path, cause));
                    RejectedDownload { reason, alternatives: Vec::new() }
                }
                InstallOutcome::Refused(error) => {
                    context.output.print_error(&error);
                    RejectedDownload { reason: format_error(&error), alternatives: Vec::new() }
                }
            };
            result.rejected.push(rejected);
        }
    }
    if let Some(intent) = InstallMods::create_replacement(&result.installed) {
        if replaces_versions {
            let report = context.execute_action(game, Action::from_intent(intent))?;
            result
                .report
                .notes
                .retain(|note| result.installed.iter().all(|item| !item.version_notes.contains(note)));
            result.report.summaries.extend(report.summaries);
            result.report.notes.extend(report.notes);
            result.report.operations.extend(report.operations);
        } else {
            result.report.notes.push("To remove the other version, install again with --replace.".into());
        }
    }
    if context.output.json {
        context.output.write_result(&result, |_, _| Ok(()))?;
    } else if result.rejected.is_empty() || !result.report.summaries.is_empty() {
        if result.installed.len() > MAX_DETAILED_MODS {
            let details: HashSet<_> =
                result.installed.iter().filter_map(|item| item.detail.as_ref()).collect();
            result.report.notes.retain(|note| !details.contains(note));
        }
        context.print_report(&result.report)?;
    }
    Ok(CommandStatus::from_failed(!result.rejected.is_empty()))
}

/// Formats a heading, one line for each group of `alternatives`, and the options that select among them.
fn format_selection_lines(download: &Path, alternatives: &[DownloadAlternative]) -> Vec<String> {
    let mut lines = vec![format!("{} holds alternatives.", download.display())];
    for group in DownloadAlternative::sort_by_group(alternatives).chunk_by(|a, b| a.group == b.group) {
        let names: Vec<&str> = group.iter().map(|alternative| alternative.name.as_str()).collect();
        lines.push(match &group[0].group {
            Some(reason) => format!("{reason}: {}.", names.join(", ")),
            None if group.len() == alternatives.len() => format!("Choose from: {}.", names.join(", ")),
            None => format!("These compete with nothing: {}.", format_name_list(&names)),
        });
    }
    lines.push(
        "Use --choose NAME for each that you want, --suggested for one of each group, or --all.".into(),
    );
    lines
}

/// Reads the user's selection from standard input, and returns the names of the selected alternatives.
fn prompt_for_alternatives(
    download: &Path,
    alternatives: &[DownloadAlternative],
    context: &CommandContext,
) -> Result<Vec<String>> {
    context.output.print_warning(format_args!("{} holds alternatives:", download.display()));
    let mut current_group = &None;
    for (number, alternative) in (1..).zip(alternatives) {
        if std::mem::replace(&mut current_group, &alternative.group) != &alternative.group {
            context
                .output
                .print_warning(alternative.group.as_deref().unwrap_or("These compete with nothing"));
        }
        let suffix = if alternative.suggested { " (suggested)" } else { "" };
        context.output.print_warning(format_args!("  {number}. {}{suffix}", alternative.name));
    }
    loop {
        context.output.print_warning("Type the numbers to install, or just Enter for those suggested.");
        let line = io::stdin()
            .lines()
            .next()
            .ok_or(Error::Cancelled)?
            .with_path_context("read", "standard input")?;
        let numbers = line.split([' ', ',']).filter(|token| !token.is_empty());
        let selected = match line.trim() {
            "" => Some(alternatives.iter().filter(|alternative| alternative.suggested).collect()),
            _ => numbers
                .map(|token| alternatives.get(token.parse::<usize>().ok()?.checked_sub(1)?))
                .collect::<Option<Vec<_>>>(),
        };
        if let Some(selected) = selected {
            return Ok(selected.into_iter().map(|alternative| alternative.name.clone()).collect());
        }
    }
}
