//! The health checks of an Asobo game: BigFile integrity, deployment state and object references.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::manifest::{FileStatus, SUPERSEDED_BACKUP, UNVERIFIED_BACKUP};
use super::references::ObjectReferences;
use super::scan::{self, extract_error_cause};
use super::{Asobo, SourceFile, format_object_key};
use crate::formats::bigfile::{self, BigFile, IntegrityError, NameHash};
use crate::model::{CheckDepth, Finding, GameSnapshot, HealthCheck, ReferenceGraph, Severity, run_checks};
use crate::text::CountNoun;

use crate::resolver::{EntryRef, Layer, LayerId, LayerOrigin};
use crate::{Progress, Result};

const CHECKS: &[HealthCheck<Asobo>] = &[
    check_missing_originals,
    check_unreadable_files,
    check_game_updates,
    check_shared_objects,
    check_missing_references,
];

pub(crate) fn check_game(
    game: &Asobo,
    snapshot: &GameSnapshot,
    depth: CheckDepth,
    progress: &Progress,
) -> Result<Vec<Finding>> {
    let mut findings = run_checks(CHECKS, game, snapshot, progress)?;
    let files: Vec<_> = iter_active_layers(game, snapshot)
        .flat_map(|(_, layer, tree)| tree.iter_bigfiles().map(move |file| (layer, file)))
        .collect();
    progress.begin_stage("Checking BigFiles", files.len() as u64);
    let file_findings = files.into_par_iter().map(|(layer, (source, file))| {
        progress.advance(1)?;
        let create_findings = |file: &BigFile| {
            file.problems
                .iter()
                .filter_map(|problem| create_problem_finding(game, layer, source, problem))
                .collect()
        };
        // A mod's reduced BigFiles are small, so even a quick check loads them fully.
        if depth == CheckDepth::Quick && (layer.origin == LayerOrigin::Stock || source.is_whole_file_entry())
        {
            return Ok(create_findings(file));
        }
        match BigFile::load(&source.path, bigfile::LoadDepth::Full, &Progress::default()) {
            Ok(file) => Ok(create_findings(&file)),
            Err(error) => Ok(vec![create_unreadable_finding(layer, source, &extract_error_cause(error)?)]),
        }
    });
    findings.extend(file_findings.collect::<Result<Vec<Vec<_>>>>()?.concat());
    Ok(findings)
}

fn iter_active_layers<'a>(
    game: &'a Asobo,
    snapshot: &'a GameSnapshot,
) -> impl Iterator<Item = (LayerId, &'a Layer, &'a scan::FileTree)> {
    let active =
        snapshot.content.iter_layers().filter(|&(id, _)| snapshot.content.get_layer_state(id).is_active());
    active.filter_map(|(id, layer)| Some((id, &**layer, game.find_tree(layer).ok()?)))
}

fn create_problem_finding(
    game: &Asobo,
    layer: &Layer,
    source: &SourceFile,
    problem: &IntegrityError,
) -> Option<Finding> {
    let is_stock = layer.origin == LayerOrigin::Stock;
    let is_rebuilt = if is_stock {
        let tracked_file = game.deployment.tracked_files.get(&source.relative_path);
        tracked_file.is_some_and(|file| matches!(file.status, FileStatus::Managed(_)))
    } else {
        !source.is_whole_file_entry()
    };
    let (check, severity, recovery_hint) = match problem {
        // A rebuilt file has a new layout, without this problem.
        _ if problem.is_unsafe() && is_rebuilt => return None,
        _ if problem.is_unsafe() && is_stock => (
            "unsafe-bigfile",
            Severity::Error,
            " Put the game's own file back, and install this one as a mod.",
        ),
        _ if problem.is_unsafe() => {
            ("unsafe-bigfile", Severity::Error, " Ask the mod's author to repack it.")
        }
        IntegrityError::BodySizeMismatch { .. } => ("wrong-size", Severity::Warning, ""),
        _ => ("pool-copies", Severity::Warning, ""),
    };
    let mut finding =
        Finding::new(check, severity, format!("{}: {problem}.{recovery_hint}", source.relative_path));
    if !source.is_whole_file_entry() {
        finding.key = problem.get_object_name().map(|name| format_object_key(&source.relative_path, name));
    }
    Some(attribute_to_source(finding, layer, source))
}

fn attribute_to_source(finding: Finding, layer: &Layer, source: &SourceFile) -> Finding {
    let finding = finding.with_file(&source.path, None).with_layer(layer);
    if finding.severity == Severity::Error { finding.with_disable_fix(layer) } else { finding }
}

fn create_unreadable_finding(layer: &Layer, source: &SourceFile, cause: &str) -> Finding {
    attribute_to_source(
        Finding::new("unreadable-bigfile", Severity::Error, format!("{}: {cause}", source.relative_path)),
        layer,
        source,
    )
}

fn check_unreadable_files(game: &Asobo, snapshot: &GameSnapshot) -> Vec<Finding> {
    let sources = iter_active_layers(game, snapshot)
        .flat_map(|(_, layer, tree)| tree.sources.iter().map(move |source| (layer, source)));
    sources
        .filter_map(|(layer, source)| Some(create_unreadable_finding(layer, source, source.error.as_ref()?)))
        .collect()
}

fn check_missing_originals(game: &Asobo, _: &GameSnapshot) -> Vec<Finding> {
    let build_finding = |(relative_path, message): (&str, String)| {
        Finding::new("missing-original", Severity::Warning, message)
            .with_file(game.root.join(relative_path), None)
    };
    game.deployment.describe_missing_originals().map(build_finding).collect()
}

fn check_game_updates(game: &Asobo, snapshot: &GameSnapshot) -> Vec<Finding> {
    let changed = game
        .deployment
        .tracked_files
        .iter()
        .filter(|(_, tracked_file)| matches!(tracked_file.status, FileStatus::Unmanaged(_)));
    let changed = changed.map(|(relative_path, _)| {
        let message = format!(
            "{relative_path} was changed outside Pakstack, perhaps by a game update. It now counts as the game's own: \
             mods are merged into it, and the old original is never put back."
        );
        Finding::new("game-updated", Severity::Warning, message).with_file(game.root.join(relative_path), None)
    });
    let superseded = snapshot.store.find_retained_paths(SUPERSEDED_BACKUP).into_iter().filter_map(|directory| {
        let old_files = scan::list_files(&directory);
        if old_files.is_empty() {
            return None;
        }
        let message = format!(
            "The game's files changed after they were modded, probably in an update. The older originals ({}, {}) are \
             kept here. If there was no update, verify the game's files in its store.",
            CountNoun::FILE.format_count(old_files.len()),
            indicatif::DecimalBytes(old_files.iter().map(|file| file.stamp.size).sum())
        );
        Some(Finding::new("game-updated", Severity::Note, message).with_file(directory, None))
    });
    let corrupt = game
        .deployment
        .load_warning
        .iter()
        .map(|notice| Finding::new("damaged-receipts", Severity::Warning, notice));
    let unverified = snapshot.store.find_retained_paths(UNVERIFIED_BACKUP).into_iter().map(|directory| {
        let message = "Pakstack's record of what it wrote was lost, so it went back to the kept originals and moved \
                       these files out. If the game was updated meanwhile, have its store verify its files.";
        Finding::new("damaged-receipts", Severity::Note, message).with_file(directory, None)
    });
    changed.chain(superseded).chain(corrupt).chain(unverified).collect()
}

/// Reports changed objects that another BigFile contains unchanged. The game loads each name only once, so
/// the change may have no effect.
fn check_shared_objects(game: &Asobo, snapshot: &GameSnapshot) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (id, layer) in snapshot.content.iter_layers().filter(|(_, layer)| layer.origin != LayerOrigin::Stock)
    {
        let winning = snapshot
            .content
            .get_layer_keys(id)
            .iter()
            .filter(|&&key| snapshot.content.get_winner(key).is_some_and(|winning| winning.layer == id));
        let located =
            winning.filter_map(|&key| game.locate_object(&snapshot.content.get_key_text(key).to_string()));
        let changed: BTreeMap<NameHash, &SourceFile> =
            located.map(|(source, _, name)| (name, source)).collect();
        let is_stock = |key: String| {
            let winner = snapshot.content.find_key(key).and_then(|key| snapshot.content.get_winner(key));
            winner.is_some_and(|winner| snapshot.get_entry_layer(winner).origin == LayerOrigin::Stock)
        };
        let mut shared = changed.iter().filter_map(|(&name, source)| {
            let mut containing_files =
                game.get_stock_tree().iter_bigfiles().filter(|(_, file)| file.find_handle(name).is_some());
            let (other, _) = containing_files
                .find(|(other, _)| is_stock(format_object_key(&other.relative_path, name)))?;
            Some((format_object_key(&source.relative_path, name), &other.relative_path))
        });
        let Some((key, other)) = shared.next() else { continue };
        let message_suffix = match shared.count() {
            0 => String::new(),
            count => format!(" The same holds for {count} more."),
        };
        let message = format!(
            "{} changes {key}, but {other} holds that object unchanged. The game uses whichever it loads first, \
             so the change may not always show.{message_suffix}",
            layer.name
        );
        findings
            .push(Finding::new("shared-object", Severity::Warning, message).with_layer(layer).with_key(key));
    }
    findings
}

/// Reports the references that a mod's objects add to names that no BigFile contains.
fn check_missing_references(game: &Asobo, snapshot: &GameSnapshot) -> Vec<Finding> {
    let files: Vec<_> = iter_active_layers(game, snapshot)
        .flat_map(|(_, _, tree)| tree.iter_bigfiles())
        .map(|(_, file)| file)
        .collect();
    let graph = ObjectReferences { game, snapshot, progress: &Progress::default() };
    let mut findings = Vec::new();
    for (id, layer, tree) in
        iter_active_layers(game, snapshot).filter(|(_, layer, _)| layer.origin == LayerOrigin::Mod)
    {
        let references = graph.read_layer_references(id).unwrap_or_default();
        for (&key, index) in snapshot.content.get_layer_keys(id).iter().zip(0..) {
            let (source, Some((_, object))) = tree.locate_entry(index as usize) else { continue };
            if snapshot.content.get_winner(key) != Some(EntryRef { layer: id, index }) {
                continue;
            }
            let names =
                references.get_references(index).iter().map(|reference| reference.get_name().to_string());
            let mut missing_names: Vec<NameHash> = names.filter_map(|name| name.parse().ok()).collect();
            missing_names.retain(|&name| files.iter().all(|file| file.find_handle(name).is_none()));
            if missing_names.is_empty() {
                continue;
            }
            let stock = game
                .get_stock_tree()
                .find_source(&source.relative_path)
                .and_then(|stock| stock.bigfile.as_deref());
            let stock_references = stock
                .and_then(|stock| stock.read_references(stock.find_object(object.get_name())?).ok())
                .unwrap_or_default();
            let key = format_object_key(&source.relative_path, object.get_name());
            findings.extend(missing_names.into_iter().filter(|name| !stock_references.contains(name)).map(|name| {
                let message = format!(
                    "{key} from {} refers to object {name}, which no BigFile holds. The game goes without it. \
                     It may need another mod.",
                    layer.name
                );
                Finding::new("missing-reference", Severity::Warning, message).with_layer(layer).with_key(&key)
            }));
        }
    }
    findings
}
