//! The inspector of the selected BigFile or object, with its preview, links and export.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{Label, RichText, Ui};

use super::browser::ObjectBrowser;
use super::catalogue::{BigFileCatalogue, CatalogueEntry};
use super::outline::{NodeKind, OutlineNode};
use crate::formats::bigfile::{self, BigFile, BigFileObject, IntegrityError, NameHash, ObjectExportFormat};
use crate::games::asobo::KIND;
use crate::gui::extensions::preview::{PreviewInput, PreviewPanel};
use crate::gui::task::BackgroundTask;
use crate::gui::theme::{GAP, get_palette};
use crate::gui::widgets::{self, PathPickerMode, PathPrompt};
use crate::model::Severity;
use crate::text::CountNoun;
use crate::{Progress, Result};

/// The maximum number of problems in a list, and of links until the user expands it.
const INITIAL_LIST_LIMIT: usize = 8;

/// Exports to the path that the user chose, and returns a summary.
type ExportJob = Box<dyn FnOnce(PathBuf, &Progress) -> Result<String> + Send>;

/// Shows the node that is selected in an [`ObjectBrowser`].
#[derive(Default)]
pub(crate) struct ObjectInspector {
    preview: PreviewPanel<(PathBuf, bigfile::FileFingerprint, u64)>,
    prompt: Option<PathPrompt<ExportJob>>,
    export_task: Option<BackgroundTask<Result<String>>>,
    export_result: Option<Result<String>>,
    /// Whether the user has raised the limit of the link lists.
    links_expanded: bool,
    current_node: Option<OutlineNode>,
}

impl ObjectInspector {
    /// Shows the selection of `browser`. `show_actions` adds buttons for a selected object.
    pub(crate) fn show_selection(
        &mut self,
        ui: &mut Ui,
        catalogue: &Arc<BigFileCatalogue>,
        browser: &mut ObjectBrowser,
        show_actions: impl FnOnce(&mut Ui, &CatalogueEntry, &BigFileObject),
    ) {
        let cursor = browser.cursor.and_then(|node| Some((node, catalogue.files.get(node.file_index)?)));
        let Some((node, entry)) = cursor else {
            let object_count: usize =
                catalogue.files.iter().flat_map(|file| &file.headers).map(|file| file.objects.len()).sum();
            widgets::show_title(
                ui,
                "BigFiles",
                &format!(
                    "{} · {}",
                    CountNoun::FILE.format_count(catalogue.files.len()),
                    KIND.key_noun.format_count(object_count)
                ),
            );
            ui.add_space(GAP);
            ui.add(
                Label::new("Open a file, or search them all. Select an object to see, export or replace it.")
                    .wrap(),
            );
            return;
        };
        if self.current_node.replace(node) != Some(node) {
            self.export_result = None;
            self.links_expanded = false;
        }
        match (browser.get_selected_object(catalogue), node.kind) {
            (Some((file, object)), _) => {
                self.show_object(ui, catalogue, file, object, |ui| show_actions(ui, entry, object));
                if let Some((file_index, name)) =
                    self.show_links(ui, catalogue, node.file_index, file, object)
                {
                    browser.select_object(file_index, name);
                    ui.request_repaint();
                }
            }
            (None, NodeKind::Object(name, _)) => {
                widgets::show_title(ui, &catalogue.format_short_name(name), &entry.label)
            }
            (None, _) => {
                self.show_file(ui, catalogue, entry, browser.get_loaded_file(catalogue, node.file_index))
            }
        }
        if let Some((export, mut paths)) = PathPrompt::show_dialog(&mut self.prompt, ui.ctx()) {
            self.export_task =
                Some(BackgroundTask::spawn(ui.ctx(), move |progress| export(paths.swap_remove(0), progress)));
        }
    }

    fn show_file(
        &mut self,
        ui: &mut Ui,
        catalogue: &Arc<BigFileCatalogue>,
        entry: &CatalogueEntry,
        loaded: Option<&Arc<BigFile>>,
    ) {
        let file = match loaded.map_or(entry.headers.as_ref(), Ok) {
            Ok(file) => file,
            Err(problem) => return widgets::show_title(ui, &entry.label, problem),
        };
        widgets::show_title(ui, &entry.label, &file.describe_format());
        ui.label(format!(
            "{} in {}",
            KIND.key_noun.format_count(file.objects.len()),
            CountNoun::new("block", "blocks").format_count(file.header.blocks.len())
        ));
        if let Some(pool) = &file.pool {
            ui.label(format!(
                "{} in the pool, as {}",
                KIND.key_noun.format_count(pool.entries.len()),
                CountNoun::new("copy", "copies").format_count(pool.copy_order.len())
            ));
        }
        show_problems(ui, file.problems.iter());
        ui.add_space(GAP);
        if ui.button("Export all…").clicked() {
            let file = file.clone();
            let catalogue = catalogue.clone();
            let export: ExportJob = Box::new(move |directory, progress| {
                let exported = bigfile::extract_objects(
                    &file,
                    &catalogue.names,
                    &[ObjectExportFormat::Png, ObjectExportFormat::Wav, ObjectExportFormat::Text],
                    &directory,
                    false,
                    progress,
                )?;
                Ok(format!(
                    "Exported {} to {}",
                    KIND.key_noun.format_count(exported.len()),
                    directory.display()
                ))
            });
            let hint = "Bitmaps, sounds and text become PNG, WAV and text files; the rest stay raw. No file is overwritten.";
            self.prompt = Some(PathPrompt::new(
                export,
                format!("Export {}", entry.label),
                hint,
                "Export",
                PathPickerMode::Directory,
            ));
        }
        self.show_export_status(ui);
    }

    fn show_object(
        &mut self,
        ui: &mut Ui,
        catalogue: &Arc<BigFileCatalogue>,
        file: &Arc<BigFile>,
        object: &BigFileObject,
        show_actions: impl FnOnce(&mut Ui),
    ) {
        let name = object.get_name();
        let header = object.header;
        let identity =
            format!("{} · {name} · block {}", object.get_class().format_class_label(), object.block_index);
        let subtitle = catalogue.names.get_text(name).map_or_default(|text| format!("{text}\n")) + &identity;
        widgets::show_title(ui, &catalogue.format_short_name(name), &subtitle);
        if let Some(media) = object.media {
            ui.label(media.to_string());
        }
        let mut sizes = vec![format!("Body {}", widgets::format_size(header.size.into()))];
        if header.compressed_size != 0 {
            sizes.push(format!("{} compressed", widgets::format_size(header.compressed_size.into())));
        }
        sizes.push(format!("link header {}", widgets::format_size(header.link_size.into())));
        if object.is_pooled
            && let Some(entry) = file.pool.as_ref().and_then(|pool| pool.find_entry(name))
        {
            let copy_count = CountNoun::new("copy", "copies").format_count(entry.copy_offsets.len());
            sizes.push(format!("{copy_count} in the pool"));
        }
        widgets::show_hint(ui, &sizes.join(" · "));
        show_problems(ui, file.problems.iter().filter(|problem| problem.get_object_name() == Some(name)));

        self.show_preview(ui, &catalogue.format_short_name(name), file, object);

        ui.horizontal_wrapped(|ui| {
            show_actions(ui);
            let formats = object
                .media
                .map_or(&[][..], |media| media.list_export_formats())
                .iter()
                .chain(&[ObjectExportFormat::Body, ObjectExportFormat::Object]);
            let show_items = |ui: &mut Ui| {
                let mut selected_format = None;
                for format in formats {
                    if widgets::show_menu_item(ui, &format!("As {}…", format.get_label()), false) {
                        selected_format = Some(format);
                    }
                }
                selected_format
            };
            if let Some(Some(&format)) = widgets::show_menu(ui, "Export as", "Export", show_items) {
                let picker_mode =
                    PathPickerMode::Save(bigfile::format_file_name(object, &catalogue.names, format));
                let heading =
                    format!("Export {} as {}", catalogue.format_short_name(name), format.get_label());
                let file = file.clone();
                let object = object.clone();
                let catalogue = catalogue.clone();
                let export: ExportJob = Box::new(move |output_path, _| {
                    let path =
                        bigfile::export_object(&file, &object, &catalogue.names, format, &output_path)?;
                    Ok(format!("Exported {}", path.display()))
                });
                let hint = "Give a new file, or a folder to put it in.";
                self.prompt = Some(PathPrompt::new(export, heading, hint, "Export", picker_mode));
            }
        });
        self.show_export_status(ui);
    }

    fn show_preview(&mut self, ui: &mut Ui, title: &str, file: &Arc<BigFile>, object: &BigFileObject) {
        let create_job = || {
            let file = file.clone();
            let object = object.clone();
            move || {
                let content = file.open_reader().and_then(|mut reader| reader.read_content(&object));
                vec![PreviewInput {
                    name: object.get_name().to_string(),
                    bytes: content.map(|content| content.into_preview_bytes(file.get_version())),
                }]
            }
        };
        let key = (file.path.clone(), file.fingerprint(), object.offset);
        self.preview.request_content(ui, key, create_job).show_content(ui, title, |_| {});
    }

    fn show_export_status(&mut self, ui: &mut Ui) {
        self.export_result = BackgroundTask::take_result(&mut self.export_task).or(self.export_result.take());
        let text = match (&self.export_task, &self.export_result) {
            (Some(task), _) => {
                ui.horizontal_wrapped(|ui| widgets::show_progress(ui, &task.progress, "Exporting"));
                return;
            }
            (None, Some(Ok(exported))) => {
                RichText::new(format!("✓ {exported}")).color(get_palette(ui).success)
            }
            (None, Some(Err(error))) => RichText::new(format!("⚠ {error}")).color(get_palette(ui).error),
            (None, None) => return,
        };
        ui.add(Label::new(text.small()).wrap());
    }

    /// Shows the references from and to `object`, and its copies in other files. Returns the file index and
    /// object name of a clicked link.
    fn show_links(
        &mut self,
        ui: &mut Ui,
        catalogue: &BigFileCatalogue,
        file_index: usize,
        file: &BigFile,
        object: &BigFileObject,
    ) -> Option<(usize, NameHash)> {
        let limit = if self.links_expanded { 50 * INITIAL_LIST_LIMIT } else { INITIAL_LIST_LIMIT };
        let format_class = |handle: usize| file.objects[handle].get_class().format_class_label();
        let references = object.references.iter().map(|reference| {
            let (target_index, note) =
                match (reference.handle, catalogue.find_files_containing(reference.name).next()) {
                    (Some(handle), _) => (Some(file_index), format_class(handle)),
                    (None, Some((other_index, entry))) => (Some(other_index), format!("in {}", entry.label)),
                    (None, None) => (None, "not in this file".into()),
                };
            ObjectLink {
                text: catalogue.format_short_name(reference.name),
                note,
                target: target_index.map(|index| (index, reference.name)),
            }
        });
        let referrers = object.referenced_by.iter().map(|&handle| {
            let name = file.objects[handle].get_name();
            ObjectLink {
                text: catalogue.format_short_name(name),
                note: format_class(handle),
                target: Some((file_index, name)),
            }
        });
        let duplicates = catalogue
            .find_files_containing(object.get_name())
            .filter(|&(other_index, _)| other_index != file_index);
        let duplicates = duplicates.map(|(other_index, entry)| ObjectLink {
            text: entry.label.clone(),
            note: String::new(),
            target: Some((other_index, object.get_name())),
        });

        let mut clicked_target = None;
        let lists: [(_, Vec<ObjectLink>); 3] = [
            ("Refers to", references.take(limit + 1).collect()),
            ("Referred to by", referrers.take(limit + 1).collect()),
            ("Also in", duplicates.take(limit + 1).collect()),
        ];
        for (heading, links) in lists.iter().filter(|(_, links)| !links.is_empty()) {
            widgets::show_section_heading(ui, heading);
            for (index, link) in links.iter().take(limit).enumerate() {
                let name = link.target.map(|_| format!("{heading} {}", link.text));
                let show_content = |ui: &mut Ui| {
                    widgets::show_two_line_label(ui, &link.text, "", |ui| {
                        ui.label(RichText::new(&link.note).small().weak());
                    })
                };
                let card = ui.push_id((heading, index), |ui| {
                    widgets::show_card(ui, name.as_deref(), None, show_content)
                });
                if card.inner.clicked() {
                    clicked_target = link.target;
                }
            }
            if links.len() > limit && limit > INITIAL_LIST_LIMIT {
                widgets::show_hint(ui, "There are more. `pakstack --json bigfile list` has them all.");
            } else if links.len() > limit && ui.link("Show more").clicked() {
                self.links_expanded = true;
            }
        }
        clicked_target
    }
}

struct ObjectLink {
    text: String,
    note: String,
    target: Option<(usize, NameHash)>,
}

fn show_problems<'a>(ui: &mut Ui, problems: impl Iterator<Item = &'a IntegrityError>) {
    for problem in problems.take(INITIAL_LIST_LIMIT) {
        let (colour, icon) = get_palette(ui).get_severity_style(if problem.is_unsafe() {
            Severity::Error
        } else {
            Severity::Warning
        });
        ui.add(Label::new(RichText::new(format!("{icon} In this file, {problem}.")).color(colour)).wrap());
    }
}
