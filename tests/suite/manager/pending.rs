//! Changes that wait for a running game are saved, and applied at the next chance.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use pakstack::Progress;
use pakstack::intents::{InstallMods, RemoveMods, SetEnabled};
use pakstack::manager::Action;
use pakstack::resolver::ModId;

use crate::support::game_fixture::{GameFixture, build_action_sequence};
use crate::support::pak_games::create_openspades_game;
use crate::support::{commit_action, open_game, read_file_tree};

#[test]
fn sync_applies_change_when_waiting_process_was_killed() {
    let (sandbox, _) = create_openspades_game();
    sandbox.write_zip("user/a.pak", &[("Gfx/Sight.tga", "a")]);
    let sentinel_path = sandbox.write_file("stay", "");
    sandbox.expect_success(&["games", "set", "command=sh -c 'while test -e ../stay; do sleep 0.05; done'"]);
    sandbox.expect_success(&["launch"]);
    let mut command = sandbox.build_command(&["disable", "a.pak"]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    child.kill().unwrap();
    child.wait().unwrap();

    assert_eq!(sandbox.list_file_names("user"), ["a.pak"]);
    let warnings = String::from_utf8(sandbox.run_command(&["status"]).stderr).unwrap();
    assert!(warnings.contains("Waiting to be applied: Turned off a.pak"), "{warnings}");
    fs::remove_file(sentinel_path).unwrap();
    assert_eq!(sandbox.expect_success(&["sync"]), "Turned off a.pak\n");
    assert_eq!(sandbox.list_file_names("user"), ["a.pak.disabled"]);
    assert_eq!(sandbox.expect_success(&["undo"]), "Undid: Turned off a.pak\n");
}

#[test]
fn pending_actions_have_same_result_as_immediate_ones_in_each_game() {
    let names = ["disable", "undo", "pin", "replace", "move", "new profile", "restore", "undo restore"];
    for fixture in GameFixture::create_for_each_game() {
        let reference = fixture.create_copy();
        let before = read_file_tree(&fixture.get_game_directory());
        for (_, action) in
            build_action_sequence(&fixture).into_iter().filter(|(name, _)| names.contains(name))
        {
            commit_action(&mut open_game(&reference.config), action.clone());
            open_game(&fixture.config).save_pending_actions(&[action], &Progress::default()).unwrap();
        }
        assert!(read_file_tree(&fixture.get_game_directory()) == before, "{}", fixture.config.name);
        let mut game = open_game(&fixture.config);
        assert_eq!(game.list_pending_steps().len(), names.len());
        commit_action(&mut game, Action::Sync);
        assert!(game.list_pending_steps().is_empty());
        assert!(
            fixture.read_observable_state() == reference.read_observable_state(),
            "{}",
            fixture.config.name
        );
    }
}

#[test]
fn pending_changes_adapt_when_files_changed_while_waiting() {
    let (sandbox, config) = create_openspades_game();
    for name in ["a.pak", "b.pak"] {
        sandbox.write_zip(format!("user/{name}"), &[("Gfx/Sight.tga", name)]);
    }
    let download = sandbox.write_zip("new.pak", &[("Gfx/Sight.tga", "installed")]);
    let actions = [
        Action::from_intent(SetEnabled::from_mod(&ModId::new("a.pak"), false)),
        Action::from_intent(RemoveMods(["a.pak", "b.pak"].map(ModId::new).into())),
        Action::from_intent(InstallMods::new([download.clone()])),
    ];
    open_game(&config).save_pending_actions(&actions, &Progress::default()).unwrap();
    fs::remove_file(download).unwrap();
    fs::remove_file(sandbox.resolve_path("user/b.pak")).unwrap();
    let server_content = fs::read(sandbox.write_zip("user/new.pak", &[("Gfx/Sight.tga", "server")])).unwrap();

    let report = commit_action(&mut open_game(&config), Action::Sync);
    assert!(report.notes[0].contains("b.pak is no longer there"), "{report:?}");
    assert_eq!(sandbox.list_file_names("user"), ["new.pak"]);
    assert_eq!(sandbox.expect_success(&["cat", "Gfx/Sight.tga"]), "installed");
    sandbox.expect_success(&["undo"]);
    assert_eq!(fs::read(sandbox.resolve_path("user/new.pak")).unwrap(), server_content);
}

#[test]
fn sync_discards_only_failing_change_when_several_are_pending() {
    let (sandbox, config) = create_openspades_game();
    for name in ["a.pak", "b.pak"] {
        sandbox.write_zip(format!("user/{name}"), &[("Gfx/Sight.tga", name)]);
    }
    let actions =
        ["a.pak", "b.pak"].map(|name| Action::from_intent(SetEnabled::from_mod(&ModId::new(name), false)));
    open_game(&config).save_pending_actions(&actions, &Progress::default()).unwrap();
    // A scan skips a dangling link, but a rename cannot replace it.
    std::os::unix::fs::symlink("missing", sandbox.resolve_path("user/a.pak.disabled")).unwrap();
    let mut game = open_game(&config);
    let report = commit_action(&mut game, Action::Sync);
    assert_eq!(report.summaries, ["Turned off b.pak"]);
    assert!(report.notes[0].starts_with("“Turned off a.pak” waited"), "{report:?}");
    assert!(game.list_pending_steps().is_empty());
}
