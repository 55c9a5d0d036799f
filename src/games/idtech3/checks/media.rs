//! Reports images and sounds that the engine cannot decode.

use super::content::ModContent;
use crate::Result;
use crate::games::idtech3::assets::MediaType;
use crate::games::idtech3::references::{Defect, DefectKind};
use crate::games::pak::checks::group_by_key;
use crate::model::{AssetKind, Finding, Severity};
use crate::text::CountNoun;

pub(super) fn check_media_formats(content: &ModContent<'_>) -> Result<Vec<Finding>> {
    let spec = content.game.engine.spec;
    if spec.content.shader_keywords.is_none() {
        return Ok(Vec::new());
    }
    let defects = content.iter_defects().filter_map(|defect| {
        let DefectKind::Media { aborts_map } = defect.kind else { return None };
        let kind = match MediaType::classify_path(content.get_key(defect.index), &spec.assets)? {
            (MediaType::Image, _) => AssetKind::Image,
            (MediaType::Sound, _) => AssetKind::Sound,
        };
        let severity =
            if !content.usage.is_file_used(content.references, kind, content.to_entry(defect.index)) {
                Severity::Note
            } else if aborts_map {
                Severity::Error
            } else {
                Severity::Warning
            };
        Some(((severity, kind), defect))
    });
    let groups = group_by_key(defects).into_iter();
    Ok(groups.map(|((severity, kind), defects)| build_finding(content, severity, kind, &defects)).collect())
}

fn build_finding(
    content: &ModContent<'_>,
    severity: Severity,
    kind: AssetKind,
    defects: &[&Defect],
) -> Finding {
    let (check, noun) = match kind {
        AssetKind::Sound => ("undecodable-sound", CountNoun::new("sound", "sounds")),
        _ => ("undecodable-image", CountNoun::new("image", "images")),
    };
    let format_defect = |defect: &&Defect| format!("{} is {}", content.get_key(defect.index), defect.cause);
    let message = format!(
        "{} has {} that the game cannot read: {}.{}",
        content.layer.name,
        noun.format_count(defects.len()),
        format_defect(&defects[0]),
        if severity == Severity::Error { " The game stops when it loads that file." } else { "" }
    );
    let finding = content
        .create_finding(check, severity, (defects[0].index, None), message)
        .with_details(defects.iter().map(format_defect));
    match severity {
        Severity::Error => finding.with_map_impact().with_disable_fix(content.layer),
        Severity::Warning => finding.with_content_impact(),
        Severity::Note => finding.into_advice(),
    }
}
