//! The version string at the start of a BigFile, and the game and class layouts that it implies.

use std::fmt;

use super::ByteOrder;

const SIGNATURE: &str = " - Asobo Studio - Internal Cross Technology";

/// A game whose BigFiles are supported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum GameTitle {
    /// Ratatouille.
    Ratatouille,
    /// WALL-E.
    WallE,
    /// FUEL.
    Fuel,
    /// Up.
    Up,
    /// Toy Story 3.
    ToyStory3,
}

impl GameTitle {
    /// Returns the display name.
    pub(crate) fn get_name(self) -> &'static str {
        match self {
            Self::Ratatouille => "Ratatouille",
            Self::WallE => "WALL-E",
            Self::Fuel => "FUEL",
            Self::Up => "Up",
            Self::ToyStory3 => "Toy Story 3",
        }
    }
}

/// A version `v1.MINOR.PATCH.PLATFORM` that has the container layout of the five supported games.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BigFileVersion {
    minor: u16,
    patch: u16,
    platform: u16,
    /// The byte order of the file's fields.
    pub byte_order: ByteOrder,
}

impl BigFileVersion {
    /// The version of FUEL on PC.
    pub const FUEL_PC: Self = Self { minor: 381, patch: 67, platform: 9, byte_order: ByteOrder::Little };

    /// Parses the version from `prefix`, the start of a file. The error is a complete sentence that names an
    /// unsupported version.
    pub(super) fn parse(prefix: &[u8], byte_order: ByteOrder) -> Result<Self, String> {
        let text = String::from_utf8_lossy(prefix.split(|&byte| byte == 0).next().unwrap_or_default());
        let has_signature = text.contains("Asobo") || text.contains("Cross Tech");
        let number = match text.strip_prefix('v') {
            Some(suffix) if has_signature => suffix.split(' ').next().unwrap_or_default(),
            _ => "",
        };
        let Ok(parts) = number.split('.').map(str::parse::<u16>).collect::<Result<Vec<u16>, _>>() else {
            return Err("this is not an Asobo BigFile: it does not start with a version text.".into());
        };
        let title_suffix = match parts[..] {
            [1, minor @ (6 | 7 | 9..=1999), patch, platform] => {
                return Ok(Self { minor, patch, platform, byte_order });
            }
            [1, 8, _, _] => " (Garfield)",
            [1, 81] => " (CT Special Forces)",
            [2, 128, _, _] => " (A Plague Tale)",
            [2, 256, _, _] => " (Microsoft Flight Simulator)",
            _ => "",
        };
        Err(format!(
            "BigFile version v{number}{title_suffix} has a layout that Pakstack does not read. \
             It reads those of FUEL, Ratatouille, WALL-E, Up and Toy Story 3."
        ))
    }

    pub(super) fn format_header_text(self) -> String {
        format!("{self}{SIGNATURE}")
    }

    /// Returns the game that uses this version. Games include files from earlier builds, so each has a range
    /// of versions.
    pub(crate) fn find_title(self) -> Option<GameTitle> {
        match self.minor {
            6 => Some(GameTitle::Ratatouille),
            231..=291 => Some(GameTitle::WallE),
            220 | 325..=381 => Some(GameTitle::Fuel),
            527..=530 => Some(GameTitle::Up),
            634 => Some(GameTitle::ToyStory3),
            _ => None,
        }
    }

    /// Returns the game whose class layouts apply, or `None` for a build with older layouts.
    pub(super) fn find_class_layout_title(self) -> Option<GameTitle> {
        if matches!(self.minor, 6 | 291 | 381 | 527..) { self.find_title() } else { None }
    }

    /// Like [`Self::find_class_layout_title`], but `None` on consoles, which have other pixel and sample
    /// formats.
    pub(super) fn find_pc_class_layout_title(self) -> Option<GameTitle> {
        self.find_class_layout_title().filter(|title| {
            self.byte_order == ByteOrder::Little
                && matches!(
                    (title, self.platform),
                    (GameTitle::Ratatouille, 2)
                        | (GameTitle::WallE, 6)
                        | (GameTitle::Fuel | GameTitle::Up, 9)
                )
        })
    }

    pub(super) fn has_media_description_in_body(self) -> bool {
        matches!(self.find_pc_class_layout_title(), Some(GameTitle::Ratatouille | GameTitle::WallE))
    }

    /// Formats the version with its game: `v1.381.67.09 (FUEL)`.
    pub(crate) fn format_with_title(self) -> String {
        self.find_title().map_or_else(|| self.to_string(), |title| format!("{self} ({})", title.get_name()))
    }
}

impl fmt::Display for BigFileVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "v1.{:02}.{:02}.{:02}", self.minor, self.patch, self.platform)
    }
}
