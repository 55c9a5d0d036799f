//! Finds the readme of a mod, and the title and author that it states.

use std::io::{self, Read};

use bstr::ByteSlice;

use crate::model::matches_patterns;
use crate::resolver::{Entry, Layer, fold_key};

/// The number of bytes of a readme that are shown and searched.
const MAX_README_BYTES: u64 = 64 << 10;
const MAX_FIELD_LENGTH: usize = 100;
const README_PATTERNS: &[&str] = &["readme*", "read me*", "read_me*", "*readme.txt"];
const TEXT_PATTERNS: &[&str] = &["*.txt", "*.md", "*.nfo", "*.1st", "readme"];
const EXCLUDED_PATTERNS: &[&str] = &[
    "*licen*",
    "copying*",
    "gpl*",
    "description.txt",
    "shaderlist.txt",
    "*log.txt",
    "bots.txt",
    "arenas.txt",
];
/// The directories whose documents describe the whole mod. A readme beside textures describes only those.
const DOCUMENT_DIRECTORIES: &[&str] = &["", "doc", "docs", "maps", "readme", "readmes"];

/// Returns the entry of `layer` that is most likely its readme.
pub(super) fn find_readme_entry(layer: &Layer) -> Option<Entry<'_>> {
    let layer_name = fold_key(layer.name.as_bytes());
    let rank_entry = |entry: Entry<'_>| {
        let key = fold_key(entry.get_key());
        let (directory, name) = key.rsplit_once_str("/").unwrap_or((b"", &key));
        let is_candidate = matches_patterns(DOCUMENT_DIRECTORIES, directory)
            && matches_patterns(TEXT_PATTERNS, name)
            && !matches_patterns(EXCLUDED_PATTERNS, name);
        let has_layer_name = name.rsplit_once_str(".").is_some_and(|(stem, _)| layer_name.contains_str(stem));
        is_candidate.then(|| (!has_layer_name, !matches_patterns(README_PATTERNS, name), directory.len()))
    };
    let candidates = layer.entries.iter().filter_map(|entry| Some((rank_entry(entry)?, entry)));
    candidates.min_by_key(|&(rank, _)| rank).map(|(_, entry)| entry)
}

/// Reads the start of `content` as text with `\n` line ends and no other control characters except tabs.
pub(super) fn read_text(content: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    content.take(MAX_README_BYTES).read_to_end(&mut bytes)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    Ok(text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "").trim().into())
}

/// Returns the title that `readme` states in a line such as "Title : Aerowalk".
pub(super) fn find_title(readme: &str) -> Option<String> {
    find_field(readme, &["title", "map name", "map title", "mod name", "model name", "level name"])
}

/// Returns the author that `readme` states in a line such as "Author : Sock".
pub(super) fn find_author(readme: &str) -> Option<String> {
    find_field(readme, &["author", "authors", "author(s)", "map author", "created by", "made by", "creator"])
}

fn find_field(readme: &str, names: &[&str]) -> Option<String> {
    let is_padding = |character: char| character.is_whitespace() || "*#.-".contains(character);
    readme.lines().find_map(|line| {
        let (name, value) = line.split_once(':')?;
        let name = name.trim_matches(is_padding);
        let value = value.trim_matches(|character: char| character.is_whitespace() || character == '*');
        let is_match = names.iter().any(|expected| expected.eq_ignore_ascii_case(name));
        (is_match && (1..=MAX_FIELD_LENGTH).contains(&value.len())).then(|| value.into())
    })
}
