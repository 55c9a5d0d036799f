//! The inspector of the selected key: its candidates, and the reason for its winner.

use bstr::{BString, ByteSlice};
use eframe::egui::{Label, Ui};

use crate::gui::extensions::{InspectedKey, PageExtensions};
use crate::gui::task::MemoizedValue;
use crate::gui::theme::{GAP, get_palette};
use crate::gui::view::PageView;
use crate::gui::widgets;
use crate::resolver::{Candidate, CandidateStatus};
use crate::text::CountNoun;

/// The number of candidates in the list before it is expanded.
const INITIAL_CANDIDATE_LIMIT: usize = 6;

/// The cached candidates and expansion state of the inspector.
#[derive(Default)]
pub(crate) struct KeyInspector {
    candidates: MemoizedValue<(u64, BString), Vec<Candidate>>,
    /// The key whose candidate list is expanded, and the number of extra candidates.
    extra_candidates: Option<(BString, usize)>,
}

impl KeyInspector {
    pub(crate) fn show_selected_key(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        extensions: &mut PageExtensions,
    ) {
        let text = view.focus.key.clone().unwrap_or_default();
        let Some((source, is_asset, key)) = InspectedKey::find_label(view.snapshot, &text) else {
            return show_overview(ui, view);
        };

        let path = source.content.get_key_text(key).to_str_lossy();
        let (directory, name) =
            path.rsplit_once('/').filter(|(_, name)| !name.is_empty()).unwrap_or(("", &path));

        let candidates = self
            .candidates
            .get_or_compute((view.session.revision, text.clone()), || source.content.list_candidates(key));
        let inspected = InspectedKey { source, is_asset, key, candidates };
        let directory = if directory.is_empty() { "At the top level" } else { directory };
        widgets::show_title_with_menu(ui, name, directory, |ui| {
            show_key_menu(ui, view, extensions, &inspected)
        });
        let extra_count = self
            .extra_candidates
            .as_ref()
            .filter(|(expanded_key, _)| *expanded_key == text)
            .map_or(0, |&(_, extra_count)| extra_count);
        widgets::show_section_heading(ui, "Stack");
        for (position, candidate) in candidates.iter().enumerate().take(INITIAL_CANDIDATE_LIMIT + extra_count)
        {
            // The id is the entry and not the position, so that the focus does not pass to another candidate
            // after a reorder.
            ui.push_id(candidate.entry, |ui| show_candidate_card(ui, view, extensions, &inspected, position));
        }
        if widgets::show_more_link(ui, candidates.len().saturating_sub(INITIAL_CANDIDATE_LIMIT + extra_count))
        {
            self.extra_candidates = Some((text, extra_count + 30));
        }

        ui.horizontal_wrapped(|ui| {
            let definition = candidates
                .iter()
                .map(|candidate| candidate.entry)
                .find(|&entry| source.get_file_entry(entry) != entry);
            if let Some(entry) = definition
                && ui.button("Show its file").clicked()
            {
                view.focus.show_key(view.snapshot.content.get_entry(source.get_file_entry(entry)).get_key());
            }
            for extension in extensions.iter_mut() {
                extension.show_key_actions(ui, view, &inspected);
            }
        });
        for extension in extensions.iter_mut() {
            extension.inspect_key(ui, view, &inspected);
        }
        for extension in extensions {
            if extension.show_candidate_comparison(ui, view, &inspected) {
                break;
            }
        }
    }
}

/// Shows the less common actions for a key.
pub(crate) fn show_key_menu(
    ui: &mut Ui,
    view: &mut PageView<'_>,
    extensions: &mut PageExtensions,
    inspected: &InspectedKey<'_>,
) {
    for extension in extensions.iter_mut() {
        extension.extend_key_menu(ui, view, inspected);
    }
    if ui.button("Copy path").clicked() {
        ui.copy_text(inspected.source.content.get_key_text(inspected.key).to_string());
    }
}

fn show_candidate_card(
    ui: &mut Ui,
    view: &mut PageView<'_>,
    extensions: &mut PageExtensions,
    inspected: &InspectedKey<'_>,
    position: usize,
) {
    let colours = get_palette(ui);
    let candidate = inspected.candidates[position];
    let layer = inspected.source.get_entry_layer(candidate.entry);
    let entry = inspected.source.content.get_entry(candidate.entry);
    let find_reason = |position| {
        inspected.source.explain_candidate(inspected.candidates, position).map(|reason| reason.text)
    };
    let mut explanation = match (candidate.status, find_reason(position)) {
        (CandidateStatus::Disabled, _) => "turned off".into(),
        (CandidateStatus::Winner, Some(reason)) => reason.into(),
        (CandidateStatus::Auxiliary, _) => "used with the winner".into(),
        (CandidateStatus::Identical, _) => "identical to the winner".into(),
        // The winner's card already gives the reason.
        (CandidateStatus::Masked, reason) if reason == find_reason(0) => "masked".into(),
        (CandidateStatus::Masked, Some(reason)) => {
            let masking_entry = inspected.source.find_masking_entry(inspected.candidates, position);
            format!("{} wins: {reason}", inspected.get_layer_name(masking_entry))
        }
        (_, Some(reason)) => format!("unused: {reason}"),
        (_, None) => "the only copy in use".to_owned(),
    };
    if inspected.is_asset {
        // The title already has the directory of a file.
        let name = entry.get_path().and_then(|path| path.rsplit_str("/").next());
        explanation += &format!("\n{}", name.map_or(entry.get_source_name(), ByteSlice::as_bstr));
    } else if entry.get_source_name() != inspected.source.content.get_key_text(inspected.key) {
        explanation += &format!("\nas {}", entry.get_source_name());
    }
    let name = inspected.get_layer_name(candidate.entry);
    let outline =
        (candidate.status == CandidateStatus::Winner).then_some(colours.success.gamma_multiply(0.7));
    let card =
        widgets::show_card(ui, Some(&format!("{name}: {}", candidate.status.as_str())), outline, |ui| {
            ui.visuals_mut().override_text_color = (!candidate.is_usable()).then_some(colours.weak_text);
            widgets::show_two_line_label(ui, name, &explanation, |ui| {
                if candidate.status == CandidateStatus::Winner {
                    ui.colored_label(colours.success, "wins");
                }
                for extension in extensions.iter_mut() {
                    extension.show_candidate_actions(ui, view, inspected, candidate);
                }
            });
        });
    let card = card.on_hover_text(format!(
        "{} · {}\nClick to see this mod",
        layer.id,
        widgets::format_size(entry.get_size())
    ));
    if card.clicked() {
        view.focus.show_mod(&layer.id);
    }
}

fn show_overview(ui: &mut Ui, view: &PageView<'_>) {
    let counts = view.snapshot.get_assets().content.counts();
    widgets::show_title(
        ui,
        "Overrides",
        &format!(
            "{} · {}",
            view.noun.format_count(counts.key_count),
            CountNoun::CONFLICT.format_count(counts.conflict_count)
        ),
    );
    ui.add_space(GAP);
    let help_text = format!(
        "This is everything that the game loads. Select any {} to see every copy of it, and why the winner wins.",
        view.noun.singular
    );
    ui.add(Label::new(help_text).wrap());
    if counts.identical_count > 0 {
        widgets::show_hint(
            ui,
            &format!(
                "Not counted as conflicts: {} whose copies are identical.",
                view.noun.format_count(counts.identical_count)
            ),
        );
    }
}
