//! The precedence rules of OpenSpades, both as implemented and as its wiki documents them.

use super::mods_directory;
use crate::games::pak::{Pak, PakType};
use crate::model::OperatingSystem;
use crate::resolver::{PrecedenceRule, ResolutionReason};

/// Which description of the search order applies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PrecedenceMode {
    /// The order that the engine implements.
    Engine,
    /// The order that the project's wiki documents.
    Wiki,
}

/// The number that the engine assigns to a pak whose name has none.
const DEFAULT_PAK_NUMBER: i32 = 32767;

const LOOSE: PrecedenceRule<Pak> = PrecedenceRule {
    reason: ResolutionReason::new("loose", "loose files outrank every pak"),
    compare: |a, b| (a.pak_type == PakType::Loose).cmp(&(b.pak_type == PakType::Loose)),
};

const ROOT: PrecedenceRule<Pak> = PrecedenceRule {
    reason: ResolutionReason::new("root", "its Resources folder is searched first"),
    compare: |a, b| b.directory.root_rank.cmp(&a.directory.root_rank),
};

const UNNUMBERED_FIRST: ResolutionReason =
    ResolutionReason::new("unnumbered", "a pak without a number outranks numbered paks");
const HIGHER_NUMBER: ResolutionReason = ResolutionReason::new("number", "its number is higher");

/// The reason for the order of two mods in ZeroSpades' `Mods` directory.
pub(super) const LISTED_LATER: ResolutionReason =
    ResolutionReason::new("listed-later", "it comes later in EnabledMods.txt");

static ENGINE_PRECEDENCE: &[PrecedenceRule<Pak>] = &[
    PrecedenceRule {
        reason: ResolutionReason::new("mods-folder", "an enabled mod in Mods outranks everything outside it"),
        compare: |a, b| mods_directory::contains_pak(a).cmp(&mods_directory::contains_pak(b)),
    },
    LOOSE,
    PrecedenceRule {
        reason: ResolutionReason::new("huge-number", "numbers above 32767 outrank every other pak"),
        compare: |a, b| {
            (parse_engine_number(a) > DEFAULT_PAK_NUMBER).cmp(&(parse_engine_number(b) > DEFAULT_PAK_NUMBER))
        },
    },
    PrecedenceRule {
        reason: UNNUMBERED_FIRST,
        compare: |a, b| {
            (parse_engine_number(a) == DEFAULT_PAK_NUMBER)
                .cmp(&(parse_engine_number(b) == DEFAULT_PAK_NUMBER))
        },
    },
    PrecedenceRule {
        reason: HIGHER_NUMBER,
        compare: |a, b| parse_engine_number(a).cmp(&parse_engine_number(b)),
    },
    PrecedenceRule {
        reason: ResolutionReason::new("later-name", "its name sorts later"),
        compare: |a, b| a.name.cmp(&b.name),
    },
    ROOT,
];

static WIKI_PRECEDENCE: &[PrecedenceRule<Pak>] = &[
    LOOSE,
    PrecedenceRule {
        reason: UNNUMBERED_FIRST,
        compare: |a, b| parse_wiki_number(a).is_none().cmp(&parse_wiki_number(b).is_none()),
    },
    PrecedenceRule { reason: HIGHER_NUMBER, compare: |a, b| parse_wiki_number(a).cmp(&parse_wiki_number(b)) },
    PrecedenceRule {
        reason: ResolutionReason::new("earlier-name", "its name comes first in the alphabet"),
        compare: |a, b| {
            (b.get_stem().to_ascii_lowercase(), &b.name).cmp(&(a.get_stem().to_ascii_lowercase(), &a.name))
        },
    },
    ROOT,
];

impl PrecedenceMode {
    pub(crate) fn get_precedence(self) -> &'static [PrecedenceRule<Pak>] {
        match self {
            Self::Engine => ENGINE_PRECEDENCE,
            Self::Wiki => WIKI_PRECEDENCE,
        }
    }

    /// Returns the root roles in search order.
    pub(crate) fn get_root_order(self, os: OperatingSystem) -> &'static [&'static str] {
        match (self, os) {
            (Self::Wiki, _) | (Self::Engine, OperatingSystem::Windows) => &["user", "global", "cwd", "extra"],
            (Self::Engine, OperatingSystem::Linux | OperatingSystem::MacOs) => {
                &["cwd", "global", "user", "extra"]
            }
        }
    }

    pub(crate) fn find_root_exclusion_reason(
        self,
        role: &str,
        os: OperatingSystem,
    ) -> Option<ResolutionReason> {
        match (self, role) {
            (Self::Wiki, "cwd" | "extra") => {
                Some(ResolutionReason::new("unsearched-root", "the wiki names only two Resources folders"))
            }
            (Self::Engine, "cwd") if os == OperatingSystem::Windows => Some(ResolutionReason::new(
                "unsearched-root",
                "on Windows the working folder is not searched",
            )),
            _ => None,
        }
    }
}

/// Splits `name` into the digits after a leading `pak` and the remainder.
fn split_pak_digits(name: &[u8]) -> Option<(&[u8], &[u8])> {
    let rest = name.strip_prefix(b"pak")?;
    let length = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (length > 0).then(|| rest.split_at(length))
}

fn parse_digits(digits: &[u8]) -> i64 {
    digits.iter().fold(0, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()))
}

/// Parses the pak's number like C's `atoi` on 64-bit Linux, which saturates at 64 bits, then keeps the low 32.
fn parse_engine_number(pak: &Pak) -> i32 {
    split_pak_digits(&pak.name).map_or(DEFAULT_PAK_NUMBER, |(digits, _)| parse_digits(digits) as i32)
}

/// Parses the pak's number by the wiki's rule, which accepts only `pak0123.pak` and `pak0123-xxxx.pak`.
fn parse_wiki_number(pak: &Pak) -> Option<i64> {
    split_pak_digits(pak.get_stem())
        .filter(|(_, rest)| rest.is_empty() || rest.starts_with(b"-"))
        .map(|(digits, _)| parse_digits(digits))
}
