//! Views of text, line diffs and hex dumps. Only the visible rows are laid out.

use std::time::{Duration, Instant};

use eframe::egui::text::LayoutJob;
use eframe::egui::{Color32, Frame, Label, Role, ScrollArea, Sense, TextFormat, TextStyle, Ui, WidgetInfo};
use similar::{Algorithm, ChangeTag};

use super::input;
use crate::gui::theme::{self, get_palette};
use crate::text::CountNoun;

const LINE_NOUN: CountNoun = CountNoun::new("line", "lines");
/// The length at which a line wraps, which bounds the layout cost of a file without line breaks.
const MAX_ROW_BYTES: usize = 400;
/// The number of unchanged lines that are shown around a change.
const CONTEXT_LINE_COUNT: usize = 3;

/// A text or a diff, split into rows.
#[derive(Default)]
pub(crate) struct TextView {
    pub(crate) summary: String,
    text: String,
    rows: Vec<TextRow>,
    /// The number of digits in the greatest line number.
    line_number_width: usize,
}

struct TextRow {
    /// The end of the row in `TextView::text`. The row starts at the end of the previous row.
    end_offset: u32,
    /// The one-based line number, or 0 for a separator or a continuation row.
    line_number: u32,
    tag: ChangeTag,
}

impl TextView {
    pub(crate) fn from_text(text: &str) -> Self {
        let mut lines = Self {
            summary: format!("{} of text", LINE_NOUN.format_count(text.lines().count())),
            ..Self::default()
        };
        for (line, number) in text.lines().zip(1..) {
            lines.push_line(line, number, ChangeTag::Equal);
        }
        lines
    }

    /// Computes the line diff from `old` to `new`, ignoring the type of line ending.
    pub(crate) fn from_diff(old: &str, new: &str) -> Self {
        let [before, after] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
        // After the deadline the diff is still correct, but not minimal.
        let deadline = Instant::now() + Duration::from_secs(2);
        let edits =
            similar::capture_diff_slices_deadline(Algorithm::Patience, &before, &after, Some(deadline));
        let mut lines = Self::default();
        let mut added_count = 0;
        let mut removed_count = 0;
        for group in similar::group_diff_ops(edits, CONTEXT_LINE_COUNT) {
            if !lines.rows.is_empty() {
                lines.push_line("…", 0, ChangeTag::Equal);
            }
            for change in group.iter().flat_map(|edit| edit.iter_changes(&before, &after)) {
                added_count += usize::from(change.tag() == ChangeTag::Insert);
                removed_count += usize::from(change.tag() == ChangeTag::Delete);
                let index = change.new_index().or(change.old_index()).unwrap_or_default();
                lines.push_line(change.value(), index as u32 + 1, change.tag());
            }
        }
        lines.summary = match added_count + removed_count {
            0 => "Every line is the same, apart from line ends or encoding".into(),
            _ => format!(
                "{} only in A (+), {} only in B (-)",
                LINE_NOUN.format_count(added_count),
                LINE_NOUN.format_count(removed_count)
            ),
        };
        lines
    }

    fn push_line(&mut self, mut line: &str, mut number: u32, tag: ChangeTag) {
        self.line_number_width = self.line_number_width.max(number.max(1).ilog10() as usize + 1);
        loop {
            let (row, rest) = line.split_at(line.floor_char_boundary(MAX_ROW_BYTES));
            self.text.push_str(row);
            self.rows.push(TextRow { end_offset: self.text.len() as u32, line_number: number, tag });
            line = rest;
            number = 0;
            if line.is_empty() {
                break;
            }
        }
    }

    pub(crate) fn show_rows(&self, ui: &mut Ui, height: f32) {
        let colours = get_palette(ui);
        show_scrollable_rows(ui, height, self.rows.len(), |index| {
            let TextRow { end_offset, line_number, tag } = self.rows[index];
            let start = index.checked_sub(1).map_or(0, |previous| self.rows[previous].end_offset);
            let (sign, colour) = match tag {
                ChangeTag::Equal => (' ', colours.text),
                ChangeTag::Insert => ('+', colours.success),
                ChangeTag::Delete => ('-', colours.error),
            };
            let number = if line_number == 0 { String::new() } else { line_number.to_string() };
            let text = &self.text[start as usize..end_offset as usize];
            vec![
                (format!("{number:>0$} ", self.line_number_width), create_text_format(colours.weak_text)),
                (format!("{sign} {text}"), create_text_format(colour)),
            ]
        });
    }
}

/// Shows `bytes` as a hex dump, and underlines those that differ from `other_bytes`.
pub(crate) fn show_hex_dump(ui: &mut Ui, height: f32, bytes: &[u8], other_bytes: Option<&[u8]>) {
    let colours = get_palette(ui);
    let bytes_per_row = if ui.available_width() > 580.0 { 16 } else { 8 };
    let digits = (bytes.len().max(1).ilog(16) as usize + 1).max(4);
    show_scrollable_rows(ui, height, bytes.len().div_ceil(bytes_per_row), |row| {
        let offsets = row * bytes_per_row..(row + 1) * bytes_per_row;
        let mut parts = vec![(format!("{:0digits$x}", offsets.start), create_text_format(colours.weak_text))];
        for index in offsets.clone() {
            let is_different =
                other_bytes.is_some_and(|other| index < bytes.len() && other.get(index) != bytes.get(index));
            let format = if is_different {
                TextFormat { underline: (1.0, colours.warning).into(), ..create_text_format(colours.warning) }
            } else {
                create_text_format(colours.text)
            };
            let digits = bytes.get(index).map_or("  ".into(), |byte| format!("{byte:02x}"));
            parts.extend([(" ".into(), create_text_format(colours.text)), (digits, format)]);
        }
        let to_ascii = |&byte: &u8| if byte.is_ascii_graphic() { char::from(byte) } else { '.' };
        let ascii_text: String = offsets.filter_map(|index| bytes.get(index)).map(to_ascii).collect();
        parts.push((format!(" {ascii_text}"), create_text_format(colours.weak_text)));
        parts
    });
}

fn create_text_format(colour: Color32) -> TextFormat {
    TextFormat::simple(theme::get_monospace_font(), colour)
}

fn show_scrollable_rows(
    ui: &mut Ui,
    height: f32,
    row_count: usize,
    build_row: impl Fn(usize) -> Vec<(String, TextFormat)>,
) {
    const MARGIN: f32 = 6.0;
    Frame::NONE.fill(get_palette(ui).field).corner_radius(theme::CORNER_RADIUS).inner_margin(MARGIN).show(
        ui,
        |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let row_height = ui.text_style_height(&TextStyle::Monospace);
            let height = height - 2.0 * MARGIN;
            let area =
                ScrollArea::both().auto_shrink([false, true]).min_scrolled_height(height).max_height(height);
            area.show_rows(ui, row_height, row_count, |ui, visible| {
                for index in visible {
                    let mut job = LayoutJob::default();
                    for (text, format) in build_row(index) {
                        job.append(&text, 0.0, format);
                    }
                    ui.add(Label::new(job).extend().selectable(true));
                }
                // A scroll area handles no keyboard input, so a focusable widget covers it.
                let name = "Contents";
                let focus =
                    ui.interact(ui.clip_rect(), ui.scope_id().with(name), Sense::focusable_noninteractive());
                focus.widget_info(|| WidgetInfo::labeled(Role::Document, true, name));
                ui.scroll_with_delta(-input::read_navigation_keys(ui, &focus, height));
            });
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_diff_has_no_rows_when_only_line_endings_differ() {
        assert!(TextView::from_diff("a\r\nb\r\n", "a\nb\n").rows.is_empty());
    }

    #[test]
    fn from_diff_counts_added_and_removed_lines_when_texts_differ() {
        let diff = TextView::from_diff("a\nb\n", "a\nc\nd\n");
        assert_eq!(diff.summary, "2 lines only in A (+), 1 line only in B (-)");
    }

    #[test]
    fn from_text_wraps_at_character_boundary_when_line_is_long() {
        let view = TextView::from_text(&"€".repeat(200));
        let rows: Vec<_> = view.rows.iter().map(|row| (row.end_offset, row.line_number)).collect();
        assert_eq!(rows, [(399, 1), (600, 0)]);
    }
}
