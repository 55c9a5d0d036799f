//! Parses Quake 3 shader files with the engine's tokenization rules.

use bstr::{BStr, BString, ByteSlice};

/// The maximum size of a shader file. Known files are below 1 MB.
pub(crate) const MAX_BYTES: u64 = 16 << 20;
/// The maximum indentation of normalized text, which bounds its size. Valid definitions nest two levels deep.
const MAX_INDENT: usize = 4;
/// The `skyparms` values that name no images. `full` and `half` are legacy values.
const NO_SKY_BOX_VALUES: [&str; 3] = ["-", "full", "half"];

/// A word or quoted string.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    /// The text without quotes.
    pub(crate) text: &'a [u8],
    raw: &'a [u8],
    /// The line number, from 1.
    pub(crate) line: usize,
}

/// Splits text into words and quoted strings, and skips comments. A brace is a token only if whitespace
/// delimits it.
pub(crate) struct Tokenizer<'a> {
    remaining: &'a [u8],
    line: usize,
}

impl<'a> Tokenizer<'a> {
    /// Creates a tokenizer for `text` up to its first NUL byte.
    pub(crate) fn new(text: &'a [u8]) -> Self {
        Self { remaining: &text[..text.find_byte(0).unwrap_or(text.len())], line: 1 }
    }

    fn consume_bytes(&mut self, length: Option<usize>) -> &'a [u8] {
        let (consumed, remaining) = self.remaining.split_at(length.unwrap_or(self.remaining.len()));
        self.line += consumed.iter().filter(|&&byte| byte == b'\n').count();
        self.remaining = remaining;
        consumed
    }
}

/// Returns whether `byte` is whitespace. The engine's `char` is signed, so this includes all non-ASCII bytes.
fn is_space(byte: &u8) -> bool {
    byte.cast_signed() <= 32
}

impl<'a> Iterator for Tokenizer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            self.consume_bytes(self.remaining.iter().position(|byte| !is_space(byte)));
            let line = self.line;
            match self.remaining {
                [] => return None,
                [b'/', b'/', ..] => self.consume_bytes(self.remaining.find_byte(b'\n')),
                [b'/', b'*', comment @ ..] => self.consume_bytes(comment.find("*/").map(|end| end + 4)),
                [b'"', quoted @ ..] => {
                    let end = quoted.find_byte(b'"');
                    let text = &quoted[..end.unwrap_or(quoted.len())];
                    return Some(Token { text, raw: self.consume_bytes(end.map(|end| end + 2)), line });
                }
                _ => {
                    let word = self.consume_bytes(self.remaining.iter().position(is_space));
                    return Some(Token { text: word, raw: word, line });
                }
            };
        }
    }
}

/// A parsed shader file.
#[derive(Default)]
pub struct ShaderFile {
    /// The complete definitions in file order.
    pub definitions: Vec<ShaderDefinition>,
    /// The first syntax error. ioquake3 ignores a file that has one, and other engines load its valid part.
    pub syntax_error: Option<ShaderSyntaxError>,
}

/// A missing or unexpected brace.
pub struct ShaderSyntaxError {
    /// The line number, from 1.
    pub line: usize,
    /// The description, such as "`textures/a` has no closing brace".
    pub cause: String,
}

/// One named shader.
pub struct ShaderDefinition {
    /// The name as spelled in the file.
    pub name: BString,
    /// The line number of the name, from 1.
    pub(crate) line: usize,
    /// The definition with normalized whitespace and without comments, so that formatting does not affect
    /// comparisons.
    pub text: Vec<u8>,
}

impl ShaderFile {
    /// Parses `text`, and continues after syntax errors.
    pub fn parse(text: &[u8]) -> Self {
        let mut file = Self::default();
        let mut tokens = Tokenizer::new(text);
        let mut pending_name = None;
        while let Some(token) = tokens.next() {
            match (pending_name.take(), token.text) {
                (None, b"{") => file.record_syntax_error(token, "has no shader name before it"),
                (Some(name), b"{") => match ShaderDefinition::parse_body(name, &mut tokens) {
                    Some(definition) => file.definitions.push(definition),
                    None => file.record_syntax_error(name, "has no closing brace"),
                },
                (unexpected_token, _) => {
                    if let Some(unexpected_token) = unexpected_token {
                        file.record_unexpected_token(unexpected_token);
                    }
                    pending_name = Some(token);
                }
            }
        }
        if let Some(unexpected_token) = pending_name {
            file.record_unexpected_token(unexpected_token);
        }
        file
    }

    fn record_unexpected_token(&mut self, token: Token<'_>) {
        self.record_syntax_error(
            token,
            if token.text == b"}" { "closes nothing" } else { "has no opening brace" },
        );
    }

    fn record_syntax_error(&mut self, token: Token<'_>, description: &str) {
        self.syntax_error.get_or_insert_with(|| {
            let word = token.text[..token.text.len().min(80)].as_bstr();
            ShaderSyntaxError { line: token.line, cause: format!("`{word}` {description}") }
        });
    }
}

/// Removes a `//` comment from `word`. The engine strips comments even without preceding whitespace.
fn strip_comment(word: &[u8]) -> &[u8] {
    word.split_once_str("//").map_or(word, |(word, _)| word)
}

impl ShaderDefinition {
    /// Parses the `tokens` that follow the opening brace. Returns `None` if the closing brace is missing.
    fn parse_body(name: Token<'_>, tokens: &mut Tokenizer<'_>) -> Option<Self> {
        let mut text = [strip_comment(name.raw), b"\n{"].concat();
        let mut depth = 1;
        let mut last_line = None;
        for token in tokens {
            let is_brace = matches!(token.text, b"{" | b"}");
            depth -= usize::from(token.text == b"}");
            if is_brace || last_line != Some(token.line) {
                text.push(b'\n');
                text.resize(text.len() + depth.min(MAX_INDENT), b'\t');
            } else {
                text.push(b' ');
            }
            text.extend(strip_comment(token.raw));
            depth += usize::from(token.text == b"{");
            last_line = (!is_brace).then_some(token.line);
            if depth == 0 {
                text.push(b'\n');
                return Some(Self { name: strip_comment(name.text).into(), line: name.line, text });
            }
        }
        None
    }

    /// Returns whether the normalized texts are equal, ignoring ASCII case.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.text.eq_ignore_ascii_case(&other.text)
    }

    /// Lists the image paths that the definition references, in their original spelling.
    pub fn list_images(&self) -> Vec<BString> {
        let mut images = Vec::new();
        for line in self.text.lines() {
            let words: Vec<&BStr> = Tokenizer::new(line).map(|token| token.text.as_bstr()).collect();
            let Some((keyword, arguments)) = words.split_first() else { continue };
            match (&keyword.to_ascii_lowercase()[..], arguments) {
                (b"map" | b"clampmap", &[image, ..]) => images.push(image.to_owned()),
                (b"animmap", [_, frames @ ..]) => images.extend(frames.iter().map(|&frame| frame.to_owned())),
                (b"skyparms", &[outer_box, ..])
                    if !NO_SKY_BOX_VALUES.iter().any(|&value| outer_box == value) =>
                {
                    let sides = ["rt", "bk", "lf", "ft", "up", "dn"];
                    images.extend(sides.map(|side| BString::from(format!("{outer_box}_{side}.tga"))));
                }
                _ => {}
            }
        }
        // Names such as `$lightmap` and `*white` are built into the engine.
        images.retain(|image| !matches!(image.first(), None | Some(b'$' | b'*')));
        images
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_normalizes_text_when_only_formatting_differs() {
        let file = ShaderFile::parse(b"a { { map x.tga } }\nA // note\n{\n  { /* note */ MAP  x.tga\n}\n}");
        assert!(file.definitions[0].is_same_as(&file.definitions[1]));
    }

    #[test]
    fn parse_reports_name_line_when_closing_brace_is_missing() {
        let file = ShaderFile::parse(b"a { }\n\nb {\n");
        assert_eq!(file.definitions.len(), 1);
        let error = file.syntax_error.map(|error| (error.line, error.cause));
        assert_eq!(error, Some((3, "`b` has no closing brace".into())));
    }

    #[test]
    fn list_images_omits_name_when_it_is_built_in() {
        let file = ShaderFile::parse(b"a {\nskyparms - 1 -\n{ map $lightmap }\n{ animMap 5 b.tga c.tga } }");
        assert_eq!(file.definitions[0].list_images(), ["b.tga", "c.tga"]);
    }
}
