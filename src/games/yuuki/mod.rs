//! Yuuki, whose mods are content packs. Each definition in a pack is a key.

mod checks;
mod damaged_media;
pub mod definition;
mod description;
mod detect;
pub mod files;
mod flatten;
mod install;
pub mod kind;
pub mod land;
pub mod pack;
mod plan;
pub mod problem;
pub(crate) mod record;
mod references;
mod replacement;
mod scan;
pub mod start;
mod syntax;
pub(crate) mod winners;

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::definition::{Definition, DefinitionBody};
use self::files::PackContainer;
use self::scan::ScannedPack;
use crate::deploy::Plan;
use crate::formats::download::find_portability_error;
use crate::model::{
    CheckDepth, Deployer, Finding, Game, GameInfo, GameKind, GameSnapshot, LaunchMethod, LaunchSpec,
    LayerDescription, LayerReader, LayerSource, ModFormat, ReferenceGraph, RootRole, ScanContext,
};
use crate::resolver::{
    Candidate, ContentSet, Entry, KeyRules, Layer, LayerId, LayerOrigin, ModId, ResolutionReason,
};
use crate::state::{AlternativeSelection, ChangeBuilder, Conversion, InstallOutcome, Store};
use crate::text::CountNoun;
use crate::{Error, Progress, Result};

/// The registry entry of Yuuki.
pub static KIND: GameKind = GameKind {
    id: "yuuki",
    title: "Yuuki",
    key_noun: CountNoun::new("definition", "definitions"),
    roles: &[RootRole::DIRECTORY],
    settings: &[],
    mod_format: &MOD_FORMAT,
    detect: detect::detect_games,
    recognize: detect::recognize_game,
    scan: |context| Ok(Arc::new(scan::scan_game(context, None)?)),
};

static MOD_FORMAT: ModFormat = ModFormat {
    title: "Yuuki",
    is_zip_based: false,
    extensions: &[],
    file_names: &[files::MANIFEST_FILE_NAME],
};

/// The id of the game's built-in pack. A directory of this name in `mods/` replaces that pack and is always
/// enabled.
pub const BUILT_IN_PACK_ID: &str = "__BUILT-IN";

/// One scan of a Yuuki installation.
///
/// Its layers are the packs in `mods/` and in the store's library, above the built-in pack. Deployment
/// flattens the winning definitions into `mods/__BUILT-IN/`, so no mod has to be enabled in the game.
pub struct Yuuki {
    info: GameInfo,
    directories: GameDirectories,
    /// The game's JAR or class directory.
    program_path: PathBuf,
    layers: Vec<Arc<Layer>>,
    /// The parsed pack of each of `layers`.
    scanned_packs: Vec<Arc<ScannedPack>>,
    /// The index of each layer in `layers`.
    layer_indices: HashMap<ModId, usize>,
    /// The paths in `mods/` that are not packs, each with its load error.
    unrecognized_paths: Vec<(PathBuf, String)>,
    /// Whether `mods/__BUILT-IN` exists and was not written by Pakstack.
    is_output_unmanaged: bool,
}

/// The game's working directory, from which its other paths are derived.
#[derive(Clone)]
struct GameDirectories(PathBuf);

impl GameDirectories {
    fn get_mods_directory(&self) -> PathBuf {
        self.0.join("mods")
    }

    fn get_output_directory(&self) -> PathBuf {
        self.get_mods_directory().join(BUILT_IN_PACK_ID)
    }

    fn get_store_path(&self, name: &str) -> PathBuf {
        self.0.join(Store::DIRECTORY_NAME).join(name)
    }

    /// Returns the directory of installed packs. The game does not read it, so a malformed pack is harmless.
    fn get_library_directory(&self) -> PathBuf {
        self.get_store_path("mods")
    }
}

/// Returns `directory/name`, with a number appended if that path exists.
fn find_unused_path(directory: &Path, name: &std::ffi::OsStr) -> PathBuf {
    let numbered_paths = (2..).map(|number| directory.join(format!("{} ({number})", name.display())));
    let mut paths = std::iter::once(directory.join(name)).chain(numbered_paths);
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

impl Yuuki {
    fn iter_packs(&self) -> impl Iterator<Item = (&Layer, &pack::ContentPack)> {
        self.layers.iter().zip(&self.scanned_packs).map(|(layer, scanned)| (&**layer, &scanned.pack))
    }

    /// Returns the definitions of `layer` by entry index. The layer of replacements has none.
    fn get_definitions(&self, layer: &Layer) -> &[Definition] {
        self.layer_indices.get(&layer.id).map_or(&[], |&index| &self.scanned_packs[index].pack.definitions)
    }
}

impl LayerSource for Yuuki {
    fn layers(&self) -> &[Arc<Layer>] {
        &self.layers
    }

    fn key_rules(&self) -> KeyRules {
        KeyRules::EXACT
    }

    fn open_layer<'a>(&'a self, layer: &'a Layer) -> Result<Box<dyn LayerReader + 'a>> {
        let container = PackContainer::open(&layer.path)?;
        Ok(Box::new(PackReader { path: &layer.path, container, definitions: self.get_definitions(layer) }))
    }

    fn explain_order(&self, _: &Layer, below: &Layer) -> ResolutionReason {
        match below.origin {
            LayerOrigin::Stock => ResolutionReason::MOD_OVER_STOCK,
            _ => ResolutionReason::new("enabled-later", "it was turned on later"),
        }
    }

    fn lookup_key(&self, content: &ContentSet, request: &[u8]) -> Vec<Candidate> {
        let key = kind::DefinitionKind::parse_key(&String::from_utf8_lossy(request))
            .map(|(kind, name)| kind.format_key(name));
        key.and_then(|key| content.find_key(key)).map_or_default(|key| content.list_candidates(key))
    }

    fn get_extraction_path(&self, entry: Entry<'_>) -> String {
        escape_key(entry.get_key().to_string())
    }
}

impl Deployer for Yuuki {
    fn plan_deployment<'a>(&'a self, snapshot: &'a GameSnapshot, progress: &'a Progress) -> Result<Plan<'a>> {
        plan::build_plan(self, snapshot, progress)
    }

    fn describe_skipped_files(&self) -> Vec<String> {
        plan::describe_skipped_files(&self.directories)
    }

    fn is_generated(&self, path: &Path) -> bool {
        path == self.directories.get_output_directory()
            && !self.is_output_unmanaged
            && plan::is_output_deployed(&self.directories)
    }
}

impl Game for Yuuki {
    fn info(&self) -> &GameInfo {
        &self.info
    }

    fn rescan(&self, context: ScanContext<'_>) -> Result<Arc<dyn Game>> {
        Ok(Arc::new(scan::scan_game(context, Some(self))?))
    }

    fn check_health(
        &self,
        snapshot: &GameSnapshot,
        depth: CheckDepth,
        progress: &Progress,
    ) -> Result<Vec<Finding>> {
        checks::check_game(self, snapshot, depth, progress)
    }

    fn read_references<'a>(
        &'a self,
        snapshot: &'a GameSnapshot,
        _: &'a Progress,
    ) -> Result<Option<Box<dyn ReferenceGraph + 'a>>> {
        Ok(Some(Box::new(references::DefinitionReferences { game: self, snapshot })))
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

    fn describe_layer(&self, snapshot: &GameSnapshot, id: LayerId) -> LayerDescription {
        description::describe_layer(snapshot.content.get_layer(id))
    }

    fn build_launch_spec(&self) -> LaunchSpec {
        let directory = &self.info.home_directory;
        let spec = LaunchSpec { working_directory: directory.clone(), ..LaunchSpec::default() };
        if self.program_path.is_file() {
            return LaunchSpec { methods: vec![LaunchMethod::Jar(self.program_path.clone())], ..spec };
        }
        // A build from source has its MP3 decoder in `lib/`.
        let class_path = std::env::join_paths([self.program_path.clone(), directory.join("lib/*")]);
        let arguments = vec!["-cp".into(), class_path.unwrap_or_default(), "yuuki.Engine".into()];
        LaunchSpec { methods: vec![LaunchMethod::Program("java".into())], arguments, ..spec }
    }

    fn convert_replacement(
        &self,
        _: &GameSnapshot,
        key: &str,
        input: &Path,
        output: &Path,
        progress: &Progress,
    ) -> Result<Conversion> {
        replacement::convert_replacement(key, input, output, progress).map(Conversion::from)
    }
}

/// Percent-encodes the name in `key` if it is not a portable file name, such as the tile `.`.
fn escape_key(key: String) -> String {
    let Some((prefix, name)) = key.split_once('/').filter(|(_, name)| find_portability_error(name).is_some())
    else {
        return key;
    };
    let escape_byte = |(index, byte): (usize, u8)| {
        if index > 0 && byte.is_ascii_alphanumeric() {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    format!("{prefix}/{}", name.bytes().enumerate().map(escape_byte).collect::<String>())
}

struct PackReader<'a> {
    path: &'a Path,
    container: PackContainer,
    definitions: &'a [Definition],
}

impl LayerReader for PackReader<'_> {
    fn open_entry(&mut self, index: usize) -> Result<Box<dyn Read + '_>> {
        let definition =
            self.definitions.get(index).ok_or_else(|| Error::ChangedOnDisk { path: self.path.into() })?;
        match &definition.body {
            DefinitionBody::Media { file, .. } => self.container.open_file(file),
            _ => Ok(Box::new(Cursor::new(definition.format_text().unwrap_or_default()))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_key_encodes_name_only_when_not_portable() {
        assert_eq!(escape_key("tiles/.".into()), "tiles/%2E");
        assert_eq!(escape_key("images/a:b".into()), "images/%61%3Ab");
        assert_eq!(escape_key("entities/rat".into()), "entities/rat");
    }
}
