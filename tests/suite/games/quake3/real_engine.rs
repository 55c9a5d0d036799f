//! Compares winners with the `which` command of a running ioquake3 server.

use pakstack::analysis::ModCounts;
use pakstack::intents::SetEnabled;
use pakstack::manager::Action;
use pakstack::model::GameConfig;
use pakstack::resolver::LayerOrigin;

use crate::support::pak_games::build_openarena_config;
use crate::support::{Sandbox, commit_action, commit_intent, engine, open_game};

#[test]
#[ignore = "needs openarena-server"]
fn lookup_matches_engine_for_every_openarena_path() {
    for fs_game in ["", "missionpack"] {
        let sandbox = Sandbox::new();
        let config = build_openarena_config(&sandbox)
            .with_root("base", engine::OPENARENA_DIRECTORY)
            .with_setting("fs_game", fs_game);
        let snapshot = open_game(&config).snapshot;
        let entries = snapshot.content.iter_layers().flat_map(|(_, layer)| layer.entries.iter());
        let mut paths: Vec<String> = entries.map(|entry| entry.get_key().to_string()).collect();
        paths.sort();
        paths.dedup();
        assert!(paths.len() > 4000, "only {} paths", paths.len());
        assert_eq!(
            engine::compute_expected_paths(&snapshot, &paths),
            engine::query_winner_paths(&config, &paths)
        );
        assert_eq!(ModCounts::from_snapshot(&snapshot).mod_count, 0, "every pak is recognised as stock");
    }
}

fn create_random_game(sandbox: &Sandbox, paths: &[String], rng: &mut fastrand::Rng) -> GameConfig {
    const NAMES: [&str; 10] =
        ["a", "Z", "_x", "~y", "pak9", "pak10", "pak6", "pak6-patch", "map (1)", "über"];
    sandbox.write_file("base/baseoa/default.cfg", "//");
    for directory in ["home/baseoa", "base/baseoa", "home/mod", "base/mod", "home/idle"] {
        for name in rng.choose_multiple(NAMES, 4) {
            let count = rng.usize(1..6);
            let suffix = if rng.usize(..4) == 0 { ".disabled" } else { "" };
            let files: Vec<(&str, &str)> =
                rng.choose_multiple(paths, count).into_iter().map(|path| (path.as_str(), name)).collect();
            if rng.usize(..4) == 0 {
                for (path, _) in &files {
                    sandbox.write_file(format!("{directory}/{name}.pk3dir{suffix}/{path}"), name);
                }
            } else {
                sandbox.write_zip(format!("{directory}/{name}.pk3{suffix}"), &files);
            }
        }
        sandbox.write_file(format!("{directory}/{}", rng.choice(paths).unwrap()), directory);
    }
    build_openarena_config(sandbox).with_setting("fs_game", if rng.bool() { "mod" } else { "" })
}

#[test]
#[ignore = "needs openarena-server"]
fn set_enabled_matches_engine_in_random_installations() {
    let paths: Vec<String> =
        (0..8).flat_map(|number| [format!("gfx/f{number}.tga"), format!("GFX/F{number}.tga")]).collect();
    for seed in 0..8 {
        let sandbox = Sandbox::new();
        let mut rng = fastrand::Rng::with_seed(seed);
        let config = create_random_game(&sandbox, &paths, &mut rng);
        let mut game = open_game(&config);
        let initial_winners = engine::query_winner_paths(&config, &paths);
        for _ in 0..5 {
            let mods = game
                .snapshot
                .game
                .layers()
                .iter()
                .filter(|layer| layer.origin == LayerOrigin::Mod)
                .map(|layer| layer.id.clone());
            let change = SetEnabled { mods: rng.choose_multiple(mods, 6), enabled: rng.bool() };
            commit_intent(&mut game, change);
            assert_eq!(
                engine::compute_expected_paths(&game.snapshot, &paths),
                engine::query_winner_paths(&config, &paths),
                "seed {seed}"
            );
        }
        commit_action(&mut game, Action::Restore);
        assert_eq!(engine::query_winner_paths(&config, &paths), initial_winners, "seed {seed}");
    }
}
