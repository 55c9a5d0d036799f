//! Reports a missing `Main.as` or `PackageInfo.json`, without which the game does not start.

use super::CompiledScripts;
use super::scripts::MAIN_SCRIPT;
use crate::model::{Finding, GameSnapshot, Intent, Severity};
use crate::resolver::{CandidateStatus, Layer, LayerOrigin};
use crate::state::ChangeBuilder;
use crate::state::disabled_name::get_toggled_path;

const PACKAGE_INFO: &str = "PackageInfo.json";

pub(crate) fn check_startup_files(_: &CompiledScripts, snapshot: &GameSnapshot) -> Vec<Finding> {
    if snapshot.find_winner(MAIN_SCRIPT.as_bytes()).is_none() {
        let message = format!(
            "The game will not start: nothing provides {MAIN_SCRIPT}, which comes from pak002-Base.pak."
        );
        let stack = snapshot.lookup_key(MAIN_SCRIPT.as_bytes());
        let disabled_layer = stack
            .iter()
            .rfind(|candidate| candidate.status == CandidateStatus::Disabled)
            .map(|candidate| snapshot.get_entry_layer(candidate.entry));
        let build_finding = |hint| {
            Finding::new("no-main-script", Severity::Error, format!("{message} {hint}")).with_key(MAIN_SCRIPT)
        };
        return vec![match disabled_layer {
            Some(layer) => build_finding(format!("{} has it, but is off.", layer.name))
                .with_layer(layer)
                .with_fix("Turn it on", create_enable_intent(layer)),
            None => {
                build_finding("Reinstall the game, or give Pakstack the game's own Resources folder.".into())
            }
        }];
    }
    let stack = snapshot.lookup_key(PACKAGE_INFO.as_bytes());
    if stack.iter().any(|candidate| {
        candidate.is_usable() && snapshot.get_entry_layer(candidate.entry).origin == LayerOrigin::Loose
    }) {
        return Vec::new();
    }
    // This is only a warning, because the file may be in a Resources directory that is not configured.
    let message =
        format!("No Resources folder has a loose {PACKAGE_INFO}, and the game does not start without one.");
    vec![Finding::new("no-package-info", Severity::Warning, message).with_key(PACKAGE_INFO)]
}

/// Creates an intent that enables `layer` by renaming it. An enabled stock pak is locked, so undo could not
/// revert an `Edit::SetEnabled`.
fn create_enable_intent(layer: &Layer) -> impl Intent + use<> {
    let name = layer.name.clone();
    let path = layer.path.clone();
    move |_: &GameSnapshot, change: &mut ChangeBuilder| {
        change.set_label(format!("Turned on {name}"));
        change.rename_path(&path, &get_toggled_path(&path, true))
    }
}
