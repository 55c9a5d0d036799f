//! Labels, truncation and layout at small window sizes.

use eframe::egui::{Shape, vec2};

use super::open_quake3_window;
use crate::support::window::{Queryable, WindowHarness};

/// Returns every rendered text, which may be a truncation of its accessible name.
fn list_rendered_texts(window: &WindowHarness) -> Vec<String> {
    let shapes = window.0.output().shapes.iter();
    let texts =
        shapes.filter_map(|clipped| if let Shape::Text(text) = &clipped.shape { Some(text) } else { None });
    texts.map(|text| text.galley.rows.iter().map(|row| row.text()).collect()).collect()
}

#[test]
fn mod_list_and_inspector_label_checksum() {
    let (_sandbox, mut window) = open_quake3_window();
    window.select_compact_list();
    window.click_row("red.pk3");
    assert!(
        window.has_text("Checksum") && window.has_text("2 files · checksum "),
        "{:?}",
        window.list_accessible_names()
    );
}

#[test]
fn directory_summary_counts_only_filtered_keys() {
    let (_sandbox, mut window) = open_quake3_window();
    window.click_control("Overrides");
    window.click_row("gfx/");
    window.click_row("gfx/sight.tga");
    window.click_row("gfx/");
    assert!(window.has_text("red.pk3 wins 2 files") && window.has_text("base/baseq3/pak0.pk3 wins 1 file"));
    assert!(!window.has_text("red.pk3: wins") && list_rendered_texts(&window).contains(&"2 sources".into()));

    window.click_control("Show its conflicts");
    window.wait_until_idle();
    assert!(window.has_text("red.pk3 wins 2 files"));
    assert!(!window.has_text("pak0.pk3 wins") && !list_rendered_texts(&window).contains(&"2 sources".into()));
}

#[test]
fn inspector_disambiguates_equal_mod_names_and_clears_on_filter_change() {
    let (_sandbox, mut window) = open_quake3_window();
    window.click_control("Overrides");
    window.click_row("gfx/");
    window.click_row("gfx/sight.tga");
    assert!(
        window.has_text("home/baseq3/pak0.pk3: masked") && window.has_text("base/baseq3/pak0.pk3: masked")
    );
    window.click_control("Masking");
    window.click_control("red.pk3 masks home/baseq3/pak0.pk3: 1 file");
    assert!(window.has_text("Select any file") && !window.has_text("red.pk3: wins"));
}

#[test]
fn long_name_is_elided_in_middle_at_minimum_window_size() {
    let (sandbox, mut window) = open_quake3_window();
    sandbox
        .write_zip(format!("home/baseq3/zz {}v2.pk3", "とても長い名前".repeat(8)), &[("gfx/own.tga", "own")]);
    window.select_compact_list();
    window.0.set_size(vec2(860.0, 520.0));
    window.click_row("zz ");
    let is_shortened =
        |text: &String| text.starts_with("zz ") && text.contains('…') && text.ends_with("v2.pk3");
    assert!(list_rendered_texts(&window).iter().any(is_shortened), "{:?}", list_rendered_texts(&window));
    assert!(window.0.get_by_label("More").rect().bottom() < 220.0);
}

#[test]
fn finding_row_renders_full_message() {
    let (sandbox, mut window) = open_quake3_window();
    sandbox.write_zip("home/baseq3/png.pk3", &[("gfx/floor.png", "never loaded")]);
    window.click_control("Health");
    window.click_row("warning: ");
    let message = window
        .list_row_names()
        .iter()
        .find_map(|name| Some(name.strip_prefix("warning: ")?.to_owned()))
        .unwrap();
    let full_message_count = list_rendered_texts(&window).into_iter().filter(|text| *text == message).count();
    assert_eq!(full_message_count, 2, "in the list and the inspector: {:?}", list_rendered_texts(&window));
}

#[test]
fn sound_preview_shows_duration_when_under_one_second() {
    let (sandbox, mut window) = open_quake3_window();
    sandbox.write_zip(
        "home/baseq3/beep.pk3",
        &[("beep.wav", pakstack::demo::sample_media::generate_sound(440.0, 0.25, 0.0))],
    );
    window.click_control("Overrides");
    window.click_row("beep.wav");
    window.wait_for_text("Play beep.pk3");
    assert!(list_rendered_texts(&window).contains(&"0.25 s".into()), "{:?}", list_rendered_texts(&window));
}

#[test]
fn sidebar_collapses_to_menu_when_window_is_narrow() {
    let (_sandbox, mut window) = open_quake3_window();
    window.0.set_size(vec2(640.0, 400.0));
    window.wait_until_idle();
    assert!(list_rendered_texts(&window).contains(&"Red".into()), "{:?}", list_rendered_texts(&window));
    assert!(window.0.get_by_label("Health").rect().right() <= 400.0);
    window.click_control("Games");
    window.click_control("Add a game");
    window.wait_for_text("The game's folder");
}
