//! Reports more saber, NPC or vehicle files than fit into the fixed buffers of Jedi Academy.
//!
//! The game lists the files of one kind into a buffer of names, and joins their texts into a second buffer.
//! Names that do not fit are dropped silently. Text that does not fit stops the game.

use std::cmp::Reverse;
use std::io::Read;

use bstr::ByteSlice;
use foldhash::HashMap;
use indicatif::HumanBytes;

use crate::games::idtech3::engines::{OPENJK, OPENJK_SINGLE_PLAYER};
use crate::games::idtech3::{IdTech3Game, paths};
use crate::games::pak::checks::format_truncated_list;
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::{EntryRef, LayerOrigin, fold_key};

/// The usable bytes of the buffer of names, in which each name is followed by a NUL.
const NAME_LIST_BYTES: usize = 2046;
/// The number of bytes that are read from one file. A larger file overflows every buffer.
const MAX_FILE_BYTES: u64 = 2 << 20;

/// The files that the game joins into one buffer.
struct JoinedFileKind {
    noun: &'static str,
    /// In lower case, with a trailing slash.
    directory: &'static str,
    extension: &'static str,
    multiplayer_bytes: usize,
    /// The smaller of the sizes in the game and in its menu.
    single_player_bytes: usize,
    /// Whether comments and surplus white space are removed from each file.
    is_compressed: bool,
}

const KINDS: [JoinedFileKind; 4] = [
    JoinedFileKind {
        noun: "saber",
        directory: "ext_data/sabers/",
        extension: "sab",
        multiplayer_bytes: 1 << 20,
        single_player_bytes: 512 << 10,
        is_compressed: true,
    },
    JoinedFileKind {
        noun: "NPC",
        directory: "ext_data/npcs/",
        extension: "npc",
        multiplayer_bytes: 256 << 10,
        single_player_bytes: 512 << 10,
        is_compressed: true,
    },
    JoinedFileKind {
        noun: "vehicle",
        directory: "ext_data/vehicles/",
        extension: "veh",
        multiplayer_bytes: 1 << 20,
        single_player_bytes: 1 << 20,
        is_compressed: false,
    },
    JoinedFileKind {
        noun: "vehicle weapon",
        directory: "ext_data/vehicles/weapons/",
        extension: "vwp",
        multiplayer_bytes: 256 << 10,
        single_player_bytes: 256 << 10,
        is_compressed: false,
    },
];

/// One file that the game joins.
struct JoinedFile {
    entry: EntryRef,
    /// The bytes that its name takes in the list.
    name_bytes: usize,
    /// Its size on disk.
    full_bytes: usize,
    /// The bytes that its text takes in the buffer.
    stored_bytes: usize,
}

pub(super) fn check_joined_files(game: &IdTech3Game, snapshot: &GameSnapshot) -> Vec<Finding> {
    let is_multiplayer = game.engine.spec.id == OPENJK.id;
    if !is_multiplayer && game.engine.spec.id != OPENJK_SINGLE_PLAYER.id {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for kind in &KINDS {
        let files = read_joined_files(kind, snapshot);
        let name_offsets = files.iter().scan(0, |offset, file| {
            *offset += file.name_bytes;
            Some(*offset)
        });
        let listed_count = name_offsets.take_while(|&offset| offset <= NAME_LIST_BYTES).count();
        let (listed_files, dropped_files) = files.split_at(listed_count);
        if !dropped_files.is_empty() {
            let problem = format!(
                "The game has room for the names of only {listed_count} of these {} {} files, and drops the rest: {}.",
                files.len(),
                kind.noun,
                format_truncated_list(
                    dropped_files.iter().map(|file| snapshot.content.get_entry(file.entry).get_key())
                )
            );
            let finding = Finding::new("too-many-joined-files", Severity::Error, problem);
            findings.push(add_largest_mods(finding, &files, |file| file.name_bytes, snapshot));
        }

        // One installation serves both modes, so an overflow in the other mode is reported as a warning.
        let overflows =
            [is_multiplayer, !is_multiplayer].map(|mode| overflows_buffer(kind, listed_files, mode));
        let (severity, is_multiplayer) = match overflows {
            [true, _] => (Severity::Error, is_multiplayer),
            [false, true] => (Severity::Warning, !is_multiplayer),
            [false, false] => continue,
        };
        let problem = format!(
            "{} will stop with \"extensions (*.{}) are too large\": the {} files need more than its {}.",
            if is_multiplayer { "Multiplayer" } else { "Single player" },
            kind.extension,
            kind.noun,
            HumanBytes(kind.get_capacity(is_multiplayer) as u64)
        );
        let finding = Finding::new("joined-files-too-large", severity, problem);
        let measure_file =
            |file: &JoinedFile| if is_multiplayer { file.full_bytes } else { file.stored_bytes };
        findings.push(add_largest_mods(finding, listed_files, measure_file, snapshot));
    }
    findings
}

impl JoinedFileKind {
    fn get_capacity(&self, is_multiplayer: bool) -> usize {
        if is_multiplayer { self.multiplayer_bytes } else { self.single_player_bytes }
    }
}

/// Reads the winner of each path of `kind`, in the order in which the engine lists the paths.
fn read_joined_files(kind: &JoinedFileKind, snapshot: &GameSnapshot) -> Vec<JoinedFile> {
    let content = &snapshot.content;
    let is_listed = |path: &[u8]| {
        // Inside a pk3, the engine's listing includes one level of subdirectories.
        paths::has_extension(path, &[kind.extension])
            && fold_key(path)
                .strip_prefix(kind.directory.as_bytes())
                .is_some_and(|name| name.find_iter("/").count() <= 1)
    };
    let mut entries: Vec<EntryRef> = Vec::new();
    for &layer in content.order() {
        let keys = content.get_layer(layer).entries.iter().zip(content.get_layer_keys(layer));
        let winners = keys
            .filter(|(entry, _)| is_listed(entry.get_key()))
            .filter_map(|(_, &key)| content.get_winner(key));
        entries.extend(winners.filter(|winner| winner.layer == layer));
    }
    let read_file = |entry: EntryRef, file: crate::Result<Box<dyn Read + '_>>| {
        // An unreadable file is empty here. Another health check reports it.
        let mut text = Vec::new();
        if let Ok(file) = file {
            file.take(MAX_FILE_BYTES).read_to_end(&mut text).ok();
        }
        let name_bytes = content.get_entry(entry).get_key().len() - kind.directory.len() + 1;
        let stored_bytes = if kind.is_compressed { measure_compressed_text(&text) + 1 } else { text.len() };
        JoinedFile { entry, name_bytes, full_bytes: text.len(), stored_bytes }
    };
    let listing_indices: HashMap<EntryRef, usize> = entries.iter().copied().zip(0..).collect();
    let mut files = snapshot.read_entries(listing_indices.keys().copied(), read_file);
    files.sort_by_key(|file| listing_indices[&file.entry]);
    files
}

/// Returns whether joining `files` fails. Multiplayer tests each file at its full size, and then compresses it.
fn overflows_buffer(kind: &JoinedFileKind, files: &[JoinedFile], is_multiplayer: bool) -> bool {
    let mut used_bytes = 0;
    files.iter().any(|file| {
        let tested_bytes = used_bytes + if is_multiplayer { file.full_bytes } else { file.stored_bytes };
        used_bytes += file.stored_bytes;
        tested_bytes >= kind.get_capacity(is_multiplayer)
    })
}

/// Extends `finding` with the mods whose `files` have the greatest total `measure_file`, and with a fix that
/// disables the first of them.
fn add_largest_mods(
    mut finding: Finding,
    files: &[JoinedFile],
    measure_file: impl Fn(&JoinedFile) -> usize,
    snapshot: &GameSnapshot,
) -> Finding {
    let measure_layer = |files: &[JoinedFile]| {
        (snapshot.get_entry_layer(files[0].entry), files.iter().map(&measure_file).sum::<usize>())
    };
    let mut layers: Vec<_> =
        files.chunk_by(|a, b| a.entry.layer == b.entry.layer).map(measure_layer).collect();
    layers.retain(|(layer, _)| layer.origin != LayerOrigin::Stock);
    layers.sort_by_key(|&(_, byte_count)| Reverse(byte_count));
    let descriptions = layers
        .iter()
        .map(|(layer, byte_count)| format!("{} ({})", layer.name, HumanBytes(*byte_count as u64)));
    let Some(&(largest_layer, _)) = layers.first() else { return finding };
    finding.message += &format!(
        " Turn off some of the mods that take the most room: {}.",
        format_truncated_list(descriptions)
    );
    finding.with_layer(largest_layer).with_disable_fix(largest_layer)
}

/// Returns the length of `text` without comments, with each run of white space outside quotes as one byte.
fn measure_compressed_text(text: &[u8]) -> usize {
    let mut rest = text.split_str("\0").next().unwrap_or_default();
    let mut length = 0;
    let mut has_pending_space = false;
    while let Some(&byte) = rest.first() {
        let consumed_length = if rest.starts_with(b"//") {
            rest.find_byte(b'\n').unwrap_or(rest.len())
        } else if rest.starts_with(b"/*") {
            rest.find("*/").map_or(rest.len(), |index| index + 2)
        } else if b" \t\r\n".contains(&byte) {
            has_pending_space = true;
            1
        } else {
            let token_length = if byte == b'"' {
                rest[1..].find_byte(b'"').map_or(rest.len(), |index| index + 2)
            } else {
                1
            };
            length += token_length + usize::from(has_pending_space);
            has_pending_space = false;
            token_length
        };
        rest = &rest[consumed_length..];
    }
    length
}
