//! Lookups recorded from the OpenSpades engine.

use pakstack::games::openspades;
use pakstack::model::GameConfig;
use pakstack::resolver::LayerOrigin;
use serde_json::Value;

use crate::support::open_game;
use crate::support::recorded_cases::{assert_winner, create_case_game, parse_cases};

fn load_openspades_cases() -> Vec<Value> {
    parse_cases(include_str!("../../../cases/openspades.json"))
}

fn build_linux_config() -> GameConfig {
    GameConfig::new(&openspades::KIND, "test").with_setting("platform", "linux")
}

#[test]
fn lookup_and_pak_order_match_recorded_engine_results() {
    for case in load_openspades_cases() {
        let (_sandbox, config) = create_case_game(&case, build_linux_config());
        let snapshot = open_game(&config).snapshot;
        for lookup in case["lookups"].as_array().unwrap() {
            assert_winner(&snapshot, &case, &lookup["path"], &lookup["winner"]);
        }
        let mounted = snapshot.content.iter_layers().rev().filter(|(id, layer)| {
            layer.origin != LayerOrigin::Loose && snapshot.content.get_layer_state(*id).is_active()
        });
        let mounted: Value = mounted.map(|(_, layer)| layer.name.as_str()).collect();
        assert_eq!(mounted, case["pak_order_low_to_high"], "{}", case["name"]);
    }
}

#[test]
fn lookup_matches_recorded_engine_results_when_roots_are_swapped() {
    for case in load_openspades_cases() {
        let (sandbox, config) = create_case_game(&case, build_linux_config());
        let mut configs = vec![
            config
                .clone()
                .with_root("global", sandbox.resolve_path("user"))
                .with_root("user", sandbox.resolve_path("global")),
        ];
        // Windows has this root order, but its file system ignores case, backslashes and leading dots.
        if case["depends_on"].as_array().unwrap().iter().all(|dependency| dependency == "root-order")
            && !case["name"].to_string().contains("random")
        {
            configs.push(config.with_setting("platform", "windows"));
        }
        for config in configs {
            let snapshot = open_game(&config).snapshot;
            for lookup in case["lookups"].as_array().unwrap() {
                assert_winner(
                    &snapshot,
                    &case,
                    &lookup["path"],
                    lookup.get("winner_if_user_first").unwrap_or(&lookup["winner"]),
                );
            }
        }
    }
}
