//! The winning definition of every key.

use std::borrow::Cow;
use std::collections::HashMap;

use super::definition::Definition;
use super::land::Land;
use super::start::find_starting_land;
use super::{Yuuki, replacement};
use crate::Result;
use crate::model::Resolution;
use crate::resolver::EntryRef;

/// The winner of one key.
pub struct WinningDefinition<'a> {
    /// The winning entry.
    pub(crate) entry: EntryRef,
    /// The parsed content of `entry`.
    pub(crate) definition: Cow<'a, Definition>,
}

/// The winners of all keys, in load order and indexed by key.
pub struct WinningDefinitions<'a> {
    /// Ordered by where the game would first load each key if the mods were enabled in its own options.
    definitions: Vec<WinningDefinition<'a>>,
    indices_by_key: HashMap<String, usize>,
}

impl Yuuki {
    /// Returns the definition of `entry`. A replacement is read from disk; any other comes from the scan.
    pub(crate) fn load_definition<'a>(
        &'a self,
        resolution: &Resolution,
        entry: EntryRef,
    ) -> Result<Cow<'a, Definition>> {
        match self.get_definitions(resolution.get_entry_layer(entry)).get(entry.index as usize) {
            Some(definition) => Ok(Cow::Borrowed(definition)),
            None => replacement::read_definition(resolution, entry).map(Cow::Owned),
        }
    }

    /// Returns the winning definition of every key of `resolution`.
    pub fn collect_winners<'a>(&'a self, resolution: &Resolution) -> Result<WinningDefinitions<'a>> {
        let content = &resolution.content;
        let mut winners = WinningDefinitions { definitions: Vec::new(), indices_by_key: HashMap::new() };
        let mut visited = vec![false; content.get_key_capacity()];
        let ascending_layers =
            content.order().iter().rev().filter(|&&layer| content.get_layer_state(layer).is_active());
        // A group pin may select a key that only a disabled layer contains.
        let mut pinned_keys: Vec<_> = content.group_pins().keys().collect();
        pinned_keys.sort_by_key(|&&key| content.get_key_text(key));
        for &key in ascending_layers.flat_map(|&layer| content.get_layer_keys(layer)).chain(pinned_keys) {
            if visited[key.to_index()] {
                continue;
            }
            visited[key.to_index()] = true;
            if let Some(entry) = content.get_winner(key) {
                let definition = self.load_definition(resolution, entry)?;
                winners.indices_by_key.insert(definition.key.clone(), winners.definitions.len());
                winners.definitions.push(WinningDefinition { entry, definition });
            }
        }
        Ok(winners)
    }
}

impl<'a> WinningDefinitions<'a> {
    /// Iterates over the winners in load order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &WinningDefinition<'a>> {
        self.definitions.iter()
    }

    /// Returns the winner of `key`.
    pub(crate) fn get(&self, key: &str) -> Option<&WinningDefinition<'a>> {
        self.indices_by_key.get(key).map(|&index| &self.definitions[index])
    }

    /// Iterates over the winning lands in load order.
    pub(crate) fn iter_lands(&self) -> impl Iterator<Item = (&WinningDefinition<'a>, &Land)> {
        self.iter().filter_map(|winner| Some((winner, winner.definition.as_land()?)))
    }

    /// Returns the land in which a new game starts.
    pub fn find_starting_land(&self) -> Option<(&WinningDefinition<'a>, &Land)> {
        let name =
            find_starting_land(&self.iter_lands().map(|(_, land)| land.name.as_str()).collect::<Vec<_>>())?;
        self.iter_lands().find(|(_, land)| land.name == name)
    }
}
