//! Reports a shader file with unbalanced braces.

use crate::games::idtech3::assets::{AssetIndex, ScriptStatus, ShaderScript};
use crate::games::pak::checks::PinKeys;
use crate::model::{Finding, GameSnapshot, Severity};
use crate::resolver::LayerOrigin;

pub(crate) fn check_shader_braces(assets: &AssetIndex<'_>, _: &GameSnapshot) -> Vec<Finding> {
    assets.scripts.iter().filter_map(|script| check_script(assets, script)).collect()
}

fn check_script(assets: &AssetIndex<'_>, script: &ShaderScript) -> Option<Finding> {
    let resolution = assets.resolution;
    let syntax_error = script.file.syntax_error.as_ref()?;
    let layer = resolution.get_entry_layer(script.entry);
    let consequence = match script.status {
        _ if layer.origin == LayerOrigin::Stock => return None,
        ScriptStatus::Rejected => "The game ignores every shader in that file",
        ScriptStatus::Loaded => "The game may lose the shaders around it",
        _ => return None,
    };
    let content = &resolution.content;
    let key = content.get_entry(script.entry).get_key();
    let message =
        format!("{key} in {} has unbalanced braces: {}. {consequence}.", layer.name, syntax_error.cause);
    let finding = Finding::new("shader-braces", Severity::Warning, message)
        .with_key(key)
        .with_file(&layer.path, Some(syntax_error.line))
        .with_layer(layer);

    let is_valid_copy = |other: &&ShaderScript| {
        other.status == ScriptStatus::Replaced
            && other.file.syntax_error.is_none()
            && content.get_entry_key(other.entry) == content.get_entry_key(script.entry)
    };
    let valid_copies = assets.scripts.iter().filter(is_valid_copy);
    let Some(valid_copy) = valid_copies.min_by_key(|copy| content.get_rank(copy.entry.layer)) else {
        return Some(finding);
    };
    let valid_layer = resolution.get_entry_layer(valid_copy.entry);
    let pin = PinKeys { keys: vec![key.to_string()], mod_id: valid_layer.id.clone() };
    Some(finding.with_fix(format!("Use {}'s copy", valid_layer.name), pin))
}
