//! Bundles, missing mods, the History dialog and the report of a failed run, in the window.

use std::fs;

use crate::manager::runs::{FAILING_MAP_SCRIPT, set_game_script};
use crate::support::open_game;
use crate::support::order_fixture::{KEY, create_three_mod_game, read_deployed_text, write_pak};
use crate::support::window::WindowHarness;

#[test]
fn window_previews_and_imports_bundle_when_it_is_dropped() {
    let (sender, _) = create_three_mod_game();
    let bundle_path = sender.resolve_path("duel.zip");
    let mut window = WindowHarness::open(sender.open_library());
    window.click_control("Profile");
    window.click_control("Export with mods…");
    window.replace_text("Path", bundle_path.to_str().unwrap());
    window.click_control("Export");
    window.wait_for_text("Exported Default");

    let (recipient, config) = create_three_mod_game();
    fs::remove_file(recipient.resolve_path("game/home/baseq3/c.pk3")).unwrap();
    let mut window = WindowHarness::open(recipient.open_library());
    window.drop_files(&[&bundle_path]);
    window.wait_for_text("ALREADY HERE (2)");
    assert!(window.has_text("c.pk3"));
    assert_eq!(read_deployed_text(&open_game(&config), KEY), "b.pk3");
    window.click_control("Import");
    window.wait_until_idle();
    assert_eq!(read_deployed_text(&open_game(&config), KEY), "c.pk3");
}

#[test]
fn window_applies_mod_directory_and_goes_back_when_history_step_is_clicked() {
    let (sandbox, config) = create_three_mod_game();
    write_pak(&sandbox, "home/osp/osp.pk3", &[KEY]);
    let find_winner = || crate::support::find_winner_name(&open_game(&config).snapshot, KEY).unwrap();
    let mut window = WindowHarness::open(sandbox.open_library());
    for name in ["Profile", "How it plays…", "Mod folder", "osp", "Save"] {
        window.click_control(name);
    }
    window.wait_until_idle();
    assert_eq!(find_winner(), "osp.pk3");
    window.click_control("Game menu");
    window.click_control("History…");
    window.wait_for_text("just now");
    window.click_control("Go back to here: Before these changes");
    window.wait_for_text("Redo to here: Changed how Default plays");
    assert_eq!(find_winner(), "c.pk3");
}

#[test]
fn window_explains_error_and_goes_back_when_running_game_drops_to_menu() {
    let (sandbox, _) = create_three_mod_game();
    set_game_script(&sandbox, &format!("{FAILING_MAP_SCRIPT}\nsleep 60"));
    sandbox.expect_success(&["launch", "--wait"]);
    write_pak(&sandbox, "home/baseq3/bad.pk3", &["maps/bad.bsp"]);
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("Play");
    window.wait_for_text("This points to bad.pk3");
    assert!(window.has_text("funny lump size") && window.has_text("bad.pk3 was added"));

    window.click_control("Go back to the last good run");
    window.click_control("Game menu");
    window.click_control("History…");
    window.wait_for_text("Waits for the game to close");
    window.click_control("Close");
    window.click_control("Stop the game");
    window.wait_until("the rename", |_| sandbox.resolve_path("game/home/baseq3/bad.pk3.disabled").exists());
}

#[test]
fn window_restores_mods_when_vanilla_run_is_stopped() {
    let (sandbox, _) = create_three_mod_game();
    set_game_script(&sandbox, "sleep 60");
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("Play menu");
    window.click_control("Play without mods");
    window.wait_for_text("Stop the game");
    assert_eq!(
        sandbox.list_file_names("game/home/baseq3"),
        ["a.pk3.disabled", "b.pk3.disabled", "c.pk3.disabled"]
    );
    window.click_control("Stop the game");
    window.wait_until("the mods", |_| {
        sandbox.list_file_names("game/home/baseq3") == ["a.pk3", "b.pk3", "c.pk3"]
    });
}

#[test]
fn window_shows_missing_mod_at_its_position_until_it_is_forgotten() {
    let (sandbox, _) = create_three_mod_game();
    sandbox.expect_success(&["profile", "export", "--to", "list.ron"]);
    fs::remove_file(sandbox.resolve_path("game/home/baseq3/b.pk3")).unwrap();
    sandbox.expect_success(&["profile", "import", "list.ron", "--switch"]);
    let mut window = WindowHarness::open(sandbox.open_library());
    window.wait_for_text("b.pk3, missing");
    assert_eq!(window.list_row_names()[1], "b.pk3, missing");
    window.click_control("Forget b.pk3");
    window.wait_until_idle();
    assert!(!window.has_text("b.pk3, missing"));
}
