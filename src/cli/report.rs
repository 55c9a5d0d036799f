//! `masking`, `forecast` and `report`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde::Serialize;

use super::output::run_with_progress;
use super::{CommandContext, CommandStatus};
use crate::analysis::masking::{TogglePreview, WinnerChange};
use crate::analysis::report::{self, MaskingPairRecord, MaskingSummary, ReportFormat};
use crate::model::GameSnapshot;
use crate::resolver::{EntryRef, ModId};
use crate::text::CountNoun;
use crate::{Error, Result};

/// The commands that summarize the conflicts between mods.
#[derive(Subcommand)]
pub(crate) enum ReportCommand {
    /// Show which mods mask which, and which are fully masked or duplicated
    Masking {
        /// Only what concerns this mod
        #[arg(value_name = "MOD")]
        name: Option<String>,
    },
    /// Show what turning a mod on would change, or off if it is on
    Forecast {
        #[arg(value_name = "MOD")]
        name: String,
    },
    /// Export the conflicts as one HTML page, or as JSON
    Report {
        /// A new file ending in .html or .json. Without it the page is printed, or with --json the JSON
        file: Option<PathBuf>,
    },
}

pub(crate) fn run_report(command: ReportCommand, context: &mut CommandContext) -> Result<CommandStatus> {
    let game = context.open_game_read_only()?;
    match command {
        ReportCommand::Masking { name } => print_masking(&game.snapshot, name.as_deref(), context),
        ReportCommand::Forecast { name } => print_forecast(&game.snapshot, &name, context),
        ReportCommand::Report { file: Some(file) } => export_report(&game.snapshot, &file, context),
        ReportCommand::Report { file: None } => {
            let format = if context.output.json { ReportFormat::Json } else { ReportFormat::Html };
            let mut stdout = std::io::stdout().lock();
            run_with_progress(|progress| {
                report::write_report(
                    &game.snapshot,
                    format,
                    &mut stdout,
                    Path::new("standard output"),
                    progress,
                )
            })
        }
    }
    .map(|()| CommandStatus::Success)
}

fn print_masking(snapshot: &GameSnapshot, name: Option<&str>, context: &mut CommandContext) -> Result<()> {
    let masking_summary =
        MaskingSummary::from_snapshot(snapshot, name.map(|name| snapshot.find_layer(name)).transpose()?);
    let noun = snapshot.kind.key_noun;
    context.output.write_result(&masking_summary, |output, MaskingSummary { masking, redundant_mods }| {
        let format_cells = |MaskingPairRecord { pair, key_count, .. }: &MaskingPairRecord<'_>| {
            let [winner, masked] =
                [pair.winner, pair.masked].map(|layer| &snapshot.content.get_layer(layer).name);
            [winner.clone(), format!("masks {}", noun.format_count(*key_count)), format!("of {masked}")]
        };
        output.write_table(&masking.iter().map(format_cells).collect::<Vec<_>>())?;
        if masking.is_empty() {
            output.write_line("Nothing is masked.")?;
        }
        if !redundant_mods.is_empty() {
            output.write_line("")?;
        }
        output.write_table(
            &redundant_mods
                .iter()
                .map(|redundant| [redundant.name.into(), redundant.text.clone()])
                .collect::<Vec<_>>(),
        )
    })
}

fn print_forecast(snapshot: &GameSnapshot, name: &str, context: &mut CommandContext) -> Result<()> {
    #[derive(Serialize)]
    struct ForecastOutput<'a> {
        id: &'a ModId,
        #[serde(rename = "on")]
        enabled: bool,
        summary: Vec<String>,
        changes: Vec<WinnerChangeRow<'a>>,
    }
    #[derive(Serialize)]
    struct WinnerChangeRow<'a> {
        key: String,
        before: Option<&'a ModId>,
        after: Option<&'a ModId>,
    }
    let id = snapshot.find_layer(name)?;
    let layer = snapshot.content.get_layer(id);
    let TogglePreview { enabled, changes, summary } = TogglePreview::from_layer(snapshot, id)?;
    let get_mod_id = |entry: Option<EntryRef>| entry.map(|entry| &snapshot.content.get_layer(entry.layer).id);
    let to_change_row = |WinnerChange { key, before, after }| WinnerChangeRow {
        key: snapshot.get_assets().content.get_key_label(key).to_string(),
        before: get_mod_id(before),
        after: get_mod_id(after),
    };
    let forecast = ForecastOutput {
        id: &layer.id,
        enabled,
        summary,
        changes: changes.into_iter().map(to_change_row).collect(),
    };
    context.output.write_result(&forecast, |output, forecast| {
        output.write_line(format_args!("Turning {} {}:", if enabled { "on" } else { "off" }, layer.name))?;
        for line in &forecast.summary {
            output.write_line(format_args!("  {line}"))?;
        }
        let format_cells = |change: &WinnerChangeRow<'_>| {
            let [before, after] = [change.before, change.after].map(|id| id.map_or("nothing", ModId::as_str));
            [change.key.clone(), format!("{before} -> {after}")]
        };
        output.write_table(&forecast.changes.iter().map(format_cells).collect::<Vec<_>>())
    })
}

fn export_report(snapshot: &GameSnapshot, file: &Path, context: &mut CommandContext) -> Result<()> {
    let verb = if !context.options.dry_run {
        run_with_progress(|progress| report::export_report(snapshot, file, progress))?;
        "Wrote"
    } else if file.symlink_metadata().is_ok() {
        return Err(Error::AlreadyExists { path: file.into() });
    } else {
        ReportFormat::from_path(file)?;
        "Would write"
    };
    let conflicts = CountNoun::CONFLICT.format_count(snapshot.get_assets().content.counts().conflict_count);
    context.output.write_result(&file.to_string_lossy(), |output, file| {
        output.write_line(format_args!("{verb} a report of {conflicts} to {file}"))
    })
}
