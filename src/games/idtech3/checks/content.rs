//! Runs the checks that judge the content of each mod, from the analysis that the reference graph caches.

use bstr::BStr;
use rayon::prelude::*;

use super::usage::{AssetUsage, is_stock, is_winner, iter_active_layers};
use super::{arenas, bot_data, game_code, long_paths, map_format, media, shader_errors};
use crate::Result;
use crate::games::idtech3::IdTech3Game;
use crate::games::idtech3::references::{AssetReferences, Defect, PakAnalysis};
use crate::model::{Finding, GameSnapshot, ReferenceGraph, Severity};
use crate::resolver::{EntryRef, Layer, LayerId};

type ContentCheck = fn(&ModContent<'_>) -> Result<Vec<Finding>>;

const CHECKS: &[ContentCheck] = &[
    game_code::check_retail_paks,
    game_code::check_game_code,
    map_format::check_map_formats,
    media::check_media_formats,
    shader_errors::check_shader_errors,
    shader_errors::check_shader_images,
    bot_data::check_bot_data,
    arenas::check_arena_files,
    long_paths::check_path_lengths,
];

/// One active layer that is not stock, with all that its checks need.
pub(super) struct ModContent<'a> {
    pub(super) game: &'a IdTech3Game,
    pub(super) snapshot: &'a GameSnapshot,
    pub(super) references: &'a AssetReferences<'a>,
    pub(super) usage: &'a AssetUsage,
    pub(super) id: LayerId,
    pub(super) layer: &'a Layer,
    pub(super) analysis: &'a PakAnalysis,
}

pub(super) fn check_mod_content(
    game: &IdTech3Game,
    references: &AssetReferences<'_>,
    usage: &AssetUsage,
) -> Result<Vec<Finding>> {
    let snapshot = references.get_snapshot();
    let layers: Vec<LayerId> = iter_active_layers(snapshot).filter(|&id| !is_stock(snapshot, id)).collect();
    let findings = layers.into_par_iter().map(|id| {
        let analysis = &references.analyze_layer(id)?;
        let layer = snapshot.content.get_layer(id);
        let content = ModContent { game, snapshot, references, usage, id, layer, analysis };
        Ok(CHECKS.iter().map(|check| check(&content)).collect::<Result<Vec<_>>>()?.concat())
    });
    Ok(findings.collect::<Result<Vec<_>>>()?.concat())
}

impl ModContent<'_> {
    pub(super) fn to_entry(&self, index: u32) -> EntryRef {
        EntryRef { layer: self.id, index }
    }

    pub(super) fn get_key(&self, index: u32) -> &BStr {
        self.snapshot.content.get_entry(self.to_entry(index)).get_key()
    }

    pub(super) fn is_winner(&self, index: u32) -> bool {
        is_winner(self.snapshot, self.to_entry(index))
    }

    /// Iterates over the defects of the winning entries.
    pub(super) fn iter_defects(&self) -> impl Iterator<Item = &Defect> {
        self.analysis.defects.iter().filter(|defect| self.is_winner(defect.index))
    }

    /// Creates a finding about `line` of the entry at `index`.
    pub(super) fn create_finding(
        &self,
        check: &'static str,
        severity: Severity,
        (index, line): (u32, Option<usize>),
        message: String,
    ) -> Finding {
        let finding = Finding::new(check, severity, message).with_key(self.get_key(index));
        finding.with_file(&self.layer.path, line).with_layer(self.layer)
    }
}
