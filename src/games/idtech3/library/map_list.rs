//! Lists the maps of a game or of one mod, with what their arena files and levelshots say.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::info_list::InfoBlock;
use super::{GameType, MatchRules};
use crate::games::idtech3::IdTech3Game;
use crate::games::idtech3::maps::is_map;
use crate::model::{GameSnapshot, matches_patterns};
use crate::resolver::{Availability, EntryRef, LayerId, fold_key};

const CACHE_NAMESPACE: &str = "arenas-1";
const ARENA_PATTERNS: &[&str] = &["scripts/*.arena", "scripts/arenas.txt"];
const LEVELSHOT_EXTENSIONS: [&str; 4] = ["tga", "jpg", "png", "jpeg"];

/// One map, as the copy that the game loads or would load.
#[derive(Clone, Debug)]
pub(crate) struct LibraryMap {
    /// The argument of the engine's `map` command.
    pub(crate) name: String,
    /// The compiled map.
    pub(crate) entry: EntryRef,
    /// The title in its arena file.
    pub(crate) long_name: Option<String>,
    /// The author in its arena file.
    pub(crate) author: Option<String>,
    /// The game types in its arena file.
    pub(crate) game_types: Vec<&'static GameType>,
    /// The bots that its arena file suggests.
    pub(super) bot_names: Vec<String>,
    /// Whether it has a bot navigation file.
    pub(crate) has_bots: bool,
    /// Its levelshot.
    pub(crate) picture: Option<EntryRef>,
}

impl LibraryMap {
    /// Returns the stated title, or else the name.
    pub(crate) fn get_title(&self) -> &str {
        self.long_name.as_deref().unwrap_or(&self.name)
    }

    /// Returns the key of its annotation.
    pub(crate) fn get_annotation_key(&self) -> String {
        format!("map:{}", self.name.to_lowercase())
    }

    /// Returns whether the user marked it as a favourite.
    pub(crate) fn is_favourite(&self, snapshot: &GameSnapshot) -> bool {
        let annotation = snapshot.profiles.annotations.get(&self.get_annotation_key());
        annotation.is_some_and(|annotation| annotation.is_favourite)
    }

    /// Returns the mod that must be enabled before the game can load the map.
    pub(crate) fn find_disabled_layer(&self, snapshot: &GameSnapshot) -> Option<LayerId> {
        let content = &snapshot.content;
        content.get_winner(content.get_entry_key(self.entry)).is_none().then_some(self.entry.layer)
    }
}

/// Lists each map once, sorted by title. The maps of disabled mods are included, but not those of layers that
/// the game would not use.
pub(crate) fn list_maps(game: &IdTech3Game, snapshot: &GameSnapshot) -> Vec<LibraryMap> {
    let content = &snapshot.content;
    let mut layers = content.order().to_vec();
    layers.retain(|&id| !matches!(content.get_layer_state(id).availability, Availability::Unused(_)));
    layers.sort_by_key(|&id| !content.get_layer_state(id).enabled);
    let index = MapIndex::read(snapshot, &layers, true);
    let mut maps = index.build_maps(game.engine.spec.match_rules, |entry| {
        content.get_winner(content.get_entry_key(entry)).unwrap_or(entry)
    });
    maps.sort_by_cached_key(|map| map.get_title().to_lowercase());
    maps
}

/// The files that describe maps, among some layers.
pub(super) struct MapIndex<'a> {
    snapshot: &'a GameSnapshot,
    /// The preferred copy of each map, by folded key.
    maps: BTreeMap<Vec<u8>, EntryRef>,
    /// The copies of each levelshot and navigation file by folded key, the preferred one first.
    companions: HashMap<Vec<u8>, Vec<EntryRef>>,
    /// The arena blocks of each lower-case map name, the preferred one first.
    arenas: HashMap<String, Vec<(LayerId, InfoBlock)>>,
    /// Whether an arena file could not be read.
    pub(super) is_incomplete: bool,
}

impl<'a> MapIndex<'a> {
    /// Indexes `layers`, the preferred one first. With `is_cached`, their arena files are one cache value.
    pub(super) fn read(snapshot: &'a GameSnapshot, layers: &[LayerId], is_cached: bool) -> Self {
        let mut maps = BTreeMap::new();
        let mut companions: HashMap<_, Vec<_>> = HashMap::default();
        let mut arena_entries = Vec::new();
        for &layer in layers {
            for entry in snapshot.content.get_layer(layer).entries.iter() {
                // The first letter excludes most keys without an allocation.
                let first_letter = entry.get_key().first().map(u8::to_ascii_lowercase);
                if !matches!(first_letter, Some(b'b' | b'l' | b'm' | b's'))
                    || entry.get_exclusion_reason().is_some()
                {
                    continue;
                }
                let key = fold_key(entry.get_key());
                let entry = EntryRef { layer, index: entry.index() as u32 };
                if is_map(&key) {
                    maps.entry(key).or_insert(entry);
                } else if matches_patterns(ARENA_PATTERNS, &key) {
                    arena_entries.push(entry);
                } else if matches_patterns(&["levelshots/*", "maps/*.aas", "botroutes/*"], &key) {
                    companions.entry(key).or_default().push(entry);
                }
            }
        }
        let (mut files, is_incomplete) = read_arena_files(snapshot, &arena_entries, is_cached);
        let mut arenas: HashMap<_, Vec<_>> = HashMap::default();
        for entry in arena_entries {
            for block in files.remove(&entry).unwrap_or_default() {
                arenas.entry(block.get_value("map").to_lowercase()).or_default().push((entry.layer, block));
            }
        }
        Self { snapshot, maps, companions, arenas, is_incomplete }
    }

    /// Builds each map from the copy that `select_copy` returns for its preferred entry.
    pub(super) fn build_maps(
        &self,
        rules: &MatchRules,
        select_copy: impl Fn(EntryRef) -> EntryRef,
    ) -> Vec<LibraryMap> {
        self.maps.values().map(|&entry| self.build_map(rules, select_copy(entry))).collect()
    }

    fn build_map(&self, rules: &MatchRules, entry: EntryRef) -> LibraryMap {
        let content = &self.snapshot.content;
        let key = content.get_entry(entry).get_key();
        let name = String::from_utf8_lossy(&key["maps/".len()..key.len() - ".bsp".len()]).replace('\\', "/");
        let find_copies =
            |key: String| self.companions.get(&fold_key(key.as_bytes())).into_iter().flatten().copied();

        let blocks = self.arenas.get(&name.to_lowercase()).into_iter().flatten();
        let missing_block = InfoBlock::default();
        let arena =
            blocks.min_by_key(|(layer, _)| *layer != entry.layer).map_or(&missing_block, |(_, block)| block);
        let type_names = arena.get_value("type").to_lowercase();
        let is_listed =
            |game_type: &&GameType| type_names.split_whitespace().any(|word| word == game_type.id);
        let levelshots = LEVELSHOT_EXTENSIONS
            .iter()
            .flat_map(|extension| find_copies(format!("levelshots/{name}.{extension}")));
        let is_loaded =
            |file: EntryRef| file.layer == entry.layer || content.get_layer_state(file.layer).enabled;
        LibraryMap {
            entry,
            long_name: arena.find_text("longname"),
            author: arena.find_text("author"),
            game_types: rules.game_types.iter().filter(is_listed).collect(),
            bot_names: arena.get_value("bots").split_whitespace().map(String::from).collect(),
            has_bots: rules.navigation_key.is_some_and(|[prefix, suffix]| {
                find_copies(format!("{prefix}{name}{suffix}")).any(is_loaded)
            }),
            picture: levelshots.min_by_key(|levelshot| levelshot.layer != entry.layer),
            name,
        }
    }
}

/// Parses the arena files `entries`, and returns their blocks and whether any could not be read.
fn read_arena_files(
    snapshot: &GameSnapshot,
    entries: &[EntryRef],
    is_cached: bool,
) -> (HashMap<EntryRef, Vec<InfoBlock>>, bool) {
    let parse_files = |entries: &[EntryRef]| {
        snapshot.parse_entries(entries.iter().copied(), |entry, bytes| {
            (entry, bytes.ok().map(|bytes| InfoBlock::parse_list(&bytes)))
        })
    };
    // The order of the CRCs does not depend on the profile, so toggling a mod keeps the cache key.
    let get_crc = |entry: &EntryRef| snapshot.content.get_entry(*entry).get_crc().filter(|_| is_cached);
    let (mut hashed, unhashed): (Vec<EntryRef>, Vec<EntryRef>) =
        entries.iter().partition(|entry| get_crc(entry).is_some());
    hashed.sort_by_key(get_crc);
    let mut files = parse_files(&unhashed);
    if !hashed.is_empty() {
        let key: Vec<_> = hashed.iter().map(get_crc).collect();
        let result = snapshot.cache.get_or_compute(CACHE_NAMESPACE, &key, || {
            let mut files: HashMap<_, _> = parse_files(&hashed).into_iter().collect();
            let lists: Vec<_> = hashed.iter().map(|entry| files.remove(entry).flatten()).collect();
            if lists.iter().all(Option::is_some) { Ok(lists) } else { Err(lists) }
        });
        files.extend(hashed.into_iter().zip(result.unwrap_or_else(|lists| lists)));
    }
    let is_incomplete = files.iter().any(|(_, blocks)| blocks.is_none());
    (files.into_iter().filter_map(|(entry, blocks)| Some((entry, blocks?))).collect(), is_incomplete)
}
