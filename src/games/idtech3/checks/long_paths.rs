//! Reports maps, shader files and images whose paths exceed the engine's buffers.

use super::content::ModContent;
use crate::Result;
use crate::games::idtech3::maps::is_map;
use crate::model::{AssetKind, Finding, ReferenceGraph, Severity};
use crate::resolver::fold_key;

/// The engine's `MAX_QPATH`, without the terminating NUL.
const MAX_PATH_BYTES: usize = 63;

pub(super) fn check_path_lengths(content: &ModContent<'_>) -> Result<Vec<Finding>> {
    let ModContent { references, layer, .. } = content;
    let mut findings = Vec::new();
    let create_finding = |location, severity, path: &bstr::BStr, consequence: &str| {
        let message =
            format!("{path} in {} is longer than {MAX_PATH_BYTES} bytes. {consequence}", layer.name);
        content.create_finding("long-path", severity, location, message)
    };
    for entry in layer.entries.iter().filter(|entry| entry.get_key().len() > MAX_PATH_BYTES) {
        let location = (entry.index() as u32, None);
        let key = entry.get_key();
        let folded_key = fold_key(key);
        if !content.is_winner(location.0) {
            continue;
        }
        if is_map(key) {
            findings.push(
                create_finding(location, Severity::Error, key, "The map will not load.").with_map_impact(),
            );
        } else if folded_key.starts_with(b"scripts/") && folded_key.ends_with(b".shader") {
            let finding = create_finding(location, Severity::Error, key, "The game will not start.");
            findings.push(finding.with_startup_impact().with_disable_fix(layer));
        }
    }
    for (index, entry_references) in content.analysis.references.iter() {
        let script = content.to_entry(index);
        // A long name that nothing provides is reported as missing.
        let long_names = entry_references.iter().filter(|reference| {
            reference.name.len() > MAX_PATH_BYTES
                && reference.kind == AssetKind::Image
                && references.is_winning_definition(script, &reference.owner)
                && references.resolve_reference(Some(script), reference).is_some()
        });
        for reference in long_names {
            let location = (index, reference.line);
            let finding =
                create_finding(location, Severity::Warning, reference.get_name(), "The image will not load.");
            let is_used = content.usage.is_shader_used(references, &reference.owner);
            findings.push(if is_used { finding.with_content_impact() } else { finding.into_advice() });
        }
    }
    Ok(findings)
}
