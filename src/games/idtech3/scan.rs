//! Discovers, lists and sorts the mounts of an installation.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::assets::{GameAssets, renderer};
use super::{Engine, EngineFactory, IdTech3Game, Mount, checksum, launch, paths, plan};
use crate::Result;
use crate::deploy::DryRunOverlay;
use crate::games::pak::{self, Pak, PakDirectory, PakSet, PakType, patch};
use crate::model::{Game, GameInfo, ScanContext};
use crate::resolver::Precedence;

/// The role and the path of one root directory.
pub(super) type SearchRoot = (&'static str, PathBuf);

impl IdTech3Game {
    /// Scans the installation of `context` with the engine that `engine_factory` configures. Listings and
    /// checksums of unchanged paks are reused from `previous`.
    pub(crate) fn scan_installation(
        context: ScanContext<'_>,
        engine_factory: EngineFactory,
        previous: Option<&Self>,
    ) -> Result<Arc<dyn Game>> {
        let engine = engine_factory(context.config);
        let roots = pak::list_distinct_roots(context.config, engine.spec.roots);
        let roots: Vec<SearchRoot> = roots.into_iter().map(|(role, path)| (role, path.into())).collect();
        let Some((_, home_directory)) = roots.get(find_home_rank(&roots)) else {
            return Err(context.config.build_missing_directory_error());
        };

        let mut discovered_paks = discover_paks(&engine, &roots, context.overlay)?;
        patch::exclude_generated_patches(&mut discovered_paks, home_directory)?;
        let paks = PakSet::read_listings(
            discovered_paks,
            engine.spec.listing_rules,
            previous.map_or(&PakSet::default(), |game| &game.paks),
            context.progress,
        )?;
        let mounts = build_mounts(&engine, &paks, previous);
        let asset_rules = renderer::select_asset_rules(&engine, context.config, &mounts);
        Ok(Arc::new(Self {
            assets: GameAssets::new(&engine, asset_rules, previous.map(|game| &game.assets)),
            info: GameInfo {
                watched_directories: roots.iter().map(|(_, path)| path.clone()).collect(),
                loads_new_paks: true,
                note_heading: Some("Checksum"),
                remark: engine.remark.clone(),
                log_paths: super::log::list_log_paths(&engine, context.config),
                parse_log: Some(super::log::parse_log),
                ..GameInfo::new(home_directory)
            },
            layers: mounts.iter().map(|mount| Arc::new(mount.to_layer())).collect(),
            index_by_id: mounts
                .iter()
                .enumerate()
                .map(|(index, mount)| (mount.pak.id.clone(), index))
                .collect(),
            patch_rules: plan::build_patch_rules(&engine, &roots),
            launch_spec: launch::build_launch_spec(&engine, context.config),
            paks,
            engine,
            mounts,
            engine_factory,
        }))
    }
}

/// Returns the rank of the root that contains the store and receives mods.
pub(super) fn find_home_rank(roots: &[SearchRoot]) -> usize {
    roots.iter().position(|&(role, _)| role == "home").unwrap_or(0)
}

/// Describes the game directory `name` of the root at `root_rank`, whether or not it exists. All inactive
/// directories share the rank after the last search directory.
pub(super) fn build_pak_directory(
    engine: &Engine,
    roots: &[SearchRoot],
    root_rank: usize,
    name: &str,
) -> PakDirectory {
    let (role, root) = &roots[root_rank];
    let is_case_sensitive = engine.spec.listing_rules.case_sensitive_disk;
    let matches_name =
        |other: &String| if is_case_sensitive { other == name } else { other.eq_ignore_ascii_case(name) };
    let directories = &engine.search_directories;
    PakDirectory {
        role,
        root_rank,
        name: name.into(),
        rank: directories.iter().position(matches_name).unwrap_or(directories.len()),
        path: root.join(name),
        detect_pak_type: paths::detect_pak_type,
    }
}

/// Discovers the paks of every game directory. Inactive directories are included so that their paks can be
/// toggled and restored, but an error in one of them is ignored.
fn discover_paks(engine: &Engine, roots: &[SearchRoot], overlay: &DryRunOverlay) -> Result<Vec<Pak>> {
    let mut discovered_paks = Vec::new();
    for directory in list_distinct_directories(engine, roots, overlay) {
        let is_searched = directory.rank < engine.search_directories.len();
        let mut paks = match pak::discover_paks(directory, overlay) {
            Ok(paks) => paks,
            Err(error) if is_searched => return Err(error),
            Err(_) => continue,
        };
        add_downloaded_paks(engine, &mut paks, overlay);
        engine.hook.add_nested_paks(&mut paks, overlay);
        if !is_searched && !engine.spec.lists_inactive_loose_files {
            paks.retain(|pak| pak.pak_type != PakType::Loose);
        }
        discovered_paks.append(&mut paks);
    }
    Ok(discovered_paks)
}

/// Extends `paks`, the contents of one game directory, with those of its download directory.
fn add_downloaded_paks(engine: &Engine, paks: &mut Vec<Pak>, overlay: &DryRunOverlay) {
    let Some(rules) = engine.spec.search.download_directory else { return };
    let Some(loose_files) = paks.last_mut() else { return };
    let parent = loose_files.directory.clone();
    if rules.is_base_game_only && !parent.name.eq_ignore_ascii_case(&engine.settings.base_game) {
        return;
    }
    loose_files.directory = Arc::new(PakDirectory {
        name: parent.name.clone(),
        path: parent.path.clone(),
        detect_pak_type: rules.detect_parent_pak_type,
        ..*parent
    });
    let directory = PakDirectory {
        name: format!("{}/{}", parent.name, rules.name),
        path: parent.path.join(rules.name),
        ..*parent
    };
    // An unreadable download directory mounts nothing.
    paks.extend(pak::discover_paks(directory, overlay).unwrap_or_default());
}

/// Lists the game directories of `roots`. One that is linked under several names is listed under the name
/// that the engine searches first, or else under its real name.
fn list_distinct_directories(
    engine: &Engine,
    roots: &[SearchRoot],
    overlay: &DryRunOverlay,
) -> Vec<PakDirectory> {
    let mut directories = Vec::new();
    for (root_rank, (_, root)) in roots.iter().enumerate() {
        let mut names = pak::list_subdirectories(root);
        names.extend(overlay.list_new_subdirectories(root));
        directories.extend(names.iter().map(|name| build_pak_directory(engine, roots, root_rank, name)));
    }
    directories
        .sort_by_cached_key(|directory| (directory.rank, directory.root_rank, directory.path.is_symlink()));
    let mut canonical_paths = HashSet::default();
    directories.retain(|directory| {
        canonical_paths.insert(directory.path.canonicalize().unwrap_or_else(|_| directory.path.clone()))
    });
    directories.sort_by(|a, b| (a.root_rank, &a.name).cmp(&(b.root_rank, &b.name)));
    directories
}

/// Returns the mounts of `paks` and of their libraries, highest first.
fn build_mounts(engine: &Engine, paks: &PakSet, previous: Option<&IdTech3Game>) -> Vec<Mount> {
    let create_mounts = |pak: &Pak| {
        let checksum = match previous.and_then(|game| game.find_mount(&pak.id)) {
            Some(mount) if Arc::ptr_eq(&mount.pak.listing, &pak.listing) => mount.checksum,
            _ => checksum::compute_pak_checksum(pak),
        };
        let libraries = engine.hook.list_libraries(pak).into_iter();
        let library_mounts = libraries.map(|library| engine.create_mount(library, None, true));
        library_mounts.chain([engine.create_mount(pak.clone(), checksum, false)])
    };
    let paks: Vec<&Pak> = paks.iter().collect();
    let mut mounts: Vec<Mount> = paks.into_par_iter().flat_map_iter(create_mounts).collect();

    // If several roots have a stock pak, only the copy in the last root is stock.
    let mut stock_names = HashSet::default();
    for Mount { pak, is_stock, .. } in mounts.iter_mut().rev().filter(|mount| mount.is_stock) {
        *is_stock = stock_names.insert((&pak.directory.name, &pak.name));
    }

    let compare_mounts = |a: &Mount, b: &Mount| engine.spec.precedence.compare_descending(a, b);
    mounts.sort_by(compare_mounts);
    if engine.hook.reclassify_mounts(&mut mounts) {
        mounts.sort_by(compare_mounts);
    }
    mounts
}
