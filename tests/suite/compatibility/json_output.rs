//! Snapshots of every command's `--json` output.
//!
//! Each `json/NAME.commands` has one command per line, with ` | ` between arguments. `json/NAME.json` has
//! the results. To refresh them, run `UPDATE_SNAPSHOTS=1 cargo test --test suite compatibility::json_output`.

use std::fs;

use serde_json::{Value, json};

use super::{get_case_path, read_sample};
use crate::support::Sandbox;

/// Replaces the sandbox path, and the random or content-derived digits in generated file names.
fn normalize_text(text: &str, sandbox_path: &str) -> String {
    let text = text.replace(sandbox_path, "<sandbox>/");
    let mut normalized = String::new();
    for segment in text.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
        let word = segment.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        let has_generated_prefix = ["kept/", "pakstack-"].iter().any(|prefix| normalized.ends_with(prefix));
        if has_generated_prefix && word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            normalized.push_str("<hex>");
            normalized.push_str(&segment[word.len()..]);
        } else {
            normalized.push_str(segment);
        }
    }
    normalized
}

fn normalize_value(value: &mut Value, sandbox_path: &str) {
    match value {
        Value::String(text) => *text = normalize_text(text, sandbox_path),
        Value::Array(items) => {
            for item in items {
                normalize_value(item, sandbox_path);
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                // `bytes` depends on the compression library's version.
                if field.is_number() && ["pid", "bytes", "kept_bytes"].contains(&name.as_str()) {
                    *field = json!("<number>");
                }
                // The detected engine depends on the programs that this computer has.
                if name == "remark" && field.as_str().is_some_and(|text| text.contains("the rules of")) {
                    *field = json!("<engine>");
                }
                normalize_value(field, sandbox_path);
            }
        }
        _ => {}
    }
}

/// Runs `json/NAME.commands`, with `global_arguments` before each, and compares with `json/NAME.json`.
fn assert_snapshot(name: &str, sandbox: &Sandbox, global_arguments: &[&str]) {
    let sandbox_path = sandbox.resolve_path("").display().to_string();
    let mut results = Vec::new();
    for command in read_sample(&format!("json/{name}.commands")).lines() {
        let arguments: Vec<&str> = command.split(" | ").collect();
        let output = sandbox.run_command(&[&["--json"], global_arguments, &arguments].concat());
        assert_ne!(output.status.code(), Some(2), "{command}: {output:?}");
        let mut stdout = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| json!(String::from_utf8_lossy(&output.stdout)));
        normalize_value(&mut stdout, &sandbox_path);
        results.push(json!({ "command": command, "exit_code": output.status.code(), "stdout": stdout }));
    }
    let snapshot_name = format!("json/{name}.json");
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(get_case_path(&snapshot_name), format!("{:#}\n", json!(results))).unwrap();
    }
    let expected: Vec<Value> = serde_json::from_str(&read_sample(&snapshot_name)).unwrap();
    assert_eq!(results.len(), expected.len(), "command count of {snapshot_name}");
    for (actual, expected) in results.iter().zip(&expected) {
        assert!(actual == expected, "{snapshot_name} differs.\nExpected: {expected:#}\nActual: {actual:#}");
    }
}

fn assert_demo_snapshot(name: &str, game_name: &str) {
    let sandbox = Sandbox::new();
    sandbox.expect_success(&["--demo", "games"]);
    assert_snapshot(name, &sandbox, &["--game", game_name]);
}

#[test]
fn shared_commands_match_snapshot() {
    let sandbox = Sandbox::new();
    sandbox.write_zip("user/pak000-Nonfree.pak", &[("stock", "stock"), ("conflict", "stock")]);
    sandbox.write_zip("user/a.pak", &[("conflict", "a")]);
    sandbox.write_zip("user/b.pak", &[("conflict", "b"), ("equal", "equal"), ("readme.txt", "b")]);
    sandbox.write_zip("user/c.pak", &[("equal", "equal")]);
    sandbox.write_zip("user/d.pak", &[("equal", "equal"), ("unique", "d"), ("readme.txt", "d")]);
    sandbox.write_zip("user/e.pak", &[("equal", "equal")]);
    sandbox.write_file("user/loose", "loose");
    sandbox.write_zip("new.pak", &[("Gfx/New.png", "new")]);
    sandbox.write_file("mine.txt", "mine");
    assert_snapshot("shared", &sandbox, &[]);
}

#[test]
fn openspades_commands_match_snapshot() {
    assert_demo_snapshot("openspades", "OpenSpades");
}

#[test]
fn quake3_commands_match_snapshot() {
    assert_demo_snapshot("quake3", "OpenArena");
}

#[test]
fn quake3_map_matches_snapshot_with_every_asset_kind() {
    let sandbox = Sandbox::new();
    let entities = r#"{ "classname" "func_static" "model2" "models/box.md3" "noise" "sound/hum.wav" }"#;
    let map = pakstack::demo::openarena::build_bsp(entities, &["textures/wall"]);
    sandbox.write_zip("base/baseq3/pak0.pk3", &[("default.cfg", "")]);
    sandbox.write_zip("base/baseq3/map.pk3", &[("maps/box.bsp", map)]);
    sandbox.write_file("base/baseq3/textures/loose.tga", "loose");
    sandbox.expect_success(&["games", "add", "quake3", "--root", "base=base"]);
    assert_snapshot("quake3-map", &sandbox, &[]);
}

#[test]
fn shadowrun_commands_match_snapshot() {
    assert_demo_snapshot("shadowrun", "Shadowrun: Hong Kong");
}

#[test]
fn asobo_commands_match_snapshot() {
    assert_demo_snapshot("asobo", "FUEL");
}

#[test]
fn bigfile_list_matches_snapshot_when_big_endian() {
    use pakstack::formats::bigfile::{
        BigFile, BigFileVersion, ByteOrder, NameHash, ObjectContent, ObjectEdit, RewritePlan,
    };

    let sandbox = Sandbox::new();
    let mut version = BigFileVersion::FUEL_PC;
    version.byte_order = ByteOrder::Big;
    let edits = [ObjectEdit::new(
        NameHash::from_text(b"text"),
        0,
        ObjectContent::from_text(version, vec![0; 4], b"text"),
    )];
    let empty_file = BigFile::new_empty(version);
    let path = sandbox.resolve_path("BIG.DGC");
    let mut bytes = Vec::new();
    RewritePlan::from_edits(&empty_file, &edits)
        .unwrap()
        .write_file(&mut bytes, &path, &Default::default())
        .unwrap();
    fs::write(path, bytes).unwrap();
    assert_snapshot("big-endian", &sandbox, &[]);
}

#[test]
fn snapshots_contain_every_enum_spelling() {
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        // The other tests are rewriting the snapshots.
        return;
    }
    let entries = fs::read_dir(get_case_path("json")).unwrap();
    let snapshots: String = entries.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    let mut missing = Vec::new();
    for (field, spellings) in [
        ("outcome", "sole identical paperwork conflict"),
        ("origin", "stock loose my-changes mod"),
        ("fate", "wins masked identical off unused"),
        ("severity", "error warning note"),
        ("supply", "missing borrowed own stock"),
        ("kind", "shader image model sound fully-masked contained duplicate"),
        ("state", "trying found bad-without-mods good-with-all-mods contradiction"),
        ("endian", "little big"),
    ] {
        let pairs = spellings.split(' ').map(|spelling| format!("\"{field}\": \"{spelling}\""));
        missing.extend(pairs.filter(|pair| !snapshots.contains(pair)));
    }
    assert!(missing.is_empty(), "no snapshot contains {missing:?}");
}
