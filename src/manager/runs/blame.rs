//! Traces an error in a game's log to the mods that provide the files which it concerns.

use std::io::Read;

use serde::{Deserialize, Serialize};

use crate::manager::bisect::list_candidate_mods;
use crate::model::{ErrorClue, GameSnapshot, LoggedError};
use crate::resolver::{EntryRef, Layer, LayerOrigin, ModId};

const MAX_SUSPECT_COUNT: usize = 5;
/// The number of bytes that [`ErrorClue::RejectedHeader`] receives.
const HEADER_BYTES: u64 = 32;

/// A mod to which an error points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SuspectedMod {
    /// The id of its layer.
    pub(crate) id: ModId,
    /// The name of its layer.
    pub(crate) name: String,
    /// Its file that the error concerns.
    pub(crate) key: Option<String>,
}

impl SuspectedMod {
    fn new(layer: &Layer, key: Option<String>) -> Self {
        Self { id: layer.id.clone(), name: layer.name.clone(), key }
    }

    /// Formats the finding as a sentence.
    pub(crate) fn format_sentence(&self) -> String {
        match &self.key {
            Some(key) => format!("This points to {}, which provides {key}.", self.name),
            None => format!("This points to {}.", self.name),
        }
    }
}

/// Returns the mods that the message of `error` names or, without any, those of its first clue that has some.
pub(super) fn find_suspected_mods(snapshot: &GameSnapshot, error: &LoggedError) -> Vec<SuspectedMod> {
    let named_keys = list_path_tokens(&error.line).map(|token| ErrorClue::Key(token.into()));
    let clues = named_keys.chain(error.clues.iter().cloned());
    let mut suspects = std::iter::once(find_named_mods(snapshot, &error.line))
        .chain(clues.map(|clue| follow_clue(snapshot, &clue)))
        .find(|suspects| !suspects.is_empty())
        .unwrap_or_default();
    suspects.dedup_by(|a, b| a.id == b.id);
    suspects.truncate(MAX_SUSPECT_COUNT);
    suspects
}

fn is_delimiter(character: char) -> bool {
    character.is_whitespace() || "\"'`()[],:;".contains(character)
}

/// Iterates over the words of `line` that may be paths.
fn list_path_tokens(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_delimiter)
        .map(|token| token.trim_end_matches('.'))
        .filter(|token| token.contains(['/', '.']))
}

/// Returns the enabled mods whose file name is in `line`. A name without an extension may be an ordinary word,
/// so it counts only as a component of a path.
fn find_named_mods(snapshot: &GameSnapshot, line: &str) -> Vec<SuspectedMod> {
    let line = format!(" {} ", line.trim_end_matches('.')).replace('\\', "/");
    let is_boundary = |character: char| is_delimiter(character) || character == '/';
    let is_named = |layer: &&Layer| {
        line.match_indices(&layer.name).any(|(start, name)| {
            let (before, after) = (&line[..start], &line[start + name.len()..]);
            after.starts_with(is_boundary)
                && before.ends_with(is_boundary)
                && (name.contains('.') || before.ends_with("mods/"))
        })
    };
    list_candidate_mods(snapshot).filter(is_named).map(|layer| SuspectedMod::new(layer, None)).collect()
}

fn follow_clue(snapshot: &GameSnapshot, clue: &ErrorClue) -> Vec<SuspectedMod> {
    let is_modded = |entry: &EntryRef| snapshot.get_entry_layer(*entry).origin != LayerOrigin::Stock;
    let build_suspect = |entry: EntryRef| {
        let key = snapshot.content.get_entry(entry).get_key().to_string();
        SuspectedMod::new(snapshot.get_entry_layer(entry), Some(key))
    };
    match clue {
        ErrorClue::Key(request) => {
            let candidates = snapshot.lookup_key(request);
            let winner = candidates.first().filter(|winner| winner.is_usable()).map(|winner| winner.entry);
            winner.filter(is_modded).map(build_suspect).into_iter().collect()
        }
        ErrorClue::RejectedHeader { extension, is_rejected } => {
            let has_extension = |entry: &EntryRef| {
                let key = snapshot.content.get_entry(*entry).get_key();
                key[key.len().saturating_sub(extension.len())..].eq_ignore_ascii_case(extension.as_bytes())
            };
            let winners = snapshot.content.iter_winners().map(|(_, entry)| entry);
            let rejected =
                snapshot.read_entries(winners.filter(is_modded).filter(has_extension), |entry, reader| {
                    let mut header = Vec::new();
                    reader.ok()?.take(HEADER_BYTES).read_to_end(&mut header).ok()?;
                    is_rejected(&header).then_some(entry)
                });
            rejected.into_iter().flatten().map(build_suspect).collect()
        }
        ErrorClue::UnreadableArchive => list_candidate_mods(snapshot)
            .filter(|layer| layer.fault.is_some())
            .map(|layer| SuspectedMod::new(layer, None))
            .collect(),
    }
}
