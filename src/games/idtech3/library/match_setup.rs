//! The arguments that start a local match on one map.

use std::ffi::OsString;

use super::info_list::InfoBlock;
use super::{GameType, LibraryMap};
use crate::games::idtech3::IdTech3Game;
use crate::model::{GameSnapshot, matches_patterns};
use crate::resolver::fold_key;
use crate::{Error, Result};

const BOT_LIST_PATTERNS: &[&str] = &["scripts/bots.txt", "scripts/*.bot", "botfiles/bots.txt"];

/// The player's choices for one match. The default plays the map as its arena file suggests.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MatchSetup {
    /// The id of the game type, or `None` for the map's first.
    pub(crate) game_type: Option<String>,
    /// The number of bots, or `None` for the suggested number.
    pub(crate) bot_count: Option<u8>,
    /// The skill of the bots, from 1 to [`Self::MAX_SKILL`].
    pub(crate) skill: u8,
}

impl Default for MatchSetup {
    fn default() -> Self {
        Self { game_type: None, bot_count: None, skill: 3 }
    }
}

impl MatchSetup {
    /// The largest number of bots. The engine reads at most 32 commands from its command line.
    pub(crate) const MAX_BOT_COUNT: u8 = 11;
    /// The highest skill level.
    pub(crate) const MAX_SKILL: u8 = 5;

    /// Returns the game type for `map`, if the game has any. Fails if the chosen id is unknown.
    pub(crate) fn find_game_type(
        &self,
        game: &IdTech3Game,
        map: &LibraryMap,
    ) -> Result<Option<&'static GameType>> {
        let game_types = game.engine.spec.match_rules.game_types;
        let Some(id) = &self.game_type else {
            return Ok(map.game_types.first().copied().or(game_types.first()));
        };
        let is_match =
            |other: &&GameType| [other.id, other.label].iter().any(|name| name.eq_ignore_ascii_case(id));
        game_types.iter().find(is_match).map(Some).ok_or_else(|| {
            let ids: Vec<&str> = game_types.iter().map(|game_type| game_type.id).collect();
            let remedy =
                if ids.is_empty() { "It has none".into() } else { format!("Use one of: {}", ids.join(", ")) };
            Error::new_refused(format!("The game has no game type called {id}. {remedy}."))
        })
    }

    /// Returns the number of bots to add on `map` under `game_type`.
    pub(crate) fn get_bot_count(&self, map: &LibraryMap, game_type: Option<&GameType>) -> u8 {
        let suggested_count = match map.bot_names.len() {
            _ if game_type.is_some_and(|game_type| game_type.label == "Duel") => 1,
            0 => 3,
            count => count.min(Self::MAX_BOT_COUNT.into()) as u8,
        };
        if map.has_bots { self.bot_count.unwrap_or(suggested_count) } else { 0 }
    }

    /// Builds the engine's arguments. Fails if the engine would read the map's name as further commands.
    pub(crate) fn build_arguments(
        &self,
        game: &IdTech3Game,
        snapshot: &GameSnapshot,
        map: &LibraryMap,
    ) -> Result<Vec<OsString>> {
        let name = &map.name;
        let map_argument = to_argument(name).ok_or_else(|| {
            Error::new_refused(format!(
                "The map {name} cannot be started: the game reads its name as a command. Rename the map."
            ))
        })?;
        let game_type = self.find_game_type(game, map)?;
        let bot_count = self.get_bot_count(map, game_type);
        let mut arguments: Vec<String> = Vec::new();
        if let Some(game_type) = game_type {
            arguments.extend(["+set".into(), "g_gametype".into(), game_type.number.to_string()]);
        }
        if bot_count > 7 {
            arguments.extend(["+set".into(), "sv_maxclients".into(), (bot_count + 1).to_string()]);
        }
        arguments.extend(["+map".into(), map_argument]);
        if bot_count > 0 {
            for bot_name in list_bot_names(snapshot, map).iter().cycle().take(bot_count.into()) {
                arguments.extend(["+addbot".into(), bot_name.clone(), self.skill.to_string()]);
            }
        }
        Ok(arguments.into_iter().map(Into::into).collect())
    }
}

/// Returns `text` as one argument of an engine command, or `None` if no quoting can make it one.
fn to_argument(text: &str) -> Option<String> {
    if text.is_empty() || text.contains(|c: char| c.is_control() || "\";".contains(c)) || text.contains("//")
    {
        return None;
    }
    // The engine itself quotes an argument that contains a space.
    let needs_quotes = !text.contains(' ') && (text.contains(['+', '*']) || text.starts_with('-'));
    Some(if needs_quotes { format!("\"{text}\"") } else { text.into() })
}

/// Lists the installed bots as arguments, starting with those that `map` suggests.
fn list_bot_names(snapshot: &GameSnapshot, map: &LibraryMap) -> Vec<String> {
    let content = &snapshot.content;
    let directories = ["scripts/", "botfiles/"];
    let winners = content.iter_winners().map(|(_, entry)| entry).filter(|&entry| {
        let key = content.get_entry(entry).get_key();
        directories.iter().any(|prefix| content.rules().has_prefix(key, prefix.as_bytes()))
            && matches_patterns(BOT_LIST_PATTERNS, &fold_key(key))
    });
    let lists = snapshot.parse_entries(winners, |_, bytes| InfoBlock::parse_list(&bytes.unwrap_or_default()));
    let mut names: Vec<String> =
        lists.iter().flatten().filter_map(|bot| to_argument(bot.get_value("name"))).collect();
    names.sort_by_cached_key(|name| {
        (!map.bot_names.iter().any(|suggested| suggested.eq_ignore_ascii_case(name)), name.to_lowercase())
    });
    names.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
    names
}
