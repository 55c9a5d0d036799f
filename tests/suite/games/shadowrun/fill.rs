//! "Fill from my songs", through the command line.

use std::collections::{BTreeMap, HashSet};

use pakstack::demo::shadowrun::write_game;
use serde_json::Value;

use super::album::{ALBUM_RATE, create_hong_kong, write_album};
use super::fixture::{SONGS, ShadowrunFixture};
use super::tones::{DecodedAudio, assert_near, encode_ogg, encode_wav, generate_tone};

/// Returns the elements of `report["tracks"]` by track name, without the game's prefix.
fn index_tracks(report: &Value) -> BTreeMap<String, Value> {
    let get_name =
        |track: &Value| track["key"].as_str().unwrap().replace("music/", "").replace("HongKong-", "");
    report["tracks"].as_array().unwrap().iter().map(|track| (get_name(track), track.clone())).collect()
}

#[test]
fn fill_spreads_album_by_intensity_in_one_undo_step() {
    let game = create_hong_kong();
    let stock = game.read_files();
    let album = write_album(&game);
    game.sandbox.expect_success(&["soundtrack", "add", "Night City"]);
    std::fs::remove_dir_all(album).unwrap();
    let dry_run_report = game.sandbox.run_json_command(&["--dry-run", "soundtrack", "fill"]);
    assert!(game.read_files() == stock);
    let report = game.sandbox.run_json_command(&["soundtrack", "fill"]);
    assert_eq!(report["done"][0], "Filled 44 tracks from 15 songs");
    assert_eq!(report["tracks"], dry_run_report["tracks"]);

    let tracks = index_tracks(&game.sandbox.run_json_command(&["soundtrack"]));
    for (name, track) in &tracks {
        let title = track["title"].as_str().unwrap_or_default();
        match track["role"].as_str().unwrap() {
            "stinger" => assert_eq!(track["plays"], "Original", "{name}"),
            "hub" => assert!(("Song A"..="Song C").contains(&title), "{name}: {title}"),
            "combat" => assert!(title >= "Song H", "{name}: {title}"),
            _ => assert!(("Song B"..="Song I").contains(&title), "{name}: {title}"),
        }
        let is_short = name.ends_with("WrapUp") || track["role"] == "stinger";
        assert_eq!(track["seconds"], if is_short { 0.5 } else { 1.0 }, "{name}");
        if let Some(set) = name.strip_suffix("WrapUp") {
            assert_eq!(track["title"], tracks[&format!("{set}Int2")]["title"]);
            assert_eq!(track["edit"]["start"], 0.5);
        }
    }
    for song in game.sandbox.run_json_command(&["soundtrack", "songs"]).as_array().unwrap() {
        assert!((2..=4).contains(&song["tracks"].as_array().unwrap().len()), "{song}");
    }
    let distinct_songs: HashSet<Vec<u8>> = game.read_played_songs().into_iter().collect();
    assert!(distinct_songs.len() <= 1 + 15 + 6, "{}", distinct_songs.len());
    let new_songs = distinct_songs.iter().filter(|song| !stock[1].starts_with(song));
    assert_eq!(game.read_files()[1].len(), stock[1].len() + new_songs.map(Vec::len).sum::<usize>());

    assert_eq!(game.sandbox.run_json_command(&["soundtrack", "fill"])["done"], serde_json::json!([]));
    game.sandbox.expect_success(&["undo"]);
    assert!(game.read_files() == stock);
}

#[test]
fn fill_gives_distinct_driving_songs_when_only_one_combat_set_is_selected() {
    let game = create_hong_kong();
    write_album(&game);
    game.sandbox.expect_success(&["soundtrack", "add", "Night City"]);
    let arguments = ["soundtrack", "fill", "Combat-Kowloon-Int1", "Combat-Kowloon-Int2"];
    let tracks = index_tracks(&game.sandbox.run_json_command(&arguments));
    let titles: Vec<&str> = tracks.values().map(|track| track["title"].as_str().unwrap()).collect();
    assert!(titles.len() == 2 && "Song H" <= titles[0] && titles[0] < titles[1], "{titles:?}");
    assert!(game.sandbox.expect_failure(&["soundtrack", "fill", "stingers"]).contains("stingers alone"));
}

#[test]
fn fill_prefers_name_and_then_role_when_library_has_another_game() {
    let game = ShadowrunFixture::new();
    game.sandbox.add_game(&game.config);
    assert!(game.sandbox.expect_failure(&["soundtrack", "fill"]).contains("My songs is empty"));
    let other_tracks = [("Berlin-Set9-Combat", 3), ("Berlin-Haven", 4), ("Berlin-Set2-Legwork", 5)];
    let other_tracks = other_tracks.map(|(name, song)| (name.to_owned(), SONGS[song].clone()));
    write_game(&game.sandbox.resolve_path("other/Dragonfall_Data"), 0, &other_tracks).unwrap();
    game.sandbox.write_file("02 sewer.ogg", &SONGS[6]);
    game.sandbox.expect_success(&["soundtrack", "add", "other", "02 sewer.ogg"]);

    let tracks = index_tracks(&game.sandbox.run_json_command(&["soundtrack", "fill"]));
    assert_eq!([&tracks["Hub-Exterior"]["matched_by"], &tracks["Sewer"]["matched_by"]], ["role", "name"]);
    let frame_counts: Vec<usize> =
        game.read_played_songs().iter().map(|song| DecodedAudio::from_ogg(song).channels[0].len()).collect();
    assert_eq!(frame_counts, [4, 3, 6].map(|song| 14_000 + 700 * song));
    let report = game.sandbox.run_json_command(&["soundtrack", "fill", "--from", "shadowrun: dragonfall"]);
    assert_eq!(index_tracks(&report)["Sewer"]["matched_by"], "intensity");
}

#[test]
fn set_shares_result_only_when_originals_have_similar_loudness() {
    let game = ShadowrunFixture::new();
    let generate_frames = |level| generate_tone(ALBUM_RATE, 440.0, level, 16_000);
    let tracks = [("A", 0.2), ("B", 0.21), ("C", 0.05), ("D", 0.19)]
        .map(|(name, level)| (name.to_owned(), encode_ogg(ALBUM_RATE, &generate_frames(level))));
    write_game(&game.data, 0, &tracks).unwrap();
    game.sandbox.add_game(&game.config);
    game.sandbox.write_file("loud.wav", encode_wav(ALBUM_RATE, 2, generate_frames(0.7).as_flattened()));
    game.sandbox.expect_success(&["soundtrack", "set", "loud.wav", "A", "B", "C"]);
    let ress_len = game.read_files()[1].len();
    game.sandbox.expect_success(&["soundtrack", "set", "loud", "D"]);
    let songs = game.read_played_songs();
    assert!(songs[0] == songs[1] && songs[0] == songs[3] && game.read_files()[1].len() == ress_len);
    assert_near(DecodedAudio::from_ogg(&songs[0]).measure_level(0, 440.0), 0.2, "shared");
    assert_near(4.0 * DecodedAudio::from_ogg(&songs[2]).measure_level(0, 440.0), 0.2, "quiet");
}
