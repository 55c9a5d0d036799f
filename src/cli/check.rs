//! `check`: runs the health checks and applies their fixes.

use std::path::PathBuf;

use super::output::run_with_progress;
use super::{CommandContext, CommandStatus};
use crate::manager::{Action, FixFindings, IgnoreFindings, OpenGame};
use crate::model::{CheckDepth, Finding, Severity};
use crate::{Error, Result, analysis};

/// The number of a finding's details that are printed without `--all` or `--strict`.
const DETAIL_COUNT: usize = 5;

/// The arguments of `check`.
#[derive(clap::Args)]
pub(crate) struct CheckArgs {
    /// Check this pak or download against the game, without installing it
    #[arg(conflicts_with_all = ["fix", "ignore", "unignore"])]
    file: Option<PathBuf>,
    /// Apply the fixes for errors and warnings; `undo` reverts them
    #[arg(long)]
    fix: bool,
    /// Also read every file of every mod
    #[arg(long)]
    deep: bool,
    /// For authors: show the advice, and exit 1 for it and for warnings too
    #[arg(long)]
    strict: bool,
    /// Also show advice, ignored findings and every detail
    #[arg(long)]
    all: bool,
    /// Ignore the finding with this id from now on
    #[arg(long, value_name = "ID", num_args = 1.., conflicts_with_all = ["fix", "unignore"])]
    ignore: Vec<String>,
    /// Stop ignoring the finding with this id
    #[arg(long, value_name = "ID", num_args = 1.., conflicts_with = "fix")]
    unignore: Vec<String>,
}

pub(crate) fn run_check(args: &CheckArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    let mut game = context.open_game()?;
    // The findings cover every reason to sync except a pending journal.
    if !args.fix && game.has_pending_journal() {
        context.warn_if_out_of_sync(&game);
    }
    let depth = if args.deep { CheckDepth::Deep } else { CheckDepth::Quick };
    let mut findings = match &args.file {
        Some(file) => {
            let (findings, notes) = run_with_progress(|progress| game.check_download(file, depth, progress))?;
            context.output.print_warnings(&notes);
            findings
        }
        None => collect_findings(&game, depth)?,
    };
    if !args.ignore.is_empty() || !args.unignore.is_empty() {
        let ids = [&args.ignore[..], &args.unignore].concat();
        let is_known = |id: &String| {
            game.snapshot.profiles.ignored_findings.contains(id)
                || findings.iter().any(|finding| finding.id == *id)
        };
        if let Some(id) = ids.iter().find(|id| !is_known(id)) {
            return Err(Error::new_refused(format!(
                "No finding has the id {id}. `pakstack check --all` lists them."
            )));
        }
        let intent = IgnoreFindings { ids, ignored: args.unignore.is_empty() };
        return context.execute_and_print(&mut game, Action::from_intent(intent));
    }
    if args.fix {
        findings = apply_fixes(context, &mut game, depth, findings)?;
    }
    print_findings(args, context, &findings)?;
    let is_failure = |finding: &Finding| match finding.severity {
        _ if finding.is_ignored => false,
        Severity::Error => true,
        Severity::Warning => args.strict,
        Severity::Note => args.strict && finding.is_advice,
    };
    Ok(CommandStatus::from_failed(findings.iter().any(is_failure)))
}

fn collect_findings(game: &OpenGame, depth: CheckDepth) -> Result<Vec<Finding>> {
    run_with_progress(|progress| analysis::run_health_checks(&game.snapshot, depth, progress))
}

/// Applies the fixes of `findings` in rounds, because a fix can reveal other findings. Returns what remains.
fn apply_fixes(
    context: &CommandContext,
    game: &mut OpenGame,
    depth: CheckDepth,
    mut findings: Vec<Finding>,
) -> Result<Vec<Finding>> {
    let mut attempted_messages = foldhash::HashSet::default();
    loop {
        let fixable_findings = findings
            .iter()
            .filter(|finding| finding.is_fixable() && !attempted_messages.contains(&finding.message));
        let intent = FixFindings::new(fixable_findings);
        let round = intent.findings.clone();
        if round.is_empty() {
            return Ok(findings);
        }
        // A mod's later fixes may be skipped as stale, so only its first counts as attempted.
        let mut seen_mods = foldhash::HashSet::default();
        let attempted = round.iter().filter(|finding| {
            context.options.dry_run || finding.layer.is_none() || seen_mods.insert(&finding.layer)
        });
        attempted_messages.extend(attempted.map(|finding| finding.message.clone()));
        match context.execute_action(game, Action::from_intent(intent)) {
            Ok(report) => context.output.print_warnings(&report.notes),
            Err(error @ Error::Cancelled) => return Err(error),
            Err(error) => {
                context.output.print_error(&error);
                continue;
            }
        }
        if !context.options.dry_run {
            findings = collect_findings(game, depth)?;
        }
        let remaining_messages: foldhash::HashSet<&String> =
            findings.iter().map(|finding| &finding.message).collect();
        for Finding { message, fix, .. } in &round {
            let label = fix.as_ref().map_or("", |fix| &fix.label);
            if context.options.dry_run {
                context.output.print_warning(format_args!("Would fix ({label}): {message}"));
            } else if !remaining_messages.contains(message) {
                context.output.print_warning(format_args!("Fixed ({label}): {message}"));
            }
        }
    }
}

fn print_findings(args: &CheckArgs, context: &mut CommandContext, findings: &Vec<Finding>) -> Result<()> {
    let shows_advice = args.all || args.strict || args.file.is_some();
    let detail_count = if shows_advice { usize::MAX } else { DETAIL_COUNT };
    let is_shown =
        |finding: &&Finding| args.all || (!finding.is_ignored && (shows_advice || !finding.is_advice));
    context.output.write_result(findings, |output, findings| {
        let shown_count = findings.iter().filter(is_shown).count();
        if shown_count == 0 {
            output.write_line("No problems found.")?;
        }
        for finding in findings.iter().filter(is_shown) {
            output.write_line(format_args!("{}: {}", finding.get_label(), finding.message))?;
            for detail in finding.details.iter().take(detail_count) {
                output.write_line(format_args!("    {detail}"))?;
            }
            if finding.details.len() > detail_count {
                output.write_line(format_args!("    and {} more", finding.details.len() - detail_count))?;
            }
            if let Some(location) = finding.format_location() {
                output.write_line(format_args!("  in {location}"))?;
            }
            if let Some(fix) = &finding.fix {
                output.write_line(format_args!("  fix: {}", fix.label))?;
            }
            if args.file.is_none() {
                let suffix = if finding.is_ignored { " (ignored)" } else { "" };
                output.write_line(format_args!("  id: {}{suffix}", finding.id))?;
            }
        }
        if shown_count < findings.len() {
            let hidden_count = findings.len() - shown_count;
            output.write_line(format_args!(
                "Advice for authors, or ignored: {hidden_count}. `--all` shows them."
            ))?;
        }
        Ok(())
    })
}
