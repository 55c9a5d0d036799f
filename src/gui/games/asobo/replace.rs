//! Replaces an object with a user's file, in one BigFile or in all that contain its name.

use std::path::{Path, PathBuf};

use eframe::egui::{Label, Ui};

use super::catalogue::{BigFileCatalogue, CatalogueEntry};
use crate::formats::bigfile::{BigFileObject, MediaInfo};
use crate::games::asobo::{Asobo, format_object_key};
use crate::gui::view::PageView;
use crate::gui::widgets::{self, PathPickerMode, PathPrompt};
use crate::intents::{ReplaceKeys, RevertKeys};
use crate::text::CountNoun;

/// The object to replace.
struct ReplacementTarget {
    title: String,
    key: String,
    /// The object's key in every BigFile that contains its name.
    all_keys: Vec<String>,
}

/// The buttons and dialogs that replace or revert an object.
#[derive(Default)]
pub(crate) struct ObjectReplacer {
    prompt: Option<PathPrompt<ReplacementTarget>>,
    /// The target and the chosen file, while the user chooses between one BigFile and all.
    pending_confirmation: Option<(ReplacementTarget, PathBuf)>,
}

impl ReplacementTarget {
    fn from_object(
        view: &PageView<'_>,
        catalogue: &BigFileCatalogue,
        file: &CatalogueEntry,
        object: &BigFileObject,
    ) -> Option<Self> {
        let name = object.get_name();
        let key = format_object_key(&file.label, name);
        // A BigFile that a mod adds is deployed as one file, so its objects have no keys.
        view.snapshot.content.find_key(&key)?;
        let all_keys = view.snapshot.downcast_source::<Asobo>()?.find_keys_by_name(view.snapshot, name);
        Some(Self { title: catalogue.format_short_name(name), key, all_keys })
    }
}

/// Returns the description and the extensions of the files that can replace `object`.
fn get_accepted_formats(object: &BigFileObject) -> (&'static str, &'static [&'static str]) {
    match object.media {
        Some(MediaInfo::Bitmap(_)) => {
            ("a PNG, DDS or other picture", &["png", "dds", "tga", "jpg", "jpeg", "bmp"])
        }
        Some(MediaInfo::Sound(_)) => ("a WAV or other sound", &["wav", "ogg", "mp3", "flac", "opus", "m4a"]),
        Some(MediaInfo::Text { .. }) => ("a text file", &["txt", "tsc"]),
        None => ("a raw body", &[]),
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|extension| extensions.iter().any(|accepted| extension.eq_ignore_ascii_case(accepted)))
}

impl ObjectReplacer {
    pub(crate) fn show_buttons(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        catalogue: &BigFileCatalogue,
        file: &CatalogueEntry,
        object: &BigFileObject,
    ) {
        let Some(target) = ReplacementTarget::from_object(view, catalogue, file, object) else { return };
        let is_replace_clicked = widgets::show_primary_button(ui, "Replace…").clicked();
        let replacements = &view.snapshot.get_profile().replacements;
        if replacements.contains_key(&target.key) && ui.button("Revert").clicked() {
            view.submit_intent(RevertKeys(
                target.all_keys.iter().filter(|&key| replacements.contains_key(key)).cloned().collect(),
            ));
        }
        if ui.button("Show in Overrides").clicked() {
            view.focus.show_key(&target.key);
        }
        if is_replace_clicked {
            let (description, extensions) = get_accepted_formats(object);
            let hint =
                format!("Choose {description}, or a whole object that was exported. This can be undone.");
            let samples = view.samples.iter().filter(|sample| has_extension(sample, extensions)).cloned();
            let heading = format!("Replace {}", target.title);
            self.prompt = Some(
                PathPrompt::new(target, heading, hint, "Replace", PathPickerMode::File).with_samples(samples),
            );
        }
    }

    /// Replaces `object` with `path` if its extension is accepted, and returns whether it did.
    pub(crate) fn handle_dropped_file(
        &mut self,
        view: &mut PageView<'_>,
        catalogue: &BigFileCatalogue,
        file: &CatalogueEntry,
        object: &BigFileObject,
        path: &Path,
    ) -> bool {
        let (_, extensions) = get_accepted_formats(object);
        if !has_extension(path, extensions) {
            return false;
        }
        let Some(target) = ReplacementTarget::from_object(view, catalogue, file, object) else {
            return false;
        };
        self.begin_replacement(view, target, path.into());
        true
    }

    fn begin_replacement(&mut self, view: &mut PageView<'_>, target: ReplacementTarget, path: PathBuf) {
        if target.all_keys.len() > 1 {
            self.pending_confirmation = Some((target, path));
        } else {
            view.submit_intent(ReplaceKeys(vec![(target.key, path)]));
        }
    }

    pub(crate) fn show_dialogs(&mut self, ui: &Ui, view: &mut PageView<'_>) {
        if let Some((target, mut paths)) = PathPrompt::show_dialog(&mut self.prompt, ui.ctx()) {
            self.begin_replacement(view, target, paths.swap_remove(0));
        }
        let Some((target, path)) = &self.pending_confirmation else { return };
        let mut keys = Vec::new();
        let file_count_text = CountNoun::new("BigFile", "BigFiles").format_count(target.all_keys.len());
        let is_dismissed = widgets::show_dialog(
            ui.ctx(),
            &format!("{} is in {file_count_text}", target.title),
            480.0,
            |ui| {
                ui.add(Label::new("The game uses the first copy that it loads and skips the rest, so a change to one copy may not show.").wrap());
                let files = target.all_keys.iter().filter_map(|key| Some(key.rsplit_once('/')?.0));
                widgets::show_hint(ui, &files.collect::<Vec<_>>().join(", "));
                let show_single_file_button = |ui: &mut Ui| {
                    if ui.button("Only in this file").clicked() {
                        keys.push(target.key.clone());
                    }
                };
                if widgets::show_dialog_buttons(ui, "Replace everywhere", true, show_single_file_button) {
                    keys.clone_from(&target.all_keys);
                }
            },
        );
        if !keys.is_empty() {
            view.submit_intent(ReplaceKeys(keys.iter().map(|key| (key.clone(), path.clone())).collect()));
        }
        if is_dismissed || !keys.is_empty() {
            self.pending_confirmation = None;
        }
    }
}
