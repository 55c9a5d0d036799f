//! The health checks that every pak game shares, one in each file.

mod corrupt;
mod fixes;
mod invalid_pak;
mod unmounted;
mod unreadable;
mod wrapper;
mod wrong_case;

use std::collections::BTreeMap;
use std::fmt::Display;

pub(crate) use fixes::{ContentTransform, PinKeys, ReinstallMod, RewriteFiles};

use super::{Pak, PakSet};
use crate::intents::SetEnabled;
use crate::model::{CheckDepth, Finding, GameSnapshot, run_checks};
use crate::resolver::{Layer, LayerId};
use crate::{Progress, Result};

/// The properties of a pak game that the shared checks need.
pub(crate) struct PakCheckContext<'a> {
    /// The paks of the scan.
    pub(crate) paks: &'a PakSet,
    /// The extension of paks, in lower case and with the dot.
    pub(crate) extension: &'static str,
    /// The top-level directories that the engine reads, in lower case.
    pub(crate) content_directories: &'static [&'static str],
    /// Whether the game fails to start if it cannot open a pak, as opposed to skipping it.
    pub(crate) invalid_pak_is_fatal: bool,
}

type PakCheck = fn(&PakCheckContext<'_>, &GameSnapshot) -> Vec<Finding>;

const CHECKS: &[PakCheck] = &[
    invalid_pak::check_invalid_paks,
    unreadable::check_unreadable_entries,
    unmounted::check_unmounted_paks,
    wrapper::check_wrapper_directories,
    wrong_case::check_path_case,
];

impl PakCheckContext<'_> {
    /// Runs the shared checks. [`CheckDepth::Deep`] also verifies the CRC of every entry.
    pub(crate) fn run_pak_checks(
        &self,
        snapshot: &GameSnapshot,
        depth: CheckDepth,
        progress: &Progress,
    ) -> Result<Vec<Finding>> {
        let mut findings = run_checks(CHECKS, self, snapshot, progress)?;
        if depth == CheckDepth::Deep {
            findings.extend(corrupt::check_corrupt_entries(self, snapshot, progress)?);
        }
        Ok(findings)
    }
}

impl PakSet {
    /// Iterates over the paks that the engine mounts, highest first.
    pub(crate) fn iter_mounted<'a>(
        &'a self,
        snapshot: &'a GameSnapshot,
    ) -> impl Iterator<Item = (LayerId, &'a Layer, &'a Pak)> {
        let active = snapshot
            .content
            .iter_layers()
            .filter(|&(id, _)| snapshot.content.get_layer_state(id).is_active());
        active.filter_map(|(id, layer)| Some((id, &**layer, self.find_by_id(&layer.id)?)))
    }
}

impl Finding {
    /// Adds a fix that disables `layer`, unless it is locked.
    #[must_use]
    pub(crate) fn with_disable_fix(self, layer: &Layer) -> Self {
        if layer.is_locked() {
            self
        } else {
            self.with_fix("Turn it off", SetEnabled::from_mod(&layer.id, false))
        }
    }
}

/// Formats `items` as "a", "a and b" or "a, b, c and 9 more".
pub(crate) fn format_truncated_list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let mut labels: Vec<String> = items.by_ref().take(3).map(|item| item.to_string()).collect();
    let remaining_count = items.count();
    if remaining_count > 0 {
        labels.push(format!("{remaining_count} more"));
    }
    match labels.split_last() {
        Some((last, leading_labels)) if !leading_labels.is_empty() => {
            format!("{} and {last}", leading_labels.join(", "))
        }
        _ => labels.concat(),
    }
}

/// Groups the values of `pairs` by key, so that each cause produces one finding.
pub(crate) fn group_by_key<K: Ord, V>(pairs: impl IntoIterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<K, Vec<V>>::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_truncated_list_counts_remaining_items_when_more_than_three() {
        assert_eq!(format_truncated_list(1..=1), "1");
        assert_eq!(format_truncated_list(1..=3), "1, 2 and 3");
        assert_eq!(format_truncated_list(1..=5), "1, 2, 3 and 2 more");
    }
}
