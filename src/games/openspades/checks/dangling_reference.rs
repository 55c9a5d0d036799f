//! Reports scripts that include or reference a file that no layer provides.

use bstr::{BString, ByteSlice};

use super::scripts::CompiledScript;
use super::{CompiledScripts, is_stock};
use crate::games::pak::checks::{ContentTransform, RewriteFiles, format_truncated_list};
use crate::intents::SetEnabled;
use crate::model::{AssetKind, Finding, GameSnapshot, Necessity, Reference, Severity};
use crate::resolver::{CandidateStatus, LayerOrigin, ResolutionReason};

const OLD_VERSION_HINT: &str = "It was written for an older version, whose .wav sounds are now .opus.";

pub(crate) fn check_dangling_references(scripts: &CompiledScripts, snapshot: &GameSnapshot) -> Vec<Finding> {
    scripts.0.iter().filter_map(|script| check_script_references(snapshot, script)).collect()
}

fn check_script_references(snapshot: &GameSnapshot, script: &CompiledScript) -> Option<Finding> {
    // Stock scripts name a few files that not every release has.
    let is_relevant =
        |reference: &&Reference| reference.kind == AssetKind::Script || !is_stock(snapshot, script.entry);
    let mut missing: Vec<&Reference> = script
        .references
        .iter()
        .filter(is_relevant)
        .filter(|reference| snapshot.find_winner(&reference.name).is_none())
        .collect();
    missing
        .sort_by_key(|reference| (reference.kind != AssetKind::Script, reference.necessity, reference.line));
    let most_severe = *missing.first()?;
    let mut seen = foldhash::HashSet::default();
    missing.retain(|reference| {
        (reference.kind == AssetKind::Script) == (most_severe.kind == AssetKind::Script)
            && seen.insert(&reference.name)
    });

    let layer = snapshot.get_entry_layer(script.entry);
    let key = snapshot.content.get_entry(script.entry).get_key();
    let (check_id, severity, verb, consequence) = match (most_severe.kind, most_severe.necessity) {
        (AssetKind::Script, _) => {
            ("missing-include", Severity::Error, "includes", " The game will not start.")
        }
        (_, Necessity::Required) => {
            ("dangling-reference", Severity::Error, "loads", " The game will fail when it runs this script.")
        }
        _ => ("dangling-reference", Severity::Warning, "names", ""),
    };
    let paths = format_truncated_list(missing.iter().map(|reference| reference.get_name()));
    let message = format!("{key} in {} {verb} {paths}, which nothing provides.{consequence}", layer.name);
    let file = if layer.origin == LayerOrigin::Loose {
        layer.path.join(key.to_string())
    } else {
        layer.path.clone()
    };
    let build_finding = |hint: &str| {
        let finding = Finding::new(check_id, severity, format!("{message} {hint}").trim_end());
        finding.with_key(key).with_file(&file, most_severe.line).with_layer(layer)
    };

    let candidates = snapshot.lookup_key(&most_severe.name);
    let find_entry = |status| {
        candidates.iter().find(|candidate| candidate.status == status).map(|candidate| candidate.entry)
    };
    let renamed: Vec<_> = missing
        .iter()
        .filter_map(|reference| {
            Some((reference.get_name().into(), find_opus_replacement(snapshot, &reference.name)?))
        })
        .collect();
    let version_hint = if renamed.is_empty() { "" } else { OLD_VERSION_HINT };
    Some(if let Some(entry) = find_entry(CandidateStatus::Unused(ResolutionReason::CASE_MISMATCH)) {
        let actual_path = snapshot.content.get_entry(entry).get_source_name();
        let files = vec![(actual_path.into(), most_severe.get_name().into(), ContentTransform::Unchanged)];
        build_finding(&format!("{actual_path} differs in its capitals, which matters on this system."))
            .with_fix(
                "Rename to match",
                RewriteFiles { layer: snapshot.get_entry_layer(entry).id.clone(), files },
            )
    } else if renamed.len() == missing.len() && layer.origin != LayerOrigin::Replacements {
        let entry = snapshot.content.get_entry(script.entry).get_source_name();
        let files = vec![(entry.into(), entry.into(), ContentTransform::ReplaceStringLiterals(renamed))];
        build_finding(OLD_VERSION_HINT)
            .with_fix("Use the .opus sounds", RewriteFiles { layer: layer.id.clone(), files })
    } else if let Some(provider) =
        find_entry(CandidateStatus::Disabled).map(|entry| snapshot.get_entry_layer(entry))
    {
        build_finding(&format!("{} has it, but is off.", provider.name))
            .with_fix(format!("Turn on {}", provider.name), SetEnabled::from_mod(&provider.id, true))
    } else if severity == Severity::Error {
        build_finding(version_hint).with_disable_fix(layer)
    } else {
        build_finding(version_hint)
    })
}

/// Returns the existing `.opus` path that corresponds to the `.wav` file `path`.
fn find_opus_replacement(snapshot: &GameSnapshot, path: &[u8]) -> Option<BString> {
    let (stem, _) =
        path.rsplit_once_str(".").filter(|(_, extension)| extension.eq_ignore_ascii_case(b"wav"))?;
    let opus = [stem, b".opus"].concat();
    snapshot.find_winner(&opus).map(|_| opus.into())
}
