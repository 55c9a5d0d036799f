//! The rows that show a mod, or the mods of one download, as a picture with a title and a summary.

use eframe::egui::{Align, Color32, Rect, Role, Sense, Ui, WidgetInfo, vec2};

use super::catalogue::{CardSource, ModCard};
use super::inspector::compute_layer_conflicts;
use super::row::describe_mod;
use crate::analysis::metadata::format_title;
use crate::analysis::{ModStatus, find_inactive_directory};
use crate::gui::theme::{self, Palette, get_palette};
use crate::gui::view::PageView;
use crate::gui::widgets::{self, RowCells, Thumbnail};
use crate::model::Severity;
use crate::resolver::{LayerId, LayerOrigin};
use crate::text::CountNoun;

/// The height of a row that is a card.
pub(super) const CARD_HEIGHT: f32 = 57.0;
/// The width of a card's text below which it has no summary and status.
const MIN_TWO_COLUMN_WIDTH: f32 = 230.0;

/// The one line that says whether the game uses a mod.
#[derive(Clone)]
pub(super) struct CardStatus {
    text: String,
    tone: StatusTone,
}

/// How much attention a status needs, in ascending order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum StatusTone {
    Success,
    Neutral,
    Warning,
    Error,
}

impl CardStatus {
    /// Computes the status of the layer `id`, in time proportional to its entries and the findings.
    pub(super) fn from_layer(view: &PageView<'_>, cards: &CardSource<'_>, id: LayerId) -> Self {
        let snapshot = view.snapshot;
        let layer = snapshot.content.get_layer(id);
        let count_findings = |severity| {
            let findings = view.get_findings().iter();
            findings
                .filter(|finding| finding.severity == severity && finding.layer.as_ref() == Some(&layer.id))
                .count()
        };
        let format_masking_mods = || match &compute_layer_conflicts(snapshot, id)[0][..] {
            [conflict] => cards.get_card(conflict.other_layer).get_title().into(),
            conflicts => CountNoun::MOD.format_count(conflicts.len()),
        };
        let has_group_pin = || snapshot.content.group_pins().values().any(|&pinned| pinned == id);
        let (tone, text) = match ModStatus::from_layer(snapshot, id) {
            ModStatus::Faulty(fault) => (StatusTone::Error, format!("⚠ {fault}")),
            ModStatus::Unused(reason) => match find_inactive_directory(&snapshot.content, id) {
                Some(directory) => (StatusTone::Neutral, format!("Only when playing {directory}")),
                None => (StatusTone::Neutral, format!("Not used: {reason}")),
            },
            _ if layer.origin == LayerOrigin::Stock => (StatusTone::Neutral, "Part of the game".into()),
            _ if count_findings(Severity::Error) > 0 => (StatusTone::Error, "✗ Will break the game".into()),
            _ if !snapshot.content.get_layer_state(id).enabled => (
                StatusTone::Neutral,
                if has_group_pin() { "Off, but for the parts you chose" } else { "Off" }.into(),
            ),
            ModStatus::FullyMasked => {
                (StatusTone::Warning, format!("All masked by {}", format_masking_mods()))
            }
            ModStatus::Duplicate => (StatusTone::Neutral, "Other mods have all of it".into()),
            ModStatus::Empty | ModStatus::Disabled { .. } => (StatusTone::Neutral, "Nothing to load".into()),
            ModStatus::Active(statistics) => {
                match (count_findings(Severity::Warning), statistics.masked_count) {
                    (0, 0) => (StatusTone::Success, "All in use".into()),
                    (count, 0) => (
                        StatusTone::Warning,
                        format!("⚠ {}", CountNoun::new("warning", "warnings").format_count(count)),
                    ),
                    (_, count) => (
                        StatusTone::Warning,
                        format!("{} masked by {}", view.noun.format_count(count), format_masking_mods()),
                    ),
                }
            }
        };
        Self { text, tone }
    }

    /// Returns the one of `statuses` that needs the most attention.
    pub(super) fn select_worst(statuses: impl Iterator<Item = Self>) -> Option<Self> {
        statuses.max_by_key(|status| status.tone)
    }

    fn get_colour(&self, colours: &Palette) -> Color32 {
        match self.tone {
            StatusTone::Success => colours.success,
            StatusTone::Neutral => colours.weak_text,
            StatusTone::Warning => colours.warning,
            StatusTone::Error => colours.error,
        }
    }
}

/// One card, for one mod or for all mods of a download.
pub(super) struct CardRow<'a> {
    /// The layers, at least one.
    pub(super) layers: &'a [LayerId],
    pub(super) cards: &'a CardSource<'a>,
    pub(super) status: Option<CardStatus>,
    pub(super) is_indented: bool,
}

impl CardRow<'_> {
    /// Shows the card in `cells`, and returns the empty cell for its drag handle.
    pub(super) fn show_card(&self, ui: &Ui, view: &mut PageView<'_>, cells: &mut RowCells) -> Rect {
        let snapshot = view.snapshot;
        let members: Vec<ModCard<'_>> = self.layers.iter().map(|&id| self.cards.get_card(id)).collect();
        let enabled_count =
            self.layers.iter().filter(|&&id| snapshot.content.get_layer_state(id).enabled).count();
        let first = members[0];
        let download =
            first.metadata.and_then(|metadata| metadata.download.as_ref()).filter(|_| members.len() > 1);
        let name = download.map_or(&first.layer.name, |(_, name)| name);
        let title = if download.is_some() { &format_title(name) } else { first.get_title() };
        let origin = match first.metadata.and_then(|metadata| metadata.author.as_ref()) {
            _ if download.is_some() => format!("{enabled_count} of {} on, from {name}", members.len()),
            Some(author) => format!("by {author} · {name}"),
            None => name.clone(),
        };
        let format_name = || {
            if download.is_some() {
                format!("{name}, {origin}")
            } else {
                describe_mod(snapshot, self.layers[0])
            }
        };
        cells.paint_background(
            ui,
            format_name,
            members.iter().all(|card| view.focus.mods.contains(&card.layer.id)),
        );

        let drag_handle = cells.allocate_left(10.0);
        if self.is_indented {
            cells.allocate_left(16.0);
        }
        let checkbox = cells.allocate_left(20.0);
        if cells.show_checkbox(ui, checkbox, name, enabled_count > 0, first.layer.is_locked()) {
            super::set_mods_enabled(view, self.layers, enabled_count == 0);
        }
        let is_dimmed = !self.layers.iter().any(|&id| snapshot.content.get_layer_state(id).is_active());
        let source = members.iter().find_map(|card| card.metadata?.picture.as_ref());
        let picture = cells.allocate_left(76.0).shrink2(vec2(2.0, 6.0));
        Thumbnail { snapshot, source, title, is_dimmed }.paint_picture(ui, picture);

        let colours = get_palette(ui);
        let split_lines = |cell: Rect| cell.shrink2(vec2(0.0, 8.0)).split_top_bottom_at_fraction(0.55);
        let width = cells.remaining.width();
        let summary_width = if width < MIN_TWO_COLUMN_WIDTH { 0.0 } else { (width * 0.48).min(420.0) };
        let (mut chips, status_cell) = split_lines(cells.allocate_right(summary_width));
        let (title_cell, origin_cell) = split_lines(cells.remaining);
        let star = if members.iter().any(|card| card.is_favourite()) { "★ " } else { "" };
        let title_colour = if is_dimmed { colours.weak_text } else { colours.text };
        RowCells::paint_name(ui, title_cell, &format!("{star}{title}"), title_colour, Align::Min);
        let size = widgets::format_size(members.iter().map(|card| card.layer.size_bytes).sum());
        RowCells::paint_caption(ui, origin_cell, &format!("{origin} · {size}"), Align::Min);

        let mut labels: Vec<&str> = Vec::new();
        for item in members.iter().filter_map(|card| card.metadata).flat_map(|metadata| &metadata.contents) {
            let label = if download.is_some() { &item.category } else { &item.label };
            if !labels.contains(&label.as_str()) {
                labels.push(label);
            }
        }
        let summary_response = ui.interact(chips, cells.response.id.with("summary"), Sense::hover());
        summary_response.widget_info(|| {
            WidgetInfo::labeled(Role::Label, true, format!("{title}: {}", labels.join(" · ")))
        });
        let tags = first.iter_tags().map(|tag| (tag.as_str(), colours.accent_text));
        for (text, colour) in labels.iter().map(|&label| (label, title_colour)).chain(tags) {
            chips = RowCells::paint_chip(ui, chips, text, colour, Align::Min);
        }
        if let Some(status) = &self.status {
            let colour = status.get_colour(colours);
            RowCells::paint_styled_text(
                ui,
                status_cell,
                &status.text,
                theme::get_small_font(),
                colour,
                Align::Min,
            );
        }
        drag_handle
    }
}

/// Shows a button in `cell` that expands or collapses a group, and returns whether it was clicked. `text` is
/// its accessible name, and is painted if it fits.
pub(super) fn show_expander(ui: &Ui, cell: Rect, text: &str, is_expanded: bool) -> bool {
    let response = ui.interact(cell, ui.scope_id().with("expander"), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_expanded, text));
    let colours = get_palette(ui);
    if response.has_focus() || response.hovered() {
        ui.painter().rect_filled(
            Rect::from_x_y_ranges(cell.x_range(), cell.center().y - 14.0..=cell.center().y + 14.0),
            theme::CORNER_RADIUS,
            colours.control,
        );
    }
    let (triangle, label) = cell.split_left_right_at_x(cell.left() + 24.0);
    RowCells::paint_disclosure_triangle(ui, triangle, is_expanded);
    RowCells::paint_text(ui, label, text, colours.weak_text);
    response.clicked()
}
