//! The named comparisons from which an engine's order of mounts is composed.

use std::cmp::{Ordering, Reverse};

use super::{Mount, MountCategory};
use crate::games::pak::PakType;
use crate::resolver::{PrecedenceRule, ResolutionReason};

/// The lower index in the server's pure list wins.
pub(crate) const PURE_LIST: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("pure-list", "the server lists it first"),
    compare: |a, b| compare_list_indices(a.pure_list_index, b.pure_list_index),
};

/// The earlier search directory wins.
pub(crate) const GAME_DIRECTORY: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("game-folder", "its game folder is searched first"),
    compare: |a, b| match (a.category, b.category) {
        // Neither mount is used. This only keeps each directory's paks adjacent in the list.
        (MountCategory::Inactive, MountCategory::Inactive) => {
            b.get_game_directory().cmp(a.get_game_directory())
        }
        _ => b.pak.directory.rank.cmp(&a.pak.directory.rank),
    },
};

/// A mount in the mod's directory wins over one in any base game.
pub(crate) const MOD: PrecedenceRule<Mount> =
    PrecedenceRule { reason: GAME_DIRECTORY.reason, compare: |a, b| a.is_in_mod.cmp(&b.is_in_mod) };

/// A mount directly in a game directory wins over one in its download directory.
pub(crate) const NOT_DOWNLOADED: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("download-folder", "the download folder is searched after its game folder"),
    compare: |a, b| b.is_download.cmp(&a.is_download),
};

/// The earlier root in [`super::EngineSpec::roots`] wins.
pub(crate) const ROOT: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("root", "the game searches its folder first"),
    compare: |a, b| b.pak.directory.root_rank.cmp(&a.pak.directory.root_rank),
};

/// Loose files win over archives and pk3dirs.
pub(crate) const LOOSE: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("loose", "loose files outrank the pk3s beside them"),
    compare: |a, b| (a.pak.pak_type == PakType::Loose).cmp(&(b.pak.pak_type == PakType::Loose)),
};

/// Loose files win over every archive and pk3dir, if this rule precedes [`GAME_DIRECTORY`].
pub(crate) const LOOSE_OVER_ALL_PAKS: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("loose", "loose files outrank every pk3 in this engine"),
    compare: LOOSE.compare,
};

/// Archives and pk3dirs win over loose files.
pub(crate) const PAK_OVER_LOOSE: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("pak-over-loose", "pk3s outrank loose files in this engine"),
    compare: |a, b| (LOOSE.compare)(b, a),
};

/// A mount in a search directory wins over one that is not. This keeps the unused mounts at the end of the list
/// where another rule precedes [`GAME_DIRECTORY`].
pub(crate) const SEARCHED: PrecedenceRule<Mount> = PrecedenceRule {
    reason: GAME_DIRECTORY.reason,
    compare: |a, b| (b.category == MountCategory::Inactive).cmp(&(a.category == MountCategory::Inactive)),
};

/// The file name that sorts later wins.
pub(crate) const FILE_NAME: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("later-name", "its name sorts later"),
    compare: |a, b| compare_names(&a.pak.name, &b.pak.name),
};

/// Returns `Greater` if `a` is the lower index. Any index outranks `None`.
pub(crate) fn compare_list_indices(a: Option<usize>, b: Option<usize>) -> Ordering {
    a.map(Reverse).cmp(&b.map(Reverse))
}

/// Compares as the engine does: upper-cased C `char`s, which are signed on x86, including the terminating
/// NUL.
fn compare_names(a: &[u8], b: &[u8]) -> Ordering {
    let to_sort_key = |&byte: &u8| {
        if matches!(byte, b'\\' | b':') { b'/' } else { byte.to_ascii_uppercase() }.cast_signed()
    };
    a.iter().map(to_sort_key).chain([0]).cmp(b.iter().map(to_sort_key).chain([0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compare_names_ranks_underscore_above_letters_in_any_case() {
        assert!(compare_names(b"_a.pk3", b"zzz.pk3").is_gt());
        assert!(compare_names(b"ZZZ.pk3", b"zzz.pk3").is_eq());
    }

    #[test]
    fn compare_names_ranks_non_ascii_byte_below_end_of_name() {
        assert!(compare_names(b"a\xe9", b"a").is_lt());
    }

    #[test]
    fn compare_list_indices_ranks_none_last() {
        assert!(compare_list_indices(Some(0), Some(1)).is_gt());
        assert!(compare_list_indices(Some(usize::MAX), None).is_gt());
    }
}
