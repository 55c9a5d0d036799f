//! The parts of the inspector that describe a mod: its content, its readme and the user's annotation.

use std::collections::BTreeSet;
use std::time::Duration;

use eframe::egui::{Key, Label, Margin, RichText, TextEdit, Ui};

use super::catalogue::{CardSource, ModCard};
use crate::gui::view::PageView;
use crate::gui::widgets;
use crate::intents::Annotate;
use crate::resolver::ModId;
use crate::state::Annotation;

const README_EXCERPT_LENGTH: usize = 240;
/// The pause in typing after which a title or note is saved.
const AUTOSAVE_DELAY: Duration = Duration::from_secs(2);

/// The text that the user is typing.
#[derive(Default)]
pub(super) struct ModDetails {
    draft: Option<AnnotationDraft>,
    new_tag: String,
    is_readme_open: bool,
}

struct AnnotationDraft {
    mod_id: ModId,
    title: String,
    note: String,
    /// The time of the latest change that has not been saved.
    change_time: Option<f64>,
}

/// Submits the annotation of `card` as `modify` leaves it.
pub(super) fn submit_annotation(
    view: &mut PageView<'_>,
    card: ModCard<'_>,
    modify: impl FnOnce(&mut Annotation),
) {
    let mut intent = Annotate::from_layer(card.layer, card.stored_annotation);
    modify(&mut intent.annotation);
    view.submit_intent(intent);
}

impl ModDetails {
    /// Shows the favourite button and the tags of `card`.
    pub(super) fn show_tags(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        cards: &CardSource<'_>,
        card: ModCard<'_>,
    ) {
        if widgets::show_favourite_button(ui, card.is_favourite()) {
            submit_annotation(view, card, |annotation| annotation.is_favourite ^= true);
        }
        let mut toggled_tag = None;
        for tag in card.iter_tags() {
            if ui.button(format!("{tag} ×")).accessible_name(format!("Remove the tag {tag}")).clicked() {
                toggled_tag = Some(tag.clone());
            }
        }
        widgets::show_menu(ui, "Add a tag", "+ Tag", |ui| {
            let field =
                widgets::show_text_field(ui, &mut self.new_tag, "New tag", "New tag, then Enter", 170.0);
            if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                toggled_tag = Some(std::mem::take(&mut self.new_tag));
                ui.close();
            } else if ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            for tag in cards.iter_cards().flat_map(ModCard::iter_tags).collect::<BTreeSet<_>>() {
                if widgets::show_menu_item(ui, tag, card.iter_tags().any(|other| other == tag)) {
                    toggled_tag = Some(tag.clone());
                }
            }
        });
        if let Some(tag) = toggled_tag {
            submit_annotation(view, card, |annotation| {
                if !annotation.tags.remove(&tag) {
                    annotation.tags.insert(tag);
                }
            });
        }
    }

    /// Shows the start of the readme of `card`, and all of it on request.
    pub(super) fn show_readme(&mut self, ui: &mut Ui, card: ModCard<'_>) {
        let Some(readme) = card.metadata.and_then(|metadata| metadata.readme.as_deref()) else { return };
        widgets::show_section_heading(ui, "Readme");
        let lines = readme.lines().filter(|line| line.contains(char::is_alphanumeric)).take(5);
        let lines: Vec<String> =
            lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        let excerpt: String = lines.join("\n").chars().take(README_EXCERPT_LENGTH).collect();
        widgets::show_hint(ui, &excerpt);
        self.is_readme_open |= excerpt != readme && ui.link("Read all").clicked();
        if self.is_readme_open {
            self.is_readme_open = !widgets::show_dialog(ui.ctx(), card.get_title(), 720.0, |ui| {
                widgets::show_dialog_body(ui, |ui| {
                    ui.add(Label::new(RichText::new(readme).monospace()).wrap().selectable(true));
                });
                if ui.button("Close").clicked() {
                    ui.close();
                }
            });
        }
    }

    /// Shows the fields for the user's own title and note.
    pub(super) fn show_fields(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        cards: &CardSource<'_>,
        card: ModCard<'_>,
    ) {
        let annotation = card.get_annotation();
        let draft = self.draft.get_or_insert_with(|| AnnotationDraft {
            mod_id: card.layer.id.clone(),
            title: annotation.map_or_default(|annotation| annotation.title.clone()),
            note: annotation.map_or_default(|annotation| annotation.note.clone()),
            change_time: None,
        });
        widgets::show_section_heading(ui, "Your title and note");
        let title_field =
            widgets::show_text_field(ui, &mut draft.title, "Your title", "Your own title", f32::INFINITY);
        let note_editor = TextEdit::multiline(&mut draft.note).hint_text("Add a note").desired_rows(2);
        let note_field = ui
            .add(note_editor.margin(Margin::symmetric(10, 5)).desired_width(f32::INFINITY))
            .accessible_name("Your note");

        let time = ui.input(|input| input.time);
        if title_field.changed() || note_field.changed() {
            draft.change_time = Some(time);
        }
        if !(title_field.has_focus() || note_field.has_focus()) {
            self.close_draft(view, cards, None);
        } else if draft
            .change_time
            .is_some_and(|change_time| time - change_time >= AUTOSAVE_DELAY.as_secs_f64())
        {
            draft.save_changes(view, cards);
        } else if draft.change_time.is_some() {
            ui.request_repaint_after(AUTOSAVE_DELAY);
        }
    }

    /// Saves and discards the draft, unless it belongs to `selected_mod`.
    pub(super) fn close_draft(
        &mut self,
        view: &mut PageView<'_>,
        cards: &CardSource<'_>,
        selected_mod: Option<&ModId>,
    ) {
        if let Some(mut draft) = self.draft.take_if(|draft| Some(&draft.mod_id) != selected_mod) {
            draft.save_changes(view, cards);
        }
    }
}

impl AnnotationDraft {
    fn save_changes(&mut self, view: &mut PageView<'_>, cards: &CardSource<'_>) {
        if self.change_time.take().is_some()
            && let Some(id) = view.snapshot.content.find_layer_id(&self.mod_id)
        {
            submit_annotation(view, cards.get_card(id), |annotation| {
                annotation.title.clone_from(&self.title);
                annotation.note.clone_from(&self.note);
            });
        }
    }
}
