//! The server that a preview assumes, and the pk3s that it allows.

use std::cmp::Ordering;
use std::fmt;

use foldhash::{HashMap, HashSet};

use super::precedence::PURE_LIST;
use super::settings::EngineSettings;
use super::{IdTech3Game, Mount, PurityRules};
use crate::games::pak::PakType;
use crate::resolver::{Availability, KeyRestriction, ModId, ResolutionReason};

/// The heading of the mounts that the server lists.
pub(crate) const PURE_LIST_GROUP: &str = "Listed by the server";

pub(super) const UNLISTED: ResolutionReason =
    ResolutionReason::new("not-listed", "the pure server does not list its checksum");
const UNPACKED: ResolutionReason = ResolutionReason::new(
    "pure-unpacked",
    "a pure server allows only configs, menus and the like outside its pk3s",
);

/// The value of a server's `sv_pure`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PureMode {
    /// The client loads any file.
    Unpure,
    /// The client prefers the listed pk3s, and also loads other files.
    Semipure,
    /// The client loads only the listed pk3s and the exempt loose files.
    Pure,
}

impl PureMode {
    /// Converts a canonical value of the `pure` setting. An unknown `name` is unpure.
    pub(crate) fn from_name(name: &str) -> Self {
        match name {
            "pure" => Self::Pure,
            "semipure" => Self::Semipure,
            _ => Self::Unpure,
        }
    }
}

/// A server's `sv_paks`, with its `sv_pakNames` if they were given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PureList {
    /// The pk3 checksums, highest first.
    pub checksums: Vec<i32>,
    /// One pak name for each checksum, or empty.
    pub(crate) names: Vec<String>,
}

impl PureList {
    /// Parses signed or unsigned checksums, or the lines that the game's console prints. An error completes
    /// "It must be …".
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.replace("^7", " ");
        let words = text.split(|c: char| c.is_whitespace() || ",;\"\\\u{feff}".contains(c));
        let mut list = Self::default();
        let mut is_in_names = false;
        for word in words {
            match word.to_ascii_lowercase().as_str() {
                "" | "is:" | "default:" => {}
                "sv_paks" => is_in_names = false,
                "sv_paknames" => is_in_names = true,
                _ if is_in_names => list.names.push(word.into()),
                _ => {
                    let checksum = word.parse().or_else(|_| word.parse().map(u32::cast_signed));
                    list.checksums.push(checksum.map_err(|_| {
                        format!("checksums as `sv_paks` prints them, and `{word}` is not one")
                    })?);
                }
            }
        }
        match (list.checksums.len(), list.names.len()) {
            (checksum_count, name_count) if name_count == 0 || name_count == checksum_count => Ok(list),
            (checksum_count, name_count) => {
                Err(format!("one name for each checksum, not {name_count} for {checksum_count}"))
            }
        }
    }

    /// Creates the list of the checksums of `paks`.
    pub(crate) fn from_paks<'a>(paks: impl Iterator<Item = &'a ListablePak>) -> Self {
        Self { checksums: paks.map(|pak| pak.checksum).collect(), names: Vec::new() }
    }

    /// Removes `checksum` if it is listed. Otherwise inserts it before the first checksum that follows it in
    /// `paks`.
    #[must_use]
    pub(crate) fn toggle_checksum(&self, checksum: i32, paks: &[ListablePak]) -> Self {
        let mut checksums = self.checksums.clone();
        checksums.retain(|&other| other != checksum);
        if checksums.len() == self.checksums.len() {
            let lower_checksums: HashSet<i32> =
                paks.iter().map(|pak| pak.checksum).skip_while(|&other| other != checksum).collect();
            let index = checksums.iter().position(|other| lower_checksums.contains(other));
            checksums.insert(index.unwrap_or(checksums.len()), checksum);
        }
        Self { checksums, names: Vec::new() }
    }
}

/// Formats the checksums as the value of `sv_paks`.
impl fmt::Display for PureList {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.checksums.iter().map(i32::to_string).collect::<Vec<_>>().join(" "))
    }
}

/// An installed pk3 that a server could list.
pub(crate) struct ListablePak {
    /// The id of the highest layer with this checksum.
    pub(crate) id: ModId,
    /// The pk3 checksum.
    pub(crate) checksum: i32,
    /// Whether any layer with this checksum is stock.
    pub(crate) is_stock: bool,
}

impl ListablePak {
    /// Lists one pak for each checksum in `game`, in the order in which a server with that installation
    /// would.
    pub(crate) fn list_paks(game: &IdTech3Game) -> Vec<Self> {
        let iter_unpure_rules =
            || game.engine.spec.precedence.iter().filter(|rule| rule.reason != PURE_LIST.reason);
        let mut mounts: Vec<&Mount> = game.mounts.iter().collect();
        mounts.sort_by(|a, b| {
            iter_unpure_rules()
                .map(|rule| (rule.compare)(b, a))
                .find(|order| order.is_ne())
                .unwrap_or(Ordering::Equal)
        });
        let stock_checksums: HashSet<i32> =
            mounts.iter().filter(|mount| mount.is_stock).filter_map(|mount| mount.checksum).collect();
        let mut seen_checksums = HashSet::default();
        let to_listable_pak = |mount: &Mount| {
            let checksum = mount.checksum.filter(|&checksum| seen_checksums.insert(checksum))?;
            Some(Self { id: mount.pak.id.clone(), checksum, is_stock: stock_checksums.contains(&checksum) })
        };
        mounts.into_iter().filter_map(to_listable_pak).collect()
    }
}

/// The previewed server as one engine interprets it.
pub(crate) struct PureServer {
    /// The effective mode, which is unpure for an empty list if the engine requires one.
    pub(crate) pure_mode: PureMode,
    list: PureList,
    index_by_checksum: HashMap<i32, usize>,
    is_exempt: fn(&[u8]) -> bool,
}

impl PureServer {
    pub(super) fn new(settings: &EngineSettings, rules: &PurityRules) -> Self {
        let lacks_required_list = rules.requires_list && settings.pure_list.checksums.is_empty();
        let pure_mode = if lacks_required_list { PureMode::Unpure } else { settings.pure_mode };
        let list =
            if pure_mode == PureMode::Unpure { PureList::default() } else { settings.pure_list.clone() };
        // The reversal makes a repeated checksum keep its first index.
        let index_by_checksum =
            list.checksums.iter().enumerate().rev().map(|(index, &checksum)| (checksum, index)).collect();
        Self { pure_mode, list, index_by_checksum, is_exempt: rules.is_exempt }
    }

    /// Finds the index of the checksum of `mount` in the server's list.
    pub(crate) fn find_list_index(&self, mount: &Mount) -> Option<usize> {
        self.index_by_checksum.get(&mount.checksum?).copied()
    }

    /// Returns whether the list has the checksum of `mount` and, if it has names, the name of `mount` too.
    pub(crate) fn is_listed_by_name(&self, mount: &Mount) -> bool {
        let matches_name = |listed_name: &String| {
            let listed_name = listed_name.rsplit('/').next().unwrap_or(listed_name).as_bytes();
            [mount.pak.get_stem(), &mount.pak.name].iter().any(|name| name.eq_ignore_ascii_case(listed_name))
        };
        self.find_list_index(mount).is_some_and(|index| self.list.names.get(index).is_none_or(matches_name))
    }

    /// Returns the availability of `mount` if the list is enforced.
    pub(crate) fn get_availability(&self, mount: &Mount) -> Availability {
        if self.find_list_index(mount).is_some() {
            Availability::Usable
        } else if mount.pak.pak_type == PakType::Archive {
            Availability::Unused(UNLISTED)
        } else {
            Availability::Restricted(KeyRestriction { allows_key: self.is_exempt, reason: UNPACKED })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn toggle_checksum_inserts_in_installation_order_when_absent() {
        let paks = [1, 2, 3].map(|checksum| ListablePak { id: ModId::new("a"), checksum, is_stock: false });
        let list = PureList::parse("1 3").unwrap().toggle_checksum(2, &paks);
        assert_eq!(list.checksums, [1, 2, 3]);
        assert_eq!(list.toggle_checksum(1, &paks).checksums, [2, 3]);
    }
}
