//! Yuuki through the window.

use pakstack::games::yuuki::kind::DefinitionKind;

use super::fixture::{CAVE, PackBuilder, YuukiFixture, format_entity, read_flattened_pack};
use crate::support::window::{Queryable, WindowHarness};

fn build_rat_pack(hp: i32) -> PackBuilder {
    PackBuilder::default().with_definitions(DefinitionKind::Entity, &format_entity("Rat", "1", hp))
}

fn inspect_key(setup: &YuukiFixture, key: &str) -> WindowHarness {
    let mut window = WindowHarness::open(setup.sandbox.open_library());
    window.click_control("Overrides");
    window.click_row(&key[..=key.find('/').unwrap()]);
    window.click_row(key);
    window
}

#[test]
fn enable_writes_output_directory_and_disable_removes_it() {
    let setup = YuukiFixture::new(&[("rats.zip", build_rat_pack(9))]);
    let mut window = WindowHarness::open(setup.sandbox.open_library());
    window.click_control("rats.zip");
    window.wait_until_idle();
    assert_eq!(
        read_flattened_pack(&setup.get_output_directory())["entities/rat"],
        format_entity("Rat", "1", 9).as_bytes()
    );
    window.click_control("rats.zip");
    window.wait_until_idle();
    assert!(!setup.get_output_directory().exists());
}

#[test]
fn inspector_compares_candidates_by_field() {
    let setup =
        YuukiFixture::new(&[("a", build_rat_pack(10)), ("b", build_rat_pack(20)), ("c", build_rat_pack(30))]);
    setup.sandbox.expect_success(&["enable", "a", "b", "c"]);
    let mut window = inspect_key(&setup, "entities/rat");
    window.wait_for_text("hp differs: 30 in c, 20 in b, 10 in a");
    assert!(window.has_text("luck: 1"));
    window.click_control("Differences only");
    assert!(!window.has_text("luck: 1"));

    window.click_control("Compare with");
    window.click_control("__BUILT-IN");
    window.wait_for_text("hp differs: 30 in c, 20 in b, 5 in __BUILT-IN");
}

#[test]
fn inspector_draws_land_differences_and_links_references() {
    let home = CAVE.replace("name=Cave", "name=Home").replacen("#...#", "##..#", 1).replace("rat", "bat");
    let bats = PackBuilder::default().with_definitions(DefinitionKind::Entity, &format_entity("Bat", "1", 3));
    let setup =
        YuukiFixture::new(&[("home", PackBuilder::default().with_land("a.lnd", &home)), ("bats", bats)]);
    setup.sandbox.expect_success(&["enable", "home"]);
    let mut window = inspect_key(&setup, "lands/Home");
    window.wait_for_text("Map of Home in home, 5 × 4");
    window.wait_for_text("its mod is off");
    for expected in
        ["Map of Home in __BUILT-IN", "2 squares that differ", "entities differs", "its mod is off"]
    {
        assert!(window.has_text(expected), "{expected}: {:?}", window.list_accessible_names());
    }
    window.0.get_by_label("entities/bat").click_accesskit();
    window.wait_for_text("hp: 3");
}

#[test]
fn health_fixes_dangling_reference() {
    let arena =
        PackBuilder::default().with_land("a.lnd", &CAVE.replace("Cave", "Arena").replace("rat", "bat"));
    let setup = YuukiFixture::new(&[
        ("arena", arena),
        (
            "bats",
            PackBuilder::default().with_definitions(DefinitionKind::Entity, &format_entity("Bat", "1", 3)),
        ),
    ]);
    setup.sandbox.expect_success(&["enable", "arena"]);
    let mut window = WindowHarness::open(setup.sandbox.open_library());
    window.click_control("Health");
    window.click_control("Turn on bats");
    window.wait_until_idle();
    assert!(read_flattened_pack(&setup.get_output_directory()).contains_key("entities/bat"));
}

#[test]
fn field_table_replaces_diff_and_wraps_in_smallest_window() {
    let setup = YuukiFixture::new(&[("a", build_rat_pack(10))]);
    setup.sandbox.expect_success(&["enable", "a"]);
    let mut window = inspect_key(&setup, "entities/rat");
    window.wait_for_text("luck: 1");
    assert!(!window.has_text("Compare…") && !window.has_text("COMPARE"));
    let wide = window.0.get_by_label("luck: 1").rect().height();
    window.0.set_size(eframe::egui::vec2(860.0, 520.0));
    window.wait_until_idle();
    assert!(window.0.get_by_label("luck: 1").rect().height() > 1.5 * wide);
}
