//! Keyboard navigation and focus.

use eframe::egui::{Event, Key, Modifiers, vec2};

use super::open_quake3_window;
use crate::support::window::{Queryable, WindowHarness};

fn press_keys(window: &mut WindowHarness, keys: &[Key]) {
    for &key in keys {
        window.press_key(Modifiers::NONE, key);
    }
}

fn send_text(window: &mut WindowHarness, text: &str) {
    window.0.run_steps(3);
    window.0.event(Event::Text(text.into()));
    window.0.run_steps(2);
}

#[test]
fn mod_list_regains_focus_when_dialog_closes() {
    let (_sandbox, mut window) = open_quake3_window();
    window.click_row("red.pk3");
    window.press_key(Modifiers::COMMAND, Key::O);
    window.wait_for_text("Install mods in Arena");
    press_keys(&mut window, &[Key::Tab, Key::Escape]);
    window.0.run_steps(2);
    press_keys(&mut window, &[Key::Space]);
    assert!(window.has_text("red.pk3, off"), "{:?}", window.list_accessible_names());
}

#[test]
fn f6_moves_focus_between_list_and_inspector() {
    let (_sandbox, mut window) = open_quake3_window();
    window.click_row("red.pk3");
    press_keys(&mut window, &[Key::F6]);
    assert!(window.0.get_by_label("More").is_focused());
    press_keys(&mut window, &[Key::F6]);
    assert!(window.0.get_by_label("Mod list").is_focused());
}

#[test]
fn menu_key_opens_context_menu_and_returns_focus_to_list() {
    let (_sandbox, mut window) = open_quake3_window();
    window.click_row("red.pk3");
    press_keys(&mut window, &[Key::Menu, Key::ArrowDown, Key::Enter]);
    window.wait_for_text("red.pk3, off");
    window.wait_until_idle();
    assert!(window.0.get_by_label("Mod list").is_focused());
}

#[test]
fn enter_opens_submenu_and_closes_both_menus_on_item() {
    let (_sandbox, mut window) = open_quake3_window();
    window.click_row("red.pk3");
    press_keys(&mut window, &[Key::Menu]);
    for entry in ["Move", "Down"] {
        window.0.get_by_label(entry).focus();
        window.0.run_steps(2);
        press_keys(&mut window, &[Key::Enter]);
    }
    window.wait_until_idle();
    assert!(
        window.list_row_names()[0].starts_with("pak0.pk3") && !window.has_text("Copy its name"),
        "{:?}",
        window.list_accessible_names()
    );
}

#[test]
fn repeated_enter_keeps_pin_when_candidates_reorder() {
    let (_sandbox, mut window) = open_quake3_window();
    window.click_control("Overrides");
    window.click_row("gfx/");
    window.click_row("gfx/sight.tga");
    window.0.get_by_label("Use this: base/baseq3/pak0.pk3").focus();
    window.0.run_steps(2);
    for _ in 0..2 {
        press_keys(&mut window, &[Key::Enter]);
        window.wait_until_idle();
    }
    assert!(window.has_text("base/baseq3/pak0.pk3: wins"), "{:?}", window.list_accessible_names());
}

#[test]
fn inspector_keeps_scroll_offset_when_status_bar_gains_focus() {
    let (_sandbox, mut window) = open_quake3_window();
    window.0.set_size(vec2(860.0, 300.0));
    window.click_row("red.pk3");
    press_keys(&mut window, &[Key::Space, Key::Space]);
    window.wait_until_idle();
    let before = window.0.get_by_label("More").rect();
    window.0.get_by_label("Undo").focus();
    window.0.run_steps(8);
    assert_eq!(window.0.get_by_label("More").rect(), before);
}

#[test]
fn enter_submits_dialog_when_text_field_has_focus() {
    let (sandbox, mut window) = open_quake3_window();
    window.press_key(Modifiers::COMMAND, Key::Comma);
    window.replace_text("Name", "Duel");
    press_keys(&mut window, &[Key::Enter]);
    assert_eq!(sandbox.open_library().games[0].name, "Duel");
}

#[test]
fn install_dialog_filters_suggestions_and_installs_on_enter() {
    let (sandbox, mut window) = open_quake3_window();
    sandbox.write_zip(
        "downloads/青い照準 Sights.zip",
        &[("Blue/gfx/sight.tga", "blue"), ("Pink/gfx/sight.tga", "pink")],
    );
    sandbox.write_file("downloads/other.txt", "");
    window.press_key(Modifiers::COMMAND, Key::O);
    window.wait_for_text("Install mods in Arena");
    send_text(&mut window, sandbox.resolve_path("down").to_str().unwrap());
    window.click_control(&format!("downloads{}", std::path::MAIN_SEPARATOR));
    window.wait_for_text("other.txt");
    send_text(&mut window, "sights");
    window.wait_until("the list to narrow", |harness| harness.query_by_label("other.txt").is_none());
    press_keys(&mut window, &[Key::ArrowDown, Key::Enter, Key::Enter]);
    window.wait_for_text("Choose what to install");
    press_keys(&mut window, &[Key::Enter]);
    window.wait_for_text("Installed 青い照準 Sights");
}

#[test]
fn rename_and_export_dialogs_prefill_profile_name() {
    let (_sandbox, mut window) = open_quake3_window();
    window.click_control("Profile");
    window.click_control("Rename…");
    assert_eq!(window.0.get_by_label("Name").value().unwrap(), "Default");
    send_text(&mut window, "Duel");
    press_keys(&mut window, &[Key::Enter]);
    window.wait_until_idle();
    window.click_control("Profile");
    window.click_control("Export…");
    let path = window.0.get_by_label("Path").value().unwrap();
    assert_eq!(std::path::Path::new(&path), std::path::Path::new("~/Duel.ron"));
}

#[test]
fn search_shortcut_replaces_previous_query() {
    let (_sandbox, mut window) = open_quake3_window();
    for text in ["pak", "red"] {
        window.press_key(Modifiers::COMMAND, Key::F);
        send_text(&mut window, text);
    }
    assert_eq!(window.0.get_by_label("Search mods").value().unwrap(), "red");
}
