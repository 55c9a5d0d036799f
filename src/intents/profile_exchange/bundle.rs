//! The bundle format: a zip with an exported profile, its mods and its replacements.
//!
//! The entries are `pakstack-profile.ron`, `files/ID` for each mod, and `replacements/CRC-SIZE`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{ExportedFile, ExportedProfile, MAX_FILE_BYTES, compute_layer_hash, write_atomically};
use crate::formats::download::{Download, DownloadEntry, DownloadFormat, find_portability_error};
use crate::model::GameSnapshot;
use crate::resolver::{Layer, LayerId, LayerOrigin, ModId};
use crate::{Error, IoContext, Progress, Result};

const MANIFEST_NAME: &str = "pakstack-profile.ron";
/// The extensions of native code. Some engines extract such a file from a pak and run it.
const BINARY_EXTENSIONS: [&str; 7] = ["appimage", "dll", "dylib", "exe", "jar", "msi", "so"];
/// The extensions of files that a shell runs. Inside a pak they are inert.
const SCRIPT_EXTENSIONS: [&str; 10] =
    ["bat", "cmd", "com", "command", "desktop", "lnk", "ps1", "scr", "sh", "vbs"];
/// The extensions of the paks that a bundle may add to a game that loads paks.
const PAK_EXTENSIONS: [&str; 5] = ["pak", "pk3", "pk3dir", "pzk", "zip"];

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&&*extension.to_lowercase()))
}

/// Returns whether the key or path `name` is that of native code.
pub(super) fn is_binary_name(name: &str) -> bool {
    has_extension(name, &BINARY_EXTENSIONS)
}

/// Lists the mod at `path`. Fails with a short reason if it is unsafe to unpack or contains a program.
pub(super) fn open_safe_mod(path: &Path) -> Result<Download, String> {
    let download = Download::open(path).map_err(|error| match error {
        Error::Invalid { cause, .. } => cause.trim_end_matches('.').into(),
        other => other.to_string(),
    })?;
    let is_directory = download.get_format() == DownloadFormat::Directory;
    let is_program = |entry: &&DownloadEntry| {
        is_binary_name(&entry.path) || is_directory && has_extension(&entry.path, &SCRIPT_EXTENSIONS)
    };
    match download.entries().iter().find(is_program) {
        Some(program) => Err(format!("it contains the program {}", program.path)),
        None => Ok(download),
    }
}

/// Returns the path at which the game finds the mod `id`, or `None` if `id` names no valid location of a mod.
pub(super) fn find_mod_destination(snapshot: &GameSnapshot, id: &ModId) -> Option<PathBuf> {
    let (_role, relative_path) = id.as_str().split_once('/')?;
    let components: Vec<&str> = relative_path.split('/').collect();
    if components.iter().any(|name| name.starts_with('.') || find_portability_error(name).is_some()) {
        return None;
    }
    let info = snapshot.game.info();
    if info.loads_new_paks {
        let is_valid = components.len() <= 2 && has_extension(relative_path, &PAK_EXTENSIONS);
        is_valid.then(|| components.iter().fold(info.home_directory.clone(), |path, name| path.join(name)))
    } else {
        (components.len() == 1).then(|| snapshot.store.directory().join("mods").join(relative_path))
    }
}

fn format_mod_entry_name(id: &ModId) -> String {
    format!("files/{id}")
}

fn format_replacement_entry_name(size: u64, crc: u32) -> String {
    format!("replacements/{crc:08x}-{size}")
}

/// A bundle that is open for reading. It may have been unpacked, or repacked inside a directory.
pub(super) struct BundleReader {
    pub(super) download: Download,
    /// The directory of the manifest in `download`, with a trailing `/` unless it is empty.
    prefix: String,
    /// The indices of the entries, sorted by path.
    sorted_indices: Vec<usize>,
}

impl BundleReader {
    /// Opens the archive or directory at `path`. Returns `None` if it has no manifest.
    pub(super) fn open(path: &Path) -> Result<Option<Self>> {
        let download = Download::open(path)?;
        let entries = download.entries();
        let manifests = entries.iter().filter(|entry| entry.get_file_name() == MANIFEST_NAME);
        let Some(manifest) = manifests.min_by_key(|entry| entry.path.len()) else { return Ok(None) };
        let prefix = manifest.path[..manifest.path.len() - MANIFEST_NAME.len()].to_owned();
        let mut sorted_indices: Vec<usize> = (0..entries.len()).collect();
        sorted_indices.sort_by_key(|&index| &entries[index].path);
        Ok(Some(Self { download, prefix, sorted_indices }))
    }

    /// Iterates over the entries whose path in the bundle starts with `name`, each with the rest of its path.
    fn iter_entries(&self, name: &str) -> impl Iterator<Item = (&DownloadEntry, &str)> + use<'_> {
        let entries = self.download.entries();
        let prefix = format!("{}{name}", self.prefix);
        let start = self.sorted_indices.partition_point(|&index| entries[index].path < prefix);
        self.sorted_indices[start..]
            .iter()
            .map_while(move |&index| Some((&entries[index], entries[index].path.strip_prefix(&prefix)?)))
    }

    fn find_entry(&self, name: &str) -> Option<&DownloadEntry> {
        self.iter_entries(name).next().filter(|(_, suffix)| suffix.is_empty()).map(|(entry, _)| entry)
    }

    /// Reads the exported profile.
    pub(super) fn read_manifest(&self, progress: &Progress) -> Result<ExportedProfile> {
        let path = self.download.path();
        let entry = self.find_entry(MANIFEST_NAME).filter(|entry| entry.size <= MAX_FILE_BYTES);
        let entry = entry.ok_or_else(|| Error::new_invalid(path, ExportedProfile::TOO_LARGE_CAUSE))?;
        let directory = tempfile::tempdir().with_path_context("create", std::env::temp_dir())?;
        let manifest_path = directory.path().join(MANIFEST_NAME);
        self.download.unpack_entry(entry, &manifest_path, progress)?;
        ExportedProfile::parse(&std::fs::read(&manifest_path).with_path_context("read", path)?, path)
    }

    /// Returns the size of the mod `id`, or `None` if the bundle does not contain it.
    pub(super) fn compute_mod_size(&self, id: &ModId) -> Option<u64> {
        let name = format_mod_entry_name(id);
        let entries = self.find_entry(&name).into_iter();
        let entries = entries.chain(self.iter_entries(&format!("{name}/")).map(|(entry, _)| entry));
        entries.map(|entry| entry.size).reduce(u64::saturating_add)
    }

    /// Writes the mod `id` to the new file or directory `output_path`.
    pub(super) fn unpack_mod(&self, id: &ModId, output_path: &Path, progress: &Progress) -> Result<()> {
        let name = format_mod_entry_name(id);
        if let Some(entry) = self.find_entry(&name) {
            return self.download.unpack_entry(entry, output_path, progress);
        }
        let prefix = format!("{}{name}/", self.prefix);
        self.download.unpack_with_paths(output_path, |entry| entry.path.strip_prefix(&prefix), progress)
    }

    /// Finds the entry that has the content of `replacement`.
    pub(super) fn find_replacement(&self, replacement: &ExportedFile) -> Option<&DownloadEntry> {
        self.find_entry(&format_replacement_entry_name(replacement.size, replacement.crc))
    }
}

/// Returns whether `path` is a bundle, packed or not.
pub(crate) fn is_bundle(path: &Path) -> bool {
    if path.is_dir() {
        return path.join(MANIFEST_NAME).is_file();
    }
    DownloadFormat::detect_format(path).is_ok_and(|format| format == Some(DownloadFormat::Zip))
        && BundleReader::open(path).is_ok_and(|bundle| bundle.is_some())
}

/// The content of a bundle that is about to be written.
pub(crate) struct BundleExport {
    manifest: ExportedProfile,
    /// The name in the bundle and the path of each file.
    files: Vec<(String, PathBuf)>,
    /// The number of mods in the bundle.
    pub(crate) mod_count: usize,
    /// One message for each mod or replacement that is left out.
    pub(crate) notes: Vec<String>,
}

impl BundleExport {
    /// Collects the active profile of `snapshot`, with each mod that is enabled or pinned.
    pub(crate) fn from_snapshot(snapshot: &GameSnapshot, progress: &Progress) -> Result<Self> {
        let mut manifest = ExportedProfile::from_snapshot(snapshot, progress)?;
        // A default value is stated too, because the recipient's game may have another.
        for setting in snapshot.kind.iter_profile_settings().filter(|setting| !setting.view_only) {
            manifest.settings.insert(setting.key.into(), setting.read_value(&snapshot.config).into());
        }
        manifest.version = super::FORMAT_VERSION;

        let profile = snapshot.get_profile();
        let pinned_ids: HashSet<&ModId> = profile.pins.values().collect();
        let stock_layers: Vec<LayerId> = snapshot
            .content
            .iter_layers()
            .filter_map(|(id, layer)| (layer.origin == LayerOrigin::Stock).then_some(id))
            .collect();
        let mut stock_hashes = HashMap::default();
        for &id in &stock_layers {
            stock_hashes.insert(id, compute_layer_hash(snapshot, id, progress)?);
        }
        let mut files = Vec::new();
        let mut notes = Vec::new();
        let mut mod_count = 0;
        for exported in &manifest.mods {
            if exported.stock || !(exported.enabled || pinned_ids.contains(&exported.id)) {
                continue;
            }
            let Some(layer_id) = snapshot.content.find_layer_id(&exported.id) else {
                notes.push(format!("Left out {}: it is not installed.", exported.id));
                continue;
            };
            let layer = snapshot.content.get_layer(layer_id);
            let is_stock_copy = stock_hashes.iter().any(|(&id, hash)| {
                let stock = snapshot.content.get_layer(id);
                stock.path == layer.path
                    || !hash.is_empty() && *hash == exported.hash
                    || stock.name.eq_ignore_ascii_case(&layer.name) && stock.group == layer.group
            });
            let mod_files = if is_stock_copy {
                Err("it holds the game's own files".into())
            } else {
                list_mod_files(snapshot, layer)
            };
            match mod_files {
                Ok(mod_files) => {
                    files.extend(mod_files);
                    mod_count += 1;
                }
                Err(reason) => notes.push(format!("Left out {}: {reason}.", layer.name)),
            }
        }
        let mut entry_names = HashSet::default();
        for (key, replacement) in &profile.replacements {
            let path = snapshot.store.resolve_path(&replacement.rooted_path)?;
            let entry_name = format_replacement_entry_name(replacement.size, replacement.crc);
            if is_binary_name(key) {
                notes.push(format!("Left out your {key}: it is a program."));
            } else if !path.is_file() {
                notes.push(format!("Left out your {key}: its file is gone."));
            } else if entry_names.insert(entry_name.clone()) {
                files.push((entry_name, path));
            }
        }
        Ok(Self { manifest, files, mod_count, notes })
    }

    /// Writes the bundle to `path` atomically. Fails if `path` exists and is not a bundle.
    pub(crate) fn write_file(&self, path: &Path, progress: &Progress) -> Result<()> {
        if path.symlink_metadata().is_ok() && (path.is_dir() || !is_bundle(path)) {
            return Err(Error::AlreadyExists { path: path.into() });
        }
        let manifest_text = self.manifest.to_ron()?;
        progress.begin_stage("Packing the bundle", self.files.len() as u64);
        write_atomically(path, |output| {
            let mut zip = ZipWriter::new(BufWriter::with_capacity(1 << 18, output));
            zip.start_file(MANIFEST_NAME, SimpleFileOptions::default())?;
            zip.write_all(manifest_text.as_bytes())?;
            for (name, source_path) in &self.files {
                let source = File::open(source_path).with_path_context("read", source_path);
                let mut source = source.map_err(io::Error::other)?;
                let mut options =
                    SimpleFileOptions::default().large_file(source.metadata()?.len() >= 1 << 31);
                options = if has_extension(name, &PAK_EXTENSIONS) {
                    options.compression_method(CompressionMethod::Stored)
                } else {
                    options.compression_level(Some(1))
                };
                zip.start_file(name, options)?;
                io::copy(&mut source, &mut zip)?;
                progress.advance(1).map_err(io::Error::other)?;
            }
            zip.finish()?.flush()
        })
    }
}

/// Lists the name in the bundle and the path of each file of `layer`, or returns why it cannot be bundled.
fn list_mod_files(snapshot: &GameSnapshot, layer: &Layer) -> Result<Vec<(String, PathBuf)>, String> {
    if is_binary_name(&layer.name) {
        return Err("it is a program".into());
    }
    if find_mod_destination(snapshot, &layer.id).is_none() {
        return Err("its name or location would not work on every computer".into());
    }
    let download = open_safe_mod(&layer.path)?;
    let name = format_mod_entry_name(&layer.id);
    if download.get_format() != DownloadFormat::Directory {
        return Ok(vec![(name, layer.path.clone())]);
    }
    let entries = download.entries().iter();
    entries
        .map(|entry| match entry.path.split('/').find_map(find_portability_error) {
            Some(reason) => Err(format!("{} {reason}", entry.path)),
            None => Ok((format!("{name}/{}", entry.path), layer.path.join(&entry.path))),
        })
        .collect()
}
