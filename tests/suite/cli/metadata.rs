//! `info`, `annotate` and `tidy`.

use std::fs;

use pakstack::demo::openarena::build_bsp;
use serde_json::json;

use crate::support::Sandbox;
use crate::support::pak_games::{create_openarena_game, create_openspades_game};

fn write_map_pak(sandbox: &Sandbox, file_name: &str, readme: &[u8]) {
    let arena = "{\r\nmap \"Yard\"\r\nlongname \"^1Sunken ^7Courtyard\"\r\ntype \"ctf\"\r\n}";
    let entries: [(&str, &[u8]); 7] = [
        ("maps/yard.bsp", &build_bsp("", &[])),
        ("maps/yard.aas", b"bots"),
        ("Scripts/Yard.ARENA", arena.as_bytes()),
        ("levelshots/yard.jpg", b"levelshot"),
        ("textures/yard/wall.tga", b"a texture that is larger than the levelshot"),
        ("textures/yard/readme.txt", b"Author: Texture Artist"),
        ("yard.txt", readme),
    ];
    sandbox.write_zip(format!("home/baseoa/{file_name}"), &entries);
}

#[test]
fn info_reports_arena_title_and_readme_author_in_any_encoding() {
    let readme = "Title  : Ignored\r\nAUTHOR\t: Zoë\r\n";
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(readme.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let (sandbox, _) = create_openarena_game();
    for bytes in [readme.as_bytes(), format!("\u{feff}{readme}").as_bytes(), &utf16] {
        write_map_pak(&sandbox, "yard_b3.pk3", bytes);
        let info = sandbox.run_json_command(&["info", "yard_b3"]);
        assert_eq!(info["title"], "Sunken Courtyard");
        assert_eq!(info["author"], "Zoë");
        assert_eq!(info["contents"], json!(["1 CTF map with bots", "1 texture"]));
        assert_eq!(info["picture"], "levelshots/yard.jpg");
        assert_eq!(info["readme"], "Title  : Ignored\nAUTHOR\t: Zoë");
    }
}

#[test]
fn info_states_no_author_when_only_texture_readme_names_one() {
    let (sandbox, _) = create_openarena_game();
    let entries = [
        ("vm/cgame.qvm", "code"),
        ("textures/a/readme.txt", "Author: Other"),
        ("description.txt", "^3Insta^7gib"),
    ];
    sandbox.write_zip("home/baseoa/z-mod.pk3", &entries);
    let info = sandbox.run_json_command(&["info", "z-mod"]);
    assert_eq!(
        [&info["title"], &info["author"], &info["contents"]],
        [&json!("Instagib"), &json!(null), &json!(["Replaces game code"])]
    );
}

#[test]
fn info_reads_title_and_author_from_conventional_file_name() {
    let (sandbox, _) = create_openspades_game();
    let entries = [("Models/Weapons/Rifle/Weapon.kv6", "model"), ("Sounds/Weapons/Rifle/Fire.opus", "sound")];
    sandbox.write_zip("user/SEMI-M14-Trooper.pak", &entries);
    let info = sandbox.run_json_command(&["info", "SEMI-M14-Trooper"]);
    assert_eq!([&info["title"], &info["author"]], ["M14", "Trooper"]);
    assert_eq!(info["contents"], json!(["Rifle: model, sounds"]));
}

#[test]
fn info_reads_readme_that_came_beside_pak() {
    let (sandbox, _) = create_openarena_game();
    let pak = crate::support::build_zip(&[("textures/a.tga", "a")]);
    sandbox
        .write_zip("download.zip", &[("hd.pk3", &pak[..]), ("readme.txt", b"Title: Gothic HD\nAuthor: Ann")]);
    sandbox.expect_success(&["install", "download.zip"]);
    let info = sandbox.run_json_command(&["info", "hd"]);
    assert_eq!([&info["title"], &info["author"]], ["Gothic HD", "Ann"]);
}

#[test]
fn annotation_survives_update_and_rename() {
    let (sandbox, _) = create_openarena_game();
    let get_path = |name: &str| sandbox.resolve_path(format!("home/baseoa/{name}"));
    write_map_pak(&sandbox, "yard_b3.pk3", b"third");
    sandbox.expect_success(&[
        "annotate",
        "yard_b3",
        "--title",
        " Mine ",
        "--tag",
        "lan",
        "--note",
        "Good",
        "--favourite",
    ]);
    let assert_annotated = |name: &str| {
        let info = sandbox.run_json_command(&["info", name]);
        assert_eq!(
            json!([info["title"], info["tags"], info["note"], info["favourite"]]),
            json!(["Mine", ["lan"], "Good", true])
        );
    };
    fs::rename(get_path("yard_b3.pk3"), get_path("renamed.pk3")).unwrap();
    assert_annotated("renamed");
    fs::remove_file(get_path("renamed.pk3")).unwrap();
    write_map_pak(&sandbox, "yard_final.pk3", b"the final version");
    assert_annotated("yard_final");

    sandbox.expect_success(&[
        "annotate",
        "yard_final",
        "--title=",
        "--untag",
        "lan",
        "--note=",
        "--favourite=false",
    ]);
    assert_eq!(sandbox.run_json_command(&["info", "yard_final"])["title"], "Sunken Courtyard");
    sandbox.expect_success(&["undo"]);
    assert_annotated("yard_final");
    assert!(
        sandbox
            .expect_failure(&["annotate", "yard_final", "--tag", &"x".repeat(201)])
            .contains("at most 200")
    );
}

#[test]
fn tidy_removes_chosen_kinds_in_one_undo_step() {
    let (sandbox, _) = create_openarena_game();
    let paks: [(&str, &[(&str, &str)]); 8] = [
        ("baseoa/a (1).pk3", &[("a.cfg", "a")]),
        ("baseoa/a.pk3", &[("a.cfg", "a")]),
        ("baseoa/b-masked.pk3", &[("b.cfg", "masked")]),
        ("baseoa/c-v1.pk3", &[("c.cfg", "1"), ("old.cfg", "1")]),
        ("baseoa/c-v2.pk3", &[("c.cfg", "2"), ("b.cfg", "2")]),
        ("baseoa/dm_1.pk3", &[("shared.cfg", "1"), ("1.cfg", "1")]),
        ("baseoa/dm_2.pk3", &[("shared.cfg", "2"), ("2.cfg", "2")]),
        ("osp/a.pk3", &[("a.cfg", "a")]),
    ];
    for (path, entries) in paks {
        sandbox.write_zip(format!("home/{path}"), entries);
    }
    let rows = sandbox.run_json_command(&["tidy"]);
    let rows: Vec<_> = rows.as_array().unwrap().iter().map(|row| json!([row["name"], row["kind"]])).collect();
    assert_eq!(
        json!(rows),
        json!([["a (1).pk3", "duplicate"], ["b-masked.pk3", "masked"], ["c-v1.pk3", "old-version"]])
    );

    let names = sandbox.list_file_names("home/baseoa");
    sandbox.expect_success(&["tidy", "--remove", "duplicate,old-version"]);
    assert_eq!(
        sandbox.list_file_names("home/baseoa"),
        ["a.pk3", "b-masked.pk3", "c-v2.pk3", "dm_1.pk3", "dm_2.pk3"]
    );
    assert!(sandbox.expect_success(&["tidy", "--remove", "duplicate"]).contains("Nothing to do"));
    sandbox.expect_success(&["undo"]);
    assert_eq!(sandbox.list_file_names("home/baseoa"), names);
}

#[test]
fn info_gives_every_demo_game_a_summary() {
    let sandbox = Sandbox::new();
    sandbox.expect_success(&["--demo", "games"]);
    assert!(sandbox.expect_success(&["--game", "Yuuki", "info", "Sunken Crypt"]).contains(" land"));
    for game in ["OpenSpades", "Tremulous", "OpenArena", "Yuuki", "FUEL"] {
        let listing = sandbox.expect_success(&["--game", game, "mods"]);
        let first_row = listing.lines().find_map(|line| line.strip_prefix("on ")).unwrap();
        let name = first_row.trim().split("  ").next().unwrap();
        let info = sandbox.run_json_command(&["--game", game, "info", name]);
        assert!(info["contents"][0].is_string(), "{game}: {info}");
    }
}
