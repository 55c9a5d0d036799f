//! Bisection of the enabled mods: a start dialog, and a banner that takes the verdict of each trial.

use std::collections::BTreeSet;

use eframe::egui::{Button, Frame, Label, Margin, RichText, ScrollArea, Ui};

use super::PageExtension;
use crate::gui::task::MemoizedValue;
use crate::gui::theme::{self, GAP, GUTTER, get_palette};
use crate::gui::view::{PageRequest, PageView};
use crate::gui::widgets;
use crate::intents::{RevertKeys, SetEnabled, UnpinKey};
use crate::manager::Action;
use crate::manager::bisect::{self, BisectAction, BisectOutcome, BisectStatus};
use crate::model::{KeyGroup, REPLACEMENT_LAYER_NAME};
use crate::resolver::ModId;
use crate::state::bisect::{BisectVerdict, estimate_total_trials};
use crate::text::CountNoun;

const BISECT_TITLE: &str = "Find the broken mod";

/// Adds "Find the broken mod" to a page.
#[derive(Default)]
pub(crate) struct BisectExtension {
    form: Option<BisectStartForm>,
    status: MemoizedValue<u64, Option<BisectStatus>>,
}

impl BisectExtension {
    fn get_status(&mut self, view: &PageView<'_>) -> Option<&BisectStatus> {
        let state = view.session.status.bisect_state.as_ref();
        self.status
            .get_or_compute(view.session.revision, || {
                state.map(|state| BisectStatus::from_state(view.snapshot, state))
            })
            .as_ref()
    }

    fn show_start_button(&mut self, ui: &mut Ui, view: &PageView<'_>, text: &str) {
        let is_in_progress =
            self.get_status(view).is_some_and(|status| status.outcome == BisectOutcome::InProgress);
        if ui.add_enabled(!is_in_progress, Button::new(text)).clicked() {
            let mods = bisect::list_candidate_mods(view.snapshot)
                .map(|layer| (layer.id.clone(), layer.name.clone()));
            self.form = Some(BisectStartForm { mods: mods.collect(), ..BisectStartForm::default() });
        }
    }
}

impl PageExtension for BisectExtension {
    fn extend_mods_toolbar(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        self.show_start_button(ui, view, BISECT_TITLE);
    }

    fn extend_game_menu(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        self.show_start_button(ui, view, &format!("{BISECT_TITLE}…"));
    }

    fn update_frame(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if let Some(form) = &mut self.form {
            let mut confirmed = false;
            let dismissed =
                widgets::show_dialog(ui.ctx(), BISECT_TITLE, 480.0, |ui| confirmed = form.show_form(ui));
            if (confirmed || dismissed)
                && let Some(form) = self.form.take()
                && confirmed
            {
                submit_bisect_action(
                    view,
                    BisectAction::Start { kept_mods: form.always_enabled.into_iter().collect() },
                );
            }
        }
        if let Some(status) = self.get_status(view) {
            show_status_banner(ui, view, status);
        }
    }
}

/// Disables the mod `id` and removes its group pins, or reverts every replacement if `id` is their layer.
pub(super) fn unload_mod(view: &mut PageView<'_>, id: &ModId) {
    let profile = view.snapshot.get_profile();
    if id.as_str() == REPLACEMENT_LAYER_NAME {
        return view.submit_intent(RevertKeys(profile.replacements.keys().cloned().collect()));
    }
    for (key, _) in
        profile.pins.iter().filter(|&(key, pinned)| pinned == id && KeyGroup::parse(key).is_some())
    {
        view.submit_intent(UnpinKey(key.clone()));
    }
    view.submit_intent(SetEnabled::from_mod(id, false));
    view.focus.show_mod(id);
}

fn submit_bisect_action(view: &mut PageView<'_>, action: BisectAction) {
    view.requests.push(PageRequest::RunAction(Action::Bisect(action)));
}

#[derive(Default)]
struct BisectStartForm {
    mods: Vec<(ModId, String)>,
    always_enabled: BTreeSet<ModId>,
    filter: String,
}

impl BisectStartForm {
    /// Shows the form, and returns whether the user confirmed it.
    fn show_form(&mut self, ui: &mut Ui) -> bool {
        let candidate_count = self.mods.len() - self.always_enabled.len();
        if self.mods.is_empty() {
            ui.label("No mod is on, so none can be to blame. Turn on the mods that show the problem first.");
        } else {
            ui.label(
                "Pakstack tries what changed since the last good run, then switches mods off by halves. Each time, you try the game and say whether the problem is \
                 there. Your list is put back at the end.",
            );
            widgets::show_section_heading(ui, "Keep on in every try");
            widgets::show_hint(
                ui,
                "Optional: a mod that the others need, or that you need to see the problem.",
            );
            self.show_mod_list(ui);
        }
        widgets::show_dialog_buttons(ui, "Start the search", candidate_count > 0, |ui| {
            if candidate_count > 0 {
                ui.weak(format!(
                    "{}, about {} tries",
                    CountNoun::MOD.format_count(candidate_count),
                    estimate_total_trials(candidate_count)
                ));
            }
        })
    }

    fn show_mod_list(&mut self, ui: &mut Ui) {
        if self.mods.len() > 8 {
            widgets::show_text_field(ui, &mut self.filter, "Filter mods", "Filter", ui.available_width());
        }
        let filter = self.filter.to_lowercase();
        let visible_mods: Vec<_> = self
            .mods
            .iter()
            .filter(|(_, name)| filter.is_empty() || name.to_lowercase().contains(&filter))
            .collect();
        widgets::show_card(ui, None, None, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let area = ScrollArea::vertical().id_salt("kept").max_height(200.0).auto_shrink([false, true]);
            area.show_rows(ui, ui.spacing().interact_size.y, visible_mods.len(), |ui, rows| {
                for (id, name) in &visible_mods[rows] {
                    let mut is_always_enabled = self.always_enabled.contains(id);
                    let checkbox = widgets::show_checkbox(ui, &mut is_always_enabled, name)
                        .accessible_name(format!("Keep {name} on"));
                    if checkbox.changed() && !self.always_enabled.remove(id) {
                        self.always_enabled.insert(id.clone());
                    }
                }
            });
        });
    }
}

fn show_status_banner(ui: &mut Ui, view: &mut PageView<'_>, status: &BisectStatus) {
    let colours = get_palette(ui);
    let colour = match status.outcome {
        BisectOutcome::InProgress => colours.accent_text,
        BisectOutcome::Found => colours.success,
        _ => colours.warning,
    };
    let frame =
        Frame::NONE.fill(colour.gamma_multiply(0.12)).inner_margin(Margin::symmetric(GUTTER as i8, 12));
    frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 4.0;
        ui.add(Label::new(RichText::new(&status.headline).font(theme::get_semibold_font(15.0))).wrap());
        ui.add(Label::new(RichText::new(&status.advice).weak()).wrap());
        ui.add_space(GAP / 2.0);
        // A verdict applies to the displayed trial, so clicks are ignored until the next trial is deployed.
        let is_ready = !view.session.is_writing();
        ui.horizontal_wrapped(|ui| {
            let mut show_action_button = |ui: &mut Ui, text: &str, name: &str, action: BisectAction| {
                let button = widgets::create_outlined_button(ui, text);
                if ui.add(button).accessible_name(name).clicked() && is_ready {
                    submit_bisect_action(view, action);
                }
            };
            let mut mod_to_disable = None;
            match status.outcome {
                BisectOutcome::InProgress => {
                    show_action_button(ui, "✓ Good", "Good", BisectAction::Answer(BisectVerdict::Good));
                    show_action_button(ui, "✗ Bad", "Bad", BisectAction::Answer(BisectVerdict::Bad));
                }
                BisectOutcome::Contradiction => show_action_button(
                    ui,
                    "Redo from the earlier try",
                    "Redo from the earlier try",
                    BisectAction::Retry,
                ),
                _ => {
                    for (id, name) in status.faulty_mods.iter().zip(&status.faulty_mod_names) {
                        let verb = if id.as_str() == REPLACEMENT_LAYER_NAME { "Revert" } else { "Turn off" };
                        if widgets::show_primary_button(ui, &format!("{verb} {name}")).clicked() {
                            mod_to_disable = Some(id);
                        }
                    }
                }
            }
            ui.add_space(GUTTER);
            if status.trial_count > 0 {
                show_action_button(ui, "Back", "Take back the last answer", BisectAction::Back);
            }
            let end_label = if status.outcome == BisectOutcome::InProgress { "Stop" } else { "Close" };
            show_action_button(ui, end_label, &format!("{end_label} the search"), BisectAction::Stop);
            if let Some(id) = mod_to_disable {
                unload_mod(view, id);
            }
        });
    });
}
