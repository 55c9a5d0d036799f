//! Finds the enabled and disabled paks in a directory without opening them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::{BString, ByteSlice};
use foldhash::HashMap;

use super::{Pak, PakType};
use crate::Result;
use crate::deploy::{DryRunOverlay, ListedPath, is_read_only_directory};
use crate::model::GameConfig;
use crate::resolver::ModId;
use crate::state::Store;
use crate::state::disabled_name::{get_disabled_path, split_disabled_suffix};

/// The precedence of a pak's enabled copy, which outranks every disabled copy.
const ENABLED_PRECEDENCE: u32 = u32::MAX;

/// The longest file name that common file systems accept, in bytes.
const MAX_NAME_BYTES: usize = 255;

/// A directory from which an engine mounts paks.
pub(crate) struct PakDirectory {
    /// The role of its root.
    pub(crate) role: &'static str,
    /// The root's index in the engine's search order. Zero is searched first.
    pub(crate) root_rank: usize,
    /// Its path relative to the root, such as `baseq3`. Empty for the root itself.
    pub(crate) name: String,
    /// The game directory's index in the engine's search order. Zero is searched first.
    pub(crate) rank: usize,
    /// Its absolute path.
    pub(crate) path: PathBuf,
    /// Returns how the engine mounts a direct child, given the child's name and whether it is a directory.
    pub(crate) detect_pak_type: fn(&[u8], bool) -> Option<PakType>,
}

/// Lists the roots of `config` in the order of `roles`. A directory with several roles keeps only the first.
pub(crate) fn list_distinct_roots<'a>(
    config: &'a GameConfig,
    roles: &[&'static str],
) -> Vec<(&'static str, &'a Path)> {
    let mut seen = Vec::new();
    let mut roots: Vec<_> = roles.iter().filter_map(|&role| Some((role, config.get_root(role)?))).collect();
    roots.retain(|(_, path)| {
        let canonical_path = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
        let is_new = !seen.contains(&canonical_path);
        seen.push(canonical_path);
        is_new
    });
    roots
}

/// Lists the names of the subdirectories of `root` in sorted order, without the store.
pub(crate) fn list_subdirectories(root: &Path) -> Vec<String> {
    let entries = fs::read_dir(root).into_iter().flatten().flatten().filter(|entry| entry.path().is_dir());
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| name != Store::DIRECTORY_NAME);
    names.sort();
    names
}

/// Lists the paks in `directory` by name, followed by one pak for its loose files.
pub(crate) fn discover_paks(directory: PakDirectory, overlay: &DryRunOverlay) -> Result<Vec<Pak>> {
    // The copy that represents each name: the enabled one, or else the one with the highest copy number.
    let mut copies_by_name: HashMap<BString, (u32, PakType, PathBuf)> = HashMap::default();
    let mut highest_copy_numbers: HashMap<BString, u32> = HashMap::default();
    for ListedPath { path, content_path, is_directory } in overlay.list_directory(&directory.path)? {
        let (name, copy_number) =
            split_disabled_suffix(path.file_name().unwrap_or_default().as_encoded_bytes());
        if let Some(pak_type) = (directory.detect_pak_type)(name, is_directory) {
            if copy_number > 0 {
                let highest_copy_number = highest_copy_numbers.entry(name.into()).or_default();
                *highest_copy_number = copy_number.max(*highest_copy_number);
            }
            let precedence = if copy_number == 0 { ENABLED_PRECEDENCE } else { copy_number - 1 };
            if copies_by_name.get(name.as_bstr()).is_none_or(|(other, ..)| precedence > *other) {
                copies_by_name.insert(name.into(), (precedence, pak_type, content_path));
            }
        }
    }

    let prefix = [directory.role, &directory.name].join("/").trim_end_matches('/').to_owned();
    let directory = Arc::new(directory);
    let empty_listing = Arc::default();
    let is_read_only = !copies_by_name.is_empty() && is_read_only_directory(&directory.path);
    let create_pak = |id: String, name: BString, pak_type, path, enabled| {
        let highest_copy_number = highest_copy_numbers.get(&name).copied().unwrap_or_default();
        let rename_restriction = if is_read_only {
            Some("its folder is read-only")
        } else if enabled && is_disabled_name_too_long(&name, highest_copy_number.saturating_add(1)) {
            Some("its name is too long to rename. Shorten it")
        } else {
            None
        };
        Pak {
            id: ModId::new(id),
            name,
            pak_type,
            directory: directory.clone(),
            path,
            enabled,
            highest_copy_number,
            rename_restriction,
            listing: Arc::clone(&empty_listing),
        }
    };
    let packed = copies_by_name.into_iter().map(|(name, (precedence, pak_type, path))| {
        // Escaping keeps the ids of non-UTF-8 names distinct.
        let id = name
            .to_str()
            .map_or_else(|_| format!("{prefix}/{}", name.escape_bytes()), |name| format!("{prefix}/{name}"));
        create_pak(id, name, pak_type, path, precedence == ENABLED_PRECEDENCE)
    });
    let mut paks: Vec<Pak> = packed.collect();
    paks.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    paks.push(create_pak(prefix, BString::default(), PakType::Loose, directory.path.clone(), true));
    Ok(paks)
}

fn is_disabled_name_too_long(name: &[u8], copy_number: u32) -> bool {
    let suffix_length = get_disabled_path(Path::new("x"), copy_number).as_os_str().len() - 1;
    name.len() + suffix_length > MAX_NAME_BYTES
}
