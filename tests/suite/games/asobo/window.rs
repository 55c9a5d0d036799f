//! The BigFiles tab and the viewer, by clicking.

use std::fs;

use eframe::egui::{Key, Modifiers};

use super::game::{FuelFixture, VEH, build_stock_file};
use super::reference_format::*;
use crate::support::Sandbox;
use crate::support::window::WindowHarness;

/// Opens the tab and the vehicle file.
fn open_bigfiles_tab(fuel: &FuelFixture) -> WindowHarness {
    let names = ["paint", "body", "shared", "tune"]
        .map(|text| format!("{} \"DB:>{text}\"\n", hash_name(text).0 as i32));
    fuel.sandbox.write_file("FUEL/DATAS/VEH.NPC", names.concat());
    let mut window = WindowHarness::open(fuel.sandbox.open_library());
    window.click_control("BigFiles");
    window.click_row(VEH);
    window.wait_for_text("Block 1, open");
    window
}

fn submit_path(window: &mut WindowHarness, path: impl AsRef<std::path::Path>, button: &str) {
    window.replace_text("Path", path.as_ref().to_str().unwrap());
    window.click_control(button);
}

#[test]
fn browser_groups_objects_and_links_references() {
    let fuel = FuelFixture::new();
    let mut window = open_bigfiles_tab(&fuel);
    assert_eq!(
        window.list_row_names()[..4],
        ["DATAS/VEH.DPC, open", "Block 0, open", "paint, Bitmap_Z", "body, Material_Z"]
    );
    window.click_control("By class");
    assert_eq!(window.list_row_names()[3..5], ["Bitmap_Z, open", "paint, Bitmap_Z"]);

    window.click_row("body");
    window.click_control("Refers to paint");
    window.wait_for_text("8 × 8 DXT1, 2 levels");
    window.wait_for_text("Thumbnail of");
    window.click_control("Referred to by body");
    window.wait_for_text("Refers to paint");
}

#[test]
fn overrides_previews_object_and_links_to_browser() {
    let fuel = FuelFixture::new();
    let mut window = open_bigfiles_tab(&fuel);
    window.click_row("paint");
    window.click_control("Show in Overrides");
    window.wait_for_text("Thumbnail of Original files");
    window.click_control("Show in BigFiles");
    window.wait_for_text("Referred to by body");
}

#[test]
fn keyboard_navigates_and_collapses_list() {
    let fuel = FuelFixture::new();
    let mut window = open_bigfiles_tab(&fuel);
    window.press_key(Modifiers::NONE, Key::ArrowDown);
    window.press_key(Modifiers::NONE, Key::ArrowLeft);
    assert_eq!(window.list_row_names()[1..3], ["Block 0, closed", "Block 1, open"]);
}

#[test]
fn search_covers_all_files_and_hashes_unknown_name() {
    let fuel = FuelFixture::new();
    let mut window = open_bigfiles_tab(&fuel);
    window.type_text("Search objects", "road");
    window.wait_for_text("WORLD/USA1.DPC, open");
    assert_eq!(
        window.list_row_names(),
        ["WORLD/USA1.DPC, open".to_owned(), format!("{}, Binary_Z", hash_name("road"))]
    );
    window.click_row(&hash_name("road").to_string());
    window.wait_for_text("Body 4 B");
}

#[test]
fn inspector_exports_replaces_and_reverts_bitmap() {
    let fuel = FuelFixture::new();
    let mut window = open_bigfiles_tab(&fuel);
    window.click_row("paint");
    window.click_control("Export as");
    window.click_control("As PNG…");
    submit_path(&mut window, fuel.sandbox.resolve_path("out.png"), "Export");
    window.wait_for_text("Exported");
    assert_eq!(
        image::open(fuel.sandbox.resolve_path("out.png")).unwrap().into_rgba8()[(0, 0)].0,
        [255, 0, 0, 255]
    );

    window.click_control("Replace…");
    submit_path(
        &mut window,
        fuel.sandbox.write_file("mine.png", super::media::encode_png(16, 255)),
        "Replace",
    );
    window.wait_for_text("16 × 16 DXT1, 3 levels");
    window.wait_until_idle();
    assert_eq!(fuel.load_objects(VEH)[&hash_name("paint")].body.len(), 168);
    window.click_control("Revert");
    window.wait_until_idle();
    assert!(fs::read(fuel.get_path(VEH)).unwrap() == build_stock_file().to_bytes());
}

#[test]
fn replace_lists_every_file_when_object_is_shared() {
    for (choice, elsewhere) in [("Replace everywhere", "snow"), ("Only in this file", "dust")] {
        let fuel = FuelFixture::new();
        let mut window = open_bigfiles_tab(&fuel);
        window.click_row("shared");
        window.wait_for_text("Also in WORLD/USA1.DPC");
        window.drop_files(&[&fuel.sandbox.write_file("mine.txt", "snow")]);
        window.click_control(choice);
        window.wait_until_idle();
        assert_eq!(fuel.load_objects(VEH)[&hash_name("shared")], build_text("", "snow").content);
        assert_eq!(
            fuel.load_objects("WORLD/USA1.DPC")[&hash_name("shared")],
            build_text("", elsewhere).content
        );
    }
}

#[test]
fn viewer_opens_file_without_game_and_explains_unsupported_version() {
    let sandbox = Sandbox::new();
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("Open a BigFile");
    submit_path(&mut window, build_stock_file().save(sandbox.resolve_path("A.DPC")), "Open");
    window.click_row(&hash_name("paint").to_string());
    window.wait_for_text("8 × 8 DXT1");
    assert!(!window.has_text("Replace…"));

    window.click_control("Close the BigFile");
    window.click_control("Open a BigFile");
    submit_path(
        &mut window,
        BigFileSpec { version: "v2.128.92.19", ..build_stock_file() }.save(sandbox.resolve_path("B.DPC")),
        "Open",
    );
    window.wait_for_text("A Plague Tale");
}
