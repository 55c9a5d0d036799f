//! The settings of a Shadowrun game.

use crate::model::{GameConfig, Setting, SettingType};

/// Whether a converted song gets the loudness of the track's original.
pub(crate) const MATCH_LOUDNESS: Setting =
    Setting::new("match_loudness", "Match loudness when converting", SettingType::OneOf(&["0", "1"]), "1");
pub(super) const UNUSED_MUSIC_LIMIT: Setting = Setting::new(
    "spare_mb",
    "Megabytes of switched-off music to keep",
    SettingType::OneOf(&["0", "100", "500", "2000"]),
    "500",
);

/// The parsed settings of one scan.
#[derive(Clone, Copy)]
pub(crate) struct ShadowrunSettings {
    /// The value of [`MATCH_LOUDNESS`].
    pub(crate) match_loudness: bool,
    /// The total size of unused appended songs above which the resS is compacted.
    pub(crate) max_unused_bytes: u64,
}

impl ShadowrunSettings {
    /// Parses the settings of `config`, with defaults for those that it lacks.
    pub(crate) fn from_config(config: &GameConfig) -> Self {
        let max_unused_megabytes: u64 = UNUSED_MUSIC_LIMIT.read_value(config).parse().unwrap_or(0);
        Self {
            match_loudness: MATCH_LOUDNESS.read_value(config) == "1",
            max_unused_bytes: max_unused_megabytes.saturating_mul(1_000_000),
        }
    }
}
