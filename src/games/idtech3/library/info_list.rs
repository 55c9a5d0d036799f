//! The `{ key value }` lists in which Quake engines describe arenas and bots.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::formats::shader::Tokenizer;

/// The number of bytes of a value that are kept.
const MAX_VALUE_BYTES: usize = 256;

/// One block, with its keys in lower case.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct InfoBlock(Vec<(String, String)>);

impl InfoBlock {
    /// Parses every block of `text`. As in the engine, a value is on the line of its key.
    pub(crate) fn parse_list(text: &[u8]) -> Vec<Self> {
        let mut tokens = Tokenizer::new(text).peekable();
        let mut blocks = Vec::new();
        while tokens.any(|token| token.text == b"{") {
            let mut pairs = Vec::new();
            while let Some(key) = tokens.next().filter(|token| token.text != b"}") {
                if let Some(value) = tokens.next_if(|token| token.line == key.line && token.text != b"}") {
                    let value = &value.text[..value.text.len().min(MAX_VALUE_BYTES)];
                    pairs.push((key.text.to_str_lossy().to_lowercase(), value.to_str_lossy().into()));
                }
            }
            blocks.push(Self(pairs));
        }
        blocks
    }

    /// Returns the last value of `key`, or the empty string.
    pub(crate) fn get_value(&self, key: &str) -> &str {
        self.0.iter().rfind(|(other, _)| other == key).map_or("", |(_, value)| value)
    }

    /// Returns the value of `key` as a player sees it, unless that is empty.
    pub(crate) fn find_text(&self, key: &str) -> Option<String> {
        to_plain_text(self.get_value(key))
    }
}

/// Removes the colour codes, such as `^1`, and the repeated whitespace of `text`. Returns `None` if nothing
/// remains.
pub(crate) fn to_plain_text(text: &str) -> Option<String> {
    let mut parts = text.split('^');
    let mut plain_text = parts.next().unwrap_or_default().to_owned();
    plain_text
        .extend(parts.map(|part| part.strip_prefix(|c: char| c.is_ascii_alphanumeric()).unwrap_or(part)));
    let words: Vec<&str> = plain_text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect();
    (!words.is_empty()).then(|| words.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_list_keeps_later_pairs_when_value_is_missing() {
        let blocks =
            InfoBlock::parse_list(b"\xEF\xBB\xBF{\r\nbots\r\nMAP a\r\nlongname \"^1Red  ^7Pit\" }\n{ map b");
        assert_eq!(blocks.iter().map(|block| block.get_value("map")).collect::<Vec<_>>(), ["a", "b"]);
        assert_eq!(blocks[0].find_text("longname").as_deref(), Some("Red Pit"));
    }
}
