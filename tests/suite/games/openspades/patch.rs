//! The patch pak under the OpenSpades rules: pak numbers, loose files and weak entries.

use pakstack::intents::{MoveTarget, ReplaceKeys, RevertKeys, SetEnabled};
use pakstack::model::GameConfig;
use pakstack::resolver::ModId;

use crate::support::order_fixture::{
    KEY, build_game_config, build_move_intent, build_pin_intent, expect_refusal, list_patch_paths,
    read_deployed_text, write_pak,
};
use crate::support::{Sandbox, commit_intent, open_game};

fn create_openspades_with_mods() -> (Sandbox, GameConfig) {
    let sandbox = Sandbox::new();
    write_pak(&sandbox, "global/pak002-Base.pak", &["Gfx/A.tga", "Sounds/Fire.opus.weak"]);
    write_pak(&sandbox, "user/Chrome.pak", &["gfx\\a.TGA", "Sounds/Fire.opus"]);
    write_pak(&sandbox, "user/pak2147483647~~~z.pak", &[KEY]);
    let config =
        build_game_config(&sandbox, "openspades", &["user", "global"]).with_setting("platform", "linux");
    (sandbox, config)
}

#[test]
fn patch_outranks_highest_pak_number() {
    let (sandbox, config) = create_openspades_with_mods();
    let mut game = open_game(&config);
    commit_intent(&mut game, ReplaceKeys(vec![(KEY.into(), sandbox.write_file("mine", "mine"))]));
    assert_eq!(read_deployed_text(&game, KEY), "mine");
    assert!(list_patch_paths(&sandbox)[0].starts_with("user/pak2147483647~~~~pakstack-"));
    commit_intent(&mut game, RevertKeys(vec![KEY.into()]));
    commit_intent(&mut game, build_move_intent("Chrome", MoveTarget::Top));
    assert_eq!(read_deployed_text(&game, KEY), "Chrome.pak");
    sandbox.write_file("game/global/Gfx/A.tga", "loose");
    assert!(
        expect_refusal(&sandbox, &mut game, build_pin_intent(KEY, "pak002-Base"))
            .contains("loose files outrank every pak")
    );
}

#[test]
fn pin_promotes_weak_entry_over_loose_weak_file() {
    let (sandbox, config) = create_openspades_with_mods();
    let key = "sounds/fire.opus";
    let mut game = open_game(&config);
    commit_intent(&mut game, build_pin_intent(key, "pak002-Base"));
    assert_eq!(read_deployed_text(&game, key), "pak002-Base.pak");
    sandbox.write_file("game/user/Sounds/Fire.opus.weak", "loose");
    commit_intent(&mut game, SetEnabled::from_mod(&ModId::new("Chrome"), false));
    assert_eq!(read_deployed_text(&game, key), "pak002-Base.pak");
}
