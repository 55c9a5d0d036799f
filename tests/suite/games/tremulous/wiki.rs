//! One test for each rule of the wiki.

use super::fixture::{ATCS, KEY, TremulousFixture, VMS_1_1, VMS_1_3, VMS_GPP, format_library_name};

fn create_wiki_game(locations: &[&str]) -> TremulousFixture {
    TremulousFixture::new("wiki", locations)
}

fn create_all_categories() -> TremulousFixture {
    create_wiki_game(&["base/x/a.pk3", "base/basemod/b.pk3", "home/base_1.3/d.pk3", "home/other/e.pk3"])
        .with_default("base/base/c.pk3", VMS_1_1)
        .with_setting("fs_game", "x")
}

#[test]
fn resolve_orders_categories_from_fs_game_to_inactive_directories() {
    let expected = [
        "base/x/a.pk3 fs-game",
        "base/basemod/b.pk3 basemod",
        "base/base/c.pk3 default-content",
        "home/base_1.3/d.pk3 base-folder",
        "home/other/e.pk3",
    ];
    assert_eq!(create_all_categories().describe_stack(), expected);
}

#[test]
fn resolve_prefers_direct_files_within_category() {
    for directory in ["x", "basemod", "gpp", "other"] {
        let [loose, pk3dir, pk3] =
            ["base/#", "home/#/z.pk3dir", "home/#/y.pk3"].map(|location| location.replace('#', directory));
        let install = create_wiki_game(&[&loose, &pk3dir, &pk3]).with_setting("fs_game", "x");
        assert_eq!(install.describe_stack(), [loose + " loose", pk3dir + " later-name", pk3]);
    }
}

#[test]
fn resolve_prefers_higher_category_over_direct_files() {
    assert_eq!(
        create_wiki_game(&["home/gpp", "base/basemod/a.pk3"]).describe_stack(),
        ["base/basemod/a.pk3 basemod", "home/gpp"]
    );
}

#[test]
fn resolve_orders_pk3s_and_pk3dirs_together_by_name() {
    let install = create_wiki_game(&["home/gpp/a.pk3", "home/gpp/b.pk3dir", "home/gpp/C.pk3"]);
    assert_eq!(
        install.describe_stack(),
        ["home/gpp/C.pk3 later-name", "home/gpp/b.pk3dir later-name", "home/gpp/a.pk3"]
    );
}

#[test]
fn resolve_prefers_pk3dir_over_pk3_of_same_name() {
    assert_eq!(
        create_wiki_game(&["home/gpp/m.pk3", "base/gpp/m.pk3dir"]).describe_stack(),
        ["base/gpp/m.pk3dir pk3dir", "home/gpp/m.pk3"]
    );
}

#[test]
fn resolve_prefers_library_over_qvm_only_when_libraries_are_enabled() {
    let (game, qvm) = (format_library_name("game"), "vm/game.qvm");
    let install = create_wiki_game(&[]).with_pak("home/gpp", &[qvm]).with_pak("base/gpp", &[&game]);
    assert_eq!(
        install.describe_key_stack(qvm),
        ["home/gpp".into(), format!("base/gpp/{game} !libraries-off")]
    );
    let install = install.with_setting("libraries", "on").with_pak("home/basemod/a.pk3", &[qvm]);
    assert_eq!(
        install.describe_key_stack(qvm),
        ["home/basemod/a.pk3 basemod", &format!("base/gpp/{game} library"), "home/gpp"]
    );
}

#[test]
fn resolve_loads_only_qvms_from_pk3s_and_pk3dirs() {
    let ui = format_library_name("ui");
    let install = create_wiki_game(&[])
        .with_pak("home/gpp/a.pk3", &[&ui])
        .with_pak("home/gpp/b.pk3dir", &[&ui])
        .with_setting("libraries", "on");
    assert_eq!(
        install.describe_key_stack("vm/ui.qvm"),
        [format!("home/gpp/b.pk3dir/{ui} !library-in-pk3dir")]
    );
}

fn create_all_versions() -> TremulousFixture {
    create_wiki_game(&[
        "home/base",
        "home/gpp",
        "home/base_1.3",
        "home/base_1.9",
        "base/base_1.10",
        "base/base_2.0/a.pk3",
    ])
}

#[test]
fn resolve_orders_versions_numerically() {
    let expected = [
        "base/base_2.0/a.pk3 version",
        "base/base_1.10 version",
        "home/base_1.9 version",
        "home/base_1.3 version",
        "home/gpp version",
        "home/base",
    ];
    assert_eq!(create_all_versions().describe_stack(), expected);
}

#[test]
fn resolve_excludes_versioned_directory_when_newer_than_current() {
    for (profile, winner, unused) in [
        ("1.10", "base/base_1.10", 1),
        ("1.4", "home/base_1.3", 3),
        ("1.2", "home/gpp", 4),
        ("11", "home/base", 5),
    ] {
        let stack = create_all_versions().with_setting("profile", profile).describe_stack();
        assert_eq!(stack[0].split(' ').next(), Some(winner));
        assert_eq!(stack.iter().filter(|copy| copy.ends_with("!newer-version")).count(), unused);
    }
    assert_eq!(create_all_versions().with_setting("basegame", "gpp").describe_stack()[0], "home/gpp version");
}

#[test]
fn resolve_uses_versioned_base_directory_only_from_1_3() {
    for name in ["base_1.2", "base_2", "base_1.x", "base_1.4.1", "base_+1.4", "trem13"] {
        let inactive = format!("home/{name}");
        assert_eq!(
            create_wiki_game(&[&inactive, "base/base"]).describe_stack(),
            ["base/base base-folder", &inactive]
        );
    }
}

#[test]
fn scan_identifies_default_content_by_checksum_in_any_directory() {
    for location in ["home/other/a.pk3", "home/base_9.0/a.pk3", "home/basemod/a.pk3"] {
        let install =
            create_wiki_game(&["home/gpp"]).with_default(location, VMS_1_1).with_setting("profile", "gpp");
        assert_eq!(install.describe_stack(), [&format!("{location} default-content"), "home/gpp"]);
    }
}

fn create_default_paks() -> TremulousFixture {
    let paks = [("a", VMS_1_3), ("b", VMS_GPP), ("c", VMS_1_1), ("d", ATCS)];
    paks.iter().fold(create_wiki_game(&[]), |install, (name, sum)| {
        install.with_default(&format!("base/base/{name}.pk3"), *sum)
    })
}

#[test]
fn resolve_orders_default_content_by_version() {
    let expected = [
        "base/base/a.pk3 default-order",
        "base/base/b.pk3 default-order",
        "base/base/c.pk3 default-order",
        "base/base/d.pk3",
    ];
    assert_eq!(create_default_paks().describe_stack(), expected);
}

#[test]
fn resolve_excludes_default_content_when_newer_than_current() {
    let stack = create_default_paks().with_setting("profile", "gpp").describe_stack();
    assert_eq!([&stack[0], &stack[3]], ["base/base/b.pk3 default-order", "base/base/a.pk3 !newer-version"]);
}

#[test]
fn resolve_prefers_default_libraries_over_default_pk3s() {
    for module in ["cgame", "ui"] {
        let file = format_library_name(module);
        let install =
            create_wiki_game(&[]).with_default("base/gpp/v.pk3", VMS_GPP).with_setting("libraries", "on");
        let install = install.with_pak("base/gpp", &[&file]).with_pak("home/gpp", &[&file]);
        let expected = [
            format!("base/gpp/{file} default-library"),
            "base/gpp/v.pk3 default-content".into(),
            format!("home/gpp/{file}"),
        ];
        assert_eq!(install.describe_key_stack(&format!("vm/{module}.qvm")), expected);
    }
}

#[test]
fn check_flags_default_name_when_checksum_differs() {
    let install = create_wiki_game(&["home/gpp/z.pk3"]).with_default("base/gpp/vms-gpp1.pk3", VMS_GPP);
    assert!(!install.list_check_ids().contains(&"default-name"));
    let install = install.with_pak("home/gpp/VMS-gpp1.pk3", &[KEY]);
    assert_eq!(install.describe_stack()[2], "home/gpp/VMS-gpp1.pk3");
    assert!(install.list_check_ids().contains(&"default-name"));
}

#[test]
fn resolve_uses_inactive_directories_as_fallback_when_unpure() {
    let install = create_wiki_game(&["base/base/a.pk3"]).with_pak("home/other/z.pk3", &[KEY, "only"]);
    assert_eq!(install.describe_stack(), ["base/base/a.pk3 base-folder", "home/other/z.pk3"]);
    assert_eq!(install.describe_key_stack("only"), ["home/other/z.pk3"]);
}

#[test]
fn resolve_uses_only_listed_inactive_pk3s_when_pure_or_semipure() {
    for purity in ["pure", "semipure"] {
        let install = create_wiki_game(&["home/other/a.pk3", "home/other/b.pk3", "home/other"]);
        let expected =
            ["home/other/a.pk3", "home/other !inactive-unlisted", "home/other/b.pk3 !inactive-unlisted"];
        assert_eq!(install.with_server(purity, &["a.pk3"]).describe_stack(), expected);
    }
}

#[test]
fn resolve_requires_matching_name_for_listed_inactive_pk3() {
    for (name, expected) in [("a", "home/other/a.pk3"), ("b", "home/other/a.pk3 !inactive-unlisted")] {
        let install = create_wiki_game(&["home/other/a.pk3"]).with_setting("pure", "pure");
        let list = format!("sv_paks {} sv_pakNames {name}", install.compute_checksum("a.pk3"));
        assert_eq!(install.with_setting("pure_list", &list).describe_stack(), [expected]);
    }
}

#[test]
fn resolve_excludes_unlisted_active_pk3s_only_when_pure() {
    let enabled = |purity| {
        create_wiki_game(&["home/gpp/a.pk3", "home/gpp/b.pk3"])
            .with_server(purity, &["a.pk3"])
            .describe_stack()
    };
    assert_eq!(enabled("pure"), ["home/gpp/a.pk3", "home/gpp/b.pk3 !not-listed"]);
    assert_eq!(enabled("semipure"), ["home/gpp/b.pk3 later-name", "home/gpp/a.pk3"]);
}

#[test]
fn resolve_loads_only_default_content_and_basemod_at_menu() {
    let expected = [
        "base/basemod/b.pk3 basemod",
        "base/base/c.pk3",
        "base/x/a.pk3 !menu",
        "home/base_1.3/d.pk3 !menu",
        "home/other/e.pk3 !menu",
    ];
    assert_eq!(create_all_categories().with_setting("menu", "on").describe_stack(), expected);
}

#[test]
fn resolve_prefers_home_path_only_between_identical_names() {
    let install =
        create_wiki_game(&["home/gpp", "base/gpp", "base/gpp/z.pk3", "home/gpp/a.pk3", "base/gpp/a.pk3"]);
    let expected = [
        "home/gpp root",
        "base/gpp loose",
        "base/gpp/z.pk3 later-name",
        "home/gpp/a.pk3 root",
        "base/gpp/a.pk3",
    ];
    assert_eq!(install.describe_stack(), expected);
}

#[test]
fn scan_accepts_base_path_equal_to_home_path() {
    let mut install = create_wiki_game(&["home/gpp/a.pk3"]);
    install.config = install.config.with_root("base", install.sandbox.resolve_path("home"));
    assert_eq!(install.describe_stack(), ["home/gpp/a.pk3"]);
}

#[test]
fn scan_rejects_basemod_as_fs_game() {
    let install = create_wiki_game(&["home/basemod/a.pk3", "home/gpp"]).with_setting("fs_game", "BaseMod");
    assert_eq!(install.describe_stack(), ["home/basemod/a.pk3 basemod", "home/gpp"]);
    assert!(install.list_check_ids().contains(&"refused-mod-folder"));
}

#[test]
fn resolve_raises_versioned_fs_game_above_basemod_except_default_content() {
    let install =
        create_wiki_game(&["home/gpp/a.pk3", "home/basemod/a.pk3"]).with_default("base/gpp/v.pk3", VMS_GPP);
    let expected = ["home/gpp/a.pk3 fs-game", "home/basemod/a.pk3 basemod", "base/gpp/v.pk3"];
    assert_eq!(install.with_setting("fs_game", "gpp").describe_stack(), expected);
}
