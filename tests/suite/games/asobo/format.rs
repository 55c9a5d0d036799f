//! Reading and writing the container.

use std::fs;
use std::path::Path;

use pakstack::formats::bigfile::{
    self, BigFile, IntegrityError, LoadDepth, NameHash, NameList, ObjectEdit, ObjectExportFormat,
    RewritePlan, lz,
};
use pakstack::{Error, Progress};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::reference_format::*;

fn create_proptest_config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() }
}

/// Runs of short patterns, so that every kind of match occurs.
fn generate_bodies() -> impl Strategy<Value = Vec<u8>> {
    vec((vec(any::<u8>(), 1..40), 1..30usize), 0..8)
        .prop_map(|runs| runs.into_iter().flat_map(|(pattern, times)| pattern.repeat(times)).collect())
}

fn generate_objects() -> impl Strategy<Value = ObjectSpec> {
    (0..16u32, vec(any::<u8>(), 0..9), generate_bodies(), any::<bool>(), 0..8usize).prop_map(
        |(name, link, body, compressed, copies)| ObjectSpec {
            name: NameHash(name + 1),
            compressed,
            copies: copies.saturating_sub(4),
            ..build_object("", "Binary_Z", &link, &body)
        },
    )
}

fn generate_bigfiles() -> impl Strategy<Value = BigFileSpec> {
    (vec(vec(generate_objects(), 0..5), 1..5), any::<bool>(), 0..5).prop_map(
        |(mut blocks, big_endian, rtc)| {
            // An ordinary object may be repeated in the file. A pooled one has one stub.
            let mut first = std::collections::HashMap::<NameHash, ObjectSpec>::new();
            for block in &mut blocks {
                block.retain_mut(|item| {
                    let is_new = !first.contains_key(&item.name);
                    *item = first.entry(item.name).or_insert(item.clone()).clone();
                    is_new || item.copies == 0
                });
            }
            BigFileSpec { version: FUEL, big_endian, rtc: rtc == 0, blocks }
        },
    )
}

proptest! {
    #![proptest_config(create_proptest_config(48))]

    #[test]
    fn compress_round_trips_any_body(body in generate_bodies()) {
        prop_assert_eq!(lz::decompress_stream(&lz::compress_bytes(&body)).unwrap(), body);
    }

    #[test]
    fn rewrite_preserves_random_files_under_random_edits(
        stock in generate_bigfiles(), source_file in generate_bigfiles(), typed in vec((generate_objects(), 0..70usize), 0..3),
    ) {
        let directory = tempfile::tempdir().unwrap();
        let base = load_bigfile(&stock.save(directory.path().join("stock")));
        prop_assert!(base.problems.is_empty());
        prop_assert!(rewrite_bigfile(&base, &[]) == stock.to_bytes());

        let source_file = BigFileSpec { big_endian: stock.big_endian, ..source_file };
        let other = load_bigfile(&source_file.save(directory.path().join("mod")));
        let changes = other.find_changed_objects(&base, &Progress::default()).unwrap();
        let mut edits: Vec<_> = typed.iter().map(|(item, block)| ObjectEdit::new(item.name, *block, item.content.clone())).collect();
        edits.extend(changes.into_iter().map(|object| ObjectEdit::from_object(&other, object)));
        let mut expected = stock.list_contents();
        expected.extend(source_file.list_contents());
        expected.extend(typed.into_iter().rev().map(|(item, _)| (item.name, item.content)));

        let (bytes, merged) = (rewrite_bigfile(&base, &edits), directory.path().join("merged"));
        prop_assert_eq!(load_strictly(&bytes), expected);
        fs::write(&merged, bytes).unwrap();
        RewritePlan::from_edits(&base, &edits).unwrap().verify_output(&fs::File::open(&merged).unwrap(), &merged, &Progress::default()).unwrap();
    }
}

#[test]
fn decompress_decodes_documented_stream() {
    let stream = b"\x12\0\0\0\x11\0\0\0\x10\0\0\x03abc\x60\x02";
    assert_eq!(lz::decompress_stream(stream).unwrap(), b"abc".repeat(6));
}

#[test]
fn decompress_rejects_invalid_streams() {
    use lz::LzError::*;
    for (stream, error) in [
        (&b"\x12\0\0\0\x10\0\0\0\x10\0\0\x03abc\x60"[..], Truncated),
        (b"\x12\0\0\0\x11\0\0\0\x10\0\0\x03abc\x60\x03", OutOfRange),
        (b"\x11\0\0\0\x11\0\0\0\x10\0\0\x03abc\x60\x02", OutOfRange),
        (b"\xff\xff\xff\x7f\x11\0\0\0\x10\0\0\x03abc\x60\x02", InvalidSizes),
        (b"\x12\0\0", Truncated),
    ] {
        assert_eq!(lz::decompress_stream(stream), Err(error));
    }
}

#[test]
fn hash_name_matches_engine() {
    for (text, hash) in
        [("a", 0xA864DB20), ("A", 0xA864DB20), ("123456789", 0xF014556B), ("DB:>TEST>QUAD.TGA", 0x98F27F02)]
    {
        assert_eq!(hash_name(text), NameHash(hash));
    }
    assert_eq!(NameHash(0x57B1F99E).find_class_name(), Some("Bitmap_Z"));
}

#[test]
fn parse_name_list_accepts_any_encoding() {
    let utf16: Vec<u8> = "\u{FEFF}-2 \"CAFÉ\"\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for list in [
        &b"-2 \"CAF\xC9\"\n"[..],
        b"junk\r-2 \\\"CAF\xC9\\\"\r\n",
        "\u{FEFF}4294967294\t\"CAFÉ\"".as_bytes(),
        &utf16,
    ] {
        assert_eq!(NameList::parse(list).get_text(NameHash(-2i32 as u32)), Some("CAFÉ"));
    }
}

fn build_sample() -> BigFileSpec {
    BigFileSpec::from_blocks([
        vec![
            build_text("a", &"tuning ".repeat(900)).with_compression(),
            build_bitmap("paint").with_pool_copies(2),
            build_material("m", &["paint"]),
        ],
        vec![build_sound("horn", &[7; 300]).with_compression().with_pool_copies(1), build_blob("empty", b"")],
    ])
}

fn try_load(path: &Path, bytes: &[u8]) -> pakstack::Result<BigFile> {
    fs::write(path, bytes).unwrap();
    BigFile::load(path, LoadDepth::Full, &Progress::default())
}

#[test]
fn load_refuses_unsupported_versions() {
    let directory = tempfile::tempdir().unwrap();
    for (version, message) in [
        ("v2.128.92.19", "v2.128.92.19 (A Plague Tale)"),
        ("v1.81", "v1.81"),
        ("v1.08.40.02", "v1.08.40.02"),
        ("v1.2000.77.18", "v1.2000.77.18"),
        ("PK", "not an Asobo BigFile"),
    ] {
        let error =
            try_load(&directory.path().join("A.DPC"), &BigFileSpec { version, ..build_sample() }.to_bytes())
                .unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn load_fails_when_file_is_truncated() {
    let (directory, bytes) = (tempfile::tempdir().unwrap(), build_sample().to_bytes());
    for length in (0..bytes.len()).step_by(97).chain([bytes.len() - 1]) {
        let error = try_load(&directory.path().join("A.DPC"), &bytes[..length]).unwrap_err();
        assert!(matches!(error, Error::Invalid { .. }), "{error}");
    }
}

#[test]
fn load_fails_when_sizes_are_out_of_range() {
    let (directory, bytes) = (tempfile::tempdir().unwrap(), build_sample().to_bytes());
    let manifest =
        load_bigfile(&build_sample().save(directory.path().join("A.DPC"))).header.manifest.unwrap().start
            as usize;
    for index in
        [0x104, 0x120, 0x124, 0x128, 0x720, 0x724, 2048, 2052, 2056, 2060, 2076, manifest + 12, manifest + 16]
    {
        let mut bytes = bytes.clone();
        bytes[index..index + 4].copy_from_slice(&0xFFFF_F000u32.to_le_bytes());
        assert!(try_load(&directory.path().join("A.DPC"), &bytes).is_err(), "field at {index:#x}");
    }
}

/// Whatever still loads must also export and rewrite without a panic.
fn exercise_mutated_files(seed: u64, rounds: usize) -> usize {
    let (directory, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(seed));
    let old = build_object(
        "old",
        "Bitmap_Z",
        &[0; 8],
        &[&encode_little_endian(&[2, 2, 0])[..], &[12, 12, 3, 0, 0, 4, 0, 0], &[9; 16]].concat(),
    );
    let seeds = [
        build_sample().to_bytes(),
        BigFileSpec {
            version: RATATOUILLE,
            ..BigFileSpec::from_blocks([vec![old, build_blob("b", &[1; 90]).with_compression()]])
        }
        .to_bytes(),
    ];
    let survivors = (0..rounds).filter(|round| {
        let mut bytes = seeds[round % 2].clone();
        let message: Vec<_> =
            (0x100..bytes.len() - 4).filter(|&index| !matches!(bytes[index], 0 | 0xFF)).collect();
        for _ in 0..rng.usize(1..4) {
            let index = message[rng.usize(..message.len())] + rng.usize(..4);
            bytes[index] = [0, 1, 0xFF, rng.u8(..)][rng.usize(..4)];
        }
        let Ok(file) = try_load(&directory.path().join("A.DPC"), &bytes) else { return false };
        let (mut reader, mut edits) = (file.open_reader().unwrap(), Vec::new());
        for object in file.iter_unique_objects() {
            let content = reader.read_content(object).unwrap();
            for form in [
                ObjectExportFormat::Png,
                ObjectExportFormat::Wav,
                ObjectExportFormat::Text,
                ObjectExportFormat::Object,
            ] {
                if let Ok(bytes) = content.export_bytes(file.get_version(), object.get_name(), form) {
                    content.import_bytes(file.get_version(), &file.path, bytes).ok();
                }
            }
            edits.extend(rng.bool().then(|| ObjectEdit::from_object(&file, object)));
        }
        !rewrite_bigfile(&file, &edits).is_empty()
    });
    survivors.count()
}

#[test]
fn load_never_panics_on_mutated_files() {
    assert!((20..150).contains(&exercise_mutated_files(1, 150)));
}

#[test]
fn rewrite_repairs_stale_working_buffer_offset() {
    let (directory, mut bytes) = (tempfile::tempdir().unwrap(), build_sample().to_bytes());
    bytes[0x12C..0x130].copy_from_slice(&encode_little_endian(&[2048]));
    let file = try_load(&directory.path().join("A.DPC"), &bytes).unwrap();
    assert_eq!(
        file.problems,
        [IntegrityError::DecompressionOverlap {
            name: hash_name("a"),
            block: 0,
            size: 6304,
            available_size: 2048
        }]
    );
    load_strictly(&rewrite_bigfile(
        &file,
        &[ObjectEdit::new(hash_name("empty"), 0, build_blob("", b"x").content)],
    ));
}

#[test]
fn rewrite_reserves_buffer_for_compressed_object_when_predecessor_shrinks() {
    let directory = tempfile::tempdir().unwrap();
    let spec = BigFileSpec::from_blocks([vec![
        build_blob("first", &[1; 9000]),
        build_blob("second", &[2; 8000]).with_compression(),
    ]]);
    let file = load_bigfile(&spec.save(directory.path().join("A.DPC")));
    assert_eq!(file.header.blocks[0].working_buffer_offset, 0);
    let bytes =
        rewrite_bigfile(&file, &[ObjectEdit::new(hash_name("first"), 0, build_blob("", b"x").content)]);
    assert_eq!(load_strictly(&bytes)[&hash_name("second")].body, [2; 8000]);
}

#[test]
fn verify_detects_wrong_byte() {
    let directory = tempfile::tempdir().unwrap();
    let file = load_bigfile(&build_sample().save(directory.path().join("A.DPC")));
    let mut bytes = rewrite_bigfile(&file, &[]);
    bytes[file.find_object(hash_name("m")).unwrap().offset as usize + 40] ^= 1;
    fs::write(directory.path().join("B.DPC"), bytes).unwrap();
    let error = RewritePlan::from_edits(&file, &[]).unwrap().verify_output(
        &fs::File::open(directory.path().join("B.DPC")).unwrap(),
        &file.path,
        &Progress::default(),
    );
    assert!(error.unwrap_err().to_string().contains(&format!("object {} differs", hash_name("m"))));
}

#[test]
fn compare_ignores_recompressed_or_moved_object() {
    let directory = tempfile::tempdir().unwrap();
    let stock = BigFileSpec::from_blocks([vec![
        build_blob("same", &[1; 500]).with_compression(),
        build_blob("link", b"x"),
        build_blob("body", b"x"),
    ]]);
    let repacked = BigFileSpec::from_blocks([
        vec![build_object("link", "Binary_Z", b"else", b"x"), build_blob("body", b"y")],
        vec![build_blob("same", &[1; 500]).with_pool_copies(1)],
    ]);
    let (stock, repacked) = (
        load_bigfile(&stock.save(directory.path().join("a"))),
        load_bigfile(&repacked.save(directory.path().join("b"))),
    );
    let changes = repacked.find_changed_objects(&stock, &Progress::default()).unwrap();
    assert_eq!(
        changes.iter().map(|object| object.get_name()).collect::<Vec<_>>(),
        [hash_name("link"), hash_name("body")]
    );
}

#[test]
fn extract_stays_in_output_directory_and_keeps_edited_files() {
    let directory = tempfile::tempdir().unwrap();
    let (file, out) =
        (load_bigfile(&build_sample().save(directory.path().join("A.DPC"))), directory.path().join("out"));
    let names = NameList::parse(format!("{} \"..\\..:x/../ev il.TXT\"", hash_name("a").0 as i32).as_bytes());
    let extract = || {
        bigfile::extract_objects(
            &file,
            &names,
            &[ObjectExportFormat::Text],
            &out,
            false,
            &Progress::default(),
        )
    };
    let text = out.join(format!("{}-evil.txt", hash_name("a")));
    assert_eq!(extract().unwrap().len(), 5);
    assert_eq!(fs::read_to_string(&text).unwrap(), "tuning ".repeat(900));
    extract().unwrap();
    fs::write(&text, "edited").unwrap();
    assert!(matches!(extract(), Err(Error::AlreadyExists { .. })));
    assert_eq!(fs::read(text).unwrap(), b"edited");
}
