//! Mod cards, Maps and Loadout.

use eframe::egui::{Key, Modifiers};

use crate::support::library_fixture::{LOADOUT_KEYS, create_loadout_game, create_map_game};
use crate::support::pak_games::create_openarena_game;
use crate::support::window::WindowHarness;
use crate::support::{build_zip, find_winner_name, open_game};

#[test]
fn mod_list_shows_cards_and_folds_stock_until_expanded() {
    let sandbox = create_map_game();
    sandbox.write_file("home/baseoa/q3config.cfg", "");
    sandbox.write_zip("home/osp/osp.pk3", &[("vm/cgame.qvm", "code")]);
    let mut window = WindowHarness::open(sandbox.open_library());
    window.wait_for_text("Sunken Courtyard: 1 Team map with bots");
    window.wait_for_text("Picture of Sunken Courtyard");
    assert_eq!(window.list_row_names().len(), 2);
    window.click_control("The game's own files (2)");
    window.click_control("Other mod folders (1)");
    window.click_row("osp.pk3");
    assert_eq!(window.list_row_names().len(), 5);
    window.click_control("Switch to osp");
    window.wait_for_text("osp.pk3, on, 1 won");
}

#[test]
fn mod_search_matches_title_tag_and_note() {
    let sandbox = create_map_game();
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_row("gothic.pk3");
    window.click_control("Add a tag");
    window.type_text("New tag", "lan party");
    window.press_key(Modifiers::NONE, Key::Enter);
    window.type_text("Your note", "needed by Ann");
    window.click_row("yard.pk3");
    for (text, expected) in [("sunken", "yard.pk3"), ("party ann", "gothic.pk3")] {
        window.replace_text("Search mods", text);
        let rows = window.list_row_names();
        assert!(rows.len() == 1 && rows[0].starts_with(expected), "{text}: {rows:?}");
    }
    window.wait_until_idle();
    assert_eq!(sandbox.run_json_command(&["info", "gothic"])["note"], "needed by Ann");
}

#[test]
fn download_card_toggles_all_of_its_paks() {
    let (sandbox, _) = create_openarena_game();
    let paks = ["one", "two"].map(|name| build_zip(&[(format!("textures/{name}.tga").as_str(), name)]));
    sandbox.write_zip("islands.zip", &[("one.pk3", &paks[0]), ("two.pk3", &paks[1])]);
    sandbox.expect_success(&["install", "islands.zip"]);
    let mut window = WindowHarness::open(sandbox.open_library());
    assert_eq!(window.list_row_names(), ["islands.zip, 2 of 2 on, from islands.zip"]);
    window.click_control("islands.zip");
    window.wait_until_idle();
    assert_eq!(sandbox.list_file_names("home/baseoa"), ["one.pk3.disabled", "two.pk3.disabled"]);
    window.click_control("The 2 mods of this download");
    assert_eq!(window.list_row_names().len(), 3);
}

#[test]
fn tidy_dialog_removes_only_chosen_mods() {
    let (sandbox, _) = create_openarena_game();
    for (name, content) in [("a", "masked"), ("b (1)", "same"), ("b", "same")] {
        sandbox.write_zip(format!("home/baseoa/{name}.pk3"), &[("x.cfg", content)]);
    }
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("Tidy up…");
    window.click_control("Remove 1 mod");
    window.wait_until_idle();
    assert_eq!(sandbox.list_file_names("home/baseoa"), ["a.pk3", "b.pk3"]);
}

#[cfg(unix)]
#[test]
fn maps_tab_finds_map_by_title_and_plays_it() {
    let sandbox = create_map_game();
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("Maps");
    window.wait_for_text("Abbey");
    window.type_text("Search maps", "sunken");
    window.click_row("Sunken Courtyard, 1 missing, mod is off");
    assert_eq!(window.list_row_names().len(), 1);
    window.click_control("Turn on gothic.pk3");
    window.wait_for_text("Nothing is missing");
    window.click_control("▶ Play this map");
    let read_command = || std::fs::read_to_string(sandbox.resolve_path("arguments.txt")).unwrap_or_default();
    window.wait_until("the launch", |_| read_command().contains("g_gametype 3 +map yard +addbot Sarge 3"));
    assert!(sandbox.resolve_path("home/baseoa/yard.pk3").exists());
}

#[test]
fn loadout_tab_mixes_model_and_sounds_in_two_clicks() {
    let (sandbox, config) = create_loadout_game();
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("Loadout");
    window.wait_for_text("Picture of Antique");
    window.wait_for_text("Play Rifle sounds: Loud");
    window.click_control("Rifle: Antique");
    window.click_control("Rifle sounds: Loud");
    window.wait_until_idle();
    let game = open_game(&config);
    let winners = [0, 3].map(|index| find_winner_name(&game.snapshot, LOADOUT_KEYS[index]).unwrap());
    assert_eq!(winners, ["Antique.pak", "Loud.pak"]);
}
