//! Reports the errors and missing images of the shader definitions that the engine uses.

use bstr::ByteSlice;

use super::content::ModContent;
use super::usage::is_stock;
use crate::Result;
use crate::games::idtech3::references::DefectKind;
use crate::games::pak::checks::group_by_key;
use crate::model::{AssetKind, Finding, Reference, ReferenceGraph, Severity};
use crate::resolver::is_equal_folded;
use crate::text::CountNoun;

/// One line of a definition that the engine warns about.
struct ShaderProblem<'a> {
    /// The entry index of the shader file.
    index: u32,
    line: Option<usize>,
    shader_name: &'a [u8],
    cause: String,
    /// Whether a player sees its effect.
    is_visible: bool,
}

pub(super) fn check_shader_errors(content: &ModContent<'_>) -> Result<Vec<Finding>> {
    let Some(keywords) = content.game.engine.spec.content.shader_keywords else { return Ok(Vec::new()) };
    let is_accepted = |word: &String| {
        keywords.iter().any(|keyword| {
            keyword.strip_suffix('*').map_or(word == keyword, |prefix| word.starts_with(prefix))
        })
    };
    let problems = content.analysis.defects.iter().filter_map(|defect| {
        let DefectKind::Shader { name, is_fatal, unknown_word } = &defect.kind else { return None };
        let is_reported = !unknown_word.as_ref().is_some_and(is_accepted)
            && content.references.is_winning_definition(content.to_entry(defect.index), name);
        is_reported.then(|| ShaderProblem {
            index: defect.index,
            line: defect.line,
            shader_name: name,
            cause: defect.cause.clone(),
            is_visible: *is_fatal && content.usage.is_shader_used(content.references, name),
        })
    });
    Ok(build_findings(content, "shader-error", CountNoun::new("shader error", "shader errors"), problems))
}

pub(super) fn check_shader_images(content: &ModContent<'_>) -> Result<Vec<Finding>> {
    let ModContent { references, usage, .. } = content;
    let all_references = content.analysis.references.iter().flat_map(|(index, entry_references)| {
        entry_references.iter().map(move |reference| (content.to_entry(index), reference))
    });
    let missing_images = all_references.filter(|&(script, reference)| {
        reference.kind == AssetKind::Image
            && references.is_winning_definition(script, &reference.owner)
            && references.resolve_reference(Some(script), reference).is_none()
    });
    // A copy of a stock definition lacks nothing that the game would have without the mod.
    let is_stock_reference = |reference: &Reference| {
        let definitions = references.assets.iter_definitions(&reference.owner);
        definitions.filter(|candidate| is_stock(content.snapshot, candidate.script.entry.layer)).any(
            |candidate| {
                candidate.definition.list_images().iter().any(|image| is_equal_folded(image, &reference.name))
            },
        )
    };
    let problems = missing_images.map(|(script, reference)| ShaderProblem {
        index: script.index,
        line: reference.line,
        shader_name: &reference.owner,
        cause: format!("nothing provides {}", reference.get_name()),
        // The finding of a map or model that lacks the image already tells the player.
        is_visible: usage.is_shader_used(references, &reference.owner)
            && !usage.is_reported_missing(&reference.name)
            && !is_stock_reference(reference),
    });
    let noun = CountNoun::new("missing shader image", "missing shader images");
    Ok(build_findings(content, "shader-lacks-image", noun, problems))
}

/// Builds one warning for the visible `problems`, and one piece of advice for the others.
fn build_findings<'a>(
    content: &ModContent<'_>,
    check: &'static str,
    noun: CountNoun,
    problems: impl Iterator<Item = ShaderProblem<'a>>,
) -> Vec<Finding> {
    let build_finding = |(is_visible, mut problems): (bool, Vec<ShaderProblem<'_>>)| {
        problems.sort_by_key(|problem| (problem.index, problem.line));
        let ShaderProblem { index, line, shader_name, ref cause, .. } = problems[0];
        let count = noun.format_count(problems.len());
        let message = format!("{} has {count}. In {}, {cause}.", content.layer.name, shader_name.as_bstr());
        let details = problems.iter().map(|ShaderProblem { index, line, shader_name, cause, .. }| {
            let line = line.unwrap_or_default();
            format!("{}, line {line}, {}: {cause}", content.get_key(*index), shader_name.as_bstr())
        });
        let finding =
            content.create_finding(check, Severity::Warning, (index, line), message).with_details(details);
        if is_visible { finding.with_content_impact() } else { finding.into_advice() }
    };
    group_by_key(problems.map(|problem| (problem.is_visible, problem)))
        .into_iter()
        .map(build_finding)
        .collect()
}
