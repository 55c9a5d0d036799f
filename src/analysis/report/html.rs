//! Renders the report as a self-contained HTML page. Its script only filters, so the page works without it.

use std::fmt;
use std::io::{Result, Write};

use indicatif::{DecimalBytes, HumanCount};

use super::{ConflictRecord, ReportDocument};
use crate::analysis::ModCounts;
use crate::analysis::masking::{SankeyLayout, SankeyNode};
use crate::resolver::{CandidateStatus, LayerId};
use crate::text::CountNoun;

const STYLE: &str = include_str!("../../../assets/report/report.css");
const SCRIPT: &str = include_str!("../../../assets/report/report.js");
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// The width of the Sankey diagram.
const DIAGRAM_WIDTH: f32 = 960.0;
/// The x coordinates at which its links start and end.
const LINK_X_BOUNDS: [f32; 2] = [290.0, 670.0];
const MAX_NAME_LENGTH: usize = 32;
/// The number of rows in one `<section>`. Browsers lay out only the visible sections.
const ROWS_PER_BATCH: usize = 200;

/// Writes `document` to `output` as HTML.
pub(crate) fn write_html(document: &ReportDocument<'_>, output: &mut impl Write) -> Result<()> {
    let ReportDocument { counts, noun, masking_summary, .. } = document;
    let game = EscapedHtml(document.game);
    let profile = EscapedHtml(document.profile);
    writeln!(
        output,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{CONTENT_SECURITY_POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>Conflicts in {game}</title>\n<style>\n{STYLE}</style>\n<h1>Conflicts in {game}</h1>\n\
         <p class=\"weak\">Profile {profile} · {} · {} · {} · made by Pakstack</p>",
        ModCounts::from_snapshot(document.snapshot),
        noun.format_count(counts.key_count),
        CountNoun::CONFLICT.format_count(counts.conflict_count),
    )?;
    for view in &document.views {
        writeln!(
            output,
            "<p class=\"masked\">{} is a view, not what the game loads.</p>",
            EscapedHtml(view)
        )?;
    }
    if !masking_summary.masking.is_empty() {
        write_diagram(document, output)?;
    }
    if !masking_summary.redundant_mods.is_empty() {
        writeln!(output, "<h2>Mods that make no difference</h2>")?;
    }
    for redundant_mod in &masking_summary.redundant_mods {
        writeln!(
            output,
            "<div class=\"row\"><b>{}</b><span>{}</span></div>",
            EscapedHtml(redundant_mod.name),
            EscapedHtml(&redundant_mod.text)
        )?;
    }

    writeln!(output, "<details><summary>Every mod, highest priority first</summary>")?;
    for record in &document.mods {
        let id = EscapedHtml(record.id.as_str());
        let status = EscapedHtml(&record.status);
        let disabled_prefix = if record.enabled { "" } else { "off, " };
        writeln!(output, "<div class=\"row\"><b>{id}</b><span>{disabled_prefix}{status}</span></div>")?;
    }
    writeln!(
        output,
        "</details>\n<h2 id=\"list\">Conflicts</h2>\n<p><input type=\"search\" aria-label=\"Search\" \
         placeholder=\"Search paths and mods\"> <button hidden></button> <output></output></p>"
    )?;
    if document.conflicts.is_empty() {
        writeln!(output, "<p>No two mods supply different copies of the same {}.</p>", noun.singular)?;
    }
    write_conflict_rows(&document.conflicts, output)?;
    write!(output, "<script>\n{SCRIPT}</script>\n</html>")
}

fn write_diagram(document: &ReportDocument<'_>, output: &mut impl Write) -> Result<()> {
    let pairs: Vec<_> = document.masking_summary.masking.iter().map(|record| record.pair).collect();
    let layout = SankeyLayout::new(&document.snapshot.content, &pairs, 520.0, 22.0);
    writeln!(
        output,
        "<h2>Who masks whom</h2>\n<p class=\"weak\">Winners on the left, what they mask on the right. \
         Click a name or a ribbon to list its conflicts.</p>\n<svg viewBox=\"0 0 {DIAGRAM_WIDTH} {:.0}\">",
        layout.height
    )?;
    let [left, right] = LINK_X_BOUNDS;
    let compute_hue = |node_index: usize| (265 + node_index * 137) % 360;
    let format_node_layers = |node: &SankeyNode| format_layer_indices(node.layers.iter().copied());
    for (rank, link) in layout.links.iter().enumerate() {
        let opacity = if rank < SankeyLayout::HIGHLIGHTED_LINK_COUNT { 0.45 } else { 0.1 };
        let [winner, masked] = layout.get_link_nodes(link);
        let [start, end] = link.top_offsets;
        let middle = DIAGRAM_WIDTH / 2.0;
        let thickness = link.thickness.max(1.5);
        writeln!(
            output,
            "<a href=\"#list\" data-winners=\"{}\" data-masked=\"{}\" style=\"--hue:{}\"><title>{}</title>\
             <path opacity=\"{opacity}\" d=\"M{left} {start:.1}C{middle} {start:.1} {middle} {end:.1} {right} {end:.1}v{thickness:.1}\
             C{middle} {:.1} {middle} {start_bottom:.1} {left} {start_bottom:.1}z\"/></a>",
            format_node_layers(winner),
            format_node_layers(masked),
            compute_hue(link.node_indices[0]),
            EscapedHtml(&layout.describe_link(link, document.noun)),
            end + thickness,
            start_bottom = start + thickness,
        )?;
    }
    let columns = [
        (&layout.winners, "winners", "Won by", left - 6.0, left - 14.0),
        (&layout.masked, "masked", "Masked in", right, right + 14.0),
    ];
    for (nodes, side, title, bar_x, label_x) in columns {
        for (node_index, node) in nodes.iter().enumerate() {
            let truncated_name: String = node.name.chars().take(MAX_NAME_LENGTH).collect();
            let top = node.span.start;
            let thickness = (node.span.end - node.span.start).max(1.5);
            writeln!(
                output,
                "<a href=\"#list\" data-{side}=\"{}\" style=\"--hue:{}\"><title>{title} {}</title>\
                 <rect x=\"{bar_x}\" y=\"{top:.1}\" width=\"6\" height=\"{thickness:.1}\"/>\
                 <text x=\"{label_x}\" y=\"{:.1}\">{}{} <tspan>{}</tspan></text></a>",
                format_node_layers(node),
                compute_hue(node_index),
                EscapedHtml(&node.name),
                top + thickness / 2.0,
                EscapedHtml(&truncated_name),
                if truncated_name == node.name { "" } else { "…" },
                HumanCount(node.key_count.into()),
            )?;
        }
    }
    writeln!(output, "</svg>")
}

/// Writes one row for each of `conflicts`. If `in_diagram`, each row has the layer indices by which a click
/// on the diagram filters it.
fn write_conflict_rows(conflicts: &[ConflictRecord<'_>], output: &mut impl Write) -> Result<()> {
    for batch in conflicts.chunks(ROWS_PER_BATCH) {
        writeln!(output, "<section>")?;
        for ConflictRecord { key, candidates } in batch {
            let format_layers_with_status = |status| {
                let matching = candidates.iter().filter(|candidate| candidate.status == status);
                format_layer_indices(matching.map(|candidate| candidate.layer))
            };
            let winner = format_layers_with_status(CandidateStatus::Winner);
            let masked = format_layers_with_status(CandidateStatus::Masked);
            write!(output, "<div class=\"row\" data-winners=\"{winner}\" data-masked=\"{masked}\">")?;
            write!(output, "<b>{}</b> <ul>", EscapedHtml(key))?;
            for candidate in candidates {
                let status = candidate.status.as_str();
                let name = EscapedHtml(candidate.name);
                let size = DecimalBytes(candidate.size);
                write!(output, "<li><i class=\"{status}\">{status}</i> {name} <small>{size}")?;
                if candidate.status != CandidateStatus::Winner
                    && let Some(reason) = candidate.reason
                {
                    write!(
                        output,
                        " · {} wins: {}",
                        EscapedHtml(candidates[0].name),
                        EscapedHtml(reason.text)
                    )?;
                }
                write!(output, "</small> ")?;
            }
            writeln!(output, "</ul></div>")?;
        }
        writeln!(output, "</section>")?;
    }
    Ok(())
}

fn format_layer_indices(layers: impl Iterator<Item = LayerId>) -> String {
    layers.map(|layer| layer.to_index().to_string()).collect::<Vec<_>>().join(" ")
}

/// Displays untrusted text, escaped for an HTML element or a quoted attribute.
struct EscapedHtml<'a>(&'a str);

impl fmt::Display for EscapedHtml<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' | '<' | '>' | '"' | '\'' => write!(formatter, "&#{};", u32::from(character)),
            _ if character.is_control() => write!(formatter, "{}", character.escape_default()),
            _ => fmt::Write::write_char(formatter, character),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::EscapedHtml;

    #[test]
    fn escaped_html_replaces_only_markup_characters() {
        assert_eq!(EscapedHtml("<é a=\"b\">&'").to_string(), "&#60;é a=&#34;b&#34;&#62;&#38;&#39;");
    }
}
