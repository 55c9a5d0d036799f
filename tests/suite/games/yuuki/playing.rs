//! Finding the game, installing into it, replacing definitions and starting it.

use pakstack::games::yuuki;
use pakstack::games::yuuki::kind::DefinitionKind;
use pakstack::manager::launch::GameCommand;
use pakstack::model::{Host, OperatingSystem};

use super::fixture::{CAVE, PackBuilder, YuukiFixture, format_entity, read_flattened_pack};
use crate::support::archives;
use crate::support::{Sandbox, find_winner_name, open_game, read_file_tree};

fn build_resource_pack(prefix: &str) -> PackBuilder {
    PackBuilder::new_base().with_file_names(|name| format!("{prefix}yuuki/resource/{name}"))
}

#[test]
fn recognize_accepts_directories_near_jar_or_classes() {
    let layouts = [
        ("game/Yuuki-0.8.jar", "", &["game", "game/Yuuki-0.8.jar", "game/mods"][..]),
        ("game/dist/yuuki.jar", "", &["game", "game/dist"]),
        ("game", "", &["game", "game/yuuki/resource"]),
        ("game", "build/", &["game", "game/build"]),
    ];
    for (container, prefix, starts) in layouts {
        let sandbox = Sandbox::new();
        build_resource_pack(prefix).write_pack(&sandbox.resolve_path(container));
        sandbox.write_zip("game/zz-library.jar", &[("Other.class", "")]);
        std::fs::create_dir(sandbox.resolve_path("game/mods")).unwrap();
        for start in starts {
            let config = (yuuki::KIND.recognize)(&sandbox.resolve_path(start), &Host::new_empty()).unwrap();
            assert_eq!(
                config.get_directory().unwrap(),
                sandbox.resolve_path("game"),
                "{container} from {start}"
            );
            assert_eq!(find_winner_name(&open_game(&config).snapshot, "tiles/#").unwrap(), "__BUILT-IN");
        }
        assert_eq!(
            (yuuki::KIND.recognize)(&sandbox.resolve_path("elsewhere/a/b/c"), &Host::new_empty()),
            None
        );
    }
}

#[test]
fn detect_finds_game_in_user_directories() {
    let sandbox = Sandbox::new();
    build_resource_pack("").write_pack(&sandbox.resolve_path("home/Games/Yuuki/yuuki.jar"));
    sandbox.write_file("home/Games/yuuki-notes/readme.txt", "");
    let actual = (yuuki::KIND.detect)(&Host::from_root(OperatingSystem::Windows, &sandbox.resolve_path("")));
    let directories: Vec<_> = actual.iter().map(|config| config.get_directory().unwrap()).collect();
    assert_eq!(directories, [sandbox.resolve_path("home/Games/Yuuki")]);
}

#[test]
fn replace_accepts_every_definition_kind() {
    let setup = YuukiFixture::new(&[]);
    let (rat, home) = (
        format_entity("RAT", "2", 77),
        CAVE.replace("name=Cave", "name=Home").replace("2,2;rat;1", "2,2;rat;9"),
    );
    let cases = [
        ("images/ART", "GIF89a picture".to_owned(), "GIF89a picture".to_owned()),
        ("entities/rat", format!("\u{feff}# mine\r\n{}\r\n{rat}", format_entity("Other", "1", 1)), rat),
        ("actions/1", "\"5\",\"Flee\",\"\"".into(), "\"1\",\"Flee\",\"\"\n".into()),
        ("lands/Home", home.replace("name=Home", "name=Mine") + "\n", home),
    ];
    for (key, typed, clean) in &cases {
        setup.sandbox.write_file("mine.txt", typed);
        setup.sandbox.expect_success(&["replace", key, "mine.txt"]);
        assert_eq!(setup.sandbox.expect_success(&["cat", key]), *clean);
        assert_eq!(read_flattened_pack(&setup.get_output_directory())[*key], clean.as_bytes());
    }
    cases.iter().for_each(|(key, ..)| drop(setup.sandbox.expect_success(&["revert", key])));
    assert_eq!(setup.sandbox.list_file_names("game"), ["yuuki.jar"]);
}

#[test]
fn replace_refuses_invalid_definition_with_line() {
    let setup = YuukiFixture::new(&[]);
    setup.sandbox.write_file("mine.def", "# tiles\n\"#\",\"wall\"\n");
    let message = setup.sandbox.expect_failure(&["replace", "tiles/#", "mine.def"]);
    assert!(message.contains("mine.def: line 2: field 3 (walkable) is missing"), "{message}");
}

fn build_rat_pack(hp: i32) -> PackBuilder {
    PackBuilder::default()
        .with_definitions(DefinitionKind::Entity, &format_entity("Rat", "1", hp))
        .with_media(DefinitionKind::Image, "ART", &format!("art {hp}"))
}

#[test]
fn install_enables_pack_outside_mods_directory_and_undo_removes_it() {
    for (download, prefix) in
        [("rats.zip", ""), ("rats.zip", "Rats v1/rats/"), ("rats", ""), ("rats", "inner/")]
    {
        let setup = YuukiFixture::new(&[]);
        let before = read_file_tree(&setup.sandbox.resolve_path("game"));
        build_rat_pack(7)
            .with_file("content.def", "\n")
            .with_file_names(|name| format!("{prefix}{name}"))
            .write_pack(&setup.sandbox.resolve_path(download));
        setup.sandbox.expect_success(&["install", download]);
        assert_eq!(read_flattened_pack(&setup.get_output_directory())["images/ART"], b"art 7");
        assert_eq!(
            (setup.sandbox.list_file_names("game/mods"), setup.list_check_ids()),
            (vec!["__BUILT-IN".into()], vec![])
        );

        setup.sandbox.expect_success(&["remove", download]);
        assert!(!setup.get_output_directory().exists());
        setup.sandbox.expect_success(&["undo"]);
        assert_eq!(find_winner_name(&setup.open_game().snapshot, "entities/rat").unwrap(), download);
        setup.sandbox.expect_success(&["restore"]);
        assert_eq!(read_file_tree(&setup.sandbox.resolve_path("game")), before);
        assert_eq!(setup.open_game().snapshot.game.layers().len(), 1);
    }
}

#[test]
fn update_keeps_position_and_pins() {
    let setup = YuukiFixture::new(&[("low", build_rat_pack(1)), ("high", build_rat_pack(2))]);
    let before = read_file_tree(&setup.sandbox.resolve_path("game"));
    setup.sandbox.expect_success(&["enable", "low", "high"]);
    setup.sandbox.expect_success(&["pin", "images/ART", "low"]);
    build_rat_pack(3).write_pack(&setup.sandbox.resolve_path("Low.zip"));
    assert!(setup.sandbox.expect_success(&["install", "Low.zip"]).contains("Updated low"));
    let flattened = read_flattened_pack(&setup.get_output_directory());
    assert_eq!(flattened["images/ART"], b"art 3");
    assert_eq!(flattened["entities/rat"], format_entity("Rat", "1", 2).as_bytes());
    setup.sandbox.expect_success(&["restore"]);
    assert_eq!(read_file_tree(&setup.sandbox.resolve_path("game")), before);
}

#[test]
fn install_only_enables_pack_that_is_already_present() {
    let setup = YuukiFixture::new(&[("rats", build_rat_pack(1))]);
    setup.sandbox.expect_success(&["install", "game/mods/rats"]);
    assert_eq!(setup.sandbox.list_file_names("game/mods"), ["__BUILT-IN", "rats"]);
}

#[test]
fn install_requires_selection_among_several_packs() {
    let setup = YuukiFixture::new(&[]);
    let directories = [("easy", 1), ("hard", 2)]
        .map(|(name, hp)| build_rat_pack(hp).with_file_names(|file| format!("{name}/{file}")).0);
    PackBuilder(directories.concat()).write_pack(&setup.sandbox.resolve_path("folders.zip"));
    let zipped = |(name, hp): (&str, i32)| {
        build_rat_pack(hp).write_pack(&setup.sandbox.resolve_path(name));
        (name.to_owned(), std::fs::read(setup.sandbox.resolve_path(name)).unwrap())
    };
    PackBuilder([("easy.zip", 1), ("hard.zip", 2)].map(zipped).into())
        .write_pack(&setup.sandbox.resolve_path("zips.zip"));

    for (download, options) in [("folders.zip", "easy, hard"), ("zips.zip", "easy.zip, hard.zip")] {
        assert!(setup.sandbox.expect_failure(&["install", download]).contains(options));
        setup.sandbox.expect_success(&["install", download, "--choose", "hard"]);
        assert_eq!(read_flattened_pack(&setup.get_output_directory())["images/ART"], b"art 2");
        setup.sandbox.expect_success(&["undo"]);
    }
}

#[test]
fn install_refuses_download_without_pack() {
    let setup = YuukiFixture::new(&[]);
    setup.sandbox.write_zip("notes.zip", &[("readme.txt", "")]);
    setup.sandbox.write_zip("gun.zip", &[("Models/Rifle.kv6", "")]);
    assert!(setup.sandbox.expect_failure(&["install", "notes.zip"]).contains("it has no content.def"));
    assert!(setup.sandbox.expect_failure(&["install", "gun.zip"]).contains("a mod for OpenSpades"));
}

#[test]
fn launch_starts_java_in_parent_of_mods_directory() {
    let setup = YuukiFixture::new(&[]);
    let (command, jar) = (
        GameCommand::detect_default(&setup.open_game().snapshot),
        setup.sandbox.resolve_path("game/yuuki.jar"),
    );
    assert_eq!(command.to_argument_list().0[1..], ["-jar".into(), jar.clone().into_os_string()]);
    assert_eq!(command.directory, setup.sandbox.resolve_path("game"));

    std::fs::remove_file(jar).unwrap();
    build_resource_pack("build/").write_pack(&setup.sandbox.resolve_path("game"));
    let arguments = GameCommand::detect_default(&setup.open_game().snapshot).arguments.0;
    assert_eq!([&arguments[0], &arguments[2]], ["-cp", "yuuki.Engine"]);
    assert_eq!(std::env::split_paths(&arguments[1]).next(), Some(setup.sandbox.resolve_path("game/build")));
}

#[test]
fn intents_accept_any_key_spelling() {
    let setup = YuukiFixture::new(&[("rats", build_rat_pack(7))]);
    setup.sandbox.write_file("mine.def", format_entity("Rat", "1", 9));
    setup.sandbox.expect_success(&["enable", "rats"]);
    setup.sandbox.expect_success(&["pin", "Entities/Rat", "rats"]);
    setup.sandbox.expect_success(&["replace", "Entities/RAT", "mine.def"]);
    assert_eq!(find_winner_name(&setup.open_game().snapshot, "entities/rat").unwrap(), "My changes");
    setup.sandbox.expect_success(&["revert", "ENTITIES/Rat"]);
    assert_eq!(find_winner_name(&setup.open_game().snapshot, "entities/rat").unwrap(), "rats");
}

#[test]
fn install_unpacks_archives_that_are_not_zips() {
    let pack = build_rat_pack(7).with_file_names(|name| format!("Rats v1/{name}"));
    let files: Vec<_> = pack.0.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect();
    for (name, bytes) in [
        ("rats.7z", archives::build_7z(&files)),
        ("rats.rar", archives::build_rar(&files)),
        ("rats.zip", archives::build_deflate64_zip(&files)),
    ] {
        let setup = YuukiFixture::new(&[]);
        setup.sandbox.write_file(name, bytes);
        assert_eq!(setup.sandbox.expect_success(&["install", name]), "Installed rats\n");
        assert_eq!(read_flattened_pack(&setup.get_output_directory())["images/ART"], b"art 7", "{name}");
    }
}

#[test]
fn demo_has_no_error_and_one_fixable_warning() {
    let sandbox = Sandbox::new();
    let findings = sandbox.expect_success(&["--demo", "--game", "Yuuki", "check"]);
    assert!(findings.starts_with("warning: While Sunken Crypt") && findings.contains("fix:"), "{findings}");
}
