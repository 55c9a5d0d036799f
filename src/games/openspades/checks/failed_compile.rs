//! Reports the script compile errors in the game's log, and attributes each to a mod.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::time::{Duration, SystemTime};

use foldhash::HashMap;

use super::{CompiledScripts, is_stock};
use crate::formats::checksum::compute_crc;
use crate::games::pak::checks::group_by_key;
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::{CandidateStatus, EntryRef, Layer, LayerOrigin};

const LOG_FILE_NAME: &str = "SystemMessages.log";
/// The length of the log prefix that is read. Scripts are compiled at startup, so the rest is irrelevant.
const MAX_LOG_BYTES: u64 = 4 << 20;
/// The coarsest timestamp resolution of the supported file systems.
const TIMESTAMP_TOLERANCE: Duration = Duration::from_secs(2);

struct GameLog<'a> {
    modified_time: SystemTime,
    /// The paks that were mounted, each with its CRC.
    paks: HashMap<&'a str, Option<u32>>,
}

struct CompileError<'a> {
    key: String,
    line: usize,
    message: &'a str,
}

pub(crate) fn check_compile_errors(_: &CompiledScripts, snapshot: &GameSnapshot) -> Vec<Finding> {
    let path = snapshot.game.info().home_directory.join(LOG_FILE_NAME);
    let Some(modified_time) = read_modified_time(&path) else { return Vec::new() };
    let Some(text) = read_log(&path) else { return Vec::new() };
    let log = GameLog { modified_time, paks: text.lines().filter_map(parse_registered_pak).collect() };

    let compile_errors = text.lines().filter_map(parse_compile_error).filter_map(|compile_error| {
        let script = log.find_unchanged_winner(snapshot, &compile_error.key)?;
        Some((script.layer, (script, compile_error)))
    });
    let mut by_layer = group_by_key(compile_errors);
    by_layer.retain(|&layer, compile_errors| {
        !log.has_changed(snapshot, snapshot.content.get_layer(layer), compile_errors[0].0)
    });
    // A stock script fails only because of a mod, so it is reported only if no mod's script fails.
    let is_mod_error = |compile_errors: &Vec<(EntryRef, _)>| !is_stock(snapshot, compile_errors[0].0);
    let report_stock_errors = !by_layer.values().any(is_mod_error) && log.has_same_paks(snapshot);
    let findings = by_layer.values().filter(|compile_errors| report_stock_errors || is_mod_error(compile_errors)).map(|compile_errors| {
        let (script, CompileError { key, line, message }) = &compile_errors[0];
        let layer = snapshot.get_entry_layer(*script);
        let hint = if is_stock(snapshot, *script) {
            "A mod has probably replaced a script that it relies on."
        } else {
            "It may be made for ZeroSpades, or for another version."
        };
        let message = format!(
            "The game could not start last time: {key} in {} failed to compile on line {line} ({message}). {hint}",
            layer.name
        );
        Finding::new("failed-script", Severity::Error, message).with_layer(layer).with_key(key).with_disable_fix(layer)
    });
    findings.collect()
}

fn read_log(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(MAX_LOG_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy_owned(bytes))
}

/// Parses the name and CRC from `… Pak registered: NAME: 1a2b3c4d`
fn parse_registered_pak(line: &str) -> Option<(&str, Option<u32>)> {
    let rest = line.split_once("Pak registered: ")?.1.trim_end();
    Some(rest.rsplit_once(": ").map_or((rest, None), |(name, crc)| (name, u32::from_str_radix(crc, 16).ok())))
}

/// Parses `… [ScriptManager.cpp:44] /Skin/SMG/View.as (12, 5) : ERR  : MESSAGE`
fn parse_compile_error(line: &str) -> Option<CompileError<'_>> {
    let (location, message) = line.split_once(") : ERR")?;
    let (section, position) =
        location.split_once("] ").map_or(location, |(_, rest)| rest).rsplit_once(" (")?;
    Some(CompileError {
        key: format!("Scripts{}", section.trim_start()),
        line: position.split_once(',')?.0.parse().ok()?,
        message: message.trim_start_matches([' ', ':']).trim_end(),
    })
}

fn read_modified_time(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

impl GameLog<'_> {
    /// Returns the winner of the script `key`, if it was also the winner when the log was written.
    fn find_unchanged_winner(&self, snapshot: &GameSnapshot, key: &str) -> Option<EntryRef> {
        let winner = snapshot.find_winner(key.as_bytes())?;
        let was_mounted = |entry| self.paks.contains_key(snapshot.get_entry_layer(entry).name.as_str());
        let outranks_winner = |entry: EntryRef| {
            snapshot.content.get_rank(entry.layer) < snapshot.content.get_rank(winner.layer)
        };
        let stack = snapshot.lookup_key(key.as_bytes());
        let failing_copy_is_disabled = stack.iter().any(|candidate| {
            candidate.status == CandidateStatus::Disabled
                && was_mounted(candidate.entry)
                && outranks_winner(candidate.entry)
        });
        let is_packed =
            matches!(snapshot.get_entry_layer(winner).origin, LayerOrigin::Mod | LayerOrigin::Stock);
        (!failing_copy_is_disabled && (!is_packed || self.paks.is_empty() || was_mounted(winner)))
            .then_some(winner)
    }

    fn has_changed(&self, snapshot: &GameSnapshot, layer: &Layer, script: EntryRef) -> bool {
        let file = match snapshot.find_replacement(script) {
            Some(replacement) => {
                snapshot.store.resolve_content_path(&replacement.rooted_path).unwrap_or_default()
            }
            None if layer.origin == LayerOrigin::Loose => {
                layer.path.join(snapshot.content.get_entry(script).get_source_name().to_string())
            }
            None => layer.path.clone(),
        };
        let has_logged_crc = || {
            let logged = self.paks.get(layer.name.as_str()).copied().flatten();
            logged.is_some() && logged == File::open(&file).and_then(compute_crc).ok()
        };
        read_modified_time(&file).is_none_or(|time| time > self.modified_time + TIMESTAMP_TOLERANCE)
            && !has_logged_crc()
    }

    fn has_same_paks(&self, snapshot: &GameSnapshot) -> bool {
        let active = snapshot
            .content
            .iter_layers()
            .filter(|&(id, _)| snapshot.content.get_layer_state(id).is_active());
        let names: foldhash::HashSet<&str> = active.map(|(_, layer)| layer.name.as_str()).collect();
        !self.paks.is_empty() && self.paks.keys().all(|name| names.contains(name))
    }
}
