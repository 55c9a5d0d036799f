//! The application window: the Mods and Overrides tabs, dialogs and shortcuts.

use eframe::egui::{Event, Key, Modifiers, vec2};

use crate::support::pak_games::{build_openarena_config, build_openspades_config};
use crate::support::window::{Queryable, WindowHarness, find_row};
use crate::support::{Sandbox, build_zip, read_setting};

fn open_conflicting_mods() -> (Sandbox, WindowHarness) {
    let sandbox = Sandbox::new();
    sandbox.write_zip("global/pak002-Base.pak", &[("Gfx/Sight.tga", "stock"), ("Scripts/Main.as", "")]);
    sandbox.write_zip("user/Dot.pak", &[("Gfx/Sight.tga", "dot"), ("Gfx/Own.png", "own")]);
    sandbox.write_zip("user/Ring.pak", &[("Gfx/Sight.tga", "ring")]);
    sandbox.add_game(&build_openspades_config(&sandbox));
    let window = WindowHarness::open(sandbox.open_library());
    (sandbox, window)
}

fn list_mod_names(window: &WindowHarness) -> Vec<String> {
    window.list_row_names().iter().map(|row| row.split(", ").next().unwrap().into()).collect()
}

#[test]
fn checkbox_updates_winner_immediately_and_then_renames_pak() {
    let (sandbox, mut window) = open_conflicting_mods();
    assert_eq!(window.list_row_names()[..2], ["Ring.pak, on, 1 won", "Dot.pak, on, 1 won, 1 masked"]);
    window.click_control("Ring.pak");
    assert_eq!(window.list_row_names()[..2], ["Ring.pak, off, would win 1", "Dot.pak, on, 2 won"]);
    window.wait_until_idle();
    assert_eq!(sandbox.list_file_names("user"), ["Dot.pak", "Ring.pak.disabled"]);

    window.click_control("Overrides");
    window.click_row("Gfx/");
    window.click_row("Gfx/Sight.tga: Dot.pak");
    for expected in
        ["Dot.pak: wins", "pak002-Base.pak: masked", "Ring.pak: off", "a pak without a number outranks"]
    {
        assert!(window.has_text(expected), "{expected}: {:?}", window.list_accessible_names());
    }
}

#[test]
fn undo_and_redo_succeed_after_restart() {
    let (sandbox, mut window) = open_conflicting_mods();
    window.click_control("Ring.pak");
    // Dropping the window completes the pending commit.
    drop(window);
    assert_eq!(sandbox.list_file_names("user"), ["Dot.pak", "Ring.pak.disabled"]);

    let mut window = WindowHarness::open(sandbox.open_library());
    window.press_key(Modifiers::COMMAND, Key::Z);
    window.wait_for_text("Undid: Turned off Ring.pak");
    assert_eq!(sandbox.list_file_names("user"), ["Dot.pak", "Ring.pak"]);
    window.click_control("Redo");
    window.wait_until_idle();
    assert_eq!(sandbox.list_file_names("user"), ["Dot.pak", "Ring.pak.disabled"]);
}

#[cfg(unix)]
#[test]
fn checkbox_rolls_back_only_failed_change_when_rename_fails() {
    let (sandbox, mut window) = open_conflicting_mods();
    // A scan skips a dangling link, but a rename cannot replace it.
    std::os::unix::fs::symlink("missing", sandbox.resolve_path("user/Ring.pak.disabled")).unwrap();
    window.click_control("Ring.pak");
    window.click_control("Dot.pak");
    window.wait_until_idle();
    window.wait_for_text("“Turned off Ring.pak” was rolled back");
    assert!(window.has_text("Ring.pak.disabled already exists"));
    assert!(window.has_text("Ring.pak, on"));
    assert_eq!(sandbox.list_file_names("user"), ["Dot.pak.disabled", "Ring.pak", "Ring.pak.disabled"]);
}

#[test]
fn checkbox_has_no_effect_when_pak_is_stock() {
    let (sandbox, mut window) = open_conflicting_mods();
    window.expand_stock_row();
    window.click_control("pak002-Base.pak");
    window.wait_until_idle();
    assert!(window.has_text("pak002-Base.pak, on"));
    assert_eq!(sandbox.list_file_names("global"), ["pak002-Base.pak"]);
}

#[test]
fn mod_list_updates_when_pak_is_partially_written_completed_and_deleted() {
    let (sandbox, mut window) = open_conflicting_mods();
    let pak_bytes = build_zip(&[("Gfx/Sight.tga", "new")]);
    sandbox.write_file("user/Zed.pak", &pak_bytes[..40]);
    window.wait_for_text("Zed.pak, on, cut short");
    sandbox.write_file("user/Zed.pak", &pak_bytes);
    window.wait_for_text("Zed.pak, on, 1 won");
    assert!(window.has_text("Ring.pak, on, fully masked"));
    std::fs::remove_file(sandbox.resolve_path("user/Zed.pak")).unwrap();
    window.wait_for_text("Ring.pak, on, 1 won");
}

#[test]
fn mod_list_updates_when_root_is_created_after_opening() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("base/baseoa/pak0.pk3", &[("a", "stock")]);
    sandbox.add_game(&build_openarena_config(&sandbox));
    let mut window = WindowHarness::open(sandbox.open_library());
    sandbox.write_zip("home/baseoa/late.pk3", &[("a", "late")]);
    window.wait_for_text("late.pk3, on, 1 won");
}

#[test]
fn mod_list_updates_when_command_line_disables_mod() {
    let (sandbox, mut window) = open_conflicting_mods();
    sandbox.expect_success(&["disable", "Dot.pak"]);
    window.wait_for_text("Dot.pak, off");
}

#[test]
fn health_tab_creates_no_store() {
    let (sandbox, mut window) = open_conflicting_mods();
    window.click_control("Health");
    window.wait_until("the check", |harness| harness.query_by_label("Checking…").is_none());
    drop(window);
    assert!(!sandbox.resolve_path("user/.pakstack").exists());
}

#[test]
fn mod_list_applies_search_filter_and_sort() {
    let (_sandbox, mut window) = open_conflicting_mods();
    window.expand_stock_row();
    window.select_compact_list();
    window.click_control("Sort by name");
    assert_eq!(list_mod_names(&window), ["Dot.pak", "Ring.pak", "pak002-Base.pak"]);
    window.click_control("Show");
    window.click_control("Overrides stock");
    assert_eq!(list_mod_names(&window), ["Ring.pak"]);
    window.type_text("Search mods", "DOT");
    assert!(window.has_text("No mod matches"));
    window.click_control("Show all mods");
    window.type_text("Search mods", "DOT");
    assert_eq!(list_mod_names(&window), ["Dot.pak"]);
}

#[test]
fn space_toggles_selected_mods_in_one_history_step() {
    let (sandbox, mut window) = open_conflicting_mods();
    window.0.get_by_label("Mod list").focus();
    window.0.run_steps(2);
    window.press_key(Modifiers::NONE, Key::ArrowDown);
    window.press_key(Modifiers::SHIFT, Key::End);
    assert!(window.has_text("2 mods selected"));
    window.press_key(Modifiers::NONE, Key::Space);
    window.wait_until_idle();
    assert_eq!(sandbox.list_file_names("user"), ["Dot.pak.disabled", "Ring.pak.disabled"]);
    assert!(window.has_text("Turned off 2 mods"));
}

#[test]
fn inspector_links_to_conflicts_when_mod_is_masked() {
    let (_sandbox, mut window) = open_conflicting_mods();
    window.click_row("Dot.pak");
    window.click_control("Masked by Ring.pak: 1 file");
    window.wait_until("the conflicts", |harness| find_row(harness, "Gfx/Sight.tga").is_some());
    assert_eq!(window.list_row_names(), ["Gfx/", "Gfx/Sight.tga: Ring.pak"]);
}

#[test]
fn overrides_search_updates_when_mod_is_disabled() {
    let (sandbox, mut window) = open_conflicting_mods();
    window.click_control("Overrides");
    window.type_text("Search paths", "gfx\\own");
    window.wait_for_text("Gfx/Own.png: Dot.pak");
    assert_eq!(window.list_row_names().len(), 2);
    sandbox.expect_success(&["disable", "Dot"]);
    window.wait_for_text("Gfx/Own.png: not loaded");
    window.click_control("Conflicts only");
    window.wait_for_text("Nothing matches");
}

#[test]
fn mod_directory_selector_saves_fs_game() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("base/baseoa/pak0.pk3", &[("default.cfg", ""), ("a.tga", "stock")]);
    sandbox.write_zip("home/ctf/ctf.pk3", &[("a.tga", "mod")]);
    sandbox.add_game(&build_openarena_config(&sandbox));
    let mut window = WindowHarness::open(sandbox.open_library());
    assert!(window.has_text("Other mod folders (1)"));
    window.click_control("Mod folder");
    window.click_control("ctf");
    window.wait_for_text("ctf.pk3, on, 1 won");
    assert_eq!(read_setting(&sandbox.open_library().games[0], "fs_game"), "ctf");
}

#[test]
fn retry_opens_game_when_missing_roots_reappear() {
    let (sandbox, window) = open_conflicting_mods();
    drop(window);
    let move_roots = |from: &str, to: &str| {
        for root in ["user", "global"] {
            std::fs::rename(
                sandbox.resolve_path(format!("{root}{from}")),
                sandbox.resolve_path(format!("{root}{to}")),
            )
            .unwrap();
        }
    };
    move_roots("", "-away");
    let mut window = WindowHarness::open(sandbox.open_library());
    assert!(window.has_text("its drive is connected"));
    move_roots("-away", "");
    window.click_control("Try again");
    window.wait_for_text("Ring.pak, on");
}

#[test]
fn arrow_keys_focus_mod_list_when_focus_is_unset_or_in_search() {
    let (sandbox, mut window) = open_conflicting_mods();
    for key in [Key::ArrowDown, Key::ArrowDown, Key::Space] {
        window.press_key(Modifiers::NONE, key);
    }
    window.wait_until_idle();
    assert_eq!(sandbox.list_file_names("user"), ["Dot.pak.disabled", "Ring.pak"]);

    for exit_key in [Key::ArrowDown, Key::Enter] {
        let (sandbox, mut window) = open_conflicting_mods();
        window.type_text("Search mods", "dot");
        window.press_key(Modifiers::NONE, exit_key);
        window.press_key(Modifiers::NONE, Key::Space);
        window.wait_until_idle();
        assert_eq!(sandbox.list_file_names("user"), ["Dot.pak.disabled", "Ring.pak"], "{exit_key:?}");
    }
}

#[test]
fn delete_key_removes_selected_mod_unless_search_has_focus() {
    let (sandbox, mut window) = open_conflicting_mods();
    window.click_row("Dot.pak");
    window.type_text("Search mods", "pak");
    window.press_key(Modifiers::NONE, Key::Delete);
    window.wait_until_idle();
    assert_eq!(sandbox.list_file_names("user"), ["Dot.pak", "Ring.pak"]);
    window.click_row("Dot.pak");
    window.press_key(Modifiers::NONE, Key::Delete);
    window.wait_for_text("Removed Dot.pak");
    assert_eq!(sandbox.list_file_names("user"), ["Ring.pak"]);
}

#[test]
fn overrides_context_menu_filters_directory_and_selects_winner() {
    let (_sandbox, mut window) = open_conflicting_mods();
    window.click_control("Overrides");
    find_row(&window.0, "Gfx/").unwrap().click_secondary();
    window.click_control("Show only this folder");
    window.wait_until_idle();
    assert_eq!(window.list_row_names(), ["Gfx/", "Gfx/Own.png: Dot.pak", "Gfx/Sight.tga: Ring.pak"]);

    find_row(&window.0, "Gfx/Sight.tga").unwrap().click_secondary();
    window.click_control("Show the winning mod");
    assert!(window.has_text("Masks Dot.pak: 1 file"), "{:?}", window.list_accessible_names());
}

#[test]
fn mod_row_shows_tooltip_when_name_is_truncated() {
    let sandbox = Sandbox::new();
    let name = format!("{}.pak", "Very long ".repeat(12).trim());
    sandbox.write_zip(format!("user/{name}"), &[("Gfx/Sight.tga", "")]);
    sandbox.write_zip("global/pak002-Base.pak", &[("Scripts/Main.as", "")]);
    sandbox.add_game(&build_openspades_config(&sandbox));
    let mut window = WindowHarness::open(sandbox.open_library());
    window.select_compact_list();
    let count_labels = |harness: &egui_kittest::Harness<'_, _>| harness.query_all_by_label(&name).count();
    let before = count_labels(&window.0);
    let hover_position = find_row(&window.0, "Very long").unwrap().rect().left_center() + vec2(120.0, 0.0);
    window.0.hover_at(hover_position);
    window.wait_until("the tooltip", |harness| count_labels(harness) > before);
}

#[test]
fn resize_keeps_dialog_buttons_visible_and_restores_inspector_width() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("base/baseoa/pak0.pk3", &[("default.cfg", "")]);
    sandbox.add_game(&build_openarena_config(&sandbox));
    let mut window = WindowHarness::open(sandbox.open_library());
    let measure_list_width = |window: &WindowHarness| window.0.get_by_label("Mod list").rect().width();
    let before = measure_list_width(&window);
    window.0.set_size(vec2(860.0, 520.0));
    window.press_key(Modifiers::COMMAND, Key::Comma);
    window.0.run_steps(4);
    assert!(window.0.get_by_label("Save").rect().bottom() < 490.0);
    window.click_control("Cancel");
    window.0.set_size(vec2(1280.0, 800.0));
    window.0.run_steps(4);
    assert_eq!(measure_list_width(&window), before);
}

#[test]
fn dialog_retains_focus_when_shortcuts_are_pressed() {
    let (_sandbox, mut window) = open_conflicting_mods();
    window.click_control("Install mods");
    window.wait_for_text("Install mods in");
    window.0.run_steps(3);
    // Enter in an empty field must not remove the keyboard focus from the dialog.
    window.press_key(Modifiers::NONE, Key::Enter);
    window.press_key(Modifiers::COMMAND, Key::Num2);
    window.press_key(Modifiers::COMMAND, Key::F);
    assert!(window.0.get_by_label("Path").is_focused());
    assert_eq!(list_mod_names(&window)[0], "Ring.pak");
}

#[test]
fn install_dialog_accepts_corrected_path_after_error() {
    let (sandbox, mut window) = open_conflicting_mods();
    sandbox.write_zip("New.pak", &[("Gfx/New.png", "")]);
    window.click_control("Install mods");
    window.type_text("Path", sandbox.resolve_path("New.pa").to_str().unwrap());
    window.press_key(Modifiers::NONE, Key::Enter);
    window.wait_for_text("Nothing is at this path");
    window.0.event(Event::Text("k".into()));
    window.press_key(Modifiers::NONE, Key::Enter);
    window.wait_for_text("Installed New.pak");
}

#[test]
fn page_keys_cycle_through_games() {
    let (sandbox, _) = open_conflicting_mods();
    sandbox.write_zip("base/baseoa/mod.pk3", &[("default.cfg", "")]);
    sandbox.add_game(&build_openarena_config(&sandbox));
    let mut window = WindowHarness::open(sandbox.open_library());
    for (key, expected_first_mod) in
        [(Key::PageDown, "mod.pk3"), (Key::PageDown, "Ring.pak"), (Key::PageUp, "mod.pk3")]
    {
        window.press_key(Modifiers::COMMAND, key);
        window.wait_until_idle();
        assert_eq!(list_mod_names(&window)[0], expected_first_mod);
    }
}

#[test]
fn overrides_filter_excludes_conflicts_between_stock_paks() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("base/baseoa/pak0.pk3", &[("patched", "old"), ("modded", "old")]);
    sandbox.write_zip("base/baseoa/pak6-patch088.pk3", &[("patched", "new")]);
    sandbox.write_zip("home/baseoa/mod.pk3", &[("modded", "mine")]);
    sandbox.add_game(&build_openarena_config(&sandbox));
    let mut window = WindowHarness::open(sandbox.open_library());
    for name in ["Overrides", "Conflicts only"] {
        window.click_control(name);
    }
    window.wait_until_idle();
    assert_eq!(window.list_row_names().len(), 1);
    for name in ["Conflicts only", "Filter by mod", "Any but stock"] {
        window.click_control(name);
    }
    window.wait_until_idle();
    assert!(
        matches!(&window.list_row_names()[..], [row] if row.starts_with("modded: mod.pk3")),
        "{:?}",
        window.list_row_names()
    );
}
