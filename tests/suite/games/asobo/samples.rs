//! Files written by bff and dpc, with the values expected of them.

use std::fs;
use std::path::PathBuf;

use pakstack::Progress;
use pakstack::formats::bigfile::{
    BigFile, IntegrityError, NameHash, NameList, ObjectEdit, ObjectExportFormat, lz,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::reference_format::{load_bigfile, load_strictly, rewrite_bigfile};

fn get_sample_path(name: &str) -> PathBuf {
    crate::support::get_shared_path("games/asobo/data").join(name)
}

fn read_expected_values(section: &str) -> serde_json::Map<String, Value> {
    let all: Value = serde_json::from_slice(&fs::read(get_sample_path("expected.json")).unwrap()).unwrap();
    all[section].as_object().unwrap().clone()
}

fn compute_sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn parse_name_hash(value: &Value) -> NameHash {
    value.as_str().unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs the samples in ../shared"]
fn load_matches_expected_listing_and_saves_identical_bytes() {
    let missing = read_expected_values("missing_references");
    for (name, expected) in read_expected_values("bigfiles") {
        let (file, bytes) =
            (load_bigfile(&get_sample_path(&name)), fs::read(get_sample_path(&name)).unwrap());
        assert!(expected["version"].as_str().unwrap().starts_with(&format!("{} ", file.get_version())));
        assert_eq!(
            json!([
                file.get_version().byte_order,
                file.header.is_rtc,
                file.header.buffer_capacities,
                file.objects.len()
            ]),
            json!([
                expected["endian"],
                expected["rtc"],
                [expected["capacity_even"], expected["capacity_odd"]],
                expected["objects"].as_array().unwrap().len()
            ])
        );
        for (block, expected) in file.header.blocks.iter().zip(expected["blocks"].as_array().unwrap()) {
            let mut actual = json!(block);
            actual["checksum"] = json!(NameHash(block.checksum));
            assert_eq!(&actual, expected);
        }
        assert_eq!(json!(file.pool.as_ref().map(|pool| &pool.copy_order)), expected["pool"]["order"]);
        let mut reader = file.open_reader().unwrap();
        for (object, expected) in file.objects.iter().zip(expected["objects"].as_array().unwrap()) {
            let content = reader.read_content(object).unwrap();
            let actual = json!({
                "block": object.block_index, "offset": object.offset, "pooled": object.is_pooled,
                "class_hash": object.get_class(), "name_hash": object.get_name(), "compressed_size": object.header.compressed_size,
                "link_header_sha256": compute_sha256(&content.link_header), "body_sha256": compute_sha256(&content.body),
                "links": object.references.iter().map(|reference| reference.name).collect::<Vec<_>>(),
            });
            for (field, value) in
                actual.as_object().unwrap().iter().filter(|(field, _)| !expected[field].is_null())
            {
                assert_eq!(value, &expected[field], "{name} {field}");
            }
        }
        let references = file.objects.iter().flat_map(|object| &object.references);
        let absent: Vec<_> =
            references.filter(|actual| actual.handle.is_none()).map(|actual| actual.name).collect();
        assert_eq!(json!(absent), missing.get(&name).cloned().unwrap_or(json!([])), "{name}");
        assert_eq!(file.problems, [], "{name}");
        assert!(rewrite_bigfile(&file, &[]) == bytes, "{name}");
        let all: Vec<_> =
            file.iter_unique_objects().map(|object| ObjectEdit::from_object(&file, object)).collect();
        assert_eq!(load_strictly(&rewrite_bigfile(&file, &all)), load_strictly(&bytes), "{name}");
    }
}

#[test]
#[ignore = "needs the samples in ../shared"]
fn streams_hashes_and_name_lists_match_expected_values() {
    for (name, expected) in read_expected_values("lz") {
        assert_eq!(
            compute_sha256(&lz::decompress_stream(&fs::read(get_sample_path(&name)).unwrap()).unwrap()),
            expected["raw_sha256"]
        );
    }
    for (text, expected) in read_expected_values("name_hashes") {
        assert_eq!(NameHash::from_text(text.as_bytes()), parse_name_hash(&expected));
        assert_eq!(parse_name_hash(&expected).find_class_name().is_some(), text.ends_with("_Z"));
    }
    assert_eq!(
        NameList::load_sidecar_file(&get_sample_path("fuel_plain.DPC"))
            .unwrap()
            .get_text(NameHash(0x0299805E)),
        Some("DB:>TEST>MAT")
    );
}

#[test]
#[ignore = "needs the samples in ../shared"]
fn export_matches_expected_media_and_round_trips() {
    for (name, expected) in read_expected_values("exports") {
        let (file, external) = (
            load_bigfile(&get_sample_path(expected["bigfile"].as_str().unwrap())),
            fs::read(get_sample_path(&name)).unwrap(),
        );
        let object = file.find_object(parse_name_hash(&expected["name_hash"])).unwrap();
        let content = file.open_reader().unwrap().read_content(object).unwrap();
        let export = |form| content.export_bytes(file.get_version(), object.get_name(), form).unwrap();
        let pixels = |bytes: &[u8]| image::load_from_memory(bytes).unwrap().into_rgba8();
        match name.rsplit('.').next().unwrap() {
            "dds" => assert!(
                export(ObjectExportFormat::Dds)[128..] == external[128..]
                    && pixels(&export(ObjectExportFormat::Png)) == pixels(&external)
            ),
            "wav" => assert_eq!(export(ObjectExportFormat::Wav), external),
            _ => assert_eq!(export(ObjectExportFormat::Text), external),
        }
        let back = content.import_file(file.get_version(), &get_sample_path(&name)).unwrap();
        assert_eq!(
            (&back.link_header, back.parse_media_info(file.get_version())),
            (&content.link_header, object.media),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs the samples in ../shared"]
fn merge_matches_expected_objects_and_flags_unsafe_file() {
    let (merge, base) = (read_expected_values("merge"), load_bigfile(&get_sample_path("merge_base.DPC")));
    let mods = ["merge_mod_a.DPC", "merge_mod_b.DPC", "merge_mod_c.DPC"]
        .map(|name| (name, load_bigfile(&get_sample_path(name))));
    let changes = |file| BigFile::find_changed_objects(file, &base, &Progress::default()).unwrap();
    for (name, file) in &mods {
        let listed = ["changed", "added"].iter().filter_map(|kind| merge[*kind][name].as_array()).flatten();
        assert!(
            changes(file).iter().map(|object| object.get_name()).eq(listed.map(parse_name_hash)),
            "{name}"
        );
    }
    let edits = mods[..2]
        .iter()
        .flat_map(|(_, file)| changes(file).into_iter().map(|object| ObjectEdit::from_object(file, object)));
    let merged = rewrite_bigfile(&base, &edits.collect::<Vec<_>>());
    assert_eq!(
        load_strictly(&merged),
        load_strictly(&fs::read(get_sample_path("merge_a_plus_b.DPC")).unwrap())
    );

    let stale = load_bigfile(&get_sample_path("unsafe/stale_offset.DPC"));
    assert_eq!(
        stale.problems,
        [IntegrityError::DecompressionOverlap {
            name: NameHash(0x45479393),
            block: 1,
            size: 9004,
            available_size: 2048
        }]
    );
    assert!(rewrite_bigfile(&stale, &[]) == fs::read(&stale.path).unwrap());
}
