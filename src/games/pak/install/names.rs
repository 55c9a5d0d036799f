//! Derives the file names of installed paks from the names in a download.

use super::PakInstallRules;
use super::layout::{ARCHIVE_EXTENSIONS, get_extension, get_last_component, get_parent_directory};
use crate::formats::download::{Download, find_portability_error};
use crate::get_file_name;
use crate::state::disabled_name::DISABLED_SUFFIX;

const MAX_STEM_BYTES: usize = 200;
/// The names of directories that hold several mods, and so are not part of a mod's name.
const COLLECTION_NAMES: &[&str] = &["src", "source", "mods", "paks", "downloads"];

/// The parts of the name of an archive or directory.
pub(super) struct ArchiveName {
    /// The name without `.disabled`.
    pub(crate) file_name: String,
    /// The name without any archive extensions, such as both of `a.pk3.zip`.
    pub(crate) stem: String,
    /// Whether one of those extensions is that of the game's paks.
    pub(crate) has_pak_extension: bool,
    /// Whether the only one is `zip`.
    pub(crate) is_plain_zip: bool,
}

impl ArchiveName {
    pub(crate) fn parse(download: &Download, rules: &PakInstallRules) -> Self {
        let file_name = get_file_name(download.display_path()).trim_end_matches(DISABLED_SUFFIX).to_owned();
        let mut stem = file_name.as_str();
        let mut extensions = Vec::new();
        while let extension = get_extension(stem)
            && ["pak", "pk3", "pk3dir", "bsp"]
                .iter()
                .chain(ARCHIVE_EXTENSIONS)
                .any(|known| *known == extension)
        {
            stem = &stem[..stem.len() - extension.len() - 1];
            extensions.push(extension);
        }
        Self {
            stem: stem.into(),
            has_pak_extension: extensions
                .iter()
                .any(|extension| [rules.extension, "pk3dir"].contains(&&**extension)),
            is_plain_zip: extensions == ["zip"],
            file_name,
        }
    }

    /// Returns the stem of the pak that is made of this archive's directory `wrapper`.
    pub(crate) fn derive_pak_stem(&self, wrapper: &str, is_only_tree: bool) -> String {
        let stem = &self.stem;
        let wrapper_name = get_last_component(wrapper);
        let parent_name = match get_parent_directory(wrapper) {
            "" => stem,
            parent => get_last_component(parent),
        };
        sanitize_file_name(&match wrapper_name.strip_suffix(".pk3dir") {
            Some(pk3dir_stem) => pk3dir_stem.into(),
            None if is_only_tree || wrapper.is_empty() || wrapper_name == stem => stem.into(),
            None if COLLECTION_NAMES.contains(&parent_name.to_lowercase().as_str()) => wrapper_name.into(),
            None => format!("{stem}-{wrapper_name}"),
        })
    }
}

/// Converts `name` to a file name that is valid on every platform and does not start with a dot.
pub(super) fn sanitize_file_name(name: &str) -> String {
    let sanitize_character = |character: char| {
        if find_portability_error(&format!("_{character}_")).is_some() { '_' } else { character }
    };
    let mut name: String = name.chars().map(sanitize_character).collect();
    name.truncate(name.floor_char_boundary(MAX_STEM_BYTES));
    let name = name.trim_matches(['.', ' ']);
    if find_portability_error(name).is_some() { format!("_{name}") } else { name.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sanitize_file_name_returns_portable_name_when_input_is_reserved_or_hidden() {
        assert_eq!(sanitize_file_name(".a:b "), "a_b");
        assert_eq!(sanitize_file_name("CON"), "_CON");
    }
}
