//! The line syntax of the manifest and the definition files. Unlike CSV, a line is split at every comma, and
//! a field is the text between its first quote and the next.

use super::problem::ProblemCollector;

/// One line that contains a definition or a setting.
pub(crate) struct ParsedLine {
    pub(crate) number: usize,
    pub(crate) fields: Vec<String>,
}

/// Decodes `bytes`, removes any byte-order mark and converts line endings to `\n`.
pub(crate) fn decode_text(bytes: &[u8], problems: &mut ProblemCollector) -> String {
    let (text, _, has_decoding_errors) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if has_decoding_errors
        && let Some(index) = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER))
    {
        problems
            .report_warning(index + 1, "this is not UTF-8, so some letters are lost. Save the file as UTF-8");
    }
    text
}

/// Splits each line of `bytes` into fields as the game does, skipping comments and blank lines.
pub(crate) fn parse_lines(bytes: &[u8], problems: &mut ProblemCollector) -> Vec<ParsedLine> {
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(decode_text(bytes, problems).lines()) {
        if line.starts_with('#') || line.chars().all(|c| c == ',' || c.is_whitespace()) {
            continue;
        }
        let fields = split_fields(line);
        let is_name_empty = fields.first().is_none_or(String::is_empty);
        if line.trim_start().starts_with('#') {
            if is_name_empty {
                continue;
            }
            problems.report_warning(number, "an indented # does not make a comment. Remove the indent");
        } else if is_name_empty {
            problems.report_error(number, "the first field is empty or has no straight \"quotes\" round it");
            continue;
        } else if let Some(cause) = describe_ignored_text(line) {
            problems.report_warning(number, cause);
        }
        lines.push(ParsedLine { number, fields });
    }
    lines
}

/// Describes the first text in `line` that resembles a value and that the game ignores.
fn describe_ignored_text(line: &str) -> Option<String> {
    let fields: Vec<&str> = line.split(',').map(str::trim).collect();
    (1..).zip(&fields).find_map(|(column, field)| match field.matches('"').count() {
        0 if !field.is_empty() => Some(format!("{field} has no quotes, so the game reads it as empty")),
        1 if column < fields.len() => Some(format!("the game cuts {field}, at the comma. Remove the comma")),
        3.. => Some(format!("the game reads only the first quoted part of {field}")),
        _ => None,
    })
}

fn split_fields(line: &str) -> Vec<String> {
    let fields = line.trim_end_matches(',').split(',');
    fields.map(|field| field.split('"').nth(1).unwrap_or_default().to_owned()).collect()
}

/// Formats `fields` as one line. No field from [`parse_lines`] contains a quote, a comma or a line break.
pub(crate) fn format_line(fields: &[impl AsRef<str>]) -> String {
    let quoted: Vec<String> = fields.iter().map(|field| format!("\"{}\"", field.as_ref())).collect();
    quoted.join(",") + "\n"
}

/// Parses `bytes` as strictly as the game does, and returns the first invalid line's number and the cause.
pub(crate) fn find_strict_parse_error(
    bytes: &[u8],
    validate_fields: impl Fn(&[String]) -> Result<(), String>,
) -> Option<(usize, String)> {
    let text = String::from_utf8_lossy(bytes);
    let mut lines = (1..).zip(text.split_terminator('\n')).filter(|(_, line)| !line.starts_with('#'));
    lines.find_map(|(number, line)| {
        let cause = validate_fields(&split_fields(line)).err()?;
        let cause = match line {
            _ if line.trim().is_empty() => "a blank line",
            _ if line.contains('\0') => "the file is saved as UTF-16",
            _ if line.starts_with("\u{feff}") => "a byte-order mark starts the line",
            _ if line.trim_start().starts_with('#') => "an indented comment",
            _ => &cause,
        };
        Some((number, cause.to_owned()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn split_fields_splits_at_comma_inside_quotes() {
        assert_eq!(split_fields(r#""a","b, c",,"#), ["a", "b", ""]);
    }

    #[test]
    fn find_strict_parse_error_reports_line_when_blank() {
        let validate_fields = |fields: &[String]| if fields.len() == 2 { Ok(()) } else { Err(String::new()) };
        let error = find_strict_parse_error(b"# comment\n\"a\",\"b\"\n\n", validate_fields);
        assert_eq!(error, Some((3, "a blank line".into())));
    }
}
