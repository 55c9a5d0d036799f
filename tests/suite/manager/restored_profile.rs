//! Profiles stay complete across a restore, and a restore reports only what it has verified.

use std::fs;

use crate::support::pak_games::create_openarena_game;
use crate::support::{Sandbox, read_file_tree};

fn install_pak(sandbox: &Sandbox, name: &str, content: &str) {
    let path = sandbox.write_zip(format!("downloads/{name}"), &[("textures/wall.tga", content)]);
    sandbox.expect_success(&["install", path.to_str().unwrap()]);
}

#[test]
fn profile_switch_returns_every_file_after_restore() {
    let (sandbox, _) = create_openarena_game();
    for name in ["removed", "updated", "disabled"] {
        sandbox.write_zip(format!("home/baseoa/{name}.pk3"), &[("textures/wall.tga", name)]);
    }
    let read_files = || read_file_tree(&sandbox.resolve_path("home"));
    let original_files = read_files();
    for name in ["updated.pk3", "installed.pk3", "unused.pk3"] {
        install_pak(&sandbox, name, &format!("new {name}"));
    }
    sandbox.expect_success(&["remove", "removed.pk3"]);
    sandbox.expect_success(&["disable", "disabled.pk3", "unused.pk3"]);
    sandbox.expect_success(&["pin", "textures/wall.tga", "installed.pk3"]);
    let modded_files = read_files();

    for (command, expected_files) in [
        (&["restore"][..], &original_files),
        (&["profile", "switch", "Default"], &modded_files),
        (&["undo"], &original_files),
        (&["profile", "switch", "Default"], &modded_files),
        (&["restore"], &original_files),
    ] {
        sandbox.expect_success(command);
        assert!(read_files() == *expected_files, "{command:?}: {:?}", read_files().keys());
    }
}

#[test]
fn change_goes_to_new_profile_when_game_is_restored() {
    let (sandbox, _) = create_openarena_game();
    install_pak(&sandbox, "first.pk3", "first");
    sandbox.expect_success(&["restore"]);
    install_pak(&sandbox, "second.pk3", "second");
    sandbox.write_file("new.cfg", "mine");
    sandbox.expect_success(&["replace", "default.cfg", "new.cfg"]);
    sandbox.expect_success(&["restore"]);
    assert_eq!(sandbox.expect_success(&["cat", "default.cfg"]), "stock");

    for (profile, expected_config, expected_wall) in
        [("My mods", "mine", "second"), ("Default", "stock", "first")]
    {
        sandbox.expect_success(&["profile", "switch", profile]);
        assert_eq!(sandbox.expect_success(&["cat", "default.cfg"]), expected_config);
        assert_eq!(sandbox.expect_success(&["cat", "textures/wall.tga"]), expected_wall);
        assert_eq!(
            sandbox.list_file_names("home/baseoa").iter().filter(|name| name.ends_with(".disabled")).count(),
            1
        );
    }
}

#[test]
fn restore_keeps_choices_when_older_release_stored_them_in_original() {
    let (sandbox, _) = create_openarena_game();
    sandbox.write_file("new.cfg", "mine");
    sandbox.expect_success(&["replace", "default.cfg", "new.cfg"]);
    let state_path = sandbox.resolve_path("home/.pakstack/state.ron");
    fs::write(&state_path, fs::read_to_string(&state_path).unwrap().replace("\"Default\"", "\"Original\""))
        .unwrap();
    sandbox.expect_success(&["restore"]);
    sandbox.expect_success(&["profile", "switch", "My mods"]);
    assert_eq!(sandbox.expect_success(&["cat", "default.cfg"]), "mine");
}

#[test]
fn restore_fails_and_restores_the_rest_when_kept_copy_is_missing() {
    let (sandbox, _) = create_openarena_game();
    for name in ["a", "b"] {
        sandbox.write_zip(format!("home/baseoa/{name}.pk3"), &[("key", name)]);
    }
    sandbox.expect_success(&["remove", "a.pk3"]);
    sandbox.expect_success(&["disable", "b.pk3"]);
    fs::remove_dir_all(sandbox.resolve_path("home/.pakstack/kept")).unwrap();
    let report = sandbox.run_json_command(&["restore"]);
    assert_eq!(report["done"][0], "Could not restore all of the game");
    assert_eq!(report["incomplete"], true);
    assert_eq!(sandbox.list_file_names("home/baseoa"), ["b.pk3"]);
    assert!(sandbox.expect_failure(&["restore"]).contains("a.pk3 cannot be brought back"));
}
