//! A virtual list, which draws only the visible rows, and the cells of its rows.

use eframe::egui::{
    self, Align, Color32, EventFilter, FocusDirection, FontId, Id, Key, Modifiers, Rect, Response, Role,
    ScrollArea, Sense, Stroke, StrokeKind, Ui, WidgetInfo, pos2, text::LayoutJob, text::TextWrapping, vec2,
};

use crate::gui::app::commands::AppCommand;
use crate::gui::theme::{self, GAP, GUTTER, ROW_HEIGHT, get_palette};

/// A list that is built anew for each frame. It is a single focusable widget, whatever its row count.
pub(crate) struct VirtualList {
    id: Id,
    name: &'static str,
    row_count: usize,
    row_height: f32,
    /// The index of the row to scroll into view.
    scroll_target: Option<usize>,
}

/// A movement of the keyboard cursor.
pub(crate) struct CursorMove {
    /// The index of the target row.
    pub(crate) row: usize,
    /// Whether Shift was held.
    pub(crate) extends_selection: bool,
}

impl VirtualList {
    pub(crate) fn new(ui: &Ui, name: &'static str, row_count: usize) -> Self {
        Self { id: ui.scope_id().with(name), name, row_count, row_height: ROW_HEIGHT, scroll_target: None }
    }

    /// Makes the rows tall enough for [`RowCells::paint_wrapped_text`].
    #[must_use]
    pub(crate) fn with_tall_rows(self) -> Self {
        Self { row_height: 1.625 * ROW_HEIGHT, ..self }
    }

    #[must_use]
    pub(crate) fn with_row_height(self, row_height: f32) -> Self {
        Self { row_height, ..self }
    }

    pub(crate) fn has_focus(&self, ui: &Ui) -> bool {
        ui.memory(|memory| memory.has_focus(self.id))
    }

    /// Consumes a press of `key` with `modifiers`, if the list has the focus.
    pub(crate) fn consume_key(&self, ui: &Ui, modifiers: Modifiers, key: Key) -> bool {
        self.has_focus(ui) && ui.input_mut(|input| input.consume_key(modifiers, key))
    }

    pub(crate) fn scroll_to_row(&mut self, row: usize) {
        self.scroll_target = Some(row);
    }

    /// Takes the focus on Up, Down or Enter while no widget has it, or on [`AppCommand::FocusInspector`].
    fn try_acquire_focus(&self, ui: &Ui) -> bool {
        let is_pressed =
            |key| super::consume_shortcut(ui, &egui::KeyboardShortcut::new(Modifiers::NONE, key));
        let should_acquire = ui.memory(|memory| memory.focused().is_none())
            && !egui::Popup::is_any_open(ui)
            && [Key::ArrowUp, Key::ArrowDown, Key::Enter].into_iter().any(is_pressed)
            || AppCommand::FocusInspector.is_pressed(ui);
        if should_acquire {
            ui.memory_mut(|memory| {
                memory.request_focus(self.id);
                // Otherwise egui would use the same arrow key press to move the focus to an adjacent widget.
                memory.move_focus(FocusDirection::None);
            });
            ui.request_repaint();
        }
        should_acquire
    }

    /// Returns the movement from `cursor` for an arrow, page, Home or End key, and scrolls to its row.
    pub(crate) fn move_cursor(&mut self, ui: &Ui, cursor: Option<usize>) -> Option<CursorMove> {
        let page_size = (ui.available_height() / self.row_height) as isize - 1;
        let modifiers = ui.input(|input| input.modifiers);
        let moves = [
            (Key::ArrowUp, -1),
            (Key::ArrowDown, 1),
            (Key::PageUp, -page_size),
            (Key::PageDown, page_size),
            (Key::Home, isize::MIN),
            (Key::End, isize::MAX),
        ];
        let is_pressed =
            |&(key, _): &(Key, isize)| !modifiers.alt && self.consume_key(ui, Modifiers::NONE, key);
        let offset = if self.try_acquire_focus(ui) { 0 } else { moves.into_iter().find(is_pressed)?.1 };
        let row =
            cursor.map_or(0, |row| row.saturating_add_signed(offset)).min(self.row_count.checked_sub(1)?);
        self.scroll_to_row(row);
        Some(CursorMove { row, extends_selection: modifiers.shift })
    }

    /// Allocates the header row, whose cells align with those of the list's rows.
    pub(crate) fn allocate_header(ui: &mut Ui) -> RowCells {
        ui.spacing_mut().item_spacing.y = 0.0;
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 24.0), Sense::hover());
        RowCells { remaining: rect.shrink2(vec2(GUTTER, 0.0)), response }
    }

    /// Calls `show_row` for each visible row. A screen reader announces `accessible_value` while the list has
    /// the focus.
    pub(crate) fn show_rows(
        self,
        ui: &mut Ui,
        accessible_value: &str,
        mut show_row: impl FnMut(&mut Ui, usize, RowCells),
    ) {
        let list_response =
            ui.interact(ui.available_rect_before_wrap(), self.id, Sense::focusable_noninteractive());
        list_response.widget_info(|| WidgetInfo {
            current_text_value: Some(accessible_value.into()),
            ..WidgetInfo::labeled(Role::List, true, self.name)
        });
        let arrow_key_filter =
            EventFilter { vertical_arrows: true, horizontal_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(self.id, arrow_key_filter));

        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt(self.name).auto_shrink(false).animated(false);
        area.show_rows(ui, self.row_height, self.row_count, |ui, visible| {
            let compute_row_rect = |index: usize| {
                let top = ui.max_rect().top() + (index as f32 - visible.start as f32) * self.row_height;
                Rect::from_min_size(
                    pos2(ui.max_rect().left(), top),
                    vec2(ui.available_width(), self.row_height),
                )
            };
            let rects: Vec<Rect> = visible.clone().map(compute_row_rect).collect();
            if let Some(index) = self.scroll_target {
                ui.scroll_to_rect(compute_row_rect(index), None);
            }
            for (index, rect) in visible.zip(rects) {
                let response = ui.interact(rect, self.id.with(index), Sense::CLICK | Sense::DRAG);
                if response.contains_pointer() && ui.input(|input| input.pointer.any_released()) {
                    list_response.request_focus();
                }
                ui.push_id(index, |ui| {
                    show_row(ui, index, RowCells { remaining: rect.shrink2(vec2(GUTTER, 0.0)), response })
                });
                ui.advance_cursor_after_rect(rect);
            }
        });
        if list_response.has_focus() && accessible_value.is_empty() {
            ui.painter().rect_stroke(
                list_response.rect,
                0,
                Stroke::new(1.0, get_palette(ui).accent_text),
                StrokeKind::Inside,
            );
        }
    }
}

/// One row, from whose left and right edges cells are allocated.
pub(crate) struct RowCells {
    /// The area that is not yet allocated.
    pub(crate) remaining: Rect,
    /// The response of the whole row.
    pub(crate) response: Response,
}

impl RowCells {
    /// Paints the row's background, and sets its accessible name.
    pub(crate) fn paint_background(&self, ui: &Ui, name: impl Fn() -> String, selected: bool) {
        let colours = get_palette(ui);
        if selected || self.response.contains_pointer() {
            ui.painter().rect_filled(
                self.response.rect,
                0,
                if selected { colours.selected } else { colours.hovered },
            );
        }
        self.response.widget_info(|| WidgetInfo::selected(Role::ListItem, true, selected, name()));
    }

    /// Marks the row as the keyboard cursor's.
    pub(crate) fn paint_cursor(&self, ui: &Ui) {
        let edge = self.response.rect.with_max_x(self.response.rect.left() + 2.0);
        ui.painter().rect_filled(edge, 0, get_palette(ui).accent_text);
    }

    pub(crate) fn allocate_left(&mut self, width: f32) -> Rect {
        let cell = self.remaining.with_max_x((self.remaining.left() + width).min(self.remaining.right()));
        self.remaining.min.x = (cell.right() + GAP).min(self.remaining.right());
        cell
    }

    pub(crate) fn allocate_right(&mut self, width: f32) -> Rect {
        let cell = self.remaining.with_min_x((self.remaining.right() - width).max(self.remaining.left()));
        self.remaining.max.x = (cell.left() - GAP).max(self.remaining.left());
        cell
    }

    /// Paints one line of `text` in `cell`, truncated with a tooltip if it does not fit. Returns the unused
    /// right part of `cell`.
    pub(crate) fn paint_text(ui: &Ui, cell: Rect, text: &str, colour: Color32) -> Rect {
        Self::paint_styled_text(ui, cell, text, theme::get_body_font(), colour, Align::Min)
    }

    /// Like [`Self::paint_text`], but elides the middle of a `name` that does not fit.
    pub(crate) fn paint_name(ui: &Ui, cell: Rect, name: &str, colour: Color32, align: Align) -> Rect {
        let elided_name = super::name::elide_to_width(ui, name, &theme::get_body_font(), cell.width() - 1.0);
        Self::paint_layout_job(
            ui,
            cell,
            LayoutJob::simple_singleline(elided_name.into(), theme::get_body_font(), colour),
            1,
            name,
            align,
        )
    }

    /// Like [`Self::paint_text`], on up to two lines.
    pub(crate) fn paint_wrapped_text(ui: &Ui, cell: Rect, text: &str, colour: Color32) {
        Self::paint_layout_job(
            ui,
            cell,
            LayoutJob::simple_singleline(text.into(), theme::get_body_font(), colour),
            2,
            text,
            Align::Min,
        );
    }

    pub(crate) fn paint_right_aligned_text(ui: &Ui, cell: Rect, text: &str, colour: Color32) {
        Self::paint_styled_text(ui, cell, text, theme::get_body_font(), colour, Align::Max);
    }

    pub(crate) fn paint_caption(ui: &Ui, cell: Rect, text: &str, align: Align) -> Rect {
        Self::paint_styled_text(ui, cell, text, theme::get_small_font(), get_palette(ui).weak_text, align)
    }

    /// Shows a column heading with an accessible name.
    pub(crate) fn show_column_heading(ui: &Ui, cell: Rect, text: &str, align: Align) {
        let response = ui.interact(cell, ui.scope_id().with(("heading", text)), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
        Self::paint_caption(ui, cell, text, align);
    }

    pub(crate) fn paint_styled_text(
        ui: &Ui,
        cell: Rect,
        text: &str,
        font: FontId,
        colour: Color32,
        align: Align,
    ) -> Rect {
        Self::paint_layout_job(
            ui,
            cell,
            LayoutJob::simple_singleline(text.into(), font, colour),
            1,
            text,
            align,
        )
    }

    /// Paints `job` on up to `row_count` rows, with `full_text` as the tooltip if it is elided.
    fn paint_layout_job(
        ui: &Ui,
        cell: Rect,
        mut job: LayoutJob,
        row_count: usize,
        full_text: &str,
        align: Align,
    ) -> Rect {
        if cell.width() < 12.0 {
            return cell;
        }
        job.wrap = TextWrapping {
            max_width: cell.width(),
            max_rows: row_count,
            break_anywhere: row_count == 1,
            ..job.wrap
        };
        let galley = ui.painter().layout_job(job);
        let bounds = egui::Align2([align, Align::Center]).align_size_within_rect(galley.size(), cell);
        if galley.elided || galley.text() != full_text {
            let id = ui.scope_id().with(("elided", cell.left() as i32, cell.top() as i32));
            ui.interact(cell, id, Sense::hover()).on_hover_text(full_text);
        }
        ui.painter().galley(bounds.min, galley, Color32::PLACEHOLDER);
        cell.with_min_x((bounds.right() + GAP).min(cell.right()))
    }

    pub(crate) fn measure_text_width(ui: &Ui, text: &str, font: FontId) -> f32 {
        ui.painter().layout_no_wrap(text.into(), font, Color32::PLACEHOLDER).size().x.ceil()
    }

    /// Shows a column heading that sorts the list, and returns whether it was clicked. `name` describes the
    /// action.
    pub(crate) fn show_sort_button(ui: &Ui, cell: Rect, text: &str, name: &str, align: Align) -> bool {
        let response = ui.interact(cell, ui.scope_id().with(("sort", cell.left() as i32)), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
        let colour = if response.hovered() || response.has_focus() {
            get_palette(ui).accent_text
        } else {
            get_palette(ui).weak_text
        };
        Self::paint_styled_text(ui, cell, text, theme::get_small_font(), colour, align);
        response.on_hover_text(name).clicked()
    }

    /// Paints `text` in a rounded box, and returns the unused right part of `cell`.
    pub(crate) fn paint_chip(ui: &Ui, cell: Rect, text: &str, colour: Color32, align: Align) -> Rect {
        let galley = ui.painter().layout_no_wrap(text.into(), theme::get_small_font(), colour);
        let bounds = egui::Align2([align, Align::Center])
            .align_size_within_rect(galley.size() + vec2(14.0, 4.0), cell);
        if bounds.width() > cell.width() {
            return cell;
        }
        ui.painter().rect_filled(bounds, 9, get_palette(ui).control);
        ui.painter().galley(bounds.center() - galley.size() / 2.0, galley, colour);
        cell.with_min_x((bounds.right() + GAP).min(cell.right()))
    }

    /// Paints a triangle that points right, or down if `is_expanded`.
    pub(crate) fn paint_disclosure_triangle(ui: &Ui, cell: Rect, is_expanded: bool) {
        let corners = [vec2(-2.0, -4.0), vec2(3.0, 0.0), vec2(-2.0, 4.0)];
        let points = corners
            .map(|corner| cell.center() + if is_expanded { vec2(-corner.y, corner.x) } else { corner });
        ui.painter().add(egui::Shape::convex_polygon(points.into(), get_palette(ui).weak_text, Stroke::NONE));
    }

    /// Shows a checkbox, and returns whether it was clicked. It takes no focus, because the list handles
    /// Space.
    pub(crate) fn show_checkbox(&self, ui: &Ui, cell: Rect, name: &str, checked: bool, locked: bool) -> bool {
        let response =
            ui.interact(cell.expand2(vec2(5.0, 0.0)), self.response.id.with("checkbox"), Sense::CLICK);
        response.widget_info(|| WidgetInfo::selected(Role::CheckBox, !locked, checked, name));
        let colours = get_palette(ui);
        let square = Rect::from_center_size(cell.center(), vec2(16.0, 16.0));
        if checked {
            let (fill, checkmark_colour) = if locked {
                (colours.control_hovered, colours.text)
            } else {
                (colours.accent, colours.on_accent)
            };
            ui.painter().rect_filled(square, 4, fill);
            let checkmark_points =
                [vec2(-3.5, 0.2), vec2(-1.0, 2.7), vec2(3.7, -2.7)].map(|point| square.center() + point);
            ui.painter().line(checkmark_points.into(), Stroke::new(1.6, checkmark_colour));
        } else {
            let outline = if response.hovered() { colours.accent_text } else { colours.weak_text };
            ui.painter().rect_stroke(square, 4, Stroke::new(1.2, outline), StrokeKind::Inside);
        }
        if locked {
            response.on_hover_text("This cannot be turned off");
            return false;
        }
        response.clicked()
    }
}
