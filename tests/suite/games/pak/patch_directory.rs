//! The directory of the patch pak under each Tremulous rule set.

use pakstack::model::GameConfig;

use crate::support::order_fixture::{
    KEY, build_game_config, build_pin_intent, expect_refusal, list_patch_paths, read_deployed_text, write_pak,
};
use crate::support::{Sandbox, commit_intent, open_game};

/// Creates two paks with [`KEY`]: `candidate`, and `low.pk3` in `home/gpp`, which every rule set mounts.
fn create_tremulous_game(rules: &str, candidate: &str) -> (Sandbox, GameConfig) {
    let sandbox = Sandbox::new();
    write_pak(&sandbox, "home/gpp/low.pk3", &[KEY]);
    write_pak(&sandbox, candidate, &[KEY]);
    let config = build_game_config(&sandbox, "tremulous", &["home", "base"])
        .with_setting("rules", rules)
        .with_setting("fs_game", "mod");
    (sandbox, config)
}

#[test]
fn patch_uses_lowest_directory_that_outranks_candidates() {
    for (rules, candidate, expected_prefix) in [
        ("newfs", "base/trem13/z.pk3", "home/basemod/zzzpakstack-"),
        ("newfs", "base/basemod/zzzzz.pk3", "home/basemod/zzzzzpakstack-"),
        ("newfs", "base/mod/a.pk3", "home/mod/zzzpakstack-"),
        ("wiki", "base/base_1.3/z.pk3", "home/basemod/zzzpakstack-"),
        ("wiki", "home/mod/zzz.pk3", "home/mod/zzzpakstack-"),
        ("classic-server", "home/gpp/z.pk3", "home/gpp/~~~pakstack-"),
        ("classic-server", "base/mod/a.pk3", "home/mod/~~~pakstack-"),
        ("classic-client", "home/gpp/z.pk3", "home/gpp/~~~pakstack-"),
        ("classic-client", "base/gpp/a.pk3", "base/gpp/~~~pakstack-"),
    ] {
        let (sandbox, config) = create_tremulous_game(rules, candidate);
        let mut game = open_game(&config);
        commit_intent(&mut game, build_pin_intent(KEY, "low"));
        assert_eq!(read_deployed_text(&game, KEY), "low.pk3", "{rules} {candidate}");
        assert!(
            matches!(&list_patch_paths(&sandbox)[..], [path] if path.starts_with(expected_prefix)),
            "{:?}",
            list_patch_paths(&sandbox)
        );
    }
}

#[test]
fn pin_is_refused_when_newfs_loose_file_outranks_patch() {
    let (sandbox, config) = create_tremulous_game("newfs", "base/mod/a.pk3");
    sandbox.write_file("game/base/mod/gfx/a.tga", "loose");
    assert!(
        expect_refusal(&sandbox, &mut open_game(&config), build_pin_intent(KEY, "low"))
            .contains("loose files outrank")
    );
}

#[cfg(unix)]
#[test]
fn pin_is_refused_when_patch_directory_is_read_only() {
    use std::os::unix::fs::PermissionsExt;
    let (sandbox, config) = create_tremulous_game("classic-client", "base/gpp/a.pk3");
    let set_mode = |mode| {
        std::fs::set_permissions(sandbox.resolve_path("game/base/gpp"), PermissionsExt::from_mode(mode))
    };
    set_mode(0o555).unwrap();
    let message = expect_refusal(&sandbox, &mut open_game(&config), build_pin_intent(KEY, "low"));
    set_mode(0o755).unwrap();
    assert!(message.contains("read-only"), "{message}");
}
