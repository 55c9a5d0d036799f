//! Reports a shader file that replaces another of the same path and omits definitions that no other file has.

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::usage::{AssetUsage, is_map_content, is_stock};
use crate::formats::shader::ShaderDefinition;
use crate::games::idtech3::assets::{AssetIndex, ScriptStatus, ShaderScript, strip_extension};
use crate::games::idtech3::references::AssetReferences;
use crate::games::pak::checks::{format_truncated_list, group_by_key};
use crate::intents::add_replacement;
use crate::model::{Finding, GameSnapshot, ReferenceGraph, Severity};
use crate::resolver::fold_key;
use crate::state::ChangeBuilder;
use crate::text::CountNoun;
use crate::{IoContext, Result};

const SHADER_NOUN: CountNoun = CountNoun::new("shader", "shaders");

/// A definition that is lost because `winner` replaces the file `script` that contains it.
struct DroppedShader<'a> {
    winner: &'a ShaderScript,
    script: &'a ShaderScript,
    definition: &'a ShaderDefinition,
}

pub(super) fn check_dropped_shaders(references: &AssetReferences<'_>, usage: &AssetUsage) -> Vec<Finding> {
    let snapshot = references.get_snapshot();
    let dropped_shaders = list_dropped_shaders(&references.assets, snapshot).into_iter().map(|dropped| {
        let name = &dropped.definition.name;
        // Any server's map may use a stock shader.
        let is_needed = is_stock(snapshot, dropped.script.entry.layer)
            || !is_map_content(name)
            || usage.is_shader_used(references, name);
        ((dropped.winner.entry.layer, is_needed), dropped)
    });
    let groups = group_by_key(dropped_shaders).into_iter();
    let findings = groups.map(|((_, is_needed), dropped_shaders)| {
        let finding = build_finding(snapshot, &dropped_shaders);
        if is_needed { finding } else { finding.into_advice() }
    });
    findings.collect()
}

fn list_dropped_shaders<'a>(assets: &'a AssetIndex<'_>, snapshot: &GameSnapshot) -> Vec<DroppedShader<'a>> {
    let iter_with_status = |status| {
        let scripts = assets.scripts.iter().filter(move |script| script.status == status);
        scripts.map(|script| (snapshot.content.get_entry_key(script.entry), script))
    };
    let loaded_scripts: HashMap<_, _> = iter_with_status(ScriptStatus::Loaded).collect();
    let valid_scripts =
        iter_with_status(ScriptStatus::Replaced).filter(|(_, script)| script.file.syntax_error.is_none());
    let mut seen_names = HashSet::default();
    let mut dropped_shaders = Vec::new();
    for (key, mut scripts) in group_by_key(valid_scripts) {
        let Some(&winner) = loaded_scripts.get(&key) else { continue };
        scripts.sort_by_key(|script| snapshot.content.get_rank(script.entry.layer));
        // What one stock pak omits of another is intentional, so only the highest stock copy counts.
        let mut has_stock_copy = is_stock(snapshot, winner.entry.layer);
        scripts.retain(|script| {
            !is_stock(snapshot, script.entry.layer) || !std::mem::replace(&mut has_stock_copy, true)
        });
        for script in scripts {
            let definitions = script.file.definitions.iter().filter(|definition| {
                assets.find_winning_definition(&definition.name).is_none()
                    && seen_names.insert(fold_key(&definition.name))
            });
            dropped_shaders.extend(definitions.map(|definition| DroppedShader {
                winner,
                script,
                definition,
            }));
        }
    }
    dropped_shaders
}

fn build_finding(snapshot: &GameSnapshot, dropped_shaders: &[DroppedShader<'_>]) -> Finding {
    let get_key = |script: &ShaderScript| snapshot.content.get_entry(script.entry).get_key();
    let get_mod_name = |script: &ShaderScript| &snapshot.get_entry_layer(script.entry).name;
    let layer = snapshot.get_entry_layer(dropped_shaders[0].winner.entry);
    let key = get_key(dropped_shaders[0].winner);
    let replaced_mods =
        group_by_key(dropped_shaders.iter().map(|dropped| (get_mod_name(dropped.script), ())));
    let message = format!(
        "{} replaces shader files of {} and drops {}: {}.",
        layer.name,
        format_truncated_list(replaced_mods.into_keys()),
        SHADER_NOUN.format_count(dropped_shaders.len()),
        format_truncated_list(dropped_shaders.iter().map(|dropped| &dropped.definition.name))
    );
    let details = dropped_shaders.iter().map(|DroppedShader { script, definition, .. }| {
        format!("{}, from {} in {}", definition.name, get_key(script), get_mod_name(script))
    });

    let text = bstr::join("\n", dropped_shaders.iter().map(|dropped| &dropped.definition.text));
    // The file name includes the CRC of `text`, so that a second fix does not overwrite the first.
    let name = strip_extension(key)
        .rsplit_once_str("/")
        .map_or(strip_extension(key), |(_, name)| name)
        .to_str_lossy();
    let output_key = format!("scripts/{name:.30}-kept-{:08x}.shader", crc32fast::hash(&text));
    let restore_definitions = move |snapshot: &GameSnapshot, change: &mut ChangeBuilder| -> Result<()> {
        let staged = change.stage_path("kept.shader")?;
        std::fs::write(&staged.path, &text).with_path_context("write", &staged.path)?;
        change.set_label(format!("Restored the dropped shaders in {output_key}"));
        add_replacement(snapshot, change, &output_key, &staged, "dropped shaders".into(), None)
    };
    Finding::new("dropped-shaders", Severity::Warning, message)
        .with_layer(layer)
        .with_key(key)
        .with_details(details)
        .with_fix("Restore the shaders", restore_definitions)
}
