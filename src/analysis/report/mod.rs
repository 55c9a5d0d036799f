//! A shareable report of every conflict of a game. It contains mod ids and keys, but no absolute paths.

mod html;

use std::borrow::Cow;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use bstr::ByteSlice;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::ModStatus;
use super::masking::{MaskingPair, RedundancyKind, RedundantMod};
use crate::model::{GameSnapshot, Resolution};
use crate::resolver::{
    CandidateStatus, KeyCounts, KeyId, KeyStatus, LayerId, LayerOrigin, LayerStatistics, ModId,
    ResolutionReason,
};
use crate::text::{CountNoun, write_json};
use crate::{Error, IoContext, Progress, Result};

/// The file format of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReportFormat {
    /// A self-contained page.
    Html,
    /// A document for scripts.
    Json,
}

impl ReportFormat {
    /// Selects the format by the extension of `path`.
    pub(crate) fn from_path(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("html" | "htm") => Ok(Self::Html),
            Some("json") => Ok(Self::Json),
            _ => Err(Error::new_invalid(path, "end the name with .html or .json, to choose the format.")),
        }
    }
}

/// Writes the report to the new file `path`, in the format of its extension. Removes the file on failure.
pub(crate) fn export_report(snapshot: &GameSnapshot, path: &Path, progress: &Progress) -> Result<()> {
    let format = ReportFormat::from_path(path)?;
    let mut file = fs::File::create_new(path).or_else(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Err(Error::AlreadyExists { path: path.into() }),
        _ => Err(error).with_path_context("create", path),
    })?;
    let write_result = write_report(snapshot, format, &mut file, path, progress);
    drop(file);
    if write_result.is_err() {
        fs::remove_file(path).ok();
    }
    write_result
}

/// Writes the report to `output` in `format`. `output_path` is used in errors.
pub(crate) fn write_report(
    snapshot: &GameSnapshot,
    format: ReportFormat,
    output: &mut dyn Write,
    output_path: &Path,
    progress: &Progress,
) -> Result<()> {
    let assets = snapshot.get_assets();
    progress.begin_stage("Writing the report", 0);
    let document = ReportDocument {
        version: 1,
        game: &snapshot.config.name,
        kind: &snapshot.config.kind,
        profile: &snapshot.profiles.name,
        views: snapshot.kind.list_view_settings(&snapshot.config),
        counts: assets.content.counts(),
        mods: snapshot.content.order().iter().map(|&layer| ModRecord::new(snapshot, layer)).collect(),
        masking_summary: MaskingSummary::from_snapshot(snapshot, None),
        conflicts: list_conflicts(assets, |_| true),
        asset_conflicts: list_conflicts(assets, |key| assets.content.find_common_path(key).is_none()),
        snapshot,
        noun: snapshot.kind.key_noun,
    };
    progress.advance(0)?;
    let mut output = BufWriter::with_capacity(1 << 16, output);
    let write_result = match format {
        ReportFormat::Html => html::write_html(&document, &mut output),
        ReportFormat::Json => write_json(&mut output, &document),
    };
    write_result
        .and_then(|()| writeln!(output))
        .and_then(|()| output.flush())
        .with_path_context("write", output_path)
}

#[derive(Serialize)]
struct ReportDocument<'a> {
    /// The version of this schema.
    version: u32,
    game: &'a str,
    kind: &'a str,
    profile: &'a str,
    /// The active view-only settings.
    views: Vec<String>,
    counts: KeyCounts,
    mods: Vec<ModRecord<'a>>,
    #[serde(flatten)]
    masking_summary: MaskingSummary<'a>,
    conflicts: Vec<ConflictRecord<'a>>,
    /// Those of `conflicts` that involve a shader definition or several formats.
    #[serde(rename = "hidden_conflicts")]
    asset_conflicts: Vec<ConflictRecord<'a>>,
    #[serde(skip)]
    snapshot: &'a GameSnapshot,
    #[serde(skip)]
    noun: CountNoun,
}

#[derive(Serialize)]
struct ModRecord<'a> {
    id: &'a ModId,
    name: &'a str,
    origin: LayerOrigin,
    enabled: bool,
    status: String,
    #[serde(flatten)]
    statistics: LayerStatistics,
}

impl<'a> ModRecord<'a> {
    fn new(snapshot: &'a GameSnapshot, id: LayerId) -> Self {
        let layer = snapshot.content.get_layer(id);
        Self {
            id: &layer.id,
            name: &layer.name,
            origin: layer.origin,
            enabled: snapshot.content.get_layer_state(id).enabled,
            status: ModStatus::from_layer(snapshot, id).to_string(),
            statistics: snapshot.get_assets().content.get_statistics(id),
        }
    }
}

/// The masking pairs and redundant mods of a game, identified by mod id.
#[derive(Serialize)]
pub(crate) struct MaskingSummary<'a> {
    /// The masking pairs, the largest first.
    pub(crate) masking: Vec<MaskingPairRecord<'a>>,
    /// The redundant mods, highest first.
    #[serde(rename = "idle")]
    pub(crate) redundant_mods: Vec<RedundantModRecord<'a>>,
}

/// The serialized form of a [`MaskingPair`].
#[derive(Serialize)]
pub(crate) struct MaskingPairRecord<'a> {
    /// The mod that wins the keys.
    pub(crate) winner: &'a ModId,
    /// The mod that loses them.
    pub(crate) masked: &'a ModId,
    /// The number of keys.
    #[serde(rename = "keys")]
    pub(crate) key_count: u32,
    /// The pair, with layer ids.
    #[serde(skip)]
    pub(crate) pair: MaskingPair,
}

/// The serialized form of a [`RedundantMod`].
#[derive(Serialize)]
pub(crate) struct RedundantModRecord<'a> {
    /// The id of the mod.
    pub(crate) id: &'a ModId,
    /// Its name.
    pub(crate) name: &'a str,
    /// Why it is redundant.
    pub(crate) kind: RedundancyKind,
    /// The mods that make it redundant.
    #[serde(rename = "because_of")]
    pub(crate) superseded_by: Vec<&'a ModId>,
    /// The result of [`RedundantMod::format_reason`].
    pub(crate) text: String,
}

impl<'a> MaskingSummary<'a> {
    /// Summarizes `snapshot`, or only what involves the layer `layer_filter`.
    pub(crate) fn from_snapshot(snapshot: &'a GameSnapshot, layer_filter: Option<LayerId>) -> Self {
        let content = &snapshot.get_assets().content;
        let get_mod_id = |layer| &content.get_layer(layer).id;
        let (mut pairs, mut redundant) =
            rayon::join(|| MaskingPair::find_all(content), || RedundantMod::find_all(snapshot));
        pairs.retain(|pair| layer_filter.is_none_or(|layer| pair.contains_layer(layer)));
        redundant.retain(|redundant| layer_filter.is_none_or(|layer| redundant.layer == layer));
        let to_pair_record = |pair: MaskingPair| MaskingPairRecord {
            winner: get_mod_id(pair.winner),
            masked: get_mod_id(pair.masked),
            key_count: pair.key_count,
            pair,
        };
        let to_redundant_record = |redundant: RedundantMod| RedundantModRecord {
            id: get_mod_id(redundant.layer),
            name: &content.get_layer(redundant.layer).name,
            kind: redundant.kind,
            text: redundant.format_reason(content),
            superseded_by: redundant.superseded_by.into_iter().map(get_mod_id).collect(),
        };
        Self {
            masking: pairs.into_iter().map(to_pair_record).collect(),
            redundant_mods: redundant.into_iter().map(to_redundant_record).collect(),
        }
    }
}

#[derive(Serialize)]
struct ConflictRecord<'a> {
    key: Cow<'a, str>,
    /// The usable candidates, the winner first.
    #[serde(rename = "copies")]
    candidates: Vec<CandidateRecord<'a>>,
}

#[derive(Serialize)]
struct CandidateRecord<'a> {
    id: &'a ModId,
    name: &'a str,
    size: u64,
    #[serde(rename = "fate", serialize_with = "serialize_status")]
    status: CandidateStatus,
    /// Why the winner outranks this candidate or, for the winner, the next candidate.
    reason: Option<ResolutionReason>,
    #[serde(skip)]
    layer: LayerId,
}

fn list_conflicts(resolution: &Resolution, is_included: impl Fn(KeyId) -> bool) -> Vec<ConflictRecord<'_>> {
    let content = &resolution.content;
    let keys: Vec<KeyId> = content
        .iter_keys()
        .filter(|&key| content.get_key_status(key) == KeyStatus::Conflict && is_included(key))
        .collect();
    let build_record = |key| {
        let stack = content.list_candidates(key);
        let candidates = stack.iter().enumerate().filter(|(_, candidate)| candidate.is_usable()).map(
            |(index, candidate)| CandidateRecord {
                id: &resolution.get_entry_layer(candidate.entry).id,
                name: &resolution.get_entry_layer(candidate.entry).name,
                size: content.get_entry(candidate.entry).get_size(),
                status: candidate.status,
                reason: resolution.explain_candidate(&stack, index),
                layer: candidate.entry.layer,
            },
        );
        ConflictRecord { key: content.get_key_label(key).to_str_lossy(), candidates: candidates.collect() }
    };
    content.sort_keys(keys.into_par_iter()).into_par_iter().map(build_record).collect()
}

fn serialize_status<S: Serializer>(status: &CandidateStatus, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(status.as_str())
}
