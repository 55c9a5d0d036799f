//! Maps each file of a download to its path in the game.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::fold_case;
use super::scan::{FileTree, is_bigfile};
use crate::games::pak::is_non_content;
use crate::state::Store;

/// The paths of FMTK, the FUEL script loader. A stock game has none of them.
const FMTK_PATH_PREFIXES: [&str; 3] = ["mods/lua/", "mods/native/", "fmtk.exe"];

/// For each file below one wrapper directory, its index in the download and its path in the game.
pub(crate) type PathMappings = Vec<(usize, String)>;

/// The paths of one download, mapped to paths in the game.
pub(crate) struct InstallLayout<'a> {
    /// By wrapper directory, which is empty or ends in `/`.
    pub(crate) mappings_by_wrapper: BTreeMap<&'a str, PathMappings>,
    pub(crate) unmapped_paths: Vec<&'a str>,
}

impl<'a> InstallLayout<'a> {
    pub(crate) fn from_paths(paths: &[&'a str], stock: &FileTree) -> Self {
        let top_directories = stock
            .sources
            .iter()
            .filter_map(|source| Some(fold_case(source.relative_path.split_once('/')?.0) + "/"));
        let top_directories: HashSet<String> = top_directories.collect();
        let mut by_name: HashMap<String, Vec<&str>> = HashMap::default();
        for source in &stock.sources {
            by_name
                .entry(fold_case(split_file_name(&source.relative_path).1))
                .or_default()
                .push(&source.relative_path);
        }

        // Tests for whether a path suffix is a path in the game, most reliable first.
        let heuristics: [&dyn Fn(&str) -> bool; 4] = [
            &|suffix| FMTK_PATH_PREFIXES.iter().any(|prefix| fold_case(suffix).starts_with(prefix)),
            &|suffix| suffix.contains('/') && stock.find_source(suffix).is_some(),
            &|suffix| {
                suffix.find('/').is_some_and(|index| top_directories.contains(&fold_case(&suffix[..=index])))
            },
            &|suffix| stock.find_source(suffix).is_some() && !is_non_content(suffix.as_bytes()),
        ];
        let find_anchor = |path: &'a str| {
            heuristics
                .iter()
                .find_map(|heuristic| iter_path_splits(path).find(|(_, suffix)| heuristic(suffix)))
        };
        let anchors: Vec<_> = paths.iter().map(|path| find_anchor(path)).collect();
        let wrappers: HashSet<&str> = anchors.iter().flatten().map(|&(wrapper, _)| wrapper).collect();

        let mut layout = Self { mappings_by_wrapper: BTreeMap::new(), unmapped_paths: Vec::new() };
        for (index, (&path, anchor)) in paths.iter().zip(anchors).enumerate() {
            let (directory, name) = split_file_name(path);
            let sibling_match = iter_path_splits(path).rfind(|(wrapper, _)| wrappers.contains(wrapper));
            // Many downloads omit the directories, so a unique file name also identifies a stock file.
            let name_match = match by_name.get(&fold_case(name)).map(Vec::as_slice) {
                Some(&[unique_path])
                    if is_bigfile(name) || sibling_match.is_none() && !is_non_content(name.as_bytes()) =>
                {
                    Some((directory, unique_path))
                }
                _ => None,
            };
            match anchor
                .or(name_match)
                .or(sibling_match)
                .filter(|(_, target_path)| !fold_case(target_path).starts_with(Store::DIRECTORY_NAME))
            {
                Some((wrapper, target_path)) => {
                    layout.mappings_by_wrapper.entry(wrapper).or_default().push((index, target_path.into()))
                }
                None if is_non_content(path.as_bytes()) => {}
                None => layout.unmapped_paths.push(path),
            }
        }
        layout
    }

    /// Returns, for each wrapper directory, whether its files are disjoint from those of the earlier
    /// compatible ones.
    pub(crate) fn compute_compatibility(&self) -> Vec<bool> {
        let mut used_paths = HashSet::default();
        let is_compatible = |mappings: &PathMappings| {
            let target_paths = mappings
                .iter()
                .map(|(_, target_path)| fold_case(target_path))
                .filter(|target_path| !is_non_content(target_path.as_bytes()));
            let target_paths: HashSet<_> = target_paths.collect();
            let is_compatible = target_paths.is_disjoint(&used_paths);
            if is_compatible {
                used_paths.extend(target_paths);
            }
            is_compatible
        };
        self.mappings_by_wrapper.values().map(is_compatible).collect()
    }
}

/// Yields every split of `path` into a wrapper directory and a suffix, shortest wrapper first.
fn iter_path_splits(path: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    [0].into_iter()
        .chain(path.match_indices('/').map(|(index, _)| index + 1))
        .map(|index| path.split_at(index))
}

fn split_file_name(path: &str) -> (&str, &str) {
    iter_path_splits(path).next_back().unwrap_or(("", path))
}
