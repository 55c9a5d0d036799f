//! The Health tab: the findings by mod, the most noticeable first.

mod inspector;
mod outline;

use std::collections::BTreeSet;

use eframe::egui::{Align, Key, Modifiers, Ui};

pub(crate) use self::inspector::show_fix_button;
use self::outline::{FindingGroup, FindingOutline, GroupedFindings};
use crate::gui::theme::get_palette;
use crate::gui::view::{PageRequest, PageView};
use crate::gui::widgets::{self, RowCells, VirtualList};
use crate::manager::FixFindings;
use crate::model::{CheckDepth, Finding};

/// The list of findings with its selection.
#[derive(Default)]
pub(crate) struct HealthTab {
    outline: FindingOutline,
    /// The session revision that `outline` shows. `None` if it must be rebuilt.
    revision: Option<u64>,
    toggled_groups: BTreeSet<FindingGroup>,
    /// The index of the selected row. `None` selects the first finding.
    cursor: Option<usize>,
    /// The number of details that the inspector shows beyond the first page.
    detail_count: usize,
}

impl HealthTab {
    pub(crate) fn show_tab(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        self.update_outline(view);
        let is_checked = view.session.findings.is_some();
        self.show_toolbar(ui, view, is_checked);
        let cursor = self.get_cursor();
        let Some(selected_row) = self.outline.get_row(cursor) else {
            if is_checked {
                let help_text = "The game is checked again after every change.";
                widgets::show_empty_state(ui, "✓ No problems found", help_text, |_| {});
            }
            return;
        };

        let mut list = VirtualList::new(ui, "Findings", self.outline.rows.len()).with_tall_rows();
        let mut selected_index = list.move_cursor(ui, Some(cursor)).map(|cursor_move| cursor_move.row);
        let fold_key = if selected_row.0.is_expanded { Key::ArrowLeft } else { Key::ArrowRight };
        let is_fold_pressed =
            [fold_key, Key::Enter].into_iter().any(|key| list.consume_key(ui, Modifiers::NONE, key));
        let mut toggled_index = (is_fold_pressed && selected_row.1.is_none()).then_some(cursor);
        let has_focus = list.has_focus(ui);
        list.show_rows(ui, &format_row_name(selected_row), |ui, index, cells| {
            let Some(row) = self.outline.get_row(index) else { return };
            cells.paint_background(ui, || format_row_name(row), index == cursor);
            if has_focus && index == cursor {
                cells.paint_cursor(ui);
            }
            if cells.response.clicked() {
                selected_index = Some(index);
                if row.1.is_none() && (index == cursor || !row.0.is_expanded || is_on_triangle(&cells)) {
                    toggled_index = Some(index);
                }
            }
            match row {
                (_, Some(finding)) => paint_finding(ui, cells, finding),
                (grouped, None) => paint_heading(ui, cells, grouped),
            }
        });
        if selected_index.is_some() {
            self.cursor = selected_index;
            self.detail_count = 0;
            ui.request_repaint();
        }
        if let Some((grouped, _)) = toggled_index.and_then(|index| self.outline.get_row(index)) {
            if !self.toggled_groups.remove(&grouped.group) {
                self.toggled_groups.insert(grouped.group.clone());
            }
            self.revision = None;
            ui.request_repaint();
        }
    }

    fn show_toolbar(&self, ui: &mut Ui, view: &mut PageView<'_>, is_checked: bool) {
        let FindingOutline { summary, rows, fixable_findings, .. } = &self.outline;
        let status = if !is_checked {
            "Checking…"
        } else if summary.is_empty() && !rows.is_empty() {
            "✓ No problems found"
        } else {
            summary
        };
        widgets::show_toolbar(
            ui,
            view,
            |ui, _| {
                ui.label(status);
            },
            |ui, view| {
                if !fixable_findings.is_empty() {
                    let hint = format!(
                        "Applies every fix that is offered: {}. One Undo reverts them",
                        fixable_findings.len()
                    );
                    if widgets::show_primary_button(ui, "Fix all").on_hover_text(hint).clicked() {
                        view.submit_intent(FixFindings::new(fixable_findings));
                    }
                }
                if ui
                    .button("Check every file")
                    .on_hover_text("Reads every file of every mod, to find damage")
                    .clicked()
                {
                    view.requests.push(PageRequest::RunChecks(CheckDepth::Deep));
                }
            },
        );
    }

    pub(crate) fn show_inspector(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        self.update_outline(view);
        match self.outline.get_row(self.get_cursor()) {
            Some((_, Some(finding))) => inspector::show_finding(ui, view, finding, &mut self.detail_count),
            Some((grouped, None)) => inspector::show_group(ui, view, grouped),
            None => {
                let description =
                    "Anything that would break the game, or keep a mod from working, appears here.";
                widgets::show_title(ui, "Health", description);
            }
        }
    }

    fn get_cursor(&self) -> usize {
        let first_finding =
            usize::from(self.outline.groups.first().is_some_and(|grouped| grouped.is_expanded));
        self.cursor.unwrap_or(first_finding).min(self.outline.rows.len().saturating_sub(1))
    }

    /// Rebuilds the rows if they are stale. The selection follows its row, or stays at its index.
    fn update_outline(&mut self, view: &PageView<'_>) {
        if self.revision.replace(view.session.revision) == Some(view.session.revision) {
            return;
        }
        let findings = view.session.findings.as_deref().map_or(&[][..], Vec::as_slice);
        let outline = FindingOutline::new(view.snapshot, findings, &self.toggled_groups);
        if let Some((selected_group, selected_finding)) =
            self.cursor.and_then(|index| self.outline.get_row(index))
        {
            let is_selected = |(grouped, finding): (&GroupedFindings, Option<&Finding>)| {
                grouped.group == selected_group.group
                    && finding.map(|finding| &finding.message)
                        == selected_finding.map(|finding| &finding.message)
            };
            let index =
                (0..outline.rows.len()).find(|&index| outline.get_row(index).is_some_and(is_selected));
            self.cursor = index.or(self.cursor);
        }
        self.outline = outline;
    }
}

const ICON_WIDTH: f32 = 16.0;

fn is_on_triangle(cells: &RowCells) -> bool {
    cells
        .response
        .interact_pointer_pos()
        .is_some_and(|position| position.x < cells.remaining.left() + ICON_WIDTH)
}

fn format_row_name((grouped, finding): (&GroupedFindings, Option<&Finding>)) -> String {
    match finding {
        Some(finding) => format!("{}: {}", finding.get_label(), finding.message),
        None => {
            let state = if grouped.is_expanded { "open" } else { "closed" };
            format!("{}: {}, {state}", grouped.title, grouped.summary)
        }
    }
}

fn paint_heading(ui: &Ui, mut cells: RowCells, grouped: &GroupedFindings) {
    let palette = get_palette(ui);
    RowCells::paint_disclosure_triangle(ui, cells.allocate_left(ICON_WIDTH), grouped.is_expanded);
    RowCells::paint_right_aligned_text(ui, cells.allocate_right(190.0), &grouped.summary, palette.weak_text);
    RowCells::paint_name(ui, cells.remaining, &grouped.title, palette.accent_text, Align::Min);
}

fn paint_finding(ui: &Ui, mut cells: RowCells, finding: &Finding) {
    let palette = get_palette(ui);
    let (colour, icon) = palette.get_severity_style(finding.severity);
    cells.allocate_left(ICON_WIDTH);
    RowCells::paint_text(ui, cells.allocate_left(ICON_WIDTH), icon, colour);
    if finding.fix.is_some() {
        RowCells::paint_chip(ui, cells.allocate_right(62.0), "has a fix", palette.accent_text, Align::Max);
    }
    RowCells::paint_wrapped_text(ui, cells.remaining, &finding.message, palette.text);
}
