//! Executes each script in ioquake3, which verifies the content that the engine reads from the patch pak.

use pakstack::manager::OpenGame;

use crate::support::order_fixture::{build_game_config, read_winner_contents};
use crate::support::random_sequence::run_pak_sequence;
use crate::support::{Sandbox, engine};

fn assert_engine_loads_winners(game: &OpenGame) {
    let keys = (0..8).map(|number| format!("scripts/key{number}.cfg"));
    let output = engine::run_console_commands(
        &game.config,
        &keys.clone().map(|key| format!("exec {key}")).collect::<Vec<_>>(),
    );
    let echoed_lines: Vec<&str> =
        output.lines().filter(|line| line.starts_with("loaded ")).map(str::trim).collect();
    let winner_contents = read_winner_contents(&game.snapshot);
    let scripts = keys.filter_map(|key| str::from_utf8(winner_contents.get(&key)?).ok());
    let expected: Vec<&str> = scripts.map(|script| script.trim_start_matches("echo ").trim()).collect();
    assert!(!expected.is_empty());
    assert_eq!(echoed_lines, expected, "{output}");
}

fn run_engine_sequence(fs_game: &str, seed: u64) {
    let sandbox = Sandbox::new();
    let format_script =
        |number: u8, origin: &str| format!("echo loaded scripts/key{number}.cfg from {origin}\n");
    sandbox.write_file("game/base/baseoa/default.cfg", "// The engine needs one to start.\n");
    sandbox.write_file("game/base/baseoa/scripts/key0.cfg", format_script(0, "loose"));
    sandbox.write_file("game/home/baseoa/scripts/key1.cfg", format_script(1, "loose"));
    sandbox.write_file("game/home/baseoa/m.pk3dir/scripts/key2.cfg", format_script(2, "pk3dir"));
    sandbox.write_zip("game/home/baseoa/n.pk3", &[("scripts/key2.cfg", format_script(2, "stored"))]);
    let config = build_game_config(&sandbox, "quake3", &["home", "base"])
        .with_setting("basegame", "baseoa")
        .with_setting("fs_game", fs_game);
    run_pak_sequence(&sandbox, &config, "base/baseoa/pak0.pk3", seed, 80, &assert_engine_loads_winners);
}

#[test]
#[ignore = "needs the openarena-server package"]
fn engine_loads_winners_after_random_actions_in_base_game() {
    run_engine_sequence("", 10);
}

#[test]
#[ignore = "needs the openarena-server package"]
fn engine_loads_winners_after_random_actions_in_mod_directory() {
    run_engine_sequence("mod", 11);
}
