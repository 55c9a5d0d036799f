//! The install rules of Tremulous.

use crate::games::idtech3::DEFAULT_INSTALL_RULES;
use crate::games::pak::{PakInstallRules, RelatedGame};

pub(super) static INSTALL_RULES: PakInstallRules = PakInstallRules {
    related_games: &[RelatedGame {
        title: "Quake 3",
        directories: &["baseq3", "baseoa"],
        key_prefixes: &["botfiles/"],
    }],
    ..DEFAULT_INSTALL_RULES
};
