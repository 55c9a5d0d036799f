//! Installing downloads in each archive format and directory layout.

use std::fs;

use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use crate::support::archives::{
    ArchiveFiles, build_7z, build_deflate_zip, build_deflate64_zip, build_encrypted_zip, build_rar,
    build_stored_zip, build_zip_with_options, describe_pak_entries, overwrite_zip_field,
};
use crate::support::pak_games::{create_openarena_game, create_openspades_game};
use crate::support::{Sandbox, read_file_tree};

const SIGHT: ArchiveFiles = &[("Gfx/Sight.tga", b"mine")];
const WALL: ArchiveFiles = &[("textures/wall.tga", b"mine")];

/// Installs `bytes` from the file `name`, asserts that the file is unchanged, and returns the notes.
#[track_caller]
fn install_download(sandbox: &Sandbox, name: &str, bytes: &[u8]) -> String {
    let path = sandbox.write_file(name, bytes);
    let report = sandbox.run_json_command(&["install", name]);
    assert_eq!(report["refused"].as_array().unwrap().len(), 0, "{report}");
    assert_eq!(fs::read(path).unwrap(), bytes);
    report["notes"].to_string()
}

fn list_relative_paths(sandbox: &Sandbox, root: &str) -> Vec<String> {
    read_file_tree(&sandbox.resolve_path(root))
        .keys()
        .map(|path| path.to_string_lossy().replace('\\', "/"))
        .collect()
}

#[test]
fn install_copies_valid_pak_unchanged() {
    let irregular_files: ArchiveFiles =
        &[("Gfx\\Sight.tga", b"mine"), ("Gfx/Thumbs.db", b"x"), ("Extra/Models/aux.kv6", b"x")];
    for (name, installed_name, bytes) in [
        ("Cool.pak", "Cool.pak", build_deflate_zip(irregular_files)),
        ("Cool.zip", "Cool.zip", build_stored_zip(SIGHT)),
        ("COOL.PAK", "COOL.pak", build_deflate_zip(SIGHT)),
        (".cool.pak.disabled", "cool.pak", build_deflate_zip(SIGHT)),
        ("download", "download.pak", build_deflate_zip(SIGHT)),
        ("nul.pak", "_nul.pak", build_deflate_zip(SIGHT)),
    ] {
        let (sandbox, _) = create_openspades_game();
        install_download(&sandbox, name, &bytes);
        assert_eq!(list_relative_paths(&sandbox, "user"), [installed_name]);
        assert_eq!(fs::read(sandbox.resolve_path("user").join(installed_name)).unwrap(), bytes);
        assert_eq!(sandbox.expect_success(&["cat", "Gfx/Sight.tga"]), "mine");
    }
}

#[test]
fn install_repacks_archive_when_engine_cannot_read_it() {
    let options = SimpleFileOptions::default();
    for (name, bytes, expected_reason) in [
        ("Cool.pak", build_7z(SIGHT), "7z"),
        ("Cool.rar", build_rar(SIGHT), "rar"),
        ("Cool.pak", build_deflate64_zip(SIGHT), "Deflate64"),
        (
            "Cool.pak",
            build_zip_with_options(SIGHT, options.compression_method(CompressionMethod::Bzip2)),
            "Bzip2",
        ),
        ("Cool.pak", build_zip_with_options(SIGHT, options.large_file(true)), "Zip64"),
        ("Cool.pak", build_deflate_zip(&[("./Gfx/Sight.tga", b"mine")]), "./"),
        ("Cool.pak", build_deflate_zip(&[("Cool v2/Resources/Gfx/Sight.tga", b"mine")]), "Cool v2/Resources"),
        (
            "Cool.zip",
            build_deflate_zip(&[("Cool\\Gfx\\Sight.tga", b"mine"), ("readme.txt", b"x")]),
            "inside the folder",
        ),
        (
            "Cool.zip",
            build_deflate_zip(&[("Gfx/Sight.tga", b"mine"), ("__MACOSX/Gfx/._Sight.tga", b"x")]),
            "macOS",
        ),
        (
            "Cool.zip",
            build_deflate_zip(&[("a/Gfx/Sight.tga", b"mine"), ("__MACOSX/a/Gfx/._Sight.tga", b"x")]),
            "macOS",
        ),
        ("Cool.zip", build_deflate_zip(&[("mine/Sight.tga", b"mine")]), "belong in Gfx/"),
    ] {
        let (sandbox, _) = create_openspades_game();
        let notes = install_download(&sandbox, name, &bytes);
        assert!(
            notes.contains("Repacked Cool.pak") && notes.contains(expected_reason),
            "{expected_reason}: {notes}"
        );
        assert_eq!(list_relative_paths(&sandbox, "user"), ["Cool.pak"]);
        assert_eq!(describe_pak_entries(&sandbox.resolve_path("user/Cool.pak")), ["Gfx/Sight.tga=mine"]);
    }
}

#[test]
fn install_preserves_duplicate_entry_order_when_repacking() {
    let (sandbox, _) = create_openspades_game();
    sandbox.write_zip("Cool.zip", &[("a/Gfx/Sight.tga", "first"), ("a/Gfx/Sight.tga", "second")]);
    sandbox.expect_success(&["install", "Cool.zip"]);
    assert_eq!(sandbox.expect_success(&["cat", "Gfx/Sight.tga"]), "first");
}

#[test]
fn install_packs_directory_and_infers_missing_parent_directories() {
    let (sandbox, _) = create_openspades_game();
    sandbox.write_file("My mod/Gfx/Sight.tga", "mine");
    sandbox.write_file("Sounds/Hit.opus", "hit");
    sandbox.write_file("gun/SMG/Weapon.kv6", "gun");
    sandbox.write_file("gun/SMG/Scope.kv6", "scope");
    assert_eq!(
        sandbox.expect_success(&["install", "My mod/", "Sounds", "gun"]),
        "Installed My mod.pak, Sounds.pak, gun.pak\n"
    );
    assert_eq!(list_relative_paths(&sandbox, "user"), ["My mod.pak", "Sounds.pak", "gun.pak"]);
    assert_eq!(sandbox.expect_success(&["cat", "Sounds/Hit.opus"]), "hit");
    assert_eq!(sandbox.expect_success(&["cat", "Models/Weapons/SMG/Scope.kv6"]), "scope");

    // `Weapon.kv6` matches the directories of two weapons, so the installer infers neither.
    sandbox.write_file("vague/Weapon.kv6", "which?");
    assert!(sandbox.expect_failure(&["install", "vague"]).contains("none of Spades's folders"));
}

#[test]
fn install_extracts_nested_paks_unchanged() {
    let first = build_deflate_zip(SIGHT);
    let second = build_deflate_zip(&[("Sounds/Hit.opus", b"hit")]);
    let inner = build_deflate_zip(&[("Two.PAK", &second)]);
    let archive_files: ArchiveFiles =
        &[("Pack/One.pak", &first), ("Pack/more.zip", &inner), ("Pack/shot.png", b"x"), ("README", b"x")];
    for bytes in [build_deflate_zip(archive_files), build_7z(archive_files), build_rar(archive_files)] {
        let (sandbox, _) = create_openspades_game();
        let notes = install_download(&sandbox, "Pack.pak", &bytes);
        assert_eq!(notes, r#"["Left out of Pack.pak: Pack/shot.png."]"#);
        assert_eq!(
            read_file_tree(&sandbox.resolve_path("user")).into_values().collect::<Vec<_>>(),
            [&first[..], &second]
        );
        sandbox.expect_success(&["undo"]);
        assert!(list_relative_paths(&sandbox, "user").is_empty());
    }
}

#[test]
fn install_selects_quake_game_directory_from_archive_layout() {
    let pk3 = build_deflate_zip(WALL);
    let other = build_deflate_zip(&[("textures/wall.tga", b"patched")]);
    let code = build_deflate_zip(&[("vm/qagame.qvm", b"code")]);
    let cases: [(&str, ArchiveFiles, &[&str]); 9] = [
        ("walls.zip", WALL, &["baseoa/walls.pk3"]),
        ("WALLS.PK3", WALL, &["baseoa/WALLS.pk3"]),
        ("a.zip", &[("Wrapper/map.pk3", &pk3), ("Wrapper/levelshots/map.jpg", b"x")], &["baseoa/map.pk3"]),
        ("a.zip", &[("Quake III/baseq3/map.pk3", &pk3)], &["baseoa/map.pk3"]),
        ("a.zip", &[("BaseOA/textures/wall.tga", b"mine")], &["baseoa/a.pk3"]),
        ("a.zip", &[("x.pk3dir/textures/wall.tga", b"mine")], &["baseoa/x.pk3"]),
        ("a.zip", &[("rail/pak0.pk3", &pk3), ("rail/pak1.pk3", &other)], &["rail/pak0.pk3", "rail/pak1.pk3"]),
        (
            "a.zip",
            &[("v1/rail/code.pk3", &code), ("v1/rail/art.pk3", &pk3)],
            &["rail/art.pk3", "rail/code.pk3"],
        ),
        (
            "a.zip",
            &[("rail/r.pk3", &pk3), ("rail/description.txt", b"R")],
            &["rail/description.txt", "rail/r.pk3"],
        ),
    ];
    for (name, archive_files, expected) in cases {
        let (sandbox, _) = create_openarena_game();
        let notes = install_download(&sandbox, name, &build_deflate_zip(archive_files));
        assert_eq!(list_relative_paths(&sandbox, "home"), expected, "{archive_files:?}");
        assert_eq!(
            notes.contains("set the game's mod folder (fs_game) to rail"),
            expected[0].starts_with("rail")
        );
    }
}

#[test]
fn install_preserves_valid_pk3_when_it_contains_metadata_files() {
    let (sandbox, _) = create_openarena_game();
    let bytes = build_deflate_zip(&[("textures/wall.tga", b"mine"), ("__MACOSX/textures/._wall.tga", b"x")]);
    install_download(&sandbox, "map.pk3", &bytes);
    assert_eq!(fs::read(sandbox.resolve_path("home/baseoa/map.pk3")).unwrap(), bytes);
}

#[test]
fn install_requires_selection_when_download_has_alternatives() {
    let build_sight_pak = |text: &[u8]| build_deflate_zip(&[("Gfx/Sight.tga", text)]);
    let red = build_sight_pak(b"red");
    let blue = build_sight_pak(b"blue");
    let extra = build_deflate_zip(&[("Sounds/Hit.opus", b"x")]);
    let layouts: [ArchiveFiles; 3] = [
        &[("Red/Sight.pak", &red), ("Blue/Sight.pak", &blue), ("Extra.pak", &extra)],
        &[("Sight-red.pak", &red), ("Sight-blue.pak", &blue), ("Extra.pak", &extra)],
        &[
            ("A red/Gfx/Sight.tga", b"red"),
            ("B blue/Gfx/Sight.tga", b"blue"),
            ("Extra/Sounds/Hit.opus", b"x"),
        ],
    ];
    for archive_files in layouts {
        let (sandbox, _) = create_openspades_game();
        sandbox.write_file("Sights.zip", build_deflate_zip(archive_files));
        assert!(sandbox.expect_failure(&["install", "Sights.zip"]).contains("--choose"));
        let options = sandbox.run_json_command(&["install", "Sights.zip", "--choose", "green"]);
        let options = options["refused"][0]["alternatives"].as_array().unwrap();
        assert_eq!(
            options.iter().map(|option| option["suggested"] == true).collect::<Vec<_>>(),
            [true, false, true]
        );
        assert!(list_relative_paths(&sandbox, "user").is_empty());

        sandbox.expect_success(&["install", "Sights.zip", "--choose", "blue"]);
        assert_eq!(list_relative_paths(&sandbox, "user").len(), 1);
        assert_eq!(sandbox.expect_success(&["cat", "Gfx/Sight.tga"]), "blue");
        sandbox.expect_success(&["undo"]);
        sandbox.expect_success(&["install", "Sights.zip", "--all"]);
        assert_eq!(list_relative_paths(&sandbox, "user").len(), 3);
    }
}

#[test]
fn install_updates_existing_mod_when_file_name_matches() {
    let (sandbox, _) = create_openspades_game();
    sandbox.write_zip("global/Cool.pak.disabled", &[("Gfx/Sight.tga", "old")]);
    let before = read_file_tree(&sandbox.resolve_path("global"));
    sandbox.write_file("cool.7z", build_7z(SIGHT));
    assert_eq!(sandbox.expect_success(&["install", "cool.7z"]), "Updated Cool.pak\n");
    assert_eq!(list_relative_paths(&sandbox, "global"), ["Cool.pak", "pak002-Base.pak"]);
    assert_eq!(sandbox.expect_success(&["cat", "Gfx/Sight.tga"]), "mine");

    assert_eq!(sandbox.expect_success(&["install", "cool.7z"]), "Nothing to do.\n");
    sandbox.expect_success(&["disable", "Cool.pak"]);
    assert_eq!(sandbox.expect_success(&["install", "cool.7z"]), "Turned on Cool.pak\n");
    for _ in 0..3 {
        sandbox.expect_success(&["undo"]);
    }
    assert_eq!(read_file_tree(&sandbox.resolve_path("global")), before);
    assert!(list_relative_paths(&sandbox, "user").is_empty());
}

#[test]
fn install_reports_reason_and_writes_nothing_when_refused() {
    let traversal_zip = build_deflate_zip(&[("Gfx/a", b"x"), ("../b", b"x")]);
    let nested =
        (0..4).fold(build_deflate_zip(SIGHT), |inner, _| build_deflate_zip(&[("inner.zip", &inner)]));
    let bomb = overwrite_zip_field(build_deflate_zip(SIGHT), 22, &100_000_000u32.to_le_bytes());
    let (sandbox, _) = create_openspades_game();
    for (name, bytes, reason) in [
        ("a.pak", traversal_zip.clone(), "escape"),
        (
            "a.zip",
            build_deflate_zip(&[("good.pak", &build_deflate_zip(SIGHT)), ("bad.pak", &traversal_zip)]),
            "bad.pak: \"../b\" would escape",
        ),
        ("a.pak", build_encrypted_zip(SIGHT), "password"),
        ("a.zip", build_deflate_zip(&[("1.pak", &bomb), ("2.pak", &bomb)]), "zip bomb"),
        ("a.zip", nested, "more than 4 deep"),
        ("a.pak", overwrite_zip_field(build_deflate_zip(SIGHT), 14, &[1, 2, 3, 4]), "damaged"),
        ("a.pak", b"<html>".to_vec(), "web page"),
        ("a.pak", build_deflate_zip(&[]), "no files"),
        ("a.zip", build_deflate_zip(&[("holiday/beach.jpg", b"x")]), "no .pak file"),
        ("pak002-Base.pak", build_deflate_zip(SIGHT), "the game's own pak002-Base.pak"),
        ("a.pk3", build_deflate_zip(WALL), "a mod for Quake 3 or Tremulous"),
        ("a.zip", build_deflate_zip(&[("maps/dm1.bsp", b"x")]), "a mod for Quake 3 or Tremulous"),
        (
            "a.zip",
            build_deflate_zip(&[("a.pk3", &build_deflate_zip(WALL))]),
            "a mod for Quake 3 or Tremulous",
        ),
        ("a.zip", build_deflate_zip(&[("content.def", b""), ("sounds/a.wav", b"x")]), "a mod for Yuuki"),
        ("HUB.DPC", b"v1.381".to_vec(), "a mod for an Asobo game"),
    ] {
        sandbox.write_file(name, bytes);
        let message = sandbox.expect_failure(&["install", name]);
        assert!(message.contains(name) && message.contains(reason), "{reason}: {message}");
        assert_eq!(fs::read_dir(sandbox.resolve_path("user")).unwrap().count(), 0, "{reason}");
    }
    assert!(sandbox.expect_failure(&["install", "."]).contains("holds the game itself"));

    let (sandbox, _) = create_openarena_game();
    sandbox.write_file("gun.zip", build_deflate_zip(&[("Models/Weapon.kv6", b"x")]));
    assert!(sandbox.expect_failure(&["install", "gun.zip"]).contains("a mod for OpenSpades, not for Arena"));
}

#[test]
fn install_continues_when_one_download_is_invalid() {
    let (sandbox, _) = create_openspades_game();
    sandbox.write_file("a.pak", build_deflate_zip(SIGHT));
    sandbox.write_file("b.pak", "junk");
    sandbox.write_file("c.pak", build_deflate_zip(SIGHT));
    assert!(sandbox.expect_success(&["--dry-run", "install", "a.pak"]).contains("Installed a.pak (dry run"));
    assert_eq!(fs::read_dir(sandbox.resolve_path("user")).unwrap().count(), 0);

    let message = sandbox.expect_failure(&["install", "a.pak", "b.pak", "missing.pak", "c.pak"]);
    assert!(message.contains("b.pak") && message.contains("missing.pak"), "{message}");
    assert_eq!(list_relative_paths(&sandbox, "user"), ["a.pak", "c.pak"]);
    sandbox.expect_success(&["restore"]);
    assert!(list_relative_paths(&sandbox, "user").is_empty());
}

#[test]
fn remove_is_undoable_and_refuses_stock_pak() {
    let (sandbox, _) = create_openspades_game();
    sandbox.write_file("user/a.pak", build_deflate_zip(SIGHT));
    sandbox.write_file("user/b.pak.disabled", build_deflate_zip(SIGHT));
    let before = read_file_tree(&sandbox.resolve_path("user"));
    assert_eq!(sandbox.expect_success(&["remove", "a.pak", "b.pak", "a"]), "Removed 2 mods\n");
    assert!(list_relative_paths(&sandbox, "user").is_empty());
    sandbox.expect_success(&["undo"]);
    assert_eq!(read_file_tree(&sandbox.resolve_path("user")), before);
    assert!(sandbox.expect_failure(&["remove", "pak002-Base.pak"]).contains("part of the game"));
}

#[test]
fn install_accepts_valid_demo_downloads_only() {
    let sandbox = Sandbox::new();
    let install_demo_download = |game: &str, name: &str| {
        let download = format!("settings/Things to try/Downloads for {game}/{name}");
        sandbox.run_json_command(&["--demo", "--game", game, "install", &download, "--choose", "pink"])["done"]
            .to_string()
    };
    assert_eq!(install_demo_download("OpenSpades", "Golden Rifle.zip"), r#"["Installed Golden Rifle.pak"]"#);
    assert_eq!(install_demo_download("OpenSpades", "Neon Sights.zip"), r#"["Installed Neon Sight.pak"]"#);
    assert_eq!(install_demo_download("OpenSpades", "Not to be trusted.zip"), "[]");
    let yuuki_arguments =
        ["--game", "Yuuki", "install", "settings/Things to try/Golden Slimes for Yuuki.zip"];
    assert!(sandbox.expect_success(&yuuki_arguments).starts_with("Installed Golden Slimes"));
    assert_eq!(install_demo_download("OpenArena", "icefall.zip"), r#"["Installed map-icefall.pk3"]"#);
}
