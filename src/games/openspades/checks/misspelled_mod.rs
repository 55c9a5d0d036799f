//! Reports a line of `EnabledMods.txt` that ZeroSpades does not match to the mod that it was meant for.

use bstr::ByteSlice;

use crate::games::openspades::OpenSpadesGame;
use crate::games::openspades::enabled_mods::FILE_NAME;
use crate::intents::SetEnabled;
use crate::model::{Finding, GameSnapshot, Severity};

pub(super) fn check_misspelled_mods(game: &OpenSpadesGame, snapshot: &GameSnapshot) -> Vec<Finding> {
    let Some(enabled_mods) = &game.enabled_mods else { return Vec::new() };
    let layers = game.layers.iter().filter(|layer| {
        layer.list_entry.is_some_and(|entry| entry.index.is_none())
            && !snapshot.get_profile().is_enabled(layer)
            && enabled_mods.has_similar_line(layer.name.as_bytes().as_bstr())
    });
    let findings = layers.map(|layer| {
        let message = format!(
            "{} is off, because its line in {FILE_NAME} has other capitals, a space or a byte-order mark.",
            layer.name
        );
        Finding::new("misspelled-mod", Severity::Warning, message)
            .with_file(game.info.home_directory.join(FILE_NAME), None)
            .with_layer(layer)
            .with_fix("Turn it on", SetEnabled::from_mod(&layer.id, true))
    });
    findings.collect()
}
