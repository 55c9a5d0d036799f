//! The list of games, which is stored in the user's configuration directory.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::cache::Cache;
use crate::deploy::{Disk, StoreLock};
use crate::error::Hint;
use crate::games::{GAME_KINDS, find_game_kind};
use crate::model::{GameConfig, GameKind, GameRoot, Host};
use crate::state::versioned::{self, VersionedFile};
use crate::{Error, IoContext, Result};

const SETTINGS_FILE_NAME: &str = "settings.ron";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SettingsFile {
    games: Vec<GameConfig>,
}

impl VersionedFile for SettingsFile {
    const VERSION: u32 = 1;
}

/// The installations that the user has added.
///
/// The list is read when the library opens. Each change takes a lock and reads the settings file again, so
/// several processes can share it.
#[derive(Clone)]
pub struct GameLibrary {
    directory: PathBuf,
    /// The derived-data cache: in the cache directory of the user, or below an explicit data directory.
    pub cache: Cache,
    /// The host on which games are detected. `None` with an explicit data directory.
    pub(crate) host: Option<Host>,
    /// The saved installations.
    pub games: Vec<GameConfig>,
    /// A warning from loading the settings file.
    pub(crate) notice: Option<String>,
}

impl GameLibrary {
    /// Opens the user's library or, with `data_directory`, the library in that directory without game
    /// detection.
    pub(crate) fn open(data_directory: Option<&Path>) -> Result<Self> {
        match data_directory {
            Some(directory) => Self::open_directory(directory, None),
            None => {
                let directories = directories::ProjectDirs::from("", "", "Pakstack").ok_or_else(|| {
                    Error::new_refused("You have no home folder for settings. Name one with --data-dir.")
                })?;
                let library = Self::open_directory(directories.config_dir(), Host::detect_current())?;
                Ok(Self { cache: Cache::new(directories.cache_dir().join("derived")), ..library })
            }
        }
    }

    /// Opens the library in `directory`, and detects games on `host` if there is one.
    pub fn open_directory(directory: &Path, host: Option<Host>) -> Result<Self> {
        let directory = std::path::absolute(directory).with_path_context("read", directory)?;
        let versioned::LoadedValue::<SettingsFile> { value, notice } =
            versioned::load_file(&directory.join(SETTINGS_FILE_NAME))?;
        Ok(Self { cache: Cache::new(directory.join("cache")), directory, host, games: value.games, notice })
    }

    /// Returns the directory of the settings file.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Returns the installations on the host that are not in the list yet.
    pub fn detect_games(&self) -> Vec<GameConfig> {
        let mut detected: Vec<GameConfig> = Vec::new();
        for config in self.host.iter().flat_map(|host| GAME_KINDS.iter().flat_map(|kind| (kind.detect)(host)))
        {
            if !self.games.iter().chain(&detected).any(|other| is_same_installation(&config, other)) {
                let name = generate_unique_name(&config.name, self.games.iter().chain(&detected));
                detected.push(GameConfig { name, ..config });
            }
        }
        detected
    }

    /// Returns the game called `name` or, without `name`, the only game. Falls back to the detected games.
    pub(crate) fn select_game_by_name(&self, name: Option<&str>) -> Result<GameConfig> {
        let is_match = |game: &&GameConfig| name.is_none_or(|name| is_same_name(&game.name, name));
        let mut known_games = self.games.clone();
        if !known_games.iter().any(|game| is_match(&game)) {
            known_games.extend(self.detect_games());
        }
        let names = known_games.iter().map(|game| game.name.as_str()).collect::<Vec<_>>().join(", ");
        match (&known_games.iter().filter(is_match).collect::<Vec<_>>()[..], name) {
            ([game], _) => Ok((*game).clone()),
            _ if known_games.is_empty() => {
                Err(Error::new_refused("There are no games yet.").with_hint(Hint::AddGame))
            }
            (_, Some(name)) => {
                Err(Error::new_refused(format!("There is no game called {name}. The games are: {names}.")))
            }
            (_, None) => Err(Error::new_refused(format!("Choose a game with --game: {names}."))),
        }
    }

    /// Like [`Self::select_game_by_name`], but `name` may also be a part of the name of exactly one game.
    pub fn select_game(&self, name: Option<&str>) -> Result<GameConfig> {
        self.select_game_by_name(name).or_else(|error| {
            let substring = name.unwrap_or_default().to_lowercase();
            let mut games: Vec<_> = self.games.iter().cloned().chain(self.detect_games()).collect();
            games.retain(|game| !substring.is_empty() && game.name.to_lowercase().contains(&substring));
            <[GameConfig; 1]>::try_from(games).map(|[game]| game).map_err(|_| error)
        })
    }

    /// Finds a saved game with the same first root as `config`. That root contains the store.
    pub(crate) fn find_game_sharing_root(&self, config: &GameConfig) -> Option<&GameConfig> {
        let get_canonical_home = |config: &GameConfig| {
            config.get_root(find_game_kind(&config.kind).ok()?.roles.first()?.name)?.canonicalize().ok()
        };
        let home_directory = get_canonical_home(config)?;
        self.games.iter().find(|other| get_canonical_home(other).as_ref() == Some(&home_directory))
    }

    /// Returns `base_name`, with a number appended if a saved game has that name.
    pub(crate) fn generate_unique_name(&self, base_name: &str) -> String {
        generate_unique_name(base_name, self.games.iter())
    }

    /// Adds `config`, or replaces the game called `replaced_name` with it.
    pub fn save_game(&mut self, mut config: GameConfig, replaced_name: Option<&str>) -> Result<()> {
        for root in &mut config.roots {
            root.path = std::path::absolute(&root.path).with_path_context("read", &root.path)?;
        }
        find_game_kind(&config.kind)?.validate_config(&config)?;
        self.update_games(|games| {
            let replaced_index =
                replaced_name.and_then(|name| games.iter().position(|game| is_same_name(&game.name, name)));
            if games
                .iter()
                .enumerate()
                .any(|(index, game)| Some(index) != replaced_index && is_same_name(&game.name, &config.name))
            {
                return Err(Error::new_refused(format!(
                    "There is already a game called {}. Choose another name.",
                    config.name
                )));
            }
            match replaced_index {
                Some(index) => games[index] = config,
                None => games.push(config),
            }
            Ok(())
        })
    }

    /// Removes the game `name` from the list. Its files and its store are not changed.
    pub(crate) fn remove_game(&mut self, name: &str) -> Result<()> {
        self.update_games(|games| {
            let index = games.iter().position(|game| is_same_name(&game.name, name));
            let index = index
                .ok_or_else(|| Error::new_refused(format!("There is no game called {name} in the list.")))?;
            games.remove(index);
            Ok(())
        })
    }

    /// Applies `edit` to the list in the settings file, which is read again under the lock.
    fn update_games(&mut self, edit: impl FnOnce(&mut Vec<GameConfig>) -> Result<()>) -> Result<()> {
        let path = self.directory.join(SETTINGS_FILE_NAME);
        let lock = StoreLock::acquire(&self.directory, &Disk::default())?;
        let mut settings: SettingsFile = versioned::load_file(&path)?.value;
        edit(&mut settings.games)?;
        lock.run_transaction(|transaction| transaction.apply_plan(versioned::plan_save(&path, &settings)?))?;
        self.games = settings.games;
        Ok(())
    }
}

/// Returns whether `a` and `b` describe one installation. Several games may share a home directory, so that
/// alone is sufficient only if one of them has no other root and their settings agree.
fn is_same_installation(a: &GameConfig, b: &GameConfig) -> bool {
    let home_role = find_game_kind(&a.kind).ok().and_then(|kind| kind.roles.first()).map(|role| role.name);
    let canonicalize_path = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let is_shared = |root: &&GameRoot| {
        b.roots.iter().any(|other| canonicalize_path(&root.path) == canonicalize_path(&other.path))
    };
    let is_home_sufficient = (a.roots.len() == 1 || b.roots.len() == 1)
        && a.settings.iter().all(|(key, value)| b.settings.get(key).is_none_or(|other| other == value));
    a.kind == b.kind
        && a.roots.iter().filter(is_shared).any(|root| is_home_sufficient || Some(&*root.role) != home_role)
}

fn is_same_name(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

fn generate_unique_name<'a>(base_name: &str, games: impl Iterator<Item = &'a GameConfig> + Clone) -> String {
    let mut names =
        std::iter::once(base_name.into()).chain((2..).map(|number| format!("{base_name} {number}")));
    names.find(|name: &String| !games.clone().any(|game| is_same_name(&game.name, name))).unwrap_or_default()
}

/// Derives the config of the installation at `directory`. With `kind`, only that kind is tried.
pub fn identify_game(directory: &Path, kind: Option<&GameKind>, host: Option<&Host>) -> Result<GameConfig> {
    let directory = std::path::absolute(directory)
        .and_then(|directory| directory.metadata().map(|_| directory))
        .with_path_context("read", directory)?;
    let directory = if directory.is_file() { directory.parent().unwrap_or(&directory) } else { &directory };
    let host = host.cloned().unwrap_or_else(Host::new_empty);
    let mut kinds = GAME_KINDS.iter().filter(|candidate| kind.is_none_or(|kind| kind.id == candidate.id));
    kinds.find_map(|kind| (kind.recognize)(directory, &host)).ok_or_else(|| {
        let expected_title = kind.map_or("a supported game", |kind| kind.title);
        Error::new_invalid(
            directory,
            format!(
                "this does not look like {expected_title}. Choose the folder that the game is installed in."
            ),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generate_unique_name_appends_number_when_name_exists_in_any_case() {
        let games =
            ["arena", "Arena 2"].map(|name| GameConfig { name: name.into(), ..GameConfig::default() });
        assert_eq!(generate_unique_name("Arena", games.iter()), "Arena 3");
        assert_eq!(generate_unique_name("Other", games.iter()), "Other");
    }
}
