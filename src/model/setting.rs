//! The declaration of one setting: its key, values and default.

use super::GameConfig;
use crate::{Error, Result};

/// One setting of a kind of game.
///
/// A game declares each setting as a constant, lists it in its [`super::GameKind`], and reads it through
/// that constant, so a mistyped key does not compile. Forms and `--set` are generated from the same list.
pub struct Setting {
    /// The key in the settings file and on the command line.
    pub(crate) key: &'static str,
    /// The label in the window.
    pub(crate) label: &'static str,
    /// The accepted values.
    pub(crate) values: SettingType,
    /// The value of a config that has none.
    pub(crate) default: &'static str,
    /// Whether a non-default value only changes what is shown, and no plan uses it.
    pub(crate) view_only: bool,
    /// Whether a profile may override the value.
    pub(crate) is_per_profile: bool,
    /// Alternative spellings, each with its canonical value.
    pub(crate) aliases: &'static [(&'static str, &'static str)],
    /// Rejects a malformed value. The error completes "It must be …".
    pub(crate) validator: fn(&str) -> Result<(), String>,
}

/// The values that a [`Setting`] accepts.
pub(crate) enum SettingType {
    /// One of a fixed list.
    OneOf(&'static [&'static str]),
    /// The name of one directory inside a root, or the empty string.
    DirectoryName,
    /// Any text that the validator accepts.
    Text,
}

impl Setting {
    /// The user's own launch command, which every kind has.
    pub(crate) const COMMAND: Self = Self::new("command", "Command", SettingType::Text, "");

    /// Creates a setting that plans use, without aliases or a validator.
    pub(crate) const fn new(
        key: &'static str,
        label: &'static str,
        values: SettingType,
        default: &'static str,
    ) -> Self {
        Self {
            key,
            label,
            values,
            default,
            view_only: false,
            is_per_profile: false,
            aliases: &[],
            validator: |_| Ok(()),
        }
    }

    /// Returns the canonical value of this setting in `config`, or its default.
    pub fn read_value<'a>(&self, config: &'a GameConfig) -> &'a str {
        config.settings.get(self.key).map_or(self.default, |value| self.resolve_alias(value))
    }

    /// Returns the canonical spelling of `value`.
    pub(crate) fn resolve_alias<'a>(&self, value: &'a str) -> &'a str {
        let alias = self.aliases.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(value));
        alias.map_or(value, |(_, canonical)| canonical)
    }

    /// Fails if `value` is not an accepted value.
    pub(crate) fn validate_value(&self, value: &str) -> Result<()> {
        let expected = match self.values {
            SettingType::OneOf(choices) if !choices.contains(&self.resolve_alias(value)) => {
                format!("one of: {}", choices.join(", "))
            }
            SettingType::DirectoryName
                if value.contains(['/', '\\', ':']) || value.contains("..") || value == "." =>
            {
                "a folder's name, not a path".into()
            }
            SettingType::DirectoryName if value.contains(Self::is_command_separator) => {
                "a name without quotes, `+`, `;` or control characters, which the game reads as commands"
                    .into()
            }
            _ => match (self.validator)(self.resolve_alias(value)) {
                Ok(()) => return Ok(()),
                Err(expected) => expected,
            },
        };
        Err(Error::new_refused(format!("`{}` cannot be `{value}`. It must be {expected}.", self.key)))
    }

    /// Returns whether `character` ends an argument on a game's command line.
    pub(crate) fn is_command_separator(character: char) -> bool {
        character.is_control() || ['"', '+', ';'].contains(&character)
    }
}
