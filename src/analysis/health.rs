//! Combines a game's own findings with those of the checks that apply to every game.

use crate::intents::{SetEnabled, forced_winners};
use crate::model::{CheckDepth, Finding, GameSnapshot, ParseBudget, Severity};
use crate::state::ChangeBuilder;
use crate::{Error, Progress, Result};

/// Returns every finding for `snapshot`, the most noticeable first and the ignored ones last.
pub fn run_health_checks(
    snapshot: &GameSnapshot,
    depth: CheckDepth,
    progress: &Progress,
) -> Result<Vec<Finding>> {
    let mut findings = collect_game_findings(snapshot, depth, progress)?;

    for (id, layer) in snapshot.content.iter_layers() {
        let is_reported = || findings.iter().any(|finding| finding.layer.as_ref() == Some(&layer.id));
        let Some(fault) = &layer.fault else { continue };
        if !snapshot.content.get_layer_state(id).enabled || is_reported() {
            continue;
        }
        let finding = Finding::new("faulty-mod", Severity::Warning, format!("{}: {fault}.", layer.name))
            .with_layer(layer);
        findings.push(if layer.is_locked() {
            finding
        } else {
            finding.with_fix("Turn it off", SetEnabled::from_mod(&layer.id, false))
        });
    }

    let active_layers =
        snapshot.content.iter_layers().filter(|&(id, _)| snapshot.content.get_layer_state(id).is_active());
    findings.extend(active_layers.flat_map(|(_, layer)| ParseBudget::check_layer(layer)));
    findings.extend(forced_winners::check_forced_winners(snapshot));
    if snapshot.kind.list_view_settings(&snapshot.config).is_empty() {
        findings.extend(check_deployment(snapshot, progress)?);
    }
    for finding in &mut findings {
        finding.assign_id();
    }
    rank_findings(snapshot, &mut findings);
    Ok(findings)
}

/// Runs the game's own checks. What only a deep check finds is repeated by later quick ones.
fn collect_game_findings(
    snapshot: &GameSnapshot,
    depth: CheckDepth,
    progress: &Progress,
) -> Result<Vec<Finding>> {
    let quick_findings = snapshot.game.check_health(snapshot, CheckDepth::Quick, progress)?;
    let quick_messages: foldhash::HashSet<&String> =
        quick_findings.iter().map(|finding| &finding.message).collect();
    let is_deep_only = |finding: &&Finding| !quick_messages.contains(&finding.message);
    if depth == CheckDepth::Quick {
        let deep_findings = snapshot.list_deep_findings();
        return Ok(quick_findings.iter().chain(deep_findings.iter().filter(is_deep_only)).cloned().collect());
    }
    let findings = snapshot.game.check_health(snapshot, depth, progress)?;
    snapshot.store_deep_findings(findings.iter().filter(is_deep_only));
    Ok(findings)
}

/// Marks the ignored `findings`, and sorts all by how much a player would notice them.
fn rank_findings(snapshot: &GameSnapshot, findings: &mut [Finding]) {
    for finding in findings.iter_mut() {
        finding.is_ignored = snapshot.profiles.ignored_findings.contains(&finding.id);
    }
    findings.sort_by_key(|finding| {
        let extent = std::cmp::Reverse(finding.details.len());
        (finding.is_ignored, finding.is_advice, finding.severity, finding.impact, extent, finding.check)
    });
}

/// Returns a finding if the game's files differ from `snapshot`, or if no plan can deploy it.
fn check_deployment(snapshot: &GameSnapshot, progress: &Progress) -> Result<Option<Finding>> {
    match snapshot.game.plan_deployment(snapshot, progress) {
        Ok(plan) if plan.is_empty() => Ok(None),
        Ok(_) => {
            let (message, fix_label) = match snapshot.game.find_external_change() {
                Some(message) => (message, "Apply again"),
                None => {
                    ("The game's files are behind what Pakstack shows. Syncing updates them.".into(), "Sync")
                }
            };
            // Every commit ends with a sync, even one without edits.
            let empty_intent = |_: &GameSnapshot, _: &mut ChangeBuilder| Ok(());
            Ok(Some(
                Finding::new("out-of-date", Severity::Warning, message).with_fix(fix_label, empty_intent),
            ))
        }
        Err(Error::Cancelled) => Err(Error::Cancelled),
        Err(error) => Ok(Some(Finding::new("cannot-apply", Severity::Error, error.to_string()))),
    }
}
