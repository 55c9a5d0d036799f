//! An exported profile or bundle that is about to be imported, and the mods that it would add.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::bundle::{BundleReader, find_mod_destination};
use super::matching::match_mods_to_layers;
use super::{ExportedMod, ExportedProfile, compute_mod_hashes, is_listed, resolve_with_settings};
use crate::formats::download::{DownloadFormat, find_portability_error};
use crate::model::{GameConfig, GameSnapshot, SettingType};
use crate::resolver::{LayerId, LayerOrigin, ModId};
use crate::state::PlayOptions;
use crate::state::disabled_name::get_first_disabled_path;
use crate::{Error, Progress, Result, get_file_name};

/// A validated file to import.
pub(super) struct ImportSource {
    pub(super) exported: ExportedProfile,
    /// `None` for a plain list.
    pub(super) bundle: Option<BundleReader>,
}

/// A mod that an import copies from the bundle.
pub(crate) struct AddedMod {
    /// Its id in the bundle.
    pub(super) id: ModId,
    /// The path that it gets.
    pub(super) destination: PathBuf,
    /// Its size in bytes.
    pub(crate) size_bytes: u64,
    /// Its name in the bundle, if a different mod has that name here.
    pub(crate) original_name: Option<String>,
}

impl AddedMod {
    /// Returns the name that the mod gets.
    pub(crate) fn get_name(&self) -> String {
        get_file_name(&self.destination)
    }
}

/// What an import would do.
#[derive(Default)]
pub(crate) struct ImportPreview {
    /// The name in the file.
    pub(crate) profile_name: String,
    /// The mods to copy from the bundle.
    pub(crate) added_mods: Vec<AddedMod>,
    /// The names of the local mods that the profile uses.
    pub(crate) present_mods: Vec<String>,
    /// The names of the mods that are neither installed nor in the file.
    pub(crate) missing_mods: Vec<String>,
    /// The number of pins.
    pub(crate) pin_count: usize,
    /// The number of replacements in the bundle.
    pub(crate) replacement_count: usize,
}

impl ImportPreview {
    /// Reads the profile or bundle at `path`. `game_config` is the game's saved config.
    pub(crate) fn read(
        snapshot: &GameSnapshot,
        game_config: &GameConfig,
        path: &Path,
        progress: &Progress,
    ) -> Result<Self> {
        ImportSource::open(snapshot, path, progress)?.build_preview(snapshot, game_config, progress)
    }
}

impl ImportSource {
    /// Reads the profile or bundle at `path`. Fails if it is invalid or for another game.
    pub(super) fn open(snapshot: &GameSnapshot, path: &Path, progress: &Progress) -> Result<Self> {
        let source = if DownloadFormat::detect_format(path)?.is_some() {
            let bundle = BundleReader::open(path)?.ok_or_else(|| {
                Error::new_invalid(path, "it holds no profile. If it is a mod, install it instead.")
            })?;
            Self { exported: bundle.read_manifest(progress)?, bundle: Some(bundle) }
        } else {
            Self { exported: ExportedProfile::read_file(path)?, bundle: None }
        };
        source.validate_content(snapshot).map_err(|cause| Error::new_invalid(path, cause))?;
        Ok(source)
    }

    fn validate_content(&self, snapshot: &GameSnapshot) -> Result<(), String> {
        let ExportedProfile { game, mods, settings, .. } = &self.exported;
        let kind = snapshot.kind;
        if !game.trim().eq_ignore_ascii_case(kind.id) {
            return Err(format!("this profile is for `{game}`, not {}. Import it there.", kind.title));
        }
        let mut seen_ids = HashSet::default();
        if let Some(ExportedMod { id, .. }) = mods.iter().find(|listed| !seen_ids.insert(&listed.id)) {
            return Err(format!("it lists {id} twice. Remove one."));
        }
        for (key, value) in settings {
            let setting = kind.find_profile_setting(key).map_err(|error| error.to_string())?;
            setting.validate_value(value).map_err(|error| error.to_string())?;
            // The value reaches the game's command line, where these characters start another command.
            if matches!(setting.values, SettingType::DirectoryName)
                && !value.is_empty()
                && (value.starts_with(['.', '-', '+']) || find_portability_error(value).is_some())
            {
                return Err(format!("`{key}` cannot be {value:?}. It must be a plain folder name."));
            }
        }
        Ok(())
    }

    /// Returns the options of the imported profile. A file has no launch arguments.
    pub(super) fn build_play_options(&self) -> PlayOptions {
        PlayOptions { settings: self.exported.settings.clone(), arguments: String::new() }
    }

    /// Returns `snapshot` under the imported profile's settings, the hash of each local mod, and the local
    /// layer of each listed mod.
    pub(super) fn match_local_mods<'a>(
        &self,
        snapshot: &'a GameSnapshot,
        game_config: &GameConfig,
        progress: &Progress,
    ) -> Result<ModMatches<'a>> {
        let snapshot = resolve_with_settings(snapshot, game_config, &self.build_play_options(), progress)?;
        let hashes = compute_mod_hashes(&snapshot, progress)?;
        // A copy in a directory that the game does not read cannot stand for a mod that the bundle has.
        let is_candidate = |id| {
            snapshot.content.get_layer(id).origin != LayerOrigin::Replacements
                && (self.bundle.is_none() || is_listed(&snapshot, id))
        };
        let layers: Vec<LayerId> =
            snapshot.content.iter_layers().map(|(id, _)| id).filter(|&id| is_candidate(id)).collect();
        let mods = self.exported.mods.iter().map(|listed| (&listed.id, listed.hash.as_str()));
        let layers = match_mods_to_layers(&snapshot, &layers, &hashes, mods);
        Ok(ModMatches { snapshot, hashes, layers })
    }

    /// Decides which mods to copy from the bundle, and where.
    pub(super) fn build_preview(
        &self,
        snapshot: &GameSnapshot,
        game_config: &GameConfig,
        progress: &Progress,
    ) -> Result<ImportPreview> {
        let matches = self.match_local_mods(snapshot, game_config, progress)?;
        let mut preview = ImportPreview {
            profile_name: self.exported.name.clone(),
            pin_count: self.exported.pins.len(),
            ..ImportPreview::default()
        };
        // A pak hides another of its name in a lower root, so a name must be unused in every root.
        let layer_destinations =
            snapshot.game.layers().iter().filter_map(|layer| find_mod_destination(snapshot, &layer.id));
        let mut used_paths: HashSet<String> = layer_destinations.map(|path| fold_path(&path)).collect();
        let pinned_ids: HashSet<&ModId> = self.exported.pins.values().collect();
        for (listed, &layer_id) in self.exported.mods.iter().zip(&matches.layers) {
            if listed.stock || !(listed.enabled || pinned_ids.contains(&listed.id)) {
                continue;
            }
            let is_present = layer_id.is_some_and(|id| !matches.has_different_hash(listed, id));
            let size_bytes = self.bundle.as_ref().and_then(|bundle| bundle.compute_mod_size(&listed.id));
            match (size_bytes, find_mod_destination(snapshot, &listed.id), layer_id) {
                (Some(size_bytes), Some(path), _) if !is_present => {
                    let destination = allocate_unused_path(&path, &mut used_paths);
                    let original_name = (destination != path).then(|| get_file_name(&path));
                    let id = listed.id.clone();
                    preview.added_mods.push(AddedMod { id, destination, size_bytes, original_name });
                }
                (.., Some(id)) => {
                    preview.present_mods.push(matches.snapshot.content.get_layer(id).name.clone())
                }
                (.., None) => preview.missing_mods.push(listed.id.get_file_name().into()),
            }
        }
        if let Some(bundle) = &self.bundle {
            let replacements = self.exported.replacements.values();
            preview.replacement_count = replacements.filter_map(|file| bundle.find_replacement(file)).count();
        }
        Ok(preview)
    }
}

/// The result of [`ImportSource::match_local_mods`].
pub(super) struct ModMatches<'a> {
    pub(super) snapshot: Cow<'a, GameSnapshot>,
    hashes: HashMap<LayerId, String>,
    /// One element for each listed mod.
    pub(super) layers: Vec<Option<LayerId>>,
}

impl ModMatches<'_> {
    /// Returns whether the content of `layer` is known to differ from that of `listed`.
    pub(super) fn has_different_hash(&self, listed: &ExportedMod, layer: LayerId) -> bool {
        !listed.hash.is_empty()
            && self.hashes.get(&layer).is_some_and(|hash| !hash.eq_ignore_ascii_case(listed.hash.trim()))
    }
}

fn fold_path(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

/// Returns `path`, or else the first numbered variant of it, that does not exist and is not in `used_paths`.
/// Adds the result to `used_paths`.
fn allocate_unused_path(path: &Path, used_paths: &mut HashSet<String>) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let build_variant = |number| {
        path.with_file_name(format!("{stem}-{number}"))
            .with_added_extension(path.extension().unwrap_or_default())
    };
    let is_unused = |path: &PathBuf| {
        [path, &get_first_disabled_path(path)].iter().all(|path| path.symlink_metadata().is_err())
            && used_paths.insert(fold_path(path))
    };
    std::iter::once(path.into()).chain((2_u32..).map(build_variant)).find(is_unused).unwrap_or_default()
}
