//! Ordering, pinning, replacing and profiles through the window.

use eframe::egui::{Event, Key, Modifiers, OutputCommand, PointerButton, Pos2, vec2};
use pakstack::model::GameConfig;

use crate::support::order_fixture::{
    KEY, create_three_mod_game, list_layer_names, list_patch_paths, read_deployed_text, write_pak,
};
use crate::support::window::{WindowHarness, find_row};
use crate::support::{Sandbox, open_game};

fn open_three_mod_window() -> (Sandbox, GameConfig, WindowHarness) {
    let (sandbox, config) = create_three_mod_game();
    let mut window = WindowHarness::open(sandbox.open_library());
    window.expand_stock_row();
    (sandbox, config, window)
}

fn format_mod_order(window: &WindowHarness) -> String {
    window
        .list_row_names()
        .iter()
        .map(|row| row.split(['.', ',']).next().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[track_caller]
fn wait_for_deployed_text(window: &mut WindowHarness, config: &GameConfig) -> String {
    window.wait_until_idle();
    read_deployed_text(&open_game(config), KEY)
}

fn send_primary_button(window: &mut WindowHarness, pos: Pos2, pressed: bool) {
    window.0.event(Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    });
    window.0.run_steps(3);
}

/// Presses the primary button on the row `name` and moves the pointer to `to`, without a release.
fn start_drag(window: &mut WindowHarness, name: &str, to: Pos2) {
    let from = find_row(&window.0, name).unwrap().rect().center();
    window.0.event(Event::PointerMoved(from));
    send_primary_button(window, from, true);
    for pos in [from + vec2(0.0, 10.0), to] {
        window.0.event(Event::PointerMoved(pos));
        window.0.run_steps(2);
    }
}

fn compute_row_position(window: &WindowHarness, name: &str, offset: f32) -> Pos2 {
    find_row(&window.0, name).unwrap().rect().center() + vec2(0.0, offset)
}

#[test]
fn drag_moves_mod_above_row_or_below_stock() {
    let (_sandbox, config, mut window) = open_three_mod_window();
    for (name, target, offset, expected) in
        [("a.", "c.", -10.0, "a c b pak0"), ("a.", "pak0", 90.0, "c b pak0 a")]
    {
        let to = compute_row_position(&window, target, offset);
        start_drag(&mut window, name, to);
        send_primary_button(&mut window, to, false);
        assert_eq!(format_mod_order(&window), expected);
        assert_eq!(wait_for_deployed_text(&mut window, &config), format!("{}.pk3", &expected[..1]));
    }
}

#[test]
fn drag_has_no_effect_on_escape_outside_list_or_for_stock() {
    let (_sandbox, _, mut window) = open_three_mod_window();
    let top = compute_row_position(&window, "c.", -10.0);
    for (name, to, press_escape) in
        [("a.", top, true), ("a.", Pos2::new(20.0, top.y), false), ("pak0", top, false)]
    {
        start_drag(&mut window, name, to);
        if press_escape {
            window.press_key(Modifiers::NONE, Key::Escape);
        }
        send_primary_button(&mut window, to, false);
        assert_eq!(format_mod_order(&window), "c b a pak0");
    }
}

#[test]
fn drag_scrolls_list_when_pointer_passes_edge() {
    let (sandbox, config) = create_three_mod_game();
    for number in 0..60 {
        write_pak(&sandbox, &format!("home/baseq3/m{number:02}.pk3"), &["m.tga"]);
    }
    let mut window = WindowHarness::open(sandbox.open_library());
    let to = Pos2::new(compute_row_position(&window, "m59", 0.0).x, 795.0);
    start_drag(&mut window, "m59", to);
    window.0.run_steps(90);
    send_primary_button(&mut window, to, false);
    window.wait_until_idle();
    assert!(list_layer_names(&open_game(&config).snapshot).ends_with(&["m59.pk3", "pak0.pk3"]));
}

#[test]
fn alt_navigation_keys_move_selected_mod() {
    let (_sandbox, config, mut window) = open_three_mod_window();
    window.click_row("a.");
    for (key, expected) in [
        (Key::ArrowUp, "c a b pak0"),
        (Key::End, "c b pak0 a"),
        (Key::ArrowDown, "c b pak0 a"),
        (Key::Home, "a c b pak0"),
    ] {
        window.press_key(Modifiers::ALT, key);
        assert_eq!(format_mod_order(&window), expected);
    }
    assert_eq!(wait_for_deployed_text(&mut window, &config), "a.pk3");
    window.press_key(Modifiers::COMMAND, Key::Z);
    assert_eq!(wait_for_deployed_text(&mut window, &config), "c.pk3");
}

#[test]
fn move_menu_moves_mod_to_top_position_and_engine_order() {
    let (_sandbox, _, mut window) = open_three_mod_window();
    window.click_row("a.");
    window.click_control("Move to top");
    assert_eq!(format_mod_order(&window), "a c b pak0");
    window.click_control("More");
    window.click_control("Move");
    window.click_control("To a position…");
    window.type_text("Position", "2");
    window.press_key(Modifiers::NONE, Key::Enter);
    assert_eq!(format_mod_order(&window), "c a b pak0");
    window.click_control("More");
    window.click_control("Move");
    window.click_control("Back to the game's order");
    assert_eq!(format_mod_order(&window), "c b a pak0");
}

fn select_key(window: &mut WindowHarness) {
    window.click_control("Overrides");
    window.click_row("gfx/");
    window.click_row(KEY);
}

#[test]
fn inspector_pins_replaces_and_reverts_key() {
    let (sandbox, config, mut window) = open_three_mod_window();
    select_key(&mut window);
    window.click_control("Use this: pak0.pk3");
    assert!(window.has_text("pak0.pk3: wins") && window.has_text("you pinned it"));
    assert_eq!(wait_for_deployed_text(&mut window, &config), "pak0.pk3");
    window.click_control("Unpin");
    assert_eq!(wait_for_deployed_text(&mut window, &config), "c.pk3");

    window.click_control("Replace…");
    window.type_text("Path", sandbox.write_file("mine.tga", "mine").to_str().unwrap());
    window.click_control("Replace");
    assert_eq!(wait_for_deployed_text(&mut window, &config), "mine");
    assert!(window.has_text("Replaced with mine.tga"));
    window.click_control("Revert");
    assert_eq!(
        (wait_for_deployed_text(&mut window, &config), list_patch_paths(&sandbox).len()),
        ("c.pk3".into(), 0)
    );
}

#[test]
fn pin_rolls_back_with_reason_when_loose_file_wins() {
    let (sandbox, config) = create_three_mod_game();
    sandbox.write_file("game/home/baseq3/gfx/a.tga", "loose");
    let mut window = WindowHarness::open(sandbox.open_library());
    select_key(&mut window);
    window.click_control("Use this: a.pk3");
    window.wait_for_text("was rolled back. The game cannot be made to load gfx/a.tga from a.pk3");
    assert_eq!(wait_for_deployed_text(&mut window, &config), "loose");
    assert!(!window.has_text("Unpin"));
}

#[test]
fn open_rebuilds_patch_when_stale() {
    let (sandbox, config) = create_three_mod_game();
    sandbox.expect_success(&["pin", KEY, "a"]);
    sandbox.write_zip("game/home/baseq3/a.pk3", &[(KEY, "version two")]);
    let stale_patches = list_patch_paths(&sandbox);
    let mut window = WindowHarness::open(sandbox.open_library());
    window.wait_until("a new patch", |_| !sandbox.resolve_path("game").join(&stale_patches[0]).exists());
    drop(window);
    assert_eq!(read_deployed_text(&open_game(&config), KEY), "version two");
}

fn click_profile_menu_item(window: &mut WindowHarness, item: &str) {
    window.click_control("Profile");
    window.click_control(item);
}

#[test]
fn profile_menu_creates_switches_copies_renames_and_deletes() {
    let (_sandbox, config, mut window) = open_three_mod_window();
    click_profile_menu_item(&mut window, "New…");
    window.type_text("Name", "default");
    assert!(window.has_text("already a profile called Default"));
    window.0.event(Event::Text(" off".into()));
    window.click_control("Create");
    assert_eq!(wait_for_deployed_text(&mut window, &config), "pak0.pk3");
    click_profile_menu_item(&mut window, "Default");
    assert_eq!(wait_for_deployed_text(&mut window, &config), "c.pk3");
    for (item, name) in [("Copy…", "Second"), ("Rename…", "Duel")] {
        click_profile_menu_item(&mut window, item);
        window.replace_text("Name", name);
        window.press_key(Modifiers::NONE, Key::Enter);
    }
    click_profile_menu_item(&mut window, "Delete");
    window.click_control("Delete default off");
    window.wait_until_idle();
    let profiles = open_game(&config).snapshot.profiles.clone();
    assert_eq!(
        (&profiles.name[..], profiles.others.into_keys().collect()),
        ("Duel", vec!["Default".to_owned()])
    );
}

#[test]
fn profile_menu_exports_imports_and_copies_text() {
    let (sandbox, config, mut window) = open_three_mod_window();
    let file = sandbox.resolve_path("mine.ron");
    click_profile_menu_item(&mut window, "Export…");
    window.replace_text("Path", file.to_str().unwrap());
    window.click_control("Export");
    window.wait_for_text("Exported Default");

    std::fs::remove_file(sandbox.resolve_path("game/home/baseq3/b.pk3")).unwrap();
    click_profile_menu_item(&mut window, "Import…");
    window.type_text("Path", file.to_str().unwrap());
    window.click_control("Import");
    let confirm_import = |window: &mut WindowHarness| {
        window.wait_for_text("MISSING: NOT IN THIS FILE (1)");
        window.click_control("Switch to it");
        window.click_control("Import");
    };
    confirm_import(&mut window);
    window.wait_for_text("Missing: b.pk3");
    window.drop_files(&[&file]);
    confirm_import(&mut window);
    window.wait_until_idle();
    assert_eq!(
        open_game(&config).snapshot.profiles.others.keys().collect::<Vec<_>>(),
        ["Default 2", "Default 3"]
    );

    window.click_control("Profile");
    window.0.run_steps(2);
    egui_kittest::kittest::Queryable::get_by_label(&window.0, "Copy the list as text").click_accesskit();
    window.wait_until("the list to be copied", |harness| {
        let mut commands = harness.output().platform_output.commands.iter();
        commands.any(|command| matches!(command, OutputCommand::CopyText(text) if text.ends_with("1. c.pk3\n2. a.pk3")))
    });
}
