//! Lays out masking pairs as a Sankey diagram, for the window and the HTML report.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::{MaskingPair, sum_by_layer};
use crate::resolver::{ContentSet, LayerId};
use crate::text::CountNoun;

/// The limit on the total link thickness, in line heights per node of the longer column.
const MAX_THICKNESS: f32 = 2.5;

/// The vertical geometry of a two-column Sankey diagram, with links from winners to masked layers.
pub struct SankeyLayout {
    /// The left column.
    pub winners: Vec<SankeyNode>,
    /// The right column.
    pub masked: Vec<SankeyNode>,
    /// The links: those between two single layers first, and then by descending key count.
    pub links: Vec<SankeyLink>,
    /// The total height.
    pub height: f32,
}

/// One layer or, at the end of a column, the aggregate of the layers that do not fit.
pub struct SankeyNode {
    /// The layers that the node represents.
    pub(crate) layers: Vec<LayerId>,
    /// The label.
    pub name: String,
    /// The number of masked entries. A winner counts a key once for each layer that it masks.
    pub key_count: u32,
    /// The vertical extent.
    pub span: Range<f32>,
}

/// The keys at which the layers of one node mask those of another.
pub struct SankeyLink {
    /// The indices in [`SankeyLayout::winners`] and [`SankeyLayout::masked`].
    pub(crate) node_indices: [usize; 2],
    /// The number of masked entries.
    pub key_count: u32,
    /// The position of the upper edge at the left and the right end.
    pub(crate) top_offsets: [f32; 2],
    /// The vertical size.
    pub(crate) thickness: f32,
}

impl SankeyLayout {
    /// The number of leading links that are drawn at full opacity. The others are faint until hovered.
    pub(crate) const HIGHLIGHTED_LINK_COUNT: usize = 24;

    /// Fits `pairs` into `height`. Each node gets at least `line_height` for its label.
    pub fn new(content: &ContentSet, pairs: &[MaskingPair], height: f32, line_height: f32) -> Self {
        let max_nodes = ((height / line_height * 0.7) as usize).max(2);
        let mut columns =
            [|pair: &MaskingPair| pair.winner, |pair: &MaskingPair| pair.masked].map(|get_layer| {
                build_nodes(content, pairs.iter().map(|pair| (get_layer(pair), pair.key_count)), max_nodes)
            });
        let mut links = build_links(&columns, pairs);

        let max_node_count = columns[0].len().max(columns[1].len()) as f32;
        let thickness =
            (height - max_node_count * line_height).clamp(0.0, max_node_count * line_height * MAX_THICKNESS);
        let scale = thickness / links.iter().map(|link| link.thickness).sum::<f32>().max(1.0);
        for link in &mut links {
            link.thickness *= scale;
        }
        for (side, column) in columns.iter_mut().enumerate() {
            let gap = max_node_count * line_height / column.len() as f32;
            let mut top = gap / 2.0;
            for (node_index, node) in column.iter_mut().enumerate() {
                node.span.start = top;
                for link in links.iter_mut().filter(|link| link.node_indices[side] == node_index) {
                    link.top_offsets[side] = top;
                    top += link.thickness;
                }
                node.span.end = top;
                top += gap;
            }
        }
        let is_aggregated =
            |link: &SankeyLink| (0..2).any(|side| columns[side][link.node_indices[side]].layers.len() > 1);
        links.sort_by_key(|link| (is_aggregated(link), std::cmp::Reverse(link.key_count)));
        let [winners, masked] = columns;
        Self { winners, masked, links, height: max_node_count * line_height + thickness }
    }

    /// Returns the winner node and the masked node of `link`.
    pub(crate) fn get_link_nodes(&self, link: &SankeyLink) -> [&SankeyNode; 2] {
        [&self.winners[link.node_indices[0]], &self.masked[link.node_indices[1]]]
    }

    /// Describes `link`, as in "hd.pk3 masks 9 files of pak0.pk3".
    pub(crate) fn describe_link(&self, link: &SankeyLink, noun: CountNoun) -> String {
        let [winner, masked] = self.get_link_nodes(link);
        let verb = if winner.layers.len() == 1 { "masks" } else { "mask" };
        format!("{} {verb} {} of {}", winner.name, noun.format_count(link.key_count), masked.name)
    }
}

impl SankeyLink {
    /// Returns the position of the upper edge at `fraction` of the link's width, by smoothstep interpolation.
    pub(crate) fn interpolate_top(&self, fraction: f32) -> f32 {
        self.top_offsets[0]
            + (self.top_offsets[1] - self.top_offsets[0]) * fraction * fraction * (3.0 - 2.0 * fraction)
    }
}

/// Returns one link, not yet positioned or scaled, for each two nodes that a pair connects.
fn build_links(columns: &[Vec<SankeyNode>; 2], pairs: &[MaskingPair]) -> Vec<SankeyLink> {
    let index_by_layer: [HashMap<LayerId, usize>; 2] = columns.each_ref().map(|column| {
        let index_by_layer = column.iter().enumerate();
        index_by_layer
            .flat_map(|(node_index, node)| node.layers.iter().map(move |&layer| (layer, node_index)))
            .collect()
    });
    let mut key_counts: BTreeMap<[usize; 2], u32> = BTreeMap::new();
    for pair in pairs {
        *key_counts.entry([index_by_layer[0][&pair.winner], index_by_layer[1][&pair.masked]]).or_default() +=
            pair.key_count;
    }
    // Aggregated links are capped, because hundreds of small pairs would make every other link too thin.
    let max_key_count = pairs.iter().map(|pair| pair.key_count).max().unwrap_or_default();
    let build_link = |(node_indices, key_count): (_, u32)| SankeyLink {
        node_indices,
        key_count,
        top_offsets: [0.0; 2],
        thickness: key_count.min(max_key_count) as f32,
    };
    key_counts.into_iter().map(build_link).collect()
}

/// Returns at most `max_nodes` nodes: the layers with the largest `amounts`, by rank, and then one for the
/// rest.
fn build_nodes(
    content: &ContentSet,
    amounts: impl Iterator<Item = (LayerId, u32)>,
    max_nodes: usize,
) -> Vec<SankeyNode> {
    let mut named_totals = sum_by_layer(content, amounts);
    let rest =
        if named_totals.len() > max_nodes { named_totals.split_off(max_nodes - 1) } else { Vec::new() };
    named_totals.sort_unstable_by_key(|&(layer, _)| content.get_rank(layer));
    let build_node = |members: &[(LayerId, u32)]| SankeyNode {
        layers: members.iter().map(|&(layer, _)| layer).collect(),
        name: match members {
            [(layer, _)] => content.get_layer(*layer).name.clone(),
            _ => CountNoun::new("more mod", "more mods").format_count(members.len()),
        },
        key_count: members.iter().map(|&(_, key_count)| key_count).sum(),
        span: 0.0..0.0,
    };
    let mut nodes: Vec<SankeyNode> = named_totals.chunks(1).map(build_node).collect();
    if !rest.is_empty() {
        nodes.push(build_node(&rest));
    }
    nodes
}
