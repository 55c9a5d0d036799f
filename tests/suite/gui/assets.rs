//! The Overrides tab of a Quake engine, which has one row for each asset.

use pakstack::formats::picture::PictureFormat;

use crate::support::asset_fixture::encode_image;
use crate::support::health_fixture::{HealthFixture, format_shader};
use crate::support::order_fixture::list_patch_paths;
use crate::support::window::WindowHarness;

/// Opens a game whose mod has a losing definition of the stock lamp, and a winning format of the stock wall.
fn open_overrides() -> (HealthFixture, WindowHarness) {
    let fixture = HealthFixture::create_quake3();
    let files = [
        ("scripts/hd.shader", format_shader("textures/base/lamp", "glow.tga").into_bytes()),
        ("textures/base/wall.png", encode_image(PictureFormat::Png, 4, 4)),
    ];
    fixture.write_zip("home/baseq3/hd.pk3", &files);
    let mut window = WindowHarness::open(fixture.sandbox.open_library());
    window.click_control("Overrides");
    window.click_row("textures/");
    window.click_row("textures/base/");
    (fixture, window)
}

#[test]
fn tree_has_one_row_per_asset_until_exact_paths_are_shown() {
    let (_fixture, mut window) = open_overrides();
    let list_wall_rows = |window: &WindowHarness| {
        window.list_row_names().into_iter().filter(|name| name.contains("wall")).collect::<Vec<_>>()
    };
    assert_eq!(list_wall_rows(&window), ["textures/base/wall: hd.pk3"]);
    window.click_control("Exact paths");
    assert_eq!(
        list_wall_rows(&window),
        ["textures/base/wall.png: hd.pk3", "textures/base/wall.tga: pak0.pk3"]
    );
    window.click_row("textures/base/wall.tga");
    assert!(window.has_text("hd.pk3: wins") && window.has_text("pak0.pk3: masked"));
}

#[test]
fn use_this_selects_definition_until_unpinned() {
    let (fixture, mut window) = open_overrides();
    window.click_row("textures/base/lamp: pak0.pk3");
    window.click_control("Use this: hd.pk3");
    window.wait_for_text("textures/base/lamp: hd.pk3");
    window.wait_until_idle();
    assert_eq!(list_patch_paths(&fixture.sandbox).len(), 1);
    window.click_control("Unpin");
    window.wait_for_text("textures/base/lamp: pak0.pk3");
}

#[test]
fn directory_inspector_pins_directory_to_one_mod() {
    let (fixture, mut window) = open_overrides();
    window.click_control("Use one mod for this folder");
    window.click_control("hd.pk3");
    window.wait_for_text("textures/base/lamp: hd.pk3");
    window.wait_until_idle();
    assert!(fixture.sandbox.expect_success(&["profile", "show"]).contains("textures/base/ from hd.pk3"));
}

#[test]
fn dropped_picture_replaces_selected_asset() {
    let (fixture, mut window) = open_overrides();
    window.click_row("textures/base/wall");
    window.drop_files(&[&fixture.sandbox.write_file("mine.jpg", encode_image(PictureFormat::Jpeg, 8, 8))]);
    window.wait_for_text("textures/base/wall: My changes");
    window.wait_for_text("converted to PNG");
}

#[test]
fn use_everywhere_copies_winner_over_other_format() {
    let (fixture, mut window) = open_overrides();
    window.click_row("textures/base/wall");
    window.click_control("Use everywhere");
    window.wait_until_idle();
    assert_eq!(list_patch_paths(&fixture.sandbox).len(), 1);
}
