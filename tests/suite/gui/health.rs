//! The Health tab, asset conflicts and map dependencies in the window.

use pakstack::demo::openarena::build_bsp;

use crate::support::health_fixture::{HealthFixture, format_shader};
use crate::support::window::WindowHarness;

const LAMP: &str = "textures/base/lamp";

fn open_window_with_hd_mod() -> (HealthFixture, WindowHarness) {
    let fixture = HealthFixture::create_quake3();
    let files =
        [("scripts/hd.shader", format_shader(LAMP, "glow.tga")), ("textures/base/wall.png", "hd".into())];
    fixture.write_zip("home/baseq3/hd.pk3", &files);
    let window = WindowHarness::open(fixture.sandbox.open_library());
    (fixture, window)
}

#[test]
fn fix_button_applies_undoable_fix() {
    let fixture = HealthFixture::create_openspades();
    fixture.write_zip("user/dot.pak", &[("Dot/Gfx/Sight.tga", "mod")]);
    let mut window = WindowHarness::open(fixture.sandbox.open_library());
    window.click_control("Health");
    window.click_control("Repack it");
    window.wait_for_text("No problems found");
    assert_eq!(fixture.sandbox.expect_success(&["cat", "Gfx/Sight.tga"]), "mod");
    window.click_control("Undo");
    window.wait_for_text("lie inside `Dot/`");
}

#[test]
fn fix_all_applies_every_fix_as_one_undo_step() {
    let fixture = HealthFixture::create_openspades();
    fixture.write_zip("user/dot.pak", &[("Dot/Gfx/Sight.tga", "mod")]);
    fixture.write_file("user/empty.pak", "");
    let mut window = WindowHarness::open(fixture.sandbox.open_library());
    window.click_control("Health");
    window.wait_for_text("1 error · 1 warning");
    window.click_control("Fix all");
    window.wait_for_text("No problems found");
    assert_eq!(fixture.sandbox.expect_success(&["cat", "Gfx/Sight.tga"]), "mod");
    window.click_control("Undo");
    window.wait_for_text("1 error · 1 warning");
}

#[test]
fn list_groups_findings_by_mod_and_folds_advice_and_ignored_ones() {
    let fixture = HealthFixture::create_quake3();
    let files = [("maps/a.bsp", build_bsp("", &["textures/gone"])), ("textures/unused.tga", "x".into())];
    fixture.write_zip("home/baseq3/a.pk3", &files);
    fixture.write_zip("home/baseq3/b.pk3", &[("maps/b.bsp", "junk")]);
    let mut window = WindowHarness::open(fixture.sandbox.open_library());
    window.click_control("Health");
    window.wait_for_text("Advice for authors");
    let list_prefixes = |window: &WindowHarness| -> Vec<String> {
        window.list_row_names().iter().map(|name| name.split(':').next().unwrap().into()).collect()
    };
    assert_eq!(list_prefixes(&window), ["b.pk3", "error", "a.pk3", "warning", "Advice for authors"]);

    window.click_control("Ignore");
    window.wait_until_idle();
    window.click_row("Advice for authors");
    assert_eq!(list_prefixes(&window), ["a.pk3", "warning", "Advice for authors", "advice", "Ignored"]);
    fixture.sandbox.expect_success(&["check"]);
    window.click_row("Ignored");
    window.click_control("Stop ignoring these");
    window.wait_for_text("1 error · 1 warning");
}

#[test]
fn deep_finding_stays_until_its_own_mod_changes() {
    let fixture = HealthFixture::create_quake3();
    let mut pak = crate::support::archives::build_stored_zip(&[("a.cfg", b"content")]);
    pak[36] ^= 1;
    fixture.write_file("home/baseq3/damaged.pk3", pak);
    fixture.write_zip("home/baseq3/other.pk3", &[("maps/b.bsp", "junk")]);
    let mut window = WindowHarness::open(fixture.sandbox.open_library());
    window.click_control("Health");
    window.click_control("Check every file");
    window.wait_for_text("2 errors");
    fixture.sandbox.expect_success(&["disable", "other.pk3"]);
    window.wait_until("the second error is gone", |harness| {
        crate::support::window::find_row(harness, "other.pk3:").is_none()
    });
    assert!(window.has_text("fails its checksum"));
    window.click_control("Turn it off");
    window.wait_for_text("No problems found");
}

#[test]
fn finding_links_to_shader_asset_and_its_file() {
    let (_install, mut window) = open_window_with_hd_mod();
    window.click_control("Health");
    window.click_row("warning: hd.pk3 defines");
    window.click_control("Show in Overrides");
    window.wait_for_text("textures/base/lamp: pak0.pk3");
    assert!(
        window.has_text("hd.pk3: masked") && window.has_text("lowest pk3"),
        "{:#?}",
        window.list_accessible_names()
    );
    window.click_control("Show its file");
    window.wait_for_text("scripts/base.shader: pak0.pk3");
}

#[test]
fn map_dependencies_update_when_provider_is_disabled() {
    let fixture = HealthFixture::create_quake3();
    fixture
        .write_zip("home/baseq3/arena.pk3", &[("maps/arena.bsp", build_bsp("", &[LAMP, "textures/rock"]))]);
    fixture.write_zip("home/baseq3/rocks.pk3", &[("textures/rock.jpg", "rock")]);
    let mut window = WindowHarness::open(fixture.sandbox.open_library());
    window.click_row("arena.pk3");
    window.click_control("What maps/arena.bsp needs");
    window.wait_for_text("textures/rock: borrowed");
    window.click_control("2 stock");
    assert!(window.has_text("textures/base/lamp: stock") && !window.has_text("textures/rock: borrowed"));

    window.click_control("Mods");
    window.click_control("rocks.pk3");
    window.click_control("Overrides");
    window.click_control("1 missing");
    window.wait_for_text("rocks.pk3 has it");
}
