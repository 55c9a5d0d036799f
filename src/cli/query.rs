//! The read-only commands for mods and keys.

use std::path::PathBuf;

use bstr::ByteSlice;
use clap::Subcommand;
use globset::{GlobBuilder, GlobMatcher};
use indicatif::HumanCount;
use rayon::prelude::*;
use serde::Serialize;

use super::output::run_with_progress;
use super::{CommandContext, CommandStatus, which};
use crate::model::{GameSnapshot, Resolution};
use crate::text::CountNoun;

use crate::analysis::{self, ModCounts, ModStatus};
use crate::resolver::{
    CandidateStatus, EntryRef, KeyCounts, KeyId, KeyStatus, LayerOrigin, LayerStatistics, ModId,
    ResolutionReason,
};
use crate::state::StoreUsage;
use crate::{Error, Result};

/// The commands that list or read a game's content.
#[derive(Subcommand)]
pub(crate) enum QueryCommand {
    /// Count the mods, keys and conflicts
    Status,
    /// List the mods, highest priority first
    Mods,
    /// List every key with its winner
    List {
        /// Only keys that match, or lie in a folder that matches
        glob: Option<String>,
    },
    /// List the keys whose copies differ
    Conflicts { glob: Option<String> },
    /// Print the winning bytes of a key
    Cat {
        key: String,
        /// Print this mod's copy instead
        #[arg(long, value_name = "MOD")]
        from: Option<String>,
    },
    /// Copy the winners into a folder; no file there is overwritten
    Extract {
        #[arg(value_name = "GLOB")]
        globs: Vec<String>,
        #[arg(long, value_name = "DIR")]
        to: PathBuf,
        /// Copy this mod's files instead
        #[arg(long, value_name = "MOD")]
        from: Option<String>,
    },
}

pub(crate) fn run_query(command: QueryCommand, context: &mut CommandContext) -> Result<CommandStatus> {
    let game = context.open_game_read_only()?;
    let snapshot = &game.snapshot;
    match command {
        QueryCommand::Status => print_status(snapshot, game.measure_store_usage(), context),
        QueryCommand::Mods => list_mods(snapshot, context),
        QueryCommand::List { glob } => list_keys(snapshot, glob.as_deref(), context),
        QueryCommand::Conflicts { glob } => list_conflicts(snapshot, glob.as_deref(), context),
        QueryCommand::Cat { key, from } => print_entry_content(snapshot, &key, from.as_deref(), context),
        QueryCommand::Extract { globs, to, from } => {
            let mut entries = Vec::new();
            for index in 0..globs.len().max(1) {
                let glob = globs.get(index).map(String::as_str);
                entries.extend(select_entries_to_extract(snapshot, glob, from.as_deref())?);
            }
            entries.sort_unstable();
            entries.dedup();
            let dry_run = context.options.dry_run;
            let extraction = run_with_progress(|progress| {
                analysis::extract_entries(snapshot, entries, &to, dry_run, progress)
            })?;
            for error in &extraction.errors {
                context.output.print_error(error);
            }
            let written_paths: Vec<_> =
                extraction.written_paths.iter().map(|path| path.to_string_lossy()).collect();
            context.output.write_result(&written_paths, |output, written_paths| {
                let verb = if dry_run { "Would extract" } else { "Extracted" };
                output.write_line(format_args!(
                    "{verb} {} to {}",
                    CountNoun::FILE.format_count(written_paths.len()),
                    to.display()
                ))
            })?;
            Ok(CommandStatus::from_failed(!extraction.errors.is_empty()))
        }
    }
}

fn print_status(
    snapshot: &GameSnapshot,
    usage: StoreUsage,
    context: &mut CommandContext,
) -> Result<CommandStatus> {
    #[derive(Serialize)]
    struct StatusOutput<'a> {
        game: &'a str,
        kind: &'a str,
        profile: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        remark: Option<String>,
        #[serde(flatten)]
        mod_counts: ModCounts,
        #[serde(flatten)]
        counts: KeyCounts,
        #[serde(flatten)]
        usage: StoreUsage,
    }
    let mod_counts = ModCounts::from_snapshot(snapshot);
    let counts = snapshot.get_assets().content.counts();
    let status = StatusOutput {
        game: &snapshot.config.name,
        kind: &snapshot.config.kind,
        profile: &snapshot.profiles.name,
        remark: snapshot.game.info().remark.clone(),
        mod_counts,
        counts,
        usage,
    };
    context.output.write_result(&status, |output, status| {
        output.write_line(format_args!("{} ({}), profile {}", status.game, status.kind, status.profile))?;
        if let Some(remark) = &status.remark {
            output.write_line(remark)?;
        }
        match mod_counts.faulty_count {
            0 => output.write_line(mod_counts)?,
            faulty_count => output.write_line(format_args!("{mod_counts}, {faulty_count} faulty"))?,
        }
        let keys = snapshot.kind.key_noun.format_count(counts.key_count);
        let conflicts = CountNoun::CONFLICT.format_count(counts.conflict_count);
        output.write_line(format_args!(
            "{keys}, {conflicts}, {} with identical copies",
            HumanCount(counts.identical_count.into())
        ))?;
        if usage == StoreUsage::default() { Ok(()) } else { output.write_line(usage) }
    })?;
    Ok(CommandStatus::Success)
}

fn list_mods(snapshot: &GameSnapshot, context: &mut CommandContext) -> Result<CommandStatus> {
    #[derive(Serialize)]
    struct ModRow<'a> {
        name: &'a str,
        id: &'a ModId,
        origin: LayerOrigin,
        enabled: bool,
        locked: bool,
        path: String,
        bytes: u64,
        #[serde(rename = "keys")]
        key_count: usize,
        #[serde(flatten)]
        statistics: LayerStatistics,
        status: String,
        fault: Option<&'a str>,
        unused: Option<ResolutionReason>,
        group: Option<&'a str>,
        note: Option<&'a str>,
    }
    let build_row = |id| {
        let layer = snapshot.content.get_layer(id);
        let status = ModStatus::from_layer(snapshot, id);
        ModRow {
            name: &layer.name,
            id: &layer.id,
            origin: layer.origin,
            enabled: snapshot.content.get_layer_state(id).enabled,
            locked: layer.is_locked(),
            path: layer.path.to_string_lossy().into(),
            bytes: layer.size_bytes,
            key_count: layer.entries.len(),
            statistics: snapshot.get_assets().content.get_statistics(id),
            status: status.to_string(),
            fault: layer.fault.as_deref(),
            unused: if let ModStatus::Unused(reason) = status { Some(reason) } else { None },
            group: layer.group.as_deref(),
            note: layer.note.as_deref(),
        }
    };
    let mods: Vec<ModRow<'_>> = snapshot.content.order().iter().copied().map(build_row).collect();
    context.output.write_result(&mods, |output, mods| {
        let format_cells = |row: &ModRow<'_>| {
            let state = match row.origin {
                LayerOrigin::Stock => "stock",
                _ if row.enabled => "on",
                _ => "off",
            };
            let location = [row.group, row.note].into_iter().flatten().collect::<Vec<_>>().join(", ");
            [state.into(), row.name.into(), row.status.clone(), location]
        };
        output.write_table(&mods.iter().map(format_cells).collect::<Vec<_>>())
    })?;
    Ok(CommandStatus::Success)
}

/// An optional glob that matches a key or one of its parent directories. It ignores case if the game's keys
/// do.
struct KeyPattern(Option<GlobMatcher>);

impl KeyPattern {
    fn new(resolution: &Resolution, glob: Option<&str>) -> Result<Self> {
        let compile_glob = |glob: &str| {
            let build_result = GlobBuilder::new(glob.trim_end_matches('/'))
                .case_insensitive(resolution.content.rules().is_folded)
                .build();
            build_result
                .map(|glob| glob.compile_matcher())
                .map_err(|error| Error::new_refused(format!("{error}.")))
        };
        glob.map(compile_glob).transpose().map(Self)
    }

    fn is_match(&self, key: &[u8]) -> bool {
        self.0.as_ref().is_none_or(|glob| {
            let key = key.to_str_lossy().replace('\\', "/");
            // The literal comparison matches names that contain brackets or braces.
            let prefix_lengths = key.match_indices('/').map(|(end, _)| end).chain([key.len()]);
            prefix_lengths
                .map(|end| &key[..end])
                .any(|path| glob.is_match(path) || glob.glob().glob() == path)
        })
    }
}

/// Returns the sorted keys that match `glob` and `status_filter`, each with its winner.
fn find_matching_winners(
    resolution: &Resolution,
    glob: Option<&str>,
    status_filter: impl Fn(KeyStatus) -> bool,
) -> Result<Vec<(KeyId, EntryRef)>> {
    let content = &resolution.content;
    let pattern = KeyPattern::new(resolution, glob)?;
    let keys: Vec<KeyId> =
        content.iter_keys().filter(|&key| status_filter(content.get_key_status(key))).collect();
    let is_match = |&key: &KeyId| {
        let mut paths = content.iter_key_entries(key).filter_map(|entry| content.get_entry(entry).get_path());
        let key_text = content.get_key_text(key);
        pattern.is_match(key_text) || paths.any(|path| path != key_text && pattern.is_match(path))
    };
    let keys = content.sort_keys(keys.into_par_iter().filter(is_match));
    Ok(keys.into_par_iter().filter_map(|key| Some((key, content.get_winner(key)?))).collect())
}

fn create_no_match_error(glob: &str) -> Error {
    Error::new_refused(format!("Nothing matches {glob}. `pakstack list` shows every key."))
}

fn list_keys(
    snapshot: &GameSnapshot,
    glob: Option<&str>,
    context: &mut CommandContext,
) -> Result<CommandStatus> {
    #[derive(Serialize)]
    struct KeyRow<'a> {
        key: std::borrow::Cow<'a, str>,
        winner: &'a str,
        id: &'a ModId,
        size: u64,
        #[serde(rename = "outcome")]
        status: KeyStatus,
    }
    let build_row = |(key, winner)| {
        let layer = snapshot.get_entry_layer(winner);
        let entry = snapshot.content.get_entry(winner);
        let key_status = snapshot.content.get_key_status(key);
        KeyRow {
            key: entry.get_key().to_str_lossy(),
            winner: &layer.name,
            id: &layer.id,
            size: entry.get_size(),
            status: key_status,
        }
    };
    let rows: Vec<_> =
        find_matching_winners(snapshot, glob, |_| true)?.into_par_iter().map(build_row).collect();
    context.output.write_result(&rows, |output, rows| {
        let width = rows.iter().map(|row| row.key.len()).max().unwrap_or(0).min(60);
        let spaces = " ".repeat(width + 2);
        output.write_lines(rows, |KeyRow { key, winner, .. }| {
            [key, &spaces[key.chars().count().min(width)..], winner].concat()
        })
    })?;
    match glob {
        Some(glob) if rows.is_empty() => Err(create_no_match_error(glob)),
        _ => Ok(CommandStatus::Success),
    }
}

fn list_conflicts(
    snapshot: &GameSnapshot,
    glob: Option<&str>,
    context: &mut CommandContext,
) -> Result<CommandStatus> {
    let assets = snapshot.get_assets();
    let build_row = |(key, _)| {
        let mut stack = assets.content.list_candidates(key);
        stack.retain(|candidate| candidate.is_usable());
        which::KeyLookup::new(assets, assets.content.get_key_label(key).to_string(), &stack)
    };
    let lookups: Vec<_> =
        find_matching_winners(assets, glob, |key_status| key_status == KeyStatus::Conflict)?
            .into_par_iter()
            .map(build_row)
            .collect();
    context.output.write_result(&lookups, |output, lookups| {
        lookups.iter().try_for_each(|lookup| lookup.print_candidates(output))
    })?;
    Ok(CommandStatus::Success)
}

fn print_entry_content(
    snapshot: &GameSnapshot,
    key: &str,
    mod_name: Option<&str>,
    context: &mut CommandContext,
) -> Result<CommandStatus> {
    let stack = snapshot.lookup_key(key);
    let layer = mod_name.map(|name| snapshot.find_layer(name)).transpose()?;
    let selected_candidate = stack.iter().find(|candidate| {
        layer.map_or(candidate.status == CandidateStatus::Winner, |layer| candidate.entry.layer == layer)
    });
    let entry = selected_candidate.map(|candidate| candidate.entry).ok_or_else(|| {
        let subject = mod_name.map_or("Nothing that is on".into(), |name| format!("Nothing in {name}"));
        Error::new_refused(format!("{subject} provides {key}. `pakstack which` shows every copy."))
    })?;
    context.output.copy_stream(&mut snapshot.open_layer(entry.layer)?.open_entry(entry.index as usize)?)?;
    Ok(CommandStatus::Success)
}

fn select_entries_to_extract(
    snapshot: &GameSnapshot,
    glob: Option<&str>,
    mod_name: Option<&str>,
) -> Result<Vec<EntryRef>> {
    let entries: Vec<EntryRef> = match mod_name {
        None => {
            find_matching_winners(snapshot, glob, |_| true)?.into_iter().map(|(_, winner)| winner).collect()
        }
        Some(name) => {
            let pattern = KeyPattern::new(snapshot, glob)?;
            snapshot
                .content
                .iter_effective_entries(snapshot.find_layer(name)?)
                .filter(|&entry| pattern.is_match(snapshot.content.get_entry(entry).get_key()))
                .collect()
        }
    };
    match glob {
        Some(glob) if entries.is_empty() => Err(create_no_match_error(glob)),
        _ => Ok(entries),
    }
}
