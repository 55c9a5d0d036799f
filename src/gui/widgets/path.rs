//! Selection of a file or directory. A path can always be typed, because some desktops have no file dialog.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui::{self, Align, Layout, Response, Ui};

use super::suggestions::PathSuggestions;
use super::{
    select_text_range, set_default_focus, show_dialog, show_dialog_buttons, show_error, show_hint,
    show_section_heading, show_text_field,
};
use crate::gui::task::BackgroundTask;

/// A system dialog that returns nothing sooner than this never appeared.
const MIN_CANCEL_DURATION: Duration = Duration::from_millis(400);

/// The kind of path that a field or prompt accepts.
#[derive(Clone)]
pub(crate) enum PathPickerMode {
    /// One directory.
    Directory,
    /// One existing file.
    File,
    /// Several files from the system's dialog, or one typed path, which may be a directory.
    Files,
    /// A file to create, with its suggested name.
    Save(String),
}

/// A text field with a Browse button.
pub(crate) struct PathField {
    pub(crate) text: String,
    mode: PathPickerMode,
    /// The title of the system's dialog, if it differs from the field's name.
    dialog_title: Option<String>,
    /// The lower-case extensions that the system's dialog lists first. Empty for all files.
    extensions: Vec<String>,
    /// Returns the selected paths, or `None` if the desktop has no file dialog.
    browse_task: Option<BackgroundTask<Option<Vec<PathBuf>>>>,
    is_dialog_unavailable: bool,
    suggestions: PathSuggestions,
    /// The id of the text field, while it has the focus and shows completions.
    completion_field_id: Option<egui::Id>,
}

/// Parses `text` as a path: strips surrounding quotes, and expands a leading `~` to the home directory.
pub(super) fn expand_path(text: &str) -> Option<PathBuf> {
    let text = text.trim().trim_matches(['"', '\'']);
    let home_path = Path::new(text)
        .strip_prefix("~")
        .ok()
        .and_then(|relative_path| Some(std::env::home_dir()?.join(relative_path)));
    home_path.or_else(|| (!text.is_empty()).then(|| text.into()))
}

impl PathField {
    pub(crate) fn new(mode: PathPickerMode, path: Option<&Path>) -> Self {
        let text = path.map_or_default(|path| path.display().to_string());
        Self {
            text,
            mode,
            browse_task: None,
            dialog_title: None,
            extensions: Vec::new(),
            is_dialog_unavailable: false,
            suggestions: PathSuggestions::default(),
            completion_field_id: None,
        }
    }

    pub(crate) fn get_path(&self) -> Option<PathBuf> {
        expand_path(&self.text)
    }

    /// Shows the completions of the text below `field`, which [`Self::show_field`] returned.
    pub(crate) fn show_suggestions(&mut self, ui: &mut Ui, field: &Response) {
        if self.is_dialog_unavailable {
            show_hint(ui, "If no file dialog opened, this desktop has none. Type ~/ to see your files here.");
        }
        let include_files = matches!(self.mode, PathPickerMode::File | PathPickerMode::Files);
        if let Some(text) = self.suggestions.show_list(ui, &self.text, include_files) {
            self.apply_completion(ui, field.id, text);
            field.request_focus();
        }
        self.completion_field_id = field.has_focus().then_some(field.id);
    }

    fn apply_completion(&mut self, ui: &Ui, field: egui::Id, text: String) {
        let end = text.chars().count();
        select_text_range(ui, field, end..end);
        self.text = text;
        ui.request_repaint();
    }

    /// Shows the field, and returns its response and the paths that the system's dialog returned in this
    /// frame.
    pub(crate) fn show_field(&mut self, ui: &mut Ui, name: &str) -> (Response, Vec<PathBuf>) {
        if let Some(field) = self.completion_field_id.take()
            && let Some(text) = self.suggestions.handle_keys(ui, &self.text)
        {
            self.apply_completion(ui, field, text);
        }
        let selected_paths = BackgroundTask::take_result(&mut self.browse_task);
        self.is_dialog_unavailable =
            selected_paths.as_ref().map_or(self.is_dialog_unavailable, Option::is_none);
        let selected_paths = selected_paths.flatten().unwrap_or_default();
        if let Some(path) = selected_paths.first() {
            self.text = path.display().to_string();
            store_last_directory(ui.ctx(), path);
        }
        let size = egui::vec2(ui.available_width(), ui.spacing().interact_size.y);
        let row = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            let field = show_text_field(
                ui,
                &mut self.text,
                name,
                "Type or paste a path",
                ui.available_width() - 93.0,
            );
            if ui.button("Browse…").accessible_name(format!("Browse for {name}")).clicked()
                && self.browse_task.is_none()
            {
                self.open_file_dialog(ui.ctx(), name);
            }
            field
        });
        (row.inner, selected_paths)
    }

    /// Opens the system's dialog in the directory of the typed path, or else in the one that was last used.
    fn open_file_dialog(&mut self, context: &egui::Context, field_name: &str) {
        let mode = self.mode.clone();
        let title = self.dialog_title.clone().unwrap_or_else(|| field_name.into());
        let extensions = self.extensions.clone();
        let last_directory: Option<PathBuf> =
            context.data_mut(|data| data.get_persisted(get_last_directory_id()));
        let typed_path = self.get_path().filter(|path| path.is_absolute());
        self.browse_task = Some(BackgroundTask::spawn(context, move |_| {
            let mut dialog = rfd::FileDialog::new().set_title(title);
            let start_path = typed_path.or(last_directory).or_else(std::env::home_dir).unwrap_or_default();
            if let Some(directory) = start_path.ancestors().find(|path| path.is_dir()) {
                dialog = dialog.set_directory(directory);
            }
            if !extensions.is_empty() {
                let spellings: Vec<_> = extensions
                    .iter()
                    .flat_map(|extension| [extension.clone(), extension.to_uppercase()])
                    .collect();
                dialog = dialog.add_filter(extensions.join(", "), &spellings).add_filter("All files", &["*"]);
            }
            let start_time = Instant::now();
            let paths: Vec<PathBuf> = match mode {
                PathPickerMode::Directory => dialog.pick_folder().into_iter().collect(),
                PathPickerMode::File => dialog.pick_file().into_iter().collect(),
                PathPickerMode::Files => dialog.pick_files().unwrap_or_default(),
                PathPickerMode::Save(name) => dialog.set_file_name(name).save_file().into_iter().collect(),
            };
            (!paths.is_empty() || start_time.elapsed() >= MIN_CANCEL_DURATION).then_some(paths)
        }));
    }
}

fn get_last_directory_id() -> egui::Id {
    egui::Id::unique("last directory")
}

/// Remembers the directory that contains `path`, across restarts. A path that is not UTF-8 cannot be saved.
fn store_last_directory(context: &egui::Context, path: &Path) {
    if let Some(directory) = path.parent().and_then(Path::to_str) {
        context.data_mut(|data| data.insert_persisted(get_last_directory_id(), PathBuf::from(directory)));
    }
}

/// A dialog that asks for a path. The payload `T` is returned with the path.
pub(crate) struct PathPrompt<T = ()> {
    payload: T,
    heading: String,
    help_text: String,
    confirm_label: &'static str,
    field: PathField,
    samples: Vec<PathBuf>,
    /// Checks that the typed path exists before the dialog closes. Both variants hold the path.
    validation_task: Option<BackgroundTask<Result<PathBuf, PathBuf>>>,
    missing_path: Option<PathBuf>,
}

impl<T> PathPrompt<T> {
    pub(crate) fn new(
        payload: T,
        heading: impl Into<String>,
        help_text: impl Into<String>,
        confirm_label: &'static str,
        mode: PathPickerMode,
    ) -> Self {
        let suggested =
            if let PathPickerMode::Save(name) = &mode { Some(Path::new("~").join(name)) } else { None };
        let heading = heading.into();
        let field =
            PathField { dialog_title: Some(heading.clone()), ..PathField::new(mode, suggested.as_deref()) };
        Self {
            payload,
            heading,
            help_text: help_text.into(),
            confirm_label,
            field,
            samples: Vec::new(),
            validation_task: None,
            missing_path: None,
        }
    }

    /// Adds a button for each of the demo's `samples`.
    #[must_use]
    pub(crate) fn with_samples(self, samples: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { samples: samples.into_iter().collect(), ..self }
    }

    /// Makes the system's dialog list the files with these lower-case `extensions` first.
    #[must_use]
    pub(crate) fn with_extensions(mut self, extensions: &[&str]) -> Self {
        self.field.extensions = extensions.iter().map(ToString::to_string).collect();
        self
    }

    /// Shows the prompt in `slot`, if any, and empties `slot` when it closes. Returns the payload and at
    /// least one path if it was confirmed.
    pub(crate) fn show_dialog(slot: &mut Option<Self>, context: &egui::Context) -> Option<(T, Vec<PathBuf>)> {
        let prompt = slot.as_mut()?;
        let mut confirmed_paths = Vec::new();
        let dismissed = show_dialog(context, &prompt.heading.clone(), 520.0, |ui| {
            confirmed_paths = prompt.show_content(ui)
        });
        if confirmed_paths.is_empty() {
            if dismissed {
                *slot = None;
            }
            return None;
        }
        store_last_directory(context, &confirmed_paths[0]);
        Some((slot.take()?.payload, confirmed_paths))
    }

    fn show_content(&mut self, ui: &mut Ui) -> Vec<PathBuf> {
        show_hint(ui, &self.help_text);
        let (field, mut selected_paths) = self.field.show_field(ui, "Path");
        set_default_focus(ui, &field);
        match self.field.mode {
            PathPickerMode::Save(_) => super::select_text_on_focus(ui, &field, &self.field.text),
            _ => self.field.show_suggestions(ui, &field),
        }
        match BackgroundTask::take_result(&mut self.validation_task) {
            Some(Ok(path)) => selected_paths.push(path),
            Some(Err(path)) => self.missing_path = Some(path),
            None => {}
        }
        if self.missing_path.is_some() && self.missing_path == self.field.get_path() {
            show_error(ui, "Nothing is at this path. Check its spelling, and that its drive is connected.");
        }
        if !self.samples.is_empty() {
            show_section_heading(ui, "Things to try");
            ui.horizontal_wrapped(|ui| {
                for sample in &self.samples {
                    if ui.button(sample.file_name().unwrap_or_default().to_string_lossy()).clicked() {
                        selected_paths.push(sample.clone());
                    }
                }
            });
        }

        if show_dialog_buttons(ui, self.confirm_label, self.field.get_path().is_some(), |_| {}) {
            match (self.field.get_path(), &self.field.mode) {
                (Some(path), PathPickerMode::File | PathPickerMode::Files) => {
                    let validate_path = move |_: &_| if path.exists() { Ok(path) } else { Err(path) };
                    self.validation_task = Some(BackgroundTask::spawn(ui.ctx(), validate_path));
                }
                (path, _) => selected_paths.extend(path),
            }
        }
        selected_paths
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expand_path_strips_quotes_when_path_is_pasted() {
        assert_eq!(expand_path(" \"mods/my mod.pk3\" "), Some("mods/my mod.pk3".into()));
        assert_eq!(expand_path("''"), None);
    }

    #[test]
    fn expand_path_keeps_tilde_when_it_is_part_of_a_name() {
        assert_eq!(expand_path("~backup/a.pk3"), Some("~backup/a.pk3".into()));
    }
}
