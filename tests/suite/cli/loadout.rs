//! `loadout`.

use pakstack::model::GameConfig;
use serde_json::json;

use crate::support::library_fixture::{LOADOUT_KEYS, create_loadout_game};
use crate::support::pak_games::create_quake3_game;
use crate::support::{find_winner_name, open_game};

/// Returns the stem of the winner of each of `keys`, joined by spaces.
fn format_winners(config: &GameConfig, keys: &[&str]) -> String {
    let game = open_game(config);
    let names = keys.iter().map(|key| find_winner_name(&game.snapshot, key).unwrap_or("none".into()));
    names.map(|name| name.split(['.', '-']).next().unwrap().to_owned()).collect::<Vec<_>>().join(" ")
}

#[test]
fn loadout_set_takes_only_slot_and_references_when_mod_is_disabled() {
    let (sandbox, config) = create_loadout_game();
    let keys = [&LOADOUT_KEYS[..], &["Gfx/Scope.png"]].concat();
    sandbox.expect_success(&["loadout", "set", "rifle", "Antique"]);
    assert_eq!(format_winners(&config, &keys), "Antique pak002 Antique Chrome pak002 Antique");
    sandbox.expect_success(&["loadout", "set", "rifle-sounds", "Loud"]);
    sandbox.expect_success(&["loadout", "set", "rifle", "original"]);
    assert_eq!(format_winners(&config, &keys), "pak002 pak002 pak002 Loud pak002 Chrome");

    let slots = sandbox.run_json_command(&["loadout"]);
    assert_eq!([&slots[0]["current"], &slots[1]["current"]], ["original", "Loud.pak"]);
    assert_eq!(
        slots[0]["alternatives"][1],
        json!({ "mod": "Antique.pak", "title": "Antique", "enabled": false })
    );
    sandbox.expect_success(&["loadout", "reset", "rifle"]);
    sandbox.expect_success(&["loadout", "reset", "rifle-sounds"]);
    assert_eq!(sandbox.list_file_names("user"), ["Antique.pak.disabled", "Chrome.pak", "Loud.pak.disabled"]);
}

#[test]
fn loadout_reports_mixed_slot_until_one_mod_is_chosen() {
    let (sandbox, _) = create_loadout_game();
    sandbox.expect_success(&["enable", "Antique"]);
    assert_eq!(sandbox.run_json_command(&["loadout"])[0]["mixed"], true);
    sandbox.expect_success(&["loadout", "set", "rifle", "Chrome"]);
    assert_eq!(sandbox.run_json_command(&["loadout"])[0]["mixed"], false);
}

#[test]
fn loadout_set_fails_when_slot_or_mod_does_not_fit() {
    let (sandbox, _) = create_loadout_game();
    assert!(sandbox.expect_failure(&["loadout", "set", "bow", "Loud"]).contains("rifle, rifle-sounds"));
    assert!(
        sandbox.expect_failure(&["loadout", "set", "rifle", "Loud"]).contains("no files for the slot rifle")
    );
}

#[test]
fn loadout_set_follows_shader_of_quake3_weapon() {
    let keys =
        ["models/weapons2/railgun/rail.tga", "scripts/rail.shader", "gfx/glow.tga", "gfx/2d/crosshaira.tga"];
    let shader = "models/weapons2/railgun/rail\n{\n{\nmap gfx/glow.tga\n}\n}\n";
    let (sandbox, config) = create_quake3_game(&[
        ("pak0.pk3", &[(keys[0], "stock"), (keys[3], "stock")]),
        ("rail.pk3.disabled", &[(keys[0], "rail"), (keys[1], shader), (keys[2], "glow"), (keys[3], "rail")]),
    ]);
    sandbox.expect_success(&["loadout", "set", "railgun", "rail"]);
    assert_eq!(format_winners(&config, &keys), "rail rail rail pak0");
}

#[test]
fn loadout_set_prefers_real_stock_file_to_fallback_in_higher_pak() {
    let (sandbox, config) = create_loadout_game();
    sandbox.write_zip(
        "global/pak010-BaseSkin.pak",
        &[("Models/Weapons/Rifle/Magazine.kv6.weak", "placeholder")],
    );
    for name in ["Antique", "original"] {
        sandbox.expect_success(&["loadout", "set", "rifle", name]);
        assert_eq!(format_winners(&config, &LOADOUT_KEYS[1..2]), "pak002");
    }
}
