//! File previews and the masking diagram.

use std::fs;

use eframe::egui::{Key, Modifiers};
use pakstack::demo::sample_media::{self, TexturePattern};

use crate::support::Sandbox;
use crate::support::pak_games::{CONFLICTING_PAKS, create_quake3_game};
use crate::support::window::{Queryable, WindowHarness};

/// Opens the preview of the key `file`, whose candidates have the contents `copies`. They are in `z.pk3`,
/// `y.pk3` and `x.pk3`, in descending precedence.
fn open_preview(copies: &[&[u8]]) -> (Sandbox, WindowHarness) {
    let (sandbox, _) = create_quake3_game(&[("pak0.pk3", &[("other", "")])]);
    for (name, copy) in ["z", "y", "x"].iter().zip(copies) {
        sandbox.write_zip(format!("base/baseq3/{name}.pk3"), &[("file", copy)]);
    }
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("Overrides");
    window.click_row("file");
    (sandbox, window)
}

fn has_line(window: &WindowHarness, line: &str) -> bool {
    window.list_accessible_names().iter().any(|name| name == line)
}

#[test]
fn image_comparison_shows_side_by_side_swipe_and_difference_modes() {
    let generate_picture =
        |name, side_length| sample_media::generate_image(name, TexturePattern::Dot, [0, 200, 0], side_length);
    let (_sandbox, mut window) =
        open_preview(&[&generate_picture("a.png", 16), &generate_picture("a.tga", 8)]);
    window.wait_for_text("16 × 16 PNG with alpha");
    assert!(
        window.has_text("8 × 8 TGA with alpha") && window.has_text("4 of 256 pixels differ"),
        "{:?}",
        window.list_accessible_names()
    );

    window.click_control("Compare…");
    window.wait_for_text("Picture B: y.pk3");
    window.click_control("Alpha only");
    window.click_control("Zoom in");
    window.click_control("Swipe");
    assert!(window.has_text("Swipe position") && !window.has_text("Picture B"));
    window.click_control("Difference");
    assert!(window.has_text("Picture of the difference"));
    window.press_key(Modifiers::NONE, Key::Escape);
    assert!(!window.has_text("Side by side"));
}

#[test]
fn sound_preview_shows_player_and_format_for_each_candidate() {
    let (_sandbox, mut window) = open_preview(&[
        &sample_media::generate_sound(440.0, 0.25, 0.0),
        &sample_media::generate_sound(220.0, 0.1, 0.5),
    ]);
    window.wait_for_text("A: 0.25 s · 22.05 kHz mono · WAV");
    for expected in ["B: 0.10 s", "Play z.pk3", "Play y.pk3", "Position in y.pk3", "Switch A and B"] {
        assert!(window.has_text(expected), "{expected}: {:?}", window.list_accessible_names());
    }
}

#[test]
fn text_preview_shows_diff_of_any_two_candidates() {
    let (_sandbox, mut window) =
        open_preview(&[b"fov 90\nname a\n", b"fov 90\r\nname a\r\n", b"fov 110\nname a\n"]);
    window.wait_for_text("Every line is the same");

    window.click_control("Copy B");
    window.click_control("x.pk3 (masked)");
    window.wait_for_text("1 line only in A (+), 1 line only in B (-)");
    assert!(has_line(&window, "1 - fov 110") && has_line(&window, "1 + fov 90"));

    window.click_control("Copy A");
    window.click_control("x.pk3 (masked)");
    window.wait_for_text("1 + fov 110");
    window.click_control("Copy B");
    window.click_control("Nothing: show A alone");
    window.wait_for_text("2 lines of text");
    assert!(has_line(&window, "1   fov 110"));
}

#[test]
fn text_preview_lays_out_only_visible_lines_and_scrolls_by_keyboard() {
    let text: String = (1..=5000).map(|line| format!("line {line}.\n")).collect();
    let (_sandbox, mut window) = open_preview(&[text.as_bytes()]);
    window.wait_for_text("5,000 lines of text");
    assert!(window.has_text("line 1.") && !window.has_text("line 22."));
    window.0.get_by_label("Contents").focus();
    window.0.run_steps(2);
    window.press_key(Modifiers::NONE, Key::PageDown);
    window.wait_for_text("line 22.");
}

#[test]
fn preview_shows_hex_dump_when_format_is_unknown_or_corrupt() {
    let (_sandbox, mut window) = open_preview(&[b"IDP3\0\x01\x02", b"IDP3\0\x01\x03\x04"]);
    window.wait_for_text("2 bytes differ, the first at 0x6");
    assert!(has_line(&window, "0000 49 44 50 33 00 01 02    IDP3..."));

    let (_sandbox, mut window) = open_preview(&[b"\x89PNG\r\n\x1A\n\0\0"]);
    window.wait_for_text("z.pk3: this PNG file cannot be shown");
    assert!(window.has_text("0000 89 50 4e 47"));
}

#[test]
fn model_preview_shows_pivot_and_rotates_by_keyboard() {
    let (_sandbox, mut window) = open_preview(&[&sample_media::generate_gun_model([90; 3], 2)]);
    window.wait_for_text("pivot 1.5, 7, 4");
    window.click_control("Enlarge…");
    let is_rotated = |window: &WindowHarness| {
        use crate::support::window::NodeT;
        !window.0.get_by_label("Reset the view").accesskit_node().is_disabled()
    };
    window.click_control("Model z.pk3");
    assert!(!is_rotated(&window));
    window.press_key(Modifiers::NONE, Key::ArrowLeft);
    assert!(is_rotated(&window));
}

#[test]
fn preview_reloads_when_pak_changes_on_disk() {
    let (sandbox, mut window) = open_preview(&[b"first draft"]);
    window.wait_for_text("first draft");
    sandbox.write_zip("base/baseq3/z.pk3", &[("file", "the second draft")]);
    window.press_key(Modifiers::NONE, Key::F5);
    window.wait_for_text("the second draft");
}

#[test]
fn extract_writes_masked_candidate_and_refuses_existing_file() {
    let (sandbox, mut window) = open_preview(&[b"winner", b"loser"]);
    for (copy, expected_message) in [("y.pk3 (masked)", "Extracted"), ("z.pk3 (wins)", "already exists")] {
        window.click_control("More");
        window.click_control("Extract…");
        window.click_control(copy);
        window.replace_text("Path", sandbox.resolve_path("out").to_str().unwrap());
        window.click_control("Extract");
        window.wait_for_text(expected_message);
        assert_eq!(fs::read(sandbox.resolve_path("out/file")).unwrap(), b"loser");
    }
}

fn open_masking_tab() -> (Sandbox, WindowHarness) {
    let (sandbox, _) = create_quake3_game(CONFLICTING_PAKS);
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("Masking");
    window.wait_for_text("z-top.pk3 masks 3 files");
    (sandbox, window)
}

fn wait_for_keys(window: &mut WindowHarness, keys: &[&str]) {
    window.wait_until("the tree", |harness| {
        let has_row = |key: &&str| crate::support::window::find_row(harness, &format!("{key}:")).is_some();
        ["a", "b", "c", "d", "own"].into_iter().filter(has_row).eq(keys.iter().copied())
    });
}

#[test]
fn masking_diagram_filters_overrides_on_click() {
    let (_sandbox, mut window) = open_masking_tab();
    window.click_control("x-buried.pk3 loses 1 file");
    wait_for_keys(&mut window, &["a"]);

    window.click_control("Masking");
    // The center of the diagram is inside the widest link.
    window.click_control("Ribbons");
    wait_for_keys(&mut window, &["a", "b"]);
}

#[test]
fn masking_tab_applies_filters_and_lists_redundant_mods() {
    let (_sandbox, mut window) = open_masking_tab();
    window.click_control("Between mods only");
    assert!(window.has_text("z-top.pk3 masks 1 file") && !window.has_text("pak0.pk3 loses"));
    window.type_text("Search mods", "no such mod");
    window.click_control("Show everything");
    assert!(window.has_text("pak0.pk3 loses 2 files"));

    window.click_control("x-buried.pk3: fully masked by z-top.pk3");
    window.wait_for_text("Masked by z-top.pk3: 1 file");
}

#[test]
fn masking_diagram_expands_overflow_node_on_click() {
    let (sandbox, _) = create_quake3_game(&[("z.pk3", &[("a", "top")])]);
    for pak in 0..30 {
        sandbox.write_zip(format!("base/baseq3/m{pak:02}.pk3"), &[("a", "old")]);
    }
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("Masking");
    window.wait_for_text("more mods");
    assert!(!window.has_text("m00.pk3 loses"));
    let overflow_label =
        window.list_accessible_names().into_iter().find(|name| name.contains("more mods")).unwrap();
    window.click_control(&overflow_label);
    assert!(window.has_text("m00.pk3 loses 1 file") && !window.has_text("m29.pk3 loses"));
    window.click_control("Back to all mods");
    assert!(window.has_text("m29.pk3 loses"));
}

#[test]
fn inspector_shows_toggle_preview_when_mod_is_disabled() {
    let (_sandbox, mut window) = open_masking_tab();
    window.click_control("Mods");
    window.click_row("y-off.pk3");
    window.wait_for_text("Replaces 1 file of pak0.pk3");
    assert!(window.has_text("Loses 1 file to z-top.pk3") && window.has_text("new: new"));
    window.click_control("c: now from pak0.pk3");
    window.wait_for_text("1 line only in A");
}

#[test]
fn report_export_equals_command_line_output() {
    let (sandbox, mut window) = open_masking_tab();
    window.click_control("Export…");
    window.replace_text("Path", sandbox.resolve_path("page.html").to_str().unwrap());
    window.click_control("Export");
    window.wait_for_text("Exported");
    assert_eq!(
        fs::read_to_string(sandbox.resolve_path("page.html")).unwrap(),
        sandbox.expect_success(&["report"])
    );
}
