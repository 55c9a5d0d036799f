//! Bisecting the mods of a game directory. Each command is a new process, which tests persistence too.

use pakstack::Progress;
use pakstack::demo::DemoLibrary;
use pakstack::intents::RemoveMods;
use pakstack::manager::bisect::{self, BisectAction, BisectStatus};
use pakstack::manager::{Action, OpenGame};
use pakstack::state::bisect::BisectVerdict;
use serde_json::{Value, json};

use crate::support::pak_games::create_openspades_game;
use crate::support::{Sandbox, commit_action, commit_intent, open_game, read_file_tree};

/// Creates an OpenSpades installation with six enabled mods and one disabled mod.
fn create_game_with_mods() -> Sandbox {
    let (sandbox, _) = create_openspades_game();
    for name in ["a.pak", "b.pak", "c.pak", "d.pak", "e.pak", "f.pak", "off.pak.disabled"] {
        sandbox.write_zip(format!("user/{name}"), &[(&format!("Gfx/{name}"), name)]);
    }
    sandbox
}

fn is_enabled(sandbox: &Sandbox, name: &str) -> bool {
    sandbox.resolve_path("user").join(name).exists()
}

fn answer_until_finished(sandbox: &Sandbox, mut is_bad: impl FnMut() -> bool) -> Value {
    loop {
        let status = sandbox.run_json_command(&["bisect", if is_bad() { "bad" } else { "good" }]);
        if status["state"] != "trying" {
            return status;
        }
    }
}

#[test]
fn bisect_finds_faulty_pair_and_restores_mods_when_one_is_kept_enabled() {
    let sandbox = create_game_with_mods();
    sandbox.expect_success(&["disable", "f.pak"]);
    let before = read_file_tree(&sandbox.resolve_path("user"));
    assert!(
        sandbox
            .expect_success(&["bisect", "start", "--keep", "c.pak"])
            .contains("no mods but those you kept")
    );
    assert_eq!(
        sandbox.list_file_names("user").iter().filter(|name| name.ends_with(".pak")).collect::<Vec<_>>(),
        ["c.pak"]
    );

    let final_status = answer_until_finished(&sandbox, || {
        assert!(is_enabled(&sandbox, "c.pak") && !is_enabled(&sandbox, "off.pak"));
        is_enabled(&sandbox, "a.pak") && is_enabled(&sandbox, "d.pak")
    });
    assert_eq!(final_status["culprits"], json!(["user/d.pak", "user/a.pak"]));
    assert_eq!(final_status["headline"], "d.pak and a.pak fail together");
    assert_eq!(read_file_tree(&sandbox.resolve_path("user")), before);
    assert_eq!(sandbox.expect_success(&["undo"]), "Undid: Turned off f.pak\n");
    assert_eq!(sandbox.run_json_command(&["bisect"]), Value::Null);
}

#[test]
fn bisect_reports_contradiction_and_allows_retry_when_verdicts_conflict() {
    let sandbox = create_game_with_mods();
    let before = read_file_tree(&sandbox.resolve_path("user"));
    sandbox.expect_success(&["bisect", "start"]);
    sandbox.expect_success(&["bisect", "good"]);
    sandbox.expect_success(&["bisect", "good"]);
    sandbox.expect_success(&["bisect", "back"]);
    assert!(!is_enabled(&sandbox, "a.pak"));
    sandbox.expect_success(&["bisect", "bad"]);
    let final_status = answer_until_finished(&sandbox, || is_enabled(&sandbox, "a.pak"));
    assert_eq!(final_status["state"], "contradiction");
    assert_eq!(read_file_tree(&sandbox.resolve_path("user")), before);

    assert_eq!(sandbox.run_json_command(&["bisect", "retry"])["tries"], 1);
    assert_eq!(
        answer_until_finished(&sandbox, || is_enabled(&sandbox, "a.pak"))["culprits"],
        json!(["user/a.pak"])
    );
}

#[test]
fn bisect_refuses_other_changes_until_stop_or_restore() {
    for stop_command in [&["bisect", "stop"][..], &["restore"]] {
        let sandbox = create_game_with_mods();
        let before = read_file_tree(&sandbox.resolve_path("user"));
        sandbox.expect_success(&["bisect", "start"]);
        assert!(sandbox.expect_failure(&["enable", "off.pak"]).contains("bisect stop"));
        assert!(sandbox.expect_failure(&["bisect", "start"]).contains("under way"));
        sandbox.expect_success(stop_command);
        assert_eq!(read_file_tree(&sandbox.resolve_path("user")), before);
        assert!(sandbox.expect_failure(&["bisect", "good"]).contains("No search"));
    }
}

#[test]
fn bisect_restores_remaining_mods_when_one_is_deleted() {
    let sandbox = create_game_with_mods();
    sandbox.expect_success(&["bisect", "start"]);
    std::fs::remove_file(sandbox.resolve_path("user/f.pak.disabled")).unwrap();
    assert_eq!(
        answer_until_finished(&sandbox, || is_enabled(&sandbox, "b.pak"))["culprits"],
        json!(["user/b.pak"])
    );
    assert_eq!(
        sandbox.list_file_names("user"),
        ["a.pak", "b.pak", "c.pak", "d.pak", "e.pak", "off.pak.disabled"]
    );
}

#[cfg(unix)]
#[test]
fn bisect_run_restores_mods_for_every_outcome() {
    let sandbox = create_game_with_mods();
    let before = read_file_tree(&sandbox.resolve_path("user"));
    let run_bisect = |command: &[&str]| {
        let output = sandbox.run_command(&[&["bisect", "run"], command].concat());
        assert_eq!(read_file_tree(&sandbox.resolve_path("user")), before, "{command:?}");
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    for (command, expected_code, expected_message) in [
        (&["test", "!", "-e", "user/e.pak"][..], 0, "e.pak is the broken mod"),
        (&["sh", "-c", "test ! -e user/b.pak || kill -SEGV $$"], 0, "b.pak is the broken mod"),
        (&["false"], 1, "there with no mods"),
        (&["true"], 1, "did not appear"),
        (&["--timeout", "0", "sleep", "30"], 1, "there with no mods"),
        (&["./missing"], 1, "Could not run ./missing"),
        (&["sh", "-c", "kill -INT $PPID; exec sleep 30"], 1, "Interrupted"),
    ] {
        let (exit_code, output) = run_bisect(command);
        assert!(
            exit_code == expected_code && output.contains(expected_message),
            "{command:?}: {exit_code} {output}"
        );
    }
}

#[test]
fn bisect_and_remove_succeed_in_every_game() {
    let demo = DemoLibrary::generate(None, &Progress::default()).unwrap();
    for config in &demo.library.games {
        let mut game = open_game(config);
        commit_action(&mut game, Action::Sync);
        let read_roots = || config.roots.iter().map(|root| read_file_tree(&root.path)).collect::<Vec<_>>();
        let list_enabled_states = |game: &OpenGame| {
            let content = &game.snapshot.content;
            content
                .iter_layers()
                .map(|(id, layer)| (layer.id.clone(), content.get_layer_state(id).enabled))
                .collect::<Vec<_>>()
        };
        let before = (list_enabled_states(&game), read_roots());
        let faulty_mod = bisect::list_candidate_mods(&game.snapshot).last().unwrap().id.clone();

        commit_action(&mut game, Action::Bisect(BisectAction::Start { kept_mods: Vec::new() }));
        while game.state.bisect.as_ref().unwrap().is_in_progress() {
            let is_bad = list_enabled_states(&open_game(config)).contains(&(faulty_mod.clone(), true));
            commit_action(
                &mut game,
                Action::Bisect(BisectAction::Answer(if is_bad {
                    BisectVerdict::Bad
                } else {
                    BisectVerdict::Good
                })),
            );
        }
        let status = BisectStatus::from_state(&game.snapshot, game.state.bisect.as_ref().unwrap());
        assert_eq!(status.faulty_mods, std::slice::from_ref(&faulty_mod), "{}", config.name);
        assert!((list_enabled_states(&game), read_roots()) == before, "{} after the bisect", config.name);

        commit_intent(&mut game, RemoveMods(vec![faulty_mod.clone()]));
        assert!(open_game(config).snapshot.content.find_layer_id(&faulty_mod).is_none(), "{}", config.name);
        commit_action(&mut game, Action::Undo);
        assert!((list_enabled_states(&game), read_roots()) == before, "{} after the undo", config.name);
    }
}
