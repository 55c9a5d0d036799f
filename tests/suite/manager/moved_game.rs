//! Games that move, span mounts or share a home.

use std::fs;

use pakstack::Progress;
use pakstack::intents::SetEnabled;
use pakstack::manager::Action;
use pakstack::resolver::ModId;

use crate::support::accidents::create_crashing_disk;
use crate::support::order_fixture::{KEY, create_three_mod_game, list_patch_paths, write_pak};
use crate::support::{commit_action, open_game, read_file_tree};

#[test]
fn sync_rolls_back_journal_when_game_has_moved() {
    for operation_index in 0.. {
        let (sandbox, config) = create_three_mod_game();
        write_pak(&sandbox, "base/baseq3/d.pk3", &[KEY]);
        let before = read_file_tree(&sandbox.resolve_path("game"));
        let mut game = open_game(&config);
        game.disk = create_crashing_disk(operation_index);
        let intent = SetEnabled { mods: ["a.pk3", "d.pk3"].map(ModId::new).into(), enabled: false };
        if game.commit_action(Action::from_intent(intent), &Progress::default()).is_ok() {
            assert!(operation_index > 10);
            return;
        }
        fs::rename(sandbox.resolve_path("game"), sandbox.resolve_path("moved")).unwrap();
        let config = config.with_root("home", sandbox.resolve_path("moved/home"));
        commit_action(
            &mut open_game(&config.with_root("base", sandbox.resolve_path("moved/base"))),
            Action::Sync,
        );
        assert!(
            read_file_tree(&sandbox.resolve_path("moved")) == before,
            "crash at operation {operation_index}"
        );
    }
}

#[test]
fn sync_fails_and_keeps_journal_when_its_version_is_newer() {
    let (sandbox, _) = create_three_mod_game();
    let path = sandbox.write_file("game/home/.pakstack/journal", "(version:99,more:true)\n[Unknown]\n");
    assert!(sandbox.expect_failure(&["sync"]).contains("a newer Pakstack"));
    assert!(path.exists());
}

#[test]
fn sync_keeps_patch_of_other_game_when_home_is_shared() {
    let (sandbox, config) = create_three_mod_game();
    for name in ["x", "y"] {
        write_pak(&sandbox, &format!("home/ctf/{name}.pk3"), &["flag.cfg"]);
    }
    let mut ctf_config = config.with_setting("fs_game", "ctf");
    ctf_config.name = "Capture".into();
    sandbox.add_game(&ctf_config);
    sandbox.expect_success(&["--game", "Capture", "pin", "flag.cfg", "x.pk3"]);
    sandbox.expect_success(&["--game", "Game", "pin", KEY, "a.pk3"]);
    for name in ["Game", "Capture"] {
        assert_eq!(sandbox.expect_success(&["--game", name, "sync"]), "Nothing to do.\n");
    }
    assert_eq!(list_patch_paths(&sandbox).len(), 2);
    sandbox.expect_success(&["--game", "Game", "restore"]);
    assert_eq!(list_patch_paths(&sandbox), [""; 0]);
}

#[test]
fn change_explains_patch_pak_only_when_it_writes_the_first() {
    let (sandbox, _) = create_three_mod_game();
    for (name, is_explained) in [("a.pk3", true), ("b.pk3", false)] {
        let notes = sandbox.run_json_command(&["pin", KEY, name])["notes"].to_string();
        assert_eq!(notes.contains("`pakstack sync`"), is_explained, "{notes}");
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root, for a private mount namespace"]
fn remove_and_undo_copy_files_when_game_directory_is_bind_mount() {
    let (sandbox, _) = create_three_mod_game();
    sandbox.write_file("game/home/baseq3/work.pk3dir/gfx/b.tga", "work");
    let before = read_file_tree(&sandbox.resolve_path("game"));
    for (arguments, expected_file_count) in [(&["remove", "a.pk3", "work.pk3dir"][..], 2), (&["undo"], 4)] {
        let pakstack = sandbox.build_command(arguments);
        let script = r#"mount --bind game/home/baseq3 game/home/baseq3 && exec "$@""#;
        let mut command = std::process::Command::new("unshare");
        command.current_dir(sandbox.resolve_path("")).args(["--mount", "sh", "-c", script, "sh"]);
        let output = command.arg(pakstack.get_program()).args(pakstack.get_args()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_eq!(sandbox.list_file_names("game/home/baseq3").len(), expected_file_count);
    }
    assert!(read_file_tree(&sandbox.resolve_path("game")) == before);
}
