//! The "Uses" and "Used by" links in a key's inspector.

use eframe::egui::{Label, RichText, TextWrapMode, Ui};

use crate::Result;
use crate::analysis::references::{KeyReferences, ReferenceLink, find_references};
use crate::gui::extensions::{InspectedKey, PageExtension};
use crate::gui::task::AsyncValue;
use crate::gui::theme::get_palette;
use crate::gui::view::PageView;
use crate::gui::widgets;

/// The number of links that a section starts with.
const INITIAL_LINK_COUNT: usize = 6;
/// The number of links that each click on the "more" link adds.
const LINK_COUNT_INCREMENT: usize = 40;

/// Lists the edges of the reference graph from and to the selected key.
#[derive(Default)]
pub(super) struct ReferencesExtension {
    references: AsyncValue<(u64, String), (String, Result<KeyReferences>)>,
    /// The key whose sections the user expanded, and their link count.
    expansion: Option<(String, usize)>,
}

impl PageExtension for ReferencesExtension {
    fn inspect_key(&mut self, ui: &mut Ui, view: &mut PageView<'_>, inspected: &InspectedKey<'_>) {
        let key = inspected.source.content.get_key_text(inspected.key).to_string();
        let task = self.references.request_value(ui.ctx(), (view.session.revision, key.clone()), || {
            let snapshot = view.snapshot.clone();
            let key = key.clone();
            move |progress: &_| {
                let references = find_references(&snapshot, &key, progress);
                (key, references)
            }
        });
        let Some((_, Ok(references))) = task.get_latest_value().filter(|(latest_key, _)| *latest_key == key)
        else {
            return;
        };
        let expansion = self.expansion.as_ref().filter(|(expanded_key, _)| *expanded_key == key);
        let link_count = expansion.map_or(INITIAL_LINK_COUNT, |&(_, link_count)| link_count);
        for (heading, links) in [("Uses", &references.uses), ("Used by", &references.used_by)] {
            if links.is_empty() {
                continue;
            }
            widgets::show_section_heading(ui, heading);
            ui.push_id(heading, |ui| {
                ui.style_mut().wrap_mode = Some(TextWrapMode::Wrap);
                for link in links.iter().take(link_count) {
                    show_link(ui, view, link);
                }
                if widgets::show_more_link(ui, links.len().saturating_sub(link_count)) {
                    self.expansion = Some((key.clone(), link_count + LINK_COUNT_INCREMENT));
                }
            });
        }
    }
}

fn show_link(ui: &mut Ui, view: &mut PageView<'_>, link: &ReferenceLink) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        if let Some(key) = link.key.as_ref().or(link.disabled_key.as_ref()) {
            if ui.link(&link.name).clicked() {
                view.focus.show_key(key);
            }
        } else {
            ui.label(&link.name);
        }
        let status = match link.key {
            Some(_) => RichText::new(link.format_status()).weak(),
            None => RichText::new(format!("✗ {}", link.format_status())).color(get_palette(ui).error),
        };
        ui.add(Label::new(status.small()));
    });
}
