//! Installed mods, which are directories in the store with the game's directory structure.

use super::scan::{self, FileTree};
use crate::deploy::ListedPath;
use crate::resolver::{Availability, Layer, LayerOrigin, ModId, ResolutionReason};
use crate::{Progress, Result};

pub(crate) const MODS_DIRECTORY: &str = "mods";

const UNUSABLE_MOD_REASON: ResolutionReason =
    ResolutionReason::new("unusable-mod", "one of the mod's BigFiles does not suit this game");

pub(crate) fn format_mod_id(name: &str) -> ModId {
    ModId::new(format!("{MODS_DIRECTORY}/{name}"))
}

/// Scans the mod in `directory` against the `stock` files, reusing the unchanged files of `previous`.
pub(crate) fn scan_mod(
    directory: ListedPath,
    stock: &FileTree,
    previous: Option<&FileTree>,
    progress: &Progress,
) -> Result<(Layer, FileTree)> {
    let tree = FileTree::read(scan::list_files(&directory.content_path), previous, Some(stock), progress)?;
    let name = directory.get_name();
    let mut layer = Layer::new(
        format_mod_id(&name),
        name,
        LayerOrigin::Mod,
        directory.content_path,
        tree.entries.clone(),
    );
    layer.size_bytes = tree.compute_total_size();
    // One invalid BigFile excludes the whole mod, because a partial mod may break the game.
    layer.fault = tree.sources.iter().find_map(|source| {
        Some(format!("{}: {}", source.relative_path, source.error.as_ref()?.trim_end_matches('.')))
    });
    if layer.fault.is_some() {
        layer.availability = Availability::Unused(UNUSABLE_MOD_REASON);
    }
    Ok((layer, tree))
}
