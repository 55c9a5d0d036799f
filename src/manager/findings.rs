//! Ignores findings, and applies the fixes of several findings as one step.

use foldhash::HashSet;

use crate::model::{Finding, GameSnapshot, Intent};
use crate::state::{ChangeBuilder, Edit};
use crate::text::CountNoun;
use crate::{Error, Result};

const FINDING_NOUN: CountNoun = CountNoun::new("finding", "findings");

/// Hides findings from the list and its counts in every profile, or shows them again.
pub struct IgnoreFindings {
    /// The values of [`Finding::id`].
    pub ids: Vec<String>,
    /// The requested state.
    pub ignored: bool,
}

impl Intent for IgnoreFindings {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let mut ids = self.ids.clone();
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|id| snapshot.profiles.ignored_findings.contains(id) != self.ignored);
        if !ids.is_empty() {
            let verb = if self.ignored { "Ignored" } else { "Stopped ignoring" };
            change.set_label(format!("{verb} {}", FINDING_NOUN.format_count(ids.len())));
            change.push_edit(Edit::IgnoreFindings { ids, ignored: self.ignored });
        }
        Ok(())
    }

    fn is_instant(&self) -> bool {
        true
    }
}

/// Applies the fixes of several findings in order, as one undo step. A fix that fails becomes a note.
pub struct FixFindings {
    /// The findings whose fixes are applied.
    pub(crate) findings: Vec<Finding>,
}

impl FixFindings {
    /// Selects the fixable ones of the ranked `findings`.
    pub fn new<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        Self { findings: findings.into_iter().filter(|finding| finding.is_fixable()).cloned().collect() }
    }
}

impl Intent for FixFindings {
    fn build_change(&self, snapshot: &GameSnapshot, change: &mut ChangeBuilder) -> Result<()> {
        let mut snapshot = snapshot.clone();
        // The other findings of a mod that a fix has moved or disabled are stale, and wait for the next check.
        let mut rewritten_mods = HashSet::default();
        let mut fixed_count = 0;
        for finding in &self.findings {
            let Some(fix) = &finding.fix else { continue };
            let layer = finding.layer.as_ref().and_then(|id| snapshot.content.find_layer_id(id));
            let is_disabled = layer.is_some_and(|layer| !snapshot.content.get_layer_state(layer).enabled);
            if layer.is_some_and(|layer| rewritten_mods.contains(&layer)) || (is_disabled && fixed_count > 0)
            {
                continue;
            }
            let first_edit_index = change.step.edits.len();
            match fix.intent.build_change(&snapshot, change) {
                Ok(()) => fixed_count += 1,
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => {
                    change.step.edits.truncate(first_edit_index);
                    change.notes.push(format!("Not fixed: {error}"));
                }
            }
            let edits = &change.step.edits[first_edit_index..];
            if edits.iter().any(|edit| edit.as_relocation().is_some()) {
                rewritten_mods.extend(layer);
            }
            snapshot.apply_edits(edits);
        }
        change.set_label(format!("Fixed {}", FINDING_NOUN.format_count(fixed_count)));
        Ok(())
    }
}
