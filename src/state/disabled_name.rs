//! The file names of disabled paks.
//!
//! A disabled pak is renamed to `NAME.disabled`. If the game downloads it again, disabling that copy gives
//! `NAME.2.disabled`. The highest number is enabled first, so every rename is reversible.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

/// The suffix of a disabled pak's file name.
pub(crate) const DISABLED_SUFFIX: &str = ".disabled";

/// Splits `file_name` into the pak's enabled name and its copy number, which is zero for an enabled pak.
pub(crate) fn split_disabled_suffix(file_name: &[u8]) -> (&[u8], u32) {
    let Some(name) = file_name.strip_suffix(DISABLED_SUFFIX.as_bytes()) else { return (file_name, 0) };
    let numbered = name
        .rsplit_once_str(".")
        .and_then(|(name, number)| Some((name, number.to_str().ok()?.parse().ok()?)));
    numbered.filter(|&(_, number)| number > 1).unwrap_or((name, 1))
}

/// Returns the path that the pak at `path` gets when its state is set to `enabled`.
pub(crate) fn get_toggled_path(path: &Path, enabled: bool) -> PathBuf {
    let enabled_path = match split_disabled_suffix(path.as_os_str().as_encoded_bytes()).1 {
        0 => path.into(),
        1 => path.with_extension(""),
        _ => path.with_extension("").with_extension(""),
    };
    if enabled {
        return enabled_path;
    }
    generate_disabled_paths(enabled_path).find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

/// Iterates over the existing disabled copies of the pak at `path`.
pub(crate) fn iter_disabled_copies(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    generate_disabled_paths(get_toggled_path(path, true)).take_while(|name| name.symlink_metadata().is_ok())
}

fn generate_disabled_paths(enabled_path: PathBuf) -> impl Iterator<Item = PathBuf> {
    (1..).map(move |copy_number| get_disabled_path(&enabled_path, copy_number))
}

/// Returns the path of the disabled copy of `enabled_path` that has `copy_number`, which starts at one.
pub(crate) fn get_disabled_path(enabled_path: &Path, copy_number: u32) -> PathBuf {
    match copy_number {
        1 => get_first_disabled_path(enabled_path),
        _ => enabled_path.with_added_extension(format!("{copy_number}{DISABLED_SUFFIX}")),
    }
}

/// Returns `enabled_path` with [`DISABLED_SUFFIX`] appended.
pub(crate) fn get_first_disabled_path(enabled_path: &Path) -> PathBuf {
    enabled_path.with_added_extension(&DISABLED_SUFFIX[1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn split_disabled_suffix_returns_copy_number_when_it_is_above_one() {
        for (file_name, expected_name, expected_number) in [
            ("a.pk3", "a.pk3", 0),
            ("a.pk3.disabled", "a.pk3", 1),
            ("a.pk3.2.disabled", "a.pk3", 2),
            ("a.pk3.1.disabled", "a.pk3.1", 1),
        ] {
            assert_eq!(
                split_disabled_suffix(file_name.as_bytes()),
                (expected_name.as_bytes(), expected_number)
            );
        }
    }

    #[test]
    fn get_toggled_path_removes_copy_number_when_enabling() {
        assert_eq!(get_toggled_path(Path::new("base/a.pk3.3.disabled"), true), Path::new("base/a.pk3"));
    }
}
