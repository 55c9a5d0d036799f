//! `maps` and `launch --map`.

use pakstack::demo::openarena::build_bsp;
use serde_json::json;

use crate::support::library_fixture::create_map_game;

#[test]
fn maps_lists_maps_of_disabled_mods_with_missing_count() {
    let sandbox = create_map_game();
    sandbox.write_zip("home/baseoa/broken.pk3", &[("maps/zzz.bsp", "not a map")]);
    sandbox.expect_success(&["maps", "--favourite", "sunken courtyard"]);
    let maps = sandbox.run_json_command(&["maps"]);
    let expected = json!({
        "name": "yard", "title": "Sunken Courtyard", "author": null, "game_types": ["team", "ctf"], "has_bots": true,
        "missing_count": 1, "mod": "yard.pk3", "enabled": false, "favourite": true,
    });
    assert_eq!(maps[1], expected);
    assert_eq!([&maps[0]["title"], &maps[0]["has_bots"]], [&json!("Abbey"), &json!(false)]);
    assert_eq!([&maps[2]["title"], &maps[2]["missing_count"]], [&json!("zzz"), &json!(null)]);
    sandbox.expect_success(&["enable", "gothic"]);
    assert_eq!(sandbox.run_json_command(&["maps"])[1]["missing_count"], 0);
}

#[cfg(unix)]
#[test]
fn launch_enables_mod_and_adds_installed_bots_when_map_is_named() {
    let sandbox = create_map_game();
    let arguments = ["launch", "--wait", "--map", "Sunken Courtyard", "--game-type", "CTF", "--skill", "5"];
    sandbox.expect_success(&[&["--dry-run"], &arguments[..]].concat());
    assert!(sandbox.resolve_path("home/baseoa/yard.pk3.disabled").exists());
    sandbox.expect_success(&arguments);
    assert!(sandbox.resolve_path("home/baseoa/yard.pk3").exists());
    let command = std::fs::read_to_string(sandbox.resolve_path("arguments.txt")).unwrap();
    assert!(
        command.ends_with("+set g_gametype 4 +map yard +addbot Sarge 5 +addbot Angelyss 5\n"),
        "{command}"
    );
}

#[cfg(unix)]
#[test]
fn launch_keeps_map_name_as_one_argument_or_refuses_it() {
    let sandbox = create_map_game();
    let map = build_bsp("", &[]);
    sandbox.write_zip("home/baseoa/odd.pk3", &[("maps/a;quit.bsp", &map), ("maps/a+b.bsp", &map)]);
    assert!(sandbox.expect_failure(&["launch", "--map", "a;quit"]).contains("Rename the map"));
    assert!(sandbox.expect_failure(&["launch", "--map", "none"]).contains("no map called none"));
    assert!(
        sandbox.expect_failure(&["launch", "--map", "yard", "--game-type", "golf"]).contains("ffa, tourney")
    );
    let launch = sandbox.run_json_command(&["--dry-run", "launch", "--map", "a+b"]);
    assert_eq!(launch["command"].as_array().unwrap().last().unwrap(), "\"a+b\"");
}
