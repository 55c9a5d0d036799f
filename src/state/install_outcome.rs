//! The choice among a download's alternatives, and the result of installing a download.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use crate::Error;
use crate::resolver::ModId;
use crate::text::CountNoun;

/// The most mods that [`InstalledMod::format_label`] names before it counts them instead.
const MAX_NAMED_MODS: usize = 3;

/// What happened to one download. The commit's report has one for each download.
#[derive(Clone, Debug)]
pub enum InstallOutcome {
    /// The download is installed, or already was.
    Installed(InstallReceipt),
    /// Nothing was installed, because the user must first choose among these alternatives.
    SelectionRequired(Vec<DownloadAlternative>),
    /// Nothing was installed, because the download is a profile with its mods, which must be imported.
    ProfileBundle,
    /// Nothing was installed, because of this error. Other downloads of the batch are unaffected.
    Refused(Arc<Error>),
}

impl super::ChangeBuilder {
    /// Labels the step after `mods`, and returns the outcome of the download that installed them.
    pub(crate) fn finish_install(&mut self, mods: impl IntoIterator<Item = InstalledMod>) -> InstallOutcome {
        let mods: Vec<_> = mods.into_iter().collect();
        self.set_label(InstalledMod::format_label(&mods));
        InstallOutcome::Installed(InstallReceipt { mods, notes: Vec::new() })
    }
}

impl InstallOutcome {
    /// Returns the receipt of a [`Self::Installed`].
    pub(crate) fn as_receipt(&self) -> Option<&InstallReceipt> {
        if let Self::Installed(receipt) = self { Some(receipt) } else { None }
    }
}

/// The result of installing one download.
#[derive(Clone, Debug, Default)]
pub struct InstallReceipt {
    /// The download's mods.
    pub(crate) mods: Vec<InstalledMod>,
    /// The notes about this download, which are not among the commit's notes.
    pub(crate) notes: Vec<String>,
}

impl InstallReceipt {
    /// Iterates over the details of the mods.
    pub(crate) fn iter_details(&self) -> impl Iterator<Item = &String> {
        self.mods.iter().filter_map(|installed| installed.detail.as_ref())
    }
}

/// What an install did with one mod.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum InstallAction {
    /// The mod is new.
    Installed,
    /// It replaced a mod of the same name.
    Updated,
    /// An identical mod was installed but disabled.
    Enabled,
    /// An identical mod was installed and enabled.
    Unchanged,
}

impl InstallAction {
    /// Returns [`Self::Updated`] if `is_update`, and otherwise [`Self::Installed`].
    pub(crate) fn from_update(is_update: bool) -> Self {
        if is_update { Self::Updated } else { Self::Installed }
    }

    /// Returns the words that precede the mod's name in a label.
    pub(crate) fn get_verb(self) -> &'static str {
        match self {
            Self::Installed => "Installed",
            Self::Updated => "Updated",
            Self::Enabled => "Turned on",
            Self::Unchanged => "Already had",
        }
    }
}

/// One mod of an [`InstallReceipt`].
#[derive(Clone, Debug, Serialize)]
pub(crate) struct InstalledMod {
    /// The id of its layer.
    pub(crate) id: ModId,
    /// The name of its layer.
    pub(crate) name: String,
    /// What the install did.
    pub(crate) action: InstallAction,
    /// A routine remark, such as why it was repacked.
    #[serde(skip)]
    pub(crate) detail: Option<String>,
    /// Those of the commit's notes that are obsolete once `other_version` is removed.
    #[serde(skip)]
    pub(crate) version_notes: Vec<String>,
    /// The names of the layers that mask any of its keys.
    pub(crate) masked_by: Vec<String>,
    /// Whether it loses at least as many keys as it wins.
    #[serde(rename = "mostly_masked")]
    pub(crate) is_mostly_masked: bool,
    /// An installed mod that seems to be another version of it.
    pub(crate) other_version: Option<ModId>,
}

impl InstalledMod {
    /// Formats the changes to `mods` as "Installed A, B. Updated C", or as "Installed 5 mods. Updated 1 mod".
    pub(crate) fn format_label<'a>(mods: impl IntoIterator<Item = &'a Self>) -> String {
        let mods: Vec<_> = mods.into_iter().filter(|item| item.action != InstallAction::Unchanged).collect();
        let mut sentences = Vec::new();
        for action in [InstallAction::Installed, InstallAction::Updated, InstallAction::Enabled] {
            let names: Vec<&str> =
                mods.iter().filter(|item| item.action == action).map(|item| &*item.name).collect();
            if !names.is_empty() {
                let object = if mods.len() > MAX_NAMED_MODS {
                    CountNoun::MOD.format_count(names.len())
                } else {
                    names.join(", ")
                };
                sentences.push(format!("{} {object}", action.get_verb()));
            }
        }
        sentences.join(". ")
    }

    /// Describes a mod before the commit, which adds what masks it and any other version.
    pub(crate) fn new(id: ModId, name: impl Into<String>, action: InstallAction) -> Self {
        Self {
            id,
            name: name.into(),
            action,
            detail: None,
            version_notes: Vec::new(),
            masked_by: Vec::new(),
            is_mostly_masked: false,
            other_version: None,
        }
    }
}

/// One of the mods in a download that has mutually exclusive ones.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DownloadAlternative {
    /// The path in the download.
    pub(crate) name: String,
    /// Whether it is part of the default selection.
    pub(crate) suggested: bool,
    /// Why it competes with the alternatives that have the same text here. `None` if it has no such group.
    pub(crate) group: Option<String>,
}

impl DownloadAlternative {
    /// Creates an alternative without a group.
    pub(crate) fn new(name: impl Into<String>, suggested: bool) -> Self {
        Self { name: name.into(), suggested, group: None }
    }

    /// Returns `alternatives` with each group's members adjacent, and those without a group last.
    pub(crate) fn sort_by_group(alternatives: &[Self]) -> Vec<Self> {
        let mut sorted = alternatives.to_vec();
        sorted.sort_by_cached_key(|alternative| (alternative.group.is_none(), alternative.group.clone()));
        sorted
    }
}

/// Which of a download's alternatives to install.
#[derive(Clone, Debug, Default)]
pub enum AlternativeSelection {
    /// The user has not chosen yet.
    #[default]
    Prompt,
    /// Every alternative.
    All,
    /// The alternatives with these names. A substring that matches one name is enough.
    Named(Vec<String>),
    /// Like [`Self::Named`], plus the suggested alternatives of the other groups and those without a group.
    Suggested(Vec<String>),
}

impl AlternativeSelection {
    /// Returns the selected indices of `alternatives` in ascending order, or `None` if the user must choose.
    pub(crate) fn select_indices(&self, alternatives: &[DownloadAlternative]) -> Option<Vec<usize>> {
        match self {
            Self::Prompt => None,
            Self::All => Some((0..alternatives.len()).collect()),
            Self::Named(names) => {
                let indices = names.iter().map(|name| find_alternative(alternatives, name));
                indices.collect::<Option<BTreeSet<usize>>>().map(Vec::from_iter)
            }
            Self::Suggested(names) => {
                let named_indices = Self::Named(names.clone()).select_indices(alternatives)?;
                let has_groups = alternatives.iter().any(|alternative| alternative.group.is_some());
                let is_overridden = |alternative: &DownloadAlternative| {
                    (alternative.group.is_some() || !has_groups)
                        && named_indices.iter().any(|&index| alternatives[index].group == alternative.group)
                };
                let is_selected = |index: &usize| {
                    named_indices.contains(index)
                        || alternatives[*index].suggested && !is_overridden(&alternatives[*index])
                };
                Some((0..alternatives.len()).filter(is_selected).collect())
            }
        }
    }
}

/// Returns the index of the alternative called `name`, or of the only one whose name contains `name`.
fn find_alternative(alternatives: &[DownloadAlternative], name: &str) -> Option<usize> {
    let substring = name.to_lowercase();
    let partial_matches: Vec<usize> = (0..alternatives.len())
        .filter(|&index| alternatives[index].name.to_lowercase().contains(&substring))
        .collect();
    partial_matches
        .iter()
        .copied()
        .find(|&index| partial_matches.len() == 1 || alternatives[index].name == name)
}

#[cfg(test)]
mod tests {
    use super::InstallAction::{Installed, Unchanged, Updated};
    use super::*;

    fn select_by_names(names: &[&str]) -> Option<Vec<usize>> {
        let alternatives = ["Red", "Dark Red", "Blue"].map(|name| DownloadAlternative::new(name, false));
        AlternativeSelection::Named(names.iter().map(ToString::to_string).collect())
            .select_indices(&alternatives)
    }

    #[test]
    fn select_indices_accepts_exact_name_or_unique_substring() {
        assert_eq!(select_by_names(&["blu", "Red", "Blue"]), Some(vec![0, 2]));
    }

    #[test]
    fn select_indices_returns_none_when_name_is_ambiguous_or_unknown() {
        assert_eq!(select_by_names(&["ed"]), None);
        assert_eq!(select_by_names(&["Blue", "Green"]), None);
    }

    fn format_label(actions: &[InstallAction]) -> String {
        let create_mod = |(name, &action)| InstalledMod::new(ModId::new(name), name, action);
        InstalledMod::format_label(
            &["A", "B", "C", "D"].into_iter().zip(actions).map(create_mod).collect::<Vec<_>>(),
        )
    }

    #[test]
    fn format_label_groups_names_by_action_when_mods_are_few() {
        assert_eq!(format_label(&[Installed, Updated, Installed, Unchanged]), "Installed A, C. Updated B");
    }

    #[test]
    fn format_label_returns_counts_when_mods_exceed_limit() {
        assert_eq!(
            format_label(&[Installed, Updated, Installed, Installed]),
            "Installed 3 mods. Updated 1 mod"
        );
    }
}
