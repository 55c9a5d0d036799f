//! Finding the root of a download, and installing mod directories and configuration files.

use std::fs;

use crate::support::archives::{
    ArchiveFiles, build_deflate_zip, describe_directory_files, describe_pak_entries, write_directory,
};
use crate::support::pak_games::{create_openarena_game, create_openspades_game};
use crate::support::{Sandbox, read_file_tree};

pub(super) fn list_home_paths(sandbox: &Sandbox) -> Vec<String> {
    let paths = read_file_tree(&sandbox.resolve_path("home")).into_keys();
    paths.map(|path| path.to_string_lossy().replace('\\', "/")).collect()
}

/// Installs a zip of `files` called `name` in a new game, and returns the game and the notes.
fn install_zip(name: &str, files: ArchiveFiles) -> (Sandbox, String) {
    let (sandbox, _) = create_openarena_game();
    sandbox.write_file(name, build_deflate_zip(files));
    let report = sandbox.run_json_command(&["install", name]);
    assert_eq!(report["refused"].to_string(), "[]");
    (sandbox, report["notes"].to_string())
}

#[test]
fn install_keeps_every_path_when_root_has_unknown_directories() {
    let paths = ["gfx/panel.tga", "hud/layout.cfg", "hud/description.txt", "extra/sound/beep.wav"];
    for wrapper in ["", "Panel v2/", "a/b/assets/"] {
        let wrapped_paths = paths.map(|path| format!("{wrapper}{path}"));
        let files: Vec<_> = wrapped_paths.iter().map(|path| (path.as_str(), &b"x"[..])).collect();
        let (sandbox, _) = install_zip("panel.zip", &files);
        assert_eq!(list_home_paths(&sandbox), ["baseoa/panel.pk3"]);
        let entries = describe_pak_entries(&sandbox.resolve_path("home/baseoa/panel.pk3"));
        assert_eq!(entries, paths.map(|path| format!("{path}=x")));
    }
}

#[test]
fn install_omits_code_and_sources_when_download_is_repository() {
    let repositories: [ArchiveFiles; 2] = [
        &[("r/assets/gfx/a.tga", b"a"), ("r/code/ui/main.c", b"c"), ("r/build/ui/make.bat", b"b")],
        &[("r/baseoa/gfx/a.tga", b"a"), ("r/sources/textures/a.tga", b"s"), ("r/sample.cfg", b"c")],
    ];
    for files in repositories {
        let (sandbox, _) = install_zip("r.zip", files);
        assert_eq!(list_home_paths(&sandbox), ["baseoa/r.pk3"]);
        assert_eq!(describe_pak_entries(&sandbox.resolve_path("home/baseoa/r.pk3")), ["gfx/a.tga=a"]);
    }
}

#[test]
fn install_keeps_config_directory_when_download_has_only_configs() {
    for (name, path) in [("a.zip", "My HUD/hud/a.cfg"), ("a.zip", "hud/a.cfg"), ("a.pk3", "hud/a.cfg")] {
        let (sandbox, _) = install_zip(name, &[(path, b"a")]);
        assert_eq!(sandbox.expect_success(&["cat", "hud/a.cfg"]), "a");
    }
}

#[test]
fn install_copies_mod_directory_whole_without_tools() {
    let code = build_deflate_zip(&[("vm/qagame.qvm", b"code")]);
    let example = build_deflate_zip(&[("gfx/a.tga", b"example")]);
    let tool = build_deflate_zip(&[("html/maps/a.jpg", b"x"), ("stats.exe", b"x")]);
    let files: ArchiveFiles = &[
        ("duel/z-duel.pk3", &code),
        ("duel/server.cfg", b"a"),
        ("duel/modes/1v1.cfg", b"b"),
        ("duel/vm/qagame.qvm", b"c"),
        ("duel/example/z-example.pk3", &example),
        ("duel/start.bat", b"x"),
        ("duel/tools/stats-linux.zip", &tool),
        ("duel/tools/stats-win32.zip", &tool),
        ("duel/viewer/viewer.exe", b"x"),
        ("duel/viewer/html/maps/a.jpg", b"x"),
    ];
    for download in ["a.zip", "unpacked/duel"] {
        let (sandbox, _) = create_openarena_game();
        sandbox.write_file("a.zip", build_deflate_zip(files));
        write_directory(&sandbox.resolve_path("unpacked"), files);
        assert_eq!(sandbox.expect_success(&["install", download]), "Installed z-duel.pk3\n");
        let expected =
            ["example/z-example.pk3", "modes/1v1.cfg", "server.cfg", "vm/qagame.qvm", "z-duel.pk3"];
        assert_eq!(list_home_paths(&sandbox), expected.map(|path| format!("duel/{path}")));
        assert_eq!(sandbox.expect_success(&["install", download]), "Nothing to do.\n");
        sandbox.expect_success(&["undo"]);
        assert!(list_home_paths(&sandbox).is_empty());
    }
}

#[test]
fn install_copies_mod_directory_when_it_has_no_pak() {
    let (sandbox, notes) =
        install_zip("a.zip", &[("a+b/description.txt", b"A"), ("a+b/scripts/arenas.txt", b"x")]);
    assert_eq!(list_home_paths(&sandbox), ["a_b/description.txt", "a_b/scripts/arenas.txt"]);
    assert!(notes.contains("(fs_game) to a_b"), "{notes}");
}

#[test]
fn install_keeps_collection_in_base_game_when_one_pak_has_code() {
    let (sandbox, _) = create_openarena_game();
    sandbox.write_zip("all/code.pk3", &[("vm/qagame.qvm", "code")]);
    for index in 0..9 {
        sandbox.write_zip(format!("all/{index}.pk3"), &[(&format!("maps/{index}.bsp"), "map")]);
    }
    sandbox.write_file("all/broken.pk3", "junk");
    let report = sandbox.run_json_command(&["install", "all"]);
    assert_eq!(report["done"][0], "Installed 10 mods");
    assert!(report["notes"].to_string().contains("broken.pk3"), "{report}");
    assert_eq!(sandbox.list_file_names("home/baseoa").len(), 10);
}

#[test]
fn install_writes_autoexec_loose_when_player_has_none() {
    let (sandbox, notes) = install_zip("binds.zip", &[("AutoExec.cfg", b"bind"), ("gfx/a.tga", b"a")]);
    assert_eq!(list_home_paths(&sandbox), ["baseoa/autoexec.cfg", "baseoa/binds.pk3"]);
    assert_eq!(describe_pak_entries(&sandbox.resolve_path("home/baseoa/binds.pk3")), ["gfx/a.tga=a"]);
    assert!(notes.contains("autoexec.cfg of binds is now in baseoa"), "{notes}");

    let (_, notes) = install_zip("binds.pk3", &[("autoexec.cfg", b"bind"), ("gfx/a.tga", b"a")]);
    assert!(notes.contains("will not load"), "{notes}");
}

#[test]
fn install_renames_autoexec_when_player_has_one_in_any_root() {
    for root in ["home", "base"] {
        let (sandbox, _) = create_openarena_game();
        let own_config = sandbox.write_file(format!("{root}/baseoa/autoexec.cfg"), "mine");
        sandbox.write_zip("binds.zip", &[("autoexec.cfg", "theirs")]);
        let notes = sandbox.run_json_command(&["install", "binds.zip"])["notes"].to_string();
        assert!(notes.contains("exec autoexec-binds.cfg"), "{notes}");
        assert_eq!(fs::read_to_string(own_config).unwrap(), "mine");
        assert_eq!(sandbox.expect_success(&["cat", "autoexec.cfg"]), "mine");
        assert!(
            describe_directory_files(&sandbox.resolve_path("home/baseoa"))
                .contains(&"autoexec-binds.cfg=theirs".into())
        );
    }
}

#[test]
fn install_updates_pak_when_name_has_two_extensions() {
    let (sandbox, _) = install_zip("panel.pk3", &[("gfx/a.tga", b"old")]);
    sandbox.write_zip("panel.pk3.zip", &[("gfx/a.tga", "new")]);
    assert_eq!(sandbox.expect_success(&["install", "panel.pk3.zip"]), "Updated panel.pk3\n");
    assert_eq!(list_home_paths(&sandbox), ["baseoa/panel.pk3"]);

    let (sandbox, _) = create_openspades_game();
    sandbox.write_zip("Dot.PAK.zip", &[("Gfx/Sight.tga", "dot")]);
    assert_eq!(sandbox.expect_success(&["install", "Dot.PAK.zip"]), "Installed Dot.pak\n");
}

#[cfg(unix)]
#[test]
fn install_follows_link_only_when_target_is_in_the_directory() {
    let (sandbox, _) = create_openarena_game();
    sandbox.write_file("hud/gfx/a.tga", "a");
    std::os::unix::fs::symlink("a.tga", sandbox.resolve_path("hud/gfx/b.tga")).unwrap();
    sandbox.expect_success(&["install", "hud"]);
    assert_eq!(sandbox.expect_success(&["cat", "gfx/b.tga"]), "a");
    let outside_file = sandbox.write_file("outside.tga", "c");
    std::os::unix::fs::symlink(outside_file, sandbox.resolve_path("hud/gfx/c.tga")).unwrap();
    assert!(sandbox.expect_failure(&["install", "hud"]).contains("is a link"));
}
