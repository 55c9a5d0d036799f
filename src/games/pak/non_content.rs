//! Identifies the documentation and operating system metadata in paks, which no engine loads.

use bstr::ByteSlice;

/// Substrings of the names of text documents. Engines do load other `.txt` files, such as `scripts/bots.txt`.
const DOCUMENT_NAME_PATTERNS: &[&str] = &[
    "readme",
    "read me",
    "read_me",
    "licen",
    "copying",
    "copyright",
    "credits",
    "changelog",
    "changes",
    "authors",
    "gpl",
    "shaderlist",
];
const DOCUMENT_EXTENSIONS: &[&str] = &["md", "htm", "html", "pdf", "doc", "docx", "rtf", "nfo", "diz", "url"];
const OS_METADATA_FILES: &[&str] = &["thumbs.db", "desktop.ini", ".ds_store"];

/// Returns whether `key` names documentation or operating system metadata.
pub(crate) fn is_non_content(key: &[u8]) -> bool {
    let name = key.rsplit(|&byte| byte == b'/' || byte == b'\\').next().unwrap_or(key);
    let (stem, extension) = name.rsplit_once_str(".").unwrap_or((name, b"txt"));
    let matches_any =
        |text: &[u8], words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()));
    if matches_any(extension, &["txt", "1st"]) {
        let stem = stem.to_ascii_lowercase();
        return DOCUMENT_NAME_PATTERNS.iter().any(|word| stem.contains_str(word));
    }
    matches_any(extension, DOCUMENT_EXTENSIONS)
        || matches_any(name, OS_METADATA_FILES)
        || key.starts_with(b"__MACOSX/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_non_content_distinguishes_text_files_by_name() {
        assert!(is_non_content(b"docs\\ReadMe.TXT"));
        assert!(is_non_content(b"LICENSE"));
        assert!(!is_non_content(b"scripts/bots.txt"));
    }
}
