//! Lookups recorded from real engines.

use pakstack::games::quake3;
use pakstack::model::GameConfig;

use crate::support::open_game;
use crate::support::recorded_cases::{assert_winner, create_case_game, parse_cases};

fn assert_recorded_lookups(json: &str) {
    for case in parse_cases(json) {
        let settings = case["settings"].as_object().unwrap().iter();
        let config = settings.fold(GameConfig::new(&quake3::KIND, "test"), |config, (key, value)| {
            config.with_setting(key, value.as_str().unwrap())
        });
        let (_sandbox, config) = create_case_game(&case, config);
        let snapshot = open_game(&config).snapshot;
        for lookup in case["lookups"].as_array().unwrap() {
            assert_winner(&snapshot, &case, &lookup["path"], &lookup["winner"]);
        }
    }
}

#[test]
fn lookup_matches_recorded_engine_results() {
    assert_recorded_lookups(include_str!("../../../cases/quake3.json"));
}

#[test]
fn lookup_matches_recorded_results_on_classic() {
    assert_recorded_lookups(include_str!("../../../cases/engines/classic.json"));
}

#[test]
fn lookup_matches_recorded_results_on_quake3e() {
    assert_recorded_lookups(include_str!("../../../cases/engines/quake3e.json"));
}

#[test]
fn lookup_matches_recorded_results_on_openjk() {
    assert_recorded_lookups(include_str!("../../../cases/engines/openjk.json"));
}

#[test]
fn lookup_matches_recorded_results_on_etlegacy() {
    assert_recorded_lookups(include_str!("../../../cases/engines/etlegacy.json"));
}

#[test]
fn lookup_matches_recorded_results_on_urbanterror() {
    assert_recorded_lookups(include_str!("../../../cases/engines/urbanterror.json"));
}
