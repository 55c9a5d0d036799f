//! The controls in a key's inspector that pin or replace its winner.

use std::path::{Path, PathBuf};

use eframe::egui::{Label, RichText, Ui};

use crate::formats::conversion::MediaFormat;
use crate::gui::extensions::InspectedKey;
use crate::gui::theme::get_palette;
use crate::gui::view::{PageView, TabId};
use crate::gui::widgets::{self, PathPickerMode, PathPrompt};
use crate::intents::{PinKey, ReplaceKeys, RevertKeys, UnpinKey, iter_asset_pins};
use crate::resolver::{Candidate, CandidateStatus, EntryRef, ResolutionReason};

/// The extensions of pictures and sounds that no key has. A file with one of them is never a mod.
const OTHER_MEDIA_EXTENSIONS: [&str; 7] = ["mp3", "flac", "m4a", "aif", "aiff", "gif", "webp"];

pub(super) fn show_pin_button(
    ui: &mut Ui,
    view: &mut PageView<'_>,
    inspected: &InspectedKey<'_>,
    candidate: Candidate,
) {
    let layer = view.snapshot.get_entry_layer(candidate.entry);
    // A pin names a mod, so it can select only that mod's highest candidate that is not in use.
    let is_selectable = |other: &&Candidate| match other.status {
        CandidateStatus::Masked | CandidateStatus::Identical => true,
        CandidateStatus::Unused(reason) => reason == ResolutionReason::DROPPED_DEFINITION,
        CandidateStatus::Winner | CandidateStatus::Auxiliary | CandidateStatus::Disabled => false,
    };
    let mut own_candidates =
        inspected.candidates.iter().filter(|other| other.entry.layer == candidate.entry.layer);
    if own_candidates.clone().all(|other| other.status != CandidateStatus::Winner)
        && own_candidates.find(is_selectable) == Some(&candidate)
        && ui
            .button("Use this")
            .accessible_name(format!("Use this: {}", inspected.get_layer_name(candidate.entry)))
            .clicked()
    {
        view.submit_intent(PinKey {
            key: inspected.source.content.get_key_text(inspected.key).to_string(),
            layer: layer.id.clone(),
        });
    }
}

/// Shows a notice for a forced winner, an inactive pin or the source file of a replacement.
pub(super) fn show_winner_notices(ui: &mut Ui, view: &PageView<'_>, inspected: &InspectedKey<'_>) {
    let snapshot = view.snapshot;
    let key = inspected.key;
    let content = &inspected.source.content;
    let winner = content.get_winner(key);
    if let Some(forced_winner) = content.forced_winners().get(&key) {
        let text = format!(
            "⚠ You chose {}, but {}.",
            snapshot.get_entry_layer(forced_winner.requested).name,
            forced_winner.reason
        );
        ui.add(Label::new(RichText::new(text).color(get_palette(ui).warning)).wrap());
    } else if let Some((_, id)) = iter_asset_pins(snapshot, &content.get_key_text(key).to_string()).next()
        && winner.is_none_or(|winner| snapshot.get_entry_layer(winner).id != *id)
    {
        widgets::show_hint(ui, &format!("Pinned to {id}, which is not supplying it now."));
    } else if let Some(replacement) = winner.and_then(|winner| snapshot.find_replacement(winner)) {
        let note = replacement.note.as_ref().map_or_default(|note| format!(", {note}"));
        widgets::show_hint(ui, &format!("Replaced with {}{note}.", replacement.source));
    }
}

pub(super) fn show_pin_and_replace_buttons(
    ui: &mut Ui,
    view: &mut PageView<'_>,
    inspected: &InspectedKey<'_>,
    prompt: &mut Option<PathPrompt<String>>,
) {
    let snapshot = view.snapshot;
    let content = &inspected.source.content;
    let key = content.get_key_text(inspected.key).to_string();
    if iter_asset_pins(snapshot, &key).next().is_some() && ui.button("Unpin").clicked() {
        view.submit_intent(UnpinKey(key.clone()));
    }
    let has_other_format = |winner: EntryRef| {
        let masked_paths = content
            .iter_masked_entries(inspected.key)
            .filter_map(|entry| content.get_entry(entry).get_path());
        content
            .get_entry(winner)
            .get_path()
            .is_some_and(|path| masked_paths.into_iter().any(|other| !other.eq_ignore_ascii_case(path)))
    };
    if let Some(winner) = content.get_winner(inspected.key).filter(|&winner| has_other_format(winner))
        && content.get_pinned_layer(inspected.key).is_none()
        && snapshot.find_replacement(winner).is_none()
        && ui
            .button("Use everywhere")
            .on_hover_text("Also where a shader or a model asks for another format")
            .clicked()
    {
        view.submit_intent(PinKey { key: key.clone(), layer: snapshot.get_entry_layer(winner).id.clone() });
    }
    let mut entries = inspected.candidates.iter().map(|candidate| candidate.entry);
    let has_file = entries.clone().any(|entry| content.get_entry(entry).get_path().is_some());
    if has_file && ui.button("Replace…").clicked() {
        let help_text = format!("Your file goes over {key}, above every mod. Pakstack keeps its own copy.");
        let heading = format!("Replace this {}", view.noun.singular);
        let extension = key.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
        let extensions = match extension.as_deref() {
            Some("tga" | "png" | "jpg" | "jpeg") => vec!["png", "jpg", "jpeg", "tga", "bmp"],
            Some("wav" | "ogg" | "opus") => vec!["wav", "ogg", "opus", "mp3", "flac", "m4a"],
            other => Vec::from_iter(other),
        };
        let new_prompt = PathPrompt::new(key.clone(), heading, help_text, "Replace", PathPickerMode::File);
        *prompt = Some(new_prompt.with_extensions(&extensions));
    }
    let replacement = entries.find(|&entry| snapshot.find_replacement(entry).is_some());
    if let Some(entry) = replacement
        && ui.button("Revert").clicked()
    {
        view.submit_intent(RevertKeys(vec![snapshot.content.get_entry(entry).get_key().to_string()]));
    }
}

/// Replaces the selected key with a single dropped file that is not a mod. Returns whether it did.
pub(super) fn replace_selected_key(view: &mut PageView<'_>, paths: &[PathBuf]) -> bool {
    let is_selected = view.focus.tab == TabId::OVERRIDES && view.focus.directory.is_none();
    let (true, [file], Some(label)) = (is_selected, paths, &view.focus.key) else { return false };
    let snapshot = view.snapshot;
    let path_key = snapshot
        .content
        .find_key(label)
        .or_else(|| snapshot.find_asset_path(snapshot.find_asset_key(label)?));
    let Some(key) = path_key.map(|key| snapshot.content.get_key_text(key).to_string()) else { return false };
    let extension = file.extension().unwrap_or_default();
    let has_same_type = Path::new(&key).extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let is_media = MediaFormat::from_path(file.as_os_str().as_encoded_bytes()).is_some()
        || OTHER_MEDIA_EXTENSIONS.iter().any(|other| extension.eq_ignore_ascii_case(other));
    if has_same_type || is_media {
        view.submit_intent(ReplaceKeys(vec![(key, file.clone())]));
    }
    has_same_type || is_media
}
