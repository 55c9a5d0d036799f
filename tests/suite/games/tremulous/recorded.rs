//! What the real engines answered and printed.

use std::path::Path;

use pakstack::games::idtech3::checksum;
use pakstack::games::{quake3, tremulous};
use pakstack::model::GameConfig;
use serde_json::Value;

use super::fixture::{TremulousFixture, get_vector_crcs, load_checksum_vectors, write_pak_with_checksum};
use crate::support::open_game;
use crate::support::recorded_cases::{assert_winner, create_case_game, parse_cases};

fn build_case_config(case: &Value, rules: &str) -> GameConfig {
    let config = GameConfig::new(&tremulous::KIND, "test").with_setting("rules", rules);
    case["settings"].as_object().unwrap().iter().fold(config, |config, (key, value)| {
        config.with_setting(key, value.as_str().map_or_else(|| value.to_string(), String::from))
    })
}

fn assert_cases(rules: &str, json: &str) {
    for case in parse_cases(json) {
        let (_sandbox, config) = create_case_game(&case, build_case_config(&case, rules));
        let snapshot = open_game(&config).snapshot;
        for lookup in case["lookups"].as_array().unwrap() {
            assert_winner(&snapshot, &case, &lookup["path"], &lookup["winner"]);
        }
    }
}

#[test]
fn newfs_lookups_match_engine() {
    assert_cases("newfs", include_str!("../../../cases/tremulous/newfs-cases.json"));
}

#[test]
fn classic_client_lookups_match_engine() {
    assert_cases("classic-client", include_str!("../../../cases/tremulous/classic-client-cases.json"));
}

#[test]
fn classic_server_lookups_match_engine() {
    assert_cases("classic-server", include_str!("../../../cases/tremulous/classic-server-cases.json"));
}

#[test]
fn newfs_default_content_order_matches_engine() {
    for case in parse_cases(include_str!("../../../cases/tremulous/newfs-default-content-cases.json")) {
        let (sandbox, config) = create_case_game(&case, build_case_config(&case, "newfs"));
        for (role, paks) in case["checksums"].as_object().unwrap() {
            for (path, checksum) in paks.as_object().unwrap() {
                let names =
                    case["roots"][role][path].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
                let files: Vec<&str> = names.filter(|name| !name.ends_with('/')).collect();
                write_pak_with_checksum(
                    &sandbox,
                    &format!("{role}/{path}"),
                    checksum.as_i64().unwrap() as i32,
                    &files,
                );
            }
        }
        let snapshot = open_game(&config).snapshot;
        for lookup in case["lookups"].as_array().unwrap() {
            let actual = snapshot
                .content
                .find_key(lookup["path"].as_str().unwrap())
                .and_then(|key| snapshot.content.get_winner(key));
            let actual = actual.map(|entry| snapshot.get_entry_layer(entry).id.to_string());
            let expected = lookup["winner"].as_object().map(|winner| {
                let directory = winner["entry"].as_str().unwrap().split('/').next();
                format!(
                    "{}/{}",
                    winner["root"].as_str().unwrap(),
                    winner["container"].as_str().or(directory).unwrap()
                )
            });
            assert_eq!(actual, expected, "{}", case["name"]);
        }
    }
}

#[test]
fn checksums_match_engine() {
    for vector in load_checksum_vectors() {
        if let Some(crcs) = get_vector_crcs(&vector) {
            assert_eq!(checksum::compute_from_crcs(crcs), vector["checksum"], "{}", vector["name"]);
        }
        if let Ok(entries) = serde_json::from_value::<Vec<(String, String)>>(vector["entries"].clone()) {
            let install = TremulousFixture::new("quake3", &[]);
            let entries: Vec<_> = entries.iter().map(|(name, content)| (name.as_str(), content)).collect();
            install.sandbox.write_zip("home/baseq3/a.pk3", &entries);
            assert_eq!(
                install.compute_checksum("a.pk3"),
                vector["checksum"].to_string(),
                "{}",
                vector["name"]
            );
        }
    }
}

#[test]
#[ignore = "needs Debian 12's openarena-server"]
fn checksums_match_engine_for_openarena() {
    let config = GameConfig::new(&quake3::KIND, "test").with_setting("basegame", "baseoa");
    let snapshot = open_game(&config.with_root("base", Path::new("/usr/lib/openarena-server"))).snapshot;
    let mut compared = 0;
    for vector in load_checksum_vectors() {
        if let Some(path) = vector["name"].as_str().unwrap().strip_suffix(" (Debian 12 repack)") {
            let layer = snapshot.content.get_layer(snapshot.find_layer(&format!("base/{path}")).unwrap());
            assert_eq!(layer.note, Some(vector["checksum"].to_string()), "{path}");
            compared += 1;
        }
    }
    assert_eq!(compared, 9);
}
