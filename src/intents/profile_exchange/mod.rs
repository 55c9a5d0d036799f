//! Exports a profile as a portable file, as a bundle or as plain text, and imports such a file.

mod bundle;
mod import;
mod matching;
mod missing;
mod source;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use bundle::{BundleExport, is_bundle};
pub(crate) use import::ImportProfile;
pub(crate) use missing::{ForgetMissingMod, adopt_installed_mods};
pub(crate) use source::ImportPreview;

use super::profile::{self, is_unavailable};
use crate::formats::checksum::compute_fingerprint;
use crate::model::{GameConfig, GameSnapshot, KeyGroup, MissingMod};
use crate::resolver::{EntryRef, Layer, LayerId, LayerOrigin, ModId, fold_key};
use crate::state::versioned::decode_text;
use crate::state::{Edit, PlayOptions};
use crate::text::CountNoun;
use crate::{Error, IoContext, Progress, Result};

/// Version 2 adds settings and group pins. A list without them is written as version 1.
const FORMAT_VERSION: u32 = 2;
/// The size limit of a profile file, which is enough for about 100,000 mods.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// A profile in the portable RON format. It has no field for a command or for launch arguments, so an
/// import cannot change what Play runs.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Profile", deny_unknown_fields)]
pub(crate) struct ExportedProfile {
    version: u32,
    game: String,
    name: String,
    /// The values of the settings that a profile may override.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    settings: BTreeMap<String, String>,
    /// The layers, highest first, including stock content.
    mods: Vec<ExportedMod>,
    #[serde(default)]
    pins: BTreeMap<String, ModId>,
    /// The replaced keys. Only a bundle includes the files.
    #[serde(default)]
    replacements: BTreeMap<String, ExportedFile>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Mod", deny_unknown_fields)]
struct ExportedMod {
    id: ModId,
    #[serde(rename = "on")]
    enabled: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    stock: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    hash: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "File", deny_unknown_fields)]
struct ExportedFile {
    file: String,
    size: u64,
    crc: u32,
}

/// Returns `snapshot` as it would be with the profile `name` active, without view-only settings.
/// `game_config` is the game's saved config.
pub(crate) fn resolve_with_profile(
    snapshot: &GameSnapshot,
    game_config: &GameConfig,
    name: &str,
    progress: &Progress,
) -> Result<GameSnapshot> {
    let (name, profile) = profile::find_profile(&snapshot.profiles, name)?;
    let mut resolved = resolve_with_settings(snapshot, game_config, &profile.play, progress)?.into_owned();
    if name != snapshot.profiles.name {
        resolved
            .apply_edits(&[Edit::Activate { before: snapshot.profiles.name.clone(), after: name.into() }]);
    }
    Ok(resolved)
}

/// Returns `snapshot` under `game_config` and the settings of `options`, without view-only settings.
fn resolve_with_settings<'a>(
    snapshot: &'a GameSnapshot,
    game_config: &GameConfig,
    options: &PlayOptions,
    progress: &Progress,
) -> Result<Cow<'a, GameSnapshot>> {
    let kind = snapshot.kind;
    let config = kind.strip_view_settings(&kind.apply_profile_settings(game_config, options));
    let mut resolved = Cow::Borrowed(snapshot);
    if config != snapshot.config {
        resolved.to_mut().apply_config(config, progress)?;
    }
    Ok(resolved)
}

/// Creates or replaces the file at `path` atomically, with the content that `write_content` writes.
fn write_atomically(path: &Path, write_content: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let write_file = || {
        let parent_directory = path.parent().unwrap_or(path);
        let mut file = tempfile::Builder::new().make_in(parent_directory, |path| File::create_new(path))?;
        write_content(file.as_file_mut())?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    write_file().with_path_context("write", path)
}

/// Formats the active profile as plain text: the enabled mods, highest first, then the pins and replacements.
pub(crate) fn format_profile_lines(snapshot: &GameSnapshot) -> Vec<String> {
    let enabled_layers: Vec<&Layer> = snapshot
        .content
        .iter_layers()
        .filter(|&(id, layer)| is_listed(snapshot, id) && snapshot.get_profile().is_enabled(layer))
        .map(|(_, layer)| &**layer)
        .collect();
    let mod_count = enabled_layers.iter().filter(|layer| layer.origin == LayerOrigin::Mod).count();
    let mut lines = vec![format!(
        "{}, profile {}: {} on, highest first",
        snapshot.config.name,
        snapshot.profiles.name,
        CountNoun::MOD.format_count(mod_count)
    )];
    // Stock and loose layers are listed only if a mod is below them.
    let end =
        enabled_layers.iter().rposition(|layer| layer.origin == LayerOrigin::Mod).map_or(0, |last| last + 1);
    let mut number = 0;
    for layer in &enabled_layers[..end] {
        number += usize::from(layer.origin == LayerOrigin::Mod);
        lines.push(match layer.origin {
            LayerOrigin::Mod => format!("{number}. {}", layer.name),
            _ => format!("   ({})", layer.name),
        });
    }
    lines.extend(snapshot.list_missing_mods().iter().map(|missing| format!("Missing: {}", missing.name)));
    let PlayOptions { settings, arguments } = &snapshot.get_profile().play;
    lines.extend(settings.iter().map(|(key, value)| format!("Setting: {key}={value}")));
    if !arguments.is_empty() {
        lines.push(format!("Arguments: {arguments}"));
    }
    for (key, id) in &snapshot.get_profile().pins {
        lines.push(match snapshot.content.find_layer_id(id) {
            Some(layer) => format!("Pinned: {key} from {}", snapshot.content.get_layer(layer).name),
            None => format!("Pinned: {key} from {id}, which is missing"),
        });
    }
    let replaced = snapshot.get_profile().replacements.iter();
    lines.extend(replaced.map(|(key, replacement)| format!("Replaced: {key} with {}", replacement.source)));
    lines
}

/// Returns whether the layer `id` appears in an export.
fn is_listed(snapshot: &GameSnapshot, id: LayerId) -> bool {
    let layer = snapshot.content.get_layer(id);
    layer.origin != LayerOrigin::Replacements && !is_unavailable(layer)
}

/// Hashes the names, sizes and CRCs of the entries of `layer`, regardless of its own name and packing.
/// Returns the empty string if it is empty or unreadable.
fn compute_layer_hash(snapshot: &GameSnapshot, layer: LayerId, progress: &Progress) -> Result<String> {
    let layer_entries = &snapshot.content.get_layer(layer).entries;
    let crc_result =
        snapshot.cache_crcs((0..layer_entries.len() as u32).map(|index| EntryRef { layer, index }), progress);
    progress.advance(1)?;
    if crc_result.is_err() || layer_entries.is_empty() {
        return Ok(String::new());
    }
    let is_folded = snapshot.content.rules().is_folded;
    let normalize_name = |name: &[u8]| if is_folded { fold_key(name) } else { name.to_vec() };
    let mut entries: Vec<(Vec<u8>, u64, u32)> = layer_entries
        .iter()
        .map(|entry| {
            (normalize_name(entry.get_source_name()), entry.get_size(), entry.get_crc().unwrap_or_default())
        })
        .collect();
    entries.sort_unstable();
    Ok(compute_fingerprint(entries.iter().map(|(name, size, crc)| (&name[..], *size, *crc)))[..32].into())
}

/// Returns the [`compute_layer_hash`] of every mod.
fn compute_mod_hashes(snapshot: &GameSnapshot, progress: &Progress) -> Result<HashMap<LayerId, String>> {
    let mods = snapshot.content.iter_layers().filter(|(_, layer)| layer.origin == LayerOrigin::Mod);
    let mods: Vec<LayerId> = mods.map(|(id, _)| id).collect();
    progress.begin_stage("Hashing mods", mods.len() as u64);
    mods.into_par_iter().map(|id| Ok((id, compute_layer_hash(snapshot, id, progress)?))).collect()
}

impl ExportedProfile {
    const TOO_LARGE_CAUSE: &str = "it is over 16 MB, too large for a profile. Choose an exported .ron file.";

    /// Exports the active profile of `snapshot`, which [`resolve_with_profile`] returned.
    pub(crate) fn from_snapshot(snapshot: &GameSnapshot, progress: &Progress) -> Result<Self> {
        let mut hashes = compute_mod_hashes(snapshot, progress)?;
        let profile = snapshot.get_profile();
        let mut missing_mods = snapshot.list_missing_mods().into_iter().peekable();
        let mut mods = Vec::new();
        // The final `None` takes the missing mods that are below every layer.
        for (rank, row) in snapshot.content.iter_layers().map(Some).chain([None]).enumerate() {
            while let Some(MissingMod { id, .. }) = missing_mods.next_if(|missing| missing.rank <= rank) {
                let enabled = profile.enabled_overrides.get(&id) != Some(&false);
                let hash = profile.missing_mods.get(&id).cloned().unwrap_or_default();
                mods.push(ExportedMod { id, enabled, stock: false, hash });
            }
            if let Some((id, layer)) = row.filter(|&(id, _)| is_listed(snapshot, id)) {
                mods.push(ExportedMod {
                    id: layer.id.clone(),
                    enabled: profile.is_enabled(layer),
                    stock: layer.origin != LayerOrigin::Mod,
                    hash: hashes.remove(&id).unwrap_or_default(),
                });
            }
        }
        let mut settings = profile.play.settings.clone();
        for setting in snapshot.kind.iter_profile_settings() {
            let value = setting.read_value(&snapshot.config);
            if value != setting.default {
                settings.insert(setting.key.into(), value.into());
            }
        }
        let has_group_pin = profile.pins.keys().any(|key| KeyGroup::parse(key).is_some());
        let replacements = snapshot.get_profile().replacements.iter().map(|(key, replacement)| {
            (
                key.clone(),
                ExportedFile {
                    file: replacement.source.clone(),
                    size: replacement.size,
                    crc: replacement.crc,
                },
            )
        });
        Ok(Self {
            version: if settings.is_empty() && !has_group_pin { 1 } else { FORMAT_VERSION },
            game: snapshot.kind.id.into(),
            name: snapshot.profiles.name.clone(),
            settings,
            mods,
            pins: snapshot.get_profile().pins.clone(),
            replacements: replacements.collect(),
        })
    }

    /// Serializes the profile.
    pub(crate) fn to_ron(&self) -> Result<String> {
        let mut text = "// A Pakstack profile. Mods are listed highest first.\n".to_owned();
        let style = ron::ser::PrettyConfig::new().depth_limit(2).new_line("\n");
        ron::ser::to_writer_pretty(&mut text, self, style)
            .map_err(|error| Error::new_refused(error.to_string()))?;
        Ok(text + "\n")
    }

    /// Writes the profile to `path` atomically. Fails if `path` exists and is not an exported profile.
    pub(crate) fn write_file(&self, path: &Path) -> Result<()> {
        if path.symlink_metadata().is_ok() && Self::read_file(path).is_err() {
            return Err(Error::AlreadyExists { path: path.into() });
        }
        let text = self.to_ron()?;
        write_atomically(path, |file| file.write_all(text.as_bytes()))
    }

    /// Reads the exported profile at `path`.
    pub(crate) fn read_file(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .with_path_context("read", path)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Error::new_invalid(path, Self::TOO_LARGE_CAUSE));
        }
        Self::parse(&bytes, path)
    }

    /// Parses `bytes`. `path` is used in errors.
    fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename = "Profile")]
        struct VersionHeader {
            version: u32,
        }
        let text = decode_text(bytes).replace("\r\n", "\n").replace('\r', "\n");
        let parsed = ron::from_str::<Self>(&text);
        let version = match &parsed {
            Ok(exported) => Some(exported.version),
            Err(_) => ron::from_str::<VersionHeader>(&text).ok().map(|header| header.version),
        };
        if version.is_some_and(|version| version > FORMAT_VERSION) {
            return Err(Error::new_invalid(path, "a newer Pakstack wrote this. Update Pakstack to use it."));
        }
        let format_cause = |error: ron::error::SpannedError| match error.code {
            ron::Error::ExpectedNamedStructLike("Profile") => {
                "it does not start like a profile. Choose a file that Pakstack exported.".into()
            }
            code => {
                format!("line {}: {code}. Correct it, or export the profile again.", error.span.start.line)
            }
        };
        parsed.map_err(|error| Error::new_invalid(path, format_cause(error)))
    }
}
