//! Temporary copies of the demo games, and a sequence of actions that applies to each.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use pakstack::Progress;
use pakstack::demo::DemoLibrary;
use pakstack::intents::profile::ChangeProfiles;
use pakstack::intents::{InstallMods, MoveMods, MoveTarget, PinKey, RemoveMods, ReplaceKeys, SetEnabled};
use pakstack::manager::Action;
use pakstack::model::{GameConfig, GameSnapshot};
use pakstack::resolver::{KeyStatus, LayerOrigin, ModId};
use tempfile::TempDir;

use crate::support::{open_game, read_file_tree};

/// The demo library, generated once per test process.
static DEMO: LazyLock<DemoLibrary> = LazyLock::new(|| {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("demo");
    fs::remove_dir_all(&directory).ok();
    DemoLibrary::generate(Some(&directory), &Progress::default()).unwrap()
});

/// A copy of one demo game in the `game` subdirectory of a temporary directory.
pub struct GameFixture {
    directory: TempDir,
    pub config: GameConfig,
}

/// The state that a user can observe: the game's files, the winners, and the undo and redo lengths.
#[derive(PartialEq)]
pub struct ObservableState {
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    winners: BTreeMap<String, String>,
    history_lengths: (usize, usize),
}

impl GameFixture {
    pub fn create_for_each_game() -> impl Iterator<Item = Self> {
        DEMO.library.games.iter().map(|config| {
            let games_directory = DEMO.library.directory().join("Games");
            let source_directory = config.roots[0]
                .path
                .ancestors()
                .find(|directory| directory.parent() == Some(&games_directory))
                .unwrap();
            Self::copy_from_directory(source_directory, config)
        })
    }

    fn copy_from_directory(source: &Path, config: &GameConfig) -> Self {
        // Syncs are much faster on tmpfs, and power failures are simulated.
        let directory = TempDir::new_in("/dev/shm").or_else(|_| TempDir::new()).unwrap();
        let map_path = |path: &Path| directory.path().join("game").join(path.strip_prefix(source).unwrap());
        for entry in walkdir::WalkDir::new(source).into_iter().map(Result::unwrap) {
            if entry.file_type().is_dir() {
                fs::create_dir(map_path(entry.path())).unwrap();
            } else {
                fs::copy(entry.path(), map_path(entry.path())).unwrap();
                let copy = fs::File::options().write(true).open(map_path(entry.path())).unwrap();
                copy.set_modified(entry.metadata().unwrap().modified().unwrap()).unwrap();
            }
        }
        let config = config
            .roots
            .iter()
            .fold(config.clone(), |config, root| config.with_root(&root.role, map_path(&root.path)));
        Self { directory, config }
    }

    pub fn create_copy(&self) -> Self {
        Self::copy_from_directory(&self.get_game_directory(), &self.config)
    }

    pub fn get_game_directory(&self) -> PathBuf {
        self.resolve_path("game")
    }

    pub fn resolve_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn read_observable_state(&self) -> ObservableState {
        let game = open_game(&self.config);
        let content = &game.snapshot.content;
        let winners = content.iter_winners().map(|(key, entry)| {
            (content.get_key_text(key).to_string(), game.snapshot.get_entry_layer(entry).id.to_string())
        });
        ObservableState {
            files: read_file_tree(&self.get_game_directory()),
            winners: winners.collect(),
            history_lengths: (game.state.undo.len(), game.state.redo.len()),
        }
    }

    /// Builds a `pakstack` command with `args`, whose settings contain only this game.
    pub fn build_command(&self, args: &[String]) -> std::process::Command {
        let mut library =
            pakstack::manager::GameLibrary::open_directory(&self.resolve_path("settings"), None).unwrap();
        if library.games.is_empty() {
            library.save_game(self.config.clone(), None).unwrap();
        }
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_pakstack"));
        command.arg("--data-dir").arg(self.resolve_path("settings")).args(args);
        command
    }
}

/// Finds the conflict with the highest-ranked winning mod. Returns the winner's id, the key, and the id of
/// the second candidate's layer.
pub fn find_top_conflict(snapshot: &GameSnapshot) -> (String, String, String) {
    let content = &snapshot.content;
    let mut conflicts: Vec<_> = content
        .iter_winners()
        .filter(|&(key, _)| content.get_key_status(key) == KeyStatus::Conflict)
        .collect();
    conflicts.retain(|&(_, winner)| snapshot.get_entry_layer(winner).origin == LayerOrigin::Mod);
    let (key, winner) = conflicts
        .into_iter()
        .min_by_key(|&(key, winner)| (content.get_rank(winner.layer), content.get_key_text(key)))
        .unwrap();
    let loser = content.list_candidates(key)[1].entry;
    (
        snapshot.get_entry_layer(winner).id.to_string(),
        content.get_key_text(key).to_string(),
        snapshot.get_entry_layer(loser).id.to_string(),
    )
}

/// Returns one named action of every kind. Each depends on the state that the previous ones produce.
pub fn build_action_sequence(fixture: &GameFixture) -> Vec<(&'static str, Action)> {
    let snapshot = open_game(&fixture.config).snapshot;
    let (winner, key, loser) = find_top_conflict(&snapshot);
    let winner = ModId::new(winner);
    let loser = ModId::new(loser);
    let layer = snapshot.content.get_layer(snapshot.content.find_layer_id(&winner).unwrap());

    let replacement_path = fixture.resolve_path("own file");
    let masked_entry = snapshot.content.list_candidates(snapshot.content.find_key(&key).unwrap())[1].entry;
    fs::write(&replacement_path, snapshot.read_entry(masked_entry, u64::MAX).unwrap()).unwrap();
    let download = fixture.resolve_path(&layer.name);
    if layer.path.is_dir() {
        pakstack::formats::download::pack_directory(&layer.path, &download, &Progress::default()).unwrap();
    } else {
        std::fs::copy(&layer.path, &download).unwrap();
    }
    vec![
        ("disable", Action::from_intent(SetEnabled::from_mod(&winner, false))),
        ("undo", Action::Undo),
        ("pin", Action::from_intent(PinKey { key: key.clone(), layer: loser })),
        ("replace", Action::from_intent(ReplaceKeys(vec![(key, replacement_path)]))),
        ("move", Action::from_intent(MoveMods { mods: vec![winner.clone()], target: MoveTarget::Bottom })),
        ("remove", Action::from_intent(RemoveMods(vec![winner]))),
        ("install", Action::from_intent(InstallMods::new([download]))),
        ("new profile", Action::from_intent(ChangeProfiles::Create("Other".into()))),
        ("restore", Action::Restore),
        ("undo restore", Action::Undo),
    ]
}
