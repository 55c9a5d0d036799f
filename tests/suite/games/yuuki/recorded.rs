//! Pakstack against what the real game's loader reported for the packs in the reference material.

use std::collections::{BTreeMap, BTreeSet};

use pakstack::games::yuuki::definition::DefinitionBody;
use pakstack::games::yuuki::kind::DefinitionKind;
use pakstack::games::yuuki::pack::ContentPack;
use pakstack::games::yuuki::problem::FailureMode;
use pakstack::games::yuuki::{self, Yuuki};
use pakstack::model::{GameConfig, GameSnapshot};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::fixture::{PackBuilder, read_definition_content, read_flattened_pack, read_winners, set_enabled};
use crate::support::{Sandbox, get_shared_path, open_game, read_file_tree};

/// The packs that the game does not load as their authors meant, and the keys that Pakstack reads instead.
const DELIBERATE: [(&str, &[&str]); 9] = [
    ("csv-bom-comment", &["portals/a"]),
    ("csv-blank-line", &["portals/a", "portals/b"]),
    ("csv-blank-line-crlf", &["portals/a"]),
    ("image-dir-only", &[]),
    ("path-leaves-pack", &[]),
    ("land-extra-line", &["lands/Cave"]),
    ("land-unknown-tile", &["lands/Cave"]),
    ("land-entity-outside", &["lands/Cave"]),
    ("land-short-header", &["lands/Cave"]),
];

fn load_recording() -> Value {
    serde_json::from_slice(&std::fs::read(get_shared_path("games/yuuki/data/expected.json")).unwrap())
        .unwrap()
}

fn read_pack(pack: &str) -> pakstack::Result<ContentPack> {
    ContentPack::read(&get_shared_path("games/yuuki/data").join(pack))
}

/// The recording's name for a kind.
fn get_group_name(kind: DefinitionKind) -> &'static str {
    if kind == DefinitionKind::Sound { "effects" } else { kind.get_key_prefix() }
}

fn iter_items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A recorded definition's values, in the order of its file's columns.
fn list_recorded_values(kind: DefinitionKind, name: &str, recorded: &Value) -> Vec<String> {
    fn format_value(value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::Bool(enabled) => u8::from(*enabled).to_string(),
            Value::String(text) => text.clone(),
            Value::Array(values) => values.iter().map(format_value).collect::<Vec<_>>().join(":"),
            number => number.to_string(),
        }
    }
    let stats =
        |part| ["hp", "mp", "str", "def", "agl", "acc", "mag", "luk"].map(|stat| format!("{stat}/{part}"));
    let fields = match kind {
        DefinitionKind::Action => "KEY name args".into(),
        DefinitionKind::Entity => {
            format!("name moves {} {} xp overworldArt", stats("base").join(" "), stats("gain").join(" "))
        }
        DefinitionKind::Portal => "name imageIndex".into(),
        DefinitionKind::Tile => "KEY name walkable image".into(),
        _ => "id name value image usable external action uses description".to_owned(),
    };
    fields
        .split(' ')
        .map(|field| recorded.pointer(&format!("/{field}")).map_or(name.into(), format_value))
        .collect()
}

#[test]
#[ignore = "needs ../shared"]
fn parse_matches_recorded_keys_and_values() {
    let recording = load_recording();
    for name in recording["packs"].as_object().unwrap().keys().map(String::as_str).chain(["made/wrapped.zip"])
    {
        // A zipped pack gives the same result as its directory.
        let recorded = &recording["packs"][if name.ends_with(".zip") { "made/red" } else { name }];
        let pack = read_pack(name).unwrap();
        let keys: BTreeSet<String> =
            pack.definitions.iter().map(|definition| definition.key.clone()).collect();
        if let Some((_, meant)) = DELIBERATE.iter().find(|(known, _)| name == format!("made/{known}")) {
            assert_eq!(Vec::from_iter(keys), *meant, "{name}");
            continue;
        }
        let of = |kind| {
            iter_items(&recorded["keys"][get_group_name(kind)])
                .map(move |key| DefinitionKind::format_key(kind, key.as_str().unwrap()))
        };
        assert_eq!(keys, DefinitionKind::ALL.into_iter().flat_map(of).collect(), "{name}");

        for definition in &pack.definitions {
            let (kind, key) = DefinitionKind::parse_key(&definition.key).unwrap();
            let recorded = &recorded["definitions"][get_group_name(kind)][key];
            match &definition.body {
                DefinitionBody::Media { .. } => {
                    let hash: String = Sha256::digest(read_definition_content(
                        &get_shared_path("games/yuuki/data").join(name),
                        definition,
                    ))
                    .iter()
                    .map(|b| format!("{b:02x}"))
                    .collect();
                    assert_eq!(recorded["sha256"], hash, "{name} {key}");
                }
                DefinitionBody::Record(record) => {
                    let generated: Vec<_> =
                        record.iter_fields().filter(|f| f.0.0 != "letter").map(|f| f.1).collect();
                    assert_eq!(generated, list_recorded_values(kind, key, recorded), "{name} {key}");
                }
                DefinitionBody::Land(_) => {}
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn failure_mode_matches_recording() {
    for (name, case) in load_recording()["cases"].as_object().unwrap() {
        let reaction = |pack: &Value| match read_pack(pack.as_str().unwrap()) {
            Ok(pack) => pack.load_failure.map(|broken| broken.failure_mode),
            Err(_) => Some(FailureMode::ShowsError),
        };
        let start = &case["steps"][0];
        let recorded = if start["reached_title_screen"] == false {
            Some(FailureMode::HangsAtStartup)
        } else if start["assets_loaded"].as_object().unwrap().values().any(|loaded| *loaded == false) {
            Some(FailureMode::StopsLoading)
        } else if start["dialogs"].is_array() {
            Some(FailureMode::ShowsError)
        } else {
            iter_items(&case["steps"]).any(|step| step["hang"] == true).then_some(FailureMode::HangsIfEnabled)
        };
        assert_eq!(iter_items(&case["mods"]).filter_map(reaction).max(), recorded, "{name}");
    }
}

/// Each kind's stacks in the recording's form, winner first.
fn describe_stacks(snapshot: &GameSnapshot) -> BTreeMap<DefinitionKind, Value> {
    let mut stacks = BTreeMap::<DefinitionKind, Value>::new();
    for (key, _) in snapshot.content.iter_winners() {
        let text = snapshot.content.get_key_text(key).to_string();
        let (kind, name) = DefinitionKind::parse_key(&text).unwrap();
        let usable =
            snapshot.content.list_candidates(key).into_iter().filter(|candidate| candidate.is_usable());
        let packs: Vec<&str> =
            usable.map(|candidate| snapshot.get_entry_layer(candidate.entry).name.as_str()).collect();
        if kind == DefinitionKind::Land || packs != [yuuki::BUILT_IN_PACK_ID] {
            stacks.entry(kind).or_default()[name] = json!(packs);
        }
    }
    stacks
}

fn copy_sample(from: &str, sandbox: &Sandbox, to: &str) {
    let from = get_shared_path("games/yuuki/data").join(from);
    if from.is_file() {
        sandbox.write_file(to, std::fs::read(from).unwrap());
    } else {
        let files =
            read_file_tree(&from).into_iter().map(|(name, bytes)| (name.to_string_lossy().into(), bytes));
        PackBuilder(files.collect()).write_pack(&sandbox.resolve_path(to));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn stacks_match_recording_and_flattened_pack_round_trips() {
    let mut compared = 0;
    for (name, case) in load_recording()["cases"].as_object().unwrap() {
        // The game loses the media of an ordinary ZIP, and the mods that come after a broken one.
        let differs = DELIBERATE.iter().any(|(known, _)| known == name)
            || ["red.zip", "broken-mod-stops-others"].contains(&name.as_str());
        let sandbox = Sandbox::new();
        copy_sample("real/builtin", &sandbox, "yuuki/resource");
        for pack in iter_items(&case["mods"]).filter_map(Value::as_str) {
            copy_sample(pack, &sandbox, &format!("mods/{}", pack.split_once('/').unwrap().1));
        }
        let mut game =
            open_game(&GameConfig::new(&yuuki::KIND, "Yuuki").with_root("game", sandbox.resolve_path("")));
        for step in iter_items(&case["steps"]) {
            if let Some((verb, pack)) = step["op"].as_str().unwrap().split_once(' ') {
                set_enabled(&mut game, pack, verb == "enable");
            }
            let mut generated = describe_stacks(&game.snapshot);
            let lands = generated.remove(&DefinitionKind::Land).unwrap();
            if !differs && step["stacks"].is_object() {
                let generated =
                    generated.into_iter().map(|(kind, stacks)| (get_group_name(kind).into(), stacks));
                assert_eq!(Value::Object(generated.collect()), step["stacks"], "{name}: {}", step["op"]);
                compared += 1;
            }
            if !differs && step["land_stacks"].is_object() {
                let winners = game
                    .snapshot
                    .downcast_source::<Yuuki>()
                    .unwrap()
                    .collect_winners(&game.snapshot)
                    .unwrap();
                assert_eq!(lands, step["land_stacks"], "{name}");
                assert_eq!(winners.find_starting_land().unwrap().1.name, step["start_land"], "{name}");
            }
            let output = sandbox.resolve_path("mods/__BUILT-IN");
            // These have their lands adapted to the other winners.
            if output.exists() && !["key-case", "portal-case", "land-unknown-tile"].contains(&name.as_str()) {
                assert!(
                    read_flattened_pack(&output) == read_winners(&game.snapshot),
                    "{name}: {}",
                    step["op"]
                );
            }
        }
    }
    assert!(compared > 80, "{compared}");
}
