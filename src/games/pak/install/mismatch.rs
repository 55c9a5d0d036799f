//! Detects a download that is empty or was made for another game.

use std::collections::HashSet;

use super::layout::{DownloadLayout, get_extension, is_pak};
use super::target::InstallTarget;
use crate::formats::download::{Download, DownloadEntry};
use crate::intents::detect_mod_formats;

/// The stems of the top-level files of a pk3 for a Doom source port.
const DOOM_LUMP_NAMES: &[&str] =
    &["decorate", "zscript", "mapinfo", "zmapinfo", "gameinfo", "sndinfo", "gldefs"];

/// Returns why `download`, called `name`, is refused, if it is empty or its files identify only other games.
pub(super) fn find_mismatch(
    download: &Download,
    name: &str,
    layout: &DownloadLayout,
    target: &InstallTarget,
) -> Option<String> {
    if download.entries().is_empty() {
        return Some("it has no files in it.".into());
    }
    let kinds = target.snapshot.known_kinds;
    let target_format = target.snapshot.kind.mod_format;
    let mut detected_formats = detect_mod_formats(download, kinds);
    // Nested paks are checked when they are visited.
    detected_formats.retain(|(_, path)| !is_pak(path));
    if detected_formats.is_empty() && layout.archives.is_empty() {
        if let Some(entry) = download.entries().iter().find(|entry| is_doom_file(entry)) {
            return Some(format!(
                "it is a mod for Doom, not for {}, judging by {}.",
                target.game_name, entry.path
            ));
        }
        // The download's extension is weak evidence, which a path of a stock file overrides.
        if let Some(kind) = kinds.iter().find(|kind| kind.mod_format.matches_path(name))
            && kind.mod_format != target_format
            && !replaces_stock_file(layout, target)
        {
            detected_formats.push((kind.mod_format, "its name"));
        }
    }
    if detected_formats.iter().any(|&(mod_format, _)| mod_format == target_format) {
        return None;
    }
    let (other_format, evidence) = detected_formats.first()?;
    Some(other_format.format_mismatch_message(evidence, target.game_name))
}

fn is_doom_file(entry: &DownloadEntry) -> bool {
    let stem = entry.path.split('.').next().unwrap_or_default().to_ascii_lowercase();
    get_extension(&entry.path) == "wad" || DOOM_LUMP_NAMES.contains(&stem.as_str())
}

fn replaces_stock_file(layout: &DownloadLayout, target: &InstallTarget) -> bool {
    let stock_keys: HashSet<Vec<u8>> = target.collect_stock_keys();
    let mut paths =
        layout.trees.iter().flat_map(|tree| tree.files.iter().map(|file| tree.get_engine_path(file)));
    paths.any(|path| stock_keys.contains(&path.to_ascii_lowercase()))
}
