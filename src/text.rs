//! Conversions of file names, counts and bytes to text.

use std::io::{self, Write};
use std::path::Path;

/// Returns the last component of `path`, converted by [`escape_invalid_utf8`].
pub(crate) fn get_file_name(path: &Path) -> String {
    escape_invalid_utf8(path.file_name().unwrap_or_default().as_encoded_bytes())
}

/// Converts `bytes` to text. Each byte that is not valid UTF-8 is percent-encoded, as in `%E9`, so that names
/// which differ only in such bytes stay distinct.
pub(crate) fn escape_invalid_utf8(bytes: &[u8]) -> String {
    let mut name = String::new();
    for chunk in bytes.utf8_chunks() {
        name += chunk.valid();
        name.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    name
}

/// A noun with its singular and plural forms.
#[derive(Clone, Copy)]
pub(crate) struct CountNoun {
    /// The form for a count of one.
    pub(crate) singular: &'static str,
    /// The form for any other count.
    pub(crate) plural: &'static str,
}

impl CountNoun {
    /// "file" and "files".
    pub(crate) const FILE: Self = Self::new("file", "files");
    /// "mod" and "mods".
    pub(crate) const MOD: Self = Self::new("mod", "mods");
    /// "conflict" and "conflicts".
    pub(crate) const CONFLICT: Self = Self::new("conflict", "conflicts");

    /// Creates a noun from its two forms.
    pub(crate) const fn new(singular: &'static str, plural: &'static str) -> Self {
        Self { singular, plural }
    }

    /// Formats `count` with this noun, as in "1 file" or "5,120 files".
    pub(crate) fn format_count(self, count: impl TryInto<u64>) -> String {
        let count = count.try_into().unwrap_or_default();
        format!("{} {}", indicatif::HumanCount(count), if count == 1 { self.singular } else { self.plural })
    }
}

/// Joins the first three of `names` with commas and counts the others, as in "a, b, c and 2 more".
pub(crate) fn format_name_list(names: &[impl AsRef<str>]) -> String {
    let listed_names: Vec<&str> = names.iter().take(3).map(AsRef::as_ref).collect();
    match names.len() - listed_names.len() {
        0 => listed_names.join(", "),
        count => format!("{} and {} more", listed_names.join(", "), indicatif::HumanCount(count as u64)),
    }
}

/// Writes `value` as indented JSON without any control character that a terminal would interpret.
pub(crate) fn write_json(output: impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    Ok(serde_json::to_writer_pretty(JsonEscaper(output), value)?)
}

/// Escapes U+007F to U+009F, which JSON permits in strings. Each write must consist of whole characters.
struct JsonEscaper<W>(W);

impl<W: Write> Write for JsonEscaper<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|&byte| byte < 0x7F) {
            return self.0.write(bytes);
        }
        for character in String::from_utf8_lossy(bytes).chars() {
            match character {
                '\u{7F}'..='\u{9F}' => write!(self.0, "\\u{:04x}", u32::from(character))?,
                _ => write!(self.0, "{character}")?,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Encodes `bytes` as lower-case hexadecimal.
pub(crate) fn encode_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_count_uses_singular_only_when_count_is_one() {
        assert_eq!(
            [0, 1, 5120].map(|count| CountNoun::FILE.format_count(count)),
            ["0 files", "1 file", "5,120 files"]
        );
    }

    #[cfg(unix)]
    #[test]
    fn get_file_name_percent_encodes_bytes_when_name_is_not_utf8() {
        use std::os::unix::ffi::OsStrExt;
        assert_eq!(get_file_name(Path::new(std::ffi::OsStr::from_bytes(b"base/caf\xE9.pk3"))), "caf%E9.pk3");
    }
}
