//! The rules of the new filesystem that no recorded case reaches.

use super::fixture::{KEY, TremulousFixture, VMS_1_3, VMS_GPP, format_library_name};

fn create_newfs_game(locations: &[&str]) -> TremulousFixture {
    TremulousFixture::new("newfs", locations)
}

#[test]
fn current_map_ranks_between_default_content_and_directories() {
    let install =
        create_newfs_game(&["home/trem13", "home/base/old.pk3"]).with_default("base/gpp/v.pk3", VMS_GPP);
    let install =
        install.with_pak("home/base/z.pk3", &[KEY, "Maps/Niveus.bsp"]).with_setting("map", "niveus");
    let install = install.with_pak("home/base/old.pk3", &[KEY, "maps/niveus.bsp"]);
    let expected = [
        "base/gpp/v.pk3 default-content",
        "home/base/z.pk3 current-map",
        "home/trem13 game-folder",
        "home/base/old.pk3",
    ];
    assert_eq!(install.describe_stack(), expected);
}

#[test]
fn default_content_and_map_have_no_special_rank_in_basemod() {
    let install = create_newfs_game(&["home/basemod/c.pk3"]).with_default("home/basemod/b.pk3", VMS_GPP);
    let install = install.with_pak("home/basemod/a.pk3", &[KEY, "maps/m.bsp"]).with_setting("map", "m");
    assert_eq!(
        install.describe_stack(),
        ["home/basemod/c.pk3 later-name", "home/basemod/b.pk3 later-name", "home/basemod/a.pk3"]
    );
}

#[test]
fn default_qvm_outranks_library_except_core_game_library() {
    let (ui, core) = (format_library_name("ui"), format_library_name("core_game"));
    let install = create_newfs_game(&[])
        .with_pak("base/trem13", &[&ui, &core])
        .with_pak("base/gpp", &[&core])
        .with_setting("libraries", "1");
    super::fixture::write_pak_with_checksum(
        &install.sandbox,
        "base/trem13/v.pk3",
        VMS_1_3,
        &["vm/ui.qvm", "vm/game.qvm"],
    );
    assert_eq!(
        install.describe_key_stack("vm/ui.qvm"),
        ["base/trem13/v.pk3 default-content", &format!("base/trem13/{ui}")]
    );
    let expected = [
        &format!("base/trem13/{core} default-order"),
        "base/trem13/v.pk3",
        &format!("base/gpp/{core} !core-game"),
    ];
    assert_eq!(install.describe_key_stack("vm/game.qvm"), expected);
}

#[test]
fn settings_load_only_from_loose_files_in_fs_basegame() {
    let config = &["autoexec.cfg"];
    let install = create_newfs_game(&[])
        .with_pak("home/basemod", config)
        .with_pak("home/trem13/a.pk3", config)
        .with_pak("base/trem13", config);
    let expected = ["base/trem13", "home/basemod !settings-folder", "home/trem13/a.pk3 !packed-config"];
    assert_eq!(install.describe_key_stack("autoexec.cfg"), expected);
}

#[test]
#[cfg(target_os = "linux")]
fn exact_case_breaks_final_tie() {
    let install = create_newfs_game(&[]).with_pak("home/gpp", &["A.tga", "a.tga"]);
    let snapshot = install.scan_snapshot();
    for request in ["A.tga", "a.tga"] {
        assert_eq!(
            snapshot
                .content
                .get_entry(snapshot.game.lookup_key(&snapshot.content, request.as_bytes())[0].entry)
                .get_key(),
            request
        );
    }
}

#[test]
#[cfg(unix)]
fn scan_follows_links_to_pk3s_but_not_directories() {
    let install = create_newfs_game(&["elsewhere/a.pk3", "elsewhere/b"]).with_pak("home/gpp", &["other"]);
    for (target, link) in [
        ("elsewhere/a.pk3", "home/gpp/a.pk3"),
        ("elsewhere/b", "home/gpp/b.pk3dir"),
        ("elsewhere/b", "home/basemod"),
        ("elsewhere/b", "home/gpp/linked"),
    ] {
        std::os::unix::fs::symlink(install.sandbox.resolve_path(target), install.sandbox.resolve_path(link))
            .unwrap();
    }
    assert!(install.describe_key_stack("linked/a.tga").is_empty());
    assert_eq!(
        install.describe_stack(),
        ["home/gpp/a.pk3", "home/basemod !linked-folder", "home/gpp/b.pk3dir !linked-folder"]
    );
}

#[test]
fn disable_applies_to_downloads_and_nested_pk3s() {
    let install = create_newfs_game(&["home/gpp/downloads/d.pk3", "home/gpp/m.pk3dir/inner.pk3"]);
    install.sandbox.add_game(&install.config);
    assert_eq!(
        install.describe_stack(),
        ["home/gpp/m.pk3dir/inner.pk3 downloads", "home/gpp/downloads/d.pk3"]
    );
    install.sandbox.expect_success(&["disable", "d.pk3", "m.pk3dir"]);
    assert_eq!(install.describe_stack(), ["home/gpp/downloads/d.pk3 !off"]);
    install.sandbox.expect_success(&["restore"]);
    assert_eq!(install.describe_stack().len(), 2);
    assert_eq!(install.sandbox.list_file_names("home/gpp/downloads"), ["d.pk3"]);
}
