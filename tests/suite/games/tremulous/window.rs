//! The what-if switches, through the window.

use eframe::egui::{Key, Modifiers};

use super::fixture::{KEY, TremulousFixture, VMS_1_1, format_library_name};
use crate::support::read_file_tree;
use crate::support::window::{Queryable, WindowHarness, find_row};

fn open_overrides_tab(install: &TremulousFixture) -> WindowHarness {
    install.sandbox.add_game(&install.config);
    let mut window = WindowHarness::open(install.sandbox.open_library());
    window.click_control("Overrides");
    window
}

fn select_value(window: &mut WindowHarness, switch: &str, value: &str) {
    window.click_control(switch);
    window.click_control(value);
    window.wait_until_idle();
}

#[test]
fn what_if_switches_change_winner_without_writing() {
    let install =
        TremulousFixture::new("wiki", &["home/x/mod.pk3", "base/base_1.4/new.pk3", "base/gpp/old.pk3"]);
    let install = install.with_pak("home/basemod", &[&format_library_name("ui"), "vm/ui.qvm"]);
    let mut window = open_overrides_tab(&install);
    let disk = || {
        let mut trees =
            ["home", "base", "settings"].map(|root| read_file_tree(&install.sandbox.resolve_path(root)));
        trees[2].retain(|path, _| !path.starts_with("cache"));
        trees
    };
    let before = disk();
    window.wait_for_text("a.tga: new.pk3");

    select_value(&mut window, "Version", "gpp");
    window.wait_for_text("a.tga: old.pk3");
    select_value(&mut window, "Mod folder", "x");
    window.click_row("a.tga: mod.pk3");
    window.wait_for_text("Against the real game: 1 changed.");
    window.wait_for_text("The real game loads it from base/base_1.4/new.pk3.");
    window.wait_for_text("unused: it belongs to a newer version");

    window.click_control("Libraries");
    window.click_control("At the menu");
    window.wait_for_text("1 changed, 1 gone.");
    window.wait_for_text("a.tga: not loaded");
    window.click_control("Changes only");
    let expected =
        ["vm/".into(), format!("vm/ui.qvm: {}", format_library_name("ui")), "a.tga: not loaded".into()];
    window.wait_until("the filter", |harness| find_row(harness, &expected[1]).is_some());
    assert_eq!(window.list_row_names(), expected);

    window.click_control("Mods");
    window.wait_for_text("This shows the what-if");
    window.click_control("End the what-if");
    window.click_control("Overrides");
    window.wait_for_text("a.tga: new.pk3");
    assert!(!window.has_text("Changes only"));
    drop(window);
    assert_eq!(disk(), before);
    assert!(!install.sandbox.resolve_path("home/.pakstack").exists());
}

#[test]
fn pure_list_starts_with_stock_and_inserts_selected_pk3s() {
    let install = TremulousFixture::new("newfs", &["home/basemod/skin.pk3"])
        .with_default("base/base/vms-1.1.0.pk3", VMS_1_1);
    let mut window = open_overrides_tab(&install);
    select_value(&mut window, "Server", "pure");
    window.click_row("a.tga: vms-1.1.0.pk3");
    window.wait_for_text("unused: the pure server does not list its checksum");

    window.click_control("The server's pk3s");
    window.click_control("home/basemod/skin.pk3");
    window.wait_for_text("a.tga: skin.pk3");
    window.wait_for_text("no difference");
    window.click_control("home/basemod/skin.pk3");
    window.wait_for_text("a.tga: vms-1.1.0.pk3");

    window.press_key(Modifiers::NONE, Key::Escape);
    select_value(&mut window, "Server", "unpure");
    assert!(window.has_text("a.tga: skin.pk3") && !window.has_text("what-if"));
}

#[test]
fn pure_list_accepts_pasted_text_and_explains_malformed_text() {
    let install =
        TremulousFixture::new("quake3", &["home/baseq3/a.pk3", "home/baseq3/b.pk3", "base/baseq3/pak0.pk3"]);
    let list = format!(
        "\"sv_paks\" is:\"{} 7 {} ^7\"",
        install.compute_checksum("a.pk3"),
        install.compute_checksum("b.pk3")
    );
    let mut window = open_overrides_tab(&install);
    assert!(!window.has_text("Version") && !window.has_text("Rules"));
    select_value(&mut window, "Server", "pure");
    window.click_control("The server's pk3s");
    window.type_text("The server's checksums", &list);
    window.wait_for_text("a.tga: a.pk3");
    window.wait_for_text("Listed, but not installed: 1 pk3.");
    assert_eq!(window.0.get_by_label("The server's checksums").value(), Some(list));

    window.0.event(eframe::egui::Event::Text(" oops".into()));
    window.wait_for_text("`oops` is not one");
    assert!(window.has_text("a.tga: a.pk3"));
}

#[test]
fn toggle_follows_saved_settings_during_what_if() {
    let install = TremulousFixture::new(
        "quake3",
        &["home/baseq3/a.pk3", "home/baseq3/b.pk3", "home/baseq3/c.pk3", "home/x/m.pk3"],
    );
    install.sandbox.add_game(&install.config);
    install.sandbox.expect_success(&["pin", KEY, "a.pk3"]);
    let mut window = WindowHarness::open(install.sandbox.open_library());
    window.click_control("Overrides");
    select_value(&mut window, "Mod folder", "x");
    window.click_control("Mods");
    window.click_control("c.pk3");
    window.wait_until_idle();
    assert!(install.sandbox.resolve_path("home/baseq3/c.pk3.disabled").exists());
    assert_eq!(install.sandbox.list_file_names("home/x"), ["m.pk3"]);
}

#[test]
fn rules_menu_shows_cause_and_saves_change() {
    let install = TremulousFixture::new("auto", &["home/trem13/a.pk3", "home/gpp/b.pk3"]);
    let mut window = open_overrides_tab(&install);
    window.wait_for_text("a.tga: a.pk3");
    window.click_control("Rules");
    window.wait_for_text("newfs rules, because it has a trem13 folder");
    window.click_control("classic-client");
    window.wait_for_text("a.tga: b.pk3");
    window.wait_until_idle();
    assert_eq!(
        crate::support::read_setting(&install.sandbox.open_library().games[0], "rules"),
        "classic-client"
    );
}

#[test]
fn switches_collapse_into_menu_in_smallest_window() {
    let install = TremulousFixture::new("wiki", &["base/base_1.4/new.pk3", "base/gpp/old.pk3"]);
    let mut window = open_overrides_tab(&install);
    window.0.set_size(eframe::egui::vec2(860.0, 520.0));
    window.wait_until_idle();
    assert!(!window.has_text("Version") && window.0.get_by_label("Path").rect().top() < 170.0);
    window.click_control("What if");
    select_value(&mut window, "Version", "gpp");
    window.wait_for_text("a.tga: old.pk3");
    window.wait_for_text("What if Version: gpp? Against the real game: 1 changed.");
}
