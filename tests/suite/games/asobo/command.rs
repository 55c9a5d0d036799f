//! The binary, on one BigFile and on the demo.

use std::fs;

use super::game::build_stock_file;
use super::reference_format::*;
use crate::support::Sandbox;

#[test]
fn list_shows_names_references_and_problems_without_game() {
    let sandbox = Sandbox::new();
    let mut bytes = build_stock_file().with_object(build_material("body", &["paint", "absent"])).to_bytes();
    bytes[0x144..0x148].fill(0);
    sandbox.write_file("veh.dpc", bytes);
    sandbox.write_file("veh.npc", format!("{} \"DB:>PAINT.TGA\"", hash_name("paint").0 as i32));
    let listing = sandbox.expect_success(&["bigfile", "list", "veh.dpc"]);
    let absent = format!("refers to {}, not in this file", hash_name("absent"));
    for message in [
        "v1.381.67.09 (FUEL), little-endian: 5 objects in 2 blocks",
        "DB:>PAINT.TGA",
        "8 × 8 DXT1",
        &absent,
        "unsafe: ",
    ] {
        assert!(listing.contains(message), "{listing}");
    }
    let json = sandbox.run_json_command(&["bigfile", "list", "veh.dpc"]);
    assert_eq!(json["objects"][0]["referenced_by"][0], hash_name("body").to_string());
}

#[test]
fn extract_writes_bodies_or_converted_files() {
    let sandbox = Sandbox::new();
    build_stock_file().save(sandbox.resolve_path("A.DPC"));
    sandbox.expect_success(&["--dry-run", "bigfile", "extract", "--to", "raw", "A.DPC"]);
    assert!(!sandbox.resolve_path("raw").exists());
    assert_eq!(
        sandbox.expect_success(&["bigfile", "extract", "--to", "raw", "A.DPC"]),
        "Extracted 5 objects to raw\n"
    );
    for (name, content) in build_stock_file().list_contents() {
        assert_eq!(
            fs::read(sandbox.resolve_path(format!("raw/{name}.{}", content.class.format_class_label())))
                .unwrap(),
            content.body
        );
    }
    sandbox.expect_success(&["bigfile", "extract", "--to", "rich", "--as", "png", "A.DPC"]);
    assert_eq!(
        image::open(sandbox.resolve_path(format!("rich/{}.png", hash_name("paint")))).unwrap().width(),
        8
    );
}

#[test]
fn add_game_refuses_unsupported_version() {
    let sandbox = Sandbox::new();
    BigFileSpec { version: "v2.128.92.19", ..build_stock_file() }
        .save(sandbox.resolve_path("APT/DATAS/A.DPC"));
    assert!(
        sandbox.expect_failure(&["games", "add", "asobo", "APT"]).contains("v2.128.92.19 (A Plague Tale)")
    );
    assert_eq!(sandbox.open_library().games, []);
}

#[test]
fn demo_merges_two_mods_into_one_bigfile() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run_json_command(&["--demo", "--game", "FUEL", "check"]), serde_json::json!([]));
    let [merged, original] = ["", ".pakstack/originals/"].map(|directory| {
        load_strictly(
            &fs::read(sandbox.resolve_path(format!("settings/Games/FUEL/{directory}DATAS/VEH.DPC"))).unwrap(),
        )
    });
    for (object, changed) in [("BUGGY>PAINT.TGA", true), ("BUGGY>TUNING.TXT", true), ("TYRE.TGA", false)] {
        let name = hash_name(&format!("DB:>VEHICLES>{object}"));
        assert_eq!(merged[&name] != original[&name], changed, "{object}");
    }
}
