//! Arranges findings into the rows of the Health tab.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::ModId;
use crate::text::CountNoun;

/// A heading under which findings are listed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum FindingGroup {
    /// The findings of one mod, or those of the game as a whole.
    Mod(Option<ModId>),
    /// The findings that only a mod's author can act on.
    Advice,
    /// The findings that the user ignores.
    Ignored,
}

/// A group with its findings, most noticeable first.
pub(super) struct GroupedFindings {
    pub(super) group: FindingGroup,
    pub(super) title: String,
    /// The counts of its findings.
    pub(super) summary: String,
    pub(super) findings: Vec<Finding>,
    pub(super) is_expanded: bool,
}

/// The groups in rank order, and the visible rows.
#[derive(Default)]
pub(super) struct FindingOutline {
    pub(super) groups: Vec<GroupedFindings>,
    /// The group index of each row, and its finding index unless it is the heading.
    pub(super) rows: Vec<(usize, Option<usize>)>,
    /// The counts of the findings that are neither advice nor ignored. Empty if there are none.
    pub(super) summary: String,
    /// The findings that "Fix all" fixes.
    pub(super) fixable_findings: Vec<Finding>,
}

impl FindingOutline {
    /// Groups the ranked `findings`. `toggled_groups` are folded or unfolded against their default.
    pub(super) fn new(
        snapshot: &GameSnapshot,
        findings: &[Finding],
        toggled_groups: &BTreeSet<FindingGroup>,
    ) -> Self {
        let mut outline = Self::default();
        let mut group_indices = HashMap::default();
        for finding in findings {
            // The snapshot shows a click on Ignore before the next check does.
            let is_ignored = snapshot.profiles.ignored_findings.contains(&finding.id);
            let group = if is_ignored {
                FindingGroup::Ignored
            } else if finding.is_advice {
                FindingGroup::Advice
            } else {
                FindingGroup::Mod(finding.layer.clone())
            };
            let index = *group_indices.entry(group.clone()).or_insert(outline.groups.len());
            if index == outline.groups.len() {
                outline.groups.push(GroupedFindings {
                    title: format_title(snapshot, &group),
                    summary: String::new(),
                    findings: Vec::new(),
                    is_expanded: matches!(group, FindingGroup::Mod(_)) != toggled_groups.contains(&group),
                    group,
                });
            }
            outline.groups[index].findings.push(Finding { is_ignored, ..finding.clone() });
        }
        outline.groups.sort_by_key(|grouped| {
            (grouped.group == FindingGroup::Ignored, grouped.group == FindingGroup::Advice)
        });

        for (index, grouped) in outline.groups.iter_mut().enumerate() {
            grouped.summary = match grouped.group {
                FindingGroup::Mod(_) => format_counts(grouped.findings.iter()),
                _ => grouped.findings.len().to_string(),
            };
            let visible_count = if grouped.is_expanded { grouped.findings.len() } else { 0 };
            outline.rows.push((index, None));
            outline.rows.extend((0..visible_count).map(|finding_index| (index, Some(finding_index))));
        }
        let mod_groups =
            outline.groups.iter().filter(|grouped| matches!(grouped.group, FindingGroup::Mod(_)));
        let listed_findings = mod_groups.flat_map(|grouped| &grouped.findings);
        outline.summary = format_counts(listed_findings.clone());
        outline.fixable_findings = listed_findings.filter(|finding| finding.is_fixable()).cloned().collect();
        outline
    }

    /// Returns the group of the row at `index`, and its finding unless it is the heading.
    pub(super) fn get_row(&self, index: usize) -> Option<(&GroupedFindings, Option<&Finding>)> {
        let &(group_index, finding_index) = self.rows.get(index)?;
        let grouped = &self.groups[group_index];
        Some((grouped, finding_index.map(|index| &grouped.findings[index])))
    }
}

fn format_title(snapshot: &GameSnapshot, group: &FindingGroup) -> String {
    match group {
        FindingGroup::Mod(Some(id)) => {
            let layer = snapshot.content.find_layer_id(id).map(|layer| snapshot.content.get_layer(layer));
            layer.map_or_else(|| id.to_string(), |layer| layer.name.clone())
        }
        FindingGroup::Mod(None) => "The game".into(),
        FindingGroup::Advice => "Advice for authors".into(),
        FindingGroup::Ignored => "Ignored".into(),
    }
}

fn format_counts<'a>(findings: impl Iterator<Item = &'a Finding> + Clone) -> String {
    let nouns = [
        (Severity::Error, CountNoun::new("error", "errors")),
        (Severity::Warning, CountNoun::new("warning", "warnings")),
        (Severity::Note, CountNoun::new("note", "notes")),
    ];
    let counts = nouns.into_iter().filter_map(|(severity, noun)| {
        let count = findings.clone().filter(|finding| finding.severity == severity).count();
        (count > 0).then(|| noun.format_count(count))
    });
    counts.collect::<Vec<_>>().join(" · ")
}
