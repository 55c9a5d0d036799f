//! The precedence rules that the wiki's design and the new file system share.

use std::cmp::Ordering;

use crate::games::idtech3::{Mount, MountCategory, precedence, pure};
use crate::games::pak::PakType;
use crate::resolver::{PrecedenceRule, ResolutionReason};

/// Returns `Greater` if only `a` is in `category`.
fn compare_category(category: MountCategory, a: &Mount, b: &Mount) -> Ordering {
    (a.category == category).cmp(&(b.category == category))
}

pub(crate) const MOD: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("fs-game", "the current mod outranks every other folder"),
    compare: |a, b| compare_category(MountCategory::Mod, a, b),
};

pub(crate) const BASEMOD: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("basemod", "basemod outranks default content and the base folders"),
    compare: |a, b| compare_category(MountCategory::Basemod, a, b),
};

pub(crate) const DEFAULT: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("default-content", "default content outranks the base folders"),
    compare: |a, b| compare_category(MountCategory::Default, a, b),
};

pub(crate) const DEFAULT_ORDER: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("default-order", "it comes earlier in the fixed order of default content"),
    compare: |a, b| precedence::compare_list_indices(a.default_content_index, b.default_content_index),
};

pub(crate) const BASE: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("base-folder", "a base folder outranks inactive mod folders"),
    compare: |a, b| compare_category(MountCategory::Base, a, b),
};

pub(crate) const LOOSE: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("loose", "loose files outrank pk3s and pk3dirs"),
    ..precedence::LOOSE
};

/// Compares stems. Letters outrank digits, digits outrank other bytes, and a stem outranks its own prefix.
pub(crate) const FILE_NAME: PrecedenceRule<Mount> = PrecedenceRule {
    compare: |a, b| {
        let to_sort_key =
            |byte: &u8| (byte.is_ascii_alphabetic(), byte.is_ascii_digit(), byte.to_ascii_lowercase());
        a.pak.get_stem().iter().map(to_sort_key).cmp(b.pak.get_stem().iter().map(to_sort_key))
    },
    ..precedence::FILE_NAME
};

pub(crate) const PK3DIR: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("pk3dir", "a pk3dir outranks a pk3 of the same name"),
    compare: |a, b| (a.pak.pak_type == PakType::Directory).cmp(&(b.pak.pak_type == PakType::Directory)),
};

pub(crate) const HOME: PrecedenceRule<Mount> = PrecedenceRule {
    reason: ResolutionReason::new("root", "between identical names the home path wins"),
    ..precedence::ROOT
};

/// Formats the heading under which `mount` is listed.
pub(crate) fn format_group_label(mount: &Mount) -> String {
    match mount.category {
        _ if mount.pure_list_index.is_some() => pure::PURE_LIST_GROUP.into(),
        MountCategory::Mod => format!("Current mod: {}", mount.get_game_directory()),
        MountCategory::Basemod => super::BASEMOD.into(),
        MountCategory::Default => "Default content".into(),
        MountCategory::Base => format!("Base folder: {}", mount.get_game_directory()),
        MountCategory::Inactive => "Inactive mod folders".into(),
    }
}
