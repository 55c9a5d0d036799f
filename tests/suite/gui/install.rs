//! Installing, launching and bisecting through the window.

use eframe::egui::{Key, Modifiers};

use crate::support::archives::{build_7z, build_deflate_zip};
use crate::support::pak_games::{create_openarena_game, create_openspades_game};
use crate::support::read_file_tree;
use crate::support::window::WindowHarness;

#[test]
fn drop_installs_refuses_or_prompts_for_each_download() {
    let (sandbox, _) = create_openspades_game();
    let valid_download = sandbox.write_file("Good.7z", build_7z(&[("Wrapper/Sounds/Hit.opus", b"hit")]));
    let invalid_download = sandbox.write_file("Bad.zip", build_deflate_zip(&[("../up", b"x")]));
    let ambiguous_download = sandbox.write_file(
        "Sights.zip",
        build_deflate_zip(&[("Red/Gfx/Sight.tga", b"red"), ("Blue/Gfx/Sight.tga", b"blue")]),
    );
    let mut window = WindowHarness::open(sandbox.open_library());
    window.drop_files(&[&valid_download, &invalid_download, &ambiguous_download]);
    window.wait_for_text("Choose what to install");
    window.wait_for_text("would escape");
    assert_eq!(sandbox.list_file_names("user"), ["Good.pak"]);

    window.click_control("Blue");
    window.click_control("Red");
    window.click_control("Install 1 mod");
    window.wait_for_text("Installed Sights-Red.pak");
    assert_eq!(sandbox.expect_success(&["cat", "Gfx/Sight.tga"]), "red");
}

#[test]
fn install_dialog_installs_typed_path_and_remove_is_undoable() {
    let (sandbox, _) = create_openspades_game();
    let download = sandbox.write_zip("Dot.PAK", &[("Gfx/Sight.tga", "dot")]);
    let mut window = WindowHarness::open(sandbox.open_library());
    window.press_key(Modifiers::COMMAND, Key::O);
    window.type_text("Path", download.to_str().unwrap());
    window.click_control("Install");
    window.wait_for_text("Installed Dot.pak");
    // The installed mod is selected, so the inspector shows its actions.
    window.click_control("More");
    window.click_control("Remove");
    window.wait_for_text("Removed Dot.pak");
    assert!(sandbox.list_file_names("user").is_empty());
    window.press_key(Modifiers::COMMAND, Key::Z);
    window.wait_for_text("Undid: Removed Dot.pak");
    assert_eq!(sandbox.list_file_names("user"), ["Dot.pak"]);
}

#[test]
fn bisect_resumes_after_restart_and_disables_faulty_mod() {
    let (sandbox, _) = create_openspades_game();
    for name in ["a.pak", "b.pak", "c.pak", "d.pak"] {
        sandbox.write_zip(format!("user/{name}"), &[(&format!("Gfx/{name}"), name)]);
    }
    let before = read_file_tree(&sandbox.resolve_path("user"));
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("Find the broken mod");
    window.click_control("Keep d.pak on");
    window.click_control("Start the search");
    window.wait_for_text("Try 1 of about 4: no mods but those you kept");
    assert_eq!(
        sandbox.list_file_names("user"),
        ["a.pak.disabled", "b.pak.disabled", "c.pak.disabled", "d.pak"]
    );

    drop(window);
    let mut window = WindowHarness::open(sandbox.open_library());
    for number in 1..=4 {
        window.wait_for_text(&format!("Try {number} of"));
        window.click_control(if sandbox.resolve_path("user/b.pak").exists() { "Bad" } else { "Good" });
        window.wait_until_idle();
    }
    window.wait_for_text("b.pak is the broken mod");
    assert_eq!(read_file_tree(&sandbox.resolve_path("user")), before);
    window.click_control("Turn off b.pak");
    window.wait_until_idle();
    assert_eq!(sandbox.list_file_names("user"), ["a.pak", "b.pak.disabled", "c.pak", "d.pak"]);
    assert!(!window.has_text("is the broken mod"));
}

#[cfg(unix)]
#[test]
fn play_prompts_for_command_flushes_changes_and_defers_later_changes() {
    let (sandbox, _) = create_openspades_game();
    sandbox.write_zip("user/a.pak", &[("Gfx/Sight.tga", "a")]);
    let sentinel_file = sandbox.write_file("stay", "");
    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("a.pak");
    window.click_control("Play");
    window.wait_for_text("program was not found");
    window.type_text("Command", "sh -c 'ls > ../seen; while test -e ../stay; do sleep 0.05; done; exit 3'");
    window.click_control("Save and play");
    window.wait_for_text("Stop the game");

    window.click_control("a.pak");
    window.wait_for_text("Applies when the game closes");
    assert_eq!(window.list_row_names()[0], "a.pak, on, 1 won");
    assert_eq!(sandbox.list_file_names("user"), ["a.pak.disabled"]);
    std::fs::remove_file(sentinel_file).unwrap();
    window.wait_for_text("ended with exit status: 3");
    window.wait_until_idle();
    assert_eq!(sandbox.list_file_names("user"), ["a.pak"]);
    assert_eq!(std::fs::read_to_string(sandbox.resolve_path("seen")).unwrap(), "a.pak.disabled\n");
}

#[test]
fn inspector_marks_winner_when_pure_server_would_exclude_it() {
    let (sandbox, _) = create_openarena_game();
    sandbox.write_file("home/baseoa/loose.tga", "loose");
    sandbox.write_file("home/baseoa/mine.cfg", "allowed");
    sandbox.write_file("home/baseoa/x.pk3dir/other.cfg", "unpacked");
    let lookups = sandbox.run_json_command(&["which", "loose.tga", "other.cfg", "mine.cfg", "default.cfg"]);
    let has_condition =
        lookups.as_array().unwrap().iter().map(|lookup| lookup["proviso"]["mark"] == "unpure only");
    assert_eq!(has_condition.collect::<Vec<_>>(), [true, true, false, false]);

    let mut window = WindowHarness::open(sandbox.open_library());
    window.click_control("Overrides");
    window.click_row("loose.tga");
    window.wait_for_text("A pure server hides it");
}
