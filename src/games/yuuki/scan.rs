//! Builds layers from the built-in pack, `mods/` and the store's library.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::definition::DefinitionBody;
use super::detect::{self, RESOURCE_DIRECTORY};
use super::files::MAX_FILE_COUNT;
use super::pack::ContentPack;
use super::{BUILT_IN_PACK_ID, GameDirectories, Yuuki, plan};
use crate::deploy::FileStamp;
use crate::model::{GameInfo, ScanContext};
use crate::resolver::{Entries, Layer, LayerOrigin, ModId, NewEntry};
use crate::{Error, Result};

/// A parsed pack, with the stamps that its files had when it was read.
pub(crate) struct ScannedPack {
    pub(crate) pack: ContentPack,
    /// The load error, if the path is not a pack.
    error: Option<String>,
    entries: Arc<Entries>,
    stamps: Vec<(PathBuf, FileStamp)>,
}

/// Returns the id of the pack `name`. It is the same in `mods/` and in the library, so that moving a pack
/// keeps its enabled state, order and pins.
pub(crate) fn format_mod_id(name: &str) -> ModId {
    ModId::new(format!("mods/{name}"))
}

/// Scans the game in `context`, reusing each pack of `previous` whose files are unchanged.
pub(crate) fn scan_game(context: ScanContext<'_>, previous: Option<&Yuuki>) -> Result<Yuuki> {
    let ScanContext { config, overlay, progress, .. } = context;
    let directories = GameDirectories(config.get_directory()?.into());
    let mods_directory = directories.get_mods_directory();
    let output_directory = directories.get_output_directory();
    let cached_packs: HashMap<&Path, &Arc<ScannedPack>> = previous
        .iter()
        .flat_map(|game| game.layers.iter().map(|layer| layer.path.as_path()).zip(&game.scanned_packs))
        .collect();
    let read_pack = |path: &Path, root| ScannedPack::read(path, root, cached_packs.get(path).copied());

    let mut entries = overlay.list_directory(&directories.get_library_directory())?;
    entries.extend(
        overlay.list_directory(&mods_directory)?.into_iter().filter(|entry| entry.path != output_directory),
    );
    progress.begin_stage("Reading packs", entries.len() as u64);
    let scan_results = entries
        .into_par_iter()
        .map(|entry| progress.advance(1).map(|()| (read_pack(&entry.content_path, None), entry)));

    let mut mods = HashMap::new();
    let mut unrecognized_paths = Vec::new();
    for (scanned_pack, entry) in scan_results.collect::<Result<Vec<_>>>()? {
        if let Some(load_error) = &scanned_pack.error
            && entry.path.starts_with(&mods_directory)
        {
            unrecognized_paths.push((entry.path, load_error.clone()));
            continue;
        }
        let name = entry.get_name();
        let mut id = format_mod_id(&name);
        if mods.contains_key(&id) {
            id = ModId::new(format!("game/mods/{name}"));
        }
        let layer = scanned_pack.build_layer(id.clone(), name, LayerOrigin::Mod, entry.content_path);
        mods.insert(id, (layer, scanned_pack));
    }
    let mut packs: Vec<_> = mods.into_values().collect();
    packs.sort_by_cached_key(|(layer, _)| (layer.name.to_lowercase(), layer.id.clone()));

    let program_path = detect::find_program(&directories.0).ok_or_else(|| {
        Error::new_invalid(
            &directories.0,
            "it holds neither Yuuki's JAR nor its class folder. Check the game's folder.",
        )
    })?;
    let is_output_unmanaged = plan::is_output_unmanaged(&directories)?;
    // The game loads an unmanaged `mods/__BUILT-IN` instead of its built-in pack.
    let stock_override =
        is_output_unmanaged.then(|| (read_pack(&output_directory, Some("")), output_directory));
    let (stock_pack, stock_path) =
        stock_override.filter(|(pack, _)| pack.error.is_none()).unwrap_or_else(|| {
            let (path, root) = if program_path.is_dir() {
                (program_path.join(RESOURCE_DIRECTORY), "")
            } else {
                (program_path.clone(), RESOURCE_DIRECTORY)
            };
            (read_pack(&path, Some(root)), path)
        });
    if let Some(load_error) = &stock_pack.error {
        return Err(Error::new_invalid(stock_path, format!("{load_error} Install the game again.")));
    }
    let stock_id = ModId::new(BUILT_IN_PACK_ID);
    let stock_layer =
        stock_pack.build_layer(stock_id, BUILT_IN_PACK_ID.into(), LayerOrigin::Stock, stock_path);
    packs.push((stock_layer, stock_pack));

    let layer_indices =
        packs.iter().enumerate().map(|(index, (layer, _))| (layer.id.clone(), index)).collect();
    let (layers, scanned_packs) = packs.into_iter().unzip();
    Ok(Yuuki {
        info: GameInfo::new(&directories.0),
        directories,
        program_path,
        layers,
        scanned_packs,
        layer_indices,
        unrecognized_paths,
        is_output_unmanaged,
    })
}

impl ScannedPack {
    /// Reads the pack at `root` inside `path`, or returns `cached` if no file stamp has changed.
    fn read(path: &Path, root: Option<&str>, cached: Option<&Arc<Self>>) -> Arc<Self> {
        let entries = WalkDir::new(path).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
        let read_stamp = |entry: walkdir::DirEntry| {
            Some((entry.path().into(), FileStamp::from_metadata(&entry.path().metadata().ok()?)))
        };
        let stamps: Vec<_> = entries.take(MAX_FILE_COUNT).filter_map(read_stamp).collect();
        if let Some(cached) = cached.filter(|cached| cached.stamps == stamps && cached.error.is_none()) {
            return cached.clone();
        }
        let (pack, load_error) = match ContentPack::read_with_root(path, root) {
            Ok(pack) => (pack, None),
            Err(Error::Invalid { cause, .. }) => (ContentPack::default(), Some(cause)),
            Err(error) => (ContentPack::default(), Some(error.to_string())),
        };
        let mut layer_entries = Entries::default();
        for definition in &pack.definitions {
            layer_entries.push(match &definition.body {
                DefinitionBody::Media { file, .. } => NewEntry {
                    source_name: Some(file.name.as_bytes()),
                    ..NewEntry::new(&definition.key, file.size, file.zip_entry.map(|(_, crc)| crc))
                },
                _ => NewEntry::from_content(
                    &definition.key,
                    definition.format_text().unwrap_or_default().as_bytes(),
                ),
            });
        }
        Arc::new(Self { pack, error: load_error, entries: Arc::new(layer_entries), stamps })
    }

    fn build_layer(&self, id: ModId, name: String, origin: LayerOrigin, path: PathBuf) -> Arc<Layer> {
        Arc::new(Layer {
            size_bytes: self.stamps.iter().map(|(_, stamp)| stamp.size).sum(),
            fault: self.error.as_ref().map(|load_error| load_error.trim_end_matches('.').into()),
            ..Layer::new(id, name, origin, path, self.entries.clone())
        })
    }
}
