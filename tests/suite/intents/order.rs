//! Moving mods and pinning keys.

use std::fs;

use pakstack::intents::{MoveMods, MoveTarget, ReplaceKeys, SetEnabled, UnpinKey};
use pakstack::manager::Action;
use pakstack::resolver::ModId;

use crate::support::order_fixture::{
    KEY, build_game_config, build_move_intent, build_pin_intent, create_three_mod_game, list_layer_names,
    list_patch_paths, read_deployed_text, write_pak,
};
use crate::support::{Sandbox, commit_action, commit_intent, find_winner_name, open_game, read_file_tree};

#[test]
fn move_places_mod_at_each_target() {
    let (sandbox, _) = create_three_mod_game();
    let steps: [(&[&str], &str); 7] = [
        (&["a", "--top"], "a c b pak0"),
        (&["c", "--bottom"], "a b pak0 c"),
        (&["c", "--above", "b"], "a c b pak0"),
        (&["a", "--below", "pak0"], "c b pak0 a"),
        (&["a", "--position", "2"], "c a b pak0"),
        (&["b", "c", "--bottom"], "a pak0 c b"),
        (&["a", "b", "c", "--reset"], "c b a pak0"),
    ];
    for (args, expected) in steps {
        sandbox.expect_success(&[&["move"], args].concat());
        let mods = sandbox.run_json_command(&["mods"]);
        let names = mods.as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap());
        assert_eq!(names.collect::<Vec<_>>().join(" ").replace(".pk3", ""), expected, "{args:?}");
        assert_eq!(
            sandbox.expect_success(&["cat", KEY]).replace(".pk3", ""),
            expected.split(' ').next().unwrap()
        );
    }
    assert_eq!(list_patch_paths(&sandbox), [""; 0]);
}

#[test]
fn move_fails_when_mod_or_target_is_invalid() {
    let (sandbox, _) = create_three_mod_game();
    assert!(sandbox.expect_failure(&["move", "pak0", "--top"]).contains("not a mod"));
    assert!(sandbox.expect_failure(&["move", "a", "--above", "a"]).contains("itself"));
    assert!(sandbox.expect_failure(&["move", "a", "--position", "5"]).contains("Use 1 to 4"));
    assert!(sandbox.expect_failure(&["move", "x", "--top"]).contains("no mod called x"));
    assert_eq!(sandbox.run_command(&["move", "a"]).status.code(), Some(2));
    assert_eq!(sandbox.run_command(&["move", "a", "--top", "--bottom"]).status.code(), Some(2));
    assert_eq!(sandbox.expect_success(&["move", "c", "--top"]), "Nothing to do.\n");
}

#[test]
fn move_matches_list_model_for_random_positions() {
    let sandbox = Sandbox::new();
    write_pak(&sandbox, "base/baseq3/pak0.pk3", &[KEY]);
    write_pak(&sandbox, "base/baseq3/pak1.pk3", &[KEY]);
    let mods: Vec<String> = (0..9).map(|number| format!("m{number}.pk3")).collect();
    for name in &mods {
        write_pak(&sandbox, &format!("home/baseq3/{name}"), &[KEY]);
    }
    let mut game = open_game(&build_game_config(&sandbox, "quake3", &["home", "base"]));
    let mut expected_order: Vec<String> =
        list_layer_names(&game.snapshot).into_iter().map(String::from).collect();
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..500 {
        let name = &mods[rng.usize(..mods.len())];
        let index = rng.usize(..expected_order.len());
        expected_order.retain(|other| other != name);
        expected_order.insert(index, name.clone());
        let target = if index == 0 && rng.bool() { MoveTarget::Top } else { MoveTarget::Position(index + 1) };
        let mut change = pakstack::state::ChangeBuilder::new(
            game.snapshot.store.clone(),
            sandbox.resolve_path(""),
            Default::default(),
        );
        pakstack::model::Intent::build_change(&build_move_intent(name, target), &game.snapshot, &mut change)
            .unwrap();
        game.snapshot.apply_edits(&change.step.edits);
        assert_eq!(list_layer_names(&game.snapshot), expected_order);
    }
}

#[test]
fn move_removes_override_when_mod_returns_to_engine_order() {
    let (sandbox, config) = create_three_mod_game();
    let before = read_file_tree(&sandbox.resolve_path("game"));
    let mut game = open_game(&config);
    commit_intent(&mut game, build_move_intent("a", MoveTarget::Top));
    commit_intent(&mut game, build_move_intent("a", MoveTarget::Below(ModId::new("b"))));
    assert_eq!(game.snapshot.get_profile().order_overrides, []);
    assert_eq!(read_file_tree(&sandbox.resolve_path("game")), before);
}

#[test]
fn move_persists_when_mod_or_anchor_is_disabled_or_missing() {
    let (sandbox, config) = create_three_mod_game();
    let mut game = open_game(&config);
    commit_intent(&mut game, build_move_intent("c", MoveTarget::Above(ModId::new("a"))));
    for enabled in [false, true] {
        commit_intent(&mut game, SetEnabled::from_mod(&ModId::new("c"), enabled));
        assert_eq!(list_layer_names(&game.snapshot), ["b.pk3", "c.pk3", "a.pk3", "pak0.pk3"]);
    }
    let pak_path = sandbox.resolve_path("game/home/baseq3/c.pk3");
    let moved_path = sandbox.resolve_path("away");
    fs::rename(&pak_path, &moved_path).unwrap();
    commit_intent(&mut game, MoveMods::from_mod(&ModId::new("b"), MoveTarget::Bottom));
    fs::rename(&moved_path, &pak_path).unwrap();
    fs::remove_file(sandbox.resolve_path("game/home/baseq3/a.pk3")).unwrap();
    commit_action(&mut game, Action::Sync);
    assert_eq!(list_layer_names(&game.snapshot), ["c.pk3", "pak0.pk3", "b.pk3"]);
}

#[test]
fn pin_overrides_order_and_reports_pinned_rule() {
    let (sandbox, config) = create_three_mod_game();
    assert_eq!(sandbox.expect_success(&["pin", "GFX\\A.tga", "pak0"]), "Pinned gfx/a.tga to pak0.pk3\n");
    sandbox.expect_success(&["move", "a", "--top"]);
    let winner = &sandbox.run_json_command(&["which", KEY])[0]["winner"];
    assert_eq!((&winner["mod"], &winner["reason"]["rule"]), (&"pak0.pk3".into(), &"pinned".into()));
    assert_eq!(read_deployed_text(&open_game(&config), KEY), "pak0.pk3");
    sandbox.expect_success(&["unpin", "GFX/a.TGA"]);
    assert_eq!(read_deployed_text(&open_game(&config), KEY), "a.pk3");
    assert!(sandbox.expect_failure(&["unpin", KEY]).contains("not pinned"));
}

#[test]
fn pin_is_inactive_while_mod_is_disabled_or_missing() {
    let (sandbox, config) = create_three_mod_game();
    let mut game = open_game(&config);
    commit_intent(&mut game, build_pin_intent(KEY, "a"));
    for (enabled, expected) in [(false, "c.pk3"), (true, "a.pk3")] {
        commit_intent(&mut game, SetEnabled::from_mod(&ModId::new("a"), enabled));
        assert_eq!(read_deployed_text(&game, KEY), expected);
    }
    fs::remove_file(sandbox.resolve_path("game/home/baseq3/a.pk3")).unwrap();
    commit_action(&mut game, Action::Sync);
    assert_eq!((read_deployed_text(&game, KEY), list_patch_paths(&sandbox).len()), ("c.pk3".into(), 0));
    commit_intent(&mut game, UnpinKey(KEY.into()));
    assert!(game.snapshot.get_profile().pins.is_empty());
}

#[test]
fn pin_fails_when_candidate_is_unusable() {
    let (sandbox, _) = create_three_mod_game();
    write_pak(&sandbox, "home/cpma/z.pk3", &[KEY]);
    sandbox.expect_success(&["disable", "b"]);
    assert!(sandbox.expect_failure(&["pin", KEY, "b"]).contains("Turn it on first"));
    assert!(sandbox.expect_failure(&["pin", KEY, "z"]).contains("cannot use"));
    assert!(sandbox.expect_failure(&["pin", "only/c.tga", "a"]).contains("no copy"));
    assert!(sandbox.expect_failure(&["pin", "textures/base/wall", "a"]).contains("nothing called"));
}

#[test]
fn later_pin_or_replacement_supersedes_earlier_one() {
    let (sandbox, config) = create_three_mod_game();
    let mut game = open_game(&config);
    commit_intent(&mut game, build_pin_intent(KEY, "a"));
    commit_intent(&mut game, ReplaceKeys(vec![(KEY.into(), sandbox.write_file("mine.tga", "mine"))]));
    assert_eq!(read_deployed_text(&game, KEY), "mine");
    commit_intent(&mut game, build_pin_intent(KEY, "b"));
    assert_eq!(read_deployed_text(&game, KEY), "b.pk3");
    commit_intent(&mut game, build_pin_intent(KEY, "My changes"));
    assert_eq!(
        (read_deployed_text(&game, KEY), find_winner_name(&game.snapshot, KEY)),
        ("mine".into(), Some("My changes".into()))
    );
}
