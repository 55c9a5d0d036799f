//! The health checks that apply only to Tremulous.

use super::{TremulousHook, classic, defaults};
use crate::games::idtech3::{IdTech3Game, Mount};
use crate::intents::SetEnabled;
use crate::model::{Finding, Resolution, Severity};

pub(super) fn run_game_checks(
    hook: &TremulousHook,
    game: &IdTech3Game,
    resolution: &Resolution,
) -> Vec<Finding> {
    let checksum_findings =
        game.mounts.iter().filter_map(|mount| check_default_pak_checksum(mount, game, resolution));
    checksum_findings.chain(check_reserved_mod_directory(hook)).chain(check_rules_mismatch(hook)).collect()
}

/// Reports an enabled `mount` that has the name of a default pak but another checksum.
fn check_default_pak_checksum(mount: &Mount, game: &IdTech3Game, resolution: &Resolution) -> Option<Finding> {
    let expected_checksum = defaults::find_by_name(mount)?.checksum;
    let checksum = mount.checksum?;
    let layer_id = resolution.content.find_layer_id(&mount.pak.id)?;
    if checksum == expected_checksum || !resolution.content.get_layer_state(layer_id).enabled {
        return None;
    }
    let original =
        game.mounts.iter().find(|other| other.pak.enabled && other.checksum == Some(expected_checksum));
    let hint = match original {
        Some(original) => format!("The original is {}", original.pak.id),
        None => "Put the original back from the game's download".into(),
    };
    let message = format!(
        "{} has the name of default content, but its checksum is {checksum}, not {expected_checksum}. It is not \
         that content, and pure servers will not accept it. {hint}.",
        mount.pak.id
    );
    let layer = resolution.content.get_layer(layer_id);
    let finding = Finding::new("default-name", Severity::Warning, message).with_layer(layer);
    // Without the original, disabling the layer would leave the game with no copy of the pak.
    if original.is_some() && !layer.is_locked() {
        Some(finding.with_fix("Turn it off", SetEnabled::from_mod(&layer.id, false)))
    } else {
        Some(finding)
    }
}

/// Reports an `fs_game` setting that names a reserved directory.
fn check_reserved_mod_directory(hook: &TremulousHook) -> Option<Finding> {
    let name = &hook.settings.common.fs_game;
    if !hook.variant.is_reserved_directory(name) {
        return None;
    }
    let message = format!(
        "{name} cannot be fs_game under the {} rules, so no mod is loaded. Choose another mod folder, or none.",
        hook.variant.spec.title
    );
    Some(Finding::new("refused-mod-folder", Severity::Warning, message))
}

/// Reports a selected variant that differs from the detected one. The classic client is only the fallback of
/// detection, so it is no evidence of a mismatch.
fn check_rules_mismatch(hook: &TremulousHook) -> Option<Finding> {
    let detected = &hook.detected;
    if hook.is_variant(detected.variant) || std::ptr::eq(detected.variant, &classic::CLIENT) {
        return None;
    }
    let message = format!(
        "The {} rules are chosen, but this looks like a {} installation: {}. If it is, set rules to {}.",
        hook.variant.spec.title, detected.variant.spec.title, detected.evidence, detected.variant.spec.id
    );
    Some(Finding::new("other-rules", Severity::Note, message))
}
