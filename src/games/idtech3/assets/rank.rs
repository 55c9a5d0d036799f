//! The named comparisons from which an engine's order of shader definitions, images and sounds is composed.

use std::cmp::Ordering;

use super::search_position::SearchPosition;
use super::{AssetRules, MediaType};
use crate::resolver::{Precedence, PrecedenceRule, ResolutionReason};

/// The properties of a shader file, image or sound that [`AssetRules::precedence`] compares.
#[derive(Clone, Copy)]
pub(crate) struct AssetRank {
    /// The position of the mount from which the engine reads it.
    pub(crate) position: SearchPosition,
    /// Its media type and the index of its extension, or `None` for a shader file.
    pub(crate) format: Option<(MediaType, usize)>,
    /// Its index within that mount.
    pub(crate) entry_index: u32,
    /// Whether it is a shader file that another of the same name replaces.
    pub(crate) is_replaced: bool,
}

/// The reason of a rule that follows the order of mounts. The reason for that order is shown instead.
pub(crate) const MOUNT_ORDER: ResolutionReason =
    ResolutionReason::new("game-order", "the game searches it first");
const DISK_ORDER: ResolutionReason = ResolutionReason::new(
    "undefined",
    "both files lie in one folder; the game takes whichever the disk lists last",
);

/// A shader definition wins over an image.
pub(crate) const DEFINITION: PrecedenceRule<AssetRank> = PrecedenceRule {
    reason: ResolutionReason::new("definition", "a shader definition beats a plain image"),
    compare: |a, b| a.format.is_none().cmp(&b.format.is_none()),
};

/// A shader file that is read wins over one that is replaced.
pub(crate) const NOT_REPLACED: PrecedenceRule<AssetRank> = PrecedenceRule {
    reason: ResolutionReason::new(
        "replaced-file",
        "the other's shader file is replaced by one of the same name",
    ),
    compare: |a, b| b.is_replaced.cmp(&a.is_replaced),
};

/// The shader file in the lower mount wins.
pub(crate) const LISTED_LAST: PrecedenceRule<AssetRank> = PrecedenceRule {
    reason: ResolutionReason::new(
        "lowest-pk3",
        "between differently named shader files, the engine prefers the one in the lowest pk3",
    ),
    compare: |a, b| restrict_comparison(None, a, b, a.position.index.cmp(&b.position.index)),
};

/// The shader file with the higher entry index wins.
pub(crate) const LATER_FILE: PrecedenceRule<AssetRank> = PrecedenceRule {
    reason: ResolutionReason::new("later-file", "its shader file comes later in the same pk3"),
    compare: |a, b| restrict_comparison(None, a, b, a.entry_index.cmp(&b.entry_index)),
};

/// The shader file in the higher mount wins.
pub(crate) const LISTED_FIRST: PrecedenceRule<AssetRank> = PrecedenceRule {
    reason: MOUNT_ORDER,
    compare: |a, b| restrict_comparison(None, a, b, b.position.index.cmp(&a.position.index)),
};

/// The shader file with the lower entry index wins.
pub(crate) const EARLIER_FILE: PrecedenceRule<AssetRank> = PrecedenceRule {
    reason: ResolutionReason::new("earlier-file", "its shader file comes earlier in the same pk3"),
    compare: |a, b| restrict_comparison(None, a, b, b.entry_index.cmp(&a.entry_index)),
};

/// The earlier of wav, ogg and opus wins.
pub(crate) const SOUND_EXTENSION: PrecedenceRule<AssetRank> =
    create_sound_extension_rule("the engine tries wav, ogg and opus in turn");

/// Creates the rule that the earlier extension in [`AssetRules::sound_extensions`] wins, with the reason
/// `text`.
pub(crate) const fn create_sound_extension_rule(text: &'static str) -> PrecedenceRule<AssetRank> {
    PrecedenceRule {
        reason: ResolutionReason::new("extension", text),
        compare: |a, b| b.format.cmp(&a.format),
    }
}

/// Creates the rule that the earlier extension in [`AssetRules::image_extensions`] wins, with the reason
/// `text`.
pub(crate) const fn create_image_extension_rule(text: &'static str) -> PrecedenceRule<AssetRank> {
    PrecedenceRule {
        reason: ResolutionReason::new("extension", text),
        compare: |a, b| restrict_comparison(Some(MediaType::Image), a, b, b.format.cmp(&a.format)),
    }
}

/// Returns `order` if `a` and `b` both have `media_type`, and otherwise `Equal`. `None` selects shader files.
fn restrict_comparison(
    media_type: Option<MediaType>,
    a: &AssetRank,
    b: &AssetRank,
    order: Ordering,
) -> Ordering {
    let applies = [a, b].iter().all(|rank| rank.format.map(|(media_type, _)| media_type) == media_type);
    if applies { order } else { Ordering::Equal }
}

/// Returns why `above` outranks `below`, or `None` if the order of their mounts is the reason.
pub(super) fn explain_precedence(
    rules: &AssetRules,
    above: &AssetRank,
    below: &AssetRank,
) -> Option<ResolutionReason> {
    let (_, reason) = rules.precedence.compare_with_reason(above, below)?;
    if reason == MOUNT_ORDER {
        None
    } else if [LATER_FILE.reason, EARLIER_FILE.reason].contains(&reason) && !above.position.is_archive {
        Some(DISK_ORDER)
    } else {
        Some(reason)
    }
}
