//! The inspector of the Mods tab: the status, conflicts, findings and actions of the selected mods.

use std::cmp::Reverse;

use eframe::egui::{Color32, Label, RichText, Ui};
use foldhash::HashMap;

use super::catalogue::CardSource;
use super::details::ModDetails;
use crate::analysis::{ModCounts, ModStatus, find_inactive_directory};
use crate::gui::extensions::PageExtensions;
use crate::gui::tabs::health;
use crate::gui::task::MemoizedValue;
use crate::gui::theme::{GAP, get_palette};
use crate::gui::view::{PageRequest, PageView};
use crate::gui::widgets::{self, Thumbnail};
use crate::model::{GameSnapshot, Severity};
use crate::resolver::{EntryRef, LayerId};
use crate::text::CountNoun;

/// The number of conflicts in a list before it is expanded.
const INITIAL_ROW_COUNT: usize = 6;

/// The cached conflicts and expansion state of the inspector.
#[derive(Default)]
pub(super) struct ModInspector {
    details: ModDetails,
    conflicts: MemoizedValue<(u64, LayerId), [Vec<LayerConflict>; 2]>,
    /// The mod whose lists are expanded, and the number of extra rows.
    expanded_rows: Option<(LayerId, usize)>,
}

pub(super) struct LayerConflict {
    pub(super) other_layer: LayerId,
    key_count: usize,
    /// The winning and the masked entry of one conflict, from which the reason is derived.
    example: (EntryRef, EntryRef),
}

/// Returns the layers that mask `id` and the layers that `id` masks, each in descending order of key count.
pub(super) fn compute_layer_conflicts(snapshot: &GameSnapshot, id: LayerId) -> [Vec<LayerConflict>; 2] {
    let mut sides: [HashMap<LayerId, LayerConflict>; 2] = Default::default();
    for example @ (winner, masked_entry) in snapshot.get_assets().content.list_layer_conflicts(id) {
        let (side, other_layer) =
            if winner.layer == id { (1, masked_entry.layer) } else { (0, winner.layer) };
        sides[side]
            .entry(other_layer)
            .or_insert(LayerConflict { other_layer, key_count: 0, example })
            .key_count += 1;
    }
    sides.map(|side| {
        let mut side: Vec<LayerConflict> = side.into_values().collect();
        side.sort_by_key(|conflict| {
            (Reverse(conflict.key_count), snapshot.content.get_rank(conflict.other_layer))
        });
        side
    })
}

impl ModInspector {
    pub(super) fn show_selection(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        cards: &CardSource<'_>,
        extensions: &mut PageExtensions,
    ) {
        let selected_mod = view.focus.mods.first().filter(|_| view.focus.mods.len() == 1).cloned();
        self.details.close_draft(view, cards, selected_mod.as_ref());
        match view.list_selected_mods()[..] {
            [] => return show_overview(ui, view),
            [id] => return self.show_mod_details(ui, view, cards, extensions, id),
            ref layer_ids => {
                let enabled_count =
                    layer_ids.iter().filter(|&&id| view.snapshot.content.get_layer_state(id).enabled).count();
                let bytes = layer_ids.iter().map(|&id| view.snapshot.content.get_layer(id).size_bytes).sum();
                widgets::show_title_with_menu(
                    ui,
                    &format!("{} selected", CountNoun::MOD.format_count(layer_ids.len())),
                    &format!("{enabled_count} on · {}", widgets::format_size(bytes)),
                    |ui| show_mod_menu(ui, view, extensions),
                );
            }
        }
        ui.add_space(GAP);
        ui.horizontal_wrapped(|ui| show_action_buttons(ui, view, extensions));
    }

    fn show_mod_details(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        cards: &CardSource<'_>,
        extensions: &mut PageExtensions,
        id: LayerId,
    ) {
        let snapshot = view.snapshot;
        let colours = get_palette(ui);
        let layer = snapshot.content.get_layer(id);
        let card = cards.get_card(id);
        if let Some(source) = card.metadata.and_then(|metadata| metadata.picture.as_ref()) {
            Thumbnail { snapshot, source: Some(source), title: card.get_title(), is_dimmed: false }
                .show_banner(ui);
        }
        let subtitle = match card.metadata.and_then(|metadata| metadata.author.as_ref()) {
            Some(author) => format!("by {author} · {}", layer.name),
            None => layer.name.clone(),
        };
        widgets::show_title_with_menu(ui, card.get_title(), &subtitle, |ui| {
            show_mod_menu(ui, view, extensions)
        });
        ui.horizontal_wrapped(|ui| {
            for extension in extensions.iter_mut() {
                extension.show_primary_mod_action(ui, view, id);
            }
            self.details.show_tags(ui, view, cards, card);
        });
        if let Some(metadata) = card.metadata.filter(|metadata| !metadata.contents.is_empty()) {
            widgets::show_section_heading(ui, "Contains");
            ui.add(Label::new(metadata.format_summary()).wrap());
        }
        match ModStatus::from_layer(snapshot, id) {
            ModStatus::Faulty(fault) => widgets::show_error(ui, format_args!("Faulty: {fault}.")),
            ModStatus::Unused(reason) => match find_inactive_directory(&snapshot.content, id) {
                Some(directory) => {
                    ui.label(format!("The game uses it only when you play {directory}."));
                    if ui.button(format!("Switch to {directory}")).clicked() {
                        super::toolbar::select_directory(view, directory);
                    }
                }
                None => {
                    ui.label(format!("The game does not use it, because {reason}."));
                }
            },
            ModStatus::Disabled { potential_win_count } => {
                ui.label(format!(
                    "It is off. On, it would supply {}.",
                    view.noun.format_count(potential_win_count)
                ));
            }
            ModStatus::Duplicate => {
                ui.label("Other mods supply everything in it, identically.");
            }
            ModStatus::Active(_) | ModStatus::FullyMasked | ModStatus::Empty => {}
        }

        let extra_row_count = self
            .expanded_rows
            .filter(|&(expanded_id, _)| expanded_id == id)
            .map_or(0, |(_, extra_row_count)| extra_row_count);
        let [masked_by, masks] = self
            .conflicts
            .get_or_compute((view.session.revision, id), || compute_layer_conflicts(snapshot, id));
        for (heading, conflicts, colour) in
            [("Masked by", masked_by, colours.warning), ("Masks", masks, colours.success)]
        {
            if !conflicts.is_empty() {
                widgets::show_section_heading(ui, heading);
            }
            for conflict in conflicts.iter().take(INITIAL_ROW_COUNT + extra_row_count) {
                show_conflict_card(ui, view, id, conflict, colour);
            }
            if widgets::show_more_link(
                ui,
                conflicts.len().saturating_sub(INITIAL_ROW_COUNT + extra_row_count),
            ) {
                self.expanded_rows = Some((id, extra_row_count + 30));
            }
        }

        let findings = view.get_findings().iter().filter(|finding| finding.layer.as_ref() == Some(&layer.id));
        for (index, finding) in findings.take(INITIAL_ROW_COUNT).enumerate() {
            if index == 0 {
                widgets::show_section_heading(ui, "Health");
            }
            let (colour, icon) = colours.get_severity_style(finding.severity);
            let colour = if finding.severity == Severity::Note { colours.text } else { colour };
            ui.add(Label::new(RichText::new(format!("{icon} {}", finding.message)).color(colour)).wrap());
            health::show_fix_button(ui, view, finding);
        }
        self.details.show_readme(ui, card);
        for extension in extensions.iter_mut() {
            extension.inspect_mod(ui, view, id);
        }
        ui.add_space(GAP);
        ui.horizontal_wrapped(|ui| show_action_buttons(ui, view, extensions));
        self.details.show_fields(ui, view, cards, card);
        widgets::show_hint(ui, &format_file_details(view, id));
    }
}

/// Formats the directory, the size and the checksum of the layer `id`.
fn format_file_details(view: &PageView<'_>, id: LayerId) -> String {
    let layer = view.snapshot.content.get_layer(id);
    let details = [
        layer.group.as_deref().map(str::to_owned),
        Some(view.noun.format_count(layer.entries.len())),
        layer.note.as_ref().map(|note| match view.snapshot.game.info().note_heading {
            Some(heading) => format!("{} {note}", heading.to_lowercase()),
            None => note.clone(),
        }),
    ];
    details.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn show_conflict_card(
    ui: &mut Ui,
    view: &mut PageView<'_>,
    id: LayerId,
    conflict: &LayerConflict,
    colour: Color32,
) {
    let content = &view.snapshot.content;
    let (winner, masked_entry) = conflict.example;
    let other_name = widgets::get_layer_name(content, conflict.other_layer);
    let key_count_text = view.noun.format_count(conflict.key_count);
    let reason = view.snapshot.get_assets().explain_winner(winner, masked_entry).text;
    let (verb, reason) = if winner.layer == id {
        ("Masks", format!("this wins: {reason}"))
    } else {
        ("Masked by", reason.into())
    };
    let card = widgets::show_card(ui, Some(&format!("{verb} {other_name}: {key_count_text}")), None, |ui| {
        widgets::show_two_line_label(ui, other_name, &reason, |ui| {
            ui.colored_label(colour, &key_count_text);
        });
    });
    if card.clicked() {
        view.focus
            .show_layer_keys(&content.get_layer(id).id, Some(&content.get_layer(conflict.other_layer).id));
    }
}

fn show_overview(ui: &mut Ui, view: &PageView<'_>) {
    widgets::show_title(ui, &view.saved_config.name, &ModCounts::from_snapshot(view.snapshot).to_string());
    ui.add_space(GAP);
    let help_text = match ModCounts::from_snapshot(view.snapshot).mod_count {
        0 => "Drop a mod on this window, or use Install, to add your first.",
        _ => {
            "Tick a mod to turn it on; the game follows at once. Select one to see what it masks, and what masks it."
        }
    };
    ui.add(Label::new(help_text).wrap());
    if let Some(remark) = &view.snapshot.game.info().remark {
        widgets::show_section_heading(ui, "Engine");
        ui.add(Label::new(remark).wrap());
    }
    widgets::show_section_heading(ui, "Folders");
    for root in &view.saved_config.roots {
        let role = view.snapshot.kind.roles.iter().find(|role| role.name == root.role);
        widgets::show_card(ui, None, None, |ui| {
            widgets::show_two_line_label(
                ui,
                role.map_or(root.role.as_str(), |role| role.label),
                &root.path.display().to_string(),
                |_| {},
            );
        });
    }
    let usage = &view.session.status.usage;
    if usage.undo_steps > 0 || usage.retained_bytes > 0 {
        widgets::show_section_heading(ui, "History");
        widgets::show_hint(ui, &usage.to_string());
    }
}

/// Shows the most common actions. [`show_mod_menu`] has all of them.
fn show_action_buttons(ui: &mut Ui, view: &mut PageView<'_>, extensions: &mut PageExtensions) {
    match view.list_selected_mods()[..] {
        [id] => show_keys_button(ui, view, id),
        ref layer_ids => show_toggle_buttons(ui, view, layer_ids),
    }
    for extension in extensions.iter_mut() {
        extension.show_mod_buttons(ui, view);
    }
}

/// Shows every action for the selected mods.
pub(crate) fn show_mod_menu(ui: &mut Ui, view: &mut PageView<'_>, extensions: &mut PageExtensions) {
    let selected = view.list_selected_mods();
    show_toggle_buttons(ui, view, &selected);
    if let [id] = selected[..] {
        show_keys_button(ui, view, id);
        if ui.button("Show in folder").clicked() {
            view.requests.push(PageRequest::RevealFile(view.snapshot.content.get_layer(id).path.clone()));
        }
    }
    if ui.button(if selected.len() > 1 { "Copy their names" } else { "Copy its name" }).clicked() {
        let names: Vec<&str> =
            selected.iter().map(|&id| view.snapshot.content.get_layer(id).name.as_str()).collect();
        ui.copy_text(names.join("\n"));
    }
    for extension in extensions.iter_mut() {
        extension.extend_mod_menu(ui, view, &selected);
    }
}

fn show_toggle_buttons(ui: &mut Ui, view: &mut PageView<'_>, selected: &[LayerId]) {
    let content = &view.snapshot.content;
    for (enabled, label) in [(true, "Turn on"), (false, "Turn off")] {
        let is_applicable = selected
            .iter()
            .any(|&id| !content.get_layer(id).is_locked() && content.get_layer_state(id).enabled != enabled);
        if is_applicable && ui.button(label).clicked() {
            super::set_mods_enabled(view, selected, enabled);
        }
    }
}

fn show_keys_button(ui: &mut Ui, view: &mut PageView<'_>, id: LayerId) {
    if ui.button(format!("Show its {}", view.noun.plural)).clicked() {
        view.focus.show_layer_keys(&view.snapshot.content.get_layer(id).id, None);
    }
}
