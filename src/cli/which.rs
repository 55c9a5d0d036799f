//! `which`: prints the candidates of each key, and why the winner wins.

use serde::{Serialize, Serializer};

use super::output::OutputWriter;
use super::{CommandContext, CommandStatus};
use crate::Result;
use crate::model::{GameSnapshot, LoadCondition, Resolution};
use crate::resolver::{Candidate, CandidateStatus, ModId, ResolutionReason};

/// The arguments of `which`.
#[derive(clap::Args)]
pub(crate) struct WhichArgs {
    #[arg(required = true, value_name = "KEY", help = super::games::KEY_HELP)]
    keys: Vec<String>,
}

/// The winner and the other candidates of one key.
#[derive(Serialize)]
pub(crate) struct KeyLookup<'a> {
    key: String,
    winner: Option<CandidateRow<'a>>,
    /// The other candidates, the masked ones first.
    others: Vec<CandidateRow<'a>>,
    /// The asset in which this path competes with shader definitions or other file formats.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "hidden")]
    assets: Vec<KeyLookup<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "proviso")]
    load_condition: Option<LoadCondition>,
    /// Whether the candidates differ in their paths, which are then printed.
    #[serde(skip)]
    is_asset: bool,
}

#[derive(Serialize)]
struct CandidateRow<'a> {
    #[serde(rename = "mod")]
    name: &'a str,
    id: &'a ModId,
    path: std::borrow::Cow<'a, str>,
    entry: String,
    size: u64,
    #[serde(rename = "fate", serialize_with = "serialize_status")]
    status: CandidateStatus,
    /// Why this candidate is masked or unused. For the winner, why it outranks the next candidate.
    reason: Option<ResolutionReason>,
    /// The name of the layer that outranks this candidate.
    #[serde(skip)]
    masking_name: &'a str,
}

fn serialize_status<S: Serializer>(status: &CandidateStatus, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(status.as_str())
}

impl<'a> KeyLookup<'a> {
    /// Describes `stack`, the candidates of `key` in `resolution`.
    pub(crate) fn new(resolution: &'a Resolution, key: String, stack: &[Candidate]) -> Self {
        let mut candidates = stack.iter().enumerate().map(|(position, candidate)| {
            let layer = resolution.get_entry_layer(candidate.entry);
            let entry = resolution.content.get_entry(candidate.entry);
            CandidateRow {
                name: &layer.name,
                id: &layer.id,
                path: layer.path.to_string_lossy(),
                entry: entry.get_source_name().to_string(),
                size: entry.get_size(),
                status: candidate.status,
                reason: resolution.explain_candidate(stack, position),
                masking_name: &resolution
                    .get_entry_layer(resolution.find_masking_entry(stack, position))
                    .name,
            }
        });
        let winning_candidate = stack.first().filter(|candidate| candidate.status == CandidateStatus::Winner);
        let winner = if winning_candidate.is_some() { candidates.next() } else { None };
        let load_condition = winning_candidate
            .and_then(|candidate| resolution.source.find_load_condition(resolution, candidate.entry));
        let content = &resolution.content;
        let is_asset = stack.first().is_some_and(|first| {
            let key = content.get_entry_key(first.entry);
            content.find_common_path(key).is_none()
        });
        Self { key, winner, others: candidates.collect(), assets: Vec::new(), load_condition, is_asset }
    }

    /// Looks up `request` as a path, and as the asset that it names or belongs to.
    fn from_request(request: &str, snapshot: &'a GameSnapshot) -> Self {
        let mut lookup = Self::new(snapshot, request.into(), &snapshot.lookup_key(request));
        let Some(key) = snapshot.game.as_asset_resolver().and_then(|_| snapshot.find_asset_key(request))
        else {
            return lookup;
        };
        let assets = snapshot.get_assets();
        let name = assets.content.get_key_text(key);
        let asset = Self::new(assets, name.to_string(), &assets.content.list_candidates(key));
        let is_path = lookup.winner.is_some() || !lookup.others.is_empty();
        if !is_path && name.len() >= request.trim_start_matches('/').len() {
            return asset;
        }
        if !is_path || assets.content.find_common_path(key).is_none() {
            lookup.assets.push(asset);
        }
        lookup
    }

    pub(crate) fn print_candidates(&self, output: &mut OutputWriter) -> Result<()> {
        // The asset's stack includes every copy of the path, and says what the game loads.
        if let Some(asset) = self.assets.first() {
            return asset.print_candidates(output);
        }
        output.write_line(format_args!(
            "{}{}",
            self.key,
            if self.winner.is_some() { "" } else { ": nothing provides it" }
        ))?;
        let format_cells = |candidate: &CandidateRow<'_>| {
            let explanation = candidate.reason.map(|reason| match candidate.status {
                CandidateStatus::Masked | CandidateStatus::Identical => {
                    format!("{} wins: {reason}", candidate.masking_name)
                }
                _ => reason.to_string(),
            });
            [
                format!("  {}", candidate.status.as_str()),
                if !self.is_asset {
                    candidate.id.to_string()
                } else {
                    format!("{} ({})", candidate.id, candidate.entry)
                },
                explanation.unwrap_or_default(),
            ]
        };
        output.write_table(&self.winner.iter().chain(&self.others).map(format_cells).collect::<Vec<_>>())?;
        if let Some(load_condition) = self.load_condition {
            output.write_line(format_args!("  ({}) {}", load_condition.label, load_condition.text))?;
        }
        Ok(())
    }
}

pub(crate) fn run_which(args: &WhichArgs, context: &mut CommandContext) -> Result<CommandStatus> {
    let game = context.open_game_read_only()?;
    let snapshot = &game.snapshot;
    let lookups: Vec<KeyLookup<'_>> =
        args.keys.iter().map(|key| KeyLookup::from_request(key, snapshot)).collect();
    context.output.write_result(&lookups, |output, lookups| {
        lookups.iter().try_for_each(|lookup| lookup.print_candidates(output))
    })?;
    Ok(CommandStatus::from_failed(lookups.iter().any(|lookup| lookup.winner.is_none())))
}
