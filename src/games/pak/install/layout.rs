//! Finds the roots of the content in a download from its paths alone.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::target::InstallTarget;
use crate::formats::download::DownloadEntry;

/// The extensions of the archives that are not paks.
pub(super) const ARCHIVE_EXTENSIONS: &[&str] = &["zip", "7z", "rar", "tar", "tgz", "gz"];
/// The extensions of an editor's or a compiler's input.
const SOURCE_EXTENSIONS: &[&str] =
    &["blend", "map", "psd", "xcf", "c", "cpp", "h", "asm", "q3asm", "def", "vcproj"];
/// The extensions of programs and of scripts for a shell.
const PROGRAM_EXTENSIONS: &[&str] =
    &["exe", "msi", "jar", "com", "bat", "cmd", "ps1", "sh", "command", "py", "pl"];
/// The directories from which mods execute configuration files, and which are therefore not wrappers.
const CONFIG_DIRECTORIES: &[&str] = &["cfg", "hud", "locs", "modes"];

/// A subtree of a download that has the game's directory structure.
pub(super) struct ContentTree<'a> {
    /// The leading directories to remove from each path. Empty at the top level.
    pub(crate) wrapper_directory: &'a str,
    /// The leading directories to add to each path, ending in `/`. Empty if none are missing.
    pub(crate) missing_prefix: String,
    pub(crate) files: Vec<&'a DownloadEntry>,
}

impl ContentTree<'_> {
    /// Returns whether the paths need no rewriting.
    pub(crate) fn has_correct_paths(&self) -> bool {
        self.wrapper_directory.is_empty() && self.missing_prefix.is_empty()
    }

    /// Returns the path of `entry` in the installed pak.
    pub(crate) fn get_engine_path(&self, entry: &DownloadEntry) -> Vec<u8> {
        let depth = self.wrapper_directory.split_terminator('/').count();
        let inner = entry.raw_path.splitn(depth + 1, |&byte| byte == b'/').last().unwrap_or_default();
        [self.missing_prefix.as_bytes(), inner].concat()
    }
}

/// The entries of one download, grouped by how they are installed.
#[derive(Default)]
pub(super) struct DownloadLayout<'a> {
    /// The paks, and the other archives that are outside every tree.
    pub(crate) archives: Vec<&'a DownloadEntry>,
    /// No tree contains another.
    pub(crate) trees: Vec<ContentTree<'a>>,
    /// The files that are neither archives nor part of a tree.
    pub(crate) unassigned_files: Vec<&'a DownloadEntry>,
}

/// Groups `entries`. `name` is the name of a directory download, which may itself be a content directory.
/// Without `may_guess`, only a content directory identifies a root.
pub(super) fn detect_layout<'a>(
    entries: &[&'a DownloadEntry],
    name: &str,
    may_guess: bool,
    target: &InstallTarget,
) -> DownloadLayout<'a> {
    let (paks, files): (Vec<&DownloadEntry>, Vec<_>) = entries.iter().partition(|entry| is_pak(&entry.path));
    let is_archive = |entry: &DownloadEntry| has_extension(&entry.path, ARCHIVE_EXTENSIONS);
    let has_archives = !paks.is_empty() || files.iter().any(|entry| is_archive(entry));
    // Next to a pak, a level screenshot is a sample and does not form a second mod.
    let is_sample =
        |entry: &DownloadEntry| has_archives && entry.path.to_ascii_lowercase().contains("levelshots/");
    let evidence: Vec<_> = files.iter().copied().filter(|entry| !is_sample(entry)).collect();
    let mut roots = find_content_roots(&evidence, target);
    let mut missing_prefix = String::new();
    if may_guess && !has_archives {
        if target.is_content_directory(name) && !roots.contains("") {
            roots = [""].into();
            missing_prefix = format!("{name}/");
        } else if roots.is_empty()
            && let Some((root, prefix)) = guess_root(&files, target)
        {
            roots.insert(root);
            missing_prefix = prefix.into();
        }
    }

    let mut layout = DownloadLayout { archives: paks, ..DownloadLayout::default() };
    let mut trees: BTreeMap<&str, Vec<&DownloadEntry>> = BTreeMap::new();
    for entry in files {
        let root = iter_parent_directories(&entry.path).find(|directory| roots.contains(directory));
        match root {
            Some(root) if !is_archive(entry) || find_wrapper_directory(entry, target).is_some() => {
                trees.entry(root).or_default().push(entry);
            }
            _ if is_archive(entry) => layout.archives.push(entry),
            _ => layout.unassigned_files.push(entry),
        }
    }
    let create_tree = |(wrapper_directory, files)| ContentTree {
        wrapper_directory,
        missing_prefix: missing_prefix.clone(),
        files,
    };
    layout.trees = trees.into_iter().map(create_tree).collect();
    layout
}

/// Returns the outermost directories that directly contain a content directory. If some are named like game
/// directories, the others hold sources or extras, and are omitted.
pub(super) fn find_content_roots<'a>(
    files: &[&'a DownloadEntry],
    target: &InstallTarget,
) -> BTreeSet<&'a str> {
    let content = files.iter().filter(|entry| is_content_file(&entry.path));
    let wrappers: BTreeSet<&str> =
        content.filter_map(|entry| find_wrapper_directory(entry, target)).collect();
    let is_outermost = |wrapper: &&str| {
        wrapper.is_empty() || !iter_parent_directories(wrapper).any(|parent| wrappers.contains(parent))
    };
    let mut roots: BTreeSet<&str> = wrappers.iter().copied().filter(is_outermost).collect();
    let is_in_game_directory =
        |root: &&str| root.split('/').any(|name| target.find_game_directory(name).is_some());
    if roots.iter().any(is_in_game_directory) {
        roots.retain(is_in_game_directory);
    }
    roots
}

/// Returns the part of `entry.path` before its first content directory. A pk3dir is always a root.
fn find_wrapper_directory<'a>(entry: &'a DownloadEntry, target: &InstallTarget) -> Option<&'a str> {
    iter_parent_directories(&entry.path).find(|directory| {
        let inner = entry.path[directory.len()..].trim_start_matches('/');
        get_extension(directory) == "pk3dir"
            || inner.split_once('/').is_some_and(|(first, _)| target.is_content_directory(first))
    })
}

/// Returns the root and the missing prefix of `files`, none of which is in a content directory.
fn guess_root<'a, 't>(files: &[&'a DownloadEntry], target: &'t InstallTarget) -> Option<(&'a str, &'t str)> {
    if let Some(map) = files.iter().find(|entry| get_extension(&entry.path) == "bsp") {
        return Some((get_parent_directory(&map.path), "maps/"));
    }
    let configs: Vec<_> = files.iter().filter(|entry| target.is_top_level_file(&entry.path)).collect();
    let Some(first_config) = configs.first() else { return match_stock_paths(files, target) };
    let is_wrapper = |directory: &&str| {
        let name = get_last_component(directory).to_ascii_lowercase();
        !CONFIG_DIRECTORIES.contains(&name.as_str())
            && configs.iter().all(|entry| is_inside(&entry.path, directory))
    };
    Some((iter_parent_directories(&first_config.path).take_while(is_wrapper).last()?, ""))
}

/// Finds the wrapper directory and missing prefix that map the most `files` to stock paths, as for
/// `SMG/Weapon.kv6` or a bare `Sight.tga`. Returns `None` on a tie.
fn match_stock_paths<'a, 't>(
    files: &[&'a DownloadEntry],
    target: &'t InstallTarget,
) -> Option<(&'a str, &'t str)> {
    let mut by_name: HashMap<String, HashSet<&str>> = HashMap::new();
    for &path in &target.stock_paths {
        let name = path.rsplit('/').next().unwrap_or_default();
        by_name.entry(name.to_ascii_lowercase()).or_default().insert(path);
    }
    // For each mapping, the number of matching files and of matching path components.
    let mut votes: HashMap<(&str, &str), (usize, usize)> = HashMap::new();
    for entry in files.iter().filter(|entry| !is_non_content(&entry.path)) {
        for stock in by_name.get(&entry.get_file_name().to_ascii_lowercase()).into_iter().flatten() {
            let pairs = entry.path.rsplit('/').zip(stock.rsplit('/'));
            let common_suffix: Vec<_> = pairs
                .take_while(|(entry_component, stock_component)| {
                    entry_component.eq_ignore_ascii_case(stock_component)
                })
                .collect();
            let length = common_suffix.iter().map(|(part, _)| part.len() + 1).sum::<usize>() - 1;
            let wrapper = entry.path[..entry.path.len() - length].trim_end_matches('/');
            let (file_count, component_count) =
                votes.entry((wrapper, &stock[..stock.len() - length])).or_default();
            *file_count += 1;
            *component_count += common_suffix.len();
        }
    }
    let best_vote = votes.values().max()?;
    let mut best_mappings = votes.iter().filter(|(_, vote)| *vote == best_vote).map(|(mapping, _)| *mapping);
    let mapping = best_mappings.next()?;
    best_mappings.next().is_none().then_some(mapping)
}

/// Yields the empty string, `a` and `a/b` for the path `a/b/c`.
pub(super) fn iter_parent_directories(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    std::iter::once("").chain(path.match_indices('/').map(|(end, _)| &path[..end]))
}

pub(super) fn get_parent_directory(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub(super) fn get_last_component(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// Returns whether `path` is `directory` or lies below it. The empty `directory` contains every path.
pub(super) fn is_inside(path: &str, directory: &str) -> bool {
    directory.is_empty()
        || path.strip_prefix(directory).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(super) fn is_pak(path: &str) -> bool {
    has_extension(path, &["pak", "pk3"])
}

pub(super) fn is_program(path: &str) -> bool {
    has_extension(path, PROGRAM_EXTENSIONS)
}

/// Returns whether `path` is documentation, metadata or a source file.
pub(super) fn is_non_content(path: &str) -> bool {
    has_extension(path, SOURCE_EXTENSIONS) || crate::games::pak::is_non_content(path.as_bytes())
}

fn is_content_file(path: &str) -> bool {
    !is_non_content(path) && !is_program(path) && !is_pak(path) && !get_extension(path).is_empty()
}

/// Returns whether `path` has one of the lower-case `extensions`, in any case.
pub(super) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    extensions.contains(&get_extension(path).as_str())
}

/// Returns the extension of `path` in lower case, without the dot.
pub(super) fn get_extension(path: &str) -> String {
    get_last_component(path).rsplit_once('.').map_or_default(|(_, extension)| extension.to_ascii_lowercase())
}
