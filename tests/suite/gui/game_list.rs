//! The welcome page, and adding, renaming and removing games.

use eframe::egui::{Key, Modifiers};
use pakstack::manager::GameLibrary;
use pakstack::model::{Host, OperatingSystem};

use crate::support::Sandbox;
use crate::support::window::WindowHarness;

#[test]
fn welcome_page_adds_detected_game() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("usr/lib/openarena/baseoa/pak0.pk3", &[("default.cfg", "")]);
    sandbox.write_zip("home/.openarena/baseoa/map.pk3", &[("maps/a.bsp", "")]);
    let host = Host::from_root(OperatingSystem::Linux, &sandbox.resolve_path(""));
    let mut window = WindowHarness::open(
        GameLibrary::open_directory(&sandbox.resolve_path("settings"), Some(host)).unwrap(),
    );
    window.click_control("Add OpenArena");
    window.wait_for_text("map.pk3, on");
    assert_eq!(sandbox.open_library().games.len(), 1);
}

#[test]
fn game_form_adds_renames_and_removes_game() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("Spades/Resources/pak002-Base.pak", &[("Scripts/Main.as", "")]);
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("Add a game");
    window.type_text("The game's folder", &format!("\"{}\"", sandbox.resolve_path("Spades").display()));
    window.wait_for_text("This is OpenSpades");
    window.click_control("Add");
    window.expand_stock_row();
    window.wait_for_text("pak002-Base.pak, on");

    window.press_key(Modifiers::COMMAND, Key::Comma);
    window.type_text("Name", " 2");
    window.click_control("Rules");
    window.click_control("wiki");
    window.click_control("Save");
    window.wait_for_text("This is a view (rules=wiki)");
    assert_eq!(sandbox.open_library().games[0].name, "OpenSpades 2");

    window.press_key(Modifiers::COMMAND, Key::Comma);
    window.click_control("Remove from the list");
    window.wait_for_text("Welcome to Pakstack");
    assert_eq!(sandbox.list_file_names("Spades/Resources"), ["pak002-Base.pak"]);
}

#[test]
fn demo_opens_and_closes_without_writing_settings() {
    let sandbox = Sandbox::new();
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("Try the demo");
    window.wait_for_text("TacticalSMG.pak, on");
    window.click_control("Leave the demo");
    window.wait_for_text("Welcome to Pakstack");
    assert!(!sandbox.resolve_path("settings").exists());
}
