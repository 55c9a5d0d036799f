//! Decodes every image, sound and model of the real games.

use std::io::Read;
use std::path::Path;

use pakstack::formats::kv6::VoxelModel;
use pakstack::formats::media::Media;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::support::get_shared_path;

fn read_pak_entries(pak: &Path) -> impl Iterator<Item = (String, Vec<u8>)> + use<> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(pak).unwrap()).unwrap();
    (0..zip.len()).map(move |index| {
        let mut entry = zip.by_index(index).unwrap();
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).unwrap();
        (String::from_utf8_lossy(entry.name_raw()).into(), bytes)
    })
}

/// Asserts that each pak entry below `directory` decodes as the type of its extension. Returns the image
/// count and the sound count.
fn assert_media_decodes(directory: &Path) -> [usize; 2] {
    let files = walkdir::WalkDir::new(directory).into_iter().map(|file| file.unwrap().into_path());
    let paks = files
        .filter(|path| path.extension().is_some_and(|extension| extension == "pk3" || extension == "pak"));
    let classify_entry = |(name, bytes): (String, Vec<u8>)| {
        let lowercase_name = name.to_lowercase();
        let expected = match lowercase_name.trim_end_matches(".weak").rsplit('.').next().unwrap() {
            "tga" | "jpg" | "png" | "pcx" => "picture",
            "wav" | "ogg" | "opus" => "sound",
            "kv6" => "model",
            "shader" | "cfg" | "skin" | "menu" | "arena" => "text",
            _ => "",
        };
        let actual = match Media::decode(&name, &bytes.into()).map_err(|error| error.to_string())? {
            Media::Picture(_) => "picture",
            Media::Sound(_, waveform) if waveform.seconds > 0.0 => "sound",
            Media::Sound(..) => "a sound of no length",
            Media::Model(_) => "model",
            Media::Text(_) if expected == "text" => "text",
            Media::Text(_) | Media::Unknown => "",
        };
        if actual == expected { Ok(actual) } else { Err(format!("{name} is detected as `{actual}`")) }
    };
    let results: Vec<_> =
        paks.flat_map(|pak| read_pak_entries(&pak)).par_bridge().map(classify_entry).collect();
    let failures: Vec<_> = results.iter().filter_map(|result| result.as_ref().err()).collect();
    assert!(failures.is_empty(), "{failures:#?}");
    ["picture", "sound"].map(|kind| results.iter().filter(|&result| *result == Ok(kind)).count())
}

#[test]
#[ignore = "needs Debian's openarena-server"]
fn decode_succeeds_for_every_openarena_image_and_sound() {
    let [picture_count, sound_count] = assert_media_decodes(Path::new("/usr/lib/openarena-server"));
    assert!(picture_count > 3000 && sound_count > 600, "{picture_count} pictures, {sound_count} sounds");
}

#[test]
#[ignore = "needs ../shared"]
fn decode_succeeds_for_every_openspades_image_and_sound() {
    let [picture_count, sound_count] = assert_media_decodes(&get_shared_path("games/openspades/data"));
    assert!(picture_count > 100 && sound_count > 200, "{picture_count} pictures, {sound_count} sounds");
}

#[test]
#[ignore = "needs ../shared"]
fn voxel_decode_matches_recorded_openspades_dimensions() {
    let data_directory = get_shared_path("games/openspades/data");
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(data_directory.join("kv6-expected.json")).unwrap()).unwrap();
    assert_eq!(cases.len(), 54);
    for case in cases {
        let mut pak = zip::ZipArchive::new(
            std::fs::File::open(data_directory.join(case["pak"].as_str().unwrap())).unwrap(),
        )
        .unwrap();
        let mut bytes = Vec::new();
        pak.by_name(case["entry"].as_str().unwrap()).unwrap().read_to_end(&mut bytes).unwrap();
        let model = VoxelModel::decode(&bytes).unwrap();
        let pivot: [f32; 3] = serde_json::from_value(case["pivot"].clone()).unwrap();
        assert_eq!(
            (json!(model.size), json!(model.voxels.len())),
            (case["size"].clone(), case["voxel_records"].clone())
        );
        assert_eq!((model.pivot, model.rejection_reason), (pivot, None), "{}", case["entry"]);
    }
}
