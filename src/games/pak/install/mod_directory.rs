//! Recognizes the directories of a download that an engine mounts as a mod, and which are installed whole.

use std::collections::{BTreeMap, BTreeSet};

use super::grouping::is_numbered;
use super::layout::{
    self, ARCHIVE_EXTENSIONS, get_extension, get_last_component, get_parent_directory, has_extension,
    is_inside, is_pak, iter_parent_directories,
};
use super::target::InstallTarget;
use crate::formats::download::{Download, DownloadEntry};

/// A directory with more paks than this for each pak of game code is a collection, and not a mod.
const MAX_PAKS_PER_CODE_PAK: usize = 8;

/// The evidence that the direct children of one directory provide.
#[derive(Default)]
struct DirectoryEvidence {
    pak_count: usize,
    /// The number of paks that contain game code or have a numbered name.
    code_pak_count: usize,
    /// Whether there is a description or a native module, which no engine reads from a pak.
    has_marker_file: bool,
    has_config: bool,
}

/// Returns the outermost mod directories of `download`, whose top level is called `top_name`. `has_code`
/// returns whether a pak entry contains game code.
pub(super) fn find_mod_directories<'a>(
    download: &'a Download,
    top_name: &str,
    has_code: impl Fn(&DownloadEntry) -> bool,
    target: &InstallTarget,
) -> Vec<&'a str> {
    let Some(game_directories) = target.game_directories else { return Vec::new() };
    let mut evidence_by_directory: BTreeMap<&str, DirectoryEvidence> = BTreeMap::new();
    for entry in download.entries() {
        let evidence = evidence_by_directory.entry(get_parent_directory(&entry.path)).or_default();
        let name = entry.get_file_name();
        if is_pak(name) {
            evidence.pak_count += 1;
            evidence.code_pak_count += usize::from(has_code(entry) || is_numbered(&name[..name.len() - 4]));
        }
        evidence.has_marker_file |= is_marker_file(name);
        evidence.has_config |= target.is_top_level_file(name);
    }
    let content_roots = layout::find_content_roots(&download.entries().iter().collect::<Vec<_>>(), target);
    let find_known_name = |directory: &str| {
        target.find_game_directory(if directory.is_empty() {
            top_name
        } else {
            get_last_component(directory)
        })
    };
    let known_directories = evidence_by_directory
        .keys()
        .chain(&content_roots)
        .filter(|path| !path.is_empty() && find_known_name(path).is_some());
    let installation_roots: BTreeSet<&str> =
        known_directories.map(|path| get_parent_directory(path)).collect();

    let mut directories: BTreeSet<&str> = BTreeSet::new();
    for (&directory, evidence) in &evidence_by_directory {
        let known_name = find_known_name(directory);
        let is_below = |roots: &BTreeSet<&str>| {
            !directory.is_empty() && iter_parent_directories(directory).any(|parent| roots.contains(parent))
        };
        let is_mod = if evidence.pak_count == 0 {
            evidence.has_marker_file
                && (evidence.has_config || has_content_directory(download, directory, target))
                && !is_below(&content_roots)
        } else {
            // The top level of an archive is named after the archive, which is weak evidence of a directory.
            let is_named = !directory.is_empty() || download.path().is_dir();
            evidence.has_marker_file
                || is_named && known_name.is_some()
                || is_named && evidence.pak_count <= MAX_PAKS_PER_CODE_PAK * evidence.code_pak_count
        };
        if is_mod
            && known_name.as_deref() != Some(game_directories.base)
            && get_extension(if directory.is_empty() { top_name } else { directory }) != "pk3dir"
            && !installation_roots.contains(directory)
            && !is_below(&directories)
        {
            directories.insert(directory);
        }
    }
    directories.into_iter().collect()
}

fn has_content_directory(download: &Download, directory: &str, target: &InstallTarget) -> bool {
    let entries = download.entries().iter().filter(|entry| is_inside(&entry.path, directory));
    let mut children =
        entries.filter_map(|entry| entry.path[directory.len()..].trim_start_matches('/').split_once('/'));
    children.any(|(name, _)| target.is_content_directory(name))
}

fn is_marker_file(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_module = ["qagame", "game", "cgame", "ui"].iter().any(|module| name.starts_with(module));
    name == "description.txt" || is_module && has_extension(&name, &["so", "dll", "dylib"])
}

/// Splits the `files` of the mod directory `directory` into its own files and its bundled tools. A tool is a
/// program, an archive, or a subdirectory that holds an executable.
pub(super) fn partition_tools<'a>(
    directory: &str,
    files: Vec<&'a DownloadEntry>,
    target: &InstallTarget,
) -> (Vec<&'a DownloadEntry>, Vec<&'a DownloadEntry>) {
    let executables = files.iter().filter(|entry| has_extension(&entry.path, &["exe", "msi", "jar"]));
    let tool_directories: BTreeSet<&str> = executables
        .map(|entry| get_parent_directory(&entry.path))
        .filter(|parent| *parent != directory && !target.is_content_directory(get_last_component(parent)))
        .collect();
    files.into_iter().partition(|entry| {
        !layout::is_program(&entry.path)
            && !has_extension(&entry.path, ARCHIVE_EXTENSIONS)
            && !iter_parent_directories(&entry.path).any(|parent| tool_directories.contains(parent))
    })
}
