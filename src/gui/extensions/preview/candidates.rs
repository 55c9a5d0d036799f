//! Previews, compares and extracts the candidates of the selected key.

use std::sync::Arc;

use bstr::{BString, ByteSlice};
use eframe::egui::{ScrollArea, Ui};

use super::{MAX_PREVIEW_BYTES, PreviewInput, PreviewPanel};
use crate::analysis;
use crate::gui::extensions::{InspectedKey, PageExtension};
use crate::gui::task::BackgroundTask;
use crate::gui::view::{PageRequest, PageView};
use crate::gui::widgets::{self, PathPickerMode, PathPrompt};
use crate::model::Resolution;
use crate::resolver::{CandidateStatus, Entries, EntryRef, ModId};
use crate::{Error, Progress, Result};

/// Adds the preview to a key's inspector, and Extract and "Show in folder" to its menu.
#[derive(Default)]
pub(crate) struct PreviewExtension {
    preview: PreviewPanel<Vec<StableEntryRef>>,
    /// The key and the entries that the user chose as A and B. Without B, A is shown alone.
    selection: Option<(BString, StableEntryRef, Option<StableEntryRef>)>,
    /// The prompt for the output directory. Its payload is the entry.
    prompt: Option<PathPrompt<StableEntryRef>>,
    extract_task: Option<BackgroundTask<Result<String>>>,
}

/// Identifies an entry across resolutions, for as long as its layer's entry table is unchanged.
#[derive(Clone)]
struct StableEntryRef {
    layer: ModId,
    entries: Arc<Entries>,
    index: u32,
}

impl PartialEq for StableEntryRef {
    fn eq(&self, other: &Self) -> bool {
        (&self.layer, self.index) == (&other.layer, other.index) && Arc::ptr_eq(&self.entries, &other.entries)
    }
}

impl StableEntryRef {
    fn new(resolution: &Resolution, entry: EntryRef) -> Self {
        let layer = resolution.get_entry_layer(entry);
        Self { layer: layer.id.clone(), entries: layer.entries.clone(), index: entry.index }
    }

    fn find_entry(&self, resolution: &Resolution) -> Option<EntryRef> {
        let entry = EntryRef { layer: resolution.content.find_layer_id(&self.layer)?, index: self.index };
        (Self::new(resolution, entry) == *self).then_some(entry)
    }
}

impl PreviewExtension {
    /// Returns the user's selection of A and B or, by default, the highest candidate and the first that
    /// differs from it.
    fn get_compared_pair(&self, inspected: &InspectedKey<'_>) -> Option<(EntryRef, Option<EntryRef>)> {
        let resolution = inspected.source;
        let candidates = inspected.candidates;
        let selection =
            self.selection.as_ref().filter(|(key, ..)| key == resolution.content.get_key_text(inspected.key));
        let selected_pair = selection.and_then(|(_, a, b)| {
            Some((a.find_entry(resolution)?, b.as_ref().and_then(|b| b.find_entry(resolution))))
        });
        let candidate =
            candidates.iter().skip(1).find(|candidate| candidate.status != CandidateStatus::Identical);
        selected_pair.or(Some((candidates.first()?.entry, candidate.map(|candidate| candidate.entry))))
    }
}

impl PageExtension for PreviewExtension {
    fn show_candidate_comparison(
        &mut self,
        ui: &mut Ui,
        _: &mut PageView<'_>,
        inspected: &InspectedKey<'_>,
    ) -> bool {
        let resolution = inspected.source;
        let key = inspected.source.content.get_key_text(inspected.key);
        let Some(displayed_pair @ (a, b)) = self.get_compared_pair(inspected) else { return false };
        let mut pair = displayed_pair;
        widgets::show_section_heading(ui, if b.is_some() { "Compare" } else { "Preview" });
        if inspected.candidates.len() > 1 {
            ui.columns(2, |columns| {
                for (side, column) in columns.iter_mut().enumerate() {
                    show_side_menu(column, inspected, &mut pair, side);
                }
            });
        }

        let entries: Vec<EntryRef> = [a].into_iter().chain(b).collect();
        let stable_refs = entries.iter().map(|&entry| StableEntryRef::new(resolution, entry)).collect();
        let preview = self.preview.request_content(ui, stable_refs, || {
            let resolution = resolution.clone();
            move || {
                let read_input = |entry: EntryRef| PreviewInput {
                    name: widgets::get_layer_name(&resolution.content, entry.layer).into(),
                    bytes: resolution.source.read_preview(&resolution, entry, MAX_PREVIEW_BYTES),
                };
                entries.into_iter().map(read_input).collect()
            }
        });
        preview.show_content(ui, &key.to_str_lossy(), |ui| {
            if inspected.candidates.len() > 1 {
                for side in 0..2 {
                    show_side_menu(ui, inspected, &mut pair, side);
                }
            }
        });
        if pair != displayed_pair {
            self.selection = Some((
                key.into(),
                StableEntryRef::new(resolution, pair.0),
                pair.1.map(|b| StableEntryRef::new(resolution, b)),
            ));
        }
        true
    }

    fn extend_key_menu(&mut self, ui: &mut Ui, view: &mut PageView<'_>, inspected: &InspectedKey<'_>) {
        let resolution = &view.snapshot.resolution;
        let to_file = |entry| inspected.source.get_file_entry(entry);
        if let Some(entry) = show_candidate_action(ui, "Extract…", inspected).map(to_file) {
            let help_text = format!(
                "{} goes into this folder under its full path. No file is overwritten.",
                resolution.content.get_entry(entry).get_key()
            );
            let payload = StableEntryRef::new(resolution, entry);
            let heading = format!("Extract from {}", inspected.get_layer_name(entry));
            self.prompt =
                Some(PathPrompt::new(payload, heading, help_text, "Extract", PathPickerMode::Directory));
        }
        if let Some(entry) = show_candidate_action(ui, "Show in folder", inspected).map(to_file) {
            let relative_path = analysis::to_relative_path(
                &resolution.content.get_entry(entry).get_source_name().to_str_lossy(),
            );
            view.requests.push(PageRequest::RevealFile(
                resolution.get_entry_layer(entry).path.join(relative_path.unwrap_or_default()),
            ));
        }
    }

    fn update_frame(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if let Some((stable_ref, directories)) = PathPrompt::show_dialog(&mut self.prompt, ui.ctx()) {
            let resolution = view.snapshot.resolution.clone();
            let extract = move |progress: &Progress| {
                let entry = stable_ref
                    .find_entry(&resolution)
                    .ok_or(Error::ChangedOnDisk { path: stable_ref.layer.as_str().into() })?;
                let mut report =
                    analysis::extract_entries(&resolution, vec![entry], &directories[0], false, progress)?;
                if let Some(error) = report.errors.pop() {
                    return Err(error);
                }
                Ok(report.written_paths.iter().map(|path| format!("Extracted {}", path.display())).collect())
            };
            self.extract_task = Some(BackgroundTask::spawn(ui.ctx(), extract));
        }
        if let Some(result) = BackgroundTask::take_result(&mut self.extract_task) {
            view.show_result(result);
        }
    }
}

/// Shows the menu for A (`side` 0) or B (`side` 1). Choosing the entry of the other side swaps the two.
fn show_side_menu(
    ui: &mut Ui,
    inspected: &InspectedKey<'_>,
    pair: &mut (EntryRef, Option<EntryRef>),
    side: usize,
) {
    let mut sides = [Some(pair.0), pair.1];
    let letter = ["A", "B"][side];
    let current = sides[side];
    let name = current.map_or("nothing", |entry| inspected.get_layer_name(entry));
    widgets::show_menu(ui, &format!("Copy {letter}"), &format!("{letter}: {name}"), |ui| {
        if let Some(entry) = show_candidate_items(ui, inspected, current) {
            if sides[1 - side] == Some(entry) {
                sides.swap(0, 1);
            }
            sides[side] = Some(entry);
        }
        if side == 1 && widgets::show_menu_item(ui, "Nothing: show A alone", current.is_none()) {
            sides[1] = None;
        }
    });
    if let [Some(a), b] = sides {
        *pair = (a, b);
    }
}

/// Shows the menu item `name`, as a submenu if there are several candidates, and returns the chosen entry.
fn show_candidate_action(ui: &mut Ui, name: &str, inspected: &InspectedKey<'_>) -> Option<EntryRef> {
    match inspected.candidates {
        [only] => ui.button(name).clicked().then_some(only.entry),
        _ => widgets::show_menu(ui, name, name, |ui| show_candidate_items(ui, inspected, None)).flatten(),
    }
}

fn show_candidate_items(
    ui: &mut Ui,
    inspected: &InspectedKey<'_>,
    current: Option<EntryRef>,
) -> Option<EntryRef> {
    ui.set_width(300.0);
    let area = ScrollArea::vertical().min_scrolled_height(320.0).max_height(320.0);
    let mut selected = None;
    area.show_rows(ui, ui.spacing().interact_size.y, inspected.candidates.len(), |ui, visible| {
        for candidate in &inspected.candidates[visible] {
            let text =
                format!("{} ({})", inspected.get_layer_name(candidate.entry), candidate.status.as_str());
            if widgets::show_menu_item(ui, &text, current == Some(candidate.entry)) {
                selected = Some(candidate.entry);
            }
        }
    });
    selected
}
