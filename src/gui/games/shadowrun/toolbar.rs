//! The toolbar of the Soundtrack tab, and the prompts for paths to add and to export to.

use std::path::PathBuf;

use eframe::egui::{Button, Frame, Margin, Ui};

use super::drops::DropTarget;
use super::{SoundtrackExtension, count_replaced_tracks};
use crate::demo::shadowrun::{SAMPLE_COLLECTIONS, SAMPLE_PACKS, SAMPLE_SONGS};
use crate::games::shadowrun::{AddSongs, ExportScope, RestoreOriginalMusic, Shadowrun, SoundtrackExport};
use crate::gui::task::BackgroundTask;
use crate::gui::theme::GUTTER;
use crate::gui::view::PageView;
use crate::gui::widgets::{self, PathPickerMode, PathPrompt};
use crate::manager::SessionMessage;

const SONG_FORMATS_HELP: &str =
    "Any MP3, FLAC, WAV, AIFF, M4A, Opus or Ogg. Pakstack keeps a copy in My songs.";

/// What the path of a prompt is used for.
pub(super) enum PromptPurpose {
    Add,
    Drop(DropTarget),
    Export(ExportScope),
}

fn find_samples(view: &PageView<'_>, names: &[&str]) -> Vec<PathBuf> {
    view.samples.iter().filter(|sample| names.iter().any(|name| sample.ends_with(name))).cloned().collect()
}

impl SoundtrackExtension {
    /// Shows the toolbar's buttons, laid out from right to left.
    pub(super) fn show_toolbar_buttons(&mut self, ui: &mut Ui, view: &mut PageView<'_>, game: &Shadowrun) {
        let any_replaced = count_replaced_tracks(game, view.snapshot) > 0;
        let button =
            ui.add_enabled(any_replaced || game.count_unused_bytes() > 0, Button::new("Original music"));
        if button
            .on_hover_text("Play the game's own music on every track. Your songs and packs stay.")
            .clicked()
        {
            view.submit_intent(RestoreOriginalMusic);
        }
        widgets::show_menu(ui, "Export", "Export", |ui| {
            let mut items = vec![
                ("Whole soundtrack…", ExportScope::Playing, "Soundtrack.resS".into(), true),
                ("Replaced tracks…", ExportScope::Playing, "Music pack.zip".into(), any_replaced),
                ("The original music…", ExportScope::Originals, "Original music".into(), true),
            ];
            if let [name] = &self.list_selected_tracks()[..] {
                items.push((
                    "The selected track…",
                    ExportScope::Track(name.clone()),
                    format!("{name}.ogg"),
                    true,
                ));
            }
            for (label, scope, file_name, is_enabled) in items {
                if ui.add_enabled_ui(is_enabled, |ui| widgets::show_menu_item(ui, label, false)).inner {
                    self.prompt_for_export(scope, file_name);
                }
            }
        });
        let is_enabled = self.proposal.current.is_none();
        if ui
            .add_enabled_ui(is_enabled, |ui| widgets::show_primary_button(ui, "Fill from my songs…"))
            .inner
            .clicked()
        {
            if game.get_library().is_empty() {
                self.prompt_for_collection(view, PathPickerMode::Directory);
            } else {
                self.proposal.request_proposal(ui.ctx(), view, self.list_selected_tracks());
            }
        }
    }

    /// Asks for a song for the selected tracks.
    pub(super) fn prompt_for_song(&mut self, view: &PageView<'_>) {
        let purpose = PromptPurpose::Drop(DropTarget::Tracks(self.list_selected_tracks()));
        let prompt =
            PathPrompt::new(purpose, "Choose a song", SONG_FORMATS_HELP, "Replace", PathPickerMode::File);
        self.prompt = Some(prompt.with_samples(find_samples(view, &SAMPLE_SONGS)));
    }

    /// Asks for songs to add to the library.
    pub(super) fn prompt_for_collection(&mut self, view: &PageView<'_>, mode: PathPickerMode) {
        let help_text =
            "Songs, an album's folder or archive, a .resS, or the folder of another Shadowrun game.";
        let prompt = PathPrompt::new(PromptPurpose::Add, "Add to My songs", help_text, "Add", mode);
        self.prompt =
            Some(prompt.with_samples(find_samples(view, &[SAMPLE_COLLECTIONS, SAMPLE_SONGS].concat())));
    }

    /// Asks for a pack to install.
    pub(super) fn prompt_for_pack(&mut self, view: &PageView<'_>, mode: PathPickerMode) {
        let help_text = "A whole .resS, or songs named after tracks: loose, in a folder or in an archive.";
        let prompt = PathPrompt::new(
            PromptPurpose::Drop(DropTarget::Pack),
            "Install a pack",
            help_text,
            "Install",
            mode,
        );
        self.prompt = Some(prompt.with_samples(find_samples(view, &SAMPLE_PACKS)));
    }

    /// Asks where to export `scope`, unless an export is running. `file_name` is the suggestion.
    pub(super) fn prompt_for_export(&mut self, scope: ExportScope, file_name: String) {
        let help_text = match scope {
            ExportScope::Playing => {
                "The name decides. A .resS has every track, for Shadow-Tune or Pakstack. A .zip or a folder has the replaced tracks."
            }
            ExportScope::Originals => "Oggs named after their tracks, in a folder or a .zip.",
            ExportScope::Track(_) | ExportScope::OriginalTrack(_) => {
                "One Ogg file, which any music player opens."
            }
        };
        if self.export_task.is_none() {
            let mode = PathPickerMode::Save(file_name);
            self.prompt = Some(PathPrompt::new(
                PromptPurpose::Export(scope),
                "Export music",
                help_text,
                "Export",
                mode,
            ));
        }
    }

    pub(super) fn handle_prompt_result(
        &mut self,
        ui: &Ui,
        view: &mut PageView<'_>,
        purpose: PromptPurpose,
        mut paths: Vec<PathBuf>,
    ) {
        match purpose {
            PromptPurpose::Add => view.submit_intent(AddSongs(paths)),
            PromptPurpose::Drop(target) => self.drops.push_paths(paths, target),
            PromptPurpose::Export(scope) => {
                let snapshot = view.snapshot.clone();
                let output_path = paths.swap_remove(0);
                self.export_task = Some(BackgroundTask::spawn(ui.ctx(), move |progress| {
                    let export = SoundtrackExport::new(&snapshot, &scope, &output_path)?;
                    export.write(progress).map(|()| export.format_summary())
                }));
            }
        }
    }

    /// Shows the progress of the running export, or its result.
    pub(super) fn show_export_progress(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if let Some(result) = BackgroundTask::take_result(&mut self.export_task) {
            match result {
                Ok(summary) => view.show_message(SessionMessage::Note(summary)),
                Err(error) => view.show_error(&error),
            }
        } else if let Some(export) = &self.export_task {
            let frame = Frame::NONE.inner_margin(Margin::symmetric(GUTTER as i8, 4));
            frame
                .show(ui, |ui| ui.horizontal(|ui| widgets::show_progress(ui, &export.progress, "Exporting")));
        }
    }
}
