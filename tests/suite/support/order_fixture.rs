//! Small pak games for order and patch tests, and readers of what their deployed files resolve to.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pakstack::Progress;
use pakstack::games::find_game_kind;
use pakstack::intents::{MoveMods, MoveTarget, PinKey};
use pakstack::manager::{Action, OpenGame};
use pakstack::model::{GameConfig, GameSnapshot, Intent};
use pakstack::resolver::ModId;

use crate::support::{Sandbox, open_game, read_file_tree};

pub const KEY: &str = "gfx/a.tga";

/// Builds a config of `kind` with the root `game/ROLE` in `sandbox` for each of `roles`.
pub fn build_game_config(sandbox: &Sandbox, kind: &str, roles: &[&str]) -> GameConfig {
    let config = GameConfig::new(find_game_kind(kind).unwrap(), "Game");
    roles.iter().fold(config, |config, role| config.with_root(role, sandbox.resolve_path("game").join(role)))
}

/// Writes the pak `game/PATH`, in which the content of each of `keys` is the pak's file name.
pub fn write_pak(sandbox: &Sandbox, path: &str, keys: &[&str]) -> PathBuf {
    let name = path.rsplit('/').next().unwrap();
    sandbox.write_zip(format!("game/{path}"), &keys.iter().map(|&key| (key, name)).collect::<Vec<_>>())
}

/// Creates Quake 3 with the stock `pak0.pk3` and three mods, of which `c.pk3` is highest. All have [`KEY`].
pub fn create_three_mod_game() -> (Sandbox, GameConfig) {
    let sandbox = Sandbox::new();
    write_pak(&sandbox, "base/baseq3/pak0.pk3", &[KEY, "default.cfg"]);
    for name in ["a", "b", "c"] {
        write_pak(&sandbox, &format!("home/baseq3/{name}.pk3"), &[KEY, &format!("only/{name}.tga")]);
    }
    let config = build_game_config(&sandbox, "quake3", &["home", "base"]);
    sandbox.add_game(&config);
    (sandbox, config)
}

pub fn build_move_intent(name: &str, target: MoveTarget) -> MoveMods {
    MoveMods::from_mod(&ModId::new(name), target)
}

pub fn build_pin_intent(key: &str, name: &str) -> PinKey {
    PinKey { key: key.into(), layer: ModId::new(name) }
}

pub fn list_layer_names(snapshot: &GameSnapshot) -> Vec<&str> {
    snapshot.content.iter_layers().map(|(_, layer)| layer.name.as_str()).collect()
}

/// Asserts that `intent` fails without changing files or profiles, and returns the error message.
#[track_caller]
pub fn expect_refusal(sandbox: &Sandbox, game: &mut OpenGame, intent: impl Intent + 'static) -> String {
    let before = (read_file_tree(&sandbox.resolve_path("game")), game.snapshot.profiles.clone());
    let message =
        game.commit_action(Action::from_intent(intent), &Progress::default()).unwrap_err().to_string();
    assert!(
        before == (read_file_tree(&sandbox.resolve_path("game")), game.snapshot.profiles.clone()),
        "{message}"
    );
    message
}

/// Returns the paths of the patch paks, relative to `game`.
pub fn list_patch_paths(sandbox: &Sandbox) -> Vec<String> {
    let paths = read_file_tree(&sandbox.resolve_path("game"))
        .into_keys()
        .map(|path| path.to_string_lossy().replace('\\', "/"));
    paths.filter(|path| path.contains("pakstack-")).collect()
}

/// Returns the content of every winner, by lower-case key.
pub fn read_winner_contents(snapshot: &GameSnapshot) -> BTreeMap<String, Vec<u8>> {
    let read_winner = |(key, entry)| {
        (
            snapshot.content.get_key_text(key).to_string().to_lowercase().replace('\\', "/"),
            snapshot.read_entry(entry, 1 << 28).unwrap(),
        )
    };
    snapshot.content.iter_winners().map(read_winner).collect()
}

/// Copies the game without its `.pakstack` store, so that only the files and the engine's rules select
/// winners.
pub fn copy_without_store(config: &GameConfig) -> (Sandbox, OpenGame) {
    let copy = Sandbox::new();
    let mut config = config.clone();
    for root in &mut config.roots {
        if root.path.exists() {
            for (path, content) in read_file_tree(&root.path) {
                copy.write_file(PathBuf::from(&root.role).join(path), content);
            }
        }
        root.path = copy.resolve_path(&root.role);
    }
    let game = open_game(&config);
    (copy, game)
}

/// Asserts that the deployed files resolve to the snapshot's content for every key. Returns that of `key`.
#[track_caller]
pub fn read_deployed_text(game: &OpenGame, key: &str) -> String {
    let (_sandbox, stateless_game) = copy_without_store(&game.config);
    let deployed_contents = read_winner_contents(&stateless_game.snapshot);
    assert_eq!(deployed_contents, read_winner_contents(&game.snapshot));
    String::from_utf8_lossy(&deployed_contents[key]).into()
}
