//! Asobo's games, whose mods are merged into the stock BigFiles object by object.
//!
//! A key is `<path of BigFile>/<name hash>`, or a plain path for a loose file. Before a plan rebuilds or
//! replaces a file, it moves the original to the store, where the stock layer then reads it.

mod checks;
mod description;
mod detect;
mod install;
mod layout;
mod manifest;
mod mods;
mod plan;
mod references;
mod scan;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::manifest::{DeploymentState, FileStatus};
use self::scan::{FileTree, FileTreeReader, SourceFile};
use crate::deploy::{FileStamp, Plan};
use crate::formats::bigfile::{
    BigFile, BigFileVersion, NameHash, ObjectContent, ObjectExportFormat, ObjectHeader,
};
use crate::model::{
    CheckDepth, Deployer, Finding, Game, GameInfo, GameKind, GameSnapshot, LaunchSpec, LayerDescription,
    LayerReader, LayerSource, ReferenceGraph, Resolution, RootRole, ScanContext,
};
use crate::resolver::{EntryRef, KeyRules, Layer, LayerId, LayerOrigin, ModId};
use crate::state::{AlternativeSelection, ChangeBuilder, Conversion, InstallOutcome, Store};
use crate::text::CountNoun;
use crate::{Error, IoContext, Progress, Result};

/// The registry entry for Asobo's games.
pub static KIND: GameKind = GameKind {
    id: "asobo",
    title: "FUEL or another Asobo game",
    key_noun: CountNoun::new("object", "objects"),
    roles: &[RootRole::DIRECTORY],
    settings: &[],
    mod_format: &install::MOD_FORMAT,
    detect: detect::detect_games,
    recognize: detect::recognize_game,
    scan: |context| Ok(Arc::new(Asobo::scan_game(context, None)?)),
};

/// One scan of an Asobo game: its stock files, its installed mods, and the state of the deployed files.
pub(crate) struct Asobo {
    root: PathBuf,
    info: GameInfo,
    /// The mods, then the stock layer.
    layers: Vec<Arc<Layer>>,
    /// The files of each of `layers`.
    trees: Vec<FileTree>,
    deployment: DeploymentState,
}

/// A BigFile in the game directory.
pub(crate) struct InstalledBigFile {
    /// Its `/`-separated path relative to the game directory.
    pub(crate) relative_path: String,
    /// Its absolute path.
    pub(crate) path: PathBuf,
    /// Its size and modification time.
    pub(crate) stamp: FileStamp,
    /// Its object headers, if the scan has read them.
    pub(crate) headers: Option<Arc<BigFile>>,
}

/// Formats the key of the object `name` in the BigFile at the relative path `bigfile`.
pub(crate) fn format_object_key(bigfile: &str, name: NameHash) -> String {
    format!("{bigfile}/{name}")
}

/// Converts `path` to lower case, because the games compare paths case-insensitively.
fn fold_case(path: &str) -> String {
    path.to_ascii_lowercase()
}

/// Yields `a` and `a/b` for the `relative_path` `a/b/c`.
fn iter_ancestor_directories(relative_path: &str) -> impl DoubleEndedIterator<Item = &str> {
    relative_path.match_indices('/').map(|(index, _)| &relative_path[..index])
}

impl Asobo {
    fn scan_game(context: ScanContext<'_>, previous: Option<&Self>) -> Result<Self> {
        let ScanContext { config, overlay, progress, .. } = context;
        let root = config.get_directory()?.to_path_buf();
        let game_files = scan::list_files(&root);
        let deployment = DeploymentState::scan_files(
            &root,
            &game_files,
            previous.map(|previous| &previous.deployment),
            progress,
        )?;
        let stock = FileTree::read(
            deployment.list_stock_files(game_files),
            previous.map(Self::get_stock_tree),
            None,
            progress,
        )?;
        if stock.iter_bigfiles().next().is_none()
            && let Some((source, cause)) =
                stock.sources.iter().find_map(|source| Some((source, source.error.as_ref()?)))
        {
            return Err(Error::new_invalid(&source.path, cause));
        }
        let mut game =
            Self { info: GameInfo::new(&root), root, layers: Vec::new(), trees: Vec::new(), deployment };
        let installed = overlay.list_directory(&game.get_store_directory().join(mods::MODS_DIRECTORY))?;
        for directory in installed.into_iter().filter(|entry| entry.is_directory) {
            let previous = previous.and_then(|previous| {
                let layer_index =
                    previous.layers.iter().position(|layer| layer.path == directory.content_path)?;
                Some(&previous.trees[layer_index])
            });
            let (layer, tree) = mods::scan_mod(directory, &stock, previous, progress)?;
            game.layers.push(Arc::new(layer));
            game.trees.push(tree);
        }
        let id = ModId::new(format!("{}/stock", RootRole::DIRECTORY.name));
        let mut layer =
            Layer::new(id, "Original files", LayerOrigin::Stock, game.root.clone(), stock.entries.clone());
        layer.size_bytes = stock.compute_total_size();
        game.layers.push(Arc::new(layer));
        game.trees.push(stock);
        Ok(game)
    }

    fn get_store_directory(&self) -> PathBuf {
        self.root.join(Store::DIRECTORY_NAME)
    }

    fn get_stock_tree(&self) -> &FileTree {
        &self.trees[self.trees.len() - 1]
    }

    fn find_tree(&self, layer: &Layer) -> Result<&FileTree> {
        let layer_index = self.layers.iter().position(|candidate_layer| candidate_layer.id == layer.id);
        layer_index
            .map(|index| &self.trees[index])
            .ok_or_else(|| Error::ChangedOnDisk { path: layer.path.clone() })
    }

    /// Lists the BigFiles that the game currently loads, with mods merged in, sorted by path.
    pub(crate) fn list_bigfiles(&self) -> Vec<InstalledBigFile> {
        let mut files = BTreeMap::new();
        for source in &self.get_stock_tree().sources {
            files.insert(&source.relative_path, (source.stamp, source.bigfile.clone()));
        }
        for (relative_path, tracked_file) in &self.deployment.tracked_files {
            if let FileStatus::Managed(stamp) | FileStatus::Unverified(stamp) = tracked_file.status {
                files.insert(relative_path, (stamp, None));
            }
        }
        let describe_file = |(relative_path, (stamp, headers)): (&String, _)| InstalledBigFile {
            relative_path: relative_path.clone(),
            path: self.root.join(relative_path),
            stamp,
            headers,
        };
        files
            .into_iter()
            .filter(|(relative_path, _)| scan::is_bigfile(relative_path))
            .map(describe_file)
            .collect()
    }

    /// Splits the object key `key` into its stock BigFile and the object's name.
    pub(crate) fn locate_object(&self, key: &str) -> Option<(&SourceFile, &BigFile, NameHash)> {
        let (path, name) = key.rsplit_once('/')?;
        let source = self.get_stock_tree().find_source(path)?;
        Some((source, source.bigfile.as_deref()?, name.parse().ok()?))
    }

    /// Reads the object of `entry`, including its link header. Returns `None` for a loose file.
    fn read_object_content(
        &self,
        resolution: &Resolution,
        entry: EntryRef,
    ) -> Result<Option<(BigFileVersion, NameHash, ObjectContent)>> {
        let key = resolution.content.get_entry(entry).get_key().to_string();
        let Some((_, stock, name)) = self.locate_object(&key) else { return Ok(None) };
        let content = if let Some(replacement) = resolution.find_replacement(entry) {
            read_replacement(
                &resolution.store.resolve_content_path(&replacement.rooted_path)?,
                stock.get_version(),
            )?
        } else {
            let (_, Some((file, object))) =
                self.find_tree(resolution.get_entry_layer(entry))?.locate_entry(entry.index as usize)
            else {
                return Ok(None);
            };
            file.open_reader()?.read_content(object)?
        };
        Ok(Some((stock.get_version(), name, content)))
    }

    /// Returns the key of `name` in every BigFile that contains it. The game uses the first copy that it loads.
    pub(crate) fn find_keys_by_name(&self, resolution: &Resolution, name: NameHash) -> Vec<String> {
        let keys = self
            .get_stock_tree()
            .iter_bigfiles()
            .map(|(source, _)| format_object_key(&source.relative_path, name));
        keys.filter(|key| {
            resolution.content.find_key(key).and_then(|key| resolution.content.get_winner(key)).is_some()
        })
        .collect()
    }
}

/// Reads a stored replacement. It is a complete object, because the link header must match the body.
fn read_replacement(path: &Path, version: BigFileVersion) -> Result<ObjectContent> {
    ObjectContent::from_object_file(version, &std::fs::read(path).with_path_context("read", path)?)
        .ok_or_else(|| {
            Error::new_invalid(path, "this replacement is not an object for this game. Revert it.")
        })
}

impl LayerSource for Asobo {
    fn layers(&self) -> &[Arc<Layer>] {
        &self.layers
    }

    fn key_rules(&self) -> KeyRules {
        KeyRules::FOLDED
    }

    fn open_layer<'a>(&'a self, layer: &'a Layer) -> Result<Box<dyn LayerReader + 'a>> {
        Ok(Box::new(FileTreeReader::new(self.find_tree(layer)?)))
    }

    fn read_preview(&self, resolution: &Resolution, entry: EntryRef, limit: u64) -> Result<Vec<u8>> {
        match self.read_object_content(resolution, entry)? {
            Some((version, _, content)) => Ok(content.into_preview_bytes(version)),
            None => resolution.read_entry(entry, limit),
        }
    }

    fn open_replacement(&self, key: &str, mut file: File) -> std::io::Result<File> {
        if let Some((_, stock, _)) = self.locate_object(key) {
            let mut header = [0; ObjectHeader::SIZE as usize];
            file.read_exact(&mut header)?;
            let header = ObjectHeader::parse(&header, stock.get_version().byte_order, u64::MAX);
            file.seek(SeekFrom::Current(header.map_err(std::io::Error::other)?.link_size.into()))?;
        }
        Ok(file)
    }
}

impl Deployer for Asobo {
    fn plan_deployment<'a>(&'a self, snapshot: &'a GameSnapshot, progress: &'a Progress) -> Result<Plan<'a>> {
        plan::build_plan(self, snapshot, progress)
    }

    fn describe_skipped_files(&self) -> Vec<String> {
        self.deployment.describe_missing_originals().map(|(_, message)| message).collect()
    }
}

impl Game for Asobo {
    fn info(&self) -> &GameInfo {
        &self.info
    }

    fn rescan(&self, context: ScanContext<'_>) -> Result<Arc<dyn Game>> {
        Ok(Arc::new(Self::scan_game(context, Some(self))?))
    }

    fn check_health(
        &self,
        snapshot: &GameSnapshot,
        depth: CheckDepth,
        progress: &Progress,
    ) -> Result<Vec<Finding>> {
        checks::check_game(self, snapshot, depth, progress)
    }

    fn convert_replacement(
        &self,
        snapshot: &GameSnapshot,
        key: &str,
        input: &Path,
        output: &Path,
        progress: &Progress,
    ) -> Result<Conversion> {
        let stack = snapshot.lookup_key(key);
        // An earlier replacement is a poor template, because its format may differ from the game's.
        let template = stack
            .iter()
            .find(|candidate| snapshot.find_replacement(candidate.entry).is_none())
            .or(stack.first());
        let Some((version, name, old_content)) =
            template.map_or(Ok(None), |candidate| self.read_object_content(snapshot, candidate.entry))?
        else {
            return snapshot.convert_media(key, input, output, progress).map(Conversion::from);
        };
        let new_content = old_content.import_file(version, input)?;
        std::fs::write(output, new_content.export_bytes(version, name, ObjectExportFormat::Object)?)
            .with_path_context("write", output)?;
        Ok(new_content.parse_media_info(version).map(|media| format!("stored as {media}")).into())
    }

    fn describe_layer(&self, snapshot: &GameSnapshot, id: LayerId) -> LayerDescription {
        description::describe_layer(snapshot, id)
    }

    fn build_launch_spec(&self) -> LaunchSpec {
        detect::build_launch_spec(&self.root, self.get_stock_tree())
    }

    fn read_references<'a>(
        &'a self,
        snapshot: &'a GameSnapshot,
        progress: &'a Progress,
    ) -> Result<Option<Box<dyn ReferenceGraph + 'a>>> {
        Ok(Some(Box::new(references::ObjectReferences { game: self, snapshot, progress })))
    }

    fn install_download(
        &self,
        snapshot: &GameSnapshot,
        download: &Path,
        selection: &AlternativeSelection,
        change: &mut ChangeBuilder,
    ) -> Result<InstallOutcome> {
        install::install_download(self, snapshot, download, selection, change)
    }
}
