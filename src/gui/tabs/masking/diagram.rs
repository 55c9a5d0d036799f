//! Draws a [`SankeyLayout`]: winning layers on the left, masked layers on the right, and a ribbon for each
//! link.

use eframe::egui::{
    Align, Color32, CursorIcon, Mesh, Pos2, Rect, Role, Sense, Shape, Ui, WidgetInfo, pos2, vec2,
};
use indicatif::HumanCount;

use crate::analysis::masking::{SankeyLayout, SankeyLink, SankeyNode};
use crate::gui::theme::{CORNER_RADIUS, GAP, get_palette};
use crate::gui::widgets::{RowCells, get_layer_name};
use crate::resolver::{ContentSet, LayerId};
use crate::text::CountNoun;

/// The height of a node's label.
pub(crate) const LINE_HEIGHT: f32 = 24.0;
const BAR_WIDTH: f32 = 6.0;
const MIN_THICKNESS: f32 = 1.5;
const CURVE_SEGMENT_COUNT: u32 = 40;

/// The winning and the masked layers of a clicked link. A clicked node sets only its own side.
pub(crate) struct ClickedLayers<'a>(pub [Option<&'a [LayerId]>; 2]);

pub(crate) fn show_diagram<'a>(
    ui: &mut Ui,
    layout: &'a SankeyLayout,
    content: &ContentSet,
    noun: CountNoun,
) -> Option<ClickedLayers<'a>> {
    let colours = get_palette(ui);
    let (_, diagram_rect) = ui.allocate_space(vec2(ui.available_width(), LINE_HEIGHT + layout.height));
    let (header_rect, body_rect) = diagram_rect.split_top_bottom_at_y(diagram_rect.top() + LINE_HEIGHT);
    let ribbon_rect = body_rect.shrink2(vec2((body_rect.width() * 0.33).clamp(150.0, 280.0), 0.0));
    let columns = [body_rect.with_max_x(ribbon_rect.left()), body_rect.with_min_x(ribbon_rect.right())];
    let get_node_colour = |node: &SankeyNode| match node.layers[..] {
        [layer] => colours.get_layer_colour(content, layer),
        _ => colours.weak_text,
    };

    let mut highlighted = None;
    let mut clicked = None;
    for (side, (nodes, heading, align)) in
        [(&layout.winners, "Wins", Align::Max), (&layout.masked, "Is masked", Align::Min)]
            .into_iter()
            .enumerate()
    {
        let text_range = columns[side].shrink2(vec2(BAR_WIDTH + GAP, 0.0)).x_range();
        RowCells::paint_caption(ui, Rect::from_x_y_ranges(text_range, header_rect.y_range()), heading, align);
        let max_key_count = nodes.iter().map(|node| node.key_count).max().unwrap_or_default();
        let width = 5.0 + 7.5 * HumanCount(max_key_count.into()).to_string().len() as f32;
        for (node_index, node) in nodes.iter().enumerate() {
            let span = body_rect.top() + node.span.start
                ..=body_rect.top() + node.span.end.max(node.span.start + MIN_THICKNESS);
            let edge = [ribbon_rect.left() - BAR_WIDTH, ribbon_rect.right()][side];
            let cell = Rect::from_x_y_ranges(columns[side].x_range(), span.clone())
                .expand2(vec2(0.0, LINE_HEIGHT / 2.0 - 1.0));
            let response = ui
                .interact(cell, ui.scope_id().with((side, node_index)), Sense::click())
                .on_hover_cursor(CursorIcon::PointingHand);
            let title =
                if let [layer] = node.layers[..] { get_layer_name(content, layer) } else { &node.name };
            let name = format!("{title} {} {}", ["masks", "loses"][side], noun.format_count(node.key_count));
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
            if response.hovered() || response.has_focus() {
                ui.painter().rect_filled(cell, CORNER_RADIUS, colours.selected);
                highlighted = Some((side, node_index));
            }
            if response.clone().on_hover_text(name).clicked() {
                clicked = Some(ClickedLayers([0, 1].map(|end| (end == side).then_some(&node.layers[..]))));
            }
            ui.painter().rect_filled(
                Rect::from_x_y_ranges(edge..=edge + BAR_WIDTH, span),
                1,
                get_node_colour(node),
            );
            let mut line =
                RowCells { remaining: Rect::from_x_y_ranges(text_range, cell.y_range()), response };
            let count = HumanCount(node.key_count.into()).to_string();

            RowCells::paint_caption(
                ui,
                if side == 0 { line.allocate_right(width) } else { line.allocate_left(width) },
                &count,
                align,
            );
            RowCells::paint_name(ui, line.remaining, title, colours.text, align);
        }
    }

    // The ribbons take no focus, because the inspector lists the same pairs.
    let response = ui.interact(ribbon_rect, ui.scope_id().with("ribbons"), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Ribbons"));
    let hovered_ribbon = response.hover_pos().and_then(|pointer| {
        layout.links.iter().rfind(|ribbon| hit_test_ribbon(ribbon, ribbon_rect, pointer))
    });
    for (rank, ribbon) in layout.links.iter().enumerate() {
        let is_highlighted = hovered_ribbon
            .map(|hovered_ribbon| hovered_ribbon.node_indices == ribbon.node_indices)
            .or(highlighted.map(|(side, node_index)| ribbon.node_indices[side] == node_index));
        let opacity = match is_highlighted {
            Some(true) => 0.85,
            None if rank < SankeyLayout::HIGHLIGHTED_LINK_COUNT => 0.45,
            _ => 0.08,
        };
        ui.painter().add(build_ribbon_shape(
            ribbon,
            ribbon_rect,
            get_node_colour(layout.get_link_nodes(ribbon)[0]).gamma_multiply(opacity),
        ));
    }
    if let Some(ribbon) = hovered_ribbon {
        let response = response
            .on_hover_cursor(CursorIcon::PointingHand)
            .on_hover_text_at_pointer(layout.describe_link(ribbon, noun));
        if response.clicked() {
            clicked = Some(ClickedLayers(layout.get_link_nodes(ribbon).map(|node| Some(&node.layers[..]))));
        }
    }
    clicked
}

fn hit_test_ribbon(ribbon: &SankeyLink, ribbon_rect: Rect, pointer: Pos2) -> bool {
    const HIT_TOLERANCE: f32 = 3.0;
    let top =
        ribbon_rect.top() + ribbon.interpolate_top((pointer.x - ribbon_rect.left()) / ribbon_rect.width());
    (top - HIT_TOLERANCE..=top + ribbon.thickness + HIT_TOLERANCE).contains(&pointer.y)
}

/// Builds a ribbon's mesh, with edges that fade over one point for anti-aliasing.
fn build_ribbon_shape(ribbon: &SankeyLink, ribbon_rect: Rect, colour: Color32) -> Shape {
    let mut mesh = Mesh::default();
    let thickness = ribbon.thickness.max(MIN_THICKNESS);
    let transparent = Color32::TRANSPARENT;
    for step in 0..=CURVE_SEGMENT_COUNT {
        let fraction = step as f32 / CURVE_SEGMENT_COUNT as f32;
        let top = pos2(
            ribbon_rect.left() + ribbon_rect.width() * fraction,
            ribbon_rect.top() + ribbon.interpolate_top(fraction),
        );
        for (y_offset, colour) in
            [(-0.5, transparent), (0.5, colour), (thickness - 0.5, colour), (thickness + 0.5, transparent)]
        {
            mesh.colored_vertex(top + vec2(0.0, y_offset), colour);
        }
    }
    for corner in (0..CURVE_SEGMENT_COUNT).flat_map(|step| 4 * step..4 * step + 3) {
        mesh.add_triangle(corner, corner + 1, corner + 4);
        mesh.add_triangle(corner + 1, corner + 5, corner + 4);
    }
    mesh.into()
}
