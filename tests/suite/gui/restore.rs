//! The preview before a restore, and changes that wait for a running game.

use super::open_quake3_window;
use crate::support::window::WindowHarness;

fn open_restore_dialog(window: &mut WindowHarness) {
    window.click_control("Game menu");
    window.click_control("Restore the original game…");
}

#[test]
fn restore_lists_its_effects_and_writes_only_when_confirmed() {
    let (sandbox, mut window) = open_quake3_window();
    sandbox.write_zip("blue.pk3", &[("gfx/blue.tga", "blue")]);
    sandbox.expect_success(&["install", "blue.pk3"]);
    sandbox.expect_success(&["disable", "red.pk3"]);
    for (button, expected_names) in
        [("Cancel", &["blue.pk3", "pak0.pk3", "red.pk3.disabled"][..]), ("Restore", &["pak0.pk3", "red.pk3"])]
    {
        open_restore_dialog(&mut window);
        window.wait_for_text("Sets aside 1 mod that you installed");
        assert!(window.has_text("Turns on 1 mod") && window.has_text("switch to the profile Default"));
        window.click_control(button);
        window.wait_until_idle();
        assert_eq!(sandbox.list_file_names("home/baseq3"), expected_names);
    }
}

#[cfg(unix)]
#[test]
fn deferred_changes_are_shown_and_applied_when_window_is_reopened() {
    let (sandbox, _) = crate::support::pak_games::create_openspades_game();
    for name in ["a.pak", "b.pak"] {
        sandbox.write_zip(format!("user/{name}"), &[("Gfx/Sight.tga", name)]);
    }
    let sentinel_path = sandbox.write_file("stay", "");
    sandbox.expect_success(&["games", "set", "command=sh -c 'while test -e ../stay; do sleep 0.05; done'"]);
    sandbox.expect_success(&["launch"]);
    let mut window = WindowHarness::open(sandbox.open_library());
    for (name, count_text) in [("a.pak", "1 change"), ("b.pak", "2 changes")] {
        window.click_control(name);
        window.wait_for_text(&format!("Applies when the game closes: {count_text}"));
    }
    assert!(window.has_text("a.pak, off"));
    drop(window);
    assert_eq!(sandbox.list_file_names("user"), ["a.pak", "b.pak"]);

    std::fs::remove_file(sentinel_path).unwrap();
    let mut window = WindowHarness::open(sandbox.open_library());
    window.wait_until("the saved changes", |_| {
        sandbox.list_file_names("user") == ["a.pak.disabled", "b.pak.disabled"]
    });
}
