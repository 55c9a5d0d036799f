//! What an install asks, reports and keeps: alternatives, other versions, batches and readmes.

use std::fs;

use pakstack::resolver::ModId;
use pakstack::state::DownloadRecords;
use serde_json::json;

use super::install_layouts::list_home_paths;
use crate::support::archives::build_deflate_zip;
use crate::support::pak_games::{create_openarena_game, create_openspades_game};
use crate::support::{Sandbox, open_game};

/// Writes two rifles, two SMGs and a sound pack to the directory `guns`. Each gun has mostly its own files.
fn write_guns(sandbox: &Sandbox) {
    for (name, weapon) in [("m14 (1)", "Rifle"), ("m14", "Rifle"), ("ak", "SMG"), ("mp5", "SMG")] {
        let paths = [
            format!("Models/Weapons/{weapon}/Weapon.kv6"),
            format!("Sounds/{name}/1.opus"),
            format!("Sounds/{name}/2.opus"),
        ];
        let entries: Vec<_> = paths.iter().map(|path| (path.as_str(), name)).collect();
        sandbox.write_zip(format!("guns/{name}.pak"), &entries);
    }
    sandbox.write_zip("guns/hits.pak", &[("Sounds/Hit.opus", "hit")]);
}

fn write_hud_versions(sandbox: &Sandbox) {
    for version in ["9", "10"] {
        sandbox.write_zip(format!("hud-v{version}.pk3"), &[("gfx/a.tga", version)]);
    }
    sandbox.expect_success(&["install", "hud-v9.pk3"]);
}

#[test]
fn install_groups_alternatives_by_what_they_replace() {
    let (sandbox, _) = create_openspades_game();
    write_guns(&sandbox);
    let [rifle, smg] = ["rifle", "smg"]
        .map(|name| format!("These each have files such as models/weapons/{name}/weapon.kv6"));
    assert_eq!(
        sandbox.run_json_command(&["install", "guns"])["refused"][0]["alternatives"],
        json!([
            { "name": "ak.pak", "suggested": true, "group": smg },
            { "name": "hits.pak", "suggested": true, "group": null },
            { "name": "m14 (1).pak", "suggested": false, "group": rifle },
            { "name": "m14.pak", "suggested": true, "group": rifle },
            { "name": "mp5.pak", "suggested": false, "group": smg },
        ])
    );
    sandbox.expect_success(&["install", "guns", "--suggested", "--choose", "mp5"]);
    assert_eq!(sandbox.list_file_names("user"), ["hits.pak", "m14.pak", "mp5.pak"]);
}

#[test]
fn install_asks_nothing_when_maps_share_only_textures() {
    let (sandbox, _) = create_openarena_game();
    for name in ["dm1", "dm2"] {
        let entries =
            [(&*format!("maps/{name}.bsp"), name), ("textures/a.tga", "a"), ("textures/b.tga", "b")];
        sandbox.write_zip(format!("all/{name}.pk3"), &entries);
    }
    sandbox.expect_success(&["install", "all/dm1.pk3"]);
    let report = sandbox.run_json_command(&["install", "all/dm2.pk3"]);
    assert_eq!(report["notes"], json!([]));
    assert_eq!(sandbox.expect_success(&["install", "all"]), "Nothing to do.\n");
}

#[test]
fn install_reports_masking_and_replaces_other_version_on_request() {
    let (sandbox, config) = create_openarena_game();
    write_hud_versions(&sandbox);
    sandbox.expect_success(&["pin", "gfx/a.tga", "hud-v9.pk3"]);
    for arguments in [&["--dry-run", "install", "hud-v10.pk3"][..], &["install", "hud-v10.pk3"]] {
        let report = sandbox.run_json_command(arguments);
        assert!(
            report["notes"].to_string().contains("hud-v10.pk3 is fully masked by hud-v9.pk3"),
            "{report}"
        );
        assert_eq!(report["installed"][0]["other_version"], "home/baseoa/hud-v9.pk3");
    }

    let report = sandbox.run_json_command(&["install", "hud-v10.pk3", "--replace"]);
    assert_eq!(report["done"], json!(["Replaced hud-v9.pk3 with hud-v10.pk3"]));
    assert!(!report["notes"].to_string().contains("masked"), "{report}");
    assert_eq!(list_home_paths(&sandbox), ["baseoa/hud-v10.pk3"]);
    let game = open_game(&config);
    let [old_id, new_id] = ["9", "10"].map(|version| ModId::new(format!("home/baseoa/hud-v{version}.pk3")));
    assert_eq!(game.snapshot.get_profile().pins.values().collect::<Vec<_>>(), [&new_id]);
    assert_eq!(DownloadRecords::load(&game.snapshot.store).list_previous_ids(&new_id), [&old_id]);
    sandbox.expect_success(&["undo"]);
    assert_eq!(sandbox.expect_success(&["cat", "gfx/a.tga"]), "9");
}

#[test]
fn install_refuses_second_download_when_batch_repeats_a_name() {
    for has_disabled_copy in [false, true] {
        let (sandbox, _) = create_openarena_game();
        if has_disabled_copy {
            sandbox.write_zip("home/baseoa/map.pk3.disabled", &[("gfx/a.tga", "old")]);
        }
        sandbox.write_zip("x/map.pk3", &[("gfx/a.tga", "x")]);
        sandbox.write_zip("y/MAP.pk3", &[("gfx/a.tga", "y")]);
        sandbox.write_zip("other.pk3", &[("gfx/b.tga", "b")]);
        let message =
            sandbox.expect_failure(&["install", "x/map.pk3", "y/MAP.pk3", "other.pk3"]).replace('\\', "/");
        assert!(
            message.contains("y/MAP.pk3: it would overwrite") && message.contains("x/map.pk3"),
            "{message}"
        );
        assert_eq!(list_home_paths(&sandbox), ["baseoa/map.pk3", "baseoa/other.pk3"]);
        assert_eq!(sandbox.expect_success(&["cat", "gfx/a.tga"]), "x");
    }
}

#[test]
fn install_keeps_readme_and_pictures_of_each_mod_until_undone() {
    let (sandbox, config) = create_openarena_game();
    let [first, second] = ["maps/a.bsp", "maps/b.bsp"].map(|path| build_deflate_zip(&[(path, b"x")]));
    let files: [(&str, &[u8]); 7] = [
        ("pack/sources/wall.jpg", b"texture"),
        ("pack/a.pk3", &first),
        ("pack/b.pk3", &second),
        ("pack/B.txt", b"about b"),
        ("pack/COPYING.txt", b"licence"),
        ("pack/docs/ReadMe.txt", b"about all"),
        ("pack/shots/a.jpg", b"picture of a"),
    ];
    sandbox.write_zip("pack.zip", &files);
    sandbox.expect_success(&["install", "pack.zip"]);
    let load_records = || DownloadRecords::load(&open_game(&config).snapshot.store);
    let records = load_records();
    let [a, b] =
        ["a", "b"].map(|name| records.find_record(&ModId::new(format!("home/baseoa/{name}.pk3"))).unwrap());
    assert_eq!((&a.download_id, &*a.download_name, a.mod_count), (&b.download_id, "pack.zip", 2));
    let read_files = |record: &pakstack::state::ModRecord| -> Vec<String> {
        record.readme.iter().chain(&record.pictures).map(|path| fs::read_to_string(path).unwrap()).collect()
    };
    assert_eq!(read_files(a), ["about all", "picture of a"]);
    assert_eq!(read_files(b), ["about b"]);
    sandbox.expect_success(&["undo"]);
    assert_eq!(load_records(), DownloadRecords::default());
}

#[cfg(feature = "window")]
mod window {
    use eframe::egui::{Key, Modifiers};

    use super::*;
    use crate::support::window::WindowHarness;

    #[test]
    fn drop_offers_replacement_when_other_version_is_installed() {
        let (sandbox, _) = create_openarena_game();
        write_hud_versions(&sandbox);
        let mut window = WindowHarness::open(sandbox.open_library());
        window.drop_files(&[&sandbox.resolve_path("hud-v10.pk3")]);
        window.wait_for_text("hud-v10.pk3 is fully masked by hud-v9.pk3");
        window.click_control("Replace hud-v9.pk3");
        window.wait_for_text("Replaced hud-v9.pk3 with hud-v10.pk3");
        assert_eq!(list_home_paths(&sandbox), ["baseoa/hud-v10.pk3"]);
        assert!(!window.has_text("fully masked by hud-v9.pk3"));
        window.press_key(Modifiers::COMMAND, Key::Z);
        window.wait_for_text("Undid: Replaced");
    }

    #[test]
    fn drop_shows_groups_and_then_one_sentence_with_details() {
        let (sandbox, _) = create_openspades_game();
        write_guns(&sandbox);
        let mut window = WindowHarness::open(sandbox.open_library());
        window.drop_files(&[&sandbox.resolve_path("guns")]);
        window.wait_for_text("such as models/weapons/smg/weapon.kv6");
        window.click_control("Select all");
        window.click_control("Install 5 mods");
        window.wait_for_text("Installed 5 mods.");
        assert!(!window.has_text("Installed hits.pak"));
        window.click_control("Show details");
        window.wait_for_text("Installed hits.pak");
    }
}
