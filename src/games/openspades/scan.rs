//! Scans the Resources directories into layers.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::enabled_mods::EnabledMods;
use super::mods_directory::{self, DirectoryMods};
use super::rules::PrecedenceMode;
use super::settings::OpenSpadesSettings;
use super::{KIND, OpenSpadesGame, STOCK_PAKS, launch, lookup};
use crate::Result;
use crate::games::pak::patch::{self, PatchLocation, PatchNaming, PatchRules};
use crate::games::pak::{self, ListingRules, Pak, PakDirectory, PakSet, PakType};
use crate::model::{Game, GameInfo, OperatingSystem, ScanContext};
use crate::resolver::{Availability, Layer, Precedence};

/// The prefix contains the greatest pak number that the game parses on every platform.
const PATCH_NAMING: PatchNaming = PatchNaming { prefix: "pak2147483647", filler: "~", extension: "pak" };

/// Scans an installation, and reuses the listings of `previous` whose files are unchanged.
pub(super) fn scan_installation(
    context: ScanContext<'_>,
    previous: Option<&OpenSpadesGame>,
) -> Result<Arc<dyn Game>> {
    let ScanContext { config, overlay, progress, .. } = context;
    let settings = OpenSpadesSettings::from_config(config);
    let OpenSpadesSettings { os, precedence_mode } = settings;
    let roots = pak::list_distinct_roots(config, precedence_mode.get_root_order(os));
    let detect_pak_type =
        if os == OperatingSystem::Windows { detect_pak_type_with_dotfiles } else { detect_pak_type };
    let describe_root = |root_rank: usize| {
        let (role, path) = roots[root_rank];
        PakDirectory { role, root_rank, name: String::new(), rank: 0, path: path.into(), detect_pak_type }
    };
    let mut discovered_paks = Vec::new();
    for root_rank in 0..roots.len() {
        discovered_paks.extend(pak::discover_paks(describe_root(root_rank), overlay)?);
    }
    let home_directory = config
        .get_root("user")
        .or(config.get_root("global"))
        .or(roots.first().map(|&(_, path)| path))
        .ok_or_else(|| config.build_missing_directory_error())?;
    let home_rank = roots.iter().position(|&(_, path)| path == home_directory).unwrap_or(0);
    let has_mods = precedence_mode == PrecedenceMode::Engine && launch::has_mods_directory(config);
    let enabled_mods = has_mods.then(|| EnabledMods::read_list(home_directory)).transpose()?;
    // Paks rank by name before root, so one patch location outranks them all.
    let mut locations = vec![PatchLocation::new(describe_root(home_rank))];
    if let Some(enabled_mods) = &enabled_mods {
        let describe_mods = || mods_directory::describe_directory(describe_root(home_rank));
        locations.push(PatchLocation::new(describe_mods()));
        for pak in mods_directory::discover_children(describe_mods(), context)? {
            let enabled = enabled_mods.find_index(pak.name.as_bstr()).is_some();
            discovered_paks.push(Pak { enabled, rename_restriction: None, ..pak });
        }
    }
    let list_mod_paths = |paks: &[Pak]| -> HashSet<PathBuf> {
        paks.iter().filter(|pak| mods_directory::contains_pak(pak)).map(|pak| pak.path.clone()).collect()
    };
    let all_mod_paths = list_mod_paths(&discovered_paks);
    patch::exclude_generated_patches(&mut discovered_paks, home_directory)?;
    let listed_patch_paths = all_mod_paths.difference(&list_mod_paths(&discovered_paks)).cloned().collect();
    let patch_rules = PatchRules { locations, naming: PATCH_NAMING, classify_entry: lookup::classify_entry };
    let listing_rules = ListingRules {
        name: KIND.id,
        case_sensitive_disk: os == OperatingSystem::Linux,
        reads_zip64: false,
        follows_directory_links: true,
        rejects_empty: true,
        classify_entry: lookup::classify_entry,
    };
    let mut directories = discovered_paks.extract_if(.., |pak| pak.pak_type == PakType::Directory).collect();
    let empty_mods = DirectoryMods::default();
    let previous_mods = previous.map_or(&empty_mods, |game| &game.directory_mods);
    let directory_mods =
        DirectoryMods::read_listings(&mut directories, &listing_rules, previous_mods, context)?;
    let empty_paks = PakSet::default();
    let previous_paks = previous.map_or(&empty_paks, |game| &game.paks);
    let mut paks = PakSet::read_listings(discovered_paks, &listing_rules, previous_paks, progress)?;
    paks.add_listed_paks(directories);
    let mut layers =
        enabled_mods.as_ref().map_or_default(|enabled_mods| build_mod_layers(&paks, enabled_mods));
    layers.extend(build_layers(&paks, settings));
    Ok(Arc::new(OpenSpadesGame {
        layers,
        enabled_mods,
        directory_mods,
        listed_patch_paths,
        paks,
        settings,
        patch_rules,
        config: config.clone(),
        info: GameInfo {
            watched_directories: roots.into_iter().map(|(_, path)| path.into()).collect(),
            loads_new_paks: true,
            remark: has_mods
                .then(|| "It is ZeroSpades, so the enabled mods in its Mods folder come first.".into()),
            log_paths: vec![home_directory.join(super::log::LOG_FILE_NAME)],
            parse_log: Some(super::log::parse_log),
            ..GameInfo::new(home_directory)
        },
    }))
}

fn detect_pak_type(name: &[u8], is_directory: bool) -> Option<PakType> {
    if name.starts_with(b".") { None } else { detect_pak_type_with_dotfiles(name, is_directory) }
}

/// The game also tries to open a directory with a pak's extension as an archive, and fails.
fn detect_pak_type_with_dotfiles(name: &[u8], _is_directory: bool) -> Option<PakType> {
    (name.ends_with(b".pak") || name.ends_with(b".zip")).then_some(PakType::Archive)
}

/// Converts the paks in `Mods` to layers, in the order of the original list. The profile holds any other order.
fn build_mod_layers(paks: &PakSet, enabled_mods: &EnabledMods) -> Vec<Arc<Layer>> {
    let build_layer = |pak: &Pak| {
        let name = pak.name.as_bstr();
        let layer =
            Layer { note: Some(format!("in {}", mods_directory::DIRECTORY_NAME)), ..pak.to_layer(false) };
        Arc::new(layer.with_list_entry(enabled_mods.find_index(name), enabled_mods.find_original_index(name)))
    };
    let mut layers: Vec<_> =
        paks.iter().filter(|pak| mods_directory::contains_pak(pak)).map(build_layer).collect();
    layers.sort_by_key(|layer| {
        (Reverse(layer.list_entry.and_then(|entry| entry.original_index)), layer.id.clone())
    });
    layers
}

/// Converts the paks outside `Mods` to layers, highest first.
fn build_layers(paks: &PakSet, settings: OpenSpadesSettings) -> Vec<Arc<Layer>> {
    let OpenSpadesSettings { os, precedence_mode } = settings;
    let mut sorted_paks: Vec<&Pak> = paks.iter().filter(|pak| !mods_directory::contains_pak(pak)).collect();
    sorted_paks.sort_by(|a, b| precedence_mode.get_precedence().compare_descending(a, b));

    // The game opens each pak by name through its roots, so the first root that has the name supplies it.
    let get_lookup_name = |pak: &Pak| {
        if os == OperatingSystem::Linux { pak.name.to_vec() } else { pak.name.to_ascii_lowercase() }
    };
    let mut paks_by_name: HashMap<Vec<u8>, Vec<&Pak>> = HashMap::default();
    for pak in sorted_paks.iter().copied().filter(|pak| pak.pak_type == PakType::Archive) {
        paks_by_name.entry(get_lookup_name(pak)).or_default().push(pak);
    }

    let build_layer = |pak: &Pak| {
        let same_name_paks = paks_by_name.get(&get_lookup_name(pak)).into_iter().flatten();
        let duplicates: Vec<_> = same_name_paks.filter(|duplicate| duplicate.id != pak.id).collect();
        let is_user_copy = pak.directory.role == "user" && !duplicates.is_empty();
        let mut layer = pak.to_layer(STOCK_PAKS.iter().any(|&name| pak.name == name) && !is_user_copy);
        if !duplicates.is_empty() {
            layer.note = Some(format!("in {}", pak.directory.role));
        }
        if let Some(reason) = precedence_mode.find_root_exclusion_reason(pak.directory.role, os) {
            layer.availability = Availability::Unused(reason);
        } else if precedence_mode == PrecedenceMode::Engine {
            let earlier_duplicates =
                duplicates.iter().filter(|duplicate| duplicate.directory.root_rank < pak.directory.root_rank);
            layer.superseded_by = earlier_duplicates.map(|duplicate| duplicate.id.clone()).collect();
        }
        Arc::new(layer)
    };
    sorted_paks.into_iter().map(build_layer).collect()
}
