//! The records of definition files, validated against their kind's columns and normalized.

use super::kind::{Column, ColumnType, DefinitionKind};
use super::syntax;

/// The key of the player's entity.
pub(crate) const PLAYER_KEY: &str = "entities/__player";
/// The suffixes that the game appends to the player's image index.
const DIRECTION_SUFFIXES: [&str; 8] = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];

/// One valid line of a definition file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefinitionRecord {
    kind: DefinitionKind,
    /// One normalized value per column.
    values: Vec<String>,
}

impl DefinitionRecord {
    /// Parses `fields` as a record of `kind`. Fails exactly when the game's loader would.
    pub(crate) fn parse(kind: DefinitionKind, fields: &[String]) -> Result<Self, String> {
        let parse_field = |(index, &(name, column_type)): (usize, &Column)| match fields.get(index) {
            Some(text) => normalize_value(column_type, text)
                .map_err(|expected| format!("{name} is \"{text}\", not {expected}")),
            None if column_type == ColumnType::OptionalText => Ok(String::new()),
            None => Err(format!("field {} ({name}) is missing. Commas separate the fields", index + 1)),
        };
        Ok(Self {
            kind,
            values: kind.get_columns().iter().enumerate().map(parse_field).collect::<Result<_, _>>()?,
        })
    }

    /// Returns the record's kind.
    pub(crate) fn kind(&self) -> DefinitionKind {
        self.kind
    }

    /// Returns the first column in its original case.
    pub(crate) fn get_name(&self) -> &str {
        &self.values[0]
    }

    /// Sets the first column to `name`.
    pub(crate) fn set_name(&mut self, name: &str) {
        self.values[0] = name.into();
    }

    /// Returns the record's key.
    pub(crate) fn compute_key(&self) -> String {
        self.kind.format_key(self.get_name())
    }

    /// Iterates over the columns and their values.
    pub fn iter_fields(&self) -> impl Iterator<Item = (Column, &str)> {
        self.kind.get_columns().iter().copied().zip(self.values.iter().map(String::as_str))
    }

    /// Returns the value of `column`, or the empty string if the kind has no such column.
    pub(crate) fn get_value(&self, column: &str) -> &str {
        self.iter_fields().find(|((name, _), _)| *name == column).map_or("", |(_, value)| value)
    }

    /// Formats the record as a line of a definition file.
    pub fn format_line(&self) -> String {
        syntax::format_line(&self.values)
    }

    /// Lists the keys of the actions and images that the record references.
    pub(crate) fn list_references(&self) -> Vec<String> {
        let mut keys = Vec::new();
        for ((_, column_type), value) in self.iter_fields() {
            match column_type {
                ColumnType::ActionIds => {
                    keys.extend(value.split(':').map(|id| DefinitionKind::Action.format_key(id)))
                }
                ColumnType::ImageIndex if self.compute_key() == PLAYER_KEY => {
                    keys.extend(
                        DIRECTION_SUFFIXES.map(|direction| {
                            DefinitionKind::Image.format_key(&format!("{value}_{direction}"))
                        }),
                    );
                }
                ColumnType::ImageIndex => keys.push(DefinitionKind::Image.format_key(value)),
                _ => {}
            }
        }
        if self.get_value("usable") == "1" {
            keys.push(DefinitionKind::Action.format_key(self.get_value("action")));
        }
        keys
    }
}

/// Returns the canonical spelling of `text`. The error describes the expected value.
fn normalize_value(column_type: ColumnType, text: &str) -> Result<String, &'static str> {
    let parse_int = |text: &str| text.parse::<i32>().map(|number| number.to_string());
    let format_flag = |is_set: bool| Ok(u8::from(is_set).to_string());
    match column_type {
        ColumnType::Text | ColumnType::OptionalText | ColumnType::ImageIndex => Ok(text.into()),
        ColumnType::Int => parse_int(text).or(Err("a whole number")),
        ColumnType::Long => text.parse::<i64>().map(|number| number.to_string()).or(Err("a whole number")),
        ColumnType::Character => text.chars().next().map(String::from).ok_or("a character"),
        ColumnType::StrictBoolean => format_flag(text == "1"),
        ColumnType::Boolean => {
            format_flag(["1", "true", "yes", "y"].iter().any(|word| text.eq_ignore_ascii_case(word)))
        }
        ColumnType::ActionIds => {
            let ids: Result<Vec<_>, _> = text.trim_end_matches(':').split(':').map(parse_int).collect();
            ids.map(|ids| ids.join(":")).or(Err("one or more action ids, such as \"1:2\""))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalize_value_returns_canonical_spelling_when_valid() {
        assert_eq!(normalize_value(ColumnType::ActionIds, "+1:02:").as_deref(), Ok("1:2"));
        assert_eq!(normalize_value(ColumnType::Boolean, "Yes").as_deref(), Ok("1"));
        assert_eq!(normalize_value(ColumnType::StrictBoolean, "yes").as_deref(), Ok("0"));
    }

    #[test]
    fn normalize_value_fails_when_int_overflows() {
        assert!(normalize_value(ColumnType::Int, "2147483648").is_err());
        assert!(normalize_value(ColumnType::Long, "2147483648").is_ok());
    }
}
