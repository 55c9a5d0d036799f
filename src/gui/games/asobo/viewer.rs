//! The read-only viewer of one BigFile, which needs no game.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{self, CentralPanel, Context, Frame, Panel, Ui};

use super::browser::ObjectBrowser;
use super::catalogue::BigFileCatalogue;
use super::inspector::ObjectInspector;
use crate::deploy::FileStamp;
use crate::games::asobo::InstalledBigFile;
use crate::gui::task::AsyncValue;
use crate::gui::theme::{GUTTER, get_palette};
use crate::gui::widgets::{self, PathPickerMode, PathPrompt};

/// Prompts for a BigFile and browses its objects.
#[derive(Default)]
pub(crate) struct BigFileViewer {
    prompt: Option<PathPrompt>,
    open_file: Option<OpenBigFile>,
}

#[derive(Default)]
struct OpenBigFile {
    path: PathBuf,
    catalogue: AsyncValue<(), Arc<BigFileCatalogue>>,
    browser: ObjectBrowser,
    inspector: ObjectInspector,
}

impl BigFileViewer {
    /// The label of the button that calls [`Self::prompt_for_file`].
    pub(crate) const BUTTON_LABEL: &str = "Open a BigFile";

    /// Returns whether the game of `config` has BigFiles.
    pub(crate) fn serves_game(config: &crate::model::GameConfig) -> bool {
        config.kind == crate::games::asobo::KIND.id
    }

    /// Opens the dialog that asks for a file.
    pub(crate) fn prompt_for_file(&mut self) {
        let hint = "A DPC or other BigFile of FUEL, Ratatouille, WALL-E, Up or Toy Story 3. It is only read.";
        self.prompt =
            Some(PathPrompt::new((), "Look inside one BigFile", hint, "Open", PathPickerMode::File));
    }

    /// Returns whether a file is open.
    pub(crate) fn is_open(&self) -> bool {
        self.open_file.is_some()
    }

    /// Closes the open file.
    pub(crate) fn close_file(&mut self) {
        self.open_file = None;
    }

    /// Shows the dialog if it is open, and opens the chosen file.
    pub(crate) fn show_prompt(&mut self, context: &Context) {
        if let Some(((), mut paths)) = PathPrompt::show_dialog(&mut self.prompt, context) {
            self.open_file
                .insert(OpenBigFile { path: paths.swap_remove(0), ..OpenBigFile::default() })
                .browser
                .open_file(0);
            context.request_repaint();
        }
    }

    /// Shows the object browser and inspector of the open file.
    pub(crate) fn show_open_file(&mut self, ui: &mut Ui) {
        let Some(OpenBigFile { path, catalogue, browser, inspector }) = &mut self.open_file else { return };
        let create_job = || {
            let path = path.clone();
            move |progress: &_| {
                let relative_path = path.file_name().unwrap_or_default().display().to_string();
                let stamp = path.metadata().map_or_default(|metadata| FileStamp::from_metadata(&metadata));
                let file = InstalledBigFile { relative_path, path, stamp, headers: None };
                Arc::new(BigFileCatalogue::read_headers(vec![file], progress))
            }
        };
        let catalogue = catalogue.request_value(ui.ctx(), (), create_job);
        // After a panic there is no catalogue, and therefore no button that closes the viewer.
        let mut is_closed = catalogue.has_failed();
        if let Some(catalogue) = catalogue.get_latest_value() {
            Panel::right("inspector")
                .default_size(330.0)
                .frame(Frame::NONE.fill(get_palette(ui).chrome))
                .show(ui, |ui| {
                    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                        Frame::NONE
                            .inner_margin(GUTTER)
                            .show(ui, |ui| inspector.show_selection(ui, catalogue, browser, |_, _, _| {}));
                    });
                });
        }
        CentralPanel::no_frame().frame(Frame::NONE.fill(get_palette(ui).surface)).show(ui, |ui| {
            match (catalogue.get_latest_value(), catalogue.get_progress()) {
                (Some(catalogue), _) => browser.show_list(ui, catalogue, &|_, _| None, |ui| {
                    is_closed = ui.button("Close the BigFile").clicked()
                }),
                (None, Some(progress)) => widgets::show_empty_state(ui, "Opening", "", |ui| {
                    widgets::show_progress(ui, progress, "Reading")
                }),
                (None, None) => {}
            }
        });
        if is_closed {
            self.close_file();
            ui.request_repaint();
        }
    }
}
