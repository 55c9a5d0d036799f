//! Compares the winners under the preview settings with those under the saved config.

use std::sync::Arc;

use foldhash::HashMap;

use crate::model::{GameConfig, GameSnapshot};
use crate::resolver::{DirectoryId, KeyId, Layer};
use crate::{Progress, Result};

/// How the winner of one key differs in the preview.
#[derive(Clone)]
pub(crate) enum KeyChange {
    /// Only the preview has a winner.
    Added,
    /// The winners differ. The layer is the baseline's winner.
    Changed(Arc<Layer>),
    /// Only the baseline has a winner, which is in this layer.
    Removed(Arc<Layer>),
}

impl KeyChange {
    pub(crate) fn get_badge(&self) -> &'static str {
        match self {
            Self::Added => "new",
            Self::Changed(_) => "changed",
            Self::Removed(_) => "gone",
        }
    }
}

/// The keys whose winner differs between the preview and the baseline, which is the saved config.
#[derive(Default)]
pub(crate) struct WhatIfDiff {
    pub(crate) keys: Arc<Vec<KeyId>>,
    pub(crate) by_key: HashMap<KeyId, KeyChange>,
    /// The number of differing keys in or below each directory.
    pub(crate) directory_counts: HashMap<DirectoryId, u32>,
    added_count: u64,
    changed_count: u64,
    removed_count: u64,
}

impl WhatIfDiff {
    /// Compares `preview` with a rescan under `saved_config`, so it must run in a background task. The
    /// baseline starts as a clone of `preview`, which makes their key and layer ids comparable.
    pub(crate) fn compute(
        preview: &GameSnapshot,
        saved_config: GameConfig,
        progress: &Progress,
    ) -> Result<Self> {
        let game = preview.rescan_game(&saved_config, progress)?;
        let mut baseline = preview.clone();
        baseline.apply_scan(saved_config, game);
        // The scan reset the enabled states to those on disk, but pending toggles apply to both sides.
        baseline.get_resolution_mut().profiles.clone_from(&preview.profiles);
        baseline.apply_edits(&[]);

        let mut changes = Self::default();
        for key in preview.content.iter_keys() {
            let (count, change) = match (baseline.content.get_winner(key), preview.content.get_winner(key)) {
                (before, after) if before == after => continue,
                (None, _) => (&mut changes.added_count, KeyChange::Added),
                (Some(before), Some(_)) => {
                    (&mut changes.changed_count, KeyChange::Changed(baseline.get_entry_layer(before).clone()))
                }
                (Some(before), None) => {
                    (&mut changes.removed_count, KeyChange::Removed(baseline.get_entry_layer(before).clone()))
                }
            };
            *count += 1;
            changes.by_key.insert(key, change);
            if let Some(tree) = preview.content.tree() {
                for directory in tree.iter_ancestors(tree.get_key_directory(key)) {
                    *changes.directory_counts.entry(directory).or_default() += 1;
                }
            }
        }
        changes.keys = Arc::new(changes.by_key.keys().copied().collect());
        // Some engines list no loose files in an inactive directory, so `preview` may lack baseline keys.
        let is_unlisted = |key: KeyId| key.to_index() >= preview.content.get_key_capacity();
        changes.removed_count +=
            baseline.content.iter_winners().filter(|&(key, _)| is_unlisted(key)).count() as u64;
        Ok(changes)
    }

    /// Formats the counts, as in "3 changed, 1 gone".
    pub(crate) fn format_summary(&self) -> String {
        let counts =
            [(self.changed_count, "changed"), (self.added_count, "new"), (self.removed_count, "gone")];
        let parts = counts.into_iter().filter(|&(count, _)| count > 0);
        let parts: Vec<String> =
            parts.map(|(count, label)| format!("{} {label}", indicatif::HumanCount(count))).collect();
        if parts.is_empty() { "no difference".into() } else { parts.join(", ") }
    }
}
