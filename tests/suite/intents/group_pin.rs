//! Pins of a whole directory.

use pakstack::intents::{SetEnabled, UnpinKey};
use pakstack::resolver::ModId;

use crate::support::order_fixture::{
    KEY, build_pin_intent, create_three_mod_game, expect_refusal, list_patch_paths, read_deployed_text,
    read_winner_contents, write_pak,
};
use crate::support::{commit_intent, open_game};

#[test]
fn pin_directory_covers_new_keys_when_mod_is_updated() {
    let (sandbox, config) = create_three_mod_game();
    write_pak(&sandbox, "home/baseq3/c.pk3", &[KEY, "gfx/deep/b.tga", "other.cfg"]);
    let mut game = open_game(&config);
    commit_intent(&mut game, build_pin_intent("GFX/", "a"));
    assert_eq!(read_deployed_text(&game, KEY), "a.pk3");
    assert_eq!(read_deployed_text(&game, "gfx/deep/b.tga"), "c.pk3");
    assert_eq!(game.snapshot.get_profile().pins.len(), 1);

    write_pak(&sandbox, "home/baseq3/a.pk3", &[KEY, "gfx/deep/b.tga", "other.cfg"]);
    sandbox.expect_success(&["sync"]);
    let mut game = open_game(&config);
    assert_eq!(read_deployed_text(&game, "gfx/deep/b.tga"), "a.pk3");
    assert_eq!(read_deployed_text(&game, "other.cfg"), "c.pk3");
    commit_intent(&mut game, UnpinKey("gfx/".into()));
    assert_eq!(list_patch_paths(&sandbox), [""; 0]);
}

#[test]
fn pin_directory_deploys_only_its_keys_when_mod_is_disabled() {
    let (sandbox, config) = create_three_mod_game();
    write_pak(&sandbox, "home/baseq3/z.pk3", &[KEY, "gfx/new.tga", "only/z.tga"]);
    let mut game = open_game(&config);
    commit_intent(&mut game, SetEnabled::from_mod(&ModId::new("z"), false));
    commit_intent(&mut game, build_pin_intent("gfx/", "z"));
    assert_eq!(read_deployed_text(&game, KEY), "z.pk3");
    assert_eq!(read_deployed_text(&game, "gfx/new.tga"), "z.pk3");
    assert!(!read_winner_contents(&game.snapshot).contains_key("only/z.tga"));
    assert!(sandbox.resolve_path("game/home/baseq3/z.pk3.disabled").exists());
}

#[test]
fn pin_key_overrides_directory_until_directory_is_pinned_again() {
    let (sandbox, config) = create_three_mod_game();
    let mut game = open_game(&config);
    commit_intent(&mut game, build_pin_intent("gfx/", "a"));
    commit_intent(&mut game, build_pin_intent(KEY, "b"));
    assert_eq!(read_deployed_text(&game, KEY), "b.pk3");
    commit_intent(&mut game, build_pin_intent("gfx/", "a"));
    assert_eq!(read_deployed_text(&game, KEY), "a.pk3");
    assert!(expect_refusal(&sandbox, &mut game, build_pin_intent("sound/", "a")).contains("has nothing"));
    assert!(expect_refusal(&sandbox, &mut game, build_pin_intent("slot:hat", "a")).contains("no slot"));
}
