//! Restore is exact after any history, and the files retained for undo are bounded.

use std::fs;

use pakstack::intents::{InstallMods, RemoveMods, SetEnabled};
use pakstack::manager::Action;
use pakstack::resolver::ModId;

use crate::support::pak_games::{build_openarena_config, build_openspades_config};
use crate::support::{Sandbox, commit_action, commit_intent, open_game, read_file_tree};

#[test]
fn restore_is_exact_and_undoable_after_random_actions() {
    for seed in 0..12 {
        let sandbox = Sandbox::new();
        let mut rng = fastrand::Rng::with_seed(seed);
        sandbox.write_zip("user/a.pak", &[("Gfx/a.png", "a")]);
        sandbox.write_zip("user/b.pak.disabled", &[("Gfx/a.png", "b")]);
        let read_user_files = || read_file_tree(&sandbox.resolve_path("user"));
        let original = read_user_files();
        let mut game = open_game(&build_openspades_config(&sandbox));
        let mut action_log = Vec::new();
        for step in 0..10 {
            let name = ["a.pak", "b.pak", "c.pak"][rng.usize(..3)];
            let action = match rng.u8(..8) {
                0 | 1 => Action::from_intent(InstallMods::new([
                    sandbox.write_zip(name, &[("Gfx/a.png", step.to_string())])
                ])),
                2 | 3 => Action::from_intent(RemoveMods(vec![ModId::new(name)])),
                4 => Action::Undo,
                _ => Action::from_intent(SetEnabled::from_mod(&ModId::new(name), rng.bool())),
            };
            action_log.extend(game.commit_action(action, &Default::default()).map(|report| report.summaries));
        }
        let modified_files = read_user_files();
        commit_action(&mut game, Action::Restore);
        assert_eq!(read_user_files(), original, "{action_log:?}");
        commit_action(&mut game, Action::Undo);
        assert_eq!(read_user_files(), modified_files, "{action_log:?}");
        commit_action(&mut game, Action::Redo);
        assert_eq!(read_user_files(), original, "{action_log:?}");
    }
}

#[test]
fn restore_removes_installed_pak_when_disabled_externally() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("user/a.pak", &[("Gfx/a.png", "a")]);
    let mut game = open_game(&build_openspades_config(&sandbox));
    commit_intent(&mut game, InstallMods::new([sandbox.write_zip("new.pak", &[("Gfx/a.png", "new")])]));
    fs::rename(sandbox.resolve_path("user/new.pak"), sandbox.resolve_path("user/new.pak.disabled")).unwrap();
    commit_action(&mut game, Action::Restore);
    assert_eq!(sandbox.list_file_names("user"), ["a.pak"]);
}

#[test]
fn undo_succeeds_when_installed_paks_were_renamed_or_deleted_externally() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("user/a.pak", &[("Gfx/a.png", "a")]);
    let mut game = open_game(&build_openspades_config(&sandbox));
    commit_intent(&mut game, SetEnabled::from_mod(&ModId::new("a.pak"), false));
    for name in ["deleted.pak", "renamed.pak"] {
        commit_intent(&mut game, InstallMods::new([sandbox.write_zip(name, &[("Gfx/a.png", name)])]));
    }
    fs::remove_file(sandbox.resolve_path("user/deleted.pak")).unwrap();
    fs::rename(sandbox.resolve_path("user/renamed.pak"), sandbox.resolve_path("user/renamed.pak.disabled"))
        .unwrap();
    let notes: Vec<String> = (0..3).flat_map(|_| commit_action(&mut game, Action::Undo).notes).collect();
    assert!(matches!(&notes[..], [note] if note.contains("deleted.pak is no longer there")), "{notes:?}");
    assert_eq!(sandbox.list_file_names("user"), ["a.pak"]);
}

#[cfg(unix)]
#[test]
fn restore_recreates_symlinks_and_directories_removed_from_another_drive() {
    let sandbox = Sandbox::new();
    let drive = tempfile::TempDir::new_in("/dev/shm").or_else(|_| tempfile::TempDir::new()).unwrap();
    let directory = drive.path().join("baseoa");
    sandbox.write_file(directory.join("work.pk3dir/a.tga"), "a");
    let target = sandbox.write_zip("elsewhere.pk3", &[("a.tga", "b")]);
    std::os::unix::fs::symlink(&target, directory.join("link.pk3")).unwrap();
    let mut game = open_game(&build_openarena_config(&sandbox).with_root("base", drive.path()));
    commit_intent(&mut game, RemoveMods(["work.pk3dir", "link.pk3"].map(ModId::new).into()));
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 0);
    commit_action(&mut game, Action::Restore);
    assert_eq!(fs::read_link(directory.join("link.pk3")).unwrap(), target);
    assert_eq!(fs::read(directory.join("work.pk3dir/a.tga")).unwrap(), b"a");
}

#[test]
fn status_reports_bounded_history_length_and_retained_size() {
    let sandbox = Sandbox::new();
    let removed_size = sandbox.write_zip("user/own.pak", &[("Gfx/a.png", "own")]).metadata().unwrap().len();
    sandbox.write_zip("user/switch.pak", &[("Gfx/a.png", "")]);
    sandbox.add_game(&build_openspades_config(&sandbox));
    let mut game = open_game(&build_openspades_config(&sandbox));
    commit_intent(&mut game, RemoveMods(vec![ModId::new("own.pak")]));
    let build_toggle =
        |index| Action::from_intent(SetEnabled::from_mod(&ModId::new("switch.pak"), index % 2 == 1));
    game.commit_actions(&(0..210).map(build_toggle).collect::<Vec<_>>(), &Default::default()).unwrap();
    let status = sandbox.run_json_command(&["status"]);
    assert_eq!((&status["undo_steps"], &status["kept_bytes"]), (&200.into(), &removed_size.into()));
    commit_action(&mut game, Action::Restore);
    assert_eq!(sandbox.list_file_names("user"), ["own.pak", "switch.pak"]);
}

// Only Unix creates sparse files by default.
#[cfg(unix)]
#[test]
fn prune_history_expires_only_oldest_unchanged_copies_above_two_gigabytes() {
    let sandbox = Sandbox::new();
    let store = pakstack::state::Store::new(&sandbox.resolve_path(""), []);
    let mut state = pakstack::state::GameState::default();
    let create_retained_file = |name: &str, age_seconds: u64| {
        let path = sandbox.write_file(format!(".pakstack/kept/{name}"), "");
        let file = fs::File::options().write(true).open(&path).unwrap();
        file.set_len(1_500_000_000).unwrap();
        file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(age_seconds))
            .unwrap();
        path
    };
    let copies = [
        create_retained_file("new", 10),
        create_retained_file("old", 20),
        create_retained_file("edited", 30),
    ];
    state.provenance.created_digests.extend(copies.iter().map(|path| pakstack::state::compute_digest(path)));
    create_retained_file("edited", 40);
    create_retained_file("the user's", 50);
    assert_eq!(state.prune_history(&store), [copies[1].clone()]);
}

#[test]
fn recovery_fails_until_missing_root_is_reconnected() {
    let sandbox = Sandbox::new();
    for path in ["user/a.pak", "global/b.pak"] {
        sandbox.write_zip(path, &[("Gfx/a.png", path)]);
    }
    sandbox.add_game(&build_openspades_config(&sandbox));
    let mut game = open_game(&build_openspades_config(&sandbox));
    let disabled_path = sandbox.resolve_path("global/b.pak.disabled");
    game.disk = pakstack::deploy::Disk::with_hook(move |_| {
        if disabled_path.exists() { Err(std::io::Error::other("crash")) } else { Ok(()) }
    });
    game.commit_action(
        Action::from_intent(SetEnabled::from_mod(&ModId::new("b.pak"), false)),
        &Default::default(),
    )
    .unwrap_err();

    fs::rename(sandbox.resolve_path("global"), sandbox.resolve_path("unplugged")).unwrap();
    assert!(sandbox.expect_failure(&["sync"]).contains("Connect its drive, or make the folder again"));
    fs::rename(sandbox.resolve_path("unplugged"), sandbox.resolve_path("global")).unwrap();
    sandbox.expect_success(&["sync"]);
    assert_eq!(sandbox.list_file_names("global"), ["b.pak"]);
}
