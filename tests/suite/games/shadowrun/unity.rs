use std::fs;
use std::io::Cursor;
use std::path::Path;

use pakstack::formats::unity::{AssetsFile, AudioClipRecord, StreamPointer, write_assets};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::get_shared_path;

fn build_assets_file(clips: &[(&str, StreamPointer)]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    write_assets(&mut file, 64, clips).unwrap();
    file.into_inner()
}

fn read_clips(bytes: &[u8]) -> pakstack::Result<Vec<(AudioClipRecord, StreamPointer)>> {
    AssetsFile::open(Cursor::new(bytes), Path::new("resources.assets"))?.list_streamed_ogg_clips()
}

/// Shadow-Tune's `([[:alnum:]-]+)\x00*\x02\x00{3}\x0E\x00{7}\x02\x00{3}(.{8})`: each name, with the
/// position of its eight bytes.
pub fn find_clips_by_pattern(file: &[u8]) -> Vec<(String, usize)> {
    const DELIMITER: &[u8] = b"\x02\0\0\0\x0e\0\0\0\0\0\0\0\x02\0\0\0";
    let delimiters =
        (0..file.len()).filter(|&index| file[index] == 2 && file[index..].starts_with(DELIMITER));
    let record = |index: usize| {
        let end = file[..index].iter().rposition(|&byte| byte != 0).unwrap() + 1;
        let start =
            file[..end].iter().rposition(|&byte| !byte.is_ascii_alphanumeric() && byte != b'-').unwrap() + 1;
        (String::from_utf8(file[start..end].into()).unwrap(), index + DELIMITER.len())
    };
    delimiters.map(record).collect()
}

#[test]
fn object_table_gives_same_pointers_as_published_pattern() {
    let every_padding = ["Set7-Leg", "Set7-Legw", "Set7-Legwo", "Set7-Legwor"];
    let pointer = StreamPointer { size: 0x001f_0a0a, offset: 0x0a0b_0c0d };
    let file = build_assets_file(&every_padding.map(|name| (name, pointer)));
    let clips = read_clips(&file).unwrap();
    let actual: Vec<_> =
        clips.iter().map(|(clip, _)| (clip.name.clone(), clip.size_field_offset as usize)).collect();
    assert_eq!((actual.len(), &actual), (4, &find_clips_by_pattern(&file)));
    for ((_, index), (_, read)) in actual.into_iter().zip(clips) {
        assert_eq!(file[index..index + 8], [0x0a, 0x0a, 0x1f, 0, 0x0d, 0x0c, 0x0b, 0x0a]);
        assert_eq!((read, &read.to_bytes()[..]), (pointer, &file[index..index + 8]));
    }
}

#[test]
fn read_refuses_other_unity_versions() {
    let header = |format: u32, unused_path: usize, version: &str| {
        [
            &[0, 0, format, 0, 0].map(u32::to_be_bytes).concat(),
            &vec![0; unused_path],
            version.as_bytes(),
            &[0],
        ]
        .concat()
    };
    for (file, expected) in [
        (header(14, 0, "5.0.0f4"), "Unity 5.0.0f4 (format 14)"),
        (header(22, 28, "2020.3.1f1"), "Unity 2020.3.1f1 (format 22)"),
        (header(8, 0, "junk"), "another Unity (format 8)"),
        (b"UnityFS\0 is a bundle of files".to_vec(), "not a Unity assets file"),
    ] {
        let message = read_clips(&file).unwrap_err().to_string();
        assert!(message.starts_with("resources.assets: ") && message.contains(expected), "{message}");
    }
}

#[test]
fn read_refuses_truncated_file_and_never_panics() {
    let file = build_assets_file(&[("Hub", StreamPointer { size: 1, offset: 2 })]);
    for len in (0..80).chain(file.len() - 32..file.len()) {
        assert!(read_clips(&file[..len]).unwrap_err().to_string().contains("cut short"), "{len}");
        let mut scrambled = file.clone();
        scrambled[len] = 0xff;
        assert!(read_clips(&scrambled).map_or(true, |clips| clips.len() <= 1));
    }
}

#[test]
#[ignore = "needs Unity files made by others, in ../shared"]
fn read_matches_unitypy_on_real_files() {
    let directory = get_shared_path("games/shadowrun/data");
    let expected: Value =
        serde_json::from_slice(&fs::read(directory.join("expected.json")).unwrap()).unwrap();
    for (name, expected_record) in expected["files"].as_object().unwrap() {
        let bytes = fs::read(directory.join(name)).unwrap();
        let mut assets = match AssetsFile::open(Cursor::new(&bytes), Path::new(name)) {
            Ok(assets) => assets,
            Err(error) => {
                assert_eq!(expected_record["expect"], "refuse", "{error}");
                assert!(error.to_string().contains(expected_record["unity_version"].as_str().unwrap()));
                continue;
            }
        };
        assert_eq!(
            json!(["read", assets.unity_version, assets.object_count, assets.clip_objects.len()]),
            json!([
                expected_record["expect"],
                expected_record["unity_version"],
                expected_record["object_count"],
                expected_record["clips"].as_array().unwrap().len()
            ]),
        );
        for (object, expected_record) in
            assets.clip_objects.clone().into_iter().zip(expected_record["clips"].as_array().unwrap())
        {
            let clip = assets.read_clip(object).unwrap();
            let audio = match clip.pointer {
                Some(pointer) => fs::read(directory.join(format!("{name}.resS")))
                    .unwrap()
                    .split_off(pointer.offset as usize),
                None => bytes[clip.size_field_offset as usize + 4..].to_vec(),
            };
            let hash: String = Sha256::digest(&audio[..clip.size as usize])
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect();
            let actual = json!({
                "path_id": object.path_id, "object_start": object.start, "object_size": object.len,
                "name": clip.name, "type": clip.encoding, "is_3d": clip.is_3d, "size": clip.size,
                "offset": clip.pointer.map(|pointer| pointer.offset),
                "size_field_position": clip.size_field_offset, "audio_sha256": hash,
            });
            for (field, value) in actual.as_object().unwrap() {
                assert_eq!(value, &expected_record[field], "{name}: {field}");
            }
            let format = pakstack::formats::audio::SoundDecoder::open(
                &pakstack::formats::audio::Sound::from_bytes(name, &audio[..clip.size as usize]),
            )
            .unwrap()
            .format;
            assert_eq!(
                json!([format.rate, format.channels]),
                json!([expected_record["sample_rate"], expected_record["channels"]])
            );
        }
    }
}
