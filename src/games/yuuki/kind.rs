//! The nine kinds of definition, with their columns and key rules.

/// A kind of definition. The variants are in the game's load order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DefinitionKind {
    /// A music file.
    Music,
    /// A sound effect file.
    Sound,
    /// An image file.
    Image,
    /// A battle or item action.
    Action,
    /// The player or a monster.
    Entity,
    /// A type of portal between lands.
    Portal,
    /// A type of land cell.
    Tile,
    /// An item.
    Item,
    /// A land file.
    Land,
}

/// The value type of a column of a definition file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    /// Any text.
    Text,
    /// Text that may be omitted at the end of the line.
    OptionalText,
    /// A signed 32-bit integer.
    Int,
    /// A signed 64-bit integer.
    Long,
    /// Text of which only the first character is used.
    Character,
    /// True only when `1`.
    StrictBoolean,
    /// True when `1`, `true`, `yes` or `y`.
    Boolean,
    /// One or more action ids, separated by colons.
    ActionIds,
    /// An image's index.
    ImageIndex,
}

/// A column's name and value type.
pub(crate) type Column = (&'static str, ColumnType);

const ACTION_COLUMNS: &[Column] =
    &[("id", ColumnType::Int), ("type", ColumnType::Text), ("arguments", ColumnType::Text)];
const ENTITY_COLUMNS: &[Column] = &[
    ("name", ColumnType::Text),
    ("letter", ColumnType::Text),
    ("actions", ColumnType::ActionIds),
    ("hp", ColumnType::Int),
    ("mp", ColumnType::Int),
    ("strength", ColumnType::Int),
    ("defense", ColumnType::Int),
    ("agility", ColumnType::Int),
    ("accuracy", ColumnType::Int),
    ("magic", ColumnType::Int),
    ("luck", ColumnType::Int),
    ("hp gain", ColumnType::Int),
    ("mp gain", ColumnType::Int),
    ("strength gain", ColumnType::Int),
    ("defense gain", ColumnType::Int),
    ("agility gain", ColumnType::Int),
    ("accuracy gain", ColumnType::Int),
    ("magic gain", ColumnType::Int),
    ("luck gain", ColumnType::Int),
    ("xp", ColumnType::Int),
    ("image", ColumnType::ImageIndex),
];
const PORTAL_COLUMNS: &[Column] = &[("name", ColumnType::Text), ("image", ColumnType::ImageIndex)];
const TILE_COLUMNS: &[Column] = &[
    ("character", ColumnType::Character),
    ("name", ColumnType::Text),
    ("walkable", ColumnType::StrictBoolean),
    ("image", ColumnType::ImageIndex),
];
const ITEM_COLUMNS: &[Column] = &[
    ("id", ColumnType::Long),
    ("name", ColumnType::Text),
    ("value", ColumnType::Int),
    ("image", ColumnType::ImageIndex),
    ("usable", ColumnType::Boolean),
    ("external", ColumnType::Boolean),
    ("action", ColumnType::Int),
    ("uses", ColumnType::Int),
    ("description", ColumnType::OptionalText),
];

impl DefinitionKind {
    /// Every kind, in load order.
    pub const ALL: [Self; 9] = [
        Self::Music,
        Self::Sound,
        Self::Image,
        Self::Action,
        Self::Entity,
        Self::Portal,
        Self::Tile,
        Self::Item,
        Self::Land,
    ];

    /// Returns the first component of this kind's keys.
    pub fn get_key_prefix(self) -> &'static str {
        match self {
            Self::Music => "music",
            Self::Sound => "sounds",
            Self::Image => "images",
            Self::Action => "actions",
            Self::Entity => "entities",
            Self::Portal => "portals",
            Self::Tile => "tiles",
            Self::Item => "items",
            Self::Land => "lands",
        }
    }

    /// Returns the manifest setting that names this kind's definition file.
    pub fn get_file_setting(self) -> &'static str {
        match self {
            Self::Music => "MUSIC_DEFS_FILE",
            Self::Sound => "SOUND_DEFS_FILE",
            Self::Image => "IMAGE_DEFS_FILE",
            Self::Action => "ACTION_DEFS_FILE",
            Self::Entity => "ENTITY_DEFS_FILE",
            Self::Portal => "PORTAL_DEFS_FILE",
            Self::Tile => "TILE_DEFS_FILE",
            Self::Item => "ITEM_DEFS_FILE",
            Self::Land => "WORLD_DEFS_FILE",
        }
    }

    /// Returns the manifest setting that names the base directory, if this kind's definition file lists
    /// files.
    pub fn get_directory_setting(self) -> Option<&'static str> {
        match self {
            Self::Music => Some("MUSIC_DIR"),
            Self::Sound => Some("SOUND_DIR"),
            Self::Image => Some("IMAGE_DIR"),
            Self::Land => Some("LAND_DIR"),
            Self::Action | Self::Entity | Self::Portal | Self::Tile | Self::Item => None,
        }
    }

    /// Returns whether this kind is music, a sound or an image.
    pub(crate) fn is_media(self) -> bool {
        matches!(self, Self::Music | Self::Sound | Self::Image)
    }

    /// Returns the columns of this kind's definition file.
    pub(crate) fn get_columns(self) -> &'static [Column] {
        match self {
            Self::Music | Self::Sound | Self::Image => {
                &[("index", ColumnType::Text), ("file", ColumnType::Text)]
            }
            Self::Action => ACTION_COLUMNS,
            Self::Entity => ENTITY_COLUMNS,
            Self::Portal => PORTAL_COLUMNS,
            Self::Tile => TILE_COLUMNS,
            Self::Item => ITEM_COLUMNS,
            Self::Land => &[("file", ColumnType::Text)],
        }
    }

    /// Returns the key of the definition `name`, normalized as the game compares names of this kind.
    pub fn format_key(self, name: &str) -> String {
        let name = match self {
            Self::Entity | Self::Portal => name.to_lowercase(),
            Self::Action | Self::Item => {
                name.parse::<i64>().map_or_else(|_| name.into(), |id| id.to_string())
            }
            Self::Music | Self::Sound | Self::Image | Self::Tile | Self::Land => name.into(),
        };
        format!("{}/{name}", self.get_key_prefix())
    }

    /// Splits `key` into its kind and name.
    pub fn parse_key(key: &str) -> Option<(Self, &str)> {
        let (prefix, name) = key.split_once('/')?;
        Some((Self::ALL.into_iter().find(|kind| kind.get_key_prefix().eq_ignore_ascii_case(prefix))?, name))
    }
}
