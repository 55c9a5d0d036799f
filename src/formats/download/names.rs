//! Validates and normalizes the paths of a download.

use super::{DownloadEntry, PathNormalizations, RawEntry, RawEntryKind};

const MAX_PATH_BYTES: usize = 1024;
const MAX_NAME_BYTES: usize = 255;

/// Converts `raw_entries` to file entries with normalized paths. The error is the reason to reject the
/// download.
pub(super) fn validate_entries(
    raw_entries: Vec<RawEntry>,
) -> Result<(Vec<DownloadEntry>, PathNormalizations), String> {
    let mut entries = Vec::new();
    let mut normalizations = PathNormalizations::default();
    for (index, RawEntry { name, raw_name, size, kind }) in raw_entries.into_iter().enumerate() {
        if name.len() > MAX_PATH_BYTES {
            return Err(format!("it holds a path longer than {MAX_PATH_BYTES} bytes, which no game loads."));
        }
        let components: Vec<_> =
            name.split(['/', '\\']).filter(|component| !matches!(*component, "" | ".")).collect();
        let has_drive = matches!(name.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
        if name.starts_with(['/', '\\']) && !components.is_empty() || has_drive || components.contains(&"..")
        {
            return Err(format!("{name:?} would escape the mod's folder. Do not trust this download."));
        }
        if components.iter().any(|component| is_ignored_name(component)) {
            normalizations.removed_apple_double_files |=
                components.iter().any(|component| is_apple_double(component));
            continue;
        }
        if kind == RawEntryKind::Link {
            return Err(format!("{name:?} is a link, not a file. Replace it with the file it stands for."));
        }
        if kind == RawEntryKind::Directory || components.is_empty() || name.ends_with(['/', '\\']) {
            continue;
        }
        let path = components.join("/");
        normalizations.removed_redundant_separators |= path.len() != name.len();
        let raw_components = raw_name.split(|byte| matches!(byte, b'/' | b'\\'));
        let raw_components: Vec<_> =
            raw_components.filter(|component| !matches!(component, [] | [b'.'])).collect();
        entries.push(DownloadEntry { path, raw_path: raw_components.join(&b'/'), size, index });
    }
    Ok((entries, normalizations))
}

/// Returns whether `name` is metadata of a file manager or version control system.
pub(super) fn is_ignored_name(name: &str) -> bool {
    const IGNORED_NAMES: [&str; 5] = [".DS_Store", "Thumbs.db", "desktop.ini", ".git", ".svn"];
    is_apple_double(name) || IGNORED_NAMES.iter().any(|ignored_name| name.eq_ignore_ascii_case(ignored_name))
}

fn is_apple_double(name: &str) -> bool {
    name == "__MACOSX" || name.starts_with("._")
}

/// Returns why `name` is not a valid file name on every operating system, as a predicate that follows the
/// name in a message. The rules are the same on all systems, so that mods are portable.
pub(crate) fn find_portability_error(name: &str) -> Option<&'static str> {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']
    );
    if is_device {
        Some("has a name that Windows reserves for a device")
    } else if name.contains(|c: char| c.is_ascii_control() || r#"<>:"/\|?*"#.contains(c)) {
        Some("has a character that Windows forbids in a name")
    } else if name.is_empty() || name.ends_with(['.', ' ']) {
        Some("has a name that ends in a dot or a space, which Windows drops")
    } else if name.len() > MAX_NAME_BYTES {
        Some("has a name longer than 255 bytes")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn validate_paths(names: &[&str]) -> Result<Vec<String>, String> {
        let create_entry = |&name: &&str| RawEntry {
            name: name.into(),
            raw_name: name.into(),
            size: 0,
            kind: RawEntryKind::File,
        };
        let (entries, _) = validate_entries(names.iter().map(create_entry).collect())?;
        Ok(entries.into_iter().map(|entry| entry.path).collect())
    }

    #[test]
    fn validate_entries_normalizes_path_when_separators_are_redundant() {
        assert_eq!(validate_paths(&["./a//b\\c.tga", "a/", "a/._c.tga"]), Ok(vec!["a/b/c.tga".into()]));
    }

    #[test]
    fn validate_entries_fails_when_path_escapes_root() {
        for name in ["../a", "a\\..\\b", "/a", "C:a"] {
            assert!(validate_paths(&[name]).is_err(), "{name}");
        }
    }

    #[test]
    fn find_portability_error_returns_reason_when_stem_is_device_name() {
        assert!(find_portability_error("com1.txt").is_some());
        assert_eq!(find_portability_error("com10.txt"), None);
    }
}
