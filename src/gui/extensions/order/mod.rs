//! The controls that change winners: reordering mods by pointer, keyboard and menu, pins, and replacements.

mod drag;
mod keys;

use eframe::egui::{Button, Key, KeyboardShortcut, Modifiers, Rect, Response, Ui};

use super::{InspectedKey, PageExtension};
use crate::gui::view::{PageView, TabId};
use crate::gui::widgets::{self, PathPrompt};
use crate::intents::{MoveMods, MoveTarget, ReplaceKeys};
use crate::resolver::{Candidate, LayerId, LayerOrigin};
use drag::DragState;

/// Adds reordering to the Mods tab, and pins and replacements to the Overrides tab.
#[derive(Default)]
pub(crate) struct OrderExtension {
    drag: Option<DragState>,
    /// The text of the position dialog, while it is open.
    position_text: Option<String>,
    /// The prompt for a replacement file. Its payload is the key to replace.
    replace_prompt: Option<PathPrompt<String>>,
    /// Defers scrolling by one frame, because a move is applied after the frame that submits it.
    scroll_pending: bool,
}

#[derive(Clone, Copy)]
enum MoveDirection {
    Up,
    Down,
    Top,
    Bottom,
}

impl MoveDirection {
    const ALL: [(Self, &str, Key); 4] = [
        (Self::Up, "Up", Key::ArrowUp),
        (Self::Down, "Down", Key::ArrowDown),
        (Self::Top, "To the top", Key::Home),
        (Self::Bottom, "To the bottom", Key::End),
    ];

    /// Returns the target for `mods`, which are in descending order of precedence, or `None` if they are
    /// already at that end of the list.
    fn compute_target(self, view: &PageView<'_>, mods: &[LayerId]) -> Option<MoveTarget> {
        let content = &view.snapshot.content;
        let first = content.get_rank(*mods.first()?);
        let last = content.get_rank(*mods.last()?);
        let get_mod_at_rank = |rank: Option<usize>| {
            let layer = content.get_layer(*content.order().get(rank?)?);
            (layer.origin != LayerOrigin::Replacements).then(|| layer.id.clone())
        };
        let above = get_mod_at_rank(first.checked_sub(1));
        let below = get_mod_at_rank(Some(last + 1));
        let is_noncontiguous = last - first >= mods.len();
        // The highest mod can still lose to a lower mod's shader or format, until it is moved.
        let is_masked = |&id: &LayerId| {
            view.snapshot.get_assets().content.get_statistics(id).masked_count > 0
                && !view.snapshot.get_profile().is_moved(&content.get_layer(id).id)
        };
        match self {
            Self::Up => above.map(MoveTarget::Above),
            Self::Down => below.map(MoveTarget::Below),
            Self::Top => {
                (above.is_some() || is_noncontiguous || mods.iter().any(is_masked)).then_some(MoveTarget::Top)
            }
            Self::Bottom => (below.is_some() || is_noncontiguous).then_some(MoveTarget::Bottom),
        }
    }
}

/// Lists the selected layers that are not locked, in descending order of precedence.
fn list_movable_mods(view: &PageView<'_>) -> Vec<LayerId> {
    let mut selected = view.list_selected_mods();
    selected.retain(|&id| !view.snapshot.content.get_layer(id).is_locked());
    selected
}

fn move_selected_mods(view: &mut PageView<'_>, target: MoveTarget) {
    let mods = list_movable_mods(view)
        .into_iter()
        .map(|id| view.snapshot.content.get_layer(id).id.clone())
        .collect();
    view.submit_intent(MoveMods { mods, target });
}

impl OrderExtension {
    fn move_and_scroll_selection(&mut self, view: &mut PageView<'_>, target: MoveTarget) {
        move_selected_mods(view, target);
        self.scroll_pending = true;
    }

    fn handle_keys(&mut self, ui: &Ui, view: &mut PageView<'_>) {
        if ui.text_edit_focused() || ui.memory(|memory| memory.top_modal_layer().is_some()) {
            return;
        }
        for (direction, _, key) in MoveDirection::ALL {
            if ui.input_mut(|input| input.consume_key(Modifiers::ALT, key))
                && let Some(target) = direction.compute_target(view, &list_movable_mods(view))
            {
                self.move_and_scroll_selection(view, target);
            }
        }
    }

    fn show_move_menu(&mut self, ui: &mut Ui, view: &mut PageView<'_>, mods: &[LayerId]) {
        ui.set_min_width(230.0);
        for (direction, label, key) in MoveDirection::ALL {
            let shortcut_text = ui.format_shortcut(&KeyboardShortcut::new(Modifiers::ALT, key));
            let button = Button::new(label).shortcut_text(shortcut_text);
            let target = direction.compute_target(view, mods);
            if ui.add_enabled(target.is_some(), button).accessible_name(label).clicked()
                && let Some(target) = target
            {
                self.move_and_scroll_selection(view, target);
            }
        }
        if ui.button("To a position…").clicked() {
            self.position_text = Some(String::new());
        }
        let is_moved = mods
            .iter()
            .any(|&id| view.snapshot.get_profile().is_moved(&view.snapshot.content.get_layer(id).id));
        if ui.add_enabled(is_moved, Button::new("Back to the game's order")).clicked() {
            self.move_and_scroll_selection(view, MoveTarget::DefaultPosition);
        }
    }

    fn show_position_dialog(&mut self, ui: &Ui, view: &mut PageView<'_>) {
        let Some(text) = &mut self.position_text else { return };
        let content = &view.snapshot.content;
        let mut confirmed_position = None;
        let row_count = content.order().len();
        let current_position = list_movable_mods(view).first().map(|&id| content.get_rank(id) + 1);
        let dismissed = widgets::show_dialog(ui.ctx(), "Move to a position", 340.0, |ui| {
            let current_position = current_position.unwrap_or_default();
            widgets::show_hint(
                ui,
                &format!("1 is the highest and {row_count} the lowest. It is now at {current_position}."),
            );
            let field = widgets::show_text_field(ui, text, "Position", "", ui.available_width());
            widgets::set_default_focus(ui, &field);
            let position = text.trim().parse().ok().filter(|position| (1..=row_count).contains(position));

            if widgets::show_dialog_buttons(ui, "Move", position.is_some(), |_| {}) {
                confirmed_position = position;
            }
        });
        if dismissed || confirmed_position.is_some() || current_position.is_none() {
            self.position_text = None;
        }
        if let Some(position) = confirmed_position {
            self.move_and_scroll_selection(view, MoveTarget::Position(position));
        }
    }
}

impl PageExtension for OrderExtension {
    fn update_frame(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if view.focus.tab == TabId::MODS {
            view.focus.scroll_to_selection |= std::mem::take(&mut self.scroll_pending);
            self.handle_keys(ui, view);
        }
        if let Some(target) = DragState::poll_drop(&mut self.drag, ui, view) {
            move_selected_mods(view, target);
        }
        self.show_position_dialog(ui, view);
        if let Some((key, files)) = PathPrompt::show_dialog(&mut self.replace_prompt, ui.ctx()) {
            view.submit_intent(ReplaceKeys(
                files.into_iter().take(1).map(|file| (key.clone(), file)).collect(),
            ));
        }
    }

    fn handle_dropped_files(&mut self, view: &mut PageView<'_>, paths: &[std::path::PathBuf]) -> bool {
        keys::replace_selected_key(view, paths)
    }

    fn extend_mod_row(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        layer: LayerId,
        row: &Response,
        drag_handle: Rect,
    ) {
        if !view.snapshot.content.get_layer(layer).is_locked() {
            drag::paint_drag_handle(ui, row, drag_handle);
            self.drag = self.drag.take().or_else(|| DragState::from_response(row));
        }
        if let Some(drag) = &mut self.drag {
            drag.update_drop_target(ui, view.snapshot.content.get_layer(layer), row.rect);
        }
    }

    fn show_mod_buttons(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        if MoveDirection::Top.compute_target(view, &list_movable_mods(view)).is_some()
            && ui.button("Move to top").clicked()
        {
            self.move_and_scroll_selection(view, MoveTarget::Top);
        }
    }

    fn extend_mod_menu(&mut self, ui: &mut Ui, view: &mut PageView<'_>, _: &[LayerId]) {
        let mods = list_movable_mods(view);
        if !mods.is_empty() {
            widgets::show_menu(ui, "Move", "Move", |ui| self.show_move_menu(ui, view, &mods));
        }
    }

    fn show_candidate_actions(
        &mut self,
        ui: &mut Ui,
        view: &mut PageView<'_>,
        inspected: &InspectedKey<'_>,
        candidate: Candidate,
    ) {
        keys::show_pin_button(ui, view, inspected, candidate);
    }

    fn inspect_key(&mut self, ui: &mut Ui, view: &mut PageView<'_>, inspected: &InspectedKey<'_>) {
        keys::show_winner_notices(ui, view, inspected);
    }

    fn show_key_actions(&mut self, ui: &mut Ui, view: &mut PageView<'_>, inspected: &InspectedKey<'_>) {
        keys::show_pin_and_replace_buttons(ui, view, inspected, &mut self.replace_prompt);
    }
}
