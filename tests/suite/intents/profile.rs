//! Creating, copying, renaming, deleting and switching profiles.

use pakstack::intents::SetEnabled;
use pakstack::intents::profile::ChangeProfiles::{Copy, Create, Delete, Rename, Switch};
use pakstack::manager::Action;
use pakstack::resolver::ModId;

use crate::support::order_fixture::{
    KEY, build_pin_intent, create_three_mod_game, expect_refusal, read_deployed_text, write_pak,
};
use crate::support::{commit_action, commit_intent, open_game, read_file_tree};

#[test]
fn profile_switch_restores_mods_order_pins_and_replacements() {
    let (sandbox, config) = create_three_mod_game();
    sandbox.write_file("mine.tga", "mine");
    for command in ["move a --top", "disable b", "replace only/c.tga mine.tga", "profile copy default Pinned"]
    {
        sandbox.expect_success(&command.split(' ').collect::<Vec<_>>());
    }
    sandbox.expect_success(&["profile", "create", "Plain"]);
    let default_files = read_file_tree(&sandbox.resolve_path("game"));
    sandbox.expect_success(&["profile", "switch", "pinned"]);
    sandbox.expect_success(&["pin", KEY, "c"]);
    for (name, expected) in [("Plain", "pak0.pk3"), ("Pinned", "c.pk3"), ("Default", "a.pk3")] {
        sandbox.expect_success(&["profile", "switch", name]);
        assert_eq!(read_deployed_text(&open_game(&config), KEY), expected);
    }
    assert_eq!(read_file_tree(&sandbox.resolve_path("game")), default_files);
    assert_eq!(
        sandbox.expect_success(&["profile"]),
        "*  Default  2 mods on\n   Pinned   2 mods on\n   Plain    0 mods on\n"
    );
}

#[test]
fn profile_switch_writes_only_differences() {
    let (_sandbox, config) = create_three_mod_game();
    let mut game = open_game(&config);
    commit_intent(&mut game, build_pin_intent(KEY, "a"));
    commit_intent(&mut game, Copy { from: "Default".into(), name: "Other".into() });
    assert_eq!(commit_intent(&mut game, Switch("Other".into())).operations, [""; 0]);
    commit_intent(&mut game, SetEnabled::from_mod(&ModId::new("b"), false));
    let operations = commit_intent(&mut game, Switch("Default".into())).operations;
    assert!(
        matches!(&operations[..], [operation] if operation.starts_with("rename") && operation.ends_with("b.pk3"))
    );
}

#[test]
fn undo_and_redo_invert_every_profile_change() {
    let (sandbox, config) = create_three_mod_game();
    let mut game = open_game(&config);
    commit_intent(&mut game, build_pin_intent(KEY, "a"));
    for change in [
        Create("Empty".into()),
        Copy { from: "Default".into(), name: "Spare".into() },
        Rename { from: "Default".into(), name: "Main".into() },
        Rename { from: "Spare".into(), name: "SPARE".into() },
        Switch("Empty".into()),
        Delete("Main".into()),
    ] {
        let read_state =
            || (open_game(&config).snapshot.profiles.clone(), read_file_tree(&sandbox.resolve_path("game")));
        let before = read_state();
        commit_intent(&mut game, change.clone());
        let after = read_state();
        assert_ne!(after, before, "{change:?}");
        commit_action(&mut game, Action::Undo);
        assert_eq!(read_state(), before, "{change:?}");
        commit_action(&mut game, Action::Redo);
        assert_eq!(read_state(), after, "{change:?}");
    }
    assert_eq!(game.snapshot.profiles.others.keys().collect::<Vec<_>>(), ["SPARE"]);
    assert_eq!(game.snapshot.profiles.others["SPARE"].pins.len(), 1);
}

#[test]
fn profile_change_fails_when_name_is_invalid_or_profile_is_active() {
    let (sandbox, config) = create_three_mod_game();
    let mut game = open_game(&config);
    for (change, expected_message) in [
        (Create("  ".into()), "needs a name"),
        (Create("DEFAULT ".into()), "already a profile called Default"),
        (Create("two\nlines".into()), "one line"),
        (Create("x".repeat(61)), "at most 60"),
        (Create("original".into()), "Restoring the game overwrites"),
        (Delete("Default".into()), "Switch to another"),
        (Switch("Nope".into()), "Use one of: Default."),
    ] {
        let message = expect_refusal(&sandbox, &mut game, change);
        assert!(message.contains(expected_message), "{message}");
    }
}

#[test]
fn install_enables_pak_only_in_active_profile() {
    let (sandbox, config) = create_three_mod_game();
    sandbox.expect_success(&["profile", "create", "Plain"]);
    sandbox.write_zip("new.pk3", &[(KEY, "new")]);
    sandbox.expect_success(&["install", "new.pk3"]);
    for (name, expected) in [("Plain", "pak0.pk3"), ("Default", "new")] {
        sandbox.expect_success(&["profile", "switch", name]);
        assert_eq!(read_deployed_text(&open_game(&config), KEY), expected);
    }
}

#[test]
fn profile_switch_leaves_inactive_mod_directories_unchanged() {
    let (sandbox, _) = create_three_mod_game();
    let other_pak = write_pak(&sandbox, "home/cpma/z.pk3", &[KEY]);
    sandbox.expect_success(&["profile", "create", "Plain"]);
    sandbox.expect_success(&["profile", "switch", "Plain"]);
    assert!(other_pak.exists() && !sandbox.resolve_path("game/home/baseq3/a.pk3").exists());
}
