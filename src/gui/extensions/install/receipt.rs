//! The banner that reports an install: one sentence, with the list behind it.

use eframe::egui::{Frame, Label, Margin, Panel, ScrollArea, Ui};

use crate::gui::theme::{GUTTER, get_palette};
use crate::gui::view::PageView;
use crate::gui::widgets;
use crate::intents::InstallMods;
use crate::state::{InstallAction, InstallReceipt, InstalledMod};
use crate::text::CountNoun;

/// The most notes that are shown below the sentence. More than these are only counted.
const MAX_INLINE_NOTES: usize = 2;
/// The number of detail lines that each click adds.
const DETAIL_PAGE_SIZE: usize = 200;

/// The combined receipts of one commit.
pub(super) struct ReceiptBanner {
    sentence: String,
    inline_notes: Vec<String>,
    detail_lines: Vec<String>,
    /// Zero while the details are collapsed.
    shown_detail_count: usize,
    /// The mods that have another version installed.
    successors: Vec<InstalledMod>,
    /// The label of the latest history step when the banner appeared. Any later change closes the banner.
    first_undo_label: Option<Option<String>>,
}

impl ReceiptBanner {
    /// Returns `None` if `receipts` say no more than the status bar does.
    pub(super) fn from_receipts(receipts: &[&InstallReceipt]) -> Option<Self> {
        let mods: Vec<&InstalledMod> = receipts.iter().flat_map(|receipt| &receipt.mods).collect();
        let mut notes: Vec<String> = receipts.iter().flat_map(|receipt| receipt.notes.clone()).collect();
        if notes.is_empty()
            && mods.len() < 2
            && mods.iter().all(|item| item.detail.is_none() && item.other_version.is_none())
        {
            return None;
        }
        let label = InstalledMod::format_label(mods.iter().copied());
        let mut sentence = if label.is_empty() { "Nothing new was installed.".into() } else { label + "." };
        let mut detail_lines = Vec::new();
        let masked_count = mods.iter().filter(|item| item.is_mostly_masked).count();
        if masked_count > 0 {
            sentence += &format!(" {} masked.", CountNoun::new("is", "are").format_count(masked_count));
        }
        if notes.len() > MAX_INLINE_NOTES {
            sentence += &format!(" There are {} notes.", notes.len());
            detail_lines.append(&mut notes);
        }
        for item in &mods {
            if mods.len() > 1 && item.action != InstallAction::Unchanged {
                detail_lines.push(format!("{} {}", item.action.get_verb(), item.name));
            }
            detail_lines.extend(item.detail.clone());
        }
        let successors = mods.into_iter().filter(|item| item.other_version.is_some()).cloned().collect();
        Some(Self {
            sentence,
            inline_notes: notes,
            detail_lines,
            shown_detail_count: 0,
            successors,
            first_undo_label: None,
        })
    }

    /// Shows the banner, and returns whether it should close.
    pub(super) fn show_banner(&mut self, ui: &mut Ui, view: &mut PageView<'_>) -> bool {
        let undo_label = &view.session.status.undo_label;
        if self.first_undo_label.get_or_insert_with(|| undo_label.clone()) != undo_label {
            return true;
        }
        let fill = get_palette(ui).accent_text.gamma_multiply(0.12);
        let frame = Frame::NONE.fill(fill).inner_margin(Margin::symmetric(GUTTER as i8, 8));
        // It appears asynchronously, so a top panel would shift the rows under the pointer.
        let panel = Panel::bottom("install receipt").frame(frame).resizable(false);
        let response = panel.show(ui, |ui| {
            for line in [&self.sentence].into_iter().chain(&self.inline_notes) {
                ui.add(Label::new(line).wrap().selectable(true));
            }
            self.show_details(ui);
            ui.horizontal_wrapped(|ui| self.show_buttons(ui, view)).inner
        });
        response.inner
    }

    fn show_details(&mut self, ui: &mut Ui) {
        if self.shown_detail_count == 0 {
            return;
        }
        let height = ui.content_rect().height() * 0.25;
        let area =
            ScrollArea::vertical().auto_shrink([false, true]).min_scrolled_height(height).max_height(height);
        area.show(ui, |ui| {
            for line in self.detail_lines.iter().take(self.shown_detail_count) {
                widgets::show_hint(ui, line);
            }
            if widgets::show_more_link(ui, self.detail_lines.len().saturating_sub(self.shown_detail_count)) {
                self.shown_detail_count += DETAIL_PAGE_SIZE;
            }
        });
    }

    fn show_buttons(&mut self, ui: &mut Ui, view: &mut PageView<'_>) -> bool {
        let content = &view.snapshot.content;
        let find_old_name = |item: &InstalledMod| {
            content.find_layer_id(&item.id)?;
            Some(&content.get_layer(content.find_layer_id(item.other_version.as_ref()?)?).name)
        };
        let old_names: Vec<&String> = self.successors.iter().filter_map(find_old_name).collect();
        let replace_label = match old_names[..] {
            [] => None,
            [name] => Some(format!("Replace {name}")),
            _ => Some(format!("Replace {} other versions", old_names.len())),
        };
        if replace_label.is_some_and(|label| widgets::show_primary_button(ui, &label).clicked())
            && let Some(intent) = InstallMods::create_replacement(
                self.successors.iter().filter(|item| find_old_name(item).is_some()),
            )
        {
            view.submit_intent(intent);
            return true;
        }
        let is_expanded = self.shown_detail_count > 0;
        let details_label = if is_expanded { "Hide details" } else { "Show details" };
        if !self.detail_lines.is_empty()
            && ui.add(widgets::create_outlined_button(ui, details_label)).clicked()
        {
            self.shown_detail_count = if is_expanded { 0 } else { DETAIL_PAGE_SIZE };
        }
        ui.add(widgets::create_outlined_button(ui, "Close"))
            .accessible_name("Close the install report")
            .clicked()
    }
}
