//! A table of definitions, with one column per candidate and one row per field.

use std::borrow::Cow;

use eframe::egui::{Color32, Role, Sense, Ui, WidgetInfo, vec2};

use super::{MIN_COLUMN_WIDTH, NAME_COLUMN_WIDTH};
use crate::games::yuuki::definition::{Definition, DefinitionBody};
use crate::games::yuuki::kind::ColumnType;
use crate::games::yuuki::land::{Land, LandObject};
use crate::gui::theme::{self, get_palette};
use crate::gui::widgets;

/// The maximum number of characters that are drawn for one value.
const MAX_VALUE_CHARS: usize = 300;

/// The formatted fields of the compared definitions.
pub(crate) struct FieldTable {
    /// The name and tree colour of each candidate's layer.
    layers: Vec<(String, Color32)>,
    /// Each field's name, with one value per layer.
    rows: Vec<(&'static str, Vec<String>)>,
}

impl FieldTable {
    pub(crate) fn new(layers: Vec<(String, Color32)>, definitions: &[Cow<'_, Definition>]) -> Self {
        let columns: Vec<_> = definitions.iter().map(|definition| list_fields(definition)).collect();
        let build_row = |(index, (name, _)): (usize, &(_, String))| {
            (*name, columns.iter().filter_map(|column| Some(column.get(index)?.1.clone())).collect())
        };
        Self { layers, rows: columns.first().into_iter().flatten().enumerate().map(build_row).collect() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn show_rows(&self, ui: &mut Ui, differences_only: bool) {
        let colours = get_palette(ui);
        let has_difference = |values: &[String]| values.iter().any(|value| *value != values[0]);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            if self.layers.len() > 1 {
                let layers = self.layers.iter().map(|(layer_name, tint)| (layer_name.as_str(), *tint));
                let accessible_name: Vec<&str> = layers.clone().map(|(layer_name, _)| layer_name).collect();
                draw_row(ui, ("", colours.weak_text), layers, false, accessible_name.join(", "));
            }
            for (name, values) in
                self.rows.iter().filter(|(_, values)| !differences_only || has_difference(values))
            {
                let get_colour =
                    |value: &String| if *value == values[0] { colours.text } else { colours.warning };
                let cells = values.iter().map(|value| (value.as_str(), get_colour(value)));
                if has_difference(values) {
                    let descriptions = values
                        .iter()
                        .zip(&self.layers)
                        .map(|(value, (layer_name, _))| format!("{value} in {layer_name}"));
                    let accessible_name =
                        format!("{name} differs: {}", descriptions.collect::<Vec<_>>().join(", "));
                    draw_row(ui, (name, colours.text), cells, true, accessible_name);
                } else {
                    draw_row(ui, (name, colours.weak_text), cells, false, format!("{name}: {}", values[0]));
                }
            }
        });
        if differences_only && !self.rows.iter().any(|(_, values)| has_difference(values)) {
            widgets::show_hint(ui, "Every field is the same.");
        }
    }
}

/// Draws `name` and `values`, each in its colour. A highlighted row is shaded and marked with a dot.
fn draw_row<'a>(
    ui: &mut Ui,
    name: (&'a str, Color32),
    values: impl ExactSizeIterator<Item = (&'a str, Color32)>,
    is_highlighted: bool,
    accessible_name: String,
) {
    const MARKER_WIDTH: f32 = 12.0;
    let width = ui.available_width();
    let colours = get_palette(ui);
    let column_count = values.len().max(1) as f32;
    // If the columns would be too narrow, the values go on a line below the name.
    let is_stacked = (width - NAME_COLUMN_WIDTH) / column_count < MIN_COLUMN_WIDTH;
    let (left, top) = if is_stacked {
        (MARKER_WIDTH, if name.0.is_empty() { 0.0 } else { 15.0 })
    } else {
        (NAME_COLUMN_WIDTH, 0.0)
    };
    let column_width = (width - left) / column_count;
    let lay_out_text = |(text, colour): (&str, Color32), width: f32| {
        let ellipsis = text.chars().nth(MAX_VALUE_CHARS).map(|_| '…');
        ui.painter().layout(
            text.chars().take(MAX_VALUE_CHARS).chain(ellipsis).collect(),
            theme::get_small_font(),
            colour,
            width,
        )
    };
    let mut cells = vec![(vec2(MARKER_WIDTH, 0.0), lay_out_text(name, NAME_COLUMN_WIDTH - MARKER_WIDTH))];
    cells.extend(values.enumerate().map(|(index, value)| {
        (vec2(left + column_width * index as f32, top), lay_out_text(value, column_width - 8.0))
    }));
    let height = cells.iter().map(|(offset, galley)| offset.y + galley.size().y).fold(0.0, f32::max) + 6.0;

    let (rect, response) = ui.allocate_exact_size(vec2(width, height), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &accessible_name));
    if is_highlighted {
        ui.painter().rect_filled(rect, 4, colours.warning.gamma_multiply(0.1));
        ui.painter().circle_filled(rect.min + vec2(MARKER_WIDTH / 2.0, 10.5), 2.5, colours.warning);
    }
    for (offset, galley) in cells {
        ui.painter().galley(rect.min + offset + vec2(0.0, 3.0), galley, colours.text);
    }
}

fn list_fields(definition: &Definition) -> Vec<(&'static str, String)> {
    let format_value = |value_type, value: &str| match value_type {
        ColumnType::StrictBoolean | ColumnType::Boolean => if value == "1" { "yes" } else { "no" }.to_owned(),
        ColumnType::ActionIds => value.replace(':', ", "),
        _ => value.into(),
    };
    match &definition.body {
        DefinitionBody::Media { .. } => Vec::new(),
        DefinitionBody::Record(record) => record
            .iter_fields()
            .map(|((name, value_type), value)| (name, format_value(value_type, value)))
            .collect(),
        DefinitionBody::Land(land) => list_land_fields(land),
    }
}

fn list_land_fields(land: &Land) -> Vec<(&'static str, String)> {
    let format_placements = |predicate: fn(&LandObject) -> bool| {
        let placements = land.placements.iter().filter(|placement| predicate(&placement.object));
        let lines = placements.map(|placement| {
            format!("{}: {}", placement.position, super::map::describe_object(&placement.object))
        });
        let text = lines.collect::<Vec<_>>().join("\n");
        if text.is_empty() { "none".into() } else { text }
    };
    vec![
        ("size", land.format_size()),
        ("start", land.start.map_or("none".into(), |start| start.to_string())),
        ("portals", format_placements(|object| matches!(object, LandObject::Portal { .. }))),
        ("items", format_placements(|object| matches!(object, LandObject::Item { .. }))),
        ("entities", format_placements(|object| matches!(object, LandObject::Entity { .. }))),
    ]
}
